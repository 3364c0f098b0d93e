//! A tool's blank form is rendered once and reused, which no visitor may be able to tell.

use std::cell::Cell;

use axum::Router;
use axum::extract::Request;
use axum::http::HeaderMap;
use axum::middleware::map_request;
use maud::{Render, html};
use webmcp_axum::prelude::*;
use webmcp_axum::{Form, Locale, Settings, Theme, Visit};

use crate::http::{Sending, form, get};

#[derive(Fields)]
struct Parcel {
    weight: u8,
}

/// Send a parcel.
#[webmcp_tool]
struct Ship {
    carrier: String,
    parcel: Parcel,
    notes: Vec<String>,
}

/// Wrap a gift.
#[webmcp_tool]
struct Wrap {
    #[serde(default = "paper_of_the_day")]
    paper: String,
}

thread_local!(static PAPER: Cell<&'static str> = const { Cell::new("") });

fn paper_of_the_day() -> String {
    PAPER.get().into()
}

/// One way in which a request differs from the others.
#[derive(Clone, Copy)]
enum Case {
    Setup(fn(Setup<Ship>) -> Setup<Ship>),
    Visit(fn(&mut Visit) -> &mut Visit),
    Form(fn(Form<'_, Ship>) -> Form<'_, Ship>),
    Under(&'static str),
}

const CASES: &[Case] = &[
    Case::Under(""),
    Case::Under("/shops/a"),
    Case::Under("/shops/b"),
    Case::Visit(|visit| visit.hidden("csrf", "a")),
    Case::Visit(|visit| visit.hidden("csrf", "b")),
    Case::Visit(|visit| visit.locale(Locale::new("xx", |text| Some(format!("{text}!"))))),
    Case::Form(|form| form.class("wide")),
    Case::Form(|form| form.id("second")),
    Case::Form(|form| form.hidden("from", "basket")),
    Case::Form(|form| form.row("order", 7, "Order 7")),
    Case::Setup(|setup| setup.min("parcel.weight", 2)),
    Case::Setup(|setup| setup.min("parcel.weight", 3)),
    Case::Setup(|setup| setup.max("parcel.weight", 3)),
    Case::Setup(|setup| setup.max_items("notes", 2)),
    Case::Setup(|setup| setup.choices("carrier", [("post", "Post")])),
    Case::Setup(|setup| setup.choices("carrier", [("post", "Mail")])),
    Case::Setup(|setup| setup.value("carrier", String::from("post"))),
    Case::Setup(|setup| setup.fixed("carrier", String::from("post"))),
    Case::Setup(|setup| setup.fixed("carrier", String::from("courier"))),
    Case::Setup(|setup| setup.hidden("token", "a")),
    Case::Setup(|setup| setup.hidden("token", "b")),
];

fn case_of(headers: &HeaderMap) -> Case {
    CASES[headers["case"].to_str().unwrap().parse::<usize>().unwrap()]
}

/// A custom layout is never cached.
fn app(has_loader: bool, has_layout: bool) -> Router {
    app_with(has_loader, has_layout, Settings::new())
}

fn app_with(has_loader: bool, has_layout: bool, settings: Settings) -> Router {
    let page = async move |page: Page<Ship>, headers: HeaderMap| {
        let form = match case_of(&headers) {
            Case::Form(edit) => edit(page.form()),
            _ => page.form(),
        };
        if has_layout { form.layout(|form| html! { (form.rest()) (form.submit()) }) } else { form.render() }
    };
    let ship = async |input: Input<Ship>| {
        Reply::<Ship>::new(format!("{} {} {:?}", input.carrier, input.parcel.weight, input.notes))
    };
    let loader = async |headers: HeaderMap| match case_of(&headers) {
        Case::Setup(edit) => edit(Setup::new()),
        _ => Setup::new(),
    };
    let visit = async |mut request: Request| {
        if let Case::Visit(edit) = case_of(request.headers()) {
            edit(Visit::of(&mut request));
        }
        request
    };
    let routes = ToolRouter::new().page("/page", page).tool("/ship", ship);
    let routes: Router =
        if has_loader { routes.loader(loader) } else { routes }.build_with(settings).unwrap();
    routes.clone().nest("/shops/{shop}", routes).layer(map_request(visit))
}

async fn without_id(request: Sending, case: usize) -> String {
    let page = request.header("case", &case.to_string()).send().await;
    page.text.replace(page.between(r#"name="_id" value=""#, "\""), "")
}

fn under(case: usize, path: &str) -> String {
    if let Case::Under(prefix) = CASES[case] { format!("{prefix}{path}") } else { path.into() }
}

async fn blank(app: &Router, case: usize) -> String {
    without_id(get(app, &under(case, "/page")), case).await
}

async fn invalid(app: &Router, case: usize) -> String {
    without_id(form(app, &under(case, "/ship"), "parcel.weight=x"), case).await
}

#[tokio::test]
async fn a_form_is_the_same_whatever_was_rendered_before_it() {
    for has_loader in [false, true] {
        for case in 0..CASES.len() {
            let first =
                (blank(&app(has_loader, true), case).await, invalid(&app(has_loader, false), case).await);
            for earlier in 0..CASES.len() {
                let (one, other) = (app(has_loader, false), app(has_loader, false));
                blank(&one, earlier).await;
                invalid(&other, earlier).await;
                assert_eq!(invalid(&one, case).await, first.1, "{earlier}, {case}");
                assert_eq!(blank(&one, case).await, first.0, "{earlier}, {case}");
                assert_eq!(blank(&other, case).await, first.0, "{earlier}, {case}");
            }
        }
    }
}

/// A theme that lays out fields is never cached, even if it changes nothing.
#[tokio::test]
async fn a_form_is_the_same_with_and_without_the_cache() {
    let classes = Theme::new().form_class("a").submit_class("b").summary_class("c").group_class("d");
    for theme in [None, Some(classes.row_button_class("e"))] {
        let cached = theme.clone().map_or(Settings::new(), |theme| Settings::new().theme(theme));
        let fresh = Settings::new().theme(theme.unwrap_or_default().field(|field| field.render()));
        let [cached, fresh] = [cached, fresh].map(|settings| app_with(true, false, settings));
        for case in (0..CASES.len()).flat_map(|case| [case, case]) {
            assert_eq!(blank(&cached, case).await, blank(&fresh, case).await, "{case}");
            assert_eq!(invalid(&cached, case).await, invalid(&fresh, case).await, "{case}");
        }
    }
}

#[tokio::test]
async fn a_default_is_taken_afresh_for_each_request() {
    let page = async |page: Page<Wrap>| page.form::<Wrap>().render();
    let wrap = async |input: Input<Wrap>| Reply::<Wrap>::new(input.into_inner().paper);
    let app: Router = ToolRouter::new().page("/", page).tool("/wrap", wrap).build().unwrap();
    for paper in ["gold", "gold", "plain", "gold"] {
        PAPER.set(paper);
        assert_eq!(get(&app, "/").send().await.between(r#" value=""#, "\""), paper);
    }
}

#[tokio::test]
async fn an_id_changes_nothing_but_the_ids() {
    let page = async |page: Page<Ship>, headers: HeaderMap| {
        page.form::<Ship>().id(headers["id"].to_str().unwrap()).render()
    };
    let ship = async |_: Input<Ship>| Reply::<Ship>::new("Sent.");
    let app: Router = ToolRouter::new().page("/", page).tool("/ship", ship).build().unwrap();
    let fields = async |id: &str| {
        let blank = get(&app, "/").header("id", id).send().await;
        let echo = serde_urlencoded::to_string([("_form", serde_json::json!({ "id": id }).to_string())]);
        let invalid = form(&app, "/ship", &format!("parcel.weight=x&{}", echo.unwrap())).send().await;
        [blank, invalid].map(|page| page.between("<div class=\"webmcp-field\">", "Submit").to_owned())
    };
    let usual = fields("ship").await;
    assert!(usual[1].contains(r#"aria-describedby="ship-parcel.weight-error""#), "{}", usual[1]);
    for (id, escaped) in [("second", "second"), ("a\"<b", "a&quot;&lt;b")] {
        assert_eq!(fields(id).await, usual.clone().map(|html| html.replace("ship-", &format!("{escaped}-"))));
    }
}
