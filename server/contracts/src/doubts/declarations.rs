//! The provider's floor: members, keys and routes that a change takes out of code whose responses are not fully known.

use api_model::{
    Mark, Name, NameSet,
    compare::{Aspect, Change, ChangeKind},
    surface::Part,
    url::{route_path, segments},
};
use indexmap::IndexMap;
use precedent_base::RelPath;

use super::{Doubt, Edit, Input, Inquiries, Subject, unseen_change};
use crate::{
    analysis::Analysis,
    impact::{Impact, Verdict},
    outline::{Holder, Outline},
};

impl Inquiries<'_> {
    /// `known` are the changes that the surfaces show.
    pub(super) fn unseen_changes(&self, edit: &Edit<'_>, known: &[Impact]) -> Vec<Impact> {
        let (&Edit { provider, before, now, .. }, mut impacts) = (edit, Vec::new());
        let mut add = |change: Change, file: &RelPath, mark: Mark, doubt: Option<Doubt>| {
            impacts.extend(doubt.map(|doubt| self.unseen_impact(provider, change, (file, mark), doubt)));
        };
        let mut lost = before.outline.lost_members(&now.outline);
        lost.retain(|&(holder, name, _)| {
            known.iter().all(|impact| impact.change.name != name)
                && !is_accounted_for(holder, name, before, now)
        });
        // A member that is gone is of course no longer set.
        let gone = NameSet::from_iter(
            lost.iter().filter(|(holder, ..)| !holder.is_filling).map(|&(_, name, _)| name),
        );
        lost.retain(|(holder, name, _)| !holder.is_filling || !gone.contains(name));
        for (holder, name, mark) in lost {
            let read = self.doubt_of_member(provider, &before.outline, holder, name);
            let siblings = before
                .outline
                .with_bases(holder)
                .iter()
                .flat_map(|it| &it.members)
                .map(|&(name, _)| name)
                .collect();
            let may_be_input = holder.path.is_empty() && !holder.is_filling && !is_served(holder, before);
            let sent = may_be_input
                .then(|| self.doubt_of_input(&Input::unseen(provider, name, siblings, &[])))
                .flatten();
            let part = if sent
                .as_ref()
                .is_some_and(|sent| read.as_ref().is_none_or(|read| sent.is_use && !read.is_use))
            {
                Part::Body
            } else {
                Part::Response
            };
            add(
                unseen_change(ChangeKind::Removed, name, holder.name(), part),
                &holder.file,
                mark,
                Doubt::surer(read, sent),
            );
        }
        let is_seen = known.iter().any(|impact| impact.change.part == Part::Endpoint);
        for route in before.outline.lost_routes(&now.outline).into_iter().filter(|_| !is_seen) {
            let path = route_path(&route.path);
            let spots = self.fitting(provider, &segments(&path), None, true);
            add(
                unseen_change(ChangeKind::EndpointRemoved, Name::default(), path.into(), Part::Endpoint),
                &route.file,
                route.mark,
                self.doubt_of_calls(provider, spots),
            );
        }
        impacts.extend(self.lost_from_sight(provider, before, &[known, &impacts].concat()));
        impacts
    }

    /// A member as it would be if its holder were sent. What a base class has, its heirs have too.
    pub(super) fn declared_subject(
        &self,
        provider: usize,
        outline: &Outline,
        holder: &Holder,
        name: Name,
    ) -> Subject {
        let catalogue = self.links.catalogue(provider, &self.versions);
        let heirs = outline
            .holders
            .iter()
            .filter(|heir| holder.path.is_empty() && heir.bases.contains(&holder.class) && !heir.has(name));
        let kinds = [holder]
            .into_iter()
            .chain(heirs.take(40))
            .map(|it| (None, catalogue.kind_of(&outline.with_sources(it))));
        Subject { provider, name, kinds: kinds.collect() }
    }

    fn doubt_of_member(
        &self,
        provider: usize,
        outline: &Outline,
        holder: &Holder,
        name: Name,
    ) -> Option<Doubt> {
        let doubt = self.doubt_of_field(&self.declared_subject(provider, outline, holder, name));
        if holder.is_filling {
            let readers = self.served_readers(provider, name);
            return doubt.or(readers).map(|doubt| Doubt {
                is_use: false,
                reason: "it is no longer set here".to_owned(),
                ..doubt
            });
        }
        // One of several literals has lost a key that the others still have.
        let is_traced = |owner: &Name| {
            self.links.dependencies_on(provider, &self.world.apps[provider].folder).any(|used| {
                used.path.last() == Some(&name)
                    && self.versions[provider][0]
                        .fields_at(used.endpoint, used.part, &used.path)
                        .iter()
                        .any(|field| field.owner == *owner)
            })
        };
        doubt.or_else(|| {
            let owner = holder
                .path
                .first()
                .into_iter()
                .chain([&holder.class])
                .find(|owner| !holder.path.is_empty() && is_traced(owner))?;
            let doubt = self.doubt_of_field(&self.served_subject(provider, name, *owner, None))?;
            Some(Doubt {
                is_use: false,
                reason: "one response has lost it, and another of the same endpoint still has it".to_owned(),
                ..doubt
            })
        })
    }

    /// Whoever uses a field of this name, of whichever type.
    fn served_readers(&self, provider: usize, name: Name) -> Option<Doubt> {
        let all = self.links.dependencies_on(provider, &self.world.apps[provider].folder);
        let dependencies = Vec::from_iter(
            all.filter(|used| used.part == Part::Response && used.path.last() == Some(&name)).cloned(),
        );
        (!dependencies.is_empty()).then_some(Doubt { is_use: false, reason: String::new(), dependencies })
    }

    /// The fields in use that the base showed and that are now in a part of the response which is not known.
    fn lost_from_sight(&self, provider: usize, before: &Analysis, known: &[Impact]) -> Vec<Impact> {
        let (now, mut impacts) =
            (&*self.world.analyses[provider].surface, IndexMap::<(Name, Name), Impact>::new());
        // A document that cannot be read is a finding of its own.
        if before.digest == self.world.analyses[provider].digest
            || !self.world.analyses[provider].gaps.is_empty()
        {
            return Vec::new();
        }
        let consumers = self.links.dependencies_on(provider, &self.world.apps[provider].folder);
        for used in consumers.filter(|used| {
            used.part == Part::Response && known.iter().all(|impact| !used.path.contains(&impact.change.name))
        }) {
            let Some(old) = before.surface.fields_at(used.endpoint, used.part, &used.path).first().copied()
            else {
                continue;
            };
            let Some(endpoint) = now
                .endpoints_at(used.endpoint)
                .next()
                .filter(|_| now.fields_at(used.endpoint, used.part, &used.path).is_empty())
            else {
                continue;
            };
            let top = now.response(used.endpoint);
            if !top.is_some_and(|top| {
                (0..used.path.len())
                    .any(|length| top.follow(&used.path[..length]).is_some_and(|level| level.is_open()))
            }) {
                continue;
            }
            let kind = ChangeKind::Altered { aspect: Aspect::Presence, text: "may be gone".to_owned() };
            let change = Change {
                new_place: Some(endpoint.place),
                ..unseen_change(kind, old.name, old.owner, Part::Response)
            };
            let impact = impacts
                .entry((old.owner, old.name))
                .or_insert_with(|| Impact::new(provider, change, Verdict::Unknown, &before.digest));
            impact.doubt = format!("what {} returns is no longer known", endpoint.label());
            impact.endpoints.insert(endpoint.label());
            impact.dependencies.push(used.clone());
        }
        impacts.into_values().collect()
    }
}

/// Whether the surfaces say what became of a class's member: it is still sent, or its class is known and never sent it.
fn is_accounted_for(holder: &Holder, name: Name, before: &Analysis, now: &Analysis) -> bool {
    let objects = |analysis: &'_ Analysis| {
        // Another package may have a class of the same name.
        let is_there = |name: Name, place| {
            name == holder.class && analysis.surface_places.get(place).path == holder.file
        };
        let of_class = analysis.surface.objects().filter(|object| {
            is_there(object.name, object.place)
                || object.fields.iter().any(|field| is_there(field.owner, field.place))
        });
        Vec::from_iter(of_class.map(|object| {
            (
                object.fields.iter().any(|field| field.answers_to(name) || field.code_name == name),
                object.is_open,
            )
        }))
    };
    let (old, new) = (objects(before), objects(now));
    holder.path.is_empty()
        && !old.is_empty()
        && (new.iter().any(|&(has_it, _)| has_it) || old.iter().all(|&(has_it, is_open)| !has_it && !is_open))
}

pub(super) fn is_served(holder: &Holder, analysis: &Analysis) -> bool {
    analysis.surface.objects().any(|object| object.name == holder.class)
}
