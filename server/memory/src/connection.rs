//! Opening a memory, and running reads and writes on it.

use std::{
    cell::RefCell,
    fs,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use rusqlite::{Connection, ErrorCode, Transaction, TransactionBehavior};

use crate::{Error, Result, migrations::migrate};

/// Editors and commands share one file. Transactions are short, so waiting is better than failing.
const BUSY_TIMEOUT: Duration = Duration::from_secs(20);

const WORKSPACE_NOTE: &str = "workspace.txt";

/// A memory file. It is created by the first write, so a folder with nothing to remember leaves none.
#[derive(Debug)]
pub struct Memory {
    path: PathBuf,
    workspace: Option<PathBuf>,
    connection: RefCell<Option<Connection>>,
}

impl Memory {
    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), workspace: None, connection: RefCell::new(None) }
    }

    /// Notes whose memory this is beside the file, so that it can be found after the workspace has moved.
    pub fn belonging_to(self, workspace: &Path) -> Self {
        Self { workspace: Some(workspace.to_owned()), ..self }
    }

    /// The workspace that last used the file.
    pub fn noted_workspace(&self) -> Option<PathBuf> {
        fs::read_to_string(self.path.with_file_name(WORKSPACE_NOTE)).ok().map(PathBuf::from)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Runs queries on one consistent state. While there is no file, the result is `T`'s default.
    pub fn read<T: Default>(&self, queries: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        if self.connection.borrow().is_none() && !self.path.exists() {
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
        self.read(|db| db.pragma_query_value(None, "data_version", |row| row.get(0)).map(Some))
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
        self.outside_transaction(|connection| {
            let transaction = Transaction::new_unchecked(connection, behavior)?;
            let result = work(&transaction)?;
            transaction.commit().map(|()| result)
        })
    }

    pub(crate) fn outside_transaction<T>(
        &self,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T> {
        let mut slot = self.connection.borrow_mut();
        let connection = match &mut *slot {
            Some(connection) => connection,
            empty => {
                let opened = open(&self.path)?;
                if let Some(workspace) = self.workspace.as_ref().filter(|_| self.noted_workspace().is_none())
                {
                    fs::write(self.path.with_file_name(WORKSPACE_NOTE), &*workspace.to_string_lossy()).ok();
                }
                empty.insert(opened)
            }
        };
        work(connection).map_err(|cause| Error::sqlite(&self.path, cause))
    }
}

fn open(path: &Path) -> Result<Connection> {
    create_private(path)?;
    let sqlite = |cause| Error::sqlite(path, cause);
    let mut connection = Connection::open(path).map_err(sqlite)?;
    connection.busy_timeout(BUSY_TIMEOUT).map_err(sqlite)?;
    migrate(&mut connection, path)?;
    use_write_ahead_log(&connection).map_err(sqlite)?;
    connection.pragma_update(None, "synchronous", "NORMAL").map_err(sqlite)?;
    Ok(connection)
}

/// Changing the journal mode does not wait for other processes by itself.
fn use_write_ahead_log(connection: &Connection) -> rusqlite::Result<()> {
    let deadline = Instant::now() + BUSY_TIMEOUT;
    loop {
        match connection.pragma_update(None, "journal_mode", "WAL") {
            Err(error)
                if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy)
                    && Instant::now() < deadline =>
            {
                std::thread::sleep(Duration::from_millis(5));
            }
            result => return result,
        }
    }
}

/// Creates the file, if it is missing, for its owner alone. SQLite gives its side files the same mode.
pub(crate) fn create_private(path: &Path) -> Result<()> {
    if path.exists() {
        return Ok(());
    }
    let (mut folder, mut file) = (fs::DirBuilder::new(), fs::OpenOptions::new());
    #[cfg(unix)]
    {
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        std::os::unix::fs::OpenOptionsExt::mode(&mut file, 0o600);
    }
    let created = folder
        .recursive(true)
        .create(path.parent().unwrap_or(path))
        .and_then(|()| file.create(true).append(true).open(path));
    created.map(drop).map_err(|cause| Error::Create { path: path.to_owned(), cause })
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
