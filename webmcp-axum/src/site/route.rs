//! Route patterns, and the paths that fill them in.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

const SEGMENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
/// For text that is a path already, whose own escapes are kept.
const PATH: &AsciiSet =
    &SEGMENT.remove(b'/').remove(b'%').remove(b':').remove(b'@').remove(b',').remove(b'+').remove(b'=');

/// A pattern in axum's syntax, such as `/tickets/{id}/files/{*path}`.
#[derive(Clone, Debug)]
pub(crate) struct Route {
    pattern: String,
    parameters: Vec<Parameter>,
    /// The encoded text after the last parameter.
    end: String,
}

#[derive(Clone, Debug)]
struct Parameter {
    /// The encoded text since the previous parameter.
    before: String,
    name: String,
    wildcard: bool,
}

impl Route {
    pub(crate) fn new(pattern: &str) -> Self {
        let mut parameters = Vec::new();
        let unescaped = pattern.replace("{{", "%7B").replace("}}", "%7D");
        let mut rest = unescaped.as_str();
        while let Some((text, tail)) = rest.split_once('{')
            && let Some((name, tail)) = tail.split_once('}')
        {
            let (before, wildcard) = (encode_path(text).into(), name.starts_with('*'));
            parameters.push(Parameter { before, name: name.trim_start_matches('*').into(), wildcard });
            rest = tail;
        }
        Self { pattern: pattern.into(), parameters, end: encode_path(rest).into() }
    }

    pub(crate) fn pattern(&self) -> &str {
        &self.pattern
    }

    pub(crate) fn parameters(&self) -> impl Iterator<Item = &str> {
        self.parameters.iter().map(|parameter| parameter.name.as_str())
    }

    /// The path beneath `prefix`, or what is wrong with a parameter.
    pub(crate) fn fill<'a>(
        &self,
        prefix: &str,
        parameter: impl Fn(&str) -> Option<&'a str>,
    ) -> Result<String, String> {
        let mut url = prefix.to_owned();
        // axum serves a nested `/` at the prefix itself.
        if self.pattern == "/" && !prefix.is_empty() {
            return Ok(url);
        }
        for Parameter { before, name, wildcard } in &self.parameters {
            url += before;
            let value = parameter(name).ok_or_else(|| {
                format!("the route `{}` needs `{name}`; give it with `.param(\"{name}\", …)`", self.pattern)
            })?;
            let limit = if *wildcard { usize::MAX } else { 1 };
            let segments = value.trim_start_matches(|c| *wildcard && c == '/').splitn(limit, '/');
            for (index, segment) in segments.enumerate() {
                // Browsers resolve dot segments however they are encoded.
                if matches!(segment, "." | "..") || (index == 0 && segment.is_empty()) {
                    return Err(format!("the path parameter `{name}` cannot be empty, `.` or `..`"));
                }
                url += if index > 0 { "/" } else { "" };
                url.extend(utf8_percent_encode(segment, SEGMENT));
            }
        }
        Ok(url + &self.end)
    }
}

/// Escapes whatever could end a path or an attribute, and the `\` that browsers read as `/`.
pub(crate) fn encode_path(path: &str) -> Cow<'_, str> {
    utf8_percent_encode(path, PATH).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fill(pattern: &str, value: &str) -> Result<String, String> {
        Route::new(pattern).fill("", |_| Some(value))
    }

    #[test]
    fn values_stay_inside_their_segment() {
        assert_eq!(fill("/t/{id}/close", "a/b?c#\"é").unwrap(), "/t/a%2Fb%3Fc%23%22%C3%A9/close");
        assert_eq!(fill("/{*path}", "//evil.example/a b").unwrap(), "/evil.example/a%20b");
        assert_eq!(fill("/{{x}}/{id}", "1").unwrap(), "/%7Bx%7D/1");
    }

    #[test]
    fn values_that_would_change_the_route_are_refused() {
        for (pattern, value) in [("/{id}/x", ""), ("/t/{id}", ".."), ("/t/{id}", "."), ("/{*path}", "a/../b")]
        {
            assert!(fill(pattern, value).is_err(), "{pattern} with {value:?}");
        }
    }
}
