//! Django Ninja: its routers, its operations and its model schemas.

use std::sync::LazyLock;

use api_flow::{
    Arguments, Atom, Framework, Handler, Machine, Model, Native, ObjectId, Package, Property, Registry, Role,
    Route, TypeId, Value,
};
use api_model::{Name, Scalar, surface::Part};
use api_source::{
    languages::Dialect,
    program::FunctionRef,
    summary::{Expr, Key},
};
use precedent_base::text::pattern;
use regex::Regex;

use super::{
    pydantic_fields,
    shared::{
        dumping::Dump,
        signature::{MARKERS, Signature},
        tables::{Column, Table},
        types::{nullable_if, scalar, sent_as, spelt, union},
        written::{Called, Place, Written, attribute, decorators, meta},
    },
};
use crate::common::routes;

const NINJA: Package = Package(Dialect::Python, &["ninja", "ninja_extra"]);

const ROUTERS: &[&str] = &["NinjaAPI", "NinjaExtraAPI", "Router"];
static ROUTER: Native = Native {
    member: |_, id, name, _| (name == "urls").then(|| Atom::Object(id).into()),
    method: add_router,
    is_router: true,
    ..Native::named("ninja router")
};

pub(crate) struct Ninja;

impl Framework for Ninja {
    fn register(&self, registry: &mut Registry) {
        registry.servers.push(NINJA);
        registry.signs.push("from ninja");
        registry.function(NINJA, ROUTERS, new_router);
        registry.types(NINJA, MARKERS, Role::Annotated);
        let hooks = registry.hooks(NINJA);
        hooks.decorator.push((routes::DECORATORS, |machine, decoration| {
            routes::decorate(machine, decoration, &ROUTER, expand)
        }));
        hooks.initialise.push(|machine, id, ty, arguments| {
            if machine.extends(ty, NINJA, ROUTERS) {
                routes::inherit(machine, id, new_router, arguments);
            }
        });
        hooks.model.push(model_schema);
    }
}

fn new_router(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    machine.new_router(&ROUTER, arguments.site, "", &Value::default())
}

/// The router may be given by its dotted path.
fn add_router(machine: &mut Machine<'_>, id: ObjectId, arguments: &Arguments) -> Option<Value> {
    if arguments.name != "add_router" {
        return None;
    }
    let (given, site) = (arguments.at_or(1, &["router"]), arguments.site);
    let mut routers = given.without(Atom::is_text);
    for dotted in given.texts() {
        let found = dotted
            .rsplit_once('.')
            .and_then(|(module, name)| Some((machine.program.module(site.file, module)?, name)));
        routers.add(&found.map_or_else(Value::unknown, |(module, name)| {
            machine.member(&Atom::Module(module).into(), name.into(), site)
        }));
    }
    machine.note_mounted(&routers, site);
    machine.mount(&Atom::Object(id).into(), &routers, &arguments.at_or(0, &["prefix"]), false, site);
    Some(Value::default())
}

fn expand(machine: &mut Machine<'_>, route: &Route, handler: Atom, mut common: Handler) -> Vec<Handler> {
    // A converter stands before its variable: `{int:id}`.
    static CONVERTED: LazyLock<Regex> = LazyLock::new(|| pattern(r"\{(\w+:\w+)\}"));
    common.paths.iter_mut().for_each(|path| *path = CONVERTED.replace_all(path, "<$1>").into_owned());
    let mut handlers = routes::expand(machine, route, handler, common);
    for handler in &mut handlers {
        let Some(function) = handler.closure.map(|closure| closure.function) else { continue };
        handler.returns_status = false;
        if let Some(operation) = (Place { program: machine.program, function }).call_at(route.options.site) {
            describe_response(machine, handler, function, operation);
        }
        let mut signature = Signature::new(handler);
        signature.add_function(machine, function, 1);
        signature.finish();
    }
    handlers
}

fn describe_response(
    machine: &mut Machine<'_>,
    handler: &mut Handler,
    function: FunctionRef,
    operation: Called<'_>,
) {
    let Some(response) = operation.named("response") else { return };
    let (followed, mut schemas) = (response.followed(), Vec::new());
    match followed.expr {
        Expr::Object(by_status, _) => {
            for entry in by_status {
                let Key::Computed(key) = &entry.key else { continue };
                let (key, schema) = (followed.with(key), followed.with(&entry.value));
                let status = key.status().filter(|&status| status < 300);
                if status.is_some() || key.name() == "codes_2xx" {
                    handler.status = handler.status.or(status);
                    schemas.extend(Some(schema).filter(|schema| !schema.is_none()));
                }
            }
        }
        _ => schemas.push(response),
    }
    let members = schemas.into_iter().map(|schema| spelt(machine, schema)).collect();
    let ty = union(machine, members);
    let mut ty = Dump::of(operation, "", false).applied(machine, ty);
    if let Some(paginate) = decorators(machine.program, function).find(|it| it.name() == "paginate") {
        ty = paginated(machine, handler, paginate, ty);
    }
    (handler.declared, handler.is_filtered) = (Some(ty), true);
}

fn paginated(machine: &mut Machine<'_>, handler: &mut Handler, paginate: Called<'_>, list: TypeId) -> TypeId {
    let (program, unknown, setting) =
        (machine.program, machine.unknown_type(), Name::from("NINJA_PAGINATION_CLASS"));
    let is_configured = (0..program.files.len() as u32).any(|file| program.has_variable(file, setting));
    let parameters = match paginate.positional().next().map(Written::name) {
        None if is_configured => return unknown,
        None | Some("LimitOffsetPagination") => ["limit", "offset"],
        Some("PageNumberPagination") => ["page", "page_size"],
        Some(_) => return unknown,
    };
    let (owner, count) = (handler.name, scalar(machine, Scalar::Integer));
    let property = |name: &str, ty| Property::new(name.into(), ty, owner, Some(paginate.site()));
    handler.inputs.extend(parameters.map(|name| (Part::Query, property(name, count))));
    let model =
        Model { properties: vec![property("items", list), property("count", count)], ..Model::default() };
    machine.made_type(&owner, paginate.site(), "", |_| model)
}

/// Its declared fields, after those that `Meta` takes from a Django model.
fn model_schema(machine: &mut Machine<'_>, ty: TypeId) -> Option<Model> {
    let (program, class) = (machine.program, machine.ty(ty).class?);
    let mut model =
        machine.extends(ty, NINJA, &["ModelSchema"]).then(|| pydantic_fields::model(machine, ty))??;
    let option = |key: &str, earlier: &str| {
        meta(program, class, key)
            .or_else(|| attribute(program, program.nested_class(class, "Config".into())?, earlier))
    };
    let table = option("model", "model").and_then(Written::class).map(|table| Table::of(machine, table));
    let names = |key, earlier| option(key, earlier).map_or(Some(Vec::new()), Written::texts);
    let lists = (
        names("fields", "model_fields"),
        names("exclude", "model_exclude"),
        names("fields_optional", "model_fields_optional"),
    );
    let (Some(table), (Some(mut listed), Some(excluded), Some(optional))) = (table, lists) else {
        return Some(Model { is_open: true, ..model });
    };
    let (everything, owner) = (Name::from("__all__"), program.class(class).name);
    if listed.is_empty() || listed == [everything] {
        model.is_open |= table.is_open;
        let key = table.primary_key().is_none().then_some("id".into());
        listed = key.into_iter().chain(table.columns.iter().map(|column| column.name)).collect();
    }
    listed
        .retain(|name| !excluded.contains(name) && model.properties.iter().all(|own| own.code_name != *name));
    for name in listed {
        let column = table.column(&name);
        let ty = match column {
            Some(column) if column.class == "DecimalField" => sent_as(machine, Scalar::Text),
            Some(column) => column.plain_type(machine, table.class),
            None if name == "id" => table.key_type(machine),
            None => machine.unknown_type(),
        };
        let is_optional = optional.contains(&name) || optional == [everything];
        let may_be_empty = |it: Column<'_>| {
            !it.is_relation()
                && (it.call.is_set("blank") || it.call.is_set("primary_key") || it.is_automatic())
        };
        let is_nullable = is_optional || column.is_none_or(|it| it.is_nullable() || may_be_empty(it));
        // A relation is required whatever its default.
        let is_required = !is_nullable && column.is_some_and(|it| it.is_relation() || !it.is_optional());
        let mut property =
            Property::new(name, nullable_if(machine, is_nullable, ty), owner, column.map(|it| it.site));
        if column.is_some_and(|it| it.is_relation() && !it.is_many()) {
            property.received_as = format!("{name}_id").into();
            property.sent_as = property.received_as;
        }
        model.set(Property { is_required, ..property });
    }
    Some(model)
}
