//! A live form with lookups and dependent choices, also in rows. The reply repeats the input.

use axum::extract::Request;
use axum::http::StatusCode;
use axum::middleware::{Next, from_fn};
use axum::response::{IntoResponse, Response};
use maud::{DOCTYPE, Markup, html};
use webmcp_axum::prelude::*;
use webmcp_axum::{Call, Candidate, Errors, Search};

/// Order equipment for someone.
#[webmcp_tool(live, submit = "Order")]
#[derive(Debug)]
#[webmcp(check = is_in_order)]
struct Order {
    #[webmcp(length(min = 3))]
    code: String,
    #[webmcp(lookup)]
    person: u32,
    #[webmcp(choices)]
    vendor: String,
    #[webmcp(choices_by = "vendor")]
    product: u32,
    first_day: Option<u8>,
    last_day: Option<u8>,
    #[webmcp(items(max = 3))]
    extras: Vec<Extra>,
    #[webmcp(widget = "password")]
    pin: Option<String>,
}

#[derive(Fields, Debug)]
struct Extra {
    #[webmcp(choices)]
    maker: String,
    #[webmcp(choices_by = "maker")]
    part: u32,
    #[webmcp(lookup)]
    user: Option<u32>,
}

fn is_in_order(order: &Order) -> Result<(), FieldError> {
    match order.first_day.zip(order.last_day) {
        Some((first, last)) if last < first => Err(FieldError::from("is too early").at("last_day")),
        Some((first, last)) if last - first > 30 => Err("An order is for at most 30 days.".into()),
        _ => Ok(()),
    }
}

async fn load() -> Setup<Order> {
    let vendors = [("acme", "Acme"), ("globex", "Globex")];
    let products =
        [("acme", 1, "Anvil"), ("acme", 3, "Cable"), ("globex", 2, "Laser"), ("globex", 3, "Cable")];
    let setup = Setup::new().choices("vendor", vendors).choices_by("product", products);
    setup.choices("extras.maker", vendors).choices_by("extras.part", products)
}

async fn find_people(search: Search) -> Vec<(u32, String)> {
    let named = ["Ada Lovelace", "Sam Lee", "Sam Lee", "<b>Eve</b>"].map(String::from);
    let people = (1..).zip(named.into_iter().chain((5..=5000).map(|id| format!("Person {id}"))));
    let is_wanted = |(id, name): &(u32, String)| match search.value() {
        Some(value) => id.to_string() == value,
        None => name.to_lowercase().contains(&search.text().to_lowercase()),
    };
    people.filter(is_wanted).take(search.limit()).collect()
}

async fn is_free(order: Candidate<Order>) -> Errors {
    let taken = order.get::<String>("code").filter(|code| code == "used");
    taken.map(|_| FieldError::new("taken", "is taken").at("code")).into_iter().collect()
}

async fn order(input: Input<Order>) -> Reply<Order> {
    let Order { code, person, vendor, product, extras, pin, .. } = input.into_inner();
    if code == "gone" {
        return Reply::invalid(FieldError::from("has just been withdrawn").at("code"));
    }
    Reply::new(format!("{code} {person} {vendor} {product} {extras:?} {pin:?}")).redirect("/")
}

fn shell(page: &Page, title: &str, content: Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta name="viewport" content="width=device-width";
                title { (title) } (page.stylesheet()) (page.script())
            }
            body.webmcp-shell { main { h1 { (title) } (content) } }
        }
    }
}

async fn home(page: Page<Order>) -> Markup {
    let content =
        html! { @if let Some(notice) = page.notice() { p #notice { (notice) } } (page.form::<Order>()) };
    shell(&page.subset(), "Order", content)
}

async fn keep_agents_out(request: Request, next: Next) -> Response {
    let is_agent = Call::of(request.extensions()).is_some_and(|call| call.is_agent());
    if is_agent && request.headers().contains_key("no-agents") {
        return StatusCode::FORBIDDEN.into_response();
    }
    next.run(request).await
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let routes = ToolRouter::new().page("/", home).tool("/order", order).loader(load).check(is_free);
    let routes = routes.lookup("person", find_people).lookup("extras.user", find_people);
    let app = routes.layer(from_fn(keep_agents_out)).build_with(Settings::new().shell(shell))?;
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    println!("http://{}", listener.local_addr()?);
    Ok(axum::serve(listener, app).await?)
}
