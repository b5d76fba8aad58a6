//! Which application a host, a port or the words of a setting point at.

use std::{collections::BTreeSet, hash::Hash};

use api_model::url::Url;
use rustc_hash::FxHashMap;

use crate::apps::{App, Surroundings, squashed, words_of};

/// Words that tell no application from another.
#[rustfmt::skip]
const FILLER: &[&str] = &[
    "api", "app", "service", "svc", "server", "rest", "url", "uri", "base", "host", "client", "addr", "address",
    "endpoint", "http", "config", "setting", "self", "this", "get", "public", "internal", "private",
];
const GATEWAY_WORDS: &[&str] = &["gateway", "proxy", "bff", "nginx", "edge", "ingress"];

pub(super) type Words = BTreeSet<String>;

#[derive(Default)]
pub(super) struct Names {
    /// For each application and each of its aliases, the words that set it apart.
    words: Vec<Vec<Words>>,
    /// A base URL or a setting as it is written and parsed, and the application that the settings put behind it.
    mapped: Vec<(String, Url, usize)>,
    by_alias: FxHashMap<String, Vec<usize>>,
    by_words: FxHashMap<Words, Vec<usize>>,
    by_word: FxHashMap<String, Vec<usize>>,
    by_port: FxHashMap<u16, Vec<usize>>,
    is_gateway: Vec<bool>,
}

fn holders<K: Eq + Hash, I: IntoIterator<Item = K>>(
    keys_of_each: impl Iterator<Item = I>,
) -> FxHashMap<K, Vec<usize>> {
    let mut all = FxHashMap::<K, Vec<usize>>::default();
    for (app, keys) in keys_of_each.enumerate() {
        for key in keys {
            let apps = all.entry(key).or_default();
            apps.extend((apps.last() != Some(&app)).then_some(app));
        }
    }
    all
}

fn only(apps: Option<&Vec<usize>>) -> Option<usize> {
    apps.filter(|apps| apps.len() == 1).map(|apps| apps[0])
}

impl Names {
    pub(super) fn new(apps: &[App], surroundings: &Surroundings) -> Self {
        let mut words: Vec<Vec<Words>> =
            apps.iter().map(|app| app.aliases.iter().map(|alias| telling_words(alias)).collect()).collect();
        let mut by_word = holders(words.iter().map(|aliases| aliases.iter().flatten().cloned()));
        by_word.retain(|_, holders| holders.len() < 3 || 2 * holders.len() <= apps.len());
        words.iter_mut().flatten().for_each(|alias| alias.retain(|word| by_word.contains_key(word)));
        let urls = surroundings.settings.iter().flat_map(|(_, settings)| &settings.urls);
        let is_gateway = |app: &App| {
            !app.gateway_rules.is_empty()
                || app
                    .aliases
                    .iter()
                    .any(|alias| GATEWAY_WORDS.iter().any(|word| alias.to_lowercase().contains(word)))
        };
        Self {
            mapped: urls
                .filter_map(|(url, name)| Some((url.clone(), Url::parse(url), find_app(apps, name)?)))
                .collect(),
            by_alias: holders(apps.iter().map(|app| app.aliases.iter().map(|alias| squashed(alias)))),
            by_words: holders(words.iter().cloned()),
            by_word,
            by_port: holders(apps.iter().map(|app| app.ports.iter().copied())),
            is_gateway: apps.iter().map(is_gateway).collect(),
            words,
        }
    }

    pub(super) fn is_gateway(&self, app: usize) -> bool {
        self.is_gateway[app]
    }

    /// The application that the settings, the host or the port names, and the URL as that one sees it.
    pub(super) fn named_app(&self, mut url: Url) -> (Option<usize>, Url) {
        for (written, base, app) in &self.mapped {
            let is_same_host = base.host.is_some()
                && base.host == url.host
                && (base.port.is_none() || base.port == url.port);
            if (is_same_host || written.starts_with('/')) && url.segments.starts_with(&base.segments) {
                url.segments.drain(..base.segments.len());
                return (Some(*app), url);
            }
            if url.hints.iter().any(|hint| squashed(hint) == squashed(written)) {
                return (Some(*app), url);
            }
        }
        let named = match url.host.as_deref() {
            None => None,
            Some(host) if is_local(host) => only(url.port.and_then(|port| self.by_port.get(&port))),
            Some(host) => {
                let label = host.split('.').next().unwrap_or_default();
                let words = telling_words(label);
                let by_alias = only(self.by_alias.get(&squashed(label)))
                    .filter(|_| !is_outside(&url) || !words.is_empty());
                by_alias.or_else(|| only(self.by_words.get(&words)).filter(|_| !words.is_empty()))
            }
        };
        (named, url)
    }

    /// The applications that one of these words sets apart.
    pub(super) fn bearing<'n>(&'n self, words: &'n Words) -> impl Iterator<Item = usize> + 'n {
        words.iter().filter_map(|word| self.by_word.get(word)).flatten().copied()
    }

    /// How strongly some words point at an application.
    pub(super) fn affinity(&self, app: usize, given: &BTreeSet<String>) -> usize {
        if given.is_empty() {
            return 0;
        }
        let is_echoed = |word: &String| {
            given.iter().any(|other| {
                other == word
                    || (other.len() > 3
                        && word.len() > 3
                        && (word.contains(other.as_str()) || other.contains(word.as_str())))
            })
        };
        let score = |alias: &BTreeSet<String>| match alias.iter().filter(|word| given.contains(*word)).count()
        {
            all if all > 0 && all == alias.len() => 2 + all,
            0 => usize::from(alias.iter().any(is_echoed)),
            _ => 2,
        };
        self.words[app].iter().map(score).max().unwrap_or(0)
    }
}

pub(super) fn telling_words(text: &str) -> BTreeSet<String> {
    let stem = |word: String| {
        let word = word.strip_suffix("service").filter(|rest| !rest.is_empty()).unwrap_or(&word);
        word.strip_suffix("ies")
            .map_or_else(|| word.trim_end_matches('s').to_owned(), |rest| format!("{rest}y"))
    };
    let is_version = |word: &str| word.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok());
    words_of(text)
        .into_iter()
        .map(stem)
        .filter(|word| !word.is_empty() && !FILLER.contains(&word.as_str()) && !is_version(word))
        .collect()
}

/// What a URL's host and settings say of its destination.
pub(super) fn url_words(url: &Url) -> BTreeSet<String> {
    let host = url.host.as_deref().filter(|host| !is_local(host)).unwrap_or_default();
    telling_words(&format!("{} {host}", url.hints.join(" ")))
}

pub(super) fn is_local(host: &str) -> bool {
    host == "localhost"
        || host.starts_with("host.docker")
        || host.starts_with('[')
        || host.parse::<std::net::Ipv4Addr>().is_ok()
}

/// A public domain, as opposed to a service's name, a cluster's or this machine.
pub(super) fn is_outside(url: &Url) -> bool {
    let is_private = |host: &str| {
        [".local", ".internal", ".svc", ".localhost", ".test"].iter().any(|end| host.ends_with(end))
    };
    url.host.as_deref().is_some_and(|host| host.contains('.') && !is_local(host) && !is_private(host))
}

/// The one application with this folder, name or alias.
pub(crate) fn find_app(apps: &[App], name: &str) -> Option<usize> {
    let wanted = squashed(name);
    let has_alias = |app: &App| app.aliases.iter().any(|alias| squashed(alias) == wanted);
    let only = |test: &dyn Fn(&App) -> bool| {
        let mut found = apps.iter().enumerate().filter(|(_, app)| test(app));
        found.next().filter(|_| found.next().is_none()).map(|(index, _)| index)
    };
    only(&|app| app.folder.to_string() == name.trim_end_matches('/'))
        .or_else(|| only(&|app| squashed(&app.name) == wanted))
        .or_else(|| only(&|app| has_alias(app)))
        .or_else(|| only(&|app| app.is_own() && has_alias(app)))
}
