use axum::http::StatusCode;
use serde_json::json;

use crate::*;

const INVITE: &str = "/t/acme/people/invite";

async fn start(tab: &mut Client, email: &str) -> Answer {
    tab.open(INVITE).await;
    tab.call("start_invitation", json!({ "email": email, "name": "New starter" })).await
}

/// Returns the link with which to join.
async fn invite(tab: &mut Client, email: &str) -> String {
    ok(start(tab, email).await);
    ok(confirmed(tab, "finish_invitation", json!({ "role": "member" })).await);
    tab.text(".secret")
}

#[tokio::test]
async fn signing_in_leads_back_to_the_wanted_page_but_never_off_the_site() {
    let app = app();
    let wanted = "/t/acme/tickets?query=a%26b+c&status=open";
    for (start, end) in [(wanted, wanted), ("/sign-in?next=//other.example/t/acme/", "/t/acme/tickets")] {
        let mut tab = Client::new(app.clone());
        tab.open(start).await;
        let wrong = tab.form("sign_in").fill(json!({ "email": ADMIN, "password": "wrong" })).submit().await;
        assert_eq!(wrong.errors()[0].code(), "credentials");
        sign_in(&mut tab, ADMIN).await;
        assert_eq!(tab.url(), end);
    }
}

#[tokio::test]
async fn an_invited_person_joins_once_with_their_role() {
    let app = app();
    let mut admin = visitor(&app, ADMIN).await;
    let link = invite(&mut admin, "new@example.com").await;
    assert!(!ok(admin.call("read_page", json!({})).await).text().contains("/join/"));

    let mut guest = Client::new(app);
    guest.open(&link).await;
    ok(guest.form("accept_invitation").fill(json!({ "password": "a long password" })).submit().await);
    assert_eq!(guest.text(".account span"), "New starter · Acme");
    assert_eq!(guest.open(INVITE).await, StatusCode::FORBIDDEN);
    assert_eq!(guest.open(&link).await, StatusCode::NOT_FOUND);
}

#[tokio::test]
async fn an_address_is_taken_until_its_invitation_is_withdrawn() {
    let mut tab = visitor(&app(), ADMIN).await;
    let mut slow = tab.new_tab();
    ok(start(&mut slow, "new@example.com").await);
    let link = invite(&mut tab, "new@example.com").await;
    let late = confirmed(&mut slow, "finish_invitation", json!({ "role": "admin" })).await;
    assert_eq!(late.errors()[0].code(), "taken");
    for email in ["NEW@example.com", MEMBER] {
        assert_eq!(start(&mut tab, email).await.error("email").code(), "taken");
    }

    ok(confirmed(&mut tab, "withdraw_invitation", json!({ "invitation": "new@example.com" })).await);
    assert_eq!(tab.open(&link).await, StatusCode::NOT_FOUND);
    ok(start(&mut tab, "new@example.com").await);
}

#[tokio::test]
async fn the_second_step_leads_back_to_the_first() {
    let mut tab = visitor(&app(), ADMIN).await;
    tab.open(&format!("{INVITE}/7")).await;
    assert_eq!(tab.url(), INVITE);
}

#[tokio::test]
async fn one_address_can_have_an_account_with_each_tenant() {
    let app = app();
    let link = invite(&mut visitor(&app, ADMIN).await, OUTSIDER).await;
    let mut tab = Client::new(app);
    tab.open(&link).await;
    ok(tab.form("accept_invitation").fill(json!({ "password": "demo-password" })).submit().await);
    for list in ["/t/globex/tickets", "/t/acme/tickets"] {
        ok(tab.form("sign_out").submit().await);
        tab.open(list).await;
        sign_in(&mut tab, OUTSIDER).await;
        assert_eq!(tab.url(), list);
    }
}

#[tokio::test]
async fn a_token_is_shown_once_and_never_to_an_agent() {
    let mut tab = visitor(&app(), MEMBER).await;
    tab.open("/t/acme/tokens").await;
    let answer = ok(confirmed(&mut tab, "create_token", json!({ "name": "Laptop" })).await);
    let secret = tab.text("#token");
    let read = ok(tab.call("read_page", json!({})).await);
    assert!(!format!("{} {} {}", answer.json(), read.json(), tab.context()).contains(&secret));
    tab.open("/t/acme/tokens").await;
    assert!(tab.html().contains("Laptop") && !tab.html().contains(&secret));
}

#[tokio::test]
async fn an_agent_hears_only_of_pages_that_its_visitor_can_open() {
    let app = app();
    let mut guest = Client::new(app.clone());
    guest.open("/sign-in").await;
    assert_eq!(
        guest.context()["pages"],
        json!([{ "route": "/join/{code}", "tools": ["sign_out", "accept_invitation"] }])
    );
    assert!(!guest.html().contains("create_token") && !guest.html().contains("/tickets"));

    for (email, is_admin) in [(MEMBER, false), (ADMIN, true)] {
        let pages = visitor(&app, email).await.context()["pages"].to_string();
        assert!(pages.contains("create_token") && pages.contains("edit_ticket"), "{pages}");
        assert_eq!(pages.contains("start_invitation"), is_admin, "{pages}");
    }
}
