//! The code directly around a handler, inside the application's layers.

use std::convert::Infallible;
use std::sync::Arc;
use std::task::{Context, Poll};

use axum::extract::Request;
use axum::handler::Handler;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::Route;
use tower::{Layer, Service};
use webmcp_core::server::{Object, page_context, push_array};

use super::running::Running;
use super::{BoxFuture, Exchange, answer, document};
use crate::site::Place;

#[derive(Clone)]
pub(crate) struct Served<H>(pub(crate) H);

impl<H: Handler<T, S>, T, S: Send + 'static> Handler<(T,), S> for Served<H> {
    type Future = Running<Response>;

    fn call(self, request: Request, state: S) -> Self::Future {
        let is_write = request.extensions().get::<Arc<Place>>().is_some_and(|place| place.role.is_write());
        Running::new(Box::pin(serve(request, |request| self.0.call(request, state))), is_write)
    }
}

/// Does the same for a plain route, whose handlers are already inside a `MethodRouter`.
#[derive(Clone)]
pub(crate) struct ServedLayer;

impl Layer<Route> for ServedLayer {
    type Service = Served<Route>;

    fn layer(&self, route: Route) -> Served<Route> {
        Served(route)
    }
}

impl Service<Request> for Served<Route> {
    type Response = Response;
    type Error = Infallible;
    type Future = BoxFuture<Result<Response, Infallible>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request) -> Self::Future {
        let mut route = self.0.clone();
        Box::pin(async {
            Ok(serve(request, async move |request| route.call(request).await.into_response()).await)
        })
    }
}

async fn serve<F: Future<Output = Response>>(
    request: Request,
    handler: impl FnOnce(Request) -> F,
) -> Response {
    match open(request).await {
        Ok((exchange, request)) => close(exchange, handler(request).await).await,
        Err(response) => response,
    }
}

async fn open(request: Request) -> Result<(Arc<Exchange>, Request), Response> {
    let (mut parts, body) = request.into_parts();
    let Some(place) = parts.extensions.remove::<Arc<Place>>() else {
        tracing::error!("a layer removed the request's extensions, which pages and tools need");
        return Err(StatusCode::INTERNAL_SERVER_ERROR.into_response());
    };
    let exchange = Arc::new(Exchange::open(place, &mut parts).await?);
    if parts.uri.query() == Some("_webmcp=manifest") && exchange.place.role.page.is_some() {
        return Err(manifest(&exchange));
    }
    if let Some(stale) = answer::if_stale(&exchange, &parts.headers) {
        return Err(stale);
    }
    parts.extensions.insert(exchange.clone());
    Ok((exchange, Request::from_parts(parts, body)))
}

async fn close(exchange: Arc<Exchange>, response: Response) -> Response {
    match exchange.place.role.tool.zip(exchange.call) {
        Some((tool, call)) => answer::respond(&exchange, tool, call, response).await,
        None => document::respond(&exchange, response).await,
    }
}

/// The same descriptors as the page's bundle.
fn manifest(exchange: &Exchange) -> Response {
    let tools = exchange.place.role.page.map(|(_, set)| set.tools()).unwrap_or_default();
    let context = page_context();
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
