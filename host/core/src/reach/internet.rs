//! The real network.

use std::error::Error;
use std::net::SocketAddr;

use reqwest::redirect::Policy;
use reqwest::{Client, Method};

use super::{HttpRequest, HttpResponse, Network, ReachError, hosts};
use crate::native::async_trait;

/// It uses no proxy, which would look names up itself and so get past the check of addresses.
pub struct Internet;

#[async_trait]
impl Network for Internet {
    async fn send(&self, request: HttpRequest) -> Result<HttpResponse, ReachError> {
        let url = hosts::parse(&request.url).map_err(ReachError::invalid)?;
        let (name, port) = (url.host_str().unwrap_or_default(), url.port_or_known_default().unwrap_or_default());
        let found = tokio::net::lookup_host(format!("{name}:{port}")).await.map_err(|error| failed(&error))?;
        let (allowed, refused): (Vec<SocketAddr>, _) = found.partition(|it| request.check_address(it.ip()).is_ok());
        if allowed.is_empty() {
            refused.iter().try_for_each(|address| request.check_address(address.ip()))?;
        }

        // An error only says that the process has a provider already.
        #[expect(deprecated, reason = "the other provider is a large C library, and a hook's time goes with its size")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let client = Client::builder().no_proxy().redirect(Policy::none()).resolve_to_addrs(name, &allowed);
        // Plain HTTP needs no roots, and the system may have none.
        let client = if url.scheme() == "http" { client.tls_certs_only([]) } else { client };
        let client = client.user_agent(concat!("hookwell/", env!("CARGO_PKG_VERSION"))).build().map_err(of_client)?;
        let method = Method::from_bytes(request.method.as_bytes()).map_err(ReachError::invalid)?;
        let builder =
            request.headers.iter().fold(client.request(method, url), |it, (name, value)| it.header(name, value));
        let mut response = builder.body(request.body).send().await.map_err(of_client)?;

        let text = |(name, value): (&reqwest::header::HeaderName, &reqwest::header::HeaderValue)| {
            (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into_owned())
        };
        let (status, headers) = (response.status().as_u16(), response.headers().iter().map(text).collect());
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(of_client)? {
            if body.len() + chunk.len() > request.body_limit {
                return Err(ReachError::too_large(request.body_limit));
            }
            body.extend(chunk);
        }
        Ok(HttpResponse { status, headers, body })
    }
}

/// A webhook's URL is as good as a password, so no error holds one.
fn of_client(error: reqwest::Error) -> ReachError {
    failed(&error.without_url())
}

fn failed(error: &dyn Error) -> ReachError {
    let causes = std::iter::successors(Some(error), |&error| error.source()).map(ToString::to_string);
    ReachError::new("failed", causes.collect::<Vec<_>>().join(": "))
}
