//! The test client, against a small site with a session, a token and most kinds of form.

use axum::Router;
use axum::extract::{Path, Request};
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::{Next, from_fn};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use maud::{DOCTYPE, Markup, html};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use webmcp_axum::prelude::*;
use webmcp_axum::testing::{Client, unmounted};
use webmcp_axum::{Status, Visit};

/// Find trips.
#[webmcp_tool(read_only, output = Found)]
struct Search {
    query: String,
}

#[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
struct Found {
    query: String,
    id: u64,
}

#[derive(Debug, Choice)]
enum Extra {
    Meal,
    Wifi,
}

#[derive(Debug, Fields)]
struct Passenger {
    name: String,
    #[webmcp(range(max = 120))]
    age: u8,
}

/// Book a trip.
#[webmcp_tool(consequential)]
#[derive(Debug)]
struct Book {
    #[webmcp(choices)]
    port: String,
    #[webmcp(items(min = 1, max = 3))]
    passengers: Vec<Passenger>,
    extras: Vec<Extra>,
    insured: bool,
    #[webmcp(widget = "textarea")]
    notes: Option<String>,
}

/// Sign in.
#[webmcp_tool]
struct Login {
    user: String,
    #[webmcp(widget = "password", length(min = 4))]
    password: String,
}

/// Sign out.
#[webmcp_tool]
struct Logout;

/// Star a trip.
#[webmcp_tool(autosubmit)]
struct Star {
    stars: u8,
}

/// Send a photo.
#[webmcp_tool]
struct SendPhoto {
    caption: String,
    photo: Option<Upload>,
}

/// Pay at the bank.
#[webmcp_tool(autosubmit)]
struct Pay;

/// Nothing routes this.
#[webmcp_tool]
struct Forgotten;

type Home = Page<(Search, Book, Login, Logout, Star, SendPhoto, Pay)>;

fn has_session(headers: &HeaderMap) -> bool {
    headers.get(header::COOKIE).is_some_and(|cookies| cookies.to_str().unwrap().contains("session=1"))
}

async fn home(page: Home, headers: HeaderMap) -> Markup {
    page.describe("Trips by boat.").state(&json!({ "stars": 0 }));
    html! {
        (DOCTYPE)
        head { title { "Ferries" } (page.script()) }
        body {
            (page.form::<Search>()) (page.form::<Book>()) (page.form::<Pay>())
            @if has_session(&headers) { (page.tool::<Logout>()) } @else { (page.form::<Login>()) }
            table { @for (id, label) in [("n1", "North"), ("s2", "South")] {
                tr #(id) { td { (page.form::<Star>().param("id", id).row("trip", id, label)) } }
            } }
            dialog { (page.form::<SendPhoto>()) }
        }
    }
}

async fn hidden(page: Home) -> Markup {
    html! {
        (page.script())
        div hidden { (page.form::<Search>()) }
        fieldset disabled { (page.form::<Book>()) }
        dialog open { (page.tool::<Logout>()) }
        template { (page.form::<Login>()) }
    }
}

async fn without_script(page: Home) -> Markup {
    html! { (page.form::<Search>()) (page.form::<Login>()) (page.tool::<Logout>()) }
}

async fn search(input: Input<Search>) -> Reply<Search> {
    let page = html! { (DOCTYPE) body { h1 { "Trips to " (input.query) } } };
    Reply::new("One trip.").data(&Found { query: input.query.clone(), id: u64::MAX }).page(page)
}

async fn book(input: Input<Book>) -> Reply<Book> {
    let Book { port, passengers, extras, insured, notes } = &*input;
    let names: Vec<_> = passengers.iter().map(|Passenger { name, age }| format!("{name} {age}")).collect();
    Reply::new(format!("{port} {names:?} {extras:?} {insured} {notes:?}"))
}

async fn login(input: Input<Login>) -> impl IntoResponse {
    let reply = Reply::<Login>::new(format!("Hello {} ({}).", input.user, input.password.len()));
    ([(header::SET_COOKIE, "session=1; Path=/; Secure; HttpOnly")], reply.redirect("."))
}

async fn logout(_: Input<Logout>) -> impl IntoResponse {
    ([(header::SET_COOKIE, "session=; Path=/; Max-Age=0")], Reply::<Logout>::new("Bye.").redirect("."))
}

async fn star(Path(id): Path<String>, input: Input<Star>) -> Reply<Star> {
    let row = html! { tr #(id) { td { (input.stars) " stars" } } };
    Reply::new(format!("Starred {id}.")).fragment(row).state(&json!({ "stars": input.stars }))
}

async fn send_photo(input: Input<SendPhoto>) -> Reply<SendPhoto> {
    let photo =
        input.photo.as_ref().map(|photo| (photo.file_name(), photo.content_type(), photo.bytes().len()));
    Reply::new(format!("{} {photo:?}", input.caption))
}

fn router() -> ToolRouter {
    ToolRouter::new()
        .page("/", home)
        .page("/hidden", hidden)
        .page("/without-script", without_script)
        .route("/old", get(async || Redirect::permanent("/")))
        .route("/loop", get(async || Redirect::to("/loop")))
        .tool("/search", search)
        .tool("/book", book)
        .loader(async || Setup::<Book>::new().choices("port", ["Oslo", "Kiel"]))
        .tool("/login", login)
        .tool("/logout", logout)
        .tool("/trips/{id}/star", star)
        .tool("/photo", send_photo)
        .tool("/pay", async |_: Input<Pay>| Reply::<Pay>::new("Go on.").redirect("https://bank.example/pay"))
}

async fn require_token(mut request: Request, next: Next) -> Response {
    Visit::of(&mut request).hidden("token", "s3cret");
    let (parts, body) = request.into_parts();
    let body = axum::body::to_bytes(body, usize::MAX).await.unwrap();
    let has_token =
        body.windows(6).any(|bytes| bytes == b"s3cret") && !parts.headers.contains_key("x-banned");
    if parts.method == "POST" && !has_token {
        return StatusCode::FORBIDDEN.into_response();
    }
    next.run(Request::from_parts(parts, body.into())).await
}

async fn open(address: &str) -> Client {
    let mut client = Client::new(router().build().unwrap().layer(from_fn(require_token)));
    client.open(address).await;
    client
}

#[tokio::test]
async fn opens_a_page_through_redirects_and_reads_its_context() {
    let client = open("/old").await;
    assert_eq!(client.url(), "/");
    assert_eq!(client.tools(), ["book", "login", "pay", "search", "star"]);
    assert_eq!(client.schema("book")["properties"]["port"]["enum"], json!(["Oslo", "Kiel"]));
    let context = client.context();
    assert_eq!((&context["title"], &context["description"]), (&json!("Ferries"), &json!("Trips by boat.")));
    assert_eq!((&context["route"], &context["state"]), (&json!("/"), &json!({ "stars": 0 })));
    assert_eq!(context["pages"][0]["route"], "/hidden");
}

#[tokio::test]
async fn a_tool_in_a_hidden_or_disabled_element_is_not_offered() {
    assert_eq!(open("/hidden").await.tools(), ["logout"]);
    assert_eq!(open("/without-script").await.tools(), ["search"]);
}

#[tokio::test]
async fn a_read_gives_typed_output_and_shows_its_page() {
    let mut client = open("/").await;
    let answer = client.call("search", json!({ "query": "Å & Ø" })).await;
    assert_eq!(answer.output::<Search>(), Found { query: "Å & Ø".into(), id: u64::MAX });
    assert_eq!(client.url(), "/search?query=%C3%85%20%26%20%C3%98");
    assert_eq!(client.text("h1"), "Trips to Å & Ø");
}

fn trip() -> serde_json::Value {
    json!({
        "port": "Kiel", "extras": ["wifi"], "insured": true, "notes": "a\n<b>",
        "passengers": [{ "name": "Ada", "age": 36 }, { "name": "Max", "age": 7 }],
    })
}

const BOOKED: &str = r#"Kiel ["Ada 36", "Max 7"] [Wifi] true Some("a\n<b>")"#;

#[tokio::test]
async fn a_write_waits_for_the_visitor() {
    let mut client = open("/").await;
    assert_eq!(client.call("book", trip()).await.status(), Status::AwaitingUser);
    assert_eq!(client.context()["pending"], json!(["book"]));
    assert_eq!(client.confirm("book").await.text(), BOOKED);
    let context = client.context();
    assert_eq!((&context["pending"], &context["last_call"]["status"]), (&json!([]), &json!("ok")));

    client.call("book", json!({ "port": "Oslo", "passengers": [{ "name": "Bo", "age": 1 }] })).await;
    assert_eq!(client.confirm("book").await.text(), r#"Oslo ["Bo 1"] [] false None"#);
}

#[tokio::test]
async fn a_person_fills_every_kind_of_control() {
    assert_eq!(open("/").await.form("book").fill(trip()).submit().await.text(), BOOKED);
}

#[tokio::test]
async fn agents_and_people_get_the_same_field_errors() {
    let invalid = json!({ "passengers": [{ "name": "Ada", "age": 36 }, { "name": "Max", "age": 200 }] });
    let mut client = open("/").await;
    let called = client.call("book", &invalid).await;
    let submitted = client.form("book").fill(&invalid).submit().await;
    assert_eq!((called.status(), submitted.status()), (Status::Invalid, Status::Invalid));
    assert_eq!(called.errors(), submitted.errors());
    assert_eq!(
        (called.error("port").code(), called.error("passengers[1].age").code()),
        ("required", "range")
    );

    // The form came back with the visitor's values, which an agent's call adds to.
    let corrected = json!({ "passengers": [{}, { "age": 20 }] });
    assert_eq!(client.form("book").fill(corrected).submit().await.errors().len(), 1);
    assert_eq!(client.call("book", json!({ "port": "Oslo" })).await.status(), Status::AwaitingUser);
    assert_eq!(client.confirm("book").await.text(), r#"Oslo ["Ada 36", "Max 20"] [] false None"#);
}

#[tokio::test]
async fn the_visitor_adds_human_only_fields_and_keeps_the_session() {
    let mut client = open("/").await;
    assert_eq!(client.call("login", json!({ "user": "ada" })).await.status(), Status::AwaitingUser);
    assert_eq!(client.confirm("login").await.error("password").code(), "required");
    assert_eq!(client.context()["pending"], json!(["login"]));
    let answer = client.form("login").fill(json!({ "password": "hunter2" })).submit().await;
    assert!(answer.text().starts_with("Hello ada (7)."), "{answer}");
    assert_eq!(client.tools(), ["book", "logout", "pay", "search", "star"]);

    assert_eq!(client.call("logout", ()).await.status(), Status::AwaitingUser);
    assert_eq!(client.confirm("logout").await.status(), Status::Ok);
    assert_eq!(client.tools(), ["book", "login", "pay", "search", "star"]);
}

#[tokio::test]
async fn a_person_gets_the_outcome_after_a_redirect() {
    let mut client = open("/").await;
    let answer = client.form("login").fill(json!({ "user": "ada", "password": "1234" })).submit().await;
    assert_eq!((answer.status(), answer.text(), client.url()), (Status::Ok, "Hello ada (4).", "/"));
}

#[tokio::test]
async fn a_row_is_picked_by_key_or_label_and_its_fragment_is_swapped_in() {
    let mut client = open("/").await;
    let wrong = client.call("star", json!({ "trip": "west", "stars": 1 })).await;
    assert_eq!(wrong.error("trip").message(), "must be one of: n1 (North), s2 (South)");
    assert_eq!(client.call("star", json!({ "trip": "south", "stars": 4 })).await.text(), "Starred s2.");
    assert_eq!(
        (client.text("tr#s2 td"), &client.context()["state"]),
        ("4 stars".into(), &json!({ "stars": 4 }))
    );

    client.open("/").await;
    assert_eq!(
        client.form("star").row("s2").fill(json!({ "stars": 2 })).submit().await.text(),
        "Starred s2."
    );
}

#[tokio::test]
async fn a_person_sends_a_file_or_none() {
    let mut client = open("/").await;
    let photo = Upload::new("bay.png", "image/png", vec![0, 255, 13, 10]);
    let answer =
        client.form("send_photo").fill(json!({ "caption": "Bay" })).attach("photo", photo).submit().await;
    assert_eq!(answer.text(), r#"Bay Some(("bay.png", "image/png", 4))"#);
    client.open("/").await;
    assert_eq!(client.form("send_photo").fill(json!({ "caption": "Bay" })).submit().await.text(), "Bay None");
}

#[tokio::test]
async fn a_redirect_to_another_origin_is_not_followed() {
    let (mut agent, mut person) = (open("/").await, open("/").await);
    assert_eq!(agent.call("pay", ()).await.status(), Status::Ok);
    assert_eq!(person.form("pay").submit().await.status(), Status::Ok);
    assert_eq!([agent.url(), person.url()], ["https://bank.example/pay"; 2]);
}

#[tokio::test]
async fn a_refusal_by_an_outer_layer_has_its_reason() {
    let mut client = open("/").await;
    client.set_header("x-banned", "yes");
    let expected = json!({ "status": "failed", "text": "Not done. The visitor is not allowed to do this.", "reason": "forbidden" });
    assert_eq!(client.call("book", trip()).await.json(), &expected);
    assert_eq!(client.form("book").submit().await.json(), &expected);
}

#[tokio::test]
async fn works_beneath_a_prefix_and_in_a_spawned_task() {
    let mut client = Client::new(Router::new().nest("/t/{tenant}", router().build().unwrap()));
    let visit = tokio::spawn(async move {
        client.open("/t/a b").await;
        client.call("book", trip()).await;
        client.form("book").submit().await
    });
    assert_eq!(visit.await.unwrap().text(), BOOKED);
}

#[test]
fn names_the_tools_that_are_never_mounted() {
    assert_eq!(unmounted(&router()), ["forgotten"]);
}

macro_rules! panics {
    ($($name:ident: $address:literal, |$client:ident| $step:expr, $message:literal;)*) => {$(
        #[tokio::test]
        #[should_panic(expected = $message)]
        async fn $name() {
            let $client = &mut open($address).await;
            _ = $step;
        }
    )*};
}

panics! {
    a_missing_tool_lists_the_offered_ones: "/hidden", |client| client.call("pay", ()).await,
        "the page `/hidden` (200 OK) has no tool `pay`. It offers: `logout`";
    a_hidden_tool_names_what_hides_it: "/", |client| client.call("send_photo", ()).await, "inside a closed dialog";
    a_missing_page_gives_its_status: "/nowhere", |client| client.form("book"), "(404 Not Found) has no form";
    a_call_needs_the_script: "/without-script", |client| client.call("search", ()).await, "lacks `page.script()`";
    a_missing_control_lists_the_others: "/", |client| client.form("login").fill(json!({ "token": "x" })),
        "has no control `token`. Its controls: `user`, `password`";
    a_missing_choice_lists_the_others: "/", |client| client.form("book").fill(json!({ "extras": ["bed"] })),
        "`extras` has no choice `bed`. Its choices: `meal`, `wifi`";
    a_missing_row_lists_the_others: "/", |client| client.form("star").row("w3"), "Its rows: `n1`, `s2`";
    only_a_waiting_call_is_confirmed: "/", |client| client.confirm("book").await, "no call of `book` is waiting";
    missing_data_shows_the_answer: "/", |client| client.call("search", ()).await.output::<Search>(),
        "there is no data: `search` answered `invalid`: Not submitted. query";
    endless_redirects_stop: "/", |client| client.open("/loop").await, "the redirects at `/loop` do not end";
}
