//! An outcome as agents receive it, cut to a size that hosts take.

use std::collections::BTreeMap;
use std::ops::Not;

use serde::Serialize;
use serde_json::value::RawValue;
use webmcp_core::server::{Declaration, ErrorJson, Excerpt, Line, fill, to_html_safe_json, translate};
use webmcp_core::{Locale, Status};

use super::{Outcome, Reason};

/// What the strictest known host accepts.
pub(crate) const RESULT_BYTES: usize = 8 * 1024;

/// Data with more lists than this many cuts can shorten is dropped.
const MOST_CUTS: usize = 100;

/// MCP's `CallToolResult`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct CallResult<'a> {
    content: [TextContent<'a>; 1],
    structured_content: &'a Members<'a>,
    is_error: bool,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "text")]
struct TextContent<'a> {
    text: &'a str,
}

#[derive(Serialize)]
#[serde(tag = "@type")]
struct Action<'a> {
    #[serde(rename = "@context")]
    context: &'a str,
    name: &'a str,
    #[serde(flatten)]
    members: &'a Members<'a>,
}

/// What `docs/results.md` lists under `structuredContent`.
#[derive(Clone, Serialize)]
struct Members<'a> {
    status: Status,
    /// Some hosts give the model nothing but these members.
    text: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<Reason>,
    #[serde(skip_serializing_if = "Option::is_none")]
    retry_after: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    data: Option<&'a RawValue>,
    #[serde(skip_serializing_if = "Option::is_none")]
    url: Option<&'a str>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    preview: &'a [Line],
    #[serde(skip_serializing_if = "Vec::is_empty")]
    errors: Vec<ErrorJson<'a>>,
    #[serde(skip_serializing_if = "is_zero")]
    omitted_errors: usize,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    omitted: BTreeMap<String, usize>,
    #[serde(skip_serializing_if = "Not::not")]
    truncated: bool,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl Outcome {
    /// The `CallToolResult`, as JSON of at most `limit` bytes.
    pub(crate) fn call_result(&self, limit: usize, locale: Option<&Locale>) -> String {
        self.result("The page is now {url}", limit, locale)
    }

    /// The same for a client that has no page.
    pub(crate) fn remote_result(&self, limit: usize, locale: Option<&Locale>) -> String {
        self.result("The visitor can see it at {url}", limit, locale)
    }

    fn result(&self, about_url: &str, limit: usize, locale: Option<&Locale>) -> String {
        fit(self.members(), limit, locale, |members| {
            let (text, is_error) = (&whole_text(members, about_url, locale), self.status.is_error());
            to_html_safe_json(&CallResult {
                content: [TextContent { text }],
                structured_content: members,
                is_error,
            })
        })
    }

    /// The outcome for an agent that reads the next page, in at most `limit` bytes.
    pub(crate) fn json_ld(&self, tool: &Declaration, limit: usize, locale: Option<&Locale>) -> String {
        let members = Members { data: self.data().filter(|_| tool.info.json_ld_data), ..self.members() };
        fit(members, limit, locale, |members| {
            to_html_safe_json(&Action { context: "https://schema.org", name: tool.info.name, members })
        })
    }

    fn members(&self) -> Members<'_> {
        Members {
            status: self.status,
            text: &self.text,
            reason: self.reason,
            retry_after: self.retry_after,
            data: self.data(),
            url: self.url.as_deref(),
            preview: self.preview(),
            errors: self.errors.iter().map(ErrorJson::from).collect(),
            omitted_errors: self.errors.omitted(),
            omitted: BTreeMap::new(),
            truncated: self.payload.as_ref().is_some_and(|payload| payload.is_cut),
        }
    }
}

/// A text that stands alone, because some hosts read nothing else.
fn whole_text(members: &Members<'_>, about_url: &str, locale: Option<&Locale>) -> String {
    let mut text = String::with_capacity(512) + members.text;
    if let Some(url) = members.url.filter(|_| members.status == Status::Ok) {
        text.extend([" ", &fill(&translate(locale, about_url), &[("url", url)])]);
    }
    for line in members.preview {
        text.extend(["\n", &line.label, ": ", &line.text]);
    }
    if let Some(data) = members.data {
        text.extend(["\n", data.get()]);
    }
    for (list, count) in &members.omitted {
        let note = translate(locale, "[cut: {count} more items of {list} did not fit]");
        text.extend(["\n", &fill(&note, &[("count", &count.to_string()), ("list", list)])]);
    }
    text
}

/// Gives up as little as it can for `write` to give few enough bytes: items of the data's lists, then
/// all the data, then errors from the end, then the end of the text.
fn fit(
    members: Members<'_>,
    limit: usize,
    locale: Option<&Locale>,
    write: impl Fn(&Members<'_>) -> String,
) -> String {
    let whole = write(&members);
    if whole.len() <= limit {
        return whole;
    }
    let mut members =
        Members { url: members.url.filter(|url| url.len() <= limit / 16), truncated: true, ..members };
    if let Some(shortened) = with_fewer_items(&members, limit, &write) {
        return shortened;
    }

    let mut text = members.text.to_owned();
    members.preview = &[];
    if members.data.take().is_some() {
        text.extend([" ", &translate(locale, "[cut: the data was too long]")]);
    }
    while !members.errors.is_empty() && write(&Members { text: "", ..members.clone() }).len() > limit / 2 {
        let kept = members.errors.len() * 3 / 4;
        members.omitted_errors += members.errors.drain(kept..).len();
    }
    let with_text = |text: &str| write(&Members { text, ..members.clone() });
    let uncut = with_text(&text);
    if uncut.len() <= limit {
        return uncut;
    }

    let marker = translate(locale, "[cut: the result was too long]");
    let cut_at = |end: usize| with_text(&format!("{} {marker}", &text[..end]));
    let ends: Vec<_> = (0..=text.len().min(limit)).filter(|end| text.is_char_boundary(*end)).collect();
    let fitting = ends.partition_point(|end| cut_at(*end).len() <= limit);
    cut_at(ends[fitting.saturating_sub(1)])
}

fn with_fewer_items(
    members: &Members<'_>,
    limit: usize,
    write: impl Fn(&Members<'_>) -> String,
) -> Option<String> {
    let mut excerpt = Excerpt::new(members.data?.get())?;
    for _ in 0..MOST_CUTS {
        let data = RawValue::from_string(excerpt.json()).ok()?;
        let written =
            write(&Members { data: Some(&data), omitted: excerpt.omitted.clone(), ..members.clone() });
        if written.len() <= limit {
            return Some(written);
        }
        // A byte of data can be in a result twice, and escaped in one of those places.
        if !excerpt.shorten((written.len() - limit) / 3) {
            break;
        }
    }
    None
}
