use std::fmt;

use bytes::Bytes;

use crate::field::{Class, Field, Item, Slot, Spec, Value};

/// A file that the visitor chose, held in memory. Agents never see or fill a file field.
///
/// A tool that has one needs the `multipart` feature. The name and type are what the browser
/// claimed: do not use the name as a path, and inspect the bytes if the type matters.
#[derive(Clone, Hash, PartialEq, Eq)]
pub struct Upload {
    file_name: String,
    content_type: String,
    bytes: Bytes,
}

impl Upload {
    /// A file with this name, media type and content.
    pub fn new(
        file_name: impl Into<String>,
        content_type: impl Into<String>,
        bytes: impl Into<Bytes>,
    ) -> Self {
        Self { file_name: file_name.into(), content_type: content_type.into(), bytes: bytes.into() }
    }

    /// The file's name on the visitor's device.
    pub fn file_name(&self) -> &str {
        &self.file_name
    }

    /// The media type, such as `image/png`.
    pub fn content_type(&self) -> &str {
        &self.content_type
    }

    /// The content.
    pub fn bytes(&self) -> &Bytes {
        &self.bytes
    }
}

impl fmt::Debug for Upload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Upload")
            .field("file_name", &self.file_name)
            .field("content_type", &self.content_type)
            .field("len", &self.bytes.len())
            .finish()
    }
}

impl Field for Upload {
    const CLASS: Class = Class::FILE;

    fn describe() -> Spec {
        Spec::new(Item::File).human_only()
    }

    fn decode(slot: &mut Slot<'_>) -> Option<Self> {
        slot.file()
    }

    fn encode(&self) -> Value {
        Value::File(self.clone().into())
    }
}
