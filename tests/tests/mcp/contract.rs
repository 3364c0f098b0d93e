//! The endpoint in the manifest, and the mistakes that `build` reports.

use webmcp_axum::Mcp;
use webmcp_axum::manifest::Manifest;
use webmcp_axum::prelude::*;

use crate::desk::{self, EditNote, Invite, LabelFile, Purge, ReadFile};
use crate::shop::{self, Like};

fn manifest(path: &str, mcp: Mcp) -> Manifest {
    let written = desk::router().manifest_with(&Settings::new().mcp(path, mcp)).unwrap().to_json();
    Manifest::from_json(&written).unwrap()
}

#[test]
fn the_contract_check_sees_what_would_break_a_client() {
    const PATH: &str = "/t/{tenant}/mcp";
    let (old, none) = (manifest(PATH, desk::mcp()), desk::router().manifest().unwrap());
    let changes = |old: &Manifest, new: &Manifest| -> Vec<_> {
        old.changes(new).iter().map(|change| (change.to_string(), change.is_breaking())).collect()
    };
    let empty = Mcp::new("https://other.example");
    assert_eq!(old, manifest(PATH, empty.clone().tools::<(Invite, LabelFile, ReadFile, EditNote, Invite)>()));
    assert_eq!(changes(&none, &old), [("the MCP endpoint: it was added".into(), false)]);
    for (new, change, is_breaking) in [
        (none, "the MCP endpoint: it was removed", true),
        (manifest(PATH, desk::mcp().tools::<Purge>()), "purge: is now at the MCP endpoint", false),
        (
            manifest(PATH, empty.tools::<(EditNote, ReadFile, LabelFile)>()),
            "invite: is no longer at the MCP endpoint",
            true,
        ),
        (
            manifest(PATH, desk::mcp().client_approval(true)),
            "the MCP endpoint: it now accepts the client's own approval",
            true,
        ),
    ] {
        assert_eq!(changes(&old, &new), [(change.into(), is_breaking)]);
    }
    let moved = changes(&old, &manifest("/mcp", desk::mcp()));
    for change in [
        "the MCP endpoint: it moved from /t/{tenant}/mcp to /mcp",
        "invite: its path arguments changed from [team] to [tenant, team]",
    ] {
        assert!(moved.contains(&(change.into(), true)), "{moved:?}");
    }
}

#[test]
fn build_reports_each_mistake_with_its_fix() {
    let problem = |path, mcp| {
        let error = shop::router().build_with(Settings::new().mcp(path, mcp)).unwrap_err();
        assert_eq!(error.problems().len(), 1, "{error}");
        error.to_string()
    };
    for origin in
        ["shop.example", "https://shop.example/shop", "https://a@shop.example", "ftp://shop.example", ""]
    {
        assert!(
            problem("/mcp", Mcp::new(origin).tools::<Like>()).contains("write it like `https://example.com`")
        );
    }
    for (path, mcp, fix) in [
        ("mcp", shop::mcp(), "give it a path like `/mcp`"),
        ("/like", shop::mcp(), "both serve POST `/like`"),
        ("/mcp", Mcp::new("http://localhost"), "has no tools"),
        ("/mcp", shop::mcp().tools::<Purge>(), "`purge`, which has no route"),
        ("/mcp", shop::mcp().authorization_server("login.example"), "is not a URL"),
        ("/mcp", shop::mcp().scopes(["read write"]), "give each scope alone"),
    ] {
        assert!(problem(path, mcp).contains(fix), "{fix}");
    }
}

#[test]
fn names_that_would_clash_are_refused() {
    /// Rename a file.
    #[webmcp_tool]
    struct Rename {
        name: String,
    }

    /// Ask.
    #[webmcp_tool(read_only)]
    struct GetCallOutcome;

    let router: ToolRouter = ToolRouter::new()
        .tool("/files/{name}", async |_: Input<Rename>| ())
        .tool("/outcome", async |_: Input<GetCallOutcome>| ());
    let mcp = Mcp::new("http://localhost").tools::<(Rename, GetCallOutcome)>();
    let error = router.build_with(Settings::new().mcp("/mcp", mcp)).unwrap_err();
    let problems: Vec<_> = error.problems().collect();
    assert!(
        problems[0].ends_with("as `name`; rename one") && problems[1].contains("the endpoint's own tool"),
        "{error}"
    );
}
