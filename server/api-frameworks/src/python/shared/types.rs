//! Types that libraries make of their options, and what is written around a type.

use api_flow::{Atom, Machine, Model, Role, Scope, TypeId, Value, WrittenAs};
use api_model::Scalar;
use api_source::{
    program::{ClassRef, Site},
    summary::{Expr, Modifiers, Type},
};

use super::written::{Called, Place, Written};

pub(crate) fn scalar(machine: &mut Machine<'_>, scalar: Scalar) -> TypeId {
    machine.built_in_type("", Role::Scalar(scalar), Vec::new())
}

pub(crate) fn union(machine: &mut Machine<'_>, members: Vec<TypeId>) -> TypeId {
    machine.built_in_type(Type::UNION, Role::Union, members)
}

pub(crate) fn map_of(machine: &mut Machine<'_>, values: TypeId) -> TypeId {
    machine.built_in_type("dict", Role::Map, vec![values])
}

pub(crate) fn list_if(machine: &mut Machine<'_>, is_many: bool, ty: TypeId) -> TypeId {
    if is_many { machine.list_type(ty) } else { ty }
}

pub(crate) fn nullable_if(machine: &mut Machine<'_>, is_nullable: bool, ty: TypeId) -> TypeId {
    if is_nullable { machine.nullable_type(ty) } else { ty }
}

/// A value that is written as one type and read as another.
pub(crate) fn apart(machine: &mut Machine<'_>, sent: TypeId, received: TypeId) -> TypeId {
    if sent == received {
        return sent;
    }
    let model = Model::written_as(WrittenAs::Apart { sent, received });
    machine.made_type("", Site::default(), &format!("{sent} {received}"), |_| model)
}

/// A value that is written as one kind, and read from several.
pub(crate) fn sent_as(machine: &mut Machine<'_>, kind: Scalar) -> TypeId {
    let (sent, received) = (scalar(machine, kind), machine.unknown_type());
    apart(machine, sent, received)
}

/// The type that an expression names.
pub(crate) fn spelt(machine: &mut Machine<'_>, written: Written<'_>) -> TypeId {
    let scope = Scope { file: written.place.function.file, class: None, applied: None };
    machine.resolve(&Type::spelt_by(written.expr).unwrap_or_default(), scope)
}

/// What is known of a value as a type: the declared types that it may have, or else anything.
pub(crate) fn of_value(machine: &mut Machine<'_>, value: &Value) -> TypeId {
    let typed = |atom| if let Atom::Typed(ty) = atom { Some(ty) } else { None };
    let mut members = Vec::from_iter(value.atoms().filter_map(typed));
    if members.is_empty() || members.len() < value.atoms().count() {
        members.push(machine.unknown_type());
    }
    if let [only] = members[..] { only } else { union(machine, members) }
}

/// The calls in `Annotated[int, Field(...)]`, written there or in an alias. A later one overrides an earlier.
pub(crate) fn remarks<'a>(place: Place<'a>, written: &Type, modifiers: &'a Modifiers) -> Vec<Called<'a>> {
    let is_annotated = written.simple_name() == "Annotated";
    let inner = written.arguments.first().filter(|_| is_annotated).unwrap_or(written);
    let mut alias = place.symbol(&inner.name).and_then(|symbol| place.value_of(symbol));
    let mut found = Vec::new();
    for _ in 0..8 {
        let Some(held) = alias.map(Written::followed) else { break };
        let Expr::Index(parts, _) = held.expr else { break };
        if held.with(&parts[0]).name() != "Annotated" {
            break;
        }
        let mut arguments = parts[1].each().into_iter().map(|part| held.with(part));
        alias = arguments.next();
        found.splice(..0, arguments.filter_map(Written::call));
    }
    if is_annotated {
        let named = written.arguments.iter().skip(1).filter_map(|it| place.value_of(place.symbol(&it.name)?));
        found.extend(named.filter_map(Written::call));
        found.extend(modifiers.annotations.iter().map(|annotation| place.called(annotation)));
    }
    found
}

/// The same keys, of which none is required at any depth.
pub(crate) fn partial(machine: &mut Machine<'_>, ty: TypeId) -> TypeId {
    machine.variant(ty, "partial", |machine| {
        let mut model = Model::clone(&machine.model(ty));
        for property in &mut model.properties {
            (property.is_required, property.is_checked_within) = (false, false);
        }
        model
    })
}

/// Whether a field's class is the application's, and has its own version of a method.
pub(crate) fn overrides(machine: &mut Machine<'_>, class: Option<ClassRef>, method: &str) -> bool {
    class.is_some_and(|class| {
        let ty = machine.type_of_class(class);
        !machine.methods_named(ty, method.into(), None).is_empty()
    })
}
