use axum::middleware::map_request;
use serde_json::json;
use webmcp_axum::prelude::*;
use webmcp_axum::{Form, Locale, Visit};

use super::*;

struct User(&'static str);
struct Tenant(&'static str);

/// Add a comment.
#[webmcp_tool(view = view)]
struct Comment {
    #[webmcp(length(min = 3))]
    text: String,
}

fn view(form: Form<'_, Comment>) -> Markup {
    let (user, locale) = (form.provided::<User>(), form.locale());
    form.layout(|fields| {
        html! {
            p.author lang=[locale.map(Locale::language)] { (user.map_or("nobody", |user| user.0)) }
            (fields.rest())
            (fields.submit())
        }
    })
}

fn shell(page: &Page, _: &str, content: Markup) -> Markup {
    document(
        page,
        html! { header { (page.provided::<Tenant>().map_or("none", |tenant| tenant.0)) } (content) },
    )
}

async fn identify(mut request: Request) -> Request {
    let visit = Visit::of(&mut request).locale(Locale::new("de", |_| None));
    visit.provide(User("replaced")).provide(Tenant("Acme")).provide(User("Ada"));
    request
}

fn routes() -> ToolRouter {
    ToolRouter::new()
        .page("/", form_page::<Comment>)
        .tool("/", async |_: Input<Comment>| Reply::<Comment>::new("Added."))
        .page("/about", async |page: Page| shell(&page, "", html! {}))
}

#[tokio::test]
async fn a_form_that_comes_back_has_the_requests_data_in_its_view_and_shell() {
    let app = routes().layer(map_request(identify)).build_with(Settings::new().shell(shell)).unwrap();
    let mut client = open(&app, "/").await;
    assert_eq!(client.text(".author"), "Ada");
    client.form("comment").fill(json!({ "text": "x" })).submit().await.error("text");
    assert_eq!([client.text("header"), client.text(".author[lang=de]")], ["Acme", "Ada"]);
    assert_eq!(attribute(&client.html(), "[name=text]", "value").unwrap(), "x");

    client.call("comment", json!({ "text": "Fine" })).await;
    client.form("comment").fill(json!({ "text": "y" })).submit().await.error("text");
    assert_eq!(client.text(".author"), "Ada");
}

#[tokio::test]
async fn without_middleware_there_is_no_value() {
    let app = routes().build_with(Settings::new().shell(shell)).unwrap();
    let html = text(post(&app, "/", "text=x").await).await;
    assert!(html.contains("<header>none</header>") && html.contains(">nobody</p>"), "{html}");
}

#[tokio::test]
async fn a_page_that_read_a_value_is_private() {
    let app = routes().layer(map_request(identify)).build().unwrap();
    assert_eq!(get(&app, "/about").await.headers()["cache-control"], "private, no-cache");
    let app = routes().build().unwrap();
    assert_eq!(get(&app, "/about").await.headers().get("cache-control"), None);
}
