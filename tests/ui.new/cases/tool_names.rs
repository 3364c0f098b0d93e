use webmcp_axum::prelude::*;

/// A name with a space.
#[webmcp_tool(name = "reserve table")]
struct Spaced;

/// A name that is too long.
#[webmcp_tool(name = "a_name_of_sixty_five_characters_which_is_one_more_than_the_limit_")]
struct Long;

/// A Python keyword, from the struct's name.
#[webmcp_tool]
struct Import;

/// The page's own tool.
#[webmcp_tool]
struct GetPageContext;

/// Parameters that some host would refuse.
#[webmcp_tool]
struct Parameters {
    user_confirmed: bool,
    _phrase: String,
    größe: u8,
    #[serde(rename = "zip-code")]
    zip: String,
    city: String,
    #[serde(rename = "city")]
    town: String,
}

/// One rule spoils two names.
#[webmcp_tool]
#[serde(rename_all = "kebab-case")]
struct Kebab {
    first_name: String,
    last_name: String,
}

fn main() {}
