//! Registration, and the page on which a person answers.

use axum::extract::Request;
use axum::middleware::map_request;
use axum::response::Redirect;

use super::*;

#[tokio::test]
async fn each_known_client_registers_and_gets_its_tokens() {
    let claude = "https://claude.ai/api/mcp/auth_callback";
    let chatgpt = "https://chatgpt.com/connector_platform_oauth_redirect";
    let codex = "http://127.0.0.1:41871/callback/Zk3v";
    let vs_code = ["http://127.0.0.1:33418/", "https://vscode.dev/redirect"];
    let cursor = [
        "http://localhost:8787/callback",
        "https://www.cursor.com/agents/mcp/oauth/callback",
        "cursor://anysphere.cursor-mcp/oauth/callback",
    ];
    let mut server = Server::new().await;
    for (registered, redirect, shown, resource) in [
        (&[claude][..], claude, "claude.ai", ENDPOINT),
        (&[chatgpt], chatgpt, "chatgpt.com", ENDPOINT),
        (&["http://localhost/callback"], "http://localhost:50123/callback", "localhost", ""),
        (&["http://127.0.0.1/callback"], "http://127.0.0.1:50123/callback", "127.0.0.1", ""),
        (&[codex], codex, "127.0.0.1", ENDPOINT),
        (&vs_code, "http://127.0.0.1:60001/", "127.0.0.1", "http://localhost/t/acme/mcp/"),
        (&vs_code, vs_code[1], "vscode.dev", ENDPOINT),
        (&cursor, cursor[0], "localhost", ENDPOINT),
        (&cursor, cursor[1], "www.cursor.com", ENDPOINT),
        (&cursor, cursor[2], "cursor://anysphere.cursor-mcp", ENDPOINT),
    ] {
        let metadata = json!({
            "redirect_uris": registered,
            "grant_types": ["authorization_code", "refresh_token", "urn:ietf:params:oauth:grant-type:device_code"],
            "token_endpoint_auth_method": "client_secret_post",
        });
        let answer = server.register(metadata).await;
        assert_eq!((answer.status, &answer.json["redirect_uris"]), (201, &json!(registered)));
        assert_eq!(answer.json["token_endpoint_auth_method"], "none");

        let own =
            [("redirect_uri", redirect), ("resource", resource), ("scope", "read write offline_access")];
        let page = server.consent_page("ada", &own);
        assert!(page.get().await.text.contains(&format!("<dd>{shown}</dd>")), "{redirect}");
        let allowed = decide(&page, &[]).await;
        assert_eq!(allowed.status, 200);
        assert!(allowed.header("refresh").starts_with(&format!("0; url={redirect}?code=")), "{redirect}");
        assert_eq!(returned(&allowed, "state").unwrap(), "a b&c");
        assert_eq!(returned(&allowed, "iss").unwrap(), "http://localhost/t/acme/mcp/oauth");
        let tokens = server.redeem(&returned(&allowed, "code").unwrap(), &own[..2]).await.json;
        assert_eq!((server.status(&tokens).await, text(&tokens, "scope")), (200, "read write"));
    }
}

#[tokio::test]
async fn an_address_that_is_unsafe_cannot_be_registered() {
    let mut server = Server::new().await;
    let long = format!("https://assistant.example/{}", "a".repeat(3000));
    for uri in [
        "http://assistant.example/",
        "http://localhost.assistant.example/",
        "https://claude.ai@assistant.example/",
        "https://assistant.example/#a",
        "JavaScript:alert(1)",
        "data:text/html,a",
        "/callback",
        &long,
    ] {
        let answer = server.register(json!({ "redirect_uris": [uri] })).await;
        assert_eq!((answer.status, text(&answer.json, "error")), (400, "invalid_redirect_uri"), "{uri}");
    }
    let partly = server.register(json!({ "redirect_uris": ["data:,a", REDIRECT] })).await;
    assert_eq!(partly.json["redirect_uris"], json!([REDIRECT]));
    assert_eq!(server.register(json!("a client")).await.json["error"], "invalid_client_metadata");
    assert_eq!(server.register(json!({ "client_name": "a".repeat(20_000) })).await.status, 413);
}

#[tokio::test]
async fn nothing_leads_to_an_address_that_is_not_registered() {
    let server = Server::new().await;
    for change in [
        ("redirect_uri", "https://other.example/callback"),
        ("redirect_uri", "https://assistant.example/callback/more"),
        ("redirect_uri", "https://assistant.example:8443/callback"),
        ("redirect_uri", "https://assistant.example/callback?a"),
        ("client_id", "unknown"),
    ] {
        let page = server.consent_page("ada", &[change]);
        let allow = decision(&server.consent_page("ada", &[]), &[]).await;
        for answer in [page.get().await, page.form(allow).await] {
            assert_eq!((answer.status, answer.header("location"), answer.header("refresh")), (400, "", ""));
            assert!(!answer.text.contains(".example"), "{}", answer.text);
        }
    }
    assert_eq!(server.store.len(), 0);
}

#[tokio::test]
async fn a_request_outside_the_profile_gets_an_error_and_no_question() {
    let server = Server::new().await;
    for (change, error) in [
        (("response_type", "token"), "unsupported_response_type"),
        (("code_challenge_method", "plain"), "invalid_request"),
        (("code_challenge", ""), "invalid_request"),
        (("resource", "http://localhost/t/globex/mcp"), "invalid_target"),
    ] {
        let answer = server.consent_page("ada", &[change]).get().await;
        assert_eq!((answer.status, returned(&answer, "error").as_deref()), (400, Some(error)));
        assert!(!answer.text.contains("<form"));
    }
}

#[tokio::test]
async fn a_guest_signs_in_and_comes_back() {
    let server = Server::new().await;
    let sent = server.consent_page("", &[]).with("cookie", "").get().await;
    let sign_in = Url::parse(ENDPOINT).unwrap().join(sent.header("location")).unwrap();
    assert_eq!((sent.status, sign_in.path()), (303, "/sign-in"));
    let (_, back) = sign_in.query_pairs().next().unwrap();
    let page = Wire::new(&server.app, &back).with("cookie", "user=ada");
    assert_eq!(returned(&decide(&page, &[]).await, "state").unwrap(), "a b&c");
}

#[tokio::test]
async fn the_page_shows_a_name_as_text_and_cannot_be_framed_or_kept() {
    let mut server = Server::new().await;
    server
        .register(json!({ "client_name": "<b>Bank</b>\u{202e} {site}", "redirect_uris": [REDIRECT] }))
        .await;
    let page = server.consent_page("ada", &[]).get().await;
    assert!(page.text.contains("Allow “&lt;b&gt;Bank&lt;/b&gt; {site}” to use localhost"), "{}", page.text);
    assert!(page.text.contains("<dd>ada</dd>"));
    assert_eq!([page.header("x-frame-options"), page.header("cache-control")], ["DENY", "no-store"]);
}

#[tokio::test]
async fn only_the_shown_account_can_allow_and_only_from_the_page() {
    let server = Server::new().await;
    let page = server.consent_page("ada", &[]);
    let allow = decision(&page, &[]).await;
    for (sender, status) in [
        (page.with("origin", "https://assistant.example"), 403),
        (page.with("sec-fetch-site", "same-site"), 403),
        (page.with("cookie", "user=bob"), 409),
        (page.with("cookie", ""), 303),
    ] {
        let answer = sender.form(allow.clone()).await;
        assert_eq!((answer.status, returned(&answer, "code")), (status, None));
    }
    let denied = decide(&page, &[("_decision", "deny")]).await;
    assert_eq!(returned(&denied, "error").unwrap(), "access_denied");
    assert_eq!(server.store.len(), 0);
}

#[tokio::test]
async fn floods_do_not_grow_the_store_or_end_a_connection() {
    let mut server = Server::new().await;
    let (ada, bob) = (server.connect("ada").await, server.connect("bob").await);
    let before = server.store.len();
    for number in 0..200 {
        server.register(json!({ "client_name": number.to_string(), "redirect_uris": [REDIRECT] })).await;
        assert_eq!(server.consent_page("bob", &[]).get().await.status, 200);
    }
    assert_eq!(server.store.len(), before);
    for _ in 0..100 {
        server.code("bob").await;
    }
    assert_eq!([server.status(&ada).await, server.status(&bob).await], [200, 200]);
    for _ in 0..100 {
        server.connect("bob").await;
    }
    assert_eq!(server.grants.list("bob").await.unwrap().len(), 16);
    assert_eq!(server.store.len(), 3 * (1 + 16));
    assert_eq!([server.status(&ada).await, server.status(&server.connect("ada").await).await], [200, 200]);
}

#[tokio::test]
async fn the_way_back_survives_a_guard_that_sends_guests_to_the_sign_in() {
    for (sent_to, location) in
        [("/sign-in", "/sign-in?next=%2Fmcp%2Foauth%2Fauthorize%3Fa%3D1"), ("/terms", "/terms")]
    {
        let guard = map_request(move |_: Request| async move { Err::<Request, _>(Redirect::to(sent_to)) });
        let mcp = with_oauth(crate::shop::mcp(), &Grants::new());
        let app = crate::shop::router()
            .route_layer(guard)
            .build_with(Settings::new().mcp("/mcp", mcp).store(Watched::default()));
        let page = Wire::new(&app.unwrap().with_state(Log::default()), "/mcp/oauth/authorize?a=1");
        assert_eq!(page.get().await.header("location"), location);
    }
}
