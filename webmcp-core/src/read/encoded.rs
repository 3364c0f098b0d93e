//! URL encoding. Unlike the usual decoders, this refuses what they would replace or pass through.

use super::Refusal;

/// A key or a value.
#[derive(Clone, Copy, Default)]
pub(super) struct Encoded<'a> {
    pub(super) text: &'a str,
    has_escapes: bool,
}

impl<'a> Encoded<'a> {
    /// Takes the text up to `end` or `&`, and says which it was. The end of the input counts as `&`.
    #[inline]
    pub(super) fn take(rest: &mut &'a str, end: u8) -> (Self, u8) {
        let (input, mut has_escapes) = (*rest, false);
        for (at, byte) in input.bytes().enumerate() {
            if byte > end.max(b'+') {
                continue;
            } else if byte == end || byte == b'&' {
                *rest = &input[at + 1..];
                return (Self { text: &input[..at], has_escapes }, byte);
            }
            has_escapes |= matches!(byte, b'%' | b'+');
        }
        *rest = "";
        (Self { text: input, has_escapes }, b'&')
    }

    #[inline]
    pub(super) fn unescape(self, buffer: &'a mut Vec<u8>) -> Result<&'a str, Refusal> {
        if self.has_escapes { unescape(self.text, buffer) } else { Ok(self.text) }
    }
}

fn unescape<'a>(text: &str, buffer: &'a mut Vec<u8>) -> Result<&'a str, Refusal> {
    buffer.resize(text.len().max(64), 0);
    let (mut bytes, mut length) = (text.bytes(), 0);
    for place in buffer.iter_mut() {
        *place = match bytes.next() {
            Some(b'+') => b' ',
            Some(b'%') => {
                let mut digit = || Some(char::from(bytes.next()?).to_digit(16)? as u8);
                digit().zip(digit()).map(|(high, low)| high << 4 | low).ok_or_else(Refusal::broken_escape)?
            }
            Some(other) => other,
            None => break,
        };
        length += 1;
    }
    str::from_utf8(&buffer[..length]).map_err(|_| Refusal::not_utf8())
}
