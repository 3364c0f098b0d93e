//! Seeded text that tries to break out of each place where it is written, read back with real parsers.

use axum::extract::{Request, State};
use axum::middleware::map_request_with_state;
use maud::html;
use rand::prelude::*;
use scraper::{Html, Selector};
use serde_json::{Value, json};
use webmcp_axum::Visit;
use webmcp_axum::prelude::*;

use crate::fixture::document;
use crate::http::{agent, form, get};

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "</script>", "<script>", "<img src=x onerror=alert(1)>", "<!--", "-->", "--!>", "</textarea>", "</template>", "</body>",
    "]]>", "\"", "'", "`", "\\", "&", "&amp;", "&#39;", "\\u003c", "\u{2028}", "\n", "\t", " ", ";", ",", "%", "%41", "+", "=",
    "?", "#", "/", "//", "..", "{min}", "${x}", "é", "😀", "\nSet-Cookie: a=1", " name=\"x\"", "<script data-webmcp-answer>{}</script>",
];

/// Say something.
#[webmcp_tool(output = String, json_ld_data)]
struct Say {
    line: String,
    #[webmcp(widget = "textarea")]
    lines: String,
    #[webmcp(choices, widget = "radios")]
    choice: String,
    refuse: bool,
}

fn setup(text: &str) -> Setup<Say> {
    Setup::new().choices("choice", [Choice::new(text, text.to_owned()).help(text.to_owned())])
}

fn app(text: &str) -> axum::Router {
    let page = async |page: Page<Say>, State(text): State<String>| {
        page.describe(&text).state(&text);
        let form = page.form::<Say>().param("id", &text).row("row", &text, &text).hidden("own", &text);
        document(&page, html! { (form.setup(setup(&text)).attr("data-text", &text)) })
    };
    let say = async |input: Input<Say>| match input.refuse {
        true => Reply::<Say>::invalid(FieldError::new("no", "{text}").with("text", &input.line).at("line")),
        false => Reply::new(&input.line).data(&input.lines).redirect(format!("/?{}", input.line)),
    };
    let loader = async |State(text): State<String>| setup(&text);
    let visit =
        map_request_with_state(text.to_owned(), async |State(text): State<String>, mut request: Request| {
            Visit::of(&mut request).nonce(&text).header("x-text", &text);
            request
        });
    let router = ToolRouter::new().page("/", page).tool("/say/{id}", say).loader(loader).layer(visit);
    router.build().unwrap().with_state(text.to_owned())
}

struct Parsed(Html);

impl Parsed {
    fn new(html: &str) -> Self {
        let parsed = Self(Html::parse_document(html));
        assert_eq!((parsed.count("img"), parsed.count("script:not([type])")), (0, 0), "{html}");
        parsed
    }

    fn count(&self, selector: &str) -> usize {
        self.0.select(&Selector::parse(selector).unwrap()).count()
    }

    /// An attribute of the first match, or its text if `attribute` is empty.
    #[track_caller]
    fn read(&self, selector: &str, attribute: &str) -> String {
        let element = self.0.select(&Selector::parse(selector).unwrap()).next().expect(selector);
        if attribute.is_empty() { element.text().collect() } else { element.attr(attribute).unwrap().into() }
    }

    #[track_caller]
    fn json(&self, selector: &str, attribute: &str) -> Value {
        serde_json::from_str(&self.read(selector, attribute)).unwrap()
    }
}

async fn round_trip(text: &str) {
    let (app, base) = (app(text), url::Url::parse("https://site.example/").unwrap());
    let page = Parsed::new(&get(&app, "/").send().await.text);
    for (selector, attribute) in
        [("form", "data-text"), ("[name=own]", "value"), ("[name=choice]", "value"), ("script", "nonce")]
    {
        assert_eq!(page.read(selector, attribute), text);
    }
    assert_eq!([page.read(".webmcp-choice label", ""), page.read(".webmcp-choice p", "")], [text, text]);
    let (marker, facts) =
        (page.json("[data-webmcp]", "data-webmcp"), page.json("[data-webmcp-page]", "data-webmcp-page"));
    let choices = &marker["tool"]["inputSchema"]["properties"]["choice"]["enum"];
    for value in [
        &marker["row"]["label"],
        &choices[0],
        &facts["description"],
        &facts["state"],
        &facts["headers"]["x-text"],
    ] {
        assert_eq!(value, text);
    }
    let action = base.join(&page.read("form", "action")).unwrap();
    let segments: Vec<_> = action
        .path_segments()
        .unwrap()
        .map(|part| percent_encoding::percent_decode_str(part).decode_utf8_lossy())
        .collect();
    assert_eq!((action.origin(), segments), (base.origin(), vec!["say".into(), text.into()]));

    let echo = page.read("[name=_form]", "value");
    let post = |refuse| {
        let pairs = [("line", text), ("lines", text), ("choice", text), ("refuse", refuse), ("_form", &echo)];
        form(&app, action.path(), &serde_urlencoded::to_string(pairs).unwrap()).send()
    };
    let again = Parsed::new(&post("true").await.text);
    let line = again.read("[name=line]", if text.contains('\n') { "" } else { "value" });
    assert_eq!(
        [
            line,
            again.read("[name=lines]", ""),
            again.read(".webmcp-error", ""),
            again.read("[name=own]", "value")
        ],
        [text; 4]
    );
    assert_eq!(again.json("[data-webmcp-outcome]", "")["errors"][0]["message"], text);

    let redirect = post("false").await;
    assert_eq!(base.join(redirect.header("location")).unwrap().origin(), base.origin());
    assert_eq!(redirect.headers.get_all("set-cookie").iter().count(), 1);
    let cookie = cookie::Cookie::parse(redirect.header("set-cookie")).unwrap().stripped().to_string();
    let destination = base.join(redirect.header("location")).unwrap();
    let destination = &destination[url::Position::BeforePath..url::Position::AfterQuery];
    let outcome = Parsed::new(&get(&app, destination).header("cookie", &cookie).send().await.text)
        .json("[data-webmcp-outcome]", "");
    assert_eq!([&outcome["text"], &outcome["data"]], [text, text]);

    let answer =
        agent(&app, &marker, "", json!({ "line": text, "lines": text, "choice": text })).send().await;
    let answer = Parsed::new(&answer.text).json("[data-webmcp-answer]", "");
    assert_eq!([&answer["result"]["structuredContent"]["data"], &answer["values"][0][1]], [text, text]);
}

#[tokio::test]
async fn text_stays_text_everywhere() {
    let mut random = StdRng::seed_from_u64(6);
    for piece in PIECES {
        round_trip(&format!("a{piece}z")).await;
    }
    for _ in 0..40 {
        let text: String =
            (0..random.random_range(2..9)).map(|_| *PIECES.choose(&mut random).unwrap()).collect();
        round_trip(&format!("{}z", text.trim_start())).await;
    }
}
