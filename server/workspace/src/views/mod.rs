//! The trees that editors show in a side bar. Plugins only draw the rows.

mod memory;

use precedent_base::Location;
use serde::{Deserialize, Serialize};

pub use memory::FACT_PAGE_COMMAND;

use crate::{Command, Workspace};

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum View {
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
    /// Opens a page about the row.
    pub details: Option<Command>,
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
            View::Memory => memory::rows(&self.context, query),
        }
    }
}
