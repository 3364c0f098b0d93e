use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use axum::extract::Request;
use axum::middleware::map_request;
use jiff::{ToSpan, ZonedDateTime};
use serde_json::{Value, json};
use travel::{BookTrip, ChangeBooking, Db, SearchFlights};
use webmcp_axum::testing::{Client, unmounted};
use webmcp_axum::{Locale, Status, Upload, Visit};

fn app() -> axum::Router {
    travel::router().build_with(travel::settings()).unwrap().with_state(Db::open(":memory:").unwrap())
}

async fn visitor() -> Client {
    let mut client = Client::new(app());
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
    let fare = booking.trip.legs.iter().map(|leg| leg.euros).sum();
    assert_eq!([offers[0].total_euros, booking.total_euros], [fare, fare * 2]);
    fare
}

async fn change_passengers(client: &mut Client, booking: &str, rows: Value) {
    client.open(booking).await;
    client.call("change_booking", json!({ "passengers": rows })).await;
    assert_eq!(client.confirm("change_booking").await.status(), Status::Ok);
}

/// An agent picks the passenger by name, and the visitor adds the file.
async fn upload(client: &mut Client, booking: &str, passenger: &str, file_name: &str) {
    client.open(&format!("{booking}/documents")).await;
    let picked = client.call("add_document", json!({ "passenger": passenger })).await;
    assert_eq!(picked.status(), Status::AwaitingUser, "{picked}");
    let scan = Upload::new(file_name, "application/pdf", "%PDF");
    assert_eq!(client.form("add_document").attach("scan", scan).submit().await.status(), Status::Ok);
}

async fn documents(client: &mut Client, booking: &str) -> Value {
    client.open(&format!("{booking}/documents")).await;
    client.context()["state"].clone()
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
        assert_eq!(client.text("h1"), "Page not found");
    }
}

#[tokio::test]
async fn a_change_keeps_the_rest_and_sets_the_price() {
    let mut client = visitor().await;
    let fare = book(&mut client).await;
    assert_eq!(client.text(".price b"), format!("€{}", fare * 2));
    client.call("change_booking", json!({ "cabin": "business" })).await;
    let booking = client.confirm("change_booking").await.output::<ChangeBooking>();
    assert_eq!(booking.total_euros, fare * 4);
    let party = booking.party;
    assert_eq!((party.passengers.len(), party.requests.as_deref()), (2, Some("Aisle")));
    assert_eq!(client.text(".price b"), format!("€{}", fare * 4));
    assert_eq!(client.text(".saved"), "The booking is changed.");

    let url = client.url().to_owned();
    client.open(&url).await;
    assert!(!client.html().contains("The booking is changed."));
}

/// Saves the booking in a second tab, which leaves this one behind.
async fn save_in_another_tab(client: &Client) {
    let mut tab = client.new_tab();
    tab.open(client.url()).await;
    let saved = tab.form("change_booking").fill(json!({ "requests": "Window" })).submit().await;
    assert_eq!(saved.status(), Status::Ok);
}

#[tokio::test]
async fn an_older_tab_does_not_undo_a_newer_save_unawares() {
    let mut client = visitor().await;
    book(&mut client).await;
    save_in_another_tab(&client).await;
    let answer = client.form("change_booking").fill(json!({ "cabin": "business" })).submit().await;
    assert_eq!(answer.error("").code(), "conflict");
    assert_eq!(client.context()["state"]["requests"], "Window");
    assert_eq!(client.form("change_booking").submit().await.status(), Status::Ok);
    assert_eq!(client.context()["state"]["cabin"], "business");
}

#[tokio::test]
async fn a_booking_from_before_revisions_can_be_changed() {
    let path = format!("{}/travel-{}.sqlite", env!("CARGO_TARGET_TMPDIR"), std::process::id());
    let open = || {
        let app = travel::router().build_with(travel::settings()).unwrap();
        Client::new(app.with_state(Db::open(&path).unwrap()))
    };
    let mut client = open();
    client.open("/").await;
    book(&mut client).await;
    rusqlite::Connection::open(&path).unwrap().execute("ALTER TABLE bookings DROP revision", []).unwrap();

    let mut later = open();
    later.open(client.url()).await;
    assert_eq!(later.context()["state"], client.context()["state"]);
    save_in_another_tab(&later).await;
    std::fs::remove_file(path).unwrap();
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
    client.form("add_document").fill(json!({ "passenger": "2" })).attach("scan", scan).submit().await;
    assert_eq!(client.text(".documents span"), "Bo: bo.pdf");
}

#[tokio::test]
async fn a_document_follows_its_passenger_and_goes_with_them() {
    let mut client = visitor().await;
    book(&mut client).await;
    let url = client.url().to_owned();
    upload(&mut client, &url, "Ann", "ann.pdf").await;
    upload(&mut client, &url, "Bo", "bo.pdf").await;
    let mut old = client.new_tab();
    old.open(client.url()).await;

    change_passengers(&mut client, &url, json!([{ "row_number": 2, "move_to": 1 }])).await;
    client.form("change_booking").fill(json!({ "passengers": [{ "name": "Ann" }, {}] })).submit().await;
    upload(&mut client, &url, "Ann, 2015-11-30", "visa.pdf").await;
    let all = json!([["Ann", "ann.pdf"], ["Ann", "bo.pdf"], ["Ann", "visa.pdf"]]);
    assert_eq!(documents(&mut client, &url).await, all);

    let rows = json!([{ "row_number": 1, "remove_row": true }, { "row_number": 0, "name": "Bo", "born": "2001-02-03" }]);
    change_passengers(&mut client, &url, rows).await;
    assert_eq!(documents(&mut client, &url).await, json!([["Ann", "ann.pdf"]]));
    let scan = Upload::new("late.pdf", "application/pdf", "%PDF");
    let late = old.form("add_document").fill(json!({ "passenger": "2" })).attach("scan", scan).submit().await;
    assert_eq!(late.error("passenger").code(), "choice");
}

#[tokio::test]
async fn an_older_tab_does_not_delete_the_document_that_came_since() {
    let mut client = visitor().await;
    book(&mut client).await;
    let url = client.url().to_owned();
    upload(&mut client, &url, "Bo", "wrong.pdf").await;
    let mut old = client.new_tab();
    old.open(client.url()).await;

    client.call("delete_document", json!({ "document": "Bo: wrong.pdf" })).await;
    assert_eq!(client.confirm("delete_document").await.json()["text"], "The document is deleted.");
    upload(&mut client, &url, "Bo", "right.pdf").await;
    old.form("delete_document").submit().await;
    assert_eq!(old.text(".saved"), "The booking does not have this document.");
    assert_eq!(documents(&mut client, &url).await, json!([["Bo", "right.pdf"]]));
}

#[tokio::test]
async fn documents_from_before_passengers_had_ids_are_all_kept() {
    let path = "file:documents?mode=memory&cache=shared";
    let earlier = rusqlite::Connection::open(path).unwrap();
    let tables = "
        CREATE TABLE bookings (id TEXT PRIMARY KEY, trip TEXT NOT NULL, party TEXT NOT NULL);
        CREATE TABLE documents (booking TEXT NOT NULL REFERENCES bookings, passenger, file_name, content)";
    earlier.execute_batch(tables).unwrap();
    let passengers = ["Ann", "Bo", "Cy", "Cy"].map(|name| json!({ "name": name, "born": "1990-05-01" }));
    let party = json!({ "passengers": passengers, "contact": { "email": "a@example.com" } }).to_string();
    for id in ["a", "b"] {
        earlier.execute(r#"INSERT INTO bookings VALUES (?, '{"legs": []}', ?)"#, [id, &party]).unwrap();
        for name in ["Ann", "Bo", "Cy", "Di"] {
            earlier.execute("INSERT INTO documents VALUES (?, ?, 'id.pdf', x'25')", [id, name]).unwrap();
        }
    }
    let of = |names: &[&str]| Value::from_iter(names.iter().map(|name| json!([name, "id.pdf"])));

    // The second start finds nothing left to do.
    Db::open(path).unwrap();
    let app = travel::router().build_with(travel::settings()).unwrap();
    let mut client = Client::new(app.with_state(Db::open(path).unwrap()));
    let rows = json!([
        { "row_number": 1, "remove_row": true }, { "row_number": 2, "name": "Bob" }, { "row_number": 3, "remove_row": true },
    ]);
    change_passengers(&mut client, "/bookings/a", rows).await;
    assert_eq!(documents(&mut client, "/bookings/a").await, of(&["Bob", "Cy", "Di"]));
    client.call("delete_document", json!({ "document": "Di: id.pdf" })).await;
    client.confirm("delete_document").await;
    assert_eq!(documents(&mut client, "/bookings/a").await, of(&["Bob", "Cy"]));
    assert_eq!(documents(&mut client, "/bookings/b").await, of(&["Ann", "Bo", "Cy", "Di"]));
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

#[tokio::test]
async fn an_agent_changes_the_language_and_the_visitor_stays_on_their_page() {
    let mut client = visitor().await;
    book(&mut client).await;
    let url = client.url().to_owned();
    client.call("set_language", json!({ "language": "de" })).await;
    assert_eq!(client.confirm("set_language").await.status(), Status::Ok);
    assert_eq!((client.url(), &*client.text("h1")), (&*url, "Ihre Buchung"));

    for path in ["/lounge", "/bookings/1", "/bookings/1/documents"] {
        assert_eq!(client.open(path).await, 404);
        assert_eq!(client.text("h1"), "Seite nicht gefunden");
    }
}

/// Visits every page, and makes each kind of mistake as an agent and as a person.
async fn use_everything(client: &mut Client) {
    client.open("/lounge").await;
    client.open("/").await;
    client.call("set_language", json!({ "language": "fr" })).await;
    for arguments in [
        search(10, 9),
        search(-1, 999),
        json!({ "from": "OSL", "to": "OSL", "outbound": "soon", "return": "03/04/2030", "retrun": 1, "pets": 1 }),
        json!({ "from": ["OSL", "VIE"], "to": "LHR", "outbound": "2030-02-30", "return": {} }),
        json!({ "from": "BCN", "to": "OSL", "outbound": search(1, 1)["outbound"] }),
    ] {
        client.call("search_flights", arguments).await;
    }
    let offers = client.call("search_flights", search(10, 12)).await.output::<SearchFlights>();
    client.open(&offers[0].url).await;
    client.form("book_trip").submit().await;
    client.open("/").await;
    book(client).await;

    let wrong =
        [json!({ "name": "A", "born": "1850-01-01", "meal": "fish" }), json!({ "born": "2999-01-01" })];
    for arguments in [
        json!({ "passengers": wrong, "contact": { "email": "a", "phone": "b" }, "requests": "c".repeat(301) }),
        json!({ "passengers": vec![json!({ "name": "Cy", "born": "1990-05-01" }); 7], "contact": 1 }),
        json!({ "passengers": [], "names_checked": true }),
        json!({ "passengers": "Ann", "cabin": 2 }),
        json!({ "cabin": "business" }),
    ] {
        client.call("change_booking", arguments).await;
    }
    client.confirm("change_booking").await;
    save_in_another_tab(client).await;
    client.call("change_booking", json!({ "cabin": "economy" })).await;
    client.form("change_booking").submit().await;

    client.open(&format!("{}/documents", client.url())).await;
    client.call("add_document", json!({ "passenger": "Bo", "scan": "bo.pdf" })).await;
    for scan in [
        Upload::new("bo.txt", "text/plain", "Bo"),
        Upload::new("bo.pdf", "application/pdf", vec![0; 3 << 20]),
        Upload::new("bo.pdf", "application/pdf", "%PDF"),
    ] {
        client.form("add_document").fill(json!({ "passenger": "2" })).attach("scan", scan).submit().await;
    }
    client.schema("delete_document");
    client.form("delete_document").submit().await;
}

#[tokio::test]
async fn every_text_has_a_german_translation() {
    let asked = Arc::new(Mutex::new(BTreeSet::new()));
    let texts = asked.clone();
    let recorder = Locale::new("de", move |text| {
        texts.lock().unwrap().insert(text.to_owned());
        None
    });
    let record = move |mut request: Request| {
        Visit::of(&mut request).locale(recorder.clone());
        async { request }
    };
    use_everything(&mut Client::new(app().layer(map_request(record)))).await;

    let mut missing = asked.lock().unwrap();
    assert!(missing.contains("is required"));
    let translated = include_str!("../src/de.txt").lines().filter_map(|line| Some(line.split_once(" = ")?.0));
    for text in translated.chain(["Ann", "Bo"]) {
        missing.remove(text);
    }
    assert!(missing.is_empty(), "src/de.txt lacks {missing:#?}");
}
