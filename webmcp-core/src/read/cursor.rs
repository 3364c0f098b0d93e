//! Steps through JSON text. serde has no way to look at a value before choosing how to read it,
//! and a number must keep its digits as written. Escapes and error messages are left to serde_json.

use std::borrow::Cow;

use serde::de::IgnoredAny;

use super::Refusal;
use crate::scan::Needles;

const NOT_PLAIN: Needles<2> = Needles::controls_and(b"\"\\");

#[derive(Clone)]
pub(super) struct Cursor<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
    max_depth: usize,
    /// An object or array has just been opened, so no comma comes next.
    is_first: bool,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(text: &'a str, max_depth: usize) -> Self {
        Self { text, at: 0, depth: 0, max_depth, is_first: false }
    }

    #[inline]
    fn rest(&self) -> &'a [u8] {
        self.text.as_bytes().get(self.at..).unwrap_or_default()
    }

    /// The first byte of the next token, or zero at the end.
    #[inline]
    pub(super) fn peek(&mut self) -> u8 {
        match self.text.as_bytes().get(self.at) {
            Some(&byte @ b'!'..) => byte,
            _ => self.skip_space(),
        }
    }

    fn skip_space(&mut self) -> u8 {
        self.at += self.rest().iter().take_while(|byte| matches!(byte, b' ' | b'\n' | b'\r' | b'\t')).count();
        self.rest().first().copied().unwrap_or(0)
    }

    /// Steps into the object or array that `peek` has found.
    pub(super) fn enter(&mut self) -> Result<(), Refusal> {
        if self.depth == self.max_depth {
            return Err(Refusal::too_deep(self.max_depth));
        }
        (self.at, self.depth, self.is_first) = (self.at + 1, self.depth + 1, true);
        Ok(())
    }

    /// Steps to an object's next key, or else out of the object.
    #[inline]
    pub(super) fn next_member(&mut self) -> Result<bool, Refusal> {
        self.next_before(b'}')
    }

    /// Steps to an array's next item, or else out of the array.
    #[inline]
    pub(super) fn next_item(&mut self) -> Result<bool, Refusal> {
        self.next_before(b']')
    }

    #[inline(always)]
    fn next_before(&mut self, end: u8) -> Result<bool, Refusal> {
        match (self.peek(), std::mem::take(&mut self.is_first)) {
            (b',', false) => self.at += 1,
            (next, _) if next == end => {
                (self.at, self.depth) = (self.at + 1, self.depth - 1);
                return Ok(false);
            }
            (_, true) => {}
            (_, false) => return Err(self.broken()),
        }
        Ok(true)
    }

    /// Steps over the key if it is this identifier, written in the usual way.
    #[inline]
    pub(super) fn eat_key(&mut self, name: &str) -> bool {
        let is_next = self.peek() == b'"'
            && matches!(
                self.rest().get(1..name.len() + 3),
                Some([key @ .., b'"', b':']) if key == name.as_bytes()
            );
        if is_next {
            self.at += name.len() + 3;
        }
        is_next
    }

    pub(super) fn key(&mut self) -> Result<Cow<'a, str>, Refusal> {
        let key = self.string()?;
        if self.peek() != b':' {
            return Err(self.broken());
        }
        self.at += 1;
        Ok(key)
    }

    pub(super) fn string(&mut self) -> Result<Cow<'a, str>, Refusal> {
        if self.peek() == b'"'
            && let Some(text) = self.plain_string()
        {
            return Ok(text.into());
        }
        let mut strings = serde_json::Deserializer::from_slice(self.rest()).into_iter();
        let text: String = strings.next().and_then(Result::ok).ok_or_else(|| self.broken())?;
        self.at += strings.byte_offset();
        Ok(text.into())
    }

    /// The string that `peek` has found, unless it has an escape. Then it has no control character either.
    #[inline(always)]
    pub(super) fn plain_string(&mut self) -> Option<&'a str> {
        let inside = self.text.get(self.at + 1..)?;
        let length = NOT_PLAIN.find(inside).filter(|end| inside.as_bytes().get(*end) == Some(&b'"'))?;
        self.at += length + 2;
        inside.get(..length)
    }

    /// A number, `true`, `false` or `null`, as it was written.
    #[inline]
    pub(super) fn literal(&mut self) -> Result<&'a str, Refusal> {
        let start = self.at;
        self.at += match self.rest() {
            [b't', b'r', b'u', b'e', ..] | [b'n', b'u', b'l', b'l', ..] => 4,
            [b'f', b'a', b'l', b's', b'e', ..] => 5,
            rest => number_length(rest).ok_or_else(|| self.broken())?,
        };
        Ok(&self.text[start..self.at])
    }

    pub(super) fn skip(&mut self) -> Result<(), Refusal> {
        match self.peek() {
            b'"' => _ = self.string()?,
            b'{' => {
                self.enter()?;
                while self.next_member()? {
                    self.key()?;
                    self.skip()?;
                }
            }
            b'[' => {
                self.enter()?;
                while self.next_item()? {
                    self.skip()?;
                }
            }
            _ => _ = self.literal()?,
        }
        Ok(())
    }

    pub(super) fn end(&mut self) -> Result<(), Refusal> {
        self.peek();
        if self.rest().is_empty() { Ok(()) } else { Err(self.broken()) }
    }

    #[cold]
    fn broken(&self) -> Refusal {
        let is_after_comma = self.text.get(..self.at).is_some_and(|read| read.trim_end().ends_with(','));
        match serde_json::from_str::<IgnoredAny>(self.text) {
            // serde_json names this fault only when it builds the values, which no limit would bound.
            Err(error) if is_after_comma && matches!(self.rest(), [b'}' | b']', ..]) => {
                let (line, column) = (error.line(), error.column());
                Refusal::broken_json(&format_args!("trailing comma at line {line} column {column}"))
            }
            Err(error) => Refusal::broken_json(&error),
            Ok(_) => Refusal::broken_json(&"a \\u escape is half of a surrogate pair"),
        }
    }
}

fn number_length(rest: &[u8]) -> Option<usize> {
    let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let is_inside = |byte: &&u8| matches!(byte, b'0'..=b'9' | b'+' | b'-' | b'.' | b'e' | b'E');
    let number = &rest[..digits + rest[digits..].iter().take_while(is_inside).count()];
    let is_whole = number.len() == digits && matches!(number, [b'1'..=b'9', ..]);
    (is_whole || serde_json::from_slice::<IgnoredAny>(number).is_ok()).then_some(number.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every sequence of up to four of these pieces, alone and inside each kind of container.
    #[test]
    fn it_accepts_what_serde_json_accepts() {
        let pieces = ["{", "}", "[", "]", ",", "\"k\":", "\"", "\\", " ", "\n", "1", "0", "-", "null"];
        let mut texts = vec![String::new()];
        for _ in 0..4 {
            let longer = texts.iter().flat_map(|text| pieces.map(|piece| format!("{text}{piece}")));
            texts = longer.chain([String::new()]).collect();
        }
        let others =
            ["1.5e+3", "1.", "+1", ".5", "truE", "\"\\ud83d\"", "\"\\ud83d\\ude00\"", "1\0", "é", "\u{c}1"];
        texts.extend(others.map(Into::into));
        let mut accepted = 0;
        for text in texts.iter().flat_map(|text| [text.clone(), format!("[{text}]"), format!("{{{text}}}")]) {
            let mut cursor = Cursor::new(&text, 32);
            let is_valid = cursor.skip().and_then(|()| cursor.end()).is_ok();
            assert_eq!(is_valid, serde_json::from_str::<serde_json::Value>(&text).is_ok(), "{text:?}");
            accepted += usize::from(is_valid);
        }
        assert!(accepted > 1000);
    }
}
