//! From a run, a trace or a test report to what is remembered of it.

mod capture;
mod files;
mod record;
mod reports;
mod run;

use precedent_base::RelPath;
use precedent_project::{Root, Unreadable, read_text};
use precedent_syntax::Document;

pub use self::{
    capture::Captured,
    files::is_taught,
    record::Verdict,
    reports::Reports,
    run::{Plan, Program, RunRequest, RunSettings},
};
use crate::{Logbook, Policy, notebook};

/// The place where a student works: their files, their history and their course's settings.
pub struct Study<'s> {
    pub root: &'s Root,
    pub logbook: &'s Logbook<'s>,
    pub run: &'s RunSettings,
    pub policy_of: &'s dyn Fn(&RelPath) -> Policy,
    /// A file with its unsaved edits.
    pub as_shown: &'s dyn Fn(&RelPath) -> Option<Document>,
}

impl Study<'_> {
    fn read(&self, path: &RelPath) -> Result<Document, Unreadable> {
        notebook::document_of(path, &read_text(&self.root.absolute(path))?.text)
    }
}
