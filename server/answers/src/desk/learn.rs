//! Learning from files and folders.

use std::{
    collections::BTreeSet,
    fmt, fs,
    path::{Path, PathBuf},
    sync::atomic::{AtomicBool, Ordering},
};

use anyhow::{Context as _, ensure};
use precedent_base::{
    Date,
    words::{count, list, short_list},
};
use precedent_documents::{Format, csv_record};
use precedent_memory::Meaning;
use precedent_models::Local;
use precedent_project::resolved;
use serde::Serialize;

use super::{Desk, files, review::COPY_MARK};
use crate::{Changes, DateOrder, EVIDENCE_KINDS, Knowledge, Paper, REVIEW_SUFFIX, Source};

const NO_MODELS: &str = "evidence is found by its words alone. To find it by meaning too, \
                         `precedent answers models` downloads two small models (182 MB) that run on this machine";
const MOST_FILES: usize = 2000;
const PICTURES: [&str; 7] = ["jpg", "jpeg", "png", "tif", "tiff", "heic", "webp"];
const BUILD_FOLDERS: [&str; 3] = ["node_modules", "target", "__pycache__"];

#[derive(Serialize)]
pub struct Learnt {
    sources: Vec<Told>,
    #[serde(flatten)]
    changes: Changes,
    /// The documents that were found as files, and that no inventory lists.
    proposed: Vec<Paper>,
    /// Those that have expired, or soon will.
    expiring: Vec<String>,
    notes: Vec<String>,
    #[serde(skip)]
    today: Date,
}

#[derive(Serialize)]
struct Told {
    path: String,
    statements: usize,
    documents: usize,
    answers: usize,
}

impl Desk {
    /// A file that is named must be readable, or nothing is learnt. One in a folder is passed over with a note.
    pub fn learn(
        &self,
        paths: &[PathBuf],
        order: Option<DateOrder>,
        cancelled: &AtomicBool,
        progress: &dyn Fn(&str),
    ) -> anyhow::Result<Learnt> {
        let knowledge = self.knowledge()?;
        let (mut files, mut gone, mut notes) = (Vec::new(), Vec::new(), Vec::new());
        for path in paths {
            let is_under = |file: &&str| self.root.path().join(file).starts_with(resolved(path));
            let vanished = knowledge
                .files()
                .into_iter()
                .filter(is_under)
                .filter(|it| !self.root.path().join(it).exists());
            let before = gone.len();
            gone.extend(vanished.map(str::to_owned));
            if path.is_dir() {
                let found = walk(path, &mut notes)
                    .with_context(|| format!("cannot learn from {}", path.display()))?;
                files.extend(found.into_iter().map(|file| (file, false)));
            } else if gone.len() == before {
                files.push((path.clone(), true));
            }
        }
        let (mut sources, mut seen) = (Vec::new(), BTreeSet::new());
        for (number, (file, is_named)) in (1..).zip(&files) {
            ensure!(!cancelled.load(Ordering::Relaxed), "it was cancelled, and nothing was learnt");
            let name = self.name_of(file);
            progress(&format!("Reading {name} ({number} of {})", files.len()));
            match seen.insert(name.clone()).then(|| source(file, &name, order)) {
                Some(Ok(source)) => sources.push(source),
                Some(Err(cause)) if *is_named => {
                    return Err(cause.context(format!("cannot learn from {name}")));
                }
                Some(Err(cause)) => notes.push(format!("{name} was passed over: {cause:#}")),
                None => {}
            }
        }
        ensure!(
            !sources.is_empty() || !gone.is_empty(),
            "there is no file there to learn from. {}",
            notes.join(". ")
        );
        let changes = crate::learn(&self.memory, &sources, &gone, self.today)?;
        notes
            .extend(sources.iter().flat_map(|it| it.notes.iter().map(|note| format!("{}: {note}", it.name))));
        notes.extend(gone.iter().map(|name| format!("{name} is gone, so what it said no longer holds")));
        notes.extend(self.embed(cancelled, progress));
        let papers: Vec<_> =
            Knowledge::documents(&self.memory, self.today)?.into_iter().map(|it| it.paper).collect();
        let is_ending = |it: &&Paper| it.expires_soon(self.today) || (it.is_held && !it.is_valid(self.today));
        Ok(Learnt {
            expiring: papers.iter().filter(is_ending).map(|paper| paper.standing(self.today)).collect(),
            proposed: papers
                .into_iter()
                .filter(|paper| paper.is_proposed && seen.contains(&paper.file))
                .collect(),
            sources: sources.iter().map(Told::of).collect(),
            changes,
            notes,
            today: self.today,
        })
    }

    /// Embeds what is new, and gives a note if that could not be done. What is left over is done by the next `fill`.
    fn embed(&self, cancelled: &AtomicBool, progress: &dyn Fn(&str)) -> Option<String> {
        let Some(models) = Local::installed_in(&self.models) else { return Some(NO_MODELS.to_owned()) };
        let goes_on = |done, total| {
            progress(&format!("Embedding passage {} of {total}", done + 1));
            !cancelled.load(Ordering::Relaxed)
        };
        Meaning::complete(&self.memory, &models, &EVIDENCE_KINDS, &goes_on)
            .err()
            .map(|cause| cause.to_string())
    }
}

fn is_picture(file: &Path) -> bool {
    file.extension().is_some_and(|extension| PICTURES.iter().any(|it| extension.eq_ignore_ascii_case(it)))
}

fn source(file: &Path, name: &str, order: Option<DateOrder>) -> anyhow::Result<Source> {
    ensure!(
        !name.ends_with(REVIEW_SUFFIX),
        "it is a review file. Approve its answers with `precedent answers review`"
    );
    if is_picture(file) {
        return Ok(file.metadata().map(|_| Source::unread(name))?);
    }
    Ok(Source::read(name, &files::read(file)?.0, order)?)
}

/// Ignore files are not obeyed, since certificates are just what people keep out of git.
fn walk(folder: &Path, notes: &mut Vec<String>) -> anyhow::Result<Vec<PathBuf>> {
    let (mut folders, mut files, mut others) = (vec![folder.to_owned()], Vec::new(), Vec::new());
    let mut entries = 0;
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder)?.flatten() {
            let (name, path) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
            let is_ours = name.ends_with(REVIEW_SUFFIX) || name.contains(COPY_MARK);
            if is_ours || name.starts_with(['.', '~']) || BUILD_FOLDERS.contains(&&*name) {
                continue;
            }
            entries += 1;
            ensure!(
                entries <= MOST_FILES,
                "it holds more than {MOST_FILES} files and folders. Name a smaller one"
            );
            match entry.file_type()? {
                kind if kind.is_dir() => folders.push(path),
                kind if kind.is_file() && (Format::of(&path).is_some() || is_picture(&path)) => {
                    files.push(path)
                }
                _ => others.push(name),
            }
        }
    }
    others.sort();
    notes.extend(
        (!others.is_empty())
            .then(|| format!("links and files of other kinds were passed over: {}", short_list(&others, 5))),
    );
    files.sort();
    Ok(files)
}

impl Told {
    fn of(source: &Source) -> Self {
        let (statements, answers) = (source.statement_count(), source.answer_count());
        Self { path: source.name.clone(), statements, documents: source.papers.len(), answers }
    }
}

impl Learnt {
    /// Saves the proposed inventory as a table that can be corrected and learnt in turn.
    pub fn save_inventory(&self, file: &Path) -> anyhow::Result<()> {
        let row = |paper: &Paper| {
            let expires = paper.expires.map(|day| day.to_string()).unwrap_or_default();
            csv_record(&[
                &paper.name,
                if paper.doubt.is_empty() { "yes" } else { "unsure" },
                &expires,
                &paper.file,
                &paper.doubt,
            ])
        };
        let rows: String = self.proposed.iter().map(row).collect();
        files::save(
            file,
            format!("\u{feff}{}{rows}", csv_record(&["Document", "Held", "Expires", "File", "Notes"]))
                .as_bytes(),
        )
    }

    pub fn headline(&self) -> String {
        let Changes { added, changed, removed } = self.changes;
        format!(
            "Learnt from {}: {added} new, {changed} changed, {removed} no longer stated.",
            count(self.sources.len(), "file")
        )
    }
}

impl fmt::Display for Learnt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Told { path, statements, documents, answers } in &self.sources {
            let counts = [(*statements, "statement"), (*documents, "document"), (*answers, "earlier answer")];
            let counts: Vec<_> =
                counts.iter().filter(|it| it.0 > 0).map(|(number, noun)| count(*number, noun)).collect();
            writeln!(f, "{path}: {}", if counts.is_empty() { "nothing".to_owned() } else { list(&counts) })?;
        }
        if !self.proposed.is_empty() {
            writeln!(f, "\nProposed inventory, now counted as on file:")?;
            for paper in &self.proposed {
                let unread = if paper.is_unread { ", contents unread" } else { "" };
                writeln!(f, "  {} ({}{unread})", paper.standing(self.today), paper.file)?;
            }
        }
        writeln!(f, "\n{}", self.headline())?;
        self.expiring.iter().try_for_each(|sentence| writeln!(f, "warning: {sentence}"))?;
        self.notes.iter().try_for_each(|note| writeln!(f, "note: {note}"))
    }
}
