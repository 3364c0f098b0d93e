//! Values that a layout leaves out of rows, when the stored rows change.

use std::sync::{Arc, Mutex};

use axum::extract::State;
use maud::html;
use webmcp_axum::Status;
use webmcp_axum::prelude::*;
use webmcp_axum::testing::Client;

use crate::fixture::{ID, document};
use crate::http::{form, get};

/// Edit the lines.
#[webmcp_tool]
#[derive(Clone)]
struct Edit {
    lines: Vec<Line>,
}

#[derive(Clone, Fields)]
struct Line {
    name: String,
    note: Option<String>,
}

/// Each version that was saved.
type Saved = Arc<Mutex<Vec<Edit>>>;

fn lines(names: &str) -> Edit {
    let line = |name: char| Line { name: name.into(), note: Some(format!("on {name}")) };
    Edit { lines: names.chars().map(line).collect() }
}

fn app() -> (axum::Router, Saved) {
    let page = async |page: Page<Edit>| {
        let rows =
            |form: &webmcp_axum::Layout<'_>| form.get("lines").layout(|row| html! { (row.get("name")) });
        document(&page, page.form::<Edit>().layout(rows))
    };
    let load = async |State(saved): State<Saved>| Setup::new().stored(saved.lock().unwrap().last().unwrap());
    let save = async |State(saved): State<Saved>, input: Input<Edit>| {
        saved.lock().unwrap().push(input.into_inner());
        Outcome::ok("Saved.")
    };
    let saved = Saved::new(vec![lines("ABC")].into());
    (
        ToolRouter::new()
            .page("/", page)
            .tool("/", save)
            .loader(load)
            .build()
            .unwrap()
            .with_state(saved.clone()),
        saved,
    )
}

fn notes(saved: &Saved) -> Vec<String> {
    saved.lock().unwrap().last().unwrap().lines.iter().filter_map(|line| line.note.clone()).collect()
}

#[tokio::test]
async fn a_repeat_is_known_although_the_first_write_moved_the_rows() {
    let (app, saved) = app();
    let page = get(&app, "/").send().await;
    let row = |row| {
        let token = page.between(&format!("name=\"_keep.lines[{row}].note\" value=\""), "\"");
        format!("lines[{row}].name=x&_keep.lines[{row}].note={token}")
    };
    for _ in 0..2 {
        assert_eq!(form(&app, "/", &[&row(1), &row(2), ID].join("&")).send().await.status, 200);
    }
    assert_eq!((notes(&saved), saved.lock().unwrap().len()), (vec!["on B".into(), "on C".into()], 2));
}

#[tokio::test]
async fn an_old_tab_never_gives_a_row_anothers_value() {
    for (since, status, expected) in
        [("CAB", Status::Ok, ["on A", "on B", "on C"]), ("XBC", Status::Invalid, ["on X", "on B", "on C"])]
    {
        let (app, saved) = app();
        let mut tab = Client::new(app);
        tab.open("/").await;
        saved.lock().unwrap().push(lines(since));
        assert_eq!(tab.form("edit").submit().await.status(), status);
        assert_eq!(notes(&saved), expected);
    }
}
