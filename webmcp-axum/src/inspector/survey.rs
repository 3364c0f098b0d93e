//! What the inspector's script is told about the site. `page/types.d.ts` has the shape.
//!
//! Anyone can load it, so it has no unlisted tool. The script finds those on the session's own pages.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::http::{HeaderMap, StatusCode};
use serde::Serialize;
use serde_json::value::RawValue;
use webmcp_core::server::Risk;
use webmcp_core::server::{Scope, to_html_safe_json};

use crate::outcome::RESULT_BYTES;
use crate::request::Urls;
use crate::respond::{Source, guess};
use crate::site::{ListedTool, Listing, Route, Site};

#[derive(Serialize)]
struct Survey<'a> {
    pages: Vec<Page<'a>>,
    tools: Vec<Tool<'a>>,
    problems: Vec<Problem>,
    bridge: bool,
    browsing: bool,
    #[cfg(feature = "mcp")]
    mcp: Option<McpEndpoint<'a>>,
    verdicts: BTreeMap<u16, [Option<Box<RawValue>>; 2]>,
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
    form: String,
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

pub(super) fn json(listing: &Listing, site: &Arc<Site>) -> String {
    let pages = listing.pages.iter().map(|page| {
        let tools = page.names(false);
        Page { route: &page.route, unlisted: tools.len() < page.tools.len(), tools }
    });
    to_html_safe_json(&Survey {
        pages: pages.collect(),
        tools: public(listing).map(|listed| tool(listed, site)).collect(),
        problems: problems(listing, site),
        bridge: site.settings.bridge,
        browsing: site.settings.browsing,
        #[cfg(feature = "mcp")]
        mcp: crate::Mcp::of(&site.settings).map(|mcp| McpEndpoint {
            route: &mcp.route,
            origin: mcp.origin.as_str(),
            name: &mcp.name,
            tools: mcp.tools.iter().filter(|tool| !tool.info.unlisted).map(|tool| tool.info.name).collect(),
        }),
        verdicts: verdicts(),
    })
}

fn public(listing: &Listing) -> impl Iterator<Item = &ListedTool> {
    listing.tools.iter().filter(|listed| !listed.tool.info.unlisted)
}

fn tool<'a>(ListedTool { route, tool, .. }: &'a ListedTool, site: &Arc<Site>) -> Tool<'a> {
    let params = Route::new(route).parameters().map(|name| (name.into(), "_".into())).collect();
    let scope = Scope::new(Arc::new(Urls::at_root(site.clone(), params)), Default::default());
    Tool {
        descriptor: serde_json::from_str(tool.json()).ok(),
        route,
        risk: tool.info.risk,
        source: tool.info.source,
        form: tool.render(&scope).0,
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

/// What an agent is told when a layer outside the router answers, by status, for a read and for a write.
fn verdicts() -> BTreeMap<u16, [Option<Box<RawValue>>; 2]> {
    let verdict = |code, is_write| {
        let status = StatusCode::from_u16(code).ok()?;
        let outcome = guess(status, &HeaderMap::new(), Source::Layer { is_write }, None);
        RawValue::from_string(outcome.call_result(RESULT_BYTES, None)).ok()
    };
    let codes = [200, 303, 400, 401, 403, 404, 405, 408, 410, 413, 429, 500];
    codes.into_iter().map(|code| (code, [verdict(code, false), verdict(code, true)])).collect()
}
