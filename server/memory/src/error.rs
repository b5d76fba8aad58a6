//! What can go wrong with a memory, in words that say what to do.

use std::path::{Path, PathBuf};

use rusqlite::ErrorCode;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "{} was written by a newer Precedent (format {found}; this one reads up to {known}). \
         Upgrade to open it; nothing was changed.", path.display()
    )]
    NewerFormat { path: PathBuf, found: u32, known: u32 },
    #[error("the memory at {} is damaged. It was left as it is; move it away to start a new one.", path.display())]
    Damaged { path: PathBuf },
    #[error("the memory at {} cannot be written: the disk is full", path.display())]
    DiskFull { path: PathBuf },
    #[error("the memory at {} is read-only. Allow writing, or set PRECEDENT_HOME to another folder.", path.display())]
    ReadOnly { path: PathBuf },
    #[error("cannot create {}: {cause}. PRECEDENT_HOME can name another folder.", path.display())]
    Create { path: PathBuf, cause: std::io::Error },
    #[error("cannot import {}: {cause}. Nothing was changed.", path.display())]
    Import { path: PathBuf, cause: String },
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
            _ => Self::Sqlite { path, cause },
        }
    }
}
