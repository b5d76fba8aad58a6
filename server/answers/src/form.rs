//! Finding a form's questions, and the place of each answer.

mod grid;
mod headers;
mod prose;
pub(crate) mod wording;

use std::{collections::BTreeMap, ops::Range};

use precedent_base::{Date, words::list};
use precedent_documents::{Block, Document, Role, Slot, Text};
use serde::{Deserialize, Serialize};

use crate::ask;

const MOST_QUESTIONS: usize = 5000;
/// Anything longer is a clause of a contract, or guidance.
const LONGEST_QUESTION: usize = 2000;

/// What the user says in place of the guess. A column is a letter, a number from 1, or its header.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Layout {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sheets: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub header_row: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id_column: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub question_column: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answer_column: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail_column: Option<String>,
    /// Questions that the form already answers are answered again.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub overwrite: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FormError {
    #[error(
        "no questions were found in it. If it is a table, name the columns with --question-column and --answer-column"
    )]
    NoQuestions,
    #[error("it has no text. If it is a scan, run it through text recognition first")]
    NoText,
    #[error("its formulas have no saved results. Open it in a spreadsheet program, save it, and try again")]
    Uncalculated,
    #[error(
        "every question in it already has an answer. Use --overwrite to answer them again, or `precedent answers learn` to remember them"
    )]
    AllAnswered,
    #[error("it has more than the limit of {MOST_QUESTIONS} questions. Choose sheets with --sheet")]
    TooMany,
    #[error("it has no sheet named \"{0}\". Its sheets are: {1}")]
    NoSheet(String, String),
    #[error("it has no column \"{0}\". Give a letter, a number or the text of a header")]
    NoColumn(String),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Question {
    /// The form's own, else its place in the form. No other question has it.
    pub id: String,
    pub text: String,
    pub section: String,
    /// What a question such as "Name" or "If so, when?" is about: its section, or the question before it.
    pub context: String,
    /// The only answers that its cell takes, if it has a dropdown or boxes to tick.
    pub choices: Vec<String>,
    pub(crate) target: Option<Target>,
    /// A second cell, for what does not fit a choice.
    pub(crate) detail: Option<Slot>,
    /// What the form already says.
    pub(crate) given: Given,
    pub(crate) line: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Target {
    Text(Slot),
    /// A cell for each choice.
    Ticks(Vec<Slot>),
    /// A cell that holds this text, with a box for each choice.
    Boxes(Slot, String),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Given {
    pub(crate) answer: String,
    /// It only follows the question, so in a blank form it is guidance.
    pub(crate) is_unlabelled: bool,
    pub(crate) detail: String,
    pub(crate) date: Option<Date>,
    pub(crate) client: String,
    /// The blocks that hold the question and its answer.
    pub(crate) blocks: Range<usize>,
}

#[derive(Clone, Debug, Default)]
pub struct Form {
    pub questions: Vec<Question>,
    /// How many were passed over because the form has an answer, or a formula, in their place.
    pub answered: usize,
    pub calculated: usize,
    /// The sheets that were taken for instructions.
    pub instructions: Vec<String>,
}

impl Form {
    pub fn of(document: &Document, layout: &Layout) -> Result<Self, FormError> {
        let mut form = Self::whole(document, layout)?;
        let found = form.questions.len();
        form.questions.retain(|it| layout.overwrite || it.given.answer.is_empty() || it.given.is_unlabelled);
        form.answered = found - form.questions.len();
        let mut cells = tables(document).flat_map(|(_, table)| &table.rows).flat_map(|row| &row.cells);
        match form.questions.len() {
            0 if document.blocks.is_empty() => Err(FormError::NoText),
            0 if form.answered > 0 => Err(FormError::AllAnswered),
            0 if cells.any(|cell| cell.is_formula && cell.text.is_empty()) => Err(FormError::Uncalculated),
            0 => Err(FormError::NoQuestions),
            1..=MOST_QUESTIONS => Ok(form),
            _ => Err(FormError::TooMany),
        }
    }

    /// With the questions that have an answer.
    pub(crate) fn whole(document: &Document, layout: &Layout) -> Result<Self, FormError> {
        let names: Vec<_> =
            tables(document).map(|(_, it)| it.name.as_str()).filter(|it| !it.is_empty()).collect();
        if let Some(unknown) =
            layout.sheets.iter().find(|it| !names.iter().any(|name| name.eq_ignore_ascii_case(it)))
        {
            let known = if names.is_empty() { "none".to_owned() } else { list(&names) };
            return Err(FormError::NoSheet(unknown.clone(), known));
        }
        let mut form = grid::read(document, layout)?;
        let in_prose = prose::read(document, form.questions.is_empty());
        form.questions.extend(in_prose);
        form.questions.retain(|question| question.text.len() <= LONGEST_QUESTION);
        form.questions.sort_by_key(|question| question.given.blocks.start);
        form.name_questions(document);
        Ok(form)
    }

    fn name_questions(&mut self, document: &Document) {
        let outline = outline(document);
        let (mut uses, mut leading) = (BTreeMap::new(), String::new());
        for (number, question) in (1_usize..).zip(&mut self.questions) {
            if question.id.is_empty() {
                question.id = number.to_string();
            }
            let count: &mut u32 = uses.entry(question.id.clone()).or_default();
            *count += 1;
            if *count > 1 {
                question.id = format!("{} ({count})", question.id);
            }
            if wording::follows_up(&question.text) {
                question.context = leading.clone();
            } else {
                leading.clone_from(&question.text);
                let mut outer = outline[question.given.blocks.start].iter().rev().copied();
                let own = Some(&*question.section).filter(|it| ask::needs_section(&question.text, it));
                let heading = own.or_else(|| outer.find(|it| ask::needs_heading(&question.text, it)));
                question.context = heading.unwrap_or_default().to_owned();
            }
        }
    }
}

/// For each block, the headings above it and then its sheet's name, outermost first.
pub(crate) fn outline(document: &Document) -> Vec<Vec<&str>> {
    let (mut open, mut outline) = (Vec::<(u8, &str)>::new(), Vec::new());
    for block in &document.blocks {
        let (heading, sheet) = match block {
            Block::Text(Text { role: Role::Heading(level), text, .. }) => {
                (Some((*level, text.as_str())), None)
            }
            Block::Text(_) => (None, None),
            Block::Table(table) => (None, Some(table.name.as_str()).filter(|name| !name.is_empty())),
        };
        open.retain(|(outer, _)| heading.is_none_or(|(level, _)| *outer < level));
        outline.push(open.iter().map(|(_, text)| *text).chain(sheet).collect());
        open.extend(heading);
    }
    outline
}

pub(crate) fn tables(document: &Document) -> impl Iterator<Item = (usize, &precedent_documents::Table)> {
    document.blocks.iter().enumerate().filter_map(|(index, block)| match block {
        Block::Table(table) => Some((index, table)),
        Block::Text(_) => None,
    })
}
