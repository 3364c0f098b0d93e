//! The application's own markup: layouts, attributes, themes and other template engines.

use axum::response::Html;
use maud::{Markup, html};
use serde_json::json;
use webmcp_axum::prelude::*;
use webmcp_axum::{Form, Theme};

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
fn a_control_written_by_hand_counts() {
    let site =
        site(|form| form.layout(|fields| html! { input name="name" value=(fields.get("name").value()); }));
    site.form(&site.page().body(&[("name", "Ann")])).gave("name", "Ann");
}

#[test]
fn an_optional_field_that_is_left_out_keeps_its_value() {
    fn stored() -> Parcel {
        let lines = vec![Line { item: "Tea".into(), note: Some("Loose\nleaf".into()) }];
        Parcel { name: "Ann".into(), wrap: Some(Wrap::Gold), insured: true, lines }
    }
    let site = site_with(
        |form| form.layout(|fields| html! { (fields.get("name")) }),
        || Setup::new().stored(&stored()),
    );
    site.form(&site.page().body(&[("name", "Bo")])).is(&Parcel { name: "Bo".into(), ..stored() });
    assert_eq!(site.schema()["properties"].as_object().unwrap().keys().collect::<Vec<_>>(), ["name"]);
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
