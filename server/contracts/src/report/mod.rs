//! What there is to say about the workspace as it is now.

mod anchor;
mod breaks;
mod coverage;
mod miscalls;
mod misreads;
mod notes;
mod reporter;
mod rule_pages;
pub(crate) mod unreadable;
mod vanished;

use std::collections::BTreeMap;

use precedent_base::Finding;
pub(crate) use precedent_base::Note;
pub use rule_pages::RULES;
use serde::{Deserialize, Serialize};

pub(crate) use self::{
    anchor::lines_of, breaks::migration_step, coverage::own_calls, notes::notes, reporter::Reporter,
};
use crate::Waiver;

#[derive(Clone, Debug, Default)]
pub struct Report {
    pub findings: Vec<Finding>,
    /// The consumers' lines, for an editor. Each has the id of its finding.
    pub marks: Vec<Finding>,
    pub notes: Vec<Note>,
    /// What was examined, and what was not. Empty where there is no API and no call.
    pub coverage: String,
    /// Those that are known to use an API of this workspace.
    pub consumers: Vec<String>,
    /// By finding, the waivers that would silence it, without a reason.
    pub(crate) waivers: BTreeMap<String, Vec<Waiver>>,
}

impl Report {
    pub fn can_waive(&self, finding_id: &str) -> bool {
        self.waivers.contains_key(finding_id)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Status {
    PotentiallyBreaking,
    NoKnownImpact,
    Unknown,
}

impl std::fmt::Display for Status {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}
