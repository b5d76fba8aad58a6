//! The part of a scan that reads TODO comments, Markdown tasks and the folders of notes.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
    time::SystemTime,
};

use precedent_base::{Date, Location, Malformed, Note, RelPath, short_id};
use precedent_memory::Memory;
use precedent_project::{Listing, Repository, Root, Stamp, read_text};
use precedent_syntax::{Document, Language};
use rayon::prelude::*;

use crate::{Claim, Ledger, Occasion, Reading, Source, UserSettings, Uses, markers};

const MOST_NOTES_ENTRIES: usize = 20_000;
/// With fewer files than this, reading them all costs less than a cache.
const FEWEST_FILES_TO_CACHE: usize = 500;
const SOUGHT_BYTES: usize = 40;

/// What earlier scans read, so that only changed files are read again.
#[derive(Default)]
pub struct Sweep {
    markers: BTreeMap<RelPath, (Stamp, Option<Vec<Claim>>)>,
    notes: BTreeMap<RelPath, (Written, Result<Reading, String>)>,
    /// The notes that were read with a character missing.
    malformed: BTreeMap<RelPath, Malformed>,
    /// Some notes have been read and not yet stored.
    has_unheard_notes: bool,
}

type Written = (u64, Option<SystemTime>);

/// What a scan takes from the workspace for this.
pub struct Errand {
    pub identity: Identity,
    pub user: UserSettings,
    /// Holds digests of what need not be read again, for the next process.
    pub cache_folder: PathBuf,
    /// Whether a file with this text is vendored or generated, so that its comments are other people's.
    pub is_third_party: fn(&RelPath, &str) -> bool,
}

#[derive(Default)]
pub struct Swept {
    pub uses: Uses,
    pub notes: Vec<Note>,
    /// What the memory would hold, if it had been written.
    pub unsaved: Option<Ledger>,
    /// The folders of notes, which may be ignored and so unlisted.
    pub folders: Vec<PathBuf>,
}

/// What a sweep has read and not yet remembered.
pub struct Read {
    ledger: Ledger,
    notes: BTreeMap<RelPath, Written>,
    swept: Swept,
}

/// The user's name. Git is asked once.
#[derive(Clone, Default)]
pub struct Identity(Arc<OnceLock<Option<String>>>);

impl Identity {
    pub fn name<'n>(&'n self, root: &Root, settings: &'n UserSettings) -> Option<&'n str> {
        settings.me.as_deref().or_else(|| self.0.get_or_init(|| Repository::user_name(root)).as_deref())
    }
}

impl Errand {
    /// The user's name. The first call may wait for git.
    pub fn me(&self, root: &Root) -> Option<&str> {
        self.identity.name(root, &self.user)
    }

    /// An empty one if the memory cannot be read, which writing to it will report.
    pub fn ledger(&self, root: &Root, memory: &Memory) -> Ledger {
        Ledger::load(memory, self.me(root)).unwrap_or_else(|_| Ledger::of_user(self.me(root)))
    }

    fn heard_file(&self) -> PathBuf {
        self.cache_folder.join("notes-heard")
    }
}

impl Sweep {
    /// Needs neither the memory nor the contracts, so it can run beside their scan.
    pub fn read(
        &mut self,
        errand: &Errand,
        (root, listing): (&Root, &Listing),
        (notes_folders, mut reads_todos): (&[RelPath], impl FnMut(&RelPath) -> bool),
        ledger: Ledger,
        today: Date,
    ) -> Read {
        let (me, mut swept) = (errand.me(root), Swept::default());
        let notes = list_notes(root, notes_folders, &mut swept);
        if self.notes.is_empty()
            && !notes.is_empty()
            && fs::read_to_string(errand.heard_file()).is_ok_and(|it| it == digest_of(&notes, &ledger, me))
        {
            self.has_unheard_notes = false;
        } else {
            self.read_notes(root, &notes, &ledger, today, &mut swept);
        }

        let files: Vec<_> =
            listing.files.iter().filter(|(path, _)| markers::reads(path) && reads_todos(path)).collect();
        self.read_markers(root, &files, &ledger, today, errand);
        for (path, (_, claims)) in &self.markers {
            let garbled =
                claims.iter().flatten().find(|claim| Malformed::first_in(&claim.event.quote).is_some());
            let line = garbled.and_then(|claim| claim.event.line);
            swept.notes.extend(line.map(|line| Note::malformed(path, Malformed { line })));
        }
        Read { ledger, notes, swept }
    }

    /// Trouble becomes a note, since the other features must keep working. The comments of a commit that is only
    /// visited are shown, and not remembered.
    pub fn remember(
        &mut self,
        errand: &Errand,
        Read { mut ledger, notes, swept }: Read,
        (root, listing): (&Root, &Listing),
        (memory, today): (&Memory, Date),
        (uses, is_visit): (Uses, bool),
    ) -> Swept {
        let (me, mut swept) = (errand.me(root), Swept { uses, ..swept });
        let readings =
            self.notes.values().filter(|_| self.has_unheard_notes).filter_map(|(_, it)| it.as_ref().ok());
        let readings: Vec<_> = readings.collect();
        let claims: Vec<_> = self.markers.values().flat_map(|(_, claims)| claims.iter().flatten()).collect();
        let was_read = |path: &RelPath| {
            self.markers
                .get(path)
                .map_or_else(|| !root.absolute(path).exists(), |(_, claims)| claims.is_some())
        };
        let was_deleted =
            |path: &RelPath, quote: &str| was_read(path) && !is_on_another_branch(root, listing, path, quote);
        let learn = |ledger: &mut Ledger| {
            ledger.track(&claims, was_deleted, today);
            ledger.hear(&readings, true);
            ledger.join(&swept.uses);
        };
        let keep =
            |ledger: &mut Ledger| if is_visit { _ = ledger.hear(&readings, true) } else { learn(ledger) };
        match Ledger::update(memory, me, today, keep) {
            Ok((mut after, ())) => {
                if std::mem::take(&mut self.has_unheard_notes) && swept.notes.is_empty() {
                    write_cache(&errand.heard_file(), &digest_of(&notes, &after, me));
                }
                if is_visit {
                    after.track(&claims, |_, _| false, today);
                    swept.unsaved = Some(after);
                }
            }
            Err(_) if self.notes.is_empty() && claims.is_empty() => {}
            Err(cause) => {
                learn(&mut ledger);
                swept.unsaved = Some(ledger);
                swept.notes.push(Note::general(format!("promises are not being remembered: {cause}")));
            }
        }
        swept
    }

    fn read_markers(
        &mut self,
        root: &Root,
        files: &[(&RelPath, &Stamp)],
        ledger: &Ledger,
        today: Date,
        errand: &Errand,
    ) {
        let digest = |path: &RelPath, stamp: &Stamp| {
            short_id(&[env!("CARGO_PKG_VERSION"), path.as_str(), &format!("{stamp:?}")], 16)
        };
        let cache_file = errand.cache_folder.join("without-todos");
        let uses_cache = self.markers.is_empty() && files.len() >= FEWEST_FILES_TO_CACHE;
        let cached =
            if uses_cache { fs::read_to_string(&cache_file).unwrap_or_default() } else { String::new() };
        let without: BTreeSet<_> = cached.lines().collect();
        let read = |&(path, stamp): &(&RelPath, &Stamp)| {
            let claims = match self.markers.get(path) {
                Some((known, claims)) if known == stamp => claims.clone(),
                _ if uses_cache && without.contains(&*digest(path, stamp)) => Some(Vec::new()),
                _ => read_text(&root.absolute(path)).ok().filter(|file| !has_conflict(&file.text)).map(
                    |file| match markers::may_be_in(path, &file.text)
                        && !(errand.is_third_party)(path, &file.text)
                    {
                        true => ledger.markers(path, &Document::new(Language::of(path), &file.text), today),
                        false => Vec::new(),
                    },
                ),
            };
            (path.clone(), (*stamp, claims))
        };
        self.markers = files.par_iter().map(read).collect();
        let empty = self
            .markers
            .iter()
            .filter(|(_, (_, claims))| uses_cache && claims.as_ref().is_some_and(Vec::is_empty));
        let text: String = empty.map(|(path, (stamp, _))| digest(path, stamp) + "\n").collect();
        if text != cached {
            write_cache(&cache_file, &text);
        }
    }

    fn read_notes(
        &mut self,
        root: &Root,
        files: &BTreeMap<RelPath, Written>,
        ledger: &Ledger,
        today: Date,
        swept: &mut Swept,
    ) {
        self.notes.retain(|path, (written, _)| files.get(path) == Some(written));
        self.malformed.retain(|path, _| self.notes.contains_key(path));
        let read = |(path, written): (&RelPath, &Written)| {
            let decoded = read_text(&root.absolute(path)).map_err(|cause| cause.to_string());
            let malformed = decoded.as_ref().ok().and_then(|decoded| decoded.malformed);
            let occasion = Occasion::new(Source::File(path.clone()), today);
            let reading =
                decoded.and_then(|it| ledger.read(&it.text, occasion).map_err(|cause| cause.to_string()));
            (path.clone(), (*written, reading), malformed)
        };
        let fresh: Vec<_> =
            files.par_iter().filter(|(path, _)| !self.notes.contains_key(*path)).map(read).collect();
        self.has_unheard_notes |= !fresh.is_empty();
        for (path, read, malformed) in fresh {
            self.malformed.extend(malformed.map(|malformed| (path.clone(), malformed)));
            self.notes.insert(path, read);
        }
        swept.notes.extend(self.malformed.iter().map(|(path, malformed)| Note::malformed(path, *malformed)));
        swept.notes.extend(self.notes.iter().filter_map(|(path, (_, reading))| {
            let location = Some(Location { path: path.clone(), ..Location::default() });
            Some(Note {
                location,
                message: format!("these notes were not read: {}", reading.as_ref().err()?),
            })
        }));
    }
}

pub fn is_notes_file(path: &RelPath) -> bool {
    ["md", "markdown", "txt", "vtt", "srt"].contains(&&*path.extension().to_lowercase())
}

/// Notes are often kept out of git, so these folders are walked whatever the ignore files say.
fn list_notes(root: &Root, named: &[RelPath], swept: &mut Swept) -> BTreeMap<RelPath, Written> {
    let is_inside = |folder: &&RelPath| root.relative(&root.absolute(folder)).is_some();
    let (mut folders, mut files, mut entries) =
        (Vec::from_iter(named.iter().filter(is_inside).cloned()), BTreeMap::new(), 0);
    while let Some(folder) = folders.pop().filter(|_| entries < MOST_NOTES_ENTRIES) {
        swept.folders.push(root.absolute(&folder));
        for entry in fs::read_dir(root.absolute(&folder)).into_iter().flatten().flatten() {
            let (Some(path), Ok(metadata)) =
                (entry.file_name().to_str().map(|name| folder.join(name)), entry.metadata())
            else {
                continue;
            };
            entries += 1;
            if metadata.is_dir() && !Listing::skips(&RelPath::new(path.name()).join("file")) {
                folders.push(path);
            } else if metadata.is_file()
                && metadata.len() > 0
                && is_notes_file(&path)
                && !path.name().starts_with('.')
            {
                files.insert(path, (metadata.len(), metadata.modified().ok()));
            }
        }
    }
    swept.folders.retain(|folder| folder.is_dir());
    let note = || {
        Note::general(format!(
            "only the first {MOST_NOTES_ENTRIES} files of the notes' folders were looked at"
        ))
    };
    swept.notes.extend((entries >= MOST_NOTES_ENTRIES).then(note));
    files
}

/// Changes when hearing the notes again could give something new.
fn digest_of(notes: &BTreeMap<RelPath, Written>, ledger: &Ledger, me: Option<&str>) -> String {
    let ids: BTreeSet<_> = ledger.promises().map(|promise| &promise.id).collect();
    short_id(&[env!("CARGO_PKG_VERSION"), &format!("{notes:?} {ids:?} {me:?}")], 32)
}

/// A file in which git has stopped at a conflict holds both sides' comments, and the user has chosen neither.
fn has_conflict(text: &str) -> bool {
    text.contains("\n>>>>>>> ") && text.lines().any(|line| line.starts_with("<<<<<<< "))
}

/// Failing costs only time.
fn write_cache(file: &Path, text: &str) {
    precedent_project::edit::create_private(file).and_then(|()| fs::write(file, text)).ok();
}

/// Looks for the start alone, since a quote may join several lines.
fn is_on_another_branch(root: &Root, listing: &Listing, path: &RelPath, quote: &str) -> bool {
    let start = &quote[..quote.floor_char_boundary(SOUGHT_BYTES)];
    let mut holders = Repository::all(root, listing).into_iter();
    holders
        .rfind(|it| path.inside(it.folder.as_str()).is_some())
        .is_some_and(|it| it.is_on_another_branch(path, start))
}
