//! Reads requests from contract files and recorded traffic.

mod clients;
mod exchange;
mod har;
mod input;
mod logs;
mod otlp;
mod pact;
mod postman;
mod records;

use std::collections::BTreeSet;

use precedent_base::Date;

use crate::manifest::Source;

pub use self::{
    clients::Client,
    exchange::{Exchange, KeyPath, Selected, selected},
    input::Input,
};

const KNOWN_FORMATS: &str = "Pact 2 to 4, Postman collections 2.0 and 2.1, HAR, OpenTelemetry traces as OTLP JSON, \
                             and access logs in the combined format or as JSON lines";

/// Stands for what a request uses, so that a reader can hold many.
pub type UseId = u32;

/// Gives the response fields that a test script reads.
pub type ScriptReader = fn(&str) -> BTreeSet<KeyPath>;

/// Takes what a format's reader finds in one file.
pub trait Sink {
    /// The name that was given in place of what the file says.
    fn consumer(&self) -> Option<&str>;

    fn resolve(&mut self, exchange: &Exchange) -> UseId;

    fn count(&mut self, client: Client, id: UseId, day: Option<Date>);

    /// The cause must not quote the record, which may hold a secret.
    fn bad(&mut self, line: u64, cause: &str);

    fn not_http(&mut self, count: u64);

    fn refused(&mut self);

    fn add(&mut self, client: Client, exchange: &Exchange, day: Option<Date>) {
        let id = self.resolve(exchange);
        self.count(client, id, day);
    }

    /// A request that the server refused proves no dependency. Nor does one with status 0, which got no reply.
    fn is_refused(&mut self, status: Option<u64>) -> bool {
        let is_refused = status.is_some_and(|status| status == 0 || status >= 400);
        if is_refused {
            self.refused();
        }
        is_refused
    }
}

pub fn detect(head: &str) -> Result<Source, String> {
    let keys = records::top_keys(head);
    let has = |wanted: &[&str]| keys.iter().any(|key| wanted.contains(&key.as_str()));
    let is_spec = has(&["openapi", "swagger"])
        || head.lines().any(|line| line.starts_with("openapi:") || line.starts_with("swagger:"));
    match () {
        () if has(otlp::LISTS) => Ok(Source::Otlp),
        () if has(&["interactions"]) || (has(&["consumer"]) && has(&["messages"])) => Ok(Source::Pact),
        () if has(&["item", "collection"]) || head.contains("schema.getpostman.com") => Ok(Source::Postman),
        () if head.lines().take(100).any(|line| logs::parse(line).is_ok()) => Ok(Source::Log),
        () if has(&["log"]) => Ok(Source::Har),
        () if head.trim().is_empty() => Err("it is empty".to_owned()),
        () if is_spec => {
            Err("it is an OpenAPI document, which needs no import: keep it in the workspace".to_owned())
        }
        () if has(&["precedent"]) => {
            Err("it is a manifest, which needs no import: keep it in the workspace as NAME.precedent.json"
                .to_owned())
        }
        () => Err(format!("its format is not known. The known ones are {KNOWN_FORMATS}")),
    }
}

pub fn read(
    source: Source,
    mut input: Input<'_>,
    scripts: ScriptReader,
    sink: &mut dyn Sink,
) -> Result<(), String> {
    match source {
        Source::Pact => pact::read(&input.whole_json(sink)?, sink),
        Source::Postman => postman::read(&input.whole_json(sink)?, scripts, sink),
        Source::Har => har::read(&mut input.reader, sink),
        Source::Otlp => otlp::read(&mut input.reader, sink),
        _ => logs::read(&mut input.reader, sink),
    }
}
