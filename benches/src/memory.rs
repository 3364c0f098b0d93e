//! The process's resident memory over five million requests. It reads `/proc`, so it needs Linux.

use axum::body::Body;
use axum::http::Request;

use crate::http::{RANDOM, Work, send};
use crate::library;
use crate::sample::{FORM, INVALID_FORM, Site, between};
use crate::timing::{heading, row};

pub fn run() {
    let mut app = library::app(Site::WithLoader).with_state(());
    let mut resident_after = |rounds: std::ops::Range<u32>| {
        for round in rounds {
            Work::Page.send(&mut app);
            Work::CallWithId.send(&mut app);
            for (form, status) in [(FORM, 303), (INVALID_FORM, 422)] {
                let (fields, _) = form.split_once("&_id=").unwrap();
                let request = Request::post("/reserve")
                    .header("content-type", "application/x-www-form-urlencoded")
                    .body(Body::from(format!("{fields}&_id={RANDOM}{round}")));
                assert_eq!(send(&mut app, request.unwrap()).status(), status);
            }
        }
        let status = std::fs::read_to_string("/proc/self/status").unwrap();
        between(&status, "VmRSS:", "kB").trim().parse::<f64>().unwrap()
    };
    if cfg!(target_os = "linux") {
        heading("Resident memory, after so many requests", "4,000,000", "5,000,000");
        // The store grows until it has begun to forget the oldest writes.
        let sizes = (resident_after(0..1_000_000), resident_after(1_000_000..1_250_000));
        row("Pages, calls and posts, each with a new id", vec![sizes], |kilobytes| {
            format!("{:.1} MiB", kilobytes / 1024.0)
        });
    }
}
