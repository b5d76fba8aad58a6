//! The `api` commands. Each result serialises as its JSON and displays as its text.

mod analyze;
mod consumers;
mod history;
mod list;
mod lookup;
mod phrase;
mod remember;

pub(crate) use self::analyze::{Recorded, load_analyses};
pub use self::{
    analyze::{Analysis, Earlier},
    consumers::{Consumers, Used},
    history::{Event, History},
    list::{Api, ApiEndpoint, ApiField, ApiList, Unresolved},
    remember::Remembered,
};
