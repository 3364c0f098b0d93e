//! Makes sure that the server can compile a pattern. Compiling it here to find out would take
//! seconds, since macros are built without optimisation.

use regex_syntax::hir::{Class, Hir, HirKind};
use regex_syntax::utf8::Utf8Sequences;

pub(super) const TOO_LARGE: &str =
    "this pattern repeats too much to compile; use `+` or `*`, and set the limit with `length(max = …)`";

/// The size limit that `webmcp-core` compiles patterns with.
pub(super) const LIMIT: usize = 64 << 20;

/// The bytes of an automaton's state with two transitions.
const STATE: usize = 40;

pub(super) fn check(rust: &str) -> Result<(), String> {
    let hir = regex_syntax::parse(rust).map_err(|error| format!("simplify this pattern: {error}"))?;
    if states(&hir) <= LIMIT / STATE { Ok(()) } else { Err(TOO_LARGE.into()) }
}

/// An upper bound, which assumes that no state is shared.
fn states(hir: &Hir) -> usize {
    let inner = match hir.kind() {
        HirKind::Empty | HirKind::Look(_) => 0,
        HirKind::Literal(literal) => literal.0.len() * 2,
        HirKind::Class(Class::Bytes(class)) => class.ranges().len(),
        HirKind::Class(Class::Unicode(class)) => {
            let sequences = class.iter().flat_map(|range| Utf8Sequences::new(range.start(), range.end()));
            sequences.map(|sequence| sequence.len()).sum()
        }
        HirKind::Repetition(repetition) => {
            let copies = repetition.max.unwrap_or(repetition.min).max(1);
            states(&repetition.sub).saturating_mul(copies as usize)
        }
        HirKind::Capture(capture) => states(&capture.sub),
        HirKind::Concat(parts) | HirKind::Alternation(parts) => {
            parts.iter().map(states).fold(0, usize::saturating_add)
        }
    };
    inner.saturating_add(3)
}
