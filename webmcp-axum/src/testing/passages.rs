//! The part of a page's Markdown that one call of `read_page` gives.

use std::collections::BTreeSet;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// The passages with every word, or else those with any.
pub(super) fn search<'a>(lines: &'a [String], query: &str) -> Vec<&'a str> {
    let query = fold(query);
    let with_all = passages(lines, |text| query.split_whitespace().all(|word| text.contains(word)));
    if !with_all.is_empty() {
        return with_all;
    }
    passages(lines, |text| query.split_whitespace().any(|word| text.contains(word)))
}

/// The lines that have the words, counting those in the headings above them. Headings and a table's head come along.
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
        let above: Vec<_> = headings.iter().map(|other| lines[*other].as_str()).collect();
        if matches(&fold(&format!("{} {line}", above.join(" ")))) {
            kept.extend(headings.iter().chain(&table_head).copied().chain([index]));
        }
        if level > Some(0) {
            headings.push(index);
        }
    }
    kept.into_iter().map(|index| lines[index].as_str()).collect()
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
pub(super) fn first_part(text: &str, bytes: usize) -> &str {
    if text.len() <= bytes {
        return text;
    }
    let most = &text[..text.floor_char_boundary(bytes)];
    let end = ['\n', ' '].into_iter().filter_map(|space| most.rfind(space)).find(|end| *end > bytes / 2);
    &most[..end.unwrap_or(most.len())]
}
