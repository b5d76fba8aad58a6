//! What reaches beyond one checkout or is written for a team: links, manifests, a server to sync with, and waivers.

mod hindsight;
mod links;
mod manifests;
mod settings;
mod waivers;

pub use self::{
    hindsight::Hindsight,
    links::{LinkPlan, Linking, Links, unlinked},
    manifests::{Exported, export, share},
    settings::UserApi,
    waivers::{Waived, waive},
};
