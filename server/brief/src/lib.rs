//! The brief: the few things that need the user today, and suggestions that learn from what they do.
//!
//! Everything here is kept as facts in the personal memory, which all workspaces share.

mod brief;
mod calendars;
mod event;
mod feeds;
mod fetching;
mod habits;
mod items;
mod marks;
mod moment;
mod observations;
mod opening;
mod pages;
mod person;
mod profile;
mod question;
mod reacting;
mod reactions;
mod schedule;
mod stated;
mod suggest;
mod tips;
mod titles;
mod topics;
mod typed;
mod voice;
mod wording;
mod zones;

pub use brief::{Brief, Why};
pub use calendars::{Added, Calendar, Origin};
pub use feeds::Feeds;
pub use fetching::{Calendars, Fetching, Subscriptions, Updates};
pub use items::{Agenda, Item};
pub use moment::Moment;
pub use pages::answer_page;
pub use person::{Error, Person, Result, Said, Settings};
pub use profile::Profile;
pub use question::{Answer, Line};
pub use reactions::Reaction;
pub use schedule::Listing;
pub use stated::Stance;
pub use suggest::Suggestion;
pub use voice::Voice;
