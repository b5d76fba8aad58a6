//! Pydantic, and the libraries whose models are declared alike.

use api_flow::{
    Arguments, Atom, FieldRead, Framework, Kind, Machine, Package, Registry, Role, TypeId, Value,
};
use api_model::Scalar;
use api_source::{languages::Dialect, program::ClassRef};

use super::{
    pydantic_config::Config,
    pydantic_fields,
    shared::{dumping::Dump, written::running_call},
};
use crate::common::{functions, methods, settings};

pub(super) const MODELS: Package = Package(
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
const VALIDATORS: &[&str] =
    &["model_validate", "model_validate_json", "parse_obj", "parse_raw", "from_orm", "from_dict"];

pub(crate) struct Pydantic;

impl Framework for Pydantic {
    fn register(&self, registry: &mut Registry) {
        registry.types(MODELS, &["RootModel"], Role::Wrapper);
        registry.types(
            MODELS,
            &[
                "EmailStr",
                "HttpUrl",
                "AnyUrl",
                "UUID4",
                "StrictStr",
                "constr",
                "AnyHttpUrl",
                "SecretStr",
                "AwareDatetime",
                "NaiveDatetime",
                "PastDate",
                "FutureDate",
            ],
            Role::Scalar(Scalar::Text),
        );
        registry.types(
            MODELS,
            &["PositiveInt", "NonNegativeInt", "NegativeInt", "StrictInt", "conint"],
            Role::Scalar(Scalar::Integer),
        );
        registry.types(
            MODELS,
            &["PositiveFloat", "NonNegativeFloat", "StrictFloat", "confloat"],
            Role::Scalar(Scalar::Number),
        );
        registry.types(MODELS, &["StrictBool"], Role::Scalar(Scalar::Boolean));
        registry.function(MODELS, &["TypeAdapter"], functions::same);
        registry.method(MODELS, &["model_dump", "model_dump_json", "dict"], dump);
        registry.method(MODELS, &["model_dump", "model_dump_json", "dict", "model_copy"], methods::same);
        registry.method(MODELS, &["validate_python", "validate_json"], validate_with_adapter);
        let hooks = registry.hooks(MODELS);
        hooks.model.push(pydantic_fields::model);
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

/// A dump has the fields' own names unless it is asked for their aliases.
fn dump(machine: &mut Machine<'_>, receiver: &Value, arguments: &Arguments) -> Option<Value> {
    let ty = receiver.atoms().find_map(|atom| match atom {
        Atom::Typed(ty) => Some(machine.unwrapped(ty)),
        Atom::Object(id) => machine.object(id).class.map(|class| machine.type_of_class(class)),
        _ => None,
    })?;
    let call = running_call(machine, arguments.site)?;
    let by_alias = Config::of(machine, ty)?.flag("serialize_by_alias") == Some(true);
    let dumped = Dump::of(call, "", by_alias).applied(machine, ty);
    let model = machine.model(dumped);
    if dumped == ty || model.written_as.is_some() {
        return (dumped != ty).then(|| Atom::Typed(dumped).into());
    }
    let id = machine.allocate(Kind::Dictionary, arguments.site);
    for property in model.properties.iter().filter(|property| property.is_sent) {
        machine.put(
            id,
            property.sent_as,
            &Atom::Typed(property.ty).into(),
            property.site.unwrap_or(arguments.site),
        );
    }
    if model.is_open {
        machine.merge(id, &Value::unknown());
    }
    // Where `by_alias` is not a constant, it may have either.
    let is_undecided = call.named("by_alias").is_some_and(|flag| flag.flag().is_none());
    Some(Value::from(Atom::Object(id)).with(&receiver.only(|_| is_undecided)))
}
