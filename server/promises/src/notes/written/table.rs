//! Tables of actions.

use precedent_base::Date;

use super::Reader;
use crate::{
    Kind,
    notes::{Form, Passage, Remark, Voice, status},
};

impl Reader {
    /// A row of a table of actions becomes one line: "task | owner: Dana | due Friday".
    pub(super) fn row(&mut self, line: &str, offset: usize) {
        let starts = line.match_indices('|').map(|(at, _)| at + 1);
        let cells: Vec<_> = starts
            .map(|at| Passage::of_task(line[at..].split('|').next().unwrap_or_default(), offset + at))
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
        let Some([task, owner, due, state]) = self.columns else {
            let task = column("action actions task what")
                .or(column("item description").filter(|_| self.is_in_list()));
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
        let struck =
            line.split('|').nth(task.map_or(0, |at| at + 1)).is_some_and(|it| status::is_struck(it.trim()));
        let status = state.and_then(|at| cells.get(at)).and_then(|cell| status::meaning(&cell.text));
        self.notes.remarks.push(Remark {
            mark: status.or(struck.then_some(Kind::Done)),
            written: offset..offset + line.len(),
            ..Remark::new(Voice::Anonymous(String::new()), passage, Form::Action)
        });
    }
}
