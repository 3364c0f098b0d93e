/// How much input a tool accepts. Past a limit, the request is refused with a message that names it.
///
/// | Method | Default | Status |
/// |---|---|---|
/// | [`body_bytes`](Self::body_bytes) | 1 MiB | 413 |
/// | [`upload_bytes`](Self::upload_bytes) | 32 MiB, or what the fields' `max_size` add up to | 413 |
/// | [`keys`](Self::keys) | 5,000 | 413 |
/// | [`list_length`](Self::list_length) | 1,000 | 422 |
/// | [`row_index`](Self::row_index) | 1,000 | 422 |
/// | [`nesting`](Self::nesting) | 32 | 422 |
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Limits {
    pub(crate) body_bytes: usize,
    pub(crate) upload_bytes: Option<usize>,
    pub(crate) keys: usize,
    pub(crate) list_length: usize,
    pub(crate) row_index: usize,
    pub(crate) nesting: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            body_bytes: 1 << 20,
            upload_bytes: None,
            keys: 5000,
            list_length: 1000,
            row_index: 1000,
            nesting: 32,
        }
    }
}

impl Limits {
    /// The default limits.
    pub fn new() -> Self {
        Self::default()
    }

    /// The size of a request body.
    pub fn body_bytes(self, body_bytes: usize) -> Self {
        Self { body_bytes, ..self }
    }

    #[doc(hidden)]
    pub fn largest_body(&self) -> usize {
        self.body_bytes
    }

    /// The size of a multipart body, files included, for a tool that has a file field. It outranks the
    /// fields' `max_size`.
    pub fn upload_bytes(self, upload_bytes: usize) -> Self {
        Self { upload_bytes: Some(upload_bytes), ..self }
    }

    /// The number of keys and list items in a request, known or not.
    pub fn keys(self, keys: usize) -> Self {
        Self { keys, ..self }
    }

    /// The number of items in one list.
    pub fn list_length(self, list_length: usize) -> Self {
        Self { list_length, ..self }
    }

    /// The highest index in a form key such as `passengers[3].name`.
    pub fn row_index(self, row_index: usize) -> Self {
        Self { row_index, ..self }
    }

    /// The depth of JSON, and the number of steps in a form key. More than 128 counts as 128, so that
    /// no input can exhaust the stack.
    pub fn nesting(self, nesting: usize) -> Self {
        Self { nesting: nesting.min(128), ..self }
    }
}
