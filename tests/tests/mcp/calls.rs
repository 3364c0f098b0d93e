//! A call meets what a visitor's request meets, and its result suits a client without a page.

use std::time::Duration;

use axum::extract::{MatchedPath, OriginalUri, Path, Request};
use axum::http::HeaderMap;
use axum::middleware::map_request;
use axum::{Extension, Router};
use serde_json::json;
use serde_json::value::RawValue;
use webmcp_axum::prelude::*;
use webmcp_axum::{Call, Locale, Mcp, Status, Visit, Writes};

use crate::shop::{Like, Log, Order, Search, Shop, assistant, browser, link, mcp, outcome, router};
use crate::wire::Wire;

fn serve<Set: webmcp_axum::ToolSet>(router: ToolRouter) -> Router {
    router.build_with(Settings::new().mcp("/mcp", Mcp::new("http://localhost").tools::<Set>())).unwrap()
}

#[tokio::test]
async fn reads_and_autosubmits_run_at_once_and_urls_are_absolute() {
    let shop = Shop::new();
    let mcp = assistant(&shop.app, "/mcp", None);
    let found = mcp.call("search", json!({ "query": "hat & é+", "count": null })).await;
    assert_eq!(found.output::<Search>(), ["hat & é+ 0"]);
    assert_eq!(found.json()["url"], "http://localhost/search?query=hat%20%26%20%C3%A9%2B");
    assert_eq!(mcp.call("like", json!({})).await.status(), Status::Ok);

    let ordered = mcp.call_and_accept("order", json!({ "count": 2 })).await;
    assert_eq!(ordered.text(), "Ordered 2. The visitor can see it at http://localhost/thanks\n2");
    assert_eq!(shop.log.lines(), ["like", "order 2"]);
}

#[tokio::test]
async fn the_loader_and_the_checks_answer_before_anyone_is_asked() {
    let shop = Shop::new();
    let mcp = assistant(&shop.app, "/mcp", None);
    assert_eq!(mcp.schema("order").await["properties"]["size"]["enum"], json!(["s", "l"]));
    assert_eq!(mcp.call_and_accept("order", json!({ "count": 9 })).await.output::<Order>(), 1);
    let refused = mcp.call("order", json!({ "count": 9, "size": "xxl", "colour": "red" })).await;
    assert_eq!(
        ["count", "size", "colour"].map(|field| refused.error(field).code()),
        ["sold_out", "choice", "unknown"]
    );
}

#[tokio::test]
async fn layers_and_handlers_get_the_requests_headers_and_extensions() {
    let handler = async |Extension(call): Extension<Call>,
                         Extension(outer): Extension<u8>,
                         headers: HeaderMap,
                         _: Input<Like>| {
        let facts = (call.is_agent(), call.is_mcp(), call.is_confirmed(), outer, &headers["x-request-id"]);
        Outcome::ok(format!("{facts:?}"))
    };
    let app = serve::<Like>(ToolRouter::new().tool("/like", handler)).layer(Extension(7_u8));
    let wire = |path| Wire::new(&app, path).with("x-request-id", "r1");
    let forged =
        wire("/mcp").with("webmcp-confirmed", "1").with("webmcp-call", "old").with("hx-request", "true");
    assert_eq!(
        forged.call(&json!({ "name": "like" })).await.members()["text"],
        r#"(true, true, false, 7, "r1")"#
    );

    let direct = wire("/like").with("mcp-method", "tools/call").post("{}").await;
    assert_eq!(direct.json["structuredContent"]["text"], r#"(false, false, false, 7, "r1")"#);
}

#[tokio::test]
async fn a_nested_site_behind_a_proxy_keeps_its_parameters_and_prefix() {
    let handler =
        async |Path(path): Path<(String, String)>, route: MatchedPath, uri: OriginalUri, _: Input<Order>| {
            Reply::<Order>::new(format!("{path:?} {} {}", route.as_str(), uri.0)).redirect("done")
        };
    let sizes = async || Setup::<Order>::new().choices("size", ["s"]);
    let settings =
        Settings::new().prefix("/app").mcp("/mcp", Mcp::new("https://shop.example").tools::<Order>());
    let site =
        ToolRouter::new().tool("/carts/{cart}/order", handler).loader(sizes).build_with(settings).unwrap();
    let app = Router::new().nest("/shops/{shop}", site.clone()).nest("/old/{shop}/v1", site);

    for (prefix, route) in [("/shops/a%20b", "/shops/{shop}"), ("/old/a%20b/v1", "/old/{shop}/v1")] {
        let mcp = assistant(&app, &format!("{prefix}/mcp"), None);
        let arguments = json!({ "cart": 5, "count": 1 });
        let answer = mcp.call_and_accept("order", &arguments).await;
        let seen = format!(r#"("a b", "5") {route}/carts/{{cart}}/order {prefix}/carts/5/order"#);
        assert_eq!(answer.json()["text"], seen);
        assert_eq!(answer.json()["url"], format!("https://shop.example/app{prefix}/carts/5/done"));

        let link = link(&mcp, "order", arguments).await;
        let behind_proxy = link.strip_prefix("https://shop.example/app").unwrap();
        assert_eq!(browser(&app, None).open(behind_proxy).await, 200);
        assert_eq!(outcome(&mcp, &link).await.json()["url"], link);
    }
}

#[tokio::test]
async fn one_router_with_two_states_keeps_them_apart() {
    let site = router().build_with(Settings::new().mcp("/mcp", mcp())).unwrap();
    let logs = [Log::default(), Log::default()];
    for log in &logs {
        assistant(&site.clone().with_state(log.clone()), "/mcp", None).call("like", json!({})).await;
    }
    assert_eq!(logs.map(|log| log.lines().len()), [1, 1]);
}

#[tokio::test]
async fn the_endpoint_has_its_own_limit_on_results() {
    let search = async |shop: Shop, count: u32| {
        let params = json!({ "name": "search", "arguments": { "query": "hat", "count": count } });
        Wire::new(&shop.app, "/mcp").call(&params).await
    };
    let whole = search(Shop::new(), 4000).await;
    assert!(whole.text.len() > 80_000);
    assert_eq!(whole.members()["data"].as_array().unwrap().len(), 4000);

    let small = Shop::with(Settings::new(), mcp().result_bytes(2000));
    for (cut, limit) in [(search(Shop::new(), 40_000).await, 128 << 10), (search(small, 4000).await, 2000)] {
        assert_eq!(cut.members()["truncated"], true);
        // The envelope is not part of the result.
        assert!((limit / 2..limit + 200).contains(&cut.text.len()), "{}", cut.text.len());
    }
}

#[tokio::test]
async fn a_long_number_keeps_its_digits() {
    /// Set the rate.
    #[webmcp_tool(autosubmit)]
    struct SetRate {
        rate: rust_decimal::Decimal,
    }

    let handler = async |input: Input<SetRate>| Outcome::ok(input.rate.to_string());
    let wire = Wire::new(&serve::<SetRate>(ToolRouter::new().tool("/rate", handler)), "/mcp");
    let answer = wire.call_raw(r#"{"name":"set_rate","arguments":{"rate":0.12345678901234567890123}}"#).await;
    assert_eq!(answer.members()["text"], "0.12345678901234567890123");
}

#[tokio::test]
async fn a_read_takes_a_long_integer_too() {
    /// Find an entry.
    #[webmcp_tool(read_only)]
    struct Find {
        id: u64,
    }

    let handler = async |input: Input<Find>| Outcome::ok(input.id.to_string());
    let wire = Wire::new(&serve::<Find>(ToolRouter::new().tool("/find", handler)), "/mcp");
    let answer = wire.call_raw(r#"{"name":"find","arguments":{"id":9007199254740993}}"#).await;
    assert_eq!(answer.members()["text"], "9007199254740993");
}

#[tokio::test]
async fn the_outcome_of_two_links_at_once_is_refused() {
    let shop = Shop::new();
    let (wire, mcp) = (Wire::new(&shop.app, "/mcp"), assistant(&shop.app, "/mcp", None));
    let one = link(&mcp, "order", json!({ "count": 1 })).await;
    let two = link(&mcp, "order", json!({ "count": 2 })).await;
    let params = format!(r#"{{"name":"get_call_outcome","arguments":{{"url":"{one}","url":"{two}"}}}}"#);
    assert_eq!(wire.call_raw(&params).await.members()["errors"][0]["code"], "repeated");
}

#[tokio::test]
async fn a_result_keeps_its_order_and_digits_whatever_the_messages_id() {
    #[derive(serde::Serialize, schemars::JsonSchema)]
    struct Rate(#[schemars(with = "serde_json::Value")] Box<RawValue>);

    /// Get the rate.
    #[webmcp_tool(read_only, output = Rate)]
    struct GetRate;

    const DATA: &str = r#"{"rate":0.12345678901234567890123,"content":[]}"#;
    let handler = async |_: Input<GetRate>| {
        Reply::<GetRate>::new("Here.").data(&Rate(RawValue::from_string(DATA.into()).unwrap()))
    };
    let wire = Wire::new(&serve::<GetRate>(ToolRouter::new().tool("/rate", handler)), "/mcp");
    let id = r#""content":[]"#;
    let message =
        json!({ "jsonrpc": "2.0", "id": id, "method": "tools/call", "params": { "name": "get_rate" } });
    let answer = wire.post(message.to_string()).await;
    assert_eq!(answer.json["id"], id);
    assert_eq!(answer.json["result"]["isError"], false);
    let members = format!(r#""structuredContent":{{"status":"ok","text":"Here.","data":{DATA}}}"#);
    assert!(answer.text.contains(&members), "{}", answer.text);
}

#[tokio::test]
async fn an_argument_with_two_values_is_refused() {
    /// Set the level.
    #[webmcp_tool(autosubmit)]
    struct SetLevel {
        level: u8,
    }

    let handler = async |input: Input<SetLevel>| Outcome::ok(input.level.to_string());
    for (route, arguments, repeated) in [
        ("/level", r#"{"level":1,"level":2}"#, Some("level")),
        ("/level", r#"{"level":1,"level":1}"#, None),
        ("/{room}/level", r#"{"level":1,"room":"a","level":2}"#, Some("level")),
        ("/{room}/level", r#"{"room":"a","level":1,"room":"b"}"#, Some("room")),
        ("/{room}/level", r#"{"room":"7","level":1,"room":7}"#, None),
    ] {
        let wire = Wire::new(&serve::<SetLevel>(ToolRouter::new().tool(route, handler)), "/mcp");
        let answer = wire.call_raw(&format!(r#"{{"name":"set_level","arguments":{arguments}}}"#)).await;
        let error = &answer.members()["errors"][0];
        assert_eq!(error["field"].as_str(), repeated, "{arguments}: {}", answer.text);
        match repeated {
            Some(_) => assert_eq!(error["code"], "repeated"),
            None => assert_eq!(answer.members()["text"], "1"),
        }
    }
}

#[tokio::test]
async fn arguments_too_long_for_a_read_are_refused() {
    let mcp = assistant(&Shop::new().app, "/mcp", None);
    assert_eq!(
        mcp.call("search", json!({ "query": "x".repeat(70_000) })).await.json()["reason"],
        "too_large"
    );
}

#[tokio::test]
async fn lists_questions_and_pages_are_translated() {
    let translate = async |mut request: Request| {
        Visit::of(&mut request).locale(Locale::new("de", |text| Some(format!("«{text}»"))));
        request
    };
    let site = router().layer(map_request(translate)).build_with(Settings::new().mcp("/mcp", mcp()));
    let app = site.unwrap().with_state(Log::default());
    let wire = Wire::new(&app, "/mcp");
    let tool = wire.tool("order").await;
    assert_eq!([&tool["title"], &tool["description"]], ["«Place an order»", "«Order something.»"]);

    let asked = wire.call(&json!({ "name": "order", "arguments": { "count": 1 } })).await;
    let message = &asked.json["result"]["inputRequests"]["confirm"]["params"]["message"];
    assert_eq!(message, "«Order something.»\n\n«Count»: 1");

    let mut client = browser(&app, None);
    client.open(&link(&assistant(&app, "/mcp", None), "order", json!({ "count": 1 })).await).await;
    assert_eq!(client.text(".webmcp-decline"), "«Decline»");
}

#[tokio::test(start_paused = true)]
async fn a_write_goes_on_when_its_client_goes_and_a_shutdown_waits_for_it() {
    let writes = Writes::new();
    let shop = Shop::with(Settings::new().writes(&writes), mcp());
    let wire = Wire::new(&shop.app, "/mcp");
    let yes = wire.yes("order", json!({ "count": 2, "note": "slow" })).await;
    assert!(tokio::time::timeout(Duration::from_millis(30), wire.call(&yes)).await.is_err());
    tokio::time::sleep(Duration::from_millis(5)).await;
    writes.finished().await;
    assert_eq!(shop.log.lines(), ["order 2"]);

    assert_eq!(wire.call(&yes).await.members()["data"], 1);
    assert_eq!(shop.log.lines(), ["order 2"]);
}
