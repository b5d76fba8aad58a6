//! What the server tells plugins beyond the protocol. docs/protocol.md describes each.

use precedent_workspace::Presence;
use serde::{Deserialize, Serialize};
use tower_lsp_server::ls_types::notification::Notification;

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Status {
    pub(super) indexing: bool,
    pub(super) findings: usize,
    pub(super) notes: Vec<String>,
    pub(super) learner: bool,
    #[serde(flatten)]
    pub(super) presence: Presence,
}

impl Notification for Status {
    type Params = Self;
    const METHOD: &'static str = "precedent/status";
}

/// The index or the memory may have changed, so views should be asked for again.
pub(super) enum Changed {}

impl Notification for Changed {
    type Params = serde_json::Value;
    const METHOD: &'static str = "precedent/changed";
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Summary {
    /// Its lines other than breaks, which the status counts as findings.
    pub(super) count: usize,
    pub(super) urgent: bool,
    /// The most urgent line.
    pub(super) first: Option<String>,
    pub(super) text: String,
}

impl Notification for Summary {
    type Params = Self;
    const METHOD: &'static str = "precedent/brief";
}

#[derive(Serialize, Deserialize)]
pub(super) struct Nudge {
    pub(super) message: String,
}

impl Notification for Nudge {
    type Params = Self;
    const METHOD: &'static str = "precedent/nudge";
}
