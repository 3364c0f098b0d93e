//! Characters that keyboards and clipboards put in place of the plain ones.

use std::borrow::Cow;

/// The zero of each script whose keyboards type their own digits. The other nine follow it.
const ZEROS: [char; 17] = [
    '\u{660}', '\u{6f0}', '\u{966}', '\u{9e6}', '\u{a66}', '\u{ae6}', '\u{b66}', '\u{be6}', '\u{c66}',
    '\u{ce6}', '\u{d66}', '\u{e50}', '\u{ed0}', '\u{f20}', '\u{1040}', '\u{17e0}', '\u{1810}',
];

/// Whether nothing of the text could be seen.
pub(crate) fn is_blank(text: &str) -> bool {
    // These show nothing alone, but change how the character before them looks.
    let is_selector = |c| matches!(c, '\u{fe00}'..='\u{fe0f}');
    text.chars().all(|c| c.is_whitespace() || is_invisible(c) || is_selector(c))
}

/// Direction marks, zero-width characters and fillers.
fn is_invisible(c: char) -> bool {
    let is_direction =
        matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let has_no_width = matches!(c, '\u{ad}' | '\u{34f}' | '\u{180e}' | '\u{200b}'..='\u{200d}' | '\u{2060}'..='\u{2064}' | '\u{feff}');
    is_direction || has_no_width || matches!(c, '\u{115f}' | '\u{1160}' | '\u{3164}' | '\u{ffa0}')
}

/// The text without the space and the invisible characters around it.
pub(crate) fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || is_invisible(c))
}

/// For text that is no prose, such as a number or a date: drops invisible characters, and turns
/// full-width forms and other scripts' digits into ASCII.
pub(crate) fn plain(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    trim(text).chars().filter(|c| !is_invisible(*c)).map(plain_char).collect()
}

fn plain_char(c: char) -> char {
    let offset = |first: char| u32::from(c).wrapping_sub(first.into());
    match c {
        '！'..='～' => char::from_u32(u32::from('!') + offset('！')).unwrap_or(c),
        '\u{3000}' => ' ',
        // Japanese input methods give the first for the hyphen key.
        'ー' | '−' => '-',
        '\u{66b}' => '.',
        _ => ZEROS.into_iter().find_map(|zero| char::from_digit(offset(zero), 10)).unwrap_or(c),
    }
}
