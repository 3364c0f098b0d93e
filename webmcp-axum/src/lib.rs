//! One struct gives an axum site a form for people, a WebMCP tool for browser agents and a tool for MCP clients.
//!
//! [`#[webmcp_tool]`](webmcp_tool) on a struct gives the `<form>`, its JSON Schema, the decoder and
//! the tool. One handler serves every caller.
//!
//! ```
//! use maud::{DOCTYPE, Markup, html};
//! use webmcp_axum::prelude::*;
//!
//! /// Join the mailing list.
//! #[webmcp_tool]
//! struct Subscribe {
//!     /// Where to send the letters.
//!     email: Email,
//! }
//!
//! async fn home(page: Page<Subscribe>) -> Markup {
//!     html! {
//!         (DOCTYPE)
//!         head { (page.script()) }
//!         body { (page.form::<Subscribe>()) }
//!     }
//! }
//!
//! async fn subscribe(input: Input<Subscribe>) -> Reply<Subscribe> {
//!     Reply::new(format!("Subscribed {}.", input.email)).redirect("/")
//! }
//!
//! let app: axum::Router = ToolRouter::new().page("/", home).tool("/subscribe", subscribe).build()?;
//! # Ok::<(), webmcp_axum::BuildError>(())
//! ```
//!
//! | To | See |
//! |---|---|
//! | declare a tool | [`webmcp_tool`], [`Choice`](derive@Choice), [`Fields`](derive@Fields), [`Scalar`] |
//! | route it | [`ToolRouter`], [`Settings`] |
//! | render it | [`Page`], [`Form`], [`Layout`], [`Theme`] |
//! | handle it | [`Input`], [`Reply`], [`Invalid`], [`Outcome`] |
//! | use run-time data | [`Loader`], [`Setup`], [`Check`], [`Preview`], [`Lookup`], [`Dynamic`] |
//! | name the visitor, or set a language, nonce or token for a request | [`Visit`] |
//! | keep a record of what assistants did | [`Settings::on_call`] |
//! | run each write once, on any number of replicas | [`Store`], [`Writes`] |
//!
//! [`Scalar`] and [`Store`] are the only traits to implement by hand. The others have hidden members that may change.
//!
//! # Features
//!
//! None is on by default.
//!
//! | Feature | Adds |
//! |---|---|
//! | `jiff`, `chrono`, `time` | dates, times and local date-times as fields |
//! | `rust_decimal`, `uuid`, `url` | those crates' types as fields |
//! | `regex` | the `pattern` rule |
//! | `multipart` | multipart bodies, which [`Upload`] and [`TempFile`] fields need |
//! | `mcp` | `Mcp`, an endpoint that serves chosen tools to remote MCP clients |
//! | `oauth` | `Mcp::oauth`, with which people connect an assistant by signing in to the site; it includes `mcp` |
//! | `redb` | `FileStore`, with which one process remembers submissions after a restart |
//! | `sqlx`, `redis` | `PostgresStore` and `RedisStore`, with which replicas share submissions |
//! | `testing` | the `testing` module: a client for tests, without a browser or a port |

#![warn(missing_docs)]
// What only the MCP endpoint uses has no condition of its own. A build with all features finds unused code.
#![cfg_attr(not(feature = "oauth"), allow(dead_code, unused_imports))]

mod assets;
mod audit;
mod call;
mod digest;
mod extract;
mod headers;
mod inspector;
#[cfg(feature = "mcp")]
mod mcp;
mod once;
mod outcome;
#[cfg(any(feature = "mcp", feature = "testing"))]
mod reading;
mod reply;
mod request;
mod respond;
mod router;
mod site;
mod store;
mod visit;

#[cfg(feature = "testing")]
pub mod testing;

pub use assets::Assets;
pub use audit::{CallRecord, Channel, ConfirmedIn};
pub use call::Call;
pub use extract::{Candidate, Check, Input, Invalid, Loader, Lookup, Page};
#[doc(no_inline)]
pub use maud::{Markup, PreEscaped, Render};
#[cfg(feature = "mcp")]
pub use mcp::Mcp;
#[cfg(feature = "oauth")]
pub use mcp::oauth::{Grant, Grants};
pub use once::Writes;
pub use outcome::Outcome;
pub use reply::Reply;
pub use request::Refused;
pub use router::{BuildError, PageArguments, ToolArguments, ToolHandler, ToolRouter};
pub use site::Settings;
#[cfg(feature = "redb")]
pub use store::FileStore;
#[cfg(feature = "sqlx")]
pub use store::PostgresStore;
#[cfg(feature = "redis")]
pub use store::RedisStore;
pub use store::{MemoryStore, Store};
pub use visit::Visit;
pub use webmcp_core::{
    BoundField, BoundOption, Choice, Dynamic, DynamicField, Email, Errors, Field, FieldError, FieldValue,
    Fields, Form, Formless, Kind, Layout, Limits, Locale, NoOutput, Part, Phone, Preview, Rules, Scalar,
    Search, Setup, Status, TempFile, Theme, Tool, ToolSet, Upload, ViaSerde, WebUrl, manifest,
};
pub use webmcp_macros::{Choice, Fields, Tool, webmcp_tool};

#[doc(hidden)]
pub use webmcp_core::generated as __private;

/// What most modules that declare or handle tools need.
pub mod prelude {
    #[doc(no_inline)]
    pub use crate::{
        Choice, Dynamic, DynamicField, Email, FieldError, Fields, Input, Invalid, Outcome, Page, Phone,
        Reply, Settings, Setup, TempFile, ToolRouter, Upload, WebUrl, webmcp_tool,
    };
}
