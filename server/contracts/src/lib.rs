//! Contracts: who depends on which field of which HTTP API, and what a change to one would break.
//!
//! Each application is analysed by itself (`analysis`), calls are matched with endpoints (`links`), reads whose trail
//! was lost are judged (`inference`), and all that is compared with the past (`impact`, `doubts`).

mod analysis;
mod apps;
mod buffers;
mod cache;
mod catalog;
mod checkouts;
mod commands;
mod dependency;
mod doubts;
mod editor;
mod engine;
mod field_uses;
mod fixes;
#[cfg(test)]
mod fixture;
mod impact;
mod import;
mod index;
mod inference;
mod lineage;
mod links;
mod losses;
mod manifest;
mod matching;
mod neighbours;
mod origin;
mod outline;
mod past;
mod pool;
mod position;
mod remembered;
mod report;
mod revisions;
mod settings;
pub mod sharing;
mod snapshot;
mod texts;
mod waivers;
mod world;

pub use api_documents::{manifest::Manifest, openapi::Line};
pub use api_model::{
    Name,
    surface::Part,
    usage::{Confidence, How},
};
pub use api_source::lower::is_third_party;

pub use self::{
    commands::{
        Analysis, Api, ApiEndpoint, ApiField, ApiList, Consumers, Diff, Difference, DocumentServer, Earlier,
        Event, History, ListFilter, Map, Reasoning, Remembered, Rename, Sync, Synced, Unresolved, Used,
    },
    dependency::{Attested, Evidence},
    editor::{Completion, Hover, Lens, Symbol},
    engine::{Compared, Completeness, Contracts, Scan},
    field_uses::FieldUse,
    import::{Import, Imported},
    neighbours::Linked,
    pool::STACK_BYTES,
    report::{RULES, Report, Status},
    revisions::RevisionKind,
    settings::Settings,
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
    Document(#[from] api_documents::Error),
    #[error(transparent)]
    Git(#[from] precedent_project::GitError),
    #[error(transparent)]
    Memory(#[from] precedent_memory::Error),
}
