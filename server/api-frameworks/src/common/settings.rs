//! Classes whose fields are filled from the configuration.

use api_flow::{Atom, FieldRead, Machine, Value, is_exact};
use api_model::Scalar;
use api_source::summary::Type;

/// The values of a text field that is read from `key`, with what the code gives it as its default.
pub(crate) fn configured(machine: &mut Machine<'_>, key: &str, read: &FieldRead<'_>) -> Option<Value> {
    let is_text = |machine: &mut Machine<'_>, written: &Type| {
        let ty = machine.resolve(written, machine.scope_inside(read.owner, None));
        machine.scalar_of(machine.innermost(ty)) == Some(Scalar::Text) || written.name.ends_with("Url")
    };
    if !read.field.ty.as_ref().is_none_or(|written| is_text(machine, written)) {
        return None;
    }
    let texts =
        |exact: bool| read.value.only(|atom| matches!(atom, Atom::Text(text) if is_exact(&text) == exact));
    Some(machine.setting(key, &texts(true)).with(&texts(false)))
}
