//! What an OpenAPI document states beyond shapes, and code does not show.

use std::{collections::BTreeMap, fmt};

use precedent_base::Date;
use serde::{Deserialize, Serialize};

use super::{Part, PlaceId, ShapeId};
use crate::Name;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Terms {
    pub retirement: Retirement,
    pub is_body_required: bool,
    pub bodies: Vec<Media>,
    pub replies: Vec<Reply>,
    /// `None` in a surface that was stored without it.
    pub security: Option<Security>,
    /// Of the parameters that can be written in more than one way.
    pub styles: Vec<Style>,
    /// The paths of its servers, unless its own path starts with one already.
    pub bases: Vec<Name>,
    /// Its path or the operation itself names servers, in place of the document's.
    pub has_own_servers: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Security {
    /// A request needs all the credentials of any one of these.
    pub choices: Vec<Vec<Credential>>,
    /// It is the whole document's.
    pub is_inherited: bool,
    pub place: PlaceId,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Credential {
    /// How it travels, in words: "a key in the header x-key".
    pub kind: Name,
    pub scopes: Vec<Name>,
    /// The ways to get one, in words.
    pub grants: Vec<Name>,
}

impl Credential {
    pub const BEARER: &str = "a bearer token";
    pub const ANY_AUTHORIZATION: &str = "an Authorization header";
    /// Follows the name of any other of HTTP's own schemes.
    pub const BY_HTTP: &str = " authentication";

    pub fn is_in_authorization(&self) -> bool {
        self.kind == Self::BEARER
            || self.kind == Self::ANY_AUTHORIZATION
            || self.kind.ends_with(Self::BY_HTTP)
    }
}

/// How a parameter's value is written.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Style {
    pub part: Part,
    pub name: Name,
    /// Among the variables of the path, if it is one.
    pub position: Option<usize>,
    pub owner: Name,
    /// The type of its schema.
    pub holds: Name,
    /// Such as `{}=1,2`, where `{}` stands for the name.
    pub example: Name,
    pub place: PlaceId,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    /// `200`, `4XX` or `DEFAULT`.
    pub status: Name,
    pub bodies: Vec<Media>,
    /// An object with a field for each.
    pub headers: Option<ShapeId>,
    pub place: PlaceId,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Media {
    /// In lower case, without parameters.
    pub name: Name,
    pub shape: ShapeId,
    pub place: PlaceId,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Retirement {
    pub is_deprecated: bool,
    /// As it is written, which may be no date.
    pub sunset: Option<Name>,
}

impl Retirement {
    pub fn sunset_date(&self) -> Option<Date> {
        self.sunset?.get(..10)?.parse().ok()
    }

    /// For an endpoint or a parameter, deprecation with no date is notice enough, as it is in oasdiff.
    pub fn allows_removal(&self, today: Date, needs_no_date: bool) -> bool {
        let has_passed = self.sunset_date().is_some_and(|sunset| sunset <= today);
        self.is_deprecated && (has_passed || (needs_no_date && self.sunset.is_none()))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Limits {
    /// The name by which references lead to the schema. Empty for one that is written in place.
    pub name: Name,
    pub place: PlaceId,
    pub format: Option<Name>,
    /// Of `enum` or `const`, sorted.
    pub values: Option<Vec<Name>>,
    pub is_extensible: bool,
    /// Of a union: a value that fits two members is refused.
    pub is_exclusive: bool,
    /// By keyword, such as `maxLength`.
    pub bounds: BTreeMap<Name, Bound>,
    /// Constraints that are only compared as text, such as `pattern` or `not`.
    pub conditions: BTreeMap<Name, Name>,
    pub default: Option<Name>,
}

impl Limits {
    pub fn allows_everything(&self) -> bool {
        self.values.is_none() && self.bounds.is_empty() && self.conditions.is_empty()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bound {
    pub value: f64,
    pub is_exclusive: bool,
}

impl Bound {
    pub fn is_tighter(keyword: &str, one: Self, other: Self) -> bool {
        if one.value == other.value {
            one.is_exclusive && !other.is_exclusive
        } else {
            keyword.starts_with("min") == (one.value > other.value)
        }
    }
}

impl fmt::Display for Bound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.value, if self.is_exclusive { " (exclusive)" } else { "" })
    }
}
