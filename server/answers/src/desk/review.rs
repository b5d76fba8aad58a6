//! Approving the answers in a review file, and writing them into a copy of the form.

use std::{
    collections::BTreeMap,
    fmt,
    path::{Path, PathBuf},
};

use anyhow::{Context as _, ensure};
use precedent_base::{
    text::{excerpt, one_line},
    words::{count, short_list},
};
use precedent_documents::Format;
use precedent_project::{edit::create_private, read_text, resolved};
use serde::Serialize;

use super::{Desk, files, hover};
use crate::{Form, Item, Knowledge, Layout, Review, Selection, State, WriteBack};

/// In the name of a copy that the user did not name.
pub(super) const COPY_MARK: &str = ".filled";

pub struct Reviewing {
    desk: Desk,
    file: PathBuf,
    text: String,
    review: Review,
    knowledge: Knowledge,
    /// The ids that this run has approved.
    approved: Vec<String>,
}

#[derive(Serialize)]
pub struct Standing {
    approved: Vec<String>,
    answers: Vec<Row>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub out: Option<Written>,
}

#[derive(Serialize)]
struct Row {
    id: String,
    question: String,
    answer: String,
    state: State,
}

#[derive(Serialize)]
pub struct Written {
    file: String,
    #[serde(flatten)]
    plan: WriteBack,
}

impl Desk {
    /// `buffer` is the file's text in an editor.
    pub fn review(self, file: &Path, buffer: Option<&str>) -> anyhow::Result<Reviewing> {
        let failure = || format!("cannot review {}", self.name_of(file));
        let text = match buffer {
            Some(text) => text.to_owned(),
            None => read_text(file).with_context(failure)?.intact().with_context(failure)?,
        };
        let review =
            Review::parse(&text).context("it is no review file. `precedent answers fill FORM` writes one");
        let (review, knowledge) = (review.with_context(failure)?, self.knowledge()?);
        Ok(Reviewing { desk: self, file: resolved(file), text, review, knowledge, approved: Vec::new() })
    }
}

impl Reviewing {
    pub fn items(&self) -> &[Item] {
        &self.review.items
    }

    /// A repository can supply a review file, and so must not choose what is read outside it.
    pub fn form(&self) -> anyhow::Result<PathBuf> {
        let form = resolved(&self.file.with_file_name("").join(&self.review.form));
        ensure!(
            self.desk.permit_for(&form).is_none_or(|permit| permit.exists()),
            "its form, {}, lies outside the workspace. To allow that, give it to `precedent answers fill` first",
            form.display()
        );
        Ok(form)
    }

    pub fn layout(&self) -> &Layout {
        &self.review.layout
    }

    pub fn state(&self, item: &Item) -> State {
        item.state(&self.knowledge)
    }

    /// The item's evidence, a line for each piece.
    pub fn evidence(&self, item: &Item) -> Vec<String> {
        hover::lines(item, &self.knowledge, &self.desk.memory)
    }

    fn position(&self, id: &str) -> anyhow::Result<usize> {
        self.items()
            .iter()
            .position(|item| item.id == id)
            .with_context(|| format!("there is no question {id}"))
    }

    pub fn approve(&mut self, selection: Selection<'_>) -> anyhow::Result<()> {
        for id in if let Selection::Only(ids) = selection { ids } else { &[] } {
            let item = &self.items()[self.position(id)?];
            ensure!(!item.answer.is_empty(), "question {id} has no answer to approve");
            ensure!(
                self.state(item) != State::Outdated,
                "the facts behind question {id} have changed. Fill the form again"
            );
        }
        let source = self.desk.name_of(&self.file);
        self.approved.extend(self.review.approve(selection, &self.knowledge, &self.desk.memory, &source)?);
        self.knowledge = self.desk.knowledge()?;
        Ok(())
    }

    /// For an editor, which leaves the file as it is.
    pub fn give_reason(&mut self, id: &str, reason: &str) -> anyhow::Result<()> {
        let at = self.position(id)?;
        self.review.items[at].edit_reason = one_line(reason);
        Ok(())
    }

    /// Saves another answer in the file, and approves it.
    pub fn edit(&mut self, id: &str, answer: &str, reason: &str) -> anyhow::Result<()> {
        ensure!(!answer.trim().is_empty(), "the answer to question {id} is empty");
        let is_unchanged = read_text(&self.file).is_ok_and(|saved| saved.text == self.text);
        ensure!(is_unchanged, "the review file has changed meanwhile. Run the command again");
        let edit = self.items()[self.position(id)?].rewritten(answer, reason);
        let newline = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        self.text.replace_range(edit.span.bytes(), &edit.text.replace('\n', newline));
        files::save(&self.file, self.text.as_bytes())?;
        self.review = Review::parse(&self.text).context("the review file is damaged")?;
        self.approve(Selection::Only(&[id.to_owned()]))
    }

    pub fn standing(&self) -> Standing {
        let row = |item: &Item| Row {
            id: item.id.clone(),
            question: item.question.clone(),
            answer: item.answer.clone(),
            state: self.state(item),
        };
        Standing {
            approved: self.approved.clone(),
            answers: self.items().iter().map(row).collect(),
            out: None,
        }
    }

    /// Without `out`, the copy gets a new name beside the review file.
    pub fn write(&self, out: Option<&Path>, with_drafts: bool) -> anyhow::Result<Written> {
        let form_file = self.form()?;
        let failure = || format!("cannot write a copy of {}", self.review.form);
        let (document, bytes) = files::read(&form_file).with_context(failure)?;
        let out = match out {
            Some(out) => self.desk.checked_copy(&form_file, out)?,
            None => self.new_copy(&form_file, document.format),
        };
        ensure!(resolved(&out) != self.file, "that is the review file. Give the copy another name");
        let form = Form::of(&document, &self.review.layout).with_context(failure)?;
        let plan = WriteBack::plan(&form, &self.review, &self.knowledge, with_drafts);
        let copy = match document.format {
            Format::Pdf => plan.side_file.clone().into_bytes(),
            _ => document.patched(&bytes, &plan.texts).with_context(failure)?,
        };
        files::save(&out, &copy)?;
        // Without its receipt, the copy is only kept from being replaced.
        create_private(&self.desk.receipt_for(&form_file, &out, &copy)).ok();
        Ok(Written { file: self.desk.name_of(&out), plan })
    }

    fn new_copy(&self, form: &Path, format: Format) -> PathBuf {
        let stem = form.file_stem().unwrap_or_default().to_string_lossy();
        let extension = if format == Format::Pdf {
            "md".into()
        } else {
            form.extension().unwrap_or_default().to_string_lossy()
        };
        let numbers = [String::new()].into_iter().chain((2..).map(|number| format!("-{number}")));
        let mut files =
            numbers.map(|number| self.file.with_file_name(format!("{stem}{COPY_MARK}{number}.{extension}")));
        files.find(|file| !file.exists()).expect("the numbers have no end")
    }
}

/// Such as "3 approved, 12 filled, 1 gap".
pub fn tally(states: impl Iterator<Item = State> + Clone) -> String {
    let names = [
        (State::Approved, "approved"),
        (State::Filled, "filled"),
        (State::Edited, "edited"),
        (State::Review, "to review"),
        (State::Outdated, "outdated"),
        (State::Gap, "gap"),
    ];
    let parts = names.into_iter().filter_map(|(state, name)| {
        match states.clone().filter(|it| *it == state).count() {
            0 => None,
            number if state == State::Gap => Some(count(number, name)),
            number => Some(format!("{number} {name}")),
        }
    });
    parts.collect::<Vec<_>>().join(", ")
}

impl Standing {
    pub fn headline(&self) -> String {
        let done = (!self.approved.is_empty())
            .then(|| format!("Approved {}. Now: ", count(self.approved.len(), "answer")));
        format!("{}{}.", done.unwrap_or_default(), tally(self.answers.iter().map(|row| row.state)))
    }
}

impl fmt::Display for Standing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for row in self.answers.iter().filter(|row| {
            !matches!(row.state, State::Approved | State::Filled)
                && self.out.is_none()
                && self.approved.is_empty()
        }) {
            writeln!(
                f,
                "{:8}  {}. {}",
                format!("{:?}", row.state).to_lowercase(),
                row.id,
                excerpt(&row.question, 90)
            )?;
        }
        writeln!(f, "{}", self.headline())?;
        self.out.iter().try_for_each(|written| write!(f, "\n{written}"))
    }
}

impl fmt::Display for Written {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let WriteBack { written, drafts, shortened, blank, attach, .. } = &self.plan;
        let drafts = (!drafts.is_empty()).then(|| format!(" and {}", count(drafts.len(), "marked draft")));
        writeln!(
            f,
            "Wrote {}{} to {}.",
            count(written.len(), "answer"),
            drafts.unwrap_or_default(),
            self.file
        )?;
        if !shortened.is_empty() {
            writeln!(
                f,
                "Only the choice, since the form has no room for the rest: {}",
                short_list(shortened, 40)
            )?;
        }
        attach.iter().try_for_each(|file| writeln!(f, "Attach: {file}"))?;
        let mut by_cause = BTreeMap::<_, Vec<_>>::new();
        blank.iter().for_each(|it| by_cause.entry(it.why).or_default().push(&it.id));
        by_cause.iter().try_for_each(|(why, ids)| writeln!(f, "Still blank ({why}): {}", short_list(ids, 40)))
    }
}
