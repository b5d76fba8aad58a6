//! One HTTP exchange with the endpoint: no redirects, a time limit and a size limit.

use std::{error::Error, time::Duration};

use reqwest::{header, redirect};
use serde_json::Value;

use crate::{Endpoint, Failure, settings::Key};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_REPLY_BYTES: usize = 4 << 20;

pub(crate) struct Response {
    pub(crate) status: u16,
    pub(crate) retry_after: Option<Duration>,
    /// With the key removed.
    pub(crate) body: String,
}

pub(crate) struct Http<'a> {
    endpoint: &'a Endpoint,
    client: reqwest::Client,
}

impl<'a> Http<'a> {
    pub(crate) fn new(endpoint: &'a Endpoint) -> Result<Self, Failure> {
        #[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds far faster")]
        let _already_installed = rustls::crypto::ring::default_provider().install_default();
        let mut builder = reqwest::Client::builder()
            .redirect(redirect::Policy::none())
            .user_agent(concat!("precedent/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(CONNECT_TIMEOUT)
            .timeout(endpoint.timeout);
        if endpoint.is_local() {
            builder = builder.no_proxy();
            if endpoint.url.scheme() == "http" {
                // A local model must work on a system that has no root certificates.
                builder = builder.tls_certs_only([]);
            }
        }
        let client = builder.build().map_err(|error| unreachable(endpoint, &error))?;
        Ok(Self { endpoint, client })
    }

    /// A POST if there is a body, else a GET.
    pub(crate) async fn send(&self, path: &str, body: Option<&Value>) -> Result<Response, Failure> {
        let url = format!("{}/{path}", self.endpoint.url());
        let mut request = match body {
            Some(body) => {
                self.client.post(url).header(header::CONTENT_TYPE, "application/json").body(body.to_string())
            }
            None => self.client.get(url),
        };
        if let Some(Key(key)) = &self.endpoint.key {
            request = request.bearer_auth(key);
        }
        let mut response = request.send().await.map_err(|error| self.failure(&error))?;
        let mut bytes = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(|error| self.failure(&error))? {
            bytes.extend_from_slice(&chunk);
            if bytes.len() > MAX_REPLY_BYTES {
                return Err(Failure::Rejected(format!("it is larger than {} MiB", MAX_REPLY_BYTES >> 20)));
            }
        }
        Ok(Response {
            status: response.status().as_u16(),
            retry_after: retry_after(response.headers()),
            body: self.endpoint.without_key(&String::from_utf8_lossy(&bytes)),
        })
    }

    fn failure(&self, error: &reqwest::Error) -> Failure {
        if error.is_connect() {
            unreachable(self.endpoint, error)
        } else if error.is_timeout() {
            Failure::TimedOut(self.endpoint.timeout)
        } else {
            Failure::Busy(root_cause(error))
        }
    }
}

fn unreachable(endpoint: &Endpoint, error: &reqwest::Error) -> Failure {
    Failure::Unreachable { url: endpoint.url().to_owned(), cause: root_cause(error) }
}

fn root_cause(error: &dyn Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}

/// `retry-after-ms`, else `retry-after` as seconds or as a date.
fn retry_after(headers: &header::HeaderMap) -> Option<Duration> {
    let text = |name: &str| Some(headers.get(name)?.to_str().ok()?.trim());
    let number = |name, unit: f64| Duration::try_from_secs_f64(text(name)?.parse::<f64>().ok()? * unit).ok();
    number("retry-after-ms", 0.001).or_else(|| number("retry-after", 1.0)).or_else(|| {
        let date = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(text("retry-after")?).ok()?;
        Some(date.duration_since(jiff::Timestamp::now()).try_into().unwrap_or_default())
    })
}
