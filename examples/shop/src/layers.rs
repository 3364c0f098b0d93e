//! What wraps every route: the rate limit and the security headers.

use std::net::{IpAddr, SocketAddr};
use std::num::NonZeroU32;
use std::sync::Arc;

use axum::extract::{ConnectInfo, Request, State};
use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, RETRY_AFTER, X_CONTENT_TYPE_OPTIONS};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use governor::clock::Clock;
use governor::{DefaultKeyedRateLimiter, Quota};
use webmcp_axum::Call;

const POLICY: &str =
    "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'";

/// Clients whose allowance is full again are forgotten once there are this many.
const REMEMBERED_CLIENTS: usize = 10_000;

#[derive(Clone)]
pub(crate) struct Limiter(Arc<DefaultKeyedRateLimiter<Option<IpAddr>>>);

impl Limiter {
    pub(crate) fn new(calls_per_minute: NonZeroU32) -> Self {
        Self(Arc::new(DefaultKeyedRateLimiter::keyed(Quota::per_minute(calls_per_minute))))
    }
}

/// Slows down an agent that loops, and leaves its visitor free to go on by hand.
///
/// It is no defence against abuse, since any client can leave out the mark of an agent.
pub(crate) async fn limit_agents(
    State(Limiter(limiter)): State<Limiter>,
    request: Request,
    next: Next,
) -> Response {
    let counts = |call: Call| call.is_agent() && !call.is_confirmed() && !call.is_dry_run();
    if Call::of(request.extensions()).is_some_and(counts) {
        if limiter.len() > REMEMBERED_CLIENTS {
            limiter.retain_recent();
        }
        let client = request.extensions().get::<ConnectInfo<SocketAddr>>().map(|address| address.ip());
        if let Err(denied) = limiter.check_key(&client) {
            let seconds = denied.wait_time_from(limiter.clock().now()).as_secs() + 1;
            return (StatusCode::TOO_MANY_REQUESTS, [(RETRY_AFTER, seconds.to_string())]).into_response();
        }
    }
    next.run(request).await
}

pub(crate) async fn security_headers(response: Response) -> impl IntoResponse {
    // Every page shows the visitor's cart, so no shared cache may keep it.
    let private =
        (!response.headers().contains_key(CACHE_CONTROL)).then_some([(CACHE_CONTROL, "private, no-cache")]);
    ([(CONTENT_SECURITY_POLICY, POLICY), (X_CONTENT_TYPE_OPTIONS, "nosniff")], private, response)
}
