//! The code directly around a handler, inside the application's layers.

use std::convert::Infallible;
use std::sync::Arc;
use std::task::{Context, Poll};

use axum::extract::Request;
use axum::handler::Handler;
use axum::http::header;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use axum::routing::Route;
use futures_util::FutureExt;
use futures_util::future::Map;
use tower::Service;
use webmcp_core::server::{Object, page_context, push_array};

use super::running::Running;
use super::{Exchange, answer, document};
use crate::site::Place;

#[derive(Clone)]
pub(crate) struct Served<H>(pub(crate) H, pub(crate) Arc<Place>);

impl<H: Handler<T, S>, T, S> Handler<(T,), S> for Served<H> {
    type Future = Running<Response>;

    fn call(self, request: Request, state: S) -> Self::Future {
        serve(self.1, request, |request| self.0.call(request, state))
    }
}

/// For a plain route, whose handlers are already inside a `MethodRouter`.
impl Service<Request> for Served<Route> {
    type Response = Response;
    type Error = Infallible;
    type Future = Map<Running<Response>, fn(Response) -> Result<Response, Infallible>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request) -> Self::Future {
        let handler = |request| Service::call(&mut self.0, request).map(IntoResponse::into_response);
        serve(self.1.clone(), request, handler).map(Ok)
    }
}

fn serve<F: Future<Output = Response> + Send + 'static>(
    place: Arc<Place>,
    request: Request,
    handler: impl FnOnce(Request) -> F,
) -> Running<Response> {
    let (mut parts, body) = request.into_parts();
    match open(place, &mut parts) {
        Ok(exchange) => {
            let is_write = exchange.call.is_some_and(|call| call.is_write());
            let response = handler(Request::from_parts(parts, body));
            Running::new(Box::pin(async move { close(&exchange, response.await).await }), is_write)
        }
        Err(response) => Running::new(Box::pin(std::future::ready(*response)), false),
    }
}

fn open(place: Arc<Place>, parts: &mut Parts) -> Result<Arc<Exchange>, Box<Response>> {
    let exchange = Exchange::open(place, parts)?;
    if parts.uri.query() == Some("_webmcp=manifest") && exchange.place.role.page.is_some() {
        return Err(manifest(&exchange).into());
    }
    if let Some(stale) = answer::if_stale(&exchange, &parts.headers) {
        return Err(stale.into());
    }
    parts.extensions.insert(exchange.clone());
    Ok(exchange)
}

async fn close(exchange: &Arc<Exchange>, response: Response) -> Response {
    match exchange.call {
        Some(call) => answer::respond(exchange, call, response).await,
        None => document::respond(exchange, response).await,
    }
}

/// The same descriptors as the page's bundle.
fn manifest(exchange: &Exchange) -> Response {
    let tools = exchange.place.role.page.map(|(_, set)| set.tools()).unwrap_or_default();
    let context = serde_json::to_string(&page_context()).unwrap_or_default();
    let descriptors =
        tools.iter().filter(|tool| !tool.info.unlisted).map(|tool| &tool.descriptor().json).chain([&context]);
    let json = Object::build(|manifest| {
        push_array(manifest.text("route", exchange.pattern()).key("tools"), descriptors, |out, json| {
            out.push_str(json)
        });
    });
    let mut response =
        ([(header::CONTENT_TYPE, "application/json"), (header::CACHE_CONTROL, "no-cache")], json)
            .into_response();
    response.extensions_mut().insert(answer::Answered(webmcp_core::Status::Ok));
    response
}
