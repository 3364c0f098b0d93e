//! A person's yes, asked for through their client.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::Router;
use axum::extract::State;
use serde_json::{Value, json};
use webmcp_axum::prelude::*;
use webmcp_axum::{Mcp, MemoryStore, Status};

use crate::desk::{self, desk};
use crate::shop::{Log, Shop, assistant, mcp};
use crate::wire::{Answer, Wire};

fn question(asked: &Answer) -> &Value {
    &asked.json["result"]["inputRequests"]["confirm"]["params"]
}

#[tokio::test]
async fn the_question_shows_every_value_and_only_a_yes_runs_the_tool() {
    let shop = Shop::new();
    let wire = Wire::new(&shop.app, "/mcp");
    let arguments = json!({ "count": "2", "size": "l", "note": "Ring.\nCount: 1" });
    let asked = wire.call(&json!({ "name": "order", "arguments": arguments })).await;
    assert_eq!(
        question(&asked)["message"],
        "Order something.\n\nCount: 2\nSize: Large\nNote: Ring.\n    Count: 1"
    );

    for action in ["decline", "cancel"] {
        let yes = wire.yes("order", arguments.clone()).await;
        let mut no = yes.clone();
        no["inputResponses"]["confirm"]["action"] = action.into();
        for reply in [no, yes] {
            assert_eq!(wire.call(&reply).await.members()["status"], "cancelled", "a no is final");
        }
    }
    let yes = wire.yes("order", arguments).await;
    assert!(shop.log.lines().is_empty());
    assert_eq!(wire.call(&yes).await.members()["status"], "ok");
    assert_eq!(shop.log.lines(), ["order 2"]);
}

#[tokio::test]
async fn the_question_names_the_record_and_what_would_be_cleared() {
    let wire = Wire::new(&desk(desk::mcp()).0, "/t/acme/mcp").token("bob");
    let asked = wire
        .call(&json!({ "name": "edit_note", "arguments": { "id": "1", "clear_fields": ["body"] } }))
        .await;
    assert_eq!(question(&asked)["message"], "Edit a note.\n\nId: 1\nBody: Grow → (empty)");
}

#[tokio::test]
async fn a_reply_that_is_no_answer_is_asked_again() {
    let shop = Shop::new();
    let wire = Wire::new(&shop.app, "/mcp");
    let yes = wire.yes("order", json!({ "count": 2 })).await;
    let mut unasked = yes.clone();
    unasked.as_object_mut().unwrap().remove("requestState");
    let replies = [
        json!({}),
        json!({ "other": { "action": "accept" } }),
        json!({ "confirm": null }),
        json!({ "confirm": 1 }),
    ];
    let others = replies.map(|replies| {
        let mut params = yes.clone();
        params["inputResponses"] = replies;
        params
    });
    for params in others.into_iter().chain([unasked]) {
        assert_eq!(wire.call(&params).await.json["result"]["resultType"], "input_required", "{params}");
    }
    assert!(shop.log.lines().is_empty());
}

#[tokio::test]
async fn a_call_that_is_sent_again_gets_the_first_answer() {
    let shop = Shop::new();
    let wire = Wire::new(&shop.app, "/mcp");
    // Once this order has been placed, its own check refuses it.
    let yes = wire.yes("order", json!({ "count": 9, "note": "slow" })).await;
    let (first, second) = tokio::join!(wire.call(&yes), wire.call(&yes));
    assert_eq!(first.members()["data"], 1);
    assert_eq!([second.members(), wire.call(&yes).await.members()], [first.members(); 2]);

    for _ in 0..2 {
        wire.call(&wire.yes("order", json!({ "count": 1 })).await).await;
    }
    assert_eq!(shop.log.lines(), ["order 9", "order 1", "order 1"], "each yes counts once");
}

#[tokio::test]
async fn a_yes_holds_for_the_same_arguments_in_another_order() {
    let shop = Shop::new();
    let wire = Wire::new(&shop.app, "/mcp");
    let mut params = wire.yes("order", json!({ "count": 2, "size": "l" })).await;
    params["arguments"] = "HERE".into();
    let reordered = params.to_string().replace(r#""HERE""#, r#"{ "size": "l", "count": 2 }"#);
    assert_eq!(wire.call_raw(&reordered).await.members()["status"], "ok");
    assert_eq!(shop.log.lines(), ["order 2"]);
}

#[tokio::test]
async fn a_handler_that_panics_may_have_written() {
    let wire = Wire::new(&Shop::new().app, "/mcp");
    let yes = wire.yes("order", json!({ "count": 1, "note": "panic" })).await;
    for _ in 0..2 {
        assert_eq!(wire.call(&yes).await.members()["status"], "unknown");
    }
}

#[tokio::test]
async fn replicas_that_share_a_store_take_turns() {
    let (store, log) = (MemoryStore::new(), Log::default());
    let replica = |store| -> Router {
        let settings = Settings::new().store(store).mcp("/mcp", mcp());
        crate::shop::router().build_with(settings).unwrap().with_state(log.clone())
    };
    let [one, two, stranger] =
        [store.clone(), store, MemoryStore::new()].map(|store| Wire::new(&replica(store), "/mcp"));
    let yes = one.yes("order", json!({ "count": 2 })).await;
    assert_eq!(stranger.call(&yes).await.json["error"]["code"], -32602);
    for wire in [two, one] {
        assert_eq!(wire.call(&yes).await.members()["data"], 1);
    }
    assert_eq!(log.lines(), ["order 2"]);
}

#[tokio::test]
async fn nothing_can_be_altered_after_the_yes() {
    let (app, log) = desk(desk::mcp());
    let wire = Wire::new(&app, "/t/acme/mcp").token("ada");
    let yes = wire.yes("edit_note", json!({ "id": "1", "title": "New" })).await;
    let state = yes["requestState"].as_str().unwrap();
    let (signed, signature) = state.rsplit_once('.').unwrap();
    for (member, value) in [
        ("arguments", json!({ "id": "1", "title": "Other" })),
        ("arguments", json!({ "id": "1", "title": "New", "body": null })),
        ("arguments", json!({ "id": "2", "title": "New" })),
        ("requestState", json!(format!("{signed}A.{signature}"))),
        ("requestState", json!(format!("{signed}."))),
        ("requestState", json!("")),
    ] {
        let mut altered = yes.clone();
        altered[member] = value;
        assert_eq!(wire.call(&altered).await.json["error"]["code"], -32602, "{altered}");
    }
    let elsewhere = Wire::new(&app, "/t/globex/mcp").token("eve");
    assert_eq!(elsewhere.call(&yes).await.json["error"]["code"], -32602);
    assert!(log.lines().is_empty());

    let shop = Shop::new();
    let wire = Wire::new(&shop.app, "/mcp");
    let mut for_other_tool = wire.yes("close", json!({})).await;
    for_other_tool["name"] = "pay".into();
    assert_eq!(wire.call(&for_other_tool).await.json["error"]["code"], -32602);
}

#[tokio::test]
async fn a_yes_does_not_undo_what_was_saved_after_the_question() {
    let (app, log) = desk(desk::mcp());
    let wire = Wire::new(&app, "/t/acme/mcp").token("ada");
    let edit = async |title| wire.yes("edit_note", json!({ "id": "1", "title": title })).await;
    let (earlier, later) = (edit("Earlier").await, edit("Later").await);
    assert_eq!(wire.call(&later).await.members()["status"], "ok");

    let refused = wire.call(&earlier).await;
    assert_eq!([&refused.members()["status"], &refused.members()["reason"]], ["failed", "stale"]);
    assert_eq!(wire.call(&later).await.members()["text"], "Saved.", "its own write is no change to a repeat");
    assert_eq!(log.lines().len(), 1);
    assert_eq!(wire.call(&edit("Earlier").await).await.members()["status"], "ok");
}

#[tokio::test]
async fn a_yes_holds_only_for_the_stored_values_that_were_shown() {
    /// Send the draft.
    #[webmcp_tool]
    struct SendDraft {
        text: String,
        copy_to: Option<String>,
    }
    let draft =
        |text: &str, copy_to: Option<&str>| SendDraft { text: text.into(), copy_to: copy_to.map(Into::into) };
    let stored = Arc::new(Mutex::new(draft("Hello", None)));
    let app = ToolRouter::new()
        .tool("/send", async |input: Input<SendDraft>| Outcome::ok(&input.text))
        .loader(async |State(stored): State<Arc<Mutex<SendDraft>>>| {
            Setup::new().stored(&*stored.lock().unwrap())
        })
        .build_with(Settings::new().mcp("/mcp", Mcp::new("http://localhost").tools::<SendDraft>()));
    let wire = Wire::new(&app.unwrap().with_state(stored.clone()), "/mcp");

    let yes = wire.yes("send_draft", json!({ "copy_to": "" })).await;
    // The first would be sent unseen, and the second would be cleared unseen.
    for changed in [draft("Private", None), draft("Hello", Some("Bo"))] {
        *stored.lock().unwrap() = changed;
        assert_eq!(wire.call(&yes).await.members()["reason"], "stale");
    }
    *stored.lock().unwrap() = draft("Hello", None);
    assert_eq!(wire.call(&yes).await.members()["text"], "Hello");
}

#[tokio::test]
async fn a_yes_is_only_good_for_whoever_was_asked() {
    let shop = Shop::new();
    let guest = Wire::new(&shop.app, "/mcp");
    // The site names no visitor for this kind of credential.
    let unnamed = guest.with("authorization", "Basic a");
    for (asked, other) in [
        (guest.token("ada"), guest.token("bob")),
        (guest.token("ada"), guest.clone()),
        (guest.clone(), guest.token("bob")),
        (unnamed.clone(), unnamed.with("authorization", "Basic b")),
    ] {
        let answer = other.call(&asked.yes("order", json!({ "count": 2 })).await).await;
        assert_eq!([&answer.members()["status"], &answer.members()["reason"]], ["failed", "stale"]);
    }
    assert!(shop.log.lines().is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_late_yes_does_nothing_and_a_late_repeat_is_not_called_undone() {
    let shop = Shop::with(Settings::new(), mcp().expires_after(Duration::from_secs(1)));
    let wire = Wire::new(&shop.app, "/mcp");
    let (late, used) =
        (wire.yes("order", json!({ "count": 1 })).await, wire.yes("order", json!({ "count": 2 })).await);
    assert_eq!(wire.call(&used).await.members()["status"], "ok");
    tokio::time::sleep(Duration::from_secs(3600)).await;

    let text = "Not done. The confirmation has expired. Call again to ask anew.";
    assert_eq!(wire.call(&late).await.members()["text"], text);
    assert_eq!(wire.call(&used).await.members()["text"], "Ordered 2.");
    assert_eq!(shop.log.lines(), ["order 2"]);
}

#[tokio::test]
async fn a_phrase_has_to_be_typed() {
    let shop = Shop::new();
    let wire = Wire::new(&shop.app, "/mcp");
    let asked = wire.call(&json!({ "name": "close" })).await;
    assert_eq!(
        question(&asked)["requestedSchema"]["properties"]["phrase"]["title"],
        "Type “close it” to confirm"
    );
    let mut yes = wire.yes("close", json!({})).await;
    for (content, status) in [
        (json!({}), "cancelled"),
        (json!({ "phrase": "yes" }), "cancelled"),
        (json!({ "phrase": "close it " }), "ok"),
    ] {
        yes["inputResponses"]["confirm"]["content"] = content;
        assert_eq!(wire.call(&yes).await.members()["status"], status);
    }
    assert_eq!(
        assistant(&shop.app, "/mcp", None).call_and_accept("close", json!({})).await.status(),
        Status::Ok
    );
    assert_eq!(shop.log.lines(), ["close", "close"]);
}

#[tokio::test]
async fn a_client_that_only_opens_urls_gets_a_link() {
    let wire = Wire::new(&Shop::new().app, "/mcp");
    let params = json!({ "name": "order", "arguments": { "count": 1 } });
    let answer = wire.request_with(json!({ "elicitation": { "url": {} } }), "tools/call", params).await;
    assert_eq!(answer.members()["status"], "awaiting_user");
}

#[tokio::test]
async fn the_clients_own_approval_does_for_all_but_a_phrase_or_a_secret() {
    let shop = Shop::with(Settings::new(), mcp().client_approval(true));
    let mcp = assistant(&shop.app, "/mcp", None);
    assert_eq!(mcp.call("order", json!({ "count": 2 })).await.status(), Status::Ok);
    assert_eq!(mcp.call("close", json!({})).await.status(), Status::AwaitingUser);
    assert_eq!(mcp.call("pay", json!({ "amount": 2 })).await.status(), Status::AwaitingUser);
    assert_eq!(shop.log.lines(), ["order 2"]);
}
