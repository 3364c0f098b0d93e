//! A page as an HTML parser reads it, and its form as a browser would send it.

use scraper::{ElementRef, Html, Selector};

pub(crate) type Pairs = Vec<(String, String)>;

pub(crate) struct Document(Html);

impl Document {
    pub(crate) fn parse(html: &str) -> Self {
        Self(Html::parse_document(html))
    }

    /// The matches that are not inside a `<template>`.
    pub(crate) fn all(&self, selector: &str) -> Vec<ElementRef<'_>> {
        let is_inert = |element: &ElementRef<'_>| {
            element.ancestors().filter_map(ElementRef::wrap).any(|outer| outer.value().name() == "template")
        };
        let selector = Selector::parse(selector).unwrap();
        self.0.select(&selector).filter(|element| !is_inert(element)).collect()
    }

    #[track_caller]
    pub(crate) fn one(&self, selector: &str) -> ElementRef<'_> {
        let found = self.all(selector);
        assert_eq!(found.len(), 1, "{selector} in {}", self.0.html());
        found[0]
    }

    #[track_caller]
    pub(crate) fn has(&self, selector: &str) {
        self.one(selector);
    }

    #[track_caller]
    pub(crate) fn lacks(&self, selector: &str) {
        assert!(self.all(selector).is_empty(), "{selector} in {}", self.0.html());
    }

    pub(crate) fn texts(&self, selector: &str) -> Vec<String> {
        self.all(selector).iter().map(|element| element.text().collect()).collect()
    }

    pub(crate) fn attrs(&self, selector: &str, name: &str) -> Vec<&str> {
        self.all(selector).iter().filter_map(|element| element.attr(name)).collect()
    }

    pub(crate) fn pairs(&self) -> Pairs {
        let mut pairs = Vec::new();
        for control in self.all("input[name], select[name], textarea[name]") {
            let value = |element: ElementRef<'_>| element.attr("value").unwrap_or_default().to_owned();
            let values = match (control.value().name(), control.attr("type")) {
                ("textarea", _) => vec![control.text().collect::<String>().replace('\n', "\r\n")],
                ("select", _) => {
                    let selected =
                        control.child_elements().filter(|option| option.attr("selected").is_some());
                    let mut chosen: Vec<_> = selected.collect();
                    if chosen.is_empty() && control.attr("multiple").is_none() {
                        chosen.extend(control.child_elements().next());
                    }
                    chosen.into_iter().map(value).collect()
                }
                (_, Some("checkbox" | "radio")) if control.attr("checked").is_none() => Vec::new(),
                (_, Some("hidden")) => vec![value(control)],
                _ => vec![value(control).replace(['\r', '\n'], "")],
            };
            pairs.extend(values.into_iter().map(|value| (control.attr("name").unwrap().to_owned(), value)));
        }
        pairs
    }

    /// The form's body after the visitor has changed some controls or pressed a named button.
    pub(crate) fn body(&self, changes: &[(&str, &str)]) -> String {
        let mut pairs = self.pairs();
        pairs.retain(|(name, _)| changes.iter().all(|(changed, _)| changed != name));
        let kept = pairs.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        encode(kept.chain(changes.iter().copied()))
    }

    #[track_caller]
    pub(crate) fn shows(&self, name: &str, expected: &[&str]) {
        let values: Vec<_> =
            self.pairs().into_iter().filter(|pair| pair.0 == name).map(|pair| pair.1).collect();
        assert_eq!(values, expected, "{name}");
    }

    /// Ids are unique, and every label, description and link within the page leads to one.
    #[track_caller]
    pub(crate) fn assert_connected(&self) {
        let mut ids = self.attrs("[id]", "id");
        ids.sort_unstable();
        assert!(ids.is_sorted_by(|a, b| a < b), "{ids:?}");
        let described = self.attrs("*", "aria-describedby").into_iter().flat_map(str::split_whitespace);
        let linked = self.attrs("a[href^='#']", "href").into_iter().map(|href| &href[1..]);
        for id in described.chain(linked).chain(self.attrs("label", "for")) {
            assert!(ids.contains(&id), "{id} is not among {ids:?}");
        }
    }
}

pub(crate) fn encode<'a>(pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    url::form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish()
}
