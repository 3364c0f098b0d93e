use serde_json::json;

use crate::*;

#[tokio::test]
async fn a_search_filters_and_orders() {
    let mut tab = visitor(&app(), ADMIN).await;
    ok(tab.form("close_tickets").fill(json!({ "tickets": [2] })).submit().await);
    for (filter, expected) in [
        (json!({}), &[2, 1][..]),
        (json!({ "order": "oldest" }), &[1, 2]),
        (json!({ "status": "closed" }), &[2]),
        (json!({ "assignee": 2 }), &[1]),
        (json!({ "assignee": "acme member" }), &[1]),
        (json!({ "assignee": 2, "status": "closed" }), &[]),
        (json!({ "query": "TRAY" }), &[1]),
        (json!({ "query": "%" }), &[]),
    ] {
        assert_eq!(ids(tab.call("search_tickets", &filter).await), expected, "{filter}");
    }
}

#[tokio::test]
async fn paging_and_closing_keep_the_search() {
    let mut tab = visitor(&app(), ADMIN).await;
    for number in 3..20 {
        create_ticket(&mut tab, &format!("Cable {number}")).await;
    }
    tab.open("/t/acme/tickets?query=cable").await;
    assert_eq!(tab.text("a[href='?query=cable&page=2']"), "Next");
    let first = tab.call("search_tickets", json!({ "query": "cable" })).await;
    assert_eq!((&first.json()["data"]["total"], &first.json()["data"]["next_page"]), (&json!(17), &json!(2)));
    assert_eq!(ids(tab.call("search_tickets", json!({ "query": "cable", "page": 2 })).await), [5, 4]);

    tab.open("/t/acme/tickets?query=cable&page=2").await;
    assert_eq!(tab.form("close_tickets").submit().await.error("tickets").code(), "required");
    assert_eq!(tab.html().matches("type=\"checkbox\"").count(), 2);
    ok(tab.form("close_tickets").fill(json!({ "tickets": [4, 5] })).submit().await);
    assert_eq!(tab.url(), "/t/acme/tickets?query=cable&page=2");
    assert_eq!(tab.text("#notice"), "Tickets closed: 2.");
    assert_eq!(tab.text(".list button[disabled]"), "Close the ticked tickets");
}

#[tokio::test]
async fn the_export_follows_the_filters_and_keeps_text_as_text() {
    let mut tab = visitor(&app(), ADMIN).await;
    for title in ["=SUM(A1)", "+SUM", "-SUM", "@SUM", "Sum, \"quoted\""] {
        create_ticket(&mut tab, title).await;
    }
    tab.open("/t/acme/tickets?query=sum&order=oldest").await;
    let export = "/t/acme/tickets/export.csv?query=sum&order=oldest&";
    assert_eq!(tab.text(&format!("a[download][href='{export}']")), "Export CSV");
    tab.open(export).await;
    let file = tab.text("body");
    for row in ["4,'=SUM(A1),open,", "5,'+SUM,", "6,'-SUM,", "7,'@SUM,", r#"8,"Sum, ""quoted""",open,"#] {
        assert!(file.contains(row), "{row} is not in {file}");
    }
    assert!(!file.contains("printer"));
}

#[tokio::test]
async fn the_links_beneath_an_agents_search_lead_on_from_it() {
    let mut tab = visitor(&app(), MEMBER).await;
    for number in 0..31 {
        create_ticket(&mut tab, &format!("Spare {number}")).await;
    }
    tab.open("/t/acme/tickets").await;
    ok(tab.call("search_tickets", json!({ "query": "Spare", "page": 2 })).await);
    let html = tab.html();
    assert!(html.split('<').all(|tag| !tag.contains("_args") || tag.contains("_shown")), "{html}");
    let link =
        |before: &str| html.split(before).nth(1).unwrap().split('"').next().unwrap().replace("&amp;", "&");

    tab.open(&link(r#"rel="next" href=""#)).await;
    assert_eq!(tab.text(".pages span"), "Tickets found: 31 · Page 3 of 3");
    tab.open(&link(r#"download="" href=""#)).await;
    assert_eq!(tab.text("body").matches("Spare").count(), 31);
}

#[tokio::test]
async fn searching_and_sorting_ignore_case_accents_and_spaces() {
    let mut tab = visitor(&app(), ADMIN).await;
    create_ticket(&mut tab, "Écran  cassé").await;
    tab.open("/t/acme/tickets").await;
    for query in ["écran", "ECRAN CASSE", "e\u{301}cran   cassé"] {
        assert_eq!(ids(tab.call("search_tickets", json!({ "query": query })).await), [4], "{query}");
    }
    assert_eq!(ids(tab.call("search_tickets", json!({ "order": "title" })).await), [4, 2, 1]);
}

#[tokio::test]
async fn closing_all_of_the_last_page_shows_the_one_before() {
    let mut tab = visitor(&app(), ADMIN).await;
    for number in 0..15 {
        create_ticket(&mut tab, &format!("Cable {number}")).await;
    }
    tab.open("/t/acme/tickets?status=open&page=2").await;
    ok(tab.form("close_tickets").fill(json!({ "tickets": [1, 2] })).submit().await);
    assert_eq!(tab.text("#notice"), "Tickets closed: 2.");
    assert_eq!(tab.text(".pages"), "Tickets found: 15 · Page 1 of 1");
    assert_eq!(tab.html().matches("type=\"checkbox\"").count(), 15);

    let beyond = tab.call("search_tickets", json!({ "page": 9 })).await;
    assert_eq!(beyond.json()["text"], "Tickets found: 17. This is page 2 of 2.");
    assert_eq!(ids(beyond), [2, 1]);
}
