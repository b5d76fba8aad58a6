//! The body of a chat request, in the dialect that each server and model accepts.

use std::{collections::BTreeMap, fs, path::PathBuf};

use precedent_base::text::estimate_tokens;
use precedent_secrets::scrub_document;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{Endpoint, Provider, Role};

/// Reasoning models spend the cap on thinking before they write: less where they can be asked for low effort.
const BRIEF_REASONING_TOKENS: u32 = 1200;
const REASONING_TOKENS: u32 = 4000;
const MOST_REASONING_TOKENS: u32 = 16_000;

/// Parts of the names of models that reason by default. Any other shows it by its first reply.
const REASONING_MODELS: [&str; 12] = [
    "think",
    "reason",
    "gemini",
    "deepseek",
    "kimi",
    "qwen3",
    "qwq",
    "glm",
    "minimax",
    "magistral",
    "grok",
    "gpt-5",
];

#[derive(Clone, Debug, PartialEq)]
pub struct Prompt {
    pub role: Role,
    /// Ours alone. It must say "JSON" and describe the shape, for servers that take no schema.
    pub instructions: String,
    /// Whatever came from the user's files or memory.
    pub data: String,
    /// In the strict subset: every property required, and no others allowed.
    pub schema: Value,
    /// The room that the answer itself needs.
    pub max_tokens: u32,
}

impl Prompt {
    /// An estimate, with a little for the chat template.
    pub(crate) fn tokens(&self) -> u32 {
        (estimate_tokens(&self.instructions) + estimate_tokens(&self.data)) as u32 + 100
    }
}

/// All that is sent, but for the key.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Request {
    /// `None` while no LLM is set up.
    pub url: Option<String>,
    pub body: Value,
}

impl Request {
    /// What a server of no known dialect would get.
    pub fn unaddressed(prompt: &Prompt) -> Self {
        Self { url: None, body: Dialect::usual(None, "").body("", prompt, prompt.max_tokens, None) }
    }
}

/// A reply that was rejected, and why, for the model's second try.
pub(crate) struct Correction {
    pub(crate) reply: String,
    pub(crate) error: String,
}

impl Correction {
    pub(crate) fn tokens(&self) -> u32 {
        (estimate_tokens(&self.reply) + estimate_tokens(&self.error)) as u32
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Parameter {
    Temperature,
    ReasoningEffort,
    ResponseFormat,
    MaxTokens,
    MaxCompletionTokens,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Format {
    Schema,
    Object,
    Plain,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Dialect {
    temperature: bool,
    low_effort: bool,
    format: Format,
    completion_tokens: bool,
    reasoning_tokens: u32,
}

impl Dialect {
    fn usual(provider: Option<Provider>, model: &str) -> Self {
        let model = model.to_lowercase();
        let is_openai_reasoner = provider == Some(Provider::OpenAi) && !model.starts_with("gpt-4");
        let low_effort = is_openai_reasoner || model.contains("gpt-oss");
        let reasons = REASONING_MODELS.iter().any(|name| model.contains(name));
        Self {
            temperature: !is_openai_reasoner,
            low_effort,
            reasoning_tokens: match (low_effort, reasons) {
                (true, _) => BRIEF_REASONING_TOKENS,
                (false, true) => REASONING_TOKENS,
                (false, false) => 0,
            },
            format: Format::Schema,
            // Ollama ignores the newer name without a word, so an unknown server gets the older one.
            completion_tokens: matches!(provider, Some(Provider::Groq | Provider::OpenAi)),
        }
    }

    /// Stops using what the server refused. False if it was not in use.
    pub(crate) fn avoid(&mut self, parameter: Parameter) -> bool {
        let before = *self;
        match parameter {
            Parameter::Temperature => self.temperature = false,
            Parameter::ReasoningEffort => self.low_effort = false,
            Parameter::ResponseFormat if self.format == Format::Schema => self.format = Format::Object,
            Parameter::ResponseFormat => self.format = Format::Plain,
            Parameter::MaxTokens => self.completion_tokens = true,
            Parameter::MaxCompletionTokens => self.completion_tokens = false,
        }
        *self != before
    }

    pub(crate) fn cap(self, prompt: &Prompt) -> u32 {
        prompt.max_tokens + self.reasoning_tokens
    }

    /// False if it has all that any model is given.
    pub(crate) fn allow_more_reasoning(&mut self) -> bool {
        let more =
            if self.reasoning_tokens < REASONING_TOKENS { REASONING_TOKENS } else { MOST_REASONING_TOKENS };
        std::mem::replace(&mut self.reasoning_tokens, more) < more
    }

    pub(crate) fn body(self, model: &str, prompt: &Prompt, cap: u32, retry: Option<&Correction>) -> Value {
        let message = |role: &str, content: &str| json!({"role": role, "content": scrub_document(content)});
        let mut messages = vec![message("system", &prompt.instructions), message("user", &prompt.data)];
        if let Some(Correction { reply, error }) = retry {
            messages.push(message("assistant", if reply.is_empty() { "{}" } else { reply }));
            let request = format!("That reply was rejected: {error}. Send the corrected JSON object only.");
            messages.push(message("user", &request));
        }
        let mut body = if model.is_empty() { json!({}) } else { json!({"model": model}) };
        body["messages"] = messages.into();
        body[if self.completion_tokens { "max_completion_tokens" } else { "max_tokens" }] = cap.into();
        if self.temperature {
            body["temperature"] = if prompt.role == Role::Fast { 0.3 } else { 0.0 }.into();
        }
        if self.low_effort {
            body["reasoning_effort"] = "low".into();
        }
        match self.format {
            Format::Schema => {
                let schema = json!({"name": "reply", "strict": true, "schema": prompt.schema});
                body["response_format"] = json!({"type": "json_schema", "json_schema": schema});
            }
            Format::Object => body["response_format"] = json!({"type": "json_object"}),
            Format::Plain => {}
        }
        body
    }
}

/// The dialects that refusals and cut replies have taught, in a cache file. Losing it costs one request per lesson.
#[derive(Clone, Debug)]
pub(crate) struct Dialects(pub(crate) PathBuf);

impl Dialects {
    pub(crate) fn of(&self, endpoint: &Endpoint, model: &str) -> Dialect {
        let learnt = self.load().remove(&format!("{} {model}", endpoint.url()));
        learnt.unwrap_or_else(|| Dialect::usual(endpoint.provider, model))
    }

    pub(crate) fn remember(&self, endpoint: &Endpoint, model: &str, dialect: Dialect) {
        let mut all = self.load();
        if all.insert(format!("{} {model}", endpoint.url()), dialect) != Some(dialect) {
            let _ = precedent_project::edit::create_private(&self.0)
                .and_then(|()| fs::write(&self.0, json!(all).to_string()));
        }
    }

    fn load(&self) -> BTreeMap<String, Dialect> {
        fs::read(&self.0).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
    }
}
