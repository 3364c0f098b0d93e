use std::sync::{Arc, Mutex};

use axum::extract::{RawQuery, State};
use serde_json::json;
use webmcp_axum::Status;
use webmcp_axum::prelude::*;

use super::*;

/// Change the note.
#[webmcp_tool]
#[derive(Clone)]
struct EditNote {
    #[webmcp(version)]
    revision: u32,
    #[webmcp(length(min = 2))]
    text: String,
    tags: Vec<String>,
}

type Note = Arc<Mutex<EditNote>>;

async fn save(page: Page<EditNote>, State(note): State<Note>, input: Input<EditNote>) -> Reply<EditNote> {
    let mut note = note.lock().unwrap();
    assert_eq!(input.revision, note.revision);
    *note = EditNote { revision: note.revision + 1, ..input.clone() };
    input.set_version(note.revision);
    Reply::new("Saved.").page(document(&page, html! { (page.form::<EditNote>()) }))
}

fn notes() -> (Router, Note) {
    let note = Arc::new(Mutex::new(EditNote { revision: 1, text: "First".into(), tags: Vec::new() }));
    let routes = ToolRouter::new()
        .page("/", form_page::<EditNote>)
        .page("/bare", async |page: Page<EditNote>| document(&page, html! { (page.tool::<EditNote>()) }))
        .tool("/", save)
        .loader(async |State(note): State<Note>| Setup::new().stored(&*note.lock().unwrap()));
    (routes.with_state(note.clone()).build().unwrap(), note)
}

async fn write(client: &mut Client, text: &str) -> webmcp_axum::testing::Answer {
    client.form("edit_note").fill(json!({ "text": text })).submit().await
}

#[tokio::test]
async fn an_older_tab_is_told_once_and_keeps_what_was_typed() {
    let (app, note) = notes();
    let (mut old, mut new) = (open(&app, "/").await, open(&app, "/").await);
    assert_eq!(write(&mut new, "Newer").await.status(), Status::Ok);
    assert_eq!(write(&mut old, "Older").await.error("").code(), "conflict");
    assert_eq!(note.lock().unwrap().text, "Newer");
    assert!(old.text(".webmcp-summary").contains("has changed since"));
    assert_eq!(old.form("edit_note").submit().await.status(), Status::Ok);
    assert_eq!(note.lock().unwrap().text, "Older");
}

#[tokio::test]
async fn a_conflict_names_the_visitors_changes_and_the_newer_values() {
    let (app, note) = notes();
    let mut old = open(&app, "/").await;
    *note.lock().unwrap() = EditNote { revision: 2, text: "<b>Newer</b>".into(), tags: Vec::new() };
    old.form("edit_note").fill(json!({ "tags": ["mine"] })).submit().await;
    assert_eq!(old.text(".webmcp-newer li"), "Text: <b>Newer</b>");
    assert_eq!(old.text(".webmcp-own li"), "Tags");

    write(&mut old, "x").await.error("text");
    assert!(!old.html().contains("webmcp-newer"), "the visitor has been told");
    note.lock().unwrap().revision = 3;
    old.form("edit_note").fill(json!({ "text": "<b>Newer</b>", "tags": [] })).submit().await.error("");
    assert!(!old.html().contains("webmcp-saved"), "nothing differs");
}

#[tokio::test]
async fn a_conflict_comes_with_the_other_errors() {
    let (app, _) = notes();
    let mut old = open(&app, "/").await;
    write(&mut open(&app, "/").await, "Newer").await;
    let answer = write(&mut old, "x").await;
    assert_eq!([answer.error("").code(), answer.error("text").code()], ["conflict", "length"]);
}

#[tokio::test]
async fn a_tab_has_no_conflict_with_its_own_save() {
    let (app, note) = notes();
    let mut client = open(&app, "/").await;
    for text in ["Second", "Third"] {
        assert_eq!(write(&mut client, text).await.status(), Status::Ok);
    }
    assert_eq!(note.lock().unwrap().revision, 3);
}

#[tokio::test]
async fn adding_a_row_does_not_hide_a_conflict() {
    let (app, note) = notes();
    note.lock().unwrap().revision = 2;
    let html = text(post(&app, "/", "revision=1&text=Older&_add=tags").await).await;
    assert_eq!(attribute(&html, "[type=hidden][name=revision]", "value").unwrap(), "1");
}

#[tokio::test]
async fn an_agent_hears_of_a_conflict_before_or_after_the_visitor_is_asked() {
    for address in ["/", "/bare"] {
        let (app, note) = notes();
        let mut client = open(&app, address).await;
        assert_eq!(client.schema("edit_note")["properties"].get("revision"), None);
        assert_eq!(client.call("edit_note", json!({ "text": "Mine" })).await.status(), Status::AwaitingUser);

        note.lock().unwrap().revision = 2;
        assert_eq!(client.confirm("edit_note").await.error("").code(), "conflict", "{address}");
        note.lock().unwrap().revision = 3;
        let answer = client.call("edit_note", json!({ "text": "Mine" })).await;
        assert!(answer.error("").message().contains("Reload"), "{answer}");

        client.open(address).await;
        client.call("edit_note", json!({ "text": "Mine" })).await;
        assert_eq!(client.confirm("edit_note").await.status(), Status::Ok);
    }
}

#[tokio::test]
async fn a_caller_without_a_page_has_no_check_and_a_damaged_version_is_a_conflict() {
    let (app, _) = notes();
    assert_eq!(post(&app, "/", r#"{"text":"From a program"}"#).await.status(), 200);
    for version in ["", "two", "1"] {
        let html = text(post(&app, "/", &format!("revision={version}&text=Mine")).await).await;
        assert!(html.contains(r#""code":"conflict""#), "{html}");
    }
}

#[tokio::test]
async fn the_loader_must_give_the_version_and_cannot_fix_it_away() {
    let routes =
        || ToolRouter::new().page("/", form_page::<EditNote>).tool("/", async |_: Input<EditNote>| ());
    assert!(routes().build().unwrap_err().to_string().contains("`version` fields but no loader"));
    let app = routes().loader(async || Setup::<EditNote>::new()).build().unwrap();
    assert_eq!(get(&app, "/").await.status(), 500);
    let app = routes().loader(async || Setup::<EditNote>::new().fixed("revision", 2)).build().unwrap();
    assert_eq!(post(&app, "/", "revision=1&text=Mine").await.status(), 422);
}

/// Join the team.
#[webmcp_tool]
struct Join {
    #[webmcp(hidden)]
    next: Option<String>,
    #[webmcp(length(min = 2))]
    name: String,
}

#[tokio::test]
async fn a_hidden_field_comes_back_from_its_own_page() {
    let app = ToolRouter::new()
        .page("/", form_page::<Join>)
        .tool("/join", async |input: Input<Join>| Reply::<Join>::new(format!("{:?}", input.next)))
        .loader(async |RawQuery(next): RawQuery| Setup::<Join>::new().value("next", next))
        .build()
        .unwrap();
    let mut person = open(&app, "/?first").await;
    person.form("join").fill(json!({ "name": "A" })).submit().await.error("name");
    assert_eq!(person.form("join").fill(json!({ "name": "Ada" })).submit().await.text(), r#"Some("first")"#);

    let mut agent = open(&app, "/?second").await;
    assert_eq!(agent.schema("join")["properties"].get("next"), None);
    assert_eq!(agent.call("join", json!({ "name": "Bo", "next": "/" })).await.error("next").code(), "fixed");
    agent.call("join", json!({ "name": "Bo" })).await;
    assert_eq!(agent.confirm("join").await.text(), r#"Some("second")"#);
}

/// List the tickets.
#[webmcp_tool(read_only)]
struct List {
    query: Option<String>,
    #[webmcp(agent_only, range(min = 1))]
    page: Option<u32>,
}

async fn list(page: Page<List>, input: Input<List>) -> Reply<List> {
    let form = page.form::<List>().layout(|fields| html! { (fields.get("query")) (fields.submit()) });
    let content = html! { (form) output { (input.page.unwrap_or(1)) } };
    Reply::new("Listed.").page(document(&page, content))
}

#[tokio::test]
async fn an_agent_or_a_link_sets_an_agent_only_field_and_the_form_does_not() {
    let app = ToolRouter::new().tool_page("/", list).build().unwrap();
    let mut client = open(&app, "/?page=2").await;
    assert_eq!(client.text("output"), "2");
    assert!(!client.html().contains(r#"name="page""#));
    assert_eq!(client.schema("list")["properties"]["page"]["minimum"], 1);
    assert_eq!(client.call("list", json!({ "page": 0 })).await.error("page").code(), "range");
    client.call("list", json!({ "page": 3 })).await;
    assert_eq!((client.url(), &*client.text("output")), ("/?page=3", "3"));
    client.form("list").fill(json!({ "query": "printer" })).submit().await;
    assert_eq!(client.text("output"), "1");
}

#[derive(Fields)]
struct Line {
    #[webmcp(hidden)]
    id: u32,
}

/// Has fields that cannot do without a control.
#[webmcp_tool]
struct Misplaced {
    lines: Vec<Line>,
    #[webmcp(hidden)]
    tags: Vec<String>,
    #[webmcp(agent_only)]
    unseen: Option<u32>,
    #[webmcp(version)]
    one: u32,
    #[webmcp(version)]
    two: u32,
}

/// Has more of them.
#[webmcp_tool(read_only)]
struct MisplacedRead {
    #[webmcp(agent_only)]
    page: u32,
    #[webmcp(version)]
    revision: u32,
}

#[test]
fn a_field_that_needs_its_control_fails_the_build() {
    let routes: ToolRouter = ToolRouter::new()
        .tool("/a", async |_: Input<Misplaced>| ())
        .tool("/b", async |_: Input<MisplacedRead>| ());
    let problems = routes.build().unwrap_err().to_string();
    for expected in [
        "`lines.id`: a new row has no value for this `hidden` field",
        "`tags`: a `hidden` or `version` field holds one value",
        "`unseen`: the visitor would confirm",
        "more than one `version`",
        "`page`: no person could send",
        "`revision`: only a write",
    ] {
        assert!(problems.contains(expected), "{expected} in {problems}");
    }
}
