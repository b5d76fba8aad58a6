//! What names tell of a value's form: the methods that only one form has, and those that make one.

use api_model::{Scalar, surface::Form};

use crate::summary::{Expr, Key};

#[rustfmt::skip]
const OF_LISTS: &[&str] = &[
    "join", "map", "filter", "forEach", "some", "every", "find", "findIndex", "reduce", "flatMap", "push", "sort", "stream",
];
#[rustfmt::skip]
const OF_TEXTS: &[&str] = &[
    "split", "toLowerCase", "toUpperCase", "trim", "startsWith", "endsWith", "substring", "padStart", "padEnd", "replace",
    "replaceAll", "charAt", "localeCompare", "lower", "upper", "strip", "startswith", "endswith",
];
const OF_NUMBERS: &[&str] = &["toFixed", "toPrecision"];
/// Several forms have these.
#[rustfmt::skip]
const SHARED: &[&str] = &[
    "length", "includes", "indexOf", "slice", "concat", "at", "toString", "toLocaleString", "size", "isEmpty", "equals", "value",
];
#[rustfmt::skip]
const MAKING_TEXT: &[&str] = &[
    "str", "join", "joining", "isoformat", "format", "strftime", "toString", "dumps", "lower", "upper", "stringify", "hex",
];
const MAKING_LISTS: &[&str] = &["split", "list", "sorted", "toList", "asList", "splitlines"];
const MAKING_NUMBERS: &[&str] =
    &["int", "len", "float", "round", "timestamp", "total_seconds", "toEpochMilli"];

/// What a value must be to have this member or method.
pub(super) fn form_having(member: &str, is_called: bool) -> Option<Form> {
    let known = [(OF_LISTS, Form::LIST), (OF_TEXTS, Form::TEXT), (OF_NUMBERS, Form::NUMBER)];
    match is_called {
        _ if SHARED.contains(&member) => None,
        true => known.into_iter().find(|(names, _)| names.contains(&member)).map(|(_, form)| form),
        false => Some(Form::OBJECT),
    }
}

/// The form that an expression has whatever its variables hold.
pub(super) fn evident_form(expression: &Expr) -> Option<Form> {
    match expression {
        Expr::Text(..) => Some(Form::TEXT),
        Expr::Join(pieces, _) => pieces.iter().any(|piece| piece.text().is_some()).then_some(Form::TEXT),
        Expr::Integer(_) => Some(Form::NUMBER),
        Expr::Scalar(scalar) => Some(Form::of(*scalar).roughly()),
        Expr::Boolean(_) | Expr::Compare(..) => Some(Form::of(Scalar::Boolean)),
        Expr::List(..) => Some(Form::LIST),
        Expr::Object(entries, _) => {
            entries.iter().any(|entry| matches!(entry.key, Key::Name(..))).then_some(Form::OBJECT)
        }
        Expr::Then(steps) => evident_form(steps.last()?),
        Expr::Either(options) => options.iter().find_map(evident_form),
        Expr::Call(call) => {
            [(MAKING_TEXT, Form::TEXT), (MAKING_LISTS, Form::LIST), (MAKING_NUMBERS, Form::NUMBER)]
                .into_iter()
                .find(|(names, _)| names.contains(&call.name()))
                .map(|(_, form)| form)
        }
        _ => None,
    }
}
