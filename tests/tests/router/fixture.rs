//! Tools that several tests share.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::extract::State;
use maud::{DOCTYPE, Markup, Render, html};
use webmcp_axum::ToolSet;
use webmcp_axum::prelude::*;

/// A submission id such as a page makes, and the same as a form sends it.
pub(crate) const KEY: &str = "hkcmafpoebjdlngikcahpmfejobdnlgi";
pub(crate) const ID: &str = "_id=hkcmafpoebjdlngikcahpmfejobdnlgi";

/// Order something.
#[webmcp_tool(consequential, output = usize)]
pub(crate) struct Order {
    /// How many.
    #[webmcp(range(min = 1, max = 9))]
    pub(crate) count: u8,
}

/// Search for something.
#[webmcp_tool(read_only, output = Vec<String>)]
pub(crate) struct Search {
    /// What to look for.
    pub(crate) query: String,
}

/// Counts how often a handler ran.
#[derive(Clone, Default)]
pub(crate) struct Runs(Arc<AtomicUsize>);

impl Runs {
    pub(crate) fn add(&self) -> usize {
        self.0.fetch_add(1, Ordering::SeqCst) + 1
    }

    pub(crate) fn count(&self) -> usize {
        self.0.load(Ordering::SeqCst)
    }
}

pub(crate) fn document(page: &Page<impl ToolSet>, content: impl Render) -> Markup {
    html! { (DOCTYPE) html { head { (page.script()) } body { h1 { "The site" } (content) } } }
}

pub(crate) async fn home(page: Page<Order>) -> Markup {
    document(&page, page.form::<Order>())
}

pub(crate) async fn order(State(runs): State<Runs>, input: Input<Order>) -> Reply<Order> {
    Reply::new(format!("Ordered {}.", input.count)).data(&runs.add()).redirect("/")
}

pub(crate) fn shop() -> ToolRouter<Runs> {
    ToolRouter::new().page("/", home).tool("/order", order)
}

pub(crate) fn serve(router: ToolRouter<Runs>) -> (axum::Router, Runs) {
    serve_with(router, Settings::new())
}

pub(crate) fn serve_with(router: ToolRouter<Runs>, settings: Settings) -> (axum::Router, Runs) {
    let runs = Runs::default();
    (router.build_with(settings).unwrap().with_state(runs.clone()), runs)
}
