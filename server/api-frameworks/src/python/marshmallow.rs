//! Where marshmallow's schemas dump and load: in code, in webargs' decorators, and in an application's own.

use api_flow::{
    Arguments, Atom, Framework, Handler, Machine, Model, ObjectId, Property, Registry, TypeId, Value,
};
use api_model::surface::Part;
use api_source::{program::FunctionRef, summary::Expr, version::Version};

use super::{
    marshmallow_schemas::{Choice, MARSHMALLOW, field_property, is_schema, schema_model, schema_type},
    shared::{
        requests::{located, part_in, receive},
        types::{list_if, partial, union},
        written::{Called, Place, Written, decorators, running_call},
    },
};

pub(crate) struct Marshmallow;

impl Framework for Marshmallow {
    fn register(&self, registry: &mut Registry) {
        let hooks = registry.hooks(MARSHMALLOW);
        hooks.model.push(|machine, ty| {
            let class = machine.ty(ty).class?;
            is_schema(machine, class).then(|| schema_model(machine, class, &Choice::default()))
        });
        hooks.method.push(schema_method);
        hooks.describe.push(describe);
    }
}

fn schema_method(
    machine: &mut Machine<'_>,
    id: ObjectId,
    ty: TypeId,
    arguments: &Arguments,
) -> Option<Value> {
    let is_dump = matches!(arguments.name.as_str(), "dump" | "dumps" | "jsonify");
    let is_known = is_dump || matches!(arguments.name.as_str(), "load" | "loads" | "validate" | "__init__");
    let class = machine.ty(ty).class.filter(|&class| is_known && is_schema(machine, class))?;
    if arguments.name == "__init__" {
        let only = machine.key_of(&arguments.keywords, "only").with(&arguments.keyword("only"));
        machine.hide(id, "only", &only.only(|atom| machine.is_sequence(atom)));
        return Some(Value::default());
    }
    let calls = [running_call(machine, machine.object(id).site), running_call(machine, arguments.site)];
    let mut choice = calls[0].into_iter().fold(Choice::default(), Choice::narrowed);
    // A schema's own constructor may choose its fields.
    let chosen = machine.hidden(id, "only");
    if choice.only.is_none() && chosen.atoms().count() == 1 {
        let names = machine.elements(&chosen);
        choice.only = names.atoms().all(Atom::is_text).then(|| names.texts().collect());
        choice.is_vague = true;
    }
    let ty = choice.applied(machine, class);
    let is_many = calls.iter().rev().find_map(|call| (*call)?.flag("many")) == Some(true);
    if !is_dump {
        let (part, is_amended) = part_in(calls[1]?.at_or(0, "data")?)?;
        let is_partial = calls.iter().flatten().any(|call| call.may_be_set("partial"));
        let checked = if is_amended || is_partial { partial(machine, ty) } else { ty };
        let checked = list_if(machine, is_many, checked);
        machine.note_received(part, checked);
        return None;
    }
    let data = Value::from(Atom::Typed(list_if(machine, is_many, ty)));
    let version = machine.program.environment.version(&["marshmallow"]);
    if arguments.name == "jsonify" || version.is_none_or(|version| version >= Version(3, 0)) {
        return Some(data);
    }
    Some(machine.dictionary(arguments.site, &[("data", data), ("errors", Value::default())]))
}

/// Adds what `@use_args(schema, location="query")` and its like take.
pub(super) fn take_arguments<'a>(machine: &mut Machine<'a>, handler: &mut Handler, decorator: Called<'a>) {
    let location = decorator.named("location").map_or(Some(Part::Body), |it| located(&it.text()?));
    let Some((part, written)) = location.zip(decorator.at_or(0, "schema")) else { return };
    let ty = schema_type(machine, written, Choice::default()).or_else(|| {
        let (entries, owner) = (written.entries()?, handler.name);
        Some(machine.made_type(&owner, decorator.site(), "", |machine| {
            let (unknown, count) = (machine.unknown_type(), entries.len());
            let property = |(name, site, field): (_, _, Written<'a>)| {
                field_property(
                    machine,
                    Property::new(name, unknown, owner, Some(site)),
                    field.call()?,
                    Choice::default(),
                )
            };
            let properties = Vec::from_iter(entries.into_iter().filter_map(property));
            Model { is_open: properties.len() < count, properties, ..Model::default() }
        }))
    });
    ty.into_iter().for_each(|ty| receive(machine, handler, part, ty));
}

fn describe(machine: &mut Machine<'_>, handler: &mut Handler, function: FunctionRef) {
    for decorator in decorators(machine.program, function) {
        match decorator.callee().function() {
            Some(own) => apply_own(machine, handler, decorator, own),
            None if matches!(decorator.name(), "use_args" | "use_kwargs") => {
                take_arguments(machine, handler, decorator)
            }
            None => {}
        }
    }
}

/// A decorator of the application's that is given schemas checks the body with one that it loads with. The reply
/// holds any other, though perhaps inside an envelope.
fn apply_own<'a>(machine: &mut Machine<'a>, handler: &mut Handler, decorator: Called<'a>, own: FunctionRef) {
    let program = machine.program;
    for (position, parameter) in program.function(own).parameters.iter().enumerate() {
        let given = decorator.at_or(position, &parameter.name());
        let Some(ty) = given.and_then(|it| schema_type(machine, it, Choice::default())) else { continue };
        if loads_with(Place { program, function: own }, &parameter.name()) {
            receive(machine, handler, Part::Body, ty);
        } else {
            let members = vec![ty, machine.unknown_type()];
            (handler.declared, handler.is_filtered) = (Some(union(machine, members)), true);
        }
    }
}

/// Whether a function, or one inside it, calls `schema.load` or `schema().load`.
fn loads_with(place: Place<'_>, schema: &str) -> bool {
    let mut loads = false;
    place.walk(|it| match it.expr {
        Expr::Function(index) => {
            loads |= loads_with(
                Place { function: FunctionRef { index: *index, ..place.function }, ..place },
                schema,
            );
        }
        Expr::Member(receiver, name, _) if matches!(name.as_str(), "load" | "loads" | "validate") => {
            let receiver = it.with(receiver).followed().expr;
            loads |= receiver
                .as_call()
                .map_or(receiver, |call| &call.callee)
                .last_name()
                .is_some_and(|it| it == schema);
        }
        _ => {}
    });
    loads
}
