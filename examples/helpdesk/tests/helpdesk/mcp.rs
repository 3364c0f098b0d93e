//! Each tenant's MCP endpoint, with tokens that are made on the site.

use axum::body::Body;
use axum::http::{Request, StatusCode, header};
use serde_json::json;
use tower::ServiceExt;
use webmcp_axum::testing::McpClient;

use crate::*;

const FOR_MEMBERS: [&str; 9] = [
    "add_comment",
    "close_tickets",
    "create_ticket",
    "discard_draft",
    "edit_ticket",
    "export_tickets",
    "get_ticket",
    "read_page",
    "search_tickets",
];

/// A visitor who has made a token, and their client.
struct Assisted {
    tab: Client,
    authorization: String,
    client: McpClient,
}

async fn assisted(app: &Router, email: &str) -> Assisted {
    let mut tab = visitor(app, email).await;
    tab.open(&tab.url().replace("tickets", "tokens")).await;
    let mut client = tab.mcp(tab.text(".secret").strip_prefix(ORIGIN).unwrap());
    ok(tab.form("create_token").fill(json!({ "name": "Laptop" })).submit().await);
    let authorization = format!("Bearer {}", tab.text("#token"));
    client.set_header("authorization", &authorization);
    Assisted { tab, authorization, client }
}

async fn list_status(app: &Router, tenant: &str, authorization: &str) -> StatusCode {
    let request = Request::post(format!("/t/{tenant}/mcp"))
        .header(header::HOST, "localhost")
        .header(header::ACCEPT, "application/json, text/event-stream")
        .header(header::CONTENT_TYPE, "application/json")
        .header(header::AUTHORIZATION, authorization)
        .body(Body::from(r#"{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}"#));
    app.clone().oneshot(request.unwrap()).await.unwrap().status()
}

#[tokio::test]
async fn a_client_does_a_whole_job_in_its_members_name() {
    let Assisted { client, .. } = assisted(&app(), MEMBER).await;
    let ticket = json!({
        "title": "Dock is dead", "category": "hardware", "serial": "DK-7",
        "assignee": "Person 0042", "custom": { "seats": 1 },
    });
    assert_eq!(client.call_and_decline("create_ticket", &ticket).await.status(), Status::Cancelled);
    let created = ok(client.call_and_accept("create_ticket", &ticket).await);
    assert_eq!(created.json()["url"], "http://localhost/t/acme/tickets/4");
    ok(client.call_and_accept("edit_ticket", json!({ "id": 4, "title": "Dock needs replacing" })).await);
    ok(client.call_and_accept("add_comment", json!({ "id": 4, "text": "Ordered", "action": "send" })).await);
    assert_eq!(ids(client.call("search_tickets", json!({ "assignee": "Person 0042" })).await), [4]);
    ok(client.call_and_accept("close_tickets", json!({ "tickets": [4] })).await);

    let read = ok(client.call("get_ticket", json!({ "id": 4 })).await);
    let read = ["/title", "/status", "/opened_by", "/comments/0/text"]
        .map(|path| read.json()["data"].pointer(path).unwrap());
    assert_eq!(read, ["Dock needs replacing", "closed", "Acme member", "Ordered"]);
}

#[tokio::test]
async fn a_token_works_for_its_tenant_until_it_is_revoked() {
    let app = app();
    let Assisted { mut tab, authorization, .. } = assisted(&app, MEMBER).await;
    assert_eq!(list_status(&app, "acme", &authorization).await, StatusCode::OK);
    for (tenant, authorization) in
        [("globex", &*authorization), ("nobody", &authorization), ("acme", "Bearer hd_0"), ("acme", "")]
    {
        assert_eq!(list_status(&app, tenant, authorization).await, StatusCode::UNAUTHORIZED, "{tenant}");
    }
    tab.open("/t/acme/tokens").await;
    ok(tab.form("revoke_token").submit().await);
    assert_eq!(list_status(&app, "acme", &authorization).await, StatusCode::UNAUTHORIZED);
}

#[tokio::test]
async fn a_token_opens_no_page() {
    let app = app();
    let mut tab = Client::new(app.clone());
    tab.set_header("authorization", &assisted(&app, ADMIN).await.authorization);
    for address in ["/t/acme/tokens", "/t/acme/tickets"] {
        tab.open(address).await;
        assert_eq!(tab.text("h1"), "Sign in", "{address}");
    }
}

#[tokio::test]
async fn only_an_admins_client_invites() {
    let app = app();
    let (admin, member) = (assisted(&app, ADMIN).await.client, assisted(&app, MEMBER).await.client);
    assert_eq!(member.tools().await, FOR_MEMBERS);
    assert_eq!(admin.tools().await.len(), FOR_MEMBERS.len() + 2);

    let person = json!({ "email": "new@example.com", "name": "New starter" });
    assert_eq!(member.call("start_invitation", &person).await.json()["reason"], "forbidden");
    let invitation = ok(admin.call("start_invitation", &person).await).json()["data"]["invitation"].clone();
    let role = json!({ "invitation": invitation, "role": "admin" });
    assert_eq!(member.call_and_accept("finish_invitation", &role).await.json()["reason"], "forbidden");
    ok(admin.call_and_accept("finish_invitation", &role).await);
    assert_eq!(admin.call("start_invitation", &person).await.error("email").code(), "taken");
}

#[tokio::test]
async fn a_client_reaches_nothing_of_another_tenant() {
    let Assisted { client, .. } = assisted(&app(), OUTSIDER).await;
    assert_eq!(ids(client.call("search_tickets", json!({})).await), [3]);
    let schema = client.schema("create_ticket").await.to_string();
    assert!(schema.contains("Warehouse") && !schema.contains("seats"), "{schema}");
    for (tool, arguments) in [
        ("get_ticket", json!({ "id": 1 })),
        ("get_ticket", json!({ "id": "../../acme/tickets/1" })),
        ("get_ticket", json!({ "id": 1, "tenant": "acme" })),
        ("edit_ticket", json!({ "id": 1, "title": "Changed" })),
        ("edit_ticket", json!({ "id": 3, "assignee": 2 })),
        ("add_comment", json!({ "id": 1, "text": "Changed", "action": "send" })),
        ("close_tickets", json!({ "tickets": [1] })),
    ] {
        let answer = client.call_and_accept(tool, arguments).await;
        assert!(matches!(answer.status(), Status::Failed | Status::Invalid), "{answer}");
        assert!(!answer.json().to_string().contains("printer"), "{answer}");
    }
}

#[tokio::test]
async fn only_the_tokens_owner_can_finish_what_their_client_prepared() {
    let app = app();
    let Assisted { client, .. } = assisted(&app, MEMBER).await;
    let prepared = client.call("edit_ticket", json!({ "id": 1, "assignee": "Person 0042" })).await;
    assert_eq!(prepared.status(), Status::AwaitingUser);
    let link = prepared.json()["url"].as_str().unwrap();
    for email in [ADMIN, OUTSIDER] {
        assert!(visitor(&app, email).await.open(link).await.is_client_error(), "{email}");
    }

    let mut tab = Client::new(app);
    tab.open(link).await;
    sign_in(&mut tab, MEMBER).await;
    ok(tab.form("edit_ticket").submit().await);
    assert_eq!(tab.text(".facts div:nth-child(2) dd"), "Person 0042");
}

#[tokio::test]
async fn a_member_connects_an_assistant_to_their_own_tenant_alone() {
    let mut tab = visitor(&app(), MEMBER).await;
    drop(tab.connect("/t/globex/mcp").await);
    assert!(!tab.html().contains("Allow"));

    let assistant = tab.connect("/t/acme/mcp").await.allow(&mut tab).await;
    ok(assistant.call("search_tickets", json!({})).await);
    tab.open("/t/acme/tokens").await;
    ok(tab.form("disconnect_assistant").submit().await);
    assert_eq!(assistant.call("search_tickets", json!({})).await.json()["reason"], "sign_in");
}

#[tokio::test]
async fn a_client_reads_pages_and_files_and_its_member_sees_what_it_did() {
    let app = app();
    let mcp = assisted(&app, MEMBER).await.client;
    let export = mcp.call("export_tickets", json!({})).await;
    assert!(export.json()["file"]["text"].as_str().unwrap().contains("id,title,status"));
    assert_eq!(
        mcp.call("read_page", json!({ "url": "/t/acme/people/invite" })).await.json()["reason"],
        "forbidden"
    );
    assert_eq!(mcp.call("get_ticket", json!({ "id": "#9" })).await.error("id").code(), "integer");
    let edit = json!({ "id": 1, "title": "Renamed" });
    let asked = mcp.call("edit_ticket", &edit).await;
    assert!(asked.text().contains("\nTicket: #1 "), "{asked}");
    mcp.call_and_accept("edit_ticket", &edit).await;

    let page = mcp.call("read_page", json!({ "url": "/t/acme/tokens", "query": "assistants did" })).await;
    for line in ["Ticket 1 is saved.", "You confirmed it", "Only an admin can do this.", "export_tickets"] {
        assert!(page.text().contains(line), "{line}: {page}");
    }
}
