//! What every HTTP client in Precedent shares: its set-up, its limits and its cancellation.

use std::{
    error::Error,
    io,
    net::IpAddr,
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

pub use reqwest;
use reqwest::{ClientBuilder, Response, Url, header::HeaderMap, redirect};
pub use tokio::time::sleep;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const CANCEL_POLL: Duration = Duration::from_millis(20);

pub fn is_local(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

/// A client for the server at `url`. It follows no redirect, which could carry a key elsewhere.
pub fn client_for(url: &Url, timeout: Duration) -> ClientBuilder {
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds far faster")]
    let _already_installed = rustls::crypto::ring::default_provider().install_default();
    let builder = reqwest::Client::builder()
        .redirect(redirect::Policy::none())
        .user_agent(concat!("precedent/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(CONNECT_TIMEOUT)
        .timeout(timeout);
    match (is_local(url), url.scheme()) {
        // A local server must work on a system that has no root certificates.
        (true, "http") => builder.no_proxy().tls_certs_only([]),
        (true, _) => builder.no_proxy(),
        (false, _) => builder,
    }
}

/// `None` for a body of more than `limit` bytes, once it is unpacked.
pub async fn body_up_to(response: &mut Response, limit: usize) -> reqwest::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        bytes.extend_from_slice(&chunk);
        if bytes.len() > limit {
            return Ok(None);
        }
    }
    Ok(Some(bytes))
}

/// Runs `work` on this thread. `None` if `cancelled` was set before it ended.
pub fn block_on<T>(cancelled: &AtomicBool, work: impl Future<Output = T>) -> io::Result<Option<T>> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let cancellation = async {
        while !cancelled.load(Ordering::Relaxed) {
            tokio::time::sleep(CANCEL_POLL).await;
        }
    };
    let outcome = runtime.block_on(async {
        tokio::select! {
            biased;
            () = cancellation => None,
            outcome = work => Some(outcome),
        }
    });
    // A name look-up that hangs must not hold up a cancellation.
    runtime.shutdown_background();
    Ok(outcome)
}

/// The innermost message, which says what happened and holds no address.
pub fn root_cause(error: &dyn Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}

/// `retry-after-ms`, else `retry-after` as seconds or as a date.
pub fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let text = |name: &str| Some(headers.get(name)?.to_str().ok()?.trim());
    let number = |name, unit: f64| Duration::try_from_secs_f64(text(name)?.parse::<f64>().ok()? * unit).ok();
    number("retry-after-ms", 0.001).or_else(|| number("retry-after", 1.0)).or_else(|| {
        let date = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(text("retry-after")?).ok()?;
        Some(date.duration_since(jiff::Timestamp::now()).try_into().unwrap_or_default())
    })
}
