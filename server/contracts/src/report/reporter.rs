//! Keeps each application's findings, so that an edit costs only those that it touches.

use std::collections::BTreeSet;

use api_model::compare::Change;
use precedent_base::{Finding, words};

use super::{
    Note, Report,
    anchor::place_of,
    breaks::{add_impact, finding_id},
    coverage::coverage,
    miscalls::miscalls,
    misreads::misreads,
    notes, unreadable,
    vanished::Vanished,
};
use crate::{
    apps::Surroundings,
    impact::{Comparison, Impact},
    links::Touched,
    texts::Texts,
    waivers::Waivers,
    world::World,
};

#[derive(Clone, Default)]
struct OfProvider {
    impacts: Vec<Impact>,
    found: Report,
    waivers_used: BTreeSet<usize>,
}

#[derive(Default)]
pub(crate) struct Reporter {
    providers: Vec<OfProvider>,
    /// By consumer.
    misreads: Vec<Vec<Finding>>,
    pub(crate) report: Report,
    /// What the last scan had to say, and when `api sync` last reached its server.
    pub(crate) troubles: Vec<String>,
    pub(crate) pulled: Option<String>,
    pub(crate) vanished: Vanished,
}

impl Reporter {
    /// Without `touched`, everything is stale. `committed` are HEAD and the base.
    pub(crate) fn update(
        &mut self,
        seen: &Comparison<'_>,
        touched: Option<Touched>,
        committed: &[World; 2],
        surroundings: &Surroundings,
        texts: &mut Texts<'_>,
    ) {
        let Comparison { world, past, links, .. } = *seen;
        let all = || (0..world.apps.len()).collect();
        let touched = touched.unwrap_or_else(|| Touched { providers: all(), consumers: all() });
        self.providers.resize(world.apps.len(), OfProvider::default());
        self.misreads.resize(world.apps.len(), Vec::new());
        let waivers = || Waivers::new(surroundings.settings.iter().flat_map(|(_, it)| &it.waive), seen.today);
        for provider in touched.providers {
            let (api, mut waivers, mut found) = (&world.apps[provider], waivers(), Report::default());
            let mut impacts = seen.impacts(provider);
            impacts.retain_mut(|impact| waivers.leaves(impact, api));
            for impact in &impacts {
                let location = place_of(impact, past.served(&api.folder, &impact.before), world, texts);
                add_impact(
                    &mut found,
                    impact,
                    api,
                    location,
                    is_ambiguous(impact, seen),
                    waivers.expiry(impact, api),
                );
            }
            self.providers[provider] = OfProvider { impacts, found, waivers_used: waivers.used };
        }
        for consumer in touched.consumers.into_iter().filter(|&consumer| consumer < world.apps.len()) {
            self.misreads[consumer] = misreads(world, past, &links.consumers[consumer].calls);
            self.misreads[consumer].extend(miscalls(world, &links.consumers[consumer]));
        }

        let (mut report, mut waivers) =
            (Report { consumers: consumers(seen), notes: notes(world), ..Report::default() }, waivers());
        report
            .notes
            .extend(self.troubles.iter().map(|message| Note { location: None, message: message.clone() }));
        self.vanished.add_to(&mut report, seen, committed, surroundings, &mut waivers);
        report.coverage = coverage(world, links, &report.consumers, self.pulled.clone());
        for OfProvider { found, waivers_used, .. } in &self.providers {
            report.findings.extend_from_slice(&found.findings);
            report.marks.extend_from_slice(&found.marks);
            report.waivers.extend(found.waivers.iter().map(|(id, waivers)| (id.clone(), waivers.clone())));
            waivers.used.extend(waivers_used);
        }
        if !waivers.used.is_empty() {
            report.coverage += &format!(" {} applied.", words::count(waivers.used.len(), "waiver"));
        }
        report.findings.extend(unreadable::findings(world, &committed[1]));
        report.findings.extend(self.misreads.iter().flatten().cloned());
        report.findings.sort_by(|a, b| a.location.cmp(&b.location));
        self.report = report;
    }

    pub(crate) fn impact_of(&self, finding: &str, world: &World) -> Option<&Impact> {
        let mut impacts = self.providers.iter().flat_map(|provider| &provider.impacts);
        impacts.find(|impact| finding_id(impact, &world.apps[impact.provider]) == finding)
    }
}

/// Whether the API has, or had, a field of the same name in another type.
fn is_ambiguous(impact: &Impact, seen: &Comparison<'_>) -> bool {
    let Change { name, owner, .. } = impact.change;
    let before = seen.past.served(&seen.world.apps[impact.provider].folder, &impact.before);
    let surface = before.map_or(&seen.world.analyses[impact.provider].surface, |served| &served.surface);
    !name.is_empty() && surface.fields().any(|field| field.name == name && field.owner != owner)
}

/// Those that are known to use an API of the workspace itself.
fn consumers(seen: &Comparison<'_>) -> Vec<String> {
    let is_own = |it: &&crate::dependency::Dependency| !it.provider.is_outside();
    let linked = seen.links.consumers.iter().filter_map(|consumer| consumer.dependencies.iter().find(is_own));
    let names: BTreeSet<&String> =
        linked.chain(seen.remembered.unseen().filter(is_own)).map(|it| &it.consumer).collect();
    names.into_iter().cloned().collect()
}
