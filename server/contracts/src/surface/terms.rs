//! What an OpenAPI document states beyond shapes, and code does not show.

use std::{collections::BTreeMap, fmt};

use precedent_base::Date;
use serde::{Deserialize, Serialize};

use super::{PlaceId, ShapeId};
use crate::summary::Name;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Terms {
    pub(crate) retirement: Retirement,
    pub(crate) is_body_required: bool,
    pub(crate) bodies: Vec<Media>,
    pub(crate) replies: Vec<Reply>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Reply {
    /// `200`, `4XX` or `DEFAULT`.
    pub(crate) status: Name,
    pub(crate) bodies: Vec<Media>,
    /// An object with a field for each.
    pub(crate) headers: Option<ShapeId>,
    pub(crate) place: PlaceId,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Media {
    /// In lower case, without parameters.
    pub(crate) name: Name,
    pub(crate) shape: ShapeId,
    pub(crate) place: PlaceId,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Retirement {
    pub(crate) is_deprecated: bool,
    /// As it is written, which may be no date.
    pub(crate) sunset: Option<Name>,
}

impl Retirement {
    pub(crate) fn sunset_date(&self) -> Option<Date> {
        self.sunset?.get(..10)?.parse().ok()
    }

    /// For an endpoint or a parameter, deprecation with no date is notice enough, as it is in oasdiff.
    pub(crate) fn allows_removal(&self, today: Date, needs_no_date: bool) -> bool {
        let has_passed = self.sunset_date().is_some_and(|sunset| sunset <= today);
        self.is_deprecated && (has_passed || (needs_no_date && self.sunset.is_none()))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Limits {
    /// The name by which references lead to the schema. Empty for one that is written in place.
    pub(crate) name: Name,
    pub(crate) place: PlaceId,
    pub(crate) format: Option<Name>,
    /// Of `enum` or `const`, sorted.
    pub(crate) values: Option<Vec<Name>>,
    pub(crate) is_extensible: bool,
    /// Of a union: a value that fits two members is refused.
    pub(crate) is_exclusive: bool,
    /// By keyword, such as `maxLength`.
    pub(crate) bounds: BTreeMap<Name, Bound>,
    /// Constraints that are only compared as text, such as `pattern` or `not`.
    pub(crate) conditions: BTreeMap<Name, Name>,
    pub(crate) default: Option<Name>,
}

impl Limits {
    pub(crate) fn allows_everything(&self) -> bool {
        self.values.is_none() && self.bounds.is_empty() && self.conditions.is_empty()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Bound {
    pub(crate) value: f64,
    pub(crate) is_exclusive: bool,
}

impl Bound {
    pub(crate) fn is_tighter(keyword: &str, one: Self, other: Self) -> bool {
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
