//! What hosts and the runtime are told about a tool. `docs/protocol.md` lists the members.

use serde::Serialize;

use super::{BuiltIn, Declaration};
use crate::field::{Spec, Specs, Value};
use crate::json::{Json, Written, to_html_safe_json};
use crate::locale::{Locale, fill, translate};
use crate::protocol::{Notices, ToolJson, hash};
use crate::schema::{add_to_description, constant_schema, input_schema, manifest_schema, result_schema};

/// What is the same for a tool in every request and every process.
pub(crate) struct Descriptor {
    pub(crate) json: String,
    pub(crate) version: String,
    pub(crate) input_schema: Written,
    pub(crate) needs_loader: bool,
    pub(crate) has_files: bool,
    pub(crate) has_rows: bool,
    pub(crate) has_instants: bool,
    pub(crate) has_required_for: bool,
    /// A browser may make a tool of the form. It would expose human-only fields and the phrase, lack
    /// a choice of buttons, and lose a value that does not apply without a word.
    pub(crate) is_declarative: bool,
    /// No field has a default, which might be computed as today's date is.
    pub(crate) is_constant: bool,
    /// The runtime's modules that the form needs from the start, with or without an agent.
    pub(crate) modules: Vec<&'static str>,
}

impl Descriptor {
    pub(crate) fn of(tool: &Declaration) -> Self {
        let input_schema = constant_schema(tool.info.name, tool.specs());
        let members = tool.members(Json::Written(input_schema.clone()), None);
        let mut contract = to_html_safe_json(&members);
        // A form needs its human-only fields too, although no schema has them.
        tool.specs().walk(&mut |path, _| contract += path);
        let version = hash(contract.as_bytes());
        let json = to_html_safe_json(&ToolJson { version: Some(&version), ..members });
        let (specs, info) = (tool.specs(), &tool.info);
        let modules = [
            ("dependent", specs.any(|spec| spec.dependence.is_some())),
            ("files", specs.has_files()),
            ("live", info.live),
            ("lookup", specs.any(|spec| spec.lookup)),
            ("when", specs.has_conditions()),
        ];
        Self {
            modules: modules.into_iter().filter_map(|(name, is_needed)| is_needed.then_some(name)).collect(),
            json,
            version,
            input_schema,
            needs_loader: specs
                .any(|spec| spec.loaded_choices || spec.fixed || spec.is_version() || spec.is_dynamic()),
            has_files: specs.has_files(),
            has_rows: specs.any(Spec::has_rows),
            has_instants: specs.zone().is_some(),
            has_required_for: specs.any(|spec| spec.required_for.is_some()),
            is_declarative: !specs.any(|spec| spec.human_only || spec.is_buttons() || spec.is_conditional())
                && info.phrase.is_empty()
                && !info.script,
            is_constant: !specs.any(|spec| spec.default.is_some()),
        }
    }
}

impl Declaration {
    /// The descriptor, as HTML-safe JSON.
    pub fn json(&self) -> &str {
        &self.descriptor().json
    }

    pub fn has_files(&self) -> bool {
        self.descriptor().has_files
    }

    /// A hash of the declaration.
    pub fn version(&self) -> &str {
        &self.descriptor().version
    }

    /// The descriptors of a page's listed tools and of the runtime's own, as an array of HTML-safe JSON.
    pub fn descriptors(tools: &[&Self], built_in: &[BuiltIn]) -> String {
        let listed = tools.iter().filter(|tool| !tool.info.unlisted);
        let descriptors: String = listed.flat_map(|tool| [&tool.descriptor().json, ","]).collect();
        let built_in: Vec<_> = built_in.iter().map(|tool| to_html_safe_json(&tool.descriptor())).collect();
        format!("[{descriptors}{}]", built_in.join(","))
    }

    /// The members that differ from those in a bundle, or all of them for a tool that is in none.
    pub(crate) fn descriptor_changes(&self, specs: &Specs, locale: Option<&Locale>) -> Option<Written> {
        let (declared, info) = (self.descriptor(), &self.info);
        let is_as_declared = std::ptr::eq(specs, self.specs()) && declared.is_constant;
        let schema = if is_as_declared {
            declared.input_schema.clone()
        } else {
            input_schema(info.name, specs, locale)
        };
        if info.unlisted {
            let whole =
                ToolJson { version: Some(&declared.version), ..self.members(Json::Written(schema), locale) };
            return Some(Written::of(&whole));
        }
        if schema == declared.input_schema && locale.is_none() {
            return None;
        }
        let mut changes = Json::object([]);
        for (member, text) in
            [("title", info.title), ("description", info.description), ("phrase", info.phrase)]
        {
            changes.set_some(member, locale.and_then(|locale| locale.lookup(text)));
        }
        changes.set_some("inputSchema", (schema != declared.input_schema).then_some(Json::Written(schema)));
        Some(changes.write())
    }

    pub(crate) fn notices(&self, needs_visitor: bool, locale: Option<&Locale>) -> Notices {
        let say = |text| translate(locale, text);
        if !self.info.confirms() {
            return Notices { notice: say("An assistant used this form."), ..Notices::default() };
        }
        let awaiting = if needs_visitor {
            "Not done yet. The visitor has to complete the fields that only a person may fill in, and confirm \
             on the page. Then call get_page_context with outcome_of set to this tool's name."
        } else {
            "Not done yet. The visitor has to confirm on the page. Then call get_page_context with outcome_of set to \
             this tool's name."
        };
        Notices {
            notice: say("An assistant filled in this form. Check it, then submit it."),
            awaiting: Some(say(awaiting)),
            changed: Some(say("An assistant changed this form. Check it again, then submit it.")),
            unfit: Some(say("Not done. The form cannot hold this value of {name}.")),
        }
    }

    /// The tool's entry in the manifest that releases are compared by.
    pub fn manifest_entry<'a>(&self, route: &'a str) -> ManifestEntry<'a> {
        self.entry(route, manifest_schema(self.specs()))
    }

    /// The same with the schema that agents get, for the site's public list of tools.
    pub fn public_entry<'a>(&self, route: &'a str) -> ManifestEntry<'a> {
        self.entry(route, Json::Written(self.descriptor().input_schema.clone()))
    }

    fn entry<'a>(&self, route: &'a str, input_schema: Json) -> ManifestEntry<'a> {
        let examples = self.info.examples.iter().map(|example| {
            Json::object([("prompt", example.prompt.into()), ("arguments", parse(example.arguments))])
        });
        ManifestEntry {
            tool: self.members(input_schema, None),
            route,
            unlisted: self.info.unlisted,
            examples: examples.collect(),
        }
    }

    fn members(&self, input_schema: Json, locale: Option<&Locale>) -> ToolJson<'static> {
        let info = &self.info;
        let text = |text: &'static str| (!text.is_empty()).then(|| translate(locale, text));
        ToolJson {
            name: Some(info.name),
            title: text(info.title),
            description: text(info.description),
            input_schema: Some(input_schema),
            output_schema: Some(result_schema(info.output_schema.map(|schema| parse(&schema())))),
            annotations: Some(self.annotations()),
            method: Some(info.method()),
            confirm: info.confirms(),
            wait: info.wait,
            native: info.native,
            script: info.script,
            phrase: text(info.phrase),
            timeout: info.timeout_ms,
            version: None,
        }
    }

    fn annotations(&self) -> Json {
        let info = &self.info;
        let mut annotations = Json::object([("readOnlyHint", (!info.is_write()).into())]);
        if info.is_consequential() {
            annotations.set("consequentialHint", true);
        }
        if info.untrusted_output {
            annotations.set("untrustedContentHint", true);
        }
        info.annotations.iter().for_each(|(key, json)| annotations.set(key, parse(json)));
        annotations
    }
}

#[derive(Serialize)]
#[doc(hidden)]
pub struct ManifestEntry<'a> {
    #[serde(flatten)]
    tool: ToolJson<'static>,
    route: &'a str,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    unlisted: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    examples: Vec<Json>,
}

/// For JSON that generated code holds.
pub(super) fn parse(json: &str) -> Json {
    Json::parse(json).unwrap_or_else(|_| Json::Literal("null".into()))
}

impl Declaration {
    /// The schema of the fields before any loader has run. With `may_edit`, any of them may have a stored value.
    pub fn declared_schema(&self, locale: Option<&Locale>, zone: Option<&str>, may_edit: bool) -> String {
        let mut specs = self.specs().clone();
        zone.into_iter().for_each(|zone| specs.set_zone(zone));
        if let Some(locale) = locale {
            specs.translate_values(locale);
            specs.translate_texts(locale);
        }
        specs.edit_each(|spec| spec.stored = (may_edit && !spec.is_buttons()).then_some(Value::Kept));
        let mut schema = parse(input_schema(self.info.name, &specs, locale).text());
        open_awaited(&specs, &mut schema);
        let needed = specs
            .iter()
            .filter(|spec| spec.stored.is_some() && spec.is_argument() && spec.is_always_required());
        let needed: Vec<_> = needed.map(|spec| &*spec.name).collect();
        if !needed.is_empty() {
            let words = translate(locale, "These are required if they have none: {fields}.");
            add_to_description(&mut schema, &fill(&words, &[("fields", needed.join(", "))]));
        }
        schema.to_string()
    }

    pub fn has_human_only_field(&self) -> bool {
        self.specs().any(|spec| spec.human_only)
    }

    pub fn has_argument(&self, name: &str) -> bool {
        self.specs().find(name).is_some_and(|(_, spec)| spec.is_argument())
    }
}

/// Lets a `Dynamic` have any members, since only its loader knows them.
fn open_awaited(specs: &Specs, object: &mut Json) {
    for spec in specs.iter() {
        let property = object.get_mut("properties").and_then(|properties| properties.get_mut(&spec.name));
        let property =
            if spec.list.is_some() { property.and_then(|list| list.get_mut("items")) } else { property };
        let Some((fields, group)) = spec.fields().zip(property) else { continue };
        if spec.awaits_fields() {
            group.set("additionalProperties", true);
        }
        open_awaited(fields, group);
    }
}
