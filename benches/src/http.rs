//! Whole requests to the library's app and the hand-written one.

use std::cell::Cell;
use std::net::SocketAddr;
use std::pin::pin;
use std::process::Command;
use std::task::{Context, Poll, Waker};

use axum::Router;
use axum::body::{Body, Bytes, to_bytes};
use axum::http::{HeaderValue, Request, Response};
use tower::Service;

use crate::sample::{JSON, Site, assert_same, between};
use crate::timing::{compare, heading, row};
use crate::{by_hand, library};

/// Starts each submission id, since the router refuses a short one.
pub const RANDOM: &str = "hkcmafpoebjdlngikcahpmfe";

pub(crate) const WRK_ROUNDS: usize = 21;

#[derive(Clone, Copy, PartialEq)]
pub enum Work {
    Page,
    Call,
    /// Each call has a new `Idempotency-Key`, so its answer is stored.
    CallWithId,
}

const ROWS: [(&str, Work, Site); 7] = [
    ("Page", Work::Page, Site::Plain),
    ("Tool call", Work::Call, Site::Plain),
    ("Tool call with a submission id", Work::CallWithId, Site::Plain),
    ("Page, with the loader", Work::Page, Site::WithLoader),
    ("Tool call, with the loader", Work::Call, Site::WithLoader),
    ("Page, on a site of 50 routes", Work::Page, Site::Large),
    ("Tool call, translated", Work::Call, Site::Translated),
];

pub fn in_process() {
    heading("A request, without sockets", "by hand", "library");
    for (name, work, site) in ROWS {
        let [mut theirs, mut ours] = apps(work, site);
        compare(name, || work.send(&mut theirs), || work.send(&mut ours));
    }
}

pub fn over_loopback() {
    heading("Requests a second, wrk on loopback", "by hand", "library");
    for (name, work, site) in ROWS {
        let [theirs, ours] = apps(work, site).map(serve);
        let rounds = (0..WRK_ROUNDS).map(|round| (work.wrk(theirs, round), work.wrk(ours, round)));
        row(name, rounds.collect(), |rate| format!("{rate:.0}"));
    }
}

/// The hand-written app and the library's, which must give the same answer.
pub fn apps(work: Work, site: Site) -> [Router; 2] {
    let text = |response: &Response<Bytes>| str::from_utf8(response.body()).unwrap().to_owned();
    // `axum::serve` does this too. Without it, a router makes its services again for each request.
    let mut ours = library::app(site).with_state(());
    let mut theirs = by_hand::app(&text(&Work::Page.send(&mut ours)), site);
    let answers = [work.send(&mut ours), work.send(&mut theirs)];
    assert_same(&text(&answers[0]), &text(&answers[1]));
    assert_eq!(answers[0].headers(), answers[1].headers());
    [theirs, ours]
}

impl Work {
    pub fn send(self, app: &mut Router) -> Response<Bytes> {
        let response = send(app, self.request());
        assert_eq!(response.status(), 200);
        response
    }

    pub(crate) fn request(self) -> Request<Body> {
        thread_local!(static SENT: Cell<u64> = const { Cell::new(0) });
        let request = match self {
            Self::Page => Request::get("/").body(Body::empty()),
            Self::Call | Self::CallWithId => {
                let mut request = Request::post("/reserve")
                    .header("content-type", HeaderValue::from_static("application/json"))
                    .header("sec-fetch-site", HeaderValue::from_static("same-origin"));
                if self == Self::CallWithId {
                    request = request
                        .header("idempotency-key", format!("{RANDOM}{}", SENT.replace(SENT.get() + 1)));
                }
                request.body(Body::from(JSON))
            }
        };
        request.unwrap()
    }

    /// Requests a second.
    fn wrk(self, address: SocketAddr, round: usize) -> f64 {
        let call = format!(
            "wrk.method, wrk.body = 'POST', '{JSON}'
            wrk.headers['Content-Type'], wrk.headers['Sec-Fetch-Site'] = 'application/json', 'same-origin'"
        );
        // Joining three strings keeps wrk faster than the server, which `wrk.format` would not.
        let with_id = format!(
            "{call}
            wrk.headers['Idempotency-Key'] = '{RANDOM}{round}-NUMBER'
            function init() sent, head, tail = 0, wrk.format():match('(.*)NUMBER(.*)') end
            function request() sent = sent + 1 return head .. sent .. tail end"
        );
        let (path, script) = match self {
            Self::Page => ("/", ""),
            Self::Call => ("/reserve", &*call),
            Self::CallWithId => ("/reserve", &*with_id),
        };
        wrk(&format!("http://{address}{path}"), script)
    }
}

/// Requests a second, of the request that a Lua script makes.
pub(crate) fn wrk(url: &str, script: &str) -> f64 {
    let file = std::env::temp_dir().join(format!("webmcp-bench-{}.lua", std::process::id()));
    std::fs::write(&file, script).unwrap();
    let mut wrk = Command::new("wrk");
    wrk.args(["-t1", "-c32", "-d1s", "-s"]).arg(&file).arg(url);
    let output = wrk.output().expect("wrk is installed");
    std::fs::remove_file(file).unwrap();
    let report = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    assert!(
        output.stderr.is_empty() && !report.contains("Non-2xx") && !report.contains("errors"),
        "{report}"
    );
    between(&report, "Requests/sec:", "\n").trim().parse().unwrap()
}

pub fn send(app: &mut Router, request: Request<Body>) -> Response<Bytes> {
    let answer = pin!(async {
        let (parts, body) = app.call(request).await.unwrap().into_parts();
        Response::from_parts(parts, to_bytes(body, usize::MAX).await.unwrap())
    });
    match answer.poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(response) => response,
        Poll::Pending => unreachable!("no handler here waits for anything"),
    }
}

/// Serves on one thread until the process ends, which leaves a core to wrk.
pub(crate) fn serve(app: Router) -> SocketAddr {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || runtime.block_on(axum::serve(listener, app).into_future()));
    address
}
