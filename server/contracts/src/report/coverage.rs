//! Says what was looked at and what was not, so that "no known impact" is never taken for "safe".

use std::collections::BTreeSet;

use precedent_base::{Location, Range, RelPath, words};

use super::Note;
use crate::{
    apps::App,
    links::Links,
    lower::FileKind,
    manifest::{FILE_ENDING, is_manifest},
    matching::Miss,
    summary::Content,
    tables::LIBRARY,
    world::World,
};

/// `pulled` says when `api sync` last reached its server.
pub(crate) fn coverage(world: &World, links: &Links, consumers: &[String], pulled: Option<String>) -> String {
    let own_calls = || links.calls.iter().filter(|linked| world.apps[linked.consumer].is_own());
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
    let followed = links.calls.iter().filter(|linked| !linked.targets().is_empty());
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
    for (channel, modules) in &LIBRARY.other_channels {
        let users: Vec<&str> = world
            .apps
            .iter()
            .filter(|app| imports_any(world, app, modules))
            .map(|app| app.name.as_str())
            .collect();
        unread.extend((!users.is_empty()).then(|| format!("{channel} in {}", words::short_list(&users, 3))));
    }
    unread.push("any other consumer outside this workspace".to_owned());
    sentences.push(format!("Not analysed: {}.", unread.join("; ")));
    sentences.join(" ")
}

fn imports_any(world: &World, app: &App, modules: &[String]) -> bool {
    let imports = app
        .sources
        .iter()
        .filter_map(|path| world.snapshot.summary(path)?.code())
        .flat_map(|code| &code.imports);
    let is_within = |imported: &str, module: &str| {
        imported.strip_prefix(module).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '/']))
    };
    imports.into_iter().any(|import| modules.iter().any(|module| is_within(&import.module, module)))
}

/// Most YAML in a repository is data that no API check needs.
fn is_about_apis(path: &RelPath) -> bool {
    let is_data = FileKind::of(path) == Some(FileKind::Config);
    !is_data
        || ["application", "bootstrap", "compose", "api", "swagger", FILE_ENDING]
            .iter()
            .any(|word| path.name().contains(word))
}

/// Only applications that serve or call an API get notes: elsewhere a syntax error is not Precedent's business.
pub(crate) fn notes(world: &World) -> Vec<Note> {
    let analysed = world.apps.iter().zip(&world.analyses).filter(|(_, analysis)| {
        analysis.is_cut_short || !analysis.surface.endpoints.is_empty() || !analysis.usage.calls.is_empty()
    });
    let (mut notes, mut paths) = (Vec::new(), BTreeSet::new());
    for (app, analysis) in analysed {
        paths.extend([&app.sources, &app.shared_sources, &app.spec_parts].into_iter().flatten());
        for (place, cause) in &analysis.gaps {
            notes.push(Note {
                location: Some(world.snapshot.locate(analysis.surface_places.get(*place))),
                message: cause.clone(),
            });
        }
        if analysis.is_cut_short {
            notes.push(Note {
                location: None,
                message: format!("{} could not be analysed to the end, so its results are missing", app.name),
            });
        }
    }
    for (path, file) in &world.snapshot.files {
        let is_unread = file.used.summary.content == Content::Nothing && is_about_apis(path);
        let matters = paths.contains(path)
            || is_manifest(path)
            || file.used.may_touch_http
            || (is_unread && (!paths.is_empty() || ["openapi", "swagger"].contains(&path.stem())));
        let (range, message) = match &file.damage {
            _ if !matters => continue,
            Some(damage) if file.is_sound() => (
                damage.range,
                format!("API checks use the last version of this file that could be read: {}", damage.reason),
            ),
            Some(damage) => (
                damage.range,
                format!("API checks may miss what this file declares or reads: {}", damage.reason),
            ),
            None if file.used.summary.guessed_encoding => {
                (Range::default(), "this file is not UTF-8, so it was read as Windows-1252".to_owned())
            }
            None => continue,
        };
        notes.push(Note { location: Some(Location { path: path.clone(), range }), message });
    }
    notes
}
