//! Code that is generated at build time: MapStruct's mappers and Lombok's builders.

use api_flow::{AbstractCall, Arguments, Atom, Framework, Machine, Package, Property, Registry, Value};
use api_model::{
    Name,
    usage::{EscapeReason, How},
};
use api_source::{languages::Dialect, program::ClassRef};

const JAVA: Package = Package(Dialect::Java, &[]);

pub(crate) struct Mappers;

impl Framework for Mappers {
    fn register(&self, registry: &mut Registry) {
        registry.hooks(JAVA).generate.push(map);
        registry.hooks(JAVA).static_method.push(builder);
    }
}

fn builder(machine: &mut Machine<'_>, class: ClassRef, arguments: &Arguments) -> Option<Value> {
    (arguments.name == "builder")
        .then(|| Atom::Object(machine.instantiate(class, arguments.site, Name::default())).into())
}

/// A mapper copies the fields that its source and its target share.
fn map(machine: &mut Machine<'_>, call: &AbstractCall<'_>) -> Option<Value> {
    let (returned, site, function) =
        (call.returned?, call.arguments.site, machine.program.function(call.method));
    let given = call.arguments.atoms(|atom| matches!(atom, Atom::Body(_) | Atom::Object(_)));
    let (target, typed) =
        (machine.model(machine.innermost(returned)), machine.any_of_type(returned, function.name, site));
    if target.properties.is_empty() {
        machine.escape(&given, site, EscapeReason::Passed(function.name));
        return Some(given.with(&typed));
    }
    let sources = Vec::from_iter(
        function.modifiers.annotations.iter().filter_map(|mapping| mapping.named("source")?.text()),
    );
    let is_copied = |property: &&Property| {
        target.properties.iter().any(|other| other.code_name == property.code_name)
            || sources.iter().any(|source| source.split('.').any(|part| property.code_name == part))
    };
    for atom in given.atoms() {
        let Atom::Body(id) = atom else { continue };
        let Some(source) = machine.type_of_payload(id).map(|ty| machine.model(ty)) else { continue };
        for property in source.properties.iter().filter(|property| property.is_received).filter(is_copied) {
            if let Some(inner) = machine.use_key(
                id,
                property.received_as,
                Some(property.ty),
                How::Forwards,
                property.site.unwrap_or(site),
            ) {
                machine.use_declared(inner, How::Forwards, &|_| true, None, &mut Vec::new());
            }
        }
    }
    // Payloads inside an object are copied as a whole, which shows when the result is sent on.
    Some(given.without(Atom::is_payload).with(&typed))
}
