//! The outcome of a call, as agents receive it.

use serde::{Deserialize, Serialize};

use crate::json::{Object, push_array, push_inert, push_string};
use crate::locale::{fill, translate};
use crate::{Errors, Locale};

const MAX_BYTES: usize = 8 * 1024;

/// How a call ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// Done.
    Ok,
    /// Filled in and valid. The visitor has to confirm.
    AwaitingUser,
    /// Nothing was done, because of the errors listed.
    Invalid,
    /// The visitor declined, or the agent aborted before anything was sent.
    Cancelled,
    /// Refused, or a read that broke.
    Failed,
    /// A write may have happened. Check before repeating it.
    Unknown,
}

impl Status {
    /// The result's `isError`.
    pub fn is_error(self) -> bool {
        !matches!(self, Self::Ok | Self::AwaitingUser)
    }

    /// The status as results spell it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::AwaitingUser => "awaiting_user",
            Self::Invalid => "invalid",
            Self::Cancelled => "cancelled",
            Self::Failed => "failed",
            Self::Unknown => "unknown",
        }
    }
}

/// Why a call is `failed` or `unknown`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[doc(hidden)]
pub enum Reason {
    SignIn,
    Redirected,
    Forbidden,
    NotFound,
    TooLarge,
    RateLimited,
    Refused,
    Stale,
    ServerError,
    Timeout,
    NoOutcome,
}

#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct Report {
    pub status: Status,
    pub text: String,
    pub reason: Option<Reason>,
    pub retry_after: Option<u64>,
    /// As JSON.
    pub data: Option<String>,
    pub url: Option<String>,
    pub errors: Errors,
}

impl Report {
    pub fn new(status: Status, text: impl Into<String>) -> Self {
        Self {
            status,
            text: text.into(),
            reason: None,
            retry_after: None,
            data: None,
            url: None,
            errors: Errors::new(),
        }
    }

    pub fn invalid(errors: Errors, locale: Option<&Locale>) -> Self {
        let mut text = translate(locale, "Not submitted.").into_owned();
        for error in errors.iter() {
            let mut sentence = error.to_string();
            if let Some(initial) = sentence.get_mut(..1).filter(|_| error.field().is_empty()) {
                initial.make_ascii_uppercase();
            }
            text.extend([" ", &sentence, if sentence.ends_with(['.', '?', '!']) { "" } else { "." }]);
        }
        Self { errors, ..Self::new(Status::Invalid, text) }
    }

    /// MCP's `CallToolResult`.
    pub fn result(&self, locale: Option<&Locale>) -> String {
        let room = self.text.len() + self.data.as_ref().map_or(0, String::len) + 128;
        let mut text = String::with_capacity(room) + &self.text;
        if let Some(url) = self.url.as_deref().filter(|_| self.status == Status::Ok) {
            text += " ";
            text += &fill(&translate(locale, "The page is now {url}"), &[("url", url)]);
        }
        if let Some(data) = &self.data {
            text.extend(["\n", data]);
        }
        self.fit(&text, true, MAX_BYTES, locale, &|text, members| {
            let mut out = String::with_capacity(2 * text.len() + 256);
            out += r#"{"content":[{"type":"text","text":"#;
            push_string(&mut out, text);
            out += r#"}],"structuredContent":"#;
            members(&mut Object::new(&mut out));
            out + if self.status.is_error() { r#","isError":true}"# } else { r#","isError":false}"# }
        })
    }

    /// The outcome for an agent that reads the next page, in at most `limit` bytes.
    pub fn json_ld(
        &self,
        tool: &str,
        with_data: bool,
        limit: Option<usize>,
        locale: Option<&Locale>,
    ) -> String {
        self.fit(&self.text, with_data, limit.unwrap_or(MAX_BYTES), locale, &|text, members| {
            Object::build(|object| {
                object.text("@context", "https://schema.org").text("@type", "Action");
                members(object.text("name", tool).text("text", text));
            })
        })
    }

    /// Drops the data, then errors from the end, then the end of the text, until `wrap` gives few enough bytes.
    fn fit(
        &self,
        text: &str,
        with_data: bool,
        limit: usize,
        locale: Option<&Locale>,
        wrap: &Wrap<'_>,
    ) -> String {
        let data = self.data.as_deref().filter(|_| with_data);
        if text.len() <= limit {
            let whole = wrap(text, &|object| self.members(object, data, self.errors.len(), false));
            if whole.len() <= limit {
                return whole;
            }
        }
        let marker = translate(locale, "[cut: the result was too long]");
        let cut = |text: &str, errors| wrap(text, &|object| self.members(object, None, errors, true));
        let mut errors = self.errors.len();
        while errors > 0 && cut(&marker, errors).len() > limit * 2 / 3 {
            errors = errors * 3 / 4;
        }
        let mut room = limit.saturating_sub(cut(&marker, errors).len() + 1);
        let mut escaped = String::new();
        let kept = text.chars().take_while(|c| {
            escaped.clear();
            push_string(&mut escaped, c.encode_utf8(&mut [0; 4]));
            room.checked_sub(escaped.len() - 2).map(|left| room = left).is_some()
        });
        cut(&format!("{} {marker}", kept.collect::<String>()), errors)
    }

    fn members(&self, object: &mut Object<'_>, data: Option<&str>, errors: usize, truncated: bool) {
        object
            .text("status", self.status.as_str())
            .some("reason", self.reason)
            .some("retry_after", self.retry_after);
        if let Some(data) = data {
            push_inert(object.key("data"), data);
        }
        object.some("url", self.url.as_deref().filter(|url| !truncated || url.len() <= 512));
        if errors > 0 {
            push_array(object.key("errors"), &self.errors[..errors], |out, error| {
                error.write_json(&mut Object::new(out))
            });
        }
        let omitted = self.errors.omitted() + self.errors.len() - errors;
        object.some("omitted_errors", (omitted > 0).then_some(omitted)).flag("truncated", truncated);
    }
}

type Wrap<'a> = dyn Fn(&str, &dyn Fn(&mut Object<'_>)) -> String + 'a;

#[cfg(test)]
mod tests {
    use serde_json::{Value as Json, json};

    use super::*;
    use crate::FieldError;

    fn read(report: &Report) -> Json {
        let result = report.result(None);
        assert!(result.len() <= MAX_BYTES, "{} bytes", result.len());
        serde_json::from_str(&result).unwrap()
    }

    #[test]
    fn the_text_stands_alone() {
        let data = Some(crate::json::to_json(&json!({ "seats": 3 })).unwrap());
        let result = read(&Report { data, url: Some("/b/1".into()), ..Report::new(Status::Ok, "Booked.") });
        assert_eq!(result["content"][0]["text"], "Booked. The page is now /b/1\n{\"seats\":3}");
        assert_eq!(
            result["structuredContent"],
            json!({ "status": "ok", "data": { "seats": 3 }, "url": "/b/1" })
        );
    }

    #[test]
    fn oversized_data_is_dropped_and_the_text_is_cut() {
        let data = Some(crate::json::to_json(&"<é\"".repeat(9000)).unwrap());
        let result = read(&Report { data, ..Report::new(Status::Ok, "Found.") });
        assert_eq!(result["structuredContent"], json!({ "status": "ok", "truncated": true }));
        let text = result["content"][0]["text"].as_str().unwrap();
        assert!(text.starts_with("Found.\n\"<é") && text.ends_with("[cut: the result was too long]"));
    }

    #[test]
    fn errors_that_do_not_fit_are_counted() {
        let errors =
            (0..500).map(|row| FieldError::new("required", "is required").at(format!("rows[{row}].name")));
        let result = read(&Report::invalid(errors.collect(), None));
        let content = &result["structuredContent"];
        assert_eq!(
            content["errors"].as_array().unwrap().len() as u64 + content["omitted_errors"].as_u64().unwrap(),
            500
        );
    }
}
