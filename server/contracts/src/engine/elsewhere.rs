//! Uses that this checkout does not show: those that the base's branch has gained, and those known in other work trees.

use std::collections::BTreeSet;

use precedent_memory::Memory;
use precedent_project::Listing;

use super::Contracts;
use crate::{
    checkouts::unfetched,
    dependency::{Attested, Dependency},
    links::Links,
    manifest,
    past::Past,
    remembered,
};

impl Contracts {
    /// Adds their imported and pulled manifests, and gives what was declared in them.
    pub(super) fn recall_other_work_trees(&mut self, memories: &[Memory]) -> Vec<Dependency> {
        let mut declared = Vec::new();
        for memory in memories {
            match manifest::load(memory).and_then(|manifests| Ok((manifests, remembered::load(memory)?))) {
                Ok((manifests, held)) => {
                    self.surroundings.manifests.extend(manifests);
                    declared.extend(held.current.into_values().filter(|it| it.consumer_folder.is_none()));
                }
                Err(trouble) => {
                    self.reporter
                        .troubles
                        .push(format!("what another work tree knows of consumers is missing: {trouble}"));
                }
            }
        }
        declared
    }

    /// A merge will bring in what the base's branch has begun to use since HEAD left it. That costs an analysis, so it is
    /// looked for only once an API has changed.
    pub(super) fn add_later_uses(&mut self, listing: &Listing) {
        if !self.serves_otherwise() {
            return;
        }
        let at_base: BTreeSet<_> = self.base_dependencies.values().flatten().map(Dependency::key).collect();
        for checkout in self.checkouts.all.iter().filter(|checkout| checkout.tip != checkout.base) {
            let files = match self.checkouts.at_tip(
                checkout,
                &self.committed[1].snapshot,
                &mut self.index,
                listing,
            ) {
                Ok(files) => files,
                Err(trouble) => {
                    self.completeness.add(None, trouble.to_string());
                    continue;
                }
            };
            if let Some(path) = unfetched(&files).next() {
                self.completeness.add_unfetched(checkout, path, &checkout.tip);
            }
            let world = self.analyser.world(files, &self.surroundings, Some(&mut self.index.cache));
            let links = Links::new(&world, &Past::default(), &self.surroundings, self.today);
            let later = links.dependencies().filter(|it| !at_base.contains(&it.key()));
            self.remembered.add_unseen(later.map(|it| seen_on(&checkout.branch, it.clone())));
        }
    }
}

/// Its lines are not those of the files here, so they are only named.
fn seen_on(branch: &str, mut dependency: Dependency) -> Dependency {
    for sighting in &mut dependency.sightings {
        let place = sighting.location.take().map_or("a manifest".to_owned(), |at| at.place());
        sighting.attested =
            Some(Attested { source: format!("{place} on {branch}"), requests: None, age_days: 0 });
    }
    dependency
}
