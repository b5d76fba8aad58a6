//! Finds the applications of a snapshot, with the files and configuration of each.

mod builds;
mod compose;
mod configuration;
mod gateway;
mod naming;
mod traits;

use std::collections::{BTreeMap, BTreeSet};

use api_documents::openapi;
use api_source::{environment::Environment, languages::Alias, lower::FileKind, summary::Content};
use precedent_base::RelPath;
use rustc_hash::FxHashMap;

use crate::{manifest::Stated, neighbours::Neighbour, settings::Settings, snapshot::Snapshot};

pub(crate) use self::{
    gateway::GatewayRule,
    naming::{squashed, words_of},
    traits::Traits,
};

#[derive(Clone, Debug, Default)]
pub(crate) struct App {
    pub(crate) folder: RelPath,
    pub(crate) name: String,
    /// Every name by which a URL, a setting or a person may refer to it.
    pub(crate) aliases: Vec<String>,
    pub(crate) ports: Vec<u16>,
    pub(crate) sources: Vec<RelPath>,
    pub(crate) shared_sources: Vec<RelPath>,
    /// The OpenAPI documents that describe it, and every file that those may refer to.
    pub(crate) specs: Vec<RelPath>,
    pub(crate) spec_parts: Vec<RelPath>,
    pub(crate) environment: Environment,
    pub(crate) context_path: String,
    pub(crate) gateway_rules: Vec<GatewayRule>,
    /// Languages in it that Precedent does not read.
    pub(crate) other_languages: BTreeSet<&'static str>,
    /// Its ways of talking to others that are not HTTP.
    pub(crate) channels: BTreeSet<String>,
    /// The linked checkout that holds it. `None` for the workspace's own.
    pub(crate) checkout: Option<RelPath>,
}

impl App {
    pub(crate) fn is_own(&self) -> bool {
        self.checkout.is_none()
    }

    /// Where a finding stands that has no better place.
    pub(crate) fn main_file(&self) -> RelPath {
        self.specs.iter().chain(&self.sources).next().unwrap_or(&self.folder).clone()
    }
}

/// What surrounds the files: where the workspace and its repositories are, the settings, and what is known of other applications.
#[derive(Clone, Debug, Default)]
pub(crate) struct Surroundings {
    pub(crate) root_name: String,
    pub(crate) repositories: Vec<RelPath>,
    pub(crate) settings: Vec<(RelPath, Settings)>,
    pub(crate) neighbours: Vec<Neighbour>,
    /// Those that were imported or pulled.
    pub(crate) manifests: Vec<Stated>,
}

/// A folder with a build file, and the files nearer to it than to any other.
#[derive(Default)]
struct Module<'s> {
    names: Vec<&'s str>,
    /// Each with whether a `package.json` names it.
    dependencies: Vec<(&'s str, bool)>,
    /// The modules that its build puts in a folder of another name.
    moved: Vec<&'s (String, String)>,
    has_build_file: bool,
    has_dockerfile: bool,
    has_package_file: bool,
    sources: Vec<&'s RelPath>,
    configs: Vec<&'s RelPath>,
    specs: Vec<&'s RelPath>,
    other_languages: BTreeSet<&'static str>,
}

impl Module<'_> {
    fn is_script(&self) -> bool {
        let is_script =
            |path: &&&RelPath| matches!(path.extension(), "js" | "jsx" | "ts" | "tsx" | "vue" | "svelte");
        self.has_package_file && self.sources.iter().any(|path| is_script(&path))
    }

    /// How Go imports it.
    fn import_paths(&self, folder: &str) -> Vec<(String, RelPath)> {
        let is_go = self.sources.iter().any(|path| path.extension() == "go");
        self.names.iter().filter(|_| is_go).map(|&name| (name.to_owned(), folder.into())).collect()
    }

    /// How the packages of a workspace import this one.
    fn aliases(&self, folder: &str) -> Vec<Alias> {
        let alias = |name: &str, inner: &str| Alias::new(name, inner, &folder.into(), &RelPath::default());
        self.names
            .iter()
            .filter(|_| self.has_package_file)
            .flat_map(|name| ["src", ".", "lib"].map(|inner| alias(name, inner)))
            .collect()
    }
}

pub(crate) fn find_apps(snapshot: &Snapshot, surroundings: &Surroundings) -> Vec<App> {
    let modules = modules_of(snapshot, surroundings);
    let mut by_name = FxHashMap::<String, Vec<&str>>::default();
    for (&folder, module) in &modules {
        let own = module.names.iter().copied().chain(folder.rsplit('/').next()).map(str::to_owned);
        // A build often names each of its projects after itself and the project's folder.
        let path = RelPath::new(folder);
        let parents = path
            .folders()
            .filter_map(|parent| Some((path.inside(parent)?.replace('/', "-"), modules.get(parent)?)));
        let prefixed = parents
            .flat_map(|(inner, parent)| parent.names.iter().map(move |name| format!("{name}-{inner}")));
        own.chain(prefixed).for_each(|name| by_name.entry(name).or_default().push(folder));
        for (name, inner) in &module.moved {
            let moved = modules.get_key_value(path.join(inner).as_str()).map(|(&moved, _)| moved);
            by_name.entry(name.clone()).or_default().extend(moved);
        }
    }
    let mut uses: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for (&folder, module) in &modules {
        // A build that is no script's and depends on a front end only bundles it.
        let shared = |&(name, is_package): &(&str, bool)| {
            let is_shared = |other: &&str| {
                *other != folder && (is_package || !modules[other].is_script() || module.sources.is_empty())
            };
            Vec::from_iter(by_name.get(name).into_iter().flatten().copied().filter(is_shared))
        };
        uses.insert(folder, module.dependencies.iter().flat_map(shared).collect());
    }
    let used_by_code: BTreeSet<&str> = uses
        .iter()
        .filter(|(user, _)| !modules[*user].sources.is_empty())
        .flat_map(|(_, used)| used.iter().copied())
        .collect();
    let is_shared = |folder: &str, module: &Module<'_>| {
        used_by_code.contains(folder)
            && !module.has_dockerfile
            && !module.sources.iter().any(|path| snapshot.files[*path].used.traits.has_main)
    };
    let is_api = |path: &&RelPath| snapshot.spec(path).is_some_and(openapi::is_api);
    let mut apps = Vec::new();
    for (&folder, module) in &modules {
        let has_code = !module.sources.is_empty()
            || !module.other_languages.is_empty()
            || module.specs.iter().any(is_api);
        if !has_code || is_shared(folder, module) {
            continue;
        }
        let mut reached = vec![folder];
        for next in 0.. {
            let Some(used) = reached.get(next).map(|current| &uses[current]) else { break };
            reached.extend(used.iter().filter(|other| !reached.contains(other)).collect::<Vec<_>>());
        }
        // Loose Python beside the applications is how they share code without a build file.
        let loose = modules
            .get("")
            .filter(|root| !folder.is_empty() && !root.has_build_file)
            .into_iter()
            .flat_map(|root| &root.sources);
        let is_python = |path: &&&RelPath| path.extension() == "py";
        let loose = loose.filter(is_python).filter(|_| module.sources.iter().any(|path| is_python(&path)));
        let shared = reached[1..].iter().flat_map(|other| &modules[other].sources).chain(loose);
        apps.push(App {
            folder: folder.into(),
            aliases: module.names.iter().map(|&name| name.to_owned()).collect(),
            sources: module.sources.iter().map(|&path| path.clone()).collect(),
            shared_sources: shared.map(|&path| path.clone()).collect(),
            specs: reached
                .iter()
                .flat_map(|other| &modules[other].specs)
                .copied()
                .filter(is_api)
                .cloned()
                .collect(),
            other_languages: module.other_languages.clone(),
            channels: module
                .sources
                .iter()
                .flat_map(|&path| snapshot.files[path].used.traits.channels.clone())
                .collect(),
            environment: Environment {
                folder: folder.into(),
                aliases: reached[1..].iter().flat_map(|other| modules[other].aliases(other)).collect(),
                modules: reached.iter().flat_map(|&other| modules[other].import_paths(other)).collect(),
                other_applications: reached[1..]
                    .iter()
                    .filter(|&&it| !is_shared(it, &modules[it]))
                    .map(|&it| it.into())
                    .collect(),
                ..Environment::default()
            },
            ..App::default()
        });
    }
    let configs =
        modules.iter().flat_map(|(&folder, module)| module.configs.iter().map(move |&path| (folder, path)));
    builds::add_versions(&mut apps, snapshot);
    configuration::configure(&mut apps, &configs.collect::<Vec<_>>(), snapshot);
    for app in
        apps.iter_mut().filter(|app| app.aliases.is_empty() && app.sources.is_empty() && app.specs.len() == 1)
    {
        app.aliases.extend(
            snapshot
                .spec(&app.specs[0])
                .and_then(|spec| Some(spec.get("info")?.text_of("title")?.to_owned())),
        );
    }
    naming::name(&mut apps, surroundings);
    drop_copied_specs(&mut apps, snapshot);
    apps.iter_mut().for_each(|app| app.spec_parts = with_referenced_files(&app.specs, snapshot));
    apps
}

fn modules_of<'s>(snapshot: &'s Snapshot, surroundings: &'s Surroundings) -> BTreeMap<&'s str, Module<'s>> {
    let mut modules: BTreeMap<&str, Module<'_>> = BTreeMap::new();
    modules.extend(
        surroundings
            .repositories
            .iter()
            .map(RelPath::as_str)
            .chain([""])
            .map(|folder| (folder, Module::default())),
    );
    let kinds: Vec<_> = snapshot
        .files
        .iter()
        .filter_map(|(path, file)| Some((path, FileKind::of(path)?, &file.used.summary)))
        .collect();
    for (path, _, summary) in kinds.iter().filter(|(_, kind, _)| *kind == FileKind::Build) {
        // A package may have a module of that name.
        let is_unnamed = summary.config().is_none_or(|config| config.names.is_empty());
        if path.name() == "setup.py"
            && is_unnamed
            && snapshot.files.contains_key(&path.join("../__init__.py"))
        {
            continue;
        }
        let module = modules.entry(path.folders().next().unwrap_or_default()).or_default();
        module.has_build_file = true;
        module.has_package_file |= path.name() == "package.json";
        module.has_dockerfile |= path.name().ends_with("erfile");
        if let Some(config) = summary.config() {
            module.names.extend(config.names.iter().map(String::as_str));
            module.moved.extend(&config.folders);
            module.dependencies.extend(
                config.dependencies.iter().map(|name| (name.as_str(), path.name() == "package.json")),
            );
        }
    }
    for (path, kind, summary) in kinds {
        let folder = path.folders().find(|folder| modules.contains_key(folder)).unwrap_or_default();
        let module = modules.entry(folder).or_default();
        match (kind, &summary.content) {
            (FileKind::OtherLanguage(language), _) => {
                module.other_languages.insert(language);
                module.sources.push(path);
            }
            (_, Content::Spec(_)) => module.specs.push(path),
            (_, Content::Manifest(..)) => {}
            (FileKind::Config, _) => module.configs.push(path),
            (kind, _) if kind.is_code() => module.sources.push(path),
            _ => {}
        }
    }
    modules
}

fn with_referenced_files(specs: &[RelPath], snapshot: &Snapshot) -> Vec<RelPath> {
    let mut all: indexmap::IndexSet<RelPath> = specs.iter().cloned().collect();
    for next in 0.. {
        let Some(path) = all.get_index(next).cloned() else { break };
        let referenced =
            snapshot.spec(&path).into_iter().flat_map(|spec| openapi::referenced_files(&path, spec));
        all.extend(referenced.filter(|file| snapshot.files.contains_key(file)));
    }
    all.into_iter().collect()
}

/// A consumer often keeps a copy of its provider's document to generate a client from, and a site one to show.
fn drop_copied_specs(apps: &mut [App], snapshot: &Snapshot) {
    let names: Vec<Vec<String>> =
        apps.iter().map(|app| app.aliases.iter().map(|alias| squashed(alias)).collect()).collect();
    let has_several = apps.len() > 1;
    for (own, app) in apps.iter_mut().enumerate().filter(|(_, app)| !app.specs.is_empty()) {
        // A site may have a script or two in Python, such as the one that makes the copy.
        let with = |extensions: &[&str]| {
            app.sources.iter().filter(|it| extensions.contains(&it.extension())).count()
        };
        let is_browser_only = 2 * with(&["py"]) < app.sources.len()
            && app.other_languages.is_empty()
            && with(&["java", "kt", "go", "cs"]) == 0;
        let has_python_build = ["pyproject.toml", "requirements.txt", "setup.py", "Pipfile"]
            .iter()
            .any(|name| snapshot.files.contains_key(&app.folder.join(name)));
        let is_server = |path: &RelPath| {
            path.stem() == "server"
                || (snapshot.files[path].used.traits.imports_server
                    && (has_python_build || path.extension() != "py"))
        };
        let serves = !is_browser_only || !has_several || app.sources.iter().any(is_server);
        let names_another = |spec: &RelPath| {
            let stem = squashed(&spec.stem().replace("openapi", "").replace("swagger", ""));
            !names[own].contains(&stem) && names.iter().flatten().any(|name| *name == stem)
        };
        app.specs.retain(|spec| serves && !names_another(spec));
    }
}
