//! The shop as an agent and a person use it, without a browser or a port.

use std::num::NonZeroU32;

use axum::Router;
use axum::http::StatusCode;
use serde_json::{Value, json};
use shop::Store;
use webmcp_axum::testing::{Answer, Client, store};
use webmcp_axum::{Grants, Status, ToolRouter};

const CARD: &str = "4242 4242 4242 4242";

fn router() -> ToolRouter {
    shop::router(Store::open(":memory:").unwrap(), &Grants::new(), NonZeroU32::MAX)
}

fn limited(calls_per_minute: NonZeroU32) -> Router {
    let grants = Grants::new();
    let settings = shop::settings(&grants, "http://localhost").store(store());
    shop::router(Store::open(":memory:").unwrap(), &grants, calls_per_minute).build_with(settings).unwrap()
}

fn app() -> Router {
    limited(NonZeroU32::MAX)
}

async fn with_cart(app: Router, sku: &str, quantity: u32) -> Client {
    let mut client = Client::new(app);
    client.open(&format!("/products/{sku}")).await;
    let added = client.call("add_to_cart", json!({ "quantity": quantity })).await;
    assert_eq!(added.status(), Status::Ok);
    client
}

async fn order(client: &mut Client, card_number: &str) -> Answer {
    let address = json!({
        "name": "Front desk", "street": "1 Main Street", "city": "Dover", "postal_code": "19901", "country": "US"
    });
    client.open("/checkout").await;
    let filled =
        client.call("place_order", json!({ "email": "orders@example.com", "address": address })).await;
    assert_eq!(filled.status(), Status::AwaitingUser);
    client.form("place_order").fill(json!({ "card_number": card_number })).submit().await
}

async fn sign_in(client: &mut Client, email: &str, password: &str) -> Answer {
    client.open("/account").await;
    client.form("login").fill(json!({ "email": email, "password": password })).submit().await
}

fn data(answer: &Answer) -> &Value {
    &answer.json()["data"]
}

#[test]
fn agents_are_offered_what_the_snapshot_records() {
    let settings = shop::settings(&Grants::new(), "http://localhost").store(store());
    router().manifest_with(&settings).unwrap().assert_snapshot("tests/manifest.json");
}

#[test]
fn the_page_scripts_types_are_current() {
    let (path, types) = ("assets/tools.d.ts", router().manifest().unwrap().typescript());
    if std::env::var("WEBMCP_UPDATE").as_deref() == Ok("1") {
        std::fs::write(path, &types).unwrap();
    }
    assert_eq!(std::fs::read_to_string(path).unwrap(), types, "run the test again with WEBMCP_UPDATE=1");
}

#[test]
fn every_tool_has_a_route() {
    assert_eq!(webmcp_axum::testing::unmounted(&router()), [""; 0]);
}

#[tokio::test]
async fn search_takes_words_in_any_case_and_order() {
    let mut client = Client::new(app());
    client.open("/cart").await;
    for (query, skus) in [
        ("Rugs", &["RUG-114", "RUG-120"][..]),
        ("rug  WOOL", &["RUG-114"]),
        ("rug-114", &["RUG-114"]),
        ("%", &[]),
        ("<b>", &[]),
    ] {
        let answer = client.call("search_products", json!({ "query": query })).await;
        let products = data(&answer)["products"].as_array().unwrap();
        assert_eq!(products.iter().map(|product| &product["sku"]).collect::<Vec<_>>(), skus, "{query}");
    }
    assert_eq!(client.text("h1"), "No products for “<b>”");
}

#[tokio::test]
async fn a_coupon_lowers_the_total_of_one_order() {
    let mut client = with_cart(app(), "MUG-008", 3).await;
    client.open("/cart").await;
    assert_eq!(
        client.tools(),
        ["apply_coupon", "get_cart_summary", "remove_from_cart", "search_products", "set_cart_quantity"]
    );
    let unknown = client.call("apply_coupon", json!({ "code": "FREE" })).await;
    assert_eq!(unknown.error("code").code(), "unknown");
    let applied = client.call("apply_coupon", json!({ "code": "welcome10" })).await;
    assert_eq!(data(&applied)["discount"], "$5.55");

    assert_eq!(data(&order(&mut client, CARD).await)["total"], "$49.95");
    assert_eq!(client.url(), "/orders/1");
    assert_eq!([client.text(".discount dt"), client.text(".discount dd")], ["Coupon WELCOME10", "−$5.55"]);
    assert_eq!(client.context()["state"]["cart"]["discount"], "$0.00");
    client.open("/checkout").await;
    assert!(client.call("place_order", json!({})).await.error("").message().contains("the cart is empty"));
}

#[tokio::test]
async fn a_checkout_orders_only_the_cart_that_it_shows() {
    let mut client = with_cart(app(), "RUG-114", 1).await;
    order(&mut client, "0").await.error("card_number");
    let shown = client.text(".to-pay b");
    let mut tab = client.new_tab();
    tab.open("/products/LMP-203").await;
    tab.call("add_to_cart", json!({ "quantity": 2 })).await;

    let card = json!({ "card_number": CARD });
    assert_eq!(client.form("place_order").fill(&card).submit().await.error("").code(), "conflict");
    let total = client.text(".to-pay b");
    assert_ne!(total, shown);
    assert_eq!(data(&client.form("place_order").fill(&card).submit().await)["total"], total);
}

#[tokio::test]
async fn card_numbers_are_read_as_people_type_them() {
    for (number, status) in [
        ("4242424242424242", Status::Ok),
        ("3782-822463-10005", Status::Ok),
        ("4242 4242 4242 4241", Status::Invalid),
        ("4242 4242 4242 424x", Status::Invalid),
        ("0", Status::Invalid),
    ] {
        let mut client = with_cart(app(), "MUG-008", 1).await;
        assert_eq!(order(&mut client, number).await.status(), status, "{number}");
    }
}

#[tokio::test]
async fn the_last_rugs_are_sold_once() {
    let app = app();
    let mut first = with_cart(app.clone(), "RUG-120", 3).await;
    let mut second = with_cart(app, "RUG-120", 1).await;
    assert_eq!(first.call("add_to_cart", json!({})).await.error("quantity").code(), "stock");
    assert_eq!(order(&mut first, CARD).await.status(), Status::Ok);

    assert_eq!(second.call("add_to_cart", json!({})).await.text(), "Round jute rug is sold out.");
    let late = order(&mut second, CARD).await;
    assert_eq!(late.error("").code(), "cart");
    assert!(late.text().contains("too few are left"));
    assert!(second.text(".webmcp-summary").contains("too few are left"));
    assert!(second.html().contains(r#"value="1 Main Street""#));
    second.open("/products/RUG-120").await;
    assert_eq!(second.tools(), ["search_products"]);
    assert_eq!(second.open("/orders/1").await, StatusCode::NOT_FOUND);
}

#[tokio::test]
async fn signing_in_changes_the_tools_and_keeps_the_cart() {
    let mut client = with_cart(app(), "RUG-114", 1).await;
    for (email, password) in [("demo@example.com", "wrong"), ("other@example.com", "linen-and-oak")] {
        assert_eq!(sign_in(&mut client, email, password).await.errors()[0].code(), "credentials");
    }
    assert_eq!(client.tools(), ["login", "search_products"]);
    assert_eq!(sign_in(&mut client, "Demo@example.com", "linen-and-oak").await.status(), Status::Ok);
    assert_eq!(client.tools(), ["delete_account", "logout", "search_products", "view_order_history"]);

    order(&mut client, CARD).await;
    client.open("/account").await;
    let history = client.call("view_order_history", json!({})).await;
    assert_eq!(data(&history)["orders"][0]["items"], "1 × Kilim wool rug");
}

#[tokio::test]
async fn deleting_the_account_ends_its_other_sessions() {
    let app = app();
    let (mut here, mut there) = (Client::new(app.clone()), Client::new(app));
    sign_in(&mut here, "demo@example.com", "linen-and-oak").await;
    sign_in(&mut there, "demo@example.com", "linen-and-oak").await;

    assert_eq!(here.call("delete_account", json!({})).await.status(), Status::AwaitingUser);
    assert_eq!(here.confirm("delete_account").await.status(), Status::Ok);
    assert_eq!(here.tools(), ["login", "search_products"]);
    assert_eq!(there.call("view_order_history", json!({})).await.json()["reason"], "redirected");
}

#[tokio::test]
async fn only_agents_are_rate_limited() {
    let app = limited(NonZeroU32::MIN);
    let mut client = with_cart(app, "RUG-114", 1).await;
    assert_eq!(client.call("add_to_cart", json!({})).await.json()["reason"], "rate_limited");

    client.open("/").await;
    assert_eq!(client.form("add_to_cart").row("VAS-310").submit().await.status(), Status::Ok);
    assert_eq!(client.text("#cart-count"), "2");
}

#[tokio::test]
async fn an_agent_changes_and_removes_lines_within_the_stock() {
    let mut client = with_cart(app(), "RUG-120", 1).await;
    client.open("/").await;
    client.call("add_to_cart", json!({ "sku": "MUG-008" })).await;
    client.open("/cart").await;

    let too_many = client.call("set_cart_quantity", json!({ "sku": "RUG-120", "quantity": 4 })).await;
    assert_eq!(too_many.error("quantity").code(), "range");
    let changed = client.call("set_cart_quantity", json!({ "sku": "RUG-120", "quantity": 3 })).await;
    assert_eq!(data(&changed)["total"], "$255.50");
    client.call("remove_from_cart", json!({ "sku": "round jute rug" })).await;
    assert_eq!(client.text(".total dd"), "$18.50");

    client.call("set_cart_quantity", json!({ "sku": "MUG-008", "quantity": 30 })).await;
    assert_eq!(client.text(".total dd"), "$555.00");
    client.form("remove_from_cart").submit().await;
    assert_eq!(client.tools(), ["apply_coupon", "get_cart_summary", "search_products"]);
}

#[tokio::test]
async fn an_agent_prepares_signing_out() {
    let mut client = Client::new(app());
    sign_in(&mut client, "demo@example.com", "linen-and-oak").await;
    assert_eq!(client.call("logout", json!({})).await.status(), Status::AwaitingUser);
    assert_eq!(client.confirm("logout").await.status(), Status::Ok);
    assert_eq!(client.tools(), ["login", "search_products"]);
}

#[tokio::test]
async fn a_wrong_address_still_has_the_search_and_the_cart() {
    let mut client = with_cart(app(), "MUG-008", 2).await;
    for path in ["/sale/rugs", "/products/RUG-999", "/orders/7"] {
        assert_eq!(client.open(path).await, StatusCode::NOT_FOUND);
        assert_eq!([client.text("h1"), client.text("#cart-count")], ["Not found", "2"]);
        assert_eq!(client.tools(), ["search_products"]);
    }
}

#[tokio::test]
async fn an_assistant_uses_the_accounts_cart_until_the_account_is_deleted() {
    let mut person = with_cart(app(), "RUG-114", 1).await;
    let guest = person.mcp("/mcp");
    assert_eq!(guest.call("search_products", json!({ "query": "mug" })).await.status(), Status::Ok);
    assert_eq!(guest.call("get_cart_summary", json!({})).await.json()["reason"], "sign_in");

    let connecting = person.connect("/mcp").await;
    person
        .form("login")
        .fill(json!({ "email": "demo@example.com", "password": "linen-and-oak" }))
        .submit()
        .await;
    let assistant = connecting.allow(&mut person).await;
    assert_eq!(assistant.call("add_to_cart", json!({ "sku": "MUG-008" })).await.status(), Status::Ok);
    person.open("/account").await;
    assert_eq!(person.text("#cart-count"), "2");

    person.call("delete_account", json!({})).await;
    assert_eq!(person.confirm("delete_account").await.status(), Status::Ok);
    assert_eq!(
        assistant.call("search_products", json!({ "query": "mug" })).await.json()["reason"],
        "sign_in"
    );
}

#[tokio::test]
async fn a_line_that_another_tab_removed_cannot_be_updated() {
    let mut old = with_cart(app(), "MUG-008", 1).await;
    old.open("/cart").await;
    let mut new = old.new_tab();
    new.open("/cart").await;
    new.form("remove_from_cart").submit().await;

    let answer = old.form("set_cart_quantity").fill(json!({ "quantity": 2 })).submit().await;
    assert_eq!((answer.status(), answer.text()), (Status::Failed, "Speckled mug is not in the cart."));
}

#[tokio::test]
async fn a_guests_order_joins_the_account_that_they_sign_in_to() {
    let app = app();
    let mut stranger = with_cart(app.clone(), "RUG-114", 1).await;
    order(&mut stranger, CARD).await;
    let mut guest = with_cart(app.clone(), "MUG-008", 1).await;
    order(&mut guest, CARD).await;
    sign_in(&mut guest, "demo@example.com", "linen-and-oak").await;
    assert_eq!(guest.text("a[href='/orders/2']"), "Order 2");

    let mut elsewhere = Client::new(app);
    sign_in(&mut elsewhere, "demo@example.com", "linen-and-oak").await;
    assert_eq!(elsewhere.open("/orders/2").await, StatusCode::OK);
    assert_eq!(elsewhere.open("/orders/1").await, StatusCode::NOT_FOUND);
}

#[tokio::test]
async fn a_file_from_before_orders_had_coupons_keeps_its_orders() {
    let path = "file:coupons?mode=memory&cache=shared";
    let open = || {
        let grants = Grants::new();
        let settings = shop::settings(&grants, "http://localhost").store(store());
        shop::router(Store::open(path).unwrap(), &grants, NonZeroU32::MAX).build_with(settings).unwrap()
    };
    let mut before = with_cart(open(), "MUG-008", 1).await;
    sign_in(&mut before, "demo@example.com", "linen-and-oak").await;
    order(&mut before, CARD).await;
    let downgrade = "ALTER TABLE orders DROP coupon; ALTER TABLE orders DROP discount_cents";
    rusqlite::Connection::open(path).unwrap().execute_batch(downgrade).unwrap();

    let mut after = with_cart(open(), "MUG-008", 2).await;
    sign_in(&mut after, "demo@example.com", "linen-and-oak").await;
    after.open("/orders/1").await;
    assert_eq!(after.text(".total dd"), "$18.50");
    after.open("/cart").await;
    after.call("apply_coupon", json!({ "code": "WELCOME10" })).await;
    assert_eq!(data(&order(&mut after, CARD).await)["coupon"], "WELCOME10");
}
