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
    pub api: precedent_contracts::sharing::UserApi,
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
    pub run: precedent_tutor::runs::RunSettings,
    /// The model that words explanations and drafts. An editor's settings cannot set these, since a
    /// repository can supply those.
    pub llm: precedent_llm::Settings,
    /// With `false`, the server reads the disk and the memory only on a save or on request. Default: `true`.
    pub watch: Option<bool>,
    /// With `false`, the server in an editor reads nothing and shows nothing. Default: `true`.
    pub enabled: Option<bool>,
    /// With `false`, an editor shows no code lenses. Default: `true`.
    pub lenses: Option<bool>,
    /// Which features an editor has. With `true` one is always shown, and with `false` it is off. Otherwise it
    /// appears once there is something for it.
    pub features: Switches,
}

/// One for each feature.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Switches {
    /// Contracts.
    pub apis: Option<bool>,
    /// Hints and the Mistakes view.
    pub tutor: Option<bool>,
    /// Promises in notes and comments.
    pub promises: Option<bool>,
    /// Questionnaires.
    pub answers: Option<bool>,
    /// The daily brief and its notification.
    pub brief: Option<bool>,
}

impl Switches {
    pub(crate) const OFF: Self = Self {
        apis: Some(false),
        tutor: Some(false),
        promises: Some(false),
        answers: Some(false),
        brief: Some(false),
    };

    pub(crate) fn or(self, other: Self) -> Self {
        Self {
            apis: self.apis.or(other.apis),
            tutor: self.tutor.or(other.tutor),
            promises: self.promises.or(other.promises),
            answers: self.answers.or(other.answers),
            brief: self.brief.or(other.brief),
        }
    }
}
