use std::time::Duration;

use super::*;

#[tokio::test]
async fn a_card_confirms_its_call_once() {
    let (app, books) = site();
    let ada = client(&app, "ada");
    let asked = call(&ada, "edit_invoice", rename()).await;
    assert!(books.runs().is_empty());

    let (first, second) = tokio::join!(answer(&ada, &asked, json!({})), answer(&ada, &asked, json!({})));
    assert_eq!([&first["text"], &second["text"]], ["Saved.", "Saved."]);
    assert_eq!(answer(&ada, &asked, json!({ "declined": true })).await["status"], "ok");
    let link = &asked["structuredContent"]["url"];
    assert_eq!(
        call(&ada, "get_call_outcome", json!({ "url": link })).await["structuredContent"]["text"],
        "Saved."
    );
    let mut person = person(&app, "ada");
    person.open(link.as_str().unwrap()).await;
    assert!(person.text("main").contains("submitted already"));
    assert_eq!(books.runs(), ["edit_invoice true"]);
}

#[tokio::test]
async fn a_model_cannot_confirm_with_what_it_is_shown() {
    let (app, books) = site();
    let ada = client(&app, "ada");
    let asked = call(&ada, "edit_invoice", rename()).await;
    let (secret, link) =
        (card(&asked)["secret"].as_str().unwrap(), asked["structuredContent"]["url"].as_str().unwrap());
    assert!(!format!("{}{}", asked["content"], asked["structuredContent"]).contains(secret));
    let mut person = person(&app, "ada");
    person.open(link).await;
    assert!(!person.html().contains(secret));

    let other = call(&ada, "edit_invoice", rename()).await;
    for guess in [link.rsplit('=').next().unwrap(), card(&other)["secret"].as_str().unwrap()] {
        for declined in [false, true] {
            assert_eq!(
                answer(&ada, &asked, json!({ "secret": guess, "declined": declined })).await["reason"],
                "forbidden"
            );
        }
    }
    assert_eq!(answer(&client(&app, "eve"), &asked, json!({})).await["reason"], "not_found");
    assert!(books.runs().is_empty());
    assert_eq!(ada.tool("confirm_call").await["_meta"]["ui"]["visibility"], json!(["app"]));
    assert_eq!(answer(&ada, &asked, json!({})).await["status"], "ok");
}

#[tokio::test]
async fn a_client_that_says_it_has_no_apps_gets_no_secret() {
    let ada = client(&site().0, "ada");
    let params = json!({ "name": "edit_invoice", "arguments": rename() });
    let apps = json!({ "extensions": { "io.modelcontextprotocol/ui": { "mimeTypes": ["text/html;profile=mcp-app"] } } });
    assert!(
        card(&ada.request_with(apps, "tools/call", params.clone()).await.json["result"])["secret"]
            .is_string()
    );
    assert!(card(&ada.request_with(json!({}), "tools/call", params).await.json["result"]).is_null());
}

#[tokio::test]
async fn only_a_required_human_only_field_needs_the_link() {
    let (app, books) = site();
    let ada = client(&app, "ada");
    let asked = call(&ada, "pay", json!({ "id": 1, "reference": "A1" })).await;
    assert!(card(&asked)["secret"].is_null() && card(&asked)["summary"].is_array());
    assert_eq!(answer(&ada, &asked, json!({ "secret": "x" })).await["reason"], "forbidden");

    // This tool's file is optional.
    assert_eq!(ada.call(&ada.yes("edit_invoice", rename()).await).await.members()["status"], "ok");
    assert_eq!(books.runs(), ["edit_invoice true"]);
}

#[tokio::test]
async fn a_card_asks_for_the_phrase_and_a_no_is_final() {
    let (app, books) = site();
    let ada = client(&app, "ada");
    let asked = call(&ada, "delete", json!({ "id": 1 })).await;
    assert_eq!(answer(&ada, &asked, json!({ "phrase": "delete" })).await["status"], "failed");
    assert_eq!(answer(&ada, &asked, json!({ "declined": true })).await["status"], "cancelled");
    assert_eq!(answer(&ada, &asked, json!({ "phrase": "delete it" })).await["status"], "cancelled");
    assert!(books.runs().is_empty());

    let asked = call(&ada, "delete", json!({ "id": 1 })).await;
    assert_eq!(answer(&ada, &asked, json!({ "phrase": "delete it" })).await["status"], "ok");
}

#[tokio::test(start_paused = true)]
async fn an_expired_or_used_link_ends_its_card() {
    let (app, books) = site();
    let ada = client(&app, "ada");
    let (used, late) =
        (call(&ada, "edit_invoice", rename()).await, call(&ada, "edit_invoice", rename()).await);
    let mut person = person(&app, "ada");
    person.open(used["structuredContent"]["url"].as_str().unwrap()).await;
    person.form("edit_invoice").submit().await;
    assert_eq!(answer(&ada, &used, json!({})).await["text"], "Saved.");

    tokio::time::advance(Duration::from_secs(16 * 60)).await;
    assert_eq!(answer(&ada, &late, json!({})).await["status"], "cancelled");
    assert_eq!(books.runs(), ["edit_invoice true"]);
}

#[tokio::test]
async fn a_confirmation_does_not_hold_once_the_preview_has_changed() {
    let (app, books) = site();
    let ada = client(&app, "ada");
    let (on_card, yes) =
        (call(&ada, "edit_invoice", rename()).await, ada.yes("edit_invoice", rename()).await);
    books.surcharge.store(5, Ordering::Relaxed);
    assert_eq!(answer(&ada, &on_card, json!({})).await["reason"], "stale");
    assert_eq!(ada.call(&yes).await.members()["reason"], "stale");
    assert!(books.runs().is_empty());
}

#[tokio::test]
async fn only_tools_that_may_ask_have_the_card() {
    let ada = client(&site().0, "ada");
    let uri = ada.tool("edit_invoice").await["_meta"]["ui"]["resourceUri"].take();
    assert!(ada.tool("export").await["_meta"].is_null());
    assert_eq!(ada.legacy("resources/list", json!({})).await.json["result"]["resources"][0]["uri"], uri);
    let read = ada.legacy("resources/read", json!({ "uri": uri })).await.json;
    assert_eq!(read["result"]["contents"][0]["mimeType"], "text/html;profile=mcp-app");
    assert!(ada.legacy("resources/read", json!({ "uri": "file:///x" })).await.json["error"].is_object());
}
