//! A tool's declaration, and what is worked out from it once.

mod built_in;
mod descriptor;
mod set;

use std::any::Any;
use std::sync::OnceLock;

pub use built_in::BuiltIn;
use descriptor::Descriptor;
pub use set::{ToolSet, Tree};

use crate::field::{Decoder, Fields, Specs, humanize};

/// A struct declared with `#[webmcp_tool]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a tool",
    note = "add `#[webmcp_tool]` to the struct"
)]
pub trait Tool: Fields + Send + 'static {
    /// The name that agents call.
    const NAME: &'static str;

    /// The declared `output`, or [`NoOutput`].
    type Output;

    #[doc(hidden)]
    const VIEW: Option<ErasedView> = None;

    #[doc(hidden)]
    const SCRIPT: bool = false;

    #[doc(hidden)]
    fn declaration() -> &'static Declaration;
}

/// A `form::View`. Its type is erased because forms depend on tools, and not tools on forms.
#[doc(hidden)]
pub type ErasedView = &'static (dyn Any + Send + Sync);

/// The output of a tool that declares none. No value has this type, so its replies cannot carry data.
#[derive(Debug)]
pub enum NoOutput {}

/// So that data given to such a reply is one compile error, about its type.
impl serde::Serialize for NoOutput {
    fn serialize<S: serde::Serializer>(&self, _: S) -> Result<S::Ok, S::Error> {
        match *self {}
    }
}

impl<'de> serde::Deserialize<'de> for NoOutput {
    fn deserialize<D: serde::Deserializer<'de>>(_: D) -> Result<Self, D::Error> {
        Err(serde::de::Error::custom("the tool declares no `output`"))
    }
}

/// What the attribute said.
#[doc(hidden)]
pub struct Info {
    pub name: &'static str,
    pub title: &'static str,
    pub description: &'static str,
    /// The struct's path.
    pub source: &'static str,
    pub risk: Risk,
    /// A read that is sent by POST.
    pub post: bool,
    pub untrusted_output: bool,
    pub native: bool,
    pub script: bool,
    pub unlisted: bool,
    pub wait: bool,
    pub live: bool,
    pub json_ld_data: bool,
    pub timeout_ms: Option<u32>,
    pub phrase: &'static str,
    pub submit: &'static str,
    /// Names, and values as JSON.
    pub annotations: &'static [(&'static str, &'static str)],
    pub examples: &'static [Example],
    pub output_schema: Option<fn() -> String>,
}

impl Info {
    pub fn is_write(&self) -> bool {
        self.risk != Risk::ReadOnly
    }

    pub fn is_get(&self) -> bool {
        !self.is_write() && !self.post
    }

    pub fn method(&self) -> &'static str {
        if self.is_get() { "GET" } else { "POST" }
    }

    /// The title, or else the name in words.
    pub fn heading(&self) -> String {
        if self.title.is_empty() { humanize(self.name) } else { self.title.into() }
    }

    pub fn is_consequential(&self) -> bool {
        self.risk == Risk::Consequential
    }

    /// Whether the visitor has to agree before the tool runs.
    pub fn confirms(&self) -> bool {
        matches!(self.risk, Risk::Confirm | Risk::Consequential)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[doc(hidden)]
pub enum Risk {
    #[serde(rename = "read")]
    ReadOnly,
    Confirm,
    Autosubmit,
    Consequential,
}

#[doc(hidden)]
pub struct Example {
    pub prompt: &'static str,
    /// A JSON object.
    pub arguments: &'static str,
}

/// A tool with its type erased, so that the code which serves tools is compiled once.
#[doc(hidden)]
pub struct Declaration {
    pub info: Info,
    describe: fn() -> Specs,
    /// Decodes the struct only to find its errors.
    pub check: fn(&mut Decoder<'_>),
    pub(crate) view: Option<ErasedView>,
    specs: OnceLock<Specs>,
    descriptor: OnceLock<Descriptor>,
}

impl Declaration {
    pub const fn new<T: Tool>(info: Info) -> Self {
        Self {
            info,
            describe: Specs::of::<T>,
            check: |decoder| _ = T::decode_fields(decoder),
            view: T::VIEW,
            specs: OnceLock::new(),
            descriptor: OnceLock::new(),
        }
    }

    pub(crate) fn specs(&self) -> &Specs {
        self.specs.get_or_init(self.describe)
    }

    pub(crate) fn descriptor(&self) -> &Descriptor {
        self.descriptor.get_or_init(|| Descriptor::of(self))
    }

    /// Every tool that the linker kept.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        inventory::iter::<Entry>.into_iter().map(|entry| entry.0)
    }

    pub fn is(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

#[doc(hidden)]
pub struct Entry(pub &'static Declaration);

inventory::collect!(Entry);
