//! Readable names for applications.

use heck::ToSnakeCase;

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

pub(super) fn name(apps: &mut [App], surroundings: &Surroundings) {
    let repository_of = |app: &App| {
        let around =
            surroundings.repositories.iter().filter(|folder| app.folder.inside(folder.as_str()).is_some());
        around
            .max_by_key(|folder| folder.as_str().len())
            .filter(|folder| !folder.is_root())
            .map_or(surroundings.root_name.clone(), |folder| folder.name().to_owned())
    };
    let is_telling = |alias: &&String| !GENERIC.contains(&squashed(alias).as_str());
    for app in apps.iter_mut() {
        if app.folder.is_root() {
            app.aliases.push(surroundings.root_name.clone());
        }
        let parent = app
            .folder
            .folders()
            .map(|folder| folder.rsplit('/').next().unwrap_or_default().to_owned())
            .find(|name| is_telling(&name));
        app.name = match app.aliases.iter().find(is_telling) {
            Some(alias) => for_people(alias),
            None => format!(
                "{} {}",
                for_people(&parent.unwrap_or_else(|| repository_of(app))),
                for_people(app.folder.name())
            )
            .trim()
            .to_owned(),
        };
    }
    let names: Vec<String> = apps.iter().map(|app| app.name.clone()).collect();
    for app in apps.iter_mut() {
        if names.iter().filter(|name| **name == app.name).count() > 1 {
            app.name = format!(
                "{} ({})",
                app.name,
                if app.folder.is_root() { repository_of(app) } else { app.folder.to_string() }
            );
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
