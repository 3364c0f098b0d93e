use std::collections::{HashMap, VecDeque};
use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::map_request;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use jiff::civil::Date;
use maud::{DOCTYPE, PreEscaped, html};
use serde::Serialize;
use tower_http::csrf::CsrfLayer;

use super::input::Reservation;
use super::{Faults, Marker, Typed, form, from_json};
use crate::sample::{BOOKING_ID, Site, TODAY, between};

const REMEMBERED: usize = 10_000;

struct Shared {
    today: Option<Date>,
    marker: Marker,
    stylesheet: String,
    script: String,
    hasher: RandomState,
    answers: Mutex<(HashMap<u64, Bytes>, VecDeque<u64>)>,
}

#[derive(Serialize)]
pub(super) struct Booking<'a> {
    pub(super) id: &'a str,
    #[serde(flatten)]
    pub(super) details: &'a Reservation,
}

/// The hashed URLs are copied from the library's `page`.
pub fn app(page: &str, kind: Site) -> Router {
    let site = Shared {
        today: (kind == Site::WithLoader).then_some(TODAY),
        marker: Marker::in_blank(page),
        stylesheet: between(page, "href=\"", "\"").into(),
        script: between(page, "src=\"", "\"").into(),
        hasher: RandomState::new(),
        answers: Mutex::default(),
    };
    let router = Router::new()
        .route("/", get(home))
        .route("/reserve", post(reserve).layer((CsrfLayer::new(), DefaultBodyLimit::max(1 << 20))));
    let router = match kind {
        Site::Plain | Site::WithLoader => router,
        Site::Large => {
            (2..Site::LARGE).fold(router, |router, index| router.route(&format!("/page/{index}"), get(home)))
        }
        Site::Translated => router.layer(map_request(async |mut request: Request| {
            request.extensions_mut().insert("de");
            request
        })),
    };
    router.with_state(Arc::new(site))
}

async fn home(State(site): State<Arc<Shared>>) -> impl IntoResponse {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                title { "The Copper Pot" }
                link rel="stylesheet" href=(PreEscaped(&site.stylesheet));
                script type="module" src=(PreEscaped(&site.script)) {}
            }
            body {
                main {
                    h1 { "Reserve a table" }
                    (form(&Typed::default(), &Faults::default(), &site.marker, site.today))
                }
                (PreEscaped(r#"<template data-webmcp-page='{"path":"/","route":"/","ask":"/_webmcp/pages-000000"}'></template>"#))
            }
        }
    };
    ([(header::CACHE_CONTROL, HeaderValue::from_static("private, no-cache"))], page)
}

async fn reserve(State(site): State<Arc<Shared>>, headers: HeaderMap, body: Bytes) -> Response {
    if headers.get(header::CONTENT_TYPE).is_none_or(|value| value != "application/json") {
        return StatusCode::UNSUPPORTED_MEDIA_TYPE.into_response();
    }
    let key = headers
        .get("idempotency-key")
        .map(|key| site.hasher.hash_one((key, headers.get(header::COOKIE), &body)));
    if let Some(answer) = key.and_then(|key| site.answers.lock().unwrap().0.get(&key).cloned()) {
        return json(answer);
    }
    let Some(reservation) = from_json(&body, site.today) else {
        return StatusCode::UNPROCESSABLE_ENTITY.into_response();
    };
    let answer = result(&reservation);
    if let Some(key) = key {
        let (answers, order) = &mut *site.answers.lock().unwrap();
        if order.len() == REMEMBERED {
            answers.remove(&order.pop_front().unwrap());
        }
        order.push_back(key);
        answers.insert(key, answer.clone());
    }
    json(answer)
}

fn result(details: &Reservation) -> Bytes {
    let data = serde_json::to_string(&Booking { id: BOOKING_ID, details }).unwrap();
    let (Reservation { guests, date, .. }, url) = (details, format!("/bookings/{BOOKING_ID}"));
    let sentence = format!("Booked a table for {guests} on {date}.");
    let text = format!("{sentence} The page is now {url}\n{data}");
    let mut out = Vec::with_capacity(1024);
    out.extend(br#"{"content":[{"type":"text","text":"#);
    serde_json::to_writer(&mut out, &text).unwrap();
    out.extend(br#"}],"structuredContent":{"status":"ok","text":"#);
    serde_json::to_writer(&mut out, &sentence).unwrap();
    for part in [r#","data":"#, &data, r#","url":""#, &url] {
        out.extend(part.as_bytes());
    }
    out.extend(br#""},"isError":false}"#);
    out.into()
}

fn json(body: Bytes) -> Response {
    let headers = [
        (header::CACHE_CONTROL, HeaderValue::from_static("no-store")),
        (header::CONTENT_TYPE, HeaderValue::from_static("application/json")),
    ];
    (headers, axum::body::Body::from(body)).into_response()
}
