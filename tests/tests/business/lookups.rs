use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::middleware::map_request;
use serde_json::{Value, json};
use webmcp_axum::prelude::*;
use webmcp_axum::{Locale, Search, Status, Visit};

use super::*;

/// Assign the ticket.
#[webmcp_tool(autosubmit)]
#[derive(Clone)]
struct Assign {
    #[webmcp(length(min = 2))]
    title: String,
    #[webmcp(lookup)]
    assignee: Option<u32>,
    #[webmcp(lookup, items(max = 200))]
    watchers: Vec<u32>,
}

#[derive(Clone)]
struct Desk {
    people: Arc<Mutex<Vec<(u32, String)>>>,
    ticket: Arc<Mutex<Assign>>,
    searches: Arc<AtomicUsize>,
}

impl Desk {
    fn with(count: u32) -> Self {
        let named = ["Ada Lovelace", "Sam Lee", "Sam Lee", "Sam Leeson", "<b>Eve</b>", "1"].map(String::from);
        let people = (1..).zip(named.into_iter().chain((7..=count).map(|id| format!("Person {id}"))));
        let ticket = Assign { title: "Printer".into(), assignee: None, watchers: Vec::new() };
        Self {
            people: Arc::new(Mutex::new(people.collect())),
            ticket: Arc::new(Mutex::new(ticket)),
            searches: Arc::default(),
        }
    }

    fn routes(&self) -> ToolRouter {
        let routes = ToolRouter::new().page("/{tenant}", form_page::<Assign>).tool("/{tenant}", assign);
        routes.loader(load).lookup("assignee", find).lookup("watchers", find).with_state(self.clone())
    }

    fn app(&self) -> Router {
        self.routes().build().unwrap()
    }

    fn assignee(&self) -> Option<u32> {
        self.ticket.lock().unwrap().assignee
    }
}

async fn find(
    State(desk): State<Desk>,
    Path(tenant): Path<String>,
    search: Search,
) -> Result<Vec<(u32, String)>, StatusCode> {
    desk.searches.fetch_add(1, Ordering::Relaxed);
    if search.text() == "break" {
        return Err(StatusCode::INTERNAL_SERVER_ERROR);
    }
    let is_wanted = |(id, name): &&(u32, String)| match search.value() {
        Some(value) => *id == value.parse::<u32>().unwrap(),
        None => name.to_lowercase().contains(&search.text().to_lowercase()),
    };
    let people = desk.people.lock().unwrap();
    Ok(people.iter().filter(|_| tenant == "acme").filter(is_wanted).take(search.limit()).cloned().collect())
}

async fn load(State(desk): State<Desk>, Path(tenant): Path<String>) -> Result<Setup<Assign>, StatusCode> {
    if tenant == "closed" {
        return Err(StatusCode::FORBIDDEN);
    }
    Ok(Setup::new().stored(&desk.ticket.lock().unwrap()))
}

async fn assign(State(desk): State<Desk>, input: Input<Assign>) -> Reply<Assign> {
    *desk.ticket.lock().unwrap() = input.into_inner();
    Reply::new("Assigned.")
}

async fn suggestions(app: &Router, address: &str) -> (StatusCode, Value) {
    let response = post(app, address, "").await;
    (response.status(), serde_json::from_str(&text(response).await).unwrap_or_default())
}

#[tokio::test]
async fn a_person_or_an_agent_gives_a_value_or_a_name() {
    let named = [
        ("Ada Lovelace", 1),
        ("  ada   LOVELACE ", 1),
        ("lovelace", 1),
        ("2", 2),
        ("Sam Lee (3)", 3),
        ("Sam Leeson", 4),
        ("<b>Eve</b>", 5),
        ("Person 77", 77),
    ];
    for (text, id) in named {
        let desk = Desk::with(5000);
        let answer = open(&desk.app(), "/acme").await.call("assign", json!({ "assignee": text })).await;
        assert_eq!(desk.assignee(), Some(id), "{text}: {answer}");

        let desk = Desk::with(5000);
        let mut client = open(&desk.app(), "/acme").await;
        let answer = client.form("assign").fill(json!({ "assignee": text })).submit().await;
        assert_eq!(desk.assignee(), Some(id), "{text}: {answer}");
    }
}

#[tokio::test]
async fn a_text_that_names_no_single_record_is_an_error_among_the_others() {
    let desk = Desk::with(5000);
    let mut client = open(&desk.app(), "/acme").await;
    let refused = [
        ("Sam Lee", "ambiguous", "could mean any of Sam Lee (2), Sam Lee (3)"),
        ("Love", "choice", "has no exact match; the nearest is Ada Lovelace (1)"),
        ("Grace", "choice", "matches nothing"),
        ("Ada Lovelace (2)", "choice", "matches nothing"),
        ("99999999999", "choice", "matches nothing"),
        (&"a".repeat(400), "choice", "matches nothing"),
    ];
    for (text, code, message) in refused {
        let answer = client.call("assign", json!({ "title": "x", "assignee": text })).await;
        assert_eq!((answer.error("assignee").code(), answer.error("assignee").message()), (code, message));
        assert_eq!(answer.error("title").code(), "length");
    }
    let answer = client.call("assign", json!({ "assignee": "Sam Lee" })).await;
    assert_eq!(answer.json()["errors"][0]["allowed"], json!(["2", "3"]));
    let answer = client.call("assign", json!({ "assignee": "person" })).await;
    assert!(answer.error("assignee").message().starts_with("has many matches, such as Person 7 (7)"));
    assert_eq!(desk.assignee(), None);
}

#[tokio::test]
async fn a_number_is_a_value_from_an_agent_but_may_be_a_label_from_a_person() {
    let desk = Desk::with(6);
    let mut client = open(&desk.app(), "/acme").await;
    let answer = client.form("assign").fill(json!({ "assignee": "1" })).submit().await;
    assert_eq!(answer.error("assignee").message(), "could mean any of Ada Lovelace (1), 1 (6)");
    open(&desk.app(), "/acme").await.call("assign", json!({ "assignee": 1 })).await;
    assert_eq!(desk.assignee(), Some(1));
}

#[tokio::test]
async fn without_script_the_form_comes_back_with_the_matches_to_pick_from() {
    let desk = Desk::with(20);
    let mut client = open(&desk.app(), "/acme").await;
    client.form("assign").fill(json!({ "assignee": "sam lee" })).submit().await;
    let html = client.html();
    assert_eq!(attribute(&html, "[name=assignee]", "value").unwrap(), "sam lee");
    assert_eq!(attribute(&html, "[name=assignee]", "list"), attribute(&html, "datalist", "id"));
    let offer = attribute(&html, "datalist option:last-child", "value").unwrap();
    client.form("assign").fill(json!({ "assignee": offer })).submit().await;
    assert_eq!(desk.assignee(), Some(3));
}

#[tokio::test]
async fn the_page_and_the_number_of_searches_do_not_grow_with_the_records() {
    let mut costs = Vec::new();
    for count in [20, 50_000] {
        let desk = Desk::with(count);
        desk.ticket.lock().unwrap().assignee = Some(3);
        let mut client = open(&desk.app(), "/acme").await;
        let size = client.html().len();
        assert_eq!(attribute(&client.html(), "[name=assignee]", "value").unwrap(), "Sam Lee (3)");
        assert_eq!(client.schema("assign")["properties"]["assignee"].get("enum"), None);
        client.call("assign", json!({ "assignee": "Ada Lovelace" })).await;
        costs.push((size, desk.searches.load(Ordering::Relaxed), desk.assignee()));
    }
    assert_eq!(costs[0], costs[1]);
    assert_eq!(costs[0].2, Some(1));
}

#[tokio::test]
async fn a_stored_record_stays_although_it_cannot_be_found_any_more() {
    let desk = Desk::with(20);
    desk.ticket.lock().unwrap().assignee = Some(900);
    let mut client = open(&desk.app(), "/acme").await;
    let answer = client.form("assign").fill(json!({ "title": "By hand" })).submit().await;
    assert_eq!((answer.status(), desk.assignee()), (Status::Ok, Some(900)));
    let mut client = open(&desk.app(), "/acme").await;
    let answer = client.call("assign", json!({ "title": "By an agent" })).await;
    assert_eq!((answer.status(), desk.assignee()), (Status::Ok, Some(900)));
    let mut client = open(&desk.app(), "/acme").await;
    assert_eq!(client.call("assign", json!({ "assignee": 901 })).await.error("assignee").code(), "choice");
    client.call("assign", json!({ "clear_fields": ["assignee"] })).await;
    assert_eq!(desk.assignee(), None);
}

#[tokio::test]
async fn a_list_takes_each_record_once_and_a_bounded_number_of_new_ones() {
    let desk = Desk::with(500);
    let mut client = open(&desk.app(), "/acme").await;
    let answer = client.call("assign", json!({ "watchers": [1, "Ada Lovelace"] })).await;
    assert_eq!(answer.status(), Status::Invalid);
    let answer = client.call("assign", json!({ "watchers": (7..157).collect::<Vec<_>>() })).await;
    assert_eq!(answer.error("watchers[100]").code(), "items");
    client.call("assign", json!({ "watchers": ["lovelace", 3] })).await;
    assert_eq!(desk.ticket.lock().unwrap().watchers, [1, 3]);
    let html = open(&desk.app(), "/acme").await.html();
    assert_eq!(attribute(&html, "[name='watchers[0]']", "value").unwrap(), "Ada Lovelace");
}

#[tokio::test]
async fn another_tenants_record_cannot_be_named_or_found() {
    let desk = Desk::with(20);
    let mut client = open(&desk.app(), "/globex").await;
    for assignee in [json!(1), json!("Ada Lovelace"), json!("Ada Lovelace (1)")] {
        let answer = client.call("assign", json!({ "assignee": assignee })).await;
        assert_eq!(answer.error("assignee").message(), "matches nothing");
    }
    let (_, found) = suggestions(&desk.app(), "/globex/_check?_lookup.assignee=ada").await;
    assert_eq!(found["structuredContent"]["data"]["matches"], json!([]));
}

#[tokio::test]
async fn a_search_runs_behind_the_layers_and_the_loader() {
    let desk = Desk::with(20);
    let guarded =
        desk.routes().layer(map_request(async |_: Request| Err::<Request, _>(StatusCode::UNAUTHORIZED)));
    assert_eq!(suggestions(&guarded.build().unwrap(), "/acme/_check?_lookup.assignee=a").await.0, 401);
    assert_eq!(suggestions(&desk.app(), "/closed/_check?_lookup.assignee=a").await.0, 403);
    assert_eq!(suggestions(&desk.app(), "/acme/_check?_lookup.title=a").await.0, 404);
    assert_eq!(desk.searches.load(Ordering::Relaxed), 0);
}

#[tokio::test]
async fn a_search_gives_ten_matches_in_the_visitors_language() {
    let german = async |mut request: Request| {
        let translate = |text: &str| (text == "Matches: {count}.").then(|| "Treffer: {count}.".into());
        Visit::of(&mut request).locale(Locale::new("de", translate));
        request
    };
    let app = Desk::with(500).routes().layer(map_request(german)).build().unwrap();
    let search = async |query: &str| {
        suggestions(&app, &format!("/acme/_check?_lookup.{query}")).await.1["structuredContent"].take()
    };
    let many = search("watchers%5B4%5D=person").await;
    assert_eq!(
        (many["data"]["matches"].as_array().unwrap().len(), &many["data"]["has_more"]),
        (10, &json!(true))
    );
    for query in ["assignee=sam+lee", "assignee=Sam+Lee+(3)"] {
        let few = search(query).await;
        assert_eq!(few["text"], "Treffer: 3.");
        let texts: Vec<_> =
            few["data"]["matches"].as_array().unwrap().iter().map(|found| &found["text"]).collect();
        assert_eq!(texts, ["Sam Lee (2)", "Sam Lee (3)", "Sam Leeson"]);
    }
    assert_eq!(search("assignee=%FF%00").await["text"], "No matches.");
}

#[tokio::test]
async fn a_lookup_that_breaks_keeps_the_handler_from_running() {
    let desk = Desk::with(20);
    assert_eq!(post(&desk.app(), "/acme", "title=Changed&assignee=break").await.status(), 500);
    assert_eq!(desk.ticket.lock().unwrap().title, "Printer");
}

#[test]
fn a_field_and_its_lookup_need_each_other() {
    let routes = ToolRouter::new().tool("/", assign).lookup("assignee", find).lookup("owner", find);
    let problems = routes.with_state::<()>(Desk::with(6)).build().unwrap_err().to_string();
    assert!(
        problems.contains("the field `watchers` has no lookup; add `.lookup(\"watchers\", …)`"),
        "{problems}"
    );
    assert!(problems.contains("no tool needs the lookup for `owner`"), "{problems}");
}
