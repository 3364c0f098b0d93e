//! People and programs who each want one thing done, and do what they are told.

use std::future::poll_fn;
use std::panic::AssertUnwindSafe;
use std::pin::pin;
use std::task::Poll;
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use axum::http::Request;
use futures_util::FutureExt;
use serde_json::{Value, json};
use tokio::time::sleep;
use tower::ServiceExt;

use crate::world::{Job, World};

/// The promise that was broken.
type Checked<T = ()> = Result<T, String>;

/// How many requests a client makes while things go wrong.
const TRIES: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Channel {
    Form,
    Htmx,
    Json,
    RunsAtOnce,
    Confirmation,
    HandOver,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Told {
    /// The connection broke, or the server's error page says nothing.
    Nothing,
    Done,
    NotDone,
    Cancelled,
    /// The server is busy, and the same should be sent again.
    Retry,
    /// It may have been done, or was done long ago. Sending it anew is the client's own choice.
    Warned,
    /// A link has not been used yet.
    Waiting,
}

#[derive(Clone)]
struct Sending {
    url: String,
    headers: Vec<(&'static str, String)>,
    body: Option<String>,
}

struct Answer {
    status: u16,
    text: String,
}

struct Client<'a> {
    world: &'a World,
    replicas: &'a [Router; 2],
    job: usize,
    channel: Channel,
    is_signed_in: bool,
    /// How many requests it has made. Its cookies and tokens change with each.
    count: usize,
    /// How often it has chosen to send the write anew after a warning.
    repeats: u32,
    has_heard_cancelled: bool,
}

pub(crate) async fn play(world: &World, replicas: &[Router; 2], job: usize) -> Checked {
    use Channel::*;

    let channel = world.pick([Form, Htmx, Json, RunsAtOnce, Confirmation, HandOver]);
    let is_signed_in = world.chance(50);
    world.note(format!("job {job}: {channel:?}, signed in: {is_signed_in}"));
    let mut client = Client {
        world,
        replicas,
        job,
        channel,
        is_signed_in,
        count: 0,
        repeats: 0,
        has_heard_cancelled: false,
    };
    let playing = async {
        match channel {
            Form | Htmx => client.use_form().await?,
            Json => client.use_json().await?,
            RunsAtOnce | Confirmation => client.use_mcp().await?,
            HandOver => client.use_link().await?,
        }
        // Whatever is still on its way has its effect.
        sleep(Duration::from_secs(600)).await;
        client.check_runs()
    };
    playing.await.map_err(|broken| format!("{channel:?}: {broken}"))
}

/// What each kind of client does.
impl Client<'_> {
    async fn use_form(&mut self) -> Checked {
        let tool = self.world.pick(["pay", "comment"]);
        let page = self.send(&self.get(&format!("/{tool}-form"))).await.unwrap();
        let mut form = self.post_form(tool, &page.text).unwrap();
        // The Back button leads to these.
        let mut history = vec![form.clone()];
        for _ in 0..TRIES {
            let answer = self.send_badly(&form).await;
            let told = self.hear(answer.as_ref().map_or(Told::Nothing, Answer::told_person))?;
            if let Some(returned) = answer.and_then(|answer| self.post_form(tool, &answer.text)) {
                if told == Told::Warned {
                    self.repeats += 1;
                    history.clear();
                }
                history.push(returned.clone());
                form = returned;
            }
            if told == Told::Done {
                form = history[0].clone();
            }
            self.pause().await;
        }
        self.finish(&form, Answer::told_person).await
    }

    async fn use_json(&mut self) -> Checked {
        let tool = self.world.pick(["pay", "comment"]);
        let key = self.world.pick([
            "7d0e5c3a-91b4-4f26-8a7c-e2b95d1f40c",
            "kx9vkHlcl-JY-EgYJoh",
            "order-000000000",
        ]);
        let credential = self.world.pick(["x-none", "cookie", "authorization"]);
        let call = |client: &Self| {
            let mut call = client.get(&format!("/{tool}"));
            call.headers = vec![
                ("content-type", "application/json".into()),
                ("idempotency-key", format!("{key}{}{}", client.job, client.repeats)),
                (if client.is_signed_in { "authorization" } else { credential }, client.token()),
            ];
            Sending { body: Some(json!({ "job": client.job }).to_string()), ..call }
        };
        for _ in 0..TRIES {
            let mut call = call(self);
            call.headers.extend(self.world.chance(20).then(|| ("limited", String::new())));
            let answer = self.send_badly(&call).await;
            self.hear(answer.as_ref().map_or(Told::Nothing, Answer::told_program))?;
            self.repeats +=
                u32::from(answer.is_some_and(|answer| answer.text.contains("a new Idempotency-Key")));
            self.pause().await;
        }
        self.finish(&call(self), Answer::told_program).await
    }

    /// The client sends a message again if its stream breaks. The model calls anew if nothing was done.
    async fn use_mcp(&mut self) -> Checked {
        let tool = if self.channel == Channel::RunsAtOnce { "comment" } else { "pay" };
        let fresh = json!({ "name": tool, "arguments": { "job": self.job } });
        let mut params = fresh.clone();
        for _ in 0..TRIES + 1 {
            if self.channel == Channel::Confirmation && params.get("requestState").is_some() {
                let action = self.world.pick(["accept", "accept", "accept", "decline"]);
                params["inputResponses"] = json!({ "confirm": { "action": action } });
            }
            let answer = self.send_badly(&self.mcp(&params, json!({ "elicitation": {} }))).await;
            let state = answer.as_ref().map(|answer| answer.json()["result"]["requestState"].take());
            if let Some(state @ Value::String(_)) = state {
                params["requestState"] = state;
                continue;
            }
            if self.hear(answer.as_ref().map_or(Told::Nothing, Answer::told_program))? == Told::NotDone {
                params = fresh.clone();
            }
            self.pause().await;
        }
        Ok(())
    }

    async fn use_link(&mut self) -> Checked {
        let call = json!({ "name": "pay", "arguments": { "job": self.job } });
        let answer = self.send(&self.mcp(&call, json!({}))).await.unwrap();
        let Value::String(link) = answer.json()["result"]["structuredContent"]["url"].take() else {
            return self.hear(answer.told_program()).map(drop);
        };
        let page = self.get(link.strip_prefix("http://localhost").unwrap());
        let ask = json!({ "name": "get_call_outcome", "arguments": { "url": link } });
        let mut form = None;
        for _ in 0..TRIES {
            let (sending, told): (_, fn(&Answer) -> Told) =
                match (self.world.pick([0, 1, 2, 3, 3, 3, 3]), &form) {
                    (0, _) => (self.mcp(&ask, json!({})), Answer::told_program),
                    (1, Some(_)) if self.world.chance(40) => {
                        (Sending { body: Some(String::new()), ..page.clone() }, Answer::told_by_link)
                    }
                    (3, Some(form)) => (Sending::clone(form), Answer::told_person),
                    _ => (page.clone(), Answer::told_by_link),
                };
            let answer = self.send_badly(&sending).await;
            let told = self.hear(answer.as_ref().map_or(Told::Nothing, told))?;
            if let Some(returned) = answer.and_then(|answer| self.post_form("pay", &answer.text)) {
                if told == Told::Warned {
                    // From here on it is an ordinary form, of which the link knows nothing.
                    return Ok(());
                }
                form = Some(returned);
            }
            self.pause().await;
        }
        self.calm_down().await;
        let told = self.send(&self.mcp(&ask, json!({}))).await.unwrap().told_program();
        let job = self.world.job(self.job);
        let is_plain = matches!(told, Told::Waiting | Told::Cancelled | Told::Done);
        let is_forgotten = self.world.age() > Duration::from_secs(45 * 60);
        check(is_plain || job.has_broken || is_forgotten, "the link's outcome stays unknown for no reason")?;
        self.hear(told).map(drop)
    }

    /// Once all is well again, a write that has not run or broken goes through.
    async fn finish(&mut self, sending: &Sending, told: fn(&Answer) -> Told) -> Checked {
        self.calm_down().await;
        let job = self.world.job(self.job);
        let told = self.send(sending).await.as_ref().map_or(Told::Nothing, told);
        check(told == Told::Done || job.runs > 0 || job.has_broken, "a write that never ran is blocked")?;
        self.hear(told).map(drop)
    }
}

/// The promises.
impl Client<'_> {
    fn hear(&mut self, told: Told) -> Checked<Told> {
        self.world.note(format!("job {}: is told {told:?}", self.job));
        self.has_heard_cancelled |= told == Told::Cancelled;
        let Job { runs, runs_at_refusal, .. } = self.world.job(self.job);
        // The handler may refuse one copy of a request, and accept another while that refusal is on its way.
        let runs_when_said = runs_at_refusal.unwrap_or(runs);
        match told {
            Told::Done => check(runs > 0, "“done” was untrue")?,
            Told::NotDone | Told::Waiting => check(runs_when_said <= self.repeats, "“not done” was untrue")?,
            _ => {}
        }
        self.check_runs().map(|()| told)
    }

    fn check_runs(&self) -> Checked {
        let runs = self.world.job(self.job).runs;
        check(runs == 0 || !self.has_heard_cancelled, "“cancelled” was untrue")?;
        check(runs <= 1 + self.repeats, "it ran twice without a warning")
    }
}

fn check(holds: bool, broken: &str) -> Checked {
    if holds { Ok(()) } else { Err(broken.into()) }
}

/// Requests, and their way to a replica.
impl Client<'_> {
    async fn pause(&self) {
        sleep(self.world.millis(0..self.world.pick([10, 10, 3000, 30_000, 30_000, 1_200_000]))).await;
    }

    async fn calm_down(&self) {
        self.world.calm(self.job);
        sleep(Duration::from_secs(60)).await;
    }

    fn token(&self) -> String {
        format!("Bearer {}-{}", if self.is_signed_in { "user" } else { "guest" }, self.count / 3)
    }

    fn get(&self, url: &str) -> Sending {
        let headers = self.is_signed_in.then(|| ("signed-in", String::new())).into_iter().collect();
        Sending { url: url.into(), headers, body: None }
    }

    /// The submission of the form in this markup, if it has one.
    fn post_form(&self, tool: &str, html: &str) -> Option<Sending> {
        let value = |name: &str| {
            let (_, rest) = html.split_once(&format!(r#"name="{name}" value=""#))?;
            Some(rest.split_once('"')?.0.replace("&quot;", "\""))
        };
        let fields = [
            ("job", self.job.to_string()),
            ("_id", value("_id")?),
            ("_form", value("_form").unwrap_or_default()),
        ];
        let mut form = self.get(&format!("/{tool}"));
        form.headers.push(("content-type", "application/x-www-form-urlencoded".into()));
        form.headers.extend((self.channel == Channel::Htmx).then(|| ("hx-request", "true".into())));
        Some(Sending { body: Some(serde_urlencoded::to_string(fields).unwrap()), ..form })
    }

    fn mcp(&self, params: &Value, capabilities: Value) -> Sending {
        let mut params = params.clone();
        params["_meta"] = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientInfo": { "name": "simulation", "version": "1" },
            "io.modelcontextprotocol/clientCapabilities": capabilities,
        });
        let headers = vec![
            ("content-type", "application/json".into()),
            ("accept", "application/json, text/event-stream".into()),
            ("mcp-protocol-version", "2026-07-28".into()),
            ("mcp-method", "tools/call".into()),
            ("mcp-name", params["name"].as_str().unwrap().into()),
            ("authorization", self.token()),
        ];
        let message = json!({ "jsonrpc": "2.0", "id": self.count, "method": "tools/call", "params": params });
        Sending { url: "/mcp".into(), headers, body: Some(message.to_string()) }
    }

    /// Gives nothing if the handler panics, which closes the connection.
    fn send(&mut self, sending: &Sending) -> impl Future<Output = Option<Answer>> + use<> {
        self.count += 1;
        self.world.change(self.job, |job| job.runs_at_refusal = None);
        let method = if sending.body.is_some() { "POST" } else { "GET" };
        self.world.note(format!("job {}: {method} {}", self.job, sending.url.split('?').next().unwrap()));
        let mut request = Request::builder().method(method).uri(&sending.url).header("host", "localhost");
        for (name, value) in &sending.headers {
            request = request.header(*name, value);
        }
        if matches!(self.channel, Channel::Form | Channel::Htmx) {
            request = request.header("cookie", format!("_ga={}", self.count));
        }
        let request = request.body(Body::from(sending.body.clone().unwrap_or_default())).unwrap();
        let answering = self.replicas[self.world.pick([0, 1])].clone().oneshot(request);
        async {
            let Ok(response) = AssertUnwindSafe(answering).catch_unwind().await.ok()?;
            let status = response.status().as_u16();
            let body = axum::body::to_bytes(response.into_body(), usize::MAX).await.unwrap();
            Some(Answer { status, text: String::from_utf8(body.into()).unwrap() })
        }
    }

    /// The request may be sent twice, be dropped at any await, or lose its answer.
    async fn send_badly(&mut self, sending: &Sending) -> Option<Answer> {
        // An MCP client has one request open for a call.
        if sending.url != "/mcp" && self.world.chance(15) {
            tokio::spawn(self.send(sending));
            sleep(self.world.millis(0..200)).await;
        }
        let mut answering = pin!(self.send(sending));
        if !self.world.chance(35) {
            return answering.await;
        }
        let mut polls = self.world.pick([1, 2, 3, 4, 5, 6, 8, 100]);
        let cut_off = poll_fn(|context| {
            polls -= 1;
            if answering.as_mut().poll(context).is_ready() || polls == 0 {
                Poll::Ready(())
            } else {
                Poll::Pending
            }
        });
        _ = tokio::time::timeout(self.world.millis(0..8000), cut_off).await;
        None
    }
}

impl Answer {
    fn json(&self) -> Value {
        serde_json::from_str(&self.text).unwrap_or_else(|_| panic!("{} {}", self.status, self.text))
    }

    fn told_program(&self) -> Told {
        let json = self.json();
        let result = &json.get("result").unwrap_or(&json)["structuredContent"];
        match result["status"].as_str() {
            Some("ok") => Told::Done,
            Some("failed" | "invalid") => Told::NotDone,
            Some("cancelled") => Told::Cancelled,
            Some("awaiting_user") => Told::Waiting,
            Some("unknown") if result["retry_after"].is_number() => Told::Retry,
            Some("unknown") => Told::Warned,
            _ => panic!("{} {}", self.status, self.text),
        }
    }

    /// A person goes by the words on the page.
    fn told_person(&self) -> Told {
        let says = |words: &[&str]| words.iter().any(|words| self.text.contains(words));
        if says(&["The form was not sent", "Not done", "Closed today."]) {
            Told::NotDone
        } else if says(&["nothing was done"]) {
            Told::Cancelled
        } else if says(&["Try again shortly"]) {
            Told::Retry
        } else if says(&["may have been", "sent already"]) {
            Told::Warned
        } else if says(&["Ask your assistant for a new one"]) {
            Told::NotDone
        } else if says(&["Done.", "submitted already"]) {
            Told::Done
        } else {
            assert!(self.status == 500 && self.text.is_empty(), "{} {}", self.status, self.text);
            Told::Nothing
        }
    }

    fn told_by_link(&self) -> Told {
        // It may be said while a submission is on its way.
        if self.text.contains("Nothing has been done yet") { Told::Nothing } else { self.told_person() }
    }
}
