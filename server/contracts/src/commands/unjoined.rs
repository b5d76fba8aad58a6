//! Consumers that were declared for an API or a field that is not in sight. Each is joined to the code when that appears.

use api_model::usage::{Confidence, How};
use precedent_base::Date;
use precedent_memory::{Facts, Memory, NewFact};
use serde::{Deserialize, Serialize};

use super::{Remembered, Used, lookup::core_of, phrase::Phrase};
use crate::{Contracts, Error, Evidence, apps::squashed, remembered::KIND};

/// No joined dependency's key starts so, since that starts with a folder.
const KEY_PREFIX: &str = "//";

/// This is also the data of a `dependency` fact.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Unjoined {
    consumer: String,
    api: String,
    field: String,
    declared: Date,
}

impl Unjoined {
    pub(super) fn new(consumer: &str, api: &str, field: &str, today: Date) -> Result<Self, Error> {
        if squashed(api).is_empty() || squashed(field).is_empty() {
            return Err(Error::BadInput("The API and the field each need a name.".to_owned()));
        }
        let [consumer, api, field] = [consumer, api, field].map(precedent_base::text::one_line);
        Ok(Self { consumer, api, field, declared: today })
    }

    fn key(&self) -> String {
        format!("{KEY_PREFIX}{}|{}|{}", core_of(&self.api), squashed(&self.field), squashed(&self.consumer))
    }

    fn is_of_api(&self, name: &str) -> bool {
        core_of(name) == core_of(&self.api)
    }

    /// `description` and `Course.description` may be one field. `teacher.name` and `course.name` are not.
    fn is_of_field(&self, name: &str) -> bool {
        name.rsplit('.').zip(self.field.rsplit('.')).all(|(typed, held)| squashed(typed) == squashed(held))
    }

    fn is_subject_of(&self, phrase: &Phrase) -> bool {
        let names_both = |field: &str, api: &str| self.is_of_field(field) && self.is_of_api(api);
        match phrase.names.as_slice() {
            [only] => {
                let split = |(at, _)| {
                    names_both(&only[..at], &only[at + 1..]) || names_both(&only[at + 1..], &only[..at])
                };
                self.is_of_field(only)
                    || only.match_indices(' ').any(split)
                    || phrase.fillers.iter().any(|word| names_both(word, only))
            }
            [first, .., last] => names_both(first, last) || names_both(last, first),
            [] => false,
        }
    }

    fn evidence(&self) -> Evidence {
        Evidence {
            app: self.consumer.clone(),
            path: None,
            line: None,
            confidence: Confidence::Declared,
            seen: self.declared,
            how: How::Declares,
            attested: None,
            location: None,
        }
    }
}

impl Contracts {
    /// `unseen` says which name was not found.
    pub(super) fn remember_unjoined(
        &mut self,
        new: Unjoined,
        unseen: Error,
        memory: &Memory,
    ) -> Result<Remembered, Error> {
        let Error::NotFound { message, candidates } = unseen else { return Err(unseen) };
        let held = self.unjoined.iter().find(|held| held.key() == new.key()).cloned();
        let unjoined = held.clone().unwrap_or(new);
        let Unjoined { consumer, api, field, declared } = unjoined.clone();
        let (key, text) = (unjoined.key(), format!("{consumer} uses {field} of {api}"));
        let data = serde_json::json!(unjoined);
        let fact = NewFact {
            kind: KIND,
            key: &key,
            text: &text,
            data,
            source: "api remember",
            valid_from: declared,
        };
        let id = memory.write(|db| db.retain(fact, declared))?.id;
        self.unjoined.extend(held.is_none().then_some(unjoined));
        Ok(Remembered {
            app: consumer,
            api,
            field,
            endpoints: Vec::new(),
            added: held.is_none(),
            ids: vec![id],
            manifest: None,
            shared_in: None,
            note: Some(format!("{message} It is kept by name, and joined to the code when that appears.")),
            candidates,
        })
    }

    /// Turns those whose field is now served into dependencies. Trouble with the memory was noted by the scan.
    pub(crate) fn join_declarations(&mut self, memory: &Memory) {
        let facts = memory.read(|db| db.current_facts(KIND, KEY_PREFIX)).unwrap_or_default();
        let mut waiting: Vec<Unjoined> = facts.iter().filter_map(|fact| fact.data_as()).collect();
        waiting.retain(|unjoined| self.join(unjoined, memory).is_err());
        self.unjoined = waiting;
    }

    /// Nobody is there to say which of several fields with that name was meant, so it joins them all.
    fn join(&mut self, unjoined: &Unjoined, memory: &Memory) -> Result<(), Error> {
        let index = self.api_named(&unjoined.api)?;
        let found = self.fields_named(&[index], &unjoined.field)?;
        let (_, declared) =
            self.declare(unjoined.consumer.clone(), index, &found, memory, unjoined.declared)?;
        self.add_declared(declared);
        memory.write(|db| db.end_fact(KIND, &unjoined.key(), self.today))?;
        Ok(())
    }

    /// The field that a phrase names, if exactly one of these is meant.
    pub(super) fn unjoined_subject(&self, phrase: &Phrase) -> Option<Used> {
        let mut found = grouped(self.unjoined.iter().filter(|it| it.is_subject_of(phrase)));
        found.pop().filter(|_| found.is_empty())
    }

    pub(super) fn unjoined_uses(&self, api: Option<&str>, field: Option<&str>) -> Vec<Used> {
        let is_wanted = |it: &&Unjoined| {
            api.is_none_or(|api| it.is_of_api(api)) && field.is_none_or(|field| it.is_of_field(field))
        };
        grouped(self.unjoined.iter().filter(is_wanted))
    }
}

/// One for each field, with all its consumers.
fn grouped<'u>(all: impl Iterator<Item = &'u Unjoined>) -> Vec<Used> {
    let mut uses = Vec::<Used>::new();
    for it in all {
        match uses.iter_mut().find(|used| {
            it.is_of_api(&used.api) && used.field.as_ref().is_some_and(|field| it.is_of_field(field))
        }) {
            Some(used) => used.evidence.push(it.evidence()),
            None => uses.push(Used {
                api: it.api.clone(),
                field: Some(it.field.clone()),
                owner: None,
                served: false,
                endpoints: Vec::new(),
                evidence: vec![it.evidence()],
                doubt: None,
            }),
        }
    }
    uses
}
