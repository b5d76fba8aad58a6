//! The `api` commands. Each result serialises as its JSON and displays as its text.

mod analyze;
mod consumers;
mod diff;
mod export;
mod gaps;
mod history;
mod list;
mod lookup;
mod map;
mod phrase;
mod remember;
mod rename;
mod sync;
mod topics;
mod unjoined;
mod waive;
mod why;

pub use self::{
    analyze::{Analysis, Earlier},
    consumers::{Consumers, Used},
    diff::{Diff, Difference},
    gaps::Unresolved,
    history::{Event, History},
    list::{Api, ApiEndpoint, ApiField, ApiList, ListFilter},
    map::Map,
    remember::Remembered,
    rename::Rename,
    sync::{DocumentServer, Sync, Synced},
    why::Reasoning,
};
pub(crate) use self::{
    analyze::{Recorded, load_analyses},
    sync::SyncState,
    unjoined::Unjoined,
};
