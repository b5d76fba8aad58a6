//! Names the client behind a recorded request, without keeping a key, an address or a person's login.

use crate::looks_like_secret;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Client {
    pub name: String,
    /// A developer's `curl` must not block a change, so an unnamed client is only a possible consumer.
    pub is_named: bool,
    /// A consumer has one pact for each provider, and none replaces another.
    pub provider: String,
}

impl Client {
    pub fn named(name: &str) -> Self {
        Self {
            name: Vec::from_iter(name.split_whitespace()).join(" "),
            is_named: true,
            provider: String::new(),
        }
    }

    pub fn about(self, provider: &str) -> Self {
        Self { provider: provider.to_owned(), ..self }
    }

    pub fn unnamed(description: &str) -> Self {
        Self { name: description.to_owned(), is_named: false, provider: String::new() }
    }
}

/// These name a library or a tool, and so no application.
#[rustfmt::skip]
const LIBRARIES: &[&str] = &[
    "curl", "wget", "httpie", "postmanruntime", "insomnia", "python", "python-requests", "python-urllib",
    "python-httpx", "aiohttp", "okhttp", "java", "java-http-client", "apache-httpclient", "reactornetty", "axios",
    "node", "node-fetch", "undici", "got", "go-http-client", "ruby", "faraday", "dart", "dalvik", "guzzlehttp",
    "restsharp", "libwww-perl", "kube-probe", "elb-healthchecker", "googlehc", "prometheus",
];
const LONGEST_NAME: usize = 60;

fn is_a_name(text: &str) -> bool {
    let is_plain = |c: char| c.is_alphanumeric() || " ._-:".contains(c);
    text.len() <= LONGEST_NAME
        && text.starts_with(char::is_alphabetic)
        && text.chars().all(is_plain)
        && !looks_like_secret(text)
}

/// `identities` are what the record calls its client, the most telling first.
pub(super) fn client_of<'i>(
    identities: impl IntoIterator<Item = &'i str>,
    user_agent: Option<&str>,
) -> Client {
    let product = user_agent
        .and_then(|agent| agent.split(['/', '(']).next())
        .map(str::trim)
        .filter(|product| is_a_name(product));
    let is_browser = matches!(product, Some("Mozilla" | "Opera"));
    let is_library = product.is_some_and(|product| LIBRARIES.contains(&&*product.to_ascii_lowercase()));
    match (identities.into_iter().find(|name| is_a_name(name)), product) {
        (Some(name), _) => Client::named(name),
        _ if is_browser => Client::unnamed("A browser"),
        (None, Some(library)) if is_library => Client::unnamed(&format!("A client using {library}")),
        (None, Some(product)) => Client::named(product),
        (None, None) => Client::unnamed("An unnamed client"),
    }
}
