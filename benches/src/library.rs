//! The bistro's reservation without its database, through the router and below it.

use std::collections::HashMap;
use std::sync::Arc;

use axum::Router;
use axum::extract::Request;
use axum::middleware::map_request;
use jiff::civil::{Date, Time};
use maud::{DOCTYPE, Markup, Render, html};
use schemars::JsonSchema;
use serde::Serialize;
use webmcp_axum::Visit;
use webmcp_axum::prelude::*;
use webmcp_core::server::{
    BoundForm, Declaration, Framework, Loaded, Reader, ResolvedFields, Scope, Submission, VisitData,
};
use webmcp_core::{Form, Limits, Locale, Theme, Tool};

use crate::sample::{BOOKING_ID, Site, TODAY};

/// Reserve a table at the bistro.
#[webmcp_tool(name = "reserve_table", title = "Reserve a table", consequential, output = Booking)]
#[derive(Serialize, JsonSchema)]
pub struct Reserve {
    /// Name the booking is held under.
    #[webmcp(length(min = 2, max = 80), autocomplete = "name")]
    name: String,
    /// Where we can reach you about the booking.
    email: Email,
    /// In case plans change on the day.
    #[webmcp(pattern = r"\+?[0-9 \(\)\-]{7,20}", autocomplete = "tel")]
    phone: Option<Phone>,
    /// Day of the visit.
    #[schemars(with = "String")]
    date: Date,
    /// Time of arrival.
    #[schemars(with = "String")]
    time: Time,
    /// Number of people.
    #[webmcp(range(min = 1, max = 12))]
    guests: u8,
    /// Where to sit.
    #[webmcp(widget = "radios")]
    seating: Seating,
    /// Anything we should have ready.
    extras: Vec<Extra>,
    /// Allergies, access needs or other wishes.
    #[webmcp(widget = "textarea", length(max = 500))]
    notes: Option<String>,
    /// One letter a season, with the new menu.
    newsletter: bool,
}

#[derive(Choice, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Seating {
    Indoor,
    /// Heated in winter.
    Terrace,
    Bar,
    /// A room of your own.
    Private,
}

#[derive(Choice, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Extra {
    HighChair,
    Cake,
    Flowers,
}

#[derive(Serialize, JsonSchema)]
pub struct Booking {
    id: &'static str,
    #[serde(flatten)]
    details: Reserve,
}

pub fn from_today() -> Setup<Reserve> {
    Setup::new().min("date", std::hint::black_box(TODAY))
}

/// Translates each label, from a map.
pub fn german() -> Locale {
    let catalogue = HashMap::from([
        ("Name", "Name"),
        ("Email", "E-Mail"),
        ("Phone", "Telefon"),
        ("Date", "Datum"),
        ("Time", "Uhrzeit"),
        ("Guests", "Gäste"),
        ("Seating", "Platz"),
        ("Extras", "Extras"),
        ("Notes", "Hinweise"),
        ("Newsletter", "Rundbrief"),
        ("Indoor", "Drinnen"),
        ("Terrace", "Terrasse"),
        ("Bar", "Theke"),
        ("Private", "Nebenraum"),
        ("High chair", "Kinderstuhl"),
        ("Cake", "Kuchen"),
        ("Flowers", "Blumen"),
    ]);
    Locale::new("de", move |text| catalogue.get(text).map(|text| text.to_string()))
}

pub async fn home(page: Page<Reserve>) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head { meta charset="utf-8"; title { "The Copper Pot" } (page.stylesheet()) (page.script()) }
            body { main { h1 { "Reserve a table" } (page.form::<Reserve>()) } }
        }
    }
}

async fn reserve(input: Input<Reserve>) -> Reply<Reserve> {
    let text = format!("Booked a table for {} on {}.", input.guests, input.date);
    let booking = Booking { id: BOOKING_ID, details: input.into_inner() };
    Reply::new(text).data(&booking).redirect(format!("/bookings/{}", booking.id))
}

pub fn routes() -> ToolRouter {
    ToolRouter::new().page("/", home).tool("/reserve", reserve)
}

/// The reservation's page and tool, and more pages that offer it.
pub fn with_routes(count: usize) -> Router {
    let add = |router: ToolRouter, index| router.page(&format!("/page/{index}"), home);
    (2..count).fold(routes(), add).build().unwrap()
}

pub fn app(site: Site) -> Router {
    match site {
        Site::Plain => routes().build().unwrap(),
        Site::WithLoader => routes().loader(async || from_today()).build().unwrap(),
        Site::Large => with_routes(Site::LARGE),
        Site::Translated => {
            let locale = german();
            routes().build().unwrap().layer(map_request(move |mut request: Request| {
                Visit::of(&mut request).locale(locale.clone());
                std::future::ready(request)
            }))
        }
    }
}

/// A site with one tool at this path.
struct Fixed(String, Theme);

impl Framework for Fixed {
    fn theme(&self) -> &Theme {
        &self.1
    }

    fn has_loader(&self, _: &Declaration) -> bool {
        true
    }

    fn param(&self, _: &str) -> Option<&str> {
        None
    }

    fn action(&self, _: &Declaration, _: &[(String, String)]) -> Result<String, String> {
        Ok(self.0.clone())
    }

    fn script(&self, _: &Declaration) -> String {
        "/_webmcp/12ff4d/8a2014bded64.js".into()
    }
}

/// What the router does for one tool in each request, without HTTP.
pub struct Mounted<T> {
    framework: Arc<Fixed>,
    limits: Limits,
    locale: Option<Locale>,
    loader: Option<Box<dyn Fn() -> Setup<T>>>,
}

impl<T: Tool> Mounted<T> {
    pub fn at(path: &str) -> Self {
        let framework = Arc::new(Fixed(path.into(), Theme::new()));
        Self { framework, limits: Limits::default(), locale: None, loader: None }
    }

    pub fn loader(self, loader: impl Fn() -> Setup<T> + 'static) -> Self {
        Self { loader: Some(Box::new(loader)), ..self }
    }

    pub fn locale(self, locale: Locale) -> Self {
        Self { locale: Some(locale), ..self }
    }

    pub fn blank(&self) -> Markup {
        self.scope().form::<T>().render()
    }

    pub fn styled(&self, render: impl Fn(Form<'_, T>) -> Markup) -> Markup {
        render(self.scope().form())
    }

    pub fn filled(&self, form: Arc<BoundForm>) -> Markup {
        let scope = self.scope();
        scope.bind(form);
        scope.form::<T>().render()
    }

    pub fn post(&self, body: &str) -> (Option<T>, BoundForm) {
        Self::decode(Reader::new(&self.load(), &self.limits).form(body.as_bytes()).unwrap())
    }

    pub fn json(&self, body: &str) -> Option<T> {
        Self::decode(Reader::new(&self.load(), &self.limits).json(body.as_bytes()).unwrap()).0
    }

    fn decode(submission: Submission) -> (Option<T>, BoundForm) {
        let mut value = None;
        let form = submission.bind(false, None, &mut |fields| value = T::decode_fields(fields));
        (value.filter(|_| form.errors().is_empty()), form)
    }

    fn scope(&self) -> Scope {
        let visit = VisitData { locale: self.locale.clone(), ..VisitData::default() };
        let scope = Scope::new(self.framework.clone(), visit);
        if self.loader.is_some() {
            scope.set_loaded(T::declaration(), Loaded::Ready(self.load()));
        }
        scope
    }

    fn load(&self) -> ResolvedFields {
        self.loader
            .as_ref()
            .map_or_else(|| ResolvedFields::declared(T::declaration()), |loader| loader().into())
    }
}
