//! HAR recordings, from browsers and proxies. Response bodies are skipped: they show what was sent, not read.

use std::io::BufRead;

use serde::Deserialize;
use serde_json::Value;

use super::{
    Exchange, Sink,
    clients::client_of,
    exchange::{KeyPath, day_of, paths_in_base64, paths_in_text},
    records::each_object,
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    #[serde(default)]
    request: Value,
    response: Option<Response>,
    started_date_time: Option<String>,
}

#[derive(Deserialize)]
struct Response {
    #[serde(default)]
    status: Value,
}

pub(super) fn read(reader: &mut impl BufRead, sink: &mut dyn Sink) -> Result<(), String> {
    each_object(reader, &["entries"], 2, |line, record| {
        let entry = record
            .and_then(|text| serde_json::from_str(text).map_err(|_| "it is not a valid entry".to_owned()));
        if let Err(cause) = entry
            .and_then(|entry| add(&entry, sink).ok_or_else(|| "the entry has no method and URL".to_owned()))
        {
            sink.bad(line, &cause);
        }
    });
    Ok(())
}

fn named(list: &Value) -> impl Iterator<Item = (&str, &str)> {
    let pairs = list.as_array().into_iter().flatten();
    pairs.filter_map(|pair| Some((pair["name"].as_str()?, pair["value"].as_str().unwrap_or_default())))
}

/// HAR gives `encoding` only to a response, so recorders add it to a request with or without an underscore.
fn body(data: &Value) -> Option<Vec<KeyPath>> {
    let is_encoded = ["encoding", "_encoding"].iter().any(|&key| data[key] == "base64");
    let in_text = data["text"].as_str().and_then(if is_encoded { paths_in_base64 } else { paths_in_text });
    let decoded = |name| percent_encoding::percent_decode_str(name).decode_utf8_lossy().into_owned();
    let form = Vec::from_iter(named(&data["params"]).map(|(name, _)| vec![decoded(name)]));
    in_text.or((!form.is_empty()).then_some(form))
}

fn add(entry: &Entry, sink: &mut dyn Sink) -> Option<()> {
    let request = &entry.request;
    let (method, url) = (request["method"].as_str()?, request["url"].as_str()?);
    if !url.starts_with("http") && !url.starts_with('/') {
        sink.not_http(1);
        return Some(());
    }
    // A browser sends a preflight by itself.
    if method.eq_ignore_ascii_case("OPTIONS")
        || sink.is_refused(
            entry.response.as_ref().and_then(|it| it.status.as_i64()).map(|status| status.max(0) as u64),
        )
    {
        return Some(());
    }
    let header = |wanted: &str| {
        named(&request["headers"]).find(|(name, _)| name.eq_ignore_ascii_case(wanted)).map(|(_, value)| value)
    };
    let exchange = Exchange {
        sends: body(&request["postData"]),
        headers: named(&request["headers"]).map(|(name, _)| name.to_owned()).collect(),
        ..Exchange::new(method, url)
    };
    // In a browser, the consumer is the site whose page made the request.
    let site = header("origin").or(header("referer")).and_then(|page| page.split('/').nth(2));
    sink.add(
        client_of(site, header("user-agent")),
        &exchange,
        entry.started_date_time.as_deref().and_then(day_of),
    );
    Some(())
}
