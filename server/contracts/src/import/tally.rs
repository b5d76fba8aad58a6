//! Counts what each client uses, and turns the counts into manifests.

use std::collections::{BTreeMap, BTreeSet};

use api_documents::{
    manifest::{Always, Call, Manifest, Role, Source, keys_of},
    traffic::Client,
};
use api_model::{Name, surface::Surface};
use precedent_base::Date;

use super::resolver::Use;
use crate::{apps::squashed, world::World};

/// A public API sees thousands of user agents, most of them once.
const MOST_CLIENTS: usize = 500;
const MOST_DAYS: usize = 90;
const MOST_FILES: usize = 5;

type Days = BTreeMap<Date, u64>;

#[derive(Default)]
struct Counts {
    calls: Days,
    names: BTreeMap<(Role, Vec<Name>), Days>,
    always: Always,
    is_sure: bool,
    files: BTreeSet<String>,
}

/// By client, then by application and endpoint.
#[derive(Default)]
pub(super) struct Tally(BTreeMap<Client, BTreeMap<(usize, Name), Counts>>);

impl Tally {
    pub(super) fn add(&mut self, client: &Client, used: &Use, day: Date, file: &str) {
        let has_room = self.0.len() < MOST_CLIENTS || self.0.contains_key(client);
        let client = if has_room { client.clone() } else { Client::unnamed("Another client") };
        let is_sure = used.is_sure && client.is_named;
        let counts = self.0.entry(client).or_default().entry((used.app, used.endpoint)).or_default();
        *counts.calls.entry(day).or_default() += 1;
        for name in &used.names {
            *counts.names.entry(name.clone()).or_default().entry(day).or_default() += 1;
        }
        counts.always.meet(&used.always);
        counts.is_sure |= is_sure;
        if !counts.files.contains(file) {
            counts.files.insert(file.to_owned());
        }
    }

    /// One for each client and API, with its key in the memory. `held` is what the memory has.
    pub(super) fn manifests(
        self,
        source: Source,
        world: &World,
        surfaces: &[&[&Surface]],
        held: &BTreeMap<String, Manifest>,
        today: Date,
    ) -> Vec<(String, Manifest)> {
        let mut all = BTreeMap::<String, (String, &str, BTreeMap<String, Counts>)>::new();
        for (client, endpoints) in self.0 {
            for ((app, endpoint), counts) in endpoints {
                let label =
                    surfaces[app].iter().find_map(|it| it.endpoints_at(endpoint).next()).map(|it| it.label());
                let key = format!(
                    "{}|{}|{}|{}",
                    world.apps[app].folder,
                    squashed(source.noun()),
                    squashed(&client.name),
                    squashed(&client.provider)
                );
                let (.., requests) = all
                    .entry(key)
                    .or_insert_with(|| (client.name.clone(), &world.apps[app].name, BTreeMap::new()));
                requests.entry(label.unwrap_or_default()).or_default().absorb(counts);
            }
        }
        let manifest =
            |(key, (consumer, api, mut requests)): (String, (String, &str, BTreeMap<String, Counts>))| {
                for call in held.get(&key).filter(|_| source.is_traffic()).iter().flat_map(|held| &held.calls)
                {
                    requests.entry(call.request.clone()).or_default().absorb(Counts::of(call));
                }
                let calls = requests.into_iter().flat_map(|(request, counts)| {
                    counts.into_calls(&Call { api: api.to_owned(), request, source, ..Call::default() })
                });
                let calls = Vec::from_iter(calls);
                let seen = calls.iter().filter_map(Call::last_seen).max().unwrap_or(today);
                (key, Manifest::new(&consumer, seen, calls))
            };
        all.into_iter().map(manifest).collect()
    }
}

impl Counts {
    fn of(call: &Call) -> Self {
        let names = call.uses.iter().flat_map(|(&role, paths)| {
            paths.iter().map(move |path| ((role, keys_of(path)), call.requests.clone()))
        });
        Self {
            calls: call.requests.clone(),
            names: names.collect(),
            always: call.always.clone(),
            is_sure: !call.unsure,
            files: call.from.clone(),
        }
    }

    /// A day keeps its larger count, so a file that is imported again, or has grown since, is not counted twice.
    fn absorb(&mut self, other: Self) {
        let merge = |days: &mut Days, others: Days| {
            for (day, count) in others {
                let held = days.entry(day).or_default();
                *held = count.max(*held);
            }
        };
        merge(&mut self.calls, other.calls);
        other.names.into_iter().for_each(|(name, days)| merge(self.names.entry(name).or_default(), days));
        self.always.meet(&other.always);
        self.is_sure |= other.is_sure;
        self.files.extend(other.files);
    }

    /// Names that were seen on other days than the endpoint get calls of their own, and so their own age.
    fn into_calls(self, blank: &Call) -> Vec<Call> {
        let from = self.files.into_iter().rev().take(MOST_FILES).collect();
        let call = |days: Days| {
            let requests =
                days.into_iter().rev().take(if blank.source.is_traffic() { MOST_DAYS } else { 0 }).collect();
            Call { requests, from: Clone::clone(&from), unsure: !self.is_sure, ..blank.clone() }
        };
        let mut calls = vec![Call { always: self.always, ..call(self.calls) }];
        for ((role, path), days) in self.names {
            let mut own = call(days);
            own.add_use(role, &path);
            calls.push(own);
        }
        calls
    }
}
