//! The files that browsers load. Each path holds a hash of the content, so it never changes.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::LazyLock;

use crate::protocol::hash;
use crate::tool::{BuiltIn, Declaration};

#[doc(hidden)]
pub struct Asset {
    /// Relative to wherever assets are served.
    pub path: String,
    pub content_type: &'static str,
    pub body: Cow<'static, str>,
    /// The fixed files come compressed, more tightly than is quick at run time.
    pub gzipped: Option<&'static [u8]>,
}

const SCRIPT: &str = "text/javascript; charset=utf-8";

/// A file that `npm run build` makes.
struct Built {
    name: &'static str,
    body: &'static str,
    gzipped: &'static [u8],
}

macro_rules! built {
    ($name:literal) => {
        Built {
            name: $name,
            body: include_str!(concat!("../runtime/dist/", $name)),
            gzipped: include_bytes!(concat!("../runtime/dist/", $name, ".gz")),
        }
    };
}

static MODULES: &[Built] = &[
    built!("runtime.js"),
    built!("bridge.js"),
    built!("browse.js"),
    built!("call.js"),
    built!("dependent.js"),
    built!("dialog.js"),
    built!("download.js"),
    built!("drafts.js"),
    built!("files.js"),
    built!("htmx.js"),
    built!("human.js"),
    built!("inquire.js"),
    built!("keywords.js"),
    built!("live.js"),
    built!("lookup.js"),
    built!("merge.js"),
    built!("native.js"),
    built!("reveal.js"),
    built!("rows.js"),
    built!("script.js"),
    built!("submission.js"),
    built!("turbo.js"),
    built!("when.js"),
    built!("widgets.js"),
];

/// The modules import each other by name, so they share one folder.
static FOLDER: LazyLock<String> =
    LazyLock::new(|| hash(MODULES.iter().map(|module| module.body).collect::<String>().as_bytes()));

impl Asset {
    /// The runtime's modules.
    pub fn runtime() -> impl Iterator<Item = Self> {
        MODULES.iter().map(|&Built { name, body, gzipped }| Self {
            path: format!("{}/{name}", *FOLDER),
            content_type: SCRIPT,
            body: body.into(),
            gzipped: Some(gzipped),
        })
    }

    /// The English text of everything that the runtime says.
    pub fn runtime_messages() -> impl Iterator<Item = &'static str> {
        include_str!("../runtime/dist/messages.txt").lines()
    }

    pub fn stylesheet() -> Self {
        let Built { body, gzipped, .. } = built!("webmcp.css");
        Self {
            path: format!("{}.css", hash(body.as_bytes())),
            content_type: "text/css; charset=utf-8",
            body: body.into(),
            gzipped: Some(gzipped),
        }
    }

    /// The script for a set of tools. It is cached and public, so it holds nothing but declarations.
    ///
    /// If it has one of the `repeatable` tools, it brings the module that merges a list's forms, so that
    /// their tool is there when the page has loaded. The modules that the forms need come in the same way.
    pub fn bundle(tools: &[&Declaration], built_in: &[BuiltIn], repeatable: &[&str]) -> Self {
        let may_repeat = tools.iter().any(|tool| !tool.info.unlisted && repeatable.contains(&tool.info.name));
        let modules: BTreeSet<_> = tools.iter().flat_map(|tool| &tool.descriptor().modules).collect();
        let (folder, tools) = (&*FOLDER, Declaration::descriptors(tools, built_in));
        let mut body = format!("import\"./{folder}/runtime.js\";");
        body.extend(modules.iter().map(|name| format!("import\"./{folder}/{name}.js\";")));
        body += &if may_repeat {
            format!("import*as merge from\"./{folder}/merge.js\";window.webmcp.push({{tools:{tools},merge}})")
        } else {
            format!("window.webmcp.push({{tools:{tools}}})")
        };
        Self {
            path: format!("{}.js", hash(body.as_bytes())),
            content_type: SCRIPT,
            body: body.into(),
            gzipped: None,
        }
    }
}
