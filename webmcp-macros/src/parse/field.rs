use syn::ext::IdentExt;
use syn::{Attribute, Error, Expr, Ident, Result, Type};

use super::args::{self, Arg, Vocabulary, ungroup};
use super::serde::{self, Place};
use super::{bounds, docs};
use crate::ast::{Check, Field, FieldAttrs, Pattern, Placement, Role, Text, Widget};
use crate::case::Case;
use crate::mistakes::Mistakes;
use crate::rules::Rule;

const FIELD: Vocabulary = Vocabulary {
    place: "on a field",
    keys: &[
        "length",
        "range",
        "step",
        "pattern",
        "items",
        "ticked",
        "check",
        "widget",
        "label",
        "item_label",
        "help",
        "placeholder",
        "autocomplete",
        "untrimmed",
        "human_only",
        "fixed",
        "hidden",
        "version",
        "agent_only",
        "choices",
        "min_size",
        "max_size",
        "accept",
        "explain",
    ],
    advice: &[
        (&["description"], "write a doc comment, or `help = \"…\"`"),
        (&["title"], "write `label = \"…\"`"),
        (&["min", "max"], "put it inside `range(…)`, `length(…)` or `items(…)`"),
        (&["name", "rename"], "write `#[serde(rename = \"…\")]`"),
        (&["default", "skip", "flatten"], "move it to `#[serde(…)]`"),
        (
            &["required", "optional"],
            "a field is required unless it is an `Option` or has `#[serde(default)]`",
        ),
        (&["trim", "no_trim"], "text is trimmed unless the field is `untrimmed`"),
        (&["regex"], "write `pattern = \"…\"`"),
        (&["custom", "validate"], "write `check = function`"),
        (&["email", "url", "phone"], "give the field the type `Email`, `WebUrl` or `Phone`"),
    ],
};

pub(super) fn read<'a>(
    ident: &'a Ident,
    ty: &'a Type,
    attributes: &[Attribute],
    case: Option<Case>,
    mistakes: &mut Mistakes,
) -> Field<'a> {
    let before = mistakes.count();
    let serde = serde::read(attributes, Place::Field, mistakes);
    let role = match (serde.skip, serde.flatten) {
        (Some(_), _) => Role::Skipped,
        (None, Some(_)) => Role::Flattened,
        (None, None) => Role::Named,
    };

    let mut attrs = FieldAttrs::default();
    FIELD.read(args::of("webmcp", attributes, mistakes), mistakes, |arg, mistakes| match (role, &*arg.key) {
        (Role::Named, _) | (Role::Flattened, "check") => read_arg(&mut attrs, arg, mistakes),
        (Role::Flattened, key) => Err(arg
            .error(format!("`{key}` does nothing on a flattened field; move it to a field of that struct"))),
        (Role::Skipped, key) => Err(arg.error(format!("`{key}` does nothing on a skipped field; remove it"))),
    });
    if attrs.help.is_none() && role == Role::Named {
        attrs.help = mistakes.note(docs::read(attributes, "help")).flatten();
    }

    let name = serde.rename.unwrap_or_else(|| {
        let value = case.unwrap_or(Case::Snake).of_field(&ident.unraw().to_string());
        Text { value, span: ident.span() }
    });
    Field { ident, ty, name, role, default: serde.default, attrs, faulty: mistakes.count() > before }
}

fn read_arg(attrs: &mut FieldAttrs, arg: &Arg, mistakes: &mut Mistakes) -> Result<()> {
    match arg.key.as_str() {
        "check" => attrs.checks.push(check(arg)?),
        "widget" => attrs.widget = Some(widget(arg.text()?)?),
        "label" => attrs.label = Some(arg.text()?),
        "item_label" => attrs.item_label = Some(arg.text()?),
        "help" => attrs.help = Some(arg.text()?),
        "explain" => attrs.explain = Some(arg.text()?),
        "placeholder" => attrs.placeholder = Some(arg.text()?),
        "autocomplete" => attrs.autocomplete = Some(arg.text()?),
        "human_only" => attrs.human_only = arg.flag()?,
        "untrimmed" => attrs.untrimmed = arg.flag()?,
        "fixed" => attrs.fixed = arg.flag()?,
        "hidden" => attrs.placements.push(arg.flag().map(|_| arg.keyed(Placement::Hidden))?),
        "version" => attrs.placements.push(arg.flag().map(|_| arg.keyed(Placement::Version))?),
        "agent_only" => attrs.placements.push(arg.flag().map(|_| arg.keyed(Placement::AgentOnly))?),
        _ => attrs.rules.push(rule(arg, mistakes)?),
    }
    Ok(())
}

fn rule(arg: &Arg, mistakes: &mut Mistakes) -> Result<Rule> {
    Ok(match arg.key.as_str() {
        "length" => Rule::Length(bounds::interval(arg, bounds::count, mistakes)?),
        "items" => Rule::Items(bounds::interval(arg, bounds::count, mistakes)?),
        "range" => Rule::Range(bounds::interval(arg, bounds::bound, mistakes)?),
        "step" => Rule::Step(bounds::bound(arg)?),
        "pattern" => Rule::Pattern(arg.keyed(translate(arg.text()?)?)),
        "ticked" => arg.flag().map(|_| Rule::Ticked(arg.span))?,
        "min_size" => Rule::MinSize(arg.keyed(bounds::count(arg)?)),
        "max_size" => Rule::MaxSize(arg.keyed(bounds::count(arg)?)),
        "accept" => Rule::Accept(arg.keyed(arg.text()?)),
        "choices" => {
            let usage =
                "write `choices` alone and give them in the tool's loader, or derive `Choice` on an enum";
            arg.flag().map_err(|_| arg.error(usage))?;
            Rule::Choices(arg.span)
        }
        key => unreachable!("`{key}` is in the vocabulary"),
    })
}

fn widget(name: Text) -> Result<Widget> {
    let known: Vec<_> = Widget::NAMES.iter().map(|name| (*name, ())).collect();
    args::one_of(&name, "widget", &known).map(|()| Widget(name))
}

#[cfg(feature = "regex")]
fn translate(source: Text) -> Result<Pattern> {
    crate::pattern::translate(&source.value).map_err(|message| Error::new(source.span, message))
}

#[cfg(not(feature = "regex"))]
fn translate(source: Text) -> Result<Pattern> {
    Err(Error::new(source.span, "add the `regex` feature to webmcp-axum to use `pattern`"))
}

fn check(arg: &Arg) -> Result<Check> {
    let expr: Expr = arg.value("function")?;
    let (function, siblings) = match ungroup(&expr) {
        Expr::Call(call) => (ungroup(&call.func), call.args.iter().map(sibling).collect::<Result<_>>()?),
        other => (other, Vec::new()),
    };
    match function {
        Expr::Path(function) => Ok(Check { function: function.clone(), siblings }),
        other => {
            Err(Error::new_spanned(other, "write `check = function` or `check = function(other_field)`"))
        }
    }
}

fn sibling(expr: &Expr) -> Result<Ident> {
    let ident = match ungroup(expr) {
        Expr::Path(path) => path.path.get_ident(),
        _ => None,
    };
    ident
        .cloned()
        .ok_or_else(|| Error::new_spanned(expr, "write the bare name of another field of this struct"))
}
