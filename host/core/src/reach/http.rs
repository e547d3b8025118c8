//! The `http` import: the grant at each hop, secrets, and the caps.

use url::Url;

use super::{HttpRequest, HttpResponse, ReachError, hosts, provided};
use crate::call::Call;
use crate::report::Withheld;
use crate::{Grant, patience};

const MAX_REDIRECTS: usize = 5;
const MAX_HEADERS: usize = 64;
/// TRACE would send a secret back, and CONNECT would open a way to any host.
const METHODS: [&str; 7] = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];
const MASK: &[u8] = b"[secret]";

impl Call {
    pub(crate) async fn fetch(
        &self,
        method: &str,
        url: &str,
        headers: Vec<(String, String)>,
        body: Vec<u8>,
    ) -> Result<HttpResponse, ReachError> {
        let url = hosts::parse(url).map_err(ReachError::invalid)?;
        self.granted_url(&url)?;
        let limits = &self.extension().limits;
        let (method, headers) = (method.to_ascii_uppercase(), checked(headers)?);
        if !METHODS.contains(&method.as_str()) {
            return Err(ReachError::invalid(format!("the method must be one of {}", METHODS.join(", "))));
        }
        self.may_act(Withheld::Http).and_then(|()| self.count_wait())?;
        let request =
            HttpRequest { method, url: String::new(), headers, body, body_limit: limits.transfer, granted: Vec::new() };
        let time = self.0.clock.time_for_outside().min(limits.http_time);
        let response = self.0.clock.waiting(patience::within(time, self.follow(url, request))).await;
        let late = || Err(ReachError::new("timeout", format!("no whole answer within {} ms", time.as_millis())));
        // A server may quote a secret, in a redirect's target too.
        let hide = |text: String| String::from_utf8_lossy(&self.without_secrets(text.into_bytes())).into_owned();
        let HttpResponse { status, headers, body } =
            response.unwrap_or_else(late).map_err(|error| ReachError { message: hide(error.message), ..error })?;
        let headers = headers.into_iter().map(|(name, value)| (hide(name), hide(value))).collect();
        Ok(HttpResponse { status, headers, body: self.without_secrets(body) })
    }

    fn granted_url(&self, url: &Url) -> Result<(), ReachError> {
        let covered = self.extension().permits.hosts.iter().any(|rule| rule.covers(url));
        covered.then_some(()).ok_or_else(|| ReachError::lacks(&Grant::Http(hosts::needed_for(url))))
    }

    async fn follow(&self, mut url: Url, mut request: HttpRequest) -> Result<HttpResponse, ReachError> {
        let (network, permits) = (provided(&self.0.host.outside.network, "http")?, &self.extension().permits);
        for _ in 0..=MAX_REDIRECTS {
            let granted = permits.hosts.iter().filter_map(|rule| rule.address_for(&url)).collect();
            let mut hop = HttpRequest { url: url.to_string(), granted, ..request.clone() };
            let is_private_line = url.scheme() == "https"
                || url.host().and_then(|it| hosts::address(&it)).is_some_and(|it| it.is_loopback());
            for secret in permits.secrets.iter().filter(|secret| is_private_line && secret.host.covers(&url)) {
                // With a range, a quoted secret could be had in pieces that no mask finds.
                hop.headers.retain(|(name, _)| *name != secret.header && name != "range");
                hop.headers.push((secret.header.clone(), format!("{}{}", secret.prefix, secret.value)));
            }
            let response = network.send(hop).await?;
            if response.body.len() > request.body_limit {
                return Err(ReachError::too_large(request.body_limit));
            }
            let location = response.headers.iter().find(|(name, _)| name.eq_ignore_ascii_case("location"));
            let Some((_, location)) = location.filter(|_| matches!(response.status, 301..=303 | 307 | 308)) else {
                return Ok(response);
            };
            let next =
                url.join(location).map_err(|error| error.to_string()).and_then(|next| hosts::parse(next.as_str()));
            let next = next.map_err(|cause| ReachError::new("failed", format!("cannot follow a redirect: {cause}")))?;
            self.granted_url(&next)?;
            if next.origin() != url.origin() {
                request.headers.retain(|(name, _)| name != "authorization" && name != "cookie");
            }
            if (response.status == 303 && request.method != "HEAD")
                || (response.status < 303 && request.method == "POST")
            {
                (request.method, request.body) = ("GET".into(), Vec::new());
            }
            url = next;
        }
        Err(ReachError::new("limit", format!("more than {MAX_REDIRECTS} redirects")))
    }

    fn without_secrets(&self, bytes: Vec<u8>) -> Vec<u8> {
        self.extension().permits.secrets.iter().fold(bytes, |bytes, secret| {
            let (mut masked, mut from) = (Vec::new(), 0);
            for at in memchr::memmem::find_iter(&bytes, &secret.value) {
                masked.extend([&bytes[from..at], MASK].concat());
                from = at + secret.value.len();
            }
            masked.extend(&bytes[from..]);
            masked
        })
    }
}

fn checked(headers: Vec<(String, String)>) -> Result<Vec<(String, String)>, ReachError> {
    if headers.len() > MAX_HEADERS {
        return Err(ReachError::new("limit", format!("a request may have {MAX_HEADERS} headers")));
    }
    let check = |(name, value): (String, String)| match name.to_ascii_lowercase() {
        name if hosts::is_free_header(&name) && !value.contains(char::is_control) => Ok((name, value)),
        name => Err(ReachError::invalid(format!("the header {name:?} is the host's own, or is not one line of text"))),
    };
    headers.into_iter().map(check).collect()
}
