//! What build and configuration files say.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Config {
    /// What a build file calls its module, the name meant for people first.
    pub names: Vec<String>,
    /// The modules that a build file depends on.
    pub dependencies: Vec<String>,
    /// The modules that a build keeps in a folder of another name, each with that folder.
    pub folders: Vec<(String, String)>,
    /// The builds that it takes versions from: Maven's parent and imported bills of materials.
    pub parents: Vec<String>,
    /// Dependencies, plugins and the build's own properties, each with a version, a range or `${property}`.
    pub versions: Vec<(String, String)>,
    /// Keys as Spring spells them, such as `a.b[0].c`, with their values.
    pub entries: Vec<(String, String)>,
}

impl Config {
    pub fn get(&self, key: &str) -> Option<&str> {
        self.entries.iter().find(|(held, _)| held == key).map(|(_, value)| value.as_str())
    }
}

/// The form in which `course.base-url`, `course.baseUrl` and `COURSE_BASE_URL` are equal.
pub fn config_key(key: &str) -> String {
    key.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
