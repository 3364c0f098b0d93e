//! What rmcp asks of a server.

use std::sync::Arc;

use axum::http::request::Parts;
use rmcp::model::{
    CacheScope, CallToolRequestParams, CallToolResponse, DiscoverResult, Implementation,
    InitializeRequestParams, InitializeResult, ListPromptsResult, ListResourceTemplatesResult,
    ListResourcesResult, ListToolsResult, PaginatedRequestParams, ProtocolVersion, ReadResourceRequestParams,
    ReadResourceResponse, ReadResourceResult, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::json;

use super::call::{self, Abilities};
use super::exchange::Exchange;
use super::{Mcp, card, list};

pub(super) struct Server(pub(super) Arc<Mcp>);

/// Our futures are boxed because they are large, and rmcp moves the largest of them several times in each request.
impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder().enable_prompts().enable_resources().enable_tools();
        let mut capabilities = capabilities.build();
        capabilities.extensions.get_or_insert_default().insert(card::EXTENSION.into(), Default::default());
        let mut info = ServerConfig::new(capabilities)
            .with_server_info(Implementation::new(&self.0.name, env!("CARGO_PKG_VERSION")));
        info.instructions.clone_from(&self.0.instructions);
        info
    }

    async fn initialize(
        &self,
        request: InitializeRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<InitializeResult, ErrorData> {
        // Some clients offer to sign in only if their first message is challenged.
        Box::pin(list::check_credentials(exchange(&context)?)).await;
        self.negotiate_initialize(&request)
    }

    async fn discover(&self, context: RequestContext<RoleServer>) -> Result<DiscoverResult, ErrorData> {
        Box::pin(list::check_credentials(exchange(&context)?)).await;
        Ok(DiscoverResult::from_server_info(self.supported_protocol_versions().into_owned(), self.get_info()))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = Box::pin(list::tools(exchange(&context)?)).await.map_err(internal)?;
        // The list is one credential's, and a loader's choices can change at any time.
        let (ttl_ms, cache_scope) = (Some(0), Some(CacheScope::Private));
        Ok(ListToolsResult { ttl_ms, cache_scope, ..ListToolsResult::with_all_items(tools) })
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        Ok(ListResourcesResult {
            resources: serde_json::from_value(card::list(&self.0)).map_err(internal)?,
            ttl_ms: Some(0),
            cache_scope: Some(CacheScope::Private),
            ..Default::default()
        })
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let unknown = || {
            ErrorData::resource_not_found("There is no such resource.", Some(json!({ "uri": request.uri })))
        };
        let contents =
            serde_json::from_value(card::read(&request.uri).ok_or_else(unknown)?).map_err(internal)?;
        Ok(ReadResourceResult::new(contents)
            .with_ttl_ms(3_600_000)
            .with_cache_scope(CacheScope::Public)
            .into())
    }

    // Some clients ask for these two whatever the capabilities say, and show an error as a broken server.
    async fn list_resource_templates(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourceTemplatesResult, ErrorData> {
        Ok(ListResourceTemplatesResult {
            ttl_ms: Some(0),
            cache_scope: Some(CacheScope::Private),
            ..Default::default()
        })
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListPromptsResult, ErrorData> {
        Ok(ListPromptsResult {
            ttl_ms: Some(0),
            cache_scope: Some(CacheScope::Private),
            ..Default::default()
        })
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let exchange = exchange(&context)?;
        if let Some(client) = exchange.site.settings.on_call.as_ref().and_then(|_| context.meta.client_info())
        {
            exchange.client_name.get_or_init(|| client.name);
        }
        let calling = Box::pin(call::call(exchange, &request, abilities(&context)));
        // rmcp lets a handler outlive its client. Dropping the call hands a write that has begun to `Writes`.
        let answer = context.ct.run_until_cancelled(calling).await;
        answer.unwrap_or_else(|| Err(internal("the client has gone")))
    }
}

fn exchange(context: &RequestContext<RoleServer>) -> Result<&Exchange, ErrorData> {
    let exchange =
        context.extensions.get::<Parts>().and_then(|parts| parts.extensions.get::<Arc<Exchange>>());
    exchange.map(Arc::as_ref).ok_or_else(|| internal("the request did not come through the endpoint"))
}

/// Earlier revisions need a session for a question, and do not send a call again.
fn abilities(context: &RequestContext<RoleServer>) -> Abilities {
    let retry = context.protocol_version().is_some_and(|version| !ProtocolVersion::has_initialize(&version));
    let (elicitation, extensions) =
        context.client_capabilities().map(|can| (can.elicitation, can.extensions)).unwrap_or_default();
    Abilities {
        retry,
        ask: retry && elicitation.is_some_and(|modes| modes.form.is_some() || modes.url.is_none()),
        show_card: !retry || extensions.is_some_and(|extensions| extensions.contains_key(card::EXTENSION)),
    }
}

pub(super) fn internal(error: impl ToString) -> ErrorData {
    ErrorData::internal_error(error.to_string(), None)
}
