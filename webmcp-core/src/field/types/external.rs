//! Other crates' types, each behind the feature of the crate's name.

// The features `chrono` and `time` turn this one on, for its time zones.
#[cfg(feature = "jiff")]
const _: () = {
    use crate::field::Spec;
    use crate::field::zone::database::{instant, instant_spec};
    use crate::spelling::{Clock, Day};
    use crate::{FieldError, Kind, Scalar};

    /// Implements `Scalar` for a crate's date, time and date-time, from the ways to make them of numbers.
    macro_rules! calendar {
        ($date:ty: $make_date:expr; $time:ty: $make_time:expr; $both:ty: $join:expr;) => {
            calendar!($date, Date, |text| Day::canonical(text).and_then($make_date));
            calendar!($time, Time, |text| clock(text).and_then($make_time));
            calendar!($both, DateTime, |text: &str| {
                let (date, time) = text.split_once(['T', ' '])?;
                Some($join(<$date as Scalar>::parse(date).ok()?, <$time as Scalar>::parse(time).ok()?))
            });
        };
        ($type:ty, $kind:ident, $parse:expr) => {
            scalar!($type, Kind::$kind, |text| $parse(text)
                .ok_or_else(|| super::scalars::unfit::<Self>(text)));
        };
    }

    /// The hour, minute, second and nanosecond.
    fn clock(text: &str) -> Option<[u32; 4]> {
        let Clock { hour, minute, second, fraction } = Clock::read(text).ok()?;
        let digits = fraction.parse().unwrap_or(0);
        Some([hour, minute, second, digits * 10u32.pow(9 - fraction.len() as u32)])
    }

    /// Implements `Scalar` for an instant, from the ways to and from nanoseconds since 1970.
    macro_rules! instant {
        ($type:ty, $from_nanoseconds:expr, $to_nanoseconds:expr) => {
            impl Scalar for $type {
                const KIND: Kind = Kind::DateTime;

                fn parse(text: &str) -> Result<Self, FieldError> {
                    let nanoseconds = instant(&jiff::tz::TimeZone::UTC, text)?.as_nanosecond();
                    $from_nanoseconds(nanoseconds).ok_or_else(|| super::scalars::unfit::<Self>(text))
                }

                fn format(&self) -> String {
                    let instant = jiff::Timestamp::from_nanosecond($to_nanoseconds(*self));
                    instant.map_or_else(|_| self.to_string(), |instant| instant.to_string())
                }

                fn spec() -> Spec {
                    instant_spec()
                }
            }
        };
    }

    instant!(jiff::Timestamp, |nanoseconds| Self::from_nanosecond(nanoseconds).ok(), Self::as_nanosecond);

    #[cfg(feature = "chrono")]
    instant!(
        chrono::DateTime<chrono::Utc>,
        |nanoseconds: i128| {
            let (seconds, rest) =
                (nanoseconds.div_euclid(1_000_000_000), nanoseconds.rem_euclid(1_000_000_000));
            Self::from_timestamp(seconds as i64, rest as u32)
        },
        |instant: Self| i128::from(instant.timestamp()) * 1_000_000_000
            + i128::from(instant.timestamp_subsec_nanos())
    );

    #[cfg(feature = "time")]
    instant!(
        time::OffsetDateTime,
        |nanoseconds| Self::from_unix_timestamp_nanos(nanoseconds).ok(),
        Self::unix_timestamp_nanos
    );

    #[cfg(feature = "time")]
    instant!(
        time::UtcDateTime,
        |nanoseconds| Self::from_unix_timestamp_nanos(nanoseconds).ok(),
        Self::unix_timestamp_nanos
    );

    calendar! {
        jiff::civil::Date: |Day { year, month, day }| Self::new(year as i16, month as i8, day as i8).ok();
        jiff::civil::Time: |[h, m, s, nanos]: [u32; 4]| Self::new(h as i8, m as i8, s as i8, nanos as i32).ok();
        jiff::civil::DateTime: Self::from_parts;
    }

    #[cfg(feature = "chrono")]
    calendar! {
        chrono::NaiveDate: |Day { year, month, day }| Self::from_ymd_opt(year as i32, month, day);
        chrono::NaiveTime: |[h, m, s, nanos]: [u32; 4]| Self::from_hms_nano_opt(h, m, s, nanos);
        chrono::NaiveDateTime: Self::new;
    }

    #[cfg(feature = "time")]
    calendar! {
        time::Date: |Day { year, month, day }| {
            Self::from_calendar_date(year as i32, (month as u8).try_into().ok()?, day as u8).ok()
        };
        time::Time: |[h, m, s, nanos]: [u32; 4]| Self::from_hms_nano(h as u8, m as u8, s as u8, nanos).ok();
        time::PrimitiveDateTime: Self::new;
    }
};

#[cfg(feature = "rust_decimal")]
scalar!(rust_decimal::Decimal, crate::Kind::Decimal, |text| {
    Self::from_str_exact(text).map_err(|_| super::scalars::unfit::<Self>(text))
});

#[cfg(feature = "url")]
scalar!(url::Url, crate::Kind::Url, |text| {
    let text = Self::KIND.spell(text, false)?;
    text.parse().map_err(|_| crate::FieldError::new("url", "is not a valid web address"))
});

#[cfg(feature = "uuid")]
impl crate::Scalar for uuid::Uuid {
    fn parse(text: &str) -> Result<Self, crate::FieldError> {
        let message = "must be a UUID such as 123e4567-e89b-12d3-a456-426614174000";
        crate::spelling::plain(text).parse().map_err(|_| crate::FieldError::new("uuid", message))
    }

    fn format(&self) -> String {
        self.to_string()
    }

    fn rules() -> crate::Rules {
        crate::Rules { format: Some("uuid"), ..crate::Rules::new() }
    }
}
