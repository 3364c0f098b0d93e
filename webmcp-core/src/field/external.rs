//! Other crates' types, each behind the feature of the crate's name.

/// Implements `Scalar` from a parser whose error says nothing that the kind's checks have not.
#[allow(unused_macros, reason = "every use is behind a feature")]
macro_rules! scalar {
    ($type:ty, $kind:ident, $parse:expr) => {
        impl crate::Scalar for $type {
            const KIND: crate::Kind = crate::Kind::$kind;

            fn parse(text: &str) -> Result<Self, crate::FieldError> {
                $parse(text).map_err(|_| super::scalars::out_of_range())
            }

            fn format(&self) -> String {
                self.to_string()
            }
        }
    };
}

#[cfg(feature = "jiff")]
const _: () = {
    scalar!(jiff::civil::Date, Date, str::parse);
    scalar!(jiff::civil::Time, Time, str::parse);
    scalar!(jiff::civil::DateTime, DateTime, str::parse);
};

#[cfg(feature = "chrono")]
const _: () = {
    use chrono::{NaiveDate, NaiveDateTime, NaiveTime, ParseResult};

    fn date_time(text: &str) -> ParseResult<NaiveDateTime> {
        let (date, time) = text.split_once('T').unwrap_or_default();
        Ok(NaiveDateTime::new(date.parse()?, time.parse()?))
    }

    scalar!(NaiveDate, Date, str::parse);
    scalar!(NaiveTime, Time, str::parse);
    scalar!(NaiveDateTime, DateTime, date_time);
};

#[cfg(feature = "time")]
const _: () = {
    use time::format_description::well_known::Iso8601;
    use time::{Date, PrimitiveDateTime, Time};

    scalar!(Date, Date, |text| Date::parse(text, &Iso8601::DEFAULT));
    scalar!(Time, Time, |text| Time::parse(text, &Iso8601::DEFAULT));
    scalar!(PrimitiveDateTime, DateTime, |text| PrimitiveDateTime::parse(text, &Iso8601::DEFAULT));
};

#[cfg(feature = "rust_decimal")]
scalar!(rust_decimal::Decimal, Decimal, rust_decimal::Decimal::from_str_exact);

#[cfg(feature = "url")]
impl crate::Scalar for url::Url {
    const KIND: crate::Kind = crate::Kind::Url;

    fn parse(text: &str) -> Result<Self, crate::FieldError> {
        text.parse().map_err(|_| crate::FieldError::new("url", "is not a valid web address"))
    }

    fn format(&self) -> String {
        self.to_string()
    }
}

#[cfg(feature = "uuid")]
impl crate::Scalar for uuid::Uuid {
    fn parse(text: &str) -> Result<Self, crate::FieldError> {
        let message = "must be a UUID such as 123e4567-e89b-12d3-a456-426614174000";
        text.parse().map_err(|_| crate::FieldError::new("uuid", message))
    }

    fn format(&self) -> String {
        self.to_string()
    }

    fn rules() -> crate::Rules {
        crate::Rules { format: Some("uuid"), ..crate::Rules::new() }
    }
}
