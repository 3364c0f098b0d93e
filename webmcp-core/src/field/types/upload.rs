use std::fmt;
use std::fs::File;
use std::hash::{Hash, Hasher};
use std::io::{self, Seek};
use std::sync::Arc;

use bytes::Bytes;

use crate::field::{Class, Field, Item, Slot, Spec, Value};

/// A file that the visitor chose, held in memory. Agents never see or fill a file field.
///
/// A tool that has one needs the `multipart` feature. The name and type are what the browser
/// claimed: do not use the name as a path, and inspect the bytes if the type matters. For large files, use
/// [`TempFile`].
#[derive(Clone, Hash, PartialEq, Eq)]
pub struct Upload {
    file_name: String,
    content_type: String,
    /// For a file on disk, a digest of the content.
    bytes: Bytes,
    on_disk: Option<OnDisk>,
}

#[derive(Clone)]
struct OnDisk {
    file: Arc<File>,
    size: usize,
}

/// The digest beside it stands for the content.
impl PartialEq for OnDisk {
    fn eq(&self, other: &Self) -> bool {
        self.size == other.size
    }
}

impl Eq for OnDisk {}

impl Hash for OnDisk {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.size.hash(state);
    }
}

impl Upload {
    /// A file with this name, media type and content.
    pub fn new(
        file_name: impl Into<String>,
        content_type: impl Into<String>,
        bytes: impl Into<Bytes>,
    ) -> Self {
        Self {
            file_name: file_name.into(),
            content_type: content_type.into(),
            bytes: bytes.into(),
            on_disk: None,
        }
    }

    /// Makes `bytes` the digest of the content, which is in this file.
    #[doc(hidden)]
    pub fn on_disk(self, file: File, size: usize) -> Self {
        Self { on_disk: Some(OnDisk { file: Arc::new(file), size }), ..self }
    }

    pub(crate) fn size(&self) -> usize {
        self.on_disk.as_ref().map_or(self.bytes.len(), |on_disk| on_disk.size)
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
            .field("len", &self.size())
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

/// Like [`Upload`], but written to a temporary file as it arrives, so that its size costs no memory.
///
/// The file has no name on disk. The system frees it when this value and the handles from
/// [`open`](Self::open) are dropped, or when the process ends in any way.
#[derive(Clone, Debug, Hash, PartialEq, Eq)]
pub struct TempFile(Upload);

impl TempFile {
    /// The file's name on the visitor's device.
    pub fn file_name(&self) -> &str {
        self.0.file_name()
    }

    /// The media type that the browser claimed, such as `video/mp4`.
    pub fn content_type(&self) -> &str {
        self.0.content_type()
    }

    /// The number of bytes.
    pub fn size(&self) -> usize {
        self.0.size()
    }

    /// The content, from its start. `tokio::fs::File::from_std` makes it async.
    ///
    /// The handles of one file share their position, so read from one at a time.
    ///
    /// # Errors
    ///
    /// The system has no handle to spare, or the value is a stored `Upload` that a loader gave.
    pub fn open(&self) -> io::Result<File> {
        let mut file = self.0.on_disk.as_ref().ok_or(io::ErrorKind::NotFound)?.file.try_clone()?;
        file.rewind()?;
        Ok(file)
    }
}

impl Field for TempFile {
    const CLASS: Class = Class::FILE;

    fn describe() -> Spec {
        Spec { is_spooled: true, ..Upload::describe() }
    }

    fn decode(slot: &mut Slot<'_>) -> Option<Self> {
        slot.file().map(Self)
    }

    fn encode(&self) -> Value {
        self.0.encode()
    }
}
