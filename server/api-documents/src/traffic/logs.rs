//! Access logs: the common and combined formats of nginx and Apache, and gateways' JSON lines.

use std::{io::BufRead, sync::LazyLock};

use precedent_base::Date;
use regex::Regex;
use serde_json::Value;

use super::{Client, Exchange, Sink, clients::client_of, exchange::day_of, records::each_line};

// What nginx, Envoy, Kong, Traefik, Caddy, AWS, Google Cloud and the Elastic schema call each part.
#[rustfmt::skip]
const METHOD: &[&str] = &[
    "method", "request_method", "http_method", "httpMethod", "RequestMethod", "request.method", "req.method",
    "httpRequest.requestMethod", "http.request.method", "http.method", "verb",
];
#[rustfmt::skip]
const TARGET: &[&str] = &[
    "request_uri", "request.uri", "request.url", "req.url", "httpRequest.requestUrl", "url.original", "url.full",
    "RequestPath", "http.url", "url", "uri", "path", "url.path", "request.path", "request_path", "resourcePath",
];
const QUERY: &[&str] = &["args", "query_string", "querystring", "query", "url.query", "request.query"];
#[rustfmt::skip]
const STATUS: &[&str] = &[
    "status", "status_code", "statusCode", "response_code", "response.status", "res.statusCode", "DownstreamStatus",
    "httpRequest.status", "http.response.status_code", "http.status_code",
];
#[rustfmt::skip]
const AGENT: &[&str] = &[
    "http_user_agent", "user_agent", "userAgent", "useragent", "agent", "request_User-Agent", "user_agent.original",
    "request.headers.user-agent", "request.headers.User-Agent", "req.headers.user-agent", "httpRequest.userAgent",
];
#[rustfmt::skip]
const IDENTITY: &[&str] = &[
    "consumer.username", "consumer_name", "consumer", "client_name", "clientName", "client_id", "clientId",
    "api_key_name", "source_workload", "caller",
];
#[rustfmt::skip]
const TIME: &[&str] = &[
    "time", "timestamp", "@timestamp", "ts", "time_iso8601", "time_local", "start_time", "started_at", "StartUTC",
    "requestTime",
];

pub(super) struct Line {
    exchange: Exchange,
    client: Client,
    status: Option<u64>,
    day: Option<Date>,
}

pub(super) fn read(reader: &mut impl BufRead, sink: &mut dyn Sink) -> Result<(), String> {
    each_line(reader, |number, record| match record.and_then(|text| parse(text).map_err(str::to_owned)) {
        Ok(line) if sink.is_refused(line.status) => {}
        Ok(line) => sink.add(line.client, &line.exchange, line.day),
        Err(cause) => sink.bad(number, &cause),
    });
    Ok(())
}

pub(super) fn parse(text: &str) -> Result<Line, &'static str> {
    if !text.starts_with('{') {
        return combined(text).ok_or("it is not a request in the combined format");
    }
    let record: Value = serde_json::from_str(text).map_err(|_| "it is not valid JSON")?;
    // Docker and log shippers wrap the server's own line.
    let wrapped = || ["log", "message"].iter().find_map(|key| parse(record[key].as_str()?.trim()).ok());
    structured(&record).or_else(wrapped).ok_or("it names no method and path")
}

fn combined(text: &str) -> Option<Line> {
    static LINE: LazyLock<Regex> = LazyLock::new(|| {
        let quoted = r#""((?:[^"\\]|\\.)*)""#;
        let request = r#"\[([^\]]+)\] "([A-Z]+) ([^ "]+)[^"]*" ([0-9]{3})"#;
        Regex::new(&format!(r#"{request}(?: [^ ]+ {quoted} {quoted})?"#)).expect("the pattern is valid")
    });
    let found = LINE.captures(text)?;
    Some(Line {
        exchange: Exchange::new(&found[2], &found[3]),
        client: client_of(None, found.get(6).map(|agent| agent.as_str())),
        status: found[4].parse().ok(),
        day: day_of(&found[1]),
    })
}

/// The values under these keys, each of which may be flat or nested.
fn values<'v>(record: &'v Value, keys: &'static [&str]) -> impl Iterator<Item = &'v Value> {
    let found = keys.iter().filter_map(move |key| {
        record.get(key).or_else(|| key.split('.').try_fold(record, |inner, part| inner.get(part)))
    });
    found.map(|value| value.get(0).unwrap_or(value))
}

fn texts<'v>(record: &'v Value, keys: &'static [&str]) -> impl Iterator<Item = &'v str> {
    values(record, keys).filter_map(Value::as_str).filter(|text| !matches!(*text, "" | "-"))
}

fn structured(record: &Value) -> Option<Line> {
    let request_line = record["request"].as_str().and_then(|line| line.split_once(' '));
    let method = texts(record, METHOD).next().or(request_line.map(|(method, _)| method))?;
    let target =
        request_line.and_then(|(_, rest)| rest.split(' ').next()).into_iter().chain(texts(record, TARGET));
    let mut exchange =
        Exchange::new(method, { target }.find(|target| target.starts_with('/') || target.contains("://"))?);
    if !exchange.url.contains('?') {
        exchange.shows_query = request_line.is_some() || values(record, QUERY).next().is_some();
        exchange
            .url
            .extend(texts(record, QUERY).take(1).flat_map(|query| ["?", query.trim_start_matches('?')]));
    }
    let written = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    Some(Line {
        exchange,
        client: client_of(texts(record, IDENTITY), texts(record, AGENT).next()),
        status: values(record, STATUS).find_map(|status| written(status).parse().ok()),
        day: values(record, TIME).find_map(|time| day_of(&written(time))),
    })
}
