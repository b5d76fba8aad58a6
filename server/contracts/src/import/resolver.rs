//! Turns a request into the endpoint and the declared fields that it uses. Whatever else it holds is dropped here.

use std::collections::BTreeSet;

use api_documents::{
    looks_like_secret,
    manifest::{Always, Role},
    traffic::{Exchange, Selected, UseId, selected},
};
use api_model::{
    Name,
    surface::{Part, Surface},
    url::{Url, segments},
};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::{
    apps::{App, squashed},
    matching::{Directory, Doubt, Target, find_app},
};

/// Past this many, the known destinations are forgotten and unmatched requests share one label.
const MOST_DISTINCT: usize = 100_000;
const MOST_PREFIX_SEGMENTS: usize = 3;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Use {
    pub(super) app: usize,
    pub(super) endpoint: Name,
    pub(super) is_sure: bool,
    pub(super) names: BTreeSet<(Role, Vec<Name>)>,
    pub(super) always: Always,
}

pub(super) struct Resolver<'w> {
    apps: &'w [App],
    surfaces: &'w [&'w [&'w Surface]],
    directory: &'w Directory,
    api: Option<usize>,
    /// The fixed segments of every route.
    literals: FxHashSet<&'static str>,
    destinations: FxHashMap<(String, Option<String>), Vec<Target>>,
    /// What a request uses, or its label if it reaches nothing here.
    outcomes: IndexSet<Result<Vec<Use>, String>, FxBuildHasher>,
}

impl<'w> Resolver<'w> {
    pub(super) fn new(
        apps: &'w [App],
        surfaces: &'w [&'w [&'w Surface]],
        directory: &'w Directory,
        api: Option<usize>,
    ) -> Self {
        let routes = surfaces.iter().copied().flatten().flat_map(|surface| &surface.endpoints);
        let literals =
            routes.flat_map(|endpoint| segments(&endpoint.path)).flatten().map(|it| it.as_str()).collect();
        Self {
            apps,
            surfaces,
            directory,
            api,
            literals,
            destinations: FxHashMap::default(),
            outcomes: IndexSet::default(),
        }
    }

    pub(super) fn get(&self, id: UseId) -> Result<&[Use], &str> {
        self.outcomes[id as usize].as_deref().map_err(String::as_str)
    }

    pub(super) fn resolve(&mut self, exchange: &Exchange) -> UseId {
        let label = format!("{} {}", exchange.method, self.masked(&exchange.url));
        if self.destinations.len() > MOST_DISTINCT {
            self.destinations.clear();
        }
        let key = (label, exchange.provider.clone());
        if !self.destinations.contains_key(&key) {
            let targets = self.targets(exchange, &key.0[exchange.method.len() + 1..]);
            self.destinations.insert(key.clone(), targets);
        }
        let uses = Vec::from_iter(self.destinations[&key].iter().map(|target| self.use_of(target, exchange)));
        let label = if self.outcomes.len() > MOST_DISTINCT {
            "others".to_owned()
        } else {
            key.0.replacen(" //", " ", 1)
        };
        self.outcomes.insert_full(if uses.is_empty() { Err(label) } else { Ok(uses) }).0 as UseId
    }

    /// The host and path with `{}` for each segment that no route names, since those are ids.
    /// Plain words at the start stay: a gateway's prefix may say which API is meant.
    fn masked(&self, url: &str) -> String {
        let address = url.split(['?', '#']).next().unwrap_or_default();
        let (host, path) = match address.split_once("://") {
            Some((_, rest)) => rest.split_once('/').unwrap_or((rest, "")),
            None => ("", address),
        };
        let mut masked = if host.is_empty() {
            String::new()
        } else {
            format!("//{}", host.rsplit('@').next().unwrap_or_default())
        };
        let mut is_prefix = true;
        for (position, written) in path.split('/').filter(|part| !part.is_empty()).enumerate() {
            let part = written.split(';').next().unwrap_or_default();
            let is_word = part.starts_with(char::is_alphabetic)
                && part.len() < 30
                && !part.contains(['{', '%', '@'])
                && !looks_like_secret(part);
            let is_known = self.literals.contains(part);
            is_prefix &= !is_known && is_word && position < MOST_PREFIX_SEGMENTS;
            masked.extend(["/", if is_known || is_prefix { part } else { "{}" }]);
        }
        if masked.is_empty() { "/".to_owned() } else { masked }
    }

    fn targets(&self, exchange: &Exchange, masked: &str) -> Vec<Target> {
        let mut url = Url::parse(masked);
        url.hints.extend(exchange.provider.clone());
        let named = exchange.provider.as_ref().and_then(|name| find_app(self.apps, name));
        let doubt = if exchange.may_be_elsewhere { Doubt::MayBeElsewhere } else { Doubt::HostIsUnknown };
        let mut targets = self.directory.resolve_stated(url, &exchange.method, self.api.or(named), doubt);
        targets.retain(|target| self.apps[target.app].is_own());
        targets
    }

    fn use_of(&self, target: &Target, exchange: &Exchange) -> Use {
        let query = exchange.query();
        let query_names = || query.iter().map(|(name, _)| name.trim_end_matches("[]"));
        // `filter[year]=2026` is a parameter of that name, or a field of one called `filter`.
        let split = |name: &str| name.split('[').map(|key| key.trim_end_matches(']').to_owned()).collect();
        let parameters = query_names().flat_map(|name| [vec![name.to_owned()], split(name)]);
        let listed = (exchange.reads.iter().map(|path| (Role::Reads, path.clone())))
            .chain(exchange.sends.iter().flatten().map(|path| (Role::Sends, path.clone())))
            .chain(parameters.map(|path| (Role::Query, path)))
            .chain(exchange.headers.iter().map(|name| (Role::Headers, vec![name.to_ascii_lowercase()])));
        let mut names = BTreeSet::new();
        let mut add = |role, path: Vec<Name>| {
            names.extend((1..=path.len()).map(|length| (role, path[..length].to_vec())))
        };
        for (role, path) in listed {
            for surface in self.surfaces[target.app] {
                add(role, declared(surface, target.endpoint, role.part_and_how().0, Vec::new(), &path));
            }
        }
        for wanted in selected(&query) {
            self.surfaces[target.app]
                .iter()
                .for_each(|surface| add(Role::Selects, selection(surface, target.endpoint, &wanted)));
        }
        let only_names = |all: &mut dyn Iterator<Item = &str>| {
            all.filter(|name| is_a_name(name)).map(str::to_owned).collect()
        };
        let top_keys = || exchange.sends.iter().flatten().filter_map(|path| Some(path.first()?.as_str()));
        let always = Always {
            sends: exchange
                .sends
                .as_ref()
                .filter(|paths| !paths.is_empty())
                .map(|_| only_names(&mut top_keys())),
            query: exchange.shows_query.then(|| {
                only_names(&mut query_names().flat_map(|name| [name, name.split('[').next().unwrap_or(name)]))
            }),
        };
        Use { app: target.app, endpoint: target.endpoint, is_sure: target.is_sure, names, always }
    }
}

/// An object's keys can be data too, such as ids or addresses.
fn is_a_name(key: &str) -> bool {
    let is_plain = |c: char| c.is_alphanumeric() || "_-$[].".contains(c);
    key.len() <= 60
        && key.starts_with(|c: char| c.is_alphabetic() || "_$".contains(c))
        && key.chars().all(is_plain)
        && !looks_like_secret(key)
}

/// As much of a path as the API declares, below `known`. The keys of a map are data, and are passed over.
fn declared(
    surface: &Surface,
    endpoint: Name,
    part: Part,
    mut known: Vec<Name>,
    keys: &[String],
) -> Vec<Name> {
    let Some(mut level) = surface.top(endpoint, part).and_then(|top| top.follow(&known)) else {
        return known;
    };
    for key in keys {
        match Name::from_existing(key)
            .filter(|&name| level.field(name).is_some())
            .and_then(|name| Some((name, level.beneath(name)?)))
        {
            Some((name, inner)) => {
                known.push(name);
                level = inner;
            }
            None if level.has_map() => {}
            None => break,
        }
    }
    known
}

/// A selection names the fields of the resource, which may lie inside an envelope.
fn selection(surface: &Surface, endpoint: Name, wanted: &Selected) -> Vec<Name> {
    let Some((first, rest)) = wanted.path.split_first() else { return Vec::new() };
    let holder = wanted.holder.as_ref().map(|holder| squashed(holder.trim_end_matches('s')));
    let mut best: Option<(bool, Vec<Name>)> = None;
    surface.each_field(endpoint, Part::Response, |path, field| {
        if field.name.eq_ignore_ascii_case(first) {
            let is_in_holder =
                holder.as_ref().is_some_and(|holder| squashed(&field.owner).starts_with(holder));
            if best.as_ref().is_none_or(|(held, _)| is_in_holder && !held) {
                best = Some((is_in_holder, path.to_vec()));
            }
        }
    });
    best.map(|(_, path)| declared(surface, endpoint, Part::Response, path, rest)).unwrap_or_default()
}
