//! Turns each file into a summary of its declarations and expressions. It knows languages, and no framework.

pub mod environment;
pub mod lower;
pub mod summary;
