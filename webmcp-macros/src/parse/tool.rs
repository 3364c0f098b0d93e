use std::fmt::Write;

use syn::{Error, Expr, ExprLit, Lit, LitInt, Result};

use super::args::{Arg, KnownKeys};
use super::bounds::{float_text, signed};
use crate::ast::{Annotation, Example, Risk, Text, Tool};
use crate::errors::Errors;

pub(super) const TOOL: KnownKeys = KnownKeys {
    place: "on a tool",
    keys: &[
        "name",
        "title",
        "description",
        "read_only",
        "post",
        "autosubmit",
        "consequential",
        "untrusted_output",
        "output",
        "view",
        "native",
        "script",
        "unlisted",
        "wait",
        "live",
        "timeout_ms",
        "phrase",
        "submit",
        "json_ld_data",
        "annotations",
        "example",
        "check",
        "crate",
    ],
    advice: &[
        (&["method"], "a `read_only` tool uses GET unless it has `post`, and every other tool uses POST"),
        (&["path", "route", "action"], "give the path to `ToolRouter::tool`"),
        (&["destructive", "confirm"], "write `consequential`"),
        (&["timeout"], "write `timeout_ms`, in milliseconds"),
        (&["rename_all", "default"], "move it to `#[serde(…)]`"),
    ],
};

const EXAMPLE: KnownKeys = KnownKeys { place: "in an example", keys: &["prompt", "arguments"], advice: &[] };

pub(super) fn read_arg(tool: &mut Tool, arg: &Arg, errors: &mut Errors) -> Result<()> {
    let risk = |risk| arg.flag().map(|_| arg.keyed(risk));
    match arg.key.as_str() {
        "name" => tool.name = Some(arg.text()?),
        "title" => tool.title = Some(arg.text()?),
        "description" => tool.description = Some(arg.text()?),
        "read_only" => tool.risks.push(risk(Risk::ReadOnly)?),
        "autosubmit" => tool.risks.push(risk(Risk::Autosubmit)?),
        "consequential" => tool.risks.push(risk(Risk::Consequential)?),
        "post" => tool.post = arg.flag()?,
        "untrusted_output" => tool.untrusted_output = arg.flag()?,
        "native" => tool.native = arg.flag()?,
        "script" => tool.script = arg.flag()?,
        "unlisted" => tool.unlisted = arg.flag()?,
        "wait" => tool.wait = arg.flag()?,
        "live" => tool.live = arg.flag()?,
        "json_ld_data" => tool.json_ld_data = arg.flag()?,
        "timeout_ms" => tool.timeout_ms = Some(milliseconds(arg)?),
        "phrase" => tool.phrase = Some(arg.keyed(arg.text()?)),
        "submit" => tool.submit = Some(arg.text()?),
        "output" => tool.output = Some(arg.value("Type")?),
        "view" => tool.view = Some(arg.value("function")?),
        "example" => tool.examples.extend(example(arg, errors)?),
        "annotations" => {
            let entries = arg.list("\"x-key\" = \"value\"", errors)?;
            tool.annotations.extend(entries.iter().filter_map(|entry| errors.handle(annotation(entry))));
        }
        key => unreachable!("`{key}` is a known key"),
    }
    Ok(())
}

/// An hour at most, well below where a browser's timers overflow.
fn milliseconds(arg: &Arg) -> Result<u32> {
    let number: LitInt = arg.value("30_000")?;
    match number.base10_parse() {
        Ok(milliseconds @ 1..=3_600_000) => Ok(milliseconds),
        _ => Err(Error::new(number.span(), "write a number of milliseconds from 1 to 3_600_000")),
    }
}

fn example(arg: &Arg, errors: &mut Errors) -> Result<Option<Example>> {
    let before = errors.count();
    let (mut prompt, mut arguments) = (None, None);
    EXAMPLE.read(arg.list("prompt = \"…\", arguments = r#\"{…}\"#", errors)?, errors, |arg, _| {
        *if arg.key == "prompt" { &mut prompt } else { &mut arguments } = Some(arg.text()?);
        Ok(())
    });
    if prompt.is_none() && errors.count() == before {
        return Err(arg.error("add `prompt = \"…\"`, with what a visitor would ask for"));
    }
    let arguments = arguments.map_or_else(|| "{}".to_owned(), |text| text.value);
    Ok(prompt.map(|prompt| Example { prompt, arguments }))
}

fn annotation(entry: &Arg) -> Result<Annotation> {
    let expr: Expr = entry.value("\"value\"")?;
    let (negative, literal) = match signed(&expr) {
        (negative, Expr::Lit(ExprLit { lit, .. })) => (negative, Some(lit)),
        _ => (false, None),
    };
    let json = match (negative, literal) {
        (false, Some(Lit::Str(text))) => json_string(&text.value()),
        (false, Some(Lit::Bool(flag))) => flag.value.to_string(),
        (_, Some(Lit::Int(number))) => {
            format!("{}{}", if negative { "-" } else { "" }, number.base10_digits())
        }
        (_, Some(Lit::Float(number))) => float_text(negative, number),
        _ => return Err(Error::new_spanned(expr, "write a string, a number, `true` or `false`")),
    };
    Ok(Annotation { key: Text { value: entry.key.clone(), span: entry.span }, json })
}

/// Also escapes what would end a `<script>` element, since the text is written out as it stands.
fn json_string(text: &str) -> String {
    let mut json = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => json.extend(['\\', c]),
            '\0'..' ' | '<' | '>' | '&' | '\u{2028}' | '\u{2029}' => {
                _ = write!(json, "\\u{:04x}", u32::from(c))
            }
            _ => json.push(c),
        }
    }
    json + "\""
}
