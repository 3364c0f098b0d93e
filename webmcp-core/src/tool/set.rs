//! The tools of a page, as a type that the compiler can check.

use super::{Declaration, Tool};

/// A tool, or a tuple of up to sixteen tools and other sets.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a tool or a tuple of tools",
    note = "add `#[webmcp_tool]` to each struct; nest tuples to list more than sixteen"
)]
pub trait ToolSet: 'static {
    #[doc(hidden)]
    const TREE: Tree;

    /// Whether page script implements any of the tools.
    #[doc(hidden)]
    const HAS_SCRIPT: bool;

    /// One constant, so that a bad set gives one error however often it is used.
    #[doc(hidden)]
    const VALID: () = Self::TREE.assert_valid();
}

#[derive(Clone, Copy)]
#[doc(hidden)]
pub enum Tree {
    Tool(&'static str, fn() -> &'static Declaration),
    Set(&'static [Tree]),
}

impl Tree {
    /// Hosts take 32 tools, and `get_page_context` is one.
    const MOST: usize = 31;

    /// Fails the build, when evaluated in a constant, if no page may have this set.
    const fn assert_valid(&self) {
        assert!(
            self.count(None) <= Self::MOST,
            "a page can have at most 32 tools, `get_page_context` included; move some to another page"
        );
        assert!(!self.repeats_in(self), "a tool appears twice in this set; remove one");
    }

    pub const fn assert_contains(&self, name: &str) {
        assert!(
            self.count(Some(name)) > 0,
            "this tool is not in the page's set; add it to the `Page<(…)>` type"
        );
    }

    pub const fn assert_within(&self, whole: &Self) {
        match *self {
            Self::Tool(name, _) => whole.assert_contains(name),
            Self::Set([first, rest @ ..]) => {
                first.assert_within(whole);
                Self::Set(rest).assert_within(whole);
            }
            Self::Set([]) => {}
        }
    }

    pub fn for_each(&self, visit: &mut dyn FnMut(&'static Declaration)) {
        match self {
            Self::Tool(_, declaration) => visit(declaration()),
            Self::Set(members) => members.iter().for_each(|member| member.for_each(visit)),
        }
    }

    pub fn tools(&self) -> Vec<&'static Declaration> {
        let mut tools = Vec::new();
        self.for_each(&mut |tool| tools.push(tool));
        tools
    }

    const fn count(&self, only: Option<&str>) -> usize {
        match (*self, only) {
            (Self::Tool(name, _), Some(only)) => same(name.as_bytes(), only.as_bytes()) as usize,
            (Self::Tool(..), None) => 1,
            (Self::Set(mut members), _) => {
                let mut count = 0;
                while let [first, rest @ ..] = members {
                    count += first.count(only);
                    members = rest;
                }
                count
            }
        }
    }

    const fn repeats_in(&self, whole: &Self) -> bool {
        match *self {
            Self::Tool(name, _) => whole.count(Some(name)) > 1,
            Self::Set([first, rest @ ..]) => first.repeats_in(whole) || Self::Set(rest).repeats_in(whole),
            Self::Set([]) => false,
        }
    }
}

const fn same(mut a: &[u8], mut b: &[u8]) -> bool {
    while let ([x, a_rest @ ..], [y, b_rest @ ..]) = (a, b) {
        if *x != *y {
            return false;
        }
        (a, b) = (a_rest, b_rest);
    }
    a.is_empty() && b.is_empty()
}

#[diagnostic::do_not_recommend]
impl<T: Tool> ToolSet for T {
    const TREE: Tree = Tree::Tool(T::NAME, T::declaration);
    const HAS_SCRIPT: bool = T::SCRIPT;
}

macro_rules! tuples {
    ($($first:ident $($rest:ident)*)?) => {
        #[diagnostic::do_not_recommend]
        impl<$($first: ToolSet, $($rest: ToolSet),*)?> ToolSet for ($($first, $($rest),*)?) {
            const TREE: Tree = Tree::Set(&[$($first::TREE, $($rest::TREE),*)?]);
            const HAS_SCRIPT: bool = false $(|| $first::HAS_SCRIPT $(|| $rest::HAS_SCRIPT)*)?;
        }
        $(tuples!($($rest)*);)?
    };
}

tuples!(A B C D E F G H I J K L M N O P);
