//! Ktor's routing.

use api_flow::{
    Arguments, Atom, Closure, Framework, Handler, Machine, Native, ObjectId, Package, Registry, Route, Value,
};
use api_model::{Name, surface::Part, url::http_method};
use api_source::{languages::Dialect, program::Site};

use crate::common::servers::{self, the};

const KTOR: Package = Package(Dialect::Java, &["io.ktor.server"]);

static ROUTE: Native = servers::router("ktor route", routing);
/// The call, its context and its request are one here.
static CALL: Native = Native { member, method, is_exchanged: true, ..Native::named("ktor call") };
static QUERY: Native = Native {
    member: |machine, _, key, site| taken(machine, Part::Query, key, site),
    ..Native::named("ktor query")
};
static HEADERS: Native = Native {
    member: |machine, _, key, site| taken(machine, Part::Header, key, site),
    ..Native::named("ktor headers")
};

pub(crate) struct KtorServer;

impl Framework for KtorServer {
    fn register(&self, registry: &mut Registry) {
        registry.servers.push(KTOR);
        registry.signs.push("io.ktor");
        registry.function(KTOR, &["routing"], |machine, arguments| {
            let root = machine.new_router(&ROUTE, arguments.site, "", &Value::default());
            machine.apply_within(&root, &arguments.last(), arguments.site)
        });
        registry.value(KTOR, &["routing.Route", "routing.Routing"], |machine, _, _| the(machine, &ROUTE));
        registry.value(KTOR, &["ApplicationCall", "RoutingCall", "RoutingContext"], |machine, _, _| {
            the(machine, &CALL)
        });
    }
}

fn routing(machine: &mut Machine<'_>, id: ObjectId, arguments: &Arguments) -> Option<Value> {
    let (site, body) = (arguments.site, arguments.last().functions());
    let path = if arguments.positional.len() > 1 { arguments.at(0) } else { Value::text("") };
    match arguments.name.as_str() {
        _ if body.is_empty() => return None,
        "route" => {
            let group = servers::group(machine, id, &path, site);
            machine.apply_within(&group, &body, site);
        }
        "authenticate" | "rateLimit" | "accept" | "contentType" | "host" => {
            _ = machine.apply_within(&Atom::Object(id).into(), &body, site)
        }
        name if http_method(name).is_some() => {
            servers::add(machine, id, Route { path, ..servers::route(arguments, expand) })
        }
        _ => return None,
    }
    Some(Value::default())
}

fn expand(machine: &mut Machine<'_>, route: &Route, body: Atom, common: Handler) -> Vec<Handler> {
    let this = the(machine, &CALL).atoms().next();
    let mut handlers = servers::sinking(machine, route, body, common);
    for handler in &mut handlers {
        handler.closure = handler.closure.map(|closure| Closure { this, ..closure });
        // `post<Course> { }` is given the body.
        handler.request = route.options.ty.filter(|_| !handler.methods.contains(&"GET".into()));
        handler.validates = true;
    }
    handlers
}

fn member(machine: &mut Machine<'_>, id: ObjectId, name: Name, _: Site) -> Option<Value> {
    match name.as_str() {
        "call" | "request" => Some(Atom::Object(id).into()),
        "queryParameters" => Some(the(machine, &QUERY)),
        "headers" => Some(the(machine, &HEADERS)),
        _ => None,
    }
}

fn taken(machine: &mut Machine<'_>, part: Part, key: Name, site: Site) -> Option<Value> {
    machine.note_taken(part, key, site);
    Some(Value::computed())
}

fn method(machine: &mut Machine<'_>, _: ObjectId, arguments: &Arguments) -> Option<Value> {
    let is_status = |atom| matches!(atom, Atom::Library(path) if path.contains("HttpStatusCode"));
    match arguments.name.as_str() {
        "respond" | "respondNullable" => {
            let body = arguments.named("message").cloned().unwrap_or_else(|| arguments.last());
            servers::reply(machine, &body.without(is_status), arguments)
        }
        "receive" | "receiveNullable" => {
            let body = Value::from_iter(arguments.ty.map(Atom::Typed));
            servers::bind(machine, Part::Body, &body).map(|_| body.or_unknown())
        }
        _ => None,
    }
}
