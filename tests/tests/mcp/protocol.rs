//! Both eras of the protocol, and the messages that are refused before any tool sees them.

use axum::body::Body;
use axum::extract::{Request, State};
use axum::middleware::map_request_with_state;
use serde_json::{Value, json};
use webmcp_axum::{Call, Limits, Mcp, Settings};

use crate::shop::{Like, Log, Shop, mcp, router};
use crate::wire::{REVISION, Wire};

fn like() -> Value {
    json!({ "name": "like" })
}

#[tokio::test]
async fn the_current_revision_discovers_lists_and_calls() {
    let shop = Shop::with(Settings::new(), mcp().name("The shop").instructions("Search first."));
    let wire = Wire::new(&shop.app, "/mcp");
    let found = wire.request("server/discover", json!({})).await.json["result"].take();
    assert!(found["supportedVersions"].as_array().unwrap().contains(&json!(REVISION)));
    assert_eq!(found["instructions"], "Search first.");
    assert_eq!(found["_meta"]["io.modelcontextprotocol/serverInfo"]["name"], "The shop");

    let list = wire.request("tools/list", json!({})).await;
    let result = &list.json["result"];
    assert_eq!([&result["ttlMs"], &result["cacheScope"]], [&json!(0), &json!("private")]);
    assert_eq!(list.header("cache-control"), "no-store");
    let names: Vec<_> = result["tools"].as_array().unwrap().iter().map(|tool| &tool["name"]).collect();
    assert_eq!(names, ["search", "order", "pay", "like", "close", "get_call_outcome", "confirm_call"]);
    assert!(shop.log.lines().is_empty(), "listing runs no handler");

    let called = wire.call(&like()).await;
    assert_eq!(called.json["result"]["resultType"], "complete");
    assert_eq!(*called.members(), json!({ "status": "ok", "text": "Done." }));
}

#[tokio::test]
async fn a_client_that_sends_initialize_needs_no_session_or_version_header() {
    for revision in ["2025-03-26", "2025-06-18", "2025-11-25"] {
        let hello = json!({
            "protocolVersion": revision,
            "capabilities": { "elicitation": {} },
            "clientInfo": { "name": "test", "version": "1" },
        });
        let greeted = Wire::new(&Shop::new().app, "/mcp").legacy("initialize", hello).await;
        assert_eq!(greeted.json["result"]["protocolVersion"], revision);
        assert_eq!(greeted.json["result"]["serverInfo"]["name"], "localhost");
        assert_eq!(greeted.header("mcp-session-id"), "");

        // Another replica, which never saw the greeting.
        let bare = Wire::new(&Shop::new().app, "/mcp");
        for wire in [bare.with("mcp-protocol-version", revision), bare] {
            let ready = json!({ "jsonrpc": "2.0", "method": "notifications/initialized" });
            assert_eq!(wire.post(ready.to_string()).await.status, 202);
            assert_eq!(wire.legacy("ping", json!({})).await.json["result"], json!({}));
            assert_eq!(
                wire.legacy("tools/list", json!({})).await.json["result"]["tools"][0]["name"],
                "search"
            );
            assert_eq!(wire.legacy("tools/call", like()).await.members()["status"], "ok");
            let order = json!({ "name": "order", "arguments": { "count": 1 } });
            assert_eq!(wire.legacy("tools/call", order).await.members()["status"], "awaiting_user");
        }
    }
}

#[tokio::test]
async fn risks_become_the_standard_hints() {
    let wire = Wire::new(&Shop::new().app, "/mcp");
    for (tool, title, read_only, destructive) in [
        ("search", "Search", true, false),
        ("like", "Like", false, true),
        ("order", "Place an order", false, true),
    ] {
        let hints = json!({
            "title": title, "readOnlyHint": read_only, "destructiveHint": destructive, "openWorldHint": false,
        });
        assert_eq!(wire.tool(tool).await["annotations"], hints);
    }
}

#[tokio::test]
async fn every_result_fits_its_output_schema() {
    let wire = Wire::new(&Shop::new().app, "/mcp");
    let ordered = wire.yes("order", json!({ "count": 2 })).await;
    let handed = json!({ "name": "pay", "arguments": { "amount": 3 } });
    let link = wire.call(&handed).await.members()["url"].clone();
    for (params, status) in [
        (json!({ "name": "search", "arguments": { "query": "hat" } }), "ok"),
        (json!({ "name": "search", "arguments": { "query": "hat", "count": 50_000 } }), "ok"),
        (json!({ "name": "search", "arguments": {} }), "invalid"),
        (ordered, "ok"),
        (handed, "awaiting_user"),
        (json!({ "name": "get_call_outcome", "arguments": { "url": link } }), "awaiting_user"),
        (json!({ "name": "get_call_outcome" }), "invalid"),
    ] {
        let schema = wire.tool(params["name"].as_str().unwrap()).await["outputSchema"].take();
        let answer = wire.call(&params).await;
        assert_eq!(answer.members()["status"], status, "{params}");
        assert_eq!(answer.json["result"]["isError"], status == "invalid");
        jsonschema::validate(&schema, answer.members()).unwrap();
    }
}

#[tokio::test]
async fn a_foreign_origin_or_a_rebound_host_is_refused() {
    let endpoint = Mcp::new("https://shop.example").tools::<Like>();
    let shop = Shop::with(Settings::new().trust_origin("https://partner.example"), endpoint);
    let wire = Wire::new(&shop.app, "/mcp").with("host", "shop.example");
    for (name, value) in [
        ("origin", "https://evil.example"),
        ("origin", "http://shop.example"),
        ("origin", "https://shop.example:8443"),
        ("origin", "http://localhost"),
        ("origin", "null"),
        ("host", "evil.example"),
        ("host", "shop.example.evil.example"),
    ] {
        assert_eq!(wire.with(name, value).call(&like()).await.status, 403, "{name}: {value}");
    }
    assert!(shop.log.lines().is_empty());

    let partner = wire.with("origin", "https://partner.example").with("sec-fetch-site", "cross-site");
    let proxied = wire.with("host", "127.0.0.1:3000").with("origin", "https://shop.example");
    for wire in [partner, proxied, wire] {
        assert_eq!(wire.call(&like()).await.members()["status"], "ok");
    }
}

#[tokio::test]
async fn a_malformed_message_gets_a_protocol_error() {
    let shop = Shop::new();
    let wire = Wire::new(&shop.app, "/mcp");
    let call =
        |params: &str| format!(r#"{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{params}}}"#);
    let deep =
        format!(r#"{{"name":"like","arguments":{{"a":{}{}}}}}"#, "[".repeat(100_000), "]".repeat(100_000));
    for body in [
        Vec::new(),
        b"{".into(),
        b"\xff\xfe".into(),
        b"[]".into(),
        br#"{"jsonrpc":"1.0","id":1,"method":"ping"}"#.into(),
        br#"{"jsonrpc":"2.0","id":1,"method":"no/such"}"#.into(),
        call("{}").into(),
        call(r#"{"name":7}"#).into(),
        call(r#"{"name":"like","arguments":[1]}"#).into(),
        call(r#"{"name":"like","arguments":{"a":1},"arguments":{}}"#).into(),
        call(r#"{"name":"like","arguments":{"a":}}"#).into(),
        call(&deep).into(),
    ] {
        let start = String::from_utf8_lossy(&body[..body.len().min(90)]).into_owned();
        let answer = wire.post(body).await;
        let code = answer.json["error"]["code"].as_i64().unwrap_or_default();
        assert!((-32700..=-32600).contains(&code) && answer.status < 500, "{start}: {}", answer.text);
    }
    let form = wire.with("accept", "application/json, text/event-stream").with("content-type", "text/plain");
    assert_eq!(form.send("POST", call(r#"{"name":"like"}"#)).await.status, 415);
    assert!(shop.log.lines().is_empty());
}

#[tokio::test]
async fn a_person_who_opens_the_endpoint_is_told_what_it_is_for() {
    let wire = Wire::new(&Shop::new().app, "/mcp");
    for method in ["GET", "DELETE"] {
        let answer = wire.send(method, "").await;
        assert_eq!((answer.status, answer.header("allow")), (405, "POST"));
        assert!(
            answer.text.contains(">http://localhost/mcp</code>")
                && answer.text.contains("connectorUrl=http%3A%2F%2Flocalhost%2Fmcp"),
            "{}",
            answer.text
        );
    }
}

#[tokio::test]
async fn an_oversized_message_is_refused_without_being_read_to_its_end() {
    let shop = Shop::with(Settings::new().limits(Limits::new().body_bytes(2000)), mcp());
    let wire = Wire::new(&shop.app, "/mcp");
    let endless = Body::from_stream(futures_util::stream::repeat(Ok::<_, &str>("[1,2,3,4,5,6,7,8,9],")));
    let silent = Body::from_stream(futures_util::stream::pending::<Result<&str, axum::Error>>());
    for answer in [wire.post(endless).await, wire.with("content-length", "2001").post(silent).await] {
        assert_eq!((answer.status, &answer.json["error"]["code"]), (413, &json!(-32600)));
        assert!(answer.text.contains("2000 bytes"));
    }
}

#[tokio::test]
async fn a_write_can_say_that_it_only_adds() {
    /// Sign the guest book.
    #[webmcp_axum::webmcp_tool(annotations("destructiveHint" = false))]
    struct Sign;

    let settings =
        webmcp_axum::Settings::new().mcp("/mcp", webmcp_axum::Mcp::new("http://localhost").tools::<Sign>());
    let routes = webmcp_axum::ToolRouter::new().tool("/sign", async |_: webmcp_axum::Input<Sign>| "");
    let wire = Wire::new(&routes.build_with(settings).unwrap(), "/mcp");
    assert_eq!(wire.tool("sign").await["annotations"]["destructiveHint"], false);
}

#[tokio::test]
async fn only_a_calls_arguments_may_be_large() {
    let wire = Wire::new(&Shop::new().app, "/mcp");
    let bulk = json!({ "bulk": vec![json!({}); 30_000] });
    for method in ["tools/call", "tools/list", "initialize"] {
        let refused = wire.legacy(method, json!({ "name": "like", "_meta": bulk })).await;
        assert!(refused.status == 413 && refused.text.contains("65536 bytes"), "{}", refused.text);
    }
    let long = json!({ "name": "order", "arguments": { "count": 1, "note": "x".repeat(100_000) } });
    assert_eq!(wire.legacy("tools/call", long).await.status, 200);
}

#[tokio::test]
async fn a_message_is_answered_however_a_client_spells_it() {
    let shop = Shop::new();
    let ping = r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#;
    for path in ["/mcp", "/mcp/"] {
        let wire = Wire::new(&shop.app, path).with("content-type", "application/json");
        for wire in [wire.with("accept", "application/json"), wire.with("accept", "*/*"), wire] {
            assert_eq!(wire.send("POST", ping).await.json["result"], json!({}));
        }
    }
    let wire = Wire::new(&shop.app, "/mcp");
    assert_eq!(wire.call(&json!({ "name": "like", "arguments": null })).await.members()["status"], "ok");
    for (method, member) in [("resources/templates/list", "resourceTemplates"), ("prompts/list", "prompts")] {
        for answer in [wire.request(method, json!({})).await, wire.legacy(method, json!({})).await] {
            assert_eq!(answer.json["result"][member], json!([]), "{}", answer.text);
        }
    }
}

#[tokio::test]
async fn a_batch_is_answered_within_a_limit_in_the_revision_that_has_them() {
    let shop = Shop::new();
    let wire = Wire::new(&shop.app, "/mcp");
    let call = |id| json!({ "jsonrpc": "2.0", "id": id, "method": "tools/call", "params": like() });
    let notice = json!({ "jsonrpc": "2.0", "method": "notifications/initialized" });
    let batch = json!([call(1), notice, call(2)]).to_string();

    let later = wire.with("mcp-protocol-version", "2025-06-18").post(batch.clone()).await;
    let too_long = wire.post(json!((0..17).map(call).collect::<Vec<_>>()).to_string()).await;
    assert_eq!((later.status, too_long.status, shop.log.lines().len()), (400, 413, 0));

    let answers = wire.post(batch).await.json;
    let answers = answers.as_array().unwrap().iter();
    let answers: Vec<_> =
        answers.map(|one| json!([one["id"], one["result"]["structuredContent"]["status"]])).collect();
    assert_eq!(answers, [json!([1, "ok"]), json!([2, "ok"])]);
    assert_eq!(wire.post(json!([notice]).to_string()).await.status, 202);
}

#[tokio::test]
async fn a_page_of_a_trusted_origin_can_call_and_read_the_challenge() {
    let shop = Shop::with(Settings::new().trust_origin("https://app.example"), mcp());
    let from = |origin| Wire::new(&shop.app, "/mcp").with("origin", origin);
    let preflight = async |origin| {
        let wire = from(origin).with("access-control-request-method", "POST");
        wire.with("access-control-request-headers", "authorization,mcp-name").send("OPTIONS", "").await
    };
    let allowed = preflight("https://app.example").await;
    assert_eq!((allowed.status, allowed.header("access-control-allow-origin")), (200, "https://app.example"));
    assert_eq!(allowed.header("access-control-allow-headers"), "authorization,mcp-name");
    assert_eq!(preflight("https://other.example").await.header("access-control-allow-origin"), "");

    let refused = from("https://app.example").token("revoked").call(&like()).await;
    assert_eq!((refused.status, refused.header("access-control-expose-headers")), (401, "www-authenticate"));
}

#[tokio::test]
async fn a_greeting_makes_no_list_and_a_layer_can_tell_a_listing() {
    let seen = Log::default();
    let note = async |State(seen): State<Log>, request: Request| {
        seen.add(Call::of(request.extensions()).unwrap().is_listing().to_string());
        request
    };
    let router = router().layer(map_request_with_state(seen.clone(), note));
    let app = router.build_with(Settings::new().mcp("/mcp", mcp())).unwrap().with_state(Log::default());
    let wire = Wire::new(&app, "/mcp").token("ada");
    let hello = json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": { "name": "a", "version": "1" } });
    assert_eq!(wire.legacy("initialize", hello).await.status, 200);
    assert_eq!(seen.lines(), ["true"], "one dry run checks the token");
    wire.request("tools/list", json!({})).await;
    wire.call(&json!({ "name": "order", "arguments": { "count": 1 } })).await;
    assert_eq!(seen.lines()[1..], ["true", "true", "true", "true", "true", "false"]);
}
