//! The tutor: finds the cause of a student's failure, remembers it, and spots it again while it is typed.
//!
//! A [`Report`] of failures is joined with the student's [`Sources`] and kept by a [`Notebook`]. The
//! [`History`] read from there decides what a [`Reader`] shows in a file.

mod analysis;
mod checks;
mod diagnose;
mod history;
mod node;
mod progress;
mod reader;
mod rules;
mod settings;
mod slips;
mod syntax;
mod trace;
mod wording;

pub use diagnose::{Sources, Values};
pub use history::{Attempt, History, Mistake, Notebook, Occasion, Recorded, Resolution, State, Success};
pub use progress::{ClassReport, Export, KindProgress, Progress};
pub use reader::{Hint, Reader, View, entry_point};
pub use rules::{RULE_PREFIX, Rule};
pub use settings::{Exercise, Hints, ProjectSettings, Rung, UserSettings};
pub use trace::{BadReport, Failure, Frame, Outcome, Report, TestName};
