use std::collections::BTreeMap;

use super::Json;

/// A result's data, made smaller by dropping whole items from the ends of its lists.
#[doc(hidden)]
pub struct Excerpt {
    data: Json,
    /// How many items each list has lost, by its path from `data`.
    pub omitted: BTreeMap<String, usize>,
}

/// A list in the data.
struct Found<'a> {
    path: String,
    items: &'a mut Vec<Json>,
    bytes: usize,
}

impl Excerpt {
    /// `None` if the JSON is nested too deeply to be read again.
    pub fn new(json: &str) -> Option<Self> {
        Some(Self { data: Json::parse(json).ok()?, omitted: BTreeMap::new() })
    }

    pub fn json(&self) -> String {
        self.data.to_string()
    }

    /// Takes about this many bytes from the largest list, and says whether there was any to take from.
    ///
    /// One call takes at most half of that list, so that several large lists share the loss.
    pub fn shorten(&mut self, bytes: usize) -> bool {
        let mut lists = Vec::new();
        find_lists(&mut self.data, "data".into(), &mut lists);
        let Some(largest) = lists.into_iter().max_by_key(|list| list.bytes) else { return false };
        let goal = bytes.min(largest.bytes / 2);
        let (mut taken, mut count) = (0, 0);
        while count == 0 || taken < goal && largest.items.len() > 1 {
            taken += largest.items.pop().map_or(0, |item| size(&item));
            count += 1;
        }
        if largest.items.is_empty() {
            self.omitted.retain(|path, _| !path.starts_with(&format!("{}[", largest.path)));
        }
        *self.omitted.entry(largest.path).or_default() += count;
        true
    }
}

/// The outermost lists that have items. A list's last item only counts once the lists inside it are empty.
fn find_lists<'a>(value: &'a mut Json, path: String, lists: &mut Vec<Found<'a>>) {
    match value {
        Json::Object(members) => {
            members.iter_mut().for_each(|(key, member)| find_lists(member, format!("{path}.{key}"), lists));
        }
        Json::Array(items) => match items.as_slice() {
            [] => {}
            [only] if has_items(only) => find_lists(&mut items[0], format!("{path}[0]"), lists),
            _ => lists.push(Found { path, bytes: items.iter().map(size).sum(), items }),
        },
        Json::Literal(_) | Json::String(_) | Json::Written(_) => {}
    }
}

fn has_items(value: &Json) -> bool {
    match value {
        Json::Array(items) => !items.is_empty(),
        other => other.members().any(|(_, member)| has_items(member)),
    }
}

/// Near enough to the length of its JSON.
fn size(value: &Json) -> usize {
    match value {
        Json::Literal(text) | Json::String(text) => text.len() + 2,
        Json::Written(written) => written.text().len(),
        Json::Array(items) => items.iter().map(size).sum::<usize>() + 2,
        Json::Object(members) => {
            members.iter().map(|(key, member)| key.len() + 4 + size(member)).sum::<usize>() + 2
        }
    }
}
