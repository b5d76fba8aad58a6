//! What every feature may look at: the root, settings, memory, date, files and buffers.

use std::{cell::RefCell, cmp::Reverse, collections::BTreeMap, fs, path::PathBuf, sync::Arc};

use precedent_base::{Date, Location, RelPath};
use precedent_memory::Memory;
use precedent_project::{Home, Listing, Root, Unreadable, read_text};
use precedent_syntax::Document;
use precedent_tutor::notebook;

use crate::{File, ProjectSettings, UserSettings, settings_files::ProjectFiles};

pub struct Context {
    pub root: Root,
    pub home: Home,
    pub memory: Memory,
    /// Calendars and interests, which all workspaces share.
    pub personal: Memory,
    pub user: UserSettings,
    /// As of the last scan: empty before the first, and for a lone file.
    pub listing: Arc<Listing>,
    pub(crate) fixed_today: Option<Date>,
    pub(crate) project_files: RefCell<ProjectFiles>,
    pub(crate) buffers: BTreeMap<RelPath, File>,
    /// Closed files that findings point into, kept until the next scan.
    pub(crate) quoted: RefCell<BTreeMap<RelPath, Option<Document>>>,
}

impl Context {
    pub fn today(&self) -> Date {
        self.fixed_today.unwrap_or_else(|| jiff::ZonedDateTime::now().date())
    }

    /// Each `precedent.toml` that applies to a file, with its folder, outermost first. Needs no scan.
    pub(crate) fn project_settings(&self, path: &RelPath) -> Vec<(RelPath, Arc<ProjectSettings>)> {
        self.project_files.borrow_mut().along(&self.root, path)
    }

    /// The memory of every workspace, the most recently written first.
    pub(crate) fn memory_files(&self) -> Vec<PathBuf> {
        let name = self.memory.path().file_name().unwrap_or_default();
        let folders = fs::read_dir(self.home.memories()).into_iter().flatten().flatten();
        let mut files: Vec<_> =
            folders.map(|folder| folder.path().join(name)).filter(|file| file.exists()).collect();
        files.sort_by_cached_key(|file| Reverse(file.metadata().and_then(|it| it.modified()).ok()));
        files
    }

    pub fn buffer(&self, path: &RelPath) -> Option<&File> {
        self.buffers.get(path)
    }

    /// The file as it is on disk now.
    pub fn read(&self, path: &RelPath) -> Result<File, Unreadable> {
        let decoded = read_text(&self.root.absolute(path))?;
        File::of_text(path, &decoded.text)
    }

    /// The cell in which a place lies, if it is in a notebook.
    pub fn cell_at(&self, location: &Location) -> Option<notebook::Cell> {
        let path = Some(&location.path).filter(|path| notebook::is_notebook(path))?;
        self.with_document(path, |script| notebook::cell_at(script, location.range.start.line))?
    }

    /// The text that the user would see: the buffer if there is one, else the file.
    pub fn with_document<T>(&self, path: &RelPath, look: impl FnOnce(&Document) -> T) -> Option<T> {
        if let Some(buffer) = self.buffers.get(path) {
            return Some(look(&buffer.document));
        }
        if !self.quoted.borrow().contains_key(path) {
            let document = self.read(path).ok().map(|file| file.document);
            self.quoted.borrow_mut().insert(path.clone(), document);
        }
        self.quoted.borrow().get(path)?.as_ref().map(look)
    }
}
