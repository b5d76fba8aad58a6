//! Gives each application the configuration that applies to it, wherever in the workspace that is kept.

use std::{collections::BTreeSet, sync::Arc};

use api_source::{environment::Variables, languages::Alias, lower::is_compiler_settings, summary::Config};
use precedent_base::RelPath;
use rustc_hash::FxHashMap;

use super::{
    App, compose,
    gateway::{self, GatewayRule},
};
use crate::snapshot::Snapshot;

const NAME_KEYS: &[&str] = &["spring.application.name", "quarkus.application.name"];
const PORT_KEYS: &[&str] = &["server.port", "quarkus.http.port"];
const CONTEXT_KEYS: &[&[&str]] = &[
    &[
        "server.servlet.context-path",
        "server.context-path",
        "spring.webflux.base-path",
        "quarkus.http.root-path",
    ],
    &["spring.mvc.servlet.path", "quarkus.rest.path", "quarkus.resteasy.path"],
];

/// `configs` pairs each file with the folder of its module.
pub(super) fn configure(apps: &mut [App], configs: &[(&str, &RelPath)], snapshot: &Snapshot) {
    let mut configs: Vec<(&str, &RelPath, &Config)> = configs
        .iter()
        .filter_map(|&(folder, path)| Some((folder, path, snapshot.summary(path)?.config()?)))
        .collect();
    // A profile's file, such as `application-docker.yml`, counts after the plain one.
    configs.sort_by_key(|(_, path, _)| path.stem().len());
    let (mut by_folder, mut by_stem) =
        (FxHashMap::<&str, Vec<&Config>>::default(), FxHashMap::<&str, Vec<usize>>::default());
    for (index, &(folder, path, config)) in configs.iter().enumerate() {
        by_folder.entry(folder).or_default().push(config);
        by_stem.entry(path.stem()).or_default().push(index);
    }
    let mut compose_files =
        Vec::from_iter(configs.iter().map(|&(_, path, config)| compose::services(path, config)));
    compose_files.retain(|services| !services.is_empty());
    let mut shared = Variables::default();
    for &(folder, path, config) in &configs {
        let is_loose = || apps.iter().all(|app| app.folder.as_str() != folder) || folder.is_empty();
        let is_env_file = path.name().contains(".env") && is_loose();
        for (key, value) in &config.entries {
            let variable = [".environment.", ".env."]
                .iter()
                .find_map(|marker| Some(key.rsplit_once(marker)?.1))
                .or(key.strip_prefix("data."));
            if let Some(name) = variable.or(is_env_file.then_some(key)) {
                shared.add(name, value);
            }
        }
    }
    let shared = Arc::new(shared);
    for app in apps {
        app.environment.shared = shared.clone();
        app.aliases.extend(app.folder.name().split_terminator('/').map(str::to_owned));
        let mut applying: Vec<&Config> = by_folder.get(app.folder.as_str()).cloned().unwrap_or_default();
        let own_name = applying.iter().find_map(|config| NAME_KEYS.iter().find_map(|key| config.get(key)));
        if let Some(name) = own_name.filter(|name| !name.contains(['$', '@']) && !name.starts_with('_')) {
            // A build file's name for people stays first. Its artifact id does not.
            let position = usize::from(app.aliases.first().is_some_and(|first| first.contains(' ')));
            app.aliases.insert(position, name.to_owned());
        }
        // A configuration server keeps each application's settings in a file of that name.
        let named_after: BTreeSet<usize> =
            app.aliases.iter().filter_map(|alias| by_stem.get(alias.as_str())).flatten().copied().collect();
        let elsewhere = named_after
            .into_iter()
            .map(|index| configs[index])
            .filter(|(folder, ..)| *folder != app.folder.as_str());
        applying.extend(elsewhere.map(|held| held.2));
        let entries = || {
            applying
                .iter()
                .flat_map(|config| &config.entries)
                .filter(|(key, _)| !key.starts_with("services."))
        };
        entries().for_each(|(key, value)| app.environment.own.add(key, value));
        compose_files.iter().for_each(|services| compose::apply(services, app));
        app.ports.extend(app.environment.first(PORT_KEYS).and_then(|port| port.parse::<u16>().ok()));
        app.context_path =
            CONTEXT_KEYS.iter().filter_map(|keys| app.environment.first(keys)).collect::<Vec<_>>().join("/");
        app.gateway_rules =
            applying.iter().flat_map(|config| gateway::rules(config, &app.environment)).collect();
        let proxies = app
            .sources
            .iter()
            .flat_map(|path| &snapshot.files[path].used.traits.proxies)
            .filter(|(.., strips)| *strips);
        app.gateway_rules.extend(proxies.map(|proxy| GatewayRule::of_proxy(proxy, &app.environment)));
        let is_around = |path: &RelPath| {
            app.folder.inside(path.parent().as_str()).is_some()
                || app.folder == path.parent()
                || path.inside(app.folder.as_str()).is_some()
        };
        for &(_, path, config) in
            configs.iter().filter(|(_, path, _)| is_compiler_settings(path) && is_around(path))
        {
            app.environment.aliases.extend(compiler_aliases(path, config));
        }
    }
}

/// What a `tsconfig.json` says of where imports lead.
fn compiler_aliases(path: &RelPath, config: &Config) -> Vec<Alias> {
    let (folder, base_url) = (path.parent(), config.get("compiler.baseUrl"));
    let base = folder.join(base_url.unwrap_or("."));
    let paths = config
        .entries
        .iter()
        .filter_map(|(key, target)| Some((key.strip_prefix("compiler.paths.")?, target.as_str())));
    paths
        .chain(base_url.map(|_| ("", ".")))
        .map(|(pattern, target)| Alias::new(pattern, target, &base, &folder))
        .collect()
}
