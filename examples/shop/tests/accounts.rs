//! Two accounts in one browser.

use std::num::NonZeroU32;

use axum::Router;
use axum::http::StatusCode;
use serde_json::json;
use shop::Store;
use webmcp_axum::testing::{self, Client};
use webmcp_axum::{Grants, Status};

const FIRST: &str = "demo@example.com";
const SECOND: &str = "second@example.com";

/// The shop has no page for signing up, so the second account is a copy of the first.
fn app(database: &str) -> Router {
    let path = format!("file:{database}?mode=memory&cache=shared");
    let store = Store::open(&path).unwrap();
    let copy = "INSERT INTO users (email, password_hash) SELECT ?, password_hash FROM users";
    rusqlite::Connection::open(&path).unwrap().execute(copy, [SECOND]).unwrap();
    let grants = Grants::new();
    let settings = shop::settings(&grants, "http://localhost").store(testing::store());
    shop::router(store, &grants, NonZeroU32::MAX).build_with(settings).unwrap()
}

async fn sign_in(tab: &mut Client, email: &str) {
    let answer =
        tab.form("login").fill(json!({ "email": email, "password": "linen-and-oak" })).submit().await;
    assert_eq!(answer.status(), Status::Ok, "{answer}");
}

async fn order_a_mug(tab: &mut Client) {
    tab.open("/products/MUG-008").await;
    tab.form("add_to_cart").submit().await;
    tab.open("/checkout").await;
    let address = json!({
        "name": "Front desk", "street": "1 Main Street", "city": "Dover", "postal_code": "19901", "country": "US"
    });
    let order = json!({ "email": FIRST, "address": address, "card_number": "4242 4242 4242 4242" });
    assert_eq!(tab.form("place_order").fill(order).submit().await.status(), Status::Ok);
}

#[tokio::test]
async fn a_second_account_gets_nothing_of_the_first() {
    let mut first = Client::new(app("receipts"));
    let mut second = first.new_tab();
    order_a_mug(&mut first).await;
    first.open("/account").await;
    second.open("/account").await;
    sign_in(&mut first, FIRST).await;
    order_a_mug(&mut first).await;
    for receipt in ["/orders/1", "/orders/2"] {
        assert_eq!(first.open(receipt).await, StatusCode::OK);
    }

    sign_in(&mut second, SECOND).await;
    for receipt in ["/orders/1", "/orders/2"] {
        assert_eq!(second.open(receipt).await, StatusCode::NOT_FOUND);
    }
}

#[tokio::test]
async fn an_old_tab_cannot_delete_the_account_that_signed_in_since() {
    let mut new = Client::new(app("tabs"));
    new.open("/account").await;
    sign_in(&mut new, FIRST).await;
    let mut old = new.new_tab();
    old.open("/account").await;
    new.form("logout").submit().await;
    sign_in(&mut new, SECOND).await;

    assert_eq!(old.call("delete_account", json!({})).await.json()["reason"], "stale");
    assert_eq!(old.form("delete_account").submit().await.json()["reason"], "stale");
    new.open("/account").await;
    assert_eq!(new.context()["state"]["signed_in_as"], SECOND);
}
