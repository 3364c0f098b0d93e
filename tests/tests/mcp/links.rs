//! Who may use a hand-over's link, for how long, and how many there can be.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::body::Bytes;
use axum::extract::Request;
use axum::http::StatusCode;
use axum::middleware::map_request;
use axum::{BoxError, Router};
use serde_json::json;
use webmcp_axum::{MemoryStore, Settings, Status, Store};

use crate::desk::{self, desk};
use crate::shop::{Log, Shop, assistant, browser, link, mcp, outcome, router};
use crate::wire::Wire;

#[tokio::test(start_paused = true)]
async fn an_expired_link_does_nothing_even_from_an_open_page() {
    let shop = Shop::with(Settings::new(), mcp().expires_after(Duration::from_secs(300)));
    let (mcp, mut client) = (assistant(&shop.app, "/mcp", None), browser(&shop.app, None));
    let [used, late] =
        [link(&mcp, "order", json!({ "count": 1 })).await, link(&mcp, "order", json!({ "count": 2 })).await];
    client.open(&used).await;
    client.form("order").submit().await;
    assert_eq!(client.open(&late).await, 200);
    tokio::time::sleep(Duration::from_secs(600)).await;

    assert!(
        client
            .form("order")
            .submit()
            .await
            .text()
            .starts_with("This link has expired, and nothing was done.")
    );
    assert_eq!(client.open(&late).await, 410);
    assert_eq!(
        [outcome(&mcp, &used).await.status(), outcome(&mcp, &late).await.status()],
        [Status::Ok, Status::Cancelled]
    );
    assert_eq!(shop.log.lines(), ["order 1"]);

    // By then nothing is known of either, so neither is called undone.
    tokio::time::advance(Duration::from_secs(3600)).await;
    assert_eq!(outcome(&mcp, &used).await.status(), Status::Unknown);
}

#[tokio::test]
async fn a_link_opens_only_for_its_visitor() {
    let (app, log) = desk(desk::mcp());
    let assistant = |tenant: &str, user| assistant(&app, &format!("/t/{tenant}/mcp"), Some(user));
    let link = link(&assistant("acme", "bob"), "edit_note", json!({ "id": "1", "title": "Private" })).await;
    for user in ["ada", "eve"] {
        let page = Wire::new(&app, &link).with("cookie", &format!("user={user}"));
        for answer in [page.get().await, page.send("POST", "").await] {
            assert!(answer.status == 403 && !answer.text.contains("Private"), "{user}: {}", answer.text);
        }
    }
    assert_eq!(Wire::new(&app, &link).get().await.header("location"), "/sign-in");
    assert_eq!(Wire::new(&app, &link).token("bob").get().await.status, 303, "a token opens no page");

    let echo = json!({ "hand_over": link.split_once('=').unwrap().1 }).to_string();
    let form = Wire::new(&app, "/t/acme/notes/1").with("content-type", "application/x-www-form-urlencoded");
    let body = serde_urlencoded::to_string([("title", "Hers"), ("_form", &echo)]).unwrap();
    assert_eq!(form.with("cookie", "user=ada").send("POST", body).await.status, 403);

    for other in [assistant("acme", "ada"), assistant("globex", "eve")] {
        assert_eq!(outcome(&other, &link).await.json()["reason"], "not_found");
    }
    assert_eq!(outcome(&assistant("acme", "eve"), &link).await.json()["reason"], "forbidden");
    assert_eq!(outcome(&assistant("acme", "bob"), &link).await.status(), Status::AwaitingUser);
    assert!(log.lines().is_empty());
}

#[tokio::test]
async fn a_layer_that_turns_the_question_away_does_not_make_a_used_link_undone() {
    for (status, reason) in [(429, "rate_limited"), (503, "server_error"), (403, "forbidden")] {
        let (log, is_closed) = (Log::default(), Arc::new(AtomicBool::new(false)));
        let closed = is_closed.clone();
        let gate = map_request(move |request: Request| {
            let refusal = StatusCode::from_u16(status).unwrap();
            std::future::ready(if closed.load(Ordering::Relaxed) { Err(refusal) } else { Ok(request) })
        });
        let routes = router().layer(gate).with_state(log.clone());
        let app: Router = routes.build_with(Settings::new().mcp("/mcp", mcp())).unwrap();
        let (mcp, mut client) = (assistant(&app, "/mcp", None), browser(&app, None));
        let link = link(&mcp, "order", json!({ "count": 1 })).await;
        client.open(&link).await;
        client.form("order").submit().await;
        assert_eq!(log.lines(), ["order 1"]);

        is_closed.store(true, Ordering::Relaxed);
        let answer = outcome(&mcp, &link).await;
        assert_eq!((answer.status(), &answer.json()["reason"]), (Status::Unknown, &json!(reason)));
        assert!(!answer.text().contains("Not done"), "{answer}");
    }
}

#[tokio::test]
async fn a_link_may_be_copied_with_the_punctuation_around_it() {
    let shop = Shop::new();
    let mcp = assistant(&shop.app, "/mcp", None);
    let link = link(&mcp, "order", json!({ "count": 2 })).await;
    for copied in [format!("{link}."), format!("<{link}>"), format!("[here]({link})"), format!(" {link}\n")] {
        assert_eq!(outcome(&mcp, &copied).await.json()["url"], link, "{copied}");
    }
    assert_eq!(browser(&shop.app, None).open(&format!("{link}).")).await, 200);
    assert_eq!(outcome(&mcp, &format!("{link}x")).await.status(), Status::Unknown);
}

#[tokio::test]
async fn a_link_fits_no_other_tool_or_record() {
    let (app, _) = desk(desk::mcp());
    let (mcp, mut client) = (assistant(&app, "/t/acme/mcp", Some("ada")), browser(&app, Some("ada")));
    let link = link(&mcp, "invite", json!({ "team": "a", "email": "x@example.com" })).await;
    let (page, id) = link.split_once('=').unwrap();
    for address in [
        link.replace("/teams/a/", "/teams/b/"),
        link.replace("/teams/a/invite", "/notes/1"),
        format!("{page}={}{}", &id[..16], "0".repeat(32)),
        format!("{page}={}", &id[..16]),
        format!("{page}=%C3%A9"),
        page.into(),
    ] {
        assert_eq!(client.open(&address).await, 410, "{address}");
    }
    assert_eq!(client.open(&link).await, 200);
}

#[tokio::test]
async fn a_guest_who_sends_a_link_to_someone_gets_none_of_their_data() {
    let shop = Shop::new();
    for user in [Some("ada"), None] {
        let (guest, mut customer) = (assistant(&shop.app, "/mcp", None), browser(&shop.app, user));
        let link = link(&guest, "order", json!({ "count": 2 })).await;
        customer.open(&link).await;
        customer.form("order").submit().await;
        let text = "The form was submitted. Only the person who submitted it can see the details.";
        assert_eq!(*outcome(&guest, &link).await.json(), json!({ "status": "ok", "text": text }));
    }
}

#[tokio::test]
async fn a_flood_of_links_locks_nobody_out() {
    let shop = Shop::new();
    let guest = assistant(&shop.app, "/mcp", None);
    let mut links = Vec::new();
    for _ in 0..1100 {
        links.push(link(&guest, "order", json!({ "count": 1 })).await);
    }
    for link in [&links[0], &links[1099]] {
        assert_eq!(browser(&shop.app, None).open(link).await, 200);
    }
    let long = json!({ "count": 1, "note": "x".repeat(17_000) });
    assert_eq!(guest.call("order", long).await.json()["reason"], "too_large");
}

#[tokio::test]
async fn finished_links_make_room_first_and_then_the_callers_own_oldest() {
    let shop = Shop::with(Settings::new(), mcp().guest_hand_overs(2));
    let (guest, mut client) = (assistant(&shop.app, "/mcp", None), browser(&shop.app, Some("ada")));
    let long = async |mcp| link(mcp, "order", json!({ "count": 1, "note": "x".repeat(16_000) })).await;
    let ada = assistant(&shop.app, "/mcp", Some("ada"));
    let (adas, waiting) = (long(&ada).await, long(&guest).await);
    for _ in 0..3 {
        client.open(&long(&guest).await).await;
        assert_eq!(client.form("order").submit().await.status(), Status::Ok);
    }
    long(&guest).await;
    assert_eq!(client.open(&waiting).await, 200);
    long(&guest).await;
    assert_eq!([client.open(&waiting).await, client.open(&adas).await], [410, 200]);
}

#[tokio::test(start_paused = true)]
async fn a_link_is_not_pushed_out_while_forgotten_ones_hold_the_room() {
    let shop = Shop::with(Settings::new(), mcp().guest_hand_overs(3));
    let (guest, mut client) = (assistant(&shop.app, "/mcp", None), browser(&shop.app, None));
    let long = async || link(&guest, "order", json!({ "count": 1, "note": "x".repeat(16_000) })).await;
    for _ in 0..4 {
        tokio::time::advance(Duration::from_secs(25 * 60)).await;
        long().await;
    }
    tokio::time::advance(Duration::from_secs(25 * 60)).await;
    let used = long().await;
    client.open(&used).await;
    client.form("order").submit().await;
    long().await;
    assert_eq!(outcome(&guest, &used).await.status(), Status::Ok);
}

#[tokio::test]
async fn a_flood_of_hand_overs_pushes_no_submission_out() {
    let shop = Shop::with(Settings::new().store(MemoryStore::with_capacity(16 << 10)), mcp());
    let (wire, guest) = (Wire::new(&shop.app, "/mcp"), assistant(&shop.app, "/mcp", None));
    let yes = wire.yes("order", json!({ "count": 2 })).await;
    wire.call(&yes).await;
    let first = link(&guest, "order", json!({ "count": 1 })).await;

    let mut refused = 0;
    for _ in 0..200 {
        refused += usize::from(guest.call("order", json!({ "count": 1 })).await.status() == Status::Failed);
    }
    assert!(refused > 100, "{refused}");
    assert_eq!(wire.call(&yes).await.members()["data"], 1);
    assert_eq!(browser(&shop.app, None).open(&first).await, 200);
    assert_eq!(guest.call_and_accept("order", json!({ "count": 3 })).await.status(), Status::Ok);
    assert_eq!(shop.log.lines(), ["order 2", "order 3"]);
}

#[derive(Clone, Default)]
struct Breakable(MemoryStore, Arc<AtomicBool>);

impl Breakable {
    fn store(&self, key: &str) -> Result<&MemoryStore, BoxError> {
        assert!(key.is_ascii() && key.len() <= 64, "{key}");
        if self.1.load(Ordering::SeqCst) { Err("down".into()) } else { Ok(&self.0) }
    }
}

impl Store for Breakable {
    async fn insert(&self, key: &str, value: Bytes, ttl: Duration) -> Result<bool, BoxError> {
        let store = self.store(key)?;
        store.insert(key, value, ttl).await
    }

    async fn get(&self, key: &str) -> Result<Option<Bytes>, BoxError> {
        let store = self.store(key)?;
        store.get(key).await
    }

    async fn put(&self, key: &str, value: Bytes, ttl: Duration) -> Result<(), BoxError> {
        let store = self.store(key)?;
        store.put(key, value, ttl).await
    }

    async fn remove(&self, key: &str) -> Result<(), BoxError> {
        let store = self.store(key)?;
        store.remove(key).await
    }
}

#[tokio::test]
async fn while_the_store_is_down_nothing_is_written_and_reads_go_on() {
    let store = Breakable::default();
    let shop = Shop::with(Settings::new().store(store.clone()), mcp());
    let (wire, mcp) = (Wire::new(&shop.app, "/mcp"), assistant(&shop.app, "/mcp", Some("ada")));
    let (arguments, mut client) = (json!({ "count": 2 }), browser(&shop.app, Some("ada")));
    let (yes, link) =
        (wire.yes("order", arguments.clone()).await, link(&mcp, "order", arguments.clone()).await);
    client.open(&link).await;

    store.1.store(true, Ordering::SeqCst);
    assert_eq!(mcp.call("search", json!({ "query": "hat" })).await.status(), Status::Ok);
    for answer in [mcp.call("order", &arguments).await, mcp.call_and_accept("order", &arguments).await] {
        assert_eq!((answer.status(), &answer.json()["retry_after"]), (Status::Failed, &json!(5)));
    }
    assert_eq!(wire.call(&yes).await.members()["status"], "unknown", "it may be a repeat");
    assert_eq!(outcome(&mcp, &link).await.status(), Status::Unknown);
    assert_eq!(client.new_tab().open(&link).await, 503);
    assert_eq!(client.form("order").fill(json!({ "count": 7 })).submit().await.status(), Status::Unknown);
    assert!(shop.log.lines().is_empty());

    store.1.store(false, Ordering::SeqCst);
    client.form("order").submit().await;
    assert_eq!(outcome(&mcp, &link).await.json()["text"], "Ordered 7.", "the visitor's typing was kept");
}
