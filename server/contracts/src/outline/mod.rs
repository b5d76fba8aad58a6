//! What a provider declares, whether or not a route was followed to it. It is the floor under its surface.

mod wording;
mod writing;

use std::hash::BuildHasher;

use api_flow::Solution;
use api_frameworks::REGISTRY;
use api_model::{Mark, Name, NameSet, http::is_header_like};
use api_source::{
    index,
    program::{File, FileId, Program},
};
use precedent_base::RelPath;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

pub(crate) use self::{wording::Wording, writing::Writing};

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Outline {
    /// Those in which it serves. Empty for an application that serves nothing.
    pub(crate) languages: Vec<Name>,
    pub(crate) holders: Vec<Holder>,
    pub(crate) routes: Vec<WrittenRoute>,
    pub(crate) wordings: Vec<Wording>,
    /// The headers that its settings name.
    pub(crate) configured_headers: Vec<Name>,
    /// A digest of the constants that stand for keys, on which each file's part depends.
    constants: u64,
}

/// A class, or the keys that a function puts into dictionaries.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Holder {
    pub(crate) file: RelPath,
    pub(crate) class: Name,
    /// The function, and then the keys that a dictionary stands under. Empty for a class.
    pub(crate) path: Vec<Name>,
    pub(crate) bases: Vec<Name>,
    /// The class whose members a serializer also sends.
    pub(crate) model: Name,
    /// Its members are only set, on objects of any class.
    pub(crate) is_filling: bool,
    pub(crate) members: Vec<(Name, Mark)>,
    pub(crate) writings: Vec<Writing>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct WrittenRoute {
    pub(crate) file: RelPath,
    /// Without any prefix.
    pub(crate) path: Name,
    pub(crate) owner: Name,
    pub(crate) mark: Mark,
}

impl Holder {
    /// What a person would call it.
    pub(crate) fn name(&self) -> Name {
        let names = [self.class].into_iter().chain(self.path.iter().copied()).filter(|name| !name.is_empty());
        let name = Vec::from_iter(names.map(|name| name.as_str())).join(".");
        if name.is_empty() { self.file.stem().into() } else { name.into() }
    }

    pub(crate) fn has(&self, name: Name) -> bool {
        self.members.iter().any(|&(held, _)| held == name)
    }
}

fn take_leading<'s, T>(items: &mut &'s [T], is_wanted: impl Fn(&T) -> bool) -> &'s [T] {
    items.split_off(..items.iter().take_while(|item| is_wanted(item)).count()).unwrap_or_default()
}

impl Outline {
    /// `earlier` is the outline before some files were edited, whose other parts still hold.
    pub(crate) fn of(
        program: &Program<'_>,
        solution: &Solution,
        earlier: Option<(&Self, &[FileId])>,
    ) -> Self {
        let Solution { surface, surface_places: places, runs_for, .. } = solution;
        let with_handlers =
            FxHashSet::from_iter(surface.endpoints.iter().map(|endpoint| &places.get(endpoint.place).path));
        let serves = |(id, file): &(FileId, &File<'_>)| {
            let is_for_browser = program.rules(*id).shares_globals && !program.is_on_server(*id);
            !is_for_browser
                && (with_handlers.contains(file.path)
                    || (file.is_own && REGISTRY.is_server_imported_by(file.code)))
        };
        let languages =
            NameSet::from_iter((0..).zip(&program.files).filter(serves).map(|(id, _)| program.language(id)));
        let mut outline = Self { languages: languages.iter().copied().collect(), ..Self::default() };
        outline.languages.sort();
        let settings =
            program.environment.own.values().filter(|value| is_header_like(value) && !languages.is_empty());
        outline.configured_headers = settings.map(Name::from).collect();
        let constants = index::constant_keys(program);
        let spelt =
            |(name, mark): (Name, Mark)| (constants.get(&name).copied().flatten().unwrap_or(name), mark);
        let is_declaring = |(id, file): &(FileId, &File<'_>)| {
            languages.contains(&program.language(*id))
                && file.code.template.is_none()
                && !file.path.as_str().contains("migrations/")
        };
        outline.constants = constants.iter().fold(0, |all, entry| all ^ FxBuildHasher.hash_one(entry));
        let earlier = earlier
            .filter(|(it, _)| (it.constants, &it.languages) == (outline.constants, &outline.languages));
        let (mut holders, mut routes, mut wordings) =
            earlier.map(|(it, _)| (&it.holders[..], &it.routes[..], &it.wordings[..])).unwrap_or_default();
        for (file, File { path, .. }) in (0..).zip(&program.files).filter(is_declaring) {
            let first = outline.wordings.len();
            let kept = (
                take_leading(&mut holders, |it| it.file == **path),
                take_leading(&mut routes, |it| it.file == **path),
                take_leading(&mut wordings, |it| it.file == **path),
            );
            if earlier.is_some_and(|(_, edited)| !edited.contains(&file)) {
                outline.holders.extend_from_slice(kept.0);
                outline.routes.extend_from_slice(kept.1);
                outline.wordings.extend_from_slice(kept.2);
            } else {
                outline.add_file(program, file, spelt);
            }
            outline.wordings[first..].iter_mut().for_each(|wording| wording.find_endpoints(file, runs_for));
        }
        outline
    }

    fn add_file(
        &mut self,
        program: &Program<'_>,
        file: FileId,
        spelt: impl Fn((Name, Mark)) -> (Name, Mark),
    ) {
        let (path, code) = (program.path(file), program.code(file));
        self.wordings.extend(Wording::all_in(program, file, &spelt));
        let index::Outline { holders, routes, .. } = index::Outline::of(code);
        let holder =
            |index::Holder { class, path: inner, bases, model, is_filling, members, written }| Holder {
                writings: written.iter().map(|written| Writing::of(written, code.dialect)).collect(),
                file: path.clone(),
                class,
                path: inner,
                bases,
                model,
                is_filling,
                members: Vec::into_iter(members).map(&spelt).collect(),
            };
        self.holders.extend(holders.into_iter().map(holder));
        let route = |(route, owner, mark)| WrittenRoute { file: path.clone(), path: route, owner, mark };
        self.routes.extend(routes.into_iter().map(route));
    }

    /// The members that `self` has and `now` lacks, but for those that have only moved.
    pub(crate) fn lost_members<'o>(&'o self, now: &Self) -> Vec<(&'o Holder, Name, Mark)> {
        let keys = |outline: &Self| {
            let mut counts = FxHashMap::<(Name, Option<Name>, Name), usize>::default();
            for holder in &outline.holders {
                holder.members.iter().for_each(|&(name, _)| {
                    *counts.entry((holder.class, holder.path.last().copied(), name)).or_default() += 1
                });
            }
            counts
        };
        let (old, new) = (keys(self), keys(now));
        let gained = NameSet::from_iter(
            new.iter().filter(|(key, count)| old.get(*key) < Some(*count)).map(|(&(.., name), _)| name),
        );
        let mut lost = Vec::new();
        for holder in &self.holders {
            // A setter that was only renamed sets as many members as before.
            let is_as_full = |it: &Holder| {
                it.is_filling
                    && (it.class, &it.path) == (holder.class, &holder.path)
                    && it.members.len() >= holder.members.len()
            };
            for &(name, mark) in &holder.members {
                let key = (holder.class, holder.path.last().copied(), name);
                if new.get(&key) >= old.get(&key) || gained.contains(&name) {
                    continue;
                }
                let count = |outline: &Self| {
                    outline
                        .holders
                        .iter()
                        .filter(|it| {
                            (&it.file, it.class, &it.path) == (&holder.file, holder.class, &holder.path)
                                && it.has(name)
                        })
                        .count()
                };
                if count(now) < count(self)
                    && !now.inherits(holder, name)
                    && !(holder.is_filling && now.holders.iter().any(is_as_full))
                {
                    lost.push((holder, name, mark));
                }
            }
        }
        lost
    }

    fn inherits(&self, holder: &Holder, name: Name) -> bool {
        self.with_bases(holder).iter().skip(1).any(|base| base.has(name))
    }

    /// The holder, and the classes that it extends.
    pub(crate) fn with_bases<'o>(&'o self, holder: &'o Holder) -> Vec<&'o Holder> {
        const MAX_BASES: usize = 12;
        let mut all = vec![holder];
        for next in 0..MAX_BASES {
            let Some(bases) = all.get(next).map(|holder| &holder.bases).filter(|bases| !bases.is_empty())
            else {
                continue;
            };
            all.extend(self.holders.iter().filter(|other| {
                other.path.is_empty() && other.class != holder.class && bases.contains(&other.class)
            }));
        }
        all
    }

    /// The holder, and all else that it may send with its own members.
    pub(crate) fn with_sources<'o>(&'o self, holder: &'o Holder) -> Vec<&'o Holder> {
        let own =
            self.holders.iter().filter(|other| other.class == holder.class && other.file == holder.file);
        let models = NameSet::from_iter(
            own.map(|it| it.model).filter(|model| !model.is_empty() && holder.path.is_empty()),
        );
        let models =
            self.holders.iter().filter(|other| other.path.is_empty() && models.contains(&other.class));
        [holder].into_iter().chain(models).flat_map(|it| self.with_bases(it)).collect()
    }

    /// The routes that are written in `self`, and no longer as often in `now`.
    pub(crate) fn lost_routes<'o>(&'o self, now: &Self) -> Vec<&'o WrittenRoute> {
        let mut left = FxHashMap::<Name, usize>::default();
        now.routes.iter().for_each(|route| *left.entry(route.path).or_default() += 1);
        let kept =
            FxHashSet::from_iter(now.routes.iter().map(|route| (&route.file, route.path, route.owner)));
        let (same, mut lost): (Vec<_>, Vec<_>) =
            self.routes.iter().partition(|route| kept.contains(&(&route.file, route.path, route.owner)));
        let mut take = |route: &WrittenRoute| {
            left.get_mut(&route.path).filter(|count| **count > 0).map(|count| *count -= 1).is_some()
        };
        same.into_iter().for_each(|route| _ = take(route));
        lost.retain(|route| !take(route));
        lost
    }
}
