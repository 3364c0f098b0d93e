use jiff::{ToSpan, ZonedDateTime};
use serde_json::{Value, json};
use travel::{BookTrip, ChangeBooking, Db, SearchFlights};
use webmcp_axum::testing::{Client, unmounted};
use webmcp_axum::{Status, Upload};

async fn visitor() -> Client {
    let db = Db::open(":memory:").unwrap();
    let mut client = Client::new(travel::router().build_with(travel::settings()).unwrap().with_state(db));
    client.open("/").await;
    client
}

fn search(outbound: i32, back: i32) -> Value {
    let day = |days: i32| ZonedDateTime::now().date().saturating_add(days.days());
    json!({ "from": "Oslo", "to": "VIE", "outbound": day(outbound), "return": day(back) })
}

/// Leaves the visitor on the page of a new booking, and gives its fare for one passenger.
async fn book(client: &mut Client) -> u32 {
    let offers = client.call("search_flights", search(10, 12)).await.output::<SearchFlights>();
    client.open(&offers[0].url).await;
    let passengers = json!([{ "name": "Ann", "born": "1990-05-01" }, { "name": "Bo", "born": "2015-11-30" }]);
    let party =
        json!({ "passengers": passengers, "contact": { "email": "a@example.com" }, "requests": "Aisle" });
    assert_eq!(client.call("book_trip", party).await.status(), Status::AwaitingUser);
    let answer = client.form("book_trip").fill(json!({ "names_checked": true })).submit().await;
    let booking = answer.output::<BookTrip>();
    assert_eq!(client.url(), format!("/bookings/{}", booking.id));
    booking.trip.legs.iter().map(|leg| leg.euros).sum()
}

#[test]
fn agents_are_offered_what_the_snapshot_records() {
    travel::router().manifest().unwrap().assert_snapshot("tests/manifest.json");
    assert_eq!(unmounted(&travel::router()), [""; 0]);
}

#[tokio::test]
async fn a_return_leaves_after_the_outbound_flight_has_landed() {
    let mut client = visitor().await;
    assert_eq!(client.call("search_flights", search(10, 9)).await.error("return").code(), "before_outbound");
    assert_eq!(client.call("search_flights", search(-1, 9)).await.error("outbound").code(), "range");
    let same_day = client.call("search_flights", search(10, 10)).await.output::<SearchFlights>();
    assert!(!same_day.is_empty());
    assert!(same_day.iter().all(|offer| offer.trip.legs[0].arrives < offer.trip.legs[1].departs));
}

#[tokio::test]
async fn a_trip_that_is_not_on_sale_has_no_page() {
    let mut client = visitor().await;
    let day = search(10, 10)["outbound"].as_str().unwrap().to_owned();
    assert_eq!(client.open(&format!("/trips/NL121-{day}")).await, 200);
    for trip in
        ["NL121-2020-01-01".into(), format!("NL999-{day}"), format!("NL121-{day}_NL342-{day}"), "x".into()]
    {
        assert_eq!(client.open(&format!("/trips/{trip}")).await, 404, "{trip}");
    }
}

#[tokio::test]
async fn a_change_keeps_the_rest_and_sets_the_price() {
    let mut client = visitor().await;
    let fare = book(&mut client).await;
    assert_eq!(client.text(".price b"), format!("€{}", fare * 2));
    client.call("change_booking", json!({ "cabin": "business" })).await;
    let party = client.confirm("change_booking").await.output::<ChangeBooking>().party;
    assert_eq!((party.passengers.len(), party.requests.as_deref()), (2, Some("Aisle")));
    assert_eq!(client.text(".price b"), format!("€{}", fare * 4));
}

#[tokio::test]
async fn a_document_belongs_to_one_of_the_bookings_passengers() {
    let mut client = visitor().await;
    book(&mut client).await;
    client.open(&format!("{}/documents", client.url())).await;
    assert_eq!(
        client.call("add_document", json!({ "passenger": "Cy" })).await.error("passenger").code(),
        "choice"
    );
    let scan = Upload::new("bo.pdf", "application/pdf", "%PDF");
    client.form("add_document").fill(json!({ "passenger": "Bo" })).attach("scan", scan).submit().await;
    assert_eq!(client.text(".names"), "Bo: bo.pdf");
}

#[tokio::test]
async fn the_browsers_language_holds_until_the_visitor_picks_one() {
    let mut client = visitor().await;
    client.set_header("accept-language", "de-AT, en;q=0.5");
    client.open("/").await;
    assert_eq!(client.schema("search_flights")["properties"]["from"]["title"], "Von");
    client.open("/language/en").await;
    assert_eq!(client.text("h1"), "Europe, twice a day");
}
