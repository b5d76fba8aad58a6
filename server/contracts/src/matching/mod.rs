//! Decides which endpoint a call reaches: by method and path, with the host or a setting's name breaking ties.

mod fit;
mod names;
mod rerouted;
mod routes;

use std::{collections::BTreeSet, sync::Arc};

use api_model::{
    Name,
    surface::{ANY_METHOD, Surface},
    url::{Segment, Url},
};
use rustc_hash::{FxHashMap, FxHashSet};

use self::{
    fit::Fit,
    names::{Names, is_local, is_outside, url_words},
    routes::{Route, Routes},
};
use crate::{
    apps::{App, Surroundings},
    links::Versions,
};

pub(crate) use self::{names::find_app, routes::as_landmark};

const MAX_GATEWAY_HOPS: usize = 2;

/// The caller, where that is no application here.
pub(crate) const OUTSIDER: usize = usize::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Target {
    pub(crate) app: usize,
    pub(crate) endpoint: Name,
    /// False where several applications fit equally, or the host may be somebody else's.
    pub(crate) is_sure: bool,
    /// How many fixed segments of the path fit, and whether the two paths are equal.
    pub(crate) literals: usize,
    pub(crate) is_exact: bool,
}

impl Target {
    pub(crate) fn sure(app: usize, endpoint: Name) -> Self {
        Self { app, endpoint, is_sure: true, literals: 0, is_exact: true }
    }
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

#[derive(Default)]
pub(crate) struct Directory {
    apps: Arc<[App]>,
    names: Names,
    routes: Routes,
    /// The applications that have rules for passing requests on.
    gateways: Vec<usize>,
    /// The public hosts that OpenAPI documents here name as their servers.
    hosts: BTreeSet<String>,
}

fn hosts_of<'s>(versions: &'s [&Surface]) -> impl Iterator<Item = String> + 's {
    let servers = versions.iter().flat_map(|surface| &surface.servers).map(|url| Url::parse(url));
    servers.filter(is_outside).filter_map(|url| url.host)
}

impl Directory {
    pub(crate) fn new(apps: &Arc<[App]>, surfaces: &Versions<'_>, surroundings: &Surroundings) -> Self {
        let mut directory =
            Self { apps: apps.clone(), names: Names::new(apps, surroundings), ..Self::default() };
        for (index, app) in apps.iter().enumerate() {
            directory.routes.set(index, &surfaces[index]);
            directory.hosts.extend(hosts_of(&surfaces[index]));
            directory.gateways.extend((!app.gateway_rules.is_empty()).then_some(index));
        }
        directory
    }

    /// Takes in what an application serves now. Only a call that holds one of the segments given back can
    /// lead elsewhere since; with `None`, any call can.
    pub(crate) fn update(&mut self, app: usize, versions: &[&Surface]) -> Option<FxHashSet<Name>> {
        let landmarks = self.routes.set(app, versions).into_iter().collect::<Option<FxHashSet<Name>>>()?;
        let mut rules = self.gateways.iter().flat_map(|&gateway| &self.apps[gateway].gateway_rules);
        (!rules.any(|rule| landmarks.iter().any(|landmark| rule.may_add(landmark)))).then_some(landmarks)
    }

    pub(crate) fn resolve(&self, caller: usize, urls: &[Url], methods: &[Name]) -> Result<Vec<Target>, Miss> {
        // One path under several bases is one destination, which the best-known base decides.
        let mut best: FxHashMap<&[Segment], Vec<(Fit, &Route)>> = FxHashMap::default();
        let mut miss = Miss::UnknownUrl;
        for url in urls {
            match self.candidates(caller, url, methods, None) {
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

    /// The root of a monorepo is often built as one image, and so bears the ports of what it holds.
    fn only_holds_others(&self, app: usize) -> bool {
        let is_inside = |other: &App| {
            other.folder != self.apps[app].folder
                && other.folder.inside(self.apps[app].folder.as_str()).is_some()
        };
        self.routes.is_empty(app) && self.apps.iter().any(is_inside)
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
            .filter(|host| self.hosts.contains(*host) && self.names.named_app(url.clone()).0.is_none())
        {
            let hints = [url.hints.as_slice(), std::slice::from_ref(host)].concat();
            return self.candidates(caller, &Url { host: None, hints, ..url.clone() }, methods, api);
        }
        let mut found = Vec::new();
        let mut forms = vec![url.clone()];
        for hop in 0..=MAX_GATEWAY_HOPS {
            for form in std::mem::take(&mut forms) {
                let (named, form) = self.names.named_app(form);
                let named = api.filter(|_| hop == 0).or(named);
                let is_restricted =
                    named.is_some_and(|app| !self.names.is_gateway(app) && !self.only_holds_others(app));
                // A development server's target is often a port that nothing here names.
                if hop == 0 || named.is_some() || form.host.as_deref().is_none_or(is_local) {
                    let words = url_words(&form);
                    let routes =
                        self.routes.near(&form.segments, named.filter(|_| is_restricted)).into_iter();
                    found.extend(routes.filter_map(|route| {
                        Some((self.fit(caller, (&form, &words), named, methods, route)?, route))
                    }));
                }
                let passes =
                    |app: &&usize| named.map_or(hop == 0 && !is_outside(&form), |named| named == **app);
                let rules =
                    self.gateways.iter().filter(passes).flat_map(|&app| &self.apps[app].gateway_rules);
                forms.extend(rules.filter_map(|rule| rule.apply(&form)));
            }
            forms.dedup();
        }
        match self.names.named_app(url.clone()).0 {
            _ if !found.is_empty() => Ok(found),
            _ if url.segments.iter().all(Option::is_none) => Err(Miss::UnknownUrl),
            Some(app) if !self.names.is_gateway(app) && !self.only_holds_others(app) => {
                Err(Miss::NotServedBy(app))
            }
            None if is_outside(url) => Err(Miss::OutsideHost(url.host.clone().unwrap_or_default())),
            _ => Err(Miss::NotServed),
        }
    }
}

fn best_targets(mut found: Vec<(Fit, &Route)>) -> Vec<Target> {
    // A route that takes the rest of a path is often a proxy for the one that fits.
    if found.iter().any(|(fit, route)| fit.is_sure && !route.takes_rest) {
        found.retain(|(_, route)| !route.takes_rest);
    }
    // A document that stands apart from its code may be stale, and does not keep a route alive.
    let coded = Vec::from_iter(
        found
            .iter()
            .filter(|(_, route)| route.is_from_code)
            .map(|(fit, route)| (route.key, fit.is_near, fit.is_named_host)),
    );
    found.retain(|(fit, route)| {
        route.is_from_code || !coded.contains(&(route.key, fit.is_near, fit.is_named_host))
    });
    let top = found.iter().map(|(fit, _)| *fit).max().unwrap_or_default();
    found.retain(|(fit, _)| *fit == top);
    let is_sure = top.is_sure && found.iter().all(|(_, route)| route.app == found[0].1.app);
    let mut targets = Vec::from_iter(found.iter().map(|(_, route)| Target {
        app: route.app,
        endpoint: route.key,
        is_sure,
        literals: top.literals,
        is_exact: top.alignment == 2,
    }));
    targets.sort_by_key(|target| (target.app, target.endpoint.as_str()));
    targets.dedup();
    targets
}
