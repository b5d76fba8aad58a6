//! The configuration that an application runs with, as far as the checkout shows it.

use precedent_base::RelPath;
use std::{collections::BTreeMap, sync::Arc};

use api_model::url::HOLE;

use crate::{languages::Alias, summary::config_key, version::Version};

const MAX_VALUES: usize = 4;
/// Placeholders can refer to each other in a circle.
const MAX_EXPANSIONS: u32 = 4;

/// Values by [`config_key`], in the order in which they count.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Variables(BTreeMap<String, Vec<String>>);

impl Variables {
    pub fn values(&self) -> impl Iterator<Item = &str> {
        self.0.values().flatten().map(String::as_str)
    }

    pub fn add(&mut self, key: &str, value: &str) {
        let values = self.0.entry(config_key(key)).or_default();
        if values.len() < MAX_VALUES && !values.iter().any(|held| held == value) {
            values.push(value.to_owned());
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Environment {
    /// The folder with the application's build file, which is where it is run from.
    pub folder: RelPath,
    pub own: Variables,
    /// From compose files, manifests and env files that belong to no one application.
    pub shared: Arc<Variables>,
    /// What its build says of versions, the nearest file first.
    pub versions: Variables,
    /// From `tsconfig.json` and its like, and from the workspace's packages.
    pub aliases: Vec<Alias>,
    /// What its own build and those that it uses call their modules, each with its folder.
    pub modules: Vec<(String, RelPath)>,
    /// The folders of the modules that it depends on and that are applications too, and serve their own routes.
    pub other_applications: Vec<RelPath>,
}

/// Of what stands inside `${KEY}`, `${key:default}` or `${KEY:-default}`.
pub fn key_and_default(placeholder: &str) -> (&str, Option<&str>) {
    placeholder
        .split_once(':')
        .map_or((placeholder, None), |(key, default)| (key, Some(default.trim_start_matches('-'))))
}

impl Environment {
    pub fn values(&self, key: &str) -> Vec<String> {
        self.values_within(key, MAX_EXPANSIONS)
    }

    pub fn first(&self, keys: &[&str]) -> Option<String> {
        let own = keys.iter().find_map(|key| self.own.0.get(&config_key(key))?.first())?;
        self.expand(own).into_iter().next()
    }

    /// The version of the first of these that the build bounds: a Maven artifact, a Gradle plugin's id or a
    /// Python distribution. With `None`, assume what a new project would get.
    pub fn version(&self, names: &[&str]) -> Option<Version> {
        let written = |name: &str| self.versions.0.get(&config_key(name))?.first();
        names.iter().find_map(|name| {
            let mut version = written(name)?;
            for _ in 0..MAX_EXPANSIONS {
                match version.strip_prefix("${") {
                    Some(property) => version = written(property)?,
                    None => return Version::newest(version),
                }
            }
            None
        })
    }

    /// Replaces `${KEY}`, `${key:default}` and `${KEY:-default}`.
    pub fn expand(&self, text: &str) -> Vec<String> {
        self.expand_within(text, MAX_EXPANSIONS)
    }

    fn values_within(&self, key: &str, depth: u32) -> Vec<String> {
        let key = config_key(key);
        let written = self.own.0.get(&key).or_else(|| self.shared.0.get(&key)).into_iter().flatten();
        written.flat_map(|value| self.expand_within(value, depth)).take(MAX_VALUES).collect()
    }

    fn expand_within(&self, text: &str, depth: u32) -> Vec<String> {
        let Some((before, (placeholder, after))) =
            text.split_once("${").and_then(|(b, r)| Some((b, r.split_once('}')?)))
        else {
            return vec![text.to_owned()];
        };
        let (key, default) = key_and_default(placeholder);
        let mut values = depth.checked_sub(1).map(|depth| self.values_within(key, depth)).unwrap_or_default();
        values.extend(default.map(str::to_owned));
        if values.is_empty() {
            values.push(HOLE.to_string());
        }
        let rest = self.expand_within(after, depth).swap_remove(0);
        values.iter().map(|value| format!("{before}{value}{rest}")).collect()
    }
}
