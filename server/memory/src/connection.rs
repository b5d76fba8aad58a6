//! Opening a memory, and running reads and writes on it.

use std::{
    cell::{Cell, RefCell},
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use rusqlite::{Connection, Transaction, TransactionBehavior};

use crate::{Error, Result, file, migrations::require_known_format};

/// Editors and commands share one file. Transactions are short, so waiting is better than failing.
pub(crate) const BUSY_TIMEOUT: Duration = Duration::from_secs(20);

const WORKSPACE_NOTE: &str = "workspace.txt";

/// A memory file. It is created by the first write, so a folder with nothing to remember leaves none.
#[derive(Debug)]
pub struct Memory {
    path: PathBuf,
    workspace: Option<PathBuf>,
    open: RefCell<Option<Open>>,
    openings: Cell<i64>,
}

#[derive(Debug)]
struct Open {
    connection: Connection,
    identity: Option<u64>,
}

impl Memory {
    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), workspace: None, open: RefCell::new(None), openings: Cell::new(0) }
    }

    /// Notes whose memory this is beside the file, so that it can be found after the workspace has moved.
    pub fn belonging_to(self, workspace: &Path) -> Self {
        Self { workspace: Some(workspace.to_owned()), ..self }
    }

    /// The workspace that last used the file.
    pub fn noted_workspace(&self) -> Option<PathBuf> {
        let note = fs::read_to_string(self.path.with_file_name(WORKSPACE_NOTE)).ok();
        note.filter(|text| !text.is_empty()).map(PathBuf::from)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Runs queries on one consistent state. While there is no file, the result is `T`'s default.
    pub fn read<T: Default>(&self, queries: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        if !self.path.exists() {
            return Ok(T::default());
        }
        self.transact(TransactionBehavior::Deferred, queries)
    }

    /// Runs statements as one transaction: all of them take effect, or none.
    pub fn write<T>(&self, statements: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        self.transact(TransactionBehavior::Immediate, statements)
    }

    /// A value that changes whenever another process has written.
    pub fn outside_version(&self) -> Result<Option<i64>> {
        let version: Option<i64> =
            self.read(|db| db.pragma_query_value(None, "data_version", |row| row.get(0)))?;
        // Each connection counts from the same start.
        Ok(version.map(|version| version + (self.openings.get() << 32)))
    }

    /// Reads the whole file, and fails if any of it is damaged or it cannot be written.
    pub fn verify(&self) -> Result<()> {
        let verdict: String = self.write(|db| db.query_row("PRAGMA quick_check(1)", [], |row| row.get(0)))?;
        if verdict == "ok" { Ok(()) } else { Err(Error::Damaged { path: self.path.clone() }) }
    }

    fn transact<T>(
        &self,
        behavior: TransactionBehavior,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T> {
        let (mut slot, mut unwritable) = (self.open.borrow_mut(), None);
        let connection = match self.connect(&mut slot) {
            Err(error)
                if error.forbids_only_writing() && matches!(behavior, TransactionBehavior::Deferred) =>
            {
                &*unwritable.insert(file::open_to_read(&self.path).ok_or(error)?)
            }
            connected => connected?,
        };
        let sqlite = |cause| Error::sqlite(&self.path, cause);
        let transaction = Transaction::new_unchecked(connection, behavior).map_err(sqlite)?;
        // A newer command line may have migrated the file under a running server.
        require_known_format(&transaction, &self.path)?;
        let result = work(&transaction).map_err(sqlite)?;
        transaction.commit().map(|()| result).map_err(sqlite)
    }

    pub(crate) fn outside_transaction<T>(
        &self,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T> {
        work(self.connect(&mut self.open.borrow_mut())?).map_err(|cause| Error::sqlite(&self.path, cause))
    }

    /// Opens the file afresh if another has taken its place, where writes to the old one would be lost.
    fn connect<'s>(&self, slot: &'s mut Option<Open>) -> Result<&'s Connection> {
        slot.take_if(|open| open.identity != file::identity(&self.path));
        let open = match slot {
            Some(open) => open,
            empty => {
                let connection = file::open(&self.path)?;
                self.note_workspace();
                self.openings.set(self.openings.get() + 1);
                empty.insert(Open { connection, identity: file::identity(&self.path) })
            }
        };
        Ok(&open.connection)
    }

    fn note_workspace(&self) {
        let (Some(workspace), note) = (&self.workspace, self.path.with_file_name(WORKSPACE_NOTE)) else {
            return;
        };
        if self.noted_workspace().is_none() && precedent_project::edit::create_private(&note).is_ok() {
            fs::write(note, &*workspace.to_string_lossy()).ok();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Error, Memory};
    use crate::Facts;

    #[test]
    fn reading_creates_no_file() {
        let folder = tempfile::tempdir().unwrap();
        let memory = Memory::at(folder.path().join("memory.db"));
        assert!(memory.read(|db| db.current_facts("any", "")).unwrap().is_empty());
        assert!(!memory.path().exists());
    }

    #[test]
    fn a_newer_format_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("memory.db");
        Memory::at(&path).write(|db| db.pragma_update(None, "user_version", 999)).unwrap();
        assert!(matches!(Memory::at(&path).read(|_| Ok(())), Err(Error::NewerFormat { found: 999, .. })));
    }

    #[test]
    fn a_format_that_turns_newer_while_it_is_open_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let [old, new] = [(); 2].map(|()| Memory::at(folder.path().join("memory.db")));
        old.write(|_| Ok(())).unwrap();
        new.write(|db| db.pragma_update(None, "user_version", 999)).unwrap();
        assert!(matches!(old.write(|_| Ok(())), Err(Error::NewerFormat { found: 999, .. })));
    }

    #[test]
    fn a_damaged_file_is_named_and_kept() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("memory.db");
        std::fs::write(&path, "not a database, but long enough to have a header").unwrap();
        assert!(matches!(Memory::at(&path).write(|_| Ok(())), Err(Error::Damaged { .. })));
        assert!(std::fs::read_to_string(&path).unwrap().starts_with("not a database"));
    }

    #[test]
    fn an_older_format_is_backed_up_and_migrated() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("memory.db");
        let first = rusqlite::Connection::open(&path).unwrap();
        first.execute_batch(include_str!("../migrations/001_facts.sql")).unwrap();
        first.pragma_update(None, "user_version", 1).unwrap();
        let count =
            |db: &rusqlite::Connection| db.query_row("SELECT count(*) FROM api_revisions", [], |r| r.get(0));
        assert_eq!(Memory::at(&path).read::<u32>(count).unwrap(), 0);
        assert!(folder.path().join("memory.format-1.backup").exists());
    }
}
