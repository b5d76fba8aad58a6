//! What an application asks of others: its HTTP calls, and what it does with each answer.

use serde::{Deserialize, Serialize};

use crate::{Name, Scalar, surface::PlaceId, url::Url};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Usage {
    pub calls: Vec<HttpCall>,
    /// Reads of values that were not followed from any call, grouped by the value.
    pub lost_reads: Vec<Vec<(Name, PlaceId)>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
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
    pub is_passed_whole: bool,
}

impl HttpCall {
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
}

/// The surest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Confidence {
    /// Followed from the call to the use.
    Traced,
    /// Registered by a person, or stated by a manifest, a contract file or recorded traffic.
    Declared,
    /// The application calls the endpoint and reads that name, but the trail was lost.
    Possible,
}
