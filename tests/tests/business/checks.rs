use std::sync::{Arc, Mutex};

use axum::extract::State;
use axum::http::StatusCode;
use axum::middleware::map_request;
use serde_json::json;
use webmcp_axum::prelude::*;
use webmcp_axum::{Candidate, Errors, Locale, Status, Visit};

use super::*;

/// Open an account.
#[webmcp_tool]
struct Register {
    #[webmcp(length(min = 2))]
    name: String,
    #[webmcp(range(min = 18))]
    age: Option<u8>,
    tags: Vec<String>,
    #[webmcp(widget = "password")]
    password: String,
}

type Names = Arc<Mutex<Vec<String>>>;

async fn is_free(State(names): State<Names>, register: Candidate<Register>) -> Result<Errors, StatusCode> {
    match register.get::<String>("name") {
        Some(name) if name == "broken" => Err(StatusCode::INTERNAL_SERVER_ERROR),
        Some(name) if names.lock().unwrap().contains(&name) => {
            Ok(FieldError::new("taken", "is taken").at("name").into())
        }
        _ => Ok(Errors::new()),
    }
}

async fn is_strong(register: Candidate<Register>) -> Errors {
    let weak = register.get::<String>("password").filter(|password| password == "123");
    weak.map(|_| FieldError::new("weak", "is too common").at("password")).into_iter().collect()
}

async fn register(State(names): State<Names>, input: Input<Register>) -> Reply<Register> {
    names.lock().unwrap().push(input.into_inner().name);
    Reply::new("Registered.")
}

fn routes() -> (ToolRouter, Names) {
    let names = Arc::new(Mutex::new(vec!["Ada".to_owned(), "A".to_owned()]));
    let routes = ToolRouter::new().page("/", form_page::<Register>).tool("/", register).check(is_free);
    (ToolRouter::new().merge(routes.with_state(names.clone())).check(is_strong), names)
}

fn codes(answer: &webmcp_axum::testing::Answer) -> Vec<&str> {
    answer.errors().iter().map(FieldError::code).collect()
}

#[tokio::test]
async fn a_person_sees_every_checks_errors_with_the_others() {
    let mut client = open(&routes().0.build().unwrap(), "/").await;
    let values = json!({ "name": " Ada ", "age": 3, "password": "123" });
    assert_eq!(codes(&client.form("register").fill(values).submit().await), ["range", "taken", "weak"]);
    assert_eq!(client.text("#register-name-error"), "is taken");
    // A field that breaks its own rule is not given to the check.
    let values = json!({ "name": "A", "age": null, "password": "long enough" });
    assert_eq!(codes(&client.form("register").fill(values).submit().await), ["length"]);
}

#[tokio::test]
async fn an_agent_is_refused_before_the_visitor_is_asked_and_again_if_things_change() {
    let (routes, names) = routes();
    let mut client = open(&routes.build().unwrap(), "/").await;
    assert_eq!(codes(&client.call("register", json!({ "name": "Ada" })).await), ["taken"]);
    assert_eq!(client.call("register", json!({ "name": "Bo" })).await.status(), Status::AwaitingUser);
    names.lock().unwrap().push("Bo".into());
    let answer = client.form("register").fill(json!({ "password": "long enough" })).submit().await;
    assert_eq!(codes(&answer), ["taken"]);
}

#[tokio::test]
async fn a_repeat_gets_its_first_answer_although_the_check_would_refuse_it() {
    let (routes, names) = routes();
    let app = routes.build().unwrap();
    for _ in 0..2 {
        let body = "name=Bo&password=secret&_id=0123456789abcdef0123456789abcdef";
        assert_eq!(post(&app, "/", body).await.status(), 200);
    }
    assert_eq!(*names.lock().unwrap(), ["Ada", "A", "Bo"]);
}

#[tokio::test]
async fn a_check_that_breaks_keeps_the_handler_from_running() {
    let (routes, names) = routes();
    let app = routes.build().unwrap();
    assert_eq!(post(&app, "/", "name=broken&password=secret").await.status(), 500);
    assert_eq!(
        open(&app, "/").await.call("register", json!({ "name": "broken" })).await.status(),
        Status::Failed
    );
    assert_eq!(names.lock().unwrap().len(), 2);
}

#[tokio::test]
async fn asking_for_a_row_runs_no_check() {
    assert_eq!(post(&routes().0.build().unwrap(), "/", "name=broken&_add=tags").await.status(), 200);
}

#[tokio::test]
async fn a_check_runs_behind_the_layers() {
    let german = async |mut request: Request| {
        Visit::of(&mut request)
            .locale(Locale::new("de", |text| (text == "is taken").then(|| "ist vergeben".into())));
        request
    };
    let mut client = open(&routes().0.layer(map_request(german)).build().unwrap(), "/").await;
    assert_eq!(
        client.call("register", json!({ "name": "Ada" })).await.error("name").message(),
        "ist vergeben"
    );

    let refuse = async |_: Request| Err::<Request, _>(StatusCode::UNAUTHORIZED);
    let app = routes().0.route_layer(map_request(refuse)).build().unwrap();
    assert_eq!(post(&app, "/_check", r#"{"name":"broken"}"#).await.status(), 401);
}

#[tokio::test]
async fn a_check_reads_stored_values_lists_and_empty_fields() {
    let report = async |register: Candidate<Register>| -> Errors {
        let (name, tags) = (register.get::<String>("name"), register.get::<Vec<String>>("tags"));
        let ages = (register.get::<u8>("age"), register.get::<Option<u8>>("age"));
        format!("{name:?} {tags:?} {ages:?} {:?}", register.get::<Option<String>>("password")).into()
    };
    let stored = async || Setup::<Register>::new().value("name", "Cy");
    let routes = ToolRouter::new().page("/", form_page::<Register>).tool("/", async |_: Input<Register>| ());
    let mut client = open(&routes.loader(stored).check(report).build().unwrap(), "/").await;
    let answer = client.call("register", json!({ "tags": ["a"] })).await;
    assert_eq!(answer.error("").message(), r#"Some("Cy") Some(["a"]) (None, Some(None)) None"#);
}

#[tokio::test]
async fn a_wrong_name_or_type_fails_the_request_before_the_handler() {
    let asks: [fn(&Candidate<Register>); 3] =
        [|c| _ = c.get::<String>("nmae"), |c| _ = c.get::<u8>("name"), |c| _ = c.get::<String>("tags")];
    for ask in asks {
        let (routes, names) = routes();
        let check = move |register: Candidate<Register>| {
            ask(&register);
            std::future::ready(Errors::new())
        };
        assert_eq!(
            post(&routes.check(check).build().unwrap(), "/", "name=Bo&password=secret").await.status(),
            500
        );
        assert_eq!(names.lock().unwrap().len(), 2);
    }
}

#[test]
fn a_check_needs_its_tools_route() {
    let problems = ToolRouter::<()>::new().check(is_strong).build().unwrap_err().to_string();
    assert!(problems.contains("a check has the tool `register`, which has no route"), "{problems}");
}
