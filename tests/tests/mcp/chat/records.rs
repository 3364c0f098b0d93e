//! What `Settings::on_call` is told.

use webmcp_axum::{Channel, ConfirmedIn, Status};

use super::*;

#[track_caller]
fn only(books: &Books) -> CallRecord {
    let [record] = books.take_records().try_into().unwrap();
    record
}

#[tokio::test]
async fn a_hand_over_is_its_assistants_call_and_has_no_human_only_value() {
    let (app, books) = site();
    let params = json!({ "name": "pay", "arguments": { "id": 7, "reference": "A1" } });
    let asked = client(&app, "ada").call(&params).await;
    let mut person = person(&app, "ada");
    person.open(asked.members()["url"].as_str().unwrap()).await;
    assert!(books.take_records().is_empty());

    person.form("pay").fill(json!({ "card": "4242" })).submit().await;
    let record = only(&books);
    assert_eq!((record.tool, &*record.path, record.channel), ("pay", "/t/acme/invoices/7/pay", Channel::Mcp));
    assert_eq!((record.visitor.as_deref(), record.client.as_deref()), (Some("ada"), Some("test")));
    assert_eq!((record.confirmed_in, record.outcome.text()), (Some(ConfirmedIn::Link), "Saved."));
    assert_eq!(record.arguments.unwrap(), r#"{"reference":"A1"}"#);
    assert!(!record.duration.is_zero());
    assert_eq!(books.runs(), ["pay true"]);
}

#[tokio::test]
async fn each_way_to_confirm_has_one_record_however_often_it_is_sent() {
    let (app, books) = site();
    let ada = client(&app, "ada");
    let yes = ada.yes("edit_invoice", rename()).await;
    tokio::join!(ada.call(&yes), ada.call(&yes));
    assert_eq!(only(&books).confirmed_in, Some(ConfirmedIn::Question));

    let asked = call(&ada, "edit_invoice", rename()).await;
    tokio::join!(answer(&ada, &asked, json!({})), answer(&ada, &asked, json!({})));
    call(&ada, "get_call_outcome", json!({ "url": asked["structuredContent"]["url"] })).await;
    assert_eq!(only(&books).confirmed_in, Some(ConfirmedIn::Card));

    let mut tab = person(&app, "ada");
    tab.open("/t/acme/invoices/1").await;
    tab.call("edit_invoice", json!({ "client": "Globex" })).await;
    tab.confirm("edit_invoice").await;
    let record = only(&books);
    assert_eq!((record.channel, record.confirmed_in), (Channel::WebMcp, Some(ConfirmedIn::Page)));

    tab.open("/t/acme/invoices/1").await;
    tab.form("edit_invoice").submit().await;
    let record = only(&books);
    assert_eq!((record.channel, record.confirmed_in), (Channel::Form, None));

    let (app, books) = site_with(|mcp| mcp.client_approval(true));
    call(&client(&app, "ada"), "edit_invoice", rename()).await;
    assert_eq!(only(&books).confirmed_in, Some(ConfirmedIn::Client));
}

#[tokio::test]
async fn a_refusal_has_a_record_with_its_visitor() {
    let (app, books) = site();
    let ada = client(&app, "ada");
    call(&client(&app, "mallory"), "edit_invoice", rename()).await;
    let record = only(&books);
    assert_eq!((record.visitor.as_deref(), record.outcome.reason()), (Some("mallory"), Some("forbidden")));

    for arguments in [json!({ "id": 1, "client": "" }), json!({ "id": "#1" })] {
        call(&ada, "edit_invoice", arguments).await;
        let record = only(&books);
        assert_eq!((record.visitor.as_deref(), record.outcome.errors().len()), (Some("ada"), 1));
    }
    answer(&ada, &call(&ada, "edit_invoice", rename()).await, json!({ "declined": true })).await;
    assert_eq!(only(&books).outcome.status(), Status::Cancelled);
}

#[tokio::test]
async fn reading_a_page_and_a_panic_have_records_and_a_list_has_none() {
    let (app, books) = site();
    let ada = client(&app, "ada");
    ada.tool("pay").await;
    call(&ada, "read_page", json!({ "url": "/t/acme/invoices/1" })).await;
    let record = only(&books);
    assert_eq!(
        (record.tool, record.visitor.as_deref(), record.outcome.status()),
        ("read_page", Some("ada"), Status::Ok)
    );

    call(&ada, "crash", json!({})).await;
    tokio::task::yield_now().await;
    let record = only(&books);
    assert_eq!((record.tool, record.outcome.status()), ("crash", Status::Unknown));
}
