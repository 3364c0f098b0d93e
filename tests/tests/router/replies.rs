use axum::extract::State;
use futures_util::StreamExt;
use maud::{Markup, html};
use serde_json::json;
use webmcp_axum::Form;
use webmcp_axum::prelude::*;

use crate::fixture::{Order, Runs, Search, document, home, serve, serve_with, shop};
use crate::http::{agent, form, get, json, members};

fn sold_out() -> FieldError {
    FieldError::new("sold_out", "only {max} left").with("max", 3).at("count")
}

#[tokio::test]
async fn a_bad_value_gets_the_form_again_with_no_code_in_the_handler() {
    let shell =
        |page: &Page, title: &str, content: Markup| document(page, html! { h2 { (title) } (content) });
    let (app, runs) = serve_with(shop(), Settings::new().shell(shell));
    let page = form(&app, "/order", "count=12").send().await;
    assert_eq!((page.status, runs.count()), (422, 0));
    assert!(page.text.contains("<h1>The site</h1><h2>Order</h2><form"));
    assert!(
        page.text
            .contains(r#"value="12"><p class="webmcp-error" id="order-count-error">must be from 1 to 9"#)
    );
    assert_eq!(page.json_ld()["errors"][0]["field"], "count");

    let result = json(&app, "/order", json!({ "count": 12 })).send().await;
    let error =
        json!({ "field": "count", "code": "range", "message": "must be from 1 to 9", "min": 1, "max": 9 });
    let expected = json!({
        "content": [{ "type": "text", "text": "Not submitted. count: must be from 1 to 9." }],
        "structuredContent": { "status": "invalid", "text": "Not submitted. count: must be from 1 to 9.", "errors": [error] },
        "isError": true,
    });
    assert_eq!((result.status, result.json()), (422, expected));
}

#[tokio::test]
async fn a_view_serves_the_first_render_and_the_errors() {
    /// Rate it.
    #[webmcp_tool(view = view)]
    struct Rate {
        stars: u8,
    }

    fn view(form: Form<'_, Rate>) -> Markup {
        html! { aside { (form.class("stars")) } }
    }

    let page = async |page: Page<Rate>| document(&page, page.form::<Rate>().hidden("from", "list"));
    let rate = async |input: Input<Rate>| input.stars.to_string();
    let (app, _) = serve(ToolRouter::new().page("/", page).tool("/rate", rate));
    let first = get(&app, "/").send().await;
    let echo = first.between(r#"name="_form" value=""#, "\"").replace("&quot;", "\"");
    let again = form(&app, "/rate", &serde_urlencoded::to_string([("_form", echo)]).unwrap()).send().await;
    assert!(again.text.contains("is required"));
    for page in [first, again] {
        assert!(page.text.contains(r#"<aside><form class="webmcp-form stars""#));
        assert!(page.text.contains(r#"name="from" value="list""#));
    }
}

#[tokio::test]
async fn a_handler_adds_its_own_errors_with_or_without_its_own_page() {
    let plain = ToolRouter::new().tool("/order", async |_: Input<Order>| Reply::<Order>::invalid(sold_out()));
    let own = ToolRouter::new().tool(
        "/order",
        async |page: Page<Order>, input: Result<Input<Order>, Invalid<Order>>| {
            let invalid = input.map_or_else(|invalid| invalid, |input| input.reject(sold_out()));
            let count = invalid.errors().len();
            invalid.page(document(&page, html! { p { (count) " to fix" } (page.form::<Order>()) }))
        },
    );
    for (router, is_own) in [(plain, false), (own, true)] {
        let (app, _) = serve(router);
        for (count, message) in [(5, "only 3 left"), (0, "must be from 1 to 9")] {
            let page = form(&app, "/order", &format!("count={count}")).send().await;
            assert_eq!(page.status, 422);
            assert_eq!(page.between("id=\"order-count-error\">", "</p>"), message);
            assert_eq!(page.text.contains("<p>1 to fix</p>"), is_own);
            let result = json(&app, "/order", json!({ "count": count })).send().await.result();
            assert_eq!(
                (&result["status"], &result["errors"][0]["message"]),
                (&json!("invalid"), &json!(message))
            );
        }
    }
}

#[tokio::test]
async fn errors_are_shown_although_the_handlers_page_was_rendered_without_them() {
    let order = async |page: Page<Order>, _: Input<Order>| {
        let stale = document(&page, page.form::<Order>());
        Reply::<Order>::invalid(sold_out()).page(stale)
    };
    let (app, _) = serve(ToolRouter::new().tool("/order", order));
    for sending in
        [form(&app, "/order", "count=5"), form(&app, "/order", "count=5").header("hx-request", "true")]
    {
        let page = sending.send().await;
        assert_eq!(page.between("id=\"order-count-error\">", "</p>"), "only 3 left");
        assert!(page.text.contains("value=\"5\""));
    }
}

#[tokio::test]
async fn a_handler_that_drops_its_rejection_and_writes_is_believed() {
    #[expect(unused_must_use, reason = "the compiler must warn of this mistake")]
    let order = async |input: Input<Order>| {
        input.reject(sold_out());
        Reply::<Order>::new("Ordered.")
    };
    let (app, _) = serve(ToolRouter::new().tool("/order", order));
    assert_eq!(json(&app, "/order", json!({ "count": 5 })).send().await.result(), json!({ "status": "ok" }));
}

#[tokio::test]
async fn turbo_gets_a_page_or_a_frame_that_it_shows() {
    let (app, _) =
        serve(ToolRouter::new().tool("/order", async |_: Input<Order>| Reply::<Order>::new("Ordered.")));
    let turbo = |body| form(&app, "/order", body).header("x-turbo-request-id", "1");
    assert_eq!((turbo("count=1").send().await.status, turbo("count=0").send().await.status), (201, 422));
    for (body, shown) in [("count=1", "Ordered."), ("count=0", "must be from 1 to 9")] {
        let page = turbo(body).header("turbo-frame", "a\"b").send().await;
        assert!(page.between("<turbo-frame id=\"a&quot;b\">", "</turbo-frame>").contains(shown));
    }
}

#[tokio::test]
async fn the_fallback_can_be_a_page_with_forms() {
    let missing = async |page: Page<Order>| (axum::http::StatusCode::NOT_FOUND, home(page).await);
    let (inner, _) = serve(ToolRouter::new().nest("/in", shop().fallback(missing)).fallback(missing));
    let outer = axum::Router::new().nest("/t/{tenant}", inner.clone());
    for (app, prefix) in [(inner, ""), (outer, "/t/a")] {
        for path in ["/nothing", "/in/no/such/page", "/%FF/{"] {
            let page = get(&app, &format!("{prefix}{path}")).send().await;
            assert_eq!(
                (page.status, page.marker()["url"].take()),
                (404, json!(format!("{prefix}/in/order"))),
                "{path}"
            );
            assert_eq!(get(&app, page.script()).send().await.status, 200);
        }
    }
}

#[tokio::test]
async fn a_streamed_page_starts_before_it_has_ended() {
    let stream = |page: Page<Search>| {
        let head = html! { html { head { (page.script()) } } }.0;
        let rest = futures_util::stream::once(async move {
            page.describe("Known late.");
            Ok::<_, std::convert::Infallible>(html! { (page.form::<Search>()) }.0)
        });
        let body = futures_util::stream::iter([Ok(head)]).chain(rest);
        axum::response::Html(axum::body::Body::from_stream(body))
    };
    let search =
        move |page: Page<Search>, _: Input<Search>| async move { (Outcome::ok("Found."), stream(page)) };
    let (app, _) = serve(
        ToolRouter::new()
            .page("/", move |page: Page<Search>| async move { stream(page) })
            .tool_page("/search", search),
    );
    for url in ["/", "/search?query=a"] {
        let mut chunks = get(&app, url).start().await.into_body().into_data_stream();
        assert!(chunks.next().await.unwrap().unwrap().ends_with(b"</html>"), "{url}");
        let whole = get(&app, url).send().await;
        assert_eq!(whole.page()["description"], "Known late.");
        assert_eq!(whole.header("cache-control"), "private, no-cache");
        assert_eq!(whole.text.contains("ld+json"), url != "/");
    }
}

#[tokio::test]
async fn the_runtime_gets_one_answer_that_does_not_redirect() {
    let order = async |input: Input<Order>| {
        let reply = Reply::<Order>::new(format!("agent: {}", input.is_agent())).data(&7).redirect("/done");
        ([("set-cookie", "cart=1")], reply.state(&json!({ "items": 1 })))
    };
    let (app, _) = serve(ToolRouter::new().page("/", home).tool("/order", order));
    let response =
        agent(&app, &get(&app, "/").send().await.marker(), "", json!({ "count": "2" })).send().await;
    assert_eq!(
        (response.status, response.header("location"), response.header("set-cookie")),
        (200, "", "cart=1")
    );
    let answer = response.answer();
    assert_eq!((&answer["redirect"], &answer["state"]), (&json!("/done"), &json!({ "items": 1 })));
    assert_eq!(members(&answer["result"]), json!({ "status": "ok", "data": 7, "url": "/done" }));
    assert_eq!(answer["result"]["content"][0]["text"], "agent: true The page is now /done\n7");
    assert!(json(&app, "/order", json!({ "count": 2 })).send().await.text.contains("agent: false"));
}

#[tokio::test]
async fn htmx_gets_fragments_redirects_and_errors_that_it_shows() {
    let order = async |State(runs): State<Runs>, _: Input<Order>| {
        let reply = Reply::<Order>::new("Ordered.").redirect("/cart");
        if runs.add() <= 2 { reply.fragment(html! { b #cart { "1" } }) } else { reply }
    };
    let (app, _) = serve(ToolRouter::new().tool("/order", order));
    let htmx = |body| form(&app, "/order", body).header("hx-request", "true").send();
    assert_eq!(htmx("count=1").await.text, r#"<b id="cart">1</b>"#);
    assert_eq!(form(&app, "/order", "count=1").send().await.status, 303);
    let redirect = htmx("count=1").await;
    assert_eq!((redirect.status, redirect.header("hx-redirect")), (200, "/cart"));
    let errors = htmx("count=0").await;
    assert_eq!((errors.status, errors.header("hx-retarget")), (200, r#"form[id="order"]"#));
    assert!(errors.text.starts_with("<form") && errors.text.contains("must be from 1 to 9"));
}

#[tokio::test]
async fn one_route_is_both_a_page_and_a_tool() {
    let search = async |page: Page<Search>, input: Result<Input<Search>, Invalid<Search>>| match input {
        Ok(input) => {
            let found = vec![input.query.clone()];
            Reply::new("Found.").data(&found).page(document(&page, page.form::<Search>()))
        }
        Err(invalid) => invalid.page(document(&page, page.form::<Search>())),
    };
    let (app, _) = serve(ToolRouter::new().tool_page("/search", search));

    let visit = get(&app, "/search?utm_source=%").send().await;
    assert_eq!(visit.status, 200);
    assert!(!visit.text.contains("is required") && !visit.text.contains("ld+json"));
    assert_eq!(get(&app, "/search?query=").send().await.status, 422);

    let found = get(&app, "/search?query=a+b").send().await;
    assert!(found.text.contains(r#"value="a b""#));
    assert_eq!(
        found.header("vary"),
        "Accept, HX-Boosted, HX-History-Restore-Request, HX-Request, Webmcp-Call"
    );
    let result = get(&app, "/search?query=a+b").header("accept", "application/json").send().await;
    assert_eq!(
        (result.result()["data"].take(), result.header("cache-control")),
        (json!(["a b"]), "no-store")
    );

    let version = visit.marker()["version"].take();
    let call = get(&app, "/search?_args=%7B%22query%22:%22a%26b%22%7D")
        .header("webmcp-call", version.as_str().unwrap());
    let answer = call.send().await.answer();
    assert_eq!((&answer["show"], &answer["url"]), (&json!("page"), &json!("/search?query=a%26b")));
}

#[tokio::test]
async fn a_fragment_and_a_page_can_both_hold_the_form() {
    let search = async |page: Page<Search>, input: Input<Search>| {
        Reply::<Search>::new("Found.").fragment(input.form()).page(document(&page, page.form::<Search>()))
    };
    let (app, _) = serve(ToolRouter::new().tool_page("/", search));
    let htmx = || get(&app, "/?query=tea").header("hx-request", "true");
    let restored = htmx().header("hx-history-restore-request", "true");
    for (sending, is_page) in [(get(&app, "/?query=tea"), true), (htmx(), false), (restored, true)] {
        let html = sending.send().await.text;
        assert!(html.contains(r#" id="search" "#) && html.contains(r#"value="tea""#), "{html}");
        assert_eq!((html.contains("<h1>"), html.contains("toolname")), (is_page, is_page));
    }
}

#[tokio::test]
async fn asking_for_a_row_is_no_call() {
    /// Add tags.
    #[webmcp_tool]
    struct Tag {
        tags: Vec<String>,
    }

    let tag =
        async |page: Page<Tag>, _: Result<Input<Tag>, Invalid<Tag>>| document(&page, page.form::<Tag>());
    let page = form(&serve(ToolRouter::new().tool("/", tag)).0, "/", "tags[0]=a&_add=tags").send().await;
    assert!(page.status == 200 && page.text.contains("tags[1]") && !page.text.contains("ld+json"));
}
