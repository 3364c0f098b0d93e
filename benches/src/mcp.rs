//! The reservation through the MCP endpoint, and through a hand-written rmcp server.

use axum::Router;
use axum::body::{Body, Bytes, to_bytes};
use axum::http::Request;
use serde_json::Value;
use tokio::runtime::{Builder, Runtime};
use tower::Service;
use webmcp_axum::{Mcp, Settings};

use crate::by_hand;
use crate::http::{WRK_ROUNDS, serve, wrk};
use crate::library::{self, Reserve};
use crate::sample::{HOST, JSON, ORIGIN, between};
use crate::timing::{compare_rates, heading, row};

const REVISIONS: [&str; 2] = ["2026-07-28", "2025-11-25"];
const STATE: &str = r#""requestState":""#;

pub fn in_process() {
    heading("MCP calls a second, without sockets", "by hand", "library");
    let runtime = Builder::new_current_thread().enable_all().build().unwrap();
    for call in REVISIONS.map(Call::new) {
        let [mut theirs, mut ours] = apps(&call);
        compare_rates(&call.name, || call.send(&runtime, &mut theirs), || call.send(&runtime, &mut ours));
    }
}

pub fn over_loopback() {
    heading("MCP calls a second, wrk on loopback", "by hand", "library");
    for call in REVISIONS.map(Call::new) {
        let script = call.script();
        let [theirs, ours] = apps(&call).map(|app| format!("http://{}/mcp", serve(app)));
        let rounds = (0..WRK_ROUNDS).map(|_| (wrk(&theirs, &script), wrk(&ours, &script) / call.messages));
        row(&call.name, rounds.collect(), |rate| format!("{rate:.0}"));
    }
}

/// The hand-written app and the library's, which must give the same answer. Neither asks a person.
fn apps(call: &Call) -> [Router; 2] {
    let mcp = Mcp::new(ORIGIN).tools::<Reserve>().client_approval(true);
    let ours = library::routes().build_with(Settings::new().mcp("/mcp", mcp)).unwrap();
    let mut apps = [by_hand::mcp_app(), ours].map(|app| app.with_state(()));

    let runtime = Builder::new_current_thread().enable_all().build().unwrap();
    let [theirs, ours]: [Value; 2] =
        apps.each_mut().map(|app| serde_json::from_slice(&call.send(&runtime, app)).unwrap());
    assert_eq!(ours["result"]["structuredContent"]["status"], "ok", "{ours}");
    assert_eq!(theirs["result"]["structuredContent"], ours["result"]["structuredContent"]);
    apps
}

struct Call {
    name: String,
    headers: [(&'static str, &'static str); 6],
    body: String,
    /// How many the library needs. The current revision first gets a submission id for its write.
    messages: f64,
}

impl Call {
    fn new(revision: &'static str) -> Self {
        let meta = match revision {
            "2025-11-25" => String::new(),
            _ => format!(
                r#","_meta":{{"io.modelcontextprotocol/protocolVersion":"{revision}","io.modelcontextprotocol/clientCapabilities":{{}}}}"#
            ),
        };
        Self {
            name: format!("Tool call, revision {revision}"),
            messages: if meta.is_empty() { 1.0 } else { 2.0 },
            headers: [
                ("Host", HOST),
                ("Accept", "application/json, text/event-stream"),
                ("Content-Type", "application/json"),
                ("Mcp-Protocol-Version", revision),
                ("Mcp-Method", "tools/call"),
                ("Mcp-Name", "reserve_table"),
            ],
            body: format!(
                r#"{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{{"name":"reserve_table","arguments":{JSON}{meta}}}}}"#
            ),
        }
    }

    /// Sends the call again if its result has state.
    fn send(&self, runtime: &Runtime, app: &mut Router) -> Bytes {
        let answer = self.post(runtime, app, self.body.clone());
        let text = str::from_utf8(&answer).unwrap();
        if !text.contains(STATE) {
            return answer;
        }
        let params = format!(r#""params":{{{STATE}{}","#, between(text, STATE, "\""));
        self.post(runtime, app, self.body.replacen(r#""params":{"#, &params, 1))
    }

    fn post(&self, runtime: &Runtime, app: &mut Router, body: String) -> Bytes {
        let request = self
            .headers
            .iter()
            .fold(Request::post("/mcp"), |request, (name, value)| request.header(*name, *value));
        runtime.block_on(async {
            let response = app.call(request.body(Body::from(body)).unwrap()).await.unwrap();
            assert_eq!(response.status(), 200);
            to_bytes(response.into_body(), usize::MAX).await.unwrap()
        })
    }

    fn script(&self) -> String {
        let headers = self.headers.map(|(name, value)| format!("wrk.headers['{name}'] = '{value}'\n"));
        let retries = r#"
            states = {}
            function response(_, _, body) states[#states + 1] = body:match('"requestState":"[^"]*"') end
            function request()
                local state = table.remove(states)
                return wrk.format(nil, nil, nil, state and (wrk.body:gsub('"params":{', '%0' .. state .. ',')))
            end"#;
        format!("{}wrk.method, wrk.body = 'POST', '{}'{retries}", headers.concat(), self.body)
    }
}
