//! An agent's read comes with its arguments in `_args`. The handler is given the query that a form would have sent.

use std::borrow::Cow;
use std::sync::Arc;

use axum::body::Body;
use axum::extract::{OriginalUri, Request};
use axum::http::Uri;
use axum::http::request::Parts;
use percent_encoding::percent_decode_str;

use super::{Context, receive};
use crate::site::{AnyState, Probe, RouteInfo};

/// The address as it was sent, from which the input is still read.
#[derive(Clone)]
struct AsSent(Uri);

pub(super) fn as_sent(parts: &Parts) -> &str {
    parts.extensions.get().map_or(&parts.uri, |AsSent(uri)| uri).query().unwrap_or_default()
}

pub(crate) fn has_arguments(route_info: &RouteInfo, uri: &Uri) -> bool {
    route_info.role.tool.is_some_and(|tool| tool.info.is_get())
        && uri.query().is_some_and(|query| query.split('&').any(|pair| pair.starts_with("_args=")))
}

/// Replaces the arguments with the fields' own names and values, for `Query`, `Uri` and the like.
pub(crate) async fn with_fields(request: Request, state: &AnyState) -> Request {
    let (mut parts, body) = request.into_parts();
    if let Some(context) = parts.extensions.get::<Arc<Context>>().cloned() {
        let fields = fields(&context, parts.clone(), state).await.unwrap_or_default();
        let query = merge(&context, &fields, as_sent(&parts));
        parts.extensions.insert(AsSent(parts.uri.clone()));
        set_query(&mut parts.uri, &query);
        if let Some(OriginalUri(uri)) = parts.extensions.get_mut() {
            set_query(uri, &query);
        }
    }
    Request::from_parts(parts, body)
}

/// The handler's other extractors run before its input is read, so this reads it once more, in a context of its own.
async fn fields(context: &Context, mut parts: Parts, state: &AnyState) -> Option<String> {
    let call = context.call?;
    let trial = Arc::new(Context::new(context.route_info.clone(), &mut parts).ok()?);
    parts.extensions.insert(trial.clone());
    // A guard may repeat the address in its redirect, which must not hold what a loader or lookup knows.
    if !context.site().tool(call.tool)?.hooks.is_empty() {
        context.route_info.role.guards?(&mut parts, state, Probe { has_placeholder: false }).await.ok()?;
    }
    _ = receive(&trial, call, Request::from_parts(parts, Body::empty()), state, &mut { call.tool.check })
        .await;
    Some(trial.scope.bound()?.query(true))
}

/// The fields, and then the application's own pairs that were sent beside them.
fn merge(context: &Context, fields: &str, sent: &str) -> String {
    let is_replaced = |name: &str| {
        let field = name.split(['.', '[']).next().unwrap_or(name);
        name == "_args"
            || context.call.is_some_and(|call| call.tool.has_argument(field))
            || fields.split('&').any(|pair| name_of(pair) == name)
    };
    let others = sent.split('&').filter(|pair| !is_replaced(&name_of(pair)));
    fields.split('&').chain(others).filter(|pair| !pair.is_empty()).collect::<Vec<_>>().join("&")
}

fn name_of(pair: &str) -> Cow<'_, str> {
    percent_decode_str(pair.split('=').next().unwrap_or(pair)).decode_utf8_lossy()
}

/// A query that is too long for a URL leaves it as it is.
fn set_query(uri: &mut Uri, query: &str) {
    let separator = if query.is_empty() { "" } else { "?" };
    let Ok(path_and_query) = [uri.path(), separator, query].concat().try_into() else { return };
    let mut pieces = uri.clone().into_parts();
    pieces.path_and_query = Some(path_and_query);
    if let Ok(changed) = Uri::from_parts(pieces) {
        *uri = changed;
    }
}
