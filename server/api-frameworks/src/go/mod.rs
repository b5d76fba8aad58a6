//! Frameworks and libraries for Go.

pub(crate) mod contexts;
pub(crate) mod http_client;
pub(crate) mod json;
pub(crate) mod routers;
pub(crate) mod standard;
