//! Keeps a browser from putting what was typed in one rendering of a form into another.
//!
//! After Back, a browser that loads the page again restores the visible controls by name and position, and
//! leaves the hidden ones as the server has them now. It does so only in a form that it recognises: Firefox by
//! the form's name, Chromium by the names of its first controls. So both hold a digest of the controls.

use memchr::memchr_iter;
use xxhash_rust::xxh3::xxh3_64;

use super::html::Tag;
use crate::protocol::hash;

/// Holds the name's place until the controls are written. It has the length of a digest.
const BLANK: &str = "_rendering.------------";

/// The hidden inputs that differ in every rendering, and say nothing about the values.
const RANDOM: [&str; 2] = ["_id", "_instance"];

/// The digest of a form that is being written.
#[derive(Default)]
pub(super) struct ControlsDigest {
    value: u64,
    /// The offsets in the buffer at which the names end.
    name_ends: Vec<usize>,
}

impl ControlsDigest {
    /// Names a tag, unless the application has done that itself.
    pub(super) fn write_name(&mut self, tag: &mut Tag<'_>) {
        let before = tag.offset();
        let after = tag.word("name", BLANK).offset();
        self.name_ends.extend((after > before).then(|| after - 1));
    }

    /// Writes the form's first control, which is never sent. Its value tells the runtime which of the tool's
    /// hidden fields belong with the visible ones.
    pub(super) fn write_first_control(&mut self, out: &mut String, carried: &[&str]) {
        let mut tag = Tag::open(out, "input");
        self.write_name(tag.word("type", "hidden"));
        tag.set("value", &carried.join(" ")).flag("disabled", true).end();
    }

    /// Adds markup that is the same whenever its controls are.
    pub(super) fn add(&mut self, markup: &str) {
        self.value = xxh3_64([self.value, xxh3_64(markup.as_bytes())].map(u64::to_le_bytes).as_flattened());
    }

    /// Adds only the controls of any other markup, without the hidden fields that are named in `tokens`.
    pub(super) fn add_controls(&mut self, markup: &str, tokens: &[(String, String)]) {
        // A new row's label is random too, and `_shown` has those of the stored rows.
        let is_fresh = |name: &str| {
            RANDOM.contains(&name) || name.ends_with(']') || tokens.iter().any(|(token, _)| token == name)
        };
        let counts = |tag: &str| match tag.strip_prefix(r#"<input type="hidden" name=""#) {
            Some(rest) => !rest.split('"').next().is_some_and(is_fresh),
            None => ["<input", "<select", "<option", "<textarea"].iter().any(|name| tag.starts_with(name)),
        };
        let mut start = 0;
        for end in memchr_iter(b'<', markup.as_bytes()).chain([markup.len()]) {
            let tag = &markup[std::mem::replace(&mut start, end)..end];
            if counts(tag) {
                self.add(tag);
            }
        }
    }

    pub(super) fn fill_in(self, out: &mut String) {
        let digest = hash(&self.value.to_le_bytes());
        self.name_ends.into_iter().for_each(|end| out.replace_range(end - digest.len()..end, &digest));
    }
}
