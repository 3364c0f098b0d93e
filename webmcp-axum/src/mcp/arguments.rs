//! Divides a call's arguments between the tool's path and its fields.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::value::RawValue;
use webmcp_core::server::{Declaration, Urls as _};
use webmcp_core::{Errors, FieldError};

use super::dispatch::Target;
use super::exchange::Exchange;

/// Names and values.
pub(super) type PathArguments = Vec<(String, String)>;

impl Exchange {
    /// As they were sent. rmcp's copy has been through floats, which drop a long number's digits.
    pub(super) fn arguments(&self) -> serde_json::Result<BTreeMap<String, &RawValue>> {
        #[derive(Deserialize)]
        struct Message<'a> {
            #[serde(borrow)]
            params: Params<'a>,
        }

        #[derive(Deserialize)]
        struct Params<'a> {
            #[serde(borrow)]
            arguments: Option<BTreeMap<String, &'a RawValue>>,
        }

        Ok(serde_json::from_slice::<Message<'_>>(&self.message)?.params.arguments.unwrap_or_default())
    }

    pub(super) fn path_arguments(&self, tool: &Declaration) -> Vec<&str> {
        self.site.tool(tool).map(|served| self.mcp.path_arguments(&served.route)).unwrap_or_default()
    }

    pub(super) fn target(
        &self,
        tool: &'static Declaration,
        mut arguments: BTreeMap<String, &RawValue>,
    ) -> Result<(Target, PathArguments), Errors> {
        let (mut given, mut errors) = (Vec::new(), Errors::new());
        for name in self.path_arguments(tool) {
            match segment(arguments.remove(name)) {
                Ok(value) => given.push((name.to_owned(), value)),
                Err(error) => errors.push(error.at(name)),
            }
        }
        if !errors.is_empty() {
            return Err(errors);
        }
        let path = self.urls.action(tool, &given).map_err(|mistake| FieldError::new("path", mistake))?;
        Ok((Target { tool, path, arguments: serde_json::to_string(&arguments).unwrap_or_default() }, given))
    }
}

/// The route escapes the text, so whatever it holds stays one segment.
fn segment(argument: Option<&RawValue>) -> Result<String, FieldError> {
    let json = argument.map_or("null", RawValue::get);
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
