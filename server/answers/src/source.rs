//! What one file has to say: statements, documents on file and earlier answers.

mod inventory;
mod proposed;
mod statements;

use std::collections::BTreeMap;

use precedent_base::Date;
use precedent_base::dates::Printed;
use precedent_documents::{Block, Document, Format, Role, Row, Table};

pub(crate) use self::proposed::{names_paper, spelt_out};
use crate::{
    DateOrder, Layout, Paper,
    english::{claims::companies, dates, pattern, polarity, terms::terms},
    facts::{Earlier, Statement, Voice},
    form::{Form, Question, outline, tables, wording},
};

/// More is an export of data, which would drown the evidence.
const MOST_ENTRIES: usize = 10_000;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SourceError {
    #[error(
        "line {line}: \"{text}\" could have the day or the month first. Say which with --dates dmy or --dates mdy"
    )]
    AmbiguousDate { line: u32, text: String },
    #[error("it has more than the limit of {MOST_ENTRIES} rows and paragraphs")]
    TooMuch,
}

/// Each with its line.
#[derive(Clone, Debug, Default)]
pub struct Source {
    /// The file, as the memory names it.
    pub name: String,
    pub papers: Vec<(u32, Paper)>,
    pub(crate) statements: Vec<(u32, Statement)>,
    pub(crate) answers: Vec<(u32, Earlier)>,
    /// What the user should know of how it was read.
    pub notes: Vec<String>,
}

impl Source {
    /// A scan or a picture: on file, with unread contents.
    pub fn unread(name: &str) -> Self {
        let paper = Paper { is_unread: true, ..proposed::paper(name, "", "", None) };
        Self { name: name.to_owned(), papers: vec![(0, paper)], ..Self::default() }
    }

    pub fn read(name: &str, document: &Document, order: Option<DateOrder>) -> Result<Self, SourceError> {
        if document.format == Format::Pdf && document.blocks.is_empty() {
            return Ok(Self::unread(name));
        }
        if document.blocks.len() + tables(document).map(|(_, table)| table.rows.len()).sum::<usize>()
            > MOST_ENTRIES
        {
            return Err(SourceError::TooMuch);
        }
        let mut source = Self { name: name.to_owned(), ..Self::default() };
        source.notes.extend(document.malformed.map(|malformed| malformed.to_string()));
        let mut is_taken = vec![false; document.blocks.len()];
        let outline = outline(document);
        for (index, table) in tables(document) {
            let papers = inventory::of_table(table, &outline[index], order)?;
            is_taken[index] = table.is_hidden || papers.is_some();
            source.papers.extend(papers.into_iter().flatten());
        }
        let stated = document.date.or_else(|| own_date(document));
        let is_blank_form =
            source.take_answers(document, &mut is_taken, stated.or_else(|| date_in_name(name)));
        if is_blank_form {
            source.notes.push("it is a blank form, so there is nothing to learn from it".to_owned());
            return Ok(source);
        }
        let (title, text) = (title(document), whole_text(document));
        let voice = match document.format {
            Format::Mail => Voice::Mail,
            _ if source.answers.len() > 2 || !source.papers.is_empty() => Voice::Profile,
            // "Insurance" heads a list of policies, and is not one itself.
            format
                if format.is_plain()
                    && pattern!(r"(?i)^(?:insurances?|certificat\w+s|licen[cs]es|policies)$")
                        .is_match(title) =>
            {
                Voice::Profile
            }
            format if proposed::is_paper(name, title, format) => Voice::Document,
            _ => Voice::Profile,
        };
        let template = Statement { title: title.to_owned(), stated, voice, ..Statement::default() };
        source.statements = statements::read(document, &is_taken, &template);
        let is_named = source.statements.iter().any(|(_, it)| terms(&it.label) == terms("legal name"));
        if let Some(company) =
            companies(title).next().filter(|it| voice == Voice::Profile && !is_named && title.starts_with(it))
        {
            source.statements.push((
                1,
                Statement { label: "Company name".to_owned(), value: company.to_owned(), ..template },
            ));
        }
        match voice {
            Voice::Document => source.papers.push((0, proposed::paper(name, title, &text, order))),
            Voice::Profile => source.papers.extend(inventory::of_list(&source.statements, order)?),
            Voice::Mail => {}
        }
        let doubts = source.papers.iter().filter(|(_, paper)| !paper.doubt.is_empty());
        source.notes.extend(doubts.map(|(_, paper)| format!("{}: {}", paper.name, paper.doubt)));
        Ok(source)
    }

    pub fn statement_count(&self) -> usize {
        self.statements.len()
    }

    pub fn answer_count(&self) -> usize {
        self.answers.len()
    }

    /// True if the file is a form that nobody has filled in.
    fn take_answers(&mut self, document: &Document, is_taken: &mut [bool], date: Option<Date>) -> bool {
        let mut questions = Form::whole(document, &Layout::default()).unwrap_or_default().questions;
        questions.retain(|question| !is_taken[question.given.blocks.start]);
        let has_labels = questions.iter().any(|it| !it.given.is_unlabelled && !it.given.answer.is_empty());
        let in_table =
            |question: &Question| matches!(document.blocks[question.given.blocks.start], Block::Table(_));
        let (asked, answered) =
            (questions.len(), questions.iter().filter(|it| !it.given.answer.is_empty()).count());
        // A policy has commands and a blank table for signatures too, but few questions and much else.
        let asks_in_prose =
            questions.iter().filter(|it| !in_table(it) && wording::asks(&it.text)).count() > 1;
        let is_form = asked > 2 && (asks_in_prose || questions.iter().any(in_table));
        let is_mostly_questions =
            4 * questions.iter().map(|it| it.text.len()).sum::<usize>() > whole_text(document).len();
        let has_details = questions.iter().any(|it| !it.given.detail.is_empty());
        if is_form && is_mostly_questions && !has_labels && !has_details && answered * 4 < asked {
            return true;
        }
        let mut asking_tables = BTreeMap::new();
        for question in questions {
            let blocks = question.given.blocks.clone();
            let is_asked = match &document.blocks[blocks.start] {
                Block::Table(table) => *asking_tables.entry(blocks.start).or_insert_with(|| asks(table)),
                Block::Text(_) if question.given.is_unlabelled => {
                    !has_labels
                        && (wording::asks(&question.text)
                            || asks_in_prose && wording::is_request(&question.text))
                }
                Block::Text(_) => true,
            };
            if is_asked {
                is_taken[blocks].fill(true);
                self.answers.extend(earlier(question, date));
            }
        }
        false
    }
}

/// "Field | Value" is a profile, although it is laid out as a form.
fn asks(table: &Table) -> bool {
    let header = pattern!(r"(?i)^.{0,25}\b(?:questions?|answers?|responses?)\b.{0,15}$");
    table.rows.iter().flat_map(Row::texts).any(|(_, text)| text.ends_with('?') || header.is_match(text))
}

fn earlier(question: Question, date: Option<Date>) -> Option<(u32, Earlier)> {
    let Question { text, context, given, line, .. } = question;
    let is_choice = polarity(&given.answer).is_some_and(|(_, rest)| rest.is_empty());
    let answer = match (&*given.answer, &*given.detail) {
        ("", "") => return None,
        (answer, "") | ("", answer) => answer.to_owned(),
        (answer, detail) if is_choice => format!("{}. {detail}", answer.trim_end_matches('.')),
        // Beside a full answer, a remark is as often for the team as for the client.
        (answer, _) => answer.to_owned(),
    };
    let earlier = Earlier {
        question: text,
        context,
        answer,
        date: given.date.or(date),
        client: given.client,
        ..Earlier::default()
    };
    (!earlier.answer.starts_with(crate::write_back::DRAFT_MARK)).then_some((line, earlier))
}

fn texts(document: &Document) -> impl Iterator<Item = String> {
    document.blocks.iter().flat_map(|block| match block {
        Block::Text(text) => vec![text.text.clone()],
        Block::Table(table) => table
            .rows
            .iter()
            .map(|row| Vec::from_iter(row.texts().map(|(_, text)| text)).join(": "))
            .collect(),
    })
}

fn whole_text(document: &Document) -> String {
    texts(document).collect::<Vec<_>>().join(" ")
}

/// The heading that opens the file, if it names the company or no other shares its level.
fn title(document: &Document) -> &str {
    let mut headings = document.blocks.iter().enumerate().filter_map(|(index, block)| match block {
        Block::Text(text) if matches!(text.role, Role::Heading(_)) => Some((index, text)),
        _ => None,
    });
    let first = headings.next().filter(|(index, _)| *index < 2).map(|(_, text)| text);
    let company = pattern!(r"(?i)\b(?:ltd|limited|inc|llc|llp|plc|gmbh|corp|profile)\W*$");
    first
        .filter(|first| company.is_match(&first.text) || headings.all(|(_, other)| other.role != first.role))
        .map_or("", |first| &first.text)
}

fn own_date(document: &Document) -> Option<Date> {
    let cue = pattern!(
        r"(?i)(?:^|[.(,] ?)(?:last (?:updated|reviewed|revised|modified)|updated|effective(?: date| from)?|as (?:of|at|on)",
        r"|date(?:d| submitted| completed| of submission)?|submitted|completed)(?: on)?\b[: ]+([0-9].{0,20}|[A-Z]\w+\.? [0-9].{0,12})",
    );
    let date = texts(document).take(12).find_map(|text| Printed::first(&cue.captures(&text)?[1]));
    date.map(Printed::earliest)
}

fn date_in_name(name: &str) -> Option<Date> {
    let name = name.rsplit(['/', '\\']).next()?.replace('_', " ");
    Printed::first(&name).map(Printed::earliest).or_else(|| Date::new(dates::year(&name)?, 1, 1).ok())
}
