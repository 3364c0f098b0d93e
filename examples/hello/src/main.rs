use maud::{DOCTYPE, Markup, html};
use webmcp_axum::prelude::*;

/// Greet someone by name.
#[webmcp_tool(read_only)]
struct Greet {
    /// Who to greet.
    #[webmcp(length(min = 2, max = 40))]
    name: String,
}

async fn home(page: Page<Greet>) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head { title { "Hello" } (page.stylesheet()) (page.script()) }
            body { main { h1 { "Hello" } (page.form::<Greet>()) } }
        }
    }
}

async fn greet(input: Input<Greet>) -> Reply<Greet> {
    Reply::new(format!("Hello, {}!", input.name))
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let app = ToolRouter::new().page("/", home).tool("/greet", greet).build()?;
    let port = std::env::var("PORT").unwrap_or("3000".into());
    let listener = tokio::net::TcpListener::bind(format!("127.0.0.1:{port}")).await?;
    println!("http://{}", listener.local_addr()?);
    Ok(axum::serve(listener, app).await?)
}
