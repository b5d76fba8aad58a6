//! Putting text into cells. The rest of the workbook keeps its bytes.

use std::collections::BTreeMap;

use roxmltree::Node;

use super::{cells, values::ESCAPE};
use crate::{
    Document, Error, Row, Slot,
    model::column_name,
    package::Package,
    splice::{self, Edit},
    xml,
};

/// Excel calls a workbook with a longer one corrupt.
const LONGEST_CELL: usize = 32_767;
/// The elements that may come before `calcPr`.
const BEFORE_CALCULATION: [&str; 4] = ["sheets", "functionGroups", "externalReferences", "definedNames"];

/// By the place of the row in its sheet, then by column.
type Changes<'a> = BTreeMap<usize, (&'a Row, BTreeMap<usize, &'a str>)>;

pub(crate) fn write(document: &Document, bytes: &[u8], texts: &[(Slot, String)]) -> Result<Vec<u8>, Error> {
    let mut sheets = BTreeMap::<&str, Changes<'_>>::new();
    for (slot, text) in texts {
        let Slot::Cell { block, row, column } = *slot else { continue };
        let Some((table, row)) = document.row_at(block, row) else { continue };
        if text.encode_utf16().count() > LONGEST_CELL {
            let cell = format!("{}{}", column_name(column), row.line);
            return Err(Error::PastLimit(format!("{LONGEST_CELL} characters in cell {cell}")));
        }
        if row.cells.get(column).is_none_or(|cell| !cell.is_formula) {
            let changes = sheets.entry(&table.part).or_default();
            changes.entry(row.span.start).or_insert((row, BTreeMap::new())).1.insert(column, text);
        }
    }
    let (mut package, mut changed) = (Package::open(bytes)?, BTreeMap::new());
    for (part, changes) in sheets {
        changed.insert(part.to_owned(), patched_sheet(&package.text(part)?, &changes)?);
    }
    let main = package.main_part()?;
    changed.insert(main.clone(), recalculating(&package.text(&main)?)?);
    package.with_parts(&changed)
}

fn patched_sheet(text: &str, changes: &Changes<'_>) -> Result<String, Error> {
    let (tree, mut edits) = (xml::parse(text)?, Vec::<Edit>::new());
    let columns: Vec<_> = xml::all(tree.root(), "col").collect();
    for node in xml::all(tree.root(), "row") {
        let Some((row, texts)) = changes.get(&node.range().start) else { continue };
        for (&column, text) in texts {
            let next = cells(node).find(|(at, _)| *at >= column);
            let own = next.filter(|(at, _)| *at == column).map(|(_, cell)| cell);
            let style = own.map_or_else(|| inherited_style(node, &columns, column), |it| it.attribute("s"));
            let new = cell(xml::prefix(node), row, column, style, text);
            edits.push(match (own, next) {
                (Some(own), _) => (own.range(), new),
                (None, Some((_, next))) => (xml::start_of(&next.range()), new),
                (None, None) => xml::append(node, &new),
            });
        }
    }
    Ok(splice::apply(text, edits))
}

/// The style that a cell shows while the file does not list it.
fn inherited_style<'a>(row: Node<'a, '_>, columns: &[Node<'a, '_>], column: usize) -> Option<&'a str> {
    let bound =
        |node: &Node<'_, '_>, name: &str| node.attribute(name).and_then(|it| it.parse::<usize>().ok());
    let covers = |it: &&Node<'_, '_>| bound(it, "min") <= Some(column + 1) && Some(column) < bound(it, "max");
    let of_row = row.attribute("s").filter(|_| matches!(row.attribute("customFormat"), Some("1" | "true")));
    of_row.or_else(|| columns.iter().find(covers)?.attribute("style"))
}

/// An inline string is never read as a formula. A plain number stays one, so that sums over it work.
fn cell(x: &str, row: &Row, column: usize, style: Option<&str>, text: &str) -> String {
    let style = style.and_then(|it| it.parse::<u32>().ok()).map(|it| format!(r#" s="{it}""#));
    let opening = format!(r#"<{x}c r="{}{}"{}"#, column_name(column), row.line, style.unwrap_or_default());
    let is_number =
        text.len() < 10 && text.parse::<f64>().is_ok_and(|it| it.is_finite() && it.to_string() == text);
    if is_number && row.cells.get(column).is_none_or(|cell| !cell.recasts_numbers) {
        return format!("{opening}><{x}v>{text}</{x}v></{x}c>");
    }
    let text = xml::escaped(&ESCAPE.replace_all(text, "_x005F$0"));
    format!(r#"{opening} t="inlineStr"><{x}is><{x}t xml:space="preserve">{text}</{x}t></{x}is></{x}c>"#)
}

/// Asks for formulas to be calculated on opening, since scores depend on the answers.
fn recalculating(text: &str) -> Result<String, Error> {
    let tree = xml::parse(text)?;
    let workbook = tree.root_element();
    let edit = match xml::child(workbook, "calcPr") {
        Some(node) => Some(match node.attribute_node("fullCalcOnLoad") {
            Some(flag) => (flag.range_value(), "1".to_owned()),
            None => {
                let at = node.range().start + format!("<{}calcPr", xml::prefix(node)).len();
                (at..at, r#" fullCalcOnLoad="1""#.to_owned())
            }
        }),
        None => workbook
            .children()
            .rfind(|node| BEFORE_CALCULATION.contains(&node.tag_name().name()))
            .map(|last| xml::after(last, format!(r#"<{}calcPr fullCalcOnLoad="1"/>"#, xml::prefix(last)))),
    };
    Ok(splice::apply(text, Vec::from_iter(edit)))
}
