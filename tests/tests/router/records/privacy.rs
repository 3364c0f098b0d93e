//! A stored value goes only to a caller whom the application's own page would show it.

use serde_json::json;
use webmcp_axum::Status;

use super::*;

const SHOWN: [&str; 5] = ["Oslo", "555-0100", "closed-office", "Anvil", "Chain"];
const NEVER_SHOWN: [&str; 4] = ["pin-4711", "pays late", "cost of", "retired"];

#[track_caller]
fn assert_lacks(text: &str, values: &[&str]) {
    for value in values {
        assert!(!text.contains(value), "{value} in {text}");
    }
}

#[track_caller]
fn assert_tells_nothing(text: &str) {
    assert_lacks(text, &SHOWN);
    assert_lacks(text, &NEVER_SHOWN);
}

#[tokio::test]
async fn a_stranger_gets_back_only_what_they_sent() {
    let site = Site::new();
    let page = site.page().await;
    let shown: Value =
        serde_json::from_str(&page.between("name=\"_shown\" value=\"", "\"").replace("&quot;", "\""))
            .unwrap();
    let digests = shown["fields"].as_object().unwrap().values().filter_map(Value::as_str);
    let secret_digests: Vec<_> =
        ["title", "phone", "lines[0].item"].map(|key| shown["fields"][key].as_str().unwrap()).into();
    assert!(digests.count() > secret_digests.len());

    let guessed = r#"_shown={"page":"/","fields":{"title":"0","phone":"0","rating":"0","lines":"0,1,2","lines[0].item":"0"}}"#;
    let bodies = [
        "title=".to_owned(),
        "title=Mine&office=nowhere".into(),
        "title=Mine".into(),
        "_add=lines".into(),
        "title=&lines[0]=0&lines[1]=1&_keep.rating=&_keep.lines[0].item=".into(),
        format!("title=Mine&{guessed}"),
        format!("title=Mine&lines[0]=0&{guessed}"),
        "_args={}".into(),
        r#"_args={"lines":[{}]}"#.into(),
        r#"_args={"lines":[{"row_number":2,"quantity":4}]}"#.into(),
    ];
    let version = page.marker()["version"].as_str().unwrap().to_owned();
    let callers = [
        vec![],
        vec![("accept", "application/json")],
        vec![("hx-request", "true")],
        vec![("webmcp-call", version.as_str())],
        vec![("webmcp-call", version.as_str()), ("webmcp-inquiry", "1")],
    ];
    for (body, headers) in bodies.iter().flat_map(|body| callers.iter().map(move |headers| (body, headers))) {
        for path in ["/save", "/save/_check"] {
            let request = headers.iter().fold(http::form(&site.app, path, body), |request, (name, value)| {
                request.header(name, value)
            });
            let answer = request.send().await;
            assert!(answer.status < 500, "{body}");
            assert_tells_nothing(&answer.text);
            assert_lacks(&answer.text, &secret_digests);
        }
    }
    assert!(http::form(&site.app, "/save", "title=Mine").send().await.text.contains("value=\"Mine\""));
    assert_eq!(site.stored(), invoice());
}

#[tokio::test]
async fn a_strangers_assistant_learns_nothing_from_the_list_the_question_or_the_link() {
    let site = Site::new();
    let mut stranger = Client::new(site.app.clone());
    let mcp = stranger.mcp("/mcp");
    assert_tells_nothing(&mcp.schema("invoice").await.to_string());
    assert_tells_nothing(mcp.call("invoice", json!({ "lines": [{}], "office": "x" })).await.text());

    let link =
        mcp.call("invoice", json!({ "title": "Mine", "lines": [{ "row_number": 1, "tax": 3 }] })).await;
    stranger.open(link.json()["url"].as_str().unwrap()).await;
    assert!(stranger.html().contains("Mine"));
    assert_tells_nothing(&stranger.html());

    let mut owner = site.tab().await;
    owner.open(link.json()["url"].as_str().unwrap()).await;
    assert!(owner.html().contains("555-0100") && owner.html().contains("Chain"));
    assert_lacks(&owner.html(), &NEVER_SHOWN);
}

#[tokio::test]
async fn a_form_that_comes_back_still_lacks_what_its_layout_left_out() {
    let site = Site::new();
    let mut tab = site.tab().await;
    assert_lacks(&tab.html(), &NEVER_SHOWN);
    assert_eq!(tab.form("invoice").fill(json!({ "title": "" })).submit().await.status(), Status::Invalid);
    assert_lacks(&tab.html(), &NEVER_SHOWN);
    assert_lacks(&tab.html(), &["name=\"rating\"", "name=\"lines[0].cost\"", "&quot;rating&quot;"]);

    site.change(|invoice| invoice.paid = false);
    assert_eq!(tab.form("invoice").fill(json!({ "title": "Oslo" })).submit().await.status(), Status::Invalid);
    assert_lacks(&tab.html(), &NEVER_SHOWN);
    tab.form("invoice").submit().await;
    assert_eq!(site.stored(), Invoice { paid: false, ..invoice() });
}

#[tokio::test]
async fn an_old_tab_shows_the_next_user_nothing_newer() {
    let site = Site::new();
    let mut tab = site.tab().await;
    site.change(|invoice| {
        invoice.phone = Some("555-0199".into());
        invoice.lines.push(line("Drum", None));
    });
    tab.set_header("authorization", "Bearer stranger");
    assert_eq!(tab.form("invoice").submit().await.status(), Status::Invalid);
    assert_lacks(&tab.html(), &["555-0199", "Drum"]);
}

#[tokio::test]
async fn a_tool_without_a_page_hands_over_only_what_was_sent_and_keeps_the_rest() {
    let stored = Stored::new(invoice().into());
    let load = async |State(stored): State<Stored>| {
        Setup::new().stored(&*stored.lock().unwrap()).choices("office", ["north"]).fields("custom", [])
    };
    let save = async |State(stored): State<Stored>, input: Input<Invoice>| {
        *stored.lock().unwrap() = input.into_inner();
        Outcome::ok("Saved.")
    };
    let settings = Settings::new().mcp("/mcp", Mcp::new("http://localhost").tools::<Invoice>());
    let app = ToolRouter::new().tool("/", save).loader(load).build_with(settings).unwrap();
    let mut tab = Client::new(app.with_state(stored.clone()));
    let arguments = json!({ "title": "Bergen", "lines": [{ "row_number": 3, "quantity": 4, "move_to": 1 }] });
    let link = tab.mcp("/mcp").call("invoice", arguments).await;
    tab.open(link.json()["url"].as_str().unwrap()).await;
    assert_tells_nothing(&tab.html());
    assert_eq!(tab.form("invoice").submit().await.status(), Status::Ok);
    let expected = invoice_with(|invoice| {
        (invoice.title, invoice.lines[2].quantity) = ("Bergen".into(), Some(4));
        invoice.lines.rotate_right(1);
    });
    assert_eq!(*stored.lock().unwrap(), expected);
}

#[tokio::test]
async fn one_tenants_fixed_value_does_not_pick_anothers_choices() {
    /// Order a product.
    #[webmcp_tool]
    struct Order {
        #[webmcp(choices)]
        vendor: String,
        #[webmcp(choices_by = "vendor")]
        product: String,
    }
    let load = async |axum::extract::Path(tenant): axum::extract::Path<String>| {
        let products = [("acme", "1", "Anvil"), ("bolt", "2", "Bucket")];
        Setup::<Order>::new()
            .choices("vendor", ["acme", "bolt"])
            .choices_by("product", products)
            .fixed("vendor", tenant)
    };
    let page = async |page: Page<Order>| html! { (page.form::<Order>()) };
    let routes = ToolRouter::new().page("/{tenant}", page).tool("/{tenant}", async |_: Input<Order>| {});
    let app = routes.loader(load).build().unwrap();
    for (tenant, own, others) in [("/acme", "Anvil", "Bucket"), ("/bolt", "Bucket", "Anvil")] {
        let page = http::get(&app, tenant).send().await.text;
        assert!(page.contains(own), "{page}");
        assert_lacks(&page, &[others]);
    }
}
