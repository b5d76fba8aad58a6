//! The tutor: finds the cause of a student's failure, remembers it, and spots it again while it is typed.
//!
//! A [`Report`] of failures is joined with the student's [`Sources`] and kept by a [`Logbook`]. The
//! [`History`] read from there decides what a [`Reader`] shows in a file.

mod analysis;
mod checks;
mod class;
mod diagnose;
mod history;
mod node;
pub mod notebook;
mod policy;
mod progress;
mod reader;
mod rules;
pub mod runs;
mod settings;
mod slips;
mod syntax;
mod trace;
mod wording;

pub use class::{ClassReport, Export};
pub use diagnose::Sources;
pub use history::{
    Attempt, History, Lesson, Logbook, Mistake, Occasion, Recorded, Resolution, State, Success,
};
pub use policy::Policy;
pub use progress::{KindProgress, Progress};
pub use reader::{Hint, Reader, View, entry_point};
pub use rules::{RULE_PREFIX, Rule};
pub use settings::{Exercise, Hints, ProjectSettings, Rung, UserSettings};
pub use trace::{BadReport, Failure, Frame, Outcome, Report, TestName};
