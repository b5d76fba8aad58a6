//! Frameworks and libraries for Kotlin. Those for Java serve it too.

pub(crate) mod ktor_client;
pub(crate) mod ktor_server;
pub(crate) mod serialization;
pub(crate) mod standard;
