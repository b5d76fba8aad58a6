//! Readable names for applications.

use std::collections::BTreeMap;

use heck::ToSnakeCase;
use precedent_base::RelPath;

use super::{App, Surroundings};

#[rustfmt::skip]
const GENERIC: &[&str] = &[
    "", "app", "application", "demo", "api", "server", "client", "service", "src", "main", "web", "webui", "webapp",
    "project", "myapp", "root",
];
const ACRONYMS: &[&str] = &["api", "ui", "bff", "rest", "http", "grpc", "crm", "cms", "ai", "sdk", "cli"];

/// The form in which `Course API`, `course-api` and `courseApi` are equal.
pub(crate) fn squashed(name: &str) -> String {
    api_source::summary::config_key(name)
}

const SERVERS_EXTENSIONS: &[&str] = &["py", "java", "kt", "go", "cs"];

pub(crate) fn words_of(name: &str) -> Vec<String> {
    name.to_snake_case().split('_').filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// `course-api` is "Course API" and `e-learning-app` is "E-Learning App". A name with spaces is left alone.
fn for_people(name: &str) -> String {
    let name = name.rsplit('/').next().unwrap_or(name).trim();
    if name.contains(' ') {
        return name.split_whitespace().collect::<Vec<_>>().join(" ");
    }
    let mut result = String::new();
    let mut separator = "";
    for word in name.split(['-', '_', '.']).filter(|word| !word.is_empty()) {
        let (first, rest) = word.split_at(word.chars().next().map_or(0, char::len_utf8));
        result += separator;
        result += &if ACRONYMS.contains(&word) { word.to_uppercase() } else { first.to_uppercase() + rest };
        separator = if rest.is_empty() { "-" } else { " " };
    }
    result
}

/// What an application is called where no build file says: its top package, or else what it is.
fn name_from_sources(app: &App) -> String {
    let mut sizes = BTreeMap::<&str, usize>::new();
    for path in app.sources.iter().filter(|path| path.extension() == "py") {
        let inside = path.inside(app.folder.as_str()).unwrap_or(path.as_str()).trim_start_matches("src/");
        *sizes.entry(inside.split_once('/').map_or("", |(package, _)| package)).or_default() += 1;
    }
    let packages = sizes.into_iter().filter(|(package, _)| is_telling(package));
    let serves = !app.specs.is_empty()
        || app.sources.iter().any(|path| SERVERS_EXTENSIONS.contains(&path.extension()));
    packages
        .max_by_key(|&(_, size)| size)
        .map_or(if serves { "API" } else { "App" }, |(package, _)| package)
        .to_owned()
}

fn is_telling(name: &str) -> bool {
    let is_of_tests =
        words_of(name).iter().any(|word| matches!(word.as_str(), "test" | "tests" | "e2e" | "testing"));
    !GENERIC.contains(&squashed(name).as_str()) && !is_of_tests
}

/// A name comes from the application's own files and its folders in the repository, so every clone has the same.
pub(super) fn name(apps: &mut [App], surroundings: &Surroundings) {
    let is_checkout = |folder: &RelPath| folder.is_root() || surroundings.repositories.contains(folder);
    let mut named = BTreeMap::<RelPath, String>::new();
    for app in apps.iter_mut() {
        // The folder's own name is among the aliases. A URL may still use a checkout's.
        let folder = if app.folder.is_root() { surroundings.root_name.as_str() } else { app.folder.name() };
        let is_folder = |(at, alias): &(usize, &String)| {
            is_checkout(&app.folder)
                && *alias == folder
                && app.aliases.iter().rposition(|it| it == folder) == Some(*at)
                && !app.folder.is_root()
        };
        let own = app
            .aliases
            .iter()
            .enumerate()
            .filter(|alias| !is_folder(alias))
            .map(|(_, alias)| alias)
            .find(|alias| is_telling(alias));
        let mut around = app.folder.folders().map(RelPath::new).filter(|_| !is_checkout(&app.folder));
        let outer = around.find_map(|outer| match is_checkout(&outer) {
            true => Some(named.get(&outer).cloned().unwrap_or_default()),
            false => is_telling(outer.name()).then(|| for_people(outer.name())),
        });
        app.name = match (own, outer) {
            (Some(alias), _) => for_people(alias),
            (None, Some(outer)) => format!("{outer} {}", for_people(folder)).trim().to_owned(),
            (None, None) => for_people(&name_from_sources(app)),
        };
        app.aliases.extend(app.folder.is_root().then(|| folder.to_owned()));
        named.insert(app.folder.clone(), app.name.clone());
    }
    // A front end often has its back end's name.
    let is_back_end =
        |app: &App| app.sources.iter().any(|path| SERVERS_EXTENSIONS.contains(&path.extension()));
    let back_ends = Vec::from_iter(apps.iter().filter(|app| is_back_end(app)).map(|app| squashed(&app.name)));
    for app in apps
        .iter_mut()
        .filter(|app| !app.sources.is_empty() && !is_back_end(app) && app.other_languages.is_empty())
    {
        if back_ends.contains(&squashed(&app.name)) {
            app.name += " Front End";
        }
    }
    let names: Vec<String> = apps.iter().map(|app| squashed(&app.name)).collect();
    for app in apps.iter_mut() {
        if names.iter().filter(|name| **name == squashed(&app.name)).count() > 1 && !app.folder.is_root() {
            app.name = format!("{} ({})", app.name, app.folder);
        }
        for (folder, settings) in &surroundings.settings {
            let own = settings.name.iter().filter(|_| *folder == app.folder);
            let listed = settings
                .names
                .iter()
                .filter(|(inner, _)| folder.join(inner) == app.folder)
                .map(|(_, name)| name);
            if let Some(name) = own.chain(listed).last() {
                app.name.clone_from(name);
            }
        }
        app.aliases.push(app.name.clone());
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn build_names_become_readable() {
        let names = ["course-api", "e-learning-app", "@campus/admin_ui", "Billing  service"];
        assert_eq!(
            names.map(super::for_people),
            ["Course API", "E-Learning App", "Admin UI", "Billing service"]
        );
    }
}
