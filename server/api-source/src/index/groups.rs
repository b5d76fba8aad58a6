//! The words that a file writes together: the keys of what it may send, and the values that it lists.

use api_model::{Mark, Name, mentions::Grouping};
use indexmap::IndexMap;

use super::{is_key_like, is_value_like, outline::is_naming, words::is_enum};
use crate::summary::{Class, Code, Expr, Item, Key};

/// More than this are data, such as a page's translations.
const MAX_WORDS: usize = 80;
/// Their first argument is a key of their receiver.
const ADDING: &[&str] = &[
    "append",
    "set",
    "put",
    "add",
    "setdefault",
    "queryParam",
    "addQueryParameter",
    "header",
    "setRequestHeader",
];

pub struct Group {
    pub role: Grouping,
    pub words: Vec<(Name, Mark)>,
}

pub fn groups_of(code: &Code) -> Vec<Group> {
    let mut groups = Vec::new();
    for body in code.functions.iter().filter_map(|function| function.body.as_ref()) {
        // By what the object that is given them is called.
        let (mut given, mut optional) = (IndexMap::<Name, Vec<(Name, Mark)>>::new(), Vec::new());
        body.walk(&mut |expression| {
            given_keys(expression, &mut |object, key| given.entry(object).or_default().push(key));
            match expression {
                Expr::Object(entries, _) => groups.push(keys_of(entries)),
                Expr::Call(call) if call.name() == "dict" => groups.push(keys_of(&call.arguments)),
                _ => add_optional_keys(expression, &mut optional),
            }
        });
        groups.extend(given.into_values().map(|words| Group { role: Grouping::Keys, words }));
        groups.push(Group { role: Grouping::OptionalKeys, words: optional });
        add_tables(body, &mut groups);
    }
    groups.extend(
        code.classes
            .iter()
            .map(|class| Group { role: Grouping::Constants, words: constants_of(code, class) }),
    );
    groups.retain(|group| {
        (1 + usize::from(matches!(group.role, Grouping::Strings | Grouping::Constants))..=MAX_WORDS)
            .contains(&group.words.len())
    });
    groups
}

/// The keys that one statement adds to something that exists, each with what that is called.
fn given_keys(expression: &Expr, found: &mut impl FnMut(Name, (Name, Mark))) {
    match expression {
        Expr::Call(call)
            if let Expr::Member(object, ..) = &call.callee
                && ADDING.contains(&call.name()) =>
        {
            if let [Item { value: Expr::Text(key, mark), .. }, _, ..] = &*call.arguments {
                found(object.last_name().unwrap_or_default(), (*key, *mark));
            }
        }
        Expr::Assign(assign) => match &assign.target {
            Expr::Member(object, key, mark) if let Some(name) = object.last_name() => {
                found(name, (*key, *mark))
            }
            Expr::Index(parts, mark) if let Some(key) = parts[1].text() => {
                found(parts[0].last_name().unwrap_or_default(), (key, *mark))
            }
            _ => {}
        },
        Expr::Tuple(pair, _) if let [Item { value: Expr::Text(key, mark), .. }, _] = &**pair => {
            found(Name::default(), (*key, *mark))
        }
        Expr::Text(text, mark) if text.contains('=') && !text.contains(' ') => {
            let keys = text.split(['?', '&']).filter_map(|pair| Some(pair.split_once('=')?.0));
            keys.filter(|key| is_key_like(key)).for_each(|key| found("?".into(), (key.into(), *mark)));
        }
        _ => {}
    }
}

/// A short `if` with no `else` that adds a key, or a choice of which only one side has it.
fn add_optional_keys(expression: &Expr, keys: &mut Vec<(Name, Mark)>) {
    match expression {
        Expr::Effects(arms)
            if let [Expr::Maybe(test), Expr::Maybe(arm)] = &**arms
                && matches!(**test, Expr::Compare(..)) =>
        {
            let mut added = Vec::new();
            arm.walk(&mut |statement| given_keys(statement, &mut |_, key| added.push(key)));
            keys.extend(added.iter().filter(|_| added.len() <= 2));
        }
        Expr::Then(steps) if let [Expr::Compare(..), Expr::Either(sides)] = &**steps => {
            let of_side = |side: &Expr| {
                if let Expr::Object(entries, _) = side { keys_of(entries).words } else { Vec::new() }
            };
            let all = Vec::from_iter(sides.iter().flat_map(of_side));
            keys.extend(
                all.iter().filter(|(key, _)| all.iter().filter(|(other, _)| other == key).count() == 1),
            );
        }
        _ => {}
    }
}

fn keys_of(entries: &[Item]) -> Group {
    let key = |entry: &Item| if let Key::Name(name, mark) = entry.key { Some((name, mark)) } else { None };
    Group { role: Grouping::Keys, words: entries.iter().filter_map(key).collect() }
}

/// A list's strings with those of its rows, and an object's own.
fn add_tables(expression: &Expr, groups: &mut Vec<Group>) {
    expression.walk(&mut |table| {
        let cells = match table {
            Expr::List(rows, _) | Expr::Tuple(rows, _) => {
                rows.iter().flat_map(|row| [vec![&row.value], if row.value.as_call().is_some() { Vec::new() } else { row.value.children() }].concat()).collect()
            }
            Expr::Object(..) => table.children(),
            _ => return,
        };
        let is_named = matches!(table, Expr::Object(entries, _) if entries.iter().all(|it| matches!(it.key, Key::Name(key, _) if key.starts_with(char::is_uppercase))));
        let role = if is_named { Grouping::Constants } else { Grouping::Strings };
        groups.push(Group { role, words: cells.into_iter().filter_map(value_in).collect() });
    });
}

pub(super) fn value_in(expression: &Expr) -> Option<(Name, Mark)> {
    match expression {
        Expr::Text(text, mark) => is_value_like(text).then_some((*text, *mark)),
        _ => None,
    }
}

/// The strings that a class's fields start with, and the names of an enum's constants where those are sent.
pub(super) fn constants_of(code: &Code, class: &Class) -> Vec<(Name, Mark)> {
    let mut words = Vec::new();
    for field in &class.fields {
        let initial = field.initial.and_then(|index| code.functions[index as usize].only_result());
        let value = initial.and_then(|initial| value_in(initial.each().first()?));
        words.extend(value);
        if (class.modifiers.has("enum") || (is_enum(class) && value.is_none())) && field.ty.is_none() {
            let given = field
                .modifiers
                .annotations
                .iter()
                .filter(|it| is_naming(it.name()))
                .find_map(|it| value_in(it.first_or(&["value"])?));
            words.push(given.unwrap_or((field.name, field.mark)));
        }
    }
    words
}
