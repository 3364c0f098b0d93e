//! Converts Rust names to the names in forms and schemas.

/// One of serde's `rename_all` rules. The results match serde's to the letter.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Case {
    Lower,
    Upper,
    Pascal,
    Camel,
    Snake,
    ScreamingSnake,
    Kebab,
    ScreamingKebab,
}

impl Case {
    pub(crate) const NAMES: &[(&str, Self)] = &[
        ("lowercase", Self::Lower),
        ("UPPERCASE", Self::Upper),
        ("PascalCase", Self::Pascal),
        ("camelCase", Self::Camel),
        ("snake_case", Self::Snake),
        ("SCREAMING_SNAKE_CASE", Self::ScreamingSnake),
        ("kebab-case", Self::Kebab),
        ("SCREAMING-KEBAB-CASE", Self::ScreamingKebab),
    ];

    pub(crate) fn of_field(self, name: &str) -> String {
        match self {
            Self::Lower | Self::Snake => name.to_owned(),
            Self::Upper | Self::ScreamingSnake => name.to_ascii_uppercase(),
            Self::Pascal => {
                name.split('_').map(|word| with_initial(word, char::to_ascii_uppercase)).collect()
            }
            Self::Camel => with_initial(&Self::Pascal.of_field(name), char::to_ascii_lowercase),
            Self::Kebab => name.replace('_', "-"),
            Self::ScreamingKebab => name.replace('_', "-").to_ascii_uppercase(),
        }
    }

    pub(crate) fn of_variant(self, name: &str) -> String {
        match self {
            Self::Lower => name.to_ascii_lowercase(),
            Self::Upper => name.to_ascii_uppercase(),
            Self::Pascal => name.to_owned(),
            Self::Camel => with_initial(name, char::to_ascii_lowercase),
            _ => self.of_field(&split_before_capitals(name, |_, _| true).to_ascii_lowercase()),
        }
    }
}

/// The default for tools and variants. Unlike serde's rule, it keeps an acronym in one piece.
pub(crate) fn snake(name: &str) -> String {
    let starts_word = |before: char, after: Option<char>| {
        before != '_' && (!before.is_uppercase() || after.is_some_and(char::is_lowercase))
    };
    split_before_capitals(name, starts_word).to_lowercase()
}

fn split_before_capitals(name: &str, splits: impl Fn(char, Option<char>) -> bool) -> String {
    let mut words = String::new();
    let mut letters = name.chars().peekable();
    while let Some(letter) = letters.next() {
        let (before, after) = (words.chars().next_back(), letters.peek().copied());
        if letter.is_uppercase() && before.is_some_and(|before| splits(before, after)) {
            words.push('_');
        }
        words.push(letter);
    }
    words
}

fn with_initial(word: &str, change: fn(&char) -> char) -> String {
    let mut letters = word.chars();
    letters.next().as_ref().map(change).into_iter().chain(letters).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn default_names_keep_acronyms_whole() {
        let names = ["ReserveTable", "GetFAQ", "HTTPServer", "USD", "Mp3File", "Top_Ten"].map(snake);
        assert_eq!(names, ["reserve_table", "get_faq", "http_server", "usd", "mp3_file", "top_ten"]);
    }
}
