//! What both sides are given.

use jiff::civil::{Date, date};

/// Stands in for the clock, which would add the same time to both sides.
pub const TODAY: Date = date(2027, 1, 15);

/// What a site has besides the reservation's page and tool.
#[derive(Clone, Copy, PartialEq)]
pub enum Site {
    Plain,
    /// A loader sets the earliest date.
    WithLoader,
    /// Middleware gives each request a language.
    Translated,
    /// It has further pages.
    Large,
}

impl Site {
    /// The number of a large site's routes.
    pub const LARGE: usize = 50;
}

pub const HOST: &str = "bistro.example";
pub const ORIGIN: &str = "https://bistro.example";

pub const FORM: &str = "name=Ada+Lovelace&email=ada%40example.com&phone=%2B44+20+7946+0123&date=2027-03-04\
    &time=19%3A30&guests=4&seating=terrace&extras=cake&extras=flowers&notes=One+of+us+has+a+nut+allergy.\
    &newsletter=true&_id=6797dbd311b7039d896817771bdefea2";

/// The name, the email address and the number of guests are wrong.
pub const INVALID_FORM: &str = "name=A&email=ada.example.com&phone=%2B44+20+7946+0123&date=2027-03-04\
    &time=19%3A30&guests=40&seating=terrace&extras=cake&extras=flowers&notes=One+of+us+has+a+nut+allergy.\
    &newsletter=true&_id=6797dbd311b7039d896817771bdefea2";

pub const JSON: &str = concat!(
    r#"{"name":"Ada Lovelace","email":"ada@example.com","phone":"+44 20 7946 0123","date":"2027-03-04","#,
    r#""time":"19:30","guests":4,"seating":"terrace","extras":["cake","flowers"],"#,
    r#""notes":"One of us has a nut allergy.","newsletter":true}"#
);

/// Stands in for the database.
pub const BOOKING_ID: &str = "928e0dbc3d577f25a8880a31a74c5a60";

pub fn between<'a>(text: &'a str, before: &str, after: &str) -> &'a str {
    let (_, rest) = text.split_once(before).unwrap_or_else(|| panic!("no `{before}` in {text}"));
    rest.split_once(after).unwrap_or_else(|| panic!("no `{after}` in {rest}")).0
}

/// Panics unless two texts are the same, apart from a form's random submission id and the library's digests.
pub fn assert_same(library: &str, by_hand: &str) {
    let masked = |text: &str| {
        let starts = [r#"name="_id" value=""#, "_rendering.", "/_webmcp/pages-"];
        starts.iter().filter(|start| text.contains(**start)).fold(text.to_owned(), |masked, start| {
            let token = between(text, start, "\"");
            masked.replace(&format!("{start}{token}"), &format!("{start}{}", "x".repeat(token.len())))
        })
    };
    let (library, by_hand) = (masked(library), masked(by_hand));
    let mut pairs = library.split('<').zip(by_hand.split('<'));
    assert_eq!(pairs.find(|(ours, theirs)| ours != theirs), None, "the baseline's output differs");
    assert_eq!(library.len(), by_hand.len(), "the baseline's output differs at its end");
}
