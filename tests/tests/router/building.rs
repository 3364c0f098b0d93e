use maud::Markup;
use serde_json::json;
use webmcp_axum::prelude::*;

use crate::fixture::{Order, Runs, Search, document, home, order, serve, serve_with, shop};
use crate::http::{get, json};

async fn search(_: Input<Search>) -> Reply<Search> {
    Reply::new("Found.")
}

#[test]
fn every_problem_is_reported_at_once() {
    /// Another tool with a name that is taken.
    #[webmcp_tool(name = "search")]
    struct Namesake;

    /// Pick a shop.
    #[webmcp_tool(example(prompt = "Two", arguments = r#"{"shop": "a", "bags": 300}"#))]
    struct Pick {
        #[webmcp(choices)]
        shop: String,
        bags: u8,
    }

    let router = ToolRouter::<Runs>::new()
        .page("/", home)
        .tool("/search", search)
        .tool("/other", async |_: Input<Namesake>| "")
        .tool("/pick/{*rest}", async |input: Input<Pick>| input.bags.to_string())
        .page("/search", async |_: Page| "");
    let error = router.build_with(Settings::new().trust_origin("example.com/").prefix("app")).unwrap_err();
    let expected = [
        "are both named `search`",
        "`pick`: its route ends in a wildcard",
        "`pick`: it has `choices`, `fixed` or `version` fields but no loader",
        "its example \"Two\" is invalid: bags: must be from 0 to 255",
        "the page `/` has the tool `order`, which has no route",
        "two handlers serve GET `/search`",
        "the prefix `app`",
        "the trusted origin `example.com/`",
    ];
    assert_eq!(error.problems().len(), expected.len(), "{error}");
    for (problem, expected) in error.problems().zip(expected) {
        assert!(problem.contains(expected), "{problem:?} lacks {expected:?}");
    }
}

#[test]
fn an_oversized_schema_is_a_problem() {
    struct Code;

    impl webmcp_axum::Scalar for Code {
        fn parse(_: &str) -> Result<Self, FieldError> {
            Ok(Self)
        }

        fn format(&self) -> String {
            String::new()
        }

        fn rules() -> webmcp_axum::Rules {
            webmcp_axum::Rules::new().choices((0..2000).map(|code| format!("code-{code}")))
        }
    }

    /// Pick a code.
    #[webmcp_tool]
    struct Pick {
        code: Code,
    }

    let error = ToolRouter::<()>::new().tool("/", async |_: Input<Pick>| "").build().unwrap_err();
    assert!(error.to_string().contains("over the limit of 16384"), "{error}");
}

#[tokio::test]
async fn each_route_has_the_manifest_of_its_signature() {
    /// Close the account.
    #[webmcp_tool(unlisted)]
    struct Close;

    type Common = (Search, Close);
    let router = shop()
        .tool("/search", search)
        .tool("/close", async |_: Input<Close>| "")
        .page("/both", async |page: Page<(Common, Order)>| document(&page.subset::<Common>(), ""));
    let (app, _) = serve_with(router, Settings::new().well_known(true));

    let names = |manifest: serde_json::Value| -> Vec<_> {
        manifest["tools"].as_array().unwrap().iter().map(|tool| tool["name"].clone()).collect()
    };
    assert_eq!(names(get(&app, "/?_webmcp=manifest").send().await.json()), ["order", "get_page_context"]);
    let both = get(&app, "/both?_webmcp=manifest").send().await.json();
    assert_eq!(names(both), ["search", "order", "get_page_context"]);

    let site = get(&app, "/.well-known/webmcp").send().await.json();
    let pages =
        json!([{ "route": "/", "tools": ["order"] }, { "route": "/both", "tools": ["search", "order"] }]);
    assert_eq!(site["pages"], pages);
    assert_eq!(names(site), ["order", "search"]);
    assert_eq!(get(&serve(shop()).0, "/.well-known/webmcp").send().await.status, 404);
}

#[tokio::test]
async fn a_write_can_share_its_path_with_a_page_or_a_plain_route() {
    let with_page = ToolRouter::new().page("/order", home).tool("/order", order);
    let with_plain = ToolRouter::new().tool("/order", order).route("/order", axum::routing::get(home));
    for (app, runs) in [with_page, with_plain].map(serve) {
        assert_eq!(get(&app, "/order").send().await.marker()["url"], "/order");
        assert_eq!(json(&app, "/order", json!({ "count": 1 })).send().await.status, 200);
        assert_eq!(runs.count(), 1);
    }
}

#[tokio::test]
async fn adding_a_field_changes_everything_with_no_other_edit() {
    macro_rules! site {
        ($($extra:tt)*) => {{
            /// Sign the guest book.
            #[webmcp_tool]
            #[derive(Debug)]
            struct Sign { name: String, $($extra)* }

            async fn page(page: Page<Sign>) -> Markup {
                document(&page, page.form::<Sign>())
            }

            let sign = async |input: Input<Sign>| Reply::<Sign>::new(format!("{:?}", *input));
            ToolRouter::new().page("/", page).tool("/sign", sign).build().unwrap()
        }};
    }

    let mut scripts = Vec::new();
    for (app, has_town) in [(site!(), false), (site!(town: String), true)] {
        let page = get(&app, "/").send().await;
        assert_eq!(page.text.contains("name=\"town\""), has_town);
        let manifest = get(&app, "/?_webmcp=manifest").send().await.json();
        assert_eq!(manifest["tools"][0]["inputSchema"]["properties"].get("town").is_some(), has_town);
        assert_eq!(get(&app, page.script()).send().await.text.contains("\"town\""), has_town);
        let result = json(&app, "/sign", json!({ "name": "A", "town": "Ely" })).send().await;
        assert_eq!(result.text.contains(r#"town: \"Ely\""#), has_town);
        scripts.push(page.script().to_owned());
    }
    assert_ne!(scripts[0], scripts[1]);
}
