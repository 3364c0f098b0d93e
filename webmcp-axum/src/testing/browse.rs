//! The runtime's `open_page` and `read_page`.

use axum::http::response::Parts;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde_json::{Value, json};
use url::{Position, Url};

use super::form::TYPED;
use super::transport::{Request, Response};
use super::{Answer, Client};
use crate::outcome::RESULT_BYTES;
use crate::reading::Reading;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct OpenPage {
    url: String,
    discard: Option<bool>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ReadPage {
    query: Option<String>,
    cursor: Option<String>,
}

impl Client {
    /// Returns `None` unless this is a browsing tool that the page has.
    pub(super) async fn browse(&mut self, tool: &str, arguments: &Value) -> Option<Answer> {
        if self.tab.page_data["browsing"] != true {
            return None;
        }
        let answer = match tool {
            "open_page" => match OpenPage::deserialize(arguments) {
                Ok(arguments) => Ok(self.open_page(arguments).await),
                Err(error) => Err(error),
            },
            "read_page" => ReadPage::deserialize(arguments).map(|arguments| self.read_page(arguments)),
            _ => return None,
        };
        Some(
            answer
                .unwrap_or_else(|error| Answer::from_members(tool, invalid("", "type", &error.to_string()))),
        )
    }

    async fn open_page(&mut self, OpenPage { url, discard }: OpenPage) -> Answer {
        let answer = |members| Answer::from_members("open_page", members);
        if url.trim().is_empty() {
            return answer(invalid("url", "required", "is required"));
        }
        let url = self.on_this_site(&url).filter(|_| could_be_page(&url));
        let open = url.as_ref().map_or("", |url| &url[Position::BeforePath..Position::AfterQuery]);
        let listing = self.ask_for_pages(Some(open)).await;
        let Some(url) = url else { return answer(self.unknown_url(&listing.unwrap_or_default())) };
        let is_same = |other: &Url| other[..Position::AfterQuery] == url[..Position::AfterQuery];
        let found = listing.as_ref().map_or(Value::Null, |listing| listing["found"].clone());
        if found.is_null() && !self.marked_links().iter().any(is_same) {
            return match listing {
                Ok(listing) => answer(self.unknown_url(&listing)),
                Err(parts) => Answer::from_status("open_page", &parts, false),
            };
        }
        if url.fragment().is_some() && is_same(&self.tab.url) {
            self.tab.url = url.clone();
            return answer(opened(&url, &found));
        }
        if self.links("a[download]").contains(&url) {
            let text = "The file is being saved. The page stays as it is.";
            return answer(json!({ "status": "ok", "text": text }));
        }
        if let Some(work) = self.unsent_work().filter(|_| discard != Some(true)) {
            let text = format!("Not done. {work} Let them finish, or call again with discard if they agree.");
            return answer(json!({ "status": "failed", "text": text, "reason": "unsent_work" }));
        }
        self.open(url.as_str()).await;
        answer(opened(&url, &found))
    }

    fn on_this_site(&self, reference: &str) -> Option<Url> {
        let url = self.tab.url.join(reference).ok()?;
        (url[..Position::BeforePath] == self.tab.url[..Position::BeforePath]).then_some(url)
    }

    fn marked_links(&self) -> Vec<Url> {
        self.links("a:is([data-webmcp-open],[data-webmcp-open] *):not([data-webmcp-private] *)")
    }

    fn links(&self, selector: &str) -> Vec<Url> {
        let links = self.tab.document.select(selector);
        links.nodes().iter().filter_map(|link| self.on_this_site(&link.attr("href")?)).collect()
    }

    /// Asks the server for the site's other pages, or for the one at the address `open`.
    pub(super) async fn ask_for_pages(&mut self, open: Option<&str>) -> Result<Value, Box<Parts>> {
        let (Some(ask), Some(from)) =
            (self.tab.page_data["ask"].as_str(), self.tab.page_data["path"].as_str())
        else {
            return Ok(json!({ "pages": [] }));
        };
        let encode = |text| utf8_percent_encode(text, NON_ALPHANUMERIC);
        let open = open.map(|url| format!("&open={}", encode(url))).unwrap_or_default();
        let request = Request::get(self.tab.resolve(&format!("{ask}?from={}{open}", encode(from))));
        let Response { parts, body, .. } = self.transport.send(request).await;
        serde_json::from_str(&body).ok().filter(|_| parts.status.is_success()).ok_or(parts.into())
    }

    /// The result for an address that may not be opened, with those that may.
    fn unknown_url(&self, listing: &Value) -> Value {
        let pages = listing["pages"].as_array().into_iter().flatten();
        let routes = pages.flat_map(|page| [&page["url"], &page["route"]]).filter_map(Value::as_str);
        let links = self.marked_links();
        let mut allowed: Vec<_> =
            routes.chain(links.iter().map(|url| &url[Position::BeforePath..])).collect();
        allowed.dedup();
        let message = "must be one of these pages, with a value in place of each parameter in braces";
        let mut members = invalid("url", "choice", message);
        members["data"] = json!({ "allowed": allowed });
        members
    }

    fn unsent_work(&self) -> Option<String> {
        let waiting = self.calls.waiting_tools();
        if !waiting.is_empty() {
            return Some(format!("Leaving would cancel what waits for the visitor: {}.", waiting.join(", ")));
        }
        let typed = format!("form[method=post i] :is([{TYPED}],[aria-invalid=true],.webmcp-summary)");
        let has_typing = self.tab.document.select(&typed).exists();
        has_typing.then(|| "Leaving would lose what the visitor has typed and not sent.".into())
    }

    fn read_page(&self, ReadPage { query, cursor }: ReadPage) -> Answer {
        let limit = self.tab.page_data["limit"].as_u64().map_or(RESULT_BYTES, |limit| limit as usize);
        match Reading::new(&self.tab.document, &self.tab.url, query.as_deref(), cursor.as_deref()) {
            Ok(reading) => Answer::from_result("read_page", &reading.result(&Value::Null, limit, None)),
            Err(error) => {
                Answer::from_members("read_page", invalid(error.field(), error.code(), error.message()))
            }
        }
    }
}

/// Braces are a parameter that was left in, and `_webmcp` names the library's own addresses.
fn could_be_page(url: &str) -> bool {
    let path = url.split(['?', '#']).next().unwrap_or(url);
    !path.contains(['{', '}']) && !url.contains("/_webmcp") && !url.contains("?_webmcp")
}

fn opened(url: &Url, page: &Value) -> Value {
    let mut members = json!({ "status": "ok", "text": "Opened.", "url": &url[Position::BeforePath..] });
    if let Some(tools) = page["tools"].as_array() {
        members["data"] = json!({ "tools": tools });
    }
    members
}

fn invalid(field: &str, code: &str, message: &str) -> Value {
    let errors = json!([{ "field": field, "code": code, "message": message }]);
    let subject = if field.is_empty() { String::new() } else { format!("{field}: ") };
    json!({ "status": "invalid", "text": format!("Not done. {subject}{message}."), "errors": errors })
}
