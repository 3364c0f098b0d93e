use webmcp_axum::prelude::*;
use webmcp_axum::{Call, Search};

use super::*;

/// Check as the visitor types.
#[webmcp_tool(live)]
struct Live {
    #[webmcp(length(min = 3))]
    name: String,
    #[webmcp(lookup)]
    friend: Option<u32>,
}

/// Check at the end.
#[webmcp_tool]
struct Plain {
    name: String,
}

fn routes() -> ToolRouter {
    let live =
        ToolRouter::new().page("/live", form_page::<Live>).tool("/live", async |_: Input<Live>| "Saved.");
    let live = live.lookup("friend", async |_: Search| vec![(1, "Ada")]);
    live.page("/plain", form_page::<Plain>).tool("/plain", async |_: Input<Plain>| "Saved.")
}

#[tokio::test]
async fn only_a_page_that_needs_a_module_loads_it() {
    let app = routes().build().unwrap();
    for (page, expected) in [("/plain", &["runtime"][..]), ("/live", &["runtime", "live", "lookup"])] {
        let html = text(get(&app, page).await).await;
        let bundle = text(get(&app, &attribute(&html, "script[src]", "src").unwrap()).await).await;
        let imports = bundle.split(".js\";").filter(|statement| statement.starts_with("import"));
        assert_eq!(imports.filter_map(|import| import.rsplit('/').next()).collect::<Vec<_>>(), expected);
        assert_eq!(html.contains("data-webmcp-error"), page == "/live");
    }
}

#[tokio::test]
async fn a_live_check_is_a_dry_run_and_no_agents_call() {
    let describe = async |request: Request, next: axum::middleware::Next| {
        let call =
            Call::of(request.extensions()).map(|call| format!("{} {}", call.is_dry_run(), call.is_agent()));
        ([("call", call.unwrap_or_default())], next.run(request).await)
    };
    let app = routes().layer(axum::middleware::from_fn(describe)).build().unwrap();
    let marker = attribute(&text(get(&app, "/live").await).await, "[data-webmcp]", "data-webmcp").unwrap();
    let marker: serde_json::Value = serde_json::from_str(&marker).unwrap();
    for (address, call) in [("/live/_check", "true false"), ("/live", "false true")] {
        let request = Request::post(address)
            .header(header::CONTENT_TYPE, "application/x-www-form-urlencoded")
            .header("webmcp-call", marker["version"].as_str().unwrap())
            .header("webmcp-inquiry", "1");
        let response = app.clone().oneshot(request.body(Body::from("name=A")).unwrap()).await.unwrap();
        assert_eq!(response.headers()["call"], call);
        let body = text(response).await;
        assert!(body.contains(r#""code":"length""#), "{body}");
        assert_eq!(body.contains("<form"), address == "/live");
    }
}
