//! One flat `html!`, without helpers or loops, so that maud joins all the constant text.

use jiff::civil::Date;
use maud::{Markup, PreEscaped, html};

use crate::sample::{TODAY, between};

#[derive(Default)]
pub struct Typed<'a> {
    pub name: &'a str,
    pub email: &'a str,
    pub phone: &'a str,
    pub date: &'a str,
    pub time: &'a str,
    pub guests: &'a str,
    pub seating: &'a str,
    pub extras: &'a [&'a str],
    pub notes: &'a str,
    pub newsletter: bool,
}

#[derive(Default, PartialEq)]
pub struct Faults<'a> {
    pub name: Option<&'a str>,
    pub email: Option<&'a str>,
    pub phone: Option<&'a str>,
    pub date: Option<&'a str>,
    pub time: Option<&'a str>,
    pub guests: Option<&'a str>,
    pub seating: Option<&'a str>,
    pub extras: Option<&'a str>,
    pub notes: Option<&'a str>,
    pub newsletter: Option<&'a str>,
}

/// The form's JSON for the runtime, before and after today's date. An application would have it as a
/// constant. It holds hashes, so it is copied from the library's markup.
pub struct Marker {
    start: String,
    before_today: String,
    after_today: String,
}

impl Marker {
    pub fn in_blank(html: &str) -> Self {
        let json = between(html, "<template data-webmcp='", "}'></template>");
        let (start, tool) = json.split_at(json.find(r#","tool":"#).unwrap_or(json.len()));
        let (before, after) = tool.split_once(&TODAY.to_string()).unwrap_or_default();
        Self { start: start.into(), before_today: before.into(), after_today: after.into() }
    }
}

pub fn form(typed: &Typed<'_>, faults: &Faults<'_>, marker: &Marker, today: Option<Date>) -> Markup {
    let today = today.map(|today| today.to_string());
    let (today, is_invalid) = (today.as_deref().map(PreEscaped), *faults != Faults::default());
    let id = format!("{:032x}", rand::random::<u128>());
    html! {
        form.webmcp-form #reserve_table method="post" action="/reserve" name="_rendering.000000000000"
            toolname="reserve_table" tooldescription="Reserve a table at the bistro." tooltitle="Reserve a table" {
            input type="hidden" name="_rendering.000000000000" value="" disabled;
            @if is_invalid {
                div.webmcp-summary role="alert" tabindex="-1" autofocus {
                    p { "The form was not sent. Please check:" }
                    ul {
                        @if let Some(fault) = faults.name { li { a href="#reserve_table-name" { "Name: " (fault) } } }
                        @if let Some(fault) = faults.email { li { a href="#reserve_table-email" { "Email: " (fault) } } }
                        @if let Some(fault) = faults.phone { li { a href="#reserve_table-phone" { "Phone: " (fault) } } }
                        @if let Some(fault) = faults.date { li { a href="#reserve_table-date" { "Date: " (fault) } } }
                        @if let Some(fault) = faults.time { li { a href="#reserve_table-time" { "Time: " (fault) } } }
                        @if let Some(fault) = faults.guests { li { a href="#reserve_table-guests" { "Guests: " (fault) } } }
                        @if let Some(fault) = faults.seating { li { a href="#reserve_table-seating" { "Seating: " (fault) } } }
                        @if let Some(fault) = faults.extras { li { a href="#reserve_table-extras" { "Extras: " (fault) } } }
                        @if let Some(fault) = faults.notes { li { a href="#reserve_table-notes" { "Notes: " (fault) } } }
                        @if let Some(fault) = faults.newsletter { li { a href="#reserve_table-newsletter" { "Newsletter: " (fault) } } }
                    }
                }
            }
            div.webmcp-field {
                label for="reserve_table-name" { "Name" }
                p.webmcp-help #reserve_table-name-help { "Name the booking is held under." }
                input type="text" id="reserve_table-name" name="name"
                    required minlength="2" pattern=r"\s*[\s\S]{2,80}\s*" title="2 to 80 characters."
                    autocomplete="name" toolparamtitle="Name"
                    toolparamdescription="Name the booking is held under. 2 to 80 characters."
                    aria-invalid=[faults.name.and(Some("true"))]
                    aria-describedby={ "reserve_table-name-help" @if faults.name.is_some() { " reserve_table-name-error" } }
                    value=(typed.name);
                @if let Some(fault) = faults.name { p.webmcp-error #reserve_table-name-error { (fault) } }
            }
            div.webmcp-field {
                label for="reserve_table-email" { "Email" }
                p.webmcp-help #reserve_table-email-help { "Where we can reach you about the booking." }
                input type="email" id="reserve_table-email" name="email"
                    required toolparamtitle="Email"
                    toolparamdescription="Where we can reach you about the booking. An email address."
                    aria-invalid=[faults.email.and(Some("true"))]
                    aria-describedby={ "reserve_table-email-help" @if faults.email.is_some() { " reserve_table-email-error" } }
                    value=(typed.email);
                @if let Some(fault) = faults.email { p.webmcp-error #reserve_table-email-error { (fault) } }
            }
            div.webmcp-field {
                label for="reserve_table-phone" { "Phone" }
                p.webmcp-help #reserve_table-phone-help { "In case plans change on the day." }
                input type="tel" id="reserve_table-phone" name="phone" pattern=r"\+?[0-9 \(\)\-]{7,20}"
                    autocomplete="tel" toolparamtitle="Phone"
                    toolparamdescription="In case plans change on the day."
                    aria-invalid=[faults.phone.and(Some("true"))]
                    aria-describedby={ "reserve_table-phone-help" @if faults.phone.is_some() { " reserve_table-phone-error" } }
                    value=(typed.phone);
                @if let Some(fault) = faults.phone { p.webmcp-error #reserve_table-phone-error { (fault) } }
            }
            div.webmcp-field {
                label for="reserve_table-date" { "Date" }
                p.webmcp-help #reserve_table-date-help { "Day of the visit." }
                input type="date" id="reserve_table-date" name="date"
                    required min=[today] toolparamtitle="Date"
                    toolparamdescription={ "Day of the visit." @if let Some(today) = today { " " (today) " or later." } }
                    aria-invalid=[faults.date.and(Some("true"))]
                    aria-describedby={ "reserve_table-date-help" @if faults.date.is_some() { " reserve_table-date-error" } }
                    value=(typed.date);
                @if let Some(fault) = faults.date { p.webmcp-error #reserve_table-date-error { (fault) } }
            }
            div.webmcp-field {
                label for="reserve_table-time" { "Time" }
                p.webmcp-help #reserve_table-time-help { "Time of arrival." }
                input type="time" step="any" id="reserve_table-time" name="time"
                    required toolparamtitle="Time"
                    toolparamdescription="Time of arrival. As HH:MM."
                    aria-invalid=[faults.time.and(Some("true"))]
                    aria-describedby={ "reserve_table-time-help" @if faults.time.is_some() { " reserve_table-time-error" } }
                    value=(typed.time);
                @if let Some(fault) = faults.time { p.webmcp-error #reserve_table-time-error { (fault) } }
            }
            div.webmcp-field {
                label for="reserve_table-guests" { "Guests" }
                p.webmcp-help #reserve_table-guests-help { "Number of people." }
                input type="number" id="reserve_table-guests" name="guests"
                    required min="1" max="12" toolparamtitle="Guests"
                    toolparamdescription="Number of people."
                    aria-invalid=[faults.guests.and(Some("true"))]
                    aria-describedby={ "reserve_table-guests-help" @if faults.guests.is_some() { " reserve_table-guests-error" } }
                    value=(typed.guests);
                @if let Some(fault) = faults.guests { p.webmcp-error #reserve_table-guests-error { (fault) } }
            }
            fieldset.webmcp-field toolparamtitle="Seating"
                toolparamdescription="Where to sit. terrace: Heated in winter. private: A room of your own." {
                legend { "Seating" }
                p.webmcp-help #reserve_table-seating-help { "Where to sit." }
                div.webmcp-choice {
                    input type="radio" id="reserve_table-seating" name="seating" value="indoor" required
                        toolparamtitle="Seating"
                        toolparamdescription="Where to sit. terrace: Heated in winter. private: A room of your own."
                        aria-invalid=[faults.seating.and(Some("true"))]
                        aria-describedby={ "reserve_table-seating-help" @if faults.seating.is_some() { " reserve_table-seating-error" } }
                        checked[typed.seating == "indoor"];
                    label for="reserve_table-seating" { "Indoor" }
                }
                div.webmcp-choice {
                    input type="radio" id="reserve_table-seating-1" name="seating" value="terrace" required
                        aria-invalid=[faults.seating.and(Some("true"))]
                        aria-describedby={ "reserve_table-seating-1-help reserve_table-seating-help" @if faults.seating.is_some() { " reserve_table-seating-error" } }
                        checked[typed.seating == "terrace"];
                    label for="reserve_table-seating-1" { "Terrace" }
                    p.webmcp-help id="reserve_table-seating-1-help" { "Heated in winter." }
                }
                div.webmcp-choice {
                    input type="radio" id="reserve_table-seating-2" name="seating" value="bar" required
                        aria-invalid=[faults.seating.and(Some("true"))]
                        aria-describedby={ "reserve_table-seating-help" @if faults.seating.is_some() { " reserve_table-seating-error" } }
                        checked[typed.seating == "bar"];
                    label for="reserve_table-seating-2" { "Bar" }
                }
                div.webmcp-choice {
                    input type="radio" id="reserve_table-seating-3" name="seating" value="private" required
                        aria-invalid=[faults.seating.and(Some("true"))]
                        aria-describedby={ "reserve_table-seating-3-help reserve_table-seating-help" @if faults.seating.is_some() { " reserve_table-seating-error" } }
                        checked[typed.seating == "private"];
                    label for="reserve_table-seating-3" { "Private" }
                    p.webmcp-help id="reserve_table-seating-3-help" { "A room of your own." }
                }
                @if let Some(fault) = faults.seating { p.webmcp-error #reserve_table-seating-error { (fault) } }
            }
            fieldset.webmcp-field toolparamtitle="Extras"
                toolparamdescription="Anything we should have ready." {
                legend { "Extras" }
                p.webmcp-help #reserve_table-extras-help { "Anything we should have ready." }
                div.webmcp-choice {
                    input type="checkbox" id="reserve_table-extras" name="extras" value="high_chair"
                        toolparamtitle="Extras"
                        toolparamdescription="Anything we should have ready."
                        aria-invalid=[faults.extras.and(Some("true"))]
                        aria-describedby={ "reserve_table-extras-help" @if faults.extras.is_some() { " reserve_table-extras-error" } }
                        checked[typed.extras.contains(&"high_chair")];
                    label for="reserve_table-extras" { "High chair" }
                }
                div.webmcp-choice {
                    input type="checkbox" id="reserve_table-extras-1" name="extras" value="cake"
                        aria-invalid=[faults.extras.and(Some("true"))]
                        aria-describedby={ "reserve_table-extras-help" @if faults.extras.is_some() { " reserve_table-extras-error" } }
                        checked[typed.extras.contains(&"cake")];
                    label for="reserve_table-extras-1" { "Cake" }
                }
                div.webmcp-choice {
                    input type="checkbox" id="reserve_table-extras-2" name="extras" value="flowers"
                        aria-invalid=[faults.extras.and(Some("true"))]
                        aria-describedby={ "reserve_table-extras-help" @if faults.extras.is_some() { " reserve_table-extras-error" } }
                        checked[typed.extras.contains(&"flowers")];
                    label for="reserve_table-extras-2" { "Flowers" }
                }
                @if let Some(fault) = faults.extras { p.webmcp-error #reserve_table-extras-error { (fault) } }
            }
            div.webmcp-field {
                label for="reserve_table-notes" { "Notes" }
                p.webmcp-help #reserve_table-notes-help { "Allergies, access needs or other wishes." }
                textarea id="reserve_table-notes" name="notes" toolparamtitle="Notes"
                    toolparamdescription="Allergies, access needs or other wishes. At most 500 characters."
                    aria-invalid=[faults.notes.and(Some("true"))]
                    aria-describedby={ "reserve_table-notes-help" @if faults.notes.is_some() { " reserve_table-notes-error" } }
                    { "\n" (typed.notes) }
                @if let Some(fault) = faults.notes { p.webmcp-error #reserve_table-notes-error { (fault) } }
            }
            div.webmcp-field.webmcp-choice {
                input type="checkbox" value="true" id="reserve_table-newsletter" name="newsletter"
                    toolparamtitle="Newsletter" toolparamdescription="One letter a season, with the new menu."
                    aria-invalid=[faults.newsletter.and(Some("true"))]
                    aria-describedby={ "reserve_table-newsletter-help" @if faults.newsletter.is_some() { " reserve_table-newsletter-error" } }
                    checked[typed.newsletter];
                label for="reserve_table-newsletter" { "Newsletter" }
                p.webmcp-help #reserve_table-newsletter-help { "One letter a season, with the new menu." }
                @if let Some(fault) = faults.newsletter { p.webmcp-error #reserve_table-newsletter-error { (fault) } }
            }
            button type="submit" { "Reserve a table" }
            input type="hidden" name="_id" value=(id);
            (PreEscaped("<template data-webmcp='"))
            (PreEscaped(&marker.start))
            @if is_invalid { (PreEscaped(r#","kept":true"#)) }
            @if let Some(today) = today { (PreEscaped(&marker.before_today)) (today) (PreEscaped(&marker.after_today)) }
            (PreEscaped("}'></template>"))
        }
    }
}
