//! A contract that a change has made unreadable. Nothing in it can be checked, so the change must not pass.

use std::collections::BTreeSet;

use api_documents::{manifest::is_manifest, openapi::is_local_gap};
use api_source::summary::Content;
use precedent_base::{Finding, Location, Severity};

use crate::world::World;

pub(crate) const RULE: &str = "api/unreadable-contract";

/// Each with a subject for its id.
pub(crate) fn unreadable(now: &World, base: &World) -> Vec<(String, Location, String)> {
    let mut all = Vec::new();
    for (path, file) in now.flawed.iter().filter_map(|path| now.snapshot.files.get_key_value(path)) {
        let Some(damage) = &file.damage else { continue };
        let is_in = |world: &World| {
            matches!(world.snapshot.summary(path).map(|it| &it.content), Some(Content::Spec(_)))
                && world.apps.iter().any(|app| app.holds(path))
        };
        let was_sound = base.snapshot.files.get(path).is_some_and(|file| file.damage.is_none());
        if is_manifest(path) || (was_sound && (is_in(now) || is_in(base))) {
            let message = format!("What this file says now is not checked: {}", damage.reason);
            all.push((path.to_string(), Location { path: path.clone(), range: damage.range }, message));
        }
    }
    for (index, (app, analysis)) in
        now.apps.iter().zip(&now.analyses).enumerate().filter(|(_, (_, it))| !it.gaps.is_empty())
    {
        let Some(before) = base.counterpart(app, now).map(|found| &base.analyses[found]) else { continue };
        let mut known: BTreeSet<&String> = before.gaps.iter().map(|(_, cause)| cause).collect();
        for (place, cause) in
            analysis.gaps.iter().filter(|(_, cause)| is_local_gap(cause) && known.insert(cause))
        {
            all.push((
                format!("{} {cause}", app.folder),
                now.declared_at(index, *place),
                cause.replacen("what", "What", 1),
            ));
        }
    }
    all
}

pub(super) fn findings(now: &World, base: &World) -> impl Iterator<Item = Finding> {
    let finding = |(subject, location, message): (String, _, _)| {
        Finding::new(RULE, &subject, Severity::Warning, location, message)
    };
    unreadable(now, base).into_iter().map(finding)
}
