//! The models of Flask-RESTX and the field dictionaries of Flask-RESTful, and marshalling with them.

use api_flow::{
    Arguments, Atom, Framework, Handler, Machine, Model, Package, Property, Registry, TypeId, Value,
};
use api_model::{Name, Scalar, surface::Part};
use api_source::{
    languages::Dialect,
    program::{FunctionRef, Site},
    summary::Expr,
};

use super::{
    restx_parsers,
    shared::{
        enums::choice_type,
        requests::receive,
        types::{apart, list_if, nullable_if, partial, scalar, union},
        written::{Called, Entry, Written, decorators, running_call},
    },
};

pub(super) const RESTX: Package =
    Package(Dialect::Python, &["flask_restx", "flask_restplus", "flask_restful"]);

const KINDS: &[(Scalar, &[&str])] = &[
    (
        Scalar::Text,
        &["String", "FormattedString", "Url", "DateTime", "Date", "Fixed", "Price", "Arbitrary", "ClassName"],
    ),
    (Scalar::Integer, &["Integer"]),
    (Scalar::Number, &["Float"]),
    (Scalar::Boolean, &["Boolean"]),
];
const MAX_DEPTH: u32 = 6;

pub(crate) struct Restx;

impl Framework for Restx {
    fn register(&self, registry: &mut Registry) {
        registry.function(RESTX, &["marshal"], marshal);
        registry.method(RESTX, &["marshal"], |machine, _, arguments| Some(marshal(machine, arguments)));
        registry.hooks(RESTX).describe.push(describe);
        restx_parsers::register(registry);
    }
}

fn marshal(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let ty = running_call(machine, arguments.site).map(|call| marshalled(machine, call, 1));
    ty.map_or_else(Value::unknown, |ty| Atom::Typed(ty).into())
}

/// What a call writes with the model at a position. Only the data says whether that is one object or a list.
fn marshalled<'a>(machine: &mut Machine<'a>, call: Called<'a>, position: usize) -> TypeId {
    let Some(one) = call.at_or(position, "fields").and_then(|it| model_type(machine, it)) else {
        return machine.unknown_type();
    };
    let members = vec![one, machine.list_type(one)];
    let ty = union(machine, members);
    let Some(envelope) = call.named("envelope").filter(|it| !it.is_none()) else { return ty };
    let Some((key, site)) = envelope.placed_text() else { return machine.unknown_type() };
    let owner = machine.ty(one).name;
    let model = Model { properties: vec![Property::new(key, ty, owner, Some(site))], ..Model::default() };
    machine.made_type(&owner, call.site(), "envelope", |_| model)
}

fn describe(machine: &mut Machine<'_>, handler: &mut Handler, function: FunctionRef) {
    for decorator in decorators(machine.program, function) {
        match decorator.call.name() {
            "marshal_with" | "marshal_list_with" => {
                (handler.declared, handler.is_filtered) = (Some(marshalled(machine, decorator, 0)), true);
            }
            "expect" => {
                // A model only describes the body, unless it is told to validate.
                let api = decorator.receiver().and_then(Written::call);
                let validates = decorator.flag("validate").or_else(|| api?.flag("validate")) == Some(true);
                for expected in decorator.positional() {
                    let is_many = matches!(expected.expr, Expr::List(..));
                    let Some(ty) = expected.items().first().and_then(|&it| model_type(machine, it)) else {
                        continue;
                    };
                    let ty = if validates { ty } else { partial(machine, ty) };
                    let ty = list_if(machine, is_many, ty);
                    receive(machine, handler, Part::Body, ty);
                }
            }
            _ => {}
        }
    }
}

/// The fields of `api.model(name, fields)`, of what inherits from others, or of a plain dictionary.
fn entries(model: Written<'_>, depth: u32) -> Option<Vec<Entry<'_>>> {
    let Some(call) = model.call().filter(|call| call.name() != "dict" && depth < MAX_DEPTH) else {
        return model.entries();
    };
    matches!(call.name(), "model" | "Model" | "OrderedModel" | "inherit" | "clone" | "extend")
        .then_some(())?;
    // `parent.inherit(name, fields)` starts from its receiver.
    let parent = call.receiver().filter(|_| call.name() != "model").and_then(|it| entries(it, depth + 1));
    let parts = call.positional().skip(1).chain(call.named("model")).map(|part| entries(part, depth + 1));
    Some([parent.unwrap_or_default(), parts.collect::<Option<Vec<_>>>()?.concat()].concat())
}

fn model_type<'a>(machine: &mut Machine<'a>, written: Written<'a>) -> Option<TypeId> {
    let (fields, followed) = (entries(written, 0)?, written.followed());
    let (mark, name) = match followed.expr {
        Expr::Call(call) => (call.mark, written.call()?.at_or(0, "name").and_then(Written::text)),
        Expr::Object(_, mark) | Expr::Join(_, mark) => (*mark, None),
        _ => return None,
    };
    let (site, name) = (
        Site { file: followed.place.function.file, mark },
        name.or(written.expr.last_name()).unwrap_or("fields".into()),
    );
    Some(machine.made_type(&name, site, "", |machine| {
        let mut model = Model::default();
        for (key, site, field) in fields {
            if field.call().is_some_and(|call| call.name() == "Wildcard") {
                model.is_open = true;
            } else {
                model.set(property(machine, key, name, site, field));
            }
        }
        model
    }))
}

fn property<'a>(
    machine: &mut Machine<'a>,
    key: Name,
    owner: Name,
    site: Site,
    field: Written<'a>,
) -> Property {
    let is_set = |key| field.call().is_some_and(|call| call.is_set(key));
    Property {
        is_required: is_set("required") && !is_set("readonly"),
        ..Property::new(key, value_type(machine, field, 0), owner, Some(site))
    }
}

fn value_type<'a>(machine: &mut Machine<'a>, field: Written<'a>, depth: u32) -> TypeId {
    let (call, unknown) = (field.call(), machine.unknown_type());
    let Some(path) = call.map_or(field, Called::callee).library().filter(|_| depth < MAX_DEPTH) else {
        return model_type(machine, field).unwrap_or(unknown);
    };
    let (class, option) = (path.rsplit('.').next().unwrap_or_default(), |key| call?.named(key));
    let (inner, is_set) =
        (call.and_then(|call| call.positional().next()), |key| call.is_some_and(|it| it.is_set(key)));
    let ty = match class {
        "Nested" => {
            let nested = inner.or(option("model")).and_then(|it| model_type(machine, it)).unwrap_or(unknown);
            // What is missing is written as an object of nulls, unless null is allowed.
            let nested = list_if(machine, is_set("as_list"), nested);
            return nullable_if(machine, is_set("allow_null"), nested);
        }
        "List" => {
            let element = inner.map_or(unknown, |inner| value_type(machine, inner, depth + 1));
            machine.list_type(element)
        }
        _ => KINDS
            .iter()
            .find(|(_, names)| names.contains(&class))
            .map_or(unknown, |&(kind, _)| scalar(machine, kind)),
    };
    let allowed =
        option("enum").zip(call).and_then(|(values, call)| choice_type(machine, values, false, call.site()));
    // Anything else that is missing is written as its default. Flask-RESTful's integers have 0.
    let has_default =
        option("default").map_or(class == "Integer" && path.starts_with("flask_restful"), |it| !it.is_none());
    let sent = nullable_if(machine, !has_default, ty);
    apart(machine, sent, allowed.unwrap_or(ty))
}
