use serde_json::json;
use webmcp_axum::prelude::*;

use super::*;

#[derive(Choice, Debug)]
enum Action {
    #[webmcp(label = "Save as draft")]
    Draft,
    Send,
}

/// Answer the ticket.
#[webmcp_tool]
struct Comment {
    #[webmcp(widget = "buttons")]
    action: Action,
    #[webmcp(length(min = 2))]
    text: String,
}

fn routes() -> ToolRouter {
    let reply = async |input: Input<Comment>| Reply::<Comment>::new(format!("{:?}", input.action));
    ToolRouter::new().page("/", form_page::<Comment>).tool("/", reply)
}

#[tokio::test]
async fn a_person_presses_one_of_the_buttons() {
    let app = routes().build().unwrap();
    let mut client = open(&app, "/").await;
    assert_eq!(client.html().matches("<button").count(), 2);
    assert_eq!(client.text(".webmcp-field + .webmcp-buttons > button"), "Save as draft");
    assert_eq!(attribute(&client.html(), "form", "toolname"), None, "the browser's tool could not choose");
    client.form("comment").fill(json!({ "text": "x", "action": "send" })).submit().await.error("text");
    assert_eq!(
        client.form("comment").fill(json!({ "text": "Hi", "action": "send" })).submit().await.text(),
        "Send"
    );
    assert_eq!(
        open(&app, "/").await.form("comment").fill(json!({ "text": "Hi" })).submit().await.text(),
        "Draft"
    );
}

#[tokio::test]
async fn the_visitor_takes_the_agents_button_or_another() {
    let app = routes().build().unwrap();
    for (pressed, expected) in [(json!({}), "Send"), (json!({ "action": "draft" }), "Draft")] {
        let mut client = open(&app, "/").await;
        assert_eq!(client.schema("comment")["properties"]["action"]["enum"], json!(["draft", "send"]));
        assert_eq!(client.call("comment", json!({ "text": "Hi" })).await.error("action").code(), "required");
        client.call("comment", json!({ "text": "Hi", "action": "send" })).await;
        assert_eq!(client.form("comment").fill(pressed).submit().await.text(), expected);
    }
}

#[tokio::test]
async fn a_value_that_no_button_has_is_an_error_beside_them() {
    let html = text(post(&routes().build().unwrap(), "/", "text=Hi&action=burn").await).await;
    assert_eq!(
        attribute(&html, "button#comment-action", "aria-describedby").unwrap(),
        "comment-action-error"
    );
    assert_eq!(attribute(&html, ".webmcp-error", "id").unwrap(), "comment-action-error");
}

#[tokio::test]
async fn a_stored_record_picks_no_button() {
    let load = async || Setup::new().stored(&Comment { action: Action::Draft, text: "Hi".into() });
    let mut client = open(&routes().loader(load).build().unwrap(), "/").await;
    assert_eq!(client.schema("comment")["required"], json!(["action"]));
    assert_eq!(client.call("comment", json!({ "text": "Hello" })).await.error("action").code(), "required");
}

#[derive(Fields)]
struct Row {
    #[webmcp(widget = "buttons")]
    action: Action,
}

/// Has buttons that cannot work.
#[webmcp_tool]
struct TooMany {
    #[webmcp(widget = "buttons")]
    one: Action,
    #[webmcp(widget = "buttons")]
    two: Action,
    rows: Vec<Row>,
}

#[test]
fn a_tool_has_one_set_of_buttons() {
    let problems =
        ToolRouter::<()>::new().tool("/", async |_: Input<TooMany>| ()).build().unwrap_err().to_string();
    assert!(problems.contains("only one field can be") && problems.contains("`rows.action`"), "{problems}");
}
