//! Faults in a declaration that the compiler cannot see.

use crate::Limits;
use crate::field::Spec;
use crate::input::Reader;
use crate::schema::MAX_BYTES;
use crate::tool::{Declaration, Example};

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
        self.specs().walk(&mut |path, spec| review.field(path, spec));
        let size = self.descriptor().input_schema.len();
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
    fn field(&mut self, path: &str, spec: &Spec) {
        let problems = spec.mistakes.iter().cloned().chain(spec.rule_mistakes().map(Into::into));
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
        let faults: Vec<_> = match Reader::new(tool, None, &Limits::new()).json(example.arguments.as_bytes())
        {
            Err(refusal) => vec![refusal.error.to_string()],
            Ok(submission) => {
                let submitted = submission.decode(tool, None, true, &mut { tool.check });
                // A loader may supply what the example leaves out.
                let faults =
                    submitted.errors.iter().filter(|error| !(has_loader && error.code() == "required"));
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
