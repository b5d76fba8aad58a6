//! The `[tutor]` section of each settings file.

use std::{collections::BTreeMap, str::FromStr};

use serde::{Deserialize, Deserializer, Serialize, de::Error};

use crate::Rule;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Hints {
    /// Asleep until a failure is recorded.
    #[default]
    Auto,
    Always,
    Off,
}

impl FromStr for Hints {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name {
            "auto" => Ok(Self::Auto),
            "always" => Ok(Self::Always),
            "off" => Ok(Self::Off),
            _ => Err("write auto, always or off"),
        }
    }
}

/// How much a hint gives away, least first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Rung {
    #[default]
    Question,
    Concept,
    /// The student's own earlier failure, and how they fixed it.
    Precedent,
    Step,
}

impl Rung {
    /// Past the highest allowed rung the ladder starts again, so that no hint follows itself.
    pub(crate) fn next(self, highest: Self, has_precedent: bool) -> Self {
        let ladder = [Self::Question, Self::Concept, Self::Precedent, Self::Step];
        let is_allowed = |rung: &Self| *rung <= highest && (has_precedent || *rung != Self::Precedent);
        ladder.into_iter().filter(is_allowed).find(|&rung| rung > self).unwrap_or_default()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ProjectSettings {
    /// With `auto`, the tutor sleeps until a failure is recorded. The user's setting wins, unless this is
    /// `off`. Default: `auto`.
    pub hints: Option<Hints>,
    /// The most that a hint gives away. Default: `step`.
    pub max_hint: Option<Rung>,
    /// Rules that give no hints, such as `missing-return`.
    #[serde(deserialize_with = "rule_names")]
    pub mute: Vec<String>,
    /// Exercises, by the path of a program or a folder from the settings file.
    pub exercises: BTreeMap<String, Exercise>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Exercise {
    /// What the exercise is called, in place of the program's path.
    pub name: Option<String>,
    /// The file that a run takes as its input, by its path from the settings file.
    pub input: Option<String>,
    /// The file that a run's output must equal, by its path from the settings file.
    pub expect: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct UserSettings {
    /// Wins over a project's `tutor.hints` and over `learner`, unless the project's is `off`.
    pub hints: Option<Hints>,
}

fn rule_names<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    let kind = |name: &String| Rule::kind_named(name).map(str::to_owned).map_err(D::Error::custom);
    Vec::deserialize(deserializer)?.iter().map(kind).collect()
}

#[cfg(test)]
mod tests {
    use super::Rung::*;

    #[test]
    fn the_ladder_skips_what_it_lacks_and_stops_at_its_cap() {
        assert_eq!(Concept.next(Step, true), Precedent);
        assert_eq!(Concept.next(Step, false), Step);
        assert_eq!(Concept.next(Concept, true), Question);
        assert_eq!(Step.next(Step, true), Question);
    }
}
