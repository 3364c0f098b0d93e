//! What the endpoint promises to clients, and the mistakes that keep it from being built.

use serde_json::json;
use serde_json::value::{RawValue, to_raw_value};
use webmcp_core::server::Declaration;

use super::{Mcp, own_tools};
use crate::site::{Listing, Route};

fn route_of(listing: &Listing, tool: &Declaration) -> Option<Route> {
    listing.tools.iter().find(|listed| listed.tool.is(tool)).map(|listed| Route::new(&listed.route))
}

/// The manifest's `mcp` member.
pub(crate) fn manifest(mcp: &Mcp, listing: &Listing) -> Option<Box<RawValue>> {
    let mut tools = mcp.tools.clone();
    tools.sort_unstable_by_key(|tool| tool.info.name);
    let entry = |tool: &Declaration| {
        Some(json!({ "name": tool.info.name, "parameters": mcp.path_arguments(&route_of(listing, tool)?) }))
    };
    let tools: Vec<_> = tools.into_iter().filter_map(entry).collect();
    to_raw_value(&json!({ "clientApproval": mcp.client_approval, "route": mcp.route, "tools": tools })).ok()
}

pub(crate) fn problems(mcp: &Mcp, listing: &Listing) -> Vec<String> {
    let (route, origin) = (&mcp.route, mcp.origin.as_str());
    let mut problems = Vec::new();
    if mcp.origin.host().is_none() {
        problems.push(format!("the MCP origin `{origin}` is invalid; write it like `https://example.com`"));
    }
    if !route.starts_with('/') || route.contains("{*") {
        problems.push(format!("the MCP endpoint cannot be at `{route}`; give it a path like `/mcp`"));
    }
    if listing.tools.iter().any(|listed| listed.route == *route && !listed.tool.info.is_get()) {
        problems.push(format!("a tool and the MCP endpoint both serve POST `{route}`; move one"));
    }
    if mcp.tools.is_empty() && !mcp.read_page {
        problems.push("the MCP endpoint has no tools; add them with `.tools::<(…)>()`".into());
    }
    let is_url = |url: &&String| url.starts_with("https://") || url.starts_with("http://");
    if let Some(issuer) = mcp.authorization_server.as_ref().filter(|issuer| !is_url(issuer)) {
        problems.push(format!(
            "the authorisation server `{issuer}` is not a URL; write it like `https://login.example`"
        ));
    }
    let is_token =
        |scope: &str| scope.bytes().all(|byte| byte.is_ascii_graphic() && !b"\"\\".contains(&byte));
    for scope in mcp.scopes.iter().filter(|scope| !is_token(scope)) {
        problems
            .push(format!("the scope `{scope}` has a space, a quote or a backslash; give each scope alone"));
    }
    for (part, _) in &mcp.parameters {
        let is_used = mcp
            .tools
            .iter()
            .filter_map(|tool| route_of(listing, tool))
            .any(|route| route.pattern().contains(part));
        if !part.ends_with('}') || !is_used {
            problems.push(format!(
                "no MCP tool has the path argument `{part}`; give a part of its route like `/notes/{{id}}`"
            ));
        }
    }
    problems.extend(mcp.tools.iter().filter_map(|tool| tool_problem(mcp, listing, tool)));
    problems
}

fn tool_problem(mcp: &Mcp, listing: &Listing, tool: &Declaration) -> Option<String> {
    let name = tool.info.name;
    if own_tools::is_taken(mcp, name) {
        let source = tool.info.source;
        return Some(format!(
            "`{source}` is named `{name}`, as the endpoint's own tool is; give it another `name`"
        ));
    }
    let Some(route) = route_of(listing, tool) else {
        let fix = "add it with `.tool(path, handler)`";
        return Some(format!("the MCP endpoint has the tool `{name}`, which has no route; {fix}"));
    };
    let clash = mcp.path_arguments(&route).into_iter().find(|parameter| tool.has_argument(parameter))?;
    Some(format!(
        "the tool `{name}`: MCP clients would give both its field and its path parameter as `{clash}`; rename one"
    ))
}
