use bistro::{CheckAvailability, Db, Reserve, SearchMenu};
use serde_json::{Value, json};
use webmcp_axum::Status;
use webmcp_axum::testing::{Client, unmounted};

fn app() -> axum::Router {
    bistro::router().build_with(bistro::settings()).unwrap().with_state(Db::open(":memory:").unwrap())
}

async fn visitor(app: &axum::Router) -> Client {
    let mut client = Client::new(app.clone());
    client.open("/").await;
    client
}

fn reservation(guests: u8) -> Value {
    json!({
        "name": "Book club", "email": "club@example.com", "date": "2099-03-04", "time": "19:30",
        "guests": guests, "seating": "terrace",
    })
}

#[test]
fn agents_see_what_the_snapshot_says() {
    assert!(unmounted(&bistro::router()).is_empty());
    bistro::router().manifest().unwrap().assert_snapshot("tests/manifest.json");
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
async fn a_person_cannot_book_the_past() {
    let mut client = visitor(&app()).await;
    let answer = client
        .form("reserve_table")
        .fill(reservation(2))
        .fill(json!({ "date": "2001-01-01" }))
        .submit()
        .await;
    assert_eq!((answer.errors().len(), answer.error("date").code()), (1, "range"));
}

#[tokio::test(flavor = "multi_thread")]
async fn simultaneous_bookings_cannot_overfill_a_slot() {
    let app = app();
    let book = async || visitor(&app).await.form("reserve_table").fill(reservation(12)).submit().await;
    let answers: [_; 6] = tokio::join!(book(), book(), book(), book(), book(), book()).into();
    let refused: Vec<_> = answers.iter().filter(|answer| answer.status() != Status::Ok).collect();
    assert_eq!(refused.len(), 3);
    assert!(
        refused.iter().all(|answer| answer.error("guests").message() == "only 4 seats left at that time")
    );

    let slot = json!({ "date": "2099-03-04", "time": "19:30" });
    let left = visitor(&app).await.call("check_availability", slot).await;
    assert_eq!(left.output::<CheckAvailability>().seats_left, 4);
}
