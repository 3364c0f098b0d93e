//! A person's save loses neither a stored value nor a colleague's save.

use serde_json::json;
use webmcp_axum::Status;

use super::*;

async fn save(tab: &mut Client, typed: Value) -> Status {
    tab.form("invoice").fill(typed).submit().await.status()
}

fn listed(tab: &Client, class: &str) -> String {
    tab.text(&format!(".webmcp-{class} ul"))
}

#[tokio::test]
async fn an_untouched_form_saves_the_record_as_it_is() {
    let site = Site::new();
    assert_eq!(save(&mut site.tab().await, json!({})).await, Status::Ok);
    assert_eq!(site.stored(), invoice());
}

#[tokio::test]
async fn what_a_form_showed_can_be_emptied() {
    let site = Site::new();
    let typed = json!({ "phone": null, "paid": false, "lines": [], "_clear.pin": true });
    assert_eq!(save(&mut site.tab().await, typed).await, Status::Ok);
    assert_eq!(
        site.stored(),
        Invoice { phone: None, paid: false, lines: Vec::new(), pin: None, ..invoice() }
    );
}

#[tokio::test]
async fn a_human_only_value_is_replaced_by_a_new_one_and_its_box_survives_an_error() {
    let site = Site::new();
    save(&mut site.tab().await, json!({ "pin": "1234" })).await;
    assert_eq!(site.stored().pin.as_deref(), Some("1234"));

    let mut tab = site.tab().await;
    assert_eq!(save(&mut tab, json!({ "title": "", "_clear.pin": true })).await, Status::Invalid);
    save(&mut tab, json!({ "title": "Oslo" })).await;
    assert_eq!(site.stored().pin, None);
    assert!(!site.tab().await.html().contains("_clear.pin"));
}

#[tokio::test]
async fn an_older_tab_comes_back_with_its_changes_and_the_newer_values() {
    let site = Site::new();
    let (mut first, mut second) = (site.tab().await, site.tab().await);
    save(&mut first, json!({ "paid": false, "phone": "555-0199" })).await;
    let newer = site.stored();

    let answer =
        second.form("invoice").fill(json!({ "title": "Bergen", "phone": "555-0111" })).submit().await;
    assert_eq!((answer.error("").code(), site.stored()), ("conflict", newer));
    assert_eq!(listed(&second, "own"), "TitlePhone");
    assert_eq!(listed(&second, "newer"), "Paid: No");
    assert_eq!(listed(&second, "saved"), "Phone: 555-0199");

    // An agent that repeats its change must not bring back the older values.
    second.call("invoice", json!({ "title": "Bergen" })).await;
    assert_eq!(second.confirm("invoice").await.status(), Status::Ok);
    assert_eq!(
        site.stored(),
        Invoice { title: "Bergen".into(), phone: Some("555-0111".into()), paid: false, ..invoice() }
    );
}

#[tokio::test]
async fn a_change_that_the_save_would_not_undo_is_no_conflict() {
    let site = Site::new();
    let mut tab = site.tab().await;
    site.change(|invoice| {
        (invoice.rating, invoice.pin, invoice.lines[0].cost) = (None, Some("0".into()), None);
        invoice.title = "Bergen".into();
    });
    let newer = site.stored();
    assert_eq!(save(&mut tab, json!({ "title": " Bergen " })).await, Status::Ok);
    assert_eq!(site.stored(), newer);
}

#[tokio::test]
async fn rows_are_merged_field_by_field_however_a_colleague_has_changed_the_list() {
    let changes: [fn(&mut Vec<Line>); 8] = [
        |lines| lines[0].tax = Some(5),
        |lines| lines[1].tax = Some(5),
        |lines| _ = lines.remove(0),
        |lines| lines.insert(0, line("Drum", None)),
        |lines| lines.reverse(),
        |lines| *lines = vec![lines[1].clone(), lines[2].clone(), line("Drum", Some(5))],
        |lines| *lines = vec![line("Drum", None), Line { tax: Some(5), ..lines[1].clone() }],
        |lines| {
            lines[1].tax = Some(5);
            lines.push(line("Drum", None));
        },
    ];
    for change in changes {
        let site = Site::new();
        let mut tab = site.tab().await;
        site.change(|invoice| change(&mut invoice.lines));
        let mut expected = site.stored();
        assert_eq!(save(&mut tab, json!({ "lines": [{}, { "quantity": 4 }, {}] })).await, Status::Invalid);
        assert_eq!(site.stored(), expected);

        assert_eq!(save(&mut tab, json!({})).await, Status::Ok);
        expected.lines.iter_mut().find(|line| line.item.as_deref() == Some("Bucket")).unwrap().quantity =
            Some(4);
        assert_eq!(site.stored(), expected);
    }
}

#[tokio::test]
async fn a_row_that_one_has_removed_and_the_other_has_changed_is_not_lost_unsaid() {
    let site = Site::new();
    let mut tab = site.tab().await;
    site.change(|invoice| invoice.lines[2].quantity = Some(9));
    assert_eq!(save(&mut tab, json!({ "lines": [{}, {}] })).await, Status::Invalid);
    assert_eq!(listed(&tab, "saved"), "Lines: Chain, 9, 7");

    let mut tab = site.tab().await;
    site.change(|invoice| invoice.lines.truncate(2));
    assert_eq!(save(&mut tab, json!({ "lines": [{}, {}, { "quantity": 4 }] })).await, Status::Invalid);
    save(&mut tab, json!({})).await;
    assert_eq!(site.stored().lines[2], Line { quantity: Some(4), cost: None, ..line("Chain", Some(7)) });
}

#[tokio::test]
async fn a_conflict_is_not_forgotten_by_a_form_that_comes_back_for_another_row() {
    let site = Site::new();
    let page = site.page().await;
    site.change(|invoice| invoice.title = "Bergen".into());
    let post = async |body: String| {
        http::form(&site.app, "/save", &body).header("authorization", OWNER).send().await
    };
    let shorter = post(body(&page, &[("_remove", "lines[0]")])).await;
    let conflict = post(body(&shorter, &[])).await;
    assert_eq!((shorter.status, conflict.status), (200, 422));
    post(body(&conflict, &[])).await;
    assert_eq!(
        site.stored(),
        invoice_with(|invoice| (invoice.title, _) = ("Bergen".into(), invoice.lines.remove(0)))
    );
}

#[tokio::test]
async fn a_form_that_is_sent_again_after_its_answer_was_lost_adds_its_row_once() {
    let site = Site::new();
    let sent = body(&site.page().await, &[("lines[3]", "2147483700"), ("lines[3].item", "Drum")]);
    for _ in 0..2 {
        assert_eq!(
            http::form(&site.app, "/save", &sent).header("authorization", OWNER).send().await.status,
            200
        );
    }
    assert_eq!(site.stored(), invoice_with(|invoice| invoice.lines.push(new_line("Drum"))));
}

#[tokio::test]
async fn a_post_that_does_not_say_what_it_showed_empties_nothing_unchecked() {
    let site = Site::new();
    let post =
        async |body: &str| http::form(&site.app, "/save", body).header("authorization", OWNER).send().await;
    for lacking in
        ["title=Bergen&paid=true", "title=Bergen&lines[0].item=Anvil&paid=true", "title=Bergen&phone="]
    {
        assert_eq!(post(lacking).await.json_ld()["errors"][0]["code"], "conflict", "{lacking}");
        assert_eq!(site.stored(), invoice());
    }
    let again = post("title=Bergen").await;
    assert_eq!(post(&body(&again, &[])).await.status, 200);
    assert_eq!(site.stored(), Invoice { title: "Bergen".into(), ..invoice() });
}

#[tokio::test]
async fn a_program_can_send_the_version_that_it_read() {
    /// Edit the note.
    #[webmcp_tool]
    struct Note {
        #[webmcp(version)]
        revision: u32,
        text: String,
    }
    let load = async || Setup::new().stored(&Note { revision: 2, text: "Newer".into() });
    let save = async |input: Input<Note>| Outcome::ok(format!("{} {}", input.revision, input.text));
    let app = ToolRouter::new().tool("/", save).loader(load).build().unwrap();
    let send = async |revision| {
        http::json(&app, "/", json!({ "revision": revision, "text": "Mine" })).send().await.json()["structuredContent"].take()
    };
    assert_eq!(send(json!(1)).await["errors"][0]["code"], "conflict");
    for current in [json!(2), json!("2"), Value::Null] {
        assert_eq!(send(current).await["text"], "2 Mine");
    }
}

#[tokio::test]
async fn a_hidden_id_stays_with_its_row() {
    /// Edit the list.
    #[webmcp_tool]
    #[derive(Clone, Debug, PartialEq)]
    struct List {
        tasks: Vec<Task>,
    }
    #[derive(Clone, Debug, Fields, PartialEq)]
    struct Task {
        #[webmcp(hidden)]
        id: Option<u32>,
        text: String,
        done: bool,
    }
    let task = |id, text: &str, done| Task { id, text: text.into(), done };
    let stored =
        Arc::new(Mutex::new(List { tasks: vec![task(Some(7), "a", false), task(Some(8), "b", false)] }));
    let page = async |page: Page<List>| document(&page, html! { (page.form::<List>()) });
    let load = async |State(stored): State<Arc<Mutex<List>>>| Setup::new().stored(&*stored.lock().unwrap());
    let save = async |State(stored): State<Arc<Mutex<List>>>, input: Input<List>| {
        *stored.lock().unwrap() = input.into_inner();
        Outcome::ok("Saved.")
    };
    let app = ToolRouter::new().page("/", page).tool("/", save).loader(load).build().unwrap();
    let mut tab = Client::new(app.with_state(stored.clone()));
    tab.open("/").await;
    assert_eq!(tab.schema("list")["properties"]["tasks"]["items"]["properties"]["id"], Value::Null);
    tab.call("list", json!({ "tasks": [{ "row_number": 2, "done": true }, { "row_number": 0, "text": "c", "move_to": 1 }] })).await;

    // Only its id tells that the one row that is left is the second.
    stored.lock().unwrap().tasks = vec![task(Some(8), "renamed", false)];
    assert_eq!(tab.confirm("list").await.status(), Status::Invalid);
    tab.confirm("list").await;
    assert_eq!(stored.lock().unwrap().tasks, [task(None, "c", false), task(Some(8), "renamed", true)]);
}
