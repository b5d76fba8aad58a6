//! Express.

use api_flow::{Arguments, Atom, Framework, Machine, Native, ObjectId, Package, Registry, Route, Value};
use api_model::url::http_method;
use api_source::languages::Dialect;

use crate::common::{
    node,
    servers::{self, the},
};

const EXPRESS: Package = Package(Dialect::Script, &["express", "express-promise-router"]);

static ROUTER: Native = servers::router("express router", method);

pub(crate) struct Express;

impl Framework for Express {
    fn register(&self, registry: &mut Registry) {
        registry.servers.push(EXPRESS);
        registry.signs.extend(["\"express", "'express"]);
        registry.function(
            EXPRESS,
            &["express", "express.Router", "express-promise-router"],
            |machine, arguments| machine.new_router(&ROUTER, arguments.site, "", &Value::default()),
        );
        registry.value(EXPRESS, &["express.Express", "express.Application"], |machine, _, _| {
            the(machine, &ROUTER)
        });
        registry.hooks(EXPRESS).unknown_call.push(on_unknown_router);
    }
}

fn method(machine: &mut Machine<'_>, id: ObjectId, arguments: &Arguments) -> Option<Value> {
    let (this, site, first) = (Value::from(Atom::Object(id)), arguments.site, arguments.at(0));
    match arguments.name.as_str() {
        "use" => {
            let is_code = |atom| matches!(atom, Atom::Object(_)) || atom.is_callable();
            let prefix =
                if first.any(is_code) || arguments.positional.len() == 1 { Value::default() } else { first };
            let given = arguments.atoms(is_code);
            machine.mount(&this, &given, &prefix, false, site);
            let exchange = node::request_and_response(machine);
            machine.offer(&given, &exchange, None);
        }
        "route" => {
            let group = servers::group(machine, id, &first, site);
            group.objects().for_each(|id| machine.hide(id, "is route", &Value::computed()));
            return Some(group);
        }
        name if name == "all" || http_method(name).is_some() => {
            let mut route = servers::route(arguments, node::expand);
            if !machine.hidden(id, "is route").is_empty() {
                route.path = Value::text("");
            } else if arguments.positional.len() < 2 {
                return Some(Value::unknown());
            }
            let (path, handler) = (machine.flattened(&route.path), machine.flattened(&route.handler));
            servers::add(machine, id, Route { path, handler, ..route });
        }
        _ => return None,
    }
    Some(this)
}

/// A module may export a function that is given the application by code which is not followed.
fn on_unknown_router(machine: &mut Machine<'_>, arguments: &Arguments) -> Option<Value> {
    let takes_two =
        |closure: &api_flow::Closure| machine.program.function(closure.function).parameters.len() > 1;
    let is_route = machine.program.is_on_server(arguments.site.file)
        && http_method(&arguments.name).is_some()
        && arguments.at(0).texts().any(|path| path.starts_with('/'))
        && machine.closures_in(&arguments.last()).iter().any(takes_two);
    is_route.then(|| {
        the(machine, &ROUTER).objects().next().and_then(|router| method(machine, router, arguments))
    })?
}
