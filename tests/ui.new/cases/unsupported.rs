use webmcp_axum::prelude::*;

struct Plain;

/// Types that are not fields.
#[webmcp_tool(read_only)]
struct Unsupported {
    #[webmcp(length(max = 3))]
    #[serde(default)]
    wait: std::time::Duration,
    wrapped: Option<Vec<Plain>>,
    #[serde(flatten)]
    flat: Plain,
}

/// An output without a schema.
#[webmcp_tool(output = NoSchema)]
struct Output;

#[derive(serde::Serialize)]
struct NoSchema;

#[derive(Fields)]
struct Functions {
    #[webmcp(check = even)]
    checked: String,
    #[serde(default = "one")]
    defaulted: String,
}

fn even(_: &u8) -> Result<(), &'static str> {
    Ok(())
}

fn one() -> u8 {
    1
}

fn main() {}
