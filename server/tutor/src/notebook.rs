//! A Jupyter notebook as one Python script: its code cells in order, each under a comment that gives its number.
//!
//! Every line of a cell is one line of the script, so a place converts by the line at which its cell starts.

use std::sync::LazyLock;

use precedent_base::{RelPath, text::pattern};
use precedent_syntax::{Document, Language};
use regex::Regex;
use serde::Deserialize;

/// The names that IPython supplies.
const PREAMBLE: &str = "from IPython import display, get_ipython, In, Out\n";
const MARKER: &str = "# ❮cell❯ ";

#[derive(Debug, thiserror::Error)]
#[error("it is not a Jupyter notebook of format 4: {0}")]
pub struct BadNotebook(#[from] serde_json::Error);

#[derive(Deserialize)]
struct File {
    cells: Vec<FileCell>,
    #[serde(default)]
    metadata: serde_json::Value,
}

#[derive(Deserialize)]
struct FileCell {
    cell_type: String,
    source: Lines,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Lines {
    Joined(String),
    Apart(Vec<String>),
}

/// Where a cell is in a script.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell {
    /// From 1, counting text cells too.
    pub number: u32,
    /// From 0.
    pub first_line: u32,
}

/// Of any file. A notebook's document is the script of its cells.
pub fn document_of(path: &RelPath, text: &str) -> Result<Document, precedent_project::Unreadable> {
    if !is_notebook(path) {
        return Ok(Document::new(Language::of(path), text));
    }
    read(text).map_err(|cause| precedent_project::Unreadable::Io(cause.to_string()))
}

pub fn is_notebook(path: &RelPath) -> bool {
    path.extension().eq_ignore_ascii_case("ipynb")
}

/// The script of an `.ipynb` file. A notebook in another language has no grammar.
pub fn read(json: &str) -> Result<Document, BadNotebook> {
    let file: File = serde_json::from_str(json)?;
    let language = file.metadata["kernelspec"]["language"].as_str();
    let is_python = language.is_none_or(|name| name.to_lowercase().starts_with("python"));
    let code = (1..).zip(file.cells).filter(|(_, cell)| cell.cell_type == "code").map(|(number, cell)| {
        match cell.source {
            Lines::Joined(text) => (number, text),
            Lines::Apart(lines) => (number, lines.concat()),
        }
    });
    Ok(Document::new(is_python.then_some(Language::Python), &script(code)))
}

pub fn script(cells: impl IntoIterator<Item = (u32, impl AsRef<str>)>) -> String {
    static MAGIC: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"^(?<kept>\s*(?:\w+\s*=\s*)?)(?:%(?<name>%?[a-z]+)|![^=]|\?\w|[\w.]+\?\??\s*$)")
    });
    let mut script = PREAMBLE.to_owned();
    for (number, source) in cells {
        script += &format!("{MARKER}{number}\n");
        let source = source.as_ref().replace("\r\n", "\n");
        let magic = source.trim_start().strip_prefix("%%");
        let is_other_language = magic.is_some_and(|it| !it.starts_with("time") && !it.starts_with("capture"));
        for line in source.split('\n') {
            match MAGIC.captures(line) {
                _ if is_other_language => {}
                Some(found) => {
                    // These can define any name, which is also what a call of `globals` tells the rules.
                    let defines =
                        found.name("name").is_some_and(|it| ["run", "pylab", "store"].contains(&it.as_str()));
                    script += &found["kept"];
                    script +=
                        if defines || found["kept"].contains('=') { "globals().get('_')" } else { "pass" };
                }
                None => script += line,
            }
            script.push('\n');
        }
    }
    script
}

/// Empty for any other document.
pub fn cells(document: &Document) -> Vec<Cell> {
    let text = document.text();
    let markers = text.starts_with(PREAMBLE).then(|| text.match_indices(MARKER)).into_iter().flatten();
    let cell = |(at, _): (usize, &str)| {
        let line = document.lines().position(at as u32).line;
        Some(Cell { number: document.line(line).strip_prefix(MARKER)?.parse().ok()?, first_line: line + 1 })
    };
    markers.filter_map(cell).collect()
}

/// The cell that holds a line of a script.
pub fn cell_at(document: &Document, line: u32) -> Option<Cell> {
    cells(document).into_iter().rfind(|cell| cell.first_line <= line)
}

/// The number and code of each cell, to be run.
pub fn code(document: &Document) -> Vec<(u32, String)> {
    let texts = document.text().split(MARKER).filter_map(|cell| cell.split_once('\n'));
    texts.filter_map(|(number, code)| Some((number.parse().ok()?, code.to_owned()))).collect()
}

/// Whether only blank lines and comments follow this offset in its cell. The value of what ends there is displayed.
pub(crate) fn ends_cell(document: &Document, offset: u32) -> bool {
    let text = document.text();
    let rest = text[offset as usize..].lines().map(str::trim).take_while(|line| !line.starts_with(MARKER));
    text.starts_with(PREAMBLE) && rest.into_iter().all(|line| line.is_empty() || line.starts_with('#'))
}
