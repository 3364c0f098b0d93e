use regex::{Regex, RegexBuilder};

use super::{property, size, translate};

/// A pattern, texts that Chromium accepts, and texts that it refuses.
const MATCHES: &[(&str, &[&str], &[&str])] = &[
    (r"[0-9]+", &["007"], &["abc1", "1a", "١٢٣", "1\n"]),
    (r"\d{3}-\d{2,}", &["123-45", "123-456"], &["١٢٣-45", "123-4"]),
    (r"\w\W\D", &["_é١"], &["éé١", "a_a", "a 1"]),
    (r"\s\S", &["\u{feff}\u{85}", "\u{a0}a"], &["\u{85}a", " \u{feff}"]),
    (r".", &["😀", "\u{85}"], &["\n", "\r", "\u{2028}", "ab"]),
    (r"[\s\S]+", &["a\nb"], &[""]),
    (r"[^\W\d]", &["a", "_"], &["1", "é"]),
    (r"cat|dog", &["cat", "dog"], &["cats", "hotdog"]),
    (r"^a$|^b$", &["a", "b"], &["ab"]),
    (r"a?^b", &["b"], &["ab"]),
    (r"(?<area>a|)(?:b+?c)*", &["a", "bbcbc"], &["ab"]),
    (r"[a-z_\-]+", &["a-b_c"], &["A", "^"]),
    (r"[\&\&a\~\~b^]", &["&", "a", "~", "b", "^"], &["c"]),
    (r"[\(-\/\]\b]", &["*", "]", "\x08"], &["b"]),
    (r"a b#\/\.<\$", &["a b#/.<$"], &["ab#/.<$", "a b#/x<$"]),
    (r"\x41\u00e9\u{1F600}\uD83D\uDE00{2}\cJ\0\t", &["Aé😀😀😀\n\0\t"], &["A"]),
    (r"\p{Lu}[\p{L}\p{M}' ]{1,80}", &["Éowyn", "O'Neil"], &["éowyn", "R2"]),
    (r"\p{Script=Greek}\P{sc=Latn}\p{Sc}", &["αβ€"], &["αb€", "aβ€"]),
];

/// A pattern and a part of the advice.
const ERRORS: &[(&str, &str)] = &[
    (r"[a-z_-]+", r"`-` needs a backslash here; write `[a-z_\-]+`"),
    (r"[\w-.]+@[-a]", r"`[\w\-.]+@[\-a]`"),
    (r"[a-\d]", r"`[a\-\d]`"),
    (r"[+()/|{} 0-9]", r"`[+\(\)\/\|\{\} 0-9]`"),
    (r"[a..]", r"`[a\..]`"),
    (r"é{b}]", r"`é\{b\}\]`"),
    (r"\d\-\é[\_]", r"`-` cannot have a backslash here; write `\d-é[_]`"),
    (r"(?=a)a", "look-around"),
    (r"(?<!a)b", "look-around"),
    (r"(a)\1", "back-references"),
    (r"(?<a>a)\k<a>", "back-references"),
    (r"(?<a>a)(?<a>b)", "unique"),
    (r"(?i)a", "`[aA]`"),
    (r"\bword", r"`\b` is not supported"),
    (r"\Aa", r"remove `\A`"),
    (r"[\q{ab}]", r"`\q` is not supported"),
    (r"[[:alpha:]]", "nested classes"),
    (r"[\w--_]", "`--`"),
    (r"[\w&&a]", "`&&`"),
    (r"[z-a]", "swap"),
    (r"[^]", r"`[\s\S]`"),
    (r"[a", "add `]`"),
    (r"(a", "add `)`"),
    (r"a)|(b", "closes no group"),
    (r"+1", r"`\+`"),
    (r"a*+", "nothing to repeat"),
    (r"^*", "nothing to repeat"),
    (r"a{2}{3}", "nothing to repeat"),
    (r"a{,3}", "`{0,3}`"),
    (r"a{1, 3}", "without spaces"),
    (r"a{3,1}", "`{1,3}`"),
    (r"a\", "ends in a backslash"),
    (r"\01", "octal"),
    (r"\x+1", "two hex digits"),
    (r"\uD83D", "whole character"),
    (r"\u{110000}", "whole character"),
    (r"\pL", "braces"),
    (r"\p{letter}", "write `Letter`"),
    (r"\p{Greek}", "write `Script=Greek`"),
    (r"\p{scx=old italic}", "write `scx=Old_Italic`"),
    (r"\p{RGI_Emoji}", "not a supported Unicode property"),
    (r"\p{L}{1,5000}", "length(max"),
    (r"((a{9999}){9999}){99999}", "length(max"),
    (r"a{99999999999}", "length(max"),
    ("a\r", "carriage return"),
    ("", "remove it"),
];

fn compile(source: &str) -> Regex {
    RegexBuilder::new(&translate(source).expect(source).rust).size_limit(size::LIMIT).build().expect(source)
}

#[test]
fn the_server_matches_what_the_browser_does() {
    for (source, accepted, refused) in MATCHES {
        let regex = compile(source);
        for text in accepted.iter().chain(*refused) {
            assert_eq!(regex.is_match(text), accepted.contains(text), "{source} on {text:?}");
        }
    }
}

#[test]
fn the_schema_is_anchored_and_valid_under_the_u_flag() {
    for (source, schema) in [
        (r"[0-9]+", r"^[0-9]+$"),
        (r"^\d{5}(-\d{4})?$", r"^\d{5}(?:-\d{4})?$"),
        (r"a|b.{2,}?", r"^(?:a|b.{2,})$"),
        (r"[\w\-\@\(\&\&]\$", r"^[\w\-@(&\u0026]\$$"),
        (r"\p{L}\n", r"^\p{L}\u000A$"),
    ] {
        assert_eq!(translate(source).unwrap().schema, schema);
    }
}

#[test]
fn errors_are_worded_as_a_fix() {
    for (source, advice) in ERRORS {
        let message = translate(source).expect_err(source);
        assert!(message.contains(advice), "{source}: {message}");
    }
}

#[test]
fn every_listed_property_is_known_to_the_regex_crate() {
    let tables = [("", property::CATEGORIES), ("", property::BINARY), ("sc=", property::SCRIPTS)];
    for (prefix, table) in tables {
        for name in table.split_whitespace() {
            translate(&format!(r"\p{{{prefix}{name}}}")).expect(name);
        }
    }
}

#[test]
fn the_deepest_accepted_pattern_compiles() {
    let nested = |depth| format!(r"{}[^\W]+{}", "(a|b".repeat(depth), ")*".repeat(depth));
    assert!(compile(&nested(32)).is_match("ba"));
    assert!(translate(&nested(33)).unwrap_err().contains("flatten"));
}

#[test]
fn the_largest_accepted_pattern_compiles() {
    let counts: Vec<u32> = (1..1 << 20).collect();
    for (atom, text) in [("[a-z]", "a"), (".", "é"), ("(ab|cd?)", "c")] {
        let source = |count: u32| format!("{atom}{{1,{count}}}");
        let largest = counts.partition_point(|count| translate(&source(*count)).is_ok());
        assert!(compile(&source(counts[largest - 1])).is_match(text));
    }
}
