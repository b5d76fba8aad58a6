//! What can go wrong with a memory, in words that say what to do.

use std::{
    io,
    path::{Path, PathBuf},
};

use rusqlite::{ErrorCode, ffi};

/// How SQLite reports a quota, and a full disk that it meets while making a side file.
const FAILED_GROWTH: [i32; 3] =
    [ffi::SQLITE_IOERR_WRITE, ffi::SQLITE_IOERR_SHMSIZE, ffi::SQLITE_IOERR_SHMOPEN];

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "{} was written by a newer Precedent (format {found}; this one reads up to {known}). \
         Upgrade to open it; nothing was changed.", path.display()
    )]
    NewerFormat { path: PathBuf, found: u32, known: u32 },
    #[error("the memory at {} is damaged. It was left as it is; move it away to start a new one.", path.display())]
    Damaged { path: PathBuf },
    #[error("the memory at {} cannot be written: the disk is full, or your quota is. Nothing was lost.", path.display())]
    DiskFull { path: PathBuf },
    #[error("the memory at {} is read-only. Allow writing, or set PRECEDENT_HOME to another folder.", path.display())]
    ReadOnly { path: PathBuf },
    #[error("the memory at {} cannot be opened. Check its folder's permissions, and that the disk has room.", path.display())]
    Closed { path: PathBuf },
    #[error("another program has been writing to the memory at {} for too long. Try again when it has ended.", path.display())]
    Busy { path: PathBuf },
    #[error("PRECEDENT_JOURNAL is `{setting}`. Make it `auto`, `wal` or `rollback`.")]
    Journal { setting: String },
    #[error("cannot create {}: {cause}. PRECEDENT_HOME can name another folder.", path.display())]
    Create { path: PathBuf, cause: io::Error },
    #[error("cannot import {}: {cause}. Nothing was changed.", path.display())]
    Import { path: PathBuf, cause: String },
    #[error("{0}")]
    Model(String),
    #[error("the memory at {}: {cause}", path.display())]
    Sqlite { path: PathBuf, cause: rusqlite::Error },
}

impl Error {
    pub(crate) fn sqlite(path: &Path, cause: rusqlite::Error) -> Self {
        let path = path.to_owned();
        match cause.sqlite_error_code() {
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => Self::Damaged { path },
            Some(ErrorCode::DiskFull) => Self::DiskFull { path },
            Some(ErrorCode::ReadOnly) => Self::ReadOnly { path },
            Some(ErrorCode::CannotOpen) => Self::Closed { path },
            Some(ErrorCode::DatabaseBusy) => Self::Busy { path },
            _ if cause.sqlite_error().is_some_and(|it| FAILED_GROWTH.contains(&it.extended_code.get())) => {
                Self::DiskFull { path }
            }
            _ => Self::Sqlite { path, cause },
        }
    }

    pub(crate) fn io(path: &Path, cause: io::Error) -> Self {
        match cause.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
                Self::DiskFull { path: path.to_owned() }
            }
            _ => Self::Create { path: path.to_owned(), cause },
        }
    }

    pub(crate) fn forbids_only_writing(&self) -> bool {
        matches!(self, Self::DiskFull { .. } | Self::ReadOnly { .. } | Self::Closed { .. })
    }
}
