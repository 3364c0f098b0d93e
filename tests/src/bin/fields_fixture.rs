//! A form with every field type, at `/script` with the runtime and at `/plain` without.
//! `/received` hands over what the handler got last.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use axum::extract::State;
use axum::routing::get;
use maud::{DOCTYPE, Markup, html};
use webmcp_axum::prelude::*;
use webmcp_axum::{Scalar, ViaSerde};

#[derive(Choice, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Size {
    /// Fits in a pocket.
    Small,
    Large,
}

#[derive(Debug)]
struct Sku(String);

impl Scalar for Sku {
    fn parse(text: &str) -> Result<Self, FieldError> {
        Ok(Self(text.to_uppercase()))
    }

    fn format(&self) -> String {
        self.0.clone()
    }
}

#[derive(Fields, Debug)]
#[allow(dead_code, reason = "read through Debug")]
struct Stop {
    city: String,
    overnight: bool,
}

/// Save one value of every type.
#[webmcp_tool(autosubmit)]
#[derive(Debug)]
#[allow(dead_code, reason = "read through Debug")]
struct Save {
    text: String,
    #[webmcp(widget = "textarea")]
    notes: String,
    #[webmcp(widget = "search", pattern = r"\p{Lu}\d+")]
    code: String,
    empty: Option<u8>,
    small: i8,
    large: u32,
    wide: u64,
    float: f64,
    money: rust_decimal::Decimal,
    #[webmcp(widget = "range", range(min = 0, max = 10))]
    volume: u8,
    #[webmcp(widget = "color")]
    colour: String,
    flag: bool,
    answer: Option<bool>,
    select: Size,
    #[webmcp(widget = "radios")]
    radios: Size,
    boxes: BTreeSet<Size>,
    #[webmcp(widget = "select")]
    several: Vec<Size>,
    email: Email,
    web: WebUrl,
    phone: Phone,
    link: url::Url,
    key: uuid::Uuid,
    jiff_date: jiff::civil::Date,
    jiff_time: jiff::civil::Time,
    jiff_both: jiff::civil::DateTime,
    chrono_date: chrono::NaiveDate,
    chrono_time: chrono::NaiveTime,
    chrono_both: chrono::NaiveDateTime,
    time_date: time::Date,
    time_time: time::Time,
    time_both: time::PrimitiveDateTime,
    sku: Sku,
    host: ViaSerde<std::net::Ipv4Addr>,
    action: String,
    method: String,
    submit: String,
    home: Stop,
    #[webmcp(items(min = 1))]
    stops: Vec<Stop>,
    tags: Vec<String>,
}

type Received = Arc<Mutex<String>>;

fn document(page: &Page<Save>, script: Option<Markup>) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head { meta charset="utf-8"; title { "Fields" } (page.stylesheet()) (script.unwrap_or_default()) }
            body { main { h1 { "Fields" } (page.form::<Save>()) } }
        }
    }
}

async fn save(State(received): State<Received>, input: Input<Save>) -> Reply<Save> {
    *received.lock().unwrap() = format!("{:?}", *input);
    Reply::new("Saved.")
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let take = async |State(received): State<Received>| std::mem::take(&mut *received.lock().unwrap());
    let app = ToolRouter::new()
        .page("/script", async |page: Page<Save>| document(&page, Some(page.script())))
        .page("/plain", async |page: Page<Save>| document(&page, None))
        .tool("/save", save)
        .route("/received", get(take))
        .build()?
        .with_state(Received::default());
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    println!("http://{}", listener.local_addr()?);
    Ok(axum::serve(listener, app).await?)
}
