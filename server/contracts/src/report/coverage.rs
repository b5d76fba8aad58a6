//! Says what was looked at and what was not, so that "no known impact" is never taken for "safe".

use std::collections::BTreeSet;

use precedent_base::words;

use crate::{links::Links, matching::Miss, tables::LIBRARY, world::World};

/// `pulled` says when `api sync` last reached its server.
pub(crate) fn coverage(world: &World, links: &Links, consumers: &[String], pulled: Option<String>) -> String {
    let own_calls = || links.calls().filter(|linked| world.apps[linked.consumer].is_own());
    if own_calls().next().is_none() && !world.serves() {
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
    let followed = links.calls().filter(|linked| !linked.targets().is_empty());
    let unresolved =
        own_calls().filter(|linked| !matches!(linked.targets, Ok(_) | Err(Miss::OutsideHost(_)))).count();
    if unresolved > 0 {
        sentences.push(format!(
            "{} could not be followed (`precedent api list --unresolved`).",
            words::count(unresolved, "call")
        ));
    }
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
    let mut unread: Vec<String> = Vec::new();
    for app in world.apps.iter().filter(|app| !app.other_languages.is_empty()) {
        unread.push(format!(
            "{} in {}",
            words::list(&app.other_languages.iter().collect::<Vec<_>>()),
            app.name
        ));
    }
    for channel in LIBRARY.other_channels.keys() {
        let users = world.apps.iter().filter(|app| app.channels.contains(channel));
        let users = Vec::from_iter(users.map(|app| app.name.as_str()));
        unread.extend((!users.is_empty()).then(|| format!("{channel} in {}", words::short_list(&users, 3))));
    }
    unread.push("any other consumer outside this workspace".to_owned());
    sentences.push(format!("Not analysed: {}.", unread.join("; ")));
    sentences.join(" ")
}
