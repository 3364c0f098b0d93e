use bistro::{CheckAvailability, Db, Reserve, SearchMenu};
use jiff::{ToSpan, ZonedDateTime};
use serde_json::{Value, json};
use webmcp_axum::Status;
use webmcp_axum::testing::{Answer, Client, unmounted};

const ORIGIN: &str = "http://localhost";

fn app() -> axum::Router {
    bistro::router().build_with(bistro::settings(ORIGIN)).unwrap().with_state(Db::open(":memory:").unwrap())
}

async fn visitor(app: &axum::Router) -> Client {
    let mut client = Client::new(app.clone());
    client.open("/").await;
    client
}

fn in_days(days: i32) -> String {
    ZonedDateTime::now().date().saturating_add(days.days()).to_string()
}

fn reservation(guests: u8) -> Value {
    json!({
        "name": "Book club", "email": "club@example.com", "date": in_days(30), "time": "19:30",
        "guests": guests, "seating": "terrace",
    })
}

async fn book(app: &axum::Router, guests: u8, changes: Value) -> Answer {
    visitor(app).await.form("reserve_table").fill(reservation(guests)).fill(changes).submit().await
}

#[test]
fn agents_see_what_the_snapshot_says() {
    assert!(unmounted(&bistro::router()).is_empty());
    bistro::router().manifest_with(&bistro::settings(ORIGIN)).unwrap().assert_snapshot("tests/manifest.json");
}

#[tokio::test]
async fn an_agent_searches_and_reserves_with_the_visitors_consent() {
    let mut client = visitor(&app()).await;
    assert_eq!(client.tools(), ["check_availability", "reserve_table", "search_menu"]);
    let found = client.call("search_menu", json!({ "course": "main", "max_price": "17,50" })).await;
    let names: Vec<_> = found.output::<SearchMenu>().dishes.into_iter().map(|dish| dish.name).collect();
    assert_eq!(names, ["Squash gratin"]);

    client.open("/").await;
    assert_eq!(client.call("reserve_table", reservation(6)).await.status(), Status::AwaitingUser);
    let booking = client.confirm("reserve_table").await.output::<Reserve>();
    assert_eq!((client.url(), booking.details.guests), (&*format!("/bookings/{}", booking.id), 6));
    assert_eq!(client.tools(), ["check_availability"]);
}

#[tokio::test]
async fn an_mcp_client_reserves_with_a_yes_or_hands_the_form_over() {
    let mut client = Client::new(app());
    let mcp = client.mcp("/mcp");
    assert_eq!(mcp.tools().await, ["check_availability", "read_page", "reserve_table", "search_menu"]);
    assert!(
        mcp.call("read_page", json!({ "url": "/", "query": "hours" }))
            .await
            .text()
            .contains("12:00 to 23:00")
    );
    assert_eq!(
        mcp.call_and_accept("reserve_table", reservation(6)).await.output::<Reserve>().details.guests,
        6
    );
    assert_eq!(mcp.call_and_decline("reserve_table", reservation(1)).await.status(), Status::Cancelled);

    let link = mcp.call("reserve_table", reservation(4)).await.json()["url"].clone();
    client.open(link.as_str().unwrap()).await;
    client.form("reserve_table").fill(json!({ "guests": 5 })).submit().await;
    assert_eq!(client.text("h1"), "Your table is booked");
    let outcome = mcp.call("get_call_outcome", json!({ "url": link })).await;
    let text = "The form was submitted. Only the person who submitted it can see the details.";
    assert_eq!(*outcome.json(), json!({ "status": "ok", "text": text }));

    let left = mcp.call("check_availability", json!({ "date": in_days(30), "time": "19:30" })).await;
    assert_eq!(left.output::<CheckAvailability>().seats_left, 29);
}

#[tokio::test]
async fn tables_are_for_opening_hours_within_a_year() {
    let app = app();
    for (days, time, refused) in [
        (1, "12:00", None),
        (1, "19:07", None),
        (365, "21:30", None),
        (1, "11:59", Some("time")),
        (1, "21:31", Some("time")),
        (-1, "19:30", Some("date")),
        (367, "19:30", Some("date")),
    ] {
        let when = json!({ "date": in_days(days), "time": time });
        let checked = visitor(&app).await.call("check_availability", &when).await;
        for answer in [checked, book(&app, 2, when.clone()).await] {
            let fields: Vec<_> = answer.errors().iter().map(|error| error.field()).collect();
            assert_eq!(fields, refused.as_slice(), "{when}");
            assert_eq!(answer.status() == Status::Ok, refused.is_none(), "{when}");
        }
    }
}

#[tokio::test]
async fn a_half_hour_has_forty_seats() {
    let app = app();
    for (time, guests, refusal) in [
        ("19:30", 12, None),
        ("19:31", 12, None),
        ("19:59", 12, None),
        ("19:45", 5, Some("only 4 seats left at that time")),
        ("19:45", 3, None),
        ("19:30", 2, Some("only 1 seat left at that time")),
        ("19:30", 1, None),
        ("19:58", 1, Some("no seats left at that time")),
        ("19:29", 12, None),
        ("20:00", 12, None),
    ] {
        let answer = book(&app, guests, json!({ "time": time })).await;
        assert_eq!(answer.errors().first().map(|error| error.message()), refusal, "{guests} at {time}");
    }
}

#[tokio::test]
async fn an_agent_hears_of_a_full_slot_before_the_visitor_is_asked() {
    let app = app();
    for _ in 0..3 {
        assert_eq!(book(&app, 12, json!({})).await.status(), Status::Ok);
    }
    let mut client = visitor(&app).await;
    assert_eq!(client.call("reserve_table", reservation(5)).await.error("guests").code(), "full");
    assert_eq!(client.call("reserve_table", reservation(4)).await.status(), Status::AwaitingUser);
}

#[tokio::test]
async fn search_ignores_accents_and_writes_prices_in_full() {
    let mut client = visitor(&app()).await;
    for (search, text) in [
        (json!({ "query": "creme" }), "Found 1 dish."),
        (json!({ "query": "CRE\u{300}ME fraîche" }), "Found 1 dish."),
        (json!({ "query": "sóup comte" }), "Found 1 dish."),
        (json!({ "max_price": 8.5 }), "Found 3 dishes at up to €8.50."),
        (json!({ "max_price": 8.499 }), "Found 1 dish at up to €8.49."),
        (
            json!({ "max_price": "9".repeat(28) }),
            &format!("Found 12 dishes at up to €{}.00.", "9".repeat(28)),
        ),
    ] {
        client.call("search_menu", &search).await;
        assert_eq!(client.text(".count"), text, "{search}");
    }
}

#[tokio::test]
async fn a_wrong_address_has_a_page_of_the_site() {
    let mut client = Client::new(app());
    for (path, heading) in [("/wine/list", "Page not found"), ("/bookings/1", "No such booking")] {
        assert_eq!(client.open(path).await, 404);
        assert_eq!([client.text(".brand"), client.text("h1")], ["The Copper Pot", heading]);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn simultaneous_bookings_cannot_overfill_a_slot() {
    let app = app();
    let book = async || book(&app, 12, json!({})).await;
    let answers: [_; 6] = tokio::join!(book(), book(), book(), book(), book(), book()).into();
    let refused: Vec<_> = answers.iter().filter(|answer| answer.status() != Status::Ok).collect();
    assert_eq!(refused.len(), 3);
    assert!(
        refused.iter().all(|answer| answer.error("guests").message() == "only 4 seats left at that time")
    );

    let slot = json!({ "date": in_days(30), "time": "19:30" });
    let left = visitor(&app).await.call("check_availability", slot).await;
    assert_eq!(left.output::<CheckAvailability>().seats_left, 4);
}

#[tokio::test]
async fn a_phone_number_is_kept_as_people_write_it() {
    let app = app();
    for phone in ["(+44) 20 7946 0123", "030/1234567", "202.555.0100", "+44 (0)20 7946 0123 ext. 12"] {
        let mut client = visitor(&app).await;
        client.form("reserve_table").fill(reservation(1)).fill(json!({ "phone": phone })).submit().await;
        assert_eq!(client.text(".booking dd:last-child"), phone);
    }
    assert_eq!(book(&app, 1, json!({ "phone": "call me" })).await.error("phone").code(), "phone");
}

#[tokio::test]
async fn search_finds_the_menus_headings_and_tags() {
    let mut client = visitor(&app()).await;
    for (query, count) in
        [("vegetarian", 7), ("dessert", 3), ("Starters", 4), ("vegetarian main", 2), ("tart", 1)]
    {
        let found = client.call("search_menu", json!({ "query": query })).await;
        assert_eq!(found.output::<SearchMenu>().dishes.len(), count, "{query}");
    }
}

#[tokio::test]
async fn the_forms_address_leads_to_the_form() {
    let mut client = Client::new(app());
    assert_eq!(client.open("/reserve").await, 200);
    assert_eq!(client.text("#reserve"), "Reserve a table");
}

#[tokio::test]
async fn a_database_failure_has_a_page_of_the_site() {
    let path = "file:broken?mode=memory&cache=shared";
    let app =
        bistro::router().build_with(bistro::settings(ORIGIN)).unwrap().with_state(Db::open(path).unwrap());
    rusqlite::Connection::open(path)
        .unwrap()
        .execute_batch("DROP TABLE dishes; DROP TABLE bookings")
        .unwrap();
    let assert_broken = |client: &Client| {
        assert_eq!([client.text(".brand"), client.text("h1")], ["The Copper Pot", "Something went wrong"]);
    };

    let mut client = visitor(&app).await;
    assert_eq!(client.call("search_menu", json!({})).await.json()["reason"], "server_error");
    client.form("reserve_table").fill(reservation(2)).submit().await;
    assert_broken(&client);
    for path in ["/menu", "/bookings/1", &format!("/availability?date={}&time=19:30", in_days(1))] {
        assert_eq!(client.open(path).await, 500);
        assert_broken(&client);
    }
}
