//! Servers for JavaScript and TypeScript, and what they send.

pub(crate) mod express;
pub(crate) mod fastify;
pub(crate) mod instances;
pub(crate) mod nest;
pub(crate) mod next;
pub(crate) mod orm;
