//! The `[api]` table of `precedent.toml`.

use std::collections::BTreeMap;

use serde::Deserialize;

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    /// The name of the application in this file's own folder.
    pub name: Option<String>,
    /// Names for applications, by their folders relative to this file.
    pub names: BTreeMap<String, String>,
    /// The application behind a base URL or a configuration key, by its name or folder.
    pub urls: BTreeMap<String, String>,
    /// Breaks that were accepted. `precedent api waive` writes them.
    pub waive: Vec<crate::Waiver>,
}
