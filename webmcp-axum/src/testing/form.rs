use std::fmt;

use serde::Serialize;
use webmcp_core::{Status, Upload};

use super::controls::Controls;
use super::tab::Marker;
use super::transport::{Encoding, Request};
use super::{Answer, Client, listed, text_of, to_value};

/// Marks a form that holds unsent typing, which `open_page` must not lose.
pub(super) const TYPED: &str = "data-webmcp-typed";

/// A form in the visitor's hands, from [`Client::form`].
///
/// It holds what the page rendered, or what an agent's waiting call filled in. The browser's own
/// validation is left out, so that a test can reach the server's. Conditional fields can always be filled
/// in, and the server ignores those that do not apply.
#[must_use = "nothing is sent until `submit`"]
pub struct Form<'a> {
    client: &'a mut Client,
    marker: Marker,
    files: Vec<(String, Upload)>,
}

impl<'a> Form<'a> {
    #[track_caller]
    pub(super) fn new(client: &'a mut Client, tool: &str) -> Self {
        let mut forms = client.tab.markers();
        forms.retain(|marker| marker.form.is_some());
        let own = || forms.iter().filter(|marker| marker.name == tool);
        let waiting = own().find(|marker| client.calls.waiting_on(marker).is_some());
        let Some(marker) = waiting.or(own().next()).cloned() else {
            let names = listed(forms.iter().map(|marker| &marker.name));
            panic!("{} has no form for `{tool}`. Its forms: {names}", client.tab);
        };
        Self { client, marker, files: Vec::new() }
    }

    /// Moves to the form of the row with this key. The default is the first row, or the waiting one.
    ///
    /// # Panics
    ///
    /// If the list has no such row.
    #[track_caller]
    pub fn row(self, key: impl fmt::Display) -> Self {
        let (key, name) = (key.to_string(), &self.marker.name);
        let mut forms = self.client.tab.markers();
        forms.retain(|marker| marker.name == *name && marker.form.is_some());
        let rows = || forms.iter().filter_map(|marker| Some((marker, &marker.row.as_ref()?.key)));
        let Some((marker, _)) = rows().find(|(_, other)| **other == key) else {
            panic!("`{name}` has no row `{key}`. Its rows: {}", listed(rows().map(|(_, key)| key)));
        };
        Self { marker: marker.clone(), ..self }
    }

    /// Enters the members of a JSON object, in the shape of the tool's arguments. Other controls stay as they are.
    ///
    /// | Value | Effect |
    /// |---|---|
    /// | text or a number | is typed in, or picks the choice or submit button with that value |
    /// | `true`, `false` | ticks or unticks |
    /// | an array | picks exactly these choices, or makes exactly these rows |
    /// | an object | fills a group |
    /// | `null` | empties the control |
    ///
    /// # Panics
    ///
    /// If the form has no such control or choice.
    #[track_caller]
    pub fn fill(self, values: impl Serialize) -> Self {
        let values = to_value(values);
        assert!(values.is_object(), "`fill` takes an object of names and values, not {values}");
        self.controls().enter("", &values);
        self.controls().all().iter().take(1).for_each(|control| control.set_attr(TYPED, ""));
        self
    }

    /// Chooses a file. Repeat it for a control that takes several.
    ///
    /// # Panics
    ///
    /// If the form has no such file control.
    #[track_caller]
    pub fn attach(mut self, name: &str, file: Upload) -> Self {
        let control = self.controls().named(name)[0];
        assert!(control.is("[type=file]"), "`{name}` is not a file control; use `fill`");
        if !control.has_attr("multiple") {
            self.files.retain(|(other, _)| other != name);
        }
        self.files.push((name.into(), file));
        self
    }

    /// Presses the submit button. On a form that an agent filled, this is the visitor's confirmation.
    ///
    /// Otherwise the browser navigates, and the answer is what the next page says in its JSON-LD. A page
    /// outside the `ToolRouter` says nothing, so after a redirect to one the answer has only its status.
    pub async fn submit(self) -> Answer {
        let (entries, encoding) = (self.controls().entries(&self.files), self.controls().encoding());
        self.controls().all().iter().for_each(|control| control.remove_attr(TYPED));
        let Self { client, marker, .. } = self;
        let tool = marker.name.as_str();
        if let Some(call) = client.calls.take(&marker) {
            return client.send_confirmed(call, entries).await;
        }
        let request = Request::form(client.tab.resolve(&marker.url), encoding, &entries)
            .referred_by(&client.tab.url)
            .navigation();
        let response = client.transport.send(request.clone()).await;
        let reached_tool = response.parts.extensions.get::<Status>().is_some();
        let mut answer = Answer::from_response(tool, &response.parts, encoding != Encoding::Query);
        client.show(request, response).await;
        if let Some(outcome) = client.tab.outcome(tool).filter(|_| reached_tool) {
            answer = Answer::new(tool, &text_of(&outcome["text"]), outcome);
        }
        client.calls.record(tool, &answer);
        answer
    }

    fn controls(&self) -> Controls<'_> {
        self.client.tab.form_of(&self.marker).expect("only markers in forms are chosen")
    }
}

impl fmt::Debug for Form<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Form").field("tool", &self.marker.name).finish_non_exhaustive()
    }
}
