//! What a file does with the values that it reads: takes them apart, compares them, or first asks whether they are there.

use api_model::{Mark, Name, mentions::Manner, surface::Form};

use super::{
    is_value_like,
    reads::{Id, Walker},
};
use crate::summary::Expr;

#[derive(Debug)]
pub struct Handling {
    /// The member that the value was read as, or else its variable.
    pub field: Name,
    pub read: Option<Mark>,
    pub mark: Mark,
    pub manner: Manner,
    /// What it is compared with is a constant's name, and flow may know its value.
    pub is_constant: bool,
}

impl Walker<'_> {
    /// Each manner counts once for a receiver.
    fn handle(&mut self, id: Id, manner: Manner, mark: Option<Mark>, is_constant: bool) {
        let receiver = &self.index.receivers[id];
        let variable = receiver.labels.last().filter(|_| matches!(manner, Manner::Compares(_)));
        let Some(field) = receiver.last_read.map(|(name, _)| name).or(variable.copied()) else { return };
        let read = receiver.last_read.map(|(_, mark)| mark);
        if let Some(mark) = mark.or(read)
            && self.handled.insert((id, manner, read.filter(|_| variable.is_some())))
        {
            self.index.handlings.push(Handling { field, read, mark, manner, is_constant });
        }
    }

    /// A test covers the rest of its function, since code so often returns early.
    pub(super) fn guard(&mut self, id: Id) {
        self.handle(id, Manner::Tests, None, false);
        if !self.guards.contains(&id) {
            self.guards.push(id);
        }
    }

    pub(super) fn open(&mut self, id: Id, expects: Option<Form>, mark: Option<Mark>) {
        let is_guarded = self.guards.contains(&id);
        self.index.guarded.extend(mark.filter(|_| is_guarded));
        self.handle(id, Manner::Opens { expects, is_guarded }, mark, false);
    }

    pub(super) fn pass(&mut self, id: Id) {
        if !self.guards.contains(&id) {
            self.handle(id, Manner::Passes, None, false);
        }
    }

    pub(super) fn compare(&mut self, [left, right]: &[Expr; 2], mark: Mark) {
        if *right == Expr::Null {
            return self.test(left);
        }
        let [one, other] = [left, right].map(|side| self.walk(side));
        self.compare_with(one.filter(|_| !left.is_constant()), right, mark);
        self.compare_with(other.filter(|_| !right.is_constant()), left, mark);
    }

    fn test(&mut self, tested: &Expr) {
        match tested {
            Expr::Either(parts) | Expr::Then(parts) => parts.iter().for_each(|part| self.test(part)),
            _ => self.walk(tested).into_iter().for_each(|id| self.guard(id)),
        }
    }

    pub(super) fn compare_with(&mut self, value: Option<Id>, other: &Expr, mark: Mark) {
        let Some(id) = value else { return };
        match other {
            Expr::Text(text, mark) if is_value_like(text) => {
                self.handle(id, Manner::Compares(*text), Some(*mark), false)
            }
            Expr::Integer(number) => {
                self.handle(id, Manner::Compares(number.to_string().into()), Some(mark), false)
            }
            Expr::List(..) | Expr::Tuple(..) => {
                other.each().into_iter().for_each(|one| self.compare_with(value, one, mark))
            }
            Expr::Either(options) => options.iter().for_each(|one| self.compare_with(value, one, mark)),
            constant if constant.is_constant() => {
                self.handle(id, Manner::Compares(constant.last_name().unwrap_or_default()), Some(mark), true);
            }
            _ => {}
        }
    }
}
