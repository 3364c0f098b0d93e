//! Reading pages and receiving files.

use super::*;

async fn read(client: &Wire, arguments: Value) -> Value {
    call(client, "read_page", arguments).await["structuredContent"].take()
}

#[tokio::test]
async fn a_page_reads_as_it_does_in_a_browser() {
    let ada = client(&site().0, "ada");
    let whole = read(&ada, json!({ "url": "http://localhost/care" })).await;
    assert_eq!(whole["data"]["markdown"], include_str!("../../../read-page.md").trim());
    let total = read(&ada, json!({ "url": "/care", "query": "total", "cursor": null })).await;
    assert_eq!(total["data"]["markdown"], "# Care and returns\n## Prices\nTotal\n$268");
    assert_eq!(read(&ada, json!({ "url": "/deep" })).await["data"]["markdown"], "Top");
}

#[tokio::test]
async fn a_page_gives_its_description_and_state_but_no_value_of_a_control() {
    let result = call(&client(&site().0, "ada"), "read_page", json!({ "url": "/t/acme/invoices/1" })).await;
    let data = &result["structuredContent"]["data"];
    assert_eq!((&data["description"], &data["state"]), (&json!("One invoice."), &json!({ "number": 1 })));
    assert!(result["content"][0]["text"].as_str().unwrap().contains("# Invoice\nClient"));
    for hidden in ["SECRET", "Acme", "Spoons"] {
        assert!(!result.to_string().contains(hidden), "{hidden}");
    }
}

#[tokio::test]
async fn the_list_has_the_pages_that_admit_the_client() {
    let (app, _) = site();
    let public = ["/care", "/long", "/deep", "/old"];
    assert_eq!(read(&client(&app, "mallory"), json!({})).await["data"]["pages"], json!(public));
    let all = [&public[..], &["/t/acme/invoices/{id}"]].concat();
    assert_eq!(read(&client(&app, "ada"), json!({ "url": null })).await["data"]["pages"], json!(all));
}

#[tokio::test]
async fn nothing_but_a_page_of_the_same_tenant_is_requested() {
    let ada = client(&site().0, "ada");
    for url in [
        "/t/acme/invoices/purge",
        "/t/acme/invoices/1/../purge",
        "/t/acme/export?bytes=1",
        "/t/globex/invoices/1",
        "/t/acme/invoices/{id}",
        "/care?_webmcp=manifest",
        "//other.example/care",
        "https://localhost/care",
    ] {
        let refused = read(&ada, json!({ "url": url })).await;
        assert_eq!(
            (&refused["errors"][0]["field"], &refused["data"]["pages"][0]),
            (&json!("url"), &json!("/care")),
            "{url}"
        );
    }
}

#[tokio::test]
async fn a_page_that_refuses_or_redirects_says_so() {
    let (app, _) = site();
    let invoice = json!({ "url": "/t/acme/invoices/1" });
    assert_eq!(read(&client(&app, "eve"), invoice.clone()).await["reason"], "not_found");
    assert_eq!(read(&client(&app, "mallory"), invoice.clone()).await["reason"], "forbidden");
    let params = json!({ "name": "read_page", "arguments": invoice });
    assert_eq!(client(&app, "revoked").legacy("tools/call", params).await.status, 401);
    assert_eq!(read(&client(&app, "ada"), json!({ "url": "/old" })).await["url"], "http://localhost/care");
}

#[tokio::test]
async fn a_long_page_is_read_in_parts_within_the_limit() {
    let ada = client(&site_with(|mcp| mcp.result_bytes(20_000)).0, "ada");
    let (mut lines, mut cursor) = (Vec::new(), Value::Null);
    loop {
        let result = call(&ada, "read_page", json!({ "url": "/long", "cursor": cursor })).await;
        assert!(result.to_string().len() <= 20_000);
        let data = &result["structuredContent"]["data"];
        lines.extend(data["markdown"].as_str().unwrap().lines().map(String::from));
        cursor = data["next_cursor"].clone();
        if cursor.is_null() {
            break;
        }
        assert_eq!(
            read(&ada, json!({ "url": "/care", "cursor": cursor })).await["errors"][0]["code"],
            "stale"
        );
    }
    assert_eq!(lines, (0..4000).map(|number| format!("Línea \"{number}")).collect::<Vec<_>>());
}

#[tokio::test]
async fn read_page_is_off_by_default() {
    let ada = client(&site_with(|mcp| mcp.read_page(false)).0, "ada");
    assert_eq!(ada.legacy("tools/call", json!({ "name": "read_page" })).await.json["error"]["code"], -32602);
}

#[tokio::test]
async fn a_file_is_an_embedded_resource_if_it_fits() {
    let ada = client(&site().0, "ada");
    let text = call(&ada, "export", json!({ "bytes": 3 })).await;
    let resource =
        json!({ "uri": "http://localhost/t/acme/export?bytes=3", "mimeType": "text/csv", "text": "aaa" });
    assert_eq!(
        (&text["content"][1]["resource"], &text["structuredContent"]["file"]["text"]),
        (&resource, &json!("aaa"))
    );
    let binary = call(&ada, "export", json!({ "bytes": 3, "binary": true })).await;
    assert_eq!(binary["content"][1]["resource"]["blob"], "////");

    let once = call(&ada, "export", json!({ "bytes": 100_000 })).await;
    assert!(once["content"][1]["resource"]["text"].is_string() && once.to_string().len() <= 128 << 10);
    let large = call(&ada, "export", json!({ "bytes": 100_000, "binary": true })).await;
    assert!(large["content"][1].is_null() && large["structuredContent"]["url"].is_string());
    assert!(
        large["structuredContent"]["text"]
            .as_str()
            .unwrap()
            .starts_with("Exported. The file is not attached")
    );
}
