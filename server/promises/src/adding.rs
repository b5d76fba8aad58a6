//! Adding notes on request: the rules read them, a model may add to that, and the result is stored at once.

use std::sync::atomic::AtomicBool;

use anyhow::{Context as _, bail};
use precedent_base::{Date, Malformed, RelPath, words::count};
use precedent_llm::{Client, ClientFor, Failure, NoLlm, Request, Task};
use precedent_memory::{Memory, log};
use serde::Deserialize;

use crate::{Ledger, Listed, Occasion, Promise, Questions, Reading, Source, Uses, Viewer};

/// What the user says of the meeting.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Meeting {
    pub me: Option<String>,
    pub with: Option<String>,
    pub date: Option<Date>,
    /// With `false`, the rules work alone even if an LLM is set up.
    pub llm: Option<bool>,
}

/// Notes that have been read and not yet stored. It can move to another thread.
pub struct Adding {
    before: Ledger,
    readings: Vec<Reading>,
    /// Notes that a model is still to read.
    waiting: Vec<(Questions, Client)>,
    recalled: Vec<String>,
    notes: Vec<String>,
}

impl Adding {
    /// If any text cannot be read, nothing is added.
    pub fn new(
        before: Ledger,
        texts: &[(Source, String)],
        meeting: &Meeting,
        today: Date,
        client_for: ClientFor<'_>,
    ) -> anyhow::Result<Self> {
        let (mut readings, mut waiting, mut notes) = (Vec::new(), Vec::new(), Vec::new());
        let is_forbidden = |paths: &[RelPath]| client_for(paths).is_err_and(|no| no.is_forbidden());
        let may_send = |promise: &Promise| {
            !is_forbidden(&Vec::from_iter(promise.statements().filter_map(|it| it.source.path().cloned())))
        };
        for (source, text) in texts {
            let Meeting { me, with, date, .. } = meeting.clone();
            let occasion = Occasion { me, with, date, ..Occasion::new(source.clone(), today) };
            let reading =
                before.read(text, occasion).with_context(|| format!("cannot use {}", source.name()))?;
            notes.extend(reading.caveats());
            notes
                .extend(Malformed::first_in(text).map(|malformed| format!("{}: {malformed}", source.name())));
            match client_for(source.path().map_or(&[], std::slice::from_ref)) {
                Ok(client) if meeting.llm != Some(false) => {
                    let mut questions = Questions::new(reading, &before, may_send);
                    client.fit(&mut questions);
                    waiting.push((questions, client));
                }
                Err(no @ NoLlm::Wrong(_)) if meeting.llm != Some(false) => {
                    notes.push(format!("only the rules read {}, because {}", source.name(), no.cause()));
                    readings.push(reading);
                }
                _ => readings.push(reading),
            }
        }
        Ok(Self { before, readings, waiting, recalled: Vec::new(), notes })
    }

    pub fn store(
        self,
        memory: &Memory,
        me: Option<&str>,
        uses: &Uses,
        today: Date,
    ) -> anyhow::Result<Listed> {
        let readings = Vec::from_iter(&self.readings);
        let (ledger, ids) = Ledger::update(memory, me, today, |ledger| {
            let ids = ledger.hear(&readings, false);
            ledger.join(uses);
            ids
        })?;
        if !self.recalled.is_empty() {
            memory.write(|db| log::recalled(db, "promises add", &self.recalled))?;
        }
        Ok(Listed { notes: self.notes, ..Viewer { ledger: &ledger, today }.changes(&ids, &self.before) })
    }

    /// The first request for each text that a model would read.
    pub fn preview(&self) -> Vec<Request> {
        self.waiting.iter().map(|(questions, client)| client.preview(&questions.prompt())).collect()
    }

    /// Blocks while a model reads. If it fails, what the rules found still stands.
    pub fn consult(mut self, cancelled: &AtomicBool, progress: &dyn Fn(&str)) -> anyhow::Result<Self> {
        for (mut questions, client) in std::mem::take(&mut self.waiting) {
            let mut failure = None;
            while !questions.is_finished() && failure.is_none() {
                match client.complete(&mut questions, cancelled, progress) {
                    Ok(completion) => questions.accept(completion.answer),
                    Err(Failure::Cancelled) => bail!("it was cancelled, and nothing was stored"),
                    Err(cause) => failure = Some(cause),
                }
            }
            self.recalled.append(&mut questions.recalled);
            let (rejected, reading) = (questions.rejected, questions.finish());
            let name = reading.source().name();
            self.notes.extend(failure.map(|cause| {
                let note = format!(
                    "the LLM did not finish reading {name}, because {cause}. The rules did. {}",
                    cause.advice()
                );
                precedent_memory::scrub(note.trim_end_matches('.')).into_owned()
            }));
            let note = || {
                format!("{} that the LLM gave for {name} did not pass the checks", count(rejected, "item"))
            };
            self.notes.extend((rejected > 0).then(note));
            self.readings.push(reading);
        }
        Ok(self)
    }
}
