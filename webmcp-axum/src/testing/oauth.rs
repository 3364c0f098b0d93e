//! Connects an MCP client through the site's own OAuth server, as an assistant and its user would.

use std::time::Duration;

use axum::BoxError;
use axum::body::Bytes;
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use url::Url;

use super::tab::Tab;
use super::transport::{Encoding, Entry, Request, random_id};
use super::{Client, McpClient, text_of};
use crate::{MemoryStore, Store};

/// Nothing is ever sent there.
const REDIRECT: &str = "https://assistant.example/callback";

/// A store in memory that `build` accepts for OAuth. Clones share their content, so a second site that is built with
/// one plays a restart or a replica.
pub fn store() -> impl Store + Clone {
    Lasting(MemoryStore::new())
}

#[derive(Clone)]
struct Lasting(MemoryStore);

impl Store for Lasting {
    async fn insert(&self, key: &str, value: Bytes, ttl: Duration) -> Result<bool, BoxError> {
        self.0.insert(key, value, ttl).await
    }

    async fn get(&self, key: &str) -> Result<Option<Bytes>, BoxError> {
        self.0.get(key).await
    }

    async fn put(&self, key: &str, value: Bytes, ttl: Duration) -> Result<(), BoxError> {
        self.0.put(key, value, ttl).await
    }

    async fn remove(&self, key: &str) -> Result<(), BoxError> {
        self.0.remove(key).await
    }
}

/// An assistant that waits for the visitor to allow it, from [`Client::connect`].
#[derive(Debug)]
#[must_use]
pub struct Connecting {
    path: String,
    client_id: String,
    verifier: String,
}

impl Client {
    /// Starts to connect an assistant to the MCP endpoint at this path, and opens the consent page in this tab.
    ///
    /// A guest gets the site's sign-in first. Once the consent page shows, finish with [`Connecting::allow`].
    ///
    /// # Panics
    ///
    /// If the endpoint lacks [`Mcp::oauth`](crate::Mcp::oauth).
    pub async fn connect(&mut self, path: &str) -> Connecting {
        let metadata = json!({ "client_name": "Test assistant", "redirect_uris": [REDIRECT] });
        let request =
            Request::post(server(path, "register"), "application/json", metadata.to_string().into());
        let (client_id, verifier) =
            (text_of(&self.ask_server(request).await["client_id"]), random_id() + &random_id());
        let mut url = server(path, "authorize");
        url.query_pairs_mut().extend_pairs([
            ("response_type", "code"),
            ("client_id", &client_id),
            ("code_challenge", &URL_SAFE_NO_PAD.encode(Sha256::digest(&verifier))),
            ("code_challenge_method", "S256"),
        ]);
        self.open(url.as_str()).await;
        Connecting { path: path.into(), client_id, verifier }
    }

    async fn ask_server(&self, request: Request) -> Value {
        let response = self.transport.send_plain(request.header("host", "localhost")).await;
        let (path, status) = (response.url.path(), response.parts.status);
        assert!(status.is_success(), "`{path}` answered {status}; is `Mcp::oauth` set? {}", response.body);
        serde_json::from_str(&response.body).unwrap_or_default()
    }
}

impl Connecting {
    /// Presses Allow on the consent page, and gives a client that has the token.
    ///
    /// # Panics
    ///
    /// If the tab does not show the consent page.
    pub async fn allow(self, tab: &mut Client) -> McpClient {
        self.allow_to("write", tab).await
    }

    /// The same after choosing “Only read”.
    pub async fn allow_reading(self, tab: &mut Client) -> McpClient {
        self.allow_to("read", tab).await
    }

    async fn allow_to(self, access: &str, client: &mut Client) -> McpClient {
        let Some(form) = client.tab.document.try_select(".webmcp-consent form") else {
            panic!(
                "{} is not the consent page; does the sign-in carry `next` and follow it?\n{}",
                client.tab,
                client.html()
            )
        };
        let attribute =
            |node: &dom_query::Selection<'_>, name| node.attr(name).unwrap_or_default().to_string();
        let hidden = form.select("input[type=hidden]");
        let hidden = hidden.iter().map(|input| (attribute(&input, "name"), attribute(&input, "value")));
        let own =
            [("_access", access), ("_decision", "allow")].map(|(name, value)| (name.into(), value.into()));
        let request = post(client.tab.resolve(&attribute(&form, "action")), hidden.chain(own)).navigation();
        let response = client.transport.send(request.clone()).await;
        client.show(request, response).await;

        let back = Url::parse(&attribute(&client.tab.document.select("a.webmcp-return"), "href")).ok();
        let code =
            back.and_then(|url| Some(url.query_pairs().find(|(name, _)| name == "code")?.1.into_owned()));
        let code = code.unwrap_or_else(|| panic!("the consent was not accepted:\n{}", client.html()));
        let pairs = [
            ("grant_type", "authorization_code".into()),
            ("code", code),
            ("code_verifier", self.verifier),
            ("client_id", self.client_id),
        ];
        let tokens = client
            .ask_server(post(server(&self.path, "token"), pairs.map(|(name, value)| (name.into(), value))))
            .await;
        let mut assistant = client.mcp(&self.path);
        assistant.set_header("authorization", &format!("Bearer {}", text_of(&tokens["access_token"])));
        assistant
    }
}

fn server(endpoint: &str, name: &str) -> Url {
    Tab::blank().resolve(&format!("{}/oauth/{name}", endpoint.trim_end_matches('/')))
}

fn post(url: Url, pairs: impl IntoIterator<Item = (String, String)>) -> Request {
    let entries = pairs.into_iter().map(|(name, value)| (name, Entry::Text(value))).collect();
    Request::form(url, Encoding::UrlEncoded, &entries)
}
