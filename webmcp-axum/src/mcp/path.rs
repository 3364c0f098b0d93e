//! The parameters of a tool's route that a client gives among its arguments.

use serde_json::{Value, json};
use webmcp_core::server::{Declaration, Line, Parameter, fill, humanize, translate};
use webmcp_core::{Errors, FieldError, Locale};

use super::Mcp;
use super::dispatch::Target;
use super::exchange::Exchange;
use super::members::Members;
use crate::request::Context;
use crate::site::Route;

impl Mcp {
    /// The parameters of a tool's route that the endpoint's own URL does not give.
    pub(crate) fn path_arguments<'a>(&self, route: &'a Route) -> Vec<&'a str> {
        route.parameters().filter(|name| !self.route.contains(&format!("{{{name}}}"))).collect()
    }

    /// `None` unless the application has given it a type.
    fn parameter(&self, route: &Route, name: &str) -> Option<&Parameter> {
        let end = format!("{{{name}}}");
        let found =
            self.parameters.iter().find(|(part, _)| part.ends_with(&end) && route.pattern().contains(part));
        found.map(|(_, parameter)| parameter)
    }
}

impl Exchange {
    pub(super) fn path_arguments(&self, tool: &Declaration) -> Vec<&str> {
        self.site.tool(tool).map(|served| self.mcp.path_arguments(&served.route)).unwrap_or_default()
    }

    /// Divides a call's arguments between the tool's path and its fields.
    pub(super) fn target(&self, tool: &'static Declaration, arguments: &str) -> Result<Target, Errors> {
        let (mut given, mut errors, mut arguments) = (Vec::new(), Errors::new(), arguments.to_owned());
        if let (Some(served), names @ [_, ..]) = (self.site.tool(tool), self.path_arguments(tool).as_slice())
        {
            let mut members = Members::of(&arguments)?;
            for &name in names {
                let text = members.take(name, segment).map_err(Errors::from);
                let parameter = self.mcp.parameter(&served.route, name);
                match text.and_then(|text| {
                    parameter.map_or(Ok(text.clone()), |parameter| parameter.canonical(&text))
                }) {
                    Ok(value) => given.push((name.to_owned(), value)),
                    Err(own) => errors.extend(own),
                }
            }
            arguments = members.to_json();
        }
        if !errors.is_empty() {
            return Err(errors);
        }
        let path = self.urls.action(tool, &given).map_err(|mistake| FieldError::new("path", mistake))?;
        Ok(Target { tool, path, arguments })
    }

    pub(super) fn path_schema(
        &self,
        tool: &Declaration,
        name: &str,
        locale: Option<&Locale>,
    ) -> serde_json::Result<Value> {
        let route = self.site.tool(tool).map(|served| &served.route);
        if let Some(parameter) = route.and_then(|route| self.mcp.parameter(route, name)) {
            return Ok(serde_json::from_str::<Value>(&parameter.schema(locale))?["properties"][name].take());
        }
        let words = translate(locale, "The {name} in the address {route}.");
        let description = fill(&words, &[("name", name), ("route", route.map_or("", Route::pattern))]);
        Ok(json!({ "type": "string", "description": description }))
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

/// What a person is asked to agree to, for a request that has been checked. Its path says which record it is about.
pub(super) fn summary(context: &Context) -> Vec<Line> {
    let site = context.site();
    let route = context.call.and_then(|call| site.tool(call.tool)).map(|served| &served.route);
    let names =
        Mcp::of(&site.settings).zip(route).map(|(mcp, route)| mcp.path_arguments(route)).unwrap_or_default();
    let line = |name| {
        let label = translate(context.locale(), &humanize(name)).into_owned();
        Some(Line::new(label, context.urls.param(name)?.into()))
    };
    let subject = names.into_iter().filter_map(line).collect();
    context.scope.bound().map(|form| form.summary(subject)).unwrap_or_default()
}
