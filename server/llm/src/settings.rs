//! The user's `[llm]` settings and the environment, resolved to one endpoint. A project supplies neither.

use std::{fmt, num::NonZeroU32, time::Duration};

use precedent_web::reqwest::Url;
use serde::Deserialize;

use crate::Failure;

const KEY_VARIABLE: &str = "PRECEDENT_LLM_API_KEY";
const DEFAULT_TIMEOUT_SECONDS: u32 = 120;
const OLLAMA_PORT: u16 = 11434;
/// Its default below 24 GiB of video memory, which no request to `/v1` can raise.
const OLLAMA_CONTEXT: u32 = 4096;

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// A preset of an address and models. `PRECEDENT_LLM_PROVIDER` overrides it; if that names another
    /// provider, this file's address and models are ignored.
    pub provider: Option<Provider>,
    /// The base of an OpenAI-compatible API, such as `http://127.0.0.1:8080/v1`. `PRECEDENT_LLM_URL`
    /// overrides it.
    pub url: Option<String>,
    /// The model of both roles, unless a role names its own. With none, the preset or the server chooses.
    /// `PRECEDENT_LLM_MODEL` overrides it.
    pub model: Option<String>,
    /// The model to try when the first fails; `""` means none. `PRECEDENT_LLM_FALLBACK` overrides it.
    pub fallback: Option<String>,
    /// The role that writes prose, at temperature 0.3.
    pub fast: RoleSettings,
    /// The role that does structured work, at temperature 0.
    pub strong: RoleSettings,
    /// The model that finds evidence for a form by meaning. With none, it is found by its words.
    /// `PRECEDENT_LLM_EMBEDDINGS` overrides it.
    pub embeddings: Option<String>,
    /// Seconds to wait for one reply. `PRECEDENT_LLM_TIMEOUT` overrides it. Default: `120`.
    pub timeout: Option<NonZeroU32>,
    /// The tokens that the server's context holds, where it cuts a longer request without a word. Requests are made to
    /// fit. `PRECEDENT_LLM_CONTEXT` overrides it. Default: `4096` for Ollama, and no limit for any other.
    pub context: Option<NonZeroU32>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RoleSettings {
    /// In place of `llm.model`, for this role.
    pub model: Option<String>,
    /// In place of `llm.fallback`, for this role.
    pub fallback: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// For prose.
    Fast,
    /// For structured work, at low temperature.
    Strong,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Provider {
    Groq,
    OpenAi,
    Ollama,
    /// No LLM, whatever else is set.
    Off,
}

struct Preset {
    url: &'static str,
    key_variable: Option<&'static str>,
    /// Each is also the other's fallback.
    fast: &'static str,
    strong: &'static str,
}

impl Provider {
    fn preset(self) -> Option<Preset> {
        Some(match self {
            Self::Groq => Preset {
                url: "https://api.groq.com/openai/v1",
                key_variable: Some("GROQ_API_KEY"),
                fast: "openai/gpt-oss-20b",
                strong: "openai/gpt-oss-120b",
            },
            Self::OpenAi => Preset {
                url: "https://api.openai.com/v1",
                key_variable: Some("OPENAI_API_KEY"),
                fast: "gpt-5.4-mini",
                strong: "gpt-5.4",
            },
            Self::Ollama => Preset {
                url: "http://127.0.0.1:11434/v1",
                key_variable: None,
                fast: "llama3.2",
                strong: "gpt-oss:20b",
            },
            Self::Off => return None,
        })
    }
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Key(pub(crate) String);

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("[secret]")
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Endpoint {
    pub(crate) provider: Option<Provider>,
    pub(crate) url: Url,
    pub(crate) key: Option<Key>,
    pub(crate) timeout: Duration,
    pub(crate) context: Option<u32>,
    fast: Vec<String>,
    strong: Vec<String>,
    embeddings: Option<String>,
}

impl Endpoint {
    /// `None` while no LLM is set up. `environment` looks a variable up; an empty one counts as unset.
    pub fn resolve(
        settings: &Settings,
        environment: impl Fn(&str) -> Option<String>,
    ) -> Result<Option<Self>, Failure> {
        let variable = |name: &str| Some(environment(name)?.trim().to_owned()).filter(|set| !set.is_empty());
        let provider = variable("PRECEDENT_LLM_PROVIDER").map(parse_provider).transpose()?;
        // An address and models chosen for one provider do not carry over to another.
        let none = Settings::default();
        let file = if provider.is_some() && provider != settings.provider { &none } else { settings };
        let provider = provider.or(file.provider);
        if provider == Some(Provider::Off) {
            return Ok(None);
        }
        let preset = provider.and_then(Provider::preset);
        let chosen = variable("PRECEDENT_LLM_URL").or_else(|| file.url.clone());
        let Some(url) = chosen.as_deref().or(preset.as_ref().map(|preset| preset.url)) else {
            return Ok(None);
        };
        let url = parse_url(url)?;

        // A provider's own key goes to that provider alone.
        let own_variable =
            preset.as_ref().filter(|preset| preset.url == url.as_str()).and_then(|own| own.key_variable);
        let key = variable(KEY_VARIABLE).or_else(|| variable(own_variable?));
        if let (None, Some(name)) = (&key, own_variable) {
            return Err(Failure::Settings(format!("there is no key: set {name} or {KEY_VARIABLE}")));
        }
        if key.as_ref().is_some_and(|key| !key.bytes().all(|byte| byte.is_ascii_graphic())) {
            return Err(Failure::Settings("the key holds a space or a character that no key has".into()));
        }

        let models = |role: &RoleSettings, defaults: Option<(&str, &str)>| {
            let pick = |name, own: &Option<String>, shared: &Option<String>, default: Option<&str>| {
                variable(name).or(own.clone()).or(shared.clone()).or(default.map(str::to_owned))
            };
            let (first, second) = defaults.unzip();
            let model = pick("PRECEDENT_LLM_MODEL", &role.model, &file.model, first).unwrap_or_default();
            let other = if second == Some(&model) { first } else { second };
            let fallback = pick("PRECEDENT_LLM_FALLBACK", &role.fallback, &file.fallback, other)
                .filter(|fallback| !fallback.is_empty() && *fallback != model);
            [model].into_iter().chain(fallback).collect()
        };
        let number = |name: &str, unit: &str| {
            let wrong = |_| Failure::Settings(format!("{name} must be a whole number of {unit}"));
            variable(name).map(|text| text.parse::<NonZeroU32>().map_err(wrong)).transpose()
        };
        let seconds = number("PRECEDENT_LLM_TIMEOUT", "seconds")?.or(settings.timeout);
        let context = number("PRECEDENT_LLM_CONTEXT", "tokens")?.or(file.context).map(NonZeroU32::get);
        let is_ollama = provider == Some(Provider::Ollama) || url.port() == Some(OLLAMA_PORT);
        Ok(Some(Self {
            provider,
            url,
            context: context.or(is_ollama.then_some(OLLAMA_CONTEXT)),
            key: key.map(Key),
            timeout: Duration::from_secs(seconds.map_or(DEFAULT_TIMEOUT_SECONDS, NonZeroU32::get).into()),
            embeddings: variable("PRECEDENT_LLM_EMBEDDINGS")
                .or(file.embeddings.clone())
                .filter(|it| !it.is_empty()),
            fast: models(&file.fast, preset.as_ref().map(|preset| (preset.fast, preset.strong))),
            strong: models(&file.strong, preset.as_ref().map(|preset| (preset.strong, preset.fast))),
        }))
    }

    /// The base URL, with no closing slash.
    pub fn url(&self) -> &str {
        self.url.as_str().trim_end_matches('/')
    }

    /// A role's model, then its fallback. An empty name leaves the choice to the server.
    pub fn models(&self, role: Role) -> &[String] {
        match role {
            Role::Fast => &self.fast,
            Role::Strong => &self.strong,
        }
    }

    pub fn embedding_model(&self) -> Option<&str> {
        self.embeddings.as_deref()
    }

    /// Whether the key would cross a network unencrypted.
    pub fn exposes_key(&self) -> bool {
        self.key.is_some() && self.url.scheme() == "http" && !precedent_web::is_local(&self.url)
    }

    /// Some servers repeat the key in their errors. Placeholders such as "none" are too short to hide.
    pub(crate) fn without_key(&self, text: &str) -> String {
        match &self.key {
            Some(Key(key)) if key.len() >= 8 => text.replace(key, "[secret]"),
            _ => text.to_owned(),
        }
    }
}

fn parse_provider(name: String) -> Result<Provider, Failure> {
    serde_json::from_value(name.to_lowercase().into())
        .map_err(|_| Failure::Settings("PRECEDENT_LLM_PROVIDER must be groq, openai, ollama or off".into()))
}

/// The messages leave the text out, since a key may have been pasted there.
fn parse_url(text: &str) -> Result<Url, Failure> {
    let wrong = |why: &str| Failure::Settings(format!("`llm.url` or PRECEDENT_LLM_URL {why}"));
    let base = text.trim().trim_end_matches('/').trim_end_matches("/chat/completions");
    let mut url = Url::parse(base)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"))
        .ok_or_else(|| wrong("must be an address such as http://127.0.0.1:8080/v1"))?;
    if !url.username().is_empty() || url.password().is_some() || url.query().is_some() {
        return Err(wrong(&format!("must hold no user, password or query; put a key in {KEY_VARIABLE}")));
    }
    url.set_fragment(None);
    if url.path() == "/" {
        url.set_path("/v1");
    }
    Ok(url)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn resolve(settings: Value, variables: &[(&str, &str)]) -> Result<Option<Endpoint>, Failure> {
        let lookup = |name: &str| variables.iter().find(|set| set.0 == name).map(|set| set.1.to_owned());
        Endpoint::resolve(&serde_json::from_value(settings).unwrap(), lookup)
    }

    #[test]
    fn a_key_alone_turns_nothing_on() {
        assert_eq!(resolve(json!({}), &[("GROQ_API_KEY", "k"), ("PRECEDENT_LLM_URL", " ")]), Ok(None));
        assert_eq!(resolve(json!({"provider": "ollama"}), &[("PRECEDENT_LLM_PROVIDER", "off")]), Ok(None));
    }

    #[test]
    fn a_providers_key_goes_to_that_provider_alone() {
        let key = |settings| resolve(settings, &[("GROQ_API_KEY", "k\n")]).unwrap().unwrap().key;
        assert_eq!(key(json!({"provider": "groq"})), Some(Key("k".into())));
        assert_eq!(key(json!({"provider": "groq", "url": "http://127.0.0.1:1/v1"})), None);
        assert_eq!(key(json!({"provider": "ollama"})), None);
        let missing = resolve(json!({"provider": "openai"}), &[("GROQ_API_KEY", "k")]).unwrap_err();
        assert!(missing.to_string().contains("OPENAI_API_KEY"));
    }

    #[test]
    fn another_provider_does_not_inherit_the_files_address() {
        let file = json!({"url": "http://127.0.0.1:1/v1", "model": "mine"});
        let endpoint = resolve(file, &[("PRECEDENT_LLM_PROVIDER", "Ollama")]).unwrap().unwrap();
        assert_eq!(endpoint.url(), "http://127.0.0.1:11434/v1");
        assert_eq!(endpoint.models(Role::Fast), ["llama3.2", "gpt-oss:20b"]);
    }

    #[test]
    fn each_role_has_its_own_model_and_fallback() {
        let file =
            json!({"url": "http://127.0.0.1:1", "model": "a", "strong": {"model": "b", "fallback": "c"}});
        let endpoint = resolve(file.clone(), &[]).unwrap().unwrap();
        assert_eq!(endpoint.models(Role::Fast), ["a"]);
        assert_eq!(endpoint.models(Role::Strong), ["b", "c"]);
        let overridden = resolve(file, &[("PRECEDENT_LLM_MODEL", "d")]).unwrap().unwrap();
        assert_eq!(overridden.models(Role::Strong), ["d", "c"]);
    }

    #[test]
    fn addresses_are_read_as_people_paste_them() {
        for tail in ["", "/", "/v1", "/v1/", "/v1/chat/completions"] {
            assert_eq!(parse_url(&format!("http://[::1]:8{tail}")).unwrap().as_str(), "http://[::1]:8/v1");
        }
        for wrong in ["localhost:8080", "http://me:hunter2@127.0.0.1/v1", "http://127.0.0.1/v1?key=hunter2"] {
            assert!(!parse_url(wrong).unwrap_err().to_string().contains("hunter2"));
        }
    }

    #[test]
    fn debugging_shows_no_key() {
        let endpoint = resolve(json!({"provider": "ollama"}), &[(KEY_VARIABLE, "hunter2hunter2")]);
        assert!(!format!("{endpoint:?}").contains("hunter2"));
    }
}
