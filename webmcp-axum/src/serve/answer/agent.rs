//! Answers for the runtime and for JSON clients. `docs/protocol.md` has the format.

use axum::http::response::Parts;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::Response;
use webmcp_core::server::{Object, Reason, Report, to_json};
use webmcp_core::{Locale, Status};

use super::{Content, Ending, Read, is_document};
use crate::Call;
use crate::call::Client;
use crate::serve::{document, with_body, with_html};

type Members<'a> = Box<dyn FnOnce(&mut Object<'_>) + 'a>;

pub(in crate::serve) struct Answer<'a> {
    report: Report,
    /// How to show the markup, and the markup.
    show: Option<(&'static str, String)>,
    redirect: Option<String>,
    members: Option<Members<'a>>,
}

impl Answer<'_> {
    pub(in crate::serve) fn new(report: Report) -> Self {
        Self { report, show: None, redirect: None, members: None }
    }

    pub(in crate::serve) fn send(self, mut parts: Parts, call: Call, locale: Option<&Locale>) -> Response {
        let (status, result) = (self.report.status, self.report.result(locale));
        parts.status = match status {
            // Browsers log any 4xx as an error.
            Status::Invalid if call.client == Client::Runtime => StatusCode::OK,
            Status::Ok if call.client == Client::Runtime || !parts.status.is_success() => StatusCode::OK,
            Status::Ok if parts.status == StatusCode::NO_CONTENT => StatusCode::OK,
            Status::Ok => parts.status,
            _ if parts.status.as_u16() >= 400 => parts.status,
            Status::Invalid => StatusCode::UNPROCESSABLE_ENTITY,
            Status::Unknown => StatusCode::ACCEPTED,
            _ if self.report.reason == Some(Reason::NoOutcome) => StatusCode::INTERNAL_SERVER_ERROR,
            _ => StatusCode::FORBIDDEN,
        };
        let headers = &mut parts.headers;
        headers.remove(header::LOCATION);
        headers.insert(header::CACHE_CONTROL, const { HeaderValue::from_static("no-store") });
        if call.client != Client::Runtime {
            return with_body(parts, "application/json", result);
        }
        headers.insert("webmcp-answer", HeaderValue::from_static("1"));
        if call.htmx {
            headers.remove("hx-redirect");
            if let Some(url) = self.redirect.as_deref().and_then(|url| HeaderValue::from_str(url).ok()) {
                headers.insert("hx-redirect", url);
            } else if self.show.is_none() {
                headers.insert("hx-reswap", HeaderValue::from_static("none"));
            }
        }
        let (show, mut body) = self.show.map_or((None, String::new()), |(show, html)| (Some(show), html));
        body += "<!--webmcp";
        let mut answer = Object::new(&mut body);
        answer.raw("result", &result).some("show", show).some("redirect", self.redirect);
        if let Some(members) = self.members {
            members(&mut answer);
        }
        drop(answer);
        with_html(parts, body + "-->")
    }
}

impl Ending<'_> {
    pub(super) fn for_agent(mut self) -> Response {
        let (exchange, call, status) = (self.exchange, self.call, self.report.status);
        let locale = exchange.scope.locale.as_ref();
        if call.client != Client::Runtime {
            return Answer::new(self.report).send(self.parts, call, locale);
        }
        let show = self.show();
        let submitted = exchange.scope.submitted().filter(|submitted| submitted.errors().is_empty());
        let mut redirect = self
            .report
            .url
            .clone()
            .filter(|_| self.is_stated || self.report.reason == Some(Reason::NoOutcome));
        let mut url = None;
        match (&show, &submitted) {
            (Some(("page", _)), Some(submitted)) if self.call.tool.info.is_get() => {
                let address = |query: String| {
                    if query.is_empty() {
                        exchange.path().into()
                    } else {
                        format!("{}?{query}", exchange.path())
                    }
                };
                url = Some(address(submitted.query(true)));
                self.report.url = Some(address(submitted.query(false)));
            }
            (Some(_), _) => (redirect, self.report.url) = (None, None),
            _ => {}
        }
        let members = move |answer: &mut Object<'_>| {
            answer.some("url", url);
            if let Some(state) = &self.state {
                answer.raw("state", state);
            }
            if let Some(submitted) =
                submitted.filter(|_| self.input == Read::Arguments && status != Status::Invalid)
            {
                for members in [to_json(&submitted.filling()), to_json(&call.tool.notices(locale))] {
                    let members: serde_json::Map<_, _> =
                        serde_json::from_str(&members.unwrap_or_default()).unwrap_or_default();
                    members.iter().for_each(|(key, value)| _ = answer.value(key, value));
                }
                answer.some("args", call.dry_run.then(|| submitted.arguments()));
            }
        };
        Answer { report: self.report, show, redirect, members: Some(Box::new(members)) }
            .send(self.parts, call, locale)
    }

    /// What a submission by hand would have shown. An agent's invalid arguments leave the page alone.
    fn show(&mut self) -> Option<(&'static str, String)> {
        if self.report.status == Status::Invalid {
            return matches!(self.input, Read::Form | Read::Browsing).then(|| {
                if self.call.htmx {
                    self.retarget_form();
                }
                ("form", self.form())
            });
        }
        if !self.is_stated && !self.parts.status.is_success() {
            return None;
        }
        let has_page = self.report.url.is_some() || matches!(self.content, Content::Html(_));
        match (self.fragment.take(), std::mem::replace(&mut self.content, Content::Empty)) {
            (Some(fragment), _) if !(self.exchange.boosted && has_page) => Some(("fragment", fragment)),
            (_, Content::Html(_)) if self.report.url.is_some() => None,
            (_, Content::Html(mut html)) if is_document(&html) => {
                document::complete(self.exchange, &mut html, None);
                Some(("page", html))
            }
            (_, Content::Html(html)) => Some(("fragment", html)),
            _ => None,
        }
    }
}
