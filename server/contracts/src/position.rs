//! Asking git where a repository stands. It is mostly waiting, so it is done while the disk is read.

use api_source::lower::FileKind;
use precedent_base::RelPath;
use precedent_project::{BlobId, GitError, Repository, Standing};

use crate::cache::{Cache, Shelf};

/// The files of a commit that are of some [`FileKind`].
pub(crate) type Committed = Vec<(RelPath, BlobId)>;

pub(crate) struct Position {
    pub(crate) head: String,
    pub(crate) base: String,
    pub(crate) standing: Standing,
    /// Why the base that was named is not the one here. A commit id names something in one repository only.
    pub(crate) missing_base: Option<GitError>,
    /// It is the root's, is shallow, and has no base.
    pub(crate) lacks_base: bool,
    /// Empty if HEAD and the base are as they were.
    pub(crate) head_files: Committed,
    /// Empty also if the base is HEAD.
    pub(crate) base_files: Committed,
}

impl Position {
    /// `None` before the first commit. `known` is the HEAD and the base whose files are held already.
    pub(crate) fn of(
        repository: &Repository,
        named_base: Option<&str>,
        known: Option<(&str, &str)>,
        cache: &mut Cache,
    ) -> Result<Option<Self>, GitError> {
        let Some(head) = repository.head()? else { return Ok(None) };
        let (base, missing_base) = match repository.base(named_base, &head) {
            Err(missing @ GitError::MissingBase { .. }) => (repository.base(None, &head)?, Some(missing)),
            found => (found?, None),
        };
        let lacks_base = repository.folder.is_root() && base.is_none() && repository.is_shallow()?;
        let (base, standing) = base.unwrap_or_else(|| (head.clone(), Standing::Current));
        let is_new = known != Some((&head, &base));
        let head_files = if is_new { committed(repository, &head, cache)? } else { Vec::new() };
        let base_files =
            if is_new && base != head { committed(repository, &base, cache)? } else { Vec::new() };
        Ok(Some(Self { head, base, standing, missing_base, lacks_base, head_files, base_files }))
    }
}

pub(crate) fn committed(
    repository: &Repository,
    commit: &str,
    cache: &mut Cache,
) -> Result<Committed, GitError> {
    let key = format!("{commit} {}", repository.folder);
    if let Some(files) = cache.get(Shelf::Commits, &key) {
        return Ok(files);
    }
    let mut files = repository.files(commit)?;
    files.retain(|(path, _)| FileKind::of(path).is_some());
    cache.put_all(Shelf::Commits, [(key, &files)]);
    Ok(files)
}
