//! The language server. Handlers only queue work; one thread owns all state and does it in order.

mod answers;
mod api;
mod brief;
mod briefing;
mod command;
mod commands;
mod documents;
mod editor;
mod folder;
mod frames;
mod handlers;
mod inbox;
mod memory;
mod navigation;
mod notebooks;
mod pages;
mod promises;
mod publish;
mod requests;
mod scans;
mod server;
mod streams;
mod transport;
mod tutor;
mod uri;
mod views;

pub(crate) use transport::serve;
