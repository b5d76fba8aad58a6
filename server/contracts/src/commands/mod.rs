//! The `api` commands. Each result serialises as its JSON and displays as its text.

mod analyze;
mod consumers;
mod diff;
mod export;
mod history;
mod list;
mod lookup;
mod phrase;
mod remember;
mod sync;
mod unjoined;
mod waive;

pub use self::{
    analyze::{Analysis, Earlier},
    consumers::{Consumers, Used},
    diff::{Diff, Difference},
    history::{Event, History},
    list::{Api, ApiEndpoint, ApiField, ApiList, Unresolved},
    remember::Remembered,
    sync::{DocumentServer, Sync, Synced},
};
pub(crate) use self::{
    analyze::{Recorded, load_analyses},
    sync::SyncState,
    unjoined::Unjoined,
};
