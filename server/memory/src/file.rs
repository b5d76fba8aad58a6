//! A memory's file: creating it, and opening it in the current format.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use precedent_project::edit::{create_private, create_private_folder};
use rusqlite::{Connection, MAIN_DB, OpenFlags, config::DbConfig};

use crate::{
    Error, Journal, Result,
    connection::BUSY_TIMEOUT,
    migrations::{FORMAT, format_of, migrate},
};

/// Tells a file from another that later takes its name. `None` while there is none.
pub(crate) fn identity(path: &Path) -> Option<u64> {
    #[cfg(unix)]
    return path.metadata().ok().as_ref().map(std::os::unix::fs::MetadataExt::ino);
    // Elsewhere a file that is open cannot be moved.
    #[cfg(not(unix))]
    return path.exists().then_some(0);
}

pub(crate) fn open(path: &Path) -> Result<Connection> {
    let (journal, sqlite) = (Journal::for_file(path)?, |cause| Error::sqlite(path, cause));
    if !path.exists() {
        create(path).map_err(|cause| Error::io(path, cause))?;
    }
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let mut connection = Connection::open_with_flags(path, flags).map_err(sqlite)?;
    // Its first query would leave read-only side files, which outlast the user's remedy.
    if connection.is_readonly(MAIN_DB).map_err(sqlite)? {
        return Err(Error::ReadOnly { path: path.to_owned() });
    }
    // Otherwise an index on one kind of fact has each statement that names a kind planned again on every use.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true).map_err(sqlite)?;
    connection.busy_timeout(BUSY_TIMEOUT).map_err(sqlite)?;
    if format_of(&connection).map_err(sqlite)? != FORMAT {
        let _turn = take_turn(path);
        migrate(&mut connection, path)?;
    }
    journal.apply(&connection).map_err(sqlite)?;
    // What has been acknowledged must outlast a power cut too.
    connection.pragma_update(None, "synchronous", "FULL").map_err(sqlite)?;
    Ok(connection)
}

/// Writes nothing, not even side files, so it works on a full or read-only disk. It is good for one transaction.
pub(crate) fn open_to_read(path: &Path) -> Option<Connection> {
    let is_whole = ["-wal", "-journal"]
        .iter()
        .all(|end| beside(path, end).metadata().ok().is_none_or(|it| it.len() == 0));
    let name = path.to_str()?.replace('%', "%25").replace('?', "%3f").replace('#', "%23");
    let uri = format!("file:{name}?immutable={}", u8::from(is_whole));
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    Connection::open_with_flags(uri, flags).ok().filter(|db| format_of(db).is_ok_and(|found| found >= FORMAT))
}

fn create(path: &Path) -> io::Result<()> {
    create_private_folder(path.parent().unwrap_or(path))?;
    let _turn = take_turn(path);
    if !path.exists() {
        // A file that was moved away leaves these, and a server may still hold them.
        ["-wal", "-shm"].iter().for_each(|end| drop(fs::remove_file(beside(path, end))));
    }
    // SQLite gives its side files the same mode.
    create_private(path)
}

/// Keeps others from creating or migrating the file meanwhile, where the system can lock a folder.
fn take_turn(path: &Path) -> Option<File> {
    File::open(path.parent()?).ok().filter(|folder| folder.lock().is_ok())
}

fn beside(path: &Path, ending: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(ending);
    name.into()
}
