//! The index on disk. It only saves time, so any trouble with it is passed over.
//!
//! For the same reason no write waits for the disk. A power cut can then damage the file, so each value
//! carries a checksum, and a file that SQLite finds damaged is started anew.

use std::{fs, path::PathBuf, time::Duration};

use api_documents::manifest::is_manifest;
use api_source::lower::{FileKind, is_build_file, is_compiler_settings};
use precedent_base::RelPath;
use precedent_memory::rusqlite::{Connection, Error, ErrorCode, OptionalExtension, Result, params};
use precedent_project::{BlobId, Stamp, edit::create_private};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// What was last seen at a path.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Seen {
    pub(crate) stamp: Stamp,
    pub(crate) blob: Option<BlobId>,
    /// The last content there that parsed.
    pub(crate) sound_blob: Option<BlobId>,
}

#[derive(Clone, Copy)]
pub(crate) enum Shelf {
    Files,
    Summaries,
    /// Earlier texts of files that declare fields, where git does not have them.
    Texts,
    Analyses,
    /// For each application, what it lost from one remembered revision to the next.
    Losses,
    /// For each repository, the ancestors of its HEAD.
    Ancestry,
    /// What other workspaces need to know of this one.
    Digests,
    /// The files of recent commits.
    Commits,
}

pub(crate) struct Cache {
    file: PathBuf,
    connection: Option<Connection>,
}

impl Cache {
    pub(crate) fn new(folder: PathBuf) -> Self {
        Self { file: folder.join("contracts.db"), connection: None }
    }

    /// The same cache, for another thread.
    pub(crate) fn twin(&self) -> Self {
        Self { file: self.file.clone(), connection: None }
    }

    fn connect(&mut self, creates: bool) -> Option<&mut Connection> {
        if self.connection.is_none() && (creates || self.file.exists()) {
            create_private(&self.file).ok()?;
            let mut opened = self.open();
            if opened.as_ref().is_err_and(is_damage) {
                fs::remove_file(&self.file).and_then(|()| create_private(&self.file)).ok()?;
                opened = self.open();
            }
            self.connection = opened.ok();
        }
        self.connection.as_mut()
    }

    fn open(&self) -> Result<Connection> {
        let db = Connection::open(&self.file)?;
        db.busy_timeout(Duration::from_secs(2))?;
        db.execute_batch(
            "PRAGMA synchronous = OFF;
             CREATE TABLE IF NOT EXISTS entries (shelf INTEGER, key TEXT, format INTEGER, value BLOB, PRIMARY KEY (shelf, key))",
        )?;
        Ok(db)
    }

    fn unless_damaged<T>(&mut self, outcome: Result<T>) -> Option<T> {
        if outcome.as_ref().is_err_and(is_damage) {
            self.connection = None;
            fs::remove_file(&self.file).ok();
        }
        outcome.ok()
    }

    fn format(shelf: Shelf) -> &'static str {
        if matches!(shelf, Shelf::Texts) { "0" } else { env!("SUMMARY_FORMAT") }
    }

    pub(crate) fn get_all(&mut self, shelf: Shelf, keys: &[String]) -> Vec<Option<Vec<u8>>> {
        let read = |db: &mut Connection| {
            let db = db.transaction()?;
            let mut select =
                db.prepare("SELECT value FROM entries WHERE shelf = ?1 AND key = ?2 AND format = ?3")?;
            keys.iter()
                .map(|key| {
                    let sealed =
                        select.query_row(params![shelf as u8, key, Self::format(shelf)], |row| row.get(0));
                    Ok(sealed.optional()?.and_then(|sealed| unseal(key, sealed)))
                })
                .collect::<Result<_>>()
        };
        let found = self.connect(false).map(read);
        found.and_then(|found| self.unless_damaged(found)).unwrap_or_else(|| vec![None; keys.len()])
    }

    pub(crate) fn get<T: DeserializeOwned>(&mut self, shelf: Shelf, key: &str) -> Option<T> {
        postcard::from_bytes(&self.get_all(shelf, &[key.to_owned()]).pop()??).ok()
    }

    pub(crate) fn put_all<'v, T: Serialize + 'v>(
        &mut self,
        shelf: Shelf,
        entries: impl IntoIterator<Item = (String, &'v T)>,
    ) {
        let mut entries = entries.into_iter().peekable();
        let Some(db) = entries.peek().is_some().then(|| self.connect(true)).flatten() else { return };
        let write = || {
            let db = db.transaction()?;
            for (key, value) in entries {
                let value = seal(&key, postcard::to_stdvec(value).unwrap_or_default());
                db.prepare_cached("INSERT OR REPLACE INTO entries VALUES (?1, ?2, ?3, ?4)")?
                    .execute(params![shelf as u8, key, Self::format(shelf), value])?;
            }
            db.commit()
        };
        let written = write();
        self.unless_damaged(written);
    }

    /// Every save adds a summary and an analysis. Once a shelf has more than `most`, the oldest go.
    pub(crate) fn trim(&mut self, shelf: Shelf, most: usize) {
        let sql = "DELETE FROM entries WHERE shelf = ?1 AND rowid <=
                   (SELECT rowid FROM entries WHERE shelf = ?1 ORDER BY rowid DESC LIMIT 1 OFFSET ?2)";
        if let Some(db) = self.connect(false) {
            db.execute(sql, params![shelf as u8, most as i64]).ok();
        }
    }
}

fn is_damage(error: &Error) -> bool {
    matches!(error.sqlite_error_code(), Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase))
}

fn checksum(key: &str, value: &[u8]) -> [u8; 8] {
    xxh3_64_with_seed(value, xxh3_64(key.as_bytes())).to_le_bytes()
}

fn seal(key: &str, mut value: Vec<u8>) -> Vec<u8> {
    value.extend(checksum(key, &value));
    value
}

fn unseal(key: &str, mut sealed: Vec<u8>) -> Option<Vec<u8>> {
    let (value, _) = sealed.split_last_chunk().filter(|(value, sum)| checksum(key, value) == **sum)?;
    sealed.truncate(value.len());
    Some(sealed)
}

/// A summary depends on the content and on how the file's name says to read it.
pub(crate) fn summary_key(path: &RelPath, blob: &BlobId) -> String {
    let is_named = is_build_file(path)
        || is_manifest(path)
        || is_compiler_settings(path)
        || FileKind::of(path) == Some(FileKind::Razor);
    format!("{blob}.{}", if is_named { path.name() } else { path.extension() })
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::{Cache, Shelf};

    #[test]
    fn a_damaged_page_gives_no_wrong_value_and_is_replaced() {
        let value = "x".repeat(20_000);
        for page in 0..7 {
            let folder = tempfile::tempdir().unwrap();
            let open = || Cache::new(folder.path().to_owned());
            open().put_all(Shelf::Texts, [("key".to_owned(), &value)]);
            let mut bytes = fs::read(open().file).unwrap();
            bytes[page * 4096..][..2000].fill(b'y');
            fs::write(open().file, bytes).unwrap();

            let mut cache = open();
            assert_eq!(cache.get::<String>(Shelf::Texts, "key"), None, "page {page}");
            (0..2).for_each(|_| cache.put_all(Shelf::Texts, [("key".to_owned(), &value)]));
            assert!(open().get(Shelf::Texts, "key") == Some(value.clone()), "page {page}");
        }
    }
}
