use axum::http::StatusCode;
use maud::{DOCTYPE, Markup, Render, html};
use webmcp_axum::{Page, ToolSet};

pub(crate) const NAME: &str = "The Copper Pot";

pub(crate) fn home(
    page: &Page<impl ToolSet>,
    search: impl Render,
    availability: impl Render,
    reserve: impl Render,
) -> Markup {
    let main = html! {
        section.hero {
            p.kicker { "A neighbourhood bistro" }
            h1 { "Slow cooking, short menu, long evenings." }
            p { "Forty seats, one open kitchen, and whatever the market had this morning." }
        }
        section.card.search aria-labelledby="search" { h2 #search { "Search the menu" } (search) }
        section.card.reserve aria-labelledby="reserve" { h2 #reserve { "Reserve a table" } (reserve) }
        section.card aria-labelledby="visit" {
            h2 #visit { "Find us" }
            dl.booking {
                dt { "Hours" } dd { "Every day from 12:00 to 23:00. The last table is at 21:30." }
                dt { "Address" } dd { "14 Market Lane, Old Town" }
            }
        }
        (availability)
    };
    document(assets(page), NAME, main)
}

pub(crate) fn shell<Set: ToolSet>(page: &Page<Set>, title: &str, content: Markup) -> Markup {
    card(assets(page), title, content)
}

/// For an error, which has no `Page`.
pub(crate) fn broken() -> Markup {
    card(Markup::default(), "Something went wrong", html! { p { "Please try again in a moment." } })
}

pub(crate) async fn not_found(page: Page) -> (StatusCode, Markup) {
    let content = html! { p { "There is nothing at this address. Try " a href="/" { "the home page" } "." } };
    (StatusCode::NOT_FOUND, shell(&page, "Page not found", content))
}

fn assets(page: &Page<impl ToolSet>) -> Markup {
    html! { (page.stylesheet()) (page.script()) }
}

fn card(assets: Markup, title: &str, content: Markup) -> Markup {
    document(assets, &format!("{title} · {NAME}"), html! { section.card { h1 { (title) } (content) } })
}

fn document(assets: Markup, title: &str, main: Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                link rel="icon" href="data:,";
                (assets)
                link rel="stylesheet" href="/style.css";
            }
            body {
                header {
                    a.brand href="/" { (NAME) }
                    nav { a href="/menu" { "Menu" } a href="/#reserve" { "Reserve" } }
                }
                main { (main) }
                footer { "An example site. No table is really held." }
            }
        }
    }
}
