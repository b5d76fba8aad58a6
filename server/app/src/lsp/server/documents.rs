//! Keeping each buffer's text the same as the editor's.

use precedent_base::{LineIndex, Position, RelPath, Units};
use precedent_syntax::{Document, Language};
use precedent_workspace::File;
use tower_lsp_server::ls_types::{self as lsp, DidChangeTextDocumentParams, TextDocumentItem, Uri};

use super::state::{Folder, FolderId, Server};
use crate::lsp::{places::Open, uri};

impl Server {
    pub(crate) fn open(&mut self, item: TextDocumentItem) {
        // Other schemes are copies of files, such as the old side of a diff.
        if !uri::has_scheme(&item.uri, "file") && !uri::has_scheme(&item.uri, "untitled") {
            return;
        }
        if let Some((folder, path)) = self.buffer_mut(&item.uri) {
            folder.places.open.remove(&path);
            folder.workspace.close_buffer(&path);
        }
        let key = uri::key(&item.uri);
        let language =
            Language::of(&key.as_str().into()).or_else(|| Language::from_editor_id(&item.language_id));
        self.place(
            Open { uri: item.uri, key, version: item.version, cells: Vec::new() },
            Document::new(language, &item.text),
        );
    }

    pub(crate) fn change(&mut self, params: DidChangeTextDocumentParams) {
        let units = self.editor.abilities.units;
        let Some((folder, path)) = self.buffer_mut(&params.text_document.uri) else { return };
        let Some(file) = folder.workspace.context.buffer(&path) else { return };
        let text = changed_text(file.document.text(), file.document.lines(), params.content_changes, units);
        folder.workspace.edit_buffer(&path, &text);
        folder.places.open.entry(path).and_modify(|open| open.version = params.text_document.version);
        folder.is_stale = true;
    }

    pub(crate) fn saved(&mut self, uri: &Uri) {
        let Some((folder, path)) = self.buffer_mut(uri) else { return };
        folder.workspace.buffer_saved(&path);
        folder.is_stale = true;
        // Each of the editor's folders reads the others.
        self.folders.values_mut().for_each(|folder| folder.scans.request());
    }

    pub(crate) fn close(&mut self, uri: &Uri) {
        let Some((folder, path)) = self.buffer_mut(uri) else { return };
        folder.places.open.remove(&path);
        folder.workspace.close_buffer(&path);
        folder.is_stale = true;
        if self.jobs.is_empty() {
            self.remove_folders(|folder| folder.workspace.is_lone() && folder.places.open.is_empty());
        }
    }

    pub(crate) fn buffer(&self, uri: &Uri) -> Option<(FolderId, RelPath)> {
        let key = uri::key(uri);
        self.folders.iter().find_map(|(&id, folder)| {
            let is_it = |open: &Open| open.key == key || open.cells.iter().any(|cell| cell.key == key);
            folder.places.open.iter().find(|(_, open)| is_it(open)).map(|(path, _)| (id, path.clone()))
        })
    }

    /// Gives a buffer to the workspace that it belongs to.
    pub(crate) fn place(&mut self, open: Open, document: Document) {
        let on_disk = uri::file_path(&open.uri).and_then(|path| self.folder_for(&path));
        let Some(id) = on_disk.as_ref().map(|(id, _)| *id).or_else(|| self.default_folder()) else { return };
        let Some(folder) = self.folders.get_mut(&id) else { return };
        // A file that is open twice, once through a link, has two texts; the first stands for the file.
        let named = on_disk.map(|(_, path)| path).filter(|path| !folder.places.open.contains_key(path));
        let is_untitled = named.is_none();
        let path = named.unwrap_or_else(|| RelPath::new(&open.key.replace(['/', '\\'], ":")));
        if !is_untitled && folder.watches() && !folder.scans.is_watching() {
            folder.scans.request();
        }
        folder.places.open.insert(path.clone(), open);
        folder.workspace.open_buffer(File { is_untitled, ..File::new(path, document) });
        folder.is_stale = true;
    }

    pub(crate) fn take_buffers(&mut self) -> Vec<(Open, File)> {
        let mut buffers = Vec::new();
        for folder in self.folders.values_mut() {
            folder.is_stale = true;
            for (path, open) in std::mem::take(&mut folder.places.open) {
                buffers.extend(folder.workspace.close_buffer(&path).map(|file| (open, file)));
            }
        }
        buffers
    }

    pub(crate) fn buffer_mut(&mut self, uri: &Uri) -> Option<(&mut Folder, RelPath)> {
        let (id, path) = self.buffer(uri)?;
        Some((self.folders.get_mut(&id)?, path))
    }
}

/// `lines` are those of `text`.
pub(super) fn changed_text(
    text: &str,
    lines: &LineIndex,
    changes: Vec<lsp::TextDocumentContentChangeEvent>,
    units: Units,
) -> String {
    let mut text = text.to_owned();
    for (number, change) in changes.into_iter().enumerate() {
        let Some(range) = change.range else {
            text = change.text;
            continue;
        };
        let lines = if number == 0 { lines } else { &LineIndex::new(&text) };
        let (start, end) = (offset(&text, lines, range.start, units), offset(&text, lines, range.end, units));
        text.replace_range(start.min(end)..start.max(end), &change.text);
    }
    text
}

fn offset(text: &str, lines: &LineIndex, at: lsp::Position, units: Units) -> usize {
    let column = units.bytes(lines.line(text, at.line), at.character);
    lines.offset(text, Position { line: at.line, column }) as usize
}
