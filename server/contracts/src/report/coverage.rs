//! Says what was looked at and what was not, so that "no known impact" is never taken for "safe".

use std::collections::BTreeSet;

use api_frameworks::OTHER_CHANNELS;
use precedent_base::words;

use crate::{
    links::{LinkedCall, Links},
    world::World,
};

/// `pulled` says when `api sync` last reached its server.
pub(crate) fn coverage(world: &World, links: &Links, consumers: &[String], pulled: Option<String>) -> String {
    if own_calls(world, links).next().is_none() && !world.serves() {
        return String::new();
    }
    let read = world.apps.iter().filter(|app| !app.sources.is_empty() || !app.specs.is_empty()).count();
    let checkouts = world.apps.iter().filter_map(|app| app.checkout.as_ref()).collect::<BTreeSet<_>>().len();
    let linked = if checkouts == 0 {
        String::new()
    } else {
        format!(" and {}", words::count(checkouts, "linked checkout"))
    };
    let mut sentences = vec![format!("Looked at {}{linked}.", words::count(read, "application"))];
    sentences.extend(world.serves().then(|| {
        match consumers {
            [] => {
                "Examined no consumer, since none is known: `precedent api link` and `api import` add them."
                    .to_owned()
            }
            _ => format!(
                "Examined {}: {}.",
                words::count(consumers.len(), "consumer"),
                words::short_list(consumers, 5)
            ),
        }
    }));
    sentences.extend(pulled.map(|age| format!("Manifests were last pulled {age}.")));
    sentences.extend(figures(world, links));
    let followed = links.calls().filter(|linked| !linked.targets().is_empty());
    let passing =
        followed.filter(|linked| world.analyses[linked.consumer].usage.calls[linked.call].is_passed_whole);
    let passing: Vec<&str> = passing
        .map(|linked| world.apps[linked.consumer].name.as_str())
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect();
    if !passing.is_empty() {
        sentences.push(format!("Whole responses are passed on by {}.", words::short_list(&passing, 3)));
    }
    let (mut unread, mut searched) = (Vec::new(), Vec::new());
    for app in world.apps.iter().filter(|app| !app.other_languages.is_empty()) {
        searched.push(format!(
            "{} in {}",
            words::list(&app.other_languages.iter().collect::<Vec<_>>()),
            app.name
        ));
    }
    if !searched.is_empty() {
        sentences.push(format!("Searched only by its words: {}.", searched.join("; ")));
    }
    for &(channel, _) in OTHER_CHANNELS {
        let users = world.apps.iter().filter(|app| app.channels.contains(channel));
        let users = Vec::from_iter(users.map(|app| app.name.as_str()));
        unread.extend((!users.is_empty()).then(|| format!("{channel} in {}", words::short_list(&users, 3))));
    }
    unread.push("any other consumer outside this workspace".to_owned());
    sentences.push(format!("Not analysed: {}.", unread.join("; ")));
    sentences.join(" ")
}

/// A path that was given to something unknown is a call only if it leads somewhere.
pub(crate) fn own_calls<'l>(world: &'l World, links: &'l Links) -> impl Iterator<Item = &'l LinkedCall> {
    let is_call = |linked: &&LinkedCall| {
        linked.targets.is_ok() || !world.analyses[linked.consumer].usage.calls[linked.call].is_guess
    };
    links.calls().filter(|linked| world.apps[linked.consumer].is_own()).filter(is_call)
}

/// "39 of 148 responses known; 212 of 280 calls matched".
fn figures(world: &World, links: &Links) -> Option<String> {
    let own = || {
        world.apps.iter().zip(&world.analyses).filter(|(app, _)| app.is_own()).map(|(_, analysis)| analysis)
    };
    let responses = Vec::from_iter(
        own().flat_map(|it| it.surface.endpoints.iter().map(|endpoint| it.surface.is_known(endpoint))),
    );
    let calls =
        Vec::from_iter(own_calls(world, links).filter(|linked| linked.targets.is_ok() || linked.is_lost()));
    let is_followed = |linked: &&&LinkedCall| {
        linked.targets.is_ok() && world.analyses[linked.consumer].usage.calls[linked.call].lost_at().is_none()
    };
    let (known, matched) = (
        responses.iter().filter(|&&is_known| is_known).count(),
        calls.iter().filter(|linked| linked.targets.is_ok()).count(),
    );
    let rows = [
        (known, responses.len(), "response", "known"),
        (matched, calls.len(), "call", "matched"),
        (calls.iter().filter(is_followed).count(), matched, "result", "followed to the end"),
    ];
    let mut parts = Vec::from_iter(
        rows.iter()
            .filter(|(_, all, ..)| *all > 0)
            .map(|(some, all, noun, verb)| format!("{some} of {} {verb}", words::count(*all, noun))),
    );
    let limits: usize = own().map(|analysis| analysis.usage.limits.len()).sum();
    parts.extend((limits > 0).then(|| format!("a limit met in {}", words::count(limits, "place"))));
    let has_gap = limits > 0 || rows.iter().any(|(some, all, ..)| some < all);
    (!parts.is_empty()).then(|| {
        format!("{}{}.", parts.join("; "), if has_gap { " (`precedent api list --unresolved`)" } else { "" })
    })
}
