use serde_json::json;
use webmcp_axum::Status;
use webmcp_axum::prelude::*;

use super::*;

/// Report a fault.
#[webmcp_tool(autosubmit)]
struct Report {
    #[webmcp(choices)]
    vendor: Option<String>,
    #[webmcp(choices_by = "vendor")]
    product: Option<u32>,
    #[webmcp(choices_by = "vendor")]
    others: Vec<u32>,
}

fn setup() -> Setup<Report> {
    let products =
        [("acme", 1, "Anvil"), ("acme", 3, "Cable"), ("globex", 2, "Laser"), ("globex", 3, "Cable")];
    let vendors = [("acme", "Acme"), ("globex", "Globex"), ("initech", "Initech")];
    Setup::new().choices("vendor", vendors).choices_by("product", products).choices_by("others", products)
}

async fn report(input: Input<Report>) -> Reply<Report> {
    Reply::new(format!("{:?} {:?} {:?}", input.vendor, input.product, input.others))
}

fn app(load: fn() -> Setup<Report>) -> Router {
    let routes = ToolRouter::new().page("/", form_page::<Report>).tool("/", report);
    routes.loader(move || async move { load() }).build().unwrap()
}

#[tokio::test]
async fn a_person_or_an_agent_gives_both_fields_at_once() {
    let values = json!({ "vendor": "globex", "product": 3, "others": [3, 2] });
    let by_hand = open(&app(setup), "/").await.form("report").fill(&values).submit().await;
    assert_eq!(by_hand.text(), r#"Some("globex") Some(3) [3, 2]"#);
    let arguments = json!({ "vendor": "Globex", "product": "cable", "others": [3, "Laser"] });
    assert_eq!(open(&app(setup), "/").await.call("report", arguments).await.text(), by_hand.text());
}

#[tokio::test]
async fn a_choice_of_another_group_is_an_error_that_lists_the_right_ones() {
    let mut client = open(&app(setup), "/").await;
    let nothing = "has nothing to choose from with this value of vendor";
    let refused = [
        (json!("acme"), "must be one of 1 (Anvil), 3 (Cable)"),
        (json!("initech"), nothing),
        (json!(null), nothing),
    ];
    for (vendor, message) in refused {
        let answer = client.call("report", json!({ "vendor": vendor, "product": 2 })).await;
        assert_eq!(answer.error("product").message(), message);
    }
    let answer = client.call("report", json!({ "vendor": "nobody", "product": 2 })).await;
    assert_eq!(answer.errors().iter().map(FieldError::field).collect::<Vec<_>>(), ["vendor"]);

    client.form("report").fill(json!({ "vendor": "acme", "product": 2 })).submit().await;
    assert_eq!(attribute(&client.html(), "[name=product] [selected]", "value").unwrap(), "2");
}

#[tokio::test]
async fn the_schema_and_the_form_say_which_choices_go_together() {
    let client = open(&app(setup), "/").await;
    let description = client.schema("report")["properties"]["product"]["description"].to_string();
    assert!(
        description.contains("With acme: 1 (Anvil), 3 (Cable). With globex: 2 (Laser), 3 (Cable)."),
        "{description}"
    );
    assert_eq!(
        attribute(&client.html(), "[name=product] optgroup:has([value='2'])", "label").unwrap(),
        "Globex"
    );
}

#[tokio::test]
async fn a_stored_pair_is_kept_although_it_is_not_offered_any_more() {
    let load =
        || setup().stored(&Report { vendor: Some("acme".into()), product: Some(2), others: Vec::new() });
    let by_hand = open(&app(load), "/").await.form("report").submit().await;
    assert_eq!(by_hand.text(), r#"Some("acme") Some(2) []"#);
    let mut client = open(&app(load), "/").await;
    assert_eq!(client.call("report", json!({ "vendor": "initech" })).await.status(), Status::Invalid);
    assert_eq!(client.call("report", json!({ "others": [1] })).await.text(), r#"Some("acme") Some(2) [1]"#);
}

#[tokio::test]
async fn a_fixed_field_leaves_only_its_group() {
    let mut client = open(&app(|| setup().fixed("vendor", "globex")), "/").await;
    assert!(client.html().contains("Laser</option>") && !client.html().contains("Anvil</option>"));
    assert_eq!(client.call("report", json!({ "product": 1 })).await.error("product").code(), "choice");
    assert_eq!(client.call("report", json!({ "product": 2 })).await.text(), r#"Some("globex") Some(2) []"#);
}

#[test]
fn the_other_field_has_to_be_an_earlier_choice() {
    /// Mistaken.
    #[webmcp_tool]
    struct Mistaken {
        name: String,
        #[webmcp(choices_by = "name")]
        after_text: u32,
        #[webmcp(choices_by = "later")]
        early: u32,
        #[webmcp(choices)]
        later: u32,
        #[webmcp(choices_by = "typo")]
        lost: u32,
    }
    let routes = ToolRouter::<()>::new().tool("/", async |_: Input<Mistaken>| ());
    let problems = routes.loader(async || Setup::<Mistaken>::new()).build().unwrap_err().to_string();
    for problem in
        ["`name`, which is not a single choice", "`later`, which comes later", "`typo`, which is not a field"]
    {
        assert!(problems.contains(problem), "{problems}");
    }
}
