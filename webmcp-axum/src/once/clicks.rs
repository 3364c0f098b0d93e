//! Tells a second click from a resend, for a form that htmx or page script sends and leaves on the page.
//!
//! The runtime gives such a form a new id. Where it does not, a cookie counts the answers that the browser has
//! had. A request that has lost its answer is sent again with the same count, and a new click with the next.

use axum::http::{HeaderMap, header};

use crate::call::{Caller, Htmx};
use crate::digest::Digest;
use crate::{Call, Outcome, headers};

const COOKIE: &str = "webmcp_clicks=";

/// How many submissions the cookie counts for.
const KEPT: usize = 20;

#[derive(Clone)]
pub(super) struct Click {
    /// How often the browser has had an answer to this submission.
    count: u32,
    /// The cookie's value with one more, such as `9f2c01ab.2-77e0c3d4.1`.
    next: String,
    /// htmx and Turbo leave the page for a redirect, and page script does not.
    follows_redirect: bool,
}

impl Click {
    /// `None` if the form does not stay, or if doing it twice by mistake would be costly.
    pub(super) fn of(call: Call, headers: &HeaderMap, sent: &Digest) -> Option<Self> {
        let is_fetched = matches!(headers::text(headers, "sec-fetch-mode"), "cors" | "same-origin");
        let follows_redirect = match call.caller {
            _ if call.tool.info.is_consequential() => return None,
            Caller::Htmx(Htmx::Swap) | Caller::Turbo => true,
            Caller::Browser | Caller::Json if is_fetched => false,
            _ => return None,
        };
        let cookie = headers::cookie(headers, COOKIE).unwrap_or_default();
        let counts = || cookie.split('-').filter_map(|item| item.split_once('.'));
        let own = &sent.clone().finish()[..8];
        let count = counts().find(|(name, _)| *name == own).and_then(|(_, count)| count.parse().ok());
        let count = count.unwrap_or(0_u32);
        let mut next = format!("{own}.{}", count.wrapping_add(1));
        for (name, count) in counts().filter(|(name, _)| *name != own).take(KEPT - 1) {
            next.extend(["-", name, ".", count]);
        }
        Some(Self { count, next, follows_redirect })
    }

    /// Makes each click after the first a submission of its own.
    pub(super) fn count_in(&self, sent: &mut Digest) {
        if self.count > 0 {
            sent.add(self.count.to_le_bytes());
        }
    }

    /// For a success.
    pub(super) fn set_cookie(&self, outcome: &Outcome, headers: &mut HeaderMap) {
        if !self.follows_redirect || outcome.url.is_none() || outcome.has_fragment() {
            let cookie = format!("{COOKIE}{}; Path=/; Max-Age=86400; HttpOnly; SameSite=Lax", self.next);
            headers.extend(cookie.try_into().ok().map(|cookie| (header::SET_COOKIE, cookie)));
        }
    }
}
