//! Why no model is called.

use precedent_base::RelPath;
use precedent_project::Home;

use crate::{Client, Failure};

/// Gives the client for a prompt that holds text from these files.
pub type ClientFor<'c> = &'c dyn Fn(&[RelPath]) -> Result<Client, NoLlm>;

pub enum NoLlm {
    NotSetUp,
    /// By this settings file.
    TurnedOff(RelPath),
    /// This settings file is wrong, and may be meant to turn it off.
    Undecided(String),
    Wrong(Failure),
}

impl NoLlm {
    pub fn is_forbidden(&self) -> bool {
        matches!(self, Self::TurnedOff(_) | Self::Undecided(_))
    }

    pub fn cause(&self) -> String {
        match self {
            Self::NotSetUp => "no LLM is set up".to_owned(),
            Self::TurnedOff(file) => format!("{file} turns the LLM off"),
            Self::Undecided(file) => format!("no LLM is called while {file} has an error"),
            Self::Wrong(failure) => failure.to_string(),
        }
    }

    pub fn advice(&self, home: &Home) -> Option<String> {
        let file = home.settings_file();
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
