//! An upload. An agent can pick the passenger, but only the visitor can pick the file.

use axum::extract::{Path, State};
use axum::response::Response;
use maud::{Markup, html};
use webmcp_axum::Form;
use webmcp_axum::prelude::*;

use crate::Db;
use crate::error::Error;
use crate::layout::{self, Common};
use crate::party::Passenger;

/// Add a passport or visa to this booking. The visitor chooses the file.
#[webmcp_tool(title = "Add a document", submit = "Upload", view = view)]
pub(crate) struct AddDocument {
    #[webmcp(fixed)]
    booking: String,
    #[webmcp(choices)]
    passenger: String,
    /// A PDF, JPEG or PNG file of up to 2 MB.
    #[webmcp(label = "Passport or visa", max_size = 2 * 1024 * 1024, accept = ".pdf, image/jpeg, image/png")]
    scan: Upload,
}

/// Delete a document from this booking.
#[webmcp_tool(consequential, title = "Delete a document", submit = "Delete")]
pub(crate) struct DeleteDocument;

pub(crate) struct Document {
    pub(crate) id: u32,
    pub(crate) passenger: String,
    pub(crate) file_name: String,
}

fn view(form: Form<'_, AddDocument>) -> Markup {
    html! { (form.class("card")) }
}

pub(crate) async fn load(State(db): State<Db>, Path(id): Path<String>) -> Result<Setup<AddDocument>, Error> {
    let booking = db.booking(id).await?;
    let passengers = &booking.party.passengers;
    let choices = passengers.iter().filter_map(|Passenger { id, name, born, .. }| {
        let has_namesake = passengers.iter().any(|other| other.name == *name && other.id != *id);
        Some(Choice::new((*id)?, if has_namesake { format!("{name}, {born}") } else { name.clone() }))
    });
    Ok(Setup::new().fixed("booking", booking.id).choices("passenger", choices))
}

pub(crate) async fn show(
    page: Page<(Common, AddDocument, DeleteDocument)>,
    State(db): State<Db>,
    Path(id): Path<String>,
) -> Result<Markup, Response> {
    let found = tokio::try_join!(db.booking(id.clone()), db.documents(id));
    let (booking, documents) = found.map_err(|error| error.page(&page.subset()))?;
    let state: Vec<_> = documents.iter().map(|document| [&document.passenger, &document.file_name]).collect();
    page.describe(page.translate("The documents of one booking, as passenger and file name.")).state(&state);
    let content = html! {
        @if let Some(notice) = page.notice() { p.card.saved role="status" tabindex="-1" autofocus { (notice) } }
        .columns {
            section.card {
                h2 { (page.translate("Received")) }
                @if documents.is_empty() {
                    p { (page.translate("No documents yet.")) }
                } @else {
                    ul.names.documents { @for document in &documents { (item(&page.subset(), document)) } }
                }
                a href=(booking.url()) { (page.translate("Your booking")) }
            }
            (page.form::<AddDocument>())
        }
    };
    Ok(layout::shell(&page.subset(), "Travel documents", content))
}

fn item(page: &Page<DeleteDocument>, Document { id, passenger, file_name }: &Document) -> Markup {
    let label = format!("{passenger}: {file_name}");
    let delete = page.form::<DeleteDocument>().param("document", id).row("document", id, &label);
    let action = format!("{} {label}", page.translate("Delete"));
    html! { li { span { (label) } (delete.layout(|fields| html! { (fields.submit().attr("aria-label", &action)) })) } }
}

/// With errors, the library shows the form again in the site's shell.
pub(crate) async fn add(
    page: Page,
    State(db): State<Db>,
    input: Input<AddDocument>,
) -> Result<Reply<AddDocument>, Error> {
    let AddDocument { booking, passenger, scan } = input.into_inner();
    let url = format!("/bookings/{booking}/documents");
    db.add_document(booking, passenger, scan).await?;
    Ok(Reply::new(page.translate("The document is added.")).redirect(url))
}

pub(crate) async fn delete(
    page: Page,
    State(db): State<Db>,
    Path((booking, document)): Path<(String, u32)>,
    _: Input<DeleteDocument>,
) -> Result<Reply<DeleteDocument>, Error> {
    let booking = db.booking(booking).await?;
    let url = format!("{}/documents", booking.url());
    let was_there = db.delete_document(booking.id, document).await?;
    let text =
        if was_there { "The document is deleted." } else { "The booking does not have this document." };
    Ok(Reply::new(page.translate(text)).redirect(url))
}
