//! An API that the base has and the workspace does not, although other applications call it.

use std::{cell::OnceCell, collections::BTreeSet};

use api_model::{
    url::Url,
    usage::{Confidence, How},
};
use indexmap::IndexMap;
use precedent_base::{Finding, Location, RelPath, Severity, words};
use serde_json::json;

use super::{Note, Report, Status};
use crate::{
    apps::Surroundings,
    dependency::{Dependency, Evidence, Sighting},
    impact::Comparison,
    links::Versions,
    matching::{Directory, OUTSIDER},
    past::Past,
    waivers::{Waivable, Waivers},
    world::World,
};

#[derive(Default)]
pub(crate) struct Vanished {
    /// The applications that HEAD has and git's index no longer does.
    pub(crate) removed: BTreeSet<RelPath>,
    at_base: OnceCell<Directory>,
}

impl Vanished {
    /// Today's calls that nothing answers, and that the base would have led to its application `api`.
    fn orphaned_calls(
        &self,
        seen: &Comparison<'_>,
        base: &World,
        api: usize,
        surroundings: &Surroundings,
    ) -> Vec<Dependency> {
        let (now, provider) = (seen.world, &base.apps[api].folder);
        let directory = self
            .at_base
            .get_or_init(|| Directory::new(&base.apps, &Versions::new(base, &Past::default()), surroundings));
        let mut calls = IndexMap::new();
        for linked in seen.links.calls().filter(|linked| {
            linked.targets.is_err() && !now.analyses[linked.consumer].usage.calls[linked.call].is_guess
        }) {
            let (app, call) =
                (&now.apps[linked.consumer], &now.analyses[linked.consumer].usage.calls[linked.call]);
            let urls = Vec::from_iter(call.urls.iter().map(|url| Url::parse(url)));
            let targets =
                directory.resolve(base.counterpart(app, now).unwrap_or(OUTSIDER), &urls, &call.methods);
            for target in targets.iter().flatten().filter(|target| target.app == api) {
                let unsighted =
                    Dependency::new(provider, target.endpoint, &[], &app.name, Some(&app.folder), seen.today);
                calls.entry(unsighted.key()).or_insert(unsighted).sightings.push(Sighting {
                    confidence: if target.is_sure { Confidence::Traced } else { Confidence::Possible },
                    how: How::Calls,
                    location: Some(now.used_at(linked.consumer, call.place)),
                    expects: None,
                    attested: None,
                });
            }
        }
        let stated = seen.base_dependencies.get(provider).into_iter().flatten();
        for call in stated.filter(|it| it.path.is_empty() && it.is_attested()) {
            calls.entry(call.key()).or_insert_with(|| call.clone());
        }
        calls.into_values().collect()
    }

    pub(super) fn add_to(
        &self,
        report: &mut Report,
        seen: &Comparison<'_>,
        [head, base]: &[World; 2],
        surroundings: &Surroundings,
        waivers: &mut Waivers<'_>,
    ) {
        for (index, (api, analysis)) in base.apps.iter().zip(&base.analyses).enumerate() {
            if analysis.surface.endpoints.is_empty() || seen.world.counterpart(api, base).is_some() {
                continue;
            }
            let calls = self.orphaned_calls(seen, base, index, surroundings);
            // A sparse checkout lacks folders too, so only a deletion that git was told of is a break.
            if head.app_at(&api.folder).is_some() && !self.removed.contains(&api.folder) && !calls.is_empty()
            {
                let callers = words::short_list(&Evidence::apps(&Evidence::of(&calls)), 3);
                let message = format!(
                    "{} is in git but not on disk, so the calls from {callers} are not checked",
                    api.name
                );
                report.notes.push(Note { location: None, message });
                continue;
            }
            for call in &calls {
                let (evidence, label) = (Evidence::of([call]), analysis.surface.label_of(call.endpoint));
                let subject = Waivable {
                    rule: "api/removed-endpoint",
                    field: label.clone(),
                    bare_field: label.clone(),
                };
                if waivers.covers(api, &subject, Some(&call.consumer)) {
                    continue;
                }
                let location = call.locations().find(|at| !at.path.is_outside()).cloned();
                let location =
                    location.unwrap_or_else(|| Location { path: api.main_file(), ..Location::default() });
                let message = format!("{} calls {label}, but {} has been deleted", call.consumer, api.name);
                let mut finding =
                    Finding::new(subject.rule, &call.key(), Severity::Warning, location, message);
                finding.help = Some(format!(
                    "Keep {} running until {} has stopped calling it.",
                    api.name, call.consumer
                ));
                let details = json!({ "status": Status::PotentiallyBreaking, "api": api.name, "field": null, "endpoints": [label], "evidence": evidence });
                finding.set_details(details);
                report.waivers.insert(finding.id.clone(), subject.waivers(api, &[&call.consumer]));
                report.findings.push(finding);
            }
        }
    }
}
