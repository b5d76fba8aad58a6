//! Decides which endpoint a call reaches: by method and path, with the host or a setting's name breaking ties.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::{
    apps::{App, Surroundings, squashed, words_of},
    summary::Name,
    surface::{ANY_METHOD, Surface},
    url::{Segment, Url, segments},
    usage::HttpCall,
};

/// Words that tell no application from another.
#[rustfmt::skip]
const FILLER: &[&str] = &[
    "api", "app", "service", "svc", "server", "rest", "url", "uri", "base", "host", "client", "addr", "address",
    "endpoint", "http", "config", "setting", "self", "this", "get", "public", "internal", "private",
];
const GATEWAY_WORDS: &[&str] = &["gateway", "proxy", "bff", "nginx", "edge", "ingress"];
const MAX_GATEWAY_HOPS: usize = 2;
const MAX_EXTRA_SEGMENTS: usize = 3;
/// The caller, where that is no application here.
const OUTSIDER: usize = usize::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Target {
    pub(crate) app: usize,
    pub(crate) endpoint: Name,
    /// False where several applications fit equally, or the host may be somebody else's.
    pub(crate) is_sure: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Miss {
    UnknownUrl,
    OutsideHost(String),
    NotServedBy(usize),
    NotServed,
}

/// What may be wrong with a URL that comes from outside the workspace's code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Doubt {
    None,
    /// It may be the API's public address, which nothing here names.
    HostIsUnknown,
    /// It comes with calls to many other services, which may have like paths.
    MayBeElsewhere,
}

struct Route {
    app: usize,
    key: Name,
    method: Name,
    segments: Vec<Segment>,
    context: usize,
    is_current: bool,
    is_from_code: bool,
}

/// How well a route fits a call. Earlier fields count for more.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    is_named_host: bool,
    literals: usize,
    affinity: usize,
    /// 2 if the paths are equal, 1 if the call has more segments in front, 0 if it has fewer.
    alignment: u8,
    variables: usize,
    is_current: bool,
    is_exact_method: bool,
    is_expected_app: bool,
    /// An application calls those of its own checkout before a namesake in another.
    is_near: bool,
    is_from_code: bool,
    is_sure: bool,
}

pub(crate) struct Directory<'w> {
    apps: &'w [App],
    /// For each application and each of its aliases, the words that set it apart.
    words: Vec<Vec<BTreeSet<String>>>,
    /// A base URL or a setting, and the application that the settings say is behind it.
    mapped: Vec<(&'w str, usize)>,
    /// The public hosts that OpenAPI documents here name as their servers.
    hosts: BTreeSet<String>,
    /// By their last segment.
    routes: FxHashMap<Segment, Vec<Route>>,
}

fn telling_words(text: &str) -> BTreeSet<String> {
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

impl<'w> Directory<'w> {
    /// `surfaces` gives what each application serves now, and then what it served before.
    pub(crate) fn new(apps: &'w [App], surfaces: &[Vec<&Surface>], surroundings: &'w Surroundings) -> Self {
        let mut words: Vec<Vec<BTreeSet<String>>> =
            apps.iter().map(|app| app.aliases.iter().map(|alias| telling_words(alias)).collect()).collect();
        let mut holders = FxHashMap::<String, usize>::default();
        words
            .iter()
            .flat_map(|aliases| aliases.iter().flatten().collect::<BTreeSet<_>>())
            .for_each(|word| *holders.entry(word.clone()).or_default() += 1);
        words
            .iter_mut()
            .flatten()
            .for_each(|alias| alias.retain(|word| holders[word] < 3 || 2 * holders[word] <= apps.len()));
        let urls = surroundings.settings.iter().flat_map(|(_, settings)| &settings.urls);
        let mapped = urls.filter_map(|(url, name)| Some((url.as_str(), find_app(apps, name)?))).collect();
        let mut routes = FxHashMap::<Segment, Vec<Route>>::default();
        for (app, versions) in surfaces.iter().enumerate() {
            let mut seen = rustc_hash::FxHashSet::default();
            for (age, surface) in versions.iter().enumerate() {
                for endpoint in surface.endpoints.iter().filter(|endpoint| seen.insert(endpoint.key)) {
                    let segments = segments(&endpoint.path);
                    routes.entry(segments.last().copied().flatten()).or_default().push(Route {
                        app,
                        key: endpoint.key,
                        method: endpoint.method,
                        segments,
                        context: endpoint.context_segments,
                        is_current: age == 0,
                        is_from_code: !endpoint.is_from_spec,
                    });
                }
            }
        }
        let servers =
            surfaces.iter().flatten().flat_map(|surface| &surface.servers).map(|url| Url::parse(url));
        Self {
            apps,
            words,
            mapped,
            hosts: servers.filter(is_outside).filter_map(|url| url.host).collect(),
            routes,
        }
    }

    pub(crate) fn resolve(&self, caller: usize, call: &HttpCall) -> Result<Vec<Target>, Miss> {
        let urls: Vec<Url> = call.urls.iter().map(|url| Url::parse(url)).collect();
        // One path under several bases is one destination, which the best-known base decides.
        let mut best: FxHashMap<&[Segment], Vec<(Fit, &Route)>> = FxHashMap::default();
        let mut miss = Miss::UnknownUrl;
        for url in &urls {
            match self.candidates(caller, url, &call.methods, None) {
                Ok(found) => best.entry(&url.segments).or_default().extend(found),
                Err(reason) if miss == Miss::UnknownUrl => miss = reason,
                Err(_) => {}
            }
        }
        let mut targets = Vec::from_iter(best.into_values().flat_map(best_targets));
        targets.sort_by_key(|target| (target.app, target.endpoint.as_str(), !target.is_sure));
        targets.dedup_by_key(|target| (target.app, target.endpoint));
        if targets.is_empty() { Err(miss) } else { Ok(targets) }
    }

    /// For a call that a manifest or recorded traffic states. `api` is the application that it is known to reach.
    pub(crate) fn resolve_stated(
        &self,
        url: Url,
        method: &str,
        api: Option<usize>,
        doubt: Doubt,
    ) -> Vec<Target> {
        let methods = Vec::from_iter((method != ANY_METHOD).then(|| Name::from(method)));
        let mut found = self.candidates(OUTSIDER, &url, &methods, api).unwrap_or_default();
        if doubt == Doubt::HostIsUnknown && is_outside(&url) && !found.iter().any(|(fit, _)| fit.is_sure) {
            found = self
                .candidates(OUTSIDER, &Url { host: None, ..url.clone() }, &methods, api)
                .unwrap_or_default();
            found.retain(|(_, route)| {
                (route.segments.len() - route.context..=route.segments.len()).contains(&url.segments.len())
            });
        }
        if doubt == Doubt::MayBeElsewhere && !url_words(&url).is_empty() {
            found.iter_mut().for_each(|(fit, _)| {
                fit.is_sure &= fit.is_named_host || fit.affinity > 0 || fit.literals > 1
            });
        }
        best_targets(found)
    }

    fn candidates(
        &self,
        caller: usize,
        url: &Url,
        methods: &[Name],
        api: Option<usize>,
    ) -> Result<Vec<(Fit, &Route)>, Miss> {
        if let Some(host) = url
            .host
            .as_ref()
            .filter(|host| self.hosts.contains(*host) && self.named_app(url.clone()).0.is_none())
        {
            let hints = [url.hints.as_slice(), std::slice::from_ref(host)].concat();
            return self.candidates(caller, &Url { host: None, hints, ..url.clone() }, methods, api);
        }
        let mut found = Vec::new();
        let mut forms = vec![url.clone()];
        for hop in 0..=MAX_GATEWAY_HOPS {
            for form in std::mem::take(&mut forms) {
                let (named, form) = self.named_app(form);
                let named = api.filter(|_| hop == 0).or(named);
                let is_restricted = named.is_some_and(|app| !self.is_gateway(app));
                if hop == 0 || named.is_some() {
                    let routes = [form.segments.last().copied().flatten(), None]
                        .into_iter()
                        .filter_map(|last| self.routes.get(&last))
                        .flatten();
                    let routes = routes.filter(|route| !is_restricted || Some(route.app) == named);
                    found.extend(
                        routes.filter_map(|route| {
                            Some((self.fit(caller, &form, named, methods, route)?, route))
                        }),
                    );
                }
                let gateways =
                    self.apps.iter().enumerate().filter(|&(app, _)| {
                        named.map_or(hop == 0 && !is_outside(&form), |named| named == app)
                    });
                forms.extend(
                    gateways.flat_map(|(_, app)| &app.gateway_rules).filter_map(|rule| rule.apply(&form)),
                );
            }
            forms.dedup();
        }
        match self.named_app(url.clone()).0 {
            _ if !found.is_empty() => Ok(found),
            _ if url.segments.iter().all(Option::is_none) => Err(Miss::UnknownUrl),
            Some(app) if !self.is_gateway(app) => Err(Miss::NotServedBy(app)),
            None if is_outside(url) => Err(Miss::OutsideHost(url.host.clone().unwrap_or_default())),
            _ => Err(Miss::NotServed),
        }
    }

    fn is_gateway(&self, app: usize) -> bool {
        let App { gateway_rules, aliases, .. } = &self.apps[app];
        !gateway_rules.is_empty()
            || aliases
                .iter()
                .any(|alias| GATEWAY_WORDS.iter().any(|word| alias.to_lowercase().contains(word)))
    }

    /// The application that the settings, the host or the port names, and the URL as that one sees it.
    fn named_app(&self, mut url: Url) -> (Option<usize>, Url) {
        for &(written, app) in &self.mapped {
            let base = Url::parse(written);
            let is_same_host = base.host.is_some()
                && base.host == url.host
                && (base.port.is_none() || base.port == url.port);
            if (is_same_host || written.starts_with('/')) && url.segments.starts_with(&base.segments) {
                url.segments.drain(..base.segments.len());
                return (Some(app), url);
            }
            if url.hints.iter().any(|hint| squashed(hint) == squashed(written)) {
                return (Some(app), url);
            }
        }
        let only = |test: &dyn Fn(usize) -> bool| {
            Some((0..self.apps.len()).filter(|&app| test(app)).collect::<Vec<_>>())
                .filter(|found| found.len() == 1)
                .map(|found| found[0])
        };
        let named = match url.host.as_deref() {
            None => None,
            Some(host) if is_local(host) => {
                only(&|app| url.port.is_some_and(|port| self.apps[app].ports.contains(&port)))
            }
            Some(host) => {
                let label = host.split('.').next().unwrap_or_default();
                let (plain, words) = (squashed(label), telling_words(label));
                let is_telling = !is_outside(&url) || !words.is_empty();
                only(&|app| is_telling && self.apps[app].aliases.iter().any(|alias| squashed(alias) == plain))
                    .or_else(|| only(&|app| !words.is_empty() && self.words[app].contains(&words)))
            }
        };
        (named, url)
    }

    /// How strongly some words point at an application.
    fn affinity(&self, app: usize, given: &BTreeSet<String>) -> usize {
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

    fn fit(
        &self,
        caller: usize,
        url: &Url,
        named: Option<usize>,
        methods: &[Name],
        route: &Route,
    ) -> Option<Fit> {
        let is_exact_method =
            methods.contains(&route.method) || (methods.is_empty() && route.method == "GET");
        if !is_exact_method && route.method != ANY_METHOD && !methods.is_empty() {
            return None;
        }
        let mut fit = Fit {
            is_exact_method,
            is_current: route.is_current,
            is_near: self.apps[route.app].checkout.as_ref()
                == self.apps.get(caller).and_then(|app| app.checkout.as_ref()),
            is_from_code: route.is_from_code,
            // A relative URL goes to the page's own server first.
            is_expected_app: (route.app == caller) == (url.host.is_none() && url.hints.is_empty()),
            ..Fit::default()
        };
        let mut shared = 0;
        for (given, declared) in url.segments.iter().rev().zip(route.segments.iter().rev()) {
            match (given, declared) {
                (Some(given), Some(declared)) if given == declared => fit.literals += 1,
                (None, None) => fit.variables += 1,
                (Some(_), None) => {}
                _ => break,
            }
            shared += 1;
        }
        let (extra, lacking) = (&url.segments[..url.segments.len() - shared], route.segments.len() - shared);
        fit.is_named_host = named == Some(route.app);
        // A base that is not known may hold the route's first segments. A gateway may swap the context path.
        let may_lack = lacking <= route.context
            || (extra.is_empty()
                && url.host.is_none()
                && fit.literals > 0
                && route.segments[..lacking].iter().all(Option::is_some));
        if !may_lack
            || extra.len() > MAX_EXTRA_SEGMENTS
            || extra.iter().skip(1).any(Option::is_none)
            || (fit.is_named_host && extra.contains(&None))
        {
            return None;
        }
        fit.alignment = if extra.is_empty() && lacking == 0 { 2 } else { u8::from(lacking == 0) };
        let prefix = telling_words(&extra.iter().flatten().map(Name::as_str).collect::<Vec<_>>().join(" "));
        let by_prefix = self.affinity(route.app, &prefix);
        let points_elsewhere = |app: usize| {
            app != caller && !self.is_gateway(app) && self.affinity(app, &prefix) > by_prefix.max(2)
        };
        if (0..self.apps.len()).any(points_elsewhere) {
            return None;
        }
        fit.affinity = by_prefix + self.affinity(route.app, &url_words(url));
        let is_pointed_at = fit.is_named_host || fit.affinity > 1;
        let is_explained = prefix.is_empty() || by_prefix > 0 || fit.literals > 1;
        let is_plausible = match () {
            () if fit.literals == 0 => {
                is_pointed_at
                    && prefix.len() <= usize::from(by_prefix > 0)
                    && (fit.is_named_host || !url.segments.is_empty())
            }
            () if is_outside(url) && !is_pointed_at => fit.alignment == 2 && fit.literals > 1,
            () => is_explained || (extra.len() == 1 && !fit.is_named_host),
        };
        fit.is_sure = is_explained && (is_pointed_at || !is_outside(url));
        is_plausible.then_some(fit)
    }
}

fn best_targets(mut found: Vec<(Fit, &Route)>) -> Vec<Target> {
    let top = found.iter().map(|(fit, _)| *fit).max().unwrap_or_default();
    found.retain(|(fit, _)| *fit == top);
    let is_sure = top.is_sure && found.iter().all(|(_, route)| route.app == found[0].1.app);
    let mut targets = Vec::from_iter(found.iter().map(|(_, route)| Target {
        app: route.app,
        endpoint: route.key,
        is_sure,
    }));
    targets.dedup();
    targets
}

/// What a URL's host and settings say of its destination.
fn url_words(url: &Url) -> BTreeSet<String> {
    let host = url.host.as_deref().filter(|host| !is_local(host)).unwrap_or_default();
    telling_words(&format!("{} {host}", url.hints.join(" ")))
}

fn is_local(host: &str) -> bool {
    host == "localhost"
        || host.starts_with("host.docker")
        || host.starts_with('[')
        || host.parse::<std::net::Ipv4Addr>().is_ok()
}

/// A public domain, as opposed to a service's name, a cluster's or this machine.
fn is_outside(url: &Url) -> bool {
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
