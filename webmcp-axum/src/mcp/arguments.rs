//! Divides a call's arguments between the tool's path and its fields.

use std::fmt;

use serde::de::{Deserializer as _, MapAccess, Visitor};
use serde_json::json;
use serde_json::value::RawValue;
use webmcp_core::server::{Declaration, Refusal, Urls as _};
use webmcp_core::{Errors, FieldError};

use super::dispatch::Target;
use super::exchange::Exchange;

/// Names and values.
pub(super) type PathArguments = Vec<(String, String)>;

impl Exchange {
    pub(super) fn path_arguments(&self, tool: &Declaration) -> Vec<&str> {
        self.site.tool(tool).map(|served| self.mcp.path_arguments(&served.route)).unwrap_or_default()
    }

    pub(super) fn target(
        &self,
        tool: &'static Declaration,
        arguments: &str,
    ) -> Result<(Target, PathArguments), Errors> {
        let (given, arguments) = match self.path_arguments(tool).as_slice() {
            [] => (Vec::new(), arguments.into()),
            names => divide(arguments, names)?,
        };
        let path = self.urls.action(tool, &given).map_err(|mistake| FieldError::new("path", mistake))?;
        Ok((Target { tool, path, arguments }, given))
    }
}

/// The arguments with these names, and a JSON object of the others.
fn divide(arguments: &str, names: &[&str]) -> Result<(PathArguments, String), Errors> {
    let mut members = Members::of(arguments).map_err(|error| Refusal::from(error).error)?;
    let (mut given, mut errors) = (Vec::new(), Errors::new());
    for &name in names {
        match members.take(name).and_then(segment) {
            Ok(value) => given.push((name.to_owned(), value)),
            Err(error) => errors.push(error.at(name)),
        }
    }
    if !errors.is_empty() {
        return Err(errors);
    }
    Ok((given, members.to_json()))
}

/// An object's members, sorted by name. A map would keep only one of two with the same name.
#[derive(Default)]
pub(super) struct Members<'a>(Vec<(String, &'a RawValue)>);

impl<'a> Members<'a> {
    pub(super) fn of(object: &'a str) -> serde_json::Result<Self> {
        serde_json::Deserializer::from_str(object).deserialize_map(Self::default())
    }

    pub(super) fn to_json(&self) -> String {
        let members: Vec<_> = self.0.iter().map(|(name, value)| format!("{}:{value}", json!(name))).collect();
        format!("{{{}}}", members.join(","))
    }

    /// Removes a member, and gives its value as JSON.
    fn take(&mut self, name: &str) -> Result<&'a str, FieldError> {
        let mut values = self.0.extract_if(.., |(other, _)| other == name).map(|(_, value)| value.get());
        let first = values.next().unwrap_or("null");
        if values.all(|other| other == first) {
            return Ok(first);
        }
        Err(FieldError::new("repeated", "was sent more than once, with different values"))
    }
}

impl<'a> Visitor<'a> for Members<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        self.0.sort_by(|(one, _), (other, _)| one.cmp(other));
        Ok(self)
    }
}

/// The route escapes the text, so whatever it holds stays one segment.
fn segment(json: &str) -> Result<String, FieldError> {
    let text = match serde_json::from_str::<Option<String>>(json) {
        Ok(text) => text.unwrap_or_default(),
        Err(_) if json.parse::<i128>().is_ok() => json.into(),
        Err(_) => return Err(FieldError::new("type", "must be text or a whole number")),
    };
    match text.as_str() {
        "" => Err(FieldError::new("required", "is required")),
        "." | ".." => Err(FieldError::new("format", "cannot be only dots")),
        _ => Ok(text),
    }
}
