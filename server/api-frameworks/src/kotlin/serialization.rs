//! kotlinx.serialization and Moshi. Neither makes a class without each property that has no default.

use api_flow::{
    Arguments, Atom, Framework, Machine, Model, Package, Property, Registry, Role, TypeId, Value, WrittenAs,
};
use api_model::{Name, Scalar};
use api_source::{
    languages::Dialect,
    program::{ClassRef, Site},
    summary::{Field, Modifiers},
};
use heck::ToSnakeCase;

const KOTLINX: Package = Package(Dialect::Java, &["kotlinx.serialization"]);
const MOSHI: Package = Package(Dialect::Java, &["com.squareup.moshi"]);

pub(crate) struct Serialization;

impl Framework for Serialization {
    fn register(&self, registry: &mut Registry) {
        registry.types(KOTLINX, &["JsonElement", "JsonObject", "JsonArray"], Role::Any);
        registry.method(KOTLINX, &["decodeFromString", "decodeFromJsonElement", "decodeFromStream"], decode);
        registry.method(KOTLINX, &["encodeToString"], |_, _, arguments| Some(arguments.last()));
        registry.hooks(KOTLINX).model.push(model);
    }
}

fn decode(machine: &mut Machine<'_>, _: &Value, arguments: &Arguments) -> Option<Value> {
    let body = |atom| if let Atom::Response(id) = atom { Atom::Body(id) } else { atom };
    let bodies: Value = arguments.last().only(Atom::is_payload).atoms().map(body).collect();
    Some(if bodies.is_empty() { Value::unknown() } else { machine.bind_to_type_argument(&bodies, arguments) })
}

fn model(machine: &mut Machine<'_>, ty: TypeId) -> Option<Model> {
    let (program, own) = (machine.program, machine.ty(ty).class?);
    let declared = program.class(own);
    let kotlinx = KOTLINX.annotation(&declared.modifiers, &["Serializable"]);
    let is_moshi = MOSHI.annotation(&declared.modifiers, &["JsonClass"]).is_some()
        || declared.fields.iter().any(|field| MOSHI.annotation(&field.modifiers, &["Json"]).is_some());
    if !declared.modifiers.has("kotlin") || !(kotlinx.is_some() || is_moshi) {
        return None;
    }
    if kotlinx.is_some_and(|it| !it.arguments.is_empty()) {
        return Some(Model::written_as(WrittenAs::Unknown));
    }
    if declared.modifiers.has("enum") {
        let constants =
            declared.fields.iter().filter(|field| field.ty.is_none() && !field.modifiers.has("property"));
        let values = constants.map(|it| given_name(&it.modifiers).unwrap_or(it.name)).collect();
        return Some(Model { values, ..Model::written_as(WrittenAs::Scalar(Scalar::Text)) });
    }
    let is_open = ["sealed", "abstract", "interface"].iter().any(|keyword| declared.modifiers.has(keyword));
    let mut model = Model { validates: true, is_open, ..Model::default() };
    for (class, applied) in
        machine.ancestors(ty).into_iter().rev().filter(|&(class, _)| !program.class(class).is_type())
    {
        for field in program.class(class).fields.iter().filter(|field| is_stored(field)) {
            model.set(property(machine, class, applied, field, is_moshi));
        }
    }
    if declared.modifiers.has("value") {
        return Some(Model::written_as(WrittenAs::Type(model.properties.first()?.ty)));
    }
    Some(model)
}

fn is_stored(Field { modifiers, .. }: &Field) -> bool {
    let is_ignored = MOSHI.annotation(modifiers, &["Json"]).is_some_and(|it| it.named("ignore").is_some());
    modifiers.has("property")
        && !["computed", "static", "abstract"].iter().any(|keyword| modifiers.has(keyword))
        && !modifiers.has_annotation("Transient")
        && !is_ignored
}

fn given_name(modifiers: &Modifiers) -> Option<Name> {
    let given = KOTLINX.annotation(modifiers, &["SerialName"]).or(MOSHI.annotation(modifiers, &["Json"]));
    given?.first_or(&["value", "name"])?.text()
}

fn property(
    machine: &mut Machine<'_>,
    class: ClassRef,
    applied: TypeId,
    field: &Field,
    is_moshi: bool,
) -> Property {
    let mut ty =
        machine.resolve(&field.ty.clone().unwrap_or_default(), machine.scope_inside(class, Some(applied)));
    let (is_nullable, options) = (machine.ty(ty).role == Role::Optional, machine.cached(Options::of));
    if KOTLINX.annotation(&field.modifiers, &["Serializable", "Contextual"]).is_some() {
        ty = machine.unknown_type();
    }
    let implied =
        if options.is_snake_case && !is_moshi { field.name.to_snake_case().into() } else { field.name };
    let name = given_name(&field.modifiers).unwrap_or(implied);
    let site = Site { file: class.file, mark: field.mark };
    Property {
        sent_as: name,
        received_as: name,
        is_deprecated: field.modifiers.has_annotation("Deprecated"),
        is_required: field.initial.is_none() && !(is_nullable && (is_moshi || options.implies_nulls)),
        ..Property::new(field.name, ty, machine.program.class(class).name, Some(site))
    }
}

/// What `Json { }` is set up with anywhere in the application.
#[derive(Default)]
struct Options {
    is_snake_case: bool,
    implies_nulls: bool,
}

impl Options {
    fn of(machine: &mut Machine<'_>) -> Self {
        use api_source::summary::Expr;
        let mut options = Self::default();
        let codes = machine.program.files.iter().map(|file| file.code);
        let functions = codes
            .filter(|code| code.imports.iter().any(|it| KOTLINX.holds(&it.module)))
            .flat_map(|code| &code.functions);
        for body in functions.filter_map(|function| function.body.as_ref()) {
            body.walk(&mut |part| {
                let Expr::Assign(assign) = part else { return };
                let is = |expression: &Expr, name: &str| expression.last_name().is_some_and(|it| it == name);
                options.is_snake_case |=
                    is(&assign.target, "namingStrategy") && is(&assign.value, "SnakeCase");
                options.implies_nulls |=
                    is(&assign.target, "explicitNulls") && assign.value == Expr::Boolean(false);
            });
        }
        options
    }
}
