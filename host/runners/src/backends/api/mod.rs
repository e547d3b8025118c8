//! One request to Anthropic's or OpenAI's API. The model gets no tools.

mod anthropic;
mod openai;

use std::error::Error;
use std::time::Duration;

use async_trait::async_trait;
use reqwest::header::{HeaderName, HeaderValue, RETRY_AFTER};
use reqwest::{Client, Url, redirect};
use serde_json::Value;

use super::{Backend, Job, MAX_OUTPUT, Received, too_large};
use crate::fault::{Fault, Reason, Result};
use crate::{Auth, Options, Provider, Request, family, variable};

const CONNECT_TIME: Duration = Duration::from_secs(20);

/// All that is particular to a provider.
struct Dialect {
    family: &'static str,
    /// Each variable that may hold the key, with its header and what precedes the key in it.
    keys: &'static [(&'static str, &'static str, &'static str)],
    base_variable: &'static str,
    base: &'static str,
    path: &'static str,
    headers: &'static [(&'static str, &'static str)],
    model: &'static str,
    body: fn(&Job<'_>, &str) -> Value,
    read: fn(&str, &mut Received) -> Result<()>,
}

pub(super) struct Api {
    dialect: &'static Dialect,
    url: Url,
    key: (HeaderName, HeaderValue),
}

impl Api {
    pub(super) fn open(options: &Options, model: Option<&str>, request: &Request) -> Result<Self> {
        let dialects = candidates(options, model, request);
        let keys = || dialects.iter().flat_map(|dialect| dialect.keys.iter().map(|key| (*dialect, *key)));
        let found = keys().find_map(|(dialect, key)| Some((dialect, key, variable(key.0)?)));
        let (dialect, (name, header, lead), key) = found.ok_or_else(|| {
            let names: Vec<_> = dialects.iter().map(|dialect| dialect.keys[0].0).collect();
            Reason::NoKey.because(format!("there is no key; set {}", names.join(" or ")))
        })?;
        let mut key = HeaderValue::from_str(&format!("{lead}{key}"))
            .map_err(|_| Reason::Misconfigured.because(format!("{name} has a character that no key has")))?;
        key.set_sensitive(true);

        let base = variable(dialect.base_variable).unwrap_or(dialect.base.into());
        let mut url =
            (Url::parse(&base).ok().filter(|url| matches!(url.scheme(), "http" | "https"))).ok_or_else(|| {
                Reason::Misconfigured.because(format!("{} is not an HTTP address", dialect.base_variable))
            })?;
        url.set_path(&format!("{}{}", url.path().trim_end_matches('/'), dialect.path));
        Ok(Self { dialect, url, key: (HeaderName::from_static(header), key) })
    }

    /// No more of the address, as its path or query may hold a key.
    fn origin(&self) -> String {
        self.url.origin().ascii_serialization()
    }

    fn unreachable(&self, error: reqwest::Error) -> Fault {
        let error = error.without_url();
        let cause = std::iter::successors(Some(&error as &dyn Error), |error| (*error).source()).last();
        Reason::ProviderError.because(format!("no answer from {}: {}", self.origin(), cause.unwrap_or(&error)))
    }

    async fn exchange(&self, job: &Job<'_>, received: &mut Received) -> Result<()> {
        // It fails only if one is installed already.
        #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but is far quicker to build")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        // A redirect would carry the key and the prompt to another server.
        let client = Client::builder().redirect(redirect::Policy::none()).connect_timeout(CONNECT_TIME);
        // So would a proxy, which could not reach this machine's loopback anyway.
        let host = self.url.host_str().unwrap_or_default().trim_matches(['[', ']']);
        let is_local = host == "localhost" || host.parse::<std::net::IpAddr>().is_ok_and(|it| it.is_loopback());
        let client = if is_local { client.no_proxy() } else { client };
        // Plain HTTP needs no certificates, so it works where the system has none.
        let client = if self.url.scheme() == "http" { client.tls_certs_only([]) } else { client };
        let client = client.user_agent(concat!("hookwell/", env!("CARGO_PKG_VERSION"))).build();
        let request = client.map_err(|error| self.unreachable(error))?.post(self.url.clone());
        let request =
            (self.dialect.headers.iter().fold(request, |request, (name, value)| request.header(*name, *value)))
                .header(&self.key.0, &self.key.1)
                .json(&(self.dialect.body)(job, job.model.unwrap_or(self.dialect.model)));
        let mut response = request.send().await.map_err(|error| self.unreachable(error))?;

        let wait = response.headers().get(RETRY_AFTER).and_then(|wait| wait.to_str().ok()?.parse().ok());
        received.retry_after = wait.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(|error| self.unreachable(error))? {
            body.extend_from_slice(&chunk);
            if body.len() > MAX_OUTPUT {
                return Err(too_large("the response", MAX_OUTPUT));
            }
        }
        let (status, body) = (response.status(), String::from_utf8_lossy(&body));
        if status.is_success() {
            return (self.dialect.read)(&body, received);
        }
        let error = &serde_json::from_str::<Value>(&body).unwrap_or_default()["error"];
        // An empty account has the status of a rate limit, but waiting does not help it.
        let is_spent = error["code"] == "insufficient_quota";
        let reason = if is_spent { Reason::ProviderError } else { Reason::of_http(status.as_u16().into()) };
        let message = error["message"].as_str().or(status.canonical_reason()).unwrap_or("no message");
        Err(reason.because(format!("{} answered {}: {message}", self.origin(), status.as_u16())))
    }
}

/// The providers that may serve, the best first.
fn candidates(options: &Options, model: Option<&str>, request: &Request) -> Vec<&'static Dialect> {
    let (anthropic, openai) = (&anthropic::DIALECT, &openai::DIALECT);
    let family = |model: Option<&str>| request.families.of(model?);
    let has_gateway = |dialect: &Dialect| variable(dialect.base_variable).is_some();
    match (options.provider, family(model)) {
        (Some(Provider::Anthropic), _) => vec![anthropic],
        (Some(Provider::OpenAi), _) => vec![openai],
        _ if model.is_none() && family(request.native_model.as_deref()) == Some(family::ANTHROPIC) => {
            vec![openai, anthropic]
        }
        _ if model.is_none() => vec![anthropic, openai],
        (None, family) => {
            let (own, others): (Vec<_>, Vec<_>) =
                [openai, anthropic].into_iter().partition(|it| family == Some(it.family));
            // A gateway may serve any model, and a model that we do not know may be a provider's own.
            let (gateways, direct): (Vec<_>, Vec<_>) = others.into_iter().partition(|it| has_gateway(it));
            let direct = if own.is_empty() { direct } else { Vec::new() };
            [own, gateways, direct].concat()
        }
    }
}

#[async_trait]
impl Backend for Api {
    fn describe(&self) -> String {
        format!("{} at {}", self.dialect.family, self.origin())
    }

    fn default_model(&self) -> Option<&str> {
        Some(self.dialect.model)
    }

    async fn ask(&self, job: &Job<'_>, received: &mut Received) -> Result<()> {
        received.auth = Some(Auth::ApiKey);
        let outcome = job.deadline.bound(self.exchange(job, received)).await;
        if received.models.is_empty() {
            received.models.push(job.model.unwrap_or(self.dialect.model).into());
        }
        outcome?
    }
}
