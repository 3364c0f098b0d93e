//! A form that stays on its page after a save.

use super::*;

/// A form that htmx or page script sends, and that no answer changes.
struct Staying<'a> {
    site: &'a Site,
    page: Received,
    header: (&'a str, &'a str),
    cookie: String,
}

impl<'a> Staying<'a> {
    async fn open(site: &'a Site, header: (&'a str, &'a str)) -> Self {
        Self { site, page: site.page().await, header, cookie: String::new() }
    }

    /// Whether the form was saved with these changes to what it first held.
    async fn saves(&mut self, changes: &[(&str, &str)]) -> bool {
        let request =
            http::form(&self.site.app, "/save", &body(&self.page, changes)).header("authorization", OWNER);
        let answer = request.header(self.header.0, self.header.1).header("cookie", &self.cookie).send().await;
        if let Some((cookie, _)) = answer.header("set-cookie").split_once(';') {
            self.cookie = cookie.into();
        }
        answer.text.contains("Saved.")
    }
}

const HTMX: (&str, &str) = ("hx-request", "true");

#[tokio::test]
async fn it_does_not_conflict_with_itself() {
    for sender in [HTMX, ("accept", "*/*"), ("accept", "application/json")] {
        let site = Site::new();
        let mut form = Staying::open(&site, sender).await;
        for title in ["Bergen", "Tromsø", "Oslo"] {
            assert!(form.saves(&[("title", title), ("lines[1].item", title)]).await, "{title}");
        }
        assert_eq!(site.stored(), invoice_with(|invoice| invoice.lines[1].item = Some("Oslo".into())));
    }
}

#[tokio::test]
async fn it_does_not_conflict_with_what_its_handler_makes_of_the_values() {
    let site =
        Site::storing(|invoice| Invoice { title: invoice.title.to_uppercase(), phone: None, ..invoice });
    site.change(|invoice| invoice.phone = None);
    let mut form = Staying::open(&site, HTMX).await;
    assert!(form.saves(&[("title", "Bergen"), ("phone", "1")]).await);
    assert!(form.saves(&[("title", "Bodø"), ("phone", "1")]).await);
    assert_eq!(site.stored().title, "BODØ");
}

#[tokio::test]
async fn its_rows_keep_their_unseen_values_after_they_have_moved() {
    let site = Site::new();
    let mut form = Staying::open(&site, HTMX).await;
    let swapped = |item| {
        [
            ("lines[0]", "1"),
            ("lines[0].item", item),
            ("lines[0].tax", ""),
            ("lines[1]", "0"),
            ("lines[1].item", "Anvil"),
            ("lines[1].tax", "19"),
        ]
    };
    assert!(form.saves(&swapped("Bucket")).await && form.saves(&swapped("Pail")).await);
    let expected = invoice_with(|invoice| {
        invoice.lines.swap(0, 1);
        invoice.lines[0].item = Some("Pail".into());
    });
    assert_eq!(site.stored(), expected);
}

#[tokio::test]
async fn a_change_to_a_field_that_it_leaves_out_is_no_conflict_even_in_its_new_row() {
    let site = Site::new();
    site.change(|invoice| invoice.rating = None);
    let mut form = Staying::open(&site, HTMX).await;
    let added = |item| [("lines[3]", "77"), ("lines[3].item", item), ("_keep.lines[3].cost", "")];
    assert!(form.saves(&added("Drum")).await);
    site.change(|invoice| (invoice.rating, invoice.lines[3].cost) = (Some("new".into()), Some("low".into())));
    let mut expected = site.stored();

    assert!(form.saves(&added("Barrel")).await);
    expected.lines[3].item = Some("Barrel".into());
    assert_eq!(site.stored(), expected);
}

#[tokio::test]
async fn it_still_conflicts_with_a_colleague_and_with_another_tab() {
    let site = Site::new();
    let (mut form, mut other_tab) = (Staying::open(&site, HTMX).await, Staying::open(&site, HTMX).await);
    assert!(form.saves(&[("title", "Bergen")]).await);
    other_tab.cookie.clone_from(&form.cookie);
    assert!(!other_tab.saves(&[]).await);

    site.change(|invoice| invoice.title = "Oslo".into());
    assert!(!form.saves(&[("title", "Bergen")]).await);
}

#[tokio::test]
async fn another_tabs_save_does_not_make_it_forget_its_own() {
    let site = Site::new();
    let mut form = Staying::open(&site, HTMX).await;
    assert!(form.saves(&[("title", "Bergen")]).await);
    let mut other_tab = Staying::open(&site, HTMX).await;
    assert!(other_tab.saves(&[("pin", "1234")]).await);

    let name = |form: &Staying<'_>| form.cookie.split('=').next().unwrap().to_owned();
    assert_ne!(name(&form), name(&other_tab));
    form.cookie = format!("{}; {}", form.cookie, other_tab.cookie);
    assert!(form.saves(&[("title", "Bodø")]).await);
}

#[tokio::test]
async fn the_oldest_cookies_go_before_they_swell_the_request() {
    let site = Site::new();
    let cookies = ["old", "new"].map(|name| format!("webmcp_saved_{name}={}", "x".repeat(3000))).join("; ");
    let request = http::form(&site.app, "/save", &body(&site.page().await, &[("title", "Bergen")]));
    let answer = request.header("authorization", OWNER).header(HTMX.0, HTMX.1).header("cookie", &cookies);
    let headers = answer.send().await.headers;
    let lines = headers.get_all("set-cookie").iter().map(|line| line.to_str().unwrap());
    let expired: Vec<_> = lines.filter_map(|line| Some(line.split_once("=; ")?.0)).collect();
    assert_eq!(expired, ["webmcp_saved_old"]);
}
