//! How a client finds the server, and what an application has to set up.

use webmcp_axum::Status;
use webmcp_axum::testing::store;

use super::*;
use crate::shop::{self, browser};

/// Goes from the endpoint's challenge to the server's metadata. A proxy takes `prefix` off where it is present.
async fn discover(app: &Router, endpoint: &str, prefix: &str) -> Value {
    let at = |url: &str| {
        let path = url.strip_prefix("http://localhost").unwrap();
        Wire::new(app, path.strip_prefix(prefix).unwrap_or(path))
    };
    let (opened, posted) = (at(endpoint).get().await, at(endpoint).request("ping", json!({})).await);
    assert_eq!((opened.status, opened.header("www-authenticate")), (401, posted.header("www-authenticate")));
    let named = opened.header("www-authenticate").split("resource_metadata=\"").nth(1).unwrap();
    let resource = at(named.split('"').next().unwrap()).get().await.json;
    assert_eq!(resource["resource"], endpoint);

    let at_root =
        |name: &str, url: &str| at(&url.replacen("localhost", &format!("localhost/.well-known/{name}"), 1));
    assert_eq!(at_root("oauth-protected-resource", endpoint).get().await.json, resource);
    let issuer = resource["authorization_servers"][0].as_str().unwrap();
    let server = at_root("oauth-authorization-server", issuer).get().await.json;
    assert_eq!(server["issuer"], issuer);
    let registration = json!({ "redirect_uris": [REDIRECT] }).to_string();
    assert_eq!(at(text(&server, "registration_endpoint")).post(registration).await.status, 201);
    server
}

#[tokio::test]
async fn metadata_is_at_the_root_for_a_tenant_a_nested_site_and_a_prefix() {
    let server = Server::new().await;
    for endpoint in [ENDPOINT, "http://localhost/t/acme/mcp/"] {
        assert_eq!(discover(&server.app, endpoint, "").await["issuer"], "http://localhost/t/acme/mcp/oauth");
    }
    assert_eq!(Wire::new(&server.app, "/.well-known/oauth-authorization-server").get().await.status, 404);

    let mcp = with_oauth(shop::mcp(), &Grants::new());
    let site = |settings: Settings| {
        let settings = settings.mcp("/mcp", mcp.clone()).store(store());
        shop::router().build_with(settings).unwrap().with_state(Log::default())
    };
    let nested = Router::new().nest("/shop", site(Settings::new())).merge(mcp.well_known("/shop/mcp"));
    for (app, prefix) in [(nested, ""), (site(Settings::new().prefix("/shop")), "/shop")] {
        let server = discover(&app, "http://localhost/shop/mcp", prefix).await;
        assert_eq!(server["token_endpoint"], "http://localhost/shop/mcp/oauth/token");
    }
}

#[tokio::test]
async fn a_client_in_any_page_can_discover_register_and_fetch_tokens() {
    let server = Server::new().await;
    for path in [
        "/.well-known/oauth-protected-resource/t/acme/mcp",
        "/.well-known/oauth-authorization-server/t/acme/mcp/oauth",
        "/t/acme/mcp/oauth/register",
        "/t/acme/mcp/oauth/token",
    ] {
        let wire = Wire::new(&server.app, path).with("origin", "https://assistant.example");
        let answer = wire.with("access-control-request-method", "POST").send("OPTIONS", "").await;
        assert_eq!((answer.status, answer.header("access-control-allow-origin")), (200, "*"), "{path}");
    }
}

#[tokio::test]
async fn a_guest_sees_the_tools_that_need_a_sign_in_and_a_call_starts_it() {
    let server = Server::on(Watched::default(), desk::mcp().guests(true)).await;
    let tool = server.at("").tool("read_file").await;
    assert_eq!(tool["_meta"]["securitySchemes"], json!([{ "type": "oauth2", "scopes": ["read", "write"] }]));
    let answer = server.at("").call(&read()).await;
    let challenge = answer.header("www-authenticate");
    assert!(answer.status == 401 && challenge.contains("resource_metadata"));
    assert_eq!(answer.json["result"]["_meta"]["mcp/www_authenticate"], json!([challenge]));
    assert_eq!(answer.text.matches(r#""_meta""#).count(), 1, "{}", answer.text);
}

#[tokio::test]
async fn the_applications_own_tokens_can_work_beside_grants() {
    let server = Server::on(Watched::default(), desk::mcp().own_tokens(true)).await;
    assert_eq!(server.status(&server.connect("ada").await).await, 200);
    for (token, status) in [("ada", 200), ("revoked", 401), ("wmcp_access_0", 401)] {
        assert_eq!(server.at("").token(token).call(&read()).await.status, status, "{token}");
    }
}

#[test]
fn build_refuses_a_setup_that_would_lose_or_leak_connections() {
    let refusal = |settings: Settings, mcp: Mcp| {
        let settings = settings.mcp("/mcp", with_oauth(mcp, &Grants::new()));
        shop::router().build_with(settings).map(drop).unwrap_err().to_string()
    };
    for settings in [Settings::new(), Settings::new().store(MemoryStore::new())] {
        assert!(refusal(settings, shop::mcp()).contains("a restart would end every OAuth connection"));
    }
    let lasting = || Settings::new().store(store());
    assert!(refusal(lasting(), Mcp::new("http://shop.example").tools::<shop::Like>()).contains("`https`"));
    assert!(
        refusal(lasting(), shop::mcp().authorization_server("https://login.example")).contains("keep one")
    );
}

#[tokio::test]
async fn the_test_client_goes_through_the_sign_in() {
    let server = Server::new().await;
    let mut tab = browser(&server.app, Some("ada"));
    let assistant = tab.connect("/t/acme/mcp").await.allow(&mut tab).await;
    assert_eq!(assistant.call("label_file", json!({ "name": "a" })).await.status(), Status::Ok);
    let reader = tab.connect("/t/acme/mcp").await.allow_reading(&mut tab).await;
    assert_eq!(reader.call("label_file", json!({ "name": "a" })).await.json()["reason"], "forbidden");
}
