//! One HTTP exchange with the endpoint: no redirects, a time limit and a size limit.

use std::time::Duration;

use precedent_web::{
    body_up_to, client_for,
    reqwest::{self, header},
    retry_after, root_cause,
};
use serde_json::Value;

use crate::{Endpoint, Failure, settings::Key};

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
        let builder = client_for(&endpoint.url, endpoint.timeout);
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
            // Anthropic takes a bearer key for chat, and wants its own headers for the list of models.
            if body.is_none() && self.endpoint.url.host_str() == Some("api.anthropic.com") {
                request = request.header("x-api-key", key).header("anthropic-version", "2023-06-01");
            }
        }
        let mut response = request.send().await.map_err(|error| self.failure(&error))?;
        let bytes = body_up_to(&mut response, MAX_REPLY_BYTES).await.map_err(|error| self.failure(&error))?;
        let bytes = bytes
            .ok_or_else(|| Failure::Rejected(format!("it is larger than {} MiB", MAX_REPLY_BYTES >> 20)))?;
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
