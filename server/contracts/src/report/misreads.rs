//! The consumer's side: reads of a field that was never there, and of one that is deprecated.

use api_model::{
    Name,
    surface::{Field, Level, Part},
    usage::{Confidence, How, Read},
};
use indexmap::IndexMap;
use precedent_base::{Finding, Related, Severity, Tag, words};
use serde_json::json;

use crate::{links::LinkedCall, past::Past, world::World};

enum Remark<'s> {
    Misspelt {
        meant: &'s Field,
    },
    Deprecated(&'s Field),
    /// Some endpoint that this line reads from has the field, or may have.
    Fine,
}

pub(crate) fn misreads(world: &World, past: &Past, calls: &[LinkedCall]) -> Vec<Finding> {
    let mut remarks: IndexMap<(usize, u32), (Remark<'_>, usize, Name, Name)> = IndexMap::new();
    for linked in calls.iter().filter(|linked| world.apps[linked.consumer].is_own()) {
        let reads = &world.analyses[linked.consumer].usage.calls[linked.call].reads;
        for target in linked.targets() {
            let Some(top) = world.analyses[target.app].surface.response(target.endpoint) else { continue };
            let was_served = |read: &Read| {
                past.versions(&world.apps[target.app].folder).iter().any(|(old, _)| {
                    !old.surface.fields_at(target.endpoint, Part::Response, &read.path).is_empty()
                })
            };
            for read in reads.iter().filter(|read| {
                read.how != How::Forwards && read.confidence == Confidence::Traced && target.is_sure
            }) {
                let Some((&name, parents)) = read.path.split_last() else { continue };
                let Some(parent) = top.follow(parents) else { continue };
                let remark = match parent.field(name) {
                    Some(field) if field.retirement.is_deprecated => Remark::Deprecated(field),
                    None if !parent.is_open() && !read.is_own_key => match nearest(&parent, name) {
                        Some(meant) if !was_served(read) => Remark::Misspelt { meant },
                        _ => continue,
                    },
                    _ => Remark::Fine,
                };
                let key = (linked.consumer, read.place);
                if !remarks.contains_key(&key) || matches!(remarks[&key].0, Remark::Misspelt { .. }) {
                    remarks.insert(key, (remark, target.app, target.endpoint, name));
                }
            }
        }
    }
    let mut findings = Vec::new();
    let mut occurrences = rustc_hash::FxHashMap::<String, usize>::default();
    for ((consumer, place), (remark, provider, endpoint, name)) in remarks {
        let (api, location) = (&world.apps[provider].name, world.used_at(consumer, place));
        let label = world.analyses[provider].surface.label_of(endpoint);
        let (rule, severity, field, message) = match remark {
            Remark::Fine => continue,
            Remark::Deprecated(field) => {
                ("api/deprecated-field", Severity::Hint, field, format!("{api} has deprecated {name}"))
            }
            Remark::Misspelt { meant } => (
                "api/unknown-field",
                Severity::Information,
                meant,
                format!("{label} of {api} has no field {name}. Did you mean {}?", meant.name),
            ),
        };
        let subject = format!("{} {} {name}", location.path, world.apps[provider].folder);
        let occurrence = occurrences.entry(subject.clone()).and_modify(|count| *count += 1).or_default();
        let mut finding = Finding::new(rule, &format!("{subject} {occurrence}"), severity, location, message);
        finding.tag = field.retirement.is_deprecated.then_some(Tag::Deprecated);
        finding.related.push(Related {
            location: world.declared_at(provider, field.place),
            message: format!("{} is declared here", field.name),
        });
        let suggestion = Some(field.name).filter(|meant| *meant != name);
        finding.set_details(
            json!({ "api": api, "field": name, "endpoints": [label], "suggestion": suggestion }),
        );
        findings.push(finding);
    }
    findings
}

/// Short names differ by a letter all the time, so they must be equal but for case and underscores.
fn nearest<'s>(level: &Level<'s>, name: Name) -> Option<&'s Field> {
    let plain = crate::apps::squashed(&name);
    let respelt = level.fields().find(|field| crate::apps::squashed(&field.name) == plain);
    respelt.or_else(|| {
        let near = words::near_misses(
            &name,
            level
                .fields()
                .map(|field| field.name.as_str())
                .filter(|other| other.len().abs_diff(name.len()) < 3),
        );
        level.field(
            (*near.first().filter(|near| name.len() > 4 && strsim::damerau_levenshtein(near, &name) <= 2)?)
                .into(),
        )
    })
}
