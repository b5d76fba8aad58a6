//! What a feature has to say about a place in the code.

use serde::{Deserialize, Serialize};

use crate::{Location, RelPath, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Hint,
    Information,
    Warning,
    Error,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Hint => "hint",
            Self::Information => "information",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub id: String,
    /// Such as `api/removed-field`; also the LSP diagnostic's code.
    pub rule: String,
    pub severity: Severity,
    pub location: Location,
    pub message: String,
    /// The next step.
    pub help: Option<String>,
    pub related: Vec<Related>,
    /// The line that stood at `location`, where it is about something that was deleted.
    pub deleted: Option<String>,
    pub tag: Option<Tag>,
    /// It never fails `check`, whatever its severity.
    pub is_advisory: bool,
    /// The feature's own keys in the finding's JSON.
    pub details: serde_json::Map<String, serde_json::Value>,
}

impl Finding {
    /// `subject` names what the finding is about. It holds no line number, so the id survives edits.
    pub fn new(rule: &str, subject: &str, severity: Severity, location: Location, message: String) -> Self {
        Self {
            id: short_id(&[rule, subject], 6),
            rule: rule.to_owned(),
            severity,
            location,
            message,
            help: None,
            related: Vec::new(),
            deleted: None,
            tag: None,
            is_advisory: false,
            details: serde_json::Map::new(),
        }
    }

    /// `object` holds the feature's own keys.
    pub fn set_details(&mut self, object: serde_json::Value) {
        if let serde_json::Value::Object(keys) = object {
            self.details = keys;
        }
    }
}

/// Another place that bears on a finding.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Related {
    pub location: Location,
    pub message: String,
}

/// How an editor may draw a finding, beyond its severity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tag {
    Deprecated,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    pub title: String,
    pub path: RelPath,
    /// In order and not overlapping.
    pub edits: Vec<Edit>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

impl Fix {
    pub fn apply(&self, text: &str) -> String {
        let mut fixed = text.to_owned();
        for edit in self.edits.iter().rev() {
            fixed.replace_range(edit.span.bytes(), &edit.text);
        }
        fixed
    }
}

/// Up to 32 hex digits that depend on `parts` alone. Users store these, so the hash must never change.
pub fn short_id(parts: &[&str], digits: usize) -> String {
    let mut hex = format!("{:032x}", xxhash_rust::xxh3::xxh3_128(parts.join("\0").as_bytes()));
    hex.truncate(digits);
    hex
}
