//! The properties of a Pydantic model, a dataclass or a typed dictionary.

use api_flow::{
    Arguments, Atom, FieldRead, Framework, Kind, Machine, Model, Package, Property, Registry, Resolved, Role,
    TypeId, Value, WrittenAs,
};
use api_model::{Name, Scalar};
use api_source::{
    languages::Dialect,
    program::{ClassRef, Site},
    summary::{Expr, Field, Item},
};
use heck::ToSnakeCase;

use crate::common::{functions, methods, settings};

const MODELS: Package = Package(
    Dialect::Python,
    &[
        "pydantic",
        "pydantic_settings",
        "sqlmodel",
        "ninja",
        "msgspec",
        "typing",
        "typing_extensions",
        "dataclasses",
        "attr",
        "attrs",
    ],
);
/// Their annotated attributes are the fields.
const BASES: &[&str] =
    &["BaseModel", "GenericModel", "SQLModel", "Schema", "TypedDict", "NamedTuple", "Struct", "BaseSettings"];
const DECORATORS: &[&str] = &["dataclass", "define", "frozen"];
const ENUMS: &[&str] = &["Enum", "StrEnum", "TextChoices"];
const VALIDATORS: &[&str] =
    &["model_validate", "model_validate_json", "parse_obj", "parse_raw", "from_orm", "from_dict"];

pub(crate) struct Pydantic;

impl Framework for Pydantic {
    fn register(&self, registry: &mut Registry) {
        registry.types(MODELS, &["RootModel"], Role::Wrapper);
        registry.types(
            MODELS,
            &["EmailStr", "HttpUrl", "AnyUrl", "UUID4", "StrictStr", "constr"],
            Role::Scalar(Scalar::Text),
        );
        registry.types(
            MODELS,
            &["PositiveInt", "NonNegativeInt", "StrictInt", "conint"],
            Role::Scalar(Scalar::Integer),
        );
        registry.types(MODELS, &["PositiveFloat", "confloat"], Role::Scalar(Scalar::Number));
        registry.types(MODELS, &["StrictBool"], Role::Scalar(Scalar::Boolean));
        registry.function(MODELS, &["TypeAdapter"], functions::same);
        registry.method(MODELS, &["model_dump", "dict"], dump);
        registry.method(MODELS, &["model_dump", "dict", "model_copy"], methods::same);
        registry.method(MODELS, &["validate_python", "validate_json"], validate_with_adapter);
        let hooks = registry.hooks(MODELS);
        hooks.model.push(|machine, ty| machine.ty(ty).class.map(|_| pydantic_model(machine, ty)));
        hooks.construct.push(construct);
        hooks.static_method.push(validate);
        hooks.field.push(setting);
    }
}

/// `Course(**reply)` checks what it is given.
fn construct(machine: &mut Machine<'_>, ty: TypeId, arguments: &Arguments) -> Option<Value> {
    (arguments.keywords.any(Atom::is_payload) && machine.model(ty).validates)
        .then(|| machine.validate(&arguments.keywords, ty, arguments.site))
}

fn validate(machine: &mut Machine<'_>, class: ClassRef, arguments: &Arguments) -> Option<Value> {
    let ty = machine.type_of_class(class);
    VALIDATORS
        .contains(&arguments.name.as_str())
        .then(|| machine.validate(&arguments.at(0), ty, arguments.site))
}

fn validate_with_adapter(
    machine: &mut Machine<'_>,
    receiver: &Value,
    arguments: &Arguments,
) -> Option<Value> {
    let Atom::Type(ty) = receiver.atoms().next()? else { return None };
    Some(machine.validate(&arguments.at(0), ty, arguments.site))
}

fn setting(machine: &mut Machine<'_>, read: &FieldRead<'_>) -> Option<Value> {
    machine
        .extends(read.ty, MODELS, &["BaseSettings"])
        .then(|| settings::configured(machine, &read.field.name, read))?
}

fn class_attribute<'a>(machine: &Machine<'a>, class: ClassRef, name: &str) -> Option<&'a Expr> {
    machine.initial_expression(
        class,
        machine.program.class(class).fields.iter().find(|field| field.name == name)?,
    )
}

/// An option of `model_config`, of an inner `Config` class or of the class statement.
fn model_option<'a>(machine: &Machine<'a>, ancestors: &[(ClassRef, TypeId)], name: &str) -> Option<&'a Expr> {
    ancestors.iter().find_map(|&(class, _)| {
        let configured = class_attribute(machine, class, "model_config").and_then(|config| match config {
            Expr::Call(call) => call.named(name),
            Expr::Object(entries, _) => Item::named(entries, name),
            _ => None,
        });
        let inner = || class_attribute(machine, machine.program.nested_class(class, "Config".into())?, name);
        configured.or_else(inner).or_else(|| Item::named(&machine.program.class(class).options, name))
    })
}

fn pydantic_model(machine: &mut Machine<'_>, ty: TypeId) -> Model {
    let (program, ancestors) = (machine.program, machine.ancestors(ty));
    if machine.library_base(ty, |base| ENUMS.contains(&base.name.as_str())).is_some() {
        let is_text =
            machine.library_base(ty, |base| matches!(base.name.as_str(), "str" | "StrEnum")).is_some();
        return Model::written_as(if is_text { WrittenAs::Scalar(Scalar::Text) } else { WrittenAs::Unknown });
    }
    if let Some(root) = machine.library_base(ty, |base| base.name == "RootModel") {
        return Model::written_as(WrittenAs::Type(root));
    }
    let mut decorators = ancestors.iter().flat_map(|&(class, _)| &program.class(class).modifiers.annotations);
    let is_model = decorators.any(|decorator| MODELS.is_among(decorator, DECORATORS))
        || machine.extends(ty, MODELS, BASES);
    let is_foreign = |base: &Resolved| !BASES.contains(&base.name.as_str()) && base.role != Role::Plain;
    let allows_extra = model_option(machine, &ancestors, "extra")
        .is_some_and(|extra| extra.text().or(extra.last_name()).is_some_and(|v| v == "allow"));
    let generator = model_option(machine, &ancestors, "alias_generator").map(|generator| match generator {
        Expr::Call(call) => call
            .named("serialization_alias")
            .or(call.first_or(&["alias"]))
            .and_then(Expr::last_name)
            .unwrap_or_default(),
        other => other.last_name().unwrap_or_default(),
    });
    let generate: Option<fn(&str) -> String> = match generator.map(|name| name.to_lowercase()) {
        None => Some(str::to_owned),
        Some(name) if name.contains("pascal") => Some(to_pascal),
        Some(name) if name.contains("camel") => Some(to_camel),
        Some(name) if name.contains("snake") => Some(|name| name.to_snake_case()),
        Some(_) => None,
    };
    let has_serializer = |&(class, _): &(ClassRef, _)| {
        program.methods_of(class).any(|(_, m)| m.modifiers.has_annotation("model_serializer"))
    };
    let Some(generate) = generate.filter(|_| !ancestors.iter().any(has_serializer)) else {
        return Model::written_as(WrittenAs::Unknown);
    };
    let is_open = !is_model || allows_extra || machine.library_base(ty, is_foreign).is_some();
    let mut model = Model { is_open, validates: is_model, ..Model::default() };
    for &(class, applied) in ancestors.iter().rev() {
        let (declared, scope) = (program.class(class), machine.scope_inside(class, Some(applied)));
        let property = |machine: &mut Machine<'_>, name: Name, written, mark| {
            let alias = generate(&name).into();
            let property = Property::new(
                name,
                machine.resolve(written, scope),
                declared.name,
                Some(Site { file: class.file, mark }),
            );
            Property { sent_as: alias, received_as: alias, ..property }
        };
        for field in declared
            .fields
            .iter()
            .filter(|field| !field.name.starts_with('_') && field.name != "model_config")
        {
            if let Some(written) = field.ty.as_ref().filter(|written| written.simple_name() != "ClassVar") {
                let initial = machine.initial_expression(class, field);
                model.set(with_field_options(
                    property(machine, field.name, written, field.mark),
                    field,
                    initial,
                ));
            }
        }
        for (_, method) in
            program.methods_of(class).filter(|(_, m)| m.modifiers.has_annotation("computed_field"))
        {
            if let Some(written) = &method.returns {
                model.set(Property {
                    is_received: false,
                    ..property(machine, method.name, written, method.mark)
                });
            }
        }
    }
    model
}

/// As Python's `title()`, which Pydantic uses, this starts a word after a digit too.
fn to_pascal(name: &str) -> String {
    let before = ['_'].into_iter().chain(name.chars());
    let cased = |(letter, before): (char, char)| {
        if before.is_alphabetic() { letter.to_ascii_lowercase() } else { letter.to_ascii_uppercase() }
    };
    name.chars().zip(before).filter(|&(letter, _)| letter != '_').map(cased).collect()
}

fn to_camel(name: &str) -> String {
    let starts_word =
        |pair: &[u8]| pair[0] == b'_' || (pair[0].is_ascii_digit() && pair[1].is_ascii_lowercase());
    if !name.as_bytes().windows(2).any(starts_word) {
        return name.to_owned();
    }
    let mut camel = to_pascal(name);
    camel.get_mut(..1).into_iter().for_each(str::make_ascii_lowercase);
    camel
}

fn with_field_options(mut property: Property, field: &Field, initial: Option<&Expr>) -> Property {
    let assigned = initial
        .and_then(Expr::as_call)
        .filter(|call| matches!(call.name(), "Field" | "field" | "Relationship"));
    property.is_required = field.initial.is_none() || assigned.is_some();
    for options in field
        .modifiers
        .annotations
        .iter()
        .map(|it| &it.call)
        .filter(|call| call.name() == "Field")
        .chain(assigned)
    {
        let text = |key| options.named(key).and_then(Expr::text);
        property.sent_as = text("serialization_alias").or(text("alias")).unwrap_or(property.sent_as);
        property.received_as = text("validation_alias").or(text("alias")).unwrap_or(property.received_as);
        property.is_required &= !options.has_default() && options.name() != "Relationship";
        property.is_sent &=
            options.named("exclude") != Some(&Expr::Boolean(true)) && options.name() != "Relationship";
        property.is_deprecated |= options
            .named("deprecated")
            .is_some_and(|value| !matches!(value, Expr::Boolean(false) | Expr::Null));
    }
    property
}

/// A dump has the fields' own names unless it is asked for their aliases. Where `by_alias` is given, it may have either.
fn dump(machine: &mut Machine<'_>, receiver: &Value, arguments: &Arguments) -> Option<Value> {
    let ty = receiver.atoms().find_map(|atom| match atom {
        Atom::Typed(ty) => Some(ty),
        Atom::Object(id) => machine.object(id).class.map(|class| machine.type_of_class(class)),
        _ => None,
    })?;
    let model = machine.model(ty);
    if model.properties.iter().all(|property| property.sent_as == property.code_name) {
        return None;
    }
    let dumped = machine.allocate(Kind::Dictionary, arguments.site);
    for property in model.properties.iter().filter(|property| property.is_sent) {
        machine.put(
            dumped,
            property.code_name,
            &Atom::Typed(property.ty).into(),
            property.site.unwrap_or(arguments.site),
        );
    }
    Some(Value::from(Atom::Object(dumped)).with(&receiver.only(|_| arguments.named("by_alias").is_some())))
}
