//! The site's public origin. Absolute URLs come from it, never from a request's headers.

use axum::http::Uri;

use crate::headers;

/// A page whose name was rebound to this machine still sends that name as its `Host`, so these are safe.
pub(super) const LOOPBACK: [&str; 3] = ["localhost", "127.0.0.1", "[::1]"];

#[derive(Clone)]
pub(crate) struct Origin(String);

impl Origin {
    pub(super) fn new(origin: &str) -> Self {
        Self(origin.trim_end_matches('/').to_ascii_lowercase())
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }

    /// The scheme, host and port. `None` if the text is anything more or less than an origin.
    fn parts(&self) -> Option<(&str, String, u16)> {
        let (scheme, rest) = self.0.split_once("://")?;
        let default_port = match scheme {
            "http" => 80,
            "https" => 443,
            _ => return None,
        };
        let uri: Uri = self.0.parse().ok()?;
        let authority =
            uri.authority().filter(|authority| authority.as_str() == rest && !rest.contains('@'))?;
        Some((scheme, authority.host().into(), authority.port_u16().unwrap_or(default_port)))
    }

    pub(super) fn host(&self) -> Option<String> {
        self.parts().map(|(_, host, _)| host)
    }

    /// Whether a token can be sent there without anyone reading it on the way.
    #[cfg(feature = "oauth")]
    pub(super) fn is_secure(&self) -> bool {
        self.parts().is_none_or(|(scheme, host, _)| scheme == "https" || LOOPBACK.contains(&host.as_str()))
    }

    /// The names by which a request may reach the site, on any port.
    pub(super) fn hosts(&self) -> impl Iterator<Item = String> + use<> {
        self.host().into_iter().chain(LOOPBACK.map(Into::into))
    }

    /// What the site's own pages may send as their `Origin`, with the port written out.
    pub(super) fn spellings(&self) -> Vec<String> {
        let Some((scheme, host, port)) = self.parts() else { return Vec::new() };
        let hosts = if LOOPBACK.contains(&host.as_str()) { &LOOPBACK[..] } else { &[host.as_str()] };
        hosts.iter().map(|host| format!("{scheme}://{host}:{port}")).collect()
    }

    /// Where a `Location` leads from the path `base`.
    pub(super) fn resolve(&self, base: &str, location: &str) -> String {
        match headers::resolve(base, location) {
            Some(path) => self.0.clone() + &path,
            None if location.starts_with("//") => {
                format!("{}:{location}", self.0.split(':').next().unwrap_or_default())
            }
            None => location.into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn locations_become_absolute() {
        for (location, url) in [
            ("/b?x=1:2", "https://site.example/b?x=1:2"),
            ("7", "https://site.example/notes/7"),
            ("?saved", "https://site.example/notes/new?saved"),
            ("//pay.example/x", "https://pay.example/x"),
            ("http://pay.example/x", "http://pay.example/x"),
        ] {
            assert_eq!(Origin::new("https://Site.example/").resolve("/notes/new", location), url);
        }
    }
}
