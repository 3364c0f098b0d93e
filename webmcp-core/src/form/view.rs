//! A tool's `view`, which renders its form wherever that appears.

use std::marker::PhantomData;

use maud::{Markup, Render};

use super::{Draft, Form};

/// The application's function, for a form whose tool is not in its type.
#[doc(hidden)]
pub struct View(pub fn(Form<'_, ()>) -> Markup);

impl View {
    pub fn call<T>(view: fn(Form<'_, T>) -> Markup, form: Form<'_, ()>) -> Markup {
        view(Form { draft: form.draft, tool: PhantomData })
    }
}

impl Render for Draft<'_> {
    fn render_to(&self, out: &mut String) {
        let view = self.tool.view.filter(|_| !self.in_view).and_then(|view| view.downcast_ref());
        let Some(View(view)) = view else { return self.write_form(out, None) };
        // A view may wrap the form in a heading, which a refused visitor must not see either.
        if !self.is_refused() {
            view(Form { draft: self.for_view(), tool: PhantomData }).render_to(out);
        }
    }
}
