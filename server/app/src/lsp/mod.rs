//! The language server. Handlers only queue work; one thread owns all state and does it in order.
//!
//! `transport` and `handlers` feed `server`, which runs `commands`. The other modules know none of those four.

mod call;
mod commands;
mod convert;
mod editor;
mod frames;
mod handlers;
mod inbox;
mod notifications;
mod places;
mod published;
mod schedule;
mod server;
mod streams;
mod transport;
mod uri;

pub(crate) use transport::serve;
