//! The one path from a dossier to a page: remembered words, else a model's, else the evidence alone.

use std::{fmt, sync::atomic::AtomicBool};

use precedent_base::RelPath;
use precedent_explain::{Authorship, Dossier, Page, Reply, Topic};
use precedent_llm::{Client, Completion, Request, Task};
use precedent_memory::{Facts, NewFact, browse, log};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{Context, Workspace, inspect::place_of, llm};

const KIND: &str = "explanation";

/// The data of a remembered explanation.
#[derive(Serialize, Deserialize)]
struct Remembered {
    digest: String,
    model: String,
    reply: Reply,
    derived_from: Vec<String>,
}

/// A page that may still need a model. It can move to another thread.
pub struct Draft {
    dossier: Dossier,
    /// What it is for, in the memory's log.
    purpose: String,
    /// Under which the model's words are remembered, if they may be.
    key: Option<String>,
    /// Or the line that says why there is none.
    client: Result<Client, String>,
    remembered: Option<Authorship>,
}

pub struct Written {
    draft: Draft,
    authorship: Authorship,
}

/// The request that a draft would send.
#[derive(Serialize)]
pub struct Preview {
    #[serde(flatten)]
    request: Request,
    /// Why it would not be sent now.
    note: Option<String>,
}

impl Draft {
    pub(super) fn new(context: &Context, dossier: Dossier, purpose: String, key: Option<String>) -> Self {
        let sources = dossier.evidence().iter().map(|evidence| place_of(&evidence.source).0);
        let client = llm::client(context, &sources.collect::<Vec<RelPath>>());
        let is_forbidden = client.as_ref().is_err_and(precedent_llm::NoLlm::is_forbidden);
        let remembered = key.as_ref().filter(|_| !is_forbidden).and_then(|key| {
            let held: Remembered = context.memory.read(|db| db.current_fact(KIND, key)).ok()??.data_as()?;
            let authorship = Authorship::Model { name: held.model, reply: held.reply, is_reused: true };
            (held.digest == dossier.digest()).then_some(authorship)
        });
        let client =
            client.map_err(|no| note(&dossier, &no.cause(), &no.advice(&context.home).unwrap_or_default()));
        let mut draft = Self { dossier, purpose, key, client, remembered };
        if draft.dossier.evidence().is_empty() {
            draft.client = Err(String::new());
        }
        draft
    }

    /// Keeps any model's words out of the page, for a reason that the page gives.
    pub(super) fn without_model(self, cause: &str) -> Self {
        Self { client: Err(note(&self.dossier, cause, "")), remembered: None, ..self }
    }

    /// Asks again even though the evidence has not changed.
    pub fn afresh(self) -> Self {
        Self { remembered: None, ..self }
    }

    pub fn preview(&self) -> Preview {
        let prompt = self.dossier.prompt();
        match &self.client {
            Ok(client) => {
                let reused = "The remembered explanation is used instead, unless --fresh is given.";
                Preview {
                    request: client.preview(&prompt),
                    note: self.remembered.as_ref().map(|_| reused.into()),
                }
            }
            Err(note) => {
                let note = format!("Nothing is sent. {note}").trim_end().to_owned();
                Preview { request: Request::unaddressed(&prompt), note: Some(note) }
            }
        }
    }

    /// Blocks while a model writes. `progress` is told of each step.
    pub fn write(mut self, cancelled: &AtomicBool, progress: &dyn Fn(&str)) -> Written {
        let authorship = self.remembered.clone().unwrap_or_else(|| {
            let asked = self.client.as_ref().map_err(Clone::clone).and_then(|client| {
                let outcome = client.complete(&mut self.dossier, cancelled, progress);
                outcome.map_err(|failure| note(&self.dossier, &failure.to_string(), failure.advice()))
            });
            match asked {
                Ok(Completion { answer, model }) => {
                    Authorship::Model { name: model, reply: answer, is_reused: false }
                }
                Err(note) => Authorship::Evidence { note },
            }
        });
        Written { draft: self, authorship }
    }
}

fn note(dossier: &Dossier, cause: &str, advice: &str) -> String {
    let what = if dossier.topic == Topic::Question {
        "No answer was worded"
    } else {
        "Written from the evidence alone"
    };
    precedent_memory::scrub(format!("{what}, because {cause}. {advice}").trim_end()).into_owned()
}

impl Workspace {
    /// Remembers a model's words and logs what was recalled. The page is good even if the memory is not.
    pub fn finish_page(&self, Written { draft, authorship }: Written) -> Page {
        let (context, ids) = (&self.context, draft.dossier.memory_ids());
        let new = match (&authorship, &draft.key) {
            (Authorship::Model { name, reply, is_reused: false }, Some(key)) => Some((name, reply, key)),
            _ => None,
        };
        if new.is_some() || !ids.is_empty() {
            let stored = context.memory.write(|db| {
                let mut held = Vec::new();
                for id in &ids {
                    held.extend(browse::by_id(db, id, 1)?.into_iter().map(|fact| fact.id));
                }
                if !held.is_empty() {
                    log::recalled(db, &draft.purpose, &held)?;
                }
                // Words that rest on a memory just forgotten, or on another workspace's, would outlive it.
                let Some((model, reply, key)) = new.filter(|_| held.len() == ids.len()) else {
                    return Ok(());
                };
                let data = json!(Remembered {
                    digest: draft.dossier.digest(),
                    model: model.clone(),
                    reply: reply.clone(),
                    derived_from: held,
                });
                let text = format!("Explained \"{}\": {}", draft.dossier.title, reply.text);
                let (source, today) = (format!("the model {model}"), context.today());
                db.retain(
                    NewFact { kind: KIND, key, text: &text, data, source: &source, valid_from: today },
                    today,
                )
                .map(drop)
            });
            stored.ok();
        }
        let page = draft.dossier.page(authorship);
        if draft.dossier.topic == Topic::Question {
            let ids: Vec<_> = ids.into_iter().map(str::to_owned).collect();
            context.person().note_exchange(&page.title, &page.summary, &ids).ok();
        }
        page
    }
}

impl Preview {
    pub(crate) fn new(request: Request, note: Option<String>) -> Self {
        Self { request, note }
    }
}

impl fmt::Display for Preview {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(note) = &self.note {
            writeln!(f, "{note}\n")?;
        }
        if let Some(url) = &self.request.url {
            writeln!(f, "POST {url}")?;
        }
        write!(f, "{:#}", self.request.body)
    }
}
