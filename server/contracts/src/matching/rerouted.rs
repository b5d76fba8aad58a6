//! The calls that a provider now refuses, or hands to another handler, though they still fit one of its routes.

use api_model::{
    compare::{Change, Met, changes_for_call},
    surface::{Part, Surface},
    usage::{Confidence, HttpCall},
};

use super::Target;
use crate::{
    dependency::{Dependency, Sighting},
    impact::Comparison,
    links::LinkedCall,
    revisions::Served,
};

impl Comparison<'_> {
    /// Each change with the revision before it, and the uses that it breaks.
    pub(crate) fn rerouted<'v>(
        &self,
        provider: usize,
        versions: &[(&'v Served, bool)],
        now: &Surface,
    ) -> Vec<(Change, &'v Served, Dependency)> {
        let mut all = Vec::new();
        for linked in self.links.callers_of(provider).flat_map(|caller| &caller.calls) {
            let call = &self.world.analyses[linked.consumer].usage.calls[linked.call];
            for target in linked.targets().iter().filter(|target| target.app == provider) {
                let since = |&(before, is_recent): &(&'v Served, bool)| {
                    let met = changes_for_call(&before.surface, now, target.endpoint, call, self.today);
                    Vec::from_iter(met.into_iter().filter_map(|met| {
                        let used = self.uses_by_call(linked.consumer, call, target, &met)?;
                        let broken = self.uses_hurt(&used, &met.change, is_recent, now)?;
                        Some((met.change, before, broken))
                    }))
                };
                all.extend(versions.iter().map(since).find(|found| !found.is_empty()).unwrap_or_default());
            }
        }
        all
    }

    /// Of a call that the base made to an endpoint which has moved, the places that are unchanged and fit the new
    /// path only by its end. Their base URL holds the rest, and may or may not have followed.
    pub(crate) fn left_behind(&self, provider: usize, called: &Dependency) -> Option<Dependency> {
        let folder = called.consumer_folder.as_ref().filter(|_| called.path.is_empty())?;
        let (earlier, consumer) = self.base.app_at(folder).zip(self.world.app_at(folder))?;
        let was_made = |call: &HttpCall| {
            self.base.analyses[earlier].usage.calls.iter().any(|old| {
                (&old.urls, &old.methods) == (&call.urls, &call.methods)
                    && called.locations().any(|at| *at == self.base.used_at(earlier, old.place))
            })
        };
        let is_loose =
            |linked: &&LinkedCall| linked.targets().iter().any(|it| it.app == provider && !it.is_exact);
        let loose = self.links.consumers[consumer].calls.iter().filter(is_loose);
        let calls = loose.map(|linked| &self.world.analyses[consumer].usage.calls[linked.call]);
        let first = called.sightings.first()?;
        let sightings = Vec::from_iter(calls.filter(|call| was_made(call)).map(|call| Sighting {
            confidence: Confidence::Possible,
            location: Some(self.world.used_at(consumer, call.place)),
            ..first.clone()
        }));
        (!sightings.is_empty()).then(|| Dependency { sightings, ..called.clone() })
    }

    /// The consumer's dependency on what was met, with only the sightings that come from this call.
    fn uses_by_call(
        &self,
        consumer: usize,
        call: &HttpCall,
        target: &Target,
        met: &Met,
    ) -> Option<Dependency> {
        let is_it = |held: &&Dependency| {
            (held.endpoint, held.part, &held.path) == (target.endpoint, Part::Response, &met.path)
                && held.provider == self.world.apps[target.app].folder
        };
        let mut used = self.links.consumers[consumer].dependencies.iter().find(is_it)?.clone();
        let reads = call.reads.iter().filter(|read| read.path == met.path).map(|read| read.place);
        let places =
            Vec::from_iter(reads.chain([call.place]).map(|place| self.world.used_at(consumer, place)));
        used.sightings.retain(|sighting| sighting.location.as_ref().is_some_and(|at| places.contains(at)));
        if !met.is_sure {
            used.sightings.iter_mut().for_each(|sighting| sighting.confidence = Confidence::Possible);
        }
        Some(used)
    }
}
