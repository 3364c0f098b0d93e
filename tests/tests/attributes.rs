//! What each attribute does to a tool. `forms` tests the rules themselves in depth.

use std::fmt::Debug;

use maud::{DOCTYPE, Markup, html};
use scraper::{Html, Selector};
use serde_json::{Value, json};
use webmcp_axum::prelude::*;
use webmcp_axum::testing::Client;
use webmcp_axum::{Form, Scalar, Tool};

fn routes<T: Tool + Debug>() -> ToolRouter {
    async fn page<T: Tool>(page: Page<T>) -> Markup {
        html! { (DOCTYPE) head { (page.script()) } body { (page.form::<T>()) } }
    }
    async fn echo<T: Tool + Debug>(input: Input<T>) -> Reply<T> {
        Reply::new(format!("{:?}", *input))
    }
    ToolRouter::new().page("/", page::<T>).tool("/run", echo::<T>)
}

fn entry_in(routes: ToolRouter) -> Value {
    serde_json::from_str::<Value>(&routes.manifest().unwrap().to_json()).unwrap()["tools"][0].take()
}

/// The tool's entry in the site's manifest.
fn entry<T: Tool + Debug>() -> Value {
    entry_in(routes::<T>())
}

fn properties<T: Tool + Debug>() -> Value {
    entry::<T>()["inputSchema"]["properties"].take()
}

async fn open(routes: ToolRouter) -> Client {
    let mut client = Client::new(routes.build().unwrap());
    assert_eq!(client.open("/").await, 200);
    client
}

#[track_caller]
fn assert_has(client: &Client, selectors: &[&str]) {
    let html = Html::parse_document(&client.html());
    for selector in selectors {
        assert_eq!(
            html.select(&Selector::parse(selector).unwrap()).count(),
            1,
            "{selector} in {}",
            client.html()
        );
    }
}

async fn assert_gives<T: Tool + Debug>(arguments: Value, expected: T) {
    let answer = open(routes::<T>()).await.call(T::NAME, arguments).await;
    assert_eq!(answer.text(), format!("{expected:?}"));
}

async fn errors<T: Tool + Debug>(arguments: Value) -> Vec<String> {
    let answer = open(routes::<T>()).await.call(T::NAME, arguments).await;
    answer.errors().iter().map(ToString::to_string).collect()
}

/// Declares a tool without arguments, and gives its entry.
macro_rules! declared {
    ($($attribute:tt)*) => {{
        /// Does it.
        #[webmcp_tool($($attribute)*)]
        #[derive(Debug)]
        struct GetFAQEntry;
        entry::<GetFAQEntry>()
    }};
}

#[test]
fn names_and_descriptions() {
    let plain = declared!();
    assert_eq!([&plain["name"], &plain["description"]], ["get_faq_entry", "Does it."]);
    let named = declared!(name = "faq", title = "Questions", description = "Answers.");
    assert_eq!([&named["name"], &named["title"], &named["description"]], ["faq", "Questions", "Answers."]);

    /// One line,
    ///   and the next.
    ///
    /// A paragraph.
    #[derive(Debug, Tool)]
    #[webmcp(read_only)]
    #[doc(alias = "ignored")]
    struct Documented {
        /**
         * A block
         * comment.
         */
        zip_code: u8,
        /// Replaced.
        #[webmcp(label = "Kind", help = "Which *kind*.")]
        r#type: u8,
    }
    assert_eq!(entry::<Documented>()["description"], "One line, and the next. A paragraph.");
    let fields = properties::<Documented>();
    assert_eq!(
        [&fields["zip_code"]["title"], &fields["zip_code"]["description"]],
        ["Zip code", "A block comment."]
    );
    assert_eq!([&fields["type"]["title"], &fields["type"]["description"]], ["Kind", "Which *kind*."]);
}

#[test]
fn one_word_sets_the_risk() {
    let risk = |tool: Value| json!([tool["method"], tool["confirm"] == true, tool["annotations"]]);
    assert_eq!(risk(declared!(read_only)), json!(["GET", false, { "readOnlyHint": true }]));
    assert_eq!(risk(declared!(read_only, post)), json!(["POST", false, { "readOnlyHint": true }]));
    assert_eq!(risk(declared!()), json!(["POST", true, { "readOnlyHint": false }]));
    assert_eq!(risk(declared!(autosubmit)), json!(["POST", false, { "readOnlyHint": false }]));
    assert_eq!(
        risk(declared!(consequential, untrusted_output)),
        json!(["POST", true, { "readOnlyHint": false, "consequentialHint": true, "untrustedContentHint": true }])
    );
}

#[test]
fn each_flag_sets_only_itself() {
    /// Highlights.
    #[webmcp_tool(script)]
    struct Highlight;

    let flags = |tool: Value| ["wait", "native", "unlisted", "script"].map(|flag| tool[flag] == true);
    assert_eq!(flags(declared!()), [false, false, false, false]);
    assert_eq!(flags(declared!(wait)), [true, false, false, false]);
    assert_eq!(flags(declared!(native)), [false, true, false, false]);
    assert_eq!(flags(declared!(unlisted)), [false, false, true, false]);
    assert_eq!(
        flags(entry_in(ToolRouter::new().script_tool::<Highlight>("/run"))),
        [false, false, false, true]
    );
    assert_eq!(declared!(phrase = "delete it")["phrase"], "delete it");
}

#[test]
fn annotations_examples_and_output() {
    let tool = declared!(
        output = std::collections::BTreeMap<String, bool>,
        annotations("x-text" = "a \"b\"\n</script>", "x-int" = -0x10, "x-float" = 1., idempotentHint = true),
        example(prompt = "Do it"),
        example(prompt = "Again", arguments = r#"{ }"#),
    );
    assert_eq!(
        tool["annotations"],
        json!({ "readOnlyHint": false, "x-text": "a \"b\"\n</script>", "x-int": -16, "x-float": 1, "idempotentHint": true })
    );
    assert_eq!(
        tool["examples"],
        json!([{ "prompt": "Do it", "arguments": {} }, { "prompt": "Again", "arguments": {} }])
    );
    assert_eq!(
        tool["outputSchema"]["properties"]["data"]["additionalProperties"],
        json!({ "type": "boolean" })
    );
}

#[tokio::test]
async fn view_submit_and_json_ld_data() {
    /// Counts.
    #[webmcp_tool(read_only, output = u32, json_ld_data, submit = "Count them", view = view)]
    struct Count;

    fn view(form: Form<'_, Count>) -> Markup {
        html! { aside { (form) } }
    }
    async fn count(page: Page<Count>, _: Input<Count>) -> Reply<Count> {
        Reply::new("Counted.").data(&4711).page(html! { (DOCTYPE) body { (page.form::<Count>()) } })
    }

    let mut client = Client::new(ToolRouter::new().tool("/count", count).build().unwrap());
    client.open("/count?go").await;
    assert_eq!(client.text("aside form button"), "Count them");
    assert!(client.html().contains(r#""data":4711"#), "{}", client.html());
}

#[tokio::test]
async fn bounds_are_literals_or_constants() {
    const LAST: jiff::civil::Date = jiff::civil::date(2027, 12, 31);

    /// Bounded.
    #[webmcp_tool(autosubmit)]
    #[derive(Debug)]
    struct Bounded {
        #[webmcp(length(min = 2, max = Self::LONGEST), pattern = r"[a-z\-]+")]
        text: String,
        #[webmcp(range(min = -3_000_000_000, max = i32::MAX))]
        wide: i64,
        #[webmcp(range(min = -0.5, max = 1e3), step = 0.25)]
        decimal: f64,
        #[webmcp(range(min = "2027-01-01", max = LAST))]
        day: jiff::civil::Date,
        #[webmcp(range(min = "2027-01-01T09:00:00"))]
        moment: jiff::civil::DateTime,
        #[webmcp(items(min = 1, max = 2 * 2))]
        list: Vec<u8>,
        #[webmcp(ticked)]
        terms: bool,
    }
    impl Bounded {
        const LONGEST: usize = 8;
    }

    assert_has(
        &open(routes::<Bounded>()).await,
        &[
            r"[name=text][minlength='2'][pattern='[a-z\\-]+']",
            "[name=day][min='2027-01-01'][max='2027-12-31']",
            "[name=moment][min='2027-01-01T09:00']",
            "[name=terms][type=checkbox][required]",
        ],
    );
    let fields = properties::<Bounded>();
    let (wide, list) = (&fields["wide"], &fields["list"]);
    assert_eq!([&wide["minimum"], &wide["maximum"]], [-3_000_000_000_i64, 2_147_483_647]);
    assert_eq!(
        ["minimum", "maximum", "x-multipleOf"].map(|key| &fields["decimal"][key]),
        [-0.5, 1000.0, 0.25]
    );
    assert_eq!([&list["minItems"], &list["maxItems"]], [1, 4]);
}

#[tokio::test]
async fn widgets_and_the_fields_that_agents_never_see() {
    /// Shown.
    #[webmcp_tool]
    #[derive(Debug)]
    struct Shown {
        #[webmcp(widget = "textarea", placeholder = "Anything else?")]
        notes: String,
        #[webmcp(widget = "search", autocomplete = "cc-name")]
        holder: String,
        #[webmcp(widget = "color")]
        colour: String,
        #[webmcp(widget = "number")]
        number: u8,
        #[webmcp(widget = "range", range(min = 1, max = 5))]
        stars: u8,
        #[webmcp(widget = "select")]
        select: Seating,
        #[webmcp(widget = "radios", choices)]
        radios: String,
        #[webmcp(widget = "checkboxes")]
        boxes: Vec<Seating>,
        #[webmcp(fixed)]
        id: u8,
        #[webmcp(human_only)]
        pin: String,
        #[webmcp(widget = "password")]
        password: String,
        #[webmcp(autocomplete = "section-a CC-Exp-Month")]
        month: u8,
        #[webmcp(accept = ".pdf, image/*", max_size = 4)]
        file: Option<Upload>,
    }
    async fn load() -> Setup<Shown> {
        Setup::new().choices("radios", ["a"]).fixed("id", 7_u8)
    }

    let client = open(routes::<Shown>().loader(load)).await;
    assert_has(
        &client,
        &[
            "textarea[name=notes][placeholder='Anything else?']",
            "[name=holder][type=search][autocomplete=cc-name]",
            "[name=colour][type=color]",
            "[name=number][type=number]",
            "[name=stars][type=range]",
            "select[name=select]",
            "[name=radios][type=radio][value=a]",
            "[name=boxes][type=checkbox][value=indoor]",
            "[name=pin]",
            "[name=password][type=password]",
            "[name=file][type=file][accept='.pdf, image/*']",
        ],
    );
    let schema = client.schema("shown");
    let mut arguments: Vec<_> = schema["properties"].as_object().unwrap().keys().collect();
    arguments.sort();
    assert_eq!(arguments, ["boxes", "colour", "holder", "notes", "number", "radios", "select", "stars"]);
    assert!(routes::<Shown>().build().is_err(), "`choices` and `fixed` need a loader");
}

#[derive(Debug, PartialEq, Choice)]
enum Seating {
    Indoor,
    /// Heated in winter.
    #[webmcp(label = "Outside")]
    RoofTerrace,
    /// Replaced.
    #[webmcp(help = "Members only.")]
    VIPRoom,
    #[serde(rename = "counter")]
    Bar,
    #[serde(skip)]
    Kitchen,
    #[serde(skip_deserializing)]
    ByTV,
}

#[test]
fn choices_have_values_labels_and_help() {
    assert_eq!(Choice::from(Seating::Bar), Choice::new("counter", "Bar"));
    assert_eq!(
        Choice::from(Seating::RoofTerrace),
        Choice::new("roof_terrace", "Outside").help("Heated in winter.")
    );
    assert_eq!(Choice::from(Seating::VIPRoom), Choice::new("vip_room", "VIP room").help("Members only."));
    assert_eq!(Choice::from(Seating::ByTV), Choice::new("by_tv", "By TV"));
    assert_eq!(Seating::parse("counter"), Ok(Seating::Bar));
    assert!(Seating::parse(&Seating::Kitchen.format()).is_err());

    /// Seats.
    #[webmcp_tool]
    #[derive(Debug)]
    struct Seat {
        seating: Seating,
    }
    assert_eq!(
        properties::<Seat>()["seating"]["enum"],
        json!(["indoor", "roof_terrace", "vip_room", "counter"])
    );
}

#[test]
fn every_renaming_rule_agrees_with_serde() {
    macro_rules! fields {
        ($($rule:literal)*) => {$({
            /// Renamed.
            #[webmcp_tool]
            #[derive(Debug, Default, serde::Serialize)]
            #[serde(rename_all = $rule)]
            struct Renamed { zip_code: u8, line_2: u8, r#in: u8 }

            let keys = |object: Value| object.as_object().unwrap().keys().cloned().collect::<Vec<_>>();
            assert_eq!(keys(properties::<Renamed>()), keys(json!(Renamed::default())), $rule);
        })*};
    }
    macro_rules! variants {
        ($($rule:literal)*) => {$({
            #[derive(Choice, serde::Serialize)]
            #[serde(rename_all = $rule)]
            enum Renamed { HighChair, VIPRoom, Mp3, A }

            for variant in [Renamed::HighChair, Renamed::VIPRoom, Renamed::Mp3, Renamed::A] {
                assert_eq!(json!(variant), variant.format(), $rule);
            }
        })*};
    }
    fields!("lowercase" "UPPERCASE" "PascalCase" "camelCase" "snake_case" "SCREAMING_SNAKE_CASE");
    variants!("lowercase" "UPPERCASE" "PascalCase" "camelCase" "snake_case" "SCREAMING_SNAKE_CASE");
    variants!("kebab-case" "SCREAMING-KEBAB-CASE");
}

#[tokio::test]
async fn only_the_reading_side_of_serde_counts() {
    /// Has serde's derives too.
    #[derive(Debug, serde::Deserialize)]
    #[webmcp_tool(autosubmit)]
    #[derive(serde::Serialize)]
    #[serde(
        rename = "Other",
        rename_all(serialize = "kebab-case", deserialize = "camelCase"),
        deny_unknown_fields
    )]
    struct Sides {
        #[serde(rename(serialize = "out"), skip_serializing_if = "String::is_empty")]
        first_name: String,
        #[serde(rename(serialize = "out2", deserialize = "surname"), skip_serializing)]
        last_name: String,
    }
    assert_eq!(Sides::NAME, "sides");
    let arguments = json!({ "firstName": "a", "surname": "b" });
    assert_gives::<Sides>(arguments.clone(), serde_json::from_value(arguments).unwrap()).await;
}

#[tokio::test]
async fn defaults_skips_and_flattening_agree_with_serde() {
    #[derive(Debug, Fields, serde::Deserialize)]
    #[serde(default = "Paging::first")]
    struct Paging {
        page: u8,
        #[serde(default)]
        offset: u8,
        #[serde(skip_deserializing)]
        limit: u8,
    }
    impl Paging {
        fn first() -> Self {
            Self { page: 1, offset: 2, limit: 20 }
        }
    }
    fn three() -> u8 {
        3
    }

    /// Lists.
    #[webmcp_tool(read_only)]
    #[derive(Debug, serde::Deserialize)]
    struct List {
        #[serde(skip)]
        elapsed: std::time::Duration,
        #[serde(flatten)]
        paging: Paging,
        #[serde(default = "three")]
        columns: u8,
        #[serde(skip, default = "three")]
        version: u8,
    }

    for arguments in [json!({}), json!({ "page": 5, "offset": 6, "columns": 7 })] {
        let expected: List = serde_json::from_value(arguments.clone()).unwrap();
        assert_eq!((expected.elapsed.as_secs(), expected.paging.limit, expected.version), (0, 20, 3));
        assert_gives(arguments, expected).await;
    }
    let fields = properties::<List>();
    assert_eq!(fields.as_object().unwrap().len(), 3);
    assert_eq!(["page", "offset", "columns"].map(|name| &fields[name]["default"]), [1, 0, 3]);
}

#[tokio::test]
async fn a_check_runs_when_its_inputs_are_valid() {
    /// Checked.
    #[webmcp_tool(autosubmit, check = not_full, check = open_today)]
    #[derive(Debug)]
    #[serde(rename_all = "camelCase")]
    struct Checked {
        #[webmcp(check = above(low_end), check = even, check = small)]
        high_end: u8,
        #[webmcp(check = even)]
        low_end: u8,
        #[webmcp(check = not_admin)]
        name: String,
    }
    type Verdict = Result<(), &'static str>;
    fn even(number: &u8) -> Verdict {
        number.is_multiple_of(2).then_some(()).ok_or("is odd")
    }
    fn small(number: &u8) -> Verdict {
        (*number < 100).then_some(()).ok_or("is large")
    }
    fn above(high: &u8, low: &u8) -> Verdict {
        (high > low).then_some(()).ok_or("is low")
    }
    fn not_admin(name: &str) -> Result<(), String> {
        if name == "admin" { Err(format!("cannot be {name}")) } else { Ok(()) }
    }
    fn not_full(input: &Checked) -> Result<(), FieldError> {
        if input.name == "full" { Err(FieldError::new("full", "is full").at("lowEnd")) } else { Ok(()) }
    }
    fn open_today(input: &Checked) -> Verdict {
        (input.name != "full").then_some(()).ok_or("closed")
    }

    let call =
        |high: u8, low: u8, name| errors::<Checked>(json!({ "highEnd": high, "lowEnd": low, "name": name }));
    assert_eq!(call(101, 2, "admin").await, ["highEnd: is odd", "name: cannot be admin"]);
    assert_eq!(call(102, 104, "full").await, ["highEnd: is large"]);
    assert_eq!(call(2, 5, "a").await, ["lowEnd: is odd"]);
    assert_eq!(call(2, 4, "admin").await, ["name: cannot be admin", "highEnd: is low"]);
    assert_eq!(call(2, 4, "full").await, ["highEnd: is low", "lowEnd: is full", "closed"]);
    let arguments = json!({ "highEnd": 4, "lowEnd": 2, "name": "a" });
    assert_gives(arguments, Checked { high_end: 4, low_end: 2, name: "a".into() }).await;
}

#[tokio::test]
async fn checks_of_groups_report_at_the_group() {
    #[derive(Debug, Fields)]
    #[webmcp(check = ordered)]
    struct Span {
        from: u8,
        to: u8,
    }
    fn ordered(span: &Span) -> Result<(), FieldError> {
        if span.from <= span.to { Ok(()) } else { Err(FieldError::from("is early").at("to")) }
    }
    fn short(span: &Span) -> Result<(), &'static str> {
        if span.to - span.from < 5 { Ok(()) } else { Err("is long") }
    }

    /// Spans.
    #[webmcp_tool(autosubmit)]
    #[derive(Debug)]
    struct Spans {
        rows: Vec<Span>,
        #[serde(flatten)]
        #[webmcp(check = short)]
        flat: Span,
    }
    let arguments = json!({ "rows": [{ "from": 1, "to": 2 }, { "from": 2, "to": 1 }], "from": 1, "to": 9 });
    assert_eq!(errors::<Spans>(arguments).await, ["rows[1].to: is early", "is long"]);
}
