//! An edit form in German, at `/script` with the runtime and at `/plain` without, and a list at `/rows`.
//! `/received` hands over what a handler got last.

use std::sync::{Arc, Mutex};

use axum::extract::{Request, State};
use axum::middleware::map_request;
use axum::routing::get;
use jiff::civil::DateTime;
use maud::{DOCTYPE, Markup, Render, html};
use rust_decimal::Decimal;
use webmcp_axum::prelude::*;
use webmcp_axum::{Locale, Visit};

#[derive(Fields, Debug)]
struct Passenger {
    name: String,
    meal: Option<String>,
}

/// Edit the booking.
#[webmcp_tool]
#[derive(Debug)]
struct Edit {
    #[webmcp(length(min = 2, max = 40))]
    title: String,
    email: Email,
    phone: Option<Phone>,
    #[webmcp(widget = "textarea", length(max = 40))]
    notes: Option<String>,
    #[webmcp(choices)]
    lounge: Option<u32>,
    kilos: Decimal,
    #[webmcp(step = 3000)]
    moment: Option<DateTime>,
    #[webmcp(step = 3000, range(min = "2027-03-01T09:00"))]
    later: Option<DateTime>,
    passengers: Vec<Passenger>,
}

/// Greet a traveller.
#[webmcp_tool(autosubmit)]
struct Greet;

async fn load() -> Setup<Edit> {
    let passenger = |name: &str, meal: &str| Passenger { name: name.into(), meal: Some(meal.into()) };
    let booking = Edit {
        title: "Oslo".into(),
        email: "ann@example.com".parse().unwrap(),
        phone: "555-0100".parse().ok(),
        notes: Some("\n    indented\nline".into()),
        lounge: Some(9),
        kilos: Decimal::new(2125, 3),
        moment: None,
        later: None,
        passengers: vec![passenger("Ann", "fish"), passenger("Bo", "pasta")],
    };
    Setup::new().stored(&booking).choices("lounge", [(1, "North"), (2, "South")])
}

type Received = Arc<Mutex<String>>;

fn document(head: Markup, body: Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head { meta charset="utf-8"; meta name="viewport" content="width=device-width"; title { "Edit" } (head) }
            body { main { h1 { "Edit" } (body) } }
        }
    }
}

async fn rows(page: Page<Greet>) -> Markup {
    let form =
        |id| page.form::<Greet>().param("id", id).row("traveller", id, format!("Traveller number {id}"));
    document(page.script(), html! { @for id in 0..20 { (form(id)) } })
}

async fn edit(State(received): State<Received>, input: Input<Edit>) -> Reply<Edit> {
    *received.lock().unwrap() = format!("{:?}", *input);
    Reply::new("Saved.")
}

async fn greet(axum::extract::Path(id): axum::extract::Path<u8>, _: Input<Greet>) -> Reply<Greet> {
    Reply::new(format!("Greeted {id}."))
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let take = async |State(received): State<Received>| std::mem::take(&mut *received.lock().unwrap());
    let german = async |mut request: Request| {
        Visit::of(&mut request).locale(Locale::new("de", |_| None));
        request
    };
    let app = ToolRouter::new()
        .page("/script", async |page: Page<Edit>| {
            document(html! { (page.stylesheet()) (page.script()) }, page.form::<Edit>().render())
        })
        .page("/plain", async |page: Page<Edit>| document(page.stylesheet(), page.form::<Edit>().render()))
        .page("/rows", rows)
        .tool("/edit", edit)
        .tool("/greet/{id}", greet)
        .loader(load)
        .route("/received", get(take))
        .layer(map_request(german))
        .build()?
        .with_state(Received::default());
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    println!("http://{}", listener.local_addr()?);
    Ok(axum::serve(listener, app).await?)
}
