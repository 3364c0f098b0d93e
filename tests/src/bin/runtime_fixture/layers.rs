//! Middleware of the kinds that real sites put around their tools.

use std::hash::{BuildHasher, RandomState};

use axum::body::{Body, to_bytes};
use axum::extract::Request;
use axum::http::header::{CONTENT_LENGTH, CONTENT_SECURITY_POLICY, CONTENT_TYPE, COOKIE, RETRY_AFTER};
use axum::http::{Method, StatusCode};
use axum::middleware::Next;
use axum::response::{Html, IntoResponse, Redirect, Response};
use webmcp_axum::{Call, Locale, Visit};

use crate::setting;

const TOKEN: &str = "4f7c1e0b";

/// Answers with the status in the request's `X-Fault` header, in place of the handler.
pub(crate) async fn fault(request: Request, next: Next) -> Response {
    let header = request.headers().get("x-fault");
    match header.and_then(|status| StatusCode::from_bytes(status.as_bytes()).ok()) {
        None => next.run(request).await,
        Some(StatusCode::SEE_OTHER) => Redirect::to("/account").into_response(),
        Some(status @ StatusCode::TOO_MANY_REQUESTS) => (status, [(RETRY_AFTER, "7")]).into_response(),
        Some(status) => (status, "postgres://internal").into_response(),
    }
}

fn cookie(request: &Request, name: &str) -> Option<String> {
    let mut cookies = request.headers().get(COOKIE)?.to_str().ok()?.split("; ");
    cookies.find_map(|cookie| cookie.strip_prefix(name)?.strip_prefix('=')).map(Into::into)
}

/// Plays a gateway that loses a submission's answer, and gives the status in the cookie `gateway` instead.
pub(crate) async fn lose_answer(request: Request, next: Next) -> Response {
    let is_submission = request.method() == Method::POST && !request.uri().path().ends_with("/_check");
    let status = cookie(&request, "gateway").and_then(|status| status.parse::<StatusCode>().ok());
    let response = next.run(request).await;
    match status.filter(|_| is_submission) {
        Some(status) => (status, Html("<!doctype html><h1>Gateway error</h1>")).into_response(),
        None => response,
    }
}

pub(crate) async fn minify(request: Request, next: Next) -> Response {
    let response = next.run(request).await;
    let is_html =
        response.headers().get(CONTENT_TYPE).is_some_and(|own| own.as_bytes().starts_with(b"text/html"));
    if setting("MINIFY").is_none() || !is_html {
        return response;
    }
    let (mut parts, body) = response.into_parts();
    let html = String::from_utf8(to_bytes(body, usize::MAX).await.unwrap().into()).unwrap();
    let outside_comments =
        html.split("<!--").map(|piece| piece.split_once("-->").map_or(piece, |(_, rest)| rest));
    let minified = outside_comments.collect::<String>().replace("\"application/json\"", "application/json");
    parts.headers.remove(CONTENT_LENGTH);
    Response::from_parts(parts, minified.into())
}

pub(crate) async fn visitor(mut request: Request) -> Request {
    if let Some(member) = setting("VISITORS").and(cookie(&request, "member")) {
        Visit::of(&mut request).visitor(member);
    }
    request
}

pub(crate) async fn limit_agents(request: Request, next: Next) -> Response {
    let counts = |call: Call| call.is_agent() && !call.is_confirmed() && !call.is_dry_run();
    if setting("NO_AGENTS").is_some() && Call::of(request.extensions()).is_some_and(counts) {
        return StatusCode::TOO_MANY_REQUESTS.into_response();
    }
    next.run(request).await
}

pub(crate) async fn csp(mut request: Request, next: Next) -> Response {
    let Some(policy) = setting("CSP") else { return next.run(request).await };
    let nonce = RandomState::new().hash_one(0).to_string();
    Visit::of(&mut request).nonce(&nonce);
    ([(CONTENT_SECURITY_POLICY, policy.replace("{nonce}", &nonce))], next.run(request).await).into_response()
}

pub(crate) async fn csrf(mut request: Request, next: Next) -> Response {
    let Some(place) = setting("CSRF") else { return next.run(request).await };
    match place.as_str() {
        "field" => Visit::of(&mut request).hidden("csrf", TOKEN),
        _ => Visit::of(&mut request).header("X-Csrf", TOKEN),
    };
    let (parts, body) = request.into_parts();
    let body = to_bytes(body, 1 << 20).await.unwrap_or_default();
    let has_token = body.split(|byte| *byte == b'&').any(|pair| pair == format!("csrf={TOKEN}").as_bytes())
        || parts.headers.get("x-csrf").is_some_and(|token| token == TOKEN);
    if parts.method == Method::POST && !has_token {
        return StatusCode::FORBIDDEN.into_response();
    }
    next.run(Request::from_parts(parts, Body::from(body))).await
}

pub(crate) async fn french(mut request: Request) -> Request {
    if setting("FRENCH").is_some() {
        Visit::of(&mut request).locale(Locale::new("fr", |text| match text {
            "Confirm" => Some("Confirmer".into()),
            "Cancel" => Some("Annuler".into()),
            "Type “{phrase}” to confirm" => Some("Tapez « {phrase} » pour confirmer".into()),
            "Cancelled. Nothing was done." => Some("Annulé. Rien n’a été fait.".into()),
            _ => None,
        }));
    }
    request
}
