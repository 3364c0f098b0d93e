//! What a form carries for the runtime and the server. `docs/protocol.md` lists it.

use std::ops::Range;

use super::draft::{Draft, Placed};
use super::html::hidden_input;
use crate::field::Specs;
use crate::input::Echo;
use crate::json::Object;

/// What follows the last member of a form's marker.
pub(super) const END: &str = "}'></template></form>";

/// 128 random bits, as 32 letters from `a` to `p`.
pub(super) fn push_random_id(out: &mut String) {
    const ONES: u128 = u128::MAX / 0xff;
    let bits: u128 = rand::random();
    let letters = |half: u128| ((half & (ONES * 0xf)) + ONES * u128::from(b'a')).to_le_bytes();
    out.push_str(str::from_utf8([letters(bits), letters(bits >> 4)].as_flattened()).unwrap_or_default());
}

impl Draft<'_> {
    /// The application's hidden fields. The request's own come first, as they are the freshest.
    fn hidden<'a>(&'a self, placed: &'a Placed<'_>) -> Vec<&'a (String, String)> {
        // A token does not belong in a URL.
        let everywhere = if self.tool.info.is_get() { &[][..] } else { &self.scope.hidden };
        let mut fields: Vec<_> =
            everywhere.iter().chain(placed.tailored.iter().flat_map(|tailored| &tailored.hidden)).collect();
        let fresh = fields.len();
        for field in &self.echo.hidden {
            if !fields[..fresh].iter().any(|(name, _)| *name == field.0) {
                fields.push(field);
            }
        }
        fields
    }

    /// Ends a form, and returns where its submission id is.
    pub(super) fn write_tail(
        &self,
        out: &mut String,
        placed: &Placed<'_>,
        id: &str,
        specs: Option<&Specs>,
        descriptor_changes: Option<&str>,
    ) -> Option<Range<usize>> {
        let (info, mut id_at) = (&self.tool.info, None);
        self.hidden(placed).into_iter().for_each(|(name, value)| hidden_input(out, name, value));
        if id != info.name || !self.echo.is_empty() {
            let echo = Echo { id: Some(id.into()), ..self.echo.clone() };
            hidden_input(out, "_form", &serde_json::to_string(&echo).unwrap_or_default());
        }
        let fields = specs.unwrap_or_else(|| self.tool.specs());
        if fields.len() > 0 && fields.iter().all(|spec| spec.may_send_nothing()) {
            hidden_input(out, "_sent", "");
        }
        if info.is_write() {
            *out += "<input type=\"hidden\" name=\"_id\" value=\"";
            let start = out.len();
            push_random_id(out);
            id_at = Some(start..out.len());
            *out += "\">";
        }
        self.write_marker(out, placed, descriptor_changes, false);
        *out += "</form>";
        id_at
    }

    pub(super) fn write_marker(
        &self,
        out: &mut String,
        placed: &Placed<'_>,
        descriptor_changes: Option<&str>,
        formless: bool,
    ) {
        let tool = self.tool;
        *out += "<template data-webmcp='";
        let mut marker = Object::new(out);
        marker
            .text("name", tool.info.name)
            .text("version", &tool.descriptor().version)
            .text("url", &placed.action);
        if !tool.info.unlisted {
            marker.text("src", &[self.scope.assets_prefix(), &placed.mount.src].concat());
        }
        if let Some(changes) = descriptor_changes {
            marker.raw("tool", changes);
        }
        if formless {
            marker
                .flag("formless", true)
                .some("hidden", Some(self.hidden(placed)).filter(|fields| !fields.is_empty()));
        }
        marker.some("row", self.echo.row.as_ref()).flag("kept", placed.is_kept);
        drop(marker);
        *out += "'></template>";
    }
}
