use axum::Router;
use serde_json::json;
use webmcp_axum::prelude::*;

use crate::fixture::{serve, serve_with, shop};
use crate::http::{agent, form, get, json, request};

#[tokio::test]
async fn a_cross_origin_write_is_refused_unless_its_origin_is_trusted() {
    let (app, runs) = serve_with(shop(), Settings::new().trust_origin("https://partner.example"));
    let from =
        |origin, url| form(&app, url, "count=1").header("host", "shop.example").header("origin", origin);
    for url in ["/order", "/order/_check"] {
        assert_eq!(from("https://other.example", url).send().await.status, 403);
        assert_eq!(from("null", url).send().await.status, 403);
        let sibling = from("https://sub.shop.example", url).header("sec-fetch-site", "same-site");
        assert_eq!(sibling.send().await.status, 403);
    }
    assert_eq!(runs.count(), 0);
    assert_eq!(from("https://shop.example", "/order").send().await.status, 303);
    assert_eq!(
        from("https://partner.example", "/order").header("sec-fetch-site", "cross-site").send().await.status,
        303
    );
}

#[tokio::test]
async fn only_post_runs_a_write() {
    let (app, runs) = serve(shop());
    for method in ["GET", "HEAD", "OPTIONS", "PUT"] {
        assert_eq!(request(&app, method, "/order?count=1").send().await.status, 405);
    }
    let page = get(&app, "/order").send().await;
    assert!(page.header("allow") == "POST" && page.text.contains("Go back to the form"), "{}", page.text);
    assert_eq!(form(&app, "/order?count=1", "").send().await.status, 422, "a write does not read the query");
    assert_eq!(runs.count(), 0);
}

#[tokio::test]
async fn a_dry_run_never_runs_the_handler() {
    let (app, runs) = serve(shop());
    let marker = get(&app, "/").send().await.marker();
    let answer = agent(&app, &marker, "/_check", json!({ "count": "2" })).send().await.answer();
    assert_eq!(answer["args"], json!({ "count": 2 }));
    assert_eq!(json(&app, "/order/_check", json!({ "count": 2 })).send().await.result()["status"], "ok");
    assert_eq!(form(&app, "/order/_check", "count=2").send().await.result()["status"], "ok");
    assert_eq!(runs.count(), 0);
}

#[tokio::test]
async fn a_forged_host_or_path_cannot_point_a_form_at_another_origin() {
    let outer = Router::new().nest("/{tenant}/{shop}", serve(shop()).0);
    let (inner, _) = serve(ToolRouter::new().nest("/{tenant}/{shop}", shop()));
    let base = url::Url::parse("https://shop.example/").unwrap();
    let mut forms = 0;
    for app in [outer, inner] {
        let paths =
            ["//other.example", "/\\other.example/x", "/%2Fother.example/x", "/%09/other.example", "/./x"];
        for path in paths.into_iter().chain(["/a:b@other.example/x", "http://other.example/a/b"]) {
            let forged =
                get(&app, path).header("host", "other.example").header("x-forwarded-host", "other.example");
            let page = forged.header("x-forwarded-prefix", "//other.example").send().await;
            if page.status == 200 {
                forms += 1;
                let (marker, facts) = (page.marker(), page.page());
                let others =
                    [&marker["url"], &marker["src"], &facts["path"]].map(|url| url.as_str().unwrap());
                for url in others.into_iter().chain([page.between("action=\"", "\""), page.script()]) {
                    assert_eq!(base.join(url).unwrap().origin(), base.origin(), "{path} gave {url}");
                }
            }
        }
    }
    assert!(forms >= 10, "only {forms} paths reached the form");
}

#[tokio::test]
async fn an_empty_parameter_cannot_turn_a_path_into_a_host() {
    let site =
        ToolRouter::new().page("/{slug}", crate::fixture::home).tool("/{slug}/save", crate::fixture::order);
    let other = async |page: Page<crate::fixture::Order>| crate::fixture::document(&page, "");
    let app = Router::new().nest("/{lang}", serve(site.page("/{slug}/other", other)).0);
    let page = get(&app, "http://shop.example//evil.example").send().await;
    let (marker, facts) = (page.marker(), page.page());
    let base = url::Url::parse("https://shop.example/").unwrap();
    let others = [&marker["url"], &marker["src"], &facts["path"], &facts["ask"]];
    for url in others
        .map(|url| url.as_str().unwrap())
        .into_iter()
        .chain([page.between("action=\"", "\""), page.script()])
    {
        assert_eq!(base.join(url).unwrap().origin(), base.origin(), "{url}");
    }
}

#[tokio::test]
async fn a_link_cannot_plant_fields_or_swell_the_form() {
    let (app, _) = serve(ToolRouter::new().tool("/", async |_: Input<crate::fixture::Search>| ""));
    let echo = json!({
        "id": "planted".repeat(100),
        "row": { "argument": "a", "key": "k", "label": "planted" },
        "hidden": [["_args", "planted"], ["query", "planted"], ["next", "//planted.example"]],
    });
    let query = serde_urlencoded::to_string([("query", String::new()), ("_form", echo.to_string())]).unwrap();
    let link = || get(&app, &format!("/?{query}"));
    let boosted = link().header("hx-request", "true").header("hx-boosted", "true");
    for sending in [link(), link().header("x-turbo-request-id", "1"), boosted] {
        let page = sending.send().await;
        assert!(page.text.contains("is required") && !page.text.contains("planted"), "{}", page.text);
    }
}

#[tokio::test]
async fn the_sites_own_search_form_keeps_its_hidden_fields_through_an_error() {
    let (app, _) = serve(ToolRouter::new().tool("/", async |_: Input<crate::fixture::Search>| ""));
    let echo = json!({ "hidden": [["view", "grid"]] }).to_string();
    let query = serde_urlencoded::to_string([("query", ""), ("view", "grid"), ("_form", &echo)]).unwrap();
    for (site, is_kept) in [("same-origin", true), ("same-site", false), ("cross-site", false)] {
        let page = get(&app, &format!("/?{query}")).header("sec-fetch-site", site).send().await;
        assert_eq!(page.text.contains(r#"name="view" value="grid""#), is_kept, "{site}");
    }
}

#[tokio::test]
async fn serdes_message_does_not_quote_a_secret() {
    #[derive(serde::Deserialize, schemars::JsonSchema)]
    #[serde(try_from = "String")]
    struct Card;

    impl TryFrom<String> for Card {
        type Error = String;

        fn try_from(number: String) -> Result<Self, String> {
            Err(format!("{number} is no card"))
        }
    }

    /// Pay.
    #[webmcp_tool]
    struct Pay {
        #[webmcp(human_only)]
        card: webmcp_axum::ViaSerde<Card>,
    }

    let (app, _) = serve(ToolRouter::new().tool("/", async |_: Input<Pay>| ""));
    let page = form(&app, "/", "card=4111-1111").send().await;
    assert!(page.text.contains("is not valid") && !page.text.contains("4111-"));
}
