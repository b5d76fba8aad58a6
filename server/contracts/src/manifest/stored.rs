//! Imported and pulled manifests in the memory: one fact for each, so that one `forget` ends it.

use std::collections::{BTreeMap, BTreeSet};

use api_documents::manifest::Manifest;
use precedent_base::{Date, words};
use precedent_memory::{
    Facts, Memory, NewFact, Retained,
    rusqlite::{Connection, Result},
};

use crate::manifest::{Origin, Stated};

const MOST_NAMES_TOLD: usize = 30;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stored {
    Imported,
    Pulled,
}

impl Stored {
    pub(crate) fn kind(self) -> &'static str {
        match self {
            Self::Imported => "imported-usage",
            Self::Pulled => "pulled-usage",
        }
    }

    /// By key.
    pub(crate) fn all(self, db: &Connection) -> Result<BTreeMap<String, Manifest>> {
        let facts = db.current_facts(self.kind(), "")?;
        Ok(facts.into_iter().filter_map(|fact| Some((fact.key.clone(), fact.data_as()?))).collect())
    }
}

pub(crate) fn load(memory: &Memory) -> precedent_memory::Result<Vec<Stated>> {
    let mut all = Vec::new();
    for (stored, origin) in [(Stored::Imported, Origin::Imported), (Stored::Pulled, Origin::Pulled)] {
        let manifests = memory.read(|db| stored.all(db))?;
        all.extend(manifests.into_values().map(|manifest| Stated { manifest, origin: origin.clone() }));
    }
    Ok(all)
}

/// What only says the same again on a later day refreshes its date, and adds no history.
pub(crate) fn store(
    db: &Connection,
    stored: Stored,
    key: &str,
    manifest: &Manifest,
    source: &str,
    today: Date,
) -> Result<Retained> {
    let apis = manifest
        .calls
        .iter()
        .map(|call| call.api.as_str())
        .filter(|api| !api.is_empty())
        .collect::<BTreeSet<_>>();
    let names = manifest.calls.iter().flat_map(|call| call.uses.values().flatten()).collect::<BTreeSet<_>>();
    let mut text = format!("{} calls {}", manifest.consumer, words::count(manifest.call_count(), "endpoint"));
    if !apis.is_empty() {
        text += &format!(" of {}", words::short_list(&Vec::from_iter(apis), 4));
    }
    if !names.is_empty() {
        text += &format!(" and uses {}", words::short_list(&Vec::from_iter(names), MOST_NAMES_TOLD));
    }
    let fact = NewFact {
        kind: stored.kind(),
        key,
        text: &text,
        data: serde_json::json!(manifest),
        source,
        valid_from: today,
    };
    match db.current_fact(stored.kind(), key)? {
        Some(held) if held.data == fact.data => Ok(Retained { id: held.id, is_new: false }),
        Some(held) if held.data_as::<Manifest>().is_some_and(|held| held.says_the_same(manifest)) => {
            db.amend(fact).map(|()| Retained { id: held.id, is_new: false })
        }
        _ => db.retain(fact, today),
    }
}
