//! What a response means to an agent, going by its status and headers.

use axum::http::{HeaderMap, StatusCode};
use webmcp_core::server::{fill, translate};
use webmcp_core::{Errors, Locale, Status};

use crate::outcome::Reason;
use crate::{Outcome, headers};

/// What made a response.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Source {
    /// A layer or a proxy, which may have let the handler run first.
    Layer { is_write: bool },
    /// An extractor or the loader, so the handler has not run.
    Guard,
    /// This request's handler, or that of the write which it repeats.
    Handler { may_have_written: bool },
}

/// The outcome of a response that has none.
pub(crate) fn guess(
    status: StatusCode,
    headers: &HeaderMap,
    source: Source,
    locale: Option<&Locale>,
) -> Outcome {
    let (retry_after, url) = (headers::retry_after(headers), headers::destination(status, headers));
    let reason = match source {
        // A handler redirects after its work, and anything else does so to turn the visitor away.
        Source::Handler { .. } if status.is_redirection() => Reason::NoOutcome,
        Source::Layer { .. } | Source::Guard if status.is_success() && url.is_some() => Reason::Redirected,
        _ => reason(status),
    };
    let cause = match reason {
        Reason::SignIn | Reason::Redirected => "The visitor may need to sign in.",
        Reason::Forbidden => "The visitor is not allowed to do this.",
        Reason::NotFound if status == StatusCode::METHOD_NOT_ALLOWED => {
            "This route takes another HTTP method."
        }
        Reason::NotFound => "This is no longer available.",
        Reason::TooLarge => "The request is too large.",
        Reason::RateLimited if retry_after.is_some() => "Too many requests. Wait {seconds} s.",
        Reason::RateLimited => "Too many requests.",
        Reason::ServerError => "The server failed.",
        Reason::Timeout => "No answer came.",
        Reason::NoOutcome => "The server did not say how it ended.",
        Reason::Refused | Reason::Stale => "The server refused.",
    };
    let may_have_written =
        matches!(source, Source::Layer { is_write: true } | Source::Handler { may_have_written: true });
    let (status, verdict) = match reason {
        Reason::ServerError | Reason::Timeout | Reason::NoOutcome if may_have_written => {
            (Status::Unknown, "This may have been done. Check before repeating it.")
        }
        _ => (Status::Failed, "Not done."),
    };
    let sentences = [verdict, cause].into_iter().chain(url.as_ref().map(|_| "The server pointed to {url}"));
    let text = sentences.map(|sentence| translate(locale, sentence)).collect::<Vec<_>>().join(" ");
    let values =
        [("seconds", retry_after.unwrap_or_default().to_string()), ("url", url.clone().unwrap_or_default())];
    Outcome {
        retry_after,
        url,
        is_guessed: true,
        ..Outcome::new(status, fill(&text, &values)).because(reason)
    }
}

/// Adds to the application's own outcome what its response says.
pub(super) fn explain(mut outcome: Outcome, status: StatusCode, headers: &HeaderMap) -> Outcome {
    outcome.url = headers::destination(status, headers);
    if matches!(outcome.status, Status::Failed | Status::Unknown) && !status.is_success() {
        outcome.reason.get_or_insert(reason(status));
        outcome.retry_after = headers::retry_after(headers);
    }
    outcome
}

/// For errors that no form holds, because the input was never checked.
pub(crate) fn list_errors(mut errors: Errors, locale: Option<&Locale>) -> Outcome {
    errors.translate(locale);
    Outcome::listing(errors, locale)
}

fn reason(status: StatusCode) -> Reason {
    match status.as_u16() {
        300..400 => Reason::Redirected,
        401 => Reason::SignIn,
        403 => Reason::Forbidden,
        404 | 405 | 410 => Reason::NotFound,
        // tower-http's time-out answers this while the handler may be at work.
        408 => Reason::Timeout,
        413 => Reason::TooLarge,
        429 => Reason::RateLimited,
        400..500 => Reason::Refused,
        500.. => Reason::ServerError,
        _ => Reason::NoOutcome,
    }
}
