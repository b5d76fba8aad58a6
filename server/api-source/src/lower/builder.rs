//! The summary under construction, shared by the lowering of code and of templates.

use api_model::{Mark, NameSet};
use precedent_base::Span;

use crate::summary::{ClassIndex, Code, Expr, Function, FunctionIndex, Gathers, Modifiers, Parameter};

#[derive(Default)]
pub(super) struct Builder {
    pub(super) code: Code,
    pub(super) marks: Vec<Span>,
    pub(super) function: FunctionIndex,
    pub(super) class: Option<ClassIndex>,
    /// The current function's locals, and the names that it says belong to an outer scope.
    pub(super) declared: NameSet,
    /// The first place that parses but cannot be trusted, and why.
    pub(super) trouble: Option<(Span, &'static str)>,
}

/// What [`Builder::leave`] restores.
pub(super) struct Entered {
    function: FunctionIndex,
    declared: NameSet,
}

impl Builder {
    pub(super) fn mark(&mut self, span: impl Into<Span>) -> Mark {
        self.marks.push(span.into());
        self.marks.len() as Mark - 1
    }

    pub(super) fn current(&mut self) -> &mut Function {
        &mut self.code.functions[self.function as usize]
    }

    pub(super) fn enter(&mut self, function: Function) -> Entered {
        self.current().encloses = true;
        self.code.functions.push(Function { class: self.class, ..function });
        let index = self.code.functions.len() as FunctionIndex - 1;
        let function = std::mem::replace(&mut self.function, index);
        Entered { function, declared: std::mem::take(&mut self.declared) }
    }

    pub(super) fn leave(&mut self, entered: Entered, body: Option<Expr>) -> FunctionIndex {
        self.current().body = body;
        self.declared = entered.declared;
        std::mem::replace(&mut self.function, entered.function)
    }

    pub(super) fn set_parameters(&mut self, targets: Vec<Expr>) {
        targets.iter().for_each(|target| self.declare(target));
        let parameter = |target| Parameter {
            target,
            gathers: Gathers::One,
            modifiers: Modifiers::default(),
            ty: None,
            default: None,
        };
        self.current().parameters = targets.into_iter().map(parameter).collect();
    }

    /// Makes the names in a pattern local to the current function.
    pub(super) fn declare(&mut self, target: &Expr) {
        match target {
            Expr::Name(name, _) if self.declared.insert(*name) => self.current().locals.push(*name),
            Expr::Object(items, _) | Expr::List(items, _) | Expr::Tuple(items, _) => {
                items.iter().for_each(|item| self.declare(&item.value));
            }
            Expr::Either(pattern_and_default) => {
                pattern_and_default.iter().take(1).for_each(|p| self.declare(p))
            }
            _ => {}
        }
    }
}

/// Drops what can have no effect, so that typing a sum or a constant changes no summary.
pub(super) fn effects(mut statements: Vec<Expr>) -> Expr {
    statements.retain(|statement| !statement.is_inert());
    if statements.is_empty() { Expr::Unknown } else { Expr::Effects(statements.into()) }
}
