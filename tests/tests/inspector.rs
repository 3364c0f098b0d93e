//! The inspector's route beside an application's own. `browser/inspector.test.js` drives the page.

use axum::Router;
use axum::http::StatusCode;
use axum::routing::get;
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
