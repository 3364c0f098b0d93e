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

/// Add videos.
#[webmcp_tool]
struct AddVideos {
    #[webmcp(max_size = 17 << 20, items(max = 2))]
    videos: Vec<TempFile>,
    clips: Vec<TempFile>,
    #[webmcp(min_size = 0)]
    marker: Option<Upload>,
    #[webmcp(length(max = 5))]
    note: Option<String>,
}

async fn add_videos(input: Input<AddVideos>) -> Reply<AddVideos> {
    assert_ne!(input.note.as_deref(), Some("panic"));
    let read = |file: &TempFile| std::io::read_to_string(file.open().unwrap()).unwrap();
    assert!(input.clips.iter().all(|clip| read(clip) == read(clip) && read(clip).len() == clip.size()));
    let sizes: Vec<_> = input.videos.iter().chain(&input.clips).map(|file| read(file).len()).collect();
    Reply::new(format!("{sizes:?}"))
}

async fn post_videos(app: &Router, key: &str, parts: &[String]) -> Received {
    let sending = request(app, "POST", "/").header("content-type", "multipart/form-data; boundary=b");
    let sending =
        sending.header("accept", "application/json").header("idempotency-key", &format!("{key:-<20}"));
    sending.body(Body::from(parts.concat() + "--b--\r\n")).send().await
}

fn file(name: &str, content: &str) -> String {
    part(&format!("name=\"{name}\"; filename=\"a.mp4\""), content)
}

#[tokio::test]
async fn the_limit_on_a_body_follows_from_the_fields_unless_it_is_set() {
    let parts = vec![file("videos", &"x".repeat(17 << 20)); 2];
    let routes = || ToolRouter::new().tool("/", add_videos);
    assert_eq!(
        post_videos(&routes().build().unwrap(), "a", &parts).await.json()["structuredContent"]["text"],
        "[17825792, 17825792]"
    );
    let limited =
        routes().build_with(Settings::new().limits(webmcp_axum::Limits::new().upload_bytes(1 << 20)));
    assert_eq!(post_videos(&limited.unwrap(), "a", &parts).await.status, 413);
}

#[tokio::test]
async fn an_empty_file_is_refused_unless_the_field_allows_it() {
    let app = ToolRouter::new().tool("/", add_videos).build().unwrap();
    let refused = post_videos(&app, "a", &[file("clips", "")]).await.result();
    assert_eq!(refused["errors"][0]["message"], "must not be an empty file");
    let unchosen = part("name=\"clips\"; filename=\"\"", "");
    assert_eq!(
        post_videos(&app, "b", &[file("marker", ""), unchosen]).await.json()["structuredContent"]["text"],
        "[]"
    );
}

#[tokio::test]
async fn a_spooled_file_with_other_content_is_no_repeat() {
    let runs = Runs::default();
    let counted = runs.clone();
    let add = move |input: Input<AddVideos>| {
        counted.add();
        add_videos(input)
    };
    let app = ToolRouter::new().tool("/", add).build().unwrap();
    for (content, count) in [("one", 1), ("one", 1), ("two", 2)] {
        post_videos(&app, "a", &[file("clips", content)]).await;
        assert_eq!(runs.count(), count, "{content}");
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn no_temporary_file_outlasts_its_request() {
    // Other tests have files too, so these are known by their size.
    const SIZE: usize = 300_007;
    let open = || {
        let handles = std::fs::read_dir("/proc/self/fd").unwrap().flatten();
        handles
            .filter(|handle| std::fs::metadata(handle.path()).is_ok_and(|file| file.len() == SIZE as u64))
            .count()
    };
    let counted = move |input: Input<AddVideos>| async move {
        assert_eq!(open(), 1);
        add_videos(input).await
    };
    let app = ToolRouter::new().tool("/", counted).build().unwrap();
    let (clip, note) = (file("clips", &"x".repeat(SIZE)), |text| part("name=\"note\"", text));
    for (key, rest, status) in [
        ("saved", note("fine"), 200),
        ("saved", note("fine"), 200),
        ("invalid", note("too long"), 422),
        ("damaged", "--b\r\nbroken".into(), 400),
        ("many", file("clips", "x").repeat(100), 413),
    ] {
        assert_eq!(post_videos(&app, key, &[clip.clone(), rest]).await.status, status, "{key}");
        assert_eq!(open(), 0, "{key}");
    }
    let panicking =
        tokio::spawn(async move { post_videos(&app, "panic", &[clip, note("panic")]).await.status });
    assert!(!panicking.await.is_ok_and(|status| status == 200));
    assert_eq!(open(), 0);
}
