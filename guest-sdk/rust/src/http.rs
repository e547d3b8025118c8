//! Requests to the hosts of the grant `http:HOST`. The host follows redirects
//! within the grant, and attaches secrets itself.
//!
//! ```no_run
//! use hookwell_guest::{http::Request, json};
//!
//! let response = Request::post("https://example.com/hook").json(&json!({"text": "Done"}))?.send()?;
//! assert!(response.success());
//! # Ok::<(), hookwell_guest::Error>(())
//! ```

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::__bindings::imports::http as wit;
use crate::{Error, Result};

/// A request that is yet to be sent.
#[derive(Clone, Debug)]
#[must_use]
pub struct Request(wit::Request);

/// What a server answered.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Response {
    /// The status code.
    pub status: u16,
    /// Names and values, in order.
    pub headers: Vec<(String, String)>,
    /// The whole body.
    pub body: Vec<u8>,
}

impl Request {
    /// A request with any method, no headers and an empty body.
    pub fn new(method: impl Into<String>, url: impl Into<String>) -> Self {
        let (method, url) = (method.into(), url.into());
        Self(wit::Request { method, url, headers: Vec::new(), body: Vec::new(), extra: String::new() })
    }

    /// A `GET` request.
    pub fn get(url: impl Into<String>) -> Self {
        Self::new("GET", url)
    }

    /// A `POST` request.
    pub fn post(url: impl Into<String>) -> Self {
        Self::new("POST", url)
    }

    /// Adds a header.
    pub fn header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.0.headers.push((name.into(), value.into()));
        self
    }

    /// Sets the body.
    pub fn body(mut self, body: impl Into<Vec<u8>>) -> Self {
        self.0.body = body.into();
        self
    }

    /// Sets the body to JSON, and says so in `content-type` unless that is set.
    pub fn json<T: Serialize + ?Sized>(self, value: &T) -> Result<Self> {
        let has_type = self.0.headers.iter().any(|(name, _)| name.eq_ignore_ascii_case("content-type"));
        Ok(if has_type { self } else { self.header("content-type", "application/json") }
            .body(serde_json::to_vec(value)?))
    }

    /// Sends it. Any status is a [`Response`], not an error.
    pub fn send(&self) -> Result<Response> {
        let wit::Response { status, headers, body, .. } = wit::send(&self.0).map_err(Error::from_wit)?;
        Ok(Response { status, headers, body })
    }
}

impl Response {
    /// Whether the status is in the 200s.
    pub fn success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    /// The first header of this name, in any case.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    /// The body, which must be UTF-8.
    pub fn text(&self) -> Result<&str> {
        Ok(str::from_utf8(&self.body)?)
    }

    /// The body, read as JSON.
    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        Ok(serde_json::from_slice(&self.body)?)
    }
}
