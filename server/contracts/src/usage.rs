//! What an application asks of others: its HTTP calls, and what it does with each answer.

use serde::{Deserialize, Serialize};

use crate::{
    summary::{Name, Scalar},
    surface::PlaceId,
};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Usage {
    pub(crate) calls: Vec<HttpCall>,
    /// Reads of values that were not followed from any call, grouped by the value.
    pub(crate) lost_reads: Vec<Vec<(Name, PlaceId)>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct HttpCall {
    /// Empty if the method is not known.
    pub(crate) methods: Vec<Name>,
    /// A branch can choose between several.
    pub(crate) urls: Vec<Name>,
    pub(crate) place: PlaceId,
    pub(crate) reads: Vec<Read>,
    /// The top-level keys of the request body, if all of them are known.
    pub(crate) sends: Option<Vec<Name>>,
    /// The query parameters that are given apart from the URL, if all of them are known.
    pub(crate) query: Option<Vec<Name>>,
    pub(crate) is_passed_whole: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Read {
    pub(crate) path: Vec<Name>,
    pub(crate) place: PlaceId,
    pub(crate) how: How,
    pub(crate) confidence: Confidence,
    pub(crate) expects: Option<Scalar>,
    /// The consumer assigns this key itself somewhere.
    pub(crate) is_own_key: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum How {
    Reads,
    /// Binds it to a model that fails without it.
    Requires,
    Forwards,
    Calls,
    Declares,
}

/// The surest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Confidence {
    /// Followed from the call to the use.
    Traced,
    /// Registered by a person.
    Declared,
    /// The application calls the endpoint and reads that name, but the trail was lost.
    Possible,
}
