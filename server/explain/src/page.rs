//! The page that the user reads, with or without a model's words.

use std::fmt;

use precedent_base::words::markdown_code;
use serde::Serialize;

use crate::{
    Dossier, Evidence, Reply, Section, Topic,
    markdown::{bullets, prose},
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Authorship {
    Model {
        name: String,
        reply: Reply,
        is_reused: bool,
    },
    /// `note` says why no model wrote it, and what to do about that.
    Evidence {
        note: String,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Page {
    pub title: String,
    /// The gist as one paragraph, for where a page cannot be shown.
    pub summary: String,
    /// Markdown.
    pub text: String,
    pub evidence: Vec<Cited>,
    /// The model whose words it holds, if any.
    pub model: Option<String>,
    /// Whether those words were remembered rather than asked for.
    pub reused: bool,
    /// Why no model's words are in it.
    pub note: Option<String>,
    /// For a question that a model was asked: whether the evidence answers it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub known: Option<bool>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Cited {
    /// As in the text's `[1]`.
    pub number: usize,
    #[serde(flatten)]
    pub evidence: Evidence,
    pub cited: bool,
}

impl fmt::Display for Page {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Page {
    /// A page that rests on no evidence, such as a rule's own.
    pub fn fixed(title: &str, text: String) -> Self {
        Self {
            title: title.to_owned(),
            summary: prose(title),
            text,
            evidence: Vec::new(),
            model: None,
            reused: false,
            note: None,
            known: None,
        }
    }
}

impl Dossier {
    pub fn page(&self, authorship: Authorship) -> Page {
        let (model, reply, reused, note) = match authorship {
            Authorship::Model { name, reply, is_reused } => (Some(name), Some(reply), is_reused, None),
            Authorship::Evidence { note } => (None, None, false, Some(note)),
        };
        let reply = reply.as_ref();
        let evidence: Vec<_> = (self.evidence().iter().cloned().enumerate())
            .map(|(index, evidence)| {
                let cited = reply.is_some_and(|reply| reply.cited.contains(&index));
                Cited { number: index + 1, evidence, cited }
            })
            .collect();
        let is_question = self.topic == Topic::Question;
        let mut blocks = Vec::from_iter((!is_question).then(|| format!("# {}", prose(&self.title))));
        blocks.extend(self.sections.iter().flat_map(|section| section_blocks(section, reply)));
        blocks.push(match (&model, &note) {
            (Some(name), _) => byline(name, reused),
            (None, note) => note.as_deref().map(|note| format!("> {}", prose(note))).unwrap_or_default(),
        });
        if !evidence.is_empty() {
            blocks.push("## Evidence and memories used".to_owned());
            let line = if matches!(self.topic, Topic::Contract { .. }) { short_line } else { evidence_line };
            blocks.push(bullets(evidence.iter().map(line)));
        }
        blocks.retain(|block| !block.is_empty() && block != "> ");
        let known = reply.filter(|_| is_question).map(|reply| !reply.text.is_empty());
        let note = note.filter(|note| !note.is_empty());
        Page {
            title: self.title.clone(),
            summary: self.summary(reply),
            text: blocks.join("\n\n") + "\n",
            evidence,
            model,
            reused,
            note,
            known,
        }
    }

    fn summary(&self, reply: Option<&Reply>) -> String {
        let why = self.sections.iter().find_map(|section| match section {
            Section::Why { body, .. } => body.split("\n\n").next().filter(|first| !first.is_empty()),
            _ => None,
        });
        reply.map(model_text).or(why.map(str::to_owned)).unwrap_or_else(|| prose(&self.title))
    }
}

fn section_blocks(section: &Section, reply: Option<&Reply>) -> Vec<String> {
    let (heading, mut bodies) = match (section, reply) {
        (Section::Why { heading, .. }, Some(reply)) => (heading, vec![model_text(reply)]),
        (Section::Next { heading, body }, Some(reply)) => {
            let steps = (1..).zip(&reply.steps).map(|(number, step)| format!("{number}. {}", prose(step)));
            (heading, vec![body.clone(), steps.collect::<Vec<_>>().join("\n")])
        }
        (
            Section::Fixed { heading, body }
            | Section::Why { heading, body }
            | Section::Next { heading, body },
            _,
        ) => (heading, vec![body.clone()]),
    };
    bodies.retain(|body| !body.is_empty());
    if !heading.is_empty() && !bodies.is_empty() {
        bodies.insert(0, format!("## {heading}"));
    }
    bodies
}

fn model_text(reply: &Reply) -> String {
    if reply.text.is_empty() {
        return "I do not know: what is remembered does not answer that.".to_owned();
    }
    let numbers: Vec<_> = reply.cited.iter().map(|index| (index + 1).to_string()).collect();
    format!("{} [{}]", prose(&reply.text), numbers.join(", "))
}

fn byline(model: &str, is_reused: bool) -> String {
    let when =
        if is_reused { " Remembered from an earlier request; the evidence has not changed." } else { "" };
    format!(
        "> Worded by {}. The names and paths that it gives were checked against the evidence; its reasoning was not.{when}",
        markdown_code(model)
    )
}

/// A status, for people.
pub fn in_words(status: &str) -> &str {
    match status {
        "POTENTIALLY_BREAKING" => "This may break a consumer",
        "NO_KNOWN_IMPACT" => "No known impact",
        "UNKNOWN" => "Could not tell",
        other => other,
    }
}

/// For a page that has linked to each place already.
fn short_line(Cited { number, evidence, .. }: &Cited) -> String {
    let first = evidence.text.lines().next().unwrap_or_default();
    let text = first
        .split_once(": ")
        .map_or(first.to_owned(), |(lead, status)| format!("{lead}: {}", in_words(status)));
    let file = markdown_code(evidence.source.rsplit('/').next().unwrap_or_default());
    let since = evidence.date.map(|date| format!(", known since {date}")).unwrap_or_default();
    format!("[{number}] {} ({file}{since})", prose(&text))
}

fn evidence_line(Cited { number, evidence, .. }: &Cited) -> String {
    let warning = evidence.state.warning().map(|warning| format!("**{warning}:** ")).unwrap_or_default();
    let shows_source = !evidence.source.is_empty() && !evidence.text.contains(&evidence.source);
    let details = [
        shows_source.then(|| markdown_code(&evidence.source)),
        evidence.date.map(|date| date.to_string()),
        evidence.id.as_deref().map(|id| format!("memory {}", markdown_code(id))),
    ];
    let details = details.into_iter().flatten().collect::<Vec<_>>().join(", ");
    // Code is on the page already, and the lines after the first are detail for the model.
    let text = prose(evidence.text.lines().next().unwrap_or_default());
    if details.is_empty() {
        format!("[{number}] {warning}{text}")
    } else {
        format!("[{number}] {warning}{text} ({details})")
    }
}
