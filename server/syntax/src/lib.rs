//! Tree-sitter: the languages that Precedent parses, documents that reparse as they are edited, and queries on their trees.

mod document;
mod flat;
mod language;
mod query;

pub use document::Document;
pub use flat::{FlatNode, FlatTree};
pub use language::Language;
pub use query::{Argument, Match, Pattern, Predicate, Query};
pub use tree_sitter;
