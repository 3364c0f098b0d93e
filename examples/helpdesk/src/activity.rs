//! What assistants did for a member.

use maud::{Markup, html};
use webmcp_axum::{CallRecord, Channel, ConfirmedIn};

use crate::store::{Activity, Store};

/// A call is kept even if it only reads, since a member wants to know what their assistant has seen.
pub(crate) async fn record(store: Store, call: CallRecord) {
    let client = match call.channel {
        Channel::Mcp => call.client.unwrap_or("An assistant".into()),
        Channel::WebMcp => "The browser's agent".into(),
        _ => return,
    };
    let Some(person) = call.visitor.and_then(|id| id.parse().ok()) else { return };
    let activity = Activity {
        client,
        tool: call.tool.into(),
        outcome: call.outcome.text().chars().take(200).collect(),
        is_confirmed: call.confirmed_in.is_some_and(|place| place != ConfirmedIn::Client),
        at: String::new(),
    };
    if let Err(error) = store.add_activity(person, activity).await {
        tracing::error!(?error, tool = call.tool, "a call was not recorded");
    }
}

pub(crate) fn render(activities: &[Activity]) -> Markup {
    html! {
        section #activity.panel {
            h2 { "What assistants did" }
            @if activities.is_empty() { p.muted { "Nothing yet." } }
            @for Activity { client, tool, outcome, is_confirmed, at } in activities {
                .item {
                    div {
                        b { (outcome) }
                        p.muted { (client) " · " code { (tool) } " · " (at) @if *is_confirmed { " · You confirmed it" } }
                    }
                }
            }
        }
    }
}
