//! Frameworks and libraries for C#.

pub(crate) mod asp_net;
pub(crate) mod clients;
pub(crate) mod json;
pub(crate) mod standard;
