//! Questions in tables: a sheet, a CSV file, or a table in a document.

use std::collections::BTreeMap;

use precedent_base::dates::Printed;
use precedent_base::text::excerpt;
use precedent_documents::{Block, Document, Format, Role, Row, Slot, Table};

use super::{Form, FormError, Given, Layout, Question, Target, headers::Columns, tables, wording};
use crate::english::pattern;

const LONGEST_LABEL: usize = 60;
const MOST_FORMULAS_A_QUESTION: usize = 10;

struct Grid<'a> {
    table: &'a Table,
    block: usize,
    format: Format,
    section: String,
    /// Whether each column that has been asked about holds ids.
    numbered: BTreeMap<usize, bool>,
    form: Form,
}

pub(super) fn read(document: &Document, layout: &Layout) -> Result<Form, FormError> {
    let is_chosen = |table: &Table| match &layout.sheets[..] {
        [] => !table.is_hidden,
        names => names.iter().any(|name| name.eq_ignore_ascii_case(&table.name)),
    };
    let (mut form, mut unknown_column, mut is_any_read) = (Form::default(), None, false);
    let mut set_aside = Vec::new();
    for (block, table) in tables(document).filter(|(_, table)| is_chosen(table)) {
        let heading = document.blocks[..block].iter().rev().find_map(|block| match block {
            Block::Text(text) if matches!(text.role, Role::Heading(_)) => Some(text.text.clone()),
            _ => None,
        });
        let section = heading.unwrap_or_else(|| table.name.clone());
        let mut grid = Grid {
            table,
            block,
            format: document.format,
            section,
            numbered: BTreeMap::new(),
            form: Form::default(),
        };
        match grid.read(layout) {
            Ok(()) => is_any_read = true,
            Err(error) => unknown_column = Some(error),
        }
        let is_asked = |question: &Question| !question.choices.is_empty();
        if layout.sheets.is_empty()
            && is_instructions(&table.name)
            && !grid.form.questions.iter().any(is_asked)
        {
            set_aside.push((table.name.clone(), grid.form.questions));
            continue;
        }
        // A sheet whose answers are nearly all formulas is a report on the others.
        if !layout.sheets.is_empty()
            || grid.form.calculated <= MOST_FORMULAS_A_QUESTION * grid.form.questions.len()
        {
            form.questions.extend(grid.form.questions);
            form.calculated += grid.form.calculated;
        }
    }
    set_aside.retain(|(_, questions)| !questions.is_empty());
    if form.questions.is_empty() {
        form.questions.extend(set_aside.into_iter().flat_map(|(_, questions)| questions));
    } else {
        form.instructions.extend(set_aside.into_iter().map(|(name, _)| name));
    }
    unknown_column.filter(|_| !is_any_read).map_or(Ok(form), Err)
}

fn is_instructions(sheet: &str) -> bool {
    let name = pattern!(
        r"(?i)\b(?:instructions?|intro(?:duction)?|guidance|guide|read ?me|how to|help|faqs?|glossary|definitions|legend",
        r"|change ?log|(?:revision|version) history)\W*$|^how to\b",
    );
    name.is_match(sheet)
}

impl Grid<'_> {
    fn read(&mut self, layout: &Layout) -> Result<(), FormError> {
        let table = self.table;
        let start = layout.header_row.map_or(0, |line| table.rows.partition_point(|row| row.line < line));
        let header =
            (start..table.rows.len()).find_map(|index| Some((index, Columns::headed(table, index)?.0)));
        let is_told = layout.question_column.is_some() || layout.header_row.is_some();
        let header_is_guessed = header.is_none() && !is_told;
        let (first_header, columns) = match header {
            Some(found) => found,
            None => match Columns::guessed(table).filter(|columns| is_told || self.is_form(columns)) {
                Some(columns) => (0, columns),
                None => return Ok(()),
            },
        };
        let (mut columns, mut index) = (columns.overridden(table, layout)?, start);
        while let Some(row) = table.rows.get(index) {
            if let Some((headed, height)) = Columns::headed(table, index) {
                columns = headed.overridden(table, layout)?;
                if !columns.title.is_empty() {
                    self.section.clone_from(&columns.title);
                }
                index += height;
                continue;
            }
            // Above the header, only a numbered row or a plain question is not part of the title.
            let is_numbered = columns.id.is_some_and(|id| wording::is_id(row.text(id)));
            let is_in_body =
                index >= first_header || is_numbered || row.text(columns.question).ends_with('?');
            if is_in_body && layout.header_row != Some(row.line) && !names_columns(row, layout) {
                self.row(index, &columns);
                if header_is_guessed {
                    self.further_pairs(index, &columns);
                }
            }
            index += 1;
        }
        Ok(())
    }

    /// "Phone | _ | Email | _" has a second label on its row.
    fn further_pairs(&mut self, index: usize, first: &Columns) {
        let row = &self.table.rows[index];
        let is_blank =
            |at: usize| row.cells.get(at).is_some_and(|it| !it.is_covered && wording::is_blank(&it.text));
        let is_label = |at: &usize| {
            let label = row.cells.get(*at).filter(|it| !it.is_formula && !wording::is_blank(&it.text));
            label.is_some_and(|it| it.text.len() < LONGEST_LABEL) && is_blank(at - 1) && is_blank(at + 1)
        };
        for question in (first.answer + 1..).step_by(2).take_while(is_label) {
            self.row(index, &Columns { question, answer: question + 1, ..Columns::default() });
        }
    }

    /// With no header, it takes questions to make a form, or labels with empty cells beside them.
    fn is_form(&self, columns: &Columns) -> bool {
        let rows: Vec<_> =
            self.table.rows.iter().filter(|row| !row.text(columns.question).is_empty()).collect();
        let share = |test: &dyn Fn(&Row) -> bool| {
            rows.iter().filter(|row| test(row)).count() * 100 / rows.len().max(1)
        };
        let has_blank = |row: &Row| {
            let cell = row.cells.get(columns.answer);
            columns.answer == columns.question + 1
                && cell.is_some_and(|it| !it.is_covered && wording::is_blank(&it.text))
        };
        let is_label =
            |row: &Row| self.format != Format::Xlsx || row.text(columns.question).len() < LONGEST_LABEL;
        // Questions with text beside them, such as guidance for whoever marks the form, are not being asked.
        let is_beside = |row: &Row| row.texts().all(|(at, _)| at <= columns.question || at >= columns.answer);
        share(&|row| wording::asks(row.text(columns.question)) && is_beside(row)) >= 34
            || ((rows.len() > 1 || self.format == Format::Docx)
                && share(&|row| has_blank(row) && is_label(row)) >= 67)
    }

    fn row(&mut self, index: usize, columns: &Columns) {
        let row = &self.table.rows[index];
        let (number, text) = wording::numbered(row.text(columns.question));
        let id = columns.id.map(|id| row.text(id)).filter(|id| !id.is_empty()).unwrap_or(number);
        let cell = row.cells.get(columns.answer);
        if let Some(section) = columns.section.map(|at| row.text(at)).filter(|it| !it.is_empty()) {
            self.section = excerpt(section, 200);
        }
        if !text.contains(char::is_alphabetic)
            || cell.is_some_and(|it| it.is_covered)
            || self.is_heading(index, columns, id)
        {
            let title = row.texts().map(|(_, text)| text).find(|text| !wording::is_id(text));
            if let Some(title) = title.filter(|title| title.len() < 100 && row.texts().count() <= 2) {
                title.clone_into(&mut self.section);
            }
            return;
        }
        if cell.is_some_and(|cell| cell.is_formula) {
            self.form.calculated += 1;
            return;
        }
        let slot = |column| Slot::Cell { block: self.block, row: index, column };
        let is_open = |column: &usize| match row.cells.get(*column) {
            Some(cell) => !cell.is_formula && !cell.is_covered,
            None => self.format != Format::Docx,
        };
        let written =
            |column: usize| Some(row.text(column)).filter(|it| !wording::is_blank(it)).unwrap_or_default();
        let mut question = Question {
            id: excerpt(id.trim_end_matches(['.', ')']), 40),
            text: wording::bare(text),
            section: self.section.clone(),
            choices: cell.and_then(|cell| cell.choices.as_deref()).unwrap_or_default().to_vec(),
            target: Some(columns.answer).filter(is_open).map(|column| Target::Text(slot(column))),
            detail: columns.detail.filter(is_open).map(slot),
            given: Given {
                answer: written(columns.answer).to_owned(),
                detail: columns.detail.filter(is_open).map(written).unwrap_or_default().to_owned(),
                date: columns.date.and_then(|at| Printed::first(row.text(at))).map(Printed::earliest),
                client: columns.client.map(written).unwrap_or_default().to_owned(),
                blocks: self.block..self.block + 1,
                is_unlabelled: false,
            },
            line: row.line,
            ..Question::default()
        };
        // A table of one column has each answer under its question.
        let below = self
            .table
            .rows
            .get(index + 1)
            .filter(|below| question.target.is_none() && below.texts().count() == 0);
        if below.is_some_and(|below| below.cells.get(columns.question).is_some_and(|cell| !cell.is_covered)) {
            question.target = Some(Target::Text(Slot::Cell {
                block: self.block,
                row: index + 1,
                column: columns.question,
            }));
        }
        question.choices.retain(|choice| !wording::is_blank(choice));
        let boxes = wording::box_labels(&question.given.answer);
        if !columns.ticks.is_empty() {
            let ticked = columns.ticks.iter().find(|(at, _)| !["", "☐"].contains(&written(*at)));
            question.given.answer = ticked.map(|(_, choice)| choice.clone()).unwrap_or_default();
            question.choices = columns.ticks.iter().map(|(_, choice)| choice.clone()).collect();
            question.target = Some(Target::Ticks(columns.ticks.iter().map(|(at, _)| slot(*at)).collect()));
        } else if !boxes.is_empty() {
            let text = std::mem::take(&mut question.given.answer);
            let ticked = text.matches(['☐', '☒']).position(|mark| mark == "☒");
            question.given.answer = ticked.map(|at| boxes[at].clone()).unwrap_or_default();
            (question.choices, question.target) = (boxes, Some(Target::Boxes(slot(columns.answer), text)));
        }
        let by_year = columns.years.iter().filter(|(at, _)| is_open(at)).map(|(at, year)| Question {
            text: format!("{} {year}", question.text),
            target: Some(Target::Text(slot(*at))),
            detail: None,
            given: Given { answer: written(*at).to_owned(), ..question.given.clone() },
            ..question.clone()
        });
        let by_year: Vec<_> = by_year.collect();
        self.form.questions.extend(if columns.years.is_empty() { vec![question] } else { by_year });
    }

    /// Whether a row that has text among the questions is a section's title or a footer.
    fn is_heading(&mut self, index: usize, columns: &Columns, id: &str) -> bool {
        let (rows, text) = (&self.table.rows, self.table.rows[index].text(columns.question));
        let has_dropdown = rows[index].cells.get(columns.answer).is_some_and(|cell| cell.choices.is_some());
        if text.contains('?') || wording::is_request(text) || !rows[index].text(columns.answer).is_empty() {
            return false;
        }
        let title = pattern!(
            r"(?i:^(?:section|part|annex\w*|appendix) \w{1,4}\b|^(?:©|copyright|end of|page [0-9]))|^[A-Z&]{4,}(?: [A-Z&]+)* [A-Z]{5,}$"
        );
        let next_id = columns.id.zip(rows.get(index + 1)).map_or("", |(column, next)| next.text(column));
        let has_children =
            next_id.strip_prefix(id.trim_end_matches(".0").trim_end_matches('.')).is_some_and(|rest| {
                rest.starts_with('.') && rest.len() > 1
                    || id.len() == 1 && !wording::is_id(id) && !rest.is_empty()
            });
        let is_lettered =
            id.len() == 1 && id.starts_with(char::is_uppercase) && next_id.contains(char::is_numeric);
        let is_unnumbered = id.is_empty() && columns.id.is_some_and(|at| self.is_numbered(at));
        (title.is_match(text) && (id.is_empty() || !wording::is_id(id)))
            || (!has_dropdown && (is_unnumbered || is_lettered || (!id.is_empty() && has_children)))
    }

    fn is_numbered(&mut self, column: usize) -> bool {
        let mut ids = self.table.rows.iter().filter(|row| wording::is_id(row.text(column)));
        *self.numbered.entry(column).or_insert_with(|| ids.nth(1).is_some())
    }
}

/// Whether this row holds the header by which the user named the questions' column.
fn names_columns(row: &Row, layout: &Layout) -> bool {
    layout
        .question_column
        .as_ref()
        .is_some_and(|name| row.texts().any(|(_, text)| text.eq_ignore_ascii_case(name)))
}
