//! File formats: text to plain types.

mod json;
mod tree;
mod yaml;

pub use json::parse_json;
pub use tree::{Entry, Node, SyntaxError, Value};
pub use yaml::parse_yaml;
