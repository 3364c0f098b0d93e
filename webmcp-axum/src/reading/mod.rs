//! The part of a page that one call of `read_page` gives, for the MCP endpoint and the test client.

mod markdown;

use std::collections::BTreeSet;

use dom_query::Document;
use serde_json::{Value, json};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;
use url::Url;
use webmcp_core::server::{fill, hash, translate};
use webmcp_core::{FieldError, Locale};

/// A page's text, or the passages of it that match a query, and where to go on in it.
pub(crate) struct Reading {
    path: String,
    text: String,
    start: usize,
    has_query: bool,
}

impl Reading {
    pub(crate) fn new(
        document: &Document,
        url: &Url,
        query: Option<&str>,
        cursor: Option<&str>,
    ) -> Result<Self, FieldError> {
        let (lines, query) =
            (markdown::lines(document, url), query.map(str::trim).filter(|query| !query.is_empty()));
        let text = query.map_or_else(|| lines.join("\n"), |query| search(&lines, query).join("\n"));
        let mut reading = Self { path: url.path().into(), text, start: 0, has_query: query.is_some() };
        if let Some(cursor) = cursor.filter(|cursor| !cursor.is_empty()) {
            let start = cursor.split('-').next().and_then(|start| start.parse().ok());
            let stale = || {
                FieldError::new("stale", "does not fit this page and query; start again without it")
                    .at("cursor")
            };
            reading.start = start
                .filter(|start| reading.cursor_at(*start).as_deref() == Some(cursor))
                .ok_or_else(stale)?;
        }
        Ok(reading)
    }

    /// It has a hash of the text before it, which shows whether it is still valid.
    fn cursor_at(&self, position: usize) -> Option<String> {
        let before = [&self.path, self.text.get(..position)?].concat();
        Some(format!("{position}-{}", &hash(before.as_bytes())[..4]))
    }

    /// The `CallToolResult`, with as much as fits in `limit` bytes. `facts` are more members for its data.
    pub(crate) fn result(&self, facts: &Value, limit: usize, locale: Option<&Locale>) -> Value {
        // A result holds the Markdown twice, and escaping makes it longer.
        let mut bytes = limit * 2 / 5;
        loop {
            let result = self.part(facts, bytes, locale);
            // Some text must be given, or the agent would ask for the same part for ever.
            if result.to_string().len() <= limit || bytes < 32 {
                return result;
            }
            bytes = bytes * 2 / 3;
        }
    }

    fn part(&self, facts: &Value, bytes: usize, locale: Option<&Locale>) -> Value {
        let rest = &self.text[self.start..];
        let part = first_part(rest, bytes);
        let sentence = match (self.has_query, self.text.is_empty()) {
            (true, true) => "Nothing on this page matches. Call again without a query for all of it.",
            (true, false) => "The passages of {path} that match.",
            (false, _) => "The text of {path}.",
        };
        let mut sentence = fill(&translate(locale, sentence), &[("path", &self.path)]);
        let markdown = part.strip_prefix('\n').unwrap_or(part).trim_end();
        let mut data = json!({ "path": self.path, "markdown": markdown });
        if let Some(cursor) = self.cursor_at(self.start + part.len()).filter(|_| part.len() < rest.len()) {
            let more = translate(locale, "For more, call again with the cursor {cursor} and the same query.");
            sentence.extend([" ", &fill(&more, &[("cursor", &cursor)])]);
            data["next_cursor"] = cursor.into();
        }
        let mut text = format!("{sentence}\n{markdown}");
        if let Some(members) = facts.as_object().filter(|members| !members.is_empty() && self.start == 0) {
            members.iter().for_each(|(name, value)| data[name] = value.clone());
            text += &format!("\n{facts}");
        }
        json!({
            "content": [{ "type": "text", "text": text }],
            "structuredContent": { "status": "ok", "text": sentence, "data": data },
            "isError": false,
        })
    }
}

/// The passages with every word, or else those with any.
fn search<'a>(lines: &'a [String], query: &str) -> Vec<&'a str> {
    let query = fold(query);
    let with_all = passages(lines, |text| query.split_whitespace().all(|word| text.contains(word)));
    if !with_all.is_empty() {
        return with_all;
    }
    passages(lines, |text| query.split_whitespace().any(|word| text.contains(word)))
}

/// The lines that have the words, counting those in the headings and the table's head above them, which come along.
/// A line of text may be a label, so the next one comes along too.
fn passages(lines: &[String], matches: impl Fn(&str) -> bool) -> Vec<&str> {
    let mut kept = BTreeSet::new();
    let mut headings: Vec<usize> = Vec::new();
    let mut table_head = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let level = level_of(line);
        headings.retain(|other| level.is_none() || level_of(&lines[*other]) < level);
        if !line.starts_with('|') {
            table_head.clear();
        } else if lines.get(index + 1).is_some_and(|next| next.starts_with("|-")) {
            table_head = vec![index, index + 1];
        }
        let passage = || headings.iter().chain(&table_head).copied().chain([index]);
        if matches(&fold(&passage().map(|one| lines[one].as_str()).collect::<Vec<_>>().join(" "))) {
            kept.extend(passage());
            kept.extend(
                (is_text(line) && lines.get(index + 1).is_some_and(|next| is_text(next)))
                    .then_some(index + 1),
            );
        }
        if level > Some(0) {
            headings.push(index);
        }
    }
    kept.into_iter().map(|index| lines[index].as_str()).collect()
}

fn is_text(line: &str) -> bool {
    level_of(line).is_none() && !markdown::is_nested(line) && !line.starts_with("|-")
}

/// A rule ends every section, as a heading above all others would.
fn level_of(line: &str) -> Option<usize> {
    if line == "---" {
        return Some(0);
    }
    let (marks, _) = line.split_once(' ')?;
    (!marks.is_empty() && marks.bytes().all(|mark| mark == b'#')).then_some(marks.len())
}

fn fold(text: &str) -> String {
    text.nfkd().filter(|c| !is_combining_mark(*c)).flat_map(char::to_lowercase).collect()
}

/// The whole lines, or else words, or else characters that fit in so many bytes.
fn first_part(text: &str, bytes: usize) -> &str {
    if text.len() <= bytes {
        return text;
    }
    let most = &text[..text.floor_char_boundary(bytes)];
    let end = ['\n', ' '].into_iter().filter_map(|space| most.rfind(space)).find(|end| *end > bytes / 2);
    &most[..end.unwrap_or(most.len())]
}
