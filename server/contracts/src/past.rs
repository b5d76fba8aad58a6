//! Each application's line of history: joins git's revisions with the remembered ones, and adds to those.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use precedent_base::{Date, RelPath};
use precedent_memory::Memory;
use rustc_hash::FxHashMap;

use crate::{
    cache::Cache,
    checkouts::{Checkout, Checkouts, Point},
    losses::Wanted,
    neighbours::Neighbour,
    revisions::{Revision, RevisionKind, Served, drop_uncommitted, load_revisions, load_served, record},
    world::World,
};

#[derive(Clone, Default)]
pub(crate) struct AppPast {
    /// What the saved files, HEAD and the base serve, newest first. The last one is the base.
    pub(crate) recent: Vec<Arc<Served>>,
    /// The remembered revisions on this line of history, oldest first.
    pub(crate) line: Vec<Revision>,
    /// The surfaces of those that could bear on a use, newest first.
    older: Vec<Arc<Served>>,
}

impl AppPast {
    fn has_older(&self) -> bool {
        self.line.iter().any(|revision| self.recent.iter().all(|served| served.digest != revision.digest))
    }

    /// Each distinct surface, newest first, with whether it is one of the recent ones.
    pub(crate) fn versions(&self) -> Vec<(&Served, bool)> {
        let remembered = self.older.iter().map(|served| (&**served, false));
        let mut seen = rustc_hash::FxHashSet::default();
        self.recent
            .iter()
            .map(|served| (&**served, true))
            .chain(remembered)
            .filter(|(served, _)| seen.insert(&served.digest))
            .collect()
    }
}

#[derive(Default)]
pub(crate) struct Past {
    pub(crate) apps: BTreeMap<RelPath, AppPast>,
    /// By digest. A long history holds many surfaces, so each is read only when it is needed.
    loaded: FxHashMap<String, Arc<Served>>,
}

/// The workspace at the three points that are compared.
pub(crate) struct Worlds<'w> {
    pub(crate) saved: &'w World,
    pub(crate) head: &'w World,
    pub(crate) base: &'w World,
    pub(crate) checkouts: &'w Checkouts,
    pub(crate) neighbours: &'w [Neighbour],
}

impl Past {
    pub(crate) fn versions(&self, folder: &RelPath) -> Vec<(&Served, bool)> {
        self.apps.get(folder).map(AppPast::versions).unwrap_or_default()
    }

    pub(crate) fn served(&self, folder: &RelPath, digest: &str) -> Option<&Served> {
        self.versions(folder).into_iter().map(|(served, _)| served).find(|served| served.digest == digest)
    }

    /// Picks the remembered surfaces that `wanted` could need. Without it, all of them.
    pub(crate) fn recall(
        &mut self,
        wanted: Option<(&mut Wanted, &mut Cache)>,
        memory: &Memory,
    ) -> precedent_memory::Result<()> {
        let Self { apps, loaded } = self;
        let mut load = |digest: &String| -> precedent_memory::Result<Option<Arc<Served>>> {
            if !loaded.contains_key(digest) {
                loaded.extend(
                    memory.read(|db| load_served(db, digest))?.map(|served| (digest.clone(), served)),
                );
            }
            Ok(loaded.get(digest).cloned())
        };
        let mut wanted = wanted;
        for (folder, past) in apps.iter_mut().filter(|(_, past)| past.has_older()) {
            let line = Vec::from_iter(past.line.iter().map(|revision| &revision.digest));
            let digests = match &mut wanted {
                Some((wanted, cache)) => wanted.among(folder, &line, cache, &mut load)?,
                None => line.into_iter().rev().collect(),
            };
            past.older = digests
                .into_iter()
                .filter_map(|digest| load(digest).transpose())
                .collect::<Result<_, _>>()?;
        }
        // What was read only to be compared is let go.
        loaded.retain(|_, served| Arc::strong_count(served) > 1);
        Ok(())
    }

    pub(crate) fn has_older(&self) -> bool {
        self.apps.values().any(AppPast::has_older)
    }

    /// Without a working memory, this still holds what git knows. Of linked APIs, only the `used` are remembered.
    pub(crate) fn refresh(
        &mut self,
        worlds: &Worlds<'_>,
        used: &BTreeSet<RelPath>,
        memory: &Memory,
        today: Date,
    ) -> precedent_memory::Result<()> {
        self.apps.clear();
        let mut seen_now = Vec::new();
        for (index, app) in worlds.saved.apps.iter().enumerate() {
            let saved = Served::of(worlds.saved, index);
            let at = |world: &World| {
                let found = world.counterpart(app, worlds.saved)?;
                let is_same = |(path, blob): (&RelPath, _)| {
                    world.snapshot.files.get(path).is_some_and(|file| file.blob.as_ref() == Some(blob))
                };
                let is_as_saved = Arc::ptr_eq(&world.analyses[found], &worlds.saved.analyses[index])
                    && saved.blobs.iter().all(is_same);
                Some(if is_as_saved { saved.clone() } else { Served::of(world, found) })
            };
            let head = at(worlds.head);
            let checkout = worlds.checkouts.holding(&app.folder).filter(|_| head.is_some());
            let (head, base) =
                (head.filter(|_| checkout.is_some()), at(worlds.base).filter(|_| checkout.is_some()));
            let commit = |point| checkout.map_or("", |checkout| checkout.commit(point)).to_owned();
            let linked = worlds.neighbours.iter().find(|it| !app.is_own() && it.app.folder == app.folder);
            let linked = linked.map(|it| &it.committed[..]).unwrap_or_default();
            let is_versioned = checkout.is_some() || !linked.is_empty();
            let saved_kind = if is_versioned { RevisionKind::Uncommitted } else { RevisionKind::Save };
            let points = [
                // A linked API's commits are not followed, so what its base serves is remembered as a save.
                (RevisionKind::Save, String::new(), linked.last().cloned()),
                (RevisionKind::Commit, commit(Point::Base), base.clone()),
                (RevisionKind::Commit, commit(Point::Head), head.clone()),
                (saved_kind, commit(Point::Head), Some(saved.clone())),
            ];
            let revision = |(kind, commit, served): (_, _, Option<Arc<Served>>)| {
                Some((
                    Revision { kind, commit, digest: served.as_ref()?.digest.clone(), seen: today },
                    served?,
                ))
            };
            if !worlds.saved.analyses[index].has_failed && (app.is_own() || used.contains(&app.folder)) {
                seen_now.push((
                    &app.folder,
                    checkout,
                    points.into_iter().filter_map(revision).collect::<Vec<_>>(),
                ));
            }
            self.apps.insert(
                app.folder.clone(),
                AppPast {
                    recent: [Some(saved), head, base]
                        .into_iter()
                        .flatten()
                        .chain(linked.iter().cloned())
                        .collect(),
                    ..AppPast::default()
                },
            );
        }

        let mut remembered = memory.read(load_revisions)?;
        let mut writes = Vec::new();
        for (folder, checkout, points) in seen_now {
            let mut rows = remembered.remove(folder).unwrap_or_default();
            let uncommitted = rows.extract_if(.., |row| row.kind == RevisionKind::Uncommitted).last();
            let age = |row: &Revision| age_of(row, checkout);
            rows.retain(|row| age(row).is_some());
            let mut added = Vec::new();
            for (mut revision, served) in points {
                rows.sort_by_cached_key(|row| std::cmp::Reverse(age(row)));
                let before = rows.iter().rfind(|row| age(row) >= age(&revision));
                let is_news = before
                    .map_or(!served.surface.endpoints.is_empty(), |before| before.digest != revision.digest);
                if is_news && age(&revision).is_some() {
                    match uncommitted
                        .as_ref()
                        .filter(|held| (held.kind, &held.digest) == (revision.kind, &revision.digest))
                    {
                        Some(held) => revision = held.clone(),
                        None => added.push((revision.clone(), served.clone())),
                    }
                    rows.push(revision);
                }
                self.loaded.entry(served.digest.clone()).or_insert(served);
            }
            rows.sort_by_cached_key(|row| std::cmp::Reverse(age(row)));
            let is_replaced = uncommitted.is_some_and(|held| !rows.contains(&held));
            if is_replaced || !added.is_empty() {
                writes.push((folder, is_replaced, added));
            }
            self.apps.entry(folder.clone()).or_default().line = rows;
        }
        if writes.is_empty() {
            return Ok(());
        }
        memory.write(|db| {
            for (folder, is_replaced, added) in &writes {
                if *is_replaced {
                    drop_uncommitted(db, folder)?;
                }
                added.iter().try_for_each(|(revision, served)| record(db, folder, revision, served))?;
            }
            Ok(())
        })
    }
}

/// Larger for older revisions. `None` for a commit on another line of history, which must not count.
fn age_of(revision: &Revision, checkout: Option<&Checkout>) -> Option<usize> {
    match revision.kind {
        RevisionKind::Uncommitted => Some(0),
        RevisionKind::Save => Some(usize::MAX),
        RevisionKind::Commit if revision.commit == checkout?.head => Some(1),
        RevisionKind::Commit => checkout?.age_and_date(&revision.commit).map(|(age, _)| age + 1),
    }
}
