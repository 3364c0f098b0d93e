//! TypeScript declarations for tools that page script implements.

use super::Manifest;
use crate::json::Json;

impl Manifest {
    /// A `.d.ts` file that types `globalThis.webmcp` for the tools implemented in page script.
    ///
    /// Add it to the files that `tsc` checks, with `checkJs` and `strict`. A misspelt tool or
    /// argument, or data of the wrong type, is then an error in plain JavaScript:
    ///
    /// ```js
    /// (globalThis.webmcp ??= []).push((page) => {
    ///   page.implement("highlight_product", async ({ sku }) => `Highlighted ${sku}.`);
    /// });
    /// ```
    pub fn typescript(&self) -> String {
        let mut tools = String::new();
        for (name, tool) in self.tools().filter(|(_, tool)| tool.flag("script")) {
            let args = object(tool.at("inputSchema"), 3);
            let data = tool.at("outputSchema").at("properties").get("data");
            let data = data.map_or("never".into(), |data| type_of(data, 3));
            tools += &comment(tool, 2);
            tools += &format!("    {}: {{\n      args: {args};\n      data: {data};\n    }};\n", key(name));
        }
        include_str!("page.d.ts").replace("interface Tools {}", &format!("interface Tools {{\n{tools}  }}"))
    }
}

/// `depth` is the indentation of the line on which the type starts.
fn type_of(schema: &Json, depth: usize) -> String {
    union(schema, depth).join(" | ")
}

fn union(schema: &Json, depth: usize) -> Vec<String> {
    let types: Vec<_> = match (schema.list("enum"), schema.list("anyOf"), schema.list("type")) {
        (choices @ [_, ..], ..) => choices.iter().map(Json::to_string).collect(),
        (_, alternatives @ [_, ..], _) => {
            alternatives.iter().flat_map(|schema| union(schema, depth)).collect()
        }
        (.., names @ [_, ..]) => names.iter().map(|name| named(name.as_str(), schema, depth)).collect(),
        _ => vec![named(schema.text("type"), schema, depth)],
    };
    // Fields can stand beside alternatives, as they do around a flattened enum.
    if schema.get("anyOf").is_some() && schema.get("properties").is_some() {
        return vec![format!("({} & ({}))", object(schema, depth), types.join(" | "))];
    }
    types
}

fn named(name: Option<&str>, schema: &Json, depth: usize) -> String {
    match name {
        Some("integer" | "number") => "number".into(),
        Some(name @ ("string" | "boolean" | "null")) => name.into(),
        Some("array") => match union(schema.at("items"), depth).as_slice() {
            [item] => format!("{item}[]"),
            items => format!("({})[]", items.join(" | ")),
        },
        Some("object") if schema.get("properties").is_some() => object(schema, depth),
        Some("object") => format!("Record<string, {}>", type_of(schema.at("additionalProperties"), depth)),
        _ => "unknown".into(),
    }
}

fn object(schema: &Json, depth: usize) -> String {
    let indent = "  ".repeat(depth);
    let mut fields = String::new();
    for (name, field) in schema.at("properties").members() {
        let optional = if schema.requires(name) { "" } else { "?" };
        fields += &comment(field, depth + 1);
        fields += &format!("{indent}  {}{optional}: {};\n", key(name), type_of(field, depth + 1));
    }
    if fields.is_empty() { "{}".into() } else { format!("{{\n{fields}{indent}}}") }
}

fn key(name: &str) -> String {
    let is_identifier = name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if is_identifier { name.into() } else { Json::from(name).to_string() }
}

fn comment(described: &Json, depth: usize) -> String {
    let Some(text) = described.text("description").or(described.text("title")) else { return String::new() };
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ").replace("*/", r"*\/");
    format!("{}/** {line} */\n", "  ".repeat(depth))
}
