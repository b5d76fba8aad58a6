//! What an application asks of others: its HTTP calls, and what it does with each answer.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{
    Name, NameSet, Scalar,
    mentions::Mentions,
    surface::{Part, PlaceId, is_envelope_key},
    url::Url,
};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Usage {
    pub calls: Vec<HttpCall>,
    pub mentions: Mentions,
    /// Where the analysis met one of its limits.
    pub limits: Vec<PlaceId>,
}

impl Usage {
    /// Whether it reads or sends a key of one of these names.
    pub fn names_any(&self, names: &NameSet) -> bool {
        let of_call = |call: &HttpCall| {
            let paths =
                call.reads.iter().map(|read| &read.path).chain(call.sent.iter().map(|sent| &sent.path));
            paths.flatten().copied().chain(call.query_names()).any(|name| names.contains(&name))
        };
        let mut reads = self.mentions.receivers.iter().flat_map(|receiver| &receiver.reads);
        !names.is_empty() && (self.calls.iter().any(of_call) || reads.any(|(name, _)| names.contains(name)))
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct HttpCall {
    /// Empty if the method is not known.
    pub methods: Vec<Name>,
    /// A branch can choose between several.
    pub urls: Vec<Name>,
    pub place: PlaceId,
    pub reads: Vec<Read>,
    /// The top-level keys of the request body, if all of them are known.
    pub sends: Option<Vec<Name>>,
    /// The query parameters that are given apart from the URL, if all of them are known.
    pub query: Option<Vec<Name>>,
    /// The keys that it is seen to send, at any depth, though it may send others.
    pub sent: Vec<Sent>,
    /// Where the status of its response is read.
    pub status_reads: Vec<PlaceId>,
    /// The calls of functions that lead to it.
    pub via: Vec<PlaceId>,
    /// Those that it is seen to set, each as `name=value`, which may have holes.
    pub headers: Vec<Name>,
    pub is_passed_whole: bool,
    /// All that says it is a call is a path, given to a function that is not known.
    pub is_guess: bool,
    pub language: Name,
    /// Its reply's keys are bound whatever their case.
    pub binds_in_any_case: bool,
    /// The files that make it, ask for it or handle its reply, as indexes into [`Mentions::files`].
    pub reach: Vec<u32>,
    pub escapes: Vec<Escape>,
}

/// One key of a request.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sent {
    pub part: Part,
    pub path: Vec<Name>,
    pub place: PlaceId,
    /// The code writes this key, as opposed to sending something whose type has it.
    pub is_spelt: bool,
    /// It holds an object, all of whose keys are known.
    pub is_whole: bool,
    /// The strings that it is seen to hold.
    pub values: Vec<Name>,
}

/// A place past which a part of a reply could not be followed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Escape {
    pub path: Vec<Name>,
    pub place: PlaceId,
    pub reason: EscapeReason,
}

/// The most telling comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum EscapeReason {
    /// To a function or a component of this name, which has no model.
    Passed(Name),
    /// Into something of which nothing is known.
    Stored,
    Limit,
    /// To a caller that was not seen.
    Returned,
    /// In an object that outlives the function. Its readers were followed, but there may be others.
    Kept,
}

impl fmt::Display for EscapeReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Passed(name) if name.is_empty() => f.write_str("goes into a function that is not known"),
            Self::Passed(name) => write!(f, "goes into {name}"),
            Self::Stored => f.write_str("goes into a store"),
            Self::Limit => f.write_str("meets a limit of the analysis"),
            Self::Returned => f.write_str("is returned to a caller that was not seen"),
            Self::Kept => f.write_str("is kept for later"),
        }
    }
}

impl HttpCall {
    /// Where sight of its reply, or of what an envelope holds, is lost.
    pub fn lost_at(&self) -> Option<&Escape> {
        let is_lost = |escape: &&Escape| {
            escape.reason != EscapeReason::Kept && escape.path.iter().all(|key| is_envelope_key(key))
        };
        self.escapes.iter().find(is_lost)
    }

    /// Where it is seen to send a key. A form carries parameters too, so the part is not asked.
    pub fn place_of_key(&self, path: &[Name]) -> Option<PlaceId> {
        let is_listed = |name: Name| {
            self.sends.iter().flatten().copied().chain(self.query_names()).any(|sent| sent == name)
        };
        let sent = self.sent.iter().find(|sent| sent.path == path).map(|sent| sent.place);
        sent.or(matches!(path, [name] if is_listed(*name)).then_some(self.place))
    }

    /// Whether all that it sends at the top of its body and in its query is known.
    pub fn is_wholly_known(&self) -> bool {
        self.sends.is_some()
            && self.query.is_some()
            && self.urls.iter().all(|url| Url::parse(url).query.is_some())
    }

    /// The query parameters that it is seen to send.
    pub fn query_names(&self) -> impl Iterator<Item = Name> + '_ {
        let in_urls =
            self.urls.iter().filter(|url| url.contains('?')).flat_map(|url| Url::parse(url).query).flatten();
        self.query.iter().flatten().copied().chain(in_urls)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Read {
    pub path: Vec<Name>,
    pub place: PlaceId,
    pub how: How,
    pub confidence: Confidence,
    pub expects: Option<Scalar>,
    /// The consumer assigns this key itself somewhere.
    pub is_own_key: bool,
}

impl Read {
    pub fn new(path: Vec<Name>, place: PlaceId, how: How, confidence: Confidence) -> Self {
        Self { path, place, how, confidence, expects: None, is_own_key: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum How {
    Reads,
    /// Binds it to a model that fails without it.
    Requires,
    Forwards,
    /// Names it in a parameter such as `fields`.
    Selects,
    Sends,
    Calls,
    Declares,
    /// Compares something with it, or lists it among others.
    Expects,
    /// Takes it apart in a way that fails if it is null or of another type.
    Opens,
    /// Its reply goes where it could not be followed.
    Loses,
}

/// The surest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Confidence {
    /// Followed from the call to the use.
    Traced,
    /// Registered by a person, or stated by a manifest, a contract file or recorded traffic.
    Declared,
    /// The trail was lost, but a declared type or several signs say that the read is of this field.
    Inferred,
    /// The application calls the endpoint and reads that name, but the trail was lost.
    Possible,
}
