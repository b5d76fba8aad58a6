//! Linked checkouts: which ones a workspace sees, and `api link` and `api unlink`.

use std::{
    collections::BTreeSet,
    fmt,
    path::{Path, PathBuf},
};

use anyhow::{Context as _, ensure};
use precedent_base::{
    Note, RelPath,
    words::{count, short_list},
};
use precedent_project::{
    Home, Listing, Root, checkouts_in,
    edit::{create_private, edit_toml, tables_in, toml_edit, write_whole},
    origin_of, read_text, relative_path,
};
use rayon::prelude::*;
use serde::Serialize;

use super::settings::{LinkGroup, UserApi, resolved};
use crate::{Linked, Settings};

const MOST_CHECKOUTS: usize = 500;

/// What a scan needs to find the linked checkouts.
#[derive(Default)]
pub struct LinkPlan {
    folders: BTreeSet<PathBuf>,
    /// They share their links with this workspace, and are no neighbours of it.
    other_work_trees: Vec<PathBuf>,
}

impl LinkPlan {
    pub fn checkouts(&self, root: &Path) -> Vec<PathBuf> {
        let found = self.folders.iter().flat_map(|folder| checkouts_in(folder)).collect::<BTreeSet<_>>();
        // A second clone would make every call to its APIs ambiguous.
        let mut origins = BTreeSet::from_iter(origin_of(root));
        let is_apart = |checkout: &PathBuf| {
            !checkout.starts_with(root)
                && !root.starts_with(checkout)
                && !self.other_work_trees.iter().any(|other| other.starts_with(checkout))
        };
        found
            .into_iter()
            .filter(is_apart)
            .filter(|checkout| origin_of(checkout).is_none_or(|origin| origins.insert(origin)))
            .collect()
    }

    pub fn missing(&self, root: &Root) -> Vec<RelPath> {
        self.folders
            .iter()
            .filter(|folder| !folder.is_dir())
            .map(|folder| relative_path(root.path(), folder))
            .collect()
    }

    pub fn read(
        &self,
        root: &Root,
        home: &Home,
        settings_of: impl Fn(&Root, &Listing) -> Vec<(RelPath, Settings)> + Sync,
    ) -> (Vec<Linked>, Vec<Note>) {
        let missing = self.folders.iter().filter(|folder| !folder.is_dir()).map(|folder| {
            format!("the linked folder {0} is missing, so only what is remembered of it counts. `precedent api unlink {0}` ends that", folder.display())
        });
        let (mut notes, mut checkouts) =
            (Vec::from_iter(missing.map(Note::general)), self.checkouts(root.path()));
        if checkouts.len() > MOST_CHECKOUTS {
            notes.push(Note::general(format!(
                "only the first {MOST_CHECKOUTS} of {} linked checkouts were read",
                checkouts.len()
            )));
            checkouts.truncate(MOST_CHECKOUTS);
        }
        let read = |checkout: &PathBuf| {
            let other = Root::at(checkout).ok()?;
            let listing = Listing::of(&other);
            let (folder, cache_folder) =
                (relative_path(root.path(), other.path()), home.cache_folder(other.path()));
            Some(Linked {
                folder,
                settings: settings_of(&other, &listing),
                root: other,
                listing,
                cache_folder,
            })
        };
        (checkouts.par_iter().filter_map(read).collect(), notes)
    }
}

/// Each workspace ends what it learnt from these at its next scan. A folder that is only missing is not among them.
pub fn unlinked(home: &Home) -> Vec<PathBuf> {
    read_text(&home.unlinked_file())
        .ok()
        .and_then(|file| serde_json::from_str(&file.text).ok())
        .unwrap_or_default()
}

fn set_unlinked(home: &Home, change: impl FnOnce(&mut Vec<PathBuf>)) -> anyhow::Result<()> {
    let old = unlinked(home);
    let mut new = old.clone();
    change(&mut new);
    if new != old {
        let (file, text) = (home.unlinked_file(), serde_json::to_string(&new)?);
        create_private(&file)
            .and_then(|()| write_whole(&file, &text))
            .context("cannot record the change of links")?;
    }
    Ok(())
}

#[derive(Serialize)]
pub struct Links {
    /// From this workspace's root.
    checkouts: Vec<String>,
    consumers: Vec<String>,
    /// Where links are kept.
    settings_file: PathBuf,
}

/// One workspace's view of the links in the user's settings.
pub struct Linking<'l> {
    pub root: &'l Root,
    pub home: &'l Home,
    pub user: &'l UserApi,
    /// The editor's other folders count as links while they are open.
    pub other_folders: &'l [PathBuf],
}

impl Linking<'_> {
    pub fn plan(&self) -> LinkPlan {
        let (root, others) = (self.root.path(), self.root.in_other_work_trees());
        let groups = self.user.link.iter().map(LinkGroup::resolved);
        let holds_it = |folder: &PathBuf| {
            root.starts_with(folder) || others.iter().any(|other| other.starts_with(folder))
        };
        let own = groups.filter(|folders| folders.iter().any(holds_it));
        LinkPlan {
            folders: own.flatten().chain(self.other_folders.iter().cloned()).collect(),
            other_work_trees: others,
        }
    }

    pub fn link(&self, typed: &Path) -> anyhow::Result<()> {
        let (folder, root) = (resolved(typed), self.root.path().to_owned());
        ensure!(folder.is_dir(), "cannot link {}: there is no such folder", typed.display());
        let holds_others = folder == root && checkouts_in(&folder) != [root.clone()];
        ensure!(
            holds_others || !folder.starts_with(&root),
            "{} is part of this workspace, so it is read already",
            typed.display()
        );
        let wanted = if root.starts_with(&folder) { vec![folder] } else { vec![root, folder] };
        let covers = |held: Vec<PathBuf>| {
            wanted.iter().all(|folder| held.iter().any(|outer| folder.starts_with(outer)))
        };
        if !self.user.link.iter().map(LinkGroup::resolved).any(covers) {
            let folders: toml_edit::Array =
                wanted.iter().map(|folder| folder.to_string_lossy().into_owned()).collect();
            self.edit_links(|groups| {
                groups.push([("folders", toml_edit::value(folders))].into_iter().collect())
            })?;
        }
        set_unlinked(self.home, |gone| {
            gone.retain(|old| !wanted.iter().any(|folder| old.starts_with(folder)))
        })
    }

    pub fn unlink(&self, typed: &Path) -> anyhow::Result<()> {
        let (folder, root) = (resolved(typed), self.root.path().to_owned());
        let groups = Vec::from_iter(self.user.link.iter().map(LinkGroup::resolved));
        let is_it = |group: &Vec<PathBuf>| {
            group.contains(&folder) && (group.len() == 1 || group.iter().any(|it| root.starts_with(it)))
        };
        let known = Vec::from_iter(
            self.plan().folders.into_iter().filter(|it| *it != root).map(|it| it.display().to_string()),
        );
        let hint = if known.is_empty() {
            "Nothing is linked".to_owned()
        } else {
            format!("The links are {}", short_list(&known, 10))
        };
        ensure!(groups.iter().any(is_it), "{} is not linked. {hint}", typed.display());
        let mut kept = groups.iter().map(|group| !is_it(group));
        self.edit_links(|tables| tables.retain(|_| kept.next().unwrap_or(true)))?;
        set_unlinked(self.home, |gone| {
            gone.extend(groups.iter().filter(|group| is_it(group)).flatten().cloned());
            gone.sort();
            gone.dedup();
        })
    }

    fn edit_links(&self, edit: impl FnOnce(&mut toml_edit::ArrayOfTables)) -> anyhow::Result<()> {
        let file = self.home.settings_file();
        create_private(&file)
            .and_then(|()| edit_toml(&file, |document| tables_in(document, "api", "link").map(edit)))
            .with_context(|| format!("cannot change {}", file.display()))
    }

    pub fn list(&self, consumers: Vec<String>) -> Links {
        let root = self.root.path();
        let checkouts =
            self.plan().checkouts(root).iter().map(|it| relative_path(root, it).to_string()).collect();
        Links { checkouts, consumers, settings_file: self.home.settings_file() }
    }
}

impl fmt::Display for Links {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.checkouts.len() {
            0 => writeln!(f, "No other checkout is linked with this workspace.")?,
            total => {
                writeln!(f, "Linked with {}: {}.", count(total, "checkout"), short_list(&self.checkouts, 8))?
            }
        }
        if !self.consumers.is_empty() {
            writeln!(f, "This workspace's APIs are used by {}.", short_list(&self.consumers, 8))?;
        }
        writeln!(f, "Links are kept in {}.", self.settings_file.display())
    }
}
