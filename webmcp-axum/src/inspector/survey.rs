//! What the inspector's script is told about the site. `page/types.d.ts` has the shape.
//!
//! Anyone can load it, so it has no unlisted tool. The script finds those on the session's own pages.

use axum::http::StatusCode;
use axum::response::IntoResponse;
use webmcp_core::server::{Object, Review, Risk, Route, Scope, push_array};

use crate::router::{ListedTool, Listing};
use crate::serve::judge;
use crate::site::Site;

pub(super) fn json(listing: &Listing, site: &std::sync::Arc<Site>) -> String {
    Object::build(|survey| {
        push_array(survey.key("pages"), &listing.pages, |out, page| {
            let names = page.names(false);
            let has_more = names.len() < page.tools.len();
            Object::new(out).text("route", &page.route).value("tools", &names).flag("unlisted", has_more);
        });
        push_array(survey.key("tools"), public(listing), |out, listed| {
            tool(&mut Object::new(out), listed, site);
        });
        push_array(survey.key("problems"), problems(listing, site), |out, (kind, tool, text)| {
            Object::new(out).text("kind", kind).text("tool", tool).text("text", &text);
        });
        survey.flag("bridge", site.settings.bridge);
        verdicts(&mut survey.object("verdicts"));
    })
}

fn public(listing: &Listing) -> impl Iterator<Item = &ListedTool> {
    listing.tools.iter().filter(|listed| !listed.tool.info.unlisted)
}

fn tool(entry: &mut Object<'_>, ListedTool { route, tool, .. }: &ListedTool, site: &std::sync::Arc<Site>) {
    let risk = match tool.info.risk {
        Risk::ReadOnly => "read",
        Risk::Autosubmit => "autosubmit",
        Risk::Confirm => "confirm",
        Risk::Consequential => "consequential",
    };
    let params = Route::new(route).parameters().map(|name| (name.into(), "_".into())).collect();
    let form = tool.render(&Scope::new(
        site.mounts.clone(),
        std::sync::Arc::new(crate::site::RequestUrls { site: site.clone(), prefix: String::new(), params }),
    ));
    entry.raw("descriptor", &tool.descriptor().json).text("route", route).text("risk", risk);
    entry.text("source", tool.info.source).text("form", &form.0);
    entry.some("example", tool.info.examples.first().map(|example| example.arguments));
}

/// Each has a kind, a tool's name and a sentence that reads on from it.
fn problems(listing: &Listing, site: &std::sync::Arc<Site>) -> Vec<(&'static str, &'static str, String)> {
    let unmounted = listing.unmounted().into_iter().filter(|tool| !tool.info.unlisted).map(|tool| {
        let (source, method) = (tool.info.source, if tool.info.script { "script_tool" } else { "tool" });
        let text = format!("`{source}` has no route in this router; add it with `.{method}(…)`");
        ("unmounted", tool.info.name, text)
    });
    let mut problems: Vec<_> = unmounted.collect();
    for ListedTool { tool, .. } in public(listing) {
        if !listing.pages.iter().flat_map(|page| &page.tools).any(|other| other.is(tool)) {
            let text = "it is in no page's set, so only a fragment can offer it; add it to a `Page<…>`";
            problems.push(("pageless", tool.info.name, text.into()));
        }
        let advice = Review::of(tool, site.loader(tool).is_some()).advice;
        problems.extend(advice.into_iter().map(|text| ("advice", tool.info.name, text)));
    }
    problems
}

/// What an agent is told when a layer outside the router answers, by status, for a read and for a write.
fn verdicts(verdicts: &mut Object<'_>) {
    for code in [200, 303, 400, 401, 403, 404, 405, 408, 410, 413, 429, 500] {
        let (parts, _) = StatusCode::from_u16(code).unwrap_or_default().into_response().into_parts();
        push_array(verdicts.key(&code.to_string()), [false, true], |out, is_write| {
            *out += &judge::bare(&parts, is_write, false, None).result(None);
        });
    }
}
