//! An API that the base has and the workspace does not, although other applications called it.

use std::collections::BTreeSet;

use precedent_base::{Finding, Location, RelPath, Severity, words};
use serde_json::json;

use super::{Note, Report, Status};
use crate::{
    dependency::{Dependency, Evidence},
    impact::Comparison,
    waivers::{Waivable, Waivers},
    world::World,
};

pub(super) fn add_vanished(
    report: &mut Report,
    seen: &Comparison<'_>,
    [head, base]: &[World; 2],
    removed: &BTreeSet<RelPath>,
    waivers: &mut Waivers<'_>,
) {
    let Comparison { world: now, links, base_dependencies: used, .. } = *seen;
    for (api, analysis) in
        base.apps.iter().zip(&base.analyses).filter(|(api, _)| now.counterpart(api, base).is_none())
    {
        let unanswered = links.calls().filter(|linked| linked.targets.is_err());
        let unanswered: Vec<_> = unanswered
            .map(|linked| {
                now.used_at(linked.consumer, now.analyses[linked.consumer].usage.calls[linked.call].place)
            })
            .collect();
        let mut calls: Vec<Dependency> = used
            .get(&api.folder)
            .into_iter()
            .flatten()
            .filter(|used| used.path.is_empty())
            .cloned()
            .collect();
        for call in &mut calls {
            call.sightings.retain(|sighting| {
                sighting.attested.is_some()
                    || sighting.location.as_ref().is_some_and(|at| unanswered.contains(at))
            });
        }
        calls.retain(|call| !call.sightings.is_empty());
        let mut seen = BTreeSet::new();
        calls.retain(|call| seen.insert(call.key()));
        // A sparse checkout lacks folders too, so only a deletion that git was told of is a break.
        if head.app_at(&api.folder).is_some() && !removed.contains(&api.folder) && !calls.is_empty() {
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
            let subject =
                Waivable { rule: "api/removed-endpoint", field: label.clone(), bare_field: label.clone() };
            if waivers.covers(api, &subject, Some(&call.consumer)) {
                continue;
            }
            let location = call.locations().find(|at| !at.path.is_outside()).cloned();
            let location =
                location.unwrap_or_else(|| Location { path: api.main_file(), ..Location::default() });
            let message = format!("{} calls {label}, but {} has been deleted", call.consumer, api.name);
            let mut finding = Finding::new(subject.rule, &call.key(), Severity::Warning, location, message);
            finding.help =
                Some(format!("Keep {} running until {} has stopped calling it.", api.name, call.consumer));
            let details = json!({ "status": Status::PotentiallyBreaking, "api": api.name, "field": null, "endpoints": [label], "evidence": evidence });
            finding.set_details(details);
            report.waivers.insert(finding.id.clone(), subject.waivers(api, &[&call.consumer]));
            report.findings.push(finding);
        }
    }
}
