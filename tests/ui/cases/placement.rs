use webmcp_axum::prelude::*;

#[derive(Fields)]
struct Contradictions {
    #[webmcp(version, fixed)]
    revision: u32,
    #[webmcp(hidden, agent_only)]
    next: String,
    #[webmcp(hidden, human_only)]
    secret: String,
    #[webmcp(explain = "must be short")]
    name: String,
}

fn main() {}
