//! Putting text into a Word document's cells and paragraphs, in the style that is there.

use std::collections::BTreeMap;

use roxmltree::Node;

use super::{prompt_mark, text_runs};
use crate::{
    Document, Error, Slot,
    lines::without_rule,
    package::Package,
    splice::{self, Edit},
    xml,
};

const BOXES: [char; 2] = ['☐', '☒'];

pub(crate) fn write(document: &Document, bytes: &[u8], texts: &[(Slot, String)]) -> Result<Vec<u8>, Error> {
    let mut package = Package::open(bytes)?;
    let main = package.main_part()?;
    let source = package.text(&main)?;
    let tree = xml::parse(&source)?;
    let nodes = tree.descendants().filter(|node| xml::is(*node, "p") || xml::is(*node, "tc"));
    let nodes: BTreeMap<_, _> = nodes.map(|node| (node.range().start, node)).collect();
    let edits = texts.iter().filter_map(|(slot, text)| {
        let paragraph = |block| nodes.get(&document.text_at(block)?.span.start).copied();
        Some(match *slot {
            Slot::Cell { block, row, column } => {
                let cell = document.row_at(block, row)?.1.cells.get(column)?;
                let node = *nodes.get(&cell.span.start)?;
                if cell.text.contains(BOXES) && text.contains(BOXES) {
                    ticked(node, text)
                } else {
                    filled(node, text)
                }
            }
            Slot::End { block } => continued(paragraph(block)?, text),
            Slot::Below { block } => below(paragraph(block)?, text),
        })
    });
    let patched = splice::apply(&source, edits.flatten().collect());
    package.with_parts(&BTreeMap::from([(main, patched)]))
}

fn run(w: &str, properties: &str, text: &str) -> String {
    let line = |line| format!(r#"<{w}t xml:space="preserve">{}</{w}t>"#, xml::escaped(line));
    format!(
        "<{w}r>{properties}{}</{w}r>",
        text.lines().map(line).collect::<Vec<_>>().join(&format!("<{w}br/>"))
    )
}

/// The look of the paragraph's mark, which is what typing into it would get. A tracked change is no look.
fn typing_style<'i>(paragraph: Node<'_, 'i>) -> &'i str {
    let style = xml::child(paragraph, "pPr").and_then(|it| xml::child(it, "rPr"));
    style.filter(|it| xml::child(*it, "ins").or(xml::child(*it, "del")).is_none()).map_or("", xml::source)
}

/// The first of these runs gives way to the text, and the others go.
fn replaced(runs: &[Node<'_, '_>], style: &str, text: &str) -> Vec<Edit> {
    let new = |index, old| if index == 0 { run(xml::prefix(old), style, text) } else { String::new() };
    let edits = runs.iter().enumerate().map(|(index, old)| (old.range(), new(index, *old)));
    edits.chain(runs.iter().filter_map(|old| Some((prompt_mark(*old)?.range(), String::new())))).collect()
}

fn filled(cell: Node<'_, '_>, text: &str) -> Vec<Edit> {
    let Some(paragraph) = xml::all(cell, "p").next() else { return Vec::new() };
    let (runs, style) = (Vec::from_iter(text_runs(cell)), typing_style(paragraph));
    if runs.is_empty() {
        return vec![xml::append(paragraph, &run(xml::prefix(paragraph), style, text))];
    }
    replaced(&runs, style, text)
}

/// Ticks the boxes that `text` has ticked, and leaves the words beside them as they are.
fn ticked(cell: Node<'_, '_>, text: &str) -> Vec<Edit> {
    let boxes = xml::all(cell, "t")
        .flat_map(|piece| xml::source(piece).match_indices(BOXES).map(move |it| (piece, it)));
    let mut edits = Vec::new();
    for ((piece, (at, old)), new) in boxes.zip(text.matches(BOXES)).filter(|((_, (_, old)), new)| old != new)
    {
        let start = piece.range().start + at;
        edits.push((start..start + old.len(), new.to_owned()));
        let control = piece.ancestors().find(|it| xml::is(*it, "sdt"));
        let state = control.and_then(|it| xml::all(it, "checked").next()?.attributes().next());
        edits.extend(state.map(|state| (state.range_value(), u8::from(new == "☒").to_string())));
    }
    edits
}

fn continued(paragraph: Node<'_, '_>, text: &str) -> Vec<Edit> {
    let prompts: Vec<_> = text_runs(paragraph).filter(|run| prompt_mark(*run).is_some()).collect();
    if !prompts.is_empty() {
        return replaced(&prompts, "", text);
    }
    let (mut edits, pieces) = (Vec::new(), Vec::from_iter(xml::all(paragraph, "t")));
    for piece in pieces.into_iter().rev().filter_map(|piece| piece.first_child()) {
        let kept = without_rule(xml::source(piece));
        edits.push((piece.range(), kept.to_owned()));
        if !kept.is_empty() {
            break;
        }
    }
    edits.push(xml::append(paragraph, &run(xml::prefix(paragraph), "", &format!(" {text}"))));
    edits
}

/// Fills the content control that waits there, or adds a plain paragraph.
fn below(paragraph: Node<'_, '_>, text: &str) -> Vec<Edit> {
    let next = Vec::from_iter(paragraph.next_sibling_element().into_iter().flat_map(text_runs));
    if !next.is_empty() && next.iter().all(|run| prompt_mark(*run).is_some()) {
        return replaced(&next, "", text);
    }
    let w = xml::prefix(paragraph);
    vec![xml::after(paragraph, format!("<{w}p>{}</{w}p>", run(w, "", &format!("Answer: {text}"))))]
}
