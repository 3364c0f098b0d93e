//! Instants, which people see in the zone that `Visit` gives.

use axum::Router;
use axum::extract::Request;
use axum::middleware::map_request;
use jiff::Timestamp;
use serde_json::json;
use webmcp_axum::prelude::*;
use webmcp_axum::testing::Client;
use webmcp_axum::{Mcp, Visit};

use crate::{attribute, form_page};

/// Book a call.
#[webmcp_tool(autosubmit)]
struct Book {
    #[webmcp(range(min = "2027-01-01T00:00"))]
    start: Timestamp,
    chrono: Option<chrono::DateTime<chrono::Utc>>,
    time: Option<time::OffsetDateTime>,
    #[webmcp(step = 3600)]
    hour: Option<Timestamp>,
}

/// Move a call.
#[webmcp_tool]
struct Move {
    note: String,
    times: Vec<Timestamp>,
}

/// In Paris the second and third are both 02:30.
const STORED: [&str; 4] = [
    "2027-07-01T10:00:00Z",
    "2027-10-31T00:30:00Z",
    "2027-10-31T01:30:00Z",
    "2027-07-01T10:00:00.123456789Z",
];

async fn zone(mut request: Request) -> Request {
    if let Some(zone) = request.headers().get("zone").cloned() {
        Visit::of(&mut request).time_zone(zone.to_str().unwrap());
    }
    request
}

async fn book(input: Input<Book>) -> Reply<Book> {
    let others =
        [input.chrono.map(|time| time.timestamp()), input.time.map(time::OffsetDateTime::unix_timestamp)];
    assert!(others.into_iter().flatten().all(|second| second == input.start.as_second()));
    Reply::new(input.start.to_string())
}

fn app() -> Router {
    let stored = || Move { note: "Weekly".into(), times: STORED.map(|time| time.parse().unwrap()).into() };
    let routes = ToolRouter::new()
        .page("/", form_page::<Book>)
        .tool("/book", book)
        .page("/edit", form_page::<Move>)
        .tool("/move", async |input: Input<Move>| Reply::<Move>::new(json!(input.times).to_string()))
        .loader(move || async move { Setup::new().stored(&stored()) });
    routes
        .layer(map_request(zone))
        .build_with(Settings::new().mcp("/mcp", Mcp::new("http://localhost").tools::<(Book, Move)>()))
        .unwrap()
}

async fn open(zone: &str, address: &str) -> Client {
    let mut client = Client::new(app());
    client.set_header("zone", zone);
    assert_eq!(client.open(address).await, 200);
    client
}

#[tokio::test]
async fn a_time_is_local_unless_it_has_an_offset() {
    for (zone, start, expected) in [
        ("Europe/Paris", "2027-07-01T12:00", "2027-07-01T10:00:00Z"),
        ("Europe/Paris", "1 Feb 2027 at 7:30 pm", "2027-02-01T18:30:00Z"),
        ("Europe/Paris", "2027-07-01T12:00Z", "2027-07-01T12:00:00Z"),
        ("Europe/Paris", "2027-07-01 12:00:00 UTC", "2027-07-01T12:00:00Z"),
        ("Europe/Paris", "2027-07-01T12:00:00.000-04:00", "2027-07-01T16:00:00Z"),
        ("Europe/Paris", "2027-07-01T12:00+09:00[Asia/Tokyo]", "2027-07-01T03:00:00Z"),
        ("Europe/Paris", "2027-10-31T02:30+01:00", "2027-10-31T01:30:00Z"),
        ("Asia/Kolkata", "2027-07-01T12:00", "2027-07-01T06:30:00Z"),
        ("Nowhere/Else", "2027-07-01T12:00", "2027-07-01T12:00:00Z"),
    ] {
        let arguments = json!({ "start": start, "chrono": start, "time": start });
        assert_eq!(open(zone, "/").await.call("book", arguments).await.text(), expected, "{start}");
    }
}

#[tokio::test]
async fn an_error_names_its_cause_in_the_visitors_zone() {
    for (start, expected) in [
        ("2027-03-28T02:30", "does not exist in Europe/Paris, because the clocks go forward"),
        (
            "2027-10-31T02:30",
            "write 2027-10-31T02:30+02:00 for the first time or 2027-10-31T02:30+01:00 for the second",
        ),
        ("2027-01-01T00:59:59", "must be 2027-01-01T01:00 or later"),
        ("2027-07-01T12:00+99:00", "must end in Z or in an offset"),
        ("2027-07-01T12:00 CEST", "must end in Z or in an offset"),
        ("9999-12-31T23:59", "is too far in the past or the future"),
        ("2027-07-01", "must be a date and time"),
    ] {
        let answer = open("Europe/Paris", "/").await.call("book", json!({ "start": start })).await;
        assert!(answer.error("start").message().contains(expected), "{start}: {}", answer.text());
    }
}

#[tokio::test]
async fn bounds_and_steps_go_by_the_visitors_clock() {
    let mut client = open("Asia/Kolkata", "/").await;
    assert_eq!(attribute(&client.html(), "[name=start]", "min").unwrap(), "2027-01-01T05:30");
    let off_step =
        client.call("book", json!({ "start": "2027-01-01T05:30:30", "hour": "2027-07-01T12:00Z" })).await;
    assert_eq!(
        Vec::from_iter(off_step.errors().iter().map(|error| (error.field(), error.code()))),
        [("hour", "step")]
    );
    let answer =
        client.call("book", json!({ "start": "2027-01-01T05:30", "hour": "2027-07-01T12:00" })).await;
    assert_eq!(answer.text(), "2027-01-01T00:00:00Z");
}

#[tokio::test]
async fn the_label_and_both_schemas_name_the_zone_in_use() {
    for (zone, name) in [("europe/paris", "Europe/Paris"), ("<b>", "UTC")] {
        let client = open(zone, "/").await;
        assert_eq!(client.text("label[for=book-start]"), format!("Start ({name})"));
        let mut remote = client.mcp("/mcp");
        remote.set_header("zone", zone);
        for schema in [client.schema("book"), remote.schema("book").await] {
            let description = schema["properties"]["start"]["description"].to_string();
            assert!(description.contains(&format!("in {name}, or with Z or an offset.")), "{description}");
        }
    }
}

#[tokio::test]
async fn stored_instants_survive_an_edit_even_if_the_zone_changes_meanwhile() {
    for later in ["Europe/Paris", "America/New_York"] {
        let mut client = open("Europe/Paris", "/edit").await;
        let shown = [0, 1, 2]
            .map(|row| attribute(&client.html(), &format!("[name='times[{row}]']"), "value").unwrap());
        assert_eq!(shown, ["2027-07-01T12:00", "2027-10-31T02:30+02:00", "2027-10-31T02:30+01:00"]);
        client.set_header("zone", later);
        assert_eq!(
            client.form("move").fill(json!({ "note": "" })).submit().await.error("note").code(),
            "required"
        );
        assert!(client.text("label[for='move-times[0]'], #move-times > legend").contains(later));
        let answer = client.form("move").fill(json!({ "note": "Daily" })).submit().await;
        assert_eq!(answer.text(), json!(STORED).to_string());
    }
}
