//! The site's own OAuth server, as its clients and a person's browser reach it.

mod consent;
mod discovery;
mod tokens;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::body::Bytes;
use axum::{BoxError, Router};
use scraper::{Html, Selector};
use serde_json::{Value, json};
use url::Url;
use webmcp_axum::{Grants, Mcp, MemoryStore, Settings, Store};

use crate::desk;
use crate::shop::Log;
use crate::wire::{Answer, Wire};

const ENDPOINT: &str = "http://localhost/t/acme/mcp";
const REDIRECT: &str = "https://assistant.example/callback";

/// RFC 7636's example.
const VERIFIER: &str = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk";
const CHALLENGE: &str = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM";

/// A store that shows what it holds, and can be switched off. Other requests run during each operation.
#[derive(Clone, Default)]
struct Watched {
    inner: MemoryStore,
    content: Arc<Mutex<BTreeMap<String, Bytes>>>,
    is_down: Arc<AtomicBool>,
}

impl Watched {
    async fn reach(&self) -> Result<&MemoryStore, BoxError> {
        tokio::task::yield_now().await;
        if self.is_down.load(Ordering::Relaxed) { Err("down".into()) } else { Ok(&self.inner) }
    }

    fn len(&self) -> usize {
        self.content.lock().unwrap().len()
    }
}

impl Store for Watched {
    async fn insert(&self, key: &str, value: Bytes, ttl: Duration) -> Result<bool, BoxError> {
        let is_new = self.reach().await?.insert(key, value.clone(), ttl).await?;
        self.content.lock().unwrap().entry(key.into()).or_insert(value);
        Ok(is_new)
    }

    async fn get(&self, key: &str) -> Result<Option<Bytes>, BoxError> {
        self.reach().await?.get(key).await
    }

    async fn put(&self, key: &str, value: Bytes, ttl: Duration) -> Result<(), BoxError> {
        self.reach().await?.put(key, value.clone(), ttl).await?;
        self.content.lock().unwrap().insert(key.into(), value);
        Ok(())
    }

    async fn remove(&self, key: &str) -> Result<(), BoxError> {
        self.reach().await?.remove(key).await?;
        self.content.lock().unwrap().remove(key);
        Ok(())
    }
}

fn with_oauth(mcp: Mcp, grants: &Grants) -> Mcp {
    mcp.oauth(grants, |back| format!("/sign-in?next={back}"))
}

type Pairs<'a> = &'a [(&'a str, &'a str)];

/// The pairs as a query, each replaced by the change of its name. An empty value counts as none.
fn encode(pairs: Pairs<'_>, changes: Pairs<'_>) -> String {
    serde_urlencoded::to_string(pairs.iter().chain(changes).copied().collect::<BTreeMap<_, _>>()).unwrap()
}

fn attribute(page: &Answer, selector: &str, name: &str) -> Option<String> {
    let document = Html::parse_document(&page.text);
    Some(document.select(&Selector::parse(selector).unwrap()).next()?.attr(name)?.into())
}

/// A parameter of the address to which the page leads back.
fn returned(page: &Answer, name: &str) -> Option<String> {
    let url = Url::parse(&attribute(page, "a.webmcp-return", "href")?).unwrap();
    Some(url.query_pairs().find(|(own, _)| own == name)?.1.into())
}

fn text<'a>(tokens: &'a Value, name: &str) -> &'a str {
    tokens[name].as_str().unwrap_or_else(|| panic!("{tokens}"))
}

/// The desk, with one registered client.
struct Server {
    app: Router,
    grants: Grants,
    store: Watched,
    client_id: String,
}

impl Server {
    async fn new() -> Self {
        Self::on(Watched::default(), desk::mcp()).await
    }

    async fn on(store: Watched, mcp: Mcp) -> Self {
        let grants = Grants::new();
        let settings = Settings::new().mcp("/t/{tenant}/mcp", with_oauth(mcp, &grants)).store(store.clone());
        let app = desk::router().build_with(settings).unwrap().with_state(Log::default());
        let mut server = Self { app, grants, store, client_id: String::new() };
        server.register(json!({ "client_name": "Helper", "redirect_uris": [REDIRECT] })).await;
        server
    }

    async fn replica(&self) -> Self {
        Self::on(self.store.clone(), desk::mcp()).await
    }

    fn at(&self, path: &str) -> Wire {
        Wire::new(&self.app, &format!("/t/acme/mcp{path}"))
    }

    /// If it succeeds, later requests are this client's.
    async fn register(&mut self, metadata: Value) -> Answer {
        let answer = self.at("/oauth/register").post(metadata.to_string()).await;
        if let Some(id) = answer.json["client_id"].as_str() {
            self.client_id = id.into();
        }
        answer
    }

    fn consent_page(&self, user: &str, changes: Pairs<'_>) -> Wire {
        let usual = [
            ("response_type", "code"),
            ("client_id", &self.client_id),
            ("redirect_uri", REDIRECT),
            ("code_challenge", CHALLENGE),
            ("code_challenge_method", "S256"),
            ("resource", ENDPOINT),
            ("state", "a b&c"),
        ];
        self.at(&format!("/oauth/authorize?{}", encode(&usual, changes)))
            .with("cookie", &format!("user={user}"))
    }

    async fn code(&self, user: &str) -> String {
        returned(&decide(&self.consent_page(user, &[]), &[]).await, "code").unwrap()
    }

    async fn redeem(&self, code: &str, changes: Pairs<'_>) -> Answer {
        let usual = [
            ("grant_type", "authorization_code"),
            ("code", code),
            ("code_verifier", VERIFIER),
            ("client_id", &self.client_id),
            ("redirect_uri", REDIRECT),
            ("resource", ENDPOINT),
        ];
        self.at("/oauth/token").form(encode(&usual, changes)).await
    }

    async fn connect(&self, user: &str) -> Value {
        self.redeem(&self.code(user).await, &[]).await.json
    }

    async fn refresh(&self, tokens: &Value) -> Answer {
        let pairs = [("grant_type", "refresh_token"), ("refresh_token", text(tokens, "refresh_token"))];
        self.at("/oauth/token").form(encode(&pairs, &[])).await
    }

    /// The status of a read with these tokens.
    async fn status(&self, tokens: &Value) -> u16 {
        self.at("").token(text(tokens, "access_token")).call(&read()).await.status
    }
}

fn read() -> Value {
    json!({ "name": "read_file", "arguments": { "name": "a" } })
}

/// What pressing Allow on that page sends.
async fn decision(page: &Wire, changes: Pairs<'_>) -> String {
    let shown = page.get().await;
    let visitor = attribute(&shown, "[name=_visitor]", "value").unwrap_or_else(|| panic!("{}", shown.text));
    encode(&[("_visitor", &visitor), ("_access", "write"), ("_decision", "allow")], changes)
}

async fn decide(page: &Wire, changes: Pairs<'_>) -> Answer {
    page.with("origin", "http://localhost").form(decision(page, changes).await).await
}
