//! How a workspace's places are named to the editor.

use std::{
    cell::RefCell,
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use precedent_base::{Location, Position, Range, RelPath, Units};
use precedent_project::Root;
use precedent_workspace::{Context, explain::rule_page, tutor::notebook};
use tower_lsp_server::ls_types::{self as lsp, Uri};

use super::uri;

/// Converts between a workspace's paths and byte columns, and the editor's URIs and units.
pub(super) struct Places {
    units: Units,
    pub(super) open: BTreeMap<RelPath, Open>,
    /// Folders of the workspace as the editor spells them, which may be through a link. Deepest first.
    spellings: Vec<(RelPath, PathBuf)>,
    /// The rules whose pages have been written.
    rule_pages: RefCell<BTreeMap<String, Option<Uri>>>,
}

pub(super) struct Open {
    pub(super) uri: Uri,
    pub(super) key: String,
    pub(super) version: i32,
    /// Of a notebook.
    pub(super) cells: Vec<Cell>,
}

pub(super) struct Cell {
    pub(super) uri: Uri,
    pub(super) key: String,
    pub(super) version: i32,
    pub(super) text: String,
    pub(super) is_python: bool,
}

impl Places {
    /// `spelled` is a folder of the workspace, as the editor names it.
    pub(super) fn new(units: Units, root: &Root, spelled: &Path) -> Self {
        let spellings =
            spelled.ancestors().map_while(|folder| Some((root.relative(folder)?, folder.to_owned())));
        Self { units, open: BTreeMap::new(), spellings: spellings.collect(), rule_pages: RefCell::default() }
    }

    pub(super) fn uri(&self, context: &Context, path: &RelPath) -> Option<Uri> {
        if let Some(open) = self.open.get(path) {
            return Some(open.uri.clone());
        }
        let spelled = self
            .spellings
            .iter()
            .find_map(|(folder, spelled)| Some(spelled.join(path.inside(folder.as_str())?)));
        uri::of_file(spelled.unwrap_or_else(|| context.root.absolute(path)))
    }

    pub(super) fn rule_page(&self, context: &Context, rule: &str) -> Option<Uri> {
        let write = || uri::of_file(context.save_page(rule, &rule_page(rule)?).ok()?);
        self.rule_pages.borrow_mut().entry(rule.to_owned()).or_insert_with(write).clone()
    }

    pub(super) fn range(&self, context: &Context, path: &RelPath, range: Range) -> lsp::Range {
        let above = self.cell(context, path, range.start.line).map_or(0, |(_, first_line)| first_line);
        let position = |at: Position| {
            let count =
                || context.with_document(path, |text| self.units.column(text.line(at.line), at.column));
            let counted = if self.units == Units::Utf8 { None } else { count() };
            lsp::Position::new(at.line - above, counted.unwrap_or(at.column))
        };
        lsp::Range::new(position(range.start), position(range.end))
    }

    pub(super) fn location(&self, context: &Context, location: &Location) -> Option<lsp::Location> {
        let range = self.range(context, &location.path, location.range);
        let uri = self.cell_uri(context, location).cloned().or_else(|| self.uri(context, &location.path))?;
        Some(lsp::Location::new(uri, range))
    }

    pub(super) fn position(&self, context: &Context, path: &RelPath, at: lsp::Position) -> Position {
        let column = context.with_document(path, |text| self.units.bytes(text.line(at.line), at.character));
        Position { line: at.line, column: column.unwrap_or(at.character) }
    }

    /// The open cell that holds a line of a buffer, and the line at which it starts.
    pub(super) fn cell(&self, context: &Context, path: &RelPath, line: u32) -> Option<(&Cell, u32)> {
        let cells = self.open.get(path).map(|open| &open.cells).filter(|cells| !cells.is_empty())?;
        let found = notebook::cell_at(&context.buffer(path)?.document, line)?;
        Some((cells.get(found.number.checked_sub(1)? as usize)?, found.first_line))
    }

    pub(super) fn cell_uri(&self, context: &Context, location: &Location) -> Option<&Uri> {
        Some(&self.cell(context, &location.path, location.range.start.line)?.0.uri)
    }
}
