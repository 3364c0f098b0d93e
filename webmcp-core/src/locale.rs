use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use compact_str::CompactString;

type Lookup = dyn Fn(&str) -> Option<String> + Send + Sync;

/// Translates labels, descriptions and messages for one request.
///
/// As in gettext, the key is the text as it was declared. Messages are looked up with their
/// placeholders still in them, such as `must be from {min} to {max}`.
///
/// ```
/// # use webmcp_core::Locale;
/// let french = Locale::new("fr", |text| match text {
///     "is required" => Some("est obligatoire".into()),
///     _ => None,
/// });
/// assert_eq!(french.translate("is required"), "est obligatoire");
/// assert_eq!(french.translate("Send"), "Send");
/// ```
#[derive(Clone)]
pub struct Locale {
    language: CompactString,
    lookup: Arc<Lookup>,
}

impl Locale {
    /// A language tag for `<html lang>`, and a lookup that returns `None` to leave a text as it is.
    pub fn new(language: &str, lookup: impl Fn(&str) -> Option<String> + Send + Sync + 'static) -> Self {
        Self { language: language.into(), lookup: Arc::new(lookup) }
    }

    /// The language tag, such as `fr`.
    pub fn language(&self) -> &str {
        &self.language
    }

    /// The translation of `text`, or `text` itself.
    pub fn translate<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.lookup(text).map_or(Cow::Borrowed(text), Cow::Owned)
    }

    /// Whether people who read this language write one and a half as `1,5`.
    pub(crate) fn has_decimal_comma(&self) -> bool {
        const LANGUAGES: &str = "af az be bg bs ca cs da de el es et eu fi fo fr gl hr hu hy id is it ka kk ky lb \
                                 lt lv mk nb nl nn no pl pt ro ru sk sl sq sr sv tr uk uz vi";
        const REGIONS_WITH_POINT: &str = "ch li 419 do gt hn mx ni pa pe pr sv us";
        let is_among = |list: &str, tag: &str| list.split(' ').any(|known| known.eq_ignore_ascii_case(tag));
        let mut tags = self.language.split(['-', '_']);
        let language = tags.next().unwrap_or_default();
        let varies = is_among("de es it", language);
        is_among(LANGUAGES, language) && !(varies && tags.any(|tag| is_among(REGIONS_WITH_POINT, tag)))
    }

    pub(crate) fn lookup(&self, text: &str) -> Option<String> {
        // gettext answers the empty key with its catalogue's header.
        if text.is_empty() { None } else { (self.lookup)(text) }
    }

    pub(crate) fn rewrite(&self, text: &mut Cow<'static, str>) {
        if let Some(translation) = self.lookup(text) {
            *text = translation.into();
        }
    }
}

impl fmt::Debug for Locale {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Locale").field("language", &self.language).finish_non_exhaustive()
    }
}

#[doc(hidden)]
pub fn translate<'a>(locale: Option<&Locale>, text: &'a str) -> Cow<'a, str> {
    locale.map_or(Cow::Borrowed(text), |locale| locale.translate(text))
}

/// Replaces each `{name}` in one pass, so that braces in a value stay text.
#[doc(hidden)]
pub fn fill(template: &str, values: &[(&str, impl AsRef<str>)]) -> String {
    let mut out = String::with_capacity(template.len() + 64);
    let mut rest = template;
    while let Some((before, after)) = rest.split_once('{') {
        out.push_str(before);
        let placeholder = values
            .iter()
            .find_map(|(name, value)| Some((value.as_ref(), after.strip_prefix(name)?.strip_prefix('}')?)));
        let (text, tail) = placeholder.unwrap_or(("{", after));
        out.push_str(text);
        rest = tail;
    }
    out + rest
}
