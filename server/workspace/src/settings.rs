//! The two kinds of settings file. Each feature has a section in one or both.

use serde::Deserialize;

/// One `precedent.toml`. A repository supplies it, so it never holds a command, an address to call or a key.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ProjectSettings {
    pub root: bool,
    pub api: precedent_contracts::Settings,
    pub llm: crate::llm::ProjectLlm,
    pub promises: precedent_promises::ProjectSettings,
    pub tutor: precedent_tutor::ProjectSettings,
}

/// The user's `config.toml`, with the editor's settings laid over it.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct UserSettings {
    pub api: crate::api::UserApi,
    pub learner: bool,
    pub brief: precedent_brief::Settings,
    pub promises: precedent_promises::UserSettings,
    pub tutor: precedent_tutor::UserSettings,
    pub run: crate::tutor::RunSettings,
    /// Never from the editor, whose settings a repository can supply.
    pub llm: precedent_llm::Settings,
    /// With `false`, the server reads the disk and the memory only on a save or on request.
    pub watch: Option<bool>,
}
