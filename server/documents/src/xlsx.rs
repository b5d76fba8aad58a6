//! Workbooks. They are read from their XML, since patching needs each cell's place, and `calamine`
//! gives neither that nor dropdowns.

mod areas;
mod patch;
mod values;

use std::{collections::BTreeMap, sync::Arc};

use roxmltree::Node;

pub(crate) use self::patch::write;
use self::{areas::Area, values::Values};
use crate::{
    Block, Error, Row, Table,
    model::{MOST_CELLS, MOST_COLUMNS},
    package::Package,
    xml,
};

const MOST_CHOICES: usize = 1000;

/// A dropdown: its cells, and the formula that gives its entries.
struct List {
    sheet: usize,
    areas: Vec<Area>,
    formula: String,
}

/// How many more cells may be made or visited.
struct Budget(usize);

impl Budget {
    fn spend(&mut self, cells: usize) -> Result<(), Error> {
        self.0 = self.0.checked_sub(cells).ok_or_else(|| Error::PastLimit(format!("{MOST_CELLS} cells")))?;
        Ok(())
    }
}

pub(crate) fn read(bytes: &[u8]) -> Result<Vec<Block>, Error> {
    let mut package = Package::open(bytes)?;
    let main = package.main_part()?;
    let (text, relations) = (package.text(&main)?, package.relations(&main)?);
    let workbook = xml::parse(&text)?;
    let workbook = workbook.root_element();
    if !xml::is(workbook, "workbook") {
        return Err(Error::damaged("it holds no workbook"));
    }
    let values = Values::read(&mut package, &relations, workbook)?;
    let (mut tables, mut lists, mut budget) = (Vec::new(), Vec::new(), Budget(MOST_CELLS));
    for sheet in xml::all(workbook, "sheet") {
        let relation = relations.iter().find(|it| Some(&*it.id) == xml::attribute(sheet, "id"));
        let Some(relation) = relation.filter(|relation| relation.kind == "worksheet") else { continue };
        let text = package.text(&relation.part)?;
        let tree = xml::parse(&text)?;
        let mut table = Table {
            name: sheet.attribute("name").unwrap_or_default().to_owned(),
            is_hidden: sheet.attribute("state").is_some_and(|state| state != "visible"),
            rows: rows(tree.root_element(), &values, &mut budget)?,
            part: relation.part.clone(),
        };
        for merged in xml::all(tree.root(), "mergeCell").filter_map(|it| Area::parse(it.attribute("ref")?)) {
            merged.visit(&mut table, &mut budget, |cell, is_first| {
                if !is_first {
                    cell.is_covered = true;
                    cell.text.clear();
                }
            })?;
        }
        lists.extend(xml::all(tree.root(), "dataValidation").filter_map(|rule| list(tables.len(), rule)));
        tables.push(table);
    }
    let names = xml::all(workbook, "definedName");
    let names: BTreeMap<_, _> = names.filter_map(|it| it.attribute("name").zip(it.text())).collect();
    for List { sheet, areas, formula } in lists {
        let entries = choices(names.get(&*formula).unwrap_or(&&*formula), &tables, sheet);
        for area in areas.iter().filter(|_| !entries.is_empty()) {
            area.visit(&mut tables[sheet], &mut budget, |cell, _| cell.choices = Some(entries.clone()))?;
        }
    }
    Ok(tables.into_iter().map(Block::Table).collect())
}

/// Those that hold any text.
fn rows(sheet: Node<'_, '_>, values: &Values, budget: &mut Budget) -> Result<Vec<Row>, Error> {
    let (mut rows, mut line) = (Vec::new(), 0_u32);
    for node in xml::child(sheet, "sheetData").into_iter().flat_map(|data| xml::children(data, "row")) {
        line = node.attribute("r").and_then(|number| number.parse().ok()).unwrap_or(line.saturating_add(1));
        let mut row = Row { line, cells: Vec::new(), span: node.range() };
        for (column, cell) in cells(node).filter(|(column, _)| *column < MOST_COLUMNS) {
            let cell = values.cell(cell);
            // One shared string can stand in every cell.
            budget.spend(cell.text.len() / 64)?;
            *row.cell_mut(column) = cell;
        }
        if row.cells.iter().any(|cell| cell.is_formula || !cell.text.is_empty()) {
            budget.spend(row.cells.len())?;
            rows.push(row);
        }
    }
    rows.sort_by_key(|row| row.line);
    Ok(rows)
}

/// A row's cells with their columns. One that names no place follows the last.
fn cells<'a, 'i>(row: Node<'a, 'i>) -> impl Iterator<Item = (usize, Node<'a, 'i>)> {
    xml::children(row, "c").scan(0, |next, cell| {
        let column = cell.attribute("r").and_then(Area::parse).map_or(*next, |area| *area.columns.start());
        *next = column + 1;
        Some((column, cell))
    })
}

/// Excel writes a list that draws on another sheet as an extension, with elements in place of attributes.
fn list(sheet: usize, rule: Node<'_, '_>) -> Option<List> {
    rule.attribute("type").filter(|kind| *kind == "list")?;
    let places = rule.attribute("sqref").or_else(|| xml::child(rule, "sqref")?.text())?;
    let formula = xml::child(rule, "formula1")?;
    let formula = xml::child(formula, "f").unwrap_or(formula).text()?.trim().to_owned();
    Some(List { sheet, areas: places.split_whitespace().filter_map(Area::parse).collect(), formula })
}

fn choices(formula: &str, tables: &[Table], own: usize) -> Arc<[String]> {
    if let Some(literal) = formula.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        let entries = literal.split(',').map(|entry| entry.trim().replace("\"\"", "\""));
        return entries.filter(|entry| !entry.is_empty()).collect();
    }
    let (table, area) = match formula.rsplit_once('!') {
        Some((name, area)) => {
            let name = name.trim_matches('\'').replace("''", "'");
            (tables.iter().find(|table| table.name == name), area)
        }
        None => (tables.get(own), formula),
    };
    let Some((table, area)) = table.zip(Area::parse(area)) else { return Arc::default() };
    let texts = table.rows[area.rows_of(table)].iter().flat_map(Row::texts);
    let entries = texts.filter(|(column, _)| area.columns.contains(column));
    entries.take(MOST_CHOICES).map(|(_, text)| text.to_owned()).collect()
}
