//! A path parameter that a client gives as an argument, and that is described and checked as a field is.

use crate::field::{Decoder, Field, Mode, Specs, Value};
use crate::schema::input_schema;
use crate::{Errors, Locale, Scalar};

#[derive(Clone)]
#[doc(hidden)]
pub struct Parameter {
    specs: Specs,
    check: fn(&mut Decoder<'_>),
}

impl Parameter {
    pub fn new<V: Scalar>(name: &'static str, help: &'static str) -> Self {
        let spec = <V as Field>::describe().named(name, crate::field::humanize(name), help);
        Self { specs: Specs::new(vec![spec]), check: |decoder| _ = decoder.field(V::decode, None) }
    }

    /// The schema of an object that has only this argument.
    pub fn schema(&self, locale: Option<&Locale>) -> String {
        let mut specs = self.specs.clone();
        locale.iter().for_each(|locale| specs.translate_texts(locale));
        input_schema("", &specs, locale).text().into()
    }

    /// The text as it belongs in a path.
    pub fn canonical(&self, text: &str) -> Result<String, Errors> {
        let (mut values, mut errors) = (Value::Group(vec![Value::Text(text.into())]), Errors::new());
        (self.check)(&mut Decoder::new(
            &self.specs,
            &mut values,
            &mut errors,
            Mode { whole: false, dry_run: false },
        ));
        if errors.is_empty() {
            Ok(values.child(0).text().unwrap_or_default().trim().into())
        } else {
            Err(errors)
        }
    }
}
