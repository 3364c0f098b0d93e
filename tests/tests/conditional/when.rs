//! `#[webmcp(when = …)]`.

use maud::html;
use serde_json::json;
use webmcp_axum::Theme;
use webmcp_axum::manifest::Manifest;
use webmcp_axum::prelude::*;
use webmcp_axum::testing::Client;

use crate::site::{Site, echo, routes};

#[derive(Choice, Debug, PartialEq)]
enum Status {
    Open,
    Closed,
    Duplicate,
}

/// Escalate a ticket.
#[webmcp_tool]
#[derive(Debug)]
struct Escalate {
    urgent: bool,
    #[webmcp(when = urgent)]
    #[serde(default)]
    reason: Option<String>,
}

#[test]
fn an_option_is_required_while_it_applies_and_none_otherwise() {
    let site = Site::new(routes::<Escalate>());
    site.form("urgent=true&reason=Now").gave("reason", Some("Now"));
    site.form("urgent=true&reason=").refused("reason", "required", "");
    site.json(json!({ "urgent": "yes" })).refused("reason", "required", "");
    site.form("reason=Now").gave("reason", None::<u8>);
    site.json(json!({ "reason": "Now" })).refused("reason", "inapplicable", "urgent is true");
    site.json(json!({ "urgent": "perhaps", "reason": "Now" })).refused("urgent", "boolean", "");
    assert_eq!(site.page().texts("legend"), ["Only if Urgent is ticked."]);
}

#[test]
fn a_condition_can_name_choices_and_other_types_are_empty_meanwhile() {
    let site = site!({
        #[serde(rename = "state")]
        status: Status,
        #[webmcp(when(status = Status::Closed), optional)]
        note: Option<String>,
        #[webmcp(when(status = ["closed", "duplicate"]), ticked)]
        told: bool,
        #[webmcp(when(status = "duplicate", told = true), items(min = 1))]
        of: Vec<u32>,
    });
    for answer in site.pairs("state=open&note=a&told=true&of=1") {
        answer.gave("note", None::<u8>).gave("told", false).gave("of", [0; 0]);
    }
    site.form("state=closed&told=true").gave("note", None::<u8>);
    site.form("state=closed").refused("told", "ticked", "");
    site.form("state=duplicate&told=true").refused("of", "required", "");
    site.form("state=duplicate&told=true&of=3").gave("of", [3]);
    let description = "Only if state is duplicate. Only if told is true. Then it is required.";
    assert_eq!(site.schema()["properties"]["of"]["description"], description);
}

#[test]
fn a_list_of_choices_decides_by_any_of_its_items() {
    let site = site!({
        seen: Vec<Status>,
        #[webmcp(when(seen = "duplicate"))]
        original: Option<u32>,
    });
    site.form("seen=open&seen=duplicate").refused("original", "required", "");
    site.json(json!({ "seen": ["open"], "original": 1 })).refused(
        "original",
        "inapplicable",
        "seen includes duplicate",
    );
}

#[test]
fn a_hidden_controller_hides_its_own_dependents() {
    let site = site!({
        first: bool,
        #[webmcp(when = first)]
        second: bool,
        #[webmcp(when = second)]
        third: Option<u8>,
    });
    site.form("second=true").gave("third", None::<u8>);
    site.form("first=true&second=true").refused("third", "required", "");
}

#[test]
fn long_help_gives_way_to_the_condition() {
    let site = site!({
        urgent: bool,
        /// A very long explanation that goes on and on, since its author had much to say about the matter and no
        /// time to make it shorter, and that nearly fills all of the room which hosts give to the description of
        /// one argument, so that little else fits.
        #[webmcp(when = urgent)]
        reason: Option<String>,
    });
    let schema = site.schema();
    let description = schema["properties"]["reason"]["description"].as_str().unwrap();
    assert!(description.ends_with("… Only if urgent is true. Then it is required."), "{description}");
    assert!(description.chars().count() <= 256);
}

#[test]
fn a_theme_renders_inside_the_section() {
    let theme = Theme::new().required_mark("*").field(|field| html! { div.themed { (field) } });
    let page = Site::with(routes::<Escalate>(), Settings::new().theme(theme)).page();
    page.has(".webmcp-when");
    page.has(".webmcp-when > .themed .webmcp-mark");
}

#[tokio::test]
async fn a_search_leaves_what_does_not_apply_out_of_its_address() {
    /// Search.
    #[webmcp_tool(read_only)]
    struct Search {
        status: Status,
        #[webmcp(when(status = "closed"))]
        #[serde(default = "week")]
        days: Option<u8>,
    }
    fn week() -> Option<u8> {
        Some(7)
    }
    async fn search(page: Page<Search>, input: Result<Input<Search>, Invalid<Search>>) -> Reply<Search> {
        let text = format!("{:?}", input.ok().map(|input| input.days));
        Reply::new(text).page(html! { (maud::DOCTYPE) (page.script()) (page.form::<Search>()) })
    }
    let mut client = Client::new(ToolRouter::new().tool_page("/", search).build().unwrap());
    client.open("/").await;
    assert_eq!(client.call("search", json!({ "status": "open" })).await.json()["url"], "/?status=open");
    let closed = client.call("search", json!({ "status": "closed" })).await;
    assert_eq!(closed.json()["url"], "/?status=closed&days=7");
}

#[test]
fn only_a_page_with_conditions_loads_their_script() {
    let imports_it = |site: Site| {
        let bundle = site.page().attrs("script[src]", "src")[0].to_owned();
        site.get(&bundle).body.contains("/when.js")
    };
    assert!(imports_it(Site::new(routes::<Escalate>())));
    assert!(!imports_it(site!({ urgent: bool })));
}

#[test]
fn mistakes_that_the_compiler_cannot_see_stop_the_build() {
    /// Is wrong.
    #[webmcp_tool]
    #[derive(Debug)]
    struct Wrong {
        status: Status,
        #[webmcp(when(status = "done"))]
        note: Option<String>,
        #[webmcp(human_only)]
        agrees: bool,
        #[webmcp(when = agrees)]
        name: Option<String>,
        #[webmcp(hidden)]
        carried: bool,
        #[webmcp(when = carried)]
        other: Option<String>,
    }
    /// Is left to the browser.
    #[webmcp_tool(native)]
    #[derive(Debug)]
    struct Native {
        #[serde(flatten)]
        inner: Escalate,
    }
    let problems = routes::<Wrong>().tool("/native", echo::<Native>).build().unwrap_err().to_string();
    for expected in [
        r#"`status` is never "done"; in `when`, use one of "open", "closed", "duplicate""#,
        "`agrees`, which agents cannot see",
        "`carried`, which has no control",
        "remove `native`",
    ] {
        assert!(problems.contains(expected), "{problems}");
    }
}

#[test]
fn a_manifest_tells_which_conditions_break_old_calls() {
    macro_rules! release {
        ($($fields:tt)*) => {{
            /// Changes.
            #[webmcp_tool]
            #[derive(Debug)]
            struct Change { status: Status, $($fields)* }
            ToolRouter::<()>::new().tool("/", echo::<Change>).manifest().unwrap()
        }};
    }
    let breaks = |old: &Manifest, new: &Manifest| old.changes(new).iter().any(|change| change.is_breaking());
    let none = release!();
    let required = release!(#[webmcp(when(status = "closed"))] note: Option<String>);
    let optional = release!(#[webmcp(when(status = "closed"), optional)] note: Option<String>);
    let wider = release!(#[webmcp(when(status = ["closed", "open"]), optional)] note: Option<String>);
    let wider_required = release!(#[webmcp(when(status = ["closed", "open"]))] note: Option<String>);
    let behind_new_box = release!(urgent: bool, #[webmcp(when = urgent)] note: Option<String>);
    assert!(breaks(&none, &required) && breaks(&optional, &required) && breaks(&wider, &optional));
    assert!(breaks(&required, &wider_required));
    assert!(!breaks(&none, &optional) && !breaks(&required, &optional) && !breaks(&optional, &wider));
    assert!(!breaks(&none, &behind_new_box));
}
