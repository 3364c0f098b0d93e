//! The tools that one credential may use. A dry run without arguments asks each tool's layers.

use futures_util::future::join_all;
use rmcp::model::Tool;
use serde_json::{Value, json};
use webmcp_core::server::{Declaration, translate};
use webmcp_core::{Locale, Tool as _};

use super::card;
use super::dispatch::{Dispatched, Step, Target};
use super::exchange::Exchange;
use super::own_tools::{ConfirmCall, GetCallOutcome, ReadPage};
use crate::outcome::Reason;
use crate::request::PLACEHOLDER;

/// With the answers to their dry runs. If signing in is what the client needs, this asks it to.
async fn usable(exchange: &Exchange) -> Vec<(&'static Declaration, Dispatched)> {
    let allowed = exchange.mcp.tools.iter().filter(|tool| exchange.may_call(tool));
    let mut tools = join_all(allowed.map(|tool| probe(exchange, tool))).await;
    let needs_sign_in =
        |(tool, probed): &(&'static Declaration, Dispatched)| exchange.needs_sign_in(tool, probed);
    let is_open = |(tool, probed): &(&'static Declaration, Dispatched)| match probed.outcome.reason {
        Some(Reason::SignIn | Reason::Forbidden) => false,
        // A loader's redirect leads to an earlier step, which the client can take. Any other leads to a sign-in.
        Some(Reason::Redirected) => probed.is_refused_by_loader(tool),
        _ => true,
    };
    let is_guest = exchange.authorization().is_none();
    let is_shut_out = !(tools.iter().any(is_open) || is_guest && exchange.mcp.guests);
    if tools.iter().any(needs_sign_in) && (exchange.has_unverified_token() || is_shut_out) {
        exchange.ask_to_sign_in();
    }
    // Calling such a tool starts the sign-in, or asks for more scope.
    let can_be_opened =
        |entry: &(_, Dispatched)| is_guest && needs_sign_in(entry) || entry.1.challenge.is_some();
    tools.retain(|entry| is_open(entry) || exchange.mcp.has_sign_in() && can_be_opened(entry));
    tools
}

/// Asks the client to sign in if it has a bad token, or has none and may use no tool. It stops at the first tool
/// that admits the client.
pub(super) async fn check_credentials(exchange: &Exchange) {
    let has_token = exchange.has_unverified_token();
    if exchange.mcp.has_oauth() && !has_token {
        // The site's own OAuth server has admitted this client.
        return;
    }
    let asked: Vec<_> = exchange.mcp.tools.iter().take(if has_token { 1 } else { usize::MAX }).collect();
    for tool in &asked {
        let (tool, probed) = probe(exchange, tool).await;
        if !exchange.needs_sign_in(tool, &probed) {
            return;
        }
    }
    if !asked.is_empty() {
        exchange.ask_to_sign_in();
    }
}

pub(super) async fn probe(
    exchange: &Exchange,
    tool: &'static Declaration,
) -> (&'static Declaration, Dispatched) {
    let given: Vec<_> =
        exchange.path_arguments(tool).into_iter().map(|name| (name.into(), PLACEHOLDER.into())).collect();
    let path = exchange.urls.action(tool, &given).unwrap_or_default();
    (tool, exchange.dispatch(&Target { tool, path, arguments: "{}".into() }, Step::Listing).await)
}

pub(super) async fn tools(exchange: &Exchange) -> serde_json::Result<Vec<Tool>> {
    let usable = usable(exchange).await;
    let mut tools = Vec::new();
    for (tool, probed) in &usable {
        let mut described = describe(tool, input_schema(exchange, tool, probed)?, probed.locale(exchange))?;
        if exchange.mcp.may_ask_about(tool) {
            described["_meta"]["ui"] = json!({ "resourceUri": card::uri() });
        }
        add_schemes(exchange, &mut described, exchange.needs_sign_in(tool, probed));
        tools.push(described);
    }

    let locale = usable.first().map_or(exchange.locale(), |(_, probed)| probed.locale(exchange));
    let own = |tool: &Declaration| {
        let mut described =
            describe(tool, serde_json::from_str(&tool.declared_schema(locale, None, false))?, locale)?;
        add_schemes(exchange, &mut described, false);
        serde_json::Result::Ok(described)
    };
    if exchange.mcp.read_page {
        tools.push(own(ReadPage::declaration())?);
    }
    if usable.iter().any(|(tool, _)| exchange.mcp.may_ask_about(tool)) {
        let mut confirm = own(ConfirmCall::declaration())?;
        confirm["_meta"]["ui"] = json!({ "visibility": ["app"] });
        tools.extend([own(GetCallOutcome::declaration())?, confirm]);
    }
    tools.into_iter().map(serde_json::from_value).collect()
}

fn describe(tool: &Declaration, input_schema: Value, locale: Option<&Locale>) -> serde_json::Result<Value> {
    let info = &tool.info;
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
        "inputSchema": input_schema,
        "outputSchema": descriptor["outputSchema"].take(),
        "annotations": annotations,
    }))
}

/// ChatGPT reads these to know which tools a guest may call.
fn add_schemes(exchange: &Exchange, described: &mut Value, needs_sign_in: bool) {
    if exchange.mcp.has_sign_in() && exchange.authorization().is_none() {
        let oauth = json!({ "type": "oauth2", "scopes": exchange.mcp.all_scopes() });
        described["_meta"]["securitySchemes"] =
            if needs_sign_in { json!([oauth]) } else { json!([{ "type": "noauth" }, oauth]) };
    }
}

fn input_schema(exchange: &Exchange, tool: &Declaration, probed: &Dispatched) -> serde_json::Result<Value> {
    let (names, locale) = (exchange.path_arguments(tool), probed.locale(exchange));
    let zone = probed.zone();
    if names.is_empty() {
        let loaded = probed.form().map(|form| form.input_schema());
        return serde_json::from_str(&loaded.unwrap_or_else(|| tool.declared_schema(locale, zone, false)));
    }

    // Only the record that the path names can tell which fields have a value already.
    let may_edit = exchange.site.loader(tool).is_some();
    let mut schema: Value = serde_json::from_str(&tool.declared_schema(locale, zone, may_edit))?;
    let mut required: Vec<Value> = names.iter().copied().map(Into::into).collect();
    required.extend(schema["required"].as_array().into_iter().flatten().cloned());
    schema["required"] = required.into();
    for name in names {
        schema["properties"][name] = exchange.path_schema(tool, name, locale)?;
    }
    Ok(schema)
}
