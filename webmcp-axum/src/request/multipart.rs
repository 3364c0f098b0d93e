//! Feeds a multipart body to the reader, holding no more of it than the limits allow.

use std::future::poll_fn;
use std::io;
use std::pin::pin;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::task::Poll;

use axum::body::Body;
use axum::http::{HeaderMap, header};
use futures_util::{StreamExt, TryStreamExt};
use multer::{Constraints, Field, Multipart, SizeLimit};
use sha2::{Digest, Sha256};
use tokio::io::{AsyncWriteExt, BufWriter};
use webmcp_core::Upload;
use webmcp_core::server::{ReadRejection, ReadRejectionKind, Reader, Submission};

use super::body::announces_more_than;
use crate::headers;

/// The most bytes in a part's headers, which hold the file's name.
const HEADER_BYTES: usize = 8 << 10;

/// A body may be this many times the limit on uploads, if the excess is in files above their field's
/// `max_size`. That is read and dropped, so that the visitor gets the form back with that field's error.
const OVERSHOOT: usize = 8;

/// Each takes one of the process's file handles.
const TEMP_FILES: usize = 100;

pub(super) async fn read(
    mut reader: Reader<'_>,
    headers: &HeaderMap,
    body: Body,
) -> Result<Submission, ReadRejection> {
    let (limit, text_limit) = (reader.body_limit(true), reader.body_limit(false));
    let stream_limit = if reader.limits_files() { limit.saturating_mul(OVERSHOOT) } else { limit };
    if announces_more_than(headers, stream_limit) {
        return Err(ReadRejection::too_large(limit));
    }
    let rejection = |error| match error {
        multer::Error::StreamSizeExceeded { .. } => ReadRejection::too_large(limit),
        error => ReadRejection::unreadable(&error),
    };

    let boundary = multer::parse_boundary(headers::text(headers, header::CONTENT_TYPE)).map_err(rejection)?;
    let constraints = Constraints::new().size_limit(SizeLimit::new().whole_stream(stream_limit as u64));
    let arrived = AtomicUsize::new(0);
    let chunks =
        body.into_data_stream().inspect_ok(|chunk| _ = arrived.fetch_add(chunk.len(), Ordering::Relaxed));
    // multer calls a body incomplete if all of it arrives just after its first look has found none.
    let mut chunks = pin!(chunks.peekable());
    chunks.as_mut().peek().await;
    let mut parts = Multipart::with_constraints(chunks, boundary, constraints);

    let (mut held, mut text_held, mut temp_files) = (0, 0, 0);
    while let Some(mut part) = next_part(&mut parts, &arrived).await?.map_err(rejection)? {
        let name = part.name().unwrap_or_default().to_owned();
        let file_name = part.file_name().map(|name| name.replace("%22", "\""));
        // One byte too many is enough for the field's check to fail.
        let wanted = reader.file_limit(&name).map_or(usize::MAX, |max| max.saturating_add(1));
        let mut content = Content::Memory(Vec::new());
        if file_name.is_some() && reader.spools(&name) {
            // A control in which nothing was chosen sends an empty part, whose file is closed again at once.
            if temp_files >= TEMP_FILES {
                let message = "the request has more than the limit of {max} files";
                return Err(ReadRejection::limit(ReadRejectionKind::TooLarge, message, TEMP_FILES));
            }
            content = Content::on_disk().await.map_err(not_stored)?;
        }
        let start = held;
        while let Some(chunk) = part.chunk().await.map_err(rejection)? {
            let kept = &chunk[..chunk.len().min(wanted - (held - start))];
            held += kept.len();
            text_held += if file_name.is_none() { kept.len() } else { 0 };
            if text_held > text_limit {
                return Err(ReadRejection::too_large(text_limit));
            }
            if held > limit {
                return Err(ReadRejection::too_large(limit));
            }
            content.push(kept).await.map_err(not_stored)?;
        }
        let is_unused = held == start && file_name.as_deref() == Some("");
        temp_files += usize::from(matches!(content, Content::Disk(_)) && !is_unused);
        match (file_name, content) {
            (None, Content::Memory(bytes)) => reader.text(&name, &bytes)?,
            (file_name, content) => {
                let media_type = part.content_type().map_or("application/octet-stream", AsRef::as_ref);
                let upload = content.finish(file_name.unwrap_or_default(), media_type, held - start).await;
                reader.file(&name, upload.map_err(not_stored)?)?;
            }
        }
    }
    reader.finish()
}

/// What has arrived of one part.
enum Content {
    Memory(Vec<u8>),
    /// The digest tells a repeated submission from one with another file.
    Disk(Box<(BufWriter<tokio::fs::File>, Sha256)>),
}

impl Content {
    async fn on_disk() -> io::Result<Self> {
        let file = tokio::task::spawn_blocking(tempfile::tempfile).await??;
        Ok(Self::Disk(Box::new((BufWriter::with_capacity(256 << 10, file.into()), Sha256::new()))))
    }

    async fn push(&mut self, chunk: &[u8]) -> io::Result<()> {
        match self {
            Self::Memory(bytes) => bytes.extend_from_slice(chunk),
            Self::Disk(disk) => {
                disk.1.update(chunk);
                disk.0.write_all(chunk).await?;
            }
        }
        Ok(())
    }

    async fn finish(self, file_name: String, media_type: &str, size: usize) -> io::Result<Upload> {
        let (mut file, digest) = match self {
            Self::Memory(bytes) => return Ok(Upload::new(file_name, media_type, bytes)),
            Self::Disk(disk) => *disk,
        };
        file.flush().await?;
        let file = file.into_inner().into_std().await;
        Ok(Upload::new(file_name, media_type, digest.finalize().to_vec()).on_disk(file, size))
    }
}

fn not_stored(error: io::Error) -> ReadRejection {
    tracing::error!(%error, "an upload could not be written to the temporary folder");
    ReadRejection::storage()
}

/// multer has no limit on a part's headers, and searches them from the start each time that more arrives.
async fn next_part<'r>(
    parts: &mut Multipart<'r>,
    arrived: &AtomicUsize,
) -> Result<multer::Result<Option<Field<'r>>>, ReadRejection> {
    let too_long = || {
        let message = "a file's name, or another header of a part, is longer than the limit of {max} bytes";
        ReadRejection::limit(ReadRejectionKind::TooLarge, message, HEADER_BYTES)
    };
    let mut next = pin!(parts.next_field());
    let mut arrived_at_first_wait = None;
    let part = poll_fn(|cx| {
        if let Poll::Ready(part) = next.as_mut().poll(cx) {
            return Poll::Ready(Ok(part));
        }
        // Whatever has arrived since the first wait did not end the headers.
        let now = arrived.load(Ordering::Relaxed);
        let waiting_for = now - *arrived_at_first_wait.get_or_insert(now);
        if waiting_for > HEADER_BYTES { Poll::Ready(Err(too_long())) } else { Poll::Pending }
    })
    .await?;
    let size = |part: &Field<'_>| {
        part.headers().iter().map(|(name, value)| name.as_str().len() + value.len()).sum::<usize>()
    };
    match &part {
        Ok(Some(part)) if size(part) > HEADER_BYTES => Err(too_long()),
        _ => Ok(part),
    }
}
