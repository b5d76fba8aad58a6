//! One workspace as the server holds it, and how its places are named to the editor.

use std::{
    cell::RefCell,
    collections::BTreeMap,
    env,
    path::{Path, PathBuf},
};

use precedent_base::{Location, Position, Range, RelPath, Units};
use precedent_project::Root;
use precedent_workspace::{Context, Options, Presence, Workspace, explain::rule_page};
use tower_lsp_server::ls_types::{self as lsp, MessageType, Uri, WorkspaceFoldersChangeEvent};

use super::{notebooks::Cell, publish::Published, scans::Scans, server::Server, uri};

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct FolderId(u32);

pub(super) struct Folder {
    pub(super) workspace: Workspace,
    pub(super) places: Places,
    pub(super) scans: Scans,
    pub(super) published: Published,
    /// As of the last scan.
    pub(super) presence: Presence,
    /// What was published may no longer hold.
    pub(super) is_stale: bool,
}

impl Folder {
    pub(super) fn watches(&self) -> bool {
        self.workspace.context.user.watch != Some(false)
    }
}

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

impl Places {
    pub(super) fn uri(&self, context: &Context, path: &RelPath) -> Option<Uri> {
        if let Some(open) = self.open.get(path) {
            return Some(open.uri.clone());
        }
        let spelled = self
            .spellings
            .iter()
            .find_map(|(folder, spelled)| Some(spelled.join(path.inside(folder.as_str())?)));
        super::uri::of_file(spelled.unwrap_or_else(|| context.root.absolute(path)))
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
}

impl Server {
    pub(super) fn change_folders(&mut self, change: WorkspaceFoldersChangeEvent) {
        let paths =
            |folders: Vec<lsp::WorkspaceFolder>| folders.into_iter().filter_map(|it| uri::file_path(&it.uri));
        let removed: Vec<_> = paths(change.removed).collect();
        self.editor_folders.retain(|folder| !removed.contains(folder));
        self.editor_folders.extend(paths(change.added));
        self.arrange_folders();
    }

    /// Makes one workspace for each root of the editor's folders, and moves each buffer to where it now belongs.
    pub(super) fn arrange_folders(&mut self) {
        let buffers = self.take_buffers();
        let mut roots = Vec::new();
        for spelled in self.editor_folders.clone() {
            match Root::find(&spelled, &self.home) {
                Ok(root) => roots.push((root, spelled)),
                Err(error) => self
                    .editor
                    .log(MessageType::WARNING, format!("cannot open {}: {error}", spelled.display())),
            }
        }
        self.remove_folders(|folder| {
            folder.workspace.is_lone() || roots.iter().all(|(root, _)| *root != folder.workspace.context.root)
        });
        let user_home = env::home_dir().and_then(|home| Root::find(&home, &self.home).ok());
        for (root, spelled) in roots {
            // Editors open these when they have no better idea, and they are no project.
            let is_too_wide = root.path().parent().is_none() || Some(&root) == user_home.as_ref();
            if !is_too_wide {
                self.folder_at(root, &spelled, false);
            }
        }
        let walked = Vec::from_iter(
            self.folders.values().map(|folder| folder.workspace.context.root.path().to_owned()),
        );
        for folder in self.folders.values_mut() {
            let others = walked.iter().filter(|root| *root != folder.workspace.context.root.path());
            if folder.workspace.set_other_folders(others.cloned().collect()) {
                folder.scans.request();
            }
        }
        for (open, file) in buffers {
            self.place(open, file.document);
        }
    }

    /// The deepest of the editor's workspaces that holds a path.
    pub(super) fn folder_of(&self, path: &Path) -> Option<(FolderId, RelPath)> {
        let walked = self.folders.iter().filter(|(_, folder)| !folder.workspace.is_lone());
        let holding =
            walked.filter_map(|(&id, folder)| Some((id, folder.workspace.context.root.relative(path)?)));
        holding.min_by_key(|(_, relative)| relative.as_str().len())
    }

    /// As [`Server::folder_of`], but a path outside them all gets a workspace that is never walked.
    pub(super) fn folder_for(&mut self, path: &Path) -> Option<(FolderId, RelPath)> {
        self.folder_of(path).or_else(|| {
            let resolved = path.canonicalize().unwrap_or_else(|_| path.to_owned());
            let root = Root::find(resolved.ancestors().find(|folder| folder.is_dir())?, &self.home).ok()?;
            let relative = root.relative(path)?;
            Some((self.folder_at(root, path.parent().unwrap_or(path), true), relative))
        })
    }

    /// For what names no file.
    pub(super) fn default_folder(&mut self) -> Option<FolderId> {
        let first =
            self.folders.iter().min_by_key(|(_, folder)| folder.workspace.is_lone()).map(|(&id, _)| id);
        first.or_else(|| Some(self.folder_for(&self.start_folder.clone())?.0))
    }

    pub(super) fn remove_folders(&mut self, is_gone: impl Fn(&Folder) -> bool) {
        let gone = Vec::from_iter(self.folders.extract_if(.., |_, folder| is_gone(folder)));
        for (_, folder) in gone {
            folder.published.clear(&self.editor);
            self.publish_status();
        }
    }

    fn folder_at(&mut self, root: Root, spelled: &Path, lone: bool) -> FolderId {
        if let Some((&id, _)) = self.folders.iter().find(|(_, folder)| folder.workspace.context.root == root)
        {
            return id;
        }
        self.editor.log(MessageType::INFO, format!("Workspace: {}", root.path().display()));
        let spellings = spelled
            .ancestors()
            .map_while(|folder| Some((root.relative(folder)?, folder.to_owned())))
            .collect();
        let folder = Folder {
            workspace: Workspace::open(root, self.home.clone(), Options { lone, ..self.options.clone() }),
            places: Places {
                units: self.editor.abilities.units,
                open: BTreeMap::new(),
                spellings,
                rule_pages: RefCell::default(),
            },
            scans: Scans::new(),
            published: Published::default(),
            presence: Presence::default(),
            is_stale: true,
        };
        let id = self.next_folder;
        self.next_folder.0 += 1;
        self.folders.insert(id, folder);
        id
    }
}
