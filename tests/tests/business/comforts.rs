use axum::middleware::map_request;
use webmcp_axum::prelude::*;
use webmcp_axum::{Locale, Theme, Visit};

use super::*;

#[derive(Fields)]
struct Address {
    street: String,
}

/// Change the profile.
#[webmcp_tool]
struct Profile {
    name: String,
    nickname: Option<String>,
    news: bool,
    #[serde(default)]
    seats: u8,
    home: Address,
    work: Option<Address>,
}

async fn save(input: Input<Profile>) -> Reply<Profile> {
    Reply::new(format!("Saved {}.", input.name)).redirect("/saved")
}

fn routes() -> ToolRouter {
    ToolRouter::new().page("/", form_page::<Profile>).tool("/", save)
}

#[tokio::test]
async fn a_theme_can_mark_required_and_optional_fields() {
    let german = async |mut request: Request| {
        Visit::of(&mut request)
            .locale(Locale::new("de", |text| (text == "(optional)").then(|| "(freiwillig)".into())));
        request
    };
    let theme = Theme::new().required_mark("*").optional_mark("(optional)");
    let app = routes().layer(map_request(german)).build_with(Settings::new().theme(theme)).unwrap();
    let client = open(&app, "/").await;
    let labels = ["name", "nickname", "news", "seats", "home.street", "work.street"]
        .map(|name| client.text(&format!("[for='profile-{name}']")));
    assert_eq!(labels, ["Name *", "Nickname (freiwillig)", "News", "Seats", "Street *", "Street"]);
    let legends = ["home", "work"].map(|name| client.text(&format!("#profile-{name} > legend")));
    assert_eq!(legends, ["Home", "Work (freiwillig)"]);
    assert_eq!(client.schema("profile")["properties"]["nickname"].get("title"), None);

    assert!(!open(&routes().build().unwrap(), "/").await.html().contains("webmcp-mark"));
}

#[tokio::test]
async fn attributes_can_be_conditional_and_a_part_can_be_kept() {
    let home = async |page: Page<Profile>| {
        let form = page.form::<Profile>().attr("novalidate", false).attr("data-turbo", false);
        form.maybe_attr("hx-post", None::<&str>).layout(|fields| {
            let name = fields.get("name").control().attr("disabled", false).attr("required", false);
            let nickname = fields.get("nickname").control().attr("disabled", true);
            html! { (name.maybe_attr("size", Some(4))) (nickname.maybe_attr("size", None::<u8>)) (fields.rest()) }
        })
    };
    let html = text(get(&routes().page("/own", home).build().unwrap(), "/own").await).await;
    for (selector, name, value) in [
        ("form", "novalidate", None),
        ("form", "data-turbo", Some("false")),
        ("form", "hx-post", None),
        ("[name=name]", "disabled", None),
        ("[name=name]", "required", None),
        ("[name=name]", "size", Some("4")),
        ("[name=nickname]", "disabled", Some("true")),
        ("[name=nickname]", "size", None),
    ] {
        assert_eq!(attribute(&html, selector, name).as_deref(), value, "{name} of {selector}");
    }
}

#[tokio::test]
async fn a_setup_takes_borrowed_text() {
    let load = async || {
        let street = String::from("Main Street");
        Setup::<Profile>::new()
            .value("name", "Ada")
            .value("nickname", Some("A"))
            .value("home.street", &street)
    };
    let html = open(&routes().loader(load).build().unwrap(), "/").await.html();
    let values = ["name", "nickname", "home.street"]
        .map(|name| attribute(&html, &format!("[name='{name}']"), "value").unwrap());
    assert_eq!(values, ["Ada", "A", "Main Street"]);
}

#[tokio::test]
async fn the_page_after_a_redirect_has_the_replys_sentence_once() {
    let saved = async |page: Page| html! { p { (page.notice().unwrap_or("Nothing new.")) } };
    let values = serde_json::json!({ "name": "<Ådå>", "home": { "street": "Main Street" } });
    let as_page = routes().page("/saved", saved);
    let as_plain_route = routes().route("/saved", axum::routing::get(saved));
    for app in [as_page, as_plain_route].map(|routes| routes.build().unwrap()) {
        let (mut person, mut agent) = (open(&app, "/").await, open(&app, "/").await);
        person.form("profile").fill(&values).submit().await;
        agent.call("profile", &values).await;
        agent.confirm("profile").await;
        assert!(!agent.html().contains("data-webmcp-outcome"), "the runtime has the outcome already");
        for mut client in [person, agent] {
            assert_eq!(client.text("p"), "Saved <Ådå>.");
            client.open("/saved").await;
            assert_eq!(client.text("p"), "Nothing new.");
        }
    }
}

#[tokio::test]
async fn a_page_that_requires_a_tool_answers_with_its_loaders_refusal() {
    use axum::extract::RawQuery;
    use axum::http::StatusCode;
    use axum::response::{IntoResponse, Redirect};

    let load = async |RawQuery(query): RawQuery| match query.as_deref() {
        Some("started") => Ok(Setup::<Profile>::new()),
        Some("banned") => Err((StatusCode::FORBIDDEN, "Not for you.").into_response()),
        _ => Err(Redirect::to("/").into_response()),
    };
    let step = async |page: Page<Profile>| {
        page.require::<Profile>().map(|()| document(&page, html! { (page.form::<Profile>()) }))
    };
    let app = routes().page("/step", step).loader(load).build().unwrap();
    assert_eq!(open(&app, "/step?started").await.tools(), ["profile"]);
    assert_eq!(text(get(&app, "/step?banned").await).await, "Not for you.");
    let sent_back = open(&app, "/step").await;
    assert_eq!((sent_back.url(), sent_back.tools().len()), ("/", 0));
}

/// File a claim.
#[webmcp_tool]
struct Claim {
    #[webmcp(pattern = r"[A-Z]{2}\d{3}", explain = "must look like AB123")]
    policy: String,
    #[webmcp(accept = ".pdf, application/PDF, image/jpeg, image/svg+xml, text/plain, video/*")]
    scan: Option<Upload>,
    #[webmcp(accept = "image/*", explain = "must be a photo")]
    photo: Option<Upload>,
}

#[tokio::test]
async fn patterns_and_file_types_are_explained_in_words() {
    let german = async |mut request: Request| {
        let lookup = |text: &str| (text == "must look like AB123").then(|| "muss wie AB123 aussehen".into());
        Visit::of(&mut request).locale(Locale::new("de", lookup));
        request
    };
    let routes = ToolRouter::new().page("/", form_page::<Claim>).tool("/", async |_: Input<Claim>| ());
    let mut client = open(&routes.layer(map_request(german)).build().unwrap(), "/").await;
    let words = "muss wie AB123 aussehen";
    assert_eq!(attribute(&client.html(), "[name=policy]", "title").unwrap(), words);
    assert_eq!(client.schema("claim")["properties"]["policy"]["description"], format!("Policy {words}."));

    let file = || Upload::new("a.zip", "application/zip", "PK");
    let form = client.form("claim").fill(serde_json::json!({ "policy": "1" }));
    let answer = form.attach("scan", file()).attach("photo", file()).submit().await;
    let messages: Vec<_> = answer.errors().iter().map(FieldError::message).collect();
    assert_eq!(messages, [words, "must be a file of type PDF, JPEG, SVG, TXT, video", "must be a photo"]);
}

#[tokio::test]
async fn a_form_is_blank_after_its_stored_draft_was_sent() {
    /// Send a comment.
    #[webmcp_tool]
    struct Comment {
        text: String,
    }
    let send = async |page: Page<Comment>, _: Input<Comment>| {
        Reply::<Comment>::new("Sent.")
            .page(document(&page, html! { (page.form::<Comment>().setup(Setup::new())) }))
    };
    let routes = ToolRouter::new().page("/", form_page::<Comment>).tool("/", send);
    let app = routes.loader(async || Setup::<Comment>::new().value("text", "Draft")).build().unwrap();
    let mut client = open(&app, "/").await;
    assert_eq!(attribute(&client.html(), "[name=text]", "value").unwrap(), "Draft");
    client.form("comment").submit().await;
    assert_eq!(attribute(&client.html(), "[name=text]", "value").unwrap(), "");
}
