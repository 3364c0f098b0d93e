//! Plays `tests/scenarios.json` in the test client. `tests/browser/scenarios.test.js` plays it in Chromium,
//! where a scenario that has no agent also runs without script.
//!
//! | Step | Does |
//! |---|---|
//! | `open` | Visits the address. `{unique}` differs between runs that share a server. |
//! | `type`, `send` | The visitor enters `with` in the tool's form, in this order. `send` then submits it, with `unchecked` past the browser's validation: always, or only `"without script"`. With `enter_in`, by pressing Enter in that control. |
//! | `call`, `confirm` | An agent calls the tool `with` these arguments; the visitor agrees to its call. |
//! | `elsewhere` | Someone else posts `with` to the address. |
//!
//! | Expectation | Is |
//! |---|---|
//! | `input` | What the handler received |
//! | `errors` | Each error's field and code |
//! | `result` | Some members of the result, or `null` for one that it lacks |
//! | `omits` | Words that the result's text does not have |

use std::collections::BTreeMap;

use axum::http::Request;
use serde_json::{Value as Json, json};
use tower::ServiceExt;
use webmcp_axum::testing::{Answer, Client};

#[path = "../../src/bin/scenario_fixture/site.rs"]
mod site;

async fn play(client: &mut Client, app: &axum::Router, step: &Json) -> Option<Answer> {
    let verbs = ["open", "type", "send", "call", "confirm", "elsewhere"];
    let (verb, target) = verbs.iter().find_map(|verb| Some((*verb, step[verb].as_str()?))).expect("a verb");
    let (target, with) = (&target.replace("{unique}", "1"), &step["with"]);
    match verb {
        "open" => assert_eq!(client.open(target).await, 200),
        "type" => drop(client.form(target).fill(with)),
        "elsewhere" => {
            let request = Request::post(target).header("content-type", "application/json");
            let response = app.clone().oneshot(request.body(with.to_string()).unwrap()).await.unwrap();
            assert_eq!(response.status(), 200);
        }
        "send" => return Some(client.form(target).fill(with).submit().await),
        "call" => return Some(client.call(target, with).await),
        _ => return Some(client.confirm(target).await),
    }
    None
}

fn judge(answer: &Answer, step: &Json, place: &str) {
    let mut result = answer.json().clone();
    result["text"] = answer.text().into();
    let place = format!("{place}: {result}");
    assert!(["input", "errors", "result"].iter().any(|key| step.get(key).is_some()), "{place}");
    if let Some(input) = step.get("input") {
        // The text of a call that navigates goes on to say where.
        let received = serde_json::Deserializer::from_str(answer.text()).into_iter::<Json>().next();
        assert_eq!(received.and_then(Result::ok).as_ref(), Some(input), "{place}");
    }
    let errors = answer.errors().iter().map(|error| format!("{} {}", error.field(), error.code()));
    assert_eq!(Json::from_iter(errors), *step.get("errors").unwrap_or(&json!([])), "{place}");
    for (member, expected) in step["result"].as_object().into_iter().flatten() {
        assert_eq!(result[member], *expected, "{place}");
    }
    assert!(!step["omits"].as_str().is_some_and(|words| answer.text().contains(words)), "{place}");
}

#[tokio::test]
async fn the_test_client_plays_every_scenario() {
    let scenarios: BTreeMap<String, Vec<Json>> =
        serde_json::from_str(include_str!("../../scenarios.json")).unwrap();
    for (name, steps) in scenarios {
        let app = site::app();
        let mut client = Client::new(app.clone());
        for (index, step) in steps.iter().enumerate() {
            if let Some(answer) = play(&mut client, &app, step).await {
                judge(&answer, step, &format!("{name}, step {}", index + 1));
            }
        }
    }
}

#[tokio::test]
async fn the_server_ignores_what_the_test_client_types_in_a_hidden_field() {
    let mut client = Client::new(site::app());
    client.open("/ticket").await;
    let values = json!({ "title": "Down", "category": "other", "serial": "SN-1" });
    let answer = client.form("ticket").fill(values).submit().await;
    let input = json!({ "title": "Down", "category": "other", "urgent": false, "reason": null });
    judge(&answer, &json!({ "input": input }), "the submission");
}
