//! The descriptors of the tools that the runtime implements itself.

use super::descriptor::parse;
use crate::protocol::ToolJson;
use crate::schema::result_schema;

/// A read-only tool that has no struct and no route.
#[doc(hidden)]
pub struct BuiltIn {
    pub name: &'static str,
    title: &'static str,
    description: &'static str,
    input_schema: &'static str,
    annotations: &'static str,
}

const PAGE_CONTEXT: BuiltIn = BuiltIn {
    name: "get_page_context",
    title: "Page context",
    description: "Get this page's state, tools, form fields, pending confirmations and last call, and the \
                  tools on other pages.",
    input_schema: r#"{
        "type": "object",
        "properties": {
            "outcome_of": {
                "type": "string",
                "description": "A tool's name. Gives only how its latest call stands."
            }
        },
        "additionalProperties": false
    }"#,
    annotations: r#"{"readOnlyHint":true}"#,
};

const OPEN_PAGE: BuiltIn = BuiltIn {
    name: "open_page",
    title: "Open a page",
    description: "Go to another page of this site, to read it or to use its tools. Each page has tools of its \
                  own. get_page_context lists the pages and their tools, and read_page gives this page's links.",
    input_schema: r#"{
        "type": "object",
        "properties": {
            "url": {
                "type": "string",
                "description": "The page's path, with a value in place of each {parameter}. It may have a query."
            },
            "discard": {
                "type": "boolean",
                "description": "Leave even though unsent typing or a call that waits for the visitor is lost. Ask the visitor first."
            }
        },
        "required": ["url"],
        "additionalProperties": false
    }"#,
    annotations: r#"{"readOnlyHint":true}"#,
};

const READ_PAGE: BuiltIn = BuiltIn {
    name: "read_page",
    title: "Read this page",
    description: "Read the text and links that the visitor sees on this page, as Markdown. It leaves out the \
                  values in form fields.",
    input_schema: r#"{
        "type": "object",
        "properties": {
            "query": {
                "type": "string",
                "description": "A word or two. Only the passages that have them are given. Omit it for the whole page."
            },
            "cursor": {
                "type": "string",
                "description": "The next_cursor of the previous result, to read on."
            }
        },
        "additionalProperties": false
    }"#,
    annotations: r#"{"readOnlyHint":true,"untrustedContentHint":true}"#,
};

impl BuiltIn {
    /// What every page has.
    pub const BASIC: &[Self] = &[PAGE_CONTEXT];

    /// What every page of a site with browsing has.
    pub const BROWSING: &[Self] = &[OPEN_PAGE, READ_PAGE, PAGE_CONTEXT];

    /// It has no `version`, by which the runtime tells it from a declared tool.
    pub(super) fn descriptor(&self) -> ToolJson<'static> {
        ToolJson {
            name: Some(self.name),
            title: Some(self.title.into()),
            description: Some(self.description.into()),
            input_schema: Some(parse(self.input_schema)),
            output_schema: Some(result_schema(Some(parse(r#"{"type":"object"}"#)))),
            annotations: Some(parse(self.annotations)),
            ..ToolJson::default()
        }
    }
}
