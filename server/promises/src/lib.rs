//! Promises: who owes what by when, closed only on evidence.
//!
//! A text is read into claims (`notes`, `english`, `reading`, `markers`). The `ledger` turns each claim into an
//! event on one promise's timeline, and a promise's state follows from its events alone (`promise`).

mod adding;
mod english;
mod ledger;
pub mod markers;
mod model;
mod notes;
mod people;
mod promise;
mod reading;
mod settings;
mod show;
mod sweep;

pub use self::{
    adding::{Adding, Meeting},
    ledger::{Correction, Error, FieldUse, Ledger, Uses},
    model::Questions,
    notes::Unreadable,
    promise::{Due, Event, Kind, Origin, Promise, Source, State},
    reading::{Claim, Occasion, Reading},
    settings::{ProjectSettings, UserSettings},
    show::{Briefing, Change, Entry, Filter, LONGEST_LIVE_NOTES, Listed, RULES, Spot, Step, Viewer},
    sweep::{Errand, Identity, Sweep, Swept, is_notes_file},
};
