//! Dates and local times. Their canonical text sorts in the order of time.

use std::borrow::Cow;

use super::{SpellingError, all_digits, error, is_any_of, split_digits};

const NOT_DATE: SpellingError = error("date", "must be a date written as YYYY-MM-DD, such as 2027-03-04");
const DAY_OR_MONTH: SpellingError =
    error("date", "could have the day or the month first; write it as YYYY-MM-DD");
const NO_SUCH_DAY: SpellingError =
    error("date", "is not a day in the calendar; write a real one as YYYY-MM-DD");
const WRONG_WEEKDAY: SpellingError =
    error("date", "names a weekday that the date does not fall on; write it as YYYY-MM-DD");
const NOT_TIME: SpellingError = error("time", "must be a time from 00:00 to 23:59, written as HH:MM");
const ZONED_TIME: SpellingError =
    error("time", "must be a local time without Z, an offset or a time zone, written as HH:MM");
const NOT_DATE_TIME: SpellingError =
    error("date_time", "must be a date and time written as YYYY-MM-DDTHH:MM, such as 2027-03-04T19:30");
pub(crate) const ZONED_DATE_TIME: SpellingError = error(
    "date_time",
    "must be a local date and time without Z, an offset or a time zone, written as YYYY-MM-DDTHH:MM",
);

/// No date or time is longer, and the bound keeps the search for their boundary short.
const MAX_LENGTH: usize = 100;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] = ["sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"];

/// Canonical: `YYYY-MM-DD`, from the year 1.
pub(crate) fn date(text: &str) -> Result<Cow<'_, str>, SpellingError> {
    if let Some(day) = Day::canonical(text) {
        return day.check().map(|()| text.into());
    }
    let Day { year, month, day } = Day::read(text)?;
    Ok(format!("{year:04}-{month:02}-{day:02}").into())
}

/// Canonical: `HH:MM`, then `:SS` and a fraction as far as they are not zero.
pub(crate) fn time(text: &str) -> Result<Cow<'_, str>, SpellingError> {
    if is_any_of(text, &["noon", "midday"]) {
        return Ok("12:00".into());
    }
    if text.eq_ignore_ascii_case("midnight") {
        return Ok("00:00".into());
    }
    let Clock { hour, minute, second, fraction } = Clock::read(text)?;
    Ok(match (second, fraction) {
        (0, "") => format!("{hour:02}:{minute:02}").into(),
        (_, "") => format!("{hour:02}:{minute:02}:{second:02}").into(),
        _ => format!("{hour:02}:{minute:02}:{second:02}.{fraction}").into(),
    })
}

/// Canonical: a date, `T` and a time.
pub(crate) fn date_time(text: &str) -> Result<Cow<'_, str>, SpellingError> {
    if text.len() > MAX_LENGTH {
        return Err(NOT_DATE_TIME);
    }
    for (at, separator) in text.match_indices(|c: char| matches!(c, 'T' | 't') || c.is_whitespace()) {
        let day = match date(&text[..at]) {
            Ok(day) => day,
            Err(NOT_DATE) => continue,
            Err(NO_SUCH_DAY) => return Err(error("date_time", "names a day that is not in the calendar")),
            Err(DAY_OR_MONTH) => {
                let message = "could have the day or the month first; write it as YYYY-MM-DDTHH:MM";
                return Err(error("date_time", message));
            }
            Err(_) => return Err(error("date_time", "names a weekday that the date does not fall on")),
        };
        let rest = text[at + separator.len()..].trim_start();
        return match time(rest.strip_prefix("at ").unwrap_or(rest).trim_start()) {
            Ok(clock) => Ok(format!("{day}T{clock}").into()),
            Err(ZONED_TIME) => Err(ZONED_DATE_TIME),
            Err(_) => Err(NOT_DATE_TIME),
        };
    }
    Err(NOT_DATE_TIME)
}

fn number(digits: &str, widths: std::ops::RangeInclusive<usize>) -> Option<u32> {
    (widths.contains(&digits.len()) && all_digits(digits))
        .then(|| digits.bytes().fold(0, |sum, digit| sum * 10 + u32::from(digit - b'0')))
}

/// The position of the name that `word` spells or abbreviates.
fn position(word: &str, names: &[&str]) -> Option<u32> {
    let fits = |name: &str| name.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
    (0..).zip(names).find(|(_, name)| word.len() >= 3 && fits(name)).map(|(index, _)| index)
}

pub(crate) struct Day {
    pub(crate) year: u32,
    pub(crate) month: u32,
    pub(crate) day: u32,
}

impl Day {
    pub(crate) fn canonical(text: &str) -> Option<Self> {
        let (year, rest) = text.split_once('-').filter(|_| text.len() == 10)?;
        let (month, day) = rest.split_once('-')?;
        Self::from_digits(year, month, day)
    }

    fn from_digits(year: &str, month: &str, day: &str) -> Option<Self> {
        Some(Self { year: number(year, 4..=4)?, month: number(month, 1..=2)?, day: number(day, 1..=2)? })
    }

    fn read(text: &str) -> Result<Self, SpellingError> {
        // A leading `-` is the sign of a year, not a separator.
        if text.len() > MAX_LENGTH || !text.starts_with(|c: char| c.is_ascii_alphanumeric()) {
            return Err(NOT_DATE);
        }
        let mut words: Vec<&str> = text
            .split(|c: char| matches!(c, '-' | '/' | '.' | ',') || c.is_whitespace())
            .filter(|word| !word.is_empty() && !is_any_of(word, &["of", "the"]))
            .collect();
        let weekday = words.first().and_then(|word| position(word, &WEEKDAYS));
        if weekday.is_some() {
            words.remove(0);
        }
        let day = match words[..] {
            [compact] if compact.len() == 8 && all_digits(compact) => {
                Self::from_digits(&compact[..4], &compact[4..6], &compact[6..])
            }
            [first, second, third] => Self::from_words(first, second, third)?,
            _ => None,
        };
        let day = day.ok_or(NOT_DATE)?;
        day.check()?;
        if weekday.is_some_and(|weekday| weekday != day.weekday()) { Err(WRONG_WEEKDAY) } else { Ok(day) }
    }

    fn from_words(first: &str, second: &str, third: &str) -> Result<Option<Self>, SpellingError> {
        let named = |year, month, day| {
            let (day, suffix) = split_digits(day);
            let day = number(day, 1..=2).filter(|_| is_any_of(suffix, &["", "st", "nd", "rd", "th"]))?;
            Some(Self { year: number(year, 4..=4)?, month: position(month, &MONTHS)? + 1, day })
        };
        match Self::from_digits(third, second, first) {
            Some(Self { year, month, day }) if month > 12 => Ok(Some(Self { year, month: day, day: month })),
            Some(Self { month, day, .. }) if day <= 12 && day != month => Err(DAY_OR_MONTH),
            day_first => Ok(day_first
                .or_else(|| Self::from_digits(first, second, third))
                .or_else(|| named(third, second, first))
                .or_else(|| named(third, first, second))
                .or_else(|| named(first, second, third))),
        }
    }

    fn check(&self) -> Result<(), SpellingError> {
        let is_leap = self.year.is_multiple_of(if self.year.is_multiple_of(100) { 400 } else { 4 });
        let length = match self.month {
            2 => 28 + u32::from(is_leap),
            4 | 6 | 9 | 11 => 30,
            1..=12 => 31,
            _ => 0,
        };
        if self.year > 0 && (1..=length).contains(&self.day) { Ok(()) } else { Err(NO_SUCH_DAY) }
    }

    /// Days since March of the year 0. Counting from March puts the leap day last.
    pub(crate) fn number(&self) -> u32 {
        let (year, month) = (self.year - u32::from(self.month < 3), (self.month + 9) % 12);
        365 * year + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + self.day
    }

    /// From 0 for Sunday.
    fn weekday(&self) -> u32 {
        (self.number() + 2) % 7
    }
}

pub(crate) struct Clock<'a> {
    pub(crate) hour: u32,
    pub(crate) minute: u32,
    pub(crate) second: u32,
    /// At most nine digits, without trailing zeros.
    pub(crate) fraction: &'a str,
}

impl<'a> Clock<'a> {
    pub(crate) fn seconds_since_midnight(&self) -> u32 {
        self.hour * 3600 + self.minute * 60 + self.second
    }

    pub(crate) fn read(text: &'a str) -> Result<Self, SpellingError> {
        let part = |rest: &'a str, marks: &[char]| match rest.strip_prefix(marks).map(split_digits) {
            Some((digits, after)) if !digits.is_empty() => (Some(digits), after),
            _ => (None, rest),
        };
        let (hour, rest) = split_digits(text);
        let (minute, rest) = part(rest, &[':', '.', 'h', 'H']);
        let (second, rest) = if minute.is_some() { part(rest, &[':']) } else { (None, rest) };
        let (fraction, rest) = if second.is_some() { part(rest, &['.', ',']) } else { (None, rest) };

        let sixtieths =
            |digits: Option<&str>| number(digits.unwrap_or("00"), 2..=2).filter(|value| *value < 60);
        let hour = number(hour, 1..=2).filter(|hour| *hour < 24).ok_or(NOT_TIME)?;
        let hour = match rest.trim_start() {
            "" if minute.is_some() => hour,
            "h" | "H" => hour,
            half if hour <= 12 && is_any_of(half, &["am", "a.m.", "a.m"]) => hour % 12,
            half if hour > 0 && is_any_of(half, &["pm", "p.m.", "p.m"]) => hour % 12 + 12,
            zone if minute.is_some() && is_zone(zone) => return Err(ZONED_TIME),
            _ => return Err(NOT_TIME),
        };
        let fraction = fraction.unwrap_or_default().trim_end_matches('0');
        match (sixtieths(minute), sixtieths(second)) {
            (Some(minute), Some(second)) if fraction.len() <= 9 => {
                Ok(Self { hour, minute, second, fraction })
            }
            _ => Err(NOT_TIME),
        }
    }
}

/// `Z`, `+01:00`, `[Europe/Paris]`, or an abbreviation such as `UTC` or `CEST`.
fn is_zone(text: &str) -> bool {
    let capitals = text.bytes().take_while(u8::is_ascii_uppercase).count();
    text.starts_with(['Z', 'z', '+', '-', '−', '[']) || (3..=5).contains(&capitals)
}
