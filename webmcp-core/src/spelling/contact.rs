//! Email addresses, web addresses and telephone numbers, which are checked and mostly kept as written.

use std::borrow::Cow;
use std::net::Ipv6Addr;

use super::{SpellingError, all_digits, error, is_any_of, split_digits};

const NOT_EMAIL: SpellingError = error("email", "must be one email address, such as name@example.com");
const EMAIL_NOT_ASCII: SpellingError =
    error("email", "must have only unaccented Latin letters before the @, as in name@example.com");
const NOT_WEB: SpellingError = error("url", "must be a web address that starts with https:// or http://");
const BAD_HOST: SpellingError =
    error("url", "must be a web address with a valid host and port, such as https://example.com");
const URL_SPACE: SpellingError =
    error("url", "must be a web address without spaces or control characters; write a space as %20");
const NOT_PHONE: SpellingError =
    error("phone", "must be a telephone number in digits, such as +44 20 7946 0123");

/// The rule of HTML's `type="email"`. An international domain becomes ASCII, as browsers send it.
pub(crate) fn email(text: &str) -> Result<Cow<'_, str>, SpellingError> {
    let (local, domain) = text.split_once(['@', '＠']).ok_or(NOT_EMAIL)?;
    if !local.is_ascii() {
        return Err(EMAIL_NOT_ASCII);
    }
    let address = if text.is_ascii() {
        Cow::Borrowed(text)
    } else {
        format!("{local}@{}", idna::domain_to_ascii(domain).map_err(|_| NOT_EMAIL)?).into()
    };
    if address.len() > 254 {
        return Err(error("email", "must be an email address of at most 254 characters"));
    }
    if is_email(address.as_bytes()) { Ok(address) } else { Err(NOT_EMAIL) }
}

fn is_email(text: &[u8]) -> bool {
    let is_local = |byte: &&u8| byte.is_ascii_alphanumeric() || b".!#$%&'*+/=?^_`{|}~-".contains(byte);
    let ([_, ..], [b'@', domain @ ..]) = text.split_at(text.iter().take_while(is_local).count()) else {
        return false;
    };
    domain.split(|byte| *byte == b'.').all(|label| {
        (1..=63).contains(&label.len())
            && !matches!(label, [b'-', ..] | [.., b'-'])
            && label.iter().all(|byte| byte.is_ascii_alphanumeric() || *byte == b'-')
    })
}

/// An absolute `http` or `https` address.
pub(crate) fn url(text: &str) -> Result<Cow<'_, str>, SpellingError> {
    let (_, rest) =
        text.split_once("://").filter(|(scheme, _)| is_any_of(scheme, &["https", "http"])).ok_or(NOT_WEB)?;
    if rest.contains(|c: char| c.is_whitespace() || c.is_control()) {
        return Err(URL_SPACE);
    }
    let authority = rest.split(['/', '?', '#']).next().unwrap_or_default();
    let address = authority.rsplit('@').next().unwrap_or_default();
    let (host, port) = address.rsplit_once(':').filter(|_| !address.ends_with(']')).unwrap_or((address, ""));
    let is_port = port.is_empty() || all_digits(port) && port.parse::<u16>().is_ok();
    // Browsers read `\` as `/` and other parsers do not, so they would disagree about the host.
    if is_host(host) && is_port && !authority.contains('\\') { Ok(text.into()) } else { Err(BAD_HOST) }
}

fn is_host(host: &str) -> bool {
    if let Some(address) = host.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        return address.parse::<Ipv6Addr>().is_ok();
    }
    let host = host.strip_suffix('.').unwrap_or(host);
    if host.rsplit('.').next().is_some_and(all_digits) {
        return host.parse::<std::net::Ipv4Addr>().is_ok();
    }
    let is_letter = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_') || !c.is_ascii();
    host.split('.').all(|label| !label.is_empty() && label.chars().all(is_letter))
}

/// Digits with an optional `+`, the usual separators and an optional extension.
pub(crate) fn phone(text: &str) -> Result<Cow<'_, str>, SpellingError> {
    let (mut digits, mut has_plus, mut in_brackets) = (0, false, false);
    let mut rest = text;
    let extension = loop {
        let (run, after) = split_digits(rest);
        digits += run.len();
        let mut chars = after.chars();
        match chars.next() {
            Some(' ' | '\u{a0}' | '\u{202f}' | '.' | '/' | '-' | '\u{2010}'..='\u{2013}') if digits > 0 => {}
            Some('+') if digits == 0 && !has_plus => has_plus = true,
            Some('(') if !in_brackets => in_brackets = true,
            Some(')') if in_brackets => in_brackets = false,
            _ => break after,
        }
        rest = chars.as_str();
    };
    // Fifteen digits at most, after a dialling prefix of up to five.
    let is_number = (3..=20).contains(&digits) && !in_brackets;
    if is_number && (extension.is_empty() || is_extension(extension)) {
        Ok(text.into())
    } else {
        Err(NOT_PHONE)
    }
}

fn is_extension(text: &str) -> bool {
    let word = text.trim_end_matches(|c: char| c.is_ascii_digit());
    (1..=8).contains(&(text.len() - word.len()))
        && is_any_of(word.trim_end_matches(' '), &["x", "#", "ext", "ext.", "extension"])
}
