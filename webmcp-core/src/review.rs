//! Mistakes in a declaration that the compiler cannot see.

use crate::field::{Placement, Spec};
use crate::input::Reader;
use crate::schema::MAX_BYTES;
use crate::setup::ResolvedFields;
use crate::tool::{Declaration, Example};
use crate::{FieldError, Limits};

/// Sentences that read on from the tool's name.
#[derive(Default)]
#[doc(hidden)]
pub struct Review {
    /// The tool cannot be served.
    pub problems: Vec<String>,
    /// Agents would do better after a change.
    pub advice: Vec<String>,
}

impl Declaration {
    pub fn review(&'static self, has_loader: bool) -> Review {
        let mut review = Review::default();
        review.advise_length("its name", self.info.name, 30);
        review.advise_length("its description", self.info.description, 500);
        self.specs().walk(&mut |path, spec| review.field(self, path, spec));
        if self.specs().iter().filter(|spec| spec.is_version()).count() > 1 {
            review.problems.push("it has more than one `version` field; keep one".into());
        }
        if self.specs().iter().filter(|spec| spec.is_buttons()).count() > 1 {
            review
                .problems
                .push("only one button is ever pressed, so only one field can be \"buttons\"".into());
        }
        if self.descriptor().needs_loader && !has_loader {
            let problem =
                "it has `choices`, `fixed` or `version` fields but no loader; add one with `.loader(…)`";
            review.problems.insert(0, problem.into());
        }
        let size = self.descriptor().input_schema.text().len();
        if size > MAX_BYTES {
            let fix = "shorten descriptions, split the tool, or give long choice lists from a loader";
            review
                .problems
                .push(format!("its input schema has {size} bytes, over the limit of {MAX_BYTES}; {fix}"));
        }
        self.info.examples.iter().for_each(|example| review.example(self, example, has_loader));
        review
    }
}

impl Review {
    fn field(&mut self, tool: &Declaration, path: &str, spec: &Spec) {
        let problems = spec.mistakes.iter().cloned().chain(spec.rule_mistakes().map(Into::into));
        let problems = problems.chain(misplacement(tool, path, spec).map(Into::into));
        let problems =
            problems.chain(spec.required_for.and_then(|button| button_mistake(tool, spec, button)));
        self.problems.extend(problems.map(|problem| format!("the field `{path}`: {problem}")));
        if spec.is_argument() && spec.help.is_empty() {
            self.advice.push(format!("the field `{path}` has no description; add a doc comment"));
        }
        self.advise_length(&format!("the description of `{path}`"), &spec.help, 150);
    }

    fn advise_length(&mut self, what: &str, text: &str, advised: usize) {
        let length = text.chars().count();
        if length > advised {
            self.advice.push(format!("{what} has {length} characters; Chrome advises at most {advised}"));
        }
    }

    fn example(&mut self, tool: &'static Declaration, example: &Example, has_loader: bool) {
        let fields = ResolvedFields::declared(tool);
        let faults: Vec<_> = match Reader::new(&fields, &Limits::new()).json(example.arguments.as_bytes()) {
            Err(rejection) => vec![rejection.error.to_string()],
            Ok(submission) => {
                let submitted = submission.bind(true, None, &mut { tool.check });
                // A loader may supply what the example leaves out.
                let is_for_loader = |error: &FieldError| {
                    let group = error.field().rsplit_once('.').and_then(|(group, _)| tool.specs().at(group));
                    error.code() == "required" || group.is_some_and(Spec::is_dynamic)
                };
                let faults = submitted.errors.iter().filter(|error| !(has_loader && is_for_loader(error)));
                // Only a request can look a name up.
                let faults =
                    faults.filter(|error| tool.specs().at(error.field()).is_none_or(|spec| !spec.lookup));
                faults.map(ToString::to_string).collect()
            }
        };
        if !faults.is_empty() {
            self.problems.push(format!(
                "its example \"{}\" is invalid: {}",
                example.prompt,
                faults.join("; ")
            ));
        }
    }
}

/// What is wrong with a field's `required_for`.
fn button_mistake(tool: &Declaration, spec: &Spec, button: &str) -> Option<String> {
    let Some(buttons) = tool.specs().iter().find(|spec| spec.is_buttons()) else {
        return Some("`required_for` needs a field with `widget = \"buttons\"` in the tool".into());
    };
    if buttons.rules.choices.as_ref().is_some_and(|choices| choices.find(button).is_none()) {
        return Some(format!("`required_for` names `{button}`, which is not a value of `{}`", buttons.name));
    }
    (!spec.can_be_cleared() || spec.is_demanded)
        .then(|| "`required_for` needs a field that may be empty; make it an `Option`, with `optional` if it has `when`".into())
}

/// Why a field cannot do without an ordinary control.
fn misplacement(tool: &Declaration, path: &str, spec: &Spec) -> Option<&'static str> {
    let info = &tool.info;
    let parent = path.rsplit_once('.').and_then(|(parent, _)| tool.specs().at(parent));
    let is_row_id = spec.placement == Placement::Hidden && parent.is_some_and(|parent| parent.list.is_some());
    let is_single = spec.kind().is_some() && spec.list.is_none();
    Some(match spec.placement {
        Placement::Control if spec.is_buttons() && path != spec.name => {
            "\"buttons\" cannot be in a group or a row; move the field to the tool"
        }
        Placement::Control if spec.is_buttons() && info.native => {
            "the browser's own tool could not choose a button; remove `native`, or use \"radios\""
        }
        Placement::Control if spec.is_conditional() && info.native => {
            "the browser's own tool would lose a value that does not apply; remove `native`"
        }
        Placement::Control if spec.is_conditional() && spec.is_buttons() => {
            "the submit buttons always show; move the field out of the variant or remove `when`"
        }
        _ if spec.lookup && info.script => "page script cannot take a `lookup` field; use `choices`",
        _ if spec.lookup && spec.human_only => {
            "a `lookup` field cannot be in a human-only group; move it out"
        }
        Placement::Control => return None,
        _ if is_row_id && spec.is_required() => {
            "a new row has no value for this `hidden` field; make it an `Option`"
        }
        _ if path != spec.name && !is_row_id => {
            "`version` and `agent_only` cannot be in a group or a row, nor `hidden` in a group; move the field to the tool"
        }
        Placement::Hidden | Placement::Version if !is_single => {
            "a `hidden` or `version` field holds one value; give it a type such as `String` or `u32`"
        }
        Placement::Version if !info.is_write() => "only a write can have a conflict; use `hidden`",
        Placement::Hidden | Placement::Version => return None,
        Placement::AgentOnly if info.confirms() => {
            "the visitor would confirm a value that the form does not show; remove `agent_only`"
        }
        Placement::AgentOnly if info.native => {
            "the browser makes a `native` tool from the controls; remove `native` or `agent_only`"
        }
        Placement::AgentOnly if spec.is_required() => {
            "no person could send this `agent_only` field; make it an `Option`, or give it a default"
        }
        Placement::AgentOnly => return None,
    })
}
