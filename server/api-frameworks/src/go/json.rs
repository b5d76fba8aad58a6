//! `encoding/json`: what a struct is on the wire, and decoding into one.

use api_flow::{
    Arguments, Atom, Framework, Machine, Model, Package, Property, Registry, Role, TypeId, Value, WrittenAs,
};
use api_model::{Name, Scalar, surface::Part};
use api_source::{
    languages::Dialect,
    program::{ClassRef, Site},
    summary::{Class, Field},
};

use crate::common::{functions, servers};

const JSON: Package =
    Package(Dialect::Go, &["encoding/json", "github.com/goccy/go-json", "github.com/json-iterator/go"]);

pub(crate) struct Json;

impl Framework for Json {
    fn register(&self, registry: &mut Registry) {
        registry.types(JSON, &["RawMessage"], Role::Any);
        registry.function(JSON, &["Marshal", "MarshalIndent", "NewDecoder", "NewEncoder"], functions::same);
        registry.function(JSON, &["Unmarshal"], |machine, arguments| {
            decode(machine, &arguments.at(0), &arguments.at(1), arguments)
        });
        registry.method(JSON, &["Decode"], |machine, source, arguments| {
            Some(decode(machine, source, &arguments.at(0), arguments))
        });
        registry.hooks(JSON).model.push(model);
    }
}

fn decode(machine: &mut Machine<'_>, source: &Value, targets: &Value, arguments: &Arguments) -> Value {
    if source.any(|atom| matches!(machine.kind_of(atom), Some(api_flow::Kind::Native(_)))) {
        servers::bind(machine, Part::Body, targets);
    }
    machine.decode_into(targets, source, arguments.site);
    Value::computed()
}

fn model(machine: &mut Machine<'_>, ty: TypeId) -> Option<Model> {
    let (program, own) = (machine.program, machine.ty(ty).class?);
    let mut has = |method: &str| !machine.extensions_for(Atom::Typed(ty), method.into()).is_empty();
    if has("MarshalJSON") || program.class(own).is_type() {
        return Some(Model::written_as(WrittenAs::Unknown));
    }
    if has("MarshalText") {
        return Some(Model::written_as(WrittenAs::Scalar(Scalar::Text)));
    }
    let lineage = machine.lineage(ty);
    if program.class(own).modifiers.has("alias") {
        let scalar = machine.scalar_of(*lineage.get(1)?)?;
        return Some(Model {
            values: constants(machine, own),
            ..Model::written_as(WrittenAs::Scalar(scalar))
        });
    }
    let mut model = Model { is_open: machine.library_base(ty, |_| true).is_some(), ..Model::default() };
    // A key of the struct itself hides that of one which it embeds.
    for (class, applied) in machine.ancestors(ty).into_iter().rev() {
        for field in program.class(class).fields.iter().filter(|it| it.name.contains(char::is_uppercase)) {
            let Some(property) = property(machine, class, applied, field) else { continue };
            model.properties.retain(|held| held.sent_as != property.sent_as);
            model.properties.push(property);
        }
    }
    Some(model)
}

/// The strings that the type's own file declares with it.
fn constants(machine: &Machine<'_>, ty: ClassRef) -> Vec<Name> {
    let (file, name) = (ClassRef { index: 0, ..ty }, machine.program.class(ty).name);
    let declared = machine
        .program
        .class(file)
        .fields
        .iter()
        .filter(|it| it.ty.as_ref().is_some_and(|ty| ty.name == name));
    declared.map(|it| machine.initial_expression(file, it)?.text()).collect::<Option<_>>().unwrap_or_default()
}

fn tag(field: &Field, key: &str) -> Vec<Name> {
    let tag = field.modifiers.annotations.iter().find(|it| it.name() == key);
    tag.iter().flat_map(|it| &it.arguments).filter_map(|word| word.value.text()).collect()
}

fn property(machine: &mut Machine<'_>, class: ClassRef, applied: TypeId, field: &Field) -> Option<Property> {
    let (words, code_name) = (tag(field, "json"), Name::from(field.name.rsplit('.').next()?));
    if words == ["-"] || !code_name.starts_with(char::is_uppercase) {
        return None;
    }
    let name = words.first().copied().filter(|name| !name.is_empty()).unwrap_or(code_name);
    let mut ty = machine.resolve(field.ty.as_ref()?, machine.scope_inside(class, Some(applied)));
    if words.iter().skip(1).any(|word| word == "string") && machine.scalar_of(ty).is_some() {
        ty = machine.built_in_type("", Role::Scalar(Scalar::Text), Vec::new());
    }
    let owner: &Class = machine.program.class(class);
    Some(Property {
        sent_as: name,
        received_as: name,
        is_required: ["binding", "validate"].iter().any(|key| tag(field, key).contains(&"required".into())),
        ..Property::new(
            code_name,
            ty,
            owner.written_name(),
            Some(Site { file: class.file, mark: field.mark }),
        )
    })
}
