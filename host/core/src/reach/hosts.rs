//! Which URLs an `http:` grant covers.

use std::net::IpAddr;

use url::{Host, Url};

/// Whether a guest or a manifest may set a header of this name, which is in lower case.
pub(crate) fn is_free_header(name: &str) -> bool {
    // These say where and how a request travels, which is the host's business.
    let reserved = "host connection content-length transfer-encoding upgrade te accept-encoding proxy-authorization";
    let is_token = |byte: u8| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte);
    !name.is_empty() && name.bytes().all(is_token) && !reserved.split(' ').any(|it| it == name)
}

/// `HOST` for HTTPS on its usual port, `HOST:PORT` for HTTP or HTTPS, or a URL from a setting.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct HostRule {
    host: Host,
    port: u16,
    plain: bool,
    /// Requests must be for this path or one below it.
    path: String,
}

impl HostRule {
    /// Only a host's canonical spelling is taken, so that consent shows what is reached.
    pub(crate) fn of_grant(text: &str) -> Result<Self, String> {
        let (name, port) = match text.rsplit_once(':').filter(|_| !text.ends_with(']')) {
            Some((name, port)) => (name, Some(port.parse().map_err(|_| "write a host, or host:port, and no URL")?)),
            None => (text, None),
        };
        let host = Host::parse(name).map_err(|error| format!("{name:?} is no host: {error}"))?;
        match host.to_string() {
            _ if name.contains('*') => Err("name each host; there is no wildcard".into()),
            canonical if canonical != name => Err(format!("write the host as {canonical}")),
            _ => Ok(Self { host, port: port.unwrap_or(443), plain: port.is_some(), path: String::new() }),
        }
    }

    pub(crate) fn of_url(text: &str) -> Result<Self, String> {
        let url = parse(text)?;
        let (host, port) = url.host().zip(url.port_or_known_default()).ok_or("it has no host")?;
        let path = url.path().trim_end_matches('/').into();
        Ok(Self { host: host.to_owned(), port, plain: url.scheme() == "http", path })
    }

    pub(super) fn covers(&self, url: &Url) -> bool {
        let is_below = |rest: &str| rest.is_empty() || rest.starts_with('/');
        // A server may decode these into a way up.
        let hides_a_slash =
            |rest: &str| !self.path.is_empty() && ["%2f", "%5c"].iter().any(|it| rest.to_lowercase().contains(it));
        url.host().is_some_and(|host| host == self.host)
            && url.port_or_known_default() == Some(self.port)
            && (self.plain || url.scheme() == "https")
            && url.path().strip_prefix(&self.path).is_some_and(|rest| is_below(rest) && !hides_a_slash(rest))
    }

    /// The address that it names itself, if it is for this URL's port.
    pub(super) fn address_for(&self, url: &Url) -> Option<IpAddr> {
        address(&self.host).filter(|_| url.port_or_known_default() == Some(self.port))
    }
}

pub(super) fn address<S>(host: &Host<S>) -> Option<IpAddr> {
    match *host {
        Host::Domain(_) => None,
        Host::Ipv4(address) => Some(address.into()),
        Host::Ipv6(address) => Some(address.to_canonical()),
    }
}

pub(super) fn parse(text: &str) -> Result<Url, String> {
    let url = Url::parse(text).map_err(|error| format!("it is no URL: {error}"))?;
    match url.scheme() {
        "http" | "https" if url.username().is_empty() && url.password().is_none() => Ok(url),
        "http" | "https" => Err("a URL may hold no login".into()),
        _ => Err("a URL must start with https:// or http://".into()),
    }
}

/// What a grant for this URL would name.
pub(super) fn needed_for(url: &Url) -> String {
    match (url.host_str().unwrap_or_default(), url.port_or_known_default()) {
        (host, Some(port)) if (url.scheme(), port) != ("https", 443) => format!("{host}:{port}"),
        (host, _) => host.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_grant_covers_its_own_host_and_port() {
        for (grant, url, covered) in [
            ("api.example", "https://API.example/x?y", true),
            ("api.example", "http://api.example/", false),
            ("api.example", "http://api.example:443/", false),
            ("api.example", "https://api.example:8443/", false),
            ("api.example", "https://api.example.other.example/", false),
            ("api.example", "https://sub.api.example/", false),
            ("api.example:80", "http://api.example/", true),
            ("127.0.0.1:8", "http://0x7f.1:8/", true),
            ("[::1]:8", "http://[0::1]:8/", true),
        ] {
            assert_eq!(HostRule::of_grant(grant).unwrap().covers(&parse(url).unwrap()), covered, "{grant} {url}");
        }
    }

    #[test]
    fn a_url_from_a_setting_covers_only_what_is_below_it() {
        let rule = HostRule::of_url("https://chat.example/hooks/mine").unwrap();
        for (path, covered) in
            [("mine", true), ("mine/a", true), ("mine2", false), ("mine/../b", false), ("mine/..%2Fb", false)]
        {
            assert_eq!(rule.covers(&parse(&format!("https://chat.example/hooks/{path}")).unwrap()), covered, "{path}");
        }
    }

    #[test]
    fn a_grant_that_could_mislead_is_refused() {
        for text in
            ["", "*", "*.example", "https://a.example", "a.example/x", "a@b.example", "2130706433", "аpi.example"]
        {
            assert!(HostRule::of_grant(text).is_err(), "{text}");
        }
    }
}
