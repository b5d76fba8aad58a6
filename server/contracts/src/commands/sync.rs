//! `api sync`: exchanges manifests through a server.
//!
//! The server cannot refuse a stale write, so no two authors share a document: there is one for each consumer and author.

use std::{collections::BTreeMap, fmt};

use api_documents::manifest::{Call, slug};
use precedent_base::{Date, dates::days_between, short_id, words};
use precedent_memory::{Facts, Memory, NewFact};
use serde::{Deserialize, Serialize};

use crate::{
    Contracts, Error, Manifest,
    links::Links,
    manifest::{Stored, calls_of, store},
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
        let is_foreign = |call: &Call| !authors.contains(&call.by);

        if sync.pushes {
            state.save(memory, today)?;
            let mut own = self.manifests_to_push(&authors, today);
            let is_of_code =
                |id: &String, manifest: &Manifest| *id == document_id(&manifest.consumer, sync.repository);
            let latest = documents
                .iter()
                .filter(|(id, held)| is_of_code(id, held))
                .filter_map(|(_, held)| held.committed)
                .max();
            let committed = self.base_time();
            let newer = latest.filter(|&latest| committed.is_none_or(|own| own < latest));
            if let Some(latest) = newer {
                synced.notes.push(format!(
                    "the server has this repository's calls as of a later commit, made at {latest}, so they were left as they are. \
                     Bring the default branch's latest commits in to push from here"
                ));
                own.retain(|id, new| !is_of_code(id, new));
            }
            own.iter_mut()
                .filter(|(id, new)| is_of_code(id, new))
                .for_each(|(_, new)| new.committed = committed);
            if texts.is_none() && !own.is_empty() {
                server.create().map_err(failure)?;
            }
            for (id, new) in
                own.iter().filter(|(id, new)| documents.get(*id) != Some(new) && !unreadable.contains(id))
            {
                server.push(id, &new.text()).map_err(failure)?;
                synced.pushed.push(new.consumer.clone());
            }
            for (id, held) in documents.iter().filter(|(id, _)| !own.contains_key(*id)) {
                if *id == document_id(&held.consumer, &state.memory)
                    || (is_of_code(id, held) && newer.is_none())
                {
                    server.delete(id).map_err(failure)?;
                    synced.pushed.push(held.consumer.clone());
                }
            }
            synced.pushed.sort();
            synced.pushed.dedup();
        }

        // What was last read of a document that cannot be read now still counts.
        let earlier = memory.read(|db| Stored::Pulled.all(db))?;
        let kept = earlier
            .values()
            .map(|held| only(held, |call| unreadable.contains(&document_id(&held.consumer, &call.by))));
        let pulled = by_consumer(documents.values().map(|held| only(held, is_foreign)).chain(kept));
        memory.write(|db| {
            // A bank that is missing may be a wrong setting, so it ends nothing.
            for id in earlier.keys().filter(|id| texts.is_some() && !pulled.contains_key(*id)) {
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

    /// When the newest of the workspace's bases was committed. A shallow clone can tell that, and not its ancestry.
    fn base_time(&self) -> Option<jiff::Timestamp> {
        self.checkouts
            .all
            .iter()
            .filter_map(|checkout| checkout.repository.committed_at(&checkout.base).ok()?)
            .max()
    }

    /// By document.
    fn manifests_to_push(
        &self,
        [repository, memory]: &[String; 2],
        today: Date,
    ) -> BTreeMap<String, Manifest> {
        let mut all = BTreeMap::<String, (String, Vec<Call>)>::new();
        let mut add = |consumer: &str, calls: Vec<Call>, by: &String| {
            for call in calls {
                all.entry(document_id(consumer, by))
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
        all.into_iter().map(|(id, (consumer, calls))| (id, Manifest::new(&consumer, today, calls))).collect()
    }
}

fn document_id(consumer: &str, author: &str) -> String {
    format!("{}--{}", slug(consumer), short_id(&[author], 12))
}

fn only(manifest: &Manifest, is_wanted: impl Fn(&Call) -> bool) -> Manifest {
    Manifest::new(&manifest.consumer, manifest.seen, manifest.dated_calls().filter(is_wanted))
}

/// Joins what several authors say of one consumer.
fn by_consumer(parts: impl Iterator<Item = Manifest>) -> BTreeMap<String, Manifest> {
    let mut all = BTreeMap::<String, Manifest>::new();
    for part in parts.filter(|part| !part.calls.is_empty()) {
        let join = |held: &mut Manifest| {
            let calls = held.dated_calls().chain(part.dated_calls());
            *held = Manifest::new(&held.consumer, held.seen.max(part.seen), calls);
        };
        all.entry(slug(&part.consumer)).and_modify(join).or_insert(part);
    }
    all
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

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use super::*;
    use crate::fixture::{Fixture, PROVIDER, TODAY};

    type Documents = BTreeMap<String, String>;

    /// Writes arrive at once, and reads see them only after [`Bank::settle`].
    #[derive(Default)]
    struct Bank {
        written: RefCell<Documents>,
        read: Documents,
    }

    impl DocumentServer for Bank {
        fn pull(&self) -> Result<Option<Documents>, String> {
            Ok(Some(self.read.clone()))
        }

        fn create(&self) -> Result<(), String> {
            Ok(())
        }

        fn push(&self, id: &str, text: &str) -> Result<(), String> {
            self.written.borrow_mut().insert(id.to_owned(), text.to_owned());
            Ok(())
        }

        fn delete(&self, id: &str) -> Result<(), String> {
            self.written.borrow_mut().remove(id);
            Ok(())
        }
    }

    impl Bank {
        fn settle(&mut self) {
            self.read = self.written.borrow().clone();
        }

        fn sync(&self, with: &mut Fixture, repository: &str) -> Synced {
            let sync = Sync { server: self, repository, pushes: true, memory: &with.memory, today: TODAY };
            with.contracts.sync(&sync).unwrap()
        }
    }

    fn shop_reading(field: &str) -> Fixture {
        Fixture::of(&[(
            "shop",
            &format!("import requests\nrequests.get('http://api/a').json()['{field}']\n"),
        )])
    }

    #[test]
    fn pushes_about_one_consumer_at_the_same_moment_both_count() {
        let (mut bank, mut provider) = (Bank::default(), Fixture::of(&[("api", PROVIDER)]));
        let mut fields_used = |bank: &Bank| {
            bank.sync(&mut provider, "api");
            let used = provider.contracts.consumers(None, None).unwrap().consumers;
            Vec::from_iter(used.into_iter().filter_map(|it| it.field))
        };
        assert_eq!(bank.sync(&mut shop_reading("first"), "web").pushed, ["Shop"]);
        assert_eq!(bank.sync(&mut shop_reading("second"), "mobile").pushed, ["Shop"]);
        bank.settle();
        assert_eq!(fields_used(&bank), ["first", "second"]);

        bank.read.insert(document_id("Shop", "web"), "damaged".to_owned());
        assert_eq!(fields_used(&bank), ["first", "second"]);

        bank.settle();
        assert_eq!(bank.sync(&mut Fixture::of(&[]), "web").pushed, ["Shop"]);
        bank.settle();
        assert_eq!(fields_used(&bank), ["second"]);
    }
}
