use webmcp_axum::prelude::*;

#[derive(Choice)]
enum Status {
    Open,
    Closed,
}

#[derive(Fields)]
struct Contact {
    phone: Phone,
}

#[derive(Fields)]
struct Names {
    urgent: bool,
    #[webmcp(when = urgnet)]
    misspelt: Option<String>,
    #[webmcp(when = itself)]
    itself: bool,
    #[webmcp(when = later)]
    early: Option<String>,
    later: bool,
    #[serde(skip)]
    skipped: bool,
    #[webmcp(when = skipped)]
    after_skipped: Option<String>,
    #[serde(flatten)]
    #[webmcp(when = urgent)]
    contact: Contact,
    #[webmcp(when(contact = "x"))]
    after_flattened: Option<String>,
}

#[derive(Fields)]
struct Spellings {
    status: Status,
    #[webmcp(when = status == "open")]
    compared: Option<String>,
    #[webmcp(when(status = "open" | "closed"))]
    either: Option<String>,
    #[webmcp(when(status = []))]
    never: Option<String>,
    #[webmcp(show_if = status)]
    borrowed: Option<String>,
    #[webmcp(optional)]
    unconditional: Option<String>,
}

#[derive(Fields)]
struct Types {
    urgent: bool,
    status: Status,
    title: String,
    #[webmcp(when = urgent)]
    not_an_option: String,
    #[webmcp(when = urgent, optional)]
    list: Vec<u8>,
    #[webmcp(when = status)]
    after_choice: Option<String>,
    #[webmcp(when(title = "Help"))]
    after_text: Option<String>,
}

fn main() {}
