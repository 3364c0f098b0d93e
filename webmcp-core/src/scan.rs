//! Finds the bytes that end a token or need an escape.

const ONES: u64 = u64::MAX / 0xff;

/// Some ASCII bytes to look for, eight at a time. Most values are so short that a vectorised
/// search would take longer to start than this takes to finish.
pub(crate) struct Needles<const N: usize> {
    controls: bool,
    table: [bool; 256],
    others: [u8; N],
}

impl<const N: usize> Needles<N> {
    pub(crate) const fn controls_and(others: &[u8; N]) -> Self {
        Self::new(true, *others)
    }

    const fn new(controls: bool, others: [u8; N]) -> Self {
        let (mut table, mut index) = ([false; 256], 0);
        while index < N {
            table[others[index] as usize] = true;
            index += 1;
        }
        let mut control = 0;
        while controls && control < 32 {
            table[control] = true;
            control += 1;
        }
        Self { controls, table, others }
    }

    #[inline(always)]
    fn has(&self, byte: u8) -> bool {
        self.table[usize::from(byte)]
    }

    /// Where the first of them is, which is also the start of a character.
    #[inline(always)]
    pub(crate) fn find(&self, text: impl AsRef<[u8]>) -> Option<usize> {
        let bytes = text.as_ref();
        let Some(last) = bytes.len().checked_sub(8) else {
            return bytes.iter().position(|byte| self.has(*byte));
        };
        let mut start = 0;
        loop {
            // The last word overlaps the one before it.
            let at = start.min(last);
            match self.find_in_word(bytes[at..].first_chunk()?) {
                None if at < last => start += 8,
                found => return found.map(|offset| at + offset),
            }
        }
    }

    /// Subtracting sets the top bit of each ASCII byte that was smaller. A borrow can only spoil later bytes.
    #[inline(always)]
    fn find_in_word(&self, word: &[u8; 8]) -> Option<usize> {
        let word = u64::from_le_bytes(*word);
        let controls = if self.controls { word.wrapping_sub(ONES * u64::from(b' ')) } else { 0 };
        let equal = |byte: &u8| (word ^ (ONES * u64::from(*byte))).wrapping_sub(ONES);
        let found =
            self.others.iter().fold(controls, |found, byte| found | equal(byte)) & !word & (ONES << 7);
        (found != 0).then(|| found.trailing_zeros() as usize / 8)
    }

    /// Appends the text, with `escape` writing each of these bytes.
    #[inline(always)]
    pub(crate) fn replace(&self, out: &mut String, text: &str, escape: impl Fn(&mut String, u8)) {
        match self.find(text) {
            None => out.push_str(text),
            Some(first) => self.replace_from(out, text, first, escape),
        }
    }

    /// Where there is one, there tend to be many, so this goes byte by byte.
    #[inline(never)]
    fn replace_from(&self, out: &mut String, text: &str, first: usize, escape: impl Fn(&mut String, u8)) {
        let mut written = 0;
        for (at, byte) in text.bytes().enumerate().skip(first).filter(|(_, byte)| self.has(*byte)) {
            out.push_str(&text[written..at]);
            escape(out, byte);
            written = at + 1;
        }
        out.push_str(&text[written..]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_character_is_judged_alike_at_each_position() {
        let set = Needles::controls_and(b"\"<");
        for c in ('\0'..='\u{ff}').chain(['€', '😀']) {
            for (before, after) in (0..18).flat_map(|before| (0..10).map(move |after| (before, after))) {
                for tail in ["", "<"] {
                    let text = format!("{}{c}{}{tail}", "!".repeat(before), "#".repeat(after));
                    assert_eq!(set.find(&text), text.find(|c| c < ' ' || c == '"' || c == '<'), "{text:?}");
                }
            }
        }
    }
}
