use syn::ext::IdentExt;
use syn::{Attribute, Error, Expr, Ident, Result, Type};

use super::args::{self, Arg, KnownKeys, ungroup};
use super::serde::{self, Place};
use super::{bounds, docs};
use crate::ast::{Check, Field, FieldAttrs, Pattern, Placement, Role, Text, When, Widget};
use crate::case::Case;
use crate::errors::Errors;
use crate::rules::Rule;

const FIELD: KnownKeys = KnownKeys {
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
        "choices_by",
        "lookup",
        "min_size",
        "max_size",
        "accept",
        "explain",
        "when",
        "optional",
        "required_for",
        "reorder",
    ],
    advice: &[
        (&["description"], "write a doc comment, or `help = \"…\"`"),
        (&["title"], "write `label = \"…\"`"),
        (&["min", "max"], "put it inside `range(…)`, `length(…)` or `items(…)`"),
        (&["name", "rename"], "write `#[serde(rename = \"…\")]`"),
        (&["default", "skip", "flatten"], "move it to `#[serde(…)]`"),
        (&["required"], "a field is required unless it is an `Option` or has `#[serde(default)]`"),
        (&["trim", "no_trim"], "text is trimmed unless the field is `untrimmed`"),
        (
            &["if", "show_if", "required_if", "depends_on"],
            "write `when = field` or `when(field = \"value\")`",
        ),
        (&["sortable", "ordered", "can_order"], "write `reorder`"),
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
    errors: &mut Errors,
) -> Field<'a> {
    let before = errors.count();
    let serde = serde::read(attributes, Place::Field, errors);
    let role = match (serde.skip, serde.flatten) {
        (Some(_), _) => Role::Skipped,
        (None, Some(_)) => Role::Flattened,
        (None, None) => Role::Named,
    };

    let mut attrs = FieldAttrs::default();
    FIELD.read(args::of("webmcp", attributes, errors), errors, |arg, errors| match (role, &*arg.key) {
        (Role::Named, _) | (Role::Flattened, "check") => read_arg(&mut attrs, arg, errors),
        (Role::Flattened, "when") => {
            Err(arg.error("a flattened field is always there; remove `flatten` and make it an `Option`"))
        }
        (Role::Flattened, key @ ("label" | "help" | "widget")) => Err(arg.error(format!(
            "`{key}` does nothing on a flattened field; move it to a field of that struct, or to that enum"
        ))),
        (Role::Flattened, key) => Err(arg
            .error(format!("`{key}` does nothing on a flattened field; move it to a field of that struct"))),
        (Role::Skipped, key) => Err(arg.error(format!("`{key}` does nothing on a skipped field; remove it"))),
    });
    if attrs.help.is_none() && role == Role::Named {
        attrs.help = errors.handle(docs::read(attributes, "help")).flatten();
    }

    let name = serde.rename.unwrap_or_else(|| {
        let value = case.unwrap_or(Case::Snake).of_field(&ident.unraw().to_string());
        Text { value, span: ident.span() }
    });
    Field { ident, ty, name, role, default: serde.default, attrs, has_error: errors.count() > before }
}

fn read_arg(attrs: &mut FieldAttrs, arg: &Arg, errors: &mut Errors) -> Result<()> {
    match arg.key.as_str() {
        "check" => attrs.checks.push(check(arg)?),
        "widget" => attrs.widget = Some(widget(arg.text()?)?),
        "label" => attrs.label = Some(arg.text()?),
        "item_label" => attrs.item_label = Some(arg.text()?),
        "help" => attrs.help = Some(arg.text()?),
        "explain" => attrs.explain = Some(arg.text()?),
        "placeholder" => attrs.placeholder = Some(arg.text()?),
        "autocomplete" => attrs.autocomplete = Some(arg.text()?),
        "when" => attrs.conditions = conditions(arg, errors)?,
        "optional" => attrs.optional = arg.flag()?,
        "human_only" => attrs.human_only = arg.flag()?,
        "untrimmed" => attrs.untrimmed = arg.flag()?,
        "reorder" => attrs.reorder = arg.flag()?,
        "required_for" => attrs.required_for = Some(arg.text()?),
        "fixed" => attrs.fixed = arg.flag()?,
        "hidden" => attrs.placements.push(arg.flag().map(|_| arg.keyed(Placement::Hidden))?),
        "version" => attrs.placements.push(arg.flag().map(|_| arg.keyed(Placement::Version))?),
        "agent_only" => attrs.placements.push(arg.flag().map(|_| arg.keyed(Placement::AgentOnly))?),
        _ => attrs.rules.push(rule(arg, errors)?),
    }
    Ok(())
}

fn rule(arg: &Arg, errors: &mut Errors) -> Result<Rule> {
    Ok(match arg.key.as_str() {
        "length" => Rule::Length(bounds::interval(arg, bounds::count, errors)?),
        "items" => Rule::Items(bounds::interval(arg, bounds::count, errors)?),
        "range" => Rule::Range(bounds::interval(arg, bounds::bound, errors)?),
        "step" => Rule::Step(bounds::bound(arg)?),
        "pattern" => Rule::Pattern(arg.keyed(translate(arg.text()?)?)),
        "ticked" => arg.flag().map(|_| Rule::Ticked(arg.span))?,
        "min_size" => Rule::MinSize(arg.keyed(bounds::count(arg)?)),
        "max_size" => Rule::MaxSize(arg.keyed(bounds::count(arg)?)),
        "accept" => Rule::Accept(arg.keyed(arg.text()?)),
        "choices_by" => Rule::ChoicesBy(arg.keyed(arg.text()?)),
        "lookup" => arg.flag().map(|_| Rule::Lookup(arg.span))?,
        "choices" => {
            let usage =
                "write `choices` alone and give them in the tool's loader, or derive `Choice` on an enum";
            arg.flag().map_err(|_| arg.error(usage))?;
            Rule::Choices(arg.span)
        }
        key => unreachable!("`{key}` is a known key"),
    })
}

pub(super) fn widget(name: Text) -> Result<Widget> {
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

fn conditions(arg: &Arg, errors: &mut Errors) -> Result<Vec<When>> {
    if arg.is_list() {
        return arg.list("field = \"value\"", errors)?.iter().map(condition).collect();
    }
    let usage = "write `when = field` for a `bool`, `when(field = false)`, or `when(field = \"value\")`";
    let ident: Ident = arg.value("field").map_err(|_| arg.error(usage))?;
    Ok(vec![When { controller: Text { value: ident.unraw().to_string(), span: ident.span() }, values: None }])
}

fn condition(entry: &Arg) -> Result<When> {
    let values = match entry.value("\"value\"")? {
        Expr::Array(list) if list.elems.is_empty() => return Err(Error::new_spanned(list, "list a value")),
        Expr::Array(list) => list.elems.into_iter().collect(),
        Expr::Binary(either) => {
            return Err(Error::new_spanned(either, "write several values as a list: `[\"a\", \"b\"]`"));
        }
        single => vec![single],
    };
    let controller = Text { value: entry.key.trim_start_matches("r#").into(), span: entry.span };
    Ok(When { controller, values: Some(values) })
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
