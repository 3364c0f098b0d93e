//! The runtime's `open_page` and `read_page`.

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde_json::{Value, json};
use url::{Position, Url};
use webmcp_core::FieldError;

use super::transport::Request;
use super::{Answer, Client, markdown, passages};
use crate::outcome::RESULT_BYTES;
use crate::respond::{Source, guess};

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
    /// Nothing unless this is a browsing tool of the page.
    pub(super) async fn browse(&mut self, tool: &str, arguments: &Value) -> Option<Answer> {
        let facts = self.tab.facts.clone().filter(|facts| facts["browsing"] == true)?;
        let answer = match tool {
            "open_page" => match OpenPage::deserialize(arguments) {
                Ok(arguments) => Ok(self.open_page(arguments).await),
                Err(error) => Err(error),
            },
            "read_page" => {
                ReadPage::deserialize(arguments).map(|arguments| self.read_page(&facts, arguments))
            }
            _ => return None,
        };
        Some(answer.unwrap_or_else(|error| invalid(tool, FieldError::new("type", error.to_string()), None)))
    }

    async fn open_page(&mut self, OpenPage { url, discard }: OpenPage) -> Answer {
        if url.trim().is_empty() {
            return invalid("open_page", FieldError::new("required", "is required").at("url"), None);
        }
        let url = self.on_this_site(&url).filter(|_| could_be_page(&url));
        let open = url.as_ref().map_or("", |url| &url[Position::BeforePath..Position::AfterQuery]);
        let mut said = self.ask_for_pages(Some(open)).await;
        let Some(url) = url else { return self.refuse_url(&said) };
        let is_same = |other: &Url| other[..Position::AfterQuery] == url[..Position::AfterQuery];
        let found = said["found"].take();
        if found.is_null() && !self.marked_links().iter().any(is_same) {
            return match said.get("failure") {
                Some(failure) => Answer::of_result("open_page", failure),
                None => self.refuse_url(&said),
            };
        }
        if url.fragment().is_some() && is_same(&self.tab.url) {
            self.tab.url = url.clone();
            return opened(&url, &found);
        }
        if self.links("a[download]").contains(&url) {
            let text = "The file is being saved. The page stays as it is.";
            return Answer::made("open_page", json!({ "status": "ok", "text": text }));
        }
        if let Some(work) = self.unsent_work().filter(|_| discard != Some(true)) {
            let text = format!("Not done. {work} Let them finish, or call again with discard if they agree.");
            return Answer::made(
                "open_page",
                json!({ "status": "failed", "text": text, "reason": "unsent_work" }),
            );
        }
        self.open(url.as_str()).await;
        opened(&url, &found)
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

    /// The members `pages` and `more_pages` of the context.
    pub(super) async fn other_pages(&mut self) -> Value {
        let said = self.ask_for_pages(None).await;
        if said["pages"].is_array() { said } else { json!({ "pages": [], "more_pages": true }) }
    }

    async fn ask_for_pages(&mut self, open: Option<&str>) -> Value {
        let facts = self.tab.facts.as_ref();
        let Some((ask, from)) = facts.and_then(|facts| facts["ask"].as_str().zip(facts["path"].as_str()))
        else {
            return json!({ "pages": [] });
        };
        let encode = |text| utf8_percent_encode(text, NON_ALPHANUMERIC);
        let open = open.map(|url| format!("&open={}", encode(url))).unwrap_or_default();
        let request = Request::get(self.tab.resolve(&format!("{ask}?from={}{open}", encode(from))));
        let response = self.transport.send(request).await;
        serde_json::from_str(&response.body).ok().filter(|_| response.parts.status.is_success()).unwrap_or_else(|| {
            let source = Source::Layer { is_write: false };
            let outcome = guess(response.parts.status, &response.parts.headers, source, None);
            json!({ "failure": serde_json::from_str::<Value>(&outcome.call_result(RESULT_BYTES, None)).ok() })
        })
    }

    fn refuse_url(&self, said: &Value) -> Answer {
        let pages = said["pages"].as_array().into_iter().flatten();
        let routes = pages.flat_map(|page| [address_of(page), page["route"].as_str().unwrap_or_default()]);
        let links = self.marked_links();
        let mut allowed: Vec<_> =
            routes.chain(links.iter().map(|url| &url[Position::BeforePath..])).collect();
        allowed.dedup();
        let message = "must be one of these pages, with a value in place of each parameter in braces";
        invalid(
            "open_page",
            FieldError::new("choice", message).at("url"),
            Some(json!({ "allowed": allowed })),
        )
    }

    fn unsent_work(&self) -> Option<String> {
        let pending: Vec<_> = self.pending.iter().map(|call| call.marker.name.as_str()).collect();
        if !pending.is_empty() {
            return Some(format!("Leaving would cancel what waits for the visitor: {}.", pending.join(", ")));
        }
        let typed = "form[method=post i] :is([data-webmcp-typed],[aria-invalid=true],.webmcp-summary)";
        let has_typing = self.tab.document.select(typed).exists();
        has_typing.then(|| "Leaving would lose what the visitor has typed and not sent.".into())
    }

    fn read_page(&self, facts: &Value, ReadPage { query, cursor }: ReadPage) -> Answer {
        let query = query.as_deref().map(str::trim).filter(|query| !query.is_empty());
        let lines = markdown::lines(&self.tab);
        let text = query.map_or_else(|| lines.join("\n"), |query| passages::search(&lines, query).join("\n"));
        let cursor = cursor.filter(|cursor| !cursor.is_empty());
        let Some(rest) = cursor.map_or(Some(text.as_str()), |cursor| text.get(cursor.parse().ok()?..)) else {
            let message = "does not fit this page and query; start again without it";
            return invalid("read_page", FieldError::new("stale", message).at("cursor"), None);
        };

        let path = self.tab.url.path();
        let mut said = match query {
            Some(_) if text.is_empty() => {
                "Nothing on this page matches. Call again without a query for all of it.".into()
            }
            Some(_) => format!("The passages of {path} that match."),
            None => format!("The text of {path}."),
        };
        // The text is in a result twice, with its escapes.
        let limit = facts["limit"].as_u64().map_or(RESULT_BYTES, |limit| limit as usize);
        let part = passages::first_part(rest, limit * 2 / 5);
        let mut data = json!({ "path": path, "markdown": part.trim() });
        if part.len() < rest.len() {
            let next = (text.len() - rest.len() + part.len()).to_string();
            said += &format!(" For more, call again with the cursor {next} and the same query.");
            data["next_cursor"] = next.into();
        }
        let whole = format!("{said}\n{}", part.trim());
        Answer::new("read_page", &whole.into(), &json!({ "status": "ok", "text": said, "data": data }))
    }
}

/// Braces are a parameter that was left in, and `_webmcp` names the library's own addresses.
fn could_be_page(url: &str) -> bool {
    let path = url.split(['?', '#']).next().unwrap_or(url);
    !path.contains(['{', '}']) && !url.contains("/_webmcp") && !url.contains("?_webmcp")
}

fn address_of(page: &Value) -> &str {
    page["url"].as_str().or(page["route"].as_str()).unwrap_or_default()
}

fn opened(url: &Url, page: &Value) -> Answer {
    let mut members = json!({ "status": "ok", "text": "Opened.", "url": &url[Position::BeforePath..] });
    if let Some(tools) = page["tools"].as_array() {
        members["data"] = json!({ "tools": tools });
        let names: Vec<_> = tools.iter().filter_map(Value::as_str).collect();
        if !names.is_empty() {
            members["text"] =
                format!("Opened. Its tools, as far as they apply: {}.", names.join(", ")).into();
        }
    }
    Answer::made("open_page", members)
}

fn invalid(tool: &str, error: FieldError, data: Option<Value>) -> Answer {
    let (field, code, message) = (error.field(), error.code(), error.message());
    let errors = json!([{ "field": field, "code": code, "message": message }]);
    let subject = if field.is_empty() { String::new() } else { format!("{field}: ") };
    let mut members =
        json!({ "status": "invalid", "text": format!("Not done. {subject}{message}."), "errors": errors });
    if let Some(data) = data {
        members["data"] = data;
    }
    Answer::made(tool, members)
}
