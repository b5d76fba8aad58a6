//! Writing a review file, and reading it again after a person has edited it.

use std::{collections::BTreeMap, fmt::Write, ops::Range};

use precedent_base::{
    Edit,
    text::{excerpt, one_line},
};
use precedent_documents::{markdown_escaped, markdown_unescaped};
use serde::{Deserialize, Serialize};

use super::{Item, Review, Stamp, digest};
use crate::{Answer, Knowledge, Layout, Question, Status, Summary, english::pattern};

const OPENING: &str = "<!-- precedent review ";
const NOTES: &str = "## Standing notes";
const REASON: &str = "Reason:";
const LONGEST_QUOTE: usize = 160;
const GUIDE: &str = "Each answer is the text between its question and the quoted lines. Edit it, or type into a gap; \
    a last line that starts with \"Reason:\" says why. Approve with your editor's code actions, or with `precedent answers review`.";

#[derive(Serialize, Deserialize)]
struct Header {
    form: String,
    #[serde(flatten)]
    layout: Layout,
}

/// JSON that cannot end the comment that holds it.
fn commented(value: &impl Serialize) -> String {
    serde_json::json!(value).to_string().replace('>', "\\u003e").replace('<', "\\u003c")
}

fn line(text: &str) -> String {
    markdown_escaped(&one_line(text))
}

fn body(answer: &str, reason: &str) -> String {
    let answer = markdown_escaped(answer).replace(REASON, "Reason\\:");
    let reason = if reason.is_empty() { String::new() } else { format!("{REASON} {}\n\n", line(reason)) };
    format!("\n\n{answer}\n\n{reason}")
}

impl Review {
    /// The text of a review file. What was typed into `earlier`, the file that it replaces, is kept.
    pub fn write(
        (form, layout): (&str, &Layout),
        summary: &Summary,
        answers: &[(&Question, &Answer)],
        knowledge: &Knowledge,
        earlier: Option<&Self>,
    ) -> String {
        let header = commented(&Header { form: form.to_owned(), layout: layout.clone() });
        let mut text = format!("# Answers to {}\n\n{OPENING}{header} -->\n\n", line(form));
        summary.to_string().lines().for_each(|it| text.extend(["- ", &line(it).replace("\\`", "`"), "\n"]));
        text.extend(["\n", GUIDE, "\n\n", NOTES, "\n\nA note listed here enters every later draft.\n\n"]);
        let typed = earlier
            .into_iter()
            .flat_map(|it| &it.notes)
            .map(|(_, note)| note)
            .filter(|it| !knowledge.notes.contains(it));
        knowledge.notes.iter().chain(typed).for_each(|note| text.extend(["- ", &line(note), "\n"]));
        let mut section = None;
        let questions = Vec::from_iter(answers.iter().map(|(question, _)| *question));
        let edits = earlier.into_iter().flat_map(|it| it.unremembered_edits(&questions, knowledge));
        let kept = BTreeMap::from_iter(edits.filter_map(|(item, home)| Some((home?, item))));
        for (index, (question, answer)) in answers.iter().enumerate() {
            if section != Some(&question.section) {
                let title = if question.section.is_empty() { "Questions" } else { &question.section };
                text.truncate(text.trim_end().len());
                text.extend(["\n\n## ", &line(title), "\n"]);
                section = Some(&question.section);
            }
            let edited = kept.get(&index).copied();
            write_item(&mut text, question, answer, edited, knowledge).expect("a string takes any text");
        }
        text
    }

    /// `None` if it is no review file.
    pub fn parse(text: &str) -> Option<Self> {
        let header = &pattern!(r"<!--\s+precedent\s+review\s+(\{[^\r\n]*?\})\s+-->").captures(text)?[1];
        let Header { form, layout } = serde_json::from_str(header).ok()?;
        let mut review = Self { form, layout, title: 0..text.find(['\r', '\n'])?, ..Self::default() };
        let (mut headings, mut is_in_notes, mut is_in_quote, mut start) = (Vec::new(), false, false, 0);
        for whole in text.split_inclusive(['\r', '\n']) {
            // Word processors and some keyboards put no-break spaces where plain ones were.
            let line = &*whole.trim_end().replace('\u{a0}', " ");
            let place = start..start + whole.trim_end().len();
            start += whole.len();
            is_in_quote &= line.is_empty() || line.starts_with('>');
            if let Some(item) = item(text, &headings, place.start, &review.form) {
                review.items.push(item);
                headings.clear();
                is_in_quote = true;
            } else if let Some(item) =
                review.items.last_mut().filter(|_| is_in_quote && line.starts_with('>'))
            {
                let evidence = pattern!(r"^> *[-*] (Cited|Recalled) `([0-9a-f]+)`").captures(line);
                item.evidence.extend(evidence.map(|found| (found[2].to_owned(), &found[1] == "Cited")));
                item.span.end = place.end;
            } else if line.starts_with("## ") || line.starts_with("### ") {
                is_in_notes = line == NOTES && review.items.is_empty();
                headings.extend(line.starts_with("### ").then_some(place));
            } else if let Some(note) =
                line.strip_prefix(['-', '*']).filter(|note| is_in_notes && !note.trim().is_empty())
            {
                review.notes.push((place, one_line(&markdown_unescaped(note))));
            } else if let Some((span, note)) =
                review.notes.last_mut().filter(|_| is_in_notes && line.starts_with("  "))
            {
                span.end = place.end;
                note.extend([" ", &one_line(&markdown_unescaped(line))]);
            }
        }
        Some(review)
    }

    /// The first line of `text`, from 1, that belongs to a question whose heading or status can no longer be read.
    pub fn damaged_line(&self, text: &str) -> Option<usize> {
        let is_in_item = |at: usize| {
            let following = self.items.partition_point(|item| item.span.end <= at);
            self.items.get(following).is_some_and(|item| item.span.contains(&at))
        };
        let marks = pattern!(r#"(?mR)^###\s+\S+(?:\s\([0-9]+\))?\.\s|<!--\s*\{"id":"#);
        let stray = marks.find_iter(text).find(|mark| !is_in_item(mark.start()))?;
        Some(text[..stray.end()].replace("\r\n", "\n").trim_end().split(['\r', '\n']).count())
    }
}

fn write_item(
    text: &mut String,
    question: &Question,
    answer: &Answer,
    edited: Option<&Item>,
    knowledge: &Knowledge,
) -> std::fmt::Result {
    let cited: Vec<_> = answer.evidence.iter().filter(|it| it.cited).map(|it| it.id.clone()).collect();
    let stamp = Stamp {
        id: answer.id.clone(),
        draft: digest(&markdown_unescaped(&markdown_escaped(&answer.answer))),
        basis: knowledge.basis(&knowledge.names.ask(&question.text, &question.context), &cited),
        about: question.context.clone(),
        model: answer.model.is_some(),
    };
    let body = edited.map_or_else(|| body(&answer.answer, ""), |it| body(&it.answer, &it.edit_reason));
    write!(text, "\n### {}. {}{body}", line(&answer.id), line(&answer.question))?;
    writeln!(text, "> **{:?}.** {} <!-- {} -->", answer.status, line(&answer.reason), commented(&stamp))?;
    if !question.choices.is_empty() {
        writeln!(text, "> - Choices: {}", line(&excerpt(&question.choices.join(", "), 300)))?;
    }
    answer.expiring.iter().try_for_each(|sentence| writeln!(text, "> - **Expiring:** {}", line(sentence)))?;
    answer.evidence.iter().try_for_each(|it| {
        let (role, quote) =
            (if it.cited { "Cited" } else { "Recalled" }, line(&excerpt(&it.text, LONGEST_QUOTE)));
        writeln!(text, "> - {role} `{}`: {quote} ({})", it.id, line(&it.source))
    })
}

/// The item whose status begins at `start`, if one does. A formatter may have wrapped it over several quoted lines.
fn item(text: &str, headings: &[Range<usize>], start: usize, form: &str) -> Option<Item> {
    let found = pattern!(
        r"^>\s+\*\*(Filled|Review|Gap)\.\*\*((?:[^\r\n]*[\r\n]+>){0,20}?[^\r\n]*?)<!--\s+(\{[^\r\n]*\})\s+-->"
    )
    .captures(&text[start..])?;
    let status = start..start + found.get_match().end();
    let status_reason = pattern!(r"[\r\n]+>").replace_all(&found[2], " ");
    let stamp: Stamp = serde_json::from_str(&found[3]).ok()?;
    let (title_of, number) = (
        |heading: &Range<usize>| one_line(&markdown_unescaped(text[heading.clone()].trim_start_matches('#'))),
        format!("{}. ", stamp.id),
    );
    // Any later heading was typed into the answer.
    let heading = headings.iter().find(|it| title_of(it).starts_with(&number)).or(headings.first())?;
    let title = title_of(heading);
    let written = text[heading.end..status.start].replace("\r\n", "\n").replace('\r', "\n");
    let (answer, reason) = written.rsplit_once(&format!("\n{REASON}")).unwrap_or((&written, ""));
    Some(Item {
        id: stamp.id.clone(),
        question: title.strip_prefix(&number).unwrap_or(&title).to_owned(),
        answer: markdown_unescaped(answer.trim()),
        edit_reason: one_line(&markdown_unescaped(reason)),
        status: serde_json::from_value(found[1].to_lowercase().into()).unwrap_or(Status::Review),
        reason: one_line(&markdown_unescaped(&status_reason)),
        evidence: Vec::new(),
        heading: heading.clone(),
        body: heading.end..status.start,
        span: heading.start..status.end,
        form: form.to_owned(),
        stamp,
    })
}

impl Item {
    /// The change to the file that gives this item another answer or reason.
    pub fn rewritten(&self, answer: &str, reason: &str) -> Edit {
        Edit { span: self.body.clone().into(), text: body(answer, reason) }
    }

    /// The change that adds an empty line for the reason.
    pub fn with_reason_line(&self) -> Edit {
        Edit { span: (self.body.end..self.body.end).into(), text: format!("{REASON} \n\n") }
    }
}
