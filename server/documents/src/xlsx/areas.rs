//! References such as `C5`, `$A$1:$A$3` and `C:C`.

use std::ops::{Range, RangeInclusive};

use super::Budget;
use crate::{Cell, Error, Table, column_number};

/// Merges and dropdowns often run to the edge of the sheet, and no form has its answers that far out.
const LAST_MARKED_COLUMN: usize = 63;

pub(super) struct Area {
    pub(super) columns: RangeInclusive<usize>,
    lines: RangeInclusive<u32>,
}

impl Area {
    pub(super) fn parse(reference: &str) -> Option<Self> {
        let corner = |text: &str| {
            let text = text.replace('$', "");
            let (letters, digits) =
                text.split_at(text.find(|it: char| it.is_ascii_digit()).unwrap_or(text.len()));
            Some((column_number(letters)?, digits.parse().ok()))
        };
        let (first, last) = reference.split_once(':').unwrap_or((reference, reference));
        let ((left, top), (right, bottom)) = (corner(first)?, corner(last)?);
        Some(Self { columns: left..=right, lines: top.unwrap_or(1)..=bottom.unwrap_or(u32::MAX) })
    }

    pub(super) fn rows_of(&self, table: &Table) -> Range<usize> {
        let start = table.rows.partition_point(|row| row.line < *self.lines.start());
        start..table.rows.partition_point(|row| row.line <= *self.lines.end()).max(start)
    }

    /// `change` is also told whether the cell is the area's first.
    pub(super) fn visit(
        &self,
        table: &mut Table,
        budget: &mut Budget,
        mut change: impl FnMut(&mut Cell, bool),
    ) -> Result<(), Error> {
        let (rows, left) = (self.rows_of(table), *self.columns.start());
        for row in &mut table.rows[rows] {
            for column in left..=LAST_MARKED_COLUMN.min(*self.columns.end()) {
                budget.spend(1 + column.saturating_sub(row.cells.len()))?;
                let is_first = column == left && row.line == *self.lines.start();
                change(row.cell_mut(column), is_first);
            }
        }
        Ok(())
    }
}
