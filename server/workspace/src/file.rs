//! A file as features see it: an editor's buffer, or the text on disk.

use precedent_base::{RelPath, Span};
use precedent_project::{Unreadable, size_limit};
use precedent_syntax::Document;
use precedent_tutor::notebook;

#[derive(Clone, Debug)]
pub struct File {
    /// For an untitled buffer, a name that no file has.
    pub path: RelPath,
    pub document: Document,
    /// The text that the last edit left. `None` from opening or saving until the next edit.
    pub typing_at: Option<Span>,
    /// The buffer has no file, so nothing may be remembered of it.
    pub is_untitled: bool,
}

impl File {
    pub fn new(path: RelPath, document: Document) -> Self {
        Self { path, document, typing_at: None, is_untitled: false }
    }

    pub(crate) fn of_text(path: &RelPath, text: &str) -> Result<Self, Unreadable> {
        Ok(Self::new(path.clone(), notebook::document_of(path, text)?))
    }

    /// Buffers have the same limit as files on disk.
    pub(crate) fn unreadable(&self) -> Option<Unreadable> {
        let limit = size_limit(self.path.extension());
        (self.document.text().len() > limit).then_some(Unreadable::TooLarge(limit))
    }
}
