//! What the methods of strings do. A URL builder is followed as the string that it builds.

use api_flow::{Arguments, Atom, Machine, Value, text_atom};

use super::methods::is_text;

fn with_arguments(text: &Value, arguments: &Arguments) -> Option<Vec<Value>> {
    is_text(text).then(|| [std::slice::from_ref(text), &arguments.positional].concat())
}

pub(crate) fn format(machine: &mut Machine<'_>, receiver: &Value, arguments: &Arguments) -> Option<Value> {
    is_text(receiver).then(|| machine.format(receiver, arguments))
}

pub(crate) fn concatenate(
    machine: &mut Machine<'_>,
    receiver: &Value,
    arguments: &Arguments,
) -> Option<Value> {
    Some(machine.concatenate(&with_arguments(receiver, arguments)?))
}

pub(crate) fn add_path(machine: &mut Machine<'_>, receiver: &Value, arguments: &Arguments) -> Option<Value> {
    Some(machine.join_paths(&with_arguments(receiver, arguments)?))
}

pub(crate) fn set_host(machine: &mut Machine<'_>, receiver: &Value, arguments: &Arguments) -> Option<Value> {
    is_text(receiver).then(|| machine.concatenate(&[Value::text("http://"), arguments.at(0)]))
}

pub(crate) fn add_parameter(
    machine: &mut Machine<'_>,
    receiver: &Value,
    arguments: &Arguments,
) -> Option<Value> {
    is_text(receiver).then(|| {
        machine.concatenate(&[receiver.clone(), Value::text("?"), arguments.at(0), Value::text("=")])
    })
}

pub(crate) fn add_query(machine: &mut Machine<'_>, receiver: &Value, _: &Arguments) -> Option<Value> {
    is_text(receiver).then(|| machine.concatenate(&[receiver.clone(), Value::text("?"), Value::computed()]))
}

/// `separator.join(items)`, or `items.join(separator)`.
pub(crate) fn join(machine: &mut Machine<'_>, receiver: &Value, arguments: &Arguments) -> Option<Value> {
    let (separator, items) = if is_text(receiver) {
        (receiver.clone(), arguments.at(0))
    } else {
        (arguments.at(0), receiver.clone())
    };
    let items = machine.positions(&items);
    if !items.iter().any(|item| item.any(Atom::is_text)) {
        return Some(Value::computed());
    }
    let separated = Vec::from_iter(items.into_iter().flat_map(|item| [separator.clone(), item]).skip(1));
    Some(machine.concatenate(&separated))
}

pub(crate) fn replace(machine: &mut Machine<'_>, receiver: &Value, arguments: &Arguments) -> Option<Value> {
    let old = arguments.at(0).texts().next().filter(|old| old.len() > 1 && is_text(receiver))?;
    let new = machine.spellings(&arguments.at(1))[0];
    Some(receiver.texts().map(|text| text_atom(&text.replace(old.as_str(), &new))).collect())
}
