//! What a feature hands to the brief.

use serde::{Deserialize, Serialize};

use crate::{Date, Location};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum AgendaKind {
    Deadline,
    Promise,
    ApiBreak,
    Relapse,
    /// A document that expires, or has expired and is not yet replaced.
    Document,
    /// An active mistake. It is never urgent, but may be suggested as practice.
    Practice,
}

/// Something that is still open. The brief decides whether it is near enough to show.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AgendaItem {
    pub kind: AgendaKind,
    /// The id that the feature's own commands take. It must not change from day to day.
    pub id: String,
    /// Without the due date, which the brief words itself: "Send Dana the audit report".
    pub text: String,
    /// For a document, the day that it expires.
    pub due: Option<Date>,
    /// Where it came from, such as `notes/standup.md:12`.
    pub source: String,
    pub location: Option<Location>,
}
