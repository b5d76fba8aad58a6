//! Bean Validation: which groups a handler validates, and which members those refuse to go without.

use api_flow::{Machine, Scope, TypeId};
use api_source::summary::Expr;

use super::{
    Note, Notes, class_names, is_primitive,
    remarks::{self, GROUP, Remarks},
};

const DEFAULT: &str = "Default";

pub(crate) fn default_group() -> Remarks {
    vec![(GROUP, DEFAULT.into())]
}

/// Whether validation goes on into a value. `List<@Valid Line>` counts.
pub(crate) fn cascades(notes: &Notes<'_>) -> bool {
    notes.0.iter().any(|note| note.call.name() == "Valid")
}

/// The groups in which a handler's parameter is validated.
pub(crate) fn groups(
    machine: &mut Machine<'_>,
    parameter: &Notes<'_>,
    method: &Notes<'_>,
    scope: Scope,
) -> Remarks {
    let mut named = |note: Note<'_>| {
        let groups = remarks::of_classes(machine, GROUP, note.value().or(note.call.named("groups")), scope);
        if groups.is_empty() { default_group() } else { groups }
    };
    match parameter.find(&["Validated"]) {
        Some(note) => named(note),
        None if cascades(parameter) => {
            [default_group(), method.find(&["Validated"]).map(named).unwrap_or_default()].concat()
        }
        None => Vec::new(),
    }
}

/// Whether a constraint of these groups fails on what a member holds when it is not sent.
pub(crate) fn demands(
    machine: &Machine<'_>,
    notes: &Notes<'_>,
    groups: &Remarks,
    ty: TypeId,
    initial: Option<&Expr>,
) -> bool {
    let is_active = |note: &Note<'_>| match &class_names(note.call.named("groups"))[..] {
        [] => groups.contains(&(GROUP, DEFAULT.into())),
        own => own.iter().any(|&group| groups.contains(&(GROUP, group))),
    };
    let fails = |note: &Note<'_>| match (note.call.name(), initial.filter(|it| **it != Expr::Null)) {
        (name, None) if is_primitive(machine, ty) => {
            matches!(name, "Positive" | "Negative" | "AssertTrue")
                || (name == "Min" && matches!(note.value(), Some(Expr::Integer(1..))))
        }
        ("NotNull" | "NotBlank" | "NotEmpty", None) => true,
        ("NotBlank" | "NotEmpty", Some(Expr::Text(text, _))) => text.is_empty(),
        ("NotEmpty", Some(Expr::New(new))) => new.arguments.is_empty(),
        ("NotEmpty", Some(Expr::Call(call))) => call.arguments.is_empty(),
        _ => false,
    };
    notes.0.iter().any(|note| !note.is_in_type && fails(note) && is_active(note))
}
