//! Tells a second click from a resend, for a form that htmx or page script sends and leaves on the page.
//!
//! The runtime gives such a form a new id. Where it does not, a cookie counts the answers that the browser has
//! had. A request that has lost its answer is sent again with the same count, and a new click with the next.

use axum::http::HeaderMap;

use crate::call::{Caller, Htmx};
use crate::{Call, Outcome, headers};

const COOKIE: &str = "webmcp_clicks_";

/// How many submissions have a cookie at a time.
const KEPT: usize = 20;

#[derive(Clone)]
pub(super) struct Click {
    /// Each submission has its own, so that the answers to two forms do not overwrite each other's.
    cookie: String,
    /// How often the browser has had an answer to this submission.
    count: u32,
    /// The oldest other cookies, which make room.
    surplus: Vec<String>,
    /// htmx and Turbo leave the page for a reply's redirect, and page script does not.
    follows_redirect: bool,
}

impl Click {
    /// `None` if the form does not stay, or if doing it twice by mistake would be costly.
    pub(super) fn of(call: Call, headers: &HeaderMap, digest: &str) -> Option<Self> {
        let is_fetched = matches!(headers::text(headers, "sec-fetch-mode"), "cors" | "same-origin");
        let follows_redirect = match call.caller {
            _ if call.tool.info.is_consequential() => return None,
            Caller::Htmx(Htmx::Swap) | Caller::Turbo => true,
            Caller::Browser | Caller::Json if is_fetched => false,
            _ => return None,
        };
        let cookie = [COOKIE, digest.get(..8)?].concat();
        let (own, others): (Vec<_>, Vec<_>) =
            headers::cookies_from(headers, COOKIE).partition(|(name, _)| *name == cookie);
        let count = own.first().and_then(|(_, count)| count.parse().ok()).unwrap_or(0);
        // A browser sends its oldest cookies first.
        let surplus = others.iter().rev().skip(KEPT - 1).map(|(name, _)| (*name).into()).collect();
        Some(Self { cookie, count, surplus, follows_redirect })
    }

    /// Makes each click after the first a submission of its own.
    pub(super) fn suffix(&self) -> Option<String> {
        (self.count > 0).then(|| format!("-{}", self.count))
    }

    /// For a success.
    pub(super) fn set_cookie(&self, outcome: &Outcome, headers: &mut HeaderMap) {
        let leaves =
            self.follows_redirect && outcome.url.is_some() && !outcome.is_guessed && !outcome.has_fragment();
        if !leaves {
            headers::set_cookie(headers, &self.cookie, &self.count.wrapping_add(1).to_string(), "/", 86_400);
            self.surplus.iter().for_each(|name| headers::set_cookie(headers, name, "", "/", 0));
        }
    }
}
