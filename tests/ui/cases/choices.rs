use webmcp_axum::prelude::*;

#[derive(Choice)]
struct NotAnEnum;

#[derive(Choice)]
enum Empty {}

#[derive(Choice)]
enum Faulty {
    Data(String),
    Indoor,
    #[serde(rename = "indoor")]
    Inside,
    #[serde(rename = "")]
    Nothing,
    #[serde(rename = " bar")]
    Bar,
    #[webmcp(value = "roof")]
    Roof,
}

// The stand-in impl keeps this free of errors.
#[derive(Fields)]
struct Uses {
    #[webmcp(widget = "radios")]
    seating: Faulty,
}

fn main() {}
