use serde_json::json;

use crate::*;

async fn new_ticket(email: &str) -> Client {
    let mut tab = visitor(&app(), email).await;
    tab.open(&format!("{}/new", tab.url())).await;
    tab
}

/// The open ticket's labels and values.
async fn facts(tab: &mut Client) -> Vec<String> {
    let answer = ok(tab.call("get_ticket", json!({})).await);
    let facts = answer.json()["data"]["facts"].as_array().unwrap();
    facts.iter().map(|it| format!("{}: {}", it["label"], it["value"]).replace('"', "")).collect()
}

#[tokio::test]
async fn an_agent_fills_every_kind_of_field_in_one_call() {
    let mut tab = new_ticket(MEMBER).await;
    let ticket = json!({
        "title": "Calls drop", "category": "software", "vendor": "Microsoft", "product": "Teams",
        "assignee": "Person 4711", "urgent": true, "reason": "Interviews today", "custom": { "seats": 12 },
    });
    assert_eq!(ok(confirmed(&mut tab, "create_ticket", ticket).await).json()["data"]["id"], 4);
    assert_eq!(tab.text(".facts div:nth-child(2) dd"), "Person 4711");
    assert_eq!(
        facts(&mut tab).await,
        ["Category: Software", "Product: Microsoft Teams", "Urgent because: Interviews today", "Seats: 12"]
    );
}

#[tokio::test]
async fn all_errors_come_at_once() {
    let mut tab = new_ticket(MEMBER).await;
    let ticket =
        json!({ "category": "hardware", "assignee": "Acme", "urgent": true, "custom": { "seats": 0 } });
    let by_agent = tab.call("create_ticket", &ticket).await;
    for answer in [by_agent, tab.form("create_ticket").fill(&ticket).submit().await] {
        let codes =
            ["title", "serial", "assignee", "reason", "custom.seats"].map(|it| answer.error(it).code());
        assert_eq!(codes, ["required", "required", "ambiguous", "required", "range"]);
        assert!(answer.error("assignee").message().contains("Acme member (2)"), "{answer}");
    }
}

#[tokio::test]
async fn values_must_fit_the_category_and_the_vendor() {
    let mut tab = new_ticket(MEMBER).await;
    for (ticket, field, words) in [
        (json!({ "category": "other", "serial": "PR-1" }), "serial", "only applies if category is hardware"),
        (json!({ "category": "hardware", "serial": "PR 1?" }), "serial", "letters, digits and hyphens"),
        (json!({ "category": "software", "vendor": "Adobe", "product": "Teams" }), "product", "Photoshop"),
        (json!({ "category": "software", "vendor": "Autodesk" }), "vendor", "Microsoft"),
    ] {
        let answer = tab.call("create_ticket", ticket).await;
        assert!(answer.error(field).message().contains(words), "{answer}");
    }
}

#[tokio::test]
async fn each_tenant_has_its_own_fields_and_products() {
    let seats =
        &new_ticket(MEMBER).await.schema("create_ticket")["properties"]["custom"]["properties"]["seats"];
    assert_eq!((&seats["type"], &seats["minimum"]), (&json!("integer"), &json!(1)));

    let mut tab = new_ticket(OUTSIDER).await;
    assert!(!tab.html().contains("seats") && !tab.html().contains("Adobe"));
    let answer = tab.call("create_ticket", json!({ "title": "Gate", "category": "other" })).await;
    assert_eq!(answer.error("custom.site").code(), "required");
    let ticket = json!({ "title": "Gate", "category": "other", "custom": { "site": "Warehouse" } });
    ok(tab.form("create_ticket").fill(ticket).submit().await);
    assert_eq!(facts(&mut tab).await, ["Category: Other", "Site: Warehouse"]);
}
