use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::extract::Request;
use axum::http::{HeaderValue, header};
use axum::middleware::map_request;
use axum::routing::get;
use foldhash::HashMap;
use tower_http::csrf::CsrfLayer;
use webmcp_core::manifest::Manifest;
use webmcp_core::server::{self, Asset};

use super::middleware::{self, Served};
use super::{BuildError, PlannedRoute, ToolRouter};
#[cfg(feature = "mcp")]
use crate::mcp::{self, Mcp};
use crate::once::Records;
use crate::respond::list_pages;
use crate::site::{
    Directory, ListedTool, Listing, OwnRoute, Role, Route, RouteInfo, ServedTool, Site, encode_path,
};
use crate::{Assets, MemoryStore, Settings};

pub(super) fn build<S: Clone + Send + Sync + 'static>(
    mut router: ToolRouter<S>,
    settings: Settings,
) -> Result<Router<S>, BuildError> {
    let listing = router.listing();
    let mut problems = problems(&listing, &settings);
    let csrf = check_settings(&settings, &mut problems);
    #[cfg(feature = "oauth")]
    problems.extend(mcp::oauth::problems(&settings));
    BuildError::unless_empty(problems)?;
    #[cfg(feature = "oauth")]
    router.routes.retain_mut(|planned| {
        !planned.role.consent || Mcp::consent_route(&settings).map(|route| planned.route = route).is_some()
    });
    #[cfg(feature = "mcp")]
    router.routes.retain(|planned| Mcp::keeps_route(&settings, planned.role));
    for PlannedRoute { factory, .. } in &mut router.routes {
        *factory = factory.clone().map(middleware::with_entry(&csrf), middleware::with_entry(&csrf));
    }

    let (assets, folder, mut app) = match &settings.assets {
        Some(assets) => (assets.clone(), Assets::SHARED_FOLDER.to_owned(), Router::new()),
        None => {
            // Routers that are merged must not claim the same folder.
            let mut routes = String::new();
            for PlannedRoute { route, role, .. } in &router.routes {
                routes.extend([route.as_str(), role.tool.map_or(" ", |tool| tool.info.name)]);
            }
            let assets = Assets::new();
            let folder = format!("/_webmcp/{}/", &server::hash(routes.as_bytes())[..6]);
            let app = if routes.is_empty() { Router::new() } else { assets.router_at(&folder) };
            (assets, folder, app)
        }
    };
    if settings.well_known {
        let manifest = Bytes::from(listing.public_manifest());
        let headers = [(header::CONTENT_TYPE, "application/json"), (header::CACHE_CONTROL, "no-cache")];
        app = app.route("/.well-known/webmcp", get(move || std::future::ready((headers, manifest))));
    }

    let publish = |asset| folder.clone() + &assets.add(asset);
    let site = Arc::new(site(&listing, &router.routes, settings, &publish));
    if let Some(route) = &site.directory.own_route {
        let route_info = Arc::new(RouteInfo::new(&site, route, Role::default()));
        app = app.route(route, get(Served(list_pages::<S>, route_info)));
    }
    if site.settings.inspector {
        app = app.merge(crate::inspector::router(listing, site.clone()));
    }
    #[cfg(feature = "mcp")]
    let mut mcp = mcp::Mount::new(&site);
    for PlannedRoute { route, role, factory } in router.routes {
        let router = factory.make(Arc::new(RouteInfo::new(&site, &route, role)));
        #[cfg(feature = "mcp")]
        let router = mcp.add(role, router);
        app = app.merge(router);
    }
    #[cfg(feature = "mcp")]
    let app = app.merge(mcp.into_router());
    let for_fallback = map_request(move |mut request: Request| {
        let route_info = RouteInfo::new(&site, request.uri().path(), Role::default());
        request.extensions_mut().insert(Arc::new(route_info));
        std::future::ready(request)
    });
    // Last, so that its fallback is the one that stays.
    Ok(app.merge(router.foreign.layer(for_fallback)))
}

pub(super) fn manifest(listing: &Listing, settings: &Settings) -> Result<Manifest, BuildError> {
    BuildError::unless_empty(problems(listing, settings))?;
    #[cfg(feature = "mcp")]
    let mcp = Mcp::of(settings).and_then(|mcp| mcp::manifest(mcp, listing));
    #[cfg(not(feature = "mcp"))]
    let mcp = None::<Box<_>>;
    Manifest::from_json(&listing.manifest(mcp.as_deref()))
        .map_err(|error| BuildError(vec![error.to_string()]))
}

fn problems(listing: &Listing, settings: &Settings) -> Vec<String> {
    let mut problems = listing.problems();
    problems.extend(listing.problems_beside(settings.built_in_tools()));
    #[cfg(feature = "mcp")]
    problems.extend(Mcp::of(settings).into_iter().flat_map(|mcp| mcp::problems(mcp, listing)));
    problems
}

fn check_settings(settings: &Settings, problems: &mut Vec<String>) -> CsrfLayer {
    if !settings.prefix.is_empty()
        && (!settings.prefix.starts_with('/') || encode_path(&settings.prefix) != settings.prefix)
    {
        problems.push(format!(
            "the prefix `{}` is not a percent-encoded path; write it like `/app`",
            settings.prefix
        ));
    }
    if settings.origin_trials.iter().any(|token| HeaderValue::from_str(token).is_err()) {
        problems.push(
            "an origin-trial token has characters that a header cannot hold; remove its line breaks".into(),
        );
    }
    settings.trusted_origins.iter().fold(CsrfLayer::new(), |layer, origin| {
        layer.clone().add_trusted_origin(origin).unwrap_or_else(|error| {
            problems.push(format!(
                "the trusted origin `{origin}` is invalid ({error}); write it like `https://example.com`"
            ));
            layer
        })
    })
}

fn site<S: Clone + Send + Sync + 'static>(
    listing: &Listing,
    routes: &[PlannedRoute<S>],
    settings: Settings,
    publish: &dyn Fn(Asset) -> String,
) -> Site {
    Asset::runtime().for_each(|file| _ = publish(file));
    let built_in = settings.built_in_tools();
    let mut tools = HashMap::default();
    // A list's repeated forms differ in a path parameter.
    let with_parameter = listing.tools.iter().filter(|listed| listed.route.contains('{'));
    let repeatable: Vec<_> = with_parameter.map(|listed| listed.tool.info.name).collect();
    let bundle = |tools: &[_]| Asset::bundle(tools, built_in, &repeatable);
    for ListedTool { tool, route, .. } in &listing.tools {
        let hooks = listing.hooks.of(tool);
        let own = publish(bundle(&[tool]));
        tools.insert(tool.info.name, ServedTool { route: Route::new(route), bundle: own, hooks });
    }
    let mut bundles = HashMap::default();
    for page in &listing.pages {
        bundles.entry(page.set).or_insert_with(|| publish(bundle(&page.tools)));
    }
    let own = |PlannedRoute { route, role, factory }| OwnRoute { route, role, factory: Box::new(factory) };
    let store = settings.store.clone().unwrap_or_else(|| Arc::new(MemoryStore::new()));
    Site {
        tools,
        bundles,
        bare_bundle: publish(bundle(&[])),
        stylesheet: publish(Asset::stylesheet()),
        directory: Directory::new(listing, routes.iter().map(|planned| planned.route.as_str())),
        routes: routes.iter().cloned().map(own).collect(),
        records: Arc::new(Records::new(store, settings.writes.clone().unwrap_or_default())),
        settings,
    }
}
