//! The `[api]` table of `precedent.toml`.

use std::collections::BTreeMap;

use serde::Deserialize;

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The name of the application in this file's own folder.
    pub name: Option<String>,
    /// Names for applications, by their folders relative to this file.
    pub names: BTreeMap<String, String>,
    /// The application behind a base URL or a configuration key, by its name or folder.
    pub urls: BTreeMap<String, String>,
    /// The default branch of the repository in this file's folder, such as `develop`. Default: the remote's own, else
    /// one with a usual name.
    pub base: Option<String>,
    /// Consumers that `check` must have examined. It exits with 2 if one is missing, as when CI did not check it out.
    pub required_consumers: Vec<String>,
    /// Breaks that were accepted. `precedent api waive` writes them.
    pub waive: Vec<crate::Waiver>,
}
