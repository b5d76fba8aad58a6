//! The workspace as git has it: at each repository's HEAD, and at its base.

use std::sync::{Arc, OnceLock};

use precedent_base::{Date, RelPath};
use precedent_project::{GitError, Listing, Repository, Root, Standing};
use rustc_hash::FxHashMap;

use crate::{
    cache::{Cache, Shelf},
    index::Index,
    position::Position,
    snapshot::Snapshot,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Point {
    Head,
    Base,
}

pub(crate) type Survey = Vec<(Repository, Result<Option<Position>, GitError>)>;

/// For each repository, so that a switch back to a recent branch finds its files listed.
const COMMITS_KEPT: usize = 6;

type Ancestry = FxHashMap<String, (usize, Date)>;

pub(crate) struct Checkout {
    pub(crate) repository: Repository,
    pub(crate) head: String,
    pub(crate) base: String,
    pub(crate) standing: Standing,
    head_files: Arc<Snapshot>,
    base_files: Arc<Snapshot>,
    /// Each ancestor of HEAD, with how many come before it and its date.
    ancestry: OnceLock<Ancestry>,
    /// The cache had the ancestry, or was given it.
    is_ancestry_kept: bool,
}

impl Checkout {
    pub(crate) fn commit(&self, point: Point) -> &str {
        if point == Point::Head { &self.head } else { &self.base }
    }

    /// Whether a commit is HEAD or one of its ancestors.
    pub(crate) fn includes(&self, commit: &str) -> bool {
        commit == self.head || commit == self.base || self.age_and_date(commit).is_some()
    }

    /// `None` unless the commit is HEAD or one of its ancestors.
    pub(crate) fn age_and_date(&self, commit: &str) -> Option<(usize, Date)> {
        let list = || self.repository.ancestry(&self.head).unwrap_or_default().into_iter().enumerate();
        self.ancestry
            .get_or_init(|| list().map(|(age, (id, date))| (id, (age, date))).collect())
            .get(commit)
            .copied()
    }
}

#[derive(Default)]
pub(crate) struct Checkouts {
    pub(crate) all: Vec<Checkout>,
    /// The folder of every repository, also of those with no commit yet.
    folders: Vec<RelPath>,
    /// The clone is shallow and no base was named or found, so what is committed is compared with nothing.
    pub(crate) lacks_base: bool,
}

impl Checkouts {
    /// Where each repository stands now.
    pub(crate) fn survey(
        &self,
        root: &Root,
        listing: &Listing,
        base: Option<&str>,
        cache: &mut Cache,
    ) -> Survey {
        let locate = |repository: Repository| {
            let held = self.all.iter().find(|held| held.repository.folder == repository.folder);
            let position =
                Position::of(&repository, base, held.map(|held| (&*held.head, &*held.base)), cache);
            (repository, position)
        };
        Repository::all(root, listing).into_iter().map(locate).collect()
    }

    /// Gives the errors that only cost a repository its history. A base that no repository has is fatal.
    pub(crate) fn refresh(
        &mut self,
        survey: Survey,
        index: &mut Index,
        listing: &Listing,
        base: Option<&str>,
    ) -> Result<Vec<GitError>, GitError> {
        self.folders = survey.iter().map(|(repository, _)| repository.folder.clone()).collect();
        let mut earlier = std::mem::take(&mut self.all);
        let (mut troubles, mut has_base) = (Vec::new(), false);
        self.lacks_base = false;
        for (repository, position) in survey {
            let open = || {
                let Some(position) = position? else { return Ok(None) };
                let Position { head, base, standing, missing_base, lacks_base, head_files, base_files } =
                    position;
                has_base |= missing_base.is_none();
                troubles.extend(missing_base);
                self.lacks_base |= lacks_base;
                let is_same = |held: &Checkout| {
                    (&held.repository.folder, &held.head, &held.base) == (&repository.folder, &head, &base)
                };
                if let Some(unchanged) = earlier.iter().position(is_same) {
                    return Ok(Some(Checkout { standing, ..earlier.swap_remove(unchanged) }));
                }
                let ancestry = index
                    .cache
                    .get::<(String, Ancestry)>(Shelf::Ancestry, repository.folder.as_str())
                    .filter(|(of, _)| *of == head);
                index.cache.trim(Shelf::Commits, COMMITS_KEPT * self.folders.len());
                let head_files = Arc::new(index.commit(&repository, head_files, listing)?);
                let base_files = if base == head {
                    head_files.clone()
                } else {
                    Arc::new(index.commit(&repository, base_files, listing)?)
                };
                Ok(Some(Checkout {
                    repository: repository.clone(),
                    head,
                    base,
                    standing,
                    head_files,
                    base_files,
                    is_ancestry_kept: ancestry.is_some(),
                    ancestry: ancestry.map_or_else(OnceLock::new, |(_, all)| all.into()),
                }))
            };
            match open() {
                Ok(checkout) => self.all.extend(checkout),
                Err(trouble) => troubles.push(trouble),
            }
        }
        match base.filter(|_| !has_base) {
            Some(_) if !troubles.is_empty() => Err(troubles.swap_remove(0)),
            Some(base) => {
                let message = format!("there is no commit here, so `{base}` cannot be the base");
                Err(GitError::Failed { folder: RelPath::default(), message })
            }
            None => Ok(troubles),
        }
    }

    /// Listing a long history is slow, so what was listed is kept until HEAD moves.
    pub(crate) fn keep_ancestry(&mut self, cache: &mut Cache) {
        for checkout in self.all.iter_mut().filter(|checkout| !checkout.is_ancestry_kept) {
            if let Some(ancestry) = checkout.ancestry.get().filter(|all| !all.is_empty()) {
                cache.put_all(
                    Shelf::Ancestry,
                    [(checkout.repository.folder.as_str().to_owned(), &(&checkout.head, ancestry))],
                );
                checkout.is_ancestry_kept = true;
            }
        }
    }

    /// The checkout that holds a file or a folder.
    pub(crate) fn holding(&self, path: &RelPath) -> Option<&Checkout> {
        let around = self.folders.iter().filter(|folder| path.inside(folder.as_str()).is_some());
        let nearest = around.max_by_key(|folder| folder.as_str().len())?;
        self.all.iter().find(|checkout| checkout.repository.folder == *nearest)
    }

    /// Each repository at that point. What no repository holds is as it is on disk.
    pub(crate) fn snapshot(&self, point: Point, disk: &Snapshot) -> Snapshot {
        let mut files = disk.files.clone();
        files.retain(|path, _| self.holding(path).is_none());
        for checkout in &self.all {
            let committed = if point == Point::Head { &checkout.head_files } else { &checkout.base_files };
            let is_own = |path: &RelPath| {
                self.holding(path)
                    .is_some_and(|holder| holder.repository.folder == checkout.repository.folder)
            };
            let sound = |path: &RelPath| checkout.base_files.files.get(path);
            files.extend(
                committed
                    .files
                    .iter()
                    .filter(|(path, _)| is_own(path))
                    .map(|(path, state)| (path.clone(), state.clone().or_earlier(sound(path)))),
            );
        }
        Snapshot { files }
    }
}
