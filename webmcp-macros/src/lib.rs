//! The attribute and derive macros behind `webmcp-axum`, which re-exports them.

#![warn(missing_docs)]

mod ast;
mod case;
mod check;
mod errors;
mod expand;
mod parse;
#[cfg(feature = "regex")]
mod pattern;
mod rules;

use proc_macro::TokenStream;
use syn::parse_macro_input;

/// Makes a struct a tool. Its form, schema, decoder and validator all follow from the declaration.
///
/// ```
/// use webmcp_axum::prelude::*;
///
/// /// Reserve a table at the bistro.
/// #[webmcp_tool(name = "reserve_table", consequential)]
/// struct Reserve {
///     /// Name the booking is held under.
///     #[webmcp(length(min = 2, max = 80))]
///     name: String,
///     /// Number of people.
///     #[webmcp(range(min = 1, max = 12))]
///     guests: u8,
/// }
/// ```
///
/// The doc comment is the description that agents read. A unit struct is a tool without arguments.
/// Fields take the attributes listed under [`Fields`].
///
/// | Attribute | Meaning |
/// |---|---|
/// | `name = "…"` | The default is the struct's name in snake_case. |
/// | `title = "…"` | A name for people. |
/// | `description = "…"` | Replaces the doc comment. |
/// | `read_only` | Changes nothing, and runs at once. Uses GET, or POST with `post`. |
/// | `autosubmit` | A low-risk write that runs at once. Other writes wait for the visitor. |
/// | `consequential` | A write that is hard to undo. |
/// | `untrusted_output` | The result holds text that others wrote. |
/// | `wait` | The call waits for the visitor instead of returning `awaiting_user`. |
/// | `live` | The server checks each field as the visitor leaves it. |
/// | `timeout_ms = 30_000` | How long an agent's call may take, in place of the site's time-out. |
/// | `phrase = "…"` | Text that the visitor must type to confirm. |
/// | `output = Type` | The type of the reply's data, with `Serialize` and `JsonSchema`. |
/// | `json_ld_data` | Also puts the data in the HTML response's JSON-LD. |
/// | `view = function` | A `fn(Form<'_, Self>) -> Markup` that renders the form. |
/// | `submit = "…"` | The submit button's text. |
/// | `native` | Leaves the form to the browser's own form tools, where it has them. |
/// | `script` | The page's script implements the tool. |
/// | `unlisted` | Keeps the descriptor out of the route's bundle. |
/// | `annotations("x-key" = "value", …)` | Further annotations: strings, numbers or booleans. |
/// | `example(prompt = "…", arguments = r#"{…}"#)` | A request and the call for it. Repeatable. |
/// | `check = function` | A `fn(&Self) -> Result<(), impl Into<Errors>>`. Repeatable. |
/// | `crate = path` | Where `webmcp_axum` is, if it is renamed or re-exported. |
#[proc_macro_attribute]
pub fn webmcp_tool(args: TokenStream, item: TokenStream) -> TokenStream {
    expand::attribute(args.into(), item.into()).into()
}

/// What [`macro@webmcp_tool`] is short for. Its arguments go in `#[webmcp(…)]`.
///
/// ```
/// use webmcp_axum::Tool;
///
/// /// List today's dishes.
/// #[derive(Tool)]
/// #[webmcp(read_only)]
/// struct ListDishes;
/// ```
#[proc_macro_derive(Tool, attributes(webmcp, serde))]
pub fn derive_tool(input: TokenStream) -> TokenStream {
    expand::tool(&parse_macro_input!(input)).into()
}

/// Makes a struct or a tagged enum usable inside a tool: as a nested group, as a row of a list, or flattened.
///
/// ```
/// use webmcp_axum::prelude::*;
///
/// #[derive(Fields)]
/// #[serde(rename_all = "camelCase")]
/// struct Address {
///     #[webmcp(length(max = 80), autocomplete = "street-address")]
///     street: String,
///     /// Five digits.
///     #[webmcp(pattern = r"\d{5}")]
///     zip_code: String,
/// }
/// ```
///
/// The struct itself takes `check` and `crate`, as a tool does. Its fields take these:
///
/// | Attribute | Meaning |
/// |---|---|
/// | `length(min = 2, max = 80)` | The code points of text. |
/// | `pattern = r"…"` | An HTML pattern, without look-around or back-references. Needs the `regex` feature. |
/// | `range(min = 1, max = 12)` | Numbers, constants, or dates and times as `"2027-03-04"` and `"19:30"`. |
/// | `step = 0.5` | For a time it counts seconds. |
/// | `items(min = 1, max = 9)` | The number of items in a list. The other rules apply to each item. |
/// | `ticked` | A `bool` that must be true. |
/// | `min_size = 1`, `max_size = 1024`, `accept = ".pdf, image/*"` | The bytes and types of a file. |
/// | `explain = "must look like AB-123"` | Says what `pattern` or `accept` asks for, in errors and hints. |
/// | `check = f`, `check = f(other, …)` | Calls `f(&field, &other, …)` for a `Result<(), impl Into<Errors>>`. |
/// | `when = field`, `when(field = "value")` | Applies only while an earlier `bool` is true, or a choice has this value or one of `[…]`. An `Option` is then required, unless it is `optional`. |
/// | `required_for = "send"` | An `Option` or a list must be filled in if the submit button with this value is pressed. |
/// | `reorder` | The rows of a `Vec` get buttons that move them up and down. |
/// | `choices`, `fixed` | The tool's loader gives the choices, or the value. |
/// | `choices_by = "other"` | The loader gives the choices for each value of an earlier field. |
/// | `lookup` | The choices are too many to list, so the router's lookup searches them. |
/// | `version` | The record's version. A page that showed another gets the error `conflict`. |
/// | `hidden`, `agent_only` | No control: the page carries the value back, or only the schema has the field. |
/// | `untrimmed` | Keeps the space around a text. |
/// | `human_only` | Kept from agents. Implied by files, passwords and secret `autocomplete` tokens. |
/// | `label`, `help`, `placeholder`, `autocomplete` | Strings. `help` replaces the doc comment. |
/// | `item_label = "…"` | What one row of a list is called, in its legend, buttons and errors. |
/// | `widget = "…"` | `textarea`, `select`, `radios`, `checkboxes`, `buttons`, `number`, `range`, `color`, `search` or `password`. |
///
/// serde's `rename`, `rename_all`, `default`, `skip` and `flatten` are honoured, with or without
/// `Deserialize`. Any other that changes how input is read is a compile error.
///
/// # Enums
///
/// An enum with serde's `tag` is a choice, followed by the fields of the chosen variant. The enum's doc comment
/// and its `label`, `help` and `widget` are the choice's. Variants take what those of a [`Choice`] do, and may
/// share a field by declaring it alike.
///
/// ```
/// use webmcp_axum::prelude::*;
///
/// /// What the ticket is about.
/// #[derive(Fields)]
/// #[serde(tag = "category")]
/// enum Category {
///     Hardware { serial: String },
///     Software { product: String, version: Option<String> },
///     Other,
/// }
/// ```
#[proc_macro_derive(Fields, attributes(webmcp, serde))]
pub fn derive_fields(input: TokenStream) -> TokenStream {
    expand::fields(&parse_macro_input!(input)).into()
}

/// Makes an enum of unit variants a field type.
///
/// ```
/// use webmcp_axum::prelude::*;
///
/// #[derive(Choice)]
/// enum Seating {
///     Indoor,
///     /// Heated in winter.
///     #[webmcp(label = "On the terrace")]
///     Terrace,
/// }
/// ```
///
/// A variant's value is its name in snake_case, unless serde's `rename` or `rename_all` gives another.
/// Its doc comment, or `help = "…"`, explains it to people and agents. One with `#[serde(skip)]` is
/// neither listed nor accepted.
#[proc_macro_derive(Choice, attributes(webmcp, serde))]
pub fn derive_choice(input: TokenStream) -> TokenStream {
    expand::choice(&parse_macro_input!(input)).into()
}
