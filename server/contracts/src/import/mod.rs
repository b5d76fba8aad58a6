//! `api import`: evidence of use from contract files and recorded traffic. Names and counts are kept, values never.

mod clients;
mod exchange;
mod har;
mod input;
mod logs;
mod otlp;
mod pact;
mod postman;
mod records;
mod resolver;
mod scripts;
mod summary;
mod tally;

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use precedent_base::Date;
use precedent_memory::Memory;

pub use self::summary::Imported;
use self::{
    exchange::Exchange,
    input::Input,
    resolver::{Resolver, UseId},
    summary::{FileSummary, Learnt},
    tally::{Client, Tally},
};
use crate::{
    Contracts, Error,
    links::Versions,
    manifest::{Source, Stored, store},
    matching::Directory,
};

const KNOWN_FORMATS: &str = "Pact 2 to 4, Postman collections 2.0 and 2.1, HAR, OpenTelemetry traces as OTLP JSON, \
                             and access logs in the combined format or as JSON lines";

pub struct Import<'a> {
    /// `-` is standard input.
    pub files: &'a [PathBuf],
    /// The consumer's name, in place of what the files say.
    pub app: Option<&'a str>,
    /// The API that they call, where the files do not tell.
    pub api: Option<&'a str>,
    pub memory: &'a Memory,
    pub today: Date,
    /// Called with a file, the bytes read of it so far, and its size.
    pub progress: &'a dyn Fn(&Path, u64, u64),
}

/// Takes what a format's reader finds in one file.
struct Sink<'s, 'w> {
    resolver: &'s mut Resolver<'w>,
    tally: &'s mut Tally,
    summary: FileSummary,
    app: Option<&'s str>,
    /// For a record that has no time.
    day: Date,
}

impl Sink<'_, '_> {
    fn add(&mut self, client: Client, exchange: &Exchange, day: Option<Date>) {
        let id = self.resolver.resolve(exchange);
        self.count(client, id, day);
    }

    fn count(&mut self, client: Client, id: UseId, day: Option<Date>) {
        let client = self.app.map(|name| Client::named(name).about(&client.provider)).unwrap_or(client);
        match self.resolver.get(id) {
            Ok(uses) => {
                self.summary.matched += 1;
                uses.iter().for_each(|used| {
                    self.tally.add(&client, used, day.unwrap_or(self.day), &self.summary.name)
                });
            }
            Err(request) => self.summary.unmatched(request),
        }
    }

    /// A request that the server refused proves no dependency.
    fn is_refused(&mut self, status: Option<u64>) -> bool {
        let is_refused = status.is_some_and(|status| status >= 400);
        self.summary.refused += u64::from(is_refused);
        is_refused
    }
}

fn detect(head: &str) -> Result<Source, String> {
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

impl Contracts {
    /// If any file is refused, nothing is stored.
    pub fn import(&mut self, import: &Import<'_>) -> Result<Imported, Error> {
        self.recall_whole_history();
        if !self.providers().iter().any(|&app| self.now.apps[app].is_own()) {
            let advice = "Run `api import` where the API's code or OpenAPI document is";
            return Err(Error::BadInput(format!(
                "No API was found in this workspace, so no request can be matched. {advice}."
            )));
        }
        let api = import.api.map(|name| self.api_named(name)).transpose()?;
        let surfaces = Versions::new(&self.now, &self.past);
        let directory = Directory::new(&self.now.apps, &surfaces, &self.surroundings);
        let surfaces = Vec::from_iter((0..self.now.apps.len()).map(|app| &surfaces[app]));
        let mut resolver = Resolver::new(&self.now.apps, &surfaces, &directory, api);
        let (mut tallies, mut imported) = (BTreeMap::<Source, Tally>::new(), Imported::default());
        for file in import.files {
            let refusal =
                |cause: String| Error::BadInput(format!("cannot import {}: {cause}", file.display()));
            let mut input = Input::open(file, import.progress).map_err(|cause| refusal(cause.to_string()))?;
            let source = detect(&input.head).map_err(refusal)?;
            let mut sink = Sink {
                resolver: &mut resolver,
                tally: tallies.entry(source).or_default(),
                summary: FileSummary::new(file, source),
                app: import.app,
                day: input.written.map_or(import.today, |written| written.min(import.today)),
            };
            let read = match source {
                Source::Pact => input.whole_json().and_then(|document| pact::read(&document, &mut sink)),
                Source::Postman => {
                    input.whole_json().and_then(|document| postman::read(&document, &mut sink))
                }
                Source::Har => har::read(&mut input.reader, &mut sink),
                Source::Otlp => otlp::read(&mut input.reader, &mut sink),
                _ => logs::read(&mut input.reader, &mut sink),
            };
            read.map_err(refusal)?;
            imported.files.push(sink.summary.finished());
        }

        let held = import.memory.read(|db| Stored::Imported.all(db))?;
        let manifests = tallies
            .into_iter()
            .flat_map(|(source, tally)| tally.manifests(source, &self.now, &surfaces, &held, import.today));
        let manifests = Vec::from_iter(manifests);
        if !manifests.is_empty() {
            imported.consumers = import.memory.write(|db| {
                let keep = |(key, manifest): &(String, _)| {
                    Ok(Learnt::new(
                        manifest,
                        held.contains_key(key),
                        store(db, Stored::Imported, key, manifest, "api import", import.today)?,
                    ))
                };
                manifests.iter().map(keep).collect()
            })?;
        }
        imported.added = imported.consumers.iter().any(|learnt| learnt.added);
        Ok(imported)
    }
}
