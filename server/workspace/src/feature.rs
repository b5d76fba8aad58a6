//! What a feature can do for the front ends, and the plain values in which it answers.

use std::path::PathBuf;

use precedent_base::{AgendaItem, Finding, Fix, Location, Note, Position, Range, RelPath};
use serde_json::Value;

use crate::{Context, File};

/// Every method is optional. All run on the thread that answers keystrokes, so none may wait.
#[expect(unused_variables, reason = "the names document the methods")]
pub trait Feature {
    /// The disk, the settings or the memory may have changed. A write to the memory here brings another
    /// call, so write only what is new.
    fn refresh(&mut self, context: &Context) {}

    /// A buffer was opened, edited, saved or closed; [`Context::buffer`] has its new state.
    fn buffer_changed(&mut self, context: &Context, path: &RelPath) {}

    /// Whether `check` should read this file from disk and pass it to [`Feature::findings`].
    fn checks(&mut self, context: &Context, path: &RelPath) -> bool {
        false
    }

    /// What one file shows by itself. Asked on each keystroke in any buffer, also during a scan.
    fn findings(&mut self, context: &Context, file: &File) -> Vec<Finding> {
        Vec::new()
    }

    /// What the workspace shows as a whole. Asked on each keystroke, so keep the answer.
    fn report(&mut self, context: &Context) -> Option<&Report> {
        None
    }

    /// Markdown, and the range that it is about.
    fn hover(&mut self, context: &Context, file: &File, position: Position) -> Option<(Range, String)> {
        None
    }

    fn lenses(&mut self, context: &Context, file: &File) -> Vec<Lens> {
        Vec::new()
    }

    fn inlay_hints(&mut self, context: &Context, file: &File) -> Vec<InlayHint> {
        Vec::new()
    }

    fn references(&mut self, context: &Context, file: &File, position: Position) -> Vec<Location> {
        Vec::new()
    }

    /// Asked for every finding at the cursor, whichever feature made it.
    fn actions(&mut self, context: &Context, file: &File, finding: &Finding) -> Vec<Action> {
        Vec::new()
    }

    /// What can be done at `range` that belongs to no finding.
    fn offers(&mut self, context: &Context, file: &File, range: Range) -> Vec<Offer> {
        Vec::new()
    }

    /// What is still open, for the brief: nothing that is done, cancelled or replaced. Asked after a refresh.
    fn agenda(&mut self, context: &Context) -> Vec<AgendaItem> {
        Vec::new()
    }

    /// Folders that the listing leaves out, such as build output, whose changes should bring a refresh.
    fn folders_to_watch(&mut self, context: &Context) -> Vec<PathBuf> {
        Vec::new()
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    pub findings: Vec<Finding>,
    /// Further lines that only an editor marks. Each has the id of its finding.
    pub marks: Vec<Finding>,
    pub notes: Vec<Note>,
    /// A sentence from each feature on what it examined.
    pub coverage: Vec<String>,
}

/// Something that the user can ask the server to do.
#[derive(Clone, Debug, PartialEq)]
pub struct Command {
    pub title: String,
    /// Such as `precedent.explain`.
    pub name: &'static str,
    /// An object. The server adds the `uri` of the document.
    pub arguments: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Lens {
    /// Lists these places when clicked.
    Locations {
        range: Range,
        title: String,
        locations: Vec<Location>,
    },
    Command {
        range: Range,
        command: Command,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct InlayHint {
    pub position: Position,
    pub label: String,
    pub tooltip: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Offer {
    pub command: Command,
    /// Otherwise editors list it without lighting a bulb.
    pub is_about_line: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Fix(Fix),
    Command(Command),
}
