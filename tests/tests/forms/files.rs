//! Uploads, and the other fields that only the visitor can fill.

use serde_json::json;
use webmcp_axum::prelude::*;

use crate::site::{Answer, Site, routes};

/// Applies for a visa.
#[webmcp_tool]
#[derive(Debug)]
struct Apply {
    name: String,
    #[webmcp(min_size = 1, max_size = 1024, accept = ".pdf, image/*")]
    scan: Upload,
    #[webmcp(items(max = 2))]
    more: Vec<Upload>,
    letter: Option<Upload>,
}

/// Each file is its field, its name, its type and its size.
fn upload(name: &str, files: &[(&str, &str, &str, usize)]) -> Answer {
    let mut body =
        format!("--b\r\nContent-Disposition: form-data; name=\"name\"\r\n\r\n{name}\r\n").into_bytes();
    for (field, file_name, media_type, size) in files {
        let disposition = format!("form-data; name=\"{field}\"; filename=\"{file_name}\"");
        body.extend(
            format!("--b\r\nContent-Disposition: {disposition}\r\nContent-Type: {media_type}\r\n\r\n")
                .bytes(),
        );
        body.extend(vec![0xff; *size]);
        body.extend(b"\r\n");
    }
    body.extend(b"--b--\r\n");
    Site::new(routes::<Apply>()).post("/run", "multipart/form-data; boundary=b", body)
}

const NO_FILE: &str = "application/octet-stream";
const SCAN: (&str, &str, &str, usize) = ("scan", "Reisepaß.PDF", "application/pdf", 1024);

#[test]
fn files_reach_the_handler() {
    upload("Ann", &[SCAN, ("more", "", NO_FILE, 0), ("letter", "", NO_FILE, 0)])
        .gave("scan", Upload::new(SCAN.1, SCAN.2, vec![0xff; 1024]))
        .gave("more", [(); 0])
        .gave("letter", None::<()>);
    upload(
        "Ann",
        &[("scan", "a", "image/png", 1), ("more", "a", "text/plain", 1), ("more", "b", "text/plain", 2)],
    )
    .gave("more", [Upload::new("a", "text/plain", "."), Upload::new("b", "text/plain", "..")]);
}

#[test]
fn size_type_and_number_are_limited() {
    upload("Ann", &[("scan", "a.pdf", "application/pdf", 1025)]).refused("scan", "file_size", "at most 1 KB");
    upload("Ann", &[("scan", "a.pdf.exe", NO_FILE, 1)]).refused("scan", "file_type", "PDF, image");
    upload("Ann", &[("scan", "a.pdf", "application/pdf", 0)]).refused("scan", "file_size", "empty file");
    upload("Ann", &[("scan", "", NO_FILE, 0)]).refused("scan", "required", "");
    let more = ("more", "a", "text/plain", 1);
    upload("Ann", &[SCAN, more, more, more]).refused("more", "items", "at most 2");
    Site::new(routes::<Apply>()).form("name=Ann&scan=a.pdf").refused("scan", "type", "multipart/form-data");
}

#[test]
fn a_form_that_comes_back_asks_for_its_files_again() {
    let page = upload("", &[SCAN, ("letter", "a", "text/plain", 1)]).document();
    assert_eq!(page.texts("[type=file] + .webmcp-lost > p"), ["Choose the file again."; 2]);
    // Only the optional file can be given up.
    assert_eq!(page.texts(".webmcp-lost label"), ["Send without Letter"]);
    page.assert_connected();
}

#[test]
fn agents_know_nothing_of_files() {
    let site = Site::new(routes::<Apply>());
    let page = site.page();
    page.has("form[enctype='multipart/form-data']:not([toolname])");
    page.has("[name=scan][type=file][required][accept='.pdf, image/*']:not([multiple])");
    page.has("[name=more][type=file][multiple]:not([required])");
    assert_eq!(site.schema()["properties"], json!({ "name": { "type": "string" } }));
    site.json(json!({ "name": "Ann", "scan": "a.pdf" })).refused("scan", "human_only", "visitor");
    assert_eq!(site.post("/run/_check", "application/json", r#"{"name":"Ann"}"#).outcome()["status"], "ok");
}

#[test]
fn secrets_are_not_trimmed_and_never_come_back() {
    /// Signs in.
    #[webmcp_tool]
    #[derive(Debug)]
    struct SignIn {
        email: Email,
        #[webmcp(widget = "password", length(min = 8))]
        password: String,
        #[webmcp(autocomplete = "one-time-code")]
        code: Option<u32>,
        #[webmcp(human_only, widget = "textarea")]
        recovery: Option<String>,
    }
    let site = Site::new(routes::<SignIn>());
    site.form("email=a@b&password=+hunter2+").gave("password", " hunter2 ");
    for body in [
        "email=a&password=hunter2hunter2&code=918273&recovery=hunter2",
        "email=a@b&password=hunter2&code=hunter2",
    ] {
        let answer = site.form(body);
        assert_eq!(answer.status, 422);
        assert!(!answer.body.contains("hunter2") && !answer.body.contains("918273"), "{}", answer.body);
    }
    site.page().lacks("[toolname], [toolparamdescription]");
    site.page().has("[name=code][autocomplete=off][data-webmcp-autocomplete=one-time-code]");
    assert_eq!(site.schema()["properties"].as_object().unwrap().len(), 1);
}
