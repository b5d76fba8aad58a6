//! What a compose file says of an application: its names, its published ports and its variables.

use api_source::summary::Config;
use indexmap::IndexMap;
use precedent_base::RelPath;

use super::{App, naming::squashed};

pub(super) struct Service<'c> {
    name: &'c str,
    /// By the key beneath the service's own.
    entries: Vec<(&'c str, &'c str)>,
    /// The folder of the application that it builds.
    built_from: Option<RelPath>,
    /// Its name, squashed, if it names an image.
    image_of: Option<String>,
}

/// Empty for any other file.
pub(super) fn services<'c>(path: &RelPath, config: &'c Config) -> Vec<Service<'c>> {
    let mut by_name = IndexMap::<&str, Vec<(&str, &str)>>::new();
    for (key, value) in &config.entries {
        if let Some((name, key)) = key.strip_prefix("services.").and_then(name_and_key) {
            by_name.entry(name).or_default().push((key, value));
        }
    }
    let service = |(name, entries): (&'c str, Vec<(&'c str, &'c str)>)| {
        let get = |wanted| entries.iter().find(|(key, _)| *key == wanted).map(|(_, value)| *value);
        let context = get("build").or(get("build.context"));
        let built_from = match get("build.dockerfile") {
            Some(file) => Some(path.parent().join(context.unwrap_or(".")).join(file).parent()),
            None => context.map(|context| path.parent().join(context)),
        };
        Service { name, built_from, image_of: get("image").map(|_| squashed(name)), entries }
    };
    by_name.into_iter().map(service).collect()
}

/// A service's name may have dots too, so it ends where a key that matters here begins.
fn name_and_key(path: &str) -> Option<(&str, &str)> {
    let matters = |key: &str| {
        let first = key.split(['.', '[']).next();
        matches!(first, Some("build" | "image" | "ports" | "environment" | "container_name" | "hostname"))
    };
    path.match_indices('.').map(|(dot, _)| (&path[..dot], &path[dot + 1..])).find(|(_, key)| matters(key))
}

/// Adds what one file's services say, if they are this application.
pub(super) fn apply(services: &[Service<'_>], app: &mut App) {
    let aliases = Vec::from_iter(app.aliases.iter().map(|alias| squashed(alias)));
    for service in services {
        let is_named = service.image_of.as_ref().is_some_and(|name| aliases.contains(name));
        if !is_named && service.built_from.as_ref() != Some(&app.folder) {
            continue;
        }
        for &(key, value) in &service.entries {
            let alias = if matches!(key, "container_name" | "hostname") { value } else { service.name };
            if !app.aliases.iter().any(|held| held == alias) {
                app.aliases.push(alias.to_owned());
            }
            if key.starts_with("ports[") {
                app.ports.extend(value.rsplit(':').nth(1).and_then(|port| port.parse::<u16>().ok()));
            }
            if let Some(name) = key.strip_prefix("environment.") {
                app.environment.own.add(name, value);
            }
        }
    }
}
