//! Word documents: paragraphs, tables and content controls.

mod patch;

use std::collections::BTreeMap;

use roxmltree::Node;

pub(crate) use self::patch::write;
use crate::{
    Block, Cell, Error, Role, Row, Table, Text, lines::squeezed, markdown::INFORMAL_HEADING,
    model::MOST_COLUMNS, package::Package, xml,
};

const LONGEST_INFORMAL_HEADING: usize = 80;

#[derive(Default)]
struct Reader {
    /// Names by id. Ids are translated, and names are not.
    styles: BTreeMap<String, String>,
    blocks: Vec<Block>,
    line: u32,
}

pub(crate) fn read(bytes: &[u8]) -> Result<Vec<Block>, Error> {
    let mut package = Package::open(bytes)?;
    let main = package.main_part()?;
    let (text, relations, mut reader) = (package.text(&main)?, package.relations(&main)?, Reader::default());
    if let Some(styles) = package.related(&relations, "styles")? {
        let named = |it| Some((xml::attribute(it, "styleId")?.to_owned(), value(it, "name")?.to_lowercase()));
        let styles = xml::parse(&styles)?;
        reader.styles = xml::all(styles.root(), "style").filter_map(named).collect();
    }
    let tree = xml::parse(&text)?;
    reader.body(xml::child(tree.root_element(), "body").ok_or_else(|| Error::damaged("it holds no text"))?);
    Ok(reader.blocks)
}

impl Reader {
    fn body(&mut self, container: Node<'_, '_>) {
        for node in content(container) {
            match node.tag_name().name() {
                "p" => self.paragraph(node),
                "tbl" => self.table(node),
                _ => {}
            }
        }
    }

    fn paragraph(&mut self, node: Node<'_, '_>) {
        self.line += 1;
        let text = squeezed(&text_of(node));
        if !text.is_empty() {
            let role = self.role(node, &text);
            self.blocks.push(Block::Text(Text { role, text, line: self.line, span: node.range() }));
        }
    }

    fn role(&self, paragraph: Node<'_, '_>, text: &str) -> Role {
        let properties = xml::child(paragraph, "pPr").unwrap_or(paragraph);
        let id = value(properties, "pStyle").unwrap_or_default();
        let style = self.styles.get(id).cloned().unwrap_or_else(|| id.to_lowercase());
        let level = style.strip_prefix("heading").and_then(|level| level.trim().parse::<u8>().ok());
        let is_bold =
            |run| xml::all(run, "b").any(|it| !matches!(xml::attribute(it, "val"), Some("0" | "false")));
        let is_informal = text.len() < LONGEST_INFORMAL_HEADING && !text.contains(':');
        match (level, xml::child(properties, "numPr")) {
            _ if style == "title" => Role::Heading(1),
            (Some(level), _) => Role::Heading(level.saturating_add(1)),
            (None, Some(list)) => Role::Item(value(list, "ilvl").and_then(|it| it.parse().ok()).unwrap_or(0)),
            _ if style.starts_with("list") => Role::Item(0),
            _ if is_informal && text_runs(paragraph).all(is_bold) => Role::Heading(INFORMAL_HEADING),
            _ => Role::Paragraph,
        }
    }

    fn table(&mut self, node: Node<'_, '_>) {
        let (mut table, mut nested) = (Table::default(), Vec::new());
        for row_node in content(node).into_iter().filter(|it| xml::is(*it, "tr")) {
            self.line += 1;
            let mut row = Row { line: self.line, cells: Vec::new(), span: row_node.range() };
            let covered = Cell { is_covered: true, ..Cell::default() };
            row.cells.resize(width(row_node, "trPr", "gridBefore").unwrap_or(0), covered.clone());
            for node in content(row_node).into_iter().filter(|it| xml::is(*it, "tc")) {
                let next = row.cells.len() + width(node, "tcPr", "gridSpan").unwrap_or(1).max(1);
                row.cells.push(cell(node));
                row.cells.resize(next.min(MOST_COLUMNS), covered.clone());
                nested.extend(xml::children(node, "tbl"));
            }
            table.rows.push(row);
        }
        self.blocks.push(Block::Table(table));
        nested.into_iter().for_each(|table| self.table(table));
    }
}

fn cell(node: Node<'_, '_>) -> Cell {
    let paragraphs = content(node).into_iter().filter(|it| xml::is(*it, "p")).map(text_of);
    let merge = xml::child(node, "tcPr").and_then(|it| xml::child(it, "vMerge"));
    // Word's own first entry, "Choose an item.", has no text to display.
    let entries = xml::all(controlled(node), "listItem").filter_map(|it| xml::attribute(it, "displayText"));
    let choices: Vec<_> = entries.map(str::to_owned).collect();
    Cell {
        text: paragraphs.collect::<Vec<_>>().join("\n").trim().to_owned(),
        is_covered: merge.is_some_and(|it| xml::attribute(it, "val") != Some("restart"))
            || xml::child(node, "tbl").is_some(),
        choices: (!choices.is_empty()).then(|| choices.into()),
        span: node.range(),
        ..Cell::default()
    }
}

/// The content control that holds this node and nothing else, or the node.
fn controlled<'a, 'i>(node: Node<'a, 'i>) -> Node<'a, 'i> {
    let content = node.parent().filter(|it| xml::is(*it, "sdtContent"));
    let alone = content.filter(|it| it.children().filter(Node::is_element).count() == 1);
    alone.and_then(|it| it.parent()).unwrap_or(node)
}

/// The children, with those of content controls in their place.
fn content<'a, 'i>(node: Node<'a, 'i>) -> Vec<Node<'a, 'i>> {
    let is_wrapper = |it| ["sdt", "sdtContent", "customXml"].iter().any(|name| xml::is(it, name));
    node.children().flat_map(|child| if is_wrapper(child) { content(child) } else { vec![child] }).collect()
}

fn value<'a>(node: Node<'a, '_>, property: &'static str) -> Option<&'a str> {
    xml::attribute(xml::child(node, property)?, "val")
}

fn width(node: Node<'_, '_>, properties: &'static str, name: &'static str) -> Option<usize> {
    Some(value(xml::child(node, properties)?, name)?.parse::<usize>().ok()?.min(MOST_COLUMNS))
}

fn text_runs<'a, 'i>(node: Node<'a, 'i>) -> impl Iterator<Item = Node<'a, 'i>> {
    xml::all(node, "r").filter(|run| xml::child(*run, "t").is_some())
}

/// The mark of a content control that still shows its prompt, such as "Click or tap here to enter text."
fn prompt_mark<'a, 'i>(run: Node<'a, 'i>) -> Option<Node<'a, 'i>> {
    let control = run.ancestors().find(|it| xml::is(*it, "sdt"))?;
    xml::child(xml::child(control, "sdtPr")?, "showingPlcHdr")
}

fn text_of(paragraph: Node<'_, '_>) -> String {
    // A text box is stored twice, and text that was moved is stored at both ends.
    let is_copy =
        |run: Node<'_, '_>| run.ancestors().any(|it| xml::is(it, "Fallback") || xml::is(it, "moveFrom"));
    let runs = xml::all(paragraph, "r").filter(|run| prompt_mark(*run).is_none() && !is_copy(*run));
    let pieces = runs.flat_map(|run| run.children()).map(|piece| match piece.tag_name().name() {
        "t" => piece.text().unwrap_or_default(),
        "tab" => " ",
        "br" | "cr" => "\n",
        "noBreakHyphen" => "-",
        _ => "",
    });
    pieces.collect()
}
