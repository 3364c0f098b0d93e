//! Calls that a client sends again, and writes that cannot be called done.

use axum::http::HeaderMap;
use serde_json::{Value, json};
use webmcp_axum::prelude::*;
use webmcp_axum::{Mcp, Status};

use crate::shop::{Like, Shop, assistant, identify, mcp};
use crate::wire::Wire;

#[tokio::test]
async fn a_write_that_runs_at_once_is_given_an_id_for_its_retries() {
    let shop = Shop::with(Settings::new(), mcp().client_approval(true));
    let wire = Wire::new(&shop.app, "/mcp");
    for (tool, arguments) in [("like", json!({})), ("order", json!({ "count": 2 })), ("like", json!({}))] {
        let mut params = json!({ "name": tool, "arguments": arguments });
        let mut first =
            wire.request_with(json!({}), "tools/call", params.clone()).await.json["result"].take();
        assert_eq!((&first["resultType"], first.get("inputRequests")), (&json!("input_required"), None));
        params["requestState"] = first["requestState"].take();
        for _ in 0..2 {
            assert_eq!(wire.call(&params).await.members()["status"], "ok");
        }
    }
    assert_eq!(shop.log.lines(), ["like", "order 2", "like"]);
    for _ in 0..2 {
        wire.with("idempotency-key", "the-clients-own-key").call(&json!({ "name": "like" })).await;
    }
    assert_eq!(shop.log.lines().len(), 4);

    let read = wire.request("tools/call", json!({ "name": "search", "arguments": { "query": "a" } })).await;
    let by_older_client = wire.legacy("tools/call", json!({ "name": "like" })).await;
    assert_eq!([&read.members()["status"], &by_older_client.members()["status"]], ["ok"; 2]);
}

#[tokio::test]
async fn a_yes_that_has_run_is_never_called_undone() {
    let shop = Shop::new();
    // The site names no visitor for this kind of credential.
    let wire = Wire::new(&shop.app, "/mcp").with("authorization", "Basic old");
    let yes = wire.yes("close", json!({})).await;
    let reply = |reply: Value| {
        let mut params = yes.clone();
        params["inputResponses"] = json!({ "confirm": reply });
        params
    };
    let typed = reply(json!({ "action": "accept", "content": { "phrase": "close it" } }));
    assert_eq!(wire.call(&typed).await.members()["status"], "ok");

    let refreshed = wire.with("authorization", "Basic new").call(&typed).await;
    assert_eq!(refreshed.members()["status"], "unknown");
    for params in
        [reply(json!({ "action": "decline" })), reply(json!({ "action": "accept" })), reply(Value::Null)]
    {
        assert_eq!(wire.call(&params).await.members()["status"], "unknown", "{params}");
    }
    let restarted = Wire::new(&Shop::new().app, "/mcp").call(&typed).await;
    for answer in [refreshed, restarted] {
        assert!(
            answer.text.contains("may have been done") && !answer.text.contains("Call again"),
            "{}",
            answer.text
        );
    }
    assert_eq!(shop.log.lines(), ["close"]);
}

#[tokio::test]
async fn a_guests_write_whose_cookie_is_dropped_is_not_ok() {
    let like = async |headers: HeaderMap, _: Input<Like>| {
        let cookie = headers.get("wanted").map(|cookie| [("set-cookie", cookie.clone())]);
        (cookie, Outcome::ok("Liked."))
    };
    let routes = ToolRouter::new().tool("/like", like).layer(axum::middleware::from_fn(identify));
    let app =
        routes.build_with(Settings::new().mcp("/mcp", Mcp::new("http://localhost").tools::<Like>())).unwrap();
    for (user, cookie, status) in [
        (None, "session=new; Path=/", Status::Unknown),
        (None, "session=own; Max-Age=60", Status::Ok),
        (None, "session=; Max-Age=0", Status::Ok),
        (Some("ada"), "session=new", Status::Ok),
    ] {
        let mut mcp = assistant(&app, "/mcp", user);
        mcp.set_header("cookie", "session=own");
        mcp.set_header("wanted", cookie);
        assert_eq!(mcp.call("like", json!({})).await.status(), status, "{cookie}");
    }
}
