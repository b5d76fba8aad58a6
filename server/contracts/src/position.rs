//! Asking git where a repository stands. It is mostly waiting, so it is done while the disk is read.

use api_source::lower::FileKind;
use precedent_base::RelPath;
use precedent_project::{Base, BlobId, GitError, Repository};

use crate::cache::{Cache, Shelf};

/// The files of a commit that are of some [`FileKind`].
pub(crate) type Committed = Vec<(RelPath, BlobId)>;

/// What names a repository's base. The first that it has wins.
#[derive(Clone, Copy)]
pub(crate) struct Named<'n> {
    /// The repository around it, which may hold it as a submodule, and that one's base.
    pub(crate) outer: Option<(&'n Repository, &'n Base)>,
    /// `--base`.
    pub(crate) revision: Option<&'n str>,
    /// `api.base`.
    pub(crate) branch: Option<&'n str>,
}

pub(crate) struct Position {
    pub(crate) head: String,
    pub(crate) base: Base,
    /// Why the base that was named is not the one here. A commit id names something in one repository only.
    pub(crate) missing_base: Option<GitError>,
    /// Why it has no base at all, so that HEAD stands in.
    pub(crate) no_base: Option<GitError>,
    /// Empty if HEAD and the base are as they were.
    pub(crate) head_files: Committed,
    /// Empty also if the base is HEAD.
    pub(crate) base_files: Committed,
}

impl Position {
    /// `None` before the first commit. `known` is the HEAD and the base whose files are held already.
    pub(crate) fn of(
        repository: &Repository,
        named: Named<'_>,
        known: Option<(&str, &str)>,
        cache: &mut Cache,
    ) -> Result<Option<Self>, GitError> {
        let Some(head) = repository.head()? else { return Ok(None) };
        let pinned = named.outer.and_then(|(outer, base)| repository.pinned_base(outer, base).transpose());
        let default = || repository.default_base(named.branch, &head);
        let (found, missing_base) = match pinned.or_else(|| Some(repository.base_at(named.revision?, &head)))
        {
            Some(Err(missing @ GitError::MissingBase { .. })) => (default(), Some(missing)),
            Some(found) => (found, None),
            None => (default(), None),
        };
        let (base, no_base) = match found {
            Ok(base) => (base, None),
            Err(cause) => (Base::head(&head), Some(cause)),
        };
        let is_new = known != Some((&head, &base.commit));
        let head_files = if is_new { committed(repository, &head, cache)? } else { Vec::new() };
        let base_files = if is_new && base.commit != head {
            committed(repository, &base.commit, cache)?
        } else {
            Vec::new()
        };
        Ok(Some(Self { head, base, missing_base, no_base, head_files, base_files }))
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
