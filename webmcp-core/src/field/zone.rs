//! The time zone in which people see and type an instant. The canonical text is a date and time in UTC, then `Z`.

use std::sync::Arc;

use crate::error::FieldError;

/// A trait, so that only the features which bring instants need a database of zones.
pub(crate) trait Zone: Send + Sync {
    /// Its IANA name.
    fn name(&self) -> &str;

    /// The zone of that name, or UTC if there is none.
    fn named(&self, name: &str) -> Arc<dyn Zone>;

    /// The canonical text of a time with an offset, or of a local time.
    fn read(&self, text: &str) -> Result<String, FieldError>;

    /// What a clock shows at an instant.
    fn local(&self, canonical: &str) -> String;

    /// The same, with an offset if the clock shows that time twice.
    fn show(&self, canonical: &str) -> String;

    /// Whether only a text control could tell which of two instants is meant by a control's text.
    fn needs_offset(&self, text: &str) -> bool;
}

#[cfg(feature = "jiff")]
pub(super) mod database {
    use std::sync::Arc;

    use jiff::Timestamp;
    use jiff::civil::DateTime;
    use jiff::tz::{AmbiguousOffset, Offset, TimeZone};

    use super::Zone;
    use crate::error::FieldError;
    use crate::field::{Kind, Rules, Spec};
    use crate::spelling;

    const BAD_OFFSET: &str = "must end in Z or in an offset such as +01:00, or else be a time in {zone}";
    const SKIPPED: &str = "does not exist in {zone}, because the clocks go forward then; choose another time";
    const REPEATED: &str = "happens twice in {zone}, because the clocks go back then; write {first} for the first time or {second} for the second";

    pub(in crate::field) fn instant_spec() -> Spec {
        Spec { zone: Some(Arc::new(TimeZone::UTC)), ..Spec::scalar(Kind::DateTime, Rules::new()) }
    }

    /// Reads a time with an offset, or else one in the zone.
    pub(in crate::field) fn instant(zone: &TimeZone, text: &str) -> Result<Timestamp, FieldError> {
        let text = spelling::plain(text);
        let (local, offset) = split_offset(&text);
        let bad_offset = || FieldError::new("date_time", BAD_OFFSET).with("zone", zone.name());
        let local = spelling::date_time(local)
            .map_err(|error| if error == spelling::ZONED_DATE_TIME { bad_offset() } else { error.into() })?;
        if !offset.is_empty() {
            return format!("{local}{}", offset.replace("UTC", "Z")).parse().map_err(|_| bad_offset());
        }
        let time: DateTime = local.parse().map_err(|_| out_of_range())?;
        match zone.to_ambiguous_timestamp(time).offset() {
            AmbiguousOffset::Unambiguous { offset } => offset.to_timestamp(time).map_err(|_| out_of_range()),
            AmbiguousOffset::Gap { .. } => {
                Err(FieldError::new("clock_change", SKIPPED).with("zone", zone.name()))
            }
            AmbiguousOffset::Fold { before, after } => Err(FieldError::new("clock_change", REPEATED)
                .with("zone", zone.name())
                .with("first", with_offset(&local, before))
                .with("second", with_offset(&local, after))),
        }
    }

    impl Zone for TimeZone {
        fn name(&self) -> &str {
            self.iana_name().unwrap_or("UTC")
        }

        fn named(&self, name: &str) -> Arc<dyn Zone> {
            Arc::new(Self::get(name).unwrap_or(Self::UTC))
        }

        fn read(&self, text: &str) -> Result<String, FieldError> {
            let utc = Offset::UTC.to_datetime(instant(self, text)?);
            Ok(spell(utc).ok_or_else(out_of_range)? + "Z")
        }

        fn local(&self, canonical: &str) -> String {
            let local = canonical.parse().ok().and_then(|instant| spell(self.to_datetime(instant)));
            local.unwrap_or_else(|| canonical.into())
        }

        fn show(&self, canonical: &str) -> String {
            let local = self.local(canonical);
            match canonical.parse() {
                Ok(instant) if is_repeated(self, &local) => with_offset(&local, self.to_offset(instant)),
                _ => local,
            }
        }

        fn needs_offset(&self, text: &str) -> bool {
            !split_offset(text).1.is_empty() || is_repeated(self, text)
        }
    }

    /// Whatever follows the time, which has the text's first colon, names its offset.
    fn split_offset(text: &str) -> (&str, &str) {
        let time = text.find(':').unwrap_or(text.len());
        let end = text[time..].find(['Z', 'z', '+', '-', '[', 'U']).map_or(text.len(), |at| time + at);
        (text[..end].trim_end(), &text[end..])
    }

    fn is_repeated(zone: &TimeZone, local: &str) -> bool {
        local.parse().is_ok_and(|time| {
            matches!(zone.to_ambiguous_timestamp(time).offset(), AmbiguousOffset::Fold { .. })
        })
    }

    fn with_offset(local: &str, offset: Offset) -> String {
        let (sign, minutes) = (if offset.is_negative() { '-' } else { '+' }, offset.seconds().abs() / 60);
        format!("{local}{sign}{:02}:{:02}", minutes / 60, minutes % 60)
    }

    /// `None` before the year 1.
    fn spell(time: DateTime) -> Option<String> {
        spelling::date_time(&time.to_string()).ok().map(Into::into)
    }

    fn out_of_range() -> FieldError {
        FieldError::new("range", "is too far in the past or the future")
    }
}
