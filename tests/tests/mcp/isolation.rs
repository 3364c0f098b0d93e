//! What a client cannot reach.

use serde_json::json;
use webmcp_axum::{Mcp, Settings, Status};

use crate::desk::{self, desk};
use crate::shop::{Like, Shop, assistant};
use crate::wire::Wire;

#[tokio::test]
async fn a_tool_outside_the_set_does_not_exist() {
    let shop = Shop::with(Settings::new(), Mcp::new("http://localhost").tools::<Like>());
    let wire = Wire::new(&shop.app, "/mcp");
    for name in ["give_away", "order", "../give-away", "get_page_context"] {
        assert_eq!(wire.call(&json!({ "name": name })).await.json["error"]["code"], -32602, "{name}");
    }
    assert_eq!(
        wire.request("tools/list", json!({})).await.json["result"]["tools"].as_array().unwrap().len(),
        1
    );
    assert_eq!(Wire::new(&shop.app, "/order/_confirm?call=0").get().await.status, 404);
    assert!(shop.log.lines().is_empty());
}

#[tokio::test]
async fn a_role_neither_sees_nor_calls_a_forbidden_tool() {
    let (app, log) = desk(desk::mcp());
    let [admin, member] = ["ada", "bob"].map(|user| assistant(&app, "/t/acme/mcp", Some(user)));
    assert_eq!(admin.tools().await, ["edit_note", "invite", "label_file", "read_file"]);
    assert_eq!(member.tools().await, ["edit_note", "label_file", "read_file"]);

    let arguments = json!({ "team": "a", "email": "x@example.com" });
    for refused in
        [member.call("invite", &arguments).await, member.call_and_accept("invite", &arguments).await]
    {
        assert_eq!(refused.json()["reason"], "forbidden");
    }
    assert!(log.lines().is_empty());
    assert_eq!(admin.call_and_accept("invite", &arguments).await.status(), Status::Ok);
}

#[tokio::test]
async fn the_tenant_comes_from_the_endpoints_url_alone() {
    let (app, log) = desk(desk::mcp());
    let (own, foreign) =
        (assistant(&app, "/t/acme/mcp", Some("ada")), assistant(&app, "/t/globex/mcp", Some("ada")));
    assert!(foreign.tools().await.is_empty());
    assert_eq!(
        foreign.call_and_accept("edit_note", json!({ "id": "2" })).await.json()["reason"],
        "forbidden"
    );
    assert_eq!(own.call_and_accept("edit_note", json!({ "id": "2" })).await.json()["reason"], "not_found");
    let named = own.call_and_accept("edit_note", json!({ "id": "1", "tenant": "globex" })).await;
    assert_eq!(named.error("tenant").code(), "unknown");
    let climbed = own.call_and_accept("edit_note", json!({ "id": "../../globex/notes/2" })).await;
    assert_eq!(climbed.status(), Status::Failed);
    assert!(log.lines().is_empty());

    own.call_and_accept("edit_note", json!({ "id": 1, "title": "New" })).await;
    assert_eq!(log.lines(), [r#"acme 1: New Some("Grow")"#]);
}

#[tokio::test]
async fn path_parameters_are_required_arguments_and_no_record_is_in_the_list() {
    let mcp = assistant(&desk(desk::mcp()).0, "/t/acme/mcp", Some("ada"));
    let (edit, invite) = (mcp.schema("edit_note").await, mcp.schema("invite").await);
    assert_eq!([&edit["required"], &invite["required"]], [&json!(["id"]), &json!(["team", "email"])]);
    assert_eq!(
        edit["properties"].as_object().unwrap().keys().collect::<Vec<_>>(),
        ["body", "clear_fields", "id", "title"]
    );
    assert_eq!(edit["properties"]["id"]["type"], "string");
    assert!(edit["description"].as_str().unwrap().contains("null keeps its current value, if it has one."));
}

#[tokio::test]
async fn a_path_argument_is_one_segment_of_its_own_route() {
    let (app, log) = desk(desk::mcp());
    let mcp = assistant(&app, "/t/acme/mcp", Some("bob"));
    for tool in ["read_file", "label_file"] {
        for name in [
            "a/b", "%2F", "%2e%2e", "../purge", "x/_check", "_check", "purge", "a?b#c", "\\é\r\n", "{tenant}",
        ] {
            let answer = mcp.call(tool, json!({ "name": name })).await;
            assert_eq!(answer.text(), format!("{tool} of acme: {name}"));
        }
        for (name, code) in [
            (json!(".."), "format"),
            (json!("."), "format"),
            (json!(""), "required"),
            (json!(null), "required"),
            (json!(["a", "b"]), "type"),
        ] {
            assert_eq!(mcp.call(tool, json!({ "name": name })).await.error("name").code(), code, "{name}");
        }
    }
    assert!(log.lines().is_empty());
}
