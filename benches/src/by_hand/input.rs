use garde::Validate;
use jiff::civil::{Date, Time};
use serde::{Deserialize, Serialize};

type Earliest = Option<Date>;

#[derive(Deserialize, Serialize, Validate)]
#[serde(deny_unknown_fields)]
#[garde(context(Earliest))]
#[garde(allow_unvalidated)]
pub struct Reservation {
    #[garde(length(chars, min = 2, max = 80))]
    name: String,
    #[garde(email)]
    email: String,
    #[garde(pattern(r"^\+?[0-9 ()\-]{7,20}$"))]
    phone: Option<String>,
    #[garde(custom(not_past))]
    pub(super) date: Date,
    time: Time,
    #[garde(range(min = 1, max = 12))]
    pub(super) guests: u8,
    seating: Seating,
    #[serde(default)]
    #[garde(custom(distinct))]
    extras: Vec<Extra>,
    #[garde(length(chars, max = 500))]
    notes: Option<String>,
    #[serde(default)]
    newsletter: bool,
    #[serde(skip_serializing)]
    _id: Option<String>,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
enum Seating {
    Indoor,
    Terrace,
    Bar,
    Private,
}

#[derive(Deserialize, Serialize, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Extra {
    HighChair,
    Cake,
    Flowers,
}

fn not_past(date: &Date, today: &Earliest) -> garde::Result {
    if today.is_some_and(|today| *date < today) { Err(garde::Error::new("is in the past")) } else { Ok(()) }
}

fn distinct(extras: &[Extra], _: &Earliest) -> garde::Result {
    let repeats = (1..extras.len()).any(|index| extras[..index].contains(&extras[index]));
    if repeats { Err(garde::Error::new("has a value twice")) } else { Ok(()) }
}

pub fn from_form(body: &[u8], today: Earliest) -> Option<Reservation> {
    let reservation: Reservation = serde_html_form::from_bytes(body).ok()?;
    reservation.validate_with(&today).is_ok().then_some(reservation)
}

pub fn from_json(body: &[u8], today: Earliest) -> Option<Reservation> {
    let reservation: Reservation = serde_json::from_slice(body).ok()?;
    reservation.validate_with(&today).is_ok().then_some(reservation)
}

pub(super) fn from_value(arguments: serde_json::Value) -> Option<Reservation> {
    let reservation: Reservation = serde_json::from_value(arguments).ok()?;
    reservation.validate_with(&None).is_ok().then_some(reservation)
}
