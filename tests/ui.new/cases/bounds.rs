use webmcp_axum::prelude::*;

#[derive(Fields)]
struct Impossible {
    #[webmcp(length(min = 5, max = 2))]
    length: String,
    #[webmcp(length(min = -1))]
    negative: String,
    #[webmcp(items(max = 0))]
    items: Vec<String>,
    #[webmcp(range(min = -1, max = -2))]
    integer: i8,
    #[webmcp(range(min = 1.5, max = 1))]
    decimal: f64,
    #[webmcp(range(min = "2027-03-04", max = "2027-03-03"))]
    date: jiff::civil::Date,
    #[webmcp(range(min = "2027-02-30"))]
    no_such_day: jiff::civil::Date,
    #[webmcp(range(min = today()))]
    moving: jiff::civil::Date,
    #[webmcp(step = 0)]
    step: u8,
    #[webmcp(widget = "range", range(min = 1))]
    slider: u8,
}

fn main() {}
