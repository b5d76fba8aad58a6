//! What a server's classes are on the wire: `toJSON`, class-transformer and class-validator.

use api_flow::{Arguments, Atom, Framework, Machine, Model, Package, Property, Registry, TypeId, Value};
use api_source::{
    languages::Dialect,
    program::Site,
    summary::{Expr, Item, Modifiers},
};

const TRANSFORMER: Package = Package(Dialect::Script, &["class-transformer"]);
const VALIDATOR: Package = Package(Dialect::Script, &["class-validator"]);

pub(crate) struct Instances;

impl Framework for Instances {
    fn register(&self, registry: &mut Registry) {
        registry.function(TRANSFORMER, &["plainToInstance", "plainToClass"], instance);
        registry.function(TRANSFORMER, &["instanceToPlain", "classToPlain"], crate::common::functions::same);
        let hooks = registry.hooks(TRANSFORMER);
        hooks.serialize.push(to_json);
        hooks.model.push(model);
    }
}

fn instance(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let given = arguments.at(1);
    if given.any(Atom::is_payload) {
        return given;
    }
    let is_list = given.any(|atom| machine.is_sequence(atom) || matches!(atom, Atom::Typed(ty) if machine.ty(machine.unwrapped(ty)).role == api_flow::Role::List));
    let typed = |class| {
        let ty = machine.type_of_class(class);
        Atom::Typed(if is_list { machine.list_type(ty) } else { ty })
    };
    Value::from_iter(arguments.at(0).classes().map(typed)).or_unknown()
}

fn to_json(machine: &mut Machine<'_>, instance: Atom, site: Site) -> Option<Value> {
    let ty = machine.type_of_class(machine.class_of(instance)?);
    let this = match instance {
        Atom::Typed(own) if machine.unwrapped(own) != ty => return None,
        Atom::Typed(_) => Atom::Object(machine.shared_instance(machine.class_of(instance)?)),
        _ => instance,
    };
    machine.call_declared(ty, Some(this), "toJSON".into(), &Arguments::new(site, []))
}

/// Of a server's class. A browser's types are only descriptions.
fn model(machine: &mut Machine<'_>, ty: TypeId) -> Option<Model> {
    let program = machine.program;
    let own = machine
        .ty(ty)
        .class
        .filter(|class| program.is_on_server(class.file) && !program.class(*class).is_type())?;
    let has = |modifiers: &Modifiers, name| TRANSFORMER.annotation(modifiers, &[name]).is_some();
    let is_closed = has(&program.class(own).modifiers, "Exclude");
    let mut model = Model { is_open: !is_closed, ..Model::default() };
    for (class, applied) in machine.ancestors(ty).into_iter().rev() {
        let declared = program.class(class);
        let fields = declared.fields.iter().map(|it| (it.name, &it.modifiers, &it.ty, it.mark));
        let getters = program.methods_of(class).map(|(_, it)| (it.name, &it.modifiers, &it.returns, it.mark));
        for (name, modifiers, written, mark) in fields.chain(getters.filter(|it| has(it.1, "Expose"))) {
            let ty = machine
                .resolve(&written.clone().unwrap_or_default(), machine.scope_inside(class, Some(applied)));
            let options = TRANSFORMER.annotation(modifiers, &["Expose"]).and_then(|it| it.first_or(&[]));
            let key = if let Some(Expr::Object(options, _)) = options {
                Item::named(options, "name").and_then(Expr::text)
            } else {
                None
            };
            let is_checked = modifiers.annotations.iter().any(|it| VALIDATOR.holds(&it.origin));
            let is_optional =
                modifiers.has_annotation("IsOptional") || modifiers.has_annotation("ValidateIf");
            let is_hidden = modifiers.has("static")
                || has(modifiers, "Exclude")
                || (is_closed && !has(modifiers, "Expose"));
            let has_default = declared.fields.iter().any(|it| it.name == name && it.initial.is_some());
            model.set(Property {
                sent_as: key.unwrap_or(name),
                received_as: key.unwrap_or(name),
                is_sent: !is_hidden,
                is_required: is_checked && !is_optional && !has_default,
                ..Property::new(name, ty, declared.name, Some(Site { file: class.file, mark }))
            });
        }
    }
    Some(model)
}
