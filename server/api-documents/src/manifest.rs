//! What a consumer whose code is elsewhere asks of APIs. Exports, imports and `api sync` all use this form.
//!
//! Users commit it and servers hold it, so a new key needs a default and an old one keeps its meaning.

use std::collections::{BTreeMap, BTreeSet};

use api_model::{
    Name,
    surface::Part,
    url::Url,
    usage::{How, HttpCall},
};
use heck::ToKebabCase;
use precedent_base::{Date, RelPath};
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;
pub const FILE_ENDING: &str = ".precedent.json";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    precedent: u32,
    pub consumer: String,
    pub seen: Date,
    /// On a server: when the default branch's commit was made that these calls were pushed from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub committed: Option<jiff::Timestamp>,
    pub calls: Vec<Call>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub struct Call {
    /// Absent where the provider was not at hand, so that the path must find it.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub api: String,
    /// `GET /courses/{id}`.
    pub request: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub host: String,
    /// The settings from which the base URL comes.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub settings: BTreeSet<String>,
    #[serde(skip_serializing_if = "Source::is_code")]
    pub source: Source,
    /// The files that show it.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub from: BTreeSet<String>,
    /// Dotted paths, by what the consumer does with them.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub uses: BTreeMap<Role, BTreeSet<String>>,
    /// For a dotted path, the first line that reads it, as `page.py:4`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub lines: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Always::is_unknown")]
    pub always: Always,
    /// The client or its destination is a guess.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unsure: bool,
    /// How many were recorded on each day.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub requests: BTreeMap<Date, u64>,
    /// Where it differs from the manifest's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seen: Option<Date>,
    /// Who pushed it to the server, and so may replace it.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub by: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Reads,
    MayRead,
    Selects,
    Sends,
    Query,
    Headers,
}

/// The top-level names that every request holds, where that is known.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Always {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sends: Option<BTreeSet<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub query: Option<BTreeSet<String>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    #[default]
    Code,
    Declared,
    Pact,
    Postman,
    Har,
    Otlp,
    Log,
}

impl Source {
    fn is_code(&self) -> bool {
        *self == Self::Code
    }

    /// Traffic is a sample, so a later import adds to it. A contract is whole, so a later one replaces it.
    pub fn is_traffic(self) -> bool {
        matches!(self, Self::Har | Self::Otlp | Self::Log)
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Code => "code",
            Self::Declared => "declaration",
            Self::Pact => "pact",
            Self::Postman => "Postman collection",
            Self::Har => "HAR recording",
            Self::Otlp => "traces",
            Self::Log => "access log",
        }
    }
}

impl Role {
    pub fn part_and_how(self) -> (Part, How) {
        match self {
            Self::Reads | Self::MayRead => (Part::Response, How::Reads),
            Self::Selects => (Part::Response, How::Selects),
            Self::Sends => (Part::Body, How::Sends),
            Self::Query => (Part::Query, How::Sends),
            Self::Headers => (Part::Header, How::Sends),
        }
    }
}

impl Always {
    pub fn of(call: &HttpCall) -> Self {
        let names = |names: &mut dyn Iterator<Item = Name>| names.map(|name| name.to_string()).collect();
        let is_query_known =
            call.query.is_some() && call.urls.iter().all(|url| Url::parse(url).query.is_some());
        Self {
            sends: call
                .sends
                .as_ref()
                .filter(|sent| !sent.is_empty())
                .map(|sent| names(&mut sent.iter().copied())),
            // A form body carries parameters too, and jQuery puts its `data` in the query.
            query: call
                .sends
                .as_ref()
                .filter(|_| is_query_known)
                .map(|sent| names(&mut call.query_names().chain(sent.iter().copied()))),
        }
    }

    fn is_unknown(&self) -> bool {
        *self == Self::default()
    }

    /// Takes in further requests. One that shows nothing takes nothing away.
    pub fn meet(&mut self, other: &Self) {
        for (held, new) in [(&mut self.sends, &other.sends), (&mut self.query, &other.query)] {
            match (held.as_mut(), new) {
                (Some(held), Some(new)) => held.retain(|name| new.contains(name)),
                (None, _) => held.clone_from(new),
                (_, None) => {}
            }
        }
    }

    pub fn omits(&self, part: Part, name: &str) -> bool {
        let sent = if part == Part::Query { &self.query } else { &self.sends };
        sent.as_ref().is_some_and(|names| !names.contains(name))
    }
}

impl Call {
    pub fn add_use(&mut self, role: Role, path: &[Name]) {
        self.uses.entry(role).or_default().insert(dotted(path));
    }

    pub fn last_seen(&self) -> Option<Date> {
        self.requests.keys().next_back().copied().or(self.seen)
    }
}

pub fn dotted(path: &[Name]) -> String {
    Vec::from_iter(path.iter().map(|key| key.replace('\\', "\\\\").replace('.', "\\."))).join(".")
}

/// The inverse of [`dotted`].
pub fn keys_of(dotted: &str) -> Vec<Name> {
    let (mut keys, mut key, mut characters) = (Vec::new(), String::new(), dotted.chars());
    while let Some(character) = characters.next() {
        match character {
            '\\' => key.extend(characters.next()),
            '.' => keys.push(Name::from(&std::mem::take(&mut key))),
            _ => key.push(character),
        }
    }
    keys.push(Name::from(&key));
    keys
}

pub fn is_manifest(path: &RelPath) -> bool {
    path.name().ends_with(FILE_ENDING)
}

/// `e-learning-app`: safe in a file's name and in a URL.
pub fn slug(name: &str) -> String {
    Some(name.to_kebab_case())
        .filter(|slug| !slug.is_empty())
        .unwrap_or_else(|| precedent_base::short_id(&[name], 8))
}

impl Manifest {
    pub const FILE_ENDING: &str = FILE_ENDING;

    /// Sorts the calls, and joins those that differ only in what they use.
    pub fn new(consumer: &str, seen: Date, calls: impl IntoIterator<Item = Call>) -> Self {
        let mut joined = BTreeMap::<Call, Call>::new();
        for call in calls {
            let seen = call.seen.filter(|own| *own != seen);
            let key = Call {
                from: BTreeSet::new(),
                uses: BTreeMap::new(),
                lines: BTreeMap::new(),
                always: Always::default(),
                seen,
                ..call.clone()
            };
            let held = joined.entry(key.clone()).or_insert(key);
            held.from.extend(call.from);
            call.lines.into_iter().for_each(|(path, line)| _ = held.lines.entry(path).or_insert(line));
            held.always.meet(&call.always);
            for (role, paths) in call.uses {
                held.uses.entry(role).or_default().extend(paths);
            }
        }
        Self {
            precedent: VERSION,
            consumer: consumer.to_owned(),
            seen,
            committed: None,
            calls: joined.into_values().collect(),
        }
    }

    /// The error has the line, counted from 1.
    pub fn parse(text: &str) -> Result<Self, (usize, String)> {
        #[derive(Deserialize)]
        struct Header {
            precedent: u32,
        }
        let failure = |error: serde_json::Error| (error.line(), format!("it is not a manifest: {error}"));
        match serde_json::from_str::<Header>(text).map_err(failure)?.precedent {
            ..=VERSION => serde_json::from_str(text).map_err(failure),
            newer => Err((
                1,
                format!(
                    "it is a manifest of version {newer}, and this Precedent reads version {VERSION}. Upgrade Precedent"
                ),
            )),
        }
    }

    pub fn text(&self) -> String {
        serde_json::to_string_pretty(self).unwrap_or_default() + "\n"
    }

    pub fn file_name(&self) -> String {
        slug(&self.consumer) + FILE_ENDING
    }

    /// What a file should hold once this is written over `held`. Calls from other sources are kept, and so are
    /// all declarations. `None` if nothing would change but the date.
    pub fn written_over(&self, held: &Self) -> Option<Self> {
        let is_export_of_code =
            self.calls.is_empty() || self.calls.iter().any(|call| call.source == Source::Code);
        let is_replaced = |old: &Call| match old.source {
            Source::Code => is_export_of_code,
            Source::Declared => false,
            _ => self.calls.iter().any(|new| (new.source, &new.api) == (old.source, &old.api)),
        };
        let is_known = |new: &Call| {
            held.calls.iter().any(|old| {
                (old.source, &old.request) == (Source::Declared, &new.request)
                    && new
                        .uses
                        .iter()
                        .all(|(role, paths)| old.uses.get(role).is_some_and(|known| paths.is_subset(known)))
            })
        };
        let added = self.dated_calls().filter(|new| new.source != Source::Declared || !is_known(new));
        let merged = Self::new(
            &held.consumer,
            self.seen,
            held.dated_calls().filter(|old| !is_replaced(old)).chain(added),
        );
        (!merged.says_the_same(held)).then_some(merged)
    }

    pub fn call_count(&self) -> usize {
        self.calls.iter().map(|call| (&call.api, &call.request)).collect::<BTreeSet<_>>().len()
    }

    /// Its calls, each with its own date, to be put into another manifest.
    pub fn dated_calls(&self) -> impl Iterator<Item = Call> + '_ {
        self.calls.iter().map(|call| Call {
            seen: call.seen.or(call.requests.is_empty().then_some(self.seen)),
            ..call.clone()
        })
    }

    /// Whether the two say the same, whenever they said it.
    pub fn says_the_same(&self, other: &Self) -> bool {
        let undated = |it: &Self| {
            Self::new(
                &it.consumer,
                Date::default(),
                it.calls.iter().map(|call| Call { seen: None, ..call.clone() }),
            )
        };
        undated(self) == undated(other)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dot_in_a_key_survives() {
        let (path, mut call) = (["@odata.count", "a\\b"].map(Name::from), Call::default());
        call.add_use(Role::Reads, &path);
        assert_eq!(keys_of(call.uses[&Role::Reads].first().unwrap()), path);
    }

    #[test]
    fn a_newer_version_is_refused_by_name() {
        let (_, cause) = Manifest::parse(r#"{"precedent": 2, "calls": 7}"#).unwrap_err();
        assert!(cause.contains("version 2") && cause.contains("Upgrade"), "{cause}");
    }
}
