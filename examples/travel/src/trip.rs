//! One flight, or one there and one back.

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};
use maud::{Markup, html};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use webmcp_axum::Page;

use crate::Db;
use crate::error::{Error, Result};

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Leg {
    pub flight: String,
    #[schemars(with = "String")]
    pub date: Date,
    pub from: String,
    pub to: String,
    pub departs: String,
    pub arrives: String,
    /// For one passenger in economy.
    pub euros: u32,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Trip {
    pub legs: Vec<Leg>,
}

/// The first and the last day on sale.
pub(crate) fn on_sale() -> (Date, Date) {
    let today = Timestamp::now().to_zoned_datetime(TimeZone::UTC).date();
    (today.saturating_add(1.day()), today.saturating_add(1.year()))
}

impl Trip {
    /// `None` unless each leg starts where and after the one before it ends.
    pub(crate) fn new(legs: Vec<Leg>) -> Option<Self> {
        let connects = |a: &Leg, b: &Leg| a.to == b.from && (a.date, &a.arrives) < (b.date, &b.departs);
        legs.is_sorted_by(connects).then_some(Self { legs })
    }

    /// The trip that [`url`](Self::url) names, if it is on sale.
    pub(crate) async fn find(db: &Db, key: &str) -> Result<Self> {
        let (first, last) = on_sale();
        let mut legs = Vec::new();
        for leg in key.splitn(2, '_') {
            let (flight, date) = leg.split_once('-').ok_or(Error::NotFound)?;
            let date = date.parse().ok().filter(|date| (first..=last).contains(date));
            legs.push(db.leg(flight, date.ok_or(Error::NotFound)?).await?);
        }
        Self::new(legs).ok_or(Error::NotFound)
    }

    pub(crate) fn url(&self) -> String {
        let legs: Vec<_> = self.legs.iter().map(|leg| format!("{}-{}", leg.flight, leg.date)).collect();
        format!("/trips/{}", legs.join("_"))
    }

    pub(crate) fn euros(&self) -> u32 {
        self.legs.iter().map(|leg| leg.euros).sum()
    }

    pub(crate) fn render(&self, page: &Page) -> Markup {
        let day = page.translate("%a %-d %b %Y");
        html! {
            ol.legs {
                @for leg in &self.legs {
                    li {
                        p.when { (leg.date.strftime(&*day)) " · " (leg.flight) }
                        p.stop { b { (leg.departs) } " " (page.translate(&leg.from)) }
                        span.line aria-hidden="true" {}
                        p.stop { b { (leg.arrives) } " " (page.translate(&leg.to)) }
                    }
                }
            }
        }
    }
}
