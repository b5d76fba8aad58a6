//! Contracts: who depends on which field of which HTTP API, and what a change to one would break.
//!
//! Files are lowered to summaries (`lower`), each application is evaluated on its summaries (`flow`,
//! `provide`), calls are matched with endpoints (`links`), and that is compared with the past (`impact`).

mod analysis;
mod apps;
mod buffers;
mod cache;
mod catalog;
mod checkouts;
mod commands;
mod compare;
mod dependency;
mod editor;
mod engine;
mod environment;
mod field_uses;
mod fixes;
#[cfg(test)]
mod fixture;
mod flow;
mod impact;
mod import;
mod index;
mod lineage;
mod links;
mod losses;
mod lower;
mod manifest;
mod matching;
mod neighbours;
mod openapi;
mod past;
mod pool;
mod position;
mod provide;
mod remembered;
mod report;
mod resemblance;
mod revisions;
mod settings;
mod snapshot;
mod summary;
mod surface;
mod tables;
mod texts;
mod url;
mod usage;
mod waivers;
mod world;

pub use self::{
    commands::{
        Analysis, Api, ApiEndpoint, ApiField, ApiList, Consumers, Diff, Difference, DocumentServer, Earlier,
        Event, History, Line, Remembered, Sync, Synced, Unresolved, Used,
    },
    dependency::{Attested, Evidence},
    editor::Lens,
    engine::{Contracts, Scan},
    field_uses::FieldUse,
    import::{Import, Imported},
    lower::is_third_party,
    manifest::Manifest,
    neighbours::Linked,
    pool::STACK_BYTES,
    report::{Note, Report, Status},
    revisions::RevisionKind,
    settings::Settings,
    summary::Name,
    surface::Part,
    usage::{Confidence, How},
    waivers::Waiver,
};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A name that fits nothing, or more than one thing.
    #[error("{message}")]
    NotFound { message: String, candidates: Vec<String> },
    #[error("{0}")]
    BadInput(String),
    #[error(transparent)]
    Git(#[from] precedent_project::GitError),
    #[error(transparent)]
    Memory(#[from] precedent_memory::Error),
}
