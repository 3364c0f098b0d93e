//! What a tenant or a role must not reach, asked for directly, since no page offers it.

use axum::body::{Body, to_bytes};
use axum::http::{Request, StatusCode, header};
use serde_json::json;
use tower::ServiceExt;

use crate::*;

/// A signed-in visitor who writes their own requests.
struct Direct {
    app: Router,
    cookie: String,
}

impl Direct {
    async fn new(app: &Router, email: &str) -> Self {
        let mut direct = Self { app: app.clone(), cookie: String::new() };
        let request = direct.request("POST /sign-in", &format!("email={email}&password=demo-password"));
        let response = app.clone().oneshot(request).await.unwrap();
        let mut cookies =
            response.headers().get_all(header::SET_COOKIE).iter().map(|it| it.to_str().unwrap());
        direct.cookie = cookies.find(|it| it.starts_with("id=")).unwrap().split(';').next().unwrap().into();
        direct
    }

    fn request(&self, line: &str, form: &str) -> Request<Body> {
        let (method, address) = line.split_once(' ').unwrap();
        let request = Request::builder().method(method).uri(address).header(header::COOKIE, &self.cookie);
        request
            .header(header::CONTENT_TYPE, "application/x-www-form-urlencoded")
            .body(form.to_owned().into())
            .unwrap()
    }

    async fn send(&self, line: &str, form: &str) -> (StatusCode, String) {
        let response = self.app.clone().oneshot(self.request(line, form)).await.unwrap();
        let status = response.status();
        (status, String::from_utf8(to_bytes(response.into_body(), usize::MAX).await.unwrap().into()).unwrap())
    }
}

const FORM: &str =
    "title=Changed&status=open&text=Changed&action=send&tickets=1&email=a@example.com&name=A&role=admin";

/// Beneath a tenant.
const TICKET: [&str; 8] = [
    "GET /tickets/1",
    "GET /tickets/1/details",
    "POST /tickets/1/_check",
    "POST /tickets/1/_check?_lookup.assignee=acme",
    "POST /tickets/1",
    "POST /tickets/1/comments/_check",
    "POST /tickets/1/comments",
    "POST /tickets/1/draft/discard",
];
const FOR_MEMBERS: [&str; 9] = [
    "GET /tickets",
    "GET /tickets/_check?_lookup.assignee=acme",
    "POST /tickets/new/_check?_lookup.assignee=acme",
    "GET /tickets/export.csv",
    "POST /tickets/close",
    "GET /tickets/new",
    "POST /tickets/new",
    "GET /tokens",
    "POST /tokens",
];
const FOR_ADMINS: [&str; 6] = [
    "GET /people/invite",
    "POST /people/invite/_check",
    "POST /people/invite",
    "GET /people/invite/1",
    "POST /people/invite/1",
    "POST /people/invite/1/withdraw",
];

fn at(tenant: &str, line: &str) -> String {
    line.replace(' ', &format!(" /t/{tenant}"))
}

#[tokio::test]
async fn a_tenants_routes_are_for_its_members() {
    let app = app();
    let (admin, outsider) = (Direct::new(&app, ADMIN).await, Direct::new(&app, OUTSIDER).await);
    let guest = Direct { app, cookie: String::new() };
    for line in [&TICKET[..], &FOR_MEMBERS, &FOR_ADMINS].concat() {
        let line = at("acme", line);
        assert_eq!(outsider.send(&line, FORM).await.0, StatusCode::NOT_FOUND, "{line}");
        assert!(matches!(guest.send(&line, FORM).await.0.as_u16(), 303 | 403), "{line}");
        assert_ne!(admin.send(&line, FORM).await.0, StatusCode::NOT_FOUND, "{line}");
    }
}

#[tokio::test]
async fn another_tenants_records_are_not_there() {
    let app = app();
    let (admin, outsider) = (Direct::new(&app, ADMIN).await, Direct::new(&app, OUTSIDER).await);
    admin.send("POST /t/acme/people/invite", FORM).await;
    admin.send("POST /t/acme/tokens", FORM).await;
    for line in [&TICKET[..], &["POST /people/invite/1/withdraw", "POST /tokens/1/revoke"]].concat() {
        assert_eq!(outsider.send(&at("globex", line), FORM).await.0, StatusCode::NOT_FOUND, "{line}");
    }
    let (status, _) = outsider.send("POST /t/globex/tickets/close", FORM).await;
    assert_eq!(status, StatusCode::UNPROCESSABLE_ENTITY);
    outsider.send("POST /t/globex/people/invite/1", FORM).await;
    assert_eq!(admin.send("GET /t/acme/people/invite/1", "").await.0, StatusCode::OK);

    for line in ["GET /t/globex/tickets", "GET /t/globex/tickets/export.csv"] {
        let (_, body) = outsider.send(line, "").await;
        assert!(body.contains("warehouse") && !body.contains("printer"), "{line}");
    }
}

#[tokio::test]
async fn a_lookup_knows_only_the_tenants_people() {
    let app = app();
    let outsider = Direct::new(&app, OUTSIDER).await;
    let (_, matches) = outsider.send("POST /t/globex/tickets/3/_check?_lookup.assignee=admin", "").await;
    assert!(matches.contains("Globex admin") && !matches.contains("Acme"), "{matches}");

    let mut tab = visitor(&app, OUTSIDER).await;
    for (address, tool) in [("", "search_tickets"), ("/new", "create_ticket"), ("/3", "edit_ticket")] {
        tab.open(&format!("/t/globex/tickets{address}")).await;
        for assignee in [json!(2), json!("Acme member"), json!("Acme member (2)")] {
            let answer = tab.call(tool, json!({ "assignee": assignee })).await;
            assert_eq!(answer.error("assignee").message(), "matches nothing", "{tool}");
        }
    }
}

#[tokio::test]
async fn a_check_does_not_tell_who_is_with_another_tenant() {
    let mut tab = visitor(&app(), OUTSIDER).await;
    tab.open("/t/globex/people/invite").await;
    let taken = tab.call("start_invitation", json!({ "email": OUTSIDER, "name": "A" })).await;
    assert_eq!(taken.error("email").code(), "taken");
    ok(tab.call("start_invitation", json!({ "email": MEMBER, "name": "A" })).await);
}

#[tokio::test]
async fn only_admins_invite_or_hear_of_it() {
    let app = app();
    let member = Direct::new(&app, MEMBER).await;
    for line in FOR_ADMINS {
        assert_eq!(member.send(&at("acme", line), FORM).await.0, StatusCode::FORBIDDEN, "{line}");
    }
    let mut tab = visitor(&app, MEMBER).await;
    assert!(!tab.html().contains("invite"));
    let opened = tab.call("open_page", json!({ "url": "/t/acme/people/invite" })).await;
    assert_eq!(opened.status(), Status::Invalid);
}

#[tokio::test]
async fn a_colleague_cannot_see_or_revoke_a_token() {
    let app = app();
    let (admin, member) = (Direct::new(&app, ADMIN).await, Direct::new(&app, MEMBER).await);
    assert_eq!(member.send("POST /t/acme/tokens", "name=Laptop").await.0, StatusCode::OK);
    assert!(admin.send("GET /t/acme/tokens", "").await.1.contains("You have none."));
    assert_eq!(admin.send("POST /t/acme/tokens/1/revoke", "").await.0, StatusCode::NOT_FOUND);
}

#[tokio::test]
async fn a_tab_from_before_a_change_of_account_is_refused() {
    let mut tab = visitor(&app(), MEMBER).await;
    let mut old = tab.new_tab();
    old.open("/t/acme/tokens").await;
    ok(tab.form("sign_out").submit().await);
    sign_in(&mut tab, ADMIN).await;
    let answer = old.form("create_token").fill(json!({ "name": "Laptop" })).submit().await;
    assert_eq!(answer.json()["reason"], "stale");
}
