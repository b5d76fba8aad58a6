//! What several of Python's libraries have in common.

pub(crate) mod dumping;
pub(crate) mod enums;
pub(crate) mod requests;
pub(crate) mod signature;
pub(crate) mod spelling;
pub(crate) mod tables;
pub(crate) mod types;
pub(crate) mod written;
