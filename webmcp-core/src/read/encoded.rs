//! URL encoding. Unlike the usual decoders, this refuses what they would replace or pass through.

use super::Refusal;
use crate::scan::Needles;

/// A key or a value.
#[derive(Clone, Copy, Default)]
pub(super) struct Encoded<'a> {
    text: &'a str,
    has_escapes: bool,
}

impl<'a> Encoded<'a> {
    /// Takes the text up to the next `&`, which is no pair if it is empty.
    #[inline]
    pub(super) fn take_pair(rest: &mut &'a str) -> Option<(Self, Self)> {
        let key = Self::take(rest, &const { Needles::of(b"%+&=") }, &const { Needles::of(b"&=") });
        let value = rest.strip_prefix('=').map(|after| {
            *rest = after;
            Self::take(rest, &const { Needles::of(b"%+&") }, &const { Needles::of(b"&") })
        });
        *rest = rest.strip_prefix('&').unwrap_or_default();
        (value.is_some() || !key.text.is_empty()).then_some((key, value.unwrap_or_default()))
    }

    #[inline(always)]
    fn take<const A: usize, const B: usize>(
        rest: &mut &'a str,
        escapes_or_ends: &Needles<A>,
        ends: &Needles<B>,
    ) -> Self {
        let first = escapes_or_ends.find(*rest);
        let has_escapes = first.is_some_and(|at| matches!(rest.as_bytes()[at], b'%' | b'+'));
        let end = if has_escapes { ends.find(*rest) } else { first };
        let text;
        (text, *rest) = rest.split_at(end.unwrap_or(rest.len()));
        Self { text, has_escapes }
    }

    #[inline]
    pub(super) fn unescape(self, buffer: &'a mut Vec<u8>) -> Result<&'a str, Refusal> {
        if self.has_escapes { unescape(self.text, buffer) } else { Ok(self.text) }
    }
}

fn unescape<'a>(text: &str, buffer: &'a mut Vec<u8>) -> Result<&'a str, Refusal> {
    buffer.resize(text.len().max(64), 0);
    let (bytes, mut at, mut length) = (text.as_bytes(), 0, 0);
    while let Some((byte, place)) = bytes.get(at).zip(buffer.get_mut(length)) {
        *place = if *byte == b'+' { b' ' } else { *byte };
        if *byte == b'%' {
            *place = hex(&bytes[at..]).ok_or_else(Refusal::broken_escape)?;
            at += 2;
        }
        (at, length) = (at + 1, length + 1);
    }
    str::from_utf8(&buffer[..length]).map_err(|_| Refusal::not_utf8())
}

fn hex(escape: &[u8]) -> Option<u8> {
    let [_, high, low] = escape.first_chunk()?.map(|digit| char::from(digit).to_digit(16));
    Some((high? << 4 | low?) as u8)
}
