//! The trees that editors show in a side bar. Plugins only draw the rows.

mod apis;
mod brief;
mod memory;
mod mistakes;
mod promises;

use std::path::{Path, PathBuf};

use precedent_base::{Location, RelPath};
use serde::{Deserialize, Serialize};

pub use memory::FACT_PAGE_COMMAND;

use crate::{Command, Context, Workspace};

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum View {
    Brief,
    Apis,
    Mistakes,
    Promises,
    Memory,
}

#[derive(Default)]
pub struct Row {
    pub label: String,
    pub description: String,
    pub tooltip: String,
    /// The name of a codicon.
    pub icon: &'static str,
    pub location: Option<Location>,
    /// The root of `location`, where that is another workspace.
    pub elsewhere: Option<PathBuf>,
    /// Opens a page about the row.
    pub details: Option<Command>,
    /// What can be done about it. Each is titled with one word, by which a plugin knows it.
    pub actions: Vec<Command>,
    /// The id by which it can be forgotten.
    pub fact: Option<String>,
    pub field: Option<Field>,
    pub expanded: bool,
    pub children: Vec<Row>,
}

/// As `api analyze` and `api remember` take it.
#[derive(Serialize)]
pub struct Field {
    pub api: String,
    pub field: String,
}

impl Workspace {
    /// Only the memory can be searched with a `query`.
    pub fn view(&mut self, view: View, query: Option<&str>) -> anyhow::Result<Vec<Row>> {
        match view {
            View::Brief => brief::rows(self),
            View::Apis => apis::rows(self),
            View::Mistakes => mistakes::rows(self),
            View::Promises => promises::rows(self),
            View::Memory => memory::rows(&self.context, query),
        }
    }
}

/// The start of a line, counted from 1, if its file is still there.
pub(crate) fn line_in(
    context: &Context,
    elsewhere: Option<&Path>,
    path: RelPath,
    line: Option<u32>,
) -> Option<Location> {
    let file = elsewhere.unwrap_or(context.root.path()).join(path.as_str());
    file.is_file().then(|| Location::at_line(path, line.unwrap_or(1)))
}
