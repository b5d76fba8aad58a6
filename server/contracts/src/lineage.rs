//! Where a dependency stands in git's history.
//!
//! A fact's timeline follows the default branch. What a branch or the saved files do to a use is only noted in
//! its fact, and can be taken back, so moving between commits adds nothing to the timeline.

use std::{cell::OnceCell, collections::BTreeMap, sync::Arc};

use api_model::Name;
use precedent_base::{Date, RelPath};
use precedent_project::Standing;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::{checkouts::Checkout, dependency::Dependency, past::Worlds, world::World};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Lineage {
    /// A commit that has the use. `None` while it is uncommitted, and outside this workspace's repositories.
    since: Option<Name>,
    /// Whether a base has had it.
    has_landed: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) absence: Option<Absence>,
}

/// Why the saved files lack a use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Absence {
    /// They are of a line of history that never had it.
    OtherLine,
    /// `at` was HEAD when that was seen.
    Removed { on: Date, at: Option<Name> },
}

/// What becomes of a fact whose use the saved files lack.
pub(crate) enum Fate {
    /// No base had it, and this line of history never did.
    Withdrawn,
    Absent(Absence),
    Ended {
        on: Date,
        at: Option<Name>,
    },
}

impl Lineage {
    pub(crate) fn removed_on(&self) -> Option<Date> {
        match self.absence? {
            Absence::Removed { on, .. } => Some(on),
            Absence::OtherLine => None,
        }
    }
}

pub(crate) struct Lines<'l> {
    worlds: &'l Worlds<'l>,
    /// By provider.
    at_base: &'l BTreeMap<RelPath, Vec<Dependency>>,
    keys_at_base: OnceCell<FxHashSet<String>>,
}

impl<'l> Lines<'l> {
    pub(crate) fn new(worlds: &'l Worlds<'l>, at_base: &'l BTreeMap<RelPath, Vec<Dependency>>) -> Self {
        Self { worlds, at_base, keys_at_base: OnceCell::new() }
    }

    /// The lineage of a use that the saved files show.
    pub(crate) fn of(&self, live: &Dependency, key: &str, earlier: Lineage) -> Lineage {
        let keys = || self.at_base.values().flatten().map(Dependency::key).collect();
        let is_at_base =
            || self.is_as_saved(live, self.worlds.base) || self.keys_at_base.get_or_init(keys).contains(key);
        let is_at_head = || {
            let blob = |world: &'l World, path| world.snapshot.files.get(path)?.blob.as_ref();
            self.is_as_saved(live, self.worlds.head)
                || live
                    .locations()
                    .any(|at| blob(self.worlds.head, &at.path) == blob(self.worlds.saved, &at.path))
        };
        let (kept, checkout) = (Lineage { absence: None, ..earlier }, self.checkout_of(live));
        let is_anchored = self.includes(live, kept.since);
        if kept.has_landed && is_anchored {
            kept
        } else if is_at_base() {
            Lineage { since: checkout.map(|it| Name::from(&it.base)), has_landed: true, ..kept }
        } else if !kept.has_landed && !is_anchored && is_at_head() {
            Lineage { since: checkout.map(|it| Name::from(&it.head)), ..kept }
        } else {
            kept
        }
    }

    pub(crate) fn fate(&self, gone: &Dependency, today: Date) -> Fate {
        let Lineage { since, has_landed, absence } = gone.lineage;
        let head = self.checkout_of(gone).map(|checkout| Name::from(&checkout.head));
        if !is_versioned(gone) {
            return Fate::Ended { on: today, at: None };
        }
        let was_on_this_line = if head.is_some() { self.includes(gone, since) } else { has_landed };
        if !was_on_this_line {
            return if has_landed { Fate::Absent(Absence::OtherLine) } else { Fate::Withdrawn };
        }
        let (on, at) = match absence {
            Some(Absence::Removed { on, at }) if !self.predates_removal(gone) => (on, at),
            _ => (gone.lineage.removed_on().unwrap_or(today), head),
        };
        let is_settled = |world| self.is_as_saved(gone, world);
        match is_settled(self.worlds.head) && is_settled(self.worlds.base) {
            true => Fate::Ended { on, at: self.checkout_of(gone).map(|checkout| Name::from(&checkout.base)) },
            false => Fate::Absent(Absence::Removed { on, at }),
        }
    }

    /// Whether HEAD has the commit that the use was seen in, and not the one at which it was missed.
    pub(crate) fn should_have(&self, absent: &Dependency) -> bool {
        self.includes(absent, absent.lineage.since)
            && (absent.lineage.absence == Some(Absence::OtherLine) || self.predates_removal(absent))
    }

    /// Whether a use that is there again was never removed from this line of history. A linked checkout's commits
    /// are not followed, so there that is assumed.
    pub(crate) fn predates_removal(&self, absent: &Dependency) -> bool {
        match absent.lineage.absence {
            Some(Absence::Removed { at: Some(commit), .. }) => !self.includes(absent, Some(commit)),
            _ => is_versioned(absent),
        }
    }

    /// Whether the consumer's checkout lacks the latest commits of the default branch.
    pub(crate) fn is_behind(&self, dependency: &Dependency) -> bool {
        self.checkout_of(dependency).is_some_and(|checkout| checkout.standing != Standing::Current)
    }

    pub(crate) fn is_visiting(&self, dependency: &Dependency) -> bool {
        self.checkout_of(dependency).is_some_and(|checkout| checkout.standing == Standing::Visiting)
    }

    fn checkout_of(&self, dependency: &Dependency) -> Option<&'l Checkout> {
        self.worlds
            .checkouts
            .holding(dependency.consumer_folder.as_ref()?)
            .filter(|_| dependency.was_committed)
    }

    fn includes(&self, dependency: &Dependency, commit: Option<Name>) -> bool {
        self.checkout_of(dependency).zip(commit).is_some_and(|(checkout, commit)| checkout.includes(&commit))
    }

    /// Whether the consumer means in that world what it means as it is saved, or is missing from both.
    fn is_as_saved(&self, dependency: &Dependency, world: &World) -> bool {
        let analysis = |world: &World| {
            Some(Arc::as_ptr(&world.analyses[world.app_at(dependency.consumer_folder.as_ref()?)?]))
        };
        analysis(world) == analysis(self.worlds.saved)
    }
}

/// Otherwise each settled save is a revision.
fn is_versioned(dependency: &Dependency) -> bool {
    dependency.was_committed || dependency.consumer_folder.as_ref().is_some_and(RelPath::is_outside)
}
