//! Divides a call's arguments between the tool's path and its fields.

use webmcp_core::server::{Declaration, Urls as _};
use webmcp_core::{Errors, FieldError};

use super::dispatch::Target;
use super::exchange::Exchange;
use super::members::Members;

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
    let mut members = Members::of(arguments)?;
    let (mut given, mut errors) = (Vec::new(), Errors::new());
    for &name in names {
        match members.take(name, segment) {
            Ok(value) => given.push((name.to_owned(), value)),
            Err(error) => errors.push(error),
        }
    }
    if !errors.is_empty() {
        return Err(errors);
    }
    Ok((given, members.to_json()))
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
