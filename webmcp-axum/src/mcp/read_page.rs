//! `read_page`, which requests one of the site's pages in this process, as the client.

use std::sync::Arc;

use axum::extract::Request;
use axum::http::StatusCode;
use axum::http::request::Parts;
use dom_query::Document;
use futures_util::{StreamExt, stream};
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};
use url::{Position, Url};
use webmcp_core::server::{to_json, translate};
use webmcp_core::{FieldError, Tool};

use super::call::McpResult;
use super::exchange::Exchange;
use super::own_tools::ReadPage;
use super::server::internal;
use crate::audit::Audit;
use crate::call::{Caller, ForListing, ForReading};
use crate::reading::Reading;
use crate::request::{Buffered, Context, PLACEHOLDER, open_page, probe_page};
use crate::respond::{Source, guess, list_errors};
use crate::site::{ListedPage, Probe, Route};
use crate::{Call, Outcome, Visit, headers};

/// A larger part would crowd a model's context, though the client may take it.
const LARGEST_RESULT: usize = 48 << 10;

/// How many pages are asked at a time.
const AT_ONCE: usize = 8;

pub(super) async fn read(exchange: &Exchange, arguments: &str) -> McpResult {
    let ReadPage { url, query, cursor } = match exchange.decode(arguments) {
        Ok(arguments) => arguments,
        Err(errors) => return exchange.invalid(errors),
    };
    let mut parts = exchange.parts.clone();
    let context = Context::new(exchange.routers.endpoint.clone(), &mut parts)
        .map_err(|_| internal("the path is not valid"))?;
    let site = Pages { exchange, context: &context, parts };
    let Some(url) = url else {
        let text = translate(
            exchange.locale(),
            "These are the pages. Give one as url, with a value in place of each parameter in braces.",
        );
        return site.with_list(Outcome::ok(text)).await;
    };
    let Some((page, url)) = site.find(&url) else { return site.refuse_url().await };

    let on_call = exchange.site.settings.on_call.as_ref();
    let record = exchange.begin_record(ReadPage::declaration(), url.path().into());
    let audit = on_call.zip(record).map(|(on_call, record)| Arc::new(Audit::new(on_call, record)));
    let read = site.open(page, &url, audit.clone()).await.and_then(|(response, own)| {
        let document = Document::from(&*String::from_utf8_lossy(response.body()));
        let reading = Reading::new(&document, &url, query.as_deref(), cursor.as_deref());
        let reading = reading.map_err(|error| list_errors(error.into(), own.locale()))?;
        let limit = exchange.mcp.result_bytes.min(LARGEST_RESULT);
        Ok(reading.result(&facts(&own, limit), limit, own.locale()))
    });
    if let Some(audit) = audit {
        let text =
            |result: &Value| Outcome::ok(result["structuredContent"]["text"].as_str().unwrap_or_default());
        audit.note(|record| {
            (record.arguments, record.outcome) =
                (Some(arguments.into()), read.as_ref().map_or_else(Clone::clone, text))
        });
        audit.deliver().await;
    }
    match read {
        Ok(result) => exchange.finish(result.to_string(), None),
        Err(refusal) => {
            if exchange.is_sent_to_sign_in(&refusal) {
                exchange.offer_sign_in().await;
            }
            exchange.respond(&refusal, exchange.locale())
        }
    }
}

/// What the handler has told its `Page`. The text has first claim on a result's room.
fn facts(page: &Context, limit: usize) -> Value {
    let (notes, mut facts) = (page.notes(), json!({}));
    let state = notes.state.as_deref().and_then(|state| serde_json::to_value(state).ok());
    for (name, value) in [("description", notes.description.clone().map(Value::from)), ("state", state)] {
        match value {
            Some(value) if value.to_string().len() > limit / 8 => {
                facts[format!("{name}_left_out")] = true.into()
            }
            Some(value) => facts[name] = value,
            None => {}
        }
    }
    facts
}

/// The site's pages, as one client may request them.
struct Pages<'a> {
    exchange: &'a Exchange,
    /// The endpoint's.
    context: &'a Context,
    parts: Parts,
}

impl Pages<'_> {
    /// What tells the pages' layers that this tool is asking.
    fn parts(&self, is_listing: bool, audit: Option<Arc<Audit>>) -> Parts {
        let mut request = Request::from_parts(self.parts.clone(), Default::default());
        request.extensions_mut().insert(Caller::Mcp);
        if is_listing {
            request.extensions_mut().insert(ForListing);
        } else {
            request.extensions_mut().insert(ForReading);
        }
        let call = Call::new(ReadPage::declaration(), is_listing, &request);
        request.extensions_mut().insert(call);
        Visit::of(&mut request).audit = audit;
        request.into_parts().0
    }

    /// The page at an address. Nothing is requested to find that out, since that could run a plain route.
    fn find(&self, address: &str) -> Option<(&ListedPage, Url)> {
        let origin = Url::parse(self.exchange.mcp.origin.as_str()).ok()?;
        let url = origin.join(address).ok().filter(|url| url.origin() == origin.origin())?;
        // Braces are a parameter that was left in, and `_webmcp` names the library's own addresses.
        if address.split('?').next()?.contains(['{', '}'])
            || url.query().is_some_and(|query| query.starts_with("_webmcp"))
        {
            return None;
        }
        let path = self.context.urls.within_router(url.path())?;
        let page = self.context.site().directory.page_at(path)?;
        self.is_in_reach(page, path).then_some((page, url.clone()))
    }

    /// A token is for one endpoint's URL, so a page must not name another tenant than that does.
    fn is_in_reach(&self, page: &ListedPage, path: &str) -> bool {
        let mut alone = matchit::Router::new();
        let Ok(found) =
            alone.insert(&page.route, ()).map_err(drop).and_then(|()| alone.at(path).map_err(drop))
        else {
            return false;
        };
        found.params.iter().all(|(name, value)| {
            self.context
                .urls
                .param(name)
                .is_none_or(|own| percent_decode_str(value).decode_utf8_lossy() == own)
        })
    }

    async fn open(
        &self,
        page: &ListedPage,
        url: &Url,
        audit: Option<Arc<Audit>>,
    ) -> Result<(Buffered, Arc<Context>), Outcome> {
        let (parts, address) = (self.parts(false, audit), &url[Position::BeforePath..Position::AfterQuery]);
        let opened = open_page(self.context, &parts, &*self.exchange.routers.state, page, address).await;
        let refusal = |status, headers: &_| guess(status, headers, Source::Guard, self.exchange.locale());
        let (mut response, own) = opened.map_err(|status| refusal(status, &Default::default()))?;
        let (status, is_html) = (response.status(), headers::has_media_type(response.headers(), "text/html"));
        match own {
            Some(own) if !own.visit.may_mention(&page.route) => {
                Err(refusal(StatusCode::NOT_FOUND, &Default::default()))
            }
            // A search whose query is invalid has a page too, which shows the errors.
            Some(own) if is_html && (status.is_success() || status == StatusCode::UNPROCESSABLE_ENTITY) => {
                Ok((response, own))
            }
            _ => {
                let mut outcome = refusal(status, response.headers());
                outcome.url = outcome.url.map(|other| self.exchange.mcp.origin.resolve(url.path(), &other));
                if let Some(stated) =
                    response.extensions_mut().remove::<Outcome>().filter(|stated| stated.status.is_error())
                {
                    outcome.text = stated.text;
                }
                Err(outcome)
            }
        }
    }

    /// The addresses of the pages that admit the client, with the parameters that it has to give.
    async fn list(&self) -> Vec<String> {
        let (parts, urls) = (&self.parts(true, None), &self.context.urls);
        let ask = |page| async move {
            let page: &ListedPage = page;
            let route = Route::new(&page.route);
            let path = route.fill("", |name| urls.param(name).or(Some(PLACEHOLDER))).ok()?;
            let probe = Probe { has_placeholder: route.parameters().any(|name| urls.param(name).is_none()) };
            let own = probe_page(
                self.context,
                parts,
                &*self.exchange.routers.state,
                page,
                &urls.route(&path),
                probe,
            )
            .await
            .ok()?;
            let is_open =
                |segment: &str| Route::new(segment).parameters().any(|name| urls.param(name).is_none());
            let segments = page
                .route
                .split('/')
                .zip(path.split('/'))
                .map(|(own, filled)| if is_open(own) { own } else { filled });
            own.visit.may_mention(&page.route).then(|| urls.route(&segments.collect::<Vec<_>>().join("/")))
        };
        let asking: Vec<_> = self.context.site().directory.pages().map(ask).collect();
        let answers: Vec<_> = stream::iter(asking).buffered(AT_ONCE).collect().await;
        answers.into_iter().flatten().collect()
    }

    async fn with_list(&self, mut outcome: Outcome) -> McpResult {
        outcome.payload.get_or_insert_default().data = to_json(&json!({ "pages": self.list().await })).ok();
        self.exchange.respond(&outcome, self.exchange.locale())
    }

    async fn refuse_url(&self) -> McpResult {
        let error = FieldError::new(
            "choice",
            "must be one of these pages, with a value in place of each parameter in braces",
        );
        self.with_list(list_errors(error.at("url").into(), self.exchange.locale())).await
    }
}
