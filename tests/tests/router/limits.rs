use axum::body::{Body, Bytes};
use serde_json::{Value, json};
use webmcp_axum::Limits;
use webmcp_axum::prelude::*;

use crate::http::{Sending, form, json, request};

/// Take rows.
#[webmcp_tool]
struct Rows {
    text: Option<String>,
    tags: Vec<u8>,
    rows: Vec<Row>,
}

#[derive(Fields)]
struct Row {
    name: String,
    tags: Vec<u8>,
}

fn app(limits: Limits) -> axum::Router {
    let router = ToolRouter::new().tool("/", async |_: Input<Rows>| Reply::<Rows>::new("Taken."));
    router.build_with(Settings::new().limits(limits)).unwrap()
}

fn raw(app: &axum::Router, content_type: &str, body: impl Into<Body>) -> Sending {
    request(app, "POST", "/").header("content-type", content_type).body(body)
}

async fn refusal(sending: Sending) -> (u16, Value) {
    let response = sending.header("accept", "application/json").send().await;
    (response.status, response.result()["errors"][0].take())
}

#[tokio::test]
async fn each_limit_is_exact_configurable_and_named() {
    let nested =
        |depth: usize| format!(r#"{{"text":{}"a"{}}}"#, "[".repeat(depth - 1), "]".repeat(depth - 1));
    let urlencoded = "application/x-www-form-urlencoded";
    type Make<'a> = &'a dyn Fn(usize) -> String;
    let cases: [(Limits, u16, &str, &str, Make<'_>); 9] = [
        (Limits::new().body_bytes(20), 413, "bytes", urlencoded, &|size| "x".repeat(size)),
        (Limits::new().keys(20), 413, "keys", urlencoded, &|count| "x&".repeat(count)),
        (Limits::new().keys(20), 413, "keys", "application/json", &|count| {
            json!({ "tags": vec![1; count - 1] }).to_string()
        }),
        (Limits::new().keys(20), 413, "keys", urlencoded, &|count| format!("tags[{}]=1", count - 1)),
        (Limits::new().list_length(20), 422, "items", urlencoded, &|count| "tags=1&".repeat(count)),
        (Limits::new().list_length(20), 422, "items", urlencoded, &|count| {
            (0..count).rev().map(|row| format!("tags[{row}]=1&")).collect()
        }),
        (Limits::new().list_length(20), 422, "items", "application/json", &|count| {
            json!({ "tags": vec![1; count] }).to_string()
        }),
        (Limits::new().row_index(20), 422, "row index", urlencoded, &|index| format!("rows[{index}].name=a")),
        (Limits::new().nesting(20), 422, "nested", "application/json", &nested),
    ];
    for (limits, status, word, content_type, body) in cases {
        let app = app(limits);
        assert_eq!(raw(&app, content_type, body(20)).send().await.status, 200, "{}", body(20));
        let (got, error) = refusal(raw(&app, content_type, body(21))).await;
        assert_eq!(
            (got, &error["code"], &error["max"]),
            (status, &json!("limit"), &json!(20)),
            "{}",
            body(21)
        );
        assert!(error["message"].as_str().unwrap().contains(word), "{error}");
    }
}

#[tokio::test]
async fn no_setting_lets_nesting_exhaust_the_stack() {
    let app = app(Limits::new().nesting(usize::MAX));
    for key in ["text", "tags", "rows", "unknown"] {
        let body = format!(r#"{{"{key}":{}"#, "[".repeat(500_000));
        let (status, error) = refusal(raw(&app, "application/json", body)).await;
        assert_eq!((status, &error["max"]), (422, &json!(128)), "{key}");
    }
}

#[tokio::test]
async fn unreadable_requests_name_their_fault() {
    let app = app(Limits::new());
    let (urlencoded, multipart) = ("application/x-www-form-urlencoded", "multipart/form-data; boundary=b");
    let cases: [(&str, &[u8], u16, &str); _] = [
        ("application/json", br#"{"text": "a""#, 400, "not valid JSON"),
        ("application/json", br#"{"text": "a"} x"#, 400, "not valid JSON"),
        ("application/json", br#"{"text": "\ud800"}"#, 400, "not valid JSON"),
        ("application/json", br#"{"text": "a",}"#, 400, "trailing comma at line 1 column 14"),
        ("application/json", b"{\"tags\": [1,\n ]}", 400, "trailing comma at line 2 column 2"),
        ("application/json", b"[1]", 400, "must be a JSON object"),
        ("application/json", b"{\"text\": \"\xff\"}", 400, "UTF-8"),
        (urlencoded, b"text=100%", 400, "percent-encoding"),
        (urlencoded, b"text=%E9", 400, "UTF-8"),
        (urlencoded, b"text=\xe9", 400, "UTF-8"),
        (urlencoded, br#"{"text": "a"}"#, 415, "application/json"),
        ("text/plain", b"text=a", 415, "Content-Type"),
        (multipart, b"--b\r\nContent-Disposition: form-data; name=\"text\"\r\n\r\ncut", 400, "incomplete"),
        ("multipart/form-data", b"", 400, "boundary"),
    ];
    for (content_type, body, status, cause) in cases {
        let (got, error) = refusal(raw(&app, content_type, body)).await;
        assert!(
            got == status && error["message"].as_str().unwrap().contains(cause),
            "{body:?}: {got} {error}"
        );
    }

    let person = form(&app, "/", "text=100%").send().await;
    assert!(
        person.status == 400 && person.text.contains("The request has broken percent-encoding"),
        "{}",
        person.text
    );
}

#[tokio::test]
async fn a_body_that_is_cut_off_runs_nothing() {
    let (mut sender, body) = http_body_util::Channel::<Bytes, std::io::Error>::new(1);
    sender.send_data("text=a".into()).await.unwrap();
    sender.abort(std::io::ErrorKind::UnexpectedEof.into());
    let (status, error) = refusal(form(&app(Limits::new()), "/", "").body(Body::new(body))).await;
    assert_eq!((status, &error["code"]), (400, &json!("malformed")));
}

#[tokio::test]
async fn error_output_is_bounded_whatever_the_input() {
    let app = app(Limits::new());
    let unknown: serde_json::Map<_, _> =
        (0..4000).map(|key| (format!("{key}{}", "<".repeat(200)), json!(1))).collect();
    let empty_rows = json!({ "rows": vec![json!({}); 1000] });
    for body in [Value::Object(unknown), empty_rows, json!({ "tags": ["9".repeat(900_000)] })] {
        let response = json(&app, "/", body).send().await;
        assert_eq!(response.status, 422);
        assert!(response.text.len() <= 128 << 10, "{} bytes", response.text.len());
    }
    let rows: String = (0..1000).map(|row| format!("rows[{row}]=&")).collect();
    assert_eq!(form(&app, "/", &rows).send().await.text.matches("<li>").count(), 100);
}
