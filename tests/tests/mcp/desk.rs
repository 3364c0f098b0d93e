//! A site with tenants and roles. Ada runs acme, Bob works there, and Eve works at globex.

use std::collections::HashMap;

use axum::extract::{Path, Request, State};
use axum::http::StatusCode;
use axum::middleware::{Next, from_fn};
use axum::response::{IntoResponse, Redirect, Response};
use axum::{Extension, Router};
use webmcp_axum::prelude::*;
use webmcp_axum::{Call, Mcp};

use crate::shop::{Log, User, identify};

/// Edit a note.
#[webmcp_tool]
pub(crate) struct EditNote {
    /// Its heading.
    title: String,
    /// Its text.
    body: Option<String>,
    #[webmcp(version)]
    version: u32,
}

/// Delete every note.
#[webmcp_tool(autosubmit)]
pub(crate) struct Purge;

/// Read a file.
#[webmcp_tool(read_only)]
pub(crate) struct ReadFile;

/// Label a file.
#[webmcp_tool(autosubmit)]
pub(crate) struct LabelFile;

/// Invite someone to a team.
#[webmcp_tool]
pub(crate) struct Invite {
    /// Their address.
    email: Email,
}

async fn members(Path(path): Path<HashMap<String, String>>, request: Request, next: Next) -> Response {
    let is_mcp = Call::of(request.extensions()).is_some_and(|call| call.is_mcp());
    match (request.extensions().get::<User>().map(|user| user.0.as_str()), path["tenant"].as_str()) {
        (Some("ada" | "bob"), "acme") | (Some("eve"), "globex") => next.run(request).await,
        (Some(_), _) => StatusCode::FORBIDDEN.into_response(),
        (None, _) if is_mcp => StatusCode::UNAUTHORIZED.into_response(),
        (None, _) => Redirect::to("/sign-in").into_response(),
    }
}

async fn admins(Extension(User(name)): Extension<User>, request: Request, next: Next) -> Response {
    if name == "ada" { next.run(request).await } else { StatusCode::FORBIDDEN.into_response() }
}

async fn load(
    State(log): State<Log>,
    Path((tenant, id)): Path<(String, u32)>,
) -> Result<Setup<EditNote>, StatusCode> {
    if !matches!((tenant.as_str(), id), ("acme", 1) | ("globex", 2)) {
        return Err(StatusCode::NOT_FOUND);
    }
    let version = log.lines().len() as u32;
    Ok(Setup::new().stored(&EditNote {
        title: format!("Plans of {tenant}"),
        body: Some("Grow".into()),
        version,
    }))
}

async fn edit(
    State(log): State<Log>,
    Path((tenant, id)): Path<(String, u32)>,
    input: Input<EditNote>,
) -> Reply<EditNote> {
    log.add(format!("{tenant} {id}: {} {:?}", input.title, input.body));
    Reply::new("Saved.")
}

async fn file<T: webmcp_axum::Tool>(Path((tenant, name)): Path<(String, String)>, _: Input<T>) -> Reply<T> {
    Reply::new(format!("{} of {tenant}: {name}", T::NAME))
}

async fn purge(State(log): State<Log>, _: Input<Purge>) -> Reply<Purge> {
    log.add("purge");
    Reply::new("Deleted.")
}

async fn invite(State(log): State<Log>, input: Input<Invite>) -> Reply<Invite> {
    log.add(format!("invite {}", input.email));
    Reply::new("Invited.")
}

pub(crate) fn router() -> ToolRouter<Log> {
    let tenant = ToolRouter::new()
        .tool("/teams/{team}/invite", invite)
        .route_layer(from_fn(admins))
        .page("/notes/{id}", async |page: Page<EditNote>| maud::html! { (page.form::<EditNote>()) })
        .tool("/notes/{id}", edit)
        .loader(load)
        .tool("/files/{name}", file::<ReadFile>)
        .tool("/files/{name}", file::<LabelFile>)
        .tool("/files/purge", purge)
        .route_layer(from_fn(members));
    ToolRouter::new().nest("/t/{tenant}", tenant).layer(from_fn(identify))
}

pub(crate) fn mcp() -> Mcp {
    Mcp::new("http://localhost").tools::<(EditNote, ReadFile, LabelFile, Invite)>()
}

pub(crate) fn desk(mcp: Mcp) -> (Router, Log) {
    let log = Log::default();
    (router().build_with(Settings::new().mcp("/t/{tenant}/mcp", mcp)).unwrap().with_state(log.clone()), log)
}
