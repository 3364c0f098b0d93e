//! Dynamic registration. A client's id is its name and redirect addresses, encoded, so registering stores nothing.
//!
//! The id needs no signature: anyone may register any name, so a forged id proves no less than a real one.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;

use super::Error;
use crate::mcp::origin::LOOPBACK;

const LONGEST_NAME: usize = 80;

/// The id has to fit in an address, and in the sign-in page's address around that.
const LONGEST_ID: usize = 2000;

/// A browser would run, read or fetch these itself, in place of passing them to an app.
const NOT_APPS: [&str; 11] = [
    "about",
    "blob",
    "data",
    "file",
    "filesystem",
    "ftp",
    "javascript",
    "vbscript",
    "view-source",
    "ws",
    "wss",
];

/// All else that a client asks for is ignored, so that one unknown grant type does not fail it.
#[derive(Serialize, Deserialize)]
pub(super) struct Client {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    client_name: Option<String>,
    #[serde(default)]
    redirect_uris: Vec<String>,
}

pub(super) fn register(body: &[u8]) -> Result<Value, Error> {
    let client = Client::read(body)
        .ok_or(Error::new("invalid_client_metadata", "The body must be a client's metadata, as JSON."))?;
    if client.redirect_uris.is_empty() {
        let description =
            "Give a redirect_uri with https, with http on this computer, or with the app's own scheme.";
        return Err(Error::new("invalid_redirect_uri", description));
    }
    let mut registered = json!(client);
    let id = URL_SAFE_NO_PAD.encode(registered.to_string());
    if id.len() > LONGEST_ID {
        return Err(Error::new("invalid_redirect_uri", "The redirect_uris are too many or too long."));
    }
    registered["client_id"] = id.into();
    registered["token_endpoint_auth_method"] = "none".into();
    registered["grant_types"] = json!(["authorization_code", "refresh_token"]);
    registered["response_types"] = json!(["code"]);
    Ok(registered)
}

impl Client {
    pub(super) fn of_id(id: &str) -> Option<Self> {
        Self::read(&URL_SAFE_NO_PAD.decode(Some(id).filter(|id| id.len() <= LONGEST_ID)?).ok()?)
    }

    /// Keeps only the addresses that are safe, and what can be seen of the name.
    fn read(json: &[u8]) -> Option<Self> {
        let Self { client_name, mut redirect_uris } = serde_json::from_slice(json).ok()?;
        redirect_uris.retain(|uri| safe_redirect(uri).is_some());
        let is_plain =
            |c: &char| !c.is_control() && !matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        let name = client_name
            .map(|name| name.trim().chars().filter(is_plain).take(LONGEST_NAME).collect::<String>());
        Some(Self { client_name: name.filter(|name| !name.is_empty()), redirect_uris })
    }

    pub(super) fn name(&self) -> Option<&str> {
        self.client_name.as_deref()
    }

    /// The address to return to, if the client has registered it. A program on this computer may use any port.
    pub(super) fn redirect(&self, asked: Option<&str>) -> Option<Url> {
        let asked = match (asked, &self.redirect_uris[..]) {
            (Some(asked), _) => asked,
            (None, [only]) => only,
            (None, _) => return None,
        };
        let url = safe_redirect(asked)?;
        let without_port = |mut url: Url| (is_loopback(&url) && url.set_port(None).is_ok()).then_some(url);
        let matches = |own: &String| {
            own == asked
                || safe_redirect(own)
                    .and_then(without_port)
                    .is_some_and(|own| Some(own) == without_port(url.clone()))
        };
        self.redirect_uris.iter().any(matches).then_some(url)
    }
}

fn safe_redirect(uri: &str) -> Option<Url> {
    let url = Url::parse(uri).ok()?;
    let is_safe = if url.scheme() == "http" { is_loopback(&url) } else { !NOT_APPS.contains(&url.scheme()) };
    (is_safe && url.fragment().is_none() && url.username().is_empty() && url.password().is_none())
        .then_some(url)
}

fn is_loopback(url: &Url) -> bool {
    url.scheme() == "http" && url.host_str().is_some_and(|host| LOOPBACK.contains(&host))
}

/// Where an address leads, for a person to judge. An app's own address has its scheme, which names the app.
pub(super) fn destination(url: &Url) -> String {
    match (url.scheme(), url.host_str()) {
        ("http" | "https", Some(host)) => host.into(),
        (scheme, host) => format!("{scheme}://{}", host.unwrap_or_default()),
    }
}
