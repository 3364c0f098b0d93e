//! The page on which a signed-in person allows a client. GET asks, and POST to the same address answers.

use std::sync::Arc;

use axum::Router;
use axum::extract::{OriginalUri, Request, State};
use axum::http::{Method, StatusCode, header};
use axum::middleware::map_response_with_state;
use axum::response::{Html, IntoResponse, Redirect, Response};
use maud::{Markup, html};
use tower_http::csrf::CsrfLayer;
use url::Url;
use webmcp_core::server::{fill, translate};

use super::client::{Client, destination};
use super::{Error, Grant, ISSUER, LARGEST_BODY, OAuth, Params, digest, is_resource};
use crate::mcp::Mcp;
use crate::mcp::hand_over::as_private_page;
use crate::once::now;
use crate::request::Context;
use crate::site::Site;
use crate::{headers, respond};

const TITLE: &str = "Connect an assistant";

/// Refuses a post from any other origin, trusted ones too.
pub(crate) fn as_consent_page<S: Clone + Send + Sync + 'static>(
    router: Router<S>,
    site: &Arc<Site>,
) -> Router<S> {
    as_private_page(
        router.route_layer((CsrfLayer::new(), map_response_with_state(site.clone(), keep_way_back))),
    )
}

/// The application's own guard may send a guest to the sign-in before the page can, and without the way back.
async fn keep_way_back(
    State(site): State<Arc<Site>>,
    OriginalUri(uri): OriginalUri,
    mut response: Response,
) -> Response {
    let Some(oauth) = Mcp::of(&site.settings).and_then(|mcp| mcp.oauth.as_ref()) else { return response };
    let sign_in = oauth.sign_in_address(&format!(
        "{}{}?{}",
        site.settings.prefix,
        uri.path(),
        uri.query().unwrap_or_default()
    ));
    let leads_there =
        headers::text(response.headers(), header::LOCATION).split('?').next() == sign_in.split('?').next();
    if leads_there && let Ok(location) = sign_in.try_into() {
        response.headers_mut().insert(header::LOCATION, location);
    }
    response
}

pub(crate) async fn page(request: Request) -> Response {
    let (parts, body) = request.into_parts();
    let context = parts.extensions.get::<Arc<Context>>();
    let mcp = context.and_then(|context| Mcp::of(&context.site().settings));
    let Some((context, (mcp, oauth))) = context.zip(mcp.and_then(|mcp| Some((mcp, mcp.oauth.as_ref()?))))
    else {
        return StatusCode::INTERNAL_SERVER_ERROR.into_response();
    };
    let query = parts.uri.query().unwrap_or_default();
    let Some(consent) = Consent::read(context, mcp, oauth, query) else {
        // The address is not known to be the client's, so nothing may lead there.
        let text = "This assistant's request is damaged, or names an address that it has not registered. Remove the connection in the assistant, and add it again.";
        return shell(context, StatusCode::BAD_REQUEST, html! { p { (translate(context.locale(), text)) } });
    };
    if let Err(error) = consent.check() {
        return consent.failure(&error);
    }
    let Some(visitor) = context.visit.visitor_id.as_deref() else {
        return Redirect::to(&oauth.sign_in_address(&consent.own_address())).into_response();
    };
    if parts.method != Method::POST {
        return shell(context, StatusCode::OK, consent.question(visitor));
    }
    let body = axum::body::to_bytes(body, LARGEST_BODY).await.unwrap_or_default();
    consent.answer(visitor, &body).await.unwrap_or_else(|error| consent.failure(&error))
}

/// A request from a client whose redirect address is registered.
struct Consent<'a> {
    context: &'a Arc<Context>,
    mcp: &'a Mcp,
    oauth: &'a OAuth,
    query: &'a str,
    params: Params<'a>,
    client: Client,
    redirect: Url,
}

impl<'a> Consent<'a> {
    fn read(context: &'a Arc<Context>, mcp: &'a Mcp, oauth: &'a OAuth, query: &'a str) -> Option<Self> {
        let params = Params::of(query.as_bytes()).ok()?;
        let client = Client::of_id(params.get("client_id")?)?;
        let redirect = client.redirect(params.get("redirect_uri"))?;
        Some(Self { context, mcp, oauth, query, params, client, redirect })
    }

    fn check(&self) -> Result<(), Error> {
        let get = |name| self.params.get(name);
        if get("response_type") != Some("code") {
            return Err(Error::new("unsupported_response_type", "The response_type must be code."));
        }
        if get("code_challenge_method") != Some("S256")
            || get("code_challenge").is_none_or(|own| own.len() != 43)
        {
            return Err(Error::request("A code_challenge with the method S256 is required."));
        }
        if !is_resource(get("resource"), &self.resource()) {
            return Err(Error::new("invalid_target", "The resource must be the MCP endpoint's URL."));
        }
        Ok(())
    }

    fn question(&self, visitor: &str) -> Markup {
        let context = self.context;
        let say = |text| translate(context.locale(), text);
        let account = context.visit.visitor_name.as_deref().unwrap_or(visitor);
        html! {
            p { (fill(&say("Allow “{client}” to use {site} for you?"), &[("client", self.client_name()), ("site", self.mcp.name.clone())])) }
            dl.webmcp-facts {
                dt { (say("Your account")) } dd { (account) }
                dt { (say("It returns you to")) } dd { (destination(&self.redirect)) }
            }
            // Neither htmx nor Turbo would follow the answer to another origin.
            form.webmcp-form method="post" action=(self.own_address()) hx-boost="false" data-turbo="false" {
                p.webmcp-help { (say("An app chooses its own name. Allow this only if you have just started to connect it, and you know the address that it returns you to.")) }
                @for (name, value) in &context.scope.visit().hidden { input type="hidden" name=(name) value=(value); }
                input type="hidden" name="_visitor" value=[context.visitor()];
                @if self.wants_to_write() {
                    fieldset.webmcp-field {
                        legend { (say("It may")) }
                        @for (access, label) in [("write", "Read and make changes"), ("read", "Only read")] {
                            div.webmcp-choice {
                                input type="radio" id={ "webmcp-" (access) } name="_access" value=(access) checked[access == "write"];
                                label for={ "webmcp-" (access) } { (say(label)) }
                            }
                        }
                    }
                } @else {
                    p { (say("It may read, and cannot make changes.")) }
                }
                div.webmcp-buttons {
                    button type="submit" name="_decision" value="allow" { (say("Allow")) }
                    button type="submit" name="_decision" value="deny" { (say("Deny")) }
                }
            }
        }
    }

    async fn answer(&self, visitor: &str, body: &[u8]) -> Result<Response, Error> {
        let form = Params::of(body)?;
        if form.get("_decision") != Some("allow") {
            // Someone who does not trust the client must not have an app opened for them.
            let is_web = matches!(self.redirect.scheme(), "http" | "https");
            return Ok(self.leave("Nothing was connected.", &[("error", "access_denied")], is_web));
        }
        if form.get("_visitor") != self.context.visitor() {
            let text = "Someone has signed in or out since this page was opened. Check the account, then answer again.";
            let content = html! { p.webmcp-notice role="alert" { (translate(self.context.locale(), text)) } (self.question(visitor)) };
            return Ok(shell(self.context, StatusCode::CONFLICT, content));
        }
        let grant = Grant {
            id: String::new(),
            visitor: visitor.into(),
            client: digest(self.params.get("client_id").unwrap_or_default()),
            client_name: self.client_name(),
            client_host: destination(&self.redirect),
            resource: self.resource(),
            can_write: self.wants_to_write() && form.get("_access") == Some("write"),
            created: now(),
        };
        let challenge = self.params.get("code_challenge").unwrap_or_default();
        let code = self.oauth.grants.create(grant, challenge, self.redirect.as_str()).await?;
        Ok(self.leave("You have allowed it.", &[("code", &code)], true))
    }

    /// Moves on from a page, since a site's `form-action` policy would block a redirect to the client.
    fn leave(&self, text: &str, result: &[(&str, &str)], at_once: bool) -> Response {
        let url = self.return_address(result);
        let content =
            html! { p role="status" { (translate(self.context.locale(), text)) } (self.link_back(&url)) };
        (
            at_once.then(|| [(header::REFRESH, format!("0; url={url}"))]),
            shell(self.context, StatusCode::OK, content),
        )
            .into_response()
    }

    /// It does not redirect: anyone can register an address, and could then send people there through this site.
    fn failure(&self, error: &Error) -> Response {
        let url = self.return_address(&[("error", error.code), ("error_description", error.description)]);
        let text = translate(self.context.locale(), "The assistant could not be connected.");
        shell(
            self.context,
            error.status(),
            html! { p { (text) " " (error.description) } (self.link_back(&url)) },
        )
    }

    fn link_back(&self, url: &Url) -> Markup {
        let text = fill(&translate(self.context.locale(), "Return to {host}"), &[("host", destination(url))]);
        html! { p { a.webmcp-return href=(url) hx-boost="false" data-turbo="false" { (text) } } }
    }

    fn return_address(&self, result: &[(&str, &str)]) -> Url {
        let mut url = self.redirect.clone();
        let issuer = [self.resource().trim_end_matches('/'), ISSUER].concat();
        let state = self.params.get("state").map(|state| ("state", state));
        url.query_pairs_mut().extend_pairs(result).extend_pairs(state).append_pair("iss", &issuer);
        url
    }

    /// Scopes that the server does not know, such as `offline_access`, are ignored.
    fn wants_to_write(&self) -> bool {
        let has =
            |name| self.params.get("scope").is_some_and(|scope| scope.split(' ').any(|own| own == name));
        (has("write") || !has("read")) && self.mcp.tools.iter().any(|tool| tool.info.is_write())
    }

    fn client_name(&self) -> String {
        self.client.name().map_or_else(|| destination(&self.redirect), Into::into)
    }

    fn resource(&self) -> String {
        self.mcp.address(&self.context.urls)
    }

    fn own_address(&self) -> String {
        format!("{}?{}", self.context.urls.path(), self.query)
    }
}

fn shell(context: &Arc<Context>, status: StatusCode, content: Markup) -> Response {
    (status, Html(respond::shell(context, TITLE, html! { div.webmcp-consent { (content) } }))).into_response()
}
