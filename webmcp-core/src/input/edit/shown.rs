//! What a form showed of a stored record. The form carries it back in the hidden field `_shown`.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ops::Bound;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::field::{Path, Placement, Spec, Specs, Value};
use crate::protocol::hash;

/// Stands for the digest of a field that was shown without its stored value.
pub(super) const UNKNOWN: &str = "";

/// A field's *key* is its path with each row's label in place of its index, so it follows a row that moves.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[doc(hidden)]
pub struct Shown {
    /// The address of the page that rendered the form.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) page: Option<String>,
    /// By key: a digest of the field's value, or for a list of groups its rows' labels.
    pub(crate) fields: BTreeMap<String, String>,
}

impl Shown {
    pub(crate) fn of(specs: &Specs, values: &Value) -> Self {
        let mut shown = Self::default();
        shown.add(specs, values, &Path::Root);
        shown
    }

    fn add(&mut self, specs: &Specs, values: &Value, key: &Path<'_>) {
        for (position, spec) in compared(specs) {
            let (value, key) = (values.child(position), Path::Field(key, &spec.name));
            match spec.open_fields() {
                _ if spec.is_withheld(value) => {}
                None => self.set(&key, digest(spec, value)),
                Some(fields) if spec.list.is_none() => self.add(fields, value, &key),
                Some(fields) => {
                    let rows =
                        || value.items().iter().enumerate().map(|(index, row)| (row.label_or(index), row));
                    self.set_labels(&key, rows().map(|(label, _)| label));
                    rows().for_each(|(label, row)| self.add(fields, row, &Path::Row(&key, label)));
                }
            }
        }
    }

    pub(super) fn get(&self, key: &(impl ToString + ?Sized)) -> Option<&str> {
        self.fields.get(&key.to_string()).map(String::as_str)
    }

    pub(super) fn set(&mut self, key: &Path<'_>, digest: String) {
        self.fields.insert(key.to_string(), digest);
    }

    /// The labels of a list's rows, in the order in which they were stored.
    pub(super) fn labels(&self, key: &Path<'_>) -> Option<Vec<usize>> {
        let mut seen = BTreeSet::new();
        let labels = self.get(key)?.split(',').filter_map(|label| label.parse().ok());
        Some(labels.filter(|label| seen.insert(*label)).collect())
    }

    pub(super) fn set_labels(&mut self, key: &Path<'_>, labels: impl Iterator<Item = usize>) {
        self.set(key, labels.map(|label| label.to_string()).collect::<Vec<_>>().join(","));
    }

    /// With another's entries in place of its own.
    pub(super) fn with(mut self, newer: &Self) -> Self {
        self.fields.extend(newer.fields.clone());
        self
    }

    /// Forgets a field, and all that is inside it.
    pub(crate) fn remove(&mut self, key: &str) {
        let inside = [format!("{key}."), format!("{key}[")].map(|start| {
            self.starting_with(&start).map(|(rest, _)| [&start, rest].concat()).collect::<Vec<_>>()
        });
        for key in inside.iter().flatten().map(String::as_str).chain([key]) {
            self.fields.remove(key);
        }
    }

    pub(super) fn has_any(&self, inside: &str) -> bool {
        self.starting_with(inside).next().is_some()
    }

    /// The entries whose keys start with this text, without it.
    fn starting_with<'a>(&'a self, start: &str) -> impl Iterator<Item = (&'a str, &'a str)> {
        let later = self.fields.range::<str, _>((Bound::Included(start), Bound::Unbounded));
        later.map_while(move |(key, digest)| Some((key.strip_prefix(start)?, digest.as_str())))
    }

    /// Whether the form is known to have shown another value than this one.
    pub(super) fn differs(&self, spec: &Spec, value: &Value, key: &Path<'_>) -> bool {
        match spec.open_fields() {
            None => self.get(key).is_some_and(|shown| shown != UNKNOWN && shown != digest(spec, value)),
            Some(fields) if spec.list.is_none() => self.group_differs(fields, value, key),
            Some(fields) => self.labels(key).is_some_and(|labels| {
                let mut rows = labels.iter().zip(value.items());
                labels.len() != value.items().len()
                    || rows.any(|(label, row)| self.group_differs(fields, row, &Path::Row(key, *label)))
            }),
        }
    }

    pub(super) fn group_differs(&self, specs: &Specs, values: &Value, key: &Path<'_>) -> bool {
        let mut fields = compared(specs).filter(|(_, spec)| !spec.human_only);
        fields.any(|(at, spec)| self.differs(spec, values.child(at), &Path::Field(key, &spec.name)))
    }

    /// Finds where each row that was shown is among the stored ones, by its label.
    ///
    /// That is the row with the same `hidden` id, or else an equal one, or else the one that is most alike.
    pub(super) fn find_rows(
        &self,
        fields: &Specs,
        key: &Path<'_>,
        labels: &[usize],
        stored: &[Value],
    ) -> HashMap<usize, usize> {
        let is_unchanged = |(index, label): &(usize, &usize)| {
            stored.get(*index).is_some_and(|row| !self.group_differs(fields, row, &Path::Row(key, **label)))
        };
        let mut places: HashMap<_, _> =
            labels.iter().enumerate().filter(is_unchanged).map(|(index, label)| (*label, index)).collect();
        if places.len() == labels.len() {
            return places;
        }

        let row = |label: usize| {
            let start = format!("{}.", Path::Row(key, label));
            let fields =
                self.starting_with(&start).map(|(key, digest)| (key.into(), digest.into())).collect();
            (label, Self { page: None, fields })
        };
        let shown: Vec<_> = labels.iter().copied().map(row).collect();
        let now: Vec<_> = stored.iter().map(|row| Self::of(fields, row)).collect();
        let id = compared(fields).find(|(_, spec)| spec.is_carried()).map(|(_, spec)| spec);
        let has_id = |row: &Self| {
            id.is_some_and(|id| row.differs(id, &Value::Absent, &Path::Field(&Path::Root, &id.name)))
        };
        let ids = id.iter().map(|id| &*id.name).collect();
        pair_equal(shown.iter().filter(|(_, row)| has_id(row)), &now, &ids, &mut places);
        let columns = shown.iter().flat_map(|(_, row)| row.columns(fields)).collect();
        pair_equal(shown.iter(), &now, &columns, &mut places);
        pair_alike(shown.iter().filter(|(_, row)| !has_id(row)), &now, &columns, &mut places);
        places
    }

    /// The keys of a row's own values, without those of the lists in it.
    pub(super) fn columns<'a>(&'a self, fields: &'a Specs) -> impl Iterator<Item = &'a str> {
        let is_value = |spec: &Spec| spec.fields().is_none() && !spec.human_only;
        let keys = self.fields.keys().map(String::as_str);
        keys.filter(move |key| !key.contains('[') && fields.at(key).is_some_and(is_value))
    }
}

/// Gives each labelled row that has no place yet the first free stored row that equals it in these columns.
pub(super) fn pair_equal<'a>(
    rows: impl Iterator<Item = &'a (usize, Shown)>,
    stored: &[Shown],
    columns: &BTreeSet<&str>,
    places: &mut HashMap<usize, usize>,
) {
    let cells =
        |row: &Shown| columns.iter().map(|column| row.fields.get(*column).cloned()).collect::<Vec<_>>();
    let taken: BTreeSet<_> = places.values().copied().collect();
    let mut free = HashMap::<_, VecDeque<_>>::default();
    for (index, row) in stored.iter().enumerate().filter(|(index, _)| !taken.contains(index)) {
        free.entry(cells(row)).or_default().push_back(index);
    }
    for (label, row) in rows.filter(|_| !columns.is_empty()) {
        if !places.contains_key(label) {
            places
                .extend(free.get_mut(&cells(row)).and_then(VecDeque::pop_front).map(|index| (*label, index)));
        }
    }
}

/// Pairs the rows that are left with the stored ones that have kept at least half of their values, the best first.
fn pair_alike<'a>(
    rows: impl Iterator<Item = &'a (usize, Shown)>,
    stored: &'a [Shown],
    columns: &BTreeSet<&str>,
    places: &mut HashMap<usize, usize>,
) {
    let empty = hash(b"");
    let values = |row: &'a Shown| {
        row.fields.iter().filter(|(column, digest)| columns.contains(column.as_str()) && **digest != empty)
    };
    let mut free: BTreeSet<_> = (0..stored.len()).collect();
    places.values().for_each(|place| _ = free.remove(place));

    let mut pairs = Vec::new();
    for (label, row) in rows.filter(|(label, _)| !places.contains_key(label)).take(stored.len()) {
        let cells: Vec<_> = values(row).collect();
        for &place in &free {
            let is_kept =
                |(column, digest): &&(&String, &String)| stored[place].fields.get(*column) == Some(digest);
            let kept = cells.iter().filter(is_kept).count();
            if kept > 0 && kept * 2 >= cells.len() {
                pairs.push((Reverse(kept), *label, place));
            }
        }
    }
    pairs.sort_by_key(|(kept, ..)| *kept);
    for (_, label, place) in pairs {
        if !places.contains_key(&label) && free.remove(&place) {
            places.insert(label, place);
        }
    }
}

/// The fields whose stored values a form can show or carry, with their positions.
pub(super) fn compared(specs: &Specs) -> impl Iterator<Item = (usize, &Spec)> {
    let is_in_form = |spec: &Spec| spec.has_control() && !spec.is_buttons() || spec.is_carried();
    specs.iter().enumerate().filter(move |(_, spec)| is_in_form(spec))
}

/// The same for every spelling of one value. Of a human-only value it tells only whether there is one.
pub(super) fn digest(spec: &Spec, value: &Value) -> String {
    if spec.human_only {
        return hash(&[u8::from(*value == Value::Kept || spec.keeps(value))]);
    }
    let mut texts: Vec<Cow<'_, str>> =
        value.items().iter().filter_map(|item| spec.comparable_text(item)).collect();
    // Checkboxes have the order of their choices, and a set may have none.
    if spec.has_choices() || spec.list.is_some_and(|list| list.unique) {
        texts.sort_unstable();
    }
    hash(texts.join("\0").as_bytes())
}

impl Spec {
    /// The fields of a group or a row. A human-only one counts as a single value.
    pub(super) fn open_fields(&self) -> Option<&Specs> {
        self.fields().filter(|_| !self.human_only)
    }

    /// Whether the page's own `hidden` or `version` field, which the visitor does not edit.
    pub(super) fn is_pages_own(&self, key: &Path<'_>) -> bool {
        self.placement != Placement::Control && matches!(key, Path::Field(Path::Root, _))
    }
}
