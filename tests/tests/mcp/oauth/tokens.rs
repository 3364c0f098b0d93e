//! What a code and a token are good for, and for how long.

use futures_util::future::join_all;
use tokio::time::advance;

use super::*;

const MINUTE: Duration = Duration::from_secs(60);

#[track_caller]
fn refused(answer: Answer, error: &str) {
    assert_eq!((answer.status, text(&answer.json, "error")), (400, error));
}

#[tokio::test(start_paused = true)]
async fn a_code_works_once_for_its_client_and_a_bad_request_does_not_spend_it() {
    let server = Server::new().await;
    let code = server.code("ada").await;
    for (change, error) in [
        (("code_verifier", CHALLENGE), "invalid_grant"),
        (("code_verifier", ""), "invalid_request"),
        (("code", &format!("{}{}", &code[..code.len() - 32], "0".repeat(32))), "invalid_grant"),
        (("code", &format!("wmcp_code_a{}b", "é".repeat(31))), "invalid_grant"),
        (("client_id", "other"), "invalid_grant"),
        (("client_id", ""), "invalid_request"),
        (("redirect_uri", "https://other.example/"), "invalid_grant"),
        (("resource", "http://localhost/t/globex/mcp"), "invalid_target"),
        (("grant_type", "password"), "unsupported_grant_type"),
    ] {
        refused(server.redeem(&code, &[change]).await, error);
    }
    let first = server.redeem(&code, &[]).await;
    assert_eq!((first.header("cache-control"), server.status(&first.json).await), ("no-store", 200));
    refused(server.redeem(&code, &[]).await, "invalid_grant");
    assert_eq!(server.status(&first.json).await, 401);

    let late = server.code("ada").await;
    advance(6 * MINUTE).await;
    refused(server.redeem(&late, &[]).await, "invalid_grant");
}

#[tokio::test]
async fn a_code_that_reaches_two_replicas_at_once_is_spent_once() {
    let one = Server::new().await;
    let (two, code) = (one.replica().await, one.code("ada").await);
    let (first, second) = tokio::join!(one.redeem(&code, &[]), two.redeem(&code, &[]));
    assert_eq!([first.status.min(second.status), first.status.max(second.status)], [200, 400]);
}

#[tokio::test]
async fn a_token_works_only_through_its_own_endpoint() {
    let server = Server::new().await;
    let tokens = server.connect("eve").await;
    let at = |path| Wire::new(&server.app, path).token(text(&tokens, "access_token"));
    assert_eq!(at("/t/globex/mcp").call(&read()).await.status, 401, "although Eve works there");
    assert_eq!(at("/t/globex/notes/2").get().await.header("location"), "/sign-in");
    let pairs = [("grant_type", "refresh_token"), ("refresh_token", text(&tokens, "refresh_token"))];
    refused(at("/t/globex/mcp/oauth/token").form(encode(&pairs, &[])).await, "invalid_grant");

    let tokens = server.connect("ada").await;
    let page = Wire::new(&server.app, "/t/acme/notes/1").token(text(&tokens, "access_token"));
    assert_eq!(page.get().await.header("location"), "/sign-in");
    let outcome = json!({ "name": "get_call_outcome", "arguments": { "url": "a" } });
    for token in [text(&tokens, "refresh_token"), &server.code("ada").await, "ada"] {
        let answer = server.at("").token(token).call(&outcome).await;
        assert!(answer.status == 401 && answer.header("www-authenticate").contains("invalid_token"));
    }
}

#[tokio::test]
async fn a_grant_to_read_cannot_write() {
    let server = Server::new().await;
    for (asked, chosen) in [("read write", "read"), ("read", "write")] {
        let allowed = decide(&server.consent_page("ada", &[("scope", asked)]), &[("_access", chosen)]).await;
        let tokens = server.redeem(&returned(&allowed, "code").unwrap(), &[]).await.json;
        assert_eq!((text(&tokens, "scope"), server.status(&tokens).await), ("read", 200));

        let wire = server.at("").token(text(&tokens, "access_token"));
        let write = wire.call(&json!({ "name": "label_file", "arguments": { "name": "a" } })).await;
        assert_eq!((write.status, &write.members()["reason"]), (403, &json!("forbidden")));
        let challenge = write.header("www-authenticate");
        assert!(
            challenge.contains(r#"error="insufficient_scope""#)
                && challenge.ends_with(r#"scope="read write""#)
        );
        assert!(!wire.request("tools/list", json!({})).await.text.contains("label_file"));
    }
}

#[tokio::test(start_paused = true)]
async fn tokens_rotate_and_a_late_repeat_ends_the_grant() {
    let server = Server::new().await;
    let first = server.connect("ada").await;
    advance(61 * MINUTE).await;
    assert_eq!(server.status(&first).await, 401);
    let second = server.refresh(&first).await.json;
    assert_ne!(second["refresh_token"], first["refresh_token"]);
    advance(4 * MINUTE).await;
    assert_eq!(server.refresh(&first).await.json["refresh_token"], second["refresh_token"]);
    assert_eq!(server.status(&second).await, 200);

    advance(2 * MINUTE).await;
    refused(server.refresh(&first).await, "invalid_grant");
    assert_eq!(server.status(&second).await, 401);
    refused(server.refresh(&second).await, "invalid_grant");

    let idle = server.connect("ada").await;
    advance(31 * 24 * 60 * MINUTE).await;
    refused(server.refresh(&idle).await, "invalid_grant");
    assert!(server.grants.list("ada").await.unwrap().is_empty());
}

#[tokio::test]
async fn two_replicas_refresh_in_parallel() {
    let one = Server::new().await;
    let replicas = [one.replica().await, one];
    let mut tokens = replicas[0].connect("ada").await;
    for round in 0..12 {
        let answers = join_all((0..6).map(|index| replicas[index % 2].refresh(&tokens))).await;
        for (index, answer) in answers.iter().enumerate() {
            assert_eq!(replicas[(index + 1) % 2].status(&answer.json).await, 200);
        }
        tokens = answers[round % 6].json.clone();
    }
}

#[tokio::test]
async fn revoking_ends_a_connection_on_every_replica() {
    let one = Server::new().await;
    let two = one.replica().await;
    let mut tokens = Vec::new();
    for user in ["ada", "ada", "ada", "bob"] {
        tokens.push(one.connect(user).await);
    }
    let statuses = async || join_all(tokens.iter().map(|tokens| two.status(tokens))).await;

    let newest = one.grants.list("ada").await.unwrap().remove(0);
    assert_eq!((newest.client_name(), newest.client_host()), ("Helper", "assistant.example"));
    assert!(!one.grants.revoke("bob", newest.id()).await.unwrap());
    assert!(one.grants.revoke("ada", newest.id()).await.unwrap());
    assert_eq!(statuses().await, [200, 200, 401, 200]);

    for token in ["unknown", text(&tokens[1], "refresh_token")] {
        assert_eq!(one.at("/oauth/revoke").form(encode(&[("token", token)], &[])).await.status, 200);
    }
    assert_eq!(statuses().await, [200, 401, 401, 200]);

    let waiting = one.code("ada").await;
    let (refreshed, _) = tokio::join!(two.refresh(&tokens[0]), one.grants.revoke_all("ada"));
    assert!(refreshed.status == 400 || two.status(&refreshed.json).await == 401);
    assert_eq!(statuses().await, [401, 401, 401, 200]);
    refused(two.redeem(&waiting, &[]).await, "invalid_grant");
}

#[tokio::test]
async fn the_store_holds_no_part_of_a_token() {
    let server = Server::new().await;
    let code = server.code("ada").await;
    let tokens = server.redeem(&code, &[]).await.json;
    let stored = format!("{:?}", server.store.content.lock().unwrap());
    assert!(stored.contains("Helper"));
    for secret in [&code, text(&tokens, "access_token"), text(&tokens, "refresh_token")] {
        let parts: Vec<_> = secret.split('_').filter(|part| part.len() == 32).collect();
        assert!(parts.len() >= 2 && !parts.iter().any(|part| stored.contains(part)));
    }
}

#[tokio::test]
async fn a_store_that_is_down_signs_nobody_out() {
    let server = Server::new().await;
    let tokens = server.connect("ada").await;
    server.store.is_down.store(true, Ordering::Relaxed);
    assert_eq!([server.status(&tokens).await, server.refresh(&tokens).await.status], [503, 503]);
    assert_eq!(decide(&server.consent_page("ada", &[]), &[]).await.status, 503);
    server.store.is_down.store(false, Ordering::Relaxed);
    assert_eq!(server.status(&server.refresh(&tokens).await.json).await, 200);
}

#[tokio::test]
async fn a_changed_token_neither_works_nor_ends_its_connection() {
    let server = Server::new().await;
    let code = server.code("ada").await;
    let tokens = server.refresh(&server.redeem(&code, &[]).await.json).await.json;
    let next = text(&tokens, "refresh_token").replace("_1_", "_2_");
    for changed in [code.replace("code", "refresh"), code.replace("code", "access"), code.clone(), next] {
        let forged = json!({ "access_token": changed, "refresh_token": changed });
        assert_eq!([server.status(&forged).await, server.refresh(&forged).await.status], [401, 400]);
        server.at("/oauth/revoke").form(encode(&[("token", &changed)], &[])).await;
    }
    let by_another = [("token", text(&tokens, "access_token")), ("client_id", "other")];
    refused(server.at("/oauth/revoke").form(encode(&by_another, &[])).await, "invalid_grant");
    assert_eq!(server.status(&tokens).await, 200);
}

#[tokio::test(start_paused = true)]
async fn a_late_answer_or_a_late_write_signs_nobody_out() {
    let server = Server::new().await;
    let first = server.connect("ada").await;
    let mut latest = server.refresh(&first).await.json;
    let early = server.store.content.lock().unwrap().clone();
    for _ in 0..20 {
        latest = server.refresh(&latest).await.json;
    }
    assert_eq!(server.refresh(&first).await.json["refresh_token"], latest["refresh_token"]);
    assert_eq!(server.status(&first).await, 200);

    for (key, value) in early {
        server.store.put(&key, value, 600 * MINUTE).await.unwrap();
    }
    assert_eq!(server.status(&latest).await, 200);
    advance(61 * MINUTE).await;
    assert_eq!(server.status(&server.refresh(&latest).await.json).await, 200);
}
