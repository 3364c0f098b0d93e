//! What a person is shown before they agree, and what a model is told of its mistakes.

use super::*;

async fn lines(client: &Wire, arguments: Value) -> Vec<String> {
    let result = call(client, "edit_invoice", arguments).await;
    let lines = card(&result)["summary"].as_array().unwrap_or_else(|| panic!("{result}")).iter();
    lines
        .map(|line| format!("{}: {}", line["label"].as_str().unwrap(), line["text"].as_str().unwrap()))
        .collect()
}

#[tokio::test]
async fn an_edit_shows_only_what_changes() {
    let ada = client(&site().0, "ada");
    let fields = json!({ "id": 1, "client": "Acme", "clear_fields": ["note"] });
    assert_eq!(lines(&ada, fields).await, ["Total: €60", "Id: 1", "Note: Urgent → (empty)"]);

    let removals = json!([{ "row_number": 1, "remove_row": true }, { "row_number": 2, "remove_row": true }]);
    assert_eq!(
        lines(&ada, json!({ "id": 1, "lines": removals })).await,
        ["Total: €30", "Id: 1", "Former Line 1: removed (Tea, 1)", "Former Line 2: removed (Cups, 2)"]
    );
    let rows = json!([{ "row_number": 2, "move_to": 1, "quantity": 5 }, { "row_number": 0, "name": "Jug", "quantity": 1 }]);
    assert_eq!(
        lines(&ada, json!({ "id": 1, "lines": rows })).await[2..],
        [
            "Line 1: moved from place 2 (Cups, 2)",
            "Line 1, Quantity: 2 → 5",
            "Line 2: moved from place 1 (Tea, 1)",
            "Line 4: added",
            "Line 4, Name: Jug",
            "Line 4, Quantity: 1"
        ]
    );
}

#[tokio::test]
async fn the_question_and_the_link_have_the_same_summary_and_the_agent_gets_the_preview() {
    let (app, _) = site();
    let ada = client(&app, "ada");
    let asked = ada.call(&json!({ "name": "edit_invoice", "arguments": rename() })).await.json;
    let message = &asked["result"]["inputRequests"]["confirm"]["params"]["message"];
    assert_eq!(message, "Change an invoice.\n\nTotal: €60\nId: 1\nClient: Acme → Globex");

    let handed = call(&ada, "edit_invoice", rename()).await;
    let preview = json!([{ "label": "Total", "text": "€60" }]);
    assert_eq!(handed["structuredContent"]["preview"], preview);
    assert!(handed["content"][0]["text"].as_str().unwrap().ends_with("\nTotal: €60"));
    let mut tab = person(&app, "ada");
    tab.open(handed["structuredContent"]["url"].as_str().unwrap()).await;
    assert_eq!(tab.text(".webmcp-notice dl"), "Total€60Id1ClientAcme → Globex");

    tab.open("/t/acme/invoices/1").await;
    assert_eq!(tab.call("edit_invoice", json!({ "client": "Globex" })).await.json()["preview"], preview);
    let outcome = json!({ "outcome_of": "edit_invoice" });
    assert_eq!(tab.call("get_page_context", &outcome).await.json()["status"], "awaiting_user");
    tab.confirm("edit_invoice").await;
    assert_eq!(tab.call("get_page_context", &outcome).await.text(), "Saved.");
}

#[tokio::test]
async fn someone_who_may_not_see_the_record_learns_nothing_from_the_summary_or_the_preview() {
    let (app, _) = site();
    let eve = client(&app, "eve");
    assert_eq!(lines(&eve, json!({ "id": 1, "client": "Acme" })).await, ["Id: 1", "Client: Acme"]);
    let removal = json!({ "id": 1, "lines": [{ "row_number": 1, "remove_row": true }] });
    assert_eq!(lines(&eve, removal).await, ["Id: 1", "Former Line 1: removed"]);
    assert_eq!(lines(&eve, json!({ "id": 1, "lines": [] })).await, ["Id: 1", "Lines: (empty)"]);

    let dry_run = |user| {
        Wire::new(&app, "/t/acme/invoices/1/_check")
            .with("cookie", user)
            .with("content-type", "application/json")
    };
    assert!(dry_run("user=eve").send("POST", "{}").await.json["structuredContent"]["preview"].is_null());
    assert!(dry_run("user=ada").send("POST", "{}").await.json["structuredContent"]["preview"].is_array());
}

#[tokio::test]
async fn a_path_argument_has_its_type_and_its_own_error() {
    let ada = client(&site().0, "ada");
    let schema = ada.tool("edit_invoice").await["inputSchema"].take();
    assert_eq!(
        (&schema["properties"]["id"]["type"], &schema["required"]),
        (&json!("integer"), &json!(["id"]))
    );
    assert_eq!(schema["properties"]["id"]["description"], "The invoice's number.");
    assert!(
        schema["description"].as_str().unwrap().ends_with("These are required if they have none: client.")
    );
    let wrong = call(&ada, "edit_invoice", json!({ "id": "#12" })).await["structuredContent"].take();
    assert_eq!(wrong["text"], "Not submitted. id: must be a whole number from 0 to 4294967295.");

    let untyped = call(&client(&site_with(|mcp| mcp).0, "ada"), "edit_invoice", json!({ "id": "#12" })).await;
    let text = "Not done. The server refused /t/acme/invoices/%2312. Check the spelling of: id.";
    assert_eq!(untyped["structuredContent"]["text"], text);
}

#[tokio::test]
async fn an_error_names_the_wrong_item_and_tells_namesakes_apart() {
    let result =
        call(&client(&site().0, "ada"), "tag", json!({ "invoices": [3, 40], "owner": "Sam Lee" })).await;
    assert_eq!(
        result["structuredContent"]["text"],
        "Not submitted. invoices: has “40”, which is not one of the choices. \
         owner: could mean any of Sam Lee (1) – sales, Sam Lee (2) – support."
    );
}
