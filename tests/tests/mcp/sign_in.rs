//! The 401 challenge, and the metadata that it points to.

use axum::Router;
use serde_json::json;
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
    let serve = |mcp: webmcp_axum::Mcp| {
        let router = ToolRouter::new()
            .tool("/search", async |_: Input<Search>| Outcome::ok("Found."))
            .tool("/order", async |_: Input<Order>| Outcome::ok("Ordered."))
            .loader(async || Err::<Setup<Order>, _>(axum::http::StatusCode::UNAUTHORIZED));
        Wire::new(
            &router.build_with(Settings::new().mcp("/mcp", mcp.tools::<(Search, Order)>())).unwrap(),
            "/mcp",
        )
    };
    let plain = webmcp_axum::Mcp::new("http://localhost");
    for (wire, status) in
        [(serve(plain.clone()), 200), (serve(plain.authorization_server("https://login.example")), 401)]
    {
        let list = wire.request("tools/list", json!({})).await;
        assert_eq!((list.status, list.json["result"]["tools"].as_array().unwrap().len()), (200, 1));
        let refused = wire.call(&json!({ "name": "order", "arguments": { "count": 1 } })).await;
        assert_eq!((refused.status, &refused.members()["reason"]), (status, &json!("sign_in")));
    }
}
