use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use webmcp_core::server::{Declaration, Parameter};
use webmcp_core::{Scalar, ToolSet};

use super::hand_over::LinkQuotas;
use super::origin::Origin;
use crate::Settings;
use crate::request::Approvals;
use crate::site::Role;

/// The tools that remote MCP clients may use, for [`Settings::mcp`](crate::Settings::mcp).
///
/// A call goes through the tool's own route, with its layers, loader and checks. `read_only` and
/// `autosubmit` tools run at once. For any other, the client asks its user. If it cannot, it gets a card
/// to show in the chat, and a link to the site's own form, filled in. A required human-only field needs that link.
///
/// ```
/// use webmcp_axum::Mcp;
/// use webmcp_axum::prelude::*;
///
/// /// Join the mailing list.
/// #[webmcp_tool]
/// struct Subscribe {
///     email: Email,
/// }
///
/// async fn subscribe(input: Input<Subscribe>) -> Reply<Subscribe> {
///     Reply::new(format!("Subscribed {}.", input.email))
/// }
///
/// let mcp = Mcp::new("https://letters.example").tools::<Subscribe>();
/// let app: axum::Router =
///     ToolRouter::new().tool("/subscribe", subscribe).build_with(Settings::new().mcp("/mcp", mcp))?;
/// # Ok::<(), webmcp_axum::BuildError>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Mcp {
    /// The endpoint's pattern within the router.
    pub(crate) route: String,
    pub(crate) origin: Origin,
    pub(crate) tools: Vec<&'static Declaration>,
    pub(crate) name: String,
    pub(super) instructions: Option<String>,
    pub(crate) client_approval: bool,
    pub(crate) authorization_server: Option<String>,
    pub(super) scopes: Vec<String>,
    pub(super) lifetime: Duration,
    pub(super) result_bytes: usize,
    pub(super) guest_hand_overs: usize,
    pub(super) links: LinkQuotas,
    #[cfg(feature = "oauth")]
    pub(super) oauth: Option<super::oauth::OAuth>,
    pub(super) guests: bool,
    pub(super) own_tokens: bool,
    pub(super) read_page: bool,
    /// Each with a part of a route that ends with it.
    pub(super) parameters: Vec<(&'static str, Parameter)>,
}

impl Settings {
    /// Serves tools to remote MCP clients at this path, such as `/mcp` or `/t/{tenant}/mcp`.
    ///
    /// A tool whose route has a parameter of the same name gets its value from the endpoint's URL.
    pub fn mcp(mut self, path: &str, mcp: Mcp) -> Self {
        let mcp = Arc::new(Mcp { route: path.into(), ..mcp });
        self.extensions.insert::<Arc<dyn Approvals>>(mcp.clone());
        self.extensions.insert(mcp);
        self
    }
}

impl Mcp {
    /// An endpoint without tools, for the site at this public origin, such as `https://bistro.example`.
    ///
    /// URLs in results start with the origin, and a request for another host is refused.
    pub fn new(origin: impl AsRef<str>) -> Self {
        let origin = Origin::new(origin.as_ref());
        Self {
            route: String::new(),
            name: origin.host().unwrap_or_default(),
            origin,
            tools: Vec::new(),
            instructions: None,
            client_approval: false,
            authorization_server: None,
            scopes: Vec::new(),
            lifetime: Duration::from_secs(15 * 60),
            result_bytes: 128 << 10,
            guest_hand_overs: 1000,
            links: LinkQuotas::default(),
            #[cfg(feature = "oauth")]
            oauth: None,
            guests: false,
            own_tokens: false,
            read_page: false,
            parameters: Vec::new(),
        }
    }

    /// Adds a tool, or a tuple of tools and other sets.
    ///
    /// A `script` tool fails to build, because only a page can run it:
    ///
    /// ```compile_fail,E0080
    /// # use webmcp_axum::{Mcp, webmcp_tool};
    /// /// Zoom the map.
    /// #[webmcp_tool(script, autosubmit)]
    /// struct Zoom {
    ///     level: u8,
    /// }
    ///
    /// let mcp = Mcp::new("https://maps.example").tools::<(Zoom,)>();
    /// ```
    pub fn tools<Set: ToolSet>(mut self) -> Self {
        const { assert!(!Set::HAS_SCRIPT, "only a page can run a `script` tool; remove it from the MCP set") };
        Set::TREE.for_each(&mut |tool| {
            if !self.has(tool) {
                self.tools.push(tool);
            }
        });
        self
    }

    /// Adds the tool `read_page`, with which a client reads any page of the router that admits it.
    ///
    /// It never gives a control's value, or what is marked `data-webmcp-private`. It has no stylesheets, so it
    /// does give text that only those hide.
    pub fn read_page(self, read_page: bool) -> Self {
        Self { read_page, ..self }
    }

    /// Gives a path parameter a type and a description, in each tool whose route has this part.
    ///
    /// ```
    /// # let mcp = webmcp_axum::Mcp::new("https://desk.example");
    /// let mcp = mcp.path_argument::<u32>("/tickets/{id}", "The ticket's number.");
    /// ```
    pub fn path_argument<V: Scalar>(mut self, part: &'static str, description: &'static str) -> Self {
        let name = part.rsplit_once('{').map_or("", |(_, name)| name.trim_end_matches('}'));
        self.parameters.push((part, Parameter::new::<V>(name, description)));
        self
    }

    /// What clients call the server. The default is the origin's host.
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Tells the model what the site is, and how its tools fit together.
    pub fn instructions(self, instructions: impl Into<String>) -> Self {
        Self { instructions: Some(instructions.into()), ..self }
    }

    /// Relies on the client to ask its user before each call, so that writes run at once.
    ///
    /// A tool with a `phrase` or a required human-only field still needs the person.
    pub fn client_approval(self, client_approval: bool) -> Self {
        Self { client_approval, ..self }
    }

    /// Sends clients to this OAuth server when a tool answers 401, such as `https://login.example`.
    ///
    /// The endpoint then has RFC 9728 metadata. Verifying tokens is the job of the application's layer.
    pub fn authorization_server(self, issuer: impl Into<String>) -> Self {
        Self { authorization_server: Some(issuer.into()), ..self }
    }

    /// The scopes that clients should ask the authorisation server for.
    pub fn scopes(self, scopes: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { scopes: scopes.into_iter().map(Into::into).collect(), ..self }
    }

    /// How long a hand-over link or a question works. The default is 15 minutes, and the most is a day.
    pub fn expires_after(self, lifetime: Duration) -> Self {
        Self { lifetime: lifetime.min(Duration::from_secs(24 * 3600)), ..self }
    }

    /// The size of a result, past which its lists are cut. The default is 128 KB. Less than 1 KB counts as 1 KB.
    pub fn result_bytes(self, bytes: usize) -> Self {
        Self { result_bytes: bytes.max(1024), ..self }
    }

    /// How many hand-overs of the largest size each replica keeps for all callers together who are not
    /// signed in. The default is 1,000, which is room for about 25,000 ordinary ones.
    ///
    /// Each visitor who is signed in has room for 100 of their own. Old links make room for new ones.
    pub fn guest_hand_overs(self, count: usize) -> Self {
        Self { guest_hand_overs: count, ..self }
    }

    pub(crate) fn of(settings: &Settings) -> Option<&Arc<Self>> {
        settings.extensions.get()
    }

    /// Each tool that confirms is given a route for its links. That stays only if the endpoint serves the tool.
    pub(crate) fn keeps_route(settings: &Settings, route: Role) -> bool {
        !route.hand_over || route.tool.zip(Self::of(settings)).is_some_and(|(tool, mcp)| mcp.has(tool))
    }

    pub(crate) fn has(&self, tool: &Declaration) -> bool {
        self.tools.iter().any(|own| own.is(tool))
    }

    pub(super) fn trusts_client_with(&self, tool: &Declaration) -> bool {
        self.client_approval && tool.info.phrase.is_empty()
    }

    /// Whether a call of this tool may have to wait for a person.
    pub(super) fn may_ask_about(&self, tool: &Declaration) -> bool {
        tool.info.confirms() && (!self.trusts_client_with(tool) || tool.has_human_only_field())
    }

    pub(super) fn tool(&self, name: &str) -> Option<&'static Declaration> {
        self.tools.iter().copied().find(|tool| tool.info.name == name)
    }
}

impl fmt::Debug for Mcp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tools: Vec<_> = self.tools.iter().map(|tool| tool.info.name).collect();
        f.debug_struct("Mcp")
            .field("origin", &self.origin.as_str())
            .field("tools", &tools)
            .finish_non_exhaustive()
    }
}
