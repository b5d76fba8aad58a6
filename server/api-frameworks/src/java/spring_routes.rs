//! The functional routes of WebFlux and Spring MVC.

use api_flow::{
    Arguments, Atom, Framework, Handler, Machine, Native, ObjectId, Package, Registry, Route, Value,
};
use api_model::{surface::Part, url::http_method};
use api_source::languages::Dialect;

use crate::common::functions;

const SPRING: Package = Package(Dialect::Java, &["org.springframework.web"]);

static ROUTER: Native = Native {
    method: |machine, id, arguments| Some(step(machine, id, arguments)),
    is_router: true,
    ..Native::named("spring router")
};
/// A `method` and a `path`.
static PREDICATE: Native = Native::named("spring predicate");

pub(crate) struct SpringRoutes;

impl Framework for SpringRoutes {
    fn register(&self, registry: &mut Registry) {
        registry.signs.push("RouterFunction");
        registry.request_members(SPRING, Part::Query, &["queryParam", "queryParams", "param", "params"]);
        registry.request_members(SPRING, Part::Header, &["headers"]);
        registry.request_members(SPRING, Part::Cookie, &["cookies"]);
        registry.function(SPRING, &["route", "nest"], start);
        registry.function(
            SPRING,
            &["GET", "POST", "PUT", "PATCH", "DELETE", "RequestPredicates.path"],
            predicate,
        );
        registry.function(
            SPRING,
            &["ServerResponse.notFound", "ServerResponse.noContent"],
            functions::nothing,
        );
    }
}

fn start(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let router = machine.new_router(&ROUTER, arguments.site, "", &Value::default());
    router.objects().map(|id| step(machine, id, arguments)).collect()
}

fn predicate(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    machine.native(
        &PREDICATE,
        arguments.site,
        &[("method", &Value::text(&arguments.name)), ("path", &arguments.at(0))],
    )
}

/// `GET(path, handler)`, `andRoute(predicate, handler)` or `path(prefix, nested)`.
fn step(machine: &mut Machine<'_>, id: ObjectId, arguments: &Arguments) -> Value {
    let (this, site, first, last) =
        (Value::from(Atom::Object(id)), arguments.site, arguments.at(0), arguments.last());
    let [method, path] = ["method", "path"].map(|name| machine.hidden_in(&first, &PREDICATE, name));
    let path = path.with(&first.only(Atom::is_text));
    if let Some(verb) = http_method(&arguments.name).or_else(|| http_method(&method.texts().next()?)) {
        let path = if path.is_empty() { Value::text("") } else { path };
        machine.add_route(
            Some(id),
            Route {
                methods: vec![verb],
                path,
                handler: last.functions(),
                options: arguments.clone(),
                expand,
            },
        );
    } else if matches!(arguments.name.as_str(), "path" | "nest" | "andNest" | "and" | "add") {
        let builder = machine.new_router(&ROUTER, site, "nested", &Value::default());
        let built = machine.apply(&last, site, [&builder]);
        machine.mount(&this, &built.with(&last).with(&builder), &path, false, site);
    }
    this
}

fn expand(machine: &mut Machine<'_>, _: &Route, handler: Atom, common: Handler) -> Vec<Handler> {
    match machine.closures_in(&handler.into())[..] {
        [closure] => vec![machine.handler_for(closure, common)],
        _ => vec![Handler {
            also_runs: machine.referenced_methods(&handler.into()),
            returns: machine.apply(&handler.into(), common.site, [&Value::unknown()]),
            ..common
        }],
    }
}
