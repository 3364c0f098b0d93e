//! What a response means to an agent when the handler has not said.

use axum::http::response::Parts;
use axum::http::{StatusCode, header};
use webmcp_core::server::{Reason, Report, fill, translate};
use webmcp_core::{Errors, Locale, Status};

/// `from_handler` says whether the handler ran, rather than a layer, an extractor or the loader answering for it.
pub(crate) fn bare(response: &Parts, is_write: bool, from_handler: bool, locale: Option<&Locale>) -> Report {
    let reason = reason(response.status, from_handler);
    let (retry_after, url) = (retry_after(response), destination(response));
    let cause = match reason {
        Reason::SignIn | Reason::Redirected => "The visitor may need to sign in.",
        Reason::Forbidden => "The visitor is not allowed to do this.",
        Reason::NotFound if response.status == StatusCode::METHOD_NOT_ALLOWED => {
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
    let (status, verdict) = match reason {
        Reason::ServerError | Reason::Timeout | Reason::NoOutcome if is_write => {
            (Status::Unknown, "This may have been done. Check before repeating it.")
        }
        _ => (Status::Failed, "Not done."),
    };
    let sentences = [verdict, cause].into_iter().chain(url.as_ref().map(|_| "The server pointed to {url}"));
    let text = sentences.map(|sentence| translate(locale, sentence)).collect::<Vec<_>>().join(" ");
    let values =
        [("seconds", retry_after.unwrap_or_default().to_string()), ("url", url.clone().unwrap_or_default())];
    Report { reason: Some(reason), retry_after, url, ..Report::new(status, fill(&text, &values)) }
}

/// For errors that no form holds, because the input was never read.
pub(super) fn invalid(mut errors: Errors, locale: Option<&Locale>) -> Report {
    errors.translate(locale);
    Report::invalid(errors, locale)
}

/// Adds to the application's own report what its response's status and headers say.
pub(super) fn explained(mut report: Report, response: &Parts) -> Report {
    report.url = destination(response);
    if matches!(report.status, Status::Failed | Status::Unknown) && !response.status.is_success() {
        report.reason = Some(reason(response.status, false));
        report.retry_after = retry_after(response);
    }
    report
}

fn reason(status: StatusCode, from_handler: bool) -> Reason {
    match status.as_u16() {
        300..400 if !from_handler => Reason::Redirected,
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

fn retry_after(response: &Parts) -> Option<u64> {
    response.headers.get(header::RETRY_AFTER)?.to_str().ok()?.parse().ok()
}

fn destination(response: &Parts) -> Option<String> {
    let location = response.headers.get(header::LOCATION).filter(|_| response.status.is_redirection());
    Some(String::from_utf8_lossy(location.or_else(|| response.headers.get("hx-redirect"))?.as_bytes()).into())
}
