//! What the front ends call, and the one place where features meet.

pub mod answers;
pub mod api;
pub mod brief;
mod check;
mod context;
pub mod doctor;
mod editing;
pub mod explain;
mod feature;
mod features;
mod file;
pub mod inspect;
mod llm;
mod presence;
pub mod promises;
mod scan;
mod settings;
mod settings_files;
pub mod tutor;
pub mod views;
mod workspace;

pub use context::Context;
pub use feature::{Action, Command, Feature, InlayHint, Lens, Offer, Report};
pub use file::File;
pub use precedent_base::Note;
pub use precedent_contracts::STACK_BYTES;
pub use presence::Presence;
pub use scan::{Scan, Scanned};
pub use settings::{ProjectSettings, UserSettings};
pub use workspace::{Options, Workspace};
