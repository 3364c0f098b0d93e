//! The inspector's route beside an application's own. `browser/inspector.test.js` drives the page.

use axum::Router;
use axum::http::StatusCode;
use axum::routing::get;
use webmcp_axum::Assets;
use webmcp_axum::prelude::*;
use webmcp_axum::testing::Client;

fn site(path: &str, inspector: bool) -> Router {
    let page = async |page: Page| page.script();
    ToolRouter::new().page(path, page).build_with(Settings::new().inspector(inspector)).unwrap()
}

#[tokio::test]
async fn it_shares_its_folder_with_scripts_and_leaves_other_routes_alone() {
    let wildcard = Router::new().route("/{*path}", get(async || StatusCode::IM_A_TEAPOT));
    let app = site("/a", true).merge(site("/b", false)).nest("/admin", site("/", true)).merge(wildcard);
    let mut client = Client::new(app);
    for (address, inspector) in [("/_webmcp", "/_webmcp/"), ("/admin/_webmcp", "/admin/_webmcp/")] {
        assert_eq!((client.open(address).await, client.url()), (StatusCode::OK, inspector));
        assert_eq!(client.text("title"), "WebMCP inspector");
    }
    for page in ["/a", "/b", "/admin"] {
        client.open(page).await;
        let html = client.html();
        let script = html.split('"').find(|text| text.ends_with(".js")).unwrap();
        assert_eq!(client.open(script).await, StatusCode::OK, "{script}");
    }
    assert_eq!(client.open("/_webmcp/other.js").await, StatusCode::NOT_FOUND);
    assert_eq!(client.open("/_web").await, StatusCode::IM_A_TEAPOT);
}

/// Ring the bell.
#[webmcp_tool]
struct Ring;

/// Open the vault.
#[webmcp_tool(unlisted)]
struct OpenVault;

fn without_pages(settings: Settings) -> Router {
    let tools = ToolRouter::new()
        .tool("/ring", async |_: Input<Ring>| Reply::<Ring>::new("Rang."))
        .tool("/vault", async |_: Input<OpenVault>| Reply::<OpenVault>::new("Opened."));
    Router::new().nest("/admin", tools.build_with(settings.inspector(true)).unwrap())
}

#[tokio::test]
async fn the_stand_in_page_has_a_listed_tools_form_and_script() {
    let assets = Assets::new();
    let with_shared_assets = without_pages(Settings::new().assets(&assets)).merge(assets.router());
    for app in [without_pages(Settings::new()), with_shared_assets] {
        let mut client = Client::new(app);
        client.open("/admin/_webmcp/stand-in?tool=ring").await;
        let html = client.html();
        assert!(html.contains(r#"toolname="ring""#), "{html}");
        let script = html.split('"').find(|text| text.ends_with(".js")).unwrap().replace("..", "/admin");
        assert_eq!(client.open(&script).await, StatusCode::OK, "{script}");
    }
}

#[tokio::test]
async fn the_stand_in_page_does_not_reveal_an_unlisted_tool() {
    let mut client = Client::new(without_pages(Settings::new()));
    client.open("/admin/_webmcp/stand-in?tool=open_vault").await;
    let unlisted = client.html().to_owned();
    client.open("/admin/_webmcp/stand-in?tool=unknown").await;
    assert_eq!(unlisted, client.html());
}
