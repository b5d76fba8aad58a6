//! Behaviours that several frameworks have. A framework may use these, and never another framework.

pub(crate) mod actions;
pub(crate) mod annotated;
pub(crate) mod beans;
pub(crate) mod components;
pub(crate) mod flags;
pub(crate) mod functions;
pub(crate) mod inputs;
pub(crate) mod json_schema;
pub(crate) mod methods;
pub(crate) mod node;
pub(crate) mod routes;
pub(crate) mod servers;
pub(crate) mod settings;
pub(crate) mod strings;
