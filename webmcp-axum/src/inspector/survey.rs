//! What the inspector's script is told about the site. `page/types.d.ts` has the shape.
//!
//! Anyone can load it, so it has no unlisted tool. The script finds those on the session's own pages.

use serde::Serialize;
use serde_json::value::RawValue;

use webmcp_core::server::{Declaration, Risk, to_html_safe_json};

use crate::site::{ListedTool, Listing, Site};

#[derive(Serialize)]
struct Survey<'a> {
    pages: Vec<Page<'a>>,
    tools: Vec<Tool<'a>>,
    problems: Vec<Problem>,
    bridge: bool,
    built_in: Option<Box<RawValue>>,
    #[cfg(feature = "mcp")]
    mcp: Option<McpEndpoint<'a>>,
}

#[derive(Serialize)]
struct Page<'a> {
    route: &'a str,
    tools: Vec<&'static str>,
    /// It has further tools.
    unlisted: bool,
}

#[derive(Serialize)]
struct Tool<'a> {
    descriptor: Option<&'a RawValue>,
    route: &'a str,
    risk: Risk,
    source: &'static str,
    loader: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    example: Option<&'static str>,
}

#[cfg(feature = "mcp")]
#[derive(Serialize)]
struct McpEndpoint<'a> {
    route: &'a str,
    origin: &'a str,
    name: &'a str,
    tools: Vec<&'static str>,
}

#[derive(Serialize)]
struct Problem {
    kind: &'static str,
    tool: &'static str,
    /// A sentence that reads on from the tool's name.
    text: String,
}

pub(super) fn json(listing: &Listing, site: &Site) -> String {
    let pages = listing.pages.iter().map(|page| {
        let tools = page.names(false);
        Page { route: &page.route, unlisted: tools.len() < page.tools.len(), tools }
    });
    to_html_safe_json(&Survey {
        pages: pages.collect(),
        tools: public(listing).map(|listed| tool(listed, site)).collect(),
        problems: problems(listing, site),
        bridge: site.settings.bridge,
        built_in: RawValue::from_string(Declaration::descriptors(&[], site.settings.built_in_tools())).ok(),
        #[cfg(feature = "mcp")]
        mcp: crate::Mcp::of(&site.settings).map(|mcp| McpEndpoint {
            route: &mcp.route,
            origin: mcp.origin.as_str(),
            name: &mcp.name,
            tools: mcp.tools.iter().filter(|tool| !tool.info.unlisted).map(|tool| tool.info.name).collect(),
        }),
    })
}

pub(super) fn public(listing: &Listing) -> impl Iterator<Item = &ListedTool> {
    listing.tools.iter().filter(|listed| !listed.tool.info.unlisted)
}

fn tool<'a>(ListedTool { route, tool, .. }: &'a ListedTool, site: &Site) -> Tool<'a> {
    Tool {
        descriptor: serde_json::from_str(tool.json()).ok(),
        route,
        risk: tool.info.risk,
        source: tool.info.source,
        loader: site.loader(tool).is_some(),
        example: tool.info.examples.first().map(|example| example.arguments),
    }
}

fn problems(listing: &Listing, site: &Site) -> Vec<Problem> {
    let unmounted = listing.unmounted().into_iter().filter(|tool| !tool.info.unlisted).map(|tool| {
        let (source, method) = (tool.info.source, if tool.info.script { "script_tool" } else { "tool" });
        let text = format!("`{source}` has no route in this router; add it with `.{method}(…)`");
        Problem { kind: "unmounted", tool: tool.info.name, text }
    });
    let mut problems: Vec<_> = unmounted.collect();
    for ListedTool { tool, .. } in public(listing) {
        if !listing.pages.iter().flat_map(|page| &page.tools).any(|other| other.is(tool)) {
            let text = "it is in no page's set, so only a fragment can offer it; add it to a `Page<…>`";
            problems.push(Problem { kind: "pageless", tool: tool.info.name, text: text.into() });
        }
        let advice = tool.review(site.loader(tool).is_some()).advice;
        let advise = |text| Problem { kind: "advice", tool: tool.info.name, text };
        problems.extend(advice.into_iter().map(advise));
    }
    problems
}
