//! Uses nothing of maud's but what the library re-exports.

use askama::Template;
use axum::response::Html;
use minijinja::value::Serde;
use serde_json::json;
use webmcp_axum::prelude::*;
use webmcp_axum::{Form, Layout, Markup, Status};

use super::{attribute, get, open, text};

#[derive(Choice)]
enum Plan {
    Free,
    Paid,
}

#[derive(Fields)]
struct Address {
    street: String,
}

#[derive(Fields)]
struct Member {
    /// As in the passport.
    #[webmcp(length(min = 2))]
    name: String,
    #[webmcp(widget = "radios")]
    plan: Plan,
    home: Address,
    note: Option<String>,
}

/// Join.
#[webmcp_tool(name = "join", view = with_askama)]
struct AskamaJoin {
    #[serde(flatten)]
    member: Member,
}

/// Join.
#[webmcp_tool(name = "join", view = with_minijinja)]
struct JinjaJoin {
    #[serde(flatten)]
    member: Member,
}

#[derive(Template)]
#[template(
    ext = "html",
    source = r#"{% let name = fields.get("name") %}{% let plan = fields.get("plan") %}
        <div class="name" title="{{ name.value() }}">
          {{ name.label()|safe }}{{ name.control()|safe }}{{ name.help()|safe }}{{ name.errors()|safe }}
        </div>
        {% for option in plan.options() %}<p>{{ option.control()|safe }}{{ option.label()|safe }}</p>{% endfor %}
        {{ fields.get("home.street")|safe }}{{ fields.submit()|safe }}"#
)]
struct JoinForm<'a> {
    fields: &'a Layout<'a>,
}

fn with_askama(form: Form<'_, AskamaJoin>) -> Markup {
    form.template(|fields| JoinForm { fields }.render()).unwrap()
}

const JINJA: &str = r#"{% set name = fields.name %}
    <div class="name" title="{{ name.value }}">
      {{ name.label|safe }}{{ name.control|safe }}{{ name.help|safe }}{{ name.errors|safe }}
    </div>
    {% for option in fields.plan.options %}<p>{{ option.control|safe }}{{ option.label|safe }}</p>{% endfor %}
    {{ fields.home.fields.street.html|safe }}{{ submit|safe }}"#;

fn jinja(source: &str, fields: &Layout<'_>) -> Result<String, minijinja::Error> {
    let context = minijinja::context! { fields => Serde(fields), submit => Serde(fields.submit()) };
    minijinja::Environment::new().render_named_str("form.html", source, context)
}

fn with_minijinja(form: Form<'_, JinjaJoin>) -> Markup {
    form.template(|fields| jinja(JINJA, fields)).unwrap()
}

fn routes<T: webmcp_axum::Tool>() -> ToolRouter {
    let home = |page: Page<T>| async move {
        Html(format!("<!doctype html>{}<body>{}</body>", page.script().into_string(), page.form::<T>()))
    };
    ToolRouter::new().page("/", home).tool("/", |_: Input<T>| async { Reply::<T>::new("Joined.") })
}

#[tokio::test]
async fn both_engines_place_labels_controls_and_errors() {
    for routes in [routes::<AskamaJoin>(), routes::<JinjaJoin>()] {
        let mut client = open(&routes.build().unwrap(), "/").await;
        assert_eq!(client.text(".name"), "NameAs in the passport.");
        assert_eq!(client.text("p > [for=join-plan-1]"), "Paid");
        assert_eq!(client.schema("join")["properties"].get("note"), None, "the template leaves it out");

        let values = json!({ "name": "\"", "plan": "paid", "home": { "street": "<b>" } });
        client.form("join").fill(values).submit().await.error("name");
        assert!(client.text(".name .webmcp-error").contains("at least 2"));
        assert!(client.text(".webmcp-summary").contains("Name:"));
        let html = client.html();
        assert_eq!(attribute(&html, ".name", "title").unwrap(), "\"");
        assert_eq!(attribute(&html, "[name='home.street']", "value").unwrap(), "<b>");
        assert_eq!(attribute(&html, "[checked]", "value").unwrap(), "paid");

        assert_eq!(client.call("join", json!({ "name": "Ada" })).await.status(), Status::AwaitingUser);
        assert_eq!(client.confirm("join").await.status(), Status::Ok);
    }
}

#[tokio::test]
async fn a_templates_error_is_returned_and_a_missing_field_is_a_mistake() {
    let page = |source| {
        move |page: Page<JinjaJoin>| async move {
            let form = page.form::<JinjaJoin>().template(|fields| jinja(source, fields));
            form.map_or_else(|error| format!("{:?}", error.kind()), Markup::into_string)
        }
    };
    let routes =
        routes::<JinjaJoin>().page("/broken", page("{% if")).page("/short", page("{{ submit|safe }}"));
    let app = routes.build().unwrap();
    assert_eq!(text(get(&app, "/broken").await).await, "SyntaxError");
    assert_eq!(get(&app, "/short").await.status(), 500);
}
