//! The application's own markup: layouts, attributes, themes and other template engines.

use axum::response::{Html, IntoResponse, Response};
use maud::{Markup, PreEscaped, html};
use serde_json::json;
use webmcp_axum::prelude::*;
use webmcp_axum::{Form, Invalid, Theme, Tool};

use crate::site::{Site, echo, routes};

#[derive(Choice, Debug)]
enum Wrap {
    Plain,
    Gold,
}

#[derive(Fields, Debug)]
struct Line {
    item: String,
    note: Option<String>,
}

/// Sends a parcel.
#[webmcp_tool]
#[derive(Debug)]
struct Parcel {
    /// Who gets it.
    name: String,
    #[webmcp(widget = "radios")]
    wrap: Option<Wrap>,
    insured: bool,
    lines: Vec<Line>,
}

/// The form at `/` has this markup, and the loader this setup.
fn site_with(view: fn(Form<'_, Parcel>) -> Markup, setup: fn() -> Setup<Parcel>) -> Site {
    let home = move |page: Page<Parcel>| async move { view(page.form()) };
    Site::new(
        ToolRouter::new().page("/", home).tool("/run", echo::<Parcel>).loader(move || async move { setup() }),
    )
}

fn site(view: fn(Form<'_, Parcel>) -> Markup) -> Site {
    site_with(view, Setup::new)
}

#[test]
fn each_part_is_placed_and_takes_attributes() {
    let page = site(|form| {
        form.class("wide").attr("hx-post", "/run?a=\"").layout(|fields| {
            let (name, wrap) = (fields.get("name"), fields.get("wrap"));
            html! {
                dl { dt { (name.label().class("l")) } dd { (name.control().class("c").attr("data-x", 1)) (name.help()) } }
                @for option in wrap.options() { b { (option.control()) (option.label()) } }
                aside { (fields.rest()) }
                (fields.submit().class("go"))
            }
        })
    })
    .page();
    page.has("form.webmcp-form.wide[hx-post='/run?a=\"'][toolname=parcel]");
    page.has("dt > label.l[for=parcel-name]");
    page.has("dd > input.c[data-x='1'][name=name][required] + p#parcel-name-help");
    assert_eq!(page.attrs("b > [type=radio]", "value"), ["", "plain", "gold"]);
    assert_eq!(page.attrs("aside [name]", "name"), ["insured", "_add"]);
    page.has("button.go[type=submit]");
    page.assert_connected();
}

#[test]
fn a_layouts_mistakes_fail_the_page() {
    let faulty: [fn(Form<'_, Parcel>) -> Markup; 6] = [
        |form| form.layout(|fields| html! { (fields.get("wrap")) }),
        |form| form.layout(|fields| html! { (fields.get("name").label()) (fields.rest()) }),
        |form| form.layout(|fields| html! { (fields.get("nmae")) (fields.rest()) }),
        |form| {
            form.layout(|fields| html! { (fields.get("lines").layout(|line| html! { (line.get("note")) })) (fields.rest()) })
        },
        |form| {
            form.layout(
                |fields| html! { (fields.get("name").control().attr("name", "other")) (fields.rest()) },
            )
        },
        |form| html! { (form.attr("a b", 1)) },
    ];
    assert_eq!(faulty.map(|view| site(view).get("/").status.as_u16()), [500; 6]);
}

#[test]
fn a_control_written_by_hand_counts_however_it_is_spelt() {
    let status = |control: &'static str| {
        let home =
            async move |page: Page<Parcel>| page.form::<Parcel>().layout(|_| PreEscaped(control.into()));
        Site::new(ToolRouter::new().page("/", home).tool("/run", echo::<Parcel>)).get("/").status
    };
    for control in [
        "<input name=\"name\">",
        "<input\n\tname=\"name\">",
        "<INPUT NAME = 'name'>",
        "<input name=name>",
        "<input type=\"text\"name=\"n&#97;me\"/>",
        "<!-- a note --><textarea/name=name></textarea>",
    ] {
        assert_eq!(status(control), 200, "{control}");
    }
    for no_control in [
        "<!-- <input name=\"name\"> -->",
        "<p>my name='name'</p>",
        "<input data-name=\"name\">",
        "<textarea><input name=name></textarea>",
    ] {
        assert_eq!(status(no_control), 500, "{no_control}");
    }
}

#[test]
fn a_field_with_nothing_to_choose_from_gives_the_page() {
    /// Picks a slot.
    #[webmcp_tool(view = view)]
    #[derive(Debug)]
    struct Pick {
        #[webmcp(choices, widget = "radios")]
        slot: u8,
        #[webmcp(choices, items(min = 1))]
        extras: Vec<u8>,
    }
    fn view(form: Form<'_, Pick>) -> Markup {
        form.layout(|fields| {
            html! { @for option in fields.get("slot").options() { (option.control()) } (fields.rest()) }
        })
    }
    const NONE: [(u8, &str); 0] = [];
    let loader = async || Setup::<Pick>::new().choices("slot", NONE).choices("extras", NONE);
    let site = Site::new(routes::<Pick>().loader(loader));
    site.page().lacks("[type=radio], [type=checkbox]");
    assert_eq!(site.form("_sent=").faults(), ["slot required", "extras required"]);
}

fn line(item: &str, note: &str) -> Line {
    Line { item: item.into(), note: Some(note.into()) }
}

fn stored() -> Parcel {
    let lines = vec![line("Tea", "Private\none"), line("Jam", "Private two"), line("Oil", "Private three")];
    Parcel { name: "Ann".into(), wrap: Some(Wrap::Gold), insured: true, lines }
}

#[test]
fn an_optional_field_that_is_left_out_keeps_its_value_off_the_page() {
    let site = site_with(
        |form| form.layout(|fields| html! { (fields.get("name")) }),
        || Setup::new().stored(&stored()),
    );
    let html = site.get("/").body;
    for value in ["Private", "Tea", "gold", "\"true\""] {
        assert!(!html.contains(value), "{value} in {html}");
    }
    site.form(&site.page().body(&[("name", "Bo")])).is(&Parcel { name: "Bo".into(), ..stored() });
    assert_eq!(site.schema()["properties"].as_object().unwrap().keys().collect::<Vec<_>>(), ["name"]);
}

/// Edits an order.
#[webmcp_tool(view = without_notes)]
#[derive(Debug)]
struct Order {
    lines: Vec<Line>,
    #[webmcp(human_only)]
    code: Option<String>,
    remark: Option<String>,
}

fn without_notes(form: Form<'_, Order>) -> Markup {
    form.layout(|fields| fields.get("lines").layout(|line| html! { (line.get("item")) }))
}

fn order_site() -> Site {
    let order = || Order { lines: stored().lines, code: Some("Private".into()), remark: None };
    Site::new(routes::<Order>().loader(move || async move { Setup::new().stored(&order()) }))
}

#[test]
fn a_value_that_is_left_out_of_a_row_stays_with_its_row() {
    let site = order_site();
    let mut answer = site.get("/");
    for changes in [("_remove", "lines[0]"), ("_add", "lines"), ("lines[0].item", "")] {
        answer = site.form(&answer.document().body(&[changes]));
        assert!(!answer.body.contains("Private"), "{}", answer.body);
    }
    let new = Line { item: "Salt".into(), note: None };
    site.form(&answer.document().body(&[("lines[0].item", "Figs"), ("lines[2].item", "Salt")]))
        .gave("lines", [line("Figs", "Private two"), line("Oil", "Private three"), new]);
}

#[test]
fn a_value_that_was_sent_for_a_field_that_is_left_out_is_not_lost() {
    let site = order_site();
    let page = site.form("lines[0].item=&remark=Ring+twice").document();
    site.form(&page.body(&[("lines[0].item", "Tea")])).gave("remark", Some("Ring twice"));
}

#[test]
fn keeping_shows_no_secret_and_survives_any_path() {
    let keep =
        "_sent=&_keep.code=0&_keep.lines[5].note=0&_keep.=x&_keep.lines.note=0&_clear.=&_clear.lines[9]=";
    let answer = order_site().form(keep);
    assert!(answer.status == 422 && !answer.body.contains("Private"), "{}", answer.body);
}

#[test]
fn formatting_a_form_twice_gives_the_same_markup() {
    async fn twice<T: Tool>(page: Page<T>, input: Result<Input<T>, Invalid<T>>) -> Response {
        let form = page.form::<T>();
        let (first, second) = (form.to_string(), form.to_string());
        assert_eq!(first, second);
        input.err().unwrap().page(html! { (maud::DOCTYPE) main { (PreEscaped(second)) } }).into_response()
    }
    let site = Site::new(ToolRouter::new().tool("/run", twice::<Parcel>).tool("/order", twice::<Order>));
    site.form("name=").document().has("main > form#parcel[toolname] .webmcp-summary");
    let with_view = site.post("/order", "application/x-www-form-urlencoded", "lines[0].item=");
    with_view.document().has("main > form#order .webmcp-summary");
}

#[test]
fn a_view_serves_the_first_render_and_the_errors() {
    /// Leaves a note.
    #[webmcp_tool(view = view)]
    #[derive(Debug)]
    struct Note {
        text: String,
    }
    fn view(form: Form<'_, Note>) -> Markup {
        form.layout(|fields| html! { h2 { "Note" } (fields.summary()) (fields.rest()) })
    }
    let site = Site::new(routes::<Note>());
    site.page().has("form > h2");
    site.form("text=").document().has("form > h2 + .webmcp-summary");
}

#[test]
fn a_theme_lays_out_every_field() {
    let theme = Theme::new()
        .form_class("f")
        .submit_class("s")
        .summary_class("e")
        .group_class("g")
        .row_button_class("r");
    let theme = theme.field(|field| match field.widget() {
        "checkbox" => html! { (field) },
        _ => html! { .mb { (field.label()) (field.control().class("c")) (field.help()) (field.errors().class("bad")) } },
    });
    let site = Site::with(routes::<Parcel>(), Settings::new().theme(theme));
    let page = site.form("lines[0].item=").document();
    let themed = ["name", "wrap", "wrap", "wrap", "lines[0].item", "lines[0].note"];
    assert_eq!(page.attrs("form.f .mb .c", "name"), themed);
    assert_eq!(page.texts(".bad"), ["is required"; 2]);
    for selector in
        [".webmcp-field [name=insured]", "button.s", ".webmcp-summary.e", ".g .g", "[name=_add].r"]
    {
        page.has(selector);
    }
    page.assert_connected();
}

#[test]
fn display_serves_other_template_engines() {
    let home = async |page: Page<Parcel>| {
        Html(format!("<main>{}</main>", page.form::<Parcel>().hidden("next", "/a")))
    };
    let site = Site::new(ToolRouter::new().page("/", home).tool("/run", echo::<Parcel>));
    site.page().has("main > form[toolname=parcel]");
    assert_eq!(site.schema()["required"], json!(["name"]));
    site.form(&site.page().body(&[("name", "Ann")])).gave("name", "Ann");
    site.form(&site.page().body(&[])).document().shows("next", &["/a"]);
}
