//! The state of the server, and what it does with each event. Every other file here adds methods to `state::Server`.

mod briefing;
mod capabilities;
mod documents;
mod execute;
mod folders;
mod navigation;
mod notebooks;
mod publish;
mod requests;
mod run;
mod scans;
mod state;

pub(super) use state::Server;
