//! Some of a field's texts are worked out once, and nothing of one request may show in another's form.

use std::cell::Cell;
use std::sync::LazyLock;

use axum::Router;
use axum::extract::Request;
use axum::http::HeaderMap;
use axum::middleware::map_request;
use maud::{Render, html};
use webmcp_axum::prelude::*;
use webmcp_axum::{Dynamic, DynamicField, Form, Locale, Visit};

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

static SHOUTING: LazyLock<Locale> = LazyLock::new(|| Locale::new("xx", |text| Some(text.to_uppercase())));

const CASES: &[Case] = &[
    Case::Under(""),
    Case::Under("/shops/a"),
    Case::Under("/shops/b"),
    Case::Visit(|visit| visit.hidden("csrf", "a")),
    Case::Visit(|visit| visit.hidden("csrf", "b")),
    Case::Visit(|visit| visit.locale(Locale::new("xx", |text| Some(format!("{text}!"))))),
    Case::Visit(|visit| visit.locale(Locale::new("xx", |text| Some(format!("{text}?"))))),
    Case::Visit(|visit| visit.locale(SHOUTING.clone())),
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
    Case::Setup(|setup| setup.value("carrier", String::from("courier"))),
    Case::Setup(|setup| setup.value("carrier", String::from("post"))),
    Case::Setup(|setup| setup.fixed("carrier", String::from("post"))),
    Case::Setup(|setup| setup.fixed("carrier", String::from("courier"))),
    Case::Setup(|setup| {
        setup.stored(&Ship { carrier: "post".into(), parcel: Parcel { weight: 4 }, notes: vec![] })
    }),
    Case::Setup(|setup| setup.hidden("token", "a")),
    Case::Setup(|setup| setup.hidden("token", "b")),
];

fn case_of(headers: &HeaderMap) -> Case {
    CASES[headers["case"].to_str().unwrap().parse::<usize>().unwrap()]
}

fn app() -> Router {
    let page = async move |page: Page<Ship>, headers: HeaderMap| match case_of(&headers) {
        Case::Form(edit) => edit(page.form()).render(),
        _ => page.form::<Ship>().render(),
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
    let routes: Router = routes.loader(loader).build().unwrap();
    routes.clone().nest("/shops/{shop}", routes).layer(map_request(visit))
}

async fn without_id(request: Sending, case: usize) -> String {
    let page = request.header("case", &case.to_string()).send().await;
    let random = ["_id", "_instance"].map(|name| format!(r#"name="{name}" value=""#));
    let present = random.iter().filter(|start| page.text.contains(*start));
    present.fold(page.text.clone(), |text, start| text.replace(page.between(start, "\""), ""))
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

/// A form in a locale has none of its texts from another request, even if nothing is translated.
#[tokio::test]
async fn a_form_is_the_same_as_one_whose_texts_are_all_worked_out_afresh() {
    let usual = app();
    let afresh = usual.clone().layer(map_request(async |mut request: Request| {
        Visit::of(&mut request).locale(Locale::new("en", |_| None));
        request
    }));
    // A locale makes the marker name its changes, even if there are none.
    let same = |html: String| html.replace(r#","tool":{}"#, "");
    for case in (0..CASES.len()).chain((0..CASES.len()).rev()) {
        assert_eq!(same(blank(&usual, case).await), same(blank(&afresh, case).await), "{case}");
        assert_eq!(same(invalid(&usual, case).await), same(invalid(&afresh, case).await), "{case}");
    }
}

#[tokio::test]
async fn a_run_time_field_that_is_cloned_and_changed_has_its_own_texts() {
    /// Answer the questions.
    #[webmcp_tool]
    struct Answer {
        custom: Dynamic,
    }

    static FIELD: LazyLock<DynamicField> = LazyLock::new(|| DynamicField::new::<String>("pet"));
    let page = async |page: Page<Answer>| page.form::<Answer>().render();
    let answer = async |input: Input<Answer>| Reply::<Answer>::new(format!("{:?}", input.custom));
    let loader = async |headers: HeaderMap| {
        Setup::<Answer>::new()
            .fields("custom", [FIELD.clone().help(headers["help"].to_str().unwrap().to_owned())])
    };
    let app: Router =
        ToolRouter::new().page("/", page).tool("/answer", answer).loader(loader).build().unwrap();
    for help in ["A cat.", "A dog."] {
        let page = get(&app, "/").header("help", help).send().await;
        assert_eq!(page.between(r#"toolparamdescription=""#, "\""), help);
        assert_eq!(
            page.marker()["tool"]["inputSchema"]["properties"]["custom"]["properties"]["pet"]["description"],
            help
        );
    }
}

#[tokio::test]
async fn a_layout_reads_the_fixed_value_of_its_own_request() {
    let page = async |page: Page<Ship>| {
        page.form::<Ship>().layout(|fields| html! { b { (fields.get("carrier").value()) } (fields.rest()) })
    };
    let ship = async |_: Input<Ship>| Reply::<Ship>::new("Sent.");
    let loader = async |headers: HeaderMap| {
        Setup::<Ship>::new().fixed("carrier", headers["carrier"].to_str().unwrap().to_owned())
    };
    let app: Router = ToolRouter::new().page("/", page).tool("/ship", ship).loader(loader).build().unwrap();
    for carrier in ["post", "courier"] {
        assert_eq!(get(&app, "/").header("carrier", carrier).send().await.between("<b>", "</b>"), carrier);
    }
}

#[tokio::test]
async fn a_default_is_taken_afresh_for_each_request() {
    let page = async |page: Page<Wrap>| page.form::<Wrap>().render();
    let wrap = async |input: Input<Wrap>| Reply::<Wrap>::new(input.into_inner().paper);
    let app: Router = ToolRouter::new().page("/", page).tool("/wrap", wrap).build().unwrap();
    for paper in ["gold", "gold", "plain", "gold"] {
        PAPER.set(paper);
        assert_eq!(get(&app, "/").send().await.between(r#""Paper" value=""#, "\""), paper);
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

#[tokio::test]
async fn one_locale_may_answer_in_each_requests_language() {
    tokio::task_local!(static LANGUAGE: &'static str);
    let locale = webmcp_axum::Locale::new("mul", |text| Some(format!("{}:{text}", LANGUAGE.get())));
    let translate = axum::middleware::map_request(move |mut request: axum::extract::Request| {
        webmcp_axum::Visit::of(&mut request).locale(locale.clone());
        std::future::ready(request)
    });
    let (app, _) = crate::fixture::serve(crate::fixture::shop().layer(translate));
    for language in ["de", "fr", "de"] {
        let page = LANGUAGE.scope(language, get(&app, "/").send()).await;
        assert_eq!(
            page.marker()["tool"]["inputSchema"]["properties"]["count"]["title"],
            format!("{language}:Count")
        );
    }
}
