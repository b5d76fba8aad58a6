//! What every format is read into.

use std::{ops::Range, path::Path, sync::Arc};

use precedent_base::{Date, Malformed};

/// Cells further right are not read. Forms keep look-up lists there, if anything.
pub(crate) const MOST_COLUMNS: usize = 256;
pub(crate) const MOST_CELLS: usize = 2_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Markdown,
    Text,
    Csv,
    Xlsx,
    Docx,
    Pdf,
    Mail,
}

impl Format {
    pub fn of(path: &Path) -> Option<Self> {
        Some(match path.extension()?.to_str()?.to_lowercase().as_str() {
            "md" | "markdown" => Self::Markdown,
            "txt" | "text" => Self::Text,
            "csv" | "tsv" => Self::Csv,
            "xlsx" | "xlsm" => Self::Xlsx,
            "docx" | "docm" => Self::Docx,
            "pdf" => Self::Pdf,
            "eml" => Self::Mail,
            _ => return None,
        })
    }

    /// Whether an editor shows the file, so that its `line`s are lines of text.
    pub fn is_plain(self) -> bool {
        matches!(self, Self::Markdown | Self::Text | Self::Csv)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Document {
    pub format: Format,
    /// Empty for a scan.
    pub blocks: Vec<Block>,
    /// The day that a message was sent.
    pub date: Option<Date>,
    /// Where a text file first has a byte that is not UTF-8.
    pub malformed: Option<Malformed>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Block {
    Text(Text),
    Table(Table),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// From 1, the outermost.
    Heading(u8),
    Paragraph,
    /// From 0, the outermost. A number that was typed before it is part of the text.
    Item(u8),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Text {
    pub role: Role,
    pub text: String,
    /// From 1: the line of a plain file, the page of a PDF, the paragraph of a DOCX.
    pub line: u32,
    pub(crate) span: Range<usize>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    /// A sheet's; other tables have none.
    pub name: String,
    pub is_hidden: bool,
    pub rows: Vec<Row>,
    /// The sheet's file in the workbook.
    pub(crate) part: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Row {
    /// As [`Text::line`], or the row of a sheet.
    pub line: u32,
    /// One for each column up to the last that is used.
    pub cells: Vec<Cell>,
    pub(crate) span: Range<usize>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cell {
    /// Trimmed. Of a formula, its last result; of a date, year-month-day.
    pub text: String,
    pub is_formula: bool,
    /// Merged into a cell above or to the left.
    pub is_covered: bool,
    /// The entries of its dropdown.
    pub choices: Option<Arc<[String]>>,
    /// Empty if the file has no such cell.
    pub(crate) span: Range<usize>,
    /// Its format would show a number as something else, such as a date.
    pub(crate) recasts_numbers: bool,
}

impl Row {
    pub fn text(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| &cell.text)
    }

    /// The cells that hold text, with their columns.
    pub fn texts(&self) -> impl Iterator<Item = (usize, &str)> {
        self.cells.iter().map(|cell| cell.text.as_str()).enumerate().filter(|(_, text)| !text.is_empty())
    }

    pub(crate) fn cell_mut(&mut self, column: usize) -> &mut Cell {
        if self.cells.len() <= column {
            self.cells.resize_with(column + 1, Cell::default);
        }
        &mut self.cells[column]
    }
}

/// A place for new text. The numbers are indexes into a [`Document`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Slot {
    /// In place of what the cell holds.
    Cell { block: usize, row: usize, column: usize },
    /// At the end of a block's text, in place of any line drawn to write on.
    End { block: usize },
    /// In a new paragraph or item.
    Below { block: usize },
}

impl Document {
    pub(crate) fn text_at(&self, block: usize) -> Option<&Text> {
        match self.blocks.get(block)? {
            Block::Text(text) => Some(text),
            Block::Table(_) => None,
        }
    }

    pub(crate) fn row_at(&self, block: usize, row: usize) -> Option<(&Table, &Row)> {
        match self.blocks.get(block)? {
            Block::Table(table) => Some((table, table.rows.get(row)?)),
            Block::Text(_) => None,
        }
    }
}

/// "A" for 0, "AA" for 26.
pub(crate) fn column_name(column: usize) -> String {
    let letter = char::from(b'A' + (column % 26) as u8);
    if column < 26 { letter.into() } else { format!("{}{letter}", column_name(column / 26 - 1)) }
}

pub fn column_number(name: &str) -> Option<usize> {
    let is_name = (1..=3).contains(&name.len()) && name.bytes().all(|byte| byte.is_ascii_alphabetic());
    let digit = |byte: u8| usize::from(byte.to_ascii_uppercase() - b'A') + 1;
    is_name.then(|| name.bytes().fold(0, |sum, byte| sum * 26 + digit(byte)) - 1)
}
