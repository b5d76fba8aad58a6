//! Turns each file into a summary and an index, and resolves the names between files. It knows languages, and no framework.

pub mod environment;
pub mod index;
pub mod languages;
pub mod lower;
pub mod program;
pub mod summary;
pub mod version;
