//! CSV as spreadsheets save it, with commas, semicolons, tabs or bars.

use std::collections::BTreeMap;

use csv::{ReaderBuilder, StringRecord};
use precedent_base::LineIndex;

use crate::{
    Block, Cell, Document, Error, Row, Slot, Table,
    model::{MOST_CELLS, MOST_COLUMNS},
    splice,
};

/// The last wins a tie, and a comma is the likeliest to be mere text.
const DELIMITERS: [u8; 4] = *b"|,;\t";
const SAMPLED_RECORDS: usize = 200;
/// What makes a spreadsheet read a field as a formula.
const FORMULA_STARTS: [char; 4] = ['=', '+', '-', '@'];

fn records(text: &str, delimiter: u8) -> impl Iterator<Item = StringRecord> {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true);
    builder.from_reader(text.as_bytes()).into_records().map_while(Result::ok)
}

/// The one that Excel's `sep=` line names, else the one that splits the most records into as many fields.
fn delimiter(text: &str) -> u8 {
    if let Some(&[named]) = text.lines().next().and_then(|line| line.strip_prefix("sep=")).map(str::as_bytes)
    {
        return named;
    }
    let agreement = |delimiter: &u8| {
        let mut widths = BTreeMap::new();
        for record in records(text, *delimiter).take(SAMPLED_RECORDS).filter(|record| record.len() > 1) {
            // A comma in a sentence has a space after it.
            let is_prose = record.iter().skip(1).all(|field| field.starts_with(' '));
            *widths.entry(record.len()).or_insert(0) += if is_prose { 1 } else { 2 };
        }
        widths.into_values().max()
    };
    DELIMITERS.into_iter().filter(|it| agreement(it).is_some()).max_by_key(agreement).unwrap_or(b',')
}

pub(crate) fn read(text: &str) -> Result<Vec<Block>, Error> {
    let (lines, mut rows, mut cells) = (LineIndex::new(text), Vec::<Row>::new(), 0);
    for record in records(text, delimiter(text)) {
        cells += record.len();
        if cells > MOST_CELLS {
            return Err(Error::PastLimit(format!("{MOST_CELLS} cells")));
        }
        let after_last = record.position().map_or(0, |position| position.byte() as usize);
        let start = text.len() - text[after_last..].trim_start_matches(['\r', '\n']).len();
        if let Some(last) = rows.last_mut() {
            last.span.end = text[..start].trim_end_matches(['\r', '\n']).len();
        }
        let cell = |field| Cell { text: unguarded(field).replace("\r\n", "\n"), ..Cell::default() };
        rows.push(Row {
            line: lines.position(start as u32).line + 1,
            cells: record.iter().take(MOST_COLUMNS).map(cell).collect(),
            span: start..text.trim_end_matches(['\r', '\n']).len().max(start),
        });
    }
    if let Some(last) = rows.last() {
        let raw = &text[last.span.clone()];
        if raw.contains('\n') && raw.matches('"').count() % 2 == 1 {
            return Err(Error::OpenQuote(last.line));
        }
    }
    rows.retain(|row| row.line > 1 || !text.starts_with("sep="));
    Ok(vec![Block::Table(Table { rows, ..Table::default() })])
}

pub(crate) fn write(document: &Document, text: &str, texts: &[(Slot, String)]) -> String {
    let (delimiter, mut changed) = (delimiter(text), BTreeMap::new());
    for (slot, new) in texts {
        let Slot::Cell { block, row, column } = *slot else { continue };
        let Some((_, Row { span, .. })) = document.row_at(block, row) else { continue };
        let fields: &mut Vec<String> = changed.entry((span.start, span.end)).or_insert_with(|| {
            records(&text[span.clone()], delimiter).next().iter().flatten().map(str::to_owned).collect()
        });
        fields.resize(fields.len().max(column + 1), String::new());
        fields[column] = guarded(new);
    }
    let edits = changed.into_iter().map(|((start, end), fields)| (start..end, joined(&fields, delimiter)));
    splice::apply(text, edits.collect())
}

/// One line of a new CSV file, in which no field is a formula.
pub fn record(fields: &[&str]) -> String {
    joined(&fields.iter().map(|field| guarded(field)).collect::<Vec<_>>(), b',') + "\n"
}

fn joined(fields: &[String], delimiter: u8) -> String {
    let delimiter = char::from(delimiter);
    let quoted = |field: &String| match field.contains([delimiter, '"', '\r', '\n', ',', ';', '\t']) {
        true => format!("\"{}\"", field.replace('"', "\"\"")),
        false => field.clone(),
    };
    fields.iter().map(quoted).collect::<Vec<_>>().join(&delimiter.to_string())
}

fn guarded(text: &str) -> String {
    let is_negative_number = text.starts_with('-') && text.parse::<f64>().is_ok_and(f64::is_finite);
    let is_formula = text.trim_start().starts_with(FORMULA_STARTS) && !is_negative_number;
    if is_formula { format!("'{text}") } else { text.to_owned() }
}

fn unguarded(field: &str) -> &str {
    let field = field.trim();
    field.strip_prefix('\'').filter(|rest| rest.starts_with(FORMULA_STARTS)).unwrap_or(field)
}
