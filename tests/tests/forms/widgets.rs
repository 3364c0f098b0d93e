//! Controls, their text, and what assistive technology is told.

use maud::html;
use serde_json::json;
use webmcp_axum::prelude::*;

use crate::site::{Site, routes};

#[derive(Choice, Debug)]
enum Size {
    /// Fits in a pocket.
    Small,
    #[webmcp(label = "Very big")]
    Large,
}

/// Has every widget.
#[webmcp_tool(submit = "Save it")]
#[derive(Debug)]
struct Widgets {
    /// As on the door.
    #[webmcp(label = "Your name", placeholder = "First and last", autocomplete = "name")]
    name: String,
    #[webmcp(widget = "textarea", length(max = 9))]
    notes: Option<String>,
    #[webmcp(placeholder = "Choose")]
    select: Size,
    #[webmcp(widget = "radios")]
    radios: Size,
    #[webmcp(widget = "radios")]
    maybe: Option<bool>,
    #[webmcp(items(min = 1))]
    boxes: Vec<Size>,
    #[webmcp(widget = "select")]
    several: Vec<Size>,
    #[webmcp(widget = "range", range(min = 0, max = 10))]
    volume: u8,
    #[webmcp(widget = "color")]
    colour: String,
    #[webmcp(widget = "search")]
    query: Option<String>,
    #[webmcp(widget = "number", step = 0.5)]
    weight: Option<f32>,
}

#[test]
fn each_widget_has_its_control() {
    let page = Site::new(routes::<Widgets>()).page();
    page.has("input[name=name][required][placeholder='First and last'][autocomplete=name]");
    page.has("textarea[name=notes]:not([maxlength]):not([required])");
    assert_eq!(page.texts("select[name=select][required] option"), ["Choose", "Small", "Very big"]);
    assert_eq!(page.attrs("fieldset [type=radio][name=radios][required]", "value"), ["small", "large"]);
    assert_eq!(page.texts("[name=maybe] + label"), ["None", "Yes", "No"]);
    assert_eq!(
        page.attrs("fieldset [type=checkbox][name=boxes]:not([required])", "value"),
        ["small", "large"]
    );
    assert_eq!(page.attrs("select[name=several][multiple] option", "value"), ["small", "large"]);
    page.has("[name=volume][type=range][min='0'][max='10']");
    page.has("[name=colour][type=color]");
    page.has("[name=query][type=search]");
    page.has("[name=weight][type=number][step='0.5']");
    assert_eq!(
        page.texts("label[for=widgets-name], #widgets-name-help, button"),
        ["Your name", "As on the door.", "Save it"]
    );
    page.assert_connected();
}

#[test]
fn widgets_send_their_values() {
    let site = Site::new(routes::<Widgets>());
    let body = "name=A&select=small&radios=large&maybe=false&boxes=small&boxes=large&several=large&volume=3&colour=%23ABC";
    site.form(body)
        .gave("maybe", Some(false))
        .gave("boxes", [Size::Small, Size::Large])
        .gave("several", [Size::Large])
        .gave("colour", "#aabbcc");
    site.form(&format!("{body}&boxes=small")).refused("boxes", "unique", "twice");
    let page = site.form(&body.replace("name=A", "name=")).document();
    page.shows("boxes", &["small", "large"]);
    page.shows("maybe", &["false"]);
    let select = site.schema()["properties"]["select"].take();
    let description = "small: Fits in a pocket. large: Very big.";
    assert_eq!(select, json!({ "type": "string", "enum": ["small", "large"], "description": description }));
}

#[test]
fn an_optional_slider_or_colour_can_stay_empty() {
    let site = site!({
        #[webmcp(widget = "range", range(min = 0, max = 10))]
        volume: Option<u8>,
        #[webmcp(widget = "color")]
        colour: Option<String>,
    });
    assert_eq!(site.page().attrs("input:not([type=hidden])", "type"), ["number", "text"]);
    site.refuses("colour", &["red"], "color", "#rrggbb");
}

#[test]
fn errors_are_tied_to_their_controls() {
    let page = Site::new(routes::<Widgets>()).form("volume=1&colour=%23000000").document();
    page.assert_connected();
    page.has("form > .webmcp-summary[role=alert][tabindex='-1'][autofocus]:nth-child(2)");
    let links = ["#widgets-name", "#widgets-select", "#widgets-radios", "#widgets-boxes"];
    assert_eq!(page.attrs(".webmcp-summary a", "href"), links);
    assert_eq!(
        page.attrs("[aria-invalid=true]", "name"),
        ["name", "select", "radios", "radios", "boxes", "boxes"]
    );
    assert_eq!(page.attrs("[name=name]", "aria-describedby"), ["widgets-name-help widgets-name-error"]);
    assert_eq!(page.texts("#widgets-name-error"), ["is required"]);
}

#[test]
fn two_forms_of_one_tool_have_their_own_ids_and_errors() {
    let twice = async |page: Page<Widgets>| html! { (page.form::<Widgets>()) (page.form::<Widgets>()) };
    let site = Site::new(routes::<Widgets>().page("/twice", twice));
    let page = site.get("/twice").document();
    page.assert_connected();
    page.has("[toolname]");
    site.form(&page.body(&[])).document().has("form#widgets-2 .webmcp-summary");
}
