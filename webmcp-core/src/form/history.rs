//! Keeps a browser from putting what was typed in one rendering of a form into another.
//!
//! After Back, a browser that loads the page again restores the visible controls by name and position, and
//! leaves the hidden ones as the server has them now. It does so only in a form that it recognises: Firefox by
//! the form's name, Chromium by the names of its first controls. So both hold a digest of the controls.

use memchr::{memmem, memrchr_iter};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::html::Tag;
use crate::protocol::hash;

const PREFIX: &str = "_rendering.";

/// Holds the name's place until the controls are written. It has the length of a digest.
const BLANK: &str = "_rendering.------------";

/// The hidden inputs that differ in every rendering, and say nothing about the values.
const RANDOM: [&str; 2] = ["_id", "_instance"];

pub(super) fn write_name(form: &mut Tag<'_>) {
    form.set("name", BLANK);
}

/// Writes the form's first control, which is never sent. Its value tells the runtime which of the tool's hidden
/// fields belong with the visible ones.
pub(super) fn write_first_control(out: &mut String, carried: &[&str]) {
    let mut tag = Tag::open(out, "input");
    tag.set("type", "hidden").set("name", BLANK);
    tag.set("value", &carried.join(" ")).flag("disabled", true).end();
}

/// Puts the digest into the form that begins at `start`. It leaves out the hidden fields named in `tokens`.
pub(super) fn fill_in_digest(out: &mut String, start: usize, tokens: &[(String, String)]) {
    // A new row's label is random too, and `_shown` has those of the stored rows.
    let is_fresh = |name: &str| {
        RANDOM.contains(&name) || name.ends_with(']') || tokens.iter().any(|(token, _)| token == name)
    };
    let counts = |tag: &str| match tag.strip_prefix(r#"<input type="hidden" name=""#) {
        Some(rest) => !rest.split('"').next().is_some_and(is_fresh),
        None => ["<input", "<select", "<option", "<textarea"].iter().any(|name| tag.starts_with(name)),
    };
    let (form, mut end) = (&out[start..], out.len() - start);
    let mut digest = 0;
    for at in memrchr_iter(b'<', form.as_bytes()) {
        let tag = &form[at..std::mem::replace(&mut end, at)];
        if counts(tag) {
            digest = xxh3_64_with_seed(tag.as_bytes(), digest);
        }
    }
    let digest = hash(&digest.to_le_bytes());
    let mut position = start;
    for _ in 0..2 {
        let Some(offset) = memmem::find(&out.as_bytes()[position..], BLANK.as_bytes()) else { return };
        position += offset + PREFIX.len();
        out.replace_range(position..position + digest.len(), &digest);
    }
}
