//! Which workspaces are open, and which of them holds a file.

use std::{env, path::Path};

use precedent_base::RelPath;
use precedent_project::Root;
use precedent_workspace::{Options, Presence, Workspace};
use tower_lsp_server::ls_types::{self as lsp, MessageType, WorkspaceFoldersChangeEvent};

use super::state::{Folder, FolderId, Server};
use crate::lsp::{places::Places, published::Published, schedule::Scans, uri};

impl Server {
    pub(crate) fn change_folders(&mut self, change: WorkspaceFoldersChangeEvent) {
        let paths =
            |folders: Vec<lsp::WorkspaceFolder>| folders.into_iter().filter_map(|it| uri::file_path(&it.uri));
        let removed: Vec<_> = paths(change.removed).collect();
        self.editor_folders.retain(|folder| !removed.contains(folder));
        self.editor_folders.extend(paths(change.added));
        self.arrange_folders();
    }

    /// Makes one workspace for each root of the editor's folders, and moves each buffer to where it now belongs.
    pub(crate) fn arrange_folders(&mut self) {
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
    pub(crate) fn folder_of(&self, path: &Path) -> Option<(FolderId, RelPath)> {
        let walked = self.folders.iter().filter(|(_, folder)| !folder.workspace.is_lone());
        let holding =
            walked.filter_map(|(&id, folder)| Some((id, folder.workspace.context.root.relative(path)?)));
        holding.min_by_key(|(_, relative)| relative.as_str().len())
    }

    /// As [`Server::folder_of`], but a path outside them all gets a workspace that is never walked.
    pub(crate) fn folder_for(&mut self, path: &Path) -> Option<(FolderId, RelPath)> {
        self.folder_of(path).or_else(|| {
            let resolved = path.canonicalize().unwrap_or_else(|_| path.to_owned());
            let root = Root::find(resolved.ancestors().find(|folder| folder.is_dir())?, &self.home).ok()?;
            let relative = root.relative(path)?;
            Some((self.folder_at(root, path.parent().unwrap_or(path), true), relative))
        })
    }

    /// For what names no file.
    pub(crate) fn default_folder(&mut self) -> Option<FolderId> {
        let first =
            self.folders.iter().min_by_key(|(_, folder)| folder.workspace.is_lone()).map(|(&id, _)| id);
        first.or_else(|| Some(self.folder_for(&self.start_folder.clone())?.0))
    }

    pub(crate) fn remove_folders(&mut self, is_gone: impl Fn(&Folder) -> bool) {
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
        let folder = Folder {
            places: Places::new(self.editor.abilities.units, &root, spelled),
            workspace: Workspace::open(root, self.home.clone(), Options { lone, ..self.options.clone() }),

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
