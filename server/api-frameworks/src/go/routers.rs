//! The routers of net/http, Gin, Echo, chi, gorilla/mux and Fiber, which differ in little but their words.

use api_flow::{
    Arguments, Atom, Framework, Handler, Machine, Native, ObjectId, Package, Registry, Route, Value,
    methods_in,
};
use api_model::url::http_method;
use api_source::languages::Dialect;

use crate::common::{
    functions,
    servers::{self, the},
};

const HTTP: Package = Package(Dialect::Go, &["net/http"]);
#[rustfmt::skip]
const ROUTERS: Package = Package(Dialect::Go, &[
    "github.com/gin-gonic/gin", "github.com/labstack/echo", "github.com/go-chi/chi", "github.com/gorilla/mux", "github.com/gofiber/fiber",
]);

static ROUTER: Native = servers::router("go router", method);
/// What gorilla's `HandleFunc` gives, on which `Methods` is called.
static ADDED: Native = Native { method: restrict, ..Native::named("go route") };

pub(crate) struct Routers;

impl Framework for Routers {
    fn register(&self, registry: &mut Registry) {
        registry.servers.push(ROUTERS);
        registry.signs.extend(["net/http", "gin-gonic", "labstack/echo", "gofiber"]);
        let new = |machine: &mut Machine<'_>, arguments: &Arguments| {
            machine.new_router(&ROUTER, arguments.site, "", &Value::default())
        };
        registry.function(ROUTERS, &["New", "Default", "NewRouter", "NewMux"], new);
        registry.function(HTTP, &["NewServeMux"], new);
        let unknown = |machine: &mut Machine<'_>, _, _| the(machine, &ROUTER);
        registry.value(
            ROUTERS,
            &["Engine", "RouterGroup", "IRouter", "IRoutes", "Echo", "Group", "Router", "Mux", "App"],
            unknown,
        );
        registry.value(HTTP, &["ServeMux"], unknown);
        registry.function(HTTP, &["HandleFunc", "Handle"], |machine, arguments| {
            let default = the(machine, &ROUTER);
            machine.call_method(&default, arguments.name, arguments)
        });
        registry.function(HTTP, &["HandlerFunc"], functions::same);
        registry.function(HTTP, &["StripPrefix"], |_, arguments| arguments.at(1));
    }
}

fn method(machine: &mut Machine<'_>, id: ObjectId, arguments: &Arguments) -> Option<Value> {
    let (this, site, first) = (Value::from(Atom::Object(id)), arguments.site, arguments.at(0));
    match arguments.name.as_str() {
        "Group" | "Route" | "PathPrefix" => {
            // chi's `Group` has no prefix, and hands its function the router.
            let group =
                if first.any(Atom::is_callable) { this } else { servers::group(machine, id, &first, site) };
            if arguments.name == "Route" || first.any(Atom::is_callable) {
                machine.apply(&arguments.last(), site, [&group]);
            }
            return Some(group);
        }
        "Mount" | "Handle" if !machine.routers_in(&arguments.last()).is_empty() => {
            machine.mount(&this, &arguments.last(), &first, false, site)
        }
        "Handle" | "HandleFunc" | "Add" | "Method" | "MethodFunc" => {
            return Some(handle(machine, id, arguments));
        }
        name if name == "Any" || http_method(name).is_some() => {
            // Echo takes the handler first, and the others last.
            let is_echo =
                machine.program.code(site.file).imports.iter().any(|it| it.module.contains("labstack/echo"));
            let handler = if is_echo { arguments.at(1) } else { arguments.last() };
            servers::add(machine, id, Route { handler, ..servers::route(arguments, servers::sinking) });
        }
        // gorilla's, after a path.
        "Handler" | "HandlerFunc" => {
            let route = Route {
                path: [Value::text(""), Value::text("*")].into_iter().collect(),
                ..servers::route(arguments, expand)
            };
            servers::add(machine, id, route);
            return Some(Atom::Object(machine.native_at(&ADDED, site, "".into())).into());
        }
        "With" | "Use" | "Subrouter" | "StrictSlash" => {}
        _ => return None,
    }
    Some(this)
}

/// Its method stands before the path, in the same string or in one of its own.
fn handle(machine: &mut Machine<'_>, router: ObjectId, arguments: &Arguments) -> Value {
    let (mut route, named) = (servers::route(arguments, expand), methods_in(&arguments.at(0)));
    let parted = route.path.texts().find_map(|text| text.as_str().split_once(' '));
    if !named.is_empty() {
        (route.methods, route.path) = (named.texts().collect(), arguments.at(1));
    } else if let Some((method, path)) = parted {
        (route.methods, route.path) = (Vec::from_iter(http_method(method)), Value::text(path.trim()));
    }
    servers::add(machine, router, route);
    Atom::Object(machine.native_at(&ADDED, arguments.site, "".into())).into()
}

fn restrict(machine: &mut Machine<'_>, id: ObjectId, arguments: &Arguments) -> Option<Value> {
    if arguments.name == "Methods" {
        machine.hide(id, "methods", &methods_in(&arguments.atoms(|_| true)));
    }
    Some(Atom::Object(id).into())
}

fn expand(machine: &mut Machine<'_>, route: &Route, handler: Atom, mut common: Handler) -> Vec<Handler> {
    let added = machine.native_at(&ADDED, route.options.site, "".into());
    common.methods.extend(machine.hidden(added, "methods").texts());
    let serving = machine
        .extensions_for(handler, "ServeHTTP".into())
        .first()
        .map(|&it| machine.method_closure(it, None));
    let function = serving.and_then(|closure| machine.closure_value(closure).atoms().next());
    servers::sinking(machine, route, function.unwrap_or(handler), common)
}
