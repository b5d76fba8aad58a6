//! Notebook sync. A notebook is one buffer, the script of its code cells, and its places are converted to cells here.

use precedent_base::LineIndex;
use precedent_syntax::{Document, Language};
use precedent_workspace::tutor::notebook;
use tower_lsp_server::ls_types::{
    self as lsp, DidChangeNotebookDocumentParams, DidOpenNotebookDocumentParams, NotebookCell,
    NotebookCellKind, TextDocumentItem, Uri,
};

use super::{documents::changed_text, state::Server};
use crate::lsp::{
    places::{Cell, Open},
    uri,
};

fn cell(cell: NotebookCell, opened: &[TextDocumentItem]) -> Cell {
    let item = opened.iter().find(|item| item.uri == cell.document);
    Cell {
        key: uri::key(&cell.document),
        uri: cell.document,
        version: item.map_or(0, |item| item.version),
        text: item.map(|item| item.text.clone()).unwrap_or_default(),
        is_python: cell.kind == NotebookCellKind::CODE
            && item.is_some_and(|item| item.language_id == "python"),
    }
}

fn script(cells: &[Cell]) -> String {
    notebook::script(
        (1..).zip(cells).filter(|(_, cell)| cell.is_python).map(|(number, cell)| (number, &cell.text)),
    )
}

impl Server {
    pub(crate) fn open_notebook(&mut self, params: DidOpenNotebookDocumentParams) {
        let lsp::NotebookDocument { uri, version, cells, .. } = params.notebook_document;
        if !uri::has_scheme(&uri, "file") && !uri::has_scheme(&uri, "untitled") {
            return;
        }
        self.close(&uri);
        let cells = Vec::from_iter(cells.into_iter().map(|it| cell(it, &params.cell_text_documents)));
        let document = Document::new(Some(Language::Python), &script(&cells));
        self.place(Open { key: uri::key(&uri), uri, version, cells }, document);
    }

    pub(crate) fn change_notebook(&mut self, params: DidChangeNotebookDocumentParams) {
        let units = self.editor.abilities.units;
        let Some((folder, path)) = self.buffer_mut(&params.notebook_document.uri) else { return };
        let (Some(open), Some(change)) = (folder.places.open.get_mut(&path), params.change.cells) else {
            return;
        };
        open.version = params.notebook_document.version;
        if let Some(structure) = change.structure {
            let start = (structure.array.start as usize).min(open.cells.len());
            let end = (start + structure.array.delete_count as usize).min(open.cells.len());
            let mut removed = Vec::from_iter(open.cells.drain(start..end));
            let opened = structure.did_open.unwrap_or_default();
            let added = structure.array.cells.into_iter().flatten().map(|new| {
                // A cell that is moved is not opened again.
                let moved = removed.iter().position(|old| old.uri == new.document);
                match moved.filter(|_| opened.iter().all(|item| item.uri != new.document)) {
                    Some(at) => removed.remove(at),
                    None => cell(new, &opened),
                }
            });
            open.cells.splice(start..start, Vec::from_iter(added));
        }
        for edit in change.text_content.into_iter().flatten() {
            if let Some(cell) = open.cells.iter_mut().find(|cell| cell.uri == edit.document.uri) {
                cell.text = changed_text(&cell.text, &LineIndex::new(&cell.text), edit.changes, units);
                cell.version = edit.document.version;
            }
        }
        let text = script(&open.cells);
        if folder.workspace.context.buffer(&path).is_some_and(|file| **file.document.text() != *text) {
            folder.workspace.edit_buffer(&path, &text);
        }
        folder.is_stale = true;
    }

    /// A position in a document, or in a cell, as one in its buffer.
    pub(crate) fn in_buffer(&self, uri: &Uri, at: lsp::Position) -> lsp::Position {
        let first_line = self.buffer(uri).and_then(|(id, path)| {
            let (folder, key) = (self.folders.get(&id)?, uri::key(uri));
            let index = folder.places.open.get(&path)?.cells.iter().position(|cell| cell.key == key)?;
            let cells = notebook::cells(&folder.workspace.context.buffer(&path)?.document);
            // A text cell is nowhere in the script.
            Some(
                cells
                    .iter()
                    .find(|cell| cell.number as usize == index + 1)
                    .map_or(u32::MAX, |it| it.first_line),
            )
        });
        lsp::Position { line: at.line.saturating_add(first_line.unwrap_or(0)), ..at }
    }
}
