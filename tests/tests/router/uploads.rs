//! Multipart bodies as they arrive: in pieces, and sometimes far too large.

use std::convert::Infallible;

use axum::Router;
use axum::body::{Body, Bytes};
use futures_util::{StreamExt, stream};
use webmcp_axum::prelude::*;

use crate::fixture::Runs;
use crate::http::{Received, request};

/// Add a scan.
#[webmcp_tool]
struct AddScan {
    #[webmcp(max_size = 2 * 1024 * 1024)]
    scan: Upload,
    extra: Option<Upload>,
    note: String,
}

const CHUNK: usize = 64 << 10;

fn app() -> Router {
    let add = async |input: Input<AddScan>| Reply::<AddScan>::new(input.scan.file_name());
    ToolRouter::new().tool("/", add).build().unwrap()
}

fn part(disposition: &str, content: &str) -> String {
    format!("--b\r\nContent-Disposition: form-data; {disposition}\r\n\r\n{content}\r\n")
}

/// Also gives how many bytes the server read.
async fn upload(parts: &[String]) -> (Received, usize) {
    let (body, chunks) = (Bytes::from(parts.concat() + "--b--\r\n"), Runs::default());
    let pieces: Vec<_> = body.chunks(CHUNK).map(|chunk| body.slice_ref(chunk)).collect();
    let counted = chunks.clone();
    let arriving = stream::iter(pieces).then(move |piece| {
        counted.add();
        async {
            tokio::task::yield_now().await;
            Ok::<_, Infallible>(piece)
        }
    });
    let sending = request(&app(), "POST", "/").header("content-type", "multipart/form-data; boundary=b");
    (sending.body(Body::from_stream(arriving)).send().await, chunks.count() * CHUNK)
}

#[tokio::test]
async fn a_name_with_quotes_arrives_as_the_visitor_has_it() {
    let scan = part("name=\"scan\"; filename=\"my %22new%22 100% pass.PDF\"", "%PDF");
    let (page, _) = upload(&[scan, part("name=\"note\"", "a")]).await;
    assert_eq!(page.json_ld()["text"], "my \"new\" 100% pass.PDF");
}

#[tokio::test]
async fn long_headers_are_refused_without_being_read() {
    for length in [9000, 3 << 20] {
        let long = "x".repeat(length);
        for disposition in
            [format!("name=\"scan\"; filename=\"{long}\""), format!("name=\"note\"\r\nX-Long: {long}")]
        {
            let (page, read) = upload(&[part(&disposition, "a")]).await;
            assert!(
                page.status == 413 && page.text.contains("longer than the limit of 8192 bytes"),
                "{}",
                page.text
            );
            assert!(read <= 4 * CHUNK, "read {read} bytes");
        }
    }
}

#[tokio::test]
async fn a_file_far_above_its_fields_limit_gets_the_form_back() {
    let large = "x".repeat(40_000_000);
    let note = part("name=\"note\"", "typed after the file");
    let (page, _) = upload(&[part("name=\"scan\"; filename=\"a.pdf\"", &large), note.clone()]).await;
    assert_eq!(
        (page.status, page.between("id=\"add_scan-scan-error\">", "</p>")),
        (422, "must be at most 2 MB")
    );
    assert!(page.text.contains("typed after the file"));

    let (page, read) = upload(&[part("name=\"extra\"; filename=\"a.pdf\"", &large), note]).await;
    assert!(page.status == 413 && read < 35_000_000, "a field without a limit has the site's");
}
