//! Generated code needs nothing in scope, is not misled by what is, and passes strict lints.

#![no_implicit_prelude]
#![forbid(unsafe_code, unused, missing_docs, unused_qualifications, unused_results, trivial_casts)]
#![deny(warnings, rust_2018_idioms)]

use ::webmcp_axum as renamed;

macro_rules! shadow {
    ($($name:ident)*) => {$(
        /// Hides a name that generated code might use.
        pub struct $name;
    )*};
}

shadow!(Option Some None Result Ok Err Vec String Default From Spec Value Decoder Field Tool Choice Pattern);

/// Fields with the names of keywords, of the generated code's arguments and of their own checks.
#[renamed::webmcp_tool(crate = renamed, check = Self::check)]
#[derive(Debug)]
pub struct Awkward {
    #[webmcp(length(min = 1, max = Self::MAX), pattern = "[a-z]+")]
    r#type: ::std::string::String,
    #[webmcp(check = value, check = both(r#type))]
    value: u8,
    #[serde(default)]
    decoder: bool,
    specs: r#Match,
    #[serde(flatten)]
    values: Nothing,
    #[webmcp(when(specs = r#Match::Ok, decoder = false))]
    variant: ::core::option::Option<Either>,
}

impl Awkward {
    const MAX: usize = 8;

    fn check(&self) -> ::core::result::Result<(), &'static str> {
        value(&self.value)
    }
}

fn value(_: &u8) -> ::core::result::Result<(), &'static str> {
    ::core::result::Result::Ok(())
}

fn both(first: &u8, _: &str) -> ::core::result::Result<(), &'static str> {
    value(first)
}

#[derive(Debug, ::webmcp_axum::Choice)]
enum r#Match {
    Ok,
    None,
    r#Choice,
}

#[derive(Debug, ::webmcp_axum::Fields)]
struct Nothing {}

#[derive(Debug, ::webmcp_axum::Fields)]
#[serde(tag = "type")]
enum Either {
    None,
    Some {
        #[webmcp(check = value)]
        value: u8,
    },
    Ok(Nothing),
}

macro_rules! declare {
    ($name:ident, $doc:expr, $field:ident: $ty:ty, $min:expr, $check:path) => {
        #[doc = $doc]
        #[::webmcp_axum::webmcp_tool]
        pub struct $name {
            #[webmcp(range(min = $min), check = $check)]
            $field: $ty,
        }
    };
}

declare!(Declared, "Comes from a macro.", count: u8, 1, value);

fn main() {
    ::core::assert_eq!(<Declared as ::webmcp_axum::Tool>::NAME, "declared");
}
