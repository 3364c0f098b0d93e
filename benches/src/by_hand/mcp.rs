//! An rmcp server with the endpoint's transport settings and no layers.

use std::sync::Arc;

use axum::Router;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::{Value, json};

use super::app::Booking;
use super::input::from_value;
use crate::sample::{BOOKING_ID, HOST, ORIGIN};

struct Bistro;

impl ServerHandler for Bistro {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let arguments = call.arguments.filter(|_| call.name == "reserve_table").map(Value::Object);
        let details =
            arguments.and_then(from_value).ok_or(ErrorData::invalid_params("invalid call", None))?;

        let data = json!(Booking { id: BOOKING_ID, details: &details });
        let url = format!("{ORIGIN}/bookings/{BOOKING_ID}");
        let sentence = format!("Booked a table for {} on {}.", details.guests, details.date);
        let text = format!("{sentence} The page is now {url}\n{data}");
        let mut result = CallToolResult::success(vec![ContentBlock::text(text)]);
        result.structured_content =
            Some(json!({ "status": "ok", "text": sentence, "data": data, "url": url }));
        Ok(result.into())
    }
}

pub fn mcp_app() -> Router {
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_allowed_hosts([HOST]);
    let service = StreamableHttpService::new(|| Ok(Bistro), Arc::new(NeverSessionManager::default()), config);
    Router::new().route_service("/mcp", service)
}
