//! `api list --unresolved`: every place where the trail ended, and what would mend it.

use std::{collections::BTreeMap, fmt};

use api_model::url::Url;
use api_source::lower::FileKind;
use precedent_base::{Location, RelPath};
use serde::Serialize;

use crate::{engine::Contracts, matching::Miss, report::own_calls};

/// A place where the trail ended.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Unresolved {
    pub app: String,
    pub path: RelPath,
    pub line: u32,
    /// `call`, `response`, `escape`, `limit` or `language`.
    pub kind: &'static str,
    pub endpoint: String,
    pub reason: String,
    /// What would mend it.
    pub remedy: &'static str,
}

impl Contracts {
    pub(super) fn unresolved(&self) -> Vec<Unresolved> {
        let (world, mut all) = (&self.now, Vec::new());
        let mut add =
            |app: usize, at: Location, kind, endpoint: String, (reason, remedy): (String, &'static str)| {
                all.push(Unresolved {
                    app: world.apps[app].name.clone(),
                    line: at.line(),
                    path: at.path,
                    kind,
                    endpoint,
                    reason,
                    remedy,
                });
            };
        for linked in own_calls(world, &self.links) {
            let (app, call) = (linked.consumer, &world.analyses[linked.consumer].usage.calls[linked.call]);
            let url = call.urls.first().map(|url| Url::parse(url).shown()).unwrap_or_default();
            let request = format!("{} {url}", call.methods.first().map_or("?", |method| method.as_str()));
            match (&linked.targets, call.lost_at()) {
                (Err(miss), _) => {
                    add(app, world.used_at(app, call.place), "call", request, self.about_miss(miss))
                }
                (Ok(_), Some(escape)) => {
                    let remedy =
                        "declare its type where it is read; until then its reads are judged by their names";
                    add(
                        app,
                        world.used_at(app, escape.place),
                        "escape",
                        request,
                        (format!("the reply {}", escape.reason), remedy),
                    );
                }
                (Ok(_), None) => {}
            }
        }
        for (index, (app, analysis)) in world.apps.iter().zip(&world.analyses).enumerate() {
            for endpoint in
                analysis.surface.endpoints.iter().filter(|endpoint| !analysis.surface.is_known(endpoint))
            {
                let reason =
                    "what the handler returns could not be followed to a type or a literal".to_owned();
                add(
                    index,
                    world.declared_at(index, endpoint.place),
                    "response",
                    endpoint.label(),
                    (reason, "declare its return type, or add an OpenAPI document"),
                );
            }
            let limits = analysis
                .usage
                .limits
                .iter()
                .filter(|_| app.is_own())
                .map(|&place| world.used_at(index, place));
            for at in BTreeMap::from_iter(limits.map(|at| (at.path.clone(), at))).into_values() {
                let why =
                    ("the analysis met a limit here".to_owned(), "list generated code in .precedentignore");
                add(index, at, "limit", String::new(), why);
            }
            for language in &app.other_languages {
                let is_in_it =
                    |path: &&RelPath| FileKind::of(path) == Some(FileKind::OtherLanguage(language));
                let at = Location {
                    path: app.sources.iter().find(is_in_it).unwrap_or(&app.folder).clone(),
                    ..Location::default()
                };
                add(
                    index,
                    at,
                    "language",
                    String::new(),
                    (
                        format!("{language} is searched only by its words"),
                        "import a pact or traffic with `precedent api import`",
                    ),
                );
            }
        }
        all.sort();
        all.dedup();
        all
    }

    fn about_miss(&self, miss: &Miss) -> (String, &'static str) {
        let name = |app: &usize| &self.now.apps[*app].name;
        match miss {
            Miss::UnknownUrl => {
                ("the path is computed at run time".to_owned(), "write the path where the call is made")
            }
            Miss::OutsideHost(host) => {
                (format!("{host} is no application here"), "if it is one, name it under [api.urls]")
            }
            Miss::NotServedBy(app) if self.now.analyses[*app].surface.endpoints.is_empty() => {
                (format!("no endpoint of {} could be read", name(app)), "add its OpenAPI document")
            }
            Miss::NotServedBy(app) => {
                (format!("{} has no such endpoint", name(app)), "check the method and the path")
            }
            Miss::NotServed => (
                "no application here has such an endpoint".to_owned(),
                "link its provider with `precedent api link`",
            ),
        }
    }
}

impl fmt::Display for Unresolved {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { app, path, line, endpoint, reason, remedy, .. } = self;
        let subject = if endpoint.is_empty() { String::new() } else { format!("{endpoint}: ") };
        write!(f, "{path}:{line}: {app}: {subject}{reason}; {remedy}")
    }
}
