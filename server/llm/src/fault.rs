//! What an error response means, across providers that disagree on its status and shape.

use std::time::Duration;

use precedent_base::{text::one_line, words::terminal_text};
use serde_json::Value;

use crate::{Failure, http::Response, request::Parameter};

pub(crate) enum Fault {
    /// Worth repeating after a wait.
    Busy {
        wait: Option<Duration>,
        message: String,
    },
    TooLarge(String),
    Unsupported(Parameter, String),
    /// The provider's own check rejected what the model wrote.
    BadGeneration {
        was_cut: bool,
    },
    /// The model's reasoning used up the token cap.
    StillThinking,
    Final(Failure),
}

const PARAMETERS: &[(&str, Parameter)] = &[
    ("temperature", Parameter::Temperature),
    ("reasoning_effort", Parameter::ReasoningEffort),
    ("response_format", Parameter::ResponseFormat),
    ("json_schema", Parameter::ResponseFormat),
    ("max_tokens", Parameter::MaxTokens),
    ("max_completion_tokens", Parameter::MaxCompletionTokens),
];

/// In the words of Groq, OpenAI and vLLM, LM Studio (twice), Anthropic and Gemini.
const TOO_LARGE: [&str; 6] = [
    "request too large",
    "maximum context length",
    "context length of only",
    "greater than the context length",
    "prompt is too long",
    "exceeds the maximum number of tokens",
];

/// OpenRouter puts an error that came in mid-reply into the choice.
pub(crate) fn error_in(body: &Value) -> Option<&Value> {
    [&body["error"], &body["choices"][0]["error"]].into_iter().find(|error| !error.is_null())
}

impl Fault {
    pub(crate) fn of(response: &Response) -> Self {
        let body: Value = serde_json::from_str(&response.body).unwrap_or_default();
        // Gemini wraps its error in a list.
        let body = body.get(0).unwrap_or(&body);
        let error = error_in(body).unwrap_or(body);
        // OpenRouter has sent 200 by the time that a provider fails, and gives the real status as the code.
        let coded = error["code"].as_u64().filter(|code| response.status == 200 && (400..600).contains(code));
        let status = coded.map_or(response.status, |code| code as u16);
        let field = |name: &str| error[name].as_str().unwrap_or_default();
        let is = |name: &str| field("code") == name || field("type") == name;
        let said = error.as_str().or(error["message"].as_str()).or(error["detail"].as_str());
        let lower = said.unwrap_or_default().to_lowercase();
        let says = |words: &[&str]| words.iter().any(|word| lower.contains(word));
        let message = match said {
            Some(said) => format!("{} (HTTP {status})", clause(said)),
            None => format!("HTTP {status}"),
        };
        match status {
            300..=399 => Self::Final(Failure::Redirected),
            status if status == 402 || is("insufficient_quota") => Self::Final(Failure::Quota(message)),
            status
                if status == 413
                    || is("exceed_context_size_error")
                    || is("context_length_exceeded")
                    || says(&TOO_LARGE) =>
            {
                Self::TooLarge(message)
            }
            _ if is("model_decommissioned") || is("model_not_found") => {
                Self::Final(Failure::NoSuchModel(message))
            }
            404 if says(&["model"]) => Self::Final(Failure::NoSuchModel(message)),
            401 => Self::Final(Failure::Unauthorized(message)),
            400 | 403 if says(&["api key"]) && !says(&["model"]) => {
                Self::Final(Failure::Unauthorized(message))
            }
            403 => Self::Final(Failure::Forbidden(message)),
            408 | 409 | 429 | 500.. => {
                Self::Busy { wait: response.retry_after.or(retry_delay(error)), message }
            }
            // OpenAI's words for a cap that its reasoning used up. They name a parameter that it did accept.
            _ if says(&["output limit was reached"]) => Self::StillThinking,
            _ if is("tool_use_failed") || is("json_validate_failed") => {
                Self::BadGeneration { was_cut: field("failed_generation").contains("max completion tokens") }
            }
            _ => match refused_parameter(field("param")).or_else(|| refused_parameter(&lower)) {
                Some(parameter) => Self::Unsupported(parameter, message),
                None => Self::Final(Failure::Refused(message)),
            },
        }
    }

    /// For a request that is not repeated.
    pub(crate) fn into_failure(self) -> Failure {
        match self {
            Self::Busy { message, .. } => Failure::Busy(message),
            Self::TooLarge(message) => Failure::TooLarge(message),
            Self::Unsupported(_, message) => Failure::Refused(message),
            Self::StillThinking => Failure::Rejected("it was still reasoning at the token cap".into()),
            Self::BadGeneration { was_cut: true } => Failure::Rejected("it was cut at the token cap".into()),
            Self::BadGeneration { .. } => Failure::Rejected("it is not the JSON object asked for".into()),
            Self::Final(failure) => failure,
        }
    }
}

/// Gemini gives its wait among the error's details, as "37s".
fn retry_delay(error: &Value) -> Option<Duration> {
    let delay = error["details"].as_array()?.iter().find_map(|detail| detail["retryDelay"].as_str())?;
    Duration::try_from_secs_f64(delay.strip_suffix('s')?.parse().ok()?).ok()
}

/// The first one named, since messages go on to suggest another.
fn refused_parameter(text: &str) -> Option<Parameter> {
    let named = PARAMETERS.iter().filter_map(|&(name, parameter)| Some((text.find(name)?, parameter)));
    named.min_by_key(|&(at, _)| at).map(|(_, parameter)| parameter)
}

/// A server's message, to stand within one of ours.
fn clause(text: &str) -> String {
    let line = terminal_text(&one_line(text));
    line.trim_end_matches('.').chars().take(200).collect()
}
