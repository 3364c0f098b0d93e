//! Answers for a browser or htmx. An agent without the runtime finds the outcome in them as JSON-LD.

use axum::body::Body;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::Response;
use maud::{PreEscaped, html};
use webmcp_core::Status;
use webmcp_core::generated::humanize;
use webmcp_core::server::translate;

use super::{Content, Ending, Read, is_document};
use crate::serve::{document, flash, with_html};

impl Ending<'_> {
    pub(super) fn for_person(mut self) -> Response {
        let is_partial = self.call.htmx && !self.exchange.boosted;
        if self.report.status == Status::Invalid && self.input != Read::Nothing && self.report.url.is_none() {
            return self.form_again();
        }
        if let Some(mut fragment) = self.fragment.take_if(|_| is_partial) {
            self.parts.status = StatusCode::OK;
            self.parts.headers.remove(header::LOCATION);
            // The page stays, and its context must not fall behind what the visitor did.
            if let Some(state) = self.state.take() {
                fragment.extend(["<!--webmcp{\"state\":", &state, "}-->"]);
                self.parts.headers.insert("webmcp-answer", HeaderValue::from_static("1"));
            }
            return self.partial(fragment);
        }
        match std::mem::replace(&mut self.content, Content::Empty) {
            _ if self.is_stated && self.parts.status.is_redirection() => self.redirect(is_partial),
            Content::Html(html) if is_partial || !is_document(&html) && !self.is_stated => self.partial(html),
            Content::Html(html) => self.document(html),
            Content::Other(body) => Response::from_parts(self.parts, body),
            Content::Empty if !self.is_stated || self.parts.status == StatusCode::NO_CONTENT => {
                Response::from_parts(self.parts, Body::empty())
            }
            Content::Empty => {
                let status = html! { p.webmcp-status role="status" { (self.report.text) } };
                if is_partial {
                    return self.partial(status.0);
                }
                let content = html! { (status) (PreEscaped(self.fragment.take().unwrap_or_default())) };
                let html = document::shell(self.exchange, &self.title(), content);
                self.document(html)
            }
        }
    }

    fn title(&self) -> String {
        let info = &self.call.tool.info;
        let title = if info.title.is_empty() { humanize(info.name) } else { info.title.into() };
        translate(self.exchange.scope.locale.as_ref(), &title).into()
    }

    fn form_again(mut self) -> Response {
        let is_browsing = self.report.errors.is_empty() && self.input == Read::Browsing;
        // htmx 2 ignores the body of a 4xx.
        self.parts.status =
            if is_browsing || self.call.htmx { StatusCode::OK } else { StatusCode::UNPROCESSABLE_ENTITY };
        if self.call.htmx && !(is_browsing && self.exchange.boosted && self.call.tool.info.is_get()) {
            self.retarget_form();
            let form = self.form();
            return self.partial(form);
        }
        let html = match std::mem::replace(&mut self.content, Content::Empty) {
            Content::Html(html) => html,
            _ => document::shell(self.exchange, &self.title(), PreEscaped(self.form())),
        };
        self.document(html)
    }

    fn redirect(mut self, is_partial: bool) -> Response {
        let is_local = self.report.url.as_ref().is_some_and(|url| {
            !url.starts_with("//") && !url.split('/').next().unwrap_or_default().contains(':')
        });
        if is_local {
            let (info, locale) = (&self.call.tool.info, self.exchange.scope.locale.as_ref());
            flash::set(&mut self.parts.headers, |limit| {
                self.report.json_ld(info.name, info.json_ld_data, Some(limit), locale)
            });
        }
        // htmx would follow the redirect unseen, and put the whole page into the form's target.
        if is_partial && let Some(location) = self.parts.headers.remove(header::LOCATION) {
            self.parts.status = StatusCode::OK;
            self.parts.headers.insert("hx-redirect", location);
        }
        self.parts.headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
        Response::from_parts(self.parts, Body::empty())
    }

    fn partial(mut self, mut html: String) -> Response {
        if is_document(&html) {
            document::complete(self.exchange, &mut html, None);
        }
        document::set_headers(self.exchange, &mut self.parts);
        with_html(self.parts, html)
    }

    fn document(self, html: String) -> Response {
        let (info, locale) = (&self.call.tool.info, self.exchange.scope.locale.as_ref());
        let is_visit = self.input == Read::Browsing
            && (self.exchange.place.role.page.is_some() || self.report.status == Status::Invalid);
        let outcome = (!is_visit).then(|| self.report.json_ld(info.name, info.json_ld_data, None, locale));
        document::send(self.exchange, self.parts, html, outcome.as_deref())
    }
}
