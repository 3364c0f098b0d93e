use axum::http::StatusCode;
use serde_json::json;

use crate::*;

const TICKET: &str = "/t/acme/tickets/1";

#[tokio::test]
async fn an_older_tab_sees_the_newer_save_and_keeps_its_typing() {
    let app = app();
    let (mut first, mut second) = (visitor(&app, ADMIN).await, visitor(&app, MEMBER).await);
    first.open(TICKET).await;
    second.open(TICKET).await;
    ok(confirmed(&mut first, "edit_ticket", json!({ "title": "Roller is worn" })).await);

    let answer = second.form("edit_ticket").fill(json!({ "title": "Tray is bent" })).submit().await;
    assert_eq!(answer.errors()[0].code(), "conflict");
    assert_eq!(second.text(".webmcp-saved ul"), "Title: Roller is worn");
    ok(second.form("edit_ticket").submit().await);
    assert_eq!(second.text("h1"), "#1 Tray is bent");
}

#[tokio::test]
async fn an_older_tab_does_not_reopen_a_closed_ticket() {
    let mut list = visitor(&app(), ADMIN).await;
    let mut old = list.new_tab();
    old.open(TICKET).await;
    ok(confirmed(&mut list, "close_tickets", json!({ "tickets": [1] })).await);
    assert_eq!(old.call("edit_ticket", json!({ "title": "Late" })).await.errors()[0].code(), "conflict");
}

#[tokio::test]
async fn an_edit_keeps_changes_or_clears_the_assignee() {
    let mut tab = visitor(&app(), ADMIN).await;
    tab.open(TICKET).await;
    for (edit, assignee) in [
        (json!({ "title": "Roller is worn" }), "Acme member"),
        (json!({ "assignee": 4999 }), "Person 4999"),
        (json!({ "assignee": "person 0042" }), "Person 0042"),
        (json!({ "assignee": "" }), "Nobody"),
    ] {
        ok(confirmed(&mut tab, "edit_ticket", edit).await);
        assert_eq!(tab.text(".facts div:nth-child(2) dd"), assignee);
    }
}

#[tokio::test]
async fn no_page_lists_the_people() {
    let mut tab = visitor(&app(), ADMIN).await;
    for address in ["/t/acme/tickets", "/t/acme/tickets/new", TICKET] {
        tab.open(address).await;
        assert!(!tab.html().contains("Person 0") && tab.html().len() < 20_000, "{address}");
    }
}

#[tokio::test]
async fn a_draft_is_its_authors_until_it_is_sent() {
    let app = app();
    let (mut author, mut reader) = (visitor(&app, ADMIN).await, visitor(&app, MEMBER).await);
    author.open(TICKET).await;
    ok(confirmed(&mut author, "add_comment", json!({ "text": "<b>Soon</b>", "action": "draft" })).await);
    assert_eq!(author.text("textarea"), "<b>Soon</b>");
    reader.open(TICKET).await;
    assert!(!reader.html().contains("Soon"));
    assert!(!ok(reader.call("get_ticket", json!({})).await).text().contains("Soon"));

    ok(confirmed(&mut author, "add_comment", json!({ "action": "send" })).await);
    assert_eq!(author.text("textarea"), "");
    reader.open(TICKET).await;
    assert_eq!(reader.text(".comment:last-of-type .text"), "<b>Soon</b>");
}

#[tokio::test]
async fn users_text_stays_text_in_the_templates() {
    let mut tab = visitor(&app(), ADMIN).await;
    create_ticket(&mut tab, "<i>Fan</i> & \"duct\"").await;
    assert_eq!(tab.text("h1"), "#4 <i>Fan</i> & \"duct\"");
}

#[tokio::test]
async fn a_form_that_comes_back_still_knows_the_visitor() {
    let mut tab = visitor(&app(), MEMBER).await;
    tab.open(TICKET).await;
    assert_eq!(tab.form("add_comment").submit().await.error("text").code(), "required");
    assert_eq!(tab.text(".account span"), "Acme member · Acme");
    assert_eq!(tab.text("main form .muted"), "You are writing as Acme member.");
}

#[tokio::test]
async fn a_wrong_address_gets_a_page_of_the_site() {
    let mut tab = visitor(&app(), MEMBER).await;
    for address in ["/nothing", "/t/acme/nothing", "/t/acme/tickets/99", "/t/acme/tickets/x", "/join/x"] {
        assert_eq!(tab.open(address).await, StatusCode::NOT_FOUND, "{address}");
        assert_eq!(tab.text("h1"), "Not found");
        assert_eq!(tab.tools(), ["sign_out"]);
    }
}

#[tokio::test]
async fn discarding_a_draft_takes_nothing_else() {
    let app = app();
    let (mut author, mut other) = (visitor(&app, MEMBER).await, visitor(&app, ADMIN).await);
    for (tab, text) in [(&mut author, "Mine"), (&mut other, "Theirs")] {
        tab.open(TICKET).await;
        assert!(!tab.tools().contains(&"discard_draft".into()));
        ok(tab.form("add_comment").fill(json!({ "text": text, "action": "draft" })).submit().await);
    }
    let mut old = author.new_tab();
    old.open(TICKET).await;

    assert_eq!(confirmed(&mut author, "discard_draft", json!({})).await.text(), "The draft is discarded.");
    assert!(!author.html().contains("Mine") && author.html().contains("feed roller"));
    old.form("discard_draft").submit().await;
    assert_eq!(old.text("#notice"), "There is no draft to discard.");
    other.open(TICKET).await;
    assert_eq!(other.text("textarea"), "Theirs");
}

#[tokio::test]
async fn a_colleague_is_found_whatever_the_case_accents_and_spaces() {
    let app = app();
    let mut tab = visitor(&app, ADMIN).await;
    for (number, name) in ["Élodie Roux", "Émile Blanc", "Ann  Lee"].into_iter().enumerate() {
        tab.open("/t/acme/people/invite").await;
        ok(tab
            .call("start_invitation", json!({ "email": format!("{number}@example.com"), "name": name }))
            .await);
        ok(confirmed(&mut tab, "finish_invitation", json!({ "role": "member" })).await);
        let mut guest = Client::new(app.clone());
        guest.open(&tab.text(".secret")).await;
        ok(guest.form("accept_invitation").fill(json!({ "password": "a long password" })).submit().await);
    }
    tab.open(TICKET).await;
    for (typed, name) in [("élodie", "Élodie Roux"), ("Ann Lee", "Ann Lee"), ("ÉMILE  BLANC", "Émile Blanc")]
    {
        ok(tab.form("edit_ticket").fill(json!({ "assignee": typed })).submit().await);
        assert_eq!(tab.text(".facts div:nth-child(2) dd"), name);
    }
    // Another spelling may be another person, so it is offered and not picked.
    let answer = tab.call("edit_ticket", json!({ "assignee": "Emile" })).await;
    assert!(answer.error("assignee").message().contains("Émile Blanc"), "{answer}");
}
