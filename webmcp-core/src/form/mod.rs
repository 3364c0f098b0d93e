//! Forms, and the markers that offer tools to agents.
//!
//! A page configures a `FormBuilder`, which `render` writes: the `<form>`, a `Layout` of `BoundField`s, and the marker.

mod builder;
mod control;
mod field;
mod fieldset;
mod history;
mod html;
mod layout;
mod options;
mod part;
mod render;
mod scope;
mod serialize;
mod theme;

use std::fmt::{self, Display};
use std::marker::PhantomData;

use maud::{Markup, PreEscaped, Render};

pub use builder::View;
pub use field::BoundField;
pub use layout::Layout;
pub use options::BoundOption;
pub use part::Part;
pub use scope::{Framework, Loaded, Privacy, Scope, VisitData};
pub use theme::Theme;

use self::builder::FormBuilder;

use crate::input::Row;
use crate::{Locale, Setup, Tool};

/// A tool's `<form>`. Splice it into `html!`, or use `Display` with another template engine.
///
/// The tool is offered to agents while this markup is in the document. After a failed submission it
/// shows the visitor's values and the errors.
///
/// Formatting one `Form` twice gives the same markup, ids included. For a second form on the page, ask the
/// page for another.
///
/// ```
/// use maud::{Markup, html};
/// use webmcp_axum::prelude::*;
/// # /// Add a note.
/// # #[webmcp_tool]
/// # struct AddNote { text: String }
///
/// fn whole(page: &Page<AddNote>) -> Markup {
///     html! { (page.form::<AddNote>().class("card")) }
/// }
///
/// fn by_parts(page: &Page<AddNote>) -> Markup {
///     page.form::<AddNote>().layout(|fields| {
///         let text = fields.get("text");
///         html! { (text.label()) (text.control().class("wide")) (text.errors()) (fields.submit()) }
///     })
/// }
/// ```
#[must_use]
pub struct Form<'a, T> {
    builder: FormBuilder<'a>,
    tool: PhantomData<fn() -> T>,
}

/// The invisible markup of a tool without a form. A write asks the visitor in a dialog.
#[must_use]
pub struct Formless<'a, T> {
    builder: FormBuilder<'a>,
    tool: PhantomData<fn() -> T>,
}

macro_rules! shared_methods {
    ($($type:ident)*) => {$(
        impl<T: Tool> $type<'_, T> {
            /// Fills a parameter of the tool's route. The default is the current request's.
            ///
            /// A loader sees only the request's, so pass its data for another one with `setup`.
            pub fn param(mut self, name: &str, value: impl Display) -> Self {
                self.builder.params.push((name.into(), value.to_string()));
                self
            }

            /// Uses data that the page already holds, in place of the loader's. A submission
            /// is still checked against the loader's.
            pub fn setup(mut self, setup: Setup<T>) -> Self {
                self.builder.setup = Some(setup.into());
                self
            }

            /// Adds a hidden field of the application's own. It travels with each call and
            /// never appears in a schema or result.
            pub fn hidden(mut self, name: impl Into<String>, value: impl Display) -> Self {
                self.builder.state.hidden.push((name.into(), value.to_string()));
                self
            }

            /// Makes this one of a list's rows. Agents see one tool for all of them, with a
            /// required `argument` whose value is a row's `key`.
            pub fn row(mut self, argument: &str, key: impl Display, label: impl Display) -> Self {
                self.builder.state.row = Some(Row { argument: argument.into(), key: key.to_string(), label: label.to_string() });
                self
            }
        }

        impl<T: Tool> Display for $type<'_, T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(&self.render().0)
            }
        }

        impl<T: Tool> fmt::Debug for $type<'_, T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($type)).field("tool", &T::NAME).finish_non_exhaustive()
            }
        }
    )*};
}

shared_methods!(Form Formless);

impl<'a, T: Tool> Form<'a, T> {
    /// Sets the form's id, which also starts the id of each control. The default is the tool's name.
    pub fn id(mut self, id: impl Into<String>) -> Self {
        self.builder.state.id = Some(id.into());
        self
    }

    /// Offers only these of a field's choices, in this order, as for the rows on one page of a table.
    ///
    /// The schema, the check and a form that comes back with errors all keep to them. A value that is not
    /// among the field's choices is left out. It is no protection: only the loader limits what a client may send.
    pub fn offer(mut self, field: &str, values: impl IntoIterator<Item = impl Display>) -> Self {
        let values = values.into_iter().map(|value| value.to_string()).collect();
        self.builder.state.offered.insert(field.into(), values);
        self
    }

    /// Adds classes to the `<form>`.
    pub fn class(self, class: impl Display) -> Self {
        self.attr("class", class)
    }

    /// Sets any attribute of the `<form>`, such as `hx-post` or `data-turbo`.
    ///
    /// `false` removes a boolean attribute such as `novalidate`.
    pub fn attr(mut self, name: &str, value: impl Display) -> Self {
        match name {
            "id" => return self.id(value.to_string()),
            _ => self.builder.attributes.add(name, &value),
        }
        self
    }

    /// Like [`attr`](Self::attr), and does nothing for `None`.
    pub fn maybe_attr(self, name: &str, value: Option<impl Display>) -> Self {
        match value {
            Some(value) => self.attr(name, value),
            None => self,
        }
    }

    /// The URL that the form is sent to, for attributes such as `hx-post`.
    pub fn action(&self) -> String {
        self.builder.action().unwrap_or_default()
    }

    /// The value of this type that middleware gave to `Visit::provide`, such as the signed-in user.
    pub fn provided<V: 'static>(&self) -> Option<&'a V> {
        self.builder.scope.provided()
    }

    /// The request's language, for a view's own text.
    pub fn locale(&self) -> Option<&'a Locale> {
        self.builder.scope.locale()
    }

    /// Renders the form with your own markup inside it.
    ///
    /// Leaving out a required field fails the request with status 500 and a log message that names
    /// it. An optional field that is left out keeps its stored or default value, which is not in the
    /// page, and agents are not offered it. A client can still send that field: only [`Setup::fixed`]
    /// protects it. The error summary comes first unless you place it.
    pub fn layout(self, layout: impl FnOnce(&Layout<'_>) -> Markup) -> Markup {
        let mut out = String::new();
        self.builder.write_form(&mut out, Some(Box::new(layout)));
        PreEscaped(out)
    }

    /// Like [`layout`](Self::layout), for a template engine that gives a `String` of HTML and can fail.
    ///
    /// Fields and parts implement `Display` for engines such as askama, and `Serialize` for those such as
    /// minijinja. The error summary comes first unless [`Layout::summary`] was formatted or serialised.
    ///
    /// # Errors
    ///
    /// The template's own.
    pub fn template<E>(self, render: impl FnOnce(&Layout<'_>) -> Result<String, E>) -> Result<Markup, E> {
        let mut failure = None;
        let markup = self.layout(|fields| {
            render(fields).map(PreEscaped).unwrap_or_else(|error| {
                failure = Some(error);
                // So that the application gets its error, and not a report of missing fields.
                fields.all()
            })
        });
        failure.map_or(Ok(markup), Err)
    }
}

impl<T: Tool> Render for Form<'_, T> {
    fn render_to(&self, out: &mut String) {
        self.builder.render_to(out);
    }
}

impl<T: Tool> Render for Formless<'_, T> {
    fn render_to(&self, out: &mut String) {
        self.builder.write_formless(out);
    }
}

impl Scope {
    pub fn form<T: Tool>(&self) -> Form<'_, T> {
        Form { builder: FormBuilder::new(T::declaration(), self), tool: PhantomData }
    }

    pub fn formless<T: Tool>(&self) -> Formless<'_, T> {
        Formless { builder: FormBuilder::new(T::declaration(), self), tool: PhantomData }
    }
}
