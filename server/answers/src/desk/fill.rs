//! Filling a form: every question through the pipeline, a model for what is left open, and the review file.

use std::{
    fmt,
    path::{Path, PathBuf},
    sync::atomic::{AtomicBool, Ordering},
};

use anyhow::{Context as _, bail, ensure};
use precedent_base::{text::excerpt, words::count};
use precedent_llm::{Client, ClientFor, Failure, NoLlm};
use precedent_memory::Meaning;
use precedent_models::Local;
use precedent_project::{MAX_FILE_BYTES, read_text, resolved};
use serde::Serialize;

use super::{Desk, Written, embeddings::Remote, files};
use crate::{
    Answer, EVIDENCE_KINDS, Form, Knowledge, Layout, REVIEW_SUFFIX, Recalled, Review, Status, Summary,
};

const CANCELLED: &str = "it was cancelled, and nothing was written";
const PROGRESS_STEP: usize = 5;

/// A form that is about to be filled.
pub struct Filling {
    desk: Desk,
    form: PathBuf,
    layout: Layout,
    knowledge: Knowledge,
    client: Option<Client>,
    notes: Vec<String>,
}

pub enum Step<'a> {
    Embedding {
        done: usize,
        total: usize,
    },
    LookingUp {
        done: usize,
        total: usize,
    },
    /// Comes before any drafting.
    Summary(&'a Summary),
    Drafting {
        done: usize,
        total: usize,
        message: &'a str,
    },
}

#[derive(Serialize)]
pub struct Filled {
    pub review_file: String,
    pub summary: Summary,
    answers: Vec<Answer>,
    notes: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub out: Option<Written>,
    #[serde(skip)]
    pub review_path: PathBuf,
}

impl Desk {
    /// With no `client_for`, nothing is drafted.
    pub fn start_filling(
        self,
        form: &Path,
        layout: Layout,
        client_for: Option<ClientFor<'_>>,
    ) -> anyhow::Result<Filling> {
        let (desk, form) = (self, resolved(form));
        let knowledge = desk.knowledge()?;
        let quoted =
            knowledge.files().into_iter().map(|file| desk.root.path().join(file)).chain([form.clone()]);
        let paths: Vec<_> = quoted.filter_map(|file| desk.root.relative(&file)).collect();
        let (client, notes) = match client_for.map(|client_for| client_for(&paths)) {
            Some(Ok(client)) => (Some(client), Vec::new()),
            None | Some(Err(NoLlm::NotSetUp)) => (None, Vec::new()),
            Some(Err(cause)) => (None, vec![format!("nothing was drafted: {}", cause.cause())]),
        };
        Ok(Filling { desk, form, layout, knowledge, client, notes })
    }
}

impl Filling {
    /// The review file, and how that names the form. A form from elsewhere is reviewed in the workspace,
    /// whose memory the approvals belong in.
    pub fn review_file(&self) -> anyhow::Result<(PathBuf, String)> {
        let name = |part: Option<&std::ffi::OsStr>| part.unwrap_or_default().to_string_lossy().into_owned();
        let (folder, form) =
            match self.form.parent().filter(|_| self.desk.root.relative(&self.form).is_some()) {
                Some(folder) => (folder, name(self.form.file_name())),
                None => (self.desk.root.path(), self.form.display().to_string()),
            };
        for stem in [self.form.file_stem(), self.form.file_name()] {
            let file = folder.join(name(stem) + REVIEW_SUFFIX);
            if !file.exists() || saved_review(&file).is_some_and(|review| review.form == form) {
                return Ok((file, form));
            }
        }
        bail!(
            "{}{REVIEW_SUFFIX} is in the way, and is no review of this form. Move it first",
            name(self.form.file_name())
        )
    }

    pub fn run(mut self, cancelled: &AtomicBool, progress: &dyn Fn(Step<'_>)) -> anyhow::Result<Filled> {
        let name = self.desk.name_of(&self.form);
        let read = || {
            ensure!(!name.ends_with(REVIEW_SUFFIX), "it is a review file. Name the form itself");
            let (document, _) = files::read(&self.form)?;
            ensure!(
                document.format != precedent_documents::Format::Mail,
                "save the form that is attached to it, and name that"
            );
            Ok((Form::of(&document, &self.layout)?, document.malformed))
        };
        let (form, malformed) = read().with_context(|| format!("cannot fill {name}"))?;
        self.notes.extend(malformed.map(|malformed| format!("{name}: {malformed}")));
        let (review_path, form_name) = self.review_file()?;
        self.earlier_review(&review_path, &form)?;
        let models = Local::installed_in(&self.desk.models);
        let (mut answers, evidence) =
            match self.look_up(&form, &form_name, models.as_ref(), cancelled, progress) {
                Err(cause @ precedent_memory::Error::Model(_)) => {
                    self.notes.push(format!("evidence was found by its words alone: {cause}"));
                    self.look_up(&form, &form_name, None, cancelled, progress)?
                }
                found => found?,
            };
        drop(models);
        ensure!(!cancelled.load(Ordering::Relaxed), CANCELLED);
        progress(Step::Summary(&Summary::of(&form, &answers, &self.knowledge)));
        self.draft(&form, &mut answers, evidence, cancelled, progress);
        ensure!(!cancelled.load(Ordering::Relaxed), CANCELLED);

        let summary = Summary::of(&form, &answers, &self.knowledge);
        let (pairs, earlier) =
            (Vec::from_iter(form.questions.iter().zip(&answers)), self.earlier_review(&review_path, &form)?);
        let text =
            Review::write((&form_name, &self.layout), &summary, &pairs, &self.knowledge, earlier.as_ref());
        ensure!(
            text.len() <= MAX_FILE_BYTES,
            "the review file would pass {} MiB. Choose sheets with --sheet",
            MAX_FILE_BYTES >> 20
        );
        files::save(&review_path, text.as_bytes())?;
        if let Some(permit) = self.desk.permit_for(&self.form) {
            precedent_project::edit::create_private(&permit).ok();
        }
        let cited = answers.iter().flat_map(|answer| &answer.evidence).filter(|it| it.cited).map(|it| &it.id);
        let cited = Vec::from_iter(std::collections::BTreeSet::from_iter(cited));
        if !cited.is_empty() {
            self.desk
                .memory
                .write(|db| precedent_memory::log::recalled(db, &format!("answers to {name}"), &cited))?;
        }
        let review_file = self.desk.name_of(&review_path);
        Ok(Filled { review_file, summary, answers, notes: self.notes, out: None, review_path })
    }

    /// Stops short if it is cancelled.
    fn look_up(
        &self,
        form: &Form,
        form_name: &str,
        models: Option<&Local>,
        cancelled: &AtomicBool,
        progress: &dyn Fn(Step<'_>),
    ) -> precedent_memory::Result<(Vec<Answer>, Vec<Recalled>)> {
        let (memory, goes_on) = (&self.desk.memory, || !cancelled.load(Ordering::Relaxed));
        let embedding = |done, total| {
            progress(Step::Embedding { done, total });
            goes_on()
        };
        let meaning = models
            .map(|models| Meaning::complete(memory, models, &EVIDENCE_KINDS, &embedding))
            .transpose()?;
        let answer = |(done, question)| {
            if done % PROGRESS_STEP == 0 {
                progress(Step::LookingUp { done, total: form.questions.len() });
            }
            let recalled = self.knowledge.recall(memory, question, meaning.as_ref())?;
            Ok((self.knowledge.answer(question, form_name, &recalled), recalled))
        };
        form.questions.iter().enumerate().take_while(|_| goes_on()).map(answer).collect()
    }

    /// The file that is about to be replaced. It is refused if something typed there would be lost with it.
    fn earlier_review(&self, file: &Path, form: &Form) -> anyhow::Result<Option<Review>> {
        let Ok(saved) = read_text(file) else { return Ok(None) };
        let Some(review) = Review::parse(&saved.text) else { return Ok(None) };
        let name = self.desk.name_of(file);
        if let Some(malformed) = saved.malformed {
            bail!("{name} cannot be written again, because {malformed}");
        }
        if let Some(line) = review.damaged_line(&saved.text) {
            bail!(
                "{name}:{line}: this question's heading or quoted status is damaged, so filling again would lose its answer. \
                 Mend it, or move the file away"
            );
        }
        let edits = review.unremembered_edits(&Vec::from_iter(&form.questions), &self.knowledge);
        if let Some((item, _)) = edits.iter().find(|(item, home)| home.is_none() && !item.answer.is_empty()) {
            bail!(
                "the form does not ask question {} as {name} has it, so filling again would lose what was typed there. \
                 Approve or delete that answer, or move the file away",
                item.id
            );
        }
        Ok(Some(review))
    }

    /// A failed call leaves the evidence that was offered for review.
    fn draft(
        &mut self,
        form: &Form,
        answers: &mut [Answer],
        evidence: Vec<Recalled>,
        cancelled: &AtomicBool,
        progress: &dyn Fn(Step<'_>),
    ) {
        let all = form.questions.iter().zip(answers).zip(evidence);
        let mut open: Vec<_> = all.filter(|((_, answer), _)| answer.is_open).collect();
        let Some(client) = self.client.as_ref().filter(|_| !open.is_empty() && !self.knowledge.is_empty())
        else {
            return;
        };
        if let Some(remote) =
            Remote::of(client, cancelled).filter(|_| Local::installed_in(&self.desk.models).is_none())
        {
            let memory = &self.desk.memory;
            let refined =
                Meaning::complete(memory, &remote, &EVIDENCE_KINDS, &|_, _| true).and_then(|meaning| {
                    open.iter_mut().try_for_each(|((question, _), recalled)| {
                        self.knowledge
                            .recall(memory, question, Some(&meaning))
                            .map(|better| *recalled = better)
                    })
                });
            if let Err(failure) = refined {
                self.notes.push(format!(
                    "evidence was found by its words alone, since embeddings failed: {failure}"
                ));
            }
        }
        let (total, mut rejected) = (open.len(), Vec::new());
        for (done, ((question, answer), recalled)) in open.into_iter().enumerate() {
            let Some(mut drafting) = self.knowledge.drafting(question, &recalled) else { continue };
            match client.complete(&mut drafting, cancelled, &|message| {
                progress(Step::Drafting { done, total, message })
            }) {
                Ok(completion) => {
                    *answer = self.knowledge.drafted(&drafting, completion.answer, &completion.model)
                }
                Err(Failure::Rejected(_)) => rejected.push(question.id.clone()),
                // The next question would fare no better.
                Err(failure) => {
                    self.notes.push(format!(
                        "drafting stopped at question {}: {failure}. {}",
                        question.id,
                        failure.advice()
                    ));
                    break;
                }
            }
        }
        let ids = precedent_base::words::short_list(&rejected, 10);
        self.notes.extend(
            (!rejected.is_empty()).then(|| format!("the model gave no usable reply to question {ids}")),
        );
    }
}

fn saved_review(file: &Path) -> Option<Review> {
    Review::parse(&read_text(file).ok()?.text)
}

impl Filled {
    pub fn headline(&self) -> String {
        let having = |status| self.answers.iter().filter(|answer| answer.status == status).count();
        let (filled, review, gaps) = (having(Status::Filled), having(Status::Review), having(Status::Gap));
        let notes: String = self.notes.iter().map(|note| format!("\nnote: {note}")).collect();
        format!("{filled} filled, {review} to review, {}.{notes}", count(gaps, "gap"))
    }
}

/// Without the summary, which is shown before the work.
impl fmt::Display for Filled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.answers.iter().map(|answer| answer.id.len()).max().unwrap_or(0);
        for answer in self.answers.iter().filter(|_| !self.summary.is_memory_empty) {
            let (status, question) =
                (format!("{:?}", answer.status).to_lowercase(), excerpt(&answer.question, 90));
            let said = if answer.status == Status::Gap {
                format!("{} ({})", answer.answer, answer.reason)
            } else {
                answer.answer.clone()
            };
            writeln!(f, "{status:6}  {:width$}  {question}", answer.id)?;
            let lines = [excerpt(&said, 110)]
                .into_iter()
                .chain(answer.expiring.iter().map(|it| format!("warning: {it}")));
            lines.into_iter().try_for_each(|line| writeln!(f, "{:6}  {:width$}    {line}", "", ""))?;
        }
        writeln!(f, "\n{}\nReview them in {}.", self.headline(), self.review_file)?;
        self.out.iter().try_for_each(|written| write!(f, "\n{written}"))
    }
}
