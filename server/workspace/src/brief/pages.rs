//! The brief in a model's friendly voice, and as the answer to a question.

use std::sync::atomic::AtomicBool;

use precedent_brief::{Answer, Brief, Line, Voice, answer_page};
use precedent_explain::Page;
use precedent_llm::{Client, Request, Task};
use precedent_memory::{browse, scrub};
use serde::Serialize;

use crate::{
    Workspace,
    explain::Preview,
    inspect::{Selection, place_of},
    llm,
};

const LONGEST_QUESTION: usize = 300;

/// What became of a question that was put to the brief first.
pub enum Asked {
    Brief,
    Answered(Box<Page>),
    /// It is for the workspace's memory.
    Other,
}

/// The call for a friendly voice, as a value that can move to another thread.
pub struct Voicing {
    voice: Voice,
    /// Or why there is none.
    client: Result<Client, String>,
}

#[derive(Default, Serialize)]
pub struct Friendly {
    /// The model's words, which take the place of the opening.
    pub voice: Option<String>,
    pub model: Option<String>,
    /// Why there are none.
    pub note: Option<String>,
}

impl Voicing {
    pub fn preview(&self) -> Preview {
        match &self.client {
            Ok(client) => Preview::new(client.preview(&self.voice.prompt()), None),
            Err(cause) => Preview::new(
                Request::unaddressed(&self.voice.prompt()),
                Some(format!("Nothing is sent, because {cause}")),
            ),
        }
    }

    /// Blocks while a model writes.
    pub fn run(mut self, cancelled: &AtomicBool, progress: &dyn Fn(&str)) -> Friendly {
        let said = self.client.and_then(|client| {
            client
                .complete(&mut self.voice, cancelled, progress)
                .map_err(|failure| format!("{failure}. {}", failure.advice()))
        });
        match said {
            Ok(said) => Friendly { voice: Some(said.answer), model: Some(said.model), note: None },
            Err(cause) => {
                let note = format!("This is the plain brief, because {}", scrub(cause.trim_end()));
                Friendly { note: Some(note), ..Friendly::default() }
            }
        }
    }
}

impl Workspace {
    pub fn start_voicing(&self, brief: &Brief) -> Voicing {
        let voice = Voice::of(brief);
        let sources = brief
            .items
            .iter()
            .map(|it| &it.source)
            .chain(brief.suggestions.iter().filter_map(|it| it.place.as_ref()));
        let paths: Vec<_> = sources.map(|source| place_of(source).0).collect();
        let client = llm::client(&self.context, &paths)
            .map_err(|no| format!("{}. {}", no.cause(), no.advice(&self.context.home).unwrap_or_default()));
        let is_empty = voice.is_empty();
        Voicing {
            voice,
            client: if is_empty { Err("there is nothing to put into words.".to_owned()) } else { client },
        }
    }

    /// The lines themselves never come from the model. Its words are not kept, since they quote several memories.
    pub fn finish_voicing(&self, friendly: &Friendly, brief: &mut Brief) {
        if let Some((voice, model)) = friendly.voice.as_ref().zip(friendly.model.as_ref()) {
            brief.opening.clone_from(voice);
            let answer = format!("The model {model} worded it.");
            self.context.person().note_exchange("for the brief in a friendly voice", &answer, &[]).ok();
        }
        brief.notes.extend(friendly.note.clone());
    }

    /// Answers by look-up what is asked about deadlines and plans. Call it after a scan.
    pub fn ask_brief(&mut self, question: &str, selection: &Selection) -> anyhow::Result<Asked> {
        let (question, agenda) = (&*scrub(question.trim()), self.agenda());
        let person = self.context.person();
        if question.is_empty() {
            person.note_exchange("for the brief", "It was shown.", &[]).ok();
            return Ok(Asked::Brief);
        }
        // Filters are about remembered facts, and the memory's own search refuses what is too long.
        let Selection { kinds, since, until, past, .. } = selection;
        if !kinds.is_empty() || since.or(*until).is_some() || *past || question.len() > LONGEST_QUESTION {
            return Ok(Asked::Other);
        }
        Ok(match person.answer(question, &agenda)? {
            None => Asked::Other,
            Some(Answer::Brief) => {
                person.note_exchange(question, "The brief was shown.", &[]).ok();
                Asked::Brief
            }
            Some(Answer::Lines { heading, mut lines, more, notes }) => {
                lines.iter_mut().for_each(|line| line.fact = self.fact_of(line));
                // Ids alone, so that the record quotes nothing that could be forgotten elsewhere.
                let ids = Vec::from_iter(lines.iter().map(|line| &*line.id)).join(", ");
                let facts: Vec<_> = lines.iter().filter_map(|line| line.fact.clone()).collect();
                person.note_exchange(question, &format!("{heading} {ids}"), &facts).ok();
                Asked::Answered(Box::new(answer_page(question, &heading, &lines, more, &notes)))
            }
        })
    }

    fn fact_of(&self, line: &Line) -> Option<String> {
        let in_workspace =
            || Some(self.context.memory.read(|db| browse::by_id(db, &line.id, 1)).ok()?.pop()?.id);
        line.fact.clone().or_else(in_workspace)
    }
}
