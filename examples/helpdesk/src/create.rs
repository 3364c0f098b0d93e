//! Opening a ticket, with the tenant's own products and fields.

use axum::extract::State;
use maud::{Markup, html};
use schemars::JsonSchema;
use serde::Serialize;
use webmcp_axum::prelude::*;

use crate::error::Result;
use crate::layout::{Common, shell};
use crate::store::{CustomField, Fact, Member, NewTicket, Rule, Store};

/// Open a new ticket.
#[webmcp_tool(output = Created, title = "New ticket", submit = "Create ticket")]
pub(crate) struct CreateTicket {
    /// The problem, in one line.
    #[webmcp(length(max = 120))]
    title: String,
    /// What happened, and what has been tried.
    #[webmcp(widget = "textarea", length(max = 4000))]
    description: Option<String>,
    #[serde(flatten)]
    category: Category,
    /// Who should work on it.
    #[webmcp(lookup, placeholder = "Search by name")]
    assignee: Option<u32>,
    /// Someone cannot work until it is fixed.
    urgent: bool,
    /// What is held up.
    #[webmcp(when = urgent, length(max = 200))]
    reason: Option<String>,
    #[webmcp(label = "Further details")]
    custom: Dynamic,
}

/// What the ticket is about.
#[derive(Fields)]
#[serde(tag = "category")]
enum Category {
    Hardware {
        /// It is on the device's label.
        #[webmcp(label = "Serial number", length(max = 40))]
        #[webmcp(pattern = r"[A-Za-z0-9\-]+", explain = "must have only letters, digits and hyphens")]
        serial: String,
    },
    Software {
        /// Who makes it.
        #[webmcp(choices)]
        vendor: String,
        /// One of that vendor's products.
        #[webmcp(choices_by = "vendor")]
        product: String,
    },
    Other,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Created {
    id: u32,
}

pub(crate) async fn load(State(store): State<Store>, member: Member) -> Result<Setup<CreateTicket>> {
    let products = store.products(&member).await?;
    let mut vendors: Vec<_> = products.iter().map(|(vendor, _)| vendor.clone()).collect();
    vendors.dedup();
    Ok(Setup::new()
        .choices("vendor", vendors)
        .choices_by("product", products.iter().map(|(vendor, name)| (vendor.as_str(), name, name)))
        .fields("custom", store.custom_fields(&member).await?.into_iter().map(define)))
}

fn define(CustomField { name, label, help, is_required, rule }: CustomField) -> DynamicField {
    let field = match rule {
        Rule::Integer { min, max } => DynamicField::new::<i64>(name).min(min).max(max),
        Rule::Text { max_length } => DynamicField::new::<String>(name).max_length(max_length),
        Rule::OneOf(choices) => DynamicField::new::<String>(name).choices(choices),
    };
    field.label(label).help(help).required(is_required)
}

pub(crate) async fn show(page: Page<(Common, CreateTicket)>) -> Markup {
    shell(&page.subset(), "New ticket", html! { (page.form::<CreateTicket>()) })
}

pub(crate) async fn create(
    State(store): State<Store>,
    member: Member,
    input: Input<CreateTicket>,
) -> Result<Reply<CreateTicket>> {
    let CreateTicket { title, description, category, assignee, urgent, reason, custom } = input.into_inner();
    let mut facts = match category {
        Category::Hardware { serial } => {
            vec![Fact::new("Category", "Hardware"), Fact::new("Serial number", serial)]
        }
        Category::Software { vendor, product } => {
            vec![Fact::new("Category", "Software"), Fact::new("Product", format!("{vendor} {product}"))]
        }
        Category::Other => vec![Fact::new("Category", "Other")],
    };
    facts.extend(reason.map(|reason| Fact::new("Urgent because", reason)));
    for CustomField { name, label, .. } in store.custom_fields(&member).await? {
        facts.extend(custom.get::<String>(&name).map(|value| Fact::new(label, value)));
    }
    let id = store.create_ticket(&member, NewTicket { title, description, assignee, urgent, facts }).await?;
    let reply = Reply::new(format!("Ticket {id} is open.")).data(&Created { id });
    Ok(reply.redirect(member.url(&format!("/tickets/{id}"))))
}
