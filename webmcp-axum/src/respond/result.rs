//! An outcome as agents receive it, cut to a size that hosts take.

use std::ops::Not;

use serde::Serialize;
use serde_json::value::RawValue;
use webmcp_core::server::{Declaration, ErrorJson, fill, to_inert, translate};
use webmcp_core::{Locale, Status};

use crate::Outcome;
use crate::outcome::Reason;

const MAX_BYTES: usize = 8 * 1024;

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
    text: &'a str,
    #[serde(flatten)]
    members: &'a Members<'a>,
}

/// What `docs/results.md` lists under `structuredContent`.
#[derive(Serialize)]
struct Members<'a> {
    status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<Reason>,
    #[serde(skip_serializing_if = "Option::is_none")]
    retry_after: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    data: Option<&'a RawValue>,
    #[serde(skip_serializing_if = "Option::is_none")]
    url: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    errors: Vec<ErrorJson<'a>>,
    #[serde(skip_serializing_if = "is_zero")]
    omitted_errors: usize,
    #[serde(skip_serializing_if = "Not::not")]
    truncated: bool,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl Outcome {
    /// The `CallToolResult`, as JSON. Its text stands alone, because some hosts read nothing else.
    pub(crate) fn call_result(&self, locale: Option<&Locale>) -> String {
        let mut text = self.text.clone();
        if let Some(url) = self.url.as_deref().filter(|_| self.status == Status::Ok) {
            text.extend([" ", &fill(&translate(locale, "The page is now {url}"), &[("url", url)])]);
        }
        if let Some(data) = self.data() {
            text.extend(["\n", data.get()]);
        }
        fit(&text, self.members(), MAX_BYTES, locale, |text, members| {
            let is_error = self.status.is_error();
            to_inert(&CallResult { content: [TextContent { text }], structured_content: members, is_error })
        })
    }

    /// The outcome for an agent that reads the next page, in at most `limit` bytes.
    pub(super) fn json_ld(
        &self,
        tool: &Declaration,
        limit: Option<usize>,
        locale: Option<&Locale>,
    ) -> String {
        let members = Members { data: self.data().filter(|_| tool.info.json_ld_data), ..self.members() };
        fit(&self.text, members, limit.unwrap_or(MAX_BYTES), locale, |text, members| {
            to_inert(&Action { context: "https://schema.org", name: tool.info.name, text, members })
        })
    }

    fn members(&self) -> Members<'_> {
        Members {
            status: self.status,
            reason: self.reason,
            retry_after: self.retry_after,
            data: self.data(),
            url: self.url.as_deref(),
            errors: self.errors.iter().map(ErrorJson::from).collect(),
            omitted_errors: self.errors.omitted(),
            truncated: false,
        }
    }
}

/// Drops the data, then errors from the end, then the end of the text, until `write` gives few enough bytes.
fn fit(
    text: &str,
    mut members: Members<'_>,
    limit: usize,
    locale: Option<&Locale>,
    write: impl Fn(&str, &Members<'_>) -> String,
) -> String {
    if text.len() <= limit {
        let whole = write(text, &members);
        if whole.len() <= limit {
            return whole;
        }
    }
    members =
        Members { data: None, url: members.url.filter(|url| url.len() <= 512), truncated: true, ..members };
    let marker = translate(locale, "[cut: the result was too long]");
    while !members.errors.is_empty() && write(&marker, &members).len() > limit * 2 / 3 {
        let kept = members.errors.len() * 3 / 4;
        members.omitted_errors += members.errors.drain(kept..).len();
    }
    let cut_at = |end: usize| write(&format!("{} {marker}", &text[..end]), &members);
    let ends: Vec<_> = (0..=text.len().min(limit)).filter(|end| text.is_char_boundary(*end)).collect();
    let fitting = ends.partition_point(|end| cut_at(*end).len() <= limit);
    cut_at(ends[fitting.saturating_sub(1)])
}

#[cfg(test)]
mod tests {
    use serde_json::{Value as Json, json};

    use super::*;
    use crate::FieldError;
    use crate::outcome::{Payload, raw_json};

    fn with_data(text: &str, data: &impl Serialize) -> Outcome {
        let payload = Payload { data: raw_json("data", data), ..Payload::default() };
        Outcome { payload: Some(payload.into()), ..Outcome::ok(text) }
    }

    fn read(outcome: &Outcome) -> Json {
        let result = outcome.call_result(None);
        assert!(result.len() <= MAX_BYTES, "{} bytes", result.len());
        serde_json::from_str(&result).unwrap()
    }

    #[test]
    fn the_text_stands_alone() {
        let result =
            read(&Outcome { url: Some("/b/1".into()), ..with_data("Booked.", &json!({ "seats": 3 })) });
        assert_eq!(result["content"][0]["text"], "Booked. The page is now /b/1\n{\"seats\":3}");
        assert_eq!(
            result["structuredContent"],
            json!({ "status": "ok", "data": { "seats": 3 }, "url": "/b/1" })
        );
    }

    #[test]
    fn oversized_data_is_dropped_and_the_text_is_cut() {
        let result = read(&with_data("Found.", &"<é\"".repeat(9000)));
        assert_eq!(result["structuredContent"], json!({ "status": "ok", "truncated": true }));
        let text = result["content"][0]["text"].as_str().unwrap();
        assert!(text.starts_with("Found.\n\"<é") && text.ends_with("[cut: the result was too long]"));
    }

    #[test]
    fn errors_that_do_not_fit_are_counted() {
        let errors =
            (0..500).map(|row| FieldError::new("required", "is required").at(format!("rows[{row}].name")));
        let result = read(&Outcome::listing(errors.collect(), None));
        let content = &result["structuredContent"];
        assert_eq!(
            content["errors"].as_array().unwrap().len() as u64 + content["omitted_errors"].as_u64().unwrap(),
            500
        );
    }
}
