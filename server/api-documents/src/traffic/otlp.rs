//! OpenTelemetry traces as OTLP JSON. A server's span names the endpoint, and its parent's service the consumer.

use std::io::BufRead;

use indexmap::IndexSet;
use precedent_base::Date;
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::{
    Client, Exchange, Sink, UseId,
    clients::client_of,
    exchange::{day_of, paths_in_text},
    records::each_object,
};

pub(super) const LISTS: &[&str] = &["resourceSpans", "resource_spans", "batches"];
/// Parents and children come in any order, so a few bytes of each HTTP span are held to the end.
const MOST_SPANS: usize = 3_000_000;

#[derive(Clone, Copy)]
struct Request {
    client: u32,
    /// `None` if the server refused it.
    used: Option<UseId>,
    day: Option<Date>,
}

#[derive(Default)]
struct Spans {
    clients: indexmap::IndexMap<u64, Request, rustc_hash::FxBuildHasher>,
    /// Each with its parent's id.
    servers: Vec<(u64, Request)>,
    names: IndexSet<Client>,
}

pub(super) fn read(reader: &mut impl BufRead, sink: &mut dyn Sink) -> Result<(), String> {
    let mut spans = Spans::default();
    each_object(reader, LISTS, 1, |line, record| {
        match record
            .and_then(|text| serde_json::from_str(text).map_err(|_| "it is not valid JSON".to_owned()))
        {
            _ if spans.len() > MOST_SPANS => {}
            Ok(batch) => spans.add_batch(&batch, line, sink),
            Err(cause) => sink.bad(line, &cause),
        }
    });
    if spans.len() > MOST_SPANS {
        return Err(format!("it holds more than {MOST_SPANS} HTTP spans. Import it in parts"));
    }
    let mut requests = Vec::new();
    for (parent, server) in spans.servers {
        let caller = spans.clients.swap_remove(&parent);
        requests.push(Request { client: caller.map_or(server.client, |caller| caller.client), ..server });
    }
    for Request { client, used, day } in requests.into_iter().chain(spans.clients.into_values()) {
        match used {
            Some(used) => sink.count(spans.names[client as usize].clone(), used, day),
            None => sink.refused(),
        }
    }
    Ok(())
}

/// Exporters write keys in camel case, and some tools in snake case.
fn list<'v>(holder: &'v Value, keys: &'static [&str]) -> impl Iterator<Item = &'v Value> {
    keys.iter().filter_map(|key| holder[key].as_array()).flatten()
}

fn text(holder: &Value, keys: &[&str]) -> Option<String> {
    let value = keys.iter().find_map(|key| holder.get(key))?;
    Some(value.as_str().map_or_else(|| value.to_string(), str::to_owned)).filter(|text| !text.is_empty())
}

struct Attributes<'v>(FxHashMap<&'v str, &'v Value>);

impl<'v> Attributes<'v> {
    fn of(holder: &'v Value) -> Self {
        Self(
            list(holder, &["attributes"])
                .filter_map(|pair| Some((pair["key"].as_str()?, &pair["value"])))
                .collect(),
        )
    }

    /// The current convention's name comes first, then the older ones.
    fn get(&self, names: &[&str]) -> Option<String> {
        names.iter().find_map(|name| {
            text(self.0.get(name)?, &["stringValue", "string_value", "intValue", "int_value"])
        })
    }
}

impl Spans {
    fn len(&self) -> usize {
        self.clients.len() + self.servers.len()
    }

    fn add_batch(&mut self, batch: &Value, line: u64, sink: &mut dyn Sink) {
        let service = Attributes::of(&batch["resource"])
            .get(&["service.name"])
            .filter(|name| !name.starts_with("unknown_service"));
        for span in list(batch, &["scopeSpans", "scope_spans", "instrumentationLibrarySpans"])
            .flat_map(|scope| list(scope, &["spans"]))
        {
            let (attributes, kind) = (Attributes::of(span), text(span, &["kind"]).unwrap_or_default());
            let (is_server, is_client) =
                (kind == "2" || kind.ends_with("SERVER"), kind == "3" || kind.ends_with("CLIENT"));
            let Some(method) =
                attributes.get(&["http.request.method", "http.method"]).filter(|_| is_server || is_client)
            else {
                sink.not_http(1);
                continue;
            };
            let Some(exchange) = exchange(&method, &attributes, service.clone().filter(|_| is_server)) else {
                sink.bad(line, "an HTTP span has no route, path or URL");
                continue;
            };
            let status = attributes
                .get(&["http.response.status_code", "http.status_code"])
                .and_then(|it| it.parse::<u16>().ok());
            let client = match service.as_deref().filter(|_| is_client) {
                Some(name) => Client::named(name),
                None => {
                    client_of(None, attributes.get(&["user_agent.original", "http.user_agent"]).as_deref())
                }
            };
            let request = Request {
                client: self.names.insert_full(client).0 as u32,
                used: status.is_none_or(|status| status < 400).then(|| sink.resolve(&exchange)),
                day: text(span, &["startTimeUnixNano", "start_time_unix_nano"])
                    .and_then(|time| day_of(&time)),
            };
            let id = |keys| {
                let parts =
                    [text(span, &["traceId", "trace_id"]), text(span, keys)].map(Option::unwrap_or_default);
                xxhash_rust::xxh3::xxh3_64(parts.concat().to_ascii_lowercase().as_bytes())
            };
            if is_server {
                self.servers.push((id(&["parentSpanId", "parent_span_id"]), request));
            } else {
                self.clients.insert(id(&["spanId", "span_id"]), request);
            }
        }
    }
}

fn exchange(method: &str, attributes: &Attributes<'_>, server: Option<String>) -> Option<Exchange> {
    let whole = attributes.get(&["url.full", "http.url", "http.target"]);
    let query =
        attributes.get(&["url.query"]).or_else(|| Some(whole.as_ref()?.split_once('?')?.1.to_owned()));
    let address = whole.clone().or_else(|| attributes.get(&["url.path", "http.route", "url.template"]))?;
    Some(Exchange {
        shows_query: whole.is_some() || query.is_some(),
        sends: attributes.get(&["http.request.body.content"]).and_then(|body| paths_in_text(&body)),
        provider: server.or_else(|| attributes.get(&["peer.service"])),
        may_be_elsewhere: true,
        ..Exchange::new(method, &format!("{}?{}", address.split('?').next()?, query.unwrap_or_default()))
    })
}
