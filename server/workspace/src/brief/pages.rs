//! The brief as a page, in a model's friendly voice, and as the answer to a question.

use std::sync::atomic::AtomicBool;

use precedent_base::words::markdown_code;
use precedent_brief::{Answer, Brief, Item, Line, Suggestion, Voice};
use precedent_explain::{
    Cited, Evidence, Page,
    markdown::{bullets, code_block, prose},
};
use precedent_llm::{Client, Request, Task};
use precedent_memory::{browse, scrub};
use serde::Serialize;
use serde_json::json;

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
            .map_err(|no| format!("{}. {}", no.cause(), no.advice(&self.context).unwrap_or_default()));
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

    pub fn brief_page(brief: &Brief, with_why: bool) -> Page {
        let offer = |it: &Suggestion| format!("{} {}.", line(&it.id, &it.text, &it.source), prose(&it.why));
        let section =
            |heading: &str, body: String| if body.is_empty() { body } else { format!("{heading}{body}") };
        let more = (brief.more > 0).then(|| format!("and {} more", brief.more));
        let blocks = [
            format!("# {}", brief.date.strftime("%A %-d %B")),
            prose(&brief.opening),
            bullets(brief.items.iter().map(|it| line(&it.id, &it.text, &it.source)).chain(more)),
            section("## Planned\n\n", bullets(brief.plans.iter().map(offer))),
            section("## Suggestions\n\n", bullets(brief.suggestions.iter().map(offer))),
            section("**Tip:** ", brief.tip.as_deref().map(prose).unwrap_or_default()),
            section("> ", prose(&brief.notes.join(" "))),
            if with_why {
                format!("## Why\n\n{}", code_block("text", &brief.why.to_string()))
            } else {
                String::new()
            },
        ];
        let text = Vec::from_iter(blocks.into_iter().filter(|block| !block.is_empty())).join("\n\n") + "\n";
        let first = brief.items.first().map(|it| format!(" {}.", it.text)).unwrap_or_default();
        let cite = |(index, it): (usize, &Item)| {
            let kind = json!(it.kind);
            let observed = Evidence::observed(kind.as_str().unwrap_or_default(), &it.text, &it.source);
            Cited {
                number: index + 1,
                evidence: Evidence { id: it.fact.clone(), date: it.due, ..observed },
                cited: true,
            }
        };
        let evidence = brief.items.iter().enumerate().map(cite).collect();
        Page {
            summary: prose(&format!("{}{first}", brief.opening)),
            evidence,
            ..Page::fixed("The brief", text)
        }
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
            Some(Answer::Lines { heading, lines, more, notes }) => {
                // Ids alone, so that the record quotes nothing that could be forgotten elsewhere.
                let ids = Vec::from_iter(lines.iter().map(|line| &*line.id)).join(", ");
                let facts: Vec<_> = lines.iter().filter_map(|line| self.fact_of(line)).collect();
                person.note_exchange(question, &format!("{heading} {ids}"), &facts).ok();
                Asked::Answered(Box::new(self.answer_page(question, &heading, &lines, more, &notes)))
            }
        })
    }

    fn fact_of(&self, line: &Line) -> Option<String> {
        let in_workspace =
            || Some(self.context.memory.read(|db| browse::by_id(db, &line.id, 1)).ok()?.pop()?.id);
        line.fact.clone().or_else(in_workspace)
    }

    fn answer_page(
        &self,
        question: &str,
        heading: &str,
        lines: &[Line],
        more: usize,
        notes: &[String],
    ) -> Page {
        let cite = |(index, it): (usize, &Line)| {
            let evidence = Evidence {
                id: self.fact_of(it),
                date: it.date,
                ..Evidence::observed(it.kind, &it.text, &it.source)
            };
            Cited { number: index + 1, evidence, cited: true }
        };
        let more = (more > 0).then(|| format!("and {more} more"));
        let list = bullets(lines.iter().map(|it| line(&it.id, &it.text, &it.source)).chain(more));
        let blocks = [prose(heading), list].into_iter().chain(notes.iter().map(|note| prose(note)));
        let text = Vec::from_iter(blocks.filter(|block| !block.is_empty())).join("\n\n");
        let first = lines.first().map(|it| format!(" {}", it.text)).unwrap_or_default();
        Page {
            summary: prose(&format!("{heading}{first}")),
            evidence: lines.iter().enumerate().map(cite).collect(),
            ..Page::fixed(question, text.trim_end().to_owned() + "\n")
        }
    }
}

fn line(id: &str, text: &str, source: &str) -> String {
    format!("{} {} ({})", markdown_code(id), prose(text), prose(source))
}
