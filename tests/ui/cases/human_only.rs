use webmcp_axum::prelude::*;

/// By attribute.
#[webmcp_tool(read_only)]
struct Read {
    #[webmcp(human_only)]
    pin: String,
}

/// By widget and by token.
#[webmcp_tool(autosubmit)]
struct Automatic {
    #[webmcp(widget = "password")]
    password: String,
    #[webmcp(autocomplete = "billing cc-number")]
    card: String,
}

/// By type.
#[webmcp_tool(native)]
struct Native {
    photo: Option<Upload>,
}

/// Inside a group.
#[webmcp_tool(script)]
struct Script {
    nested: Secret,
    #[serde(flatten)]
    flat: Secret,
}

#[derive(Fields)]
struct Secret {
    #[webmcp(autocomplete = "one-time-code")]
    code: String,
}

fn main() {}
