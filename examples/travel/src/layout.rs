use maud::{DOCTYPE, Markup, html};
use webmcp_axum::{Locale, Page, Theme};

use crate::language::SetLanguage;

/// The tools on every page.
pub(crate) type Common = SetLanguage;

/// Help goes beneath the control, so that fields side by side line up.
pub(crate) fn theme() -> Theme {
    Theme::new().submit_class("button").field(|field| match field.widget() {
        "checkbox" | "radios" | "checkboxes" => html! { (field) },
        _ => html! { .webmcp-field { (field.label()) (field.control()) (field.errors()) (field.help()) } },
    })
}

pub(crate) fn shell(page: &Page<Common>, title: &str, content: Markup) -> Markup {
    let (title, language) = (page.translate(title), page.locale().map_or("en", Locale::language));
    let (other, name) = if language == "en" { ("de", "Deutsch") } else { ("en", "English") };
    html! {
        (DOCTYPE)
        html lang=(language) {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · Northlight Air" }
                link rel="icon" href="data:,";
                (page.stylesheet())
                link rel="stylesheet" href="/style.css";
                (page.script())
            }
            body {
                header {
                    a.brand href="/" { "Northlight " span { "Air" } }
                    a href={ "/language/" (other) } lang=(other) { (name) }
                    (page.tool::<SetLanguage>())
                }
                main {
                    h1 { (title) }
                    .content { (content) }
                }
                footer { (page.translate("An example site. Its flights do not exist.")) }
            }
        }
    }
}
