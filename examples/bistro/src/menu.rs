use axum::extract::State;
use maud::{Markup, html};
use rust_decimal::Decimal;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use webmcp_axum::prelude::*;

use crate::db::{Db, DbError};
use crate::layout;

/// Search the bistro's menu. With no arguments it lists every dish.
#[webmcp_tool(read_only, title = "Search the menu", submit = "Search", output = Menu, json_ld_data)]
pub struct SearchMenu {
    /// Words to look for.
    #[webmcp(label = "Dish or ingredient", widget = "search", length(max = 100))]
    query: Option<String>,
    /// Part of the meal.
    #[webmcp(placeholder = "Any")]
    course: Option<Course>,
    /// Highest price, in euros.
    #[webmcp(range(min = 0))]
    max_price: Option<Decimal>,
    /// Only dishes without meat or fish.
    vegetarian: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Choice, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Course {
    Starter,
    Main,
    Dessert,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Menu {
    pub dishes: Vec<Dish>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Dish {
    pub name: String,
    pub description: String,
    pub course: Course,
    /// In euros.
    #[schemars(with = "String")]
    pub price: Decimal,
    pub vegetarian: bool,
}

impl Course {
    fn heading(self) -> String {
        format!("{}s", Choice::from(self).label())
    }
}

impl SearchMenu {
    fn matches(&self, dish: &Dish) -> bool {
        let text = plain(&format!("{} {}", dish.name, dish.description));
        let query = plain(self.query.as_deref().unwrap_or_default());
        // Only their beginnings count, or "tart" would find the starters.
        let labels = [plain(&dish.course.heading()), if dish.vegetarian { "vegetarian" } else { "" }.into()];
        let has = |word| text.contains(word) || labels.iter().any(|label| label.starts_with(word));
        query.split_whitespace().all(has)
            && self.course.is_none_or(|course| dish.course == course)
            && self.max_price.is_none_or(|max| dish.price <= max)
            && (dish.vegetarian || !self.vegetarian)
    }
}

/// Without accents or capitals, so that "creme" finds "Crème".
fn plain(text: &str) -> String {
    deunicode::deunicode(text).to_lowercase()
}

pub(crate) async fn search(
    page: Page<SearchMenu>,
    State(db): State<Db>,
    input: Input<SearchMenu>,
) -> Result<Reply<SearchMenu>, DbError> {
    let mut dishes = db.dishes().await?;
    dishes.retain(|dish| input.matches(dish));
    let count = if dishes.len() == 1 { "1 dish".into() } else { format!("{} dishes", dishes.len()) };
    let limit = input.max_price.map(|max| format!(" at up to €{max:.2}")).unwrap_or_default();
    let text = format!("Found {count}{limit}.");

    page.describe("The menu, filtered by the search form.");
    let content = html! {
        div.search { (page.form::<SearchMenu>()) }
        p.count role="status" { (text) }
        (list(&dishes))
    };
    Ok(Reply::new(text).page(layout::shell(&page, "The menu", content)).data(&Menu { dishes }))
}

fn list(dishes: &[Dish]) -> Markup {
    html! {
        @for course in dishes.chunk_by(|a, b| a.course == b.course) {
            h2 { (course[0].course.heading()) }
            ul.dishes {
                @for dish in course {
                    li {
                        h3 { (dish.name) @if dish.vegetarian { " " span.tag { "vegetarian" } } }
                        span.price { "€" (dish.price) }
                        p { (dish.description) }
                    }
                }
            }
        }
    }
}
