//! An agent says what it means, and all else stays.

use serde_json::json;
use webmcp_axum::Status;

use super::*;

#[tokio::test]
async fn null_and_omitted_arguments_keep_every_value() {
    let site = Site::new();
    let strict = json!({
        "title": "Bergen", "phone": null, "paid": null, "office": null, "rating": null, "lines": null,
        "custom": { "seats": null, "clear_fields": null }, "clear_fields": null,
    });
    assert_eq!(site.json(strict).await["status"], "ok");
    assert_eq!(site.stored(), invoice_with(|invoice| invoice.title = "Bergen".into()));
}

#[tokio::test]
async fn a_field_is_emptied_by_name_or_with_an_empty_value() {
    let cleared = invoice_with(|invoice| (invoice.phone, invoice.lines) = (None, Vec::new()));
    for arguments in [
        json!({ "clear_fields": ["phone", "lines"] }),
        json!({ "phone": null, "lines": null, "clear_fields": "[\"phone\", \"lines\"]" }),
        json!({ "phone": "", "lines": [] }),
    ] {
        let site = Site::new();
        site.json(arguments).await;
        assert_eq!(site.stored(), cleared);
    }
}

#[tokio::test]
async fn each_item_says_what_happens_to_one_row() {
    let [a, b, c] = invoice().lines.try_into().unwrap();
    let cases = [
        (
            json!([{ "row_number": 2, "quantity": 4 }]),
            vec![a.clone(), Line { quantity: Some(4), ..b.clone() }, c.clone()],
        ),
        (
            json!([{ "row_number": "1", "item": null, "remove_row": false, "move_to": null, "clear_fields": ["tax"] }]),
            vec![Line { tax: None, ..a.clone() }, b.clone(), c.clone()],
        ),
        (json!([{ "row_number": 3, "remove_row": true }]), vec![a.clone(), b.clone()]),
        (json!([{ "row_number": 2, "move_to": 1 }]), vec![b.clone(), a.clone(), c.clone()]),
        (json!([{ "row_number": 1, "move_to": 3 }]), vec![b.clone(), c.clone(), a.clone()]),
        (
            json!([{ "row_number": 1, "move_to": 3 }, { "row_number": 3, "move_to": 1 }]),
            vec![c.clone(), b.clone(), a.clone()],
        ),
        (
            json!([{ "row_number": 1, "remove_row": true }, { "row_number": 3, "move_to": 2 }]),
            vec![c.clone(), b.clone()],
        ),
        (
            json!([{ "row_number": 1, "remove_row": true }, { "row_number": 0, "item": "Drum", "move_to": 1 }]),
            vec![new_line("Drum"), b.clone(), c.clone()],
        ),
        (json!([{ "row_number": 0, "item": "Anvil" }]), vec![a, b, c, new_line("Anvil")]),
    ];
    for (lines, expected) in cases {
        let expected = invoice_with(|invoice| invoice.lines = expected);
        let arguments = json!({ "lines": lines });

        let site = Site::new();
        site.json(arguments.clone()).await;
        assert_eq!(site.stored(), expected, "JSON: {lines}");

        let site = Site::new();
        let mut tab = site.tab().await;
        assert_eq!(tab.call("invoice", &arguments).await.status(), Status::AwaitingUser, "{lines}");
        tab.confirm("invoice").await;
        assert_eq!(site.stored(), expected, "in the tab: {lines}");

        let site = Site::new();
        let mut tab = site.tab().await;
        let link = tab.mcp("/mcp").call("invoice", &arguments).await.json()["url"].clone();
        tab.open(link.as_str().unwrap()).await;
        tab.form("invoice").submit().await;
        assert_eq!(site.stored(), expected, "by a link: {lines}");
    }
}

#[tokio::test]
async fn what_could_mean_two_things_is_refused_with_the_way_to_say_it() {
    let rows = "The rows are: 1 (Anvil, 1, 19), 2 (Bucket, 1), 3 (Chain, 1, 7)";
    let cases = [
        (json!({ "lines": [{}, { "quantity": 4 }] }), "lines", "each item needs row_number"),
        (json!({ "lines": [{ "item": "Anvil" }] }), "lines", rows),
        (json!({ "lines": [null] }), "lines", rows),
        (json!({ "lines": [{ "row_number": 4 }] }), "lines", "has no row with that row_number"),
        (json!({ "lines": [{ "row_number": 0, "remove_row": true }] }), "lines", "has no row"),
        (json!({ "lines": [{ "row_number": 1 }, { "row_number": 1 }] }), "lines", "give each row once"),
        (json!({ "lines": [{ "row_number": 1, "move_to": 0 }] }), "lines", "move_to"),
        (
            json!({ "lines": [{ "row_number": 1, "move_to": 2 }, { "row_number": 3, "move_to": 2 }] }),
            "lines",
            "move_to",
        ),
        (
            json!({ "lines": [{ "row_number": 1, "remove_row": "maybe" }] }),
            "lines[0].remove_row",
            "true or false",
        ),
        (json!({ "phone": "1", "clear_fields": ["phone"] }), "clear_fields", "also given a value"),
        (json!({ "clear_fields": ["fone"] }), "clear_fields", "fone, which is not an argument"),
        (json!({ "clear_fields": ["pin"] }), "clear_fields", "pin, which is not an argument"),
        (json!({ "clear_fields": ["lines[0].tax"] }), "clear_fields", "its own clear_fields"),
        (json!({ "clear_fields": ["title"] }), "title", "is required"),
    ];
    let site = Site::new();
    for (arguments, field, message) in cases {
        let errors = site.json(arguments.clone()).await["errors"].take();
        assert_eq!(
            (errors.as_array().map(Vec::len), &errors[0]["field"]),
            (Some(1), &json!(field)),
            "{arguments}"
        );
        assert!(errors[0]["message"].as_str().unwrap().contains(message), "{arguments}: {errors}");
    }
    assert_eq!(site.stored(), invoice());
}

#[tokio::test]
async fn calls_add_up_over_what_the_visitor_has_typed() {
    let site = Site::new();
    let mut tab = site.tab().await;
    _ = tab.form("invoice").fill(json!({ "lines": [{ "item": "Axe" }, {}, {}] }));
    tab.call("invoice", json!({ "lines": [{ "row_number": 2, "quantity": 4 }] })).await;
    tab.call("invoice", json!({ "lines": [{ "row_number": 3, "move_to": 1 }] })).await;
    let answer = tab.call("invoice", json!({ "title": "Bergen" })).await;
    assert_eq!((&answer.json()["changed"], &answer.json()["dropped"]), (&json!(["title"]), &Value::Null));
    tab.confirm("invoice").await;
    let expected = invoice_with(|invoice| {
        (invoice.title, invoice.lines[0].item, invoice.lines[1].quantity) =
            ("Bergen".into(), Some("Axe".into()), Some(4));
        invoice.lines.rotate_right(1);
    });
    assert_eq!(site.stored(), expected);
}

#[tokio::test]
async fn a_link_says_which_rows_go_and_move() {
    let mut tab = Site::new().tab().await;
    let lines = json!([{ "row_number": 2, "remove_row": true }, { "row_number": 3, "move_to": 1 }]);
    let link = tab.mcp("/mcp").call("invoice", json!({ "lines": lines })).await.json()["url"].clone();
    tab.open(link.as_str().unwrap()).await;
    let notice = tab.text(".webmcp-notice");
    assert!(
        notice.contains("Former Lines 2removed (Bucket")
            && notice.contains("Lines 1moved from place 3 (Chain"),
        "{notice}"
    );
}

#[tokio::test]
async fn the_schema_has_the_arguments_of_an_edit() {
    let schema = Site::new().tab().await.schema("invoice");
    let item = &schema["properties"]["lines"]["items"];
    assert_eq!(schema["properties"]["clear_fields"]["items"]["enum"], json!(["phone", "office", "lines"]));
    assert_eq!(item["properties"]["clear_fields"]["items"]["enum"], json!(["item", "quantity", "tax"]));
    assert_eq!(item["required"], json!(["row_number"]));
    let validator = jsonschema::validator_for(&schema).unwrap();
    assert!(validator.is_valid(
        &json!({ "lines": [{ "row_number": 3, "remove_row": true }, { "row_number": 2, "move_to": 1 }] })
    ));
    assert!(!validator.is_valid(&json!({ "lines": [{}, {}] })));
}
