use axum::extract::Request;
use axum::middleware::map_request;
use serde_json::json;
use webmcp_axum::Visit;
use webmcp_axum::prelude::*;

use crate::fixture::{Order, Search, document, serve, serve_with, shop};
use crate::http::{form, get};

fn unzipped(bytes: &[u8]) -> String {
    std::io::read_to_string(flate2::read::GzDecoder::new(bytes)).unwrap()
}

#[tokio::test]
async fn a_bundle_is_immutable_compressed_and_tagged() {
    let (app, _) = serve(shop());
    let page = get(&app, "/").send().await;
    let plain = get(&app, page.script()).header("accept-encoding", "gzip;q=0").send().await;
    assert_eq!(plain.header("cache-control"), "public, max-age=31536000, immutable");
    assert_eq!(plain.header("vary"), "Accept-Encoding");

    let gzipped = get(&app, page.script()).header("accept-encoding", "br, gzip").send().await;
    assert_eq!(unzipped(&gzipped.bytes), plain.text);
    assert_ne!(gzipped.header("etag"), plain.header("etag"));

    let again = get(&app, page.script()).header("if-none-match", plain.header("etag")).send().await;
    assert_eq!((again.status, again.text.as_str()), (304, ""));
    let missing = get(&app, &page.script().replace(".js", "0.js")).send().await;
    assert_eq!((missing.status, missing.header("cache-control")), (404, "no-store"));
}

#[tokio::test]
async fn the_runtime_is_the_same_compressed_or_plain() {
    let (app, _) = serve(shop());
    let page = get(&app, "/").send().await;
    let bundle = get(&app, page.script()).send().await.text;
    let (folder, _) = page.script().rsplit_once('/').unwrap();
    let runtime = format!("{folder}{}", &bundle.split('"').nth(1).unwrap()[1..]);

    let plain = get(&app, &runtime).send().await;
    let gzipped = get(&app, &runtime).header("accept-encoding", "gzip").send().await;
    assert!(plain.text.contains("registerTool"));
    assert_eq!((gzipped.header("content-encoding"), unzipped(&gzipped.bytes)), ("gzip", plain.text));
}

#[tokio::test]
async fn one_visitors_data_never_enters_a_bundle() {
    let secrets = map_request(async |mut request: Request| {
        let secret = request.uri().query().unwrap_or_default().to_owned();
        let locale = webmcp_axum::Locale::new("x", move |_| Some("secret".into()));
        Visit::of(&mut request)
            .nonce(&secret)
            .hidden("token", &secret)
            .header("x-token", &secret)
            .locale(locale);
        request
    });
    let loader = async || Setup::<Order>::new().choices("count", [(1, "secret")]).hidden("also", "secret");
    let (app, _) = serve(shop().loader(loader).layer(secrets));

    let page = get(&app, "/?secret").send().await;
    assert!(page.text.contains("nonce=\"secret\"") && page.marker()["tool"].to_string().contains("secret"));
    assert_eq!(page.page()["headers"], json!({ "x-token": "secret" }));
    assert_eq!(page.header("cache-control"), "private, no-cache");
    let unvisited = serve(shop()).0;
    for url in [page.script(), page.marker()["src"].as_str().unwrap()] {
        assert_eq!(get(&app, url).send().await.text, get(&unvisited, url).send().await.text);
    }
}

#[tokio::test]
async fn a_token_goes_in_posted_forms_only() {
    let token = map_request(async |mut request: Request| {
        Visit::of(&mut request).hidden("csrf", "t0ken");
        request
    });
    let router = shop()
        .tool("/search", async |_: Input<Search>| "")
        .page("/find", async |page: Page<Search>| document(&page, page.form::<Search>()));
    let (app, _) = serve(router.layer(token));
    assert!(get(&app, "/").send().await.text.contains(r#"name="csrf" value="t0ken""#));
    assert!(form(&app, "/order", "count=0").send().await.text.contains(r#"name="csrf" value="t0ken""#));
    let find = get(&app, "/find").send().await;
    assert!(!find.text.contains("t0ken"));
    assert_eq!(find.header("cache-control"), "");
}

#[tokio::test]
async fn origin_trial_tokens_come_with_an_origin_keyed_agent_cluster() {
    let (app, _) = serve_with(shop(), Settings::new().origin_trial("dG9rZW4="));
    for page in [get(&app, "/").send().await, form(&app, "/order", "").send().await] {
        assert_eq!((page.header("origin-trial"), page.header("origin-agent-cluster")), ("dG9rZW4=", "?1"));
    }
    assert_eq!(get(&serve(shop()).0, "/").send().await.header("origin-agent-cluster"), "");
}
