//! Why a call gave no answer, in words for the user. No message holds the key.

use std::time::Duration;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    #[error("it was cancelled")]
    Cancelled,
    #[error("{0}")]
    Settings(String),
    #[error("{url} cannot be reached: {cause}")]
    Unreachable { url: String, cause: String },
    #[error("no reply came within {} s", .0.as_secs())]
    TimedOut(Duration),
    #[error("the server refused access: {0}")]
    Unauthorized(String),
    #[error("the server does not allow it: {0}")]
    Forbidden(String),
    #[error("the server answered with a redirect, which is never followed")]
    Redirected,
    #[error("the account has no quota left: {0}")]
    Quota(String),
    #[error("the server asks for a wait of {} s", .0.as_secs())]
    LongWait(Duration),
    #[error("the server stayed busy or broken: {0}")]
    Busy(String),
    #[error("the request is too large, even when cut down: {0}")]
    TooLarge(String),
    #[error("the request and its reply do not fit the model's context of {0} tokens")]
    SmallContext(u32),
    #[error("the model is retired or unknown: {0}")]
    NoSuchModel(String),
    #[error("the model's reply was rejected: {0}")]
    Rejected(String),
    #[error("the server refused the request: {0}")]
    Refused(String),
}

impl Failure {
    /// What the user can do about it.
    pub fn advice(&self) -> &'static str {
        match self {
            Self::Cancelled | Self::LongWait(_) | Self::Busy(_) => "Try again later.",
            Self::Settings(_) => "Correct that, then run `precedent doctor`.",
            Self::Unreachable { cause, .. } if cause.contains("certificate") => {
                "Add the server's certificate authority to this system's trusted ones."
            }
            Self::Unreachable { .. } => "Start the server, or correct `llm.url`.",
            Self::TimedOut(_) => "Raise `llm.timeout`, or choose a faster model.",
            Self::Unauthorized(_) => "Set PRECEDENT_LLM_API_KEY to a valid key.",
            Self::Forbidden(_) => "Check that the key may use this model, or set `llm.model` to another.",
            Self::SmallContext(_) => {
                "Give the server a larger one (for Ollama, OLLAMA_CONTEXT_LENGTH), and set `llm.context` to it."
            }
            Self::Redirected => "Set `llm.url` to the server's final address.",
            Self::Quota(_) => "Add credit to the account, or choose another provider.",
            Self::TooLarge(_) => "Choose a model or plan with a larger context.",
            Self::NoSuchModel(_) => "Set `llm.model` to one that `precedent doctor` lists.",
            Self::Rejected(_) => "Try again, or set `llm.model` to a stronger model.",
            Self::Refused(_) => "Run `precedent doctor` to check `llm.url` and `llm.model`.",
        }
    }

    /// Whether the fallback model could do better.
    pub(crate) fn is_about_one_model(&self) -> bool {
        matches!(
            self,
            Self::TimedOut(_)
                | Self::Forbidden(_)
                | Self::LongWait(_)
                | Self::SmallContext(_)
                | Self::Busy(_)
                | Self::TooLarge(_)
                | Self::NoSuchModel(_)
                | Self::Rejected(_)
                | Self::Refused(_)
        )
    }
}
