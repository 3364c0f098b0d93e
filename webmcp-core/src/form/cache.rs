//! The one cache: what is slow to work out for a form, kept for each setup and locale.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use crate::Locale;
use crate::field::{Specs, Value};
use crate::locale::WeakLocale;
use crate::setup::Tailored;
use crate::tool::Declaration;

/// How many pairs of a setup and a locale are kept for one tool.
const CAPACITY: usize = 32;

/// Stands for the form's id in cached markup. Text is escaped there, so it cannot hold this.
const FORM_ID: &str = "<>";

/// A tool's fields for one setup, in one language.
pub(super) struct Prepared {
    pub(super) specs: Specs,
    /// What the marker says about the tool, as inert JSON.
    descriptor_changes: OnceLock<Option<String>>,
    /// Each field's markup before anything is submitted, without and with the attributes from which a browser
    /// makes a tool. Empty unless this is in the cache.
    blank_fields: Vec<[CachedMarkup; 2]>,
}

impl Prepared {
    /// For fields that are translated already, and that no other request will share.
    pub(super) fn new(specs: Specs) -> Self {
        Self { specs, descriptor_changes: OnceLock::new(), blank_fields: Vec::new() }
    }

    fn translated(specs: &Specs, locale: Option<&Locale>) -> Self {
        let mut specs = specs.clone();
        if let Some(locale) = locale {
            specs.translate(locale);
        }
        Self::new(specs)
    }

    pub(super) fn descriptor_changes(&self, tool: &Declaration, locale: Option<&Locale>) -> Option<&str> {
        self.descriptor_changes.get_or_init(|| tool.descriptor_changes(&self.specs, locale)).as_deref()
    }

    pub(super) fn blank_field(&self, position: usize, is_declarative: bool) -> Option<&CachedMarkup> {
        Some(&self.blank_fields.get(position)?[usize::from(is_declarative)])
    }
}

/// Markup that is cut wherever the form's id goes, so that it serves each row of a list.
#[derive(Default)]
pub(super) struct CachedMarkup(OnceLock<Vec<String>>);

impl CachedMarkup {
    /// The first call renders the markup, for the id that `render` is given.
    pub(super) fn write(&self, out: &mut String, escaped_id: &str, render: impl FnOnce(&str) -> String) {
        let pieces = self.0.get_or_init(|| render(FORM_ID).split(FORM_ID).map(String::from).collect());
        for (index, piece) in pieces.iter().enumerate() {
            if index > 0 {
                out.push_str(escaped_id);
            }
            out.push_str(piece);
        }
    }
}

/// One tool's entries, the newest first.
#[derive(Default)]
pub(super) struct Cache(RwLock<VecDeque<Entry>>);

/// All that a blank form depends on.
struct Entry {
    locale: Option<WeakLocale>,
    sample: Sample,
    setup: Option<Specs>,
    /// A default may be computed, as today's date would be.
    defaults: Vec<Value>,
    prepared: Arc<Prepared>,
}

/// Two of a tool's texts in a locale. They tell apart the languages of a locale whose lookup reads a task-local.
type Sample = Option<[Option<String>; 2]>;

fn sample(tool: &Declaration, locale: Option<&Locale>) -> Sample {
    let label = tool.specs().iter().next().map_or(tool.info.submit, |spec| &spec.label);
    locale.map(|locale| [tool.info.description, label].map(|text| locale.lookup(text)))
}

impl Cache {
    pub(super) fn prepare(
        &self,
        tool: &Declaration,
        setup: Option<&Tailored>,
        locale: Option<&Locale>,
    ) -> Arc<Prepared> {
        // A value is one request's own, and markup may follow from it even where it is not shown.
        if let Some(setup) = setup.filter(|setup| setup.specs.any(|spec| spec.stored.is_some())) {
            return Arc::new(Prepared::translated(&setup.specs, locale));
        }
        let setup = setup.map(|setup| &setup.specs);
        let mut defaults = Vec::new();
        if !tool.descriptor().is_constant {
            tool.specs().walk(&mut |_, spec| defaults.extend(spec.default.map(|default| default())));
        }
        let sample = sample(tool, locale);
        let is_wanted = |entry: &Entry| {
            entry.locale.as_ref().map(|weak| weak.as_ptr().addr()) == locale.map(Locale::address)
                && entry.sample == sample
                && entry.defaults == defaults
                && entry.setup.is_some() == setup.is_some()
                && entry.setup.as_ref().zip(setup).is_none_or(|(own, other)| own.is_same(other))
        };
        if let Some(prepared) = self.find(is_wanted) {
            return prepared;
        }
        let mut prepared = Prepared::translated(setup.unwrap_or(tool.specs()), locale);
        prepared.blank_fields.resize_with(prepared.specs.len(), Default::default);
        let prepared = Arc::new(prepared);
        let locale = locale.map(Locale::downgrade);
        self.insert(Entry { locale, sample, setup: setup.cloned(), defaults, prepared: prepared.clone() });
        prepared
    }

    fn find(&self, is_wanted: impl Fn(&Entry) -> bool) -> Option<Arc<Prepared>> {
        let entries = self.0.read().unwrap_or_else(PoisonError::into_inner);
        entries.iter().find(|entry| is_wanted(entry)).map(|entry| entry.prepared.clone())
    }

    fn insert(&self, entry: Entry) {
        let mut entries = self.0.write().unwrap_or_else(PoisonError::into_inner);
        // Locales that were made for one request go first, so that they do not push out the others.
        entries.retain(|entry| entry.locale.as_ref().is_none_or(|weak| weak.strong_count() > 0));
        entries.push_front(entry);
        entries.truncate(CAPACITY);
    }
}
