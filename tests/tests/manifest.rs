//! The contract check and the exports, on manifests that real routers wrote.

use serde_json::{Value, json};
use webmcp_axum::manifest::Manifest;
use webmcp_axum::prelude::*;

async fn done<T: webmcp_axum::Tool>(_: Input<T>) -> Reply<T> {
    Reply::new("Done.")
}

mod before {
    use super::*;

    /// Reserve a table.
    #[webmcp_tool(example(prompt = "A table for two", arguments = r#"{"guests": 2, "day": "2030-05-01"}"#))]
    struct Reserve {
        #[webmcp(range(min = 1, max = 12))]
        guests: u8,
        #[webmcp(range(max = "2031-12-31"))]
        day: jiff::civil::Date,
        notes: Option<String>,
    }

    /// Search the menu.
    #[webmcp_tool(read_only)]
    struct Search;

    #[derive(serde::Serialize, schemars::JsonSchema)]
    struct Shown {
        visible: bool,
    }

    /// Point at a dish.
    #[webmcp_tool(read_only, script, output = Shown)]
    struct Highlight {
        /// The dish's name.
        dish: String,
        seconds: Option<u8>,
    }

    pub(super) fn manifest() -> Manifest {
        let router: ToolRouter = ToolRouter::new()
            .page("/", async |_: Page<(Reserve, Search, Highlight)>| ())
            .tool("/reserve", done::<Reserve>)
            .tool("/search", done::<Search>)
            .script_tool::<Highlight>("/highlight");
        router.manifest().unwrap()
    }
}

mod after {
    use super::*;

    /// Reserve a table.
    #[webmcp_tool(example(
        prompt = "A table for two",
        arguments = r#"{"guests": 2, "day": "2030-05-01", "notes": "-"}"#
    ))]
    struct Reserve {
        #[webmcp(range(min = 1, max = 8))]
        guests: u8,
        #[webmcp(range(max = "2030-12-31"))]
        day: jiff::civil::Date,
        notes: String,
        cake: Option<bool>,
    }

    /// Search the menu.
    #[webmcp_tool(autosubmit)]
    struct Search;

    pub(super) fn manifest() -> Manifest {
        let router: ToolRouter = ToolRouter::new()
            .tool("/search", done::<Search>)
            .tool("/reserve", done::<Reserve>)
            .page("/", async |_: Page<(Search, Reserve)>| ());
        router.manifest().unwrap()
    }
}

#[test]
fn a_manifest_survives_its_snapshot() {
    let manifest = before::manifest();
    assert_eq!(Manifest::from_json(&manifest.to_json()).unwrap().changes(&manifest), []);
}

#[test]
fn changes_are_told_in_plain_words() {
    let changes = before::manifest().changes(&after::manifest());
    let lines = |breaking| -> Vec<_> {
        changes.iter().filter(|change| change.is_breaking() == breaking).map(ToString::to_string).collect()
    };
    let breaking = [
        "highlight: the tool was removed",
        "reserve, field `guests`: the maximum changed from 12 to 8",
        r#"reserve, field `day`: the maximum changed from "2031-12-31" to "2030-12-31""#,
        "reserve, field `notes`: is now required",
        "search: was read-only and now writes",
    ];
    let compatible = [
        "reserve, field `day`: the description changed",
        "reserve, field `cake`: was added and is optional",
        "reserve: the examples changed",
        r#"search: the method changed from "GET" to "POST""#,
    ];
    assert_eq!(lines(true), breaking);
    assert_eq!(lines(false), compatible);
}

#[test]
fn examples_become_evals() {
    let evals: Value = serde_json::from_str(&before::manifest().evals()).unwrap();
    let case = json!({
        "name": "reserve: A table for two",
        "messages": [{ "role": "user", "type": "message", "content": "A table for two" }],
        "expectedCall": [{ "functionName": "reserve", "arguments": { "guests": 2, "day": "2030-05-01" } }],
    });
    assert_eq!(evals, json!([case]));
}

#[test]
fn an_example_that_breaks_its_own_rules_is_an_error() {
    /// Tip the waiter.
    #[webmcp_tool(example(prompt = "Tip a lot", arguments = r#"{"percent": 90}"#))]
    struct Tip {
        #[webmcp(range(max = 50))]
        percent: u8,
    }

    let error = ToolRouter::<()>::new().tool("/tip", done::<Tip>).manifest().unwrap_err().to_string();
    assert!(error.contains(r#"its example "Tip a lot" is invalid: percent: must be"#), "{error}");
}

#[test]
fn only_script_tools_get_declarations() {
    let declarations = before::manifest().typescript();
    let words = declarations.split_whitespace().collect::<Vec<_>>().join(" ");
    let expected = "interface Tools { /** Point at a dish. */ highlight: { args: { /** The dish's name. */ \
        dish: string; /** Seconds */ seconds?: number; }; data: { visible: boolean; }; }; }";
    assert!(words.contains(expected), "{declarations}");
}
