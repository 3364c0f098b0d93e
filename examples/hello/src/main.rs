use axum::http::StatusCode;
use maud::{DOCTYPE, Markup, html};
use webmcp_axum::prelude::*;

/// Greet someone by name.
#[webmcp_tool(read_only)]
struct Greet {
    /// Who to greet.
    #[webmcp(length(min = 2, max = 40))]
    name: String,
}

fn layout(page: &Page, title: &str, content: Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                (page.stylesheet())
                (page.script())
            }
            body { main { h1 { (title) } (content) } }
        }
    }
}

async fn home(page: Page<Greet>) -> Markup {
    layout(&page.subset(), "Hello", html! { (page.form::<Greet>()) })
}

async fn not_found(page: Page) -> (StatusCode, Markup) {
    (StatusCode::NOT_FOUND, layout(&page, "Page not found", html! { a href="/" { "Home" } }))
}

async fn greet(page: Page<Greet>, input: Input<Greet>) -> Reply<Greet> {
    let greeting = format!("Hello, {}!", input.name);
    let content = html! { (page.form::<Greet>()) p { a href="/" { "Home" } } };
    Reply::new(&greeting).page(layout(&page.subset(), &greeting, content))
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let routes = ToolRouter::new().page("/", home).tool_page("/greet", greet).fallback(not_found);
    let settings = Settings::new().shell(layout).browsing(true).inspector(cfg!(debug_assertions));
    let app = routes.build_with(settings)?;
    let port = std::env::var("PORT").unwrap_or("3000".into());
    let listener = tokio::net::TcpListener::bind(format!("127.0.0.1:{port}")).await?;
    println!("http://{}", listener.local_addr()?);
    Ok(axum::serve(listener, app).await?)
}
