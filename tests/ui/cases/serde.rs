use webmcp_axum::prelude::*;

#[derive(Fields)]
struct OnFields {
    #[serde(alias = "q")]
    query: String,
    #[serde(with = "seconds")]
    wait: std::time::Duration,
    #[serde(skip)]
    #[webmcp(label = "Skipped")]
    skipped: u8,
    #[serde(flatten)]
    #[webmcp(human_only)]
    flat: Converted,
}

#[derive(Fields)]
#[serde(try_from = "String", rename_all = "camelcase")]
struct Converted {
    text: String,
}

#[derive(Fields)]
#[serde(transparent)]
struct Transparent {
    text: String,
}

#[derive(Choice)]
#[serde(tag = "type")]
enum Tagged {
    Known,
    #[serde(other)]
    Unknown,
}

fn main() {}
