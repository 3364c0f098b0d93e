//! Which conditional fields a browser would show. The runtime's `when.js` decides in the same way.

use dom_query::{NodeRef, Selection};
use serde_json::Value;

use super::controls::{Controls, name_of, values};

impl<'a> Controls<'a> {
    /// The sections around a control whose fields do not apply.
    fn hidden_around(&self, control: &NodeRef<'a>) -> impl Iterator<Item = NodeRef<'a>> {
        control.ancestors_it(None).filter(|node| {
            let conditions = node.attr("data-webmcp-when").and_then(|json| serde_json::from_str(&json).ok());
            conditions.is_some_and(|all: Vec<(String, Vec<String>)>| {
                all.iter().any(|(name, wanted)| self.rules_out(name, wanted))
            })
        })
    }

    /// A controller without a control, as when a submit button decides, rules nothing out.
    fn rules_out(&self, name: &str, wanted: &[String]) -> bool {
        let mut controls = self.all();
        controls.retain(|control| name_of(control) == name);
        let Some(first) = controls.first() else { return false };
        let mut held: Vec<_> = controls.iter().flat_map(values).collect();
        if held.is_empty() && first.is("[type=checkbox]") {
            held.push("false".into());
        }
        !held.iter().any(|value| wanted.contains(value))
    }

    /// Whether the control is not sent, because it is hidden together with a secret or a file.
    pub(super) fn is_withheld(&self, control: &NodeRef<'a>) -> bool {
        self.hidden_around(control)
            .any(|section| Selection::from(section).select("[data-webmcp-human]").exists())
    }

    #[track_caller]
    pub(super) fn assert_shown(&self, control: &NodeRef<'a>) {
        if let Some(section) = self.hidden_around(control).next() {
            let legend = section.first_element_child().map(|legend| legend.text()).unwrap_or_default();
            panic!("`{}` does not show, so nobody could fill it in. {legend}", name_of(control));
        }
    }

    /// An object's members have no order, so this is checked after all of them have been entered.
    #[track_caller]
    pub(super) fn assert_entered_shown(&self, entered: &Value) {
        for control in self.all().iter().filter(|control| !control.is("[type=hidden]")) {
            let pointer = format!("/{}", name_of(control).replace(['.', '['], "/").replace(']', ""));
            if entered.pointer(&pointer).is_some_and(|value| !value.is_null()) {
                self.assert_shown(control);
            }
        }
    }
}
