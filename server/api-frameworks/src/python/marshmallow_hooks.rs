//! What a marshmallow schema's hooks do to its keys.

use api_flow::{Machine, Model};
use api_model::Name;
use api_source::{
    program::ClassRef,
    summary::{Expr, Key},
};

use super::shared::{
    spelling::to_camel,
    written::{Place, decorators, lineage},
};

/// Says whether the fields are still what is sent, and not inside an envelope.
pub(super) fn apply(machine: &mut Machine<'_>, class: ClassRef, model: &mut Model) -> bool {
    let (program, mut is_bare) = (machine.program, true);
    for (function, method) in lineage(program, class).into_iter().flat_map(|it| program.methods_of(it)) {
        let hook = Place { program, function };
        let is = |name| decorators(program, function).any(|it| it.name() == name);
        if method.name == "on_bind_field" && calls(machine, class, hook, &["camel"]) {
            for property in &mut model.properties {
                (property.sent_as, property.received_as) =
                    (camel(property.sent_as), camel(property.received_as));
            }
        } else if is("post_dump") {
            let is_respelt = calls(machine, class, hook, &["camel"]);
            model.properties.iter_mut().filter(|_| is_respelt).for_each(|it| it.sent_as = camel(it.sent_as));
            is_bare &= after_dump(hook, model);
        } else if is("pre_load") {
            let is_respelt = calls(machine, class, hook, &["underscore", "snake", "decamel"]);
            for property in model.properties.iter_mut().filter(|_| is_respelt) {
                property
                    .aliases
                    .extend(Some(camel(property.received_as)).filter(|it| *it != property.received_as));
            }
            // It may supply each key that it names.
            hook.walk(|it| {
                let named =
                    model.properties.iter_mut().filter(|held| it.expr.text() == Some(held.received_as));
                named.for_each(|property| property.is_required = false);
            });
        } else {
            model.is_open |= matches!(method.name.as_str(), "on_bind_field" | "dump" | "__init__");
        }
    }
    is_bare
}

fn camel(name: Name) -> Name {
    to_camel(&name).into()
}

/// Whether a hook, or a method of its class that it calls, calls something with one of these words in its name.
fn calls(machine: &mut Machine<'_>, class: ClassRef, hook: Place<'_>, words: &[&str]) -> bool {
    let called = |place: Place<'_>| {
        let mut names = Vec::new();
        place.walk(|it| names.extend(it.expr.as_call().map(|call| call.name())));
        names
    };
    let (ty, mut names) = (machine.type_of_class(class), called(hook));
    for name in names.clone() {
        let methods = machine.methods_named(ty, name.into(), None);
        names.extend(methods.into_iter().flat_map(|function| called(Place { function, ..hook })));
    }
    names.iter().any(|name| words.iter().any(|word| name.to_lowercase().contains(word)))
}

/// Takes out the keys that the hook always does. Says whether it leaves the data out of any envelope.
fn after_dump(hook: Place<'_>, model: &mut Model) -> bool {
    let method = hook.program.function(hook.function);
    let data = method.parameters.get(1).map(|parameter| parameter.name());
    let is_data = |it: &Expr| matches!(it, Expr::Name(name, _) if Some(*name) == data);
    let statements = if let Some(Expr::Effects(statements)) = &method.body { &**statements } else { &[] };
    for statement in statements {
        let statement = if let Expr::Assign(assign) = statement { &assign.value } else { statement };
        let removed = match statement {
            Expr::Delete(parts) if is_data(&parts[0]) => parts[1].text(),
            Expr::Call(call) if matches!(&call.callee, Expr::Member(held, name, _) if *name == "pop" && is_data(held)) => {
                call.first_or(&[]).and_then(Expr::text)
            }
            _ => None,
        };
        model
            .properties
            .iter_mut()
            .for_each(|property| property.is_sent &= Some(property.sent_as) != removed);
    }
    model.is_open = true;
    let mut is_bare = true;
    hook.walk(|it| {
        if let Expr::Object(entries, _) = it.expr {
            is_bare &= !entries.iter().any(|entry| entry.key != Key::SpreadKeywords && is_data(&entry.value));
        }
    });
    is_bare
}
