//! `api remember`: declares a consumer whose code is elsewhere.

use std::fmt;

use api_model::usage::{Confidence, How};
use precedent_base::{Date, RelPath, words};
use precedent_memory::Memory;
use serde::Serialize;

use super::Unjoined;
use crate::{
    Contracts, Error, Manifest,
    catalog::Declared,
    dependency::{Dependency, Sighting},
    remembered::{Write, served_type, store},
};

#[derive(Clone, Debug, Serialize)]
pub struct Remembered {
    pub app: String,
    pub api: String,
    pub field: String,
    pub endpoints: Vec<String>,
    /// False if the memory already held all of it.
    pub added: bool,
    /// The facts that `memory forget` takes, one for each endpoint.
    pub ids: Vec<String>,
    /// The manifest that states it, and where that belongs.
    #[serde(skip)]
    pub manifest: Option<(RelPath, Manifest)>,
    /// The file to which it was written too.
    pub shared_in: Option<RelPath>,
    /// Why it is not joined to any code yet, and what its names may have meant.
    pub note: Option<String>,
    pub candidates: Vec<String>,
}

impl Contracts {
    pub fn remember(
        &mut self,
        app: &str,
        api: &str,
        field: &str,
        memory: &Memory,
        today: Date,
    ) -> Result<Remembered, Error> {
        self.recall_whole_history();
        let app = app.split_whitespace().collect::<Vec<_>>().join(" ");
        if crate::apps::squashed(&app).is_empty() {
            return Err(Error::NotFound {
                message: "The consumer needs a name.".to_owned(),
                candidates: Vec::new(),
            });
        }
        let index = match self.api_named(api) {
            Ok(index) => index,
            Err(unseen) => {
                return self.remember_unjoined(Unjoined::new(&app, api, field, today)?, unseen, memory);
            }
        };
        let mut found = match self.fields_named(&[index], field) {
            Ok(found) => found,
            Err(unseen) => {
                let unjoined = Unjoined::new(&app, &self.now.apps[index].name, field, today)?;
                return self.remember_unjoined(unjoined, unseen, memory);
            }
        };
        self.require_one(&mut found, false)?;
        let (result, declared) = self.declare(app, index, &found, memory, today)?;
        self.add_declared(declared);
        Ok(result)
    }

    pub(super) fn add_declared(&mut self, declared: Vec<Dependency>) {
        self.remembered.add_unseen(declared);
        self.is_stale = true;
    }

    /// Stores a dependency on each endpoint that returns one of the fields, of which there is at least one.
    pub(super) fn declare(
        &self,
        app: String,
        index: usize,
        found: &[(usize, Declared<'_>, bool)],
        memory: &Memory,
        today: Date,
    ) -> Result<(Remembered, Vec<Dependency>), Error> {
        let api = &self.now.apps[index];
        let (mut declared, mut added) = (Vec::new(), false);
        for (&endpoint, path) in found.iter().flat_map(|(_, field, _)| &field.paths) {
            let mut new = Dependency::new(&api.folder, endpoint, path, &app, None, today);
            new.sightings.push(Sighting {
                confidence: Confidence::Declared,
                how: How::Declares,
                location: None,
                expects: None,
                attested: None,
            });
            new.written_for = served_type(&new, &self.past, true);
            let held = self.remembered.all.get(&new.key());
            added |= held.is_none();
            declared.push(held.cloned().unwrap_or(new));
        }
        let name = declared.first().map_or(app, |first| first.consumer.clone());
        let manifest = Manifest::new(&name, today, declared.iter().filter_map(|it| self.declared_call(it)));
        let result = Remembered {
            manifest: api.is_own().then(|| (self.manifest_path(&manifest, &api.folder), manifest)),
            shared_in: None,
            ids: memory.write(|db| {
                declared.iter().map(|dependency| store(db, dependency, &self.now, Write::Retain)).collect()
            })?,
            app: name,
            api: api.name.clone(),
            field: found[0].1.field.name.to_string(),
            endpoints: found
                .iter()
                .flat_map(|(_, field, _)| field.endpoints.clone())
                .collect::<std::collections::BTreeSet<_>>()
                .into_iter()
                .collect(),
            added,
            note: None,
            candidates: Vec::new(),
        };
        Ok((result, declared))
    }
}

impl fmt::Display for Remembered {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { app, api, field, endpoints, added, ids, shared_in, note, .. } = self;
        let lead = if *added { "Remembered" } else { "Already known" };
        match note {
            Some(note) => writeln!(f, "{lead}: {app} uses {field} of {api}.\n{note}")?,
            None => {
                writeln!(f, "{lead}: {app} uses {field} of {api} ({}).", words::short_list(endpoints, 4))?
            }
        }
        let also = shared_in.as_ref().map(|file| format!(", and take it out of {file}")).unwrap_or_default();
        shared_in.iter().try_for_each(|file| writeln!(f, "Commit {file} to share it."))?;
        writeln!(f, "To undo it: precedent memory forget {}{also}", ids.join(" "))
    }
}
