//! `api sync`: exchanges manifests through a server that holds one document for each consumer.

use std::{collections::BTreeMap, fmt};

use precedent_base::{Date, dates::days_between, short_id, words};
use precedent_memory::{Facts, Memory, NewFact};
use serde::{Deserialize, Serialize};

use crate::{
    Contracts, Error, Manifest,
    links::Links,
    manifest::{Call, Stored, calls_of, slug, store},
    past::Past,
};

const STATE: &str = "api-sync";

/// A store of whole texts by id. An error is the cause, in words.
pub trait DocumentServer {
    /// Every document. `None` if the server has never been given one.
    fn pull(&self) -> Result<Option<BTreeMap<String, String>>, String>;
    /// Before the first push.
    fn create(&self) -> Result<(), String>;
    fn push(&self, id: &str, text: &str) -> Result<(), String>;
    fn delete(&self, id: &str) -> Result<(), String>;
}

pub struct Sync<'a> {
    pub server: &'a dyn DocumentServer,
    /// The same in every clone of this repository.
    pub repository: &'a str,
    pub pushes: bool,
    pub memory: &'a Memory,
    pub today: Date,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SyncState {
    /// Marks what this memory declared or imported, which no other may take back.
    memory: String,
    pub(crate) pulled: Option<Date>,
}

#[derive(Debug, Default, Serialize)]
pub struct Synced {
    /// The consumers whose documents changed.
    pub pushed: Vec<String>,
    pub pulled: Vec<String>,
    /// Those of them that use an API of this workspace.
    pub consumers: Vec<String>,
    pub notes: Vec<String>,
}

impl SyncState {
    pub(crate) fn load(memory: &Memory) -> precedent_memory::Result<Option<Self>> {
        Ok(memory.read(|db| db.current_fact(STATE, ""))?.and_then(|fact| fact.data_as()))
    }

    fn save(&self, memory: &Memory, today: Date) -> precedent_memory::Result<()> {
        let text = self.pulled.map_or("No manifests were pulled yet".to_owned(), |day| {
            format!("Manifests were last pulled on {day}")
        });
        let fact = NewFact {
            kind: STATE,
            key: "",
            text: &text,
            data: serde_json::json!(self),
            source: "api sync",
            valid_from: today,
        };
        memory.write(|db| {
            if db.current_fact(STATE, "")?.is_some() {
                db.amend(fact.clone())
            } else {
                db.retain(fact.clone(), today).map(drop)
            }
        })
    }

    /// "on 2026-03-02 (3 days ago)".
    pub(crate) fn age(&self, today: Date) -> Option<String> {
        self.pulled.map(|day| format!("on {day} ({})", crate::dependency::ago(days_between(day, today))))
    }
}

impl Contracts {
    pub fn sync(&mut self, sync: &Sync<'_>) -> Result<Synced, Error> {
        self.report();
        let Sync { server, memory, today, .. } = *sync;
        let unique =
            || short_id(&[&memory.path().to_string_lossy(), &jiff::Timestamp::now().to_string()], 12);
        let mut state =
            SyncState::load(memory)?.unwrap_or_else(|| SyncState { memory: unique(), pulled: None });
        let age = state.age(today);
        let failure = |cause: String| {
            let fallback = age
                .as_ref()
                .map(|age| format!(" The manifests pulled {age} still serve."))
                .unwrap_or_default();
            Error::BadInput(format!("cannot sync: {cause}.{fallback}"))
        };
        let (texts, mut synced) = (server.pull().map_err(failure)?, Synced::default());
        let (mut documents, mut unreadable) = (BTreeMap::new(), Vec::new());
        for (id, text) in texts.iter().flatten() {
            match Manifest::parse(text) {
                Ok(manifest) => _ = documents.insert(id.clone(), manifest),
                Err((_, cause)) => {
                    synced.notes.push(format!("the document {id} was left as it is: {cause}"));
                    unreadable.push(id.clone());
                }
            }
        }
        let authors = [sync.repository, &state.memory.clone()].map(str::to_owned);
        let of_others = |manifest: &Manifest| {
            Vec::from_iter(manifest.dated_calls().filter(|call| !authors.contains(&call.by)))
        };

        if sync.pushes {
            state.save(memory, today)?;
            let mut own = self.calls_to_push(&authors);
            if texts.is_none() && !own.is_empty() {
                server.create().map_err(failure)?;
            }
            documents.iter().for_each(|(id, held)| {
                _ = own.entry(id.clone()).or_insert((held.consumer.clone(), Vec::new()))
            });
            for (id, (consumer, calls)) in own.into_iter().filter(|(id, _)| !unreadable.contains(id)) {
                let held = documents.get(&id);
                let seen = held.filter(|_| calls.is_empty()).map_or(today, |held| held.seen);
                let new = Manifest::new(
                    &consumer,
                    seen,
                    held.map(of_others).unwrap_or_default().into_iter().chain(calls),
                );
                match held {
                    Some(held) if *held == new => continue,
                    Some(_) if new.calls.is_empty() => server.delete(&id).map_err(failure)?,
                    _ => server.push(&id, &new.text()).map_err(failure)?,
                }
                synced.pushed.push(consumer);
            }
        }

        let pulled = documents
            .iter()
            .map(|(id, held)| (id, Manifest::new(&held.consumer, held.seen, of_others(held))));
        let pulled: BTreeMap<_, _> = pulled.filter(|(_, manifest)| !manifest.calls.is_empty()).collect();
        memory.write(|db| {
            // A bank that is missing may be a wrong setting, so it ends nothing.
            for id in Stored::Pulled
                .all(db)?
                .keys()
                .filter(|id| texts.is_some() && !pulled.contains_key(id) && !unreadable.contains(id))
            {
                db.end_fact(Stored::Pulled.kind(), id, today)?;
            }
            pulled.iter().try_for_each(|(id, manifest)| {
                store(db, Stored::Pulled, id, manifest, "api sync", today).map(drop)
            })
        })?;
        match texts {
            None if synced.pushed.is_empty() => {
                synced.notes.push("the server has no such bank yet".to_owned())
            }
            _ => state.pulled = Some(today),
        }
        state.save(memory, today)?;

        self.surroundings.manifests = crate::manifest::load(memory)?;
        self.is_stale = true;
        synced.pulled = pulled.into_values().map(|manifest| manifest.consumer).collect();
        synced.consumers =
            self.report().consumers.iter().filter(|name| synced.pulled.contains(name)).cloned().collect();
        Ok(synced)
    }

    /// By document, with the consumer's name.
    fn calls_to_push(&self, [repository, memory]: &[String; 2]) -> BTreeMap<String, (String, Vec<Call>)> {
        let mut all = BTreeMap::<String, (String, Vec<Call>)>::new();
        let mut add = |consumer: &str, calls: Vec<Call>, by: &String| {
            for call in calls {
                all.entry(slug(consumer))
                    .or_insert((consumer.to_owned(), Vec::new()))
                    .1
                    .push(Call { by: by.clone(), ..call });
            }
        };
        // A branch that drops a read is not deployed yet, so what the base reads still counts.
        let base = &self.committed[1];
        for (world, links) in [
            (&self.now, &self.links),
            (base, &Links::new(base, &Past::default(), &self.surroundings, self.today)),
        ] {
            for (index, app) in world.apps.iter().enumerate().filter(|(_, app)| app.is_own()) {
                add(&app.name, calls_of(world, links, index), repository);
            }
        }
        self.outside_calls().into_iter().for_each(|(consumer, calls)| add(&consumer, calls, memory));
        all
    }
}

impl fmt::Display for Synced {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.notes.iter().try_for_each(|note| writeln!(f, "note: {note}"))?;
        match self.pushed.as_slice() {
            [] => writeln!(f, "Pushed nothing.")?,
            pushed => writeln!(f, "Pushed {}.", words::short_list(pushed, 10))?,
        }
        write!(f, "Pulled {}.", words::count(self.pulled.len(), "manifest"))?;
        match self.consumers.as_slice() {
            [] => writeln!(f),
            consumers => {
                writeln!(f, " This workspace's APIs are used by {}.", words::short_list(consumers, 10))
            }
        }
    }
}
