//! Tables of actions.

use precedent_base::Date;

use super::Reader;
use crate::notes::{Form, Passage, Remark, Voice};

impl Reader {
    /// A row of a table of actions becomes one line: "task | owner: Dana | due Friday".
    pub(super) fn row(&mut self, line: &str, offset: usize) {
        let starts = line.match_indices('|').map(|(at, _)| at + 1);
        let cells: Vec<_> = starts
            .map(|at| Passage::of(line[at..].split('|').next().unwrap_or_default(), offset + at))
            .collect();
        let column = |names: &str| {
            let has_name = |cell: &Passage| {
                cell.text.len() < 30
                    && cell
                        .text
                        .to_lowercase()
                        .split([' ', '('])
                        .any(|word| names.split(' ').any(|it| it == word))
            };
            cells.iter().position(has_name)
        };
        self.is_open = false;
        let Some([task, owner, due, status]) = self.columns else {
            let task = column("action actions task what")
                .or(column("item description").filter(|_| self.actions.is_some()));
            let (owner, due) =
                (column("owner who assignee responsible assigned"), column("due when deadline by date"));
            self.columns = task.and(owner.or(due)).map(|_| [task, owner, due, column("status state")]);
            return;
        };
        let cell =
            |index: Option<usize>| cells.get(index?).filter(|cell| cell.text.contains(char::is_alphanumeric));
        let Some(mut passage) = cell(task).cloned() else { return };
        for (glue, cell) in [
            (" | owner: ", cell(owner)),
            (" | due ", cell(due).filter(|it| precedent_base::dates::parse(&it.text, Date::ZERO).is_some())),
        ] {
            cell.into_iter().for_each(|cell| passage.append(glue, cell));
        }
        let form = match cell(status).map(|status| status.text.trim().to_lowercase()).as_deref() {
            Some("done" | "complete" | "completed") => Form::Ticked,
            Some("cancelled" | "canceled" | "dropped") => Form::Struck,
            _ => Form::Action,
        };
        self.notes.remarks.push(Remark { voice: Voice::Anonymous(String::new()), passage, form, date: None });
    }
}
