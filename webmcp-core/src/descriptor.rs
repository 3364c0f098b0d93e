//! What hosts and the runtime are told about a tool. `docs/protocol.md` lists the members.

use crate::Locale;
use crate::bundle::hash;
use crate::field::{Spec, Specs};
use crate::json::{Object, push_array, push_value};
use crate::locale::translate;
use crate::schema::{input_schema, manifest_schema, result_schema};
use crate::tool::{Declaration, Info, Risk};

#[doc(hidden)]
pub struct Descriptor {
    pub json: String,
    pub version: String,
    pub input_schema: String,
    pub needs_loader: bool,
    pub has_files: bool,
    pub(crate) has_rows: bool,
    /// A browser may make a tool of the form. It would expose human-only fields and the phrase.
    pub(crate) is_declarative: bool,
    /// No default is computed, as today's date would be.
    pub(crate) is_constant: bool,
}

impl Descriptor {
    pub(crate) fn of(tool: &Declaration) -> Self {
        let input_schema = input_schema(tool.info.name, tool.specs(), None);
        let mut contract = Object::build(|object| tool.write_members(object, &input_schema, None));
        // A form needs its human-only fields too, although no schema has them.
        tool.specs().walk(&mut |path, _| contract += path);
        let version = hash(contract.as_bytes());
        let json = Object::build(|object| {
            tool.write_members(object, &input_schema, None);
            object.text("version", &version);
        });
        let (specs, info) = (tool.specs(), &tool.info);
        Self {
            json,
            version,
            input_schema,
            needs_loader: specs.any(|spec| spec.loaded_choices || spec.fixed),
            has_files: specs.has_files(),
            has_rows: specs.any(Spec::has_rows),
            is_declarative: !specs.any(|spec| spec.human_only) && info.phrase.is_empty() && !info.script,
            is_constant: !specs.any(|spec| spec.default.is_some()),
        }
    }
}

impl Declaration {
    /// The members that differ from those in a bundle, or all of them for a tool that is in none.
    pub(crate) fn descriptor_changes(
        &self,
        specs: Option<&Specs>,
        locale: Option<&Locale>,
    ) -> Option<String> {
        let declared = self.descriptor();
        let tailored = specs.map(|specs| input_schema(self.info.name, specs, locale));
        let tailored = tailored.filter(|schema| *schema != declared.input_schema);
        if self.info.unlisted {
            return Some(Object::build(|object| {
                self.write_members(object, tailored.as_ref().unwrap_or(&declared.input_schema), locale);
                object.text("version", &declared.version);
            }));
        }
        (tailored.is_some() || locale.is_some()).then(|| {
            Object::build(|object| {
                let Info { title, description, phrase, .. } = self.info;
                for (key, text) in [("title", title), ("description", description), ("phrase", phrase)] {
                    object.some(key, locale.and_then(|locale| locale.lookup(text)));
                }
                if let Some(schema) = &tailored {
                    object.raw("inputSchema", schema);
                }
            })
        })
    }

    /// What the runtime says once it has filled the form or opened the dialog. Only a call needs these words.
    pub fn write_notices(&self, answer: &mut Object<'_>, locale: Option<&Locale>) {
        let mut say = |key, text| _ = answer.text(key, &translate(locale, text));
        if !self.info.confirms() {
            return say("notice", "An assistant used this form.");
        }
        let awaiting = if self.specs().any(|spec| spec.human_only) {
            "Not done yet. The visitor has to complete the fields that only a person may fill in, and confirm \
             on the page. Then get_page_context has the outcome."
        } else {
            "Not done yet. The visitor has to confirm on the page. Then get_page_context has the outcome."
        };
        say("awaiting", awaiting);
        say("notice", "An assistant filled in this form. Check it, then submit it.");
        say("changed", "An assistant changed this form. Check it again, then submit it.");
        say("unfit", "Not done. The form cannot hold this value of {name}.");
    }

    /// The tool's entry in the whole site's manifest.
    pub fn write_manifest_entry(&self, out: &mut String, route: &str) {
        let mut object = Object::new(out);
        self.write_members(&mut object, &manifest_schema(self.specs()), None);
        object.text("route", route).flag("unlisted", self.info.unlisted);
        if !self.info.examples.is_empty() {
            push_array(object.key("examples"), self.info.examples, |out, example| {
                push_raw(Object::new(out).text("prompt", example.prompt).key("arguments"), example.arguments);
            });
        }
    }

    fn write_members(&self, object: &mut Object<'_>, input_schema: &str, locale: Option<&Locale>) {
        let info = &self.info;
        let optional = |text: &'static str| (!text.is_empty()).then(|| translate(locale, text));
        object.text("name", info.name).some("title", optional(info.title));
        object.text("description", &translate(locale, info.description)).raw("inputSchema", input_schema);
        object.raw("outputSchema", &result_schema(info.output_schema.map(|schema| schema()).as_deref()));
        let mut annotations = object.object("annotations");
        annotations.value("readOnlyHint", &!info.is_write());
        annotations.flag("consequentialHint", info.risk == Risk::Consequential);
        annotations.flag("untrustedContentHint", info.untrusted_output);
        info.annotations.iter().for_each(|(key, json)| push_raw(annotations.key(key), json));
        drop(annotations);
        object.text("method", info.method()).flag("confirm", info.confirms()).flag("wait", info.wait);
        object.flag("native", info.native).flag("script", info.script).some("phrase", optional(info.phrase));
    }
}

fn push_raw(out: &mut String, json: &str) {
    push_value(out, &serde_json::from_str::<&serde_json::value::RawValue>(json).ok());
}

/// The descriptor of `get_page_context`, which the runtime implements.
#[doc(hidden)]
pub fn page_context() -> String {
    Object::build(|object| {
        object.text("name", "get_page_context").text("title", "Page context").text(
            "description",
            "Get this page's state, tools, form fields, pending confirmations and last call, and the tools on \
             other pages.",
        );
        object.raw("inputSchema", r#"{"type":"object","properties":{},"additionalProperties":false}"#);
        object.raw("outputSchema", &result_schema(Some(r#"{"type":"object"}"#)));
        object.object("annotations").flag("readOnlyHint", true);
    })
}
