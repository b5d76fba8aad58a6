//! Whether this workspace may call an LLM, and which.

use std::env;

use precedent_base::RelPath;
use precedent_llm::{Client, Endpoint, Failure};
use serde::Deserialize;

use crate::Context;

/// The `[llm]` table of a `precedent.toml`. A project can turn the LLM off, and nothing else.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ProjectLlm {
    /// With `false`, no LLM is called for the files in this folder. Default: `true`.
    enabled: Option<bool>,
}

pub(crate) enum NoLlm {
    NotSetUp,
    /// By this settings file.
    TurnedOff(RelPath),
    /// This settings file is wrong, and may be meant to turn it off.
    Undecided(String),
    Wrong(Failure),
}

impl NoLlm {
    pub(crate) fn is_forbidden(&self) -> bool {
        matches!(self, Self::TurnedOff(_) | Self::Undecided(_))
    }

    pub(crate) fn cause(&self) -> String {
        match self {
            Self::NotSetUp => "no LLM is set up".to_owned(),
            Self::TurnedOff(file) => format!("{file} turns the LLM off"),
            Self::Undecided(file) => format!("no LLM is called while {file} has an error"),
            Self::Wrong(failure) => failure.to_string(),
        }
    }

    pub(crate) fn advice(&self, context: &Context) -> Option<String> {
        let file = context.home.settings_file();
        match self {
            Self::NotSetUp => Some(format!(
                "To add one, set `llm.provider` to \"groq\", \"openai\" or \"ollama\" in `{}`.",
                file.display()
            )),
            Self::TurnedOff(_) | Self::Undecided(_) => None,
            Self::Wrong(failure) => Some(failure.advice().to_owned()),
        }
    }
}

/// The client for a prompt that holds text from `paths`.
pub(crate) fn client(context: &Context, paths: &[RelPath]) -> Result<Client, NoLlm> {
    for path in paths.iter().chain([&RelPath::default()]) {
        let mut files = context.project_settings(path).into_iter();
        if let Some((folder, _)) = files.find(|(_, settings)| settings.llm.enabled == Some(false)) {
            return Err(NoLlm::TurnedOff(folder.join(precedent_project::settings::PROJECT_FILE)));
        }
    }
    if let Some(error) = context.project_files.borrow().errors().next() {
        return Err(NoLlm::Undecided(error.file.clone()));
    }
    let endpoint = Endpoint::resolve(&context.user.llm, |name| env::var(name).ok()).map_err(NoLlm::Wrong)?;
    let cache_file = context.home.cache_folder(context.root.path()).join("llm.json");
    Ok(Client::new(endpoint.ok_or(NoLlm::NotSetUp)?, cache_file))
}
