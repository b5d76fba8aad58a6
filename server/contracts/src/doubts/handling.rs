//! Whether what a consumer does with a field would fail if that were null, or of another form.

use api_model::{
    Name, NameSet,
    mentions::{Handling, Manner},
    surface::{Form, PlaceId, Surface},
    usage::{Confidence, How},
};
use rustc_hash::FxHashMap;

use super::{Doubt, Inquiries, Subject, Trace, keys_of};
use crate::{
    dependency::Dependency,
    impact::{Impact, Verdict},
    inference::Outcome,
};

/// The reads of a field, by consumer and place.
pub(super) type Readers = FxHashMap<(usize, PlaceId), Confidence>;

impl Inquiries<'_> {
    pub(super) fn readers(&self, subject: &Subject) -> Readers {
        let candidates = self.inquire(subject).candidates.into_iter();
        let readers = candidates.filter_map(|it| match it.outcome {
            Outcome::Used(confidence) => Some(((it.consumer, it.place), confidence)),
            Outcome::Doubted(_) => Some(((it.consumer, it.place), Confidence::Possible)),
            _ => None,
        });
        readers.collect()
    }

    fn handlings_by(&self, readers: &Readers) -> Vec<(usize, &Handling, Confidence)> {
        let consumers = std::collections::BTreeSet::from_iter(readers.keys().map(|&(consumer, _)| consumer));
        let all = consumers.into_iter().flat_map(|app| {
            self.world.analyses[app].usage.mentions.handlings.iter().map(move |it| (app, it))
        });
        all.filter_map(|(app, handling)| Some((app, handling, *readers.get(&(app, handling.read?))?)))
            .collect()
    }

    /// A field that may now be null breaks only code that takes it apart untested.
    pub(super) fn judge_null(&self, impact: &mut Impact) {
        let (name, keys) = (impact.change.name, keys_of(&impact.endpoints));
        let subject = self.served_subject(impact.provider, name, impact.change.owner, Some(&keys));
        let (readers, mut kept) = (self.readers(&subject), std::mem::take(&mut impact.dependencies));
        let doubt = self.doubt_of_null(&subject, &readers);
        let tested =
            self.handlings_by(&readers).into_iter().filter(|(_, it, _)| it.manner == Manner::Tests).count();
        kept.retain_mut(|dependency| self.keep_unguarded(dependency, name, tested > 0));
        if kept.is_empty() {
            impact.verdict = Verdict::NoKnownImpact;
            return doubt.into_iter().for_each(|doubt| doubt.apply(impact));
        }
        impact.dependencies = kept;
        impact
            .dependencies
            .extend(doubt.filter(|doubt| doubt.is_use).into_iter().flat_map(|doubt| doubt.dependencies));
    }

    /// Keeps the uses whose code is not here, those that demand a value, and the untested reads of what the field holds.
    fn keep_unguarded(&self, dependency: &mut Dependency, name: Name, is_tested: bool) -> bool {
        let Some(app) = dependency.consumer_folder.as_ref().and_then(|folder| self.world.app_at(folder))
        else {
            return true;
        };
        let is_opened = dependency.path.iter().rev().nth(1) == Some(&name);
        let guarded = &self.world.analyses[app].usage.mentions.guarded;
        let is_guarded = |at: &precedent_base::Location| {
            guarded.iter().any(|&place| self.world.used_at(app, place) == *at)
        };
        dependency.sightings.retain(|it| match (it.how, &it.location) {
            (How::Reads, Some(at)) if it.attested.is_none() => is_opened && !is_tested && !is_guarded(at),
            (how, _) => how != How::Forwards,
        });
        !dependency.sightings.is_empty()
    }

    pub(crate) fn doubt_if_null(&self, provider: usize, name: Name, owner: Name) -> Option<Doubt> {
        let subject = self.served_subject(provider, name, owner, None);
        self.doubt_of_null(&subject, &self.readers(&subject))
    }

    pub(super) fn doubt_of_null(&self, subject: &Subject, readers: &Readers) -> Option<Doubt> {
        let spot = |(app, handling, confidence): (usize, &Handling, Confidence)| match handling.manner {
            Manner::Opens { is_guarded: false, .. } => Some((app, handling.place, How::Opens, confidence)),
            Manner::Passes => Some((app, handling.place, How::Reads, Confidence::Possible)),
            _ => None,
        };
        let spots = self.handlings_by(readers).into_iter().filter_map(spot).collect();
        self.doubt_from(subject.provider, &[subject.name], spots, |at| {
            format!("it may be used with no test for null at {at}")
        })
    }

    /// A whole reply has another form, and no field of it is known to be read. A bare value has none, and is asked for to be used.
    pub(super) fn doubt_of_body(
        &self,
        provider: usize,
        before: &Surface,
        endpoints: &NameSet,
    ) -> Option<Doubt> {
        let mut spots = Vec::new();
        for caller in self.callers(provider, endpoints) {
            for &(call, endpoint, sure) in &caller.calls {
                let is_bare = before
                    .response(endpoint)
                    .is_some_and(|top| top.forms.iter().all(|form| form.scalar.is_some()));
                match (is_bare, endpoint.starts_with("GET")) {
                    (true, true) => {
                        spots.push((caller.app, call.place, How::Calls, sure.max(Confidence::Inferred)))
                    }
                    (false, false) if call.escapes.is_empty() => {}
                    _ => spots.push((caller.app, call.place, How::Calls, Confidence::Possible)),
                }
            }
        }
        self.doubt_from(provider, &[], spots, |at| {
            format!("what is done with the reply at {at} is not known")
        })
    }

    /// Code that treats it as what it is not now is sure to fail. Any other use may.
    pub(super) fn doubt_of_form(
        &self,
        subject: &Subject,
        readers: &Readers,
        now: Option<Form>,
    ) -> Option<Doubt> {
        let (mut spots, mut copes) = (Vec::<Trace>::new(), false);
        for (app, handling, confidence) in self.handlings_by(readers) {
            match (handling.manner, now) {
                // A list is looked through, so a member may be an element's.
                (Manner::Opens { expects: Some(Form::OBJECT), .. }, Some(Form::LIST)) => {}
                (Manner::Opens { expects: Some(form), .. }, Some(now)) if form == now => copes = true,
                (Manner::Opens { expects: Some(_), .. }, Some(_)) => {
                    spots.push((app, handling.place, How::Opens, confidence))
                }
                (Manner::Tests, _) => {}
                _ => spots.push((app, handling.place, How::Reads, Confidence::Possible)),
            }
        }
        if copes {
            spots.retain(|&(.., how, _)| how == How::Opens);
        } else if spots.is_empty() && now.is_some() {
            spots.extend(readers.keys().map(|&(app, place)| (app, place, How::Reads, Confidence::Possible)));
            spots.sort_by_key(|&(app, place, ..)| (app, place));
        }
        self.doubt_from(subject.provider, &[subject.name], spots, |at| {
            format!("its type has changed, and it is used at {at}")
        })
    }
}
