//! Switches that are written as `True` or `False`, which the evaluator's values do not tell apart.

use api_flow::Machine;
use api_source::{program::FileId, summary::Expr};

/// What a file gives an option of this name: as a keyword, by assignment, or as the argument of a setter.
pub(crate) fn written(machine: &Machine<'_>, file: FileId, name: &str) -> Option<bool> {
    let mut found = None;
    for body in machine.program.code(file).functions.iter().filter_map(|function| function.body.as_ref()) {
        body.walk(&mut |expression| {
            let given = match expression {
                Expr::Call(call) if call.name() == name => call.first_or(&[]),
                Expr::Call(call) => call.named(name),
                Expr::Assign(assign) if assign.target.last_name().is_some_and(|target| target == name) => {
                    Some(&assign.value)
                }
                _ => None,
            };
            if let Some(&Expr::Boolean(flag)) = given {
                found = Some(flag);
            }
        });
    }
    found
}
