//! `api import`: evidence of use from contract files and recorded traffic. Names and counts are kept, values never.

mod resolver;
mod summary;
mod tally;

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use api_documents::{
    manifest::Source,
    traffic::{self, Client, Exchange, Input, Sink, UseId, detect},
};
use precedent_base::Date;
use precedent_memory::Memory;

use self::{
    resolver::Resolver,
    summary::{FileSummary, Learnt},
    tally::Tally,
};
use crate::{
    Contracts, Error,
    links::Versions,
    manifest::{Stored, store},
    matching::Directory,
};

pub use self::summary::Imported;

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

/// Matches one file's requests with the endpoints here, and counts them.
struct Counter<'s, 'w> {
    resolver: &'s mut Resolver<'w>,
    tally: &'s mut Tally,
    summary: FileSummary,
    app: Option<&'s str>,
    /// For a record that has no time.
    day: Date,
}

impl Sink for Counter<'_, '_> {
    fn consumer(&self) -> Option<&str> {
        self.app
    }

    fn resolve(&mut self, exchange: &Exchange) -> UseId {
        self.resolver.resolve(exchange)
    }

    fn count(&mut self, client: Client, id: UseId, day: Option<Date>) {
        let client = self.app.map(|name| Client::named(name).about(&client.provider)).unwrap_or(client);
        match self.resolver.get(id) {
            Ok(uses) => {
                self.summary.matched += 1;
                for used in uses {
                    self.tally.add(&client, used, day.unwrap_or(self.day), &self.summary.name);
                }
            }
            Err(request) => self.summary.unmatched(request),
        }
    }

    fn bad(&mut self, line: u64, cause: &str) {
        self.summary.bad(line, cause);
    }

    fn not_http(&mut self, count: u64) {
        self.summary.not_http += count;
    }

    fn refused(&mut self) {
        self.summary.refused += 1;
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
            let input = Input::open(file, import.progress).map_err(|cause| refusal(cause.to_string()))?;
            let source = detect(&input.head).map_err(refusal)?;
            let mut sink = Counter {
                resolver: &mut resolver,
                tally: tallies.entry(source).or_default(),
                summary: FileSummary::new(file, source),
                app: import.app,
                day: input.written.map_or(import.today, |written| written.min(import.today)),
            };
            traffic::read(source, input, api_frameworks::script_reads, &mut sink).map_err(refusal)?;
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
