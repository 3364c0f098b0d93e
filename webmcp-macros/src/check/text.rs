//! The limits on names and descriptions: the strictest of the known hosts.

use crate::ast::Text;
use crate::errors::Errors;

pub(super) const TOOL_DESCRIPTION: usize = 1024;
pub(super) const IN_SCHEMA: usize = 256;
const TOOL_NAME: usize = 64;

const NOT_IDENTIFIER: &str = "must start with an ASCII letter and hold only ASCII letters, digits and `_`";

/// Some hosts turn tools into Python functions.
const PYTHON_KEYWORDS: &str = "False None True and as assert async await break class continue def del elif else \
    except finally for from global if import in is lambda nonlocal not or pass raise return try while with yield";

pub(super) fn tool_name(name: &Text, errors: &mut Errors) {
    let value = name.value.as_str();
    let problem = if !is_identifier(value) {
        NOT_IDENTIFIER.to_owned()
    } else if value.len() > TOOL_NAME {
        format!("has {} characters, and the limit is {TOOL_NAME}", value.len())
    } else if PYTHON_KEYWORDS.split(' ').any(|keyword| keyword == value) {
        "is a Python keyword, which some hosts cannot call".to_owned()
    } else if value == "get_page_context" {
        "belongs to the tool that every page has".to_owned()
    } else {
        return;
    };
    errors.add(name.span, format!("the tool name {value:?} {problem}; choose another with `name = \"…\"`"));
}

pub(super) fn parameter_name(name: &Text, errors: &mut Errors) {
    let value = name.value.as_str();
    let problem = if value.starts_with('_') {
        "starts with `_`, which is reserved for the library's own fields"
    } else if !is_identifier(value) {
        NOT_IDENTIFIER
    } else if value == "user_confirmed" {
        "is reserved by some hosts"
    } else {
        return;
    };
    let fix = "choose another with `#[serde(rename = \"…\")]`";
    errors.add(name.span, format!("the parameter name {value:?} {problem}; {fix}"));
}

fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// Text for people or agents to read, which may be empty.
pub(super) fn prose(what: &str, text: &Text, limit: usize, errors: &mut Errors) {
    let length = text.value.chars().count();
    if let Some(control) = text.value.chars().find(|c| c.is_control()) {
        errors.add(text.span, format!("the {what} holds the control character {control:?}; remove it"));
    } else if length > limit {
        errors.add(text.span, format!("the {what} has {length} characters; shorten it to {limit}"));
    }
}

pub(super) fn help(text: Option<&Text>, errors: &mut Errors) {
    if let Some(text) = text {
        prose("description", text, IN_SCHEMA, errors);
    }
}

/// A short text that must not be empty if it is given.
pub(super) fn caption(what: &str, text: Option<&Text>, errors: &mut Errors) {
    match text {
        Some(text) if text.value.trim().is_empty() => {
            errors.add(text.span, format!("the {what} is empty; write one, or leave the attribute out"));
        }
        Some(text) => prose(what, text, IN_SCHEMA, errors),
        None => {}
    }
}

/// Input is trimmed before it is compared, so such a value could never be matched.
pub(super) fn is_padded(text: &Text) -> bool {
    text.value.trim() != text.value
}
