//! Tree-sitter: the languages that Precedent parses, and documents that reparse as they are edited.

mod document;
mod language;

pub use document::{Document, first_error, node_span};
pub use language::Language;
pub use tree_sitter;
