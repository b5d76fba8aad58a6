//! FastAPI and Starlette.

use api_flow::{
    Arguments, Atom, Decoration, Framework, Handler, Machine, Native, ObjectId, Package, Registry, Role,
    Route, TypeId, Value, is_url_like,
};
use api_model::{Name, surface::SlashRule, url::route_path};
use api_source::{
    languages::Dialect,
    program::{FunctionRef, Site},
    summary::{Call, Expr, Gathers, Parameter},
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
    let provider = machine.constant(
        FASTAPI.annotation(&parameter.modifiers, &["Depends"])?.first_or(&["dependency"])?,
        function,
        None,
    );
    Some(machine.call(&provider.only(Atom::is_code), &Arguments::new(machine.site_of(function), [])))
}

fn expand(machine: &mut Machine<'_>, route: &Route, handler: Atom, common: Handler) -> Vec<Handler> {
    let mut handlers = routes::expand(machine, route, handler, common);
    for handler in &mut handlers {
        if let Some(closure) = handler.closure {
            describe_response(machine, handler, closure.function, &route.options);
            describe_request(machine, handler, closure.function);
        }
    }
    handlers
}

fn describe_response(
    machine: &mut Machine<'_>,
    handler: &mut Handler,
    function: FunctionRef,
    options: &Arguments,
) {
    let as_type = |atom| if let Atom::Type(ty) = atom { Some(ty) } else { None };
    handler.declared = match options.named("response_model") {
        Some(model) => model.atoms().find_map(as_type).filter(|&ty| machine.ty(ty).role != Role::Empty),
        None => machine
            .program
            .function(function)
            .returns
            .as_ref()
            .map(|written| machine.resolve(written, machine.scope_of(function))),
    };
    handler.is_filtered =
        handler.declared.is_some_and(|ty| machine.ty(machine.innermost(ty)).class.is_some());
    let mut keys = |option| options.named(option).map(|keys| Vec::from_iter(machine.elements(keys).texts()));
    (handler.excluded, handler.included) =
        (keys("response_model_exclude").unwrap_or_default(), keys("response_model_include"));
}

fn describe_request(machine: &mut Machine<'_>, handler: &mut Handler, function: FunctionRef) {
    for parameter in machine
        .program
        .function(function)
        .parameters
        .iter()
        .filter(|parameter| parameter.gathers == Gathers::One)
    {
        let Some(written) = &parameter.ty else { continue };
        let ty = machine.resolve(written, machine.scope_of(function));
        let marker = parameter.default.as_ref().and_then(Expr::as_call).or(parameter
            .modifiers
            .annotations
            .first()
            .map(|it| &it.call));
        let has_default =
            parameter.default.as_ref().is_some_and(|default| default.as_call().is_none_or(Call::has_default));
        let is_in_path =
            handler.paths.iter().any(|path| route_path(path).contains(&format!("{{{}}}", parameter.name())));
        match marker.map(Call::name) {
            None | Some("Body") if machine.model(machine.unwrapped(ty)).validates => {
                (handler.request, handler.validates) = (Some(ty), true)
            }
            None | Some("Query")
                if machine.scalar_of(machine.innermost(ty)).is_some() && !has_default && !is_in_path =>
            {
                let name =
                    marker.and_then(|marker| marker.named("alias")?.text()).unwrap_or(parameter.name());
                handler.inputs.push(machine.required_input(name, handler));
            }
            _ => {}
        }
    }
}
