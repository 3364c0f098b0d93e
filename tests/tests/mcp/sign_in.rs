//! The 401 challenge, and the metadata that it points to.

use axum::Router;
use axum::extract::Request;
use axum::http::StatusCode;
use axum::middleware::map_request;
use serde_json::json;
use webmcp_axum::Mcp;
use webmcp_axum::prelude::*;

use crate::desk::{self, desk};
use crate::shop::{Log, Order, Search, Shop, mcp};
use crate::wire::Wire;

const METADATA: &str = "http://localhost/.well-known/oauth-protected-resource/t/acme/mcp";

#[tokio::test]
async fn a_client_is_led_from_any_message_to_the_authorisation_server() {
    let (app, _) = desk(
        desk::mcp().name("Desk").authorization_server("https://login.example").scopes(["read", "write"]),
    );
    let wire = Wire::new(&app, "/t/acme/mcp");
    let hello = json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": { "name": "a", "version": "1" } });
    let read = json!({ "name": "read_file", "arguments": { "name": "a" } });
    for answer in [
        wire.legacy("initialize", hello).await,
        wire.request("server/discover", json!({})).await,
        wire.request("tools/list", json!({})).await,
        wire.call(&read).await,
        wire.call(&json!({ "name": "edit_note", "arguments": { "id": "1" } })).await,
    ] {
        let challenge =
            format!(r#"Bearer realm="http://localhost", resource_metadata="{METADATA}", scope="read write""#);
        assert_eq!((answer.status, answer.header("www-authenticate")), (401, challenge.as_str()));
    }
    assert!(
        wire.token("revoked")
            .call(&read)
            .await
            .header("www-authenticate")
            .contains(r#"error="invalid_token""#)
    );
    assert_eq!(
        [wire.token("bob").call(&read).await.status, wire.token("eve").call(&read).await.status],
        [200, 200]
    );

    let metadata = Wire::new(&app, METADATA).with("host", "evil.example").get().await;
    let expected = json!({
        "resource": "http://localhost/t/acme/mcp",
        "resource_name": "Desk",
        "authorization_servers": ["https://login.example"],
        "bearer_methods_supported": ["header"],
        "scopes_supported": ["read", "write"],
    });
    assert_eq!(metadata.json, expected);
}

#[tokio::test]
async fn a_nested_endpoint_points_to_metadata_that_it_serves() {
    let settings = Settings::new().mcp("/mcp", mcp().authorization_server("https://login.example"));
    let site = crate::shop::router().build_with(settings).unwrap().with_state(Log::default());
    let app = Router::new().nest("/shop", site);
    let refused = Wire::new(&app, "/shop/mcp").token("revoked").request("tools/list", json!({})).await;
    let (_, rest) = refused.header("www-authenticate").split_once("resource_metadata=\"").unwrap();
    assert_eq!(
        Wire::new(&app, rest.trim_end_matches('"')).get().await.json["resource"],
        "http://localhost/shop/mcp"
    );
}

#[tokio::test]
async fn without_an_authorisation_server_a_missing_or_bad_token_is_still_challenged() {
    let (app, _) = desk(desk::mcp());
    assert_eq!(Wire::new(&app, METADATA).get().await.status, 404);
    let call = json!({ "name": "read_file", "arguments": { "name": "a" } });
    let missing = Wire::new(&app, "/t/acme/mcp").call(&call).await;
    assert_eq!(
        (missing.status, missing.header("www-authenticate")),
        (401, r#"Bearer realm="http://localhost""#)
    );
    let bad = Wire::new(&Shop::new().app, "/mcp").token("revoked");
    let refused = bad.request("tools/list", json!({})).await;
    assert_eq!((refused.status, refused.json.get("result")), (401, None));
    assert_eq!(refused.json["error"]["message"], "Sign in, or send a token that is still valid.");
}

#[tokio::test]
async fn a_guest_keeps_the_public_tools_of_a_mixed_site() {
    let serve = |mcp: Mcp| {
        let router = ToolRouter::new()
            .tool("/search", async |_: Input<Search>| Outcome::ok("Found."))
            .tool("/order", async |_: Input<Order>| Outcome::ok("Ordered."))
            .loader(async || Err::<Setup<Order>, _>(StatusCode::UNAUTHORIZED));
        Wire::new(
            &router.build_with(Settings::new().mcp("/mcp", mcp.tools::<(Search, Order)>())).unwrap(),
            "/mcp",
        )
    };
    let plain = Mcp::new("http://localhost");
    for (wire, listed, status) in [
        (serve(plain.clone()), false, 200),
        (serve(plain.authorization_server("https://login.example")), true, 401),
    ] {
        let list = wire.request("tools/list", json!({})).await;
        assert_eq!([r#""search""#, r#""order""#].map(|name| list.text.contains(name)), [true, listed]);
        let refused = wire.call(&json!({ "name": "order", "arguments": { "count": 1 } })).await;
        assert_eq!((refused.status, &refused.members()["reason"]), (status, &json!("sign_in")));
    }
}

#[tokio::test]
async fn a_bad_token_is_challenged_whatever_the_message_is() {
    let wire = Wire::new(&Shop::new().app, "/mcp").token("revoked");
    let answer = wire.call(&json!({ "name": "get_call_outcome", "arguments": { "url": "a" } })).await;
    assert_eq!(answer.status, 401);
    for method in ["ping", "resources/list", "prompts/list", "no/such"] {
        assert_eq!(wire.legacy(method, json!({})).await.status, 401, "{method}");
    }
    assert_eq!(wire.call(&json!({ "name": "no_such" })).await.status, 401);
}

#[tokio::test]
async fn a_layer_that_wants_more_scope_is_heard_by_the_client() {
    let wants = r#"Bearer error="insufficient_scope", scope="orders""#;
    let router = ToolRouter::new()
        .tool("/order", async |_: Input<Order>| Outcome::ok("Ordered."))
        .loader(async || Setup::<Order>::new())
        .route_layer(map_request(move |_: Request| async move {
            Err::<Request, _>((StatusCode::FORBIDDEN, [("www-authenticate", wants)]))
        }));
    let mcp = Mcp::new("http://localhost").tools::<Order>().authorization_server("https://login.example");
    let wire = Wire::new(&router.build_with(Settings::new().mcp("/mcp", mcp)).unwrap(), "/mcp").token("ada");
    wire.tool("order").await;
    let answer = wire.call(&json!({ "name": "order", "arguments": { "count": 1 } })).await;
    let challenge = answer.header("www-authenticate");
    assert_eq!(answer.status, 403);
    assert!(challenge.contains(r#"error="insufficient_scope", resource_metadata="#), "{challenge}");
    assert!(challenge.ends_with(r#"scope="orders""#));
}
