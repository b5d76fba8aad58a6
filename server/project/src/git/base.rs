//! Choosing the commit that a checkout is compared with.

use std::collections::BTreeSet;

use super::{GitError, Repository};

/// A default branch has one of these names, where no remote says which it is.
const USUAL_NAMES: [&str; 2] = ["main", "master"];
/// A topic branch may have one of these too, so they count only in a clone that shows other branches.
const OTHER_NAMES: [&str; 4] = ["develop", "trunk", "development", "dev"];

/// How HEAD stands to the default branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// It has all of that branch's commits.
    Current,
    /// It lacks the latest, or may.
    Behind,
    /// It is detached at one of the earlier ones, as in a bisection.
    Visiting,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Base {
    /// As a person would write it, such as `origin/main`.
    pub name: String,
    /// The merge base. What the branch gained after HEAD left it is not something that HEAD removed.
    pub commit: String,
    /// The branch's latest commit.
    pub tip: String,
    pub standing: Standing,
}

impl Base {
    /// With this one, only what is not committed is compared.
    pub fn head(head: &str) -> Self {
        Self {
            name: "HEAD".to_owned(),
            commit: head.to_owned(),
            tip: head.to_owned(),
            standing: Standing::Current,
        }
    }
}

struct Branch<'l> {
    /// `None` for a local one.
    remote: Option<&'l str>,
    name: &'l str,
    /// With its remote. For a remote's HEAD, that of the branch which it points to.
    label: &'l str,
    tip: &'l str,
    is_checked_out: bool,
}

impl<'l> Branch<'l> {
    const FORMAT: &'static str = "--format=%(HEAD)%(objectname) %(refname) %(symref)";

    fn parse(line: &'l str) -> Option<Self> {
        let mut words = line.get(1..)?.split_whitespace();
        let (tip, reference, target) = (words.next()?, words.next()?, words.next());
        let (remote, name) = match reference.strip_prefix("refs/remotes/") {
            Some(rest) => rest.split_once('/').map(|(remote, name)| (Some(remote), name))?,
            None => (None, reference.strip_prefix("refs/heads/")?),
        };
        let label = target.unwrap_or(reference).splitn(3, '/').nth(2)?;
        Some(Self { remote, name, label, tip, is_checked_out: line.starts_with('*') })
    }

    /// `origin` comes before other remotes, and those before local branches.
    fn rank(&self) -> u8 {
        match self.remote {
            Some("origin") => 0,
            Some(_) => 1,
            None => 2,
        }
    }
}

/// The best of the branches with one of these names.
fn named<'b, 'l>(branches: &'b [Branch<'l>], names: &[&str]) -> Option<&'b Branch<'l>> {
    let place = |branch: &Branch<'_>| names.iter().position(|&name| name == branch.name);
    let found = branches.iter().filter_map(|branch| Some(((branch.rank(), place(branch)?), branch)));
    found.min_by_key(|(order, _)| *order).map(|(_, branch)| branch)
}

fn default_among<'b, 'l>(branches: &'b [Branch<'l>]) -> Option<&'b Branch<'l>> {
    let has_several = branches.iter().map(|branch| branch.name).collect::<BTreeSet<_>>().len() > 1;
    let only_local = branches.first().filter(|only| branches.len() == 1 && only.remote.is_none());
    // A remote's own word outranks any name.
    named(branches, &["HEAD"])
        .or_else(|| named(branches, &USUAL_NAMES))
        .or_else(|| named(branches, &OTHER_NAMES).filter(|_| has_several))
        .or(only_local)
}

impl Repository {
    /// For a revision that the user named.
    pub fn base_at(&self, revision: &str, head: &str) -> Result<Base, GitError> {
        let tip = self.resolve(revision)?;
        let commit = self.answer(&["merge-base", head, &tip])?.unwrap_or_else(|| tip.clone());
        Ok(Base { name: revision.to_owned(), commit, tip, standing: Standing::Behind })
    }

    /// For the default branch, which a setting may name.
    pub fn default_base(&self, setting: Option<&str>, head: &str) -> Result<Base, GitError> {
        let listed =
            self.answer(&["for-each-ref", Branch::FORMAT, "refs/heads", "refs/remotes"])?.unwrap_or_default();
        let branches: Vec<_> = listed.lines().filter_map(Branch::parse).collect();
        let found = match setting {
            Some(name) => {
                named(&branches, &[name]).or_else(|| branches.iter().find(|branch| branch.label == name))
            }
            None => default_among(&branches),
        };
        let (branch, commit) = match (found, setting) {
            // A shallow clone may have been given its one branch by hand, so it proves nothing.
            (Some(branch), None)
                if branches.len() == 1 && !USUAL_NAMES.contains(&branch.name) && self.is_shallow()? =>
            {
                return Err(GitError::ShallowHistory);
            }
            (Some(branch), _) if branch.tip == head => (branch, Some(head.to_owned())),
            (Some(branch), _) => (branch, self.answer(&["merge-base", head, branch.tip])?),
            (None, Some(name)) => {
                let (base, folder) =
                    (format!("origin/{}", name.trim_start_matches("origin/")), self.folder.clone());
                return Err(GitError::MissingBase { base, folder, shallow: self.is_shallow()? });
            }
            (None, None) => return Err(self.no_base()?),
        };
        let Some(commit) = commit else { return Err(self.no_base()?) };
        let standing = if commit == branch.tip {
            Standing::Current
        } else if commit == head && !branches.iter().any(|branch| branch.is_checked_out) {
            Standing::Visiting
        } else {
            Standing::Behind
        };
        Ok(Base { name: branch.label.to_owned(), commit, tip: branch.tip.to_owned(), standing })
    }

    /// For a submodule: the commit that the base of the repository around it has there. `None` if it has none.
    pub fn pinned_base(&self, outer: &Self, outer_base: &Base) -> Result<Option<Base>, GitError> {
        let Some(commit) = outer.pin(&outer_base.commit, &self.folder)? else { return Ok(None) };
        if self.commit(&commit)?.is_none() {
            return Err(GitError::MissingPin { folder: self.folder.clone(), commit });
        }
        let later = (outer_base.tip != outer_base.commit).then(|| outer.pin(&outer_base.tip, &self.folder));
        let tip = later.transpose()?.flatten().map(|tip| self.commit(&tip)).transpose()?.flatten();
        Ok(Some(Base { tip: tip.unwrap_or_else(|| commit.clone()), commit, ..outer_base.clone() }))
    }

    fn no_base(&self) -> Result<GitError, GitError> {
        Ok(if self.is_shallow()? {
            GitError::ShallowHistory
        } else {
            GitError::NoDefaultBranch(self.folder.clone())
        })
    }
}
