use std::fmt;

use schemars::JsonSchema;
use serde::{Serialize, Serializer};

/// An amount in US dollars, such as `$129.00`.
#[derive(Clone, Copy, Default, JsonSchema)]
#[schemars(transparent)]
pub(crate) struct Money {
    #[schemars(with = "String")]
    pub(crate) cents: i64,
}

impl fmt::Display for Money {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "${}.{:02}", self.cents / 100, self.cents % 100)
    }
}

impl Serialize for Money {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
