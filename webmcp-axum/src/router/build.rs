use std::sync::{Arc, OnceLock};

use axum::Router;
use axum::body::Bytes;
use axum::http::{HeaderValue, header};
use axum::routing::get;
use foldhash::HashMap;
use tower_http::csrf::CsrfLayer;
use webmcp_core::server::{self, Mount, Mounts, Route};

use super::listing::{ListedTool, Listing};
use super::{BuildError, Endpoint, ToolRouter};
use crate::loader::BoxedLoader;
use crate::serve::{EntryLayer, Submissions};
use crate::site::{Place, Site};
use crate::{Assets, Settings};

pub(super) fn build<S: Clone + Send + Sync + 'static>(
    router: ToolRouter<S>,
    settings: Settings,
) -> Result<Router<S>, BuildError> {
    let listing = router.listing();
    let mut problems = listing.problems();
    let csrf = check_settings(&settings, &mut problems);
    BuildError::unless_empty(problems)?;

    let (assets, folder, mut app) = match &settings.assets {
        Some(assets) => (assets.clone(), Assets::SHARED_FOLDER.to_owned(), Router::new()),
        None => {
            // Routers that are merged must not claim the same folder.
            let routes: String = router
                .endpoints
                .iter()
                .flat_map(|endpoint| {
                    [endpoint.route.as_str(), endpoint.role.tool.map_or(" ", |tool| tool.info.name)]
                })
                .collect();
            let (assets, folder) =
                (Assets::new(), format!("/_webmcp/{}/", &server::hash(routes.as_bytes())[..6]));
            let app = if routes.is_empty() { Router::new() } else { assets.router_at(&folder) };
            (assets, folder, app)
        }
    };
    if settings.well_known {
        let manifest = Bytes::from(listing.public_manifest());
        let headers = [(header::CONTENT_TYPE, "application/json"), (header::CACHE_CONTROL, "no-cache")];
        app = app.route("/.well-known/webmcp", get(move || std::future::ready((headers, manifest))));
    }

    let site =
        Arc::new(site(&listing, router.loaders, settings, &|asset| folder.clone() + &assets.add(asset)));
    if site.settings.inspector {
        app = app.merge(crate::inspector::router(listing, site.clone()));
    }
    for Endpoint { route, role, router } in router.endpoints {
        let router =
            router(Arc::new(Place { site: site.clone(), route, role, other_pages: OnceLock::new() }));
        app = app.merge(match role.tool.map(|tool| EntryLayer { tool, dry_run: role.dry_run }) {
            Some(entry) if entry.tool.info.is_get() => router.route_layer(entry),
            Some(entry) => router.route_layer((entry, csrf.clone())),
            None => router,
        });
    }
    // Last, so that its fallback is the one that stays.
    Ok(app.merge(router.foreign))
}

fn check_settings(settings: &Settings, problems: &mut Vec<String>) -> CsrfLayer {
    if !settings.prefix.is_empty()
        && (!settings.prefix.starts_with('/') || server::encode_path(&settings.prefix) != settings.prefix)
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

fn site(
    listing: &Listing,
    loaders: Vec<BoxedLoader>,
    settings: Settings,
    publish: &dyn Fn(server::Asset) -> String,
) -> Site {
    server::runtime_files().for_each(|file| _ = publish(file));
    let loaders: HashMap<_, _> = loaders.into_iter().map(|loader| (loader.tool.info.name, loader)).collect();
    let mut mounts = Mounts::default();
    mounts.theme = settings.theme.clone().unwrap_or_default();
    let mut tools = HashMap::default();
    for ListedTool { tool, route, .. } in &listing.tools {
        tools.insert(tool.info.name, (Route::new(route), publish(server::bundle(&[tool]))));
        let mut mount = Mount::new(tool);
        mount.lacks_loader = !loaders.contains_key(tool.info.name);
        mounts.add(mount);
    }
    let mut bundles = HashMap::default();
    let mut pages = Vec::new();
    for page in &listing.pages {
        bundles.entry(page.set).or_insert_with(|| publish(server::bundle(&page.tools)));
        let names = page.names(false);
        if !names.is_empty() {
            let mut json = String::new();
            server::push_value(&mut json, &names);
            pages.push((page.route.clone(), json));
        }
    }
    Site {
        mounts: Arc::new(mounts),
        tools,
        loaders,
        bundles,
        bare_bundle: publish(server::bundle(&[])),
        stylesheet: publish(server::stylesheet()),
        pages,
        submissions: Submissions::default(),
        settings,
    }
}
