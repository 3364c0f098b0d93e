use super::{Field, Value};

/// What a [`Setup`](crate::Setup) takes as a field's value: a [`Field`], or borrowed text.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the value of a field",
    note = "pass a value of the field's own type, or a `&str`"
)]
pub trait FieldValue {
    #[doc(hidden)]
    fn into_value(self) -> Value;
}

#[diagnostic::do_not_recommend]
impl<T: Field> FieldValue for T {
    fn into_value(self) -> Value {
        self.encode()
    }
}

impl FieldValue for &str {
    fn into_value(self) -> Value {
        self.to_owned().encode()
    }
}

impl FieldValue for &String {
    fn into_value(self) -> Value {
        self.encode()
    }
}

impl FieldValue for Option<&str> {
    fn into_value(self) -> Value {
        self.map(str::to_owned).encode()
    }
}
