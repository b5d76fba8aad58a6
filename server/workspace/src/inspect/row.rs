//! One value of a fact, as the inspector shows it.

use std::fmt;

use precedent_base::{Date, RelPath, text::one_line};
use precedent_explain::State;
use precedent_memory::Fact;
use serde::Serialize;

use crate::Context;

#[derive(Serialize)]
pub(super) struct Row {
    pub(super) id: String,
    pub(super) kind: String,
    pub(super) text: String,
    state: State,
    pub(super) source: String,
    /// The source, where that is a file in the workspace now.
    pub(super) path: Option<RelPath>,
    #[serde(rename = "line")]
    line_number: Option<u32>,
    valid_from: Date,
    valid_to: Option<Date>,
    pub(super) learnt: Date,
    #[serde(skip_serializing_if = "Option::is_none")]
    score: Option<f64>,
}

/// A source read as `path` or `path:line`. It may be neither, so the file need not exist.
pub(crate) fn place_of(source: &str) -> (RelPath, Option<u32>) {
    let numbered = source.rsplit_once(':').and_then(|(path, line)| Some((path, Some(line.parse().ok()?))));
    let (path, line) = numbered.unwrap_or((source, None));
    (RelPath::default().join(path), line)
}

impl Row {
    pub(super) fn new(context: &Context, fact: &Fact) -> Self {
        let Fact { id, kind, text, source, valid_from, valid_to, learnt, .. } = fact.clone();
        let place = Some(place_of(&source)).filter(|(path, _)| context.root.absolute(path).is_file());
        let (path, line) = place.unzip();
        let (state, line_number) = (State::of(fact), line.flatten());
        Self { id, kind, text, state, source, path, line_number, valid_from, valid_to, learnt, score: None }
    }

    pub(super) fn scored(self, score: f32) -> Self {
        Self { score: Some((f64::from(score) * 1000.0).round() / 1000.0), ..self }
    }

    pub(super) fn span(&self) -> String {
        match (self.valid_to, self.state.warning()) {
            (Some(end), Some(warning)) => format!("{} to {end}, {warning}", self.valid_from),
            _ => format!("current since {}", self.valid_from),
        }
    }

    /// The text on one line.
    pub(super) fn line(&self) -> String {
        one_line(&self.text)
    }
}

pub(super) fn write_table(f: &mut fmt::Formatter<'_>, rows: &[Row]) -> fmt::Result {
    let width = rows.iter().map(|row| row.kind.len()).max().unwrap_or(0);
    rows.iter().try_for_each(|row| {
        let warning = row.state.warning().map(|warning| format!("[{warning}] ")).unwrap_or_default();
        writeln!(f, "{}  {}  {:width$}  {warning}{}", row.id, row.valid_from, row.kind, row.line())
    })
}
