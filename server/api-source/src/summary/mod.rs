//! What is kept of one file: a small, language-neutral account of its types, calls and value flow.
//!
//! Positions live in a table of their own, so an edit that only moves code leaves the rest equal.

mod code;
mod config;
mod types;

use api_model::Mark;
use precedent_base::{LineIndex, Range, Span};
use precedent_formats::Node;
use serde::{Deserialize, Serialize};

pub use code::*;
pub use config::{Config, config_key};
pub use types::Type;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Summary {
    pub content: Content,
    pub marks: Vec<Span>,
    pub lines: LineIndex,
    pub damage: Option<Damage>,
    /// The first line, from 1, with a byte that is not UTF-8.
    pub malformed_line: Option<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Content {
    #[default]
    Nothing,
    Code(Code),
    /// Code that is kept apart.
    Packed,
    Config(Config),
    /// An OpenAPI document, or a file that one may refer to.
    Spec(Node),
    /// A consumer's manifest: its text, and its tree for the lines.
    Manifest(String, Node),
}

/// Why a summary may lack things that the file holds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Damage {
    pub range: Range,
    pub reason: String,
}

impl Summary {
    pub fn unreadable(reason: String) -> Self {
        Self { damage: Some(Damage { range: Range::default(), reason }), ..Self::default() }
    }

    pub fn code(&self) -> Option<&Code> {
        match &self.content {
            Content::Code(code) => Some(code),
            _ => None,
        }
    }

    pub fn config(&self) -> Option<&Config> {
        match &self.content {
            Content::Config(config) => Some(config),
            _ => None,
        }
    }

    pub fn span(&self, mark: Mark) -> Span {
        self.marks.get(mark as usize).copied().unwrap_or_default()
    }

    pub fn range(&self, mark: Mark) -> Range {
        self.lines.range(self.span(mark))
    }
}
