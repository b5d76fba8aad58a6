//! Where memories are kept, and moving them: export, import, and finding that of a workspace that moved.

use std::{
    fmt, fs,
    io::{BufRead, BufReader, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context as _, ensure};
use precedent_base::{Decoded, words::count};
use precedent_memory::Memory;
use precedent_project::{edit::write_private, resolved};
use precedent_promises::Ledger;
use serde::Serialize;

use crate::{Context, Workspace};

/// The join date is among the first facts, and the log comes after them.
const MOST_SNIFFED: u64 = 1 << 20;

#[derive(Serialize)]
pub struct Whereabouts {
    path: PathBuf,
    /// A memory's file is made when there is first something to remember.
    exists: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    all: Option<Vec<Kept>>,
}

#[derive(Serialize)]
struct Kept {
    path: PathBuf,
    workspace: Option<PathBuf>,
    /// Its workspace was moved, renamed or deleted.
    orphaned: bool,
}

#[derive(Serialize)]
pub struct Exported {
    path: PathBuf,
}

#[derive(Serialize)]
pub struct Imported {
    from: PathBuf,
    added: u32,
    already_held: u32,
}

impl Workspace {
    pub fn memory_whereabouts(&self, with_all: bool) -> Whereabouts {
        let path = self.context.memory.path().to_owned();
        Whereabouts { exists: path.exists(), path, all: with_all.then(|| all_kept(&self.context)) }
    }

    pub fn export_memory(&self, file: &Path) -> anyhow::Result<Exported> {
        let is_a_memory = [self.context.home.memories(), self.context.personal.path().with_file_name("")]
            .iter()
            .any(|folder| resolved(file).starts_with(resolved(folder)));
        ensure!(
            !is_a_memory,
            "{} is among Precedent's own memories. Export to another folder",
            file.display()
        );
        let is_ours = |path: &Path| self.context.root.relative(path).is_some();
        ensure!(
            !file.is_symlink() || !is_ours(&std::path::absolute(file)?.with_file_name("")),
            "{} is a link, and could lead out of the workspace. Give the export another name",
            file.display()
        );
        ensure!(
            is_replaceable(file),
            "{} is already there, and is no export. Give the export another name, or delete that file",
            file.display()
        );
        let text = self.context.memory.export()?;
        write_private(file, &text).with_context(|| format!("cannot write {}", file.display()))?;
        Ok(Exported { path: file.to_owned() })
    }

    /// `source` is an export, a memory's file, or the folder where a workspace is or used to be.
    pub fn import_memory(&self, source: &Path) -> anyhow::Result<Imported> {
        let is_file = source.metadata().is_ok_and(|found| !found.is_dir());
        let from = if is_file { source.to_owned() } else { self.context.home.memory_file(&resolved(source)) };
        ensure!(
            from.exists(),
            "{} is not a file, and no workspace there has had a memory. `precedent memory path --all` lists those that have",
            source.display()
        );
        ensure!(
            resolved(&from) != resolved(self.context.memory.path()),
            "that is this workspace's own memory"
        );
        ensure!(
            self.context.memory.path() == self.context.personal.path() || !is_personal_export(&from),
            "that is an export of a personal memory. Import it with --personal"
        );
        let (memory, me) = (&self.context.memory, self.features.promises.me(&self.context));
        // Reading a memory that cannot be used fails again below, with the better message.
        let before = Ledger::load(memory, me).unwrap_or_default();
        let imported = memory.import(&from)?;
        Ledger::update(memory, me, self.context.today(), |ledger| ledger.join_imported(&before))?;
        Ok(Imported { from, added: imported.added, already_held: imported.already_held })
    }
}

/// Whether an export can be written there with nothing lost but an earlier export.
fn is_replaceable(file: &Path) -> bool {
    let mut head = Vec::new();
    let mut read = || fs::File::open(file)?.take(64).read_to_end(&mut head);
    !file.is_file()
        || (read().is_ok() && (head.is_empty() || Decoded::of(&head).text.contains("\"precedent_memory\"")))
}

/// Only a personal memory holds a join date, and an export has a line for each fact.
fn is_personal_export(file: &Path) -> bool {
    let Some(file) = file.is_file().then(|| fs::File::open(file).ok()).flatten() else { return false };
    let mut lines = BufReader::new(file.take(MOST_SNIFFED)).lines().map_while(Result::ok);
    lines.any(|line| line.contains(r#""kind":"profile","key":"joined""#))
}

/// The former folders of workspaces that have gone and left a memory, most recently used first.
pub(crate) fn orphans(context: &Context) -> Vec<PathBuf> {
    all_kept(context).into_iter().filter(|kept| kept.orphaned).filter_map(|kept| kept.workspace).collect()
}

fn all_kept(context: &Context) -> Vec<Kept> {
    let kept = |path: PathBuf| {
        let workspace = Memory::at(&path).noted_workspace();
        Kept { path, orphaned: workspace.as_ref().is_some_and(|folder| !folder.exists()), workspace }
    };
    context.memory_files().into_iter().map(kept).collect()
}

impl fmt::Display for Whereabouts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(all) = &self.all else { return self.path.display().fmt(f) };
        if all.is_empty() {
            return f.write_str("No workspace has a memory yet.");
        }
        all.iter().try_for_each(|kept| {
            let workspace = kept.workspace.as_deref().unwrap_or(Path::new("an unknown workspace")).display();
            writeln!(
                f,
                "{workspace}{}\n    {}",
                if kept.orphaned { " (no longer there)" } else { "" },
                kept.path.display()
            )
        })
    }
}

impl fmt::Display for Exported {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Exported the memory to {}.", self.path.display())
    }
}

impl fmt::Display for Imported {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Imported {} from {}", count(self.added as usize, "fact"), self.from.display())?;
        if self.already_held > 0 {
            write!(f, "; {} already here.", self.already_held)
        } else {
            f.write_str(".")
        }
    }
}
