//! `required_for`, and rows that move without script.

use axum::Router;
use serde_json::json;
use webmcp_axum::prelude::*;
use webmcp_axum::{Mcp, Status};

use crate::{attribute, form_page, open, post, text};

/// Save a quote.
#[webmcp_tool(autosubmit)]
struct Quote {
    #[webmcp(required_for = "send")]
    client: Option<Email>,
    #[webmcp(required_for = "send", reorder)]
    lines: Vec<Line>,
    #[webmcp(reorder)]
    tags: Vec<String>,
    #[webmcp(widget = "buttons")]
    action: Action,
}

#[derive(Fields)]
struct Line {
    item: String,
    #[webmcp(required_for = "send")]
    price: Option<u32>,
}

/// Claim an expense.
#[webmcp_tool]
struct Claim {
    #[webmcp(required_for = "send")]
    receipt: Option<Upload>,
    #[webmcp(widget = "buttons")]
    action: Action,
}

#[derive(Choice)]
enum Action {
    Draft,
    Send,
}

fn app() -> Router {
    let routes = ToolRouter::new()
        .page("/", form_page::<Quote>)
        .tool("/quote", async |_: Input<Quote>| Reply::<Quote>::new("Saved."))
        .page("/expenses", form_page::<Claim>)
        .tool("/claim", async |_: Input<Claim>| Reply::<Claim>::new("Saved."));
    routes.build_with(Settings::new().mcp("/mcp", Mcp::new("http://localhost").tools::<Claim>())).unwrap()
}

#[tokio::test]
async fn only_the_named_button_needs_the_fields() {
    let mut client = open(&app(), "/").await;
    assert_eq!(
        client.schema("quote")["properties"]["client"]["description"],
        "Required when submitting with send."
    );
    for (arguments, missing) in [
        (json!({ "action": "draft" }), &[][..]),
        (json!({ "action": "draft", "lines": [{ "item": "Anvil" }] }), &[]),
        (json!({ "action": "send" }), &["client", "lines"]),
        (
            json!({ "action": "Send", "client": "a@example.com", "lines": [{ "item": "Anvil" }] }),
            &["lines[0].price"],
        ),
        (
            json!({ "action": "send", "client": "a@example.com", "lines": [{ "item": "Anvil", "price": 0 }] }),
            &[],
        ),
    ] {
        client.open("/").await;
        let answer = client.call("quote", &arguments).await;
        let errors: Vec<_> = answer.errors().iter().map(|error| (error.field(), error.code())).collect();
        assert_eq!(errors, Vec::from_iter(missing.iter().map(|field| (*field, "required"))), "{arguments}");
        assert!(answer.errors().iter().all(|error| error.message() == "is required for “Send”"));
        assert_eq!(answer.status() == Status::Ok, missing.is_empty());
    }
}

#[tokio::test]
async fn a_file_that_one_button_needs_is_asked_of_the_person() {
    let mut client = open(&app(), "/expenses").await;
    assert_eq!(
        client.form("claim").fill(json!({ "action": "send" })).submit().await.error("receipt").code(),
        "required"
    );
    let remote = client.mcp("/mcp");
    assert_eq!(remote.call_and_accept("claim", json!({ "action": "draft" })).await.status(), Status::Ok);
    assert_eq!(remote.call("claim", json!({ "action": "send" })).await.status(), Status::AwaitingUser);
}

#[test]
fn a_button_that_the_tool_lacks_stops_the_build() {
    /// Save.
    #[webmcp_tool]
    struct Misspelt {
        #[webmcp(required_for = "sned")]
        note: Option<String>,
        #[webmcp(required_for = "send", reorder)]
        title: String,
        #[webmcp(widget = "buttons")]
        action: Action,
    }
    let routes: ToolRouter =
        ToolRouter::new().tool("/", async |_: Input<Misspelt>| Reply::<Misspelt>::new(""));
    let error = routes.build().unwrap_err().to_string();
    for part in [
        "names `sned`, which is not a value of `action`",
        "needs a field that may be empty",
        "`reorder` needs a `Vec`",
    ] {
        assert!(error.contains(part), "{error}");
    }
}

#[tokio::test]
async fn a_row_moves_one_place_and_never_off_the_list() {
    for (button, order) in [
        ("_up=tags[1]", "bac"),
        ("_down=tags[1]", "acb"),
        ("_up=tags[0]", "abc"),
        ("_down=tags[2]", "abc"),
        ("_up=tags[3]", "abc"),
        ("_down=tags[18446744073709551615]", "abc"),
        ("_up=tags", "abc"),
        ("_down=client[0]", "abc"),
    ] {
        let html =
            text(post(&app(), "/quote", &format!("tags[0]=a&tags[1]=b&tags[2]=c&{button}")).await).await;
        let tags = (0..3).map(|index| attribute(&html, &format!("[name='tags[{index}]']"), "value").unwrap());
        assert_eq!(tags.collect::<String>(), order, "{button}");
    }
}

#[test]
fn an_email_address_has_at_most_254_characters() {
    let address = |length: usize| format!("{}@example.com", "a".repeat(length - 12)).parse::<Email>();
    assert!(address(254).is_ok());
    assert_eq!(address(255).unwrap_err().message(), "must be an email address of at most 254 characters");
}
