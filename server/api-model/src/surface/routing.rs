//! What decides whether a request reaches a handler, beyond its method and the segments of its path.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Part;
use crate::Name;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Routing {
    /// `None` where the framework's rule is not known.
    pub last_slash: Option<LastSlash>,
    /// Whether its router is seen to be part of an application, or seen not to be.
    pub is_mounted: Option<bool>,
    /// Its last variable takes any number of segments.
    pub takes_rest: bool,
    /// What tells it from other handlers of the same path.
    pub conditions: Vec<Condition>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LastSlash {
    pub is_written: bool,
    pub rule: SlashRule,
}

/// What a server does with a URL that differs from a route only in its last slash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SlashRule {
    /// It serves the URL, or redirects so that the request stays whole.
    Lenient,
    /// It adds a missing slash, and refuses an extra one.
    Adds,
    /// The same, by a redirect that turns every request into a GET.
    AddsForGet,
    /// It ignores an extra slash, and refuses a missing one.
    Drops,
    Exact,
}

impl LastSlash {
    pub fn takes(self, has_slash: bool, method: &str) -> bool {
        has_slash == self.is_written
            || match self.rule {
                SlashRule::Lenient => true,
                SlashRule::Adds => !has_slash,
                SlashRule::AddsForGet => !has_slash && method == "GET",
                SlashRule::Drops => has_slash,
                SlashRule::Exact => false,
            }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Condition {
    /// A parameter or a header is sent, with this value if there is one.
    Key { part: Part, name: Name, value: Option<Name>, is_negated: bool },
    /// The request asks for this version of the API, or for a later one if it is a baseline.
    Version { number: Name, is_baseline: bool },
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Key { part, name, value, is_negated } => {
                let value = value.map(|value| format!("={value}")).unwrap_or_default();
                write!(f, "{} the {} {name}{value}", if is_negated { "without" } else { "with" }, part.noun())
            }
            Self::Version { number, is_baseline } => {
                write!(f, "for version {number}{}", if is_baseline { " and later" } else { "" })
            }
        }
    }
}
