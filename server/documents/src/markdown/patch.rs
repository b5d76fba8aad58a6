//! Putting text into a Markdown or text file's cells and after its questions.

use std::collections::BTreeMap;

use super::escaped;
use crate::{
    Document, Format, Role, Row, Slot, Text,
    lines::{squeezed, without_rule},
    splice,
};

pub(crate) fn write(document: &Document, source: &str, texts: &[(Slot, String)]) -> String {
    let (newline, mut edits, mut rows) = (splice::line_ending(source), Vec::new(), BTreeMap::new());
    for (slot, new) in texts {
        let new = if document.format == Format::Text { new.clone() } else { escaped(new) };
        match *slot {
            Slot::Cell { block, row, column } => {
                let Some((_, Row { span, .. })) = document.row_at(block, row) else { continue };
                let cells =
                    rows.entry((span.start, span.end)).or_insert_with(|| cells(&source[span.clone()]));
                cells.resize(cells.len().max(column + 1), " ".to_owned());
                cells[column] = format!(" {} ", new.replace('|', "\\|").replace('\n', "<br>"));
            }
            Slot::End { block } => {
                let Some(Text { span, .. }) = document.text_at(block) else { continue };
                let end = span.start + without_rule(&source[span.clone()]).len();
                edits.push((end..span.end, format!(" {}", squeezed(&new))));
            }
            Slot::Below { block } => {
                let Some(text) = document.text_at(block) else { continue };
                let end = block_end(source, text);
                edits.push((end..end, below(source, text, &new).replace('\n', newline)));
            }
        }
    }
    edits
        .extend(rows.into_iter().map(|((start, end), cells)| (start..end, format!("|{}|", cells.join("|")))));
    splice::apply(source, edits)
}

/// The end of a block's last line, or of the rule under a heading.
fn block_end(source: &str, text: &Text) -> usize {
    let line_end = |from: usize| source[from..].find(['\r', '\n']).map_or(source.len(), |at| from + at);
    let end = line_end(text.span.end);
    let next = source[end..].find('\n').map_or(source.len(), |at| end + at + 1);
    let is_underlined = matches!(text.role, Role::Heading(_))
        && (source[next..].starts_with("==") || source[next..].starts_with("--"));
    if is_underlined { line_end(next) } else { end }
}

fn below(source: &str, text: &Text, answer: &str) -> String {
    if !matches!(text.role, Role::Item(_)) {
        let rest = source[block_end(source, text)..].lines().nth(1);
        let gap = if rest.is_some_and(|line| !line.trim().is_empty()) { "\n" } else { "" };
        return format!("\n\nAnswer: {answer}{gap}");
    }
    let line_start = source[..text.span.start].rfind('\n').map_or(0, |at| at + 1);
    let indent = source[line_start..text.span.start].replace(|it| !matches!(it, '\t' | '>'), " ");
    format!("\n{indent}- Answer: {}", answer.replace('\n', &format!("\n{indent}  ")))
}

/// A table row's cells as they are written.
fn cells(row: &str) -> Vec<String> {
    let mut cells = Vec::<String>::new();
    for piece in row.trim_start().strip_prefix('|').unwrap_or(row).split('|') {
        match cells.last_mut().filter(|last| last.ends_with('\\')) {
            Some(last) => last.extend(["|", piece]),
            None => cells.push(piece.to_owned()),
        }
    }
    cells.pop_if(|last| last.is_empty());
    cells
}
