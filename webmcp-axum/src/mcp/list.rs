//! The tools that one credential may use. A dry run without arguments asks each tool's layers.

use futures_util::future::join_all;
use rmcp::model::Tool;
use serde_json::{Value, json};
use webmcp_core::server::{Declaration, fill, translate};

use super::dispatch::{Dispatched, Step, Target};
use super::exchange::Exchange;
use super::hand_over;
use crate::outcome::Reason;
use crate::request::PLACEHOLDER;

/// With the answers to their dry runs. If signing in is what the client needs, this asks it to.
pub(super) async fn usable(exchange: &Exchange) -> Vec<(&'static Declaration, Dispatched)> {
    let mut tools = join_all(exchange.mcp.tools.iter().map(|tool| probe(exchange, tool))).await;
    let needs_sign_in = tools.iter().any(|(_, probed)| probed.needs_sign_in());
    tools.retain(|(tool, probed)| match probed.outcome.reason {
        Some(Reason::SignIn | Reason::Forbidden) => false,
        // A loader's redirect leads to an earlier step, which the client can take. Any other leads to a sign-in.
        Some(Reason::Redirected) => probed.is_refused_by_loader(tool),
        _ => true,
    });
    if needs_sign_in && (tools.is_empty() || exchange.authorization().is_some()) {
        exchange.ask_to_sign_in();
    }
    tools
}

async fn probe(exchange: &Exchange, tool: &'static Declaration) -> (&'static Declaration, Dispatched) {
    let given: Vec<_> =
        exchange.path_arguments(tool).into_iter().map(|name| (name.into(), PLACEHOLDER.into())).collect();
    let path = exchange.urls.action(tool, &given).unwrap_or_default();
    (tool, exchange.dispatch(&Target { tool, path, arguments: "{}".into() }, Step::DryRun).await)
}

pub(super) async fn tools(exchange: &Exchange) -> serde_json::Result<Vec<Tool>> {
    let usable = usable(exchange).await;
    let mut tools = Vec::new();
    for (tool, probed) in &usable {
        tools.push(describe(exchange, tool, probed)?);
    }
    if let Some((_, probed)) = usable.iter().find(|(tool, _)| tool.info.confirms()) {
        tools.push(hand_over::describe_outcome_tool(probed.locale(exchange)));
    }
    tools.into_iter().map(serde_json::from_value).collect()
}

fn describe(exchange: &Exchange, tool: &Declaration, probed: &Dispatched) -> serde_json::Result<Value> {
    let (info, locale) = (&tool.info, probed.locale(exchange));
    let mut descriptor: Value = serde_json::from_str(tool.json())?;
    let title = info.heading();
    let title = translate(locale, &title);
    let mut annotations = json!({
        "title": title,
        // `false` would promise that a write only adds, which only the tool itself can know.
        "destructiveHint": info.is_write(),
        "openWorldHint": info.untrusted_output,
    });
    // The tool's own annotations outrank those. rmcp leaves out any that MCP does not define.
    for (name, value) in descriptor["annotations"].as_object().into_iter().flatten() {
        annotations[name] = value.clone();
    }
    Ok(json!({
        "name": info.name,
        "title": title,
        "description": translate(locale, info.description),
        "inputSchema": input_schema(exchange, tool, probed)?,
        "outputSchema": descriptor["outputSchema"].take(),
        "annotations": annotations,
    }))
}

fn input_schema(exchange: &Exchange, tool: &Declaration, probed: &Dispatched) -> serde_json::Result<Value> {
    let (names, locale) = (exchange.path_arguments(tool), probed.locale(exchange));
    if names.is_empty() {
        let loaded = probed.form().map(|form| form.input_schema());
        return serde_json::from_str(&loaded.unwrap_or_else(|| tool.declared_schema(locale, false)));
    }

    // Only the record that the path names can tell which fields have a value already.
    let may_edit = exchange.site.loader(tool).is_some();
    let mut schema: Value = serde_json::from_str(&tool.declared_schema(locale, may_edit))?;
    let mut required: Vec<Value> = names.iter().copied().map(Into::into).collect();
    required.extend(schema["required"].as_array().into_iter().flatten().cloned());
    schema["required"] = required.into();
    let route = exchange.site.tool(tool).map_or("", |served| served.route.pattern());
    for name in names {
        let words = translate(locale, "The {name} in the address {route}.");
        let description = fill(&words, &[("name", name), ("route", route)]);
        schema["properties"][name] = json!({ "type": "string", "description": description });
    }
    Ok(schema)
}
