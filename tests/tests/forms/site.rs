//! A router with a form at `/` and a handler that answers with its input's `Debug` text.

use std::fmt::Debug;

use axum::Router;
use axum::body::Body;
use axum::http::{Request, StatusCode};
use http_body_util::BodyExt;
use maud::{DOCTYPE, Markup, html};
use serde_json::{Value as Json, json};
use tower::ServiceExt;
use webmcp_axum::Tool;
use webmcp_axum::prelude::*;

use crate::document::{Document, encode};

/// A site whose fields can be posted to `/run` and sent as a query to `/query`.
macro_rules! site {
    ($(#[$($attribute:tt)*])* { $($fields:tt)* }) => {{
        /// Takes a body.
        #[webmcp_tool]
        #[derive(Debug)]
        $(#[$($attribute)*])*
        #[allow(dead_code, reason = "read through Debug")]
        struct Posted { $($fields)* }

        /// Takes a query.
        #[webmcp_tool(read_only)]
        #[derive(Debug)]
        $(#[$($attribute)*])*
        #[allow(dead_code, reason = "read through Debug")]
        struct Queried { $($fields)* }

        $crate::site::Site::new($crate::site::routes::<Posted>().tool("/query", $crate::site::echo::<Queried>))
    }};
}

pub(crate) async fn echo<T: Tool + Debug>(input: Input<T>) -> Reply<T> {
    Reply::new(format!("{:?}", *input))
}

pub(crate) fn routes<T: Tool + Debug>() -> ToolRouter {
    async fn home<T: Tool>(page: Page<T>) -> Markup {
        html! { (DOCTYPE) head { (page.script()) } body { (page.form::<T>()) } }
    }
    ToolRouter::new().page("/", home::<T>).tool("/run", echo::<T>)
}

pub(crate) struct Site(Router, tokio::runtime::Runtime);

impl Site {
    pub(crate) fn new(routes: ToolRouter) -> Self {
        Self::with(routes, Settings::new())
    }

    pub(crate) fn with(routes: ToolRouter, settings: Settings) -> Self {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        Self(routes.build_with(settings).unwrap(), runtime)
    }

    fn send(&self, request: Request<Body>, sent: String) -> Answer {
        self.1.block_on(async {
            let response = self.0.clone().oneshot(request).await.unwrap();
            let status = response.status();
            let body = response.into_body().collect().await.unwrap().to_bytes();
            Answer { status, body: String::from_utf8(body.into()).unwrap(), sent }
        })
    }

    pub(crate) fn get(&self, path: &str) -> Answer {
        self.send(Request::get(path).body(Body::empty()).unwrap(), format!("GET {path}"))
    }

    pub(crate) fn post(&self, path: &str, content_type: &str, body: impl Into<Vec<u8>>) -> Answer {
        let body = body.into();
        let sent = format!("POST {}", String::from_utf8_lossy(&body[..body.len().min(2000)]));
        self.send(Request::post(path).header("content-type", content_type).body(body.into()).unwrap(), sent)
    }

    #[track_caller]
    pub(crate) fn page(&self) -> Document {
        let answer = self.get("/");
        assert_eq!(answer.status, 200);
        answer.document()
    }

    pub(crate) fn form(&self, body: &str) -> Answer {
        self.post("/run", "application/x-www-form-urlencoded", body)
    }

    pub(crate) fn json(&self, body: impl ToString) -> Answer {
        self.post("/run", "application/json", body.to_string())
    }

    /// By form post and by query.
    pub(crate) fn pairs(&self, pairs: &str) -> [Answer; 2] {
        [self.form(pairs), self.get(&format!("/query?{pairs}"))]
    }

    /// By form post, by query and as a JSON string.
    fn every_way(&self, field: &str, text: &str) -> impl Iterator<Item = Answer> {
        self.pairs(&encode([(field, text)])).into_iter().chain([self.json(json!({ field: text }))])
    }

    /// Each spelling gives the optional field this value, on every way in.
    #[track_caller]
    pub(crate) fn reads(&self, field: &str, spellings: &[&str], expected: impl Debug) {
        for answer in spellings.iter().flat_map(|text| self.every_way(field, text)) {
            answer.gave(field, Some(&expected));
        }
    }

    #[track_caller]
    pub(crate) fn refuses(&self, field: &str, spellings: &[&str], code: &str, message: &str) {
        for answer in spellings.iter().flat_map(|text| self.every_way(field, text)) {
            answer.refused(field, code, message);
        }
    }

    /// The input schema that the runtime would register for the form at `/`, as text.
    pub(crate) fn schema_text(&self) -> String {
        let page = self.page();
        let mut source = page.attrs("template[data-webmcp]", "data-webmcp")[0].to_owned();
        let marker: Json = serde_json::from_str(&source).unwrap();
        if marker["tool"]["inputSchema"].is_null() {
            source = self.get(marker["src"].as_str().unwrap()).body;
        }
        let (_, start) = source.split_once("\"inputSchema\":").unwrap();
        let mut values = serde_json::Deserializer::from_str(start).into_iter::<Json>();
        values.next().unwrap().unwrap();
        start[..values.byte_offset()].to_owned()
    }

    pub(crate) fn schema(&self) -> Json {
        serde_json::from_str(&self.schema_text()).unwrap()
    }

    /// A property's schema without the words for people.
    pub(crate) fn property(&self, name: &str) -> Json {
        let mut property = self.schema()["properties"][name].take();
        property.as_object_mut().unwrap().retain(|key, _| key != "title" && key != "description");
        property
    }
}

pub(crate) struct Answer {
    pub(crate) status: StatusCode,
    pub(crate) body: String,
    sent: String,
}

impl Answer {
    pub(crate) fn document(&self) -> Document {
        Document::parse(&self.body)
    }

    /// `structuredContent` and `text`, from a JSON result or from a page's JSON-LD.
    #[track_caller]
    pub(crate) fn outcome(&self) -> Json {
        match serde_json::from_str::<Json>(&self.body) {
            Ok(mut result) => {
                result["structuredContent"]["text"] = result["content"][0]["text"].take();
                result["structuredContent"].take()
            }
            Err(_) => {
                let outcome = self.document().texts("script[data-webmcp-outcome]").pop();
                serde_json::from_str(&outcome.unwrap_or_else(|| panic!("{}: {}", self.sent, self.status)))
                    .unwrap()
            }
        }
    }

    /// The `Debug` text of what the handler received.
    #[track_caller]
    pub(crate) fn received(&self) -> String {
        let outcome = self.outcome();
        assert_eq!(
            (self.status, &outcome["status"]),
            (StatusCode::OK, &json!("ok")),
            "{}: {outcome}",
            self.sent
        );
        outcome["text"].as_str().unwrap().to_owned()
    }

    #[track_caller]
    pub(crate) fn is(&self, expected: &impl Debug) {
        assert_eq!(self.received(), format!("{expected:?}"), "{}", self.sent);
    }

    #[track_caller]
    pub(crate) fn gave(&self, field: &str, expected: impl Debug) -> &Self {
        let (received, expected) = (self.received(), format!(" {field}: {expected:?}"));
        let is_there = [",", " }"].iter().any(|end| received.contains(&format!("{expected}{end}")));
        assert!(is_there, "{}: expected{expected} in {received}", self.sent);
        self
    }

    /// Each error as `field code`.
    #[track_caller]
    pub(crate) fn faults(&self) -> Vec<String> {
        let outcome = self.outcome();
        assert_eq!(self.status, 422, "{}: {outcome}", self.sent);
        let errors = outcome["errors"].as_array().unwrap().iter();
        errors.map(|error| ["field", "code"].map(|key| error[key].as_str().unwrap()).join(" ")).collect()
    }

    /// This is the only error, and its message holds `message`.
    #[track_caller]
    pub(crate) fn refused(&self, field: &str, code: &str, message: &str) {
        assert_eq!(self.faults(), [format!("{field} {code}")], "{}", self.sent);
        let actual = self.outcome()["errors"][0]["message"].take();
        assert!(actual.as_str().unwrap().contains(message), "{}: {actual}", self.sent);
    }
}
