//! The mistakes that only show when pages and tools are put together.

use std::collections::{HashMap, HashSet};
use std::{fmt, ptr};

use webmcp_core::server::BuiltIn;

use crate::site::{Hooks, ListedTool, Listing, Route};

/// What the strictest known host accepts.
const TOOLS_ON_A_PAGE: usize = 32;

/// Everything that is wrong with a router, each with its fix.
#[derive(Clone)]
pub struct BuildError(pub(super) Vec<String>);

impl BuildError {
    pub(super) fn unless_empty(problems: Vec<String>) -> Result<(), Self> {
        if problems.is_empty() { Ok(()) } else { Err(Self(problems)) }
    }

    /// One sentence for each problem.
    pub fn problems(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }
}

impl fmt::Display for BuildError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the router cannot be built:")?;
        self.problems().try_for_each(|problem| write!(f, "\n- {problem}"))
    }
}

/// `main` and `unwrap` print this, so it is as readable as `Display`.
impl fmt::Debug for BuildError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for BuildError {}

impl Listing {
    pub(super) fn problems(&self) -> Vec<String> {
        let mut problems = Vec::new();
        let mut loaded = HashSet::new();
        let loaders = self.hooks.loaders.iter().map(|loader| loader.tool);
        for tool in loaders.clone().filter(|tool| !loaded.insert(tool.info.source)) {
            problems.push(format!("the tool `{}` has two loaders; keep one", tool.info.name));
        }

        let mut previewed = HashSet::new();
        let previews = self.hooks.previews.iter().map(|preview| preview.tool);
        for tool in previews.clone().filter(|tool| !previewed.insert(tool.info.source)) {
            problems.push(format!("the tool `{}` has two previews; keep one", tool.info.name));
        }

        let mut by_name: HashMap<_, &ListedTool> = HashMap::new();
        for listed in &self.tools {
            let info = &listed.tool.info;
            match by_name.insert(info.name, listed) {
                Some(other) if other.tool.is(listed.tool) => {
                    problems.push(format!(
                        "the tool `{}` is at both `{}` and `{}`; keep one",
                        info.name, other.route, listed.route
                    ));
                }
                Some(other) => problems.push(clash(info.name, other.tool.info.source, info.source)),
                None => {}
            }
            let own = listed.problems(loaded.contains(info.source));
            problems.extend(own.into_iter().map(|problem| format!("the tool `{}`: {problem}", info.name)));
        }

        let mounted: HashSet<_> = self.tools.iter().map(|listed| ptr::from_ref(listed.tool)).collect();
        let mut uses = Vec::new();
        for page in &self.pages {
            uses.extend(page.tools.iter().map(|tool| (*tool, format!("the page `{}`", page.route))));
        }
        uses.extend(loaders.map(|tool| (tool, "a loader".to_owned())));
        uses.extend(self.hooks.checks.iter().map(|check| (check.tool, "a check".to_owned())));
        uses.extend(previews.map(|tool| (tool, "a preview".to_owned())));
        for (tool, user) in uses.into_iter().filter(|(tool, _)| !mounted.contains(&ptr::from_ref(*tool))) {
            let name = tool.info.name;
            let fix = if tool.info.script { ".script_tool::<T>(path)" } else { ".tool(path, handler)" };
            problems.push(match by_name.get(name) {
                Some(other) => clash(name, other.tool.info.source, tool.info.source),
                None => format!("{user} has the tool `{name}`, which has no route; add it with `{fix}`"),
            });
        }

        let (mut gets, mut posts) = (HashSet::new(), HashSet::new());
        let pages =
            self.pages.iter().filter(|page| page.own_tool.is_none()).map(|page| ("GET", &*page.route));
        let tools = self.tools.iter().map(|listed| (listed.tool.info.method(), &*listed.route));
        for (method, route) in pages.chain(tools) {
            let (taken, hint) = match method {
                "GET" => (&mut gets, ", or use `tool_page` for a page that is also a tool"),
                _ => (&mut posts, ""),
            };
            if !taken.insert(route) {
                problems.push(format!("two handlers serve {method} `{route}`; move one{hint}"));
            }
        }
        for page in self.pages.iter().filter(|page| page.own_tool.is_some_and(|tool| !tool.info.is_get())) {
            problems.push(format!(
                "`tool_page` at `{}` needs a tool that is read by GET; use `page` and `tool`",
                page.route
            ));
        }

        problems.extend(self.lookup_problems());
        problems.extend(self.state_problems());

        let mut seen = HashSet::new();
        problems.retain(|problem| seen.insert(problem.clone()));
        problems
    }

    /// Each of a tool's functions runs with the state of the route that needs it, unless it has its own.
    fn state_problems(&self) -> Vec<String> {
        let Hooks { loaders, checks, previews, lookups, .. } = &self.hooks;
        let mut problems = Vec::new();
        for ListedTool { route, tool, state, .. } in &self.tools {
            problems.extend(loaders.iter().filter_map(|loader| loader.misfit(tool, route, *state)));
            problems.extend(checks.iter().filter_map(|check| check.misfit(tool, route, *state)));
            problems.extend(previews.iter().filter_map(|preview| preview.misfit(tool, route, *state)));
            problems.extend(lookups.iter().filter_map(|(_, lookup)| lookup.misfit(tool, route, *state)));
            for page in self.pages.iter().filter(|page| page.tools.iter().any(|own| own.is(tool))) {
                let (own, needed) = (Route::new(&page.route), Route::new(route));
                // A page that lacks a parameter of the tool's route does not run its loader.
                if needed.parameters().all(|name| own.parameters().any(|own| own == name)) {
                    problems.extend(
                        loaders.iter().filter_map(|loader| loader.misfit(tool, &page.route, page.state)),
                    );
                }
            }
        }
        problems
    }

    fn lookup_problems(&self) -> Vec<String> {
        let mut problems = Vec::new();
        for ListedTool { tool, .. } in &self.tools {
            for field in tool.lookups().iter().filter(|field| self.hooks.lookup(tool, field).is_none()) {
                let fix = format!("add `.lookup(\"{field}\", …)` after its route");
                problems
                    .push(format!("the tool `{}`: the field `{field}` has no lookup; {fix}", tool.info.name));
            }
        }
        for field in &self.hooks.stray_lookups {
            let fix = "mark the field `lookup`, and add the tool's route first";
            problems.push(format!("no tool needs the lookup for `{field}`; {fix}"));
        }
        problems
    }

    /// The problems that browsing brings. The compiler has only left room for `get_page_context`.
    pub(super) fn problems_beside(&self, built_in: &[BuiltIn]) -> Vec<String> {
        let is_taken = |listed: &&ListedTool| built_in.iter().any(|tool| tool.name == listed.tool.info.name);
        let clashes = self.tools.iter().filter(is_taken).map(|listed| {
            let info = &listed.tool.info;
            format!(
                "`{}` is named `{}`, as a browsing tool is; give it another `name`",
                info.source, info.name
            )
        });
        let room = TOOLS_ON_A_PAGE - built_in.len();
        let crowded = self.pages.iter().filter(|page| page.tools.len() > room).map(|page| {
            format!(
                "the page `{}` has {} tools, and browsing leaves room for {room}; move some to another page",
                page.route,
                page.tools.len()
            )
        });
        clashes.chain(crowded).collect()
    }
}

fn clash(name: &str, first: &str, second: &str) -> String {
    format!("`{first}` and `{second}` are both named `{name}`; give one another `name`")
}

impl ListedTool {
    fn problems(&self, has_loader: bool) -> Vec<String> {
        let is_script = self.tool.info.script;
        let checks = [
            (
                self.tool.has_files() && !cfg!(feature = "multipart"),
                "it has a file field; turn on the `multipart` feature",
            ),
            (
                is_script && self.has_handler,
                "page script implements it, so it has no handler; add it with `.script_tool`",
            ),
            (
                !is_script && !self.has_handler,
                "it is not declared `script`; add it with `.tool(path, handler)`",
            ),
            (
                self.route.contains("{*"),
                "its route ends in a wildcard, which leaves no room for the dry run; use a parameter",
            ),
        ];
        let failed = checks.into_iter().filter(|(failed, _)| *failed).map(|(_, problem)| problem.to_owned());
        failed.chain(self.tool.review(has_loader).problems).collect()
    }
}
