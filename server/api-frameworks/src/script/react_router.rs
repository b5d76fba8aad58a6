//! React Router's and Remix's loaders.

use api_flow::{Arguments, Atom, Framework, Machine, ObjectId, Package, Registry, Value};
use api_model::Name;
use api_source::{
    languages::Dialect,
    program::{Site, Symbol},
};

const ROUTER: Package =
    Package(Dialect::Script, &["react-router", "react-router-dom", "@remix-run", "@tanstack/react-router"]);

pub(crate) struct ReactRouter;

impl Framework for ReactRouter {
    fn register(&self, registry: &mut Registry) {
        registry.function(ROUTER, &["useLoaderData"], use_loader_data);
        registry.not_requests(&[
            "navigate",
            "redirect",
            "Navigate",
            "Link",
            "NavLink",
            "Route",
            "matchPath",
            "useMatch",
            "generatePath",
        ]);
        registry.hooks(ROUTER).options.push(("loader", route));
    }
}

/// What a route's loader returns goes to the file of its component, or else to the loader's own.
fn route(machine: &mut Machine<'_>, route: ObjectId, site: Site) {
    let route = Value::from(Atom::Object(route));
    let (loader, component) = (machine.key_of(&route, "loader"), machine.key_of(&route, "Component"));
    let data = machine.apply(&loader, site, []);
    for closure in machine.closures_in(&loader.with(&component)) {
        machine.publish("loaded", machine.program.path(closure.function.file).as_str(), &data);
    }
}

fn use_loader_data(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let site = arguments.site;
    let mut data = machine.published("loaded", machine.program.path(site.file).as_str());
    for name in ["loader", "clientLoader"]
        .map(Name::from)
        .into_iter()
        .filter(|&name| machine.program.has_variable(site.file, name))
        .collect::<Vec<_>>()
    {
        let loader = machine.symbol_value(Symbol::Variable(site.file, name), site);
        data.add(&machine.apply(&loader, site, []));
    }
    data.or_unknown()
}
