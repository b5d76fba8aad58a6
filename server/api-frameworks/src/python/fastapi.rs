//! FastAPI and Starlette.

use api_flow::{
    Arguments, Atom, Decoration, Framework, Handler, Machine, Native, ObjectId, Package, Registry, Route,
    TypeId, Value, is_url_like,
};
use api_model::{
    Name,
    surface::{Part, SlashRule},
};
use api_source::{
    languages::Dialect,
    program::{FunctionRef, Site},
    summary::{Expr, Parameter},
};

use super::{
    fastapi_handlers,
    shared::{signature, written::Place},
};
use crate::common::{flags, functions, routes};

const FASTAPI: Package = Package(Dialect::Python, &["fastapi", "starlette", "fastapi_utils"]);

const ROUTERS: &[&str] = &["FastAPI", "APIRouter", "Starlette", "InferringRouter"];
const APPLICATIONS: &[&str] = &["FastAPI", "Starlette"];
static ROUTER: Native = Native {
    member: router_member,
    method: router_method,
    is_router: true,
    ..Native::named("fastapi router")
};

pub(crate) struct FastApi;

impl Framework for FastApi {
    fn register(&self, registry: &mut Registry) {
        registry.servers.push(FASTAPI);
        registry.signs.extend(["fastapi", "FastAPI", "starlette"]);
        registry.function(FASTAPI, ROUTERS, new_router);
        registry.function(
            FASTAPI,
            &["JSONResponse", "ORJSONResponse", "Response", "jsonable_encoder"],
            functions::same,
        );
        registry.function(FASTAPI, &["HTTPException", "RedirectResponse"], functions::nothing);
        registry.function(FASTAPI, &["Depends", "Security", "run_in_threadpool"], functions::invoke);
        registry.method(FASTAPI, &["TemplateResponse"], |machine, _, arguments| {
            Some(functions::render_page(machine, arguments))
        });
        registry.request_members(FASTAPI, Part::Query, &["query_params"]);
        registry.request_members(FASTAPI, Part::Body, &["json", "form"]);
        registry.request_members(FASTAPI, Part::Header, &["headers"]);
        registry.request_members(FASTAPI, Part::Cookie, &["cookies"]);
        let hooks = registry.hooks(FASTAPI);
        hooks.decorator.push((routes::DECORATORS, decorator));
        hooks.applications.push(|machine| {
            let rules = [("redirects", SlashRule::Lenient), ("exact", SlashRule::Exact)];
            rules.map(|(key, rule)| (machine.published("fastapi applications", key), rule)).into()
        });
        hooks.unknown_call.push(routes::unknown_call);
        hooks.initialise.push(initialise);
        hooks.method.push(routes::inherited_method);
        hooks.parameter.push(dependency);
    }
}

fn new_router(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let router = machine.new_router(&ROUTER, arguments.site, "", &arguments.keyword("prefix"));
    if APPLICATIONS.contains(&arguments.name.as_str()) {
        serve(machine, &router, arguments);
    }
    router
}

/// Only an application's own `redirect_slashes` counts, and not that of a router which it includes.
fn serve(machine: &mut Machine<'_>, application: &Value, arguments: &Arguments) {
    let is_exact = arguments.named("redirect_slashes").is_some()
        && flags::written(machine, arguments.site.file, "redirect_slashes") == Some(false);
    machine.publish("fastapi applications", if is_exact { "exact" } else { "redirects" }, application);
}

/// Whatever takes a router's routes may serve them.
fn router_member(machine: &mut Machine<'_>, id: ObjectId, name: Name, _: Site) -> Option<Value> {
    if name == "routes" {
        machine.hand_on(&Atom::Object(id).into());
    }
    None
}

fn initialise(machine: &mut Machine<'_>, id: ObjectId, ty: TypeId, arguments: &Arguments) {
    if machine.extends(ty, FASTAPI, ROUTERS) {
        routes::inherit(machine, id, new_router, arguments);
    }
    if machine.extends(ty, FASTAPI, APPLICATIONS) {
        serve(machine, &Atom::Object(id).into(), arguments);
    }
}

fn decorator(machine: &mut Machine<'_>, decoration: &Decoration<'_>) {
    routes::decorate(machine, decoration, &ROUTER, expand);
    // A router that was not followed has this shape too. So has `mock.patch("a.b")`, but not with a path.
    let path = decoration.arguments.at_or(0, &["path", "rule"]);
    if !decoration.receiver.any(Atom::is_traced)
        && path.texts().any(|path| is_url_like(&path) && path.starts_with('/'))
    {
        let route = routes::route(machine, path, decoration.target.clone(), &decoration.arguments, expand);
        machine.add_route(None, route);
    }
}

fn router_method(machine: &mut Machine<'_>, id: ObjectId, arguments: &Arguments) -> Option<Value> {
    let (this, site, path) = (Value::from(Atom::Object(id)), arguments.site, arguments.at_or(0, &["path"]));
    match arguments.name.as_str() {
        "include_router" => {
            machine.note_mounted(&arguments.at_or(0, &["router"]), site);
            machine.mount(&this, &arguments.at_or(0, &["router"]), &arguments.keyword("prefix"), false, site)
        }
        "mount" => machine.mount(&this, &arguments.at_or(1, &["app"]), &path, false, site),
        "add_api_route" | "add_route" => {
            let route = routes::route(
                machine,
                path,
                arguments.at_or(1, &["endpoint"]).only(Atom::is_code),
                arguments,
                expand,
            );
            machine.add_route(Some(id), route);
        }
        _ => return None,
    }
    Some(Value::default())
}

/// `Annotated[Client, Depends(make)]`.
fn dependency<'a>(
    machine: &mut Machine<'a>,
    function: FunctionRef,
    parameter: &'a Parameter,
) -> Option<Value> {
    // A default is evaluated as any other is.
    if let Some(Expr::Call(_)) = parameter.default {
        return None;
    }
    let written =
        signature::dependency(Place::around(machine.program, function), parameter)?.at_or(0, "dependency")?;
    let provider = machine.constant(written.expr, written.place.function, None);
    Some(machine.call(&provider.only(Atom::is_code), &Arguments::new(machine.site_of(function), [])))
}

fn expand(machine: &mut Machine<'_>, route: &Route, handler: Atom, common: Handler) -> Vec<Handler> {
    let mut handlers = routes::expand(machine, route, handler, common);
    for handler in &mut handlers {
        if let Some(closure) = handler.closure {
            fastapi_handlers::describe(machine, handler, closure.function, &route.options);
        }
    }
    handlers
}
