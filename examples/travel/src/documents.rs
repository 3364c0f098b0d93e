//! An upload. An agent can pick the passenger, but only the visitor can pick the file.

use std::collections::BTreeSet;

use axum::extract::{Path, State};
use axum::response::Response;
use maud::{Markup, html};
use webmcp_axum::Form;
use webmcp_axum::prelude::*;

use crate::Db;
use crate::error::Error;
use crate::layout::{self, Common};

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

fn view(form: Form<'_, AddDocument>) -> Markup {
    html! { (form.class("card")) }
}

pub(crate) async fn load(State(db): State<Db>, Path(id): Path<String>) -> Result<Setup<AddDocument>, Error> {
    let booking = db.booking(id).await?;
    let names: BTreeSet<_> = booking.party.passengers.into_iter().map(|passenger| passenger.name).collect();
    Ok(Setup::new().fixed("booking", booking.id).choices("passenger", names))
}

pub(crate) async fn show(
    page: Page<(Common, AddDocument)>,
    State(db): State<Db>,
    Path(id): Path<String>,
) -> Result<Markup, Response> {
    let found = tokio::try_join!(db.booking(id.clone()), db.documents(id));
    let (booking, documents) = found.map_err(|error| error.page(&page.subset()))?;
    page.describe(page.translate("The documents of one booking, as passenger and file name."))
        .state(&documents);
    let content = html! {
        .columns {
            section.card {
                h2 { (page.translate("Received")) }
                @if documents.is_empty() {
                    p { (page.translate("No documents yet.")) }
                } @else {
                    ul.names { @for (passenger, file_name) in &documents { li { (passenger) ": " (file_name) } } }
                }
                a href=(booking.url()) { (page.translate("Your booking")) }
            }
            (page.form::<AddDocument>())
        }
    };
    Ok(layout::shell(&page.subset(), "Travel documents", content))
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
