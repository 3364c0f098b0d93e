use serde_json::json;
use webmcp_axum::prelude::*;

use super::*;

/// Close the ticked tickets.
#[webmcp_tool]
struct Close {
    #[webmcp(choices, items(min = 1))]
    tickets: Vec<u32>,
    #[webmcp(length(min = 2))]
    reason: String,
}

/// The last is one that the loader does not allow.
const ROWS: [u32; 4] = [30, 20, 10, 999];

async fn table(page: Page<Close>) -> Markup {
    let form = page.form::<Close>().offer("tickets", ROWS).layout(|fields| {
        let tickets = fields.get("tickets");
        html! {
            table { @for option in ROWS.iter().filter_map(|id| tickets.option(id)) {
                tr { td { (option.control()) } td { (option.label()) } }
            } }
            (tickets.errors()) (fields.rest()) (fields.submit())
        }
    });
    document(&page, form)
}

fn routes() -> ToolRouter {
    ToolRouter::new()
        .page("/", table)
        .tool("/", async |input: Input<Close>| Reply::<Close>::new(format!("{:?}", input.tickets)))
        .loader(async || {
            Setup::<Close>::new().choices("tickets", (1..280).map(|id| (id, format!("Ticket {id}"))))
        })
}

fn boxes(client: &Client, selector: &str) -> Vec<String> {
    let document = scraper::Html::parse_document(&client.html());
    let selector = scraper::Selector::parse(&format!("[name=tickets]{selector}")).unwrap();
    document.select(&selector).map(|control| control.attr("value").unwrap().into()).collect()
}

#[tokio::test]
async fn errors_bring_back_the_pages_rows_with_their_ticks() {
    let mut client = open(&routes().build().unwrap(), "/").await;
    assert_eq!(client.text("tr"), "Ticket 30");
    for _ in 0..2 {
        client.form("close").fill(json!({ "tickets": [20], "reason": "x" })).submit().await.error("reason");
        assert_eq!(boxes(&client, ""), ["30", "20", "10"]);
        assert_eq!(boxes(&client, "[checked]"), ["20"]);
    }
    assert_eq!(client.form("close").fill(json!({ "reason": "Done" })).submit().await.text(), "[20]");
}

#[tokio::test]
async fn an_agent_ticks_only_rows_that_the_visitor_sees() {
    let mut client = open(&routes().build().unwrap(), "/").await;
    assert_eq!(client.schema("close")["properties"]["tickets"]["items"]["enum"], json!(["30", "20", "10"]));
    let unseen = client.call("close", json!({ "tickets": [11], "reason": "Done" })).await;
    assert_eq!(unseen.error("tickets").code(), "choice");
    client.call("close", json!({ "tickets": ["Ticket 30", 10], "reason": "Done" })).await;
    assert_eq!(boxes(&client, "[checked]"), ["30", "10"]);
    assert_eq!(client.confirm("close").await.text(), "[30, 10]");
}

#[tokio::test]
async fn what_a_client_says_was_offered_adds_nothing() {
    let app = routes().build().unwrap();
    let echo = r#"{"offered":{"tickets":["999","1","1"],"reason":["x"],"other":[]}}"#;
    let response = post(&app, "/", &format!("tickets=999&reason=Done&_form={echo}")).await;
    assert_eq!(response.status(), 422);
    assert_eq!(text(response).await.matches(r#"type="checkbox""#).count(), 1);
    assert_eq!(post(&app, "/", r#"{"tickets":[11],"reason":"Done"}"#).await.status(), 200);
}

#[tokio::test]
async fn offering_a_field_without_choices_is_a_mistake() {
    let wrong = async |page: Page<Close>| html! { (page.form::<Close>().offer("reason", ["a"])) };
    assert_eq!(get(&routes().page("/wrong", wrong).build().unwrap(), "/wrong").await.status(), 500);
}
