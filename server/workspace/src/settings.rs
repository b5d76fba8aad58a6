//! The two kinds of settings file. Each feature has a section in one or both.

use serde::Deserialize;

/// One `precedent.toml`. A repository supplies it, so it never holds a command, an address to call or a key.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ProjectSettings {
    /// Makes this file's folder the root of the workspace. Default: `false`.
    pub root: bool,
    /// The applications' names and addresses, and accepted breaks.
    pub api: precedent_contracts::Settings,
    /// A project can turn the LLM off, and nothing else.
    pub llm: crate::llm::ProjectLlm,
    /// Where promises are read, and when they are reported.
    pub promises: precedent_promises::ProjectSettings,
    /// What a course sets for its students.
    pub tutor: precedent_tutor::ProjectSettings,
}

/// The user's `config.toml`, with the editor's settings laid over it.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct UserSettings {
    /// Consumers outside the checkout.
    pub api: crate::api::UserApi,
    /// You are learning to program: the tutor is always awake, and recalls mistakes from your 40 most recent
    /// other workspaces too. `PRECEDENT_LEARNER` overrides it. Default: `false`.
    pub learner: bool,
    /// What the brief does without being asked.
    pub brief: precedent_brief::Settings,
    /// Who you are in notes, and where you keep them.
    pub promises: precedent_promises::UserSettings,
    /// When the tutor gives hints.
    pub tutor: precedent_tutor::UserSettings,
    /// The limits on programs that Precedent runs.
    pub run: crate::tutor::RunSettings,
    /// The model that words explanations and drafts. An editor's settings cannot set these, since a
    /// repository can supply those.
    pub llm: precedent_llm::Settings,
    /// With `false`, the server reads the disk and the memory only on a save or on request. Default: `true`.
    pub watch: Option<bool>,
}
