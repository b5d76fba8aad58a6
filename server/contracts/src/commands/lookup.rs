//! Finds an API or a field by a name that a person typed, or says which ones they may have meant.

use std::sync::Arc;

use api_model::{NameSet, surface::Field};
use precedent_base::words;

use crate::{
    Contracts, Error,
    analysis::Analysis,
    apps::squashed,
    catalog::{Declared, declared_fields},
    matching::find_app,
};

const MAX_CANDIDATES: usize = 10;

pub(super) fn not_found(message: String, near: Vec<String>, all: Vec<String>) -> Error {
    let (lead, mut candidates) = if near.is_empty() { ("There is", all) } else { ("Did you mean", near) };
    let mut seen = std::collections::BTreeSet::new();
    candidates.retain(|candidate| seen.insert(candidate.clone()));
    let listed = words::short_list(&candidates, MAX_CANDIDATES);
    let message = match lead {
        _ if candidates.is_empty() => message,
        "There is" => format!("{message} Known: {listed}."),
        _ => format!(
            "{message} {lead} {}?",
            if candidates.len() <= MAX_CANDIDATES { listed.replace(" and ", " or ") } else { listed }
        ),
    };
    Error::NotFound { message, candidates }
}

/// What "Course API", "courses" and "course-service" have in common.
pub(super) fn core_of(name: &str) -> String {
    squashed(name).trim_end_matches("api").trim_end_matches("service").trim_end_matches('s').to_owned()
}

impl Contracts {
    /// The applications that serve something, or once did. A linked one counts if it is used here.
    pub(crate) fn providers(&self) -> Vec<usize> {
        let served_once = |app: usize| {
            self.past
                .versions(&self.now.apps[app].folder)
                .iter()
                .any(|(served, _)| !served.surface.endpoints.is_empty())
        };
        (0..self.now.apps.len())
            .filter(|&app| {
                self.now.apps[app].is_own() || !self.dependencies_on(&self.now.apps[app].folder).is_empty()
            })
            .filter(|&app| !self.now.analyses[app].surface.endpoints.is_empty() || served_once(app))
            .filter(|&app| !self.only_describes_another(app))
            .collect()
    }

    /// Whether it is a document that nobody calls, of what another application's code serves.
    fn only_describes_another(&self, app: usize) -> bool {
        let own = &self.now.analyses[app].surface.endpoints;
        let serves_most = |other: &Arc<Analysis>| {
            let coded = NameSet::from_iter(
                other.surface.endpoints.iter().filter(|it| !it.is_from_spec).map(|it| it.key),
            );
            2 * own.iter().filter(|it| coded.contains(&it.key)).count() > own.len()
        };
        own.iter().all(|it| it.is_from_spec)
            && self.now.analyses.iter().any(serves_most)
            && self.dependencies_on(&self.now.apps[app].folder).is_empty()
    }

    pub(crate) fn api_named(&self, name: &str) -> Result<usize, Error> {
        let (apps, providers, plain) = (&self.now.apps, self.providers(), squashed(name));
        if let Some(exact) = find_app(apps, name).filter(|app| providers.contains(app)) {
            return Ok(exact);
        }
        let aliases = |app: usize| apps[app].aliases.iter().map(|alias| squashed(alias));
        let with = |test: &dyn Fn(&str) -> bool| {
            providers
                .iter()
                .copied()
                .filter(|&app| aliases(app).any(|alias| test(&alias)))
                .collect::<Vec<_>>()
        };
        if let [only] = with(&|alias| !core_of(&plain).is_empty() && core_of(alias) == core_of(&plain))[..] {
            return Ok(only);
        }
        let near = with(&|alias| {
            !words::near_misses(&plain, [alias]).is_empty()
                || (core_of(&plain).len() > 2 && alias.contains(&core_of(&plain)))
        });
        let names = |found: &[usize]| found.iter().map(|&app| apps[app].name.clone()).collect();
        let message = if providers.is_empty() {
            "No API was found in this workspace.".to_owned()
        } else if self.fields_named(&providers, name).is_ok() {
            format!("\"{name}\" is a field, so name its API before it.")
        } else {
            format!("No API is called \"{name}\".")
        };
        Err(not_found(message, names(&near), names(&providers)))
    }

    /// What an API serves now, followed by the fields that it served only before. Only the names that some field
    /// which passes the test has, or had.
    pub(super) fn fields_of(&self, app: usize, test: impl Fn(&Field) -> bool) -> Vec<(Declared<'_>, bool)> {
        let (folder, now) = (&self.now.apps[app].folder, &self.now.analyses[app]);
        let dependencies = self.dependencies_on(folder);
        let versions =
            self.past.versions(folder).into_iter().filter(|(served, _)| served.digest != now.digest);
        let earlier = Vec::from_iter(versions.map(|(served, _)| &served.surface));
        let fields = now.surface.fields().chain(earlier.iter().flat_map(|surface| surface.fields()));
        let names = NameSet::from_iter(fields.filter(|field| test(field)).map(|field| field.name));
        let declared_in = |surface| declared_fields(surface, &dependencies, |it| names.contains(&it.name));
        let mut all = Vec::from_iter(declared_in(&now.surface).into_iter().map(|field| (field, true)));
        for surface in earlier {
            let is_held = |old: &Declared<'_>, all: &[(Declared<'_>, bool)]| {
                all.iter().any(|(held, _)| {
                    held.field.name == old.field.name
                        && (held.field.owner == old.field.owner || held.paths == old.paths)
                })
            };
            let gone = Vec::from_iter(declared_in(surface).into_iter().filter(|old| !is_held(old, &all)));
            all.extend(gone.into_iter().map(|field| (field, false)));
        }
        all
    }

    /// Every declaration that `description`, `Course.description` `teacher.name` or a label in full can mean.
    pub(super) fn fields_named(
        &self,
        apis: &[usize],
        name: &str,
    ) -> Result<Vec<(usize, Declared<'_>, bool)>, Error> {
        let fields_where = |test: &dyn Fn(&Field) -> bool| {
            let of = |app| {
                self.fields_of(app, test).into_iter().map(move |(field, is_served)| (app, field, is_served))
            };
            Vec::from_iter(apis.iter().copied().flat_map(of))
        };
        let (holder, last) = name
            .rsplit_once('.')
            .map_or((None, name), |(holder, last)| (holder.rsplit('.').next().map(squashed), last));
        let plain = squashed(last);
        let is_alike =
            |field: &Field| [field.name, field.code_name].iter().any(|known| squashed(known) == plain);
        // A label in full has the name anywhere in it.
        let all = fields_where(&|field| name.contains(field.name.as_str()) || is_alike(field));
        let is_in_holder = |app: usize, declared: &Declared<'_>| {
            let parents = declared.paths.values().filter_map(|path| path.iter().rev().nth(1));
            let is_it = |it: &Field| (it.place, it.name) == (declared.field.place, declared.field.name);
            let heirs = self.now.analyses[app].surface.objects().filter(|it| it.fields.iter().any(is_it));
            let mut holders =
                [&declared.field.owner].into_iter().chain(parents).chain(heirs.map(|it| &it.name));
            holder.as_ref().is_none_or(|holder| holders.any(|name| squashed(name) == *holder))
        };
        if all.iter().any(|(_, declared, _)| declared.qualified_name() == name) {
            return Ok(all
                .into_iter()
                .filter(|(_, declared, _)| declared.qualified_name() == name)
                .collect());
        }
        let is_exact =
            all.iter().any(|(app, declared, _)| declared.field.name == last && is_in_holder(*app, declared));
        let is_called = |declared: &Declared<'_>| match is_exact {
            true => declared.field.name == last,
            false => is_alike(declared.field),
        };
        let found =
            Vec::from_iter(all.into_iter().filter(|(app, it, _)| is_called(it) && is_in_holder(*app, it)));
        if !found.is_empty() {
            return Ok(found);
        }
        let others = fields_where(&|_| true);
        let near =
            words::near_misses(last, others.iter().map(|(_, declared, _)| declared.field.name.as_str()));
        let label =
            |(app, declared, _): &(usize, Declared<'_>, bool)| self.label_of(*app, declared, apis.len() > 1);
        let whose = if let [only] = apis { self.now.apps[*only].name.as_str() } else { "No API here" };
        let message = format!("{whose} has {} field \"{name}\".", if apis.len() == 1 { "no" } else { "a" });
        Err(not_found(
            message,
            others
                .iter()
                .filter(|(_, declared, _)| near.contains(&declared.field.name.as_str()))
                .map(label)
                .collect(),
            others.iter().map(label).collect(),
        ))
    }

    /// Refuses a name that has found several fields. One that is served counts before those that only were.
    pub(super) fn require_one(
        &self,
        found: &mut Vec<(usize, Declared<'_>, bool)>,
        with_api: bool,
    ) -> Result<(), Error> {
        if found.iter().any(|(.., is_served)| *is_served) {
            found.retain(|(.., is_served)| *is_served);
        }
        let labels =
            Vec::from_iter(found.iter().map(|(app, declared, _)| self.label_of(*app, declared, with_api)));
        match labels.iter().all(|label| *label == labels[0]) {
            true => Ok(()),
            false => Err(not_found("That fits more than one field.".to_owned(), labels, Vec::new())),
        }
    }

    fn label_of(&self, app: usize, declared: &Declared<'_>, with_api: bool) -> String {
        if with_api {
            format!("{} in {}", declared.qualified_name(), self.now.apps[app].name)
        } else {
            declared.qualified_name()
        }
    }
}
