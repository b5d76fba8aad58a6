//! The workspace as git has it: at each repository's HEAD, and at its base.

use std::sync::{Arc, OnceLock};

use precedent_base::{Date, RelPath};
use precedent_project::{Base, GitError, Listing, Repository, Root, Standing, Unreadable};
use rustc_hash::FxHashMap;

use crate::{
    cache::{Cache, Shelf},
    index::Index,
    position::{Named, Position, committed},
    settings::Settings,
    snapshot::{FileState, Snapshot},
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
    /// What the user would call the base's branch, and its latest commit.
    pub(crate) branch: String,
    pub(crate) tip: String,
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

    /// The files whose contents a partial clone lacks, each with its commit.
    pub(crate) fn unfetched(&self) -> impl Iterator<Item = (&RelPath, &str)> {
        let points = [(&self.head_files, &self.head), (&self.base_files, &self.base)].into_iter();
        points.flat_map(|(files, commit)| unfetched(files).map(move |path| (path, commit.as_str())))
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

pub(crate) fn unfetched(snapshot: &Snapshot) -> impl Iterator<Item = &RelPath> {
    let reason = Unreadable::NotFetched.to_string();
    let lacks = move |file: &FileState| file.damage.as_ref().is_some_and(|damage| damage.reason == reason);
    snapshot.files.iter().filter(move |(_, file)| lacks(file)).map(|(path, _)| path)
}

#[derive(Default)]
pub(crate) struct Checkouts {
    pub(crate) all: Vec<Checkout>,
    /// The folder of every repository, also of those with no commit yet.
    folders: Vec<RelPath>,
    /// The folder of each repository whose commits are compared with nothing, and why.
    pub(crate) uncompared: Vec<(RelPath, String)>,
}

impl Checkouts {
    /// Where each repository stands now.
    pub(crate) fn survey(
        &self,
        root: &Root,
        listing: &Listing,
        (revision, settings): (Option<&str>, &[(RelPath, Settings)]),
        cache: &mut Cache,
    ) -> Survey {
        let mut survey = Survey::new();
        for repository in Repository::all(root, listing) {
            let folder = &repository.folder;
            let outer = survey.iter().rfind(|(outer, _)| folder.inside(outer.folder.as_str()).is_some());
            let outer = outer.and_then(|(outer, position)| match position {
                Ok(Some(Position { base, missing_base: None, .. })) => Some((outer, base)),
                _ => None,
            });
            let branch =
                settings.iter().find(|(at, _)| at == folder).and_then(|(_, own)| own.base.as_deref());
            // What a partial clone lacked may have been fetched since.
            let held = self
                .all
                .iter()
                .find(|held| held.repository.folder == *folder && held.unfetched().next().is_none());
            let known = held.map(|held| (&*held.head, &*held.base));
            let position = Position::of(&repository, Named { outer, revision, branch }, known, cache);
            survey.push((repository, position));
        }
        survey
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
        earlier.retain(|held| held.unfetched().next().is_none());
        self.uncompared.clear();
        for (repository, position) in survey {
            let open = || -> Result<Option<Checkout>, GitError> {
                let Some(position) = position? else { return Ok(None) };
                let Position { head, base, missing_base, no_base, head_files, base_files } = position;
                let Base { name: branch, commit: base, tip, standing } = base;
                has_base |= missing_base.is_none();
                troubles.extend(missing_base);
                self.uncompared.extend(no_base.map(|cause| (repository.folder.clone(), cause.to_string())));
                let is_same = |held: &Checkout| {
                    (&held.repository.folder, &held.head, &held.base) == (&repository.folder, &head, &base)
                };
                if let Some(unchanged) = earlier.iter().position(is_same) {
                    return Ok(Some(Checkout { branch, tip, standing, ..earlier.swap_remove(unchanged) }));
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
                    branch,
                    tip,
                    standing,
                    head_files,
                    base_files,
                    is_ancestry_kept: ancestry.is_some(),
                    ancestry: ancestry.map_or_else(OnceLock::new, |(_, all)| all.into()),
                }))
            };
            match open() {
                Ok(checkout) => self.all.extend(checkout),
                Err(trouble) => {
                    self.uncompared.push((repository.folder.clone(), trouble.to_string()));
                    troubles.push(trouble);
                }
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

    /// Adds to the disk's files, as HEAD has them, those that a sparse checkout leaves out.
    pub(crate) fn fill_sparse(&self, disk: &mut Snapshot) {
        for checkout in &self.all {
            for path in checkout.repository.sparse_files().unwrap_or_default() {
                if let Some(file) = checkout.head_files.files.get(&path) {
                    disk.files.entry(path).or_insert_with(|| file.clone());
                }
            }
        }
    }

    /// The files of the base, with one repository at the latest commit of its base's branch.
    pub(crate) fn at_tip(
        &self,
        checkout: &Checkout,
        base: &Snapshot,
        index: &mut Index,
        listing: &Listing,
    ) -> Result<Snapshot, GitError> {
        let listed = committed(&checkout.repository, &checkout.tip, &mut index.cache)?;
        let mut tip = index.commit(&checkout.repository, listed, listing)?;
        let is_own = |path: &RelPath| self.holding(path).is_some_and(|holder| std::ptr::eq(holder, checkout));
        tip.files.retain(|path, _| is_own(path));
        tip.files.extend(
            base.files
                .iter()
                .filter(|(path, _)| !is_own(path))
                .map(|(path, file)| (path.clone(), file.clone())),
        );
        Ok(tip)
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
