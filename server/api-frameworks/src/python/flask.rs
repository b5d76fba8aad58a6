//! Flask and Quart, with the resources of Flask-RESTful and Flask-RESTX.

use api_flow::{Arguments, Atom, Framework, Machine, Native, ObjectId, Package, Registry, TypeId, Value};
use api_model::{
    Name,
    surface::{Part, SlashRule},
};
use api_source::{languages::Dialect, program::Site};

use crate::common::{functions, routes};

const FLASK: Package = Package(
    Dialect::Python,
    &["flask", "quart", "flask_restful", "flask_restx", "flask_restplus", "flask_smorest", "flask_login"],
);

const ROUTERS: &[&str] = &["Flask", "Quart", "Blueprint", "Api", "Namespace"];
const APPLICATIONS: &[&str] = &["Flask", "Quart"];
static ROUTER: Native =
    Native { member: config, method: router_method, is_router: true, ..Native::named("flask router") };

pub(crate) struct Flask;

impl Framework for Flask {
    fn register(&self, registry: &mut Registry) {
        registry.servers.push(FLASK);
        registry.signs.extend(["flask", "quart"]);
        registry.function(FLASK, ROUTERS, new_router);
        registry.value(FLASK, &["session", "g", "current_app.config"], functions::store);
        registry.function(FLASK, &["jsonify"], jsonify);
        registry.function(
            FLASK,
            &["make_response", "Response", "login_required", "current_app.response_class"],
            functions::same,
        );
        registry.function(FLASK, &["abort", "redirect"], functions::nothing);
        registry.function(FLASK, &["render_template"], render_template);
        registry.request_members(FLASK, Part::Query, &["args"]);
        registry.request_members(FLASK, Part::Body, &["json", "get_json", "form", "files"]);
        registry.request_members(FLASK, Part::Header, &["headers"]);
        registry.request_members(FLASK, Part::Cookie, &["cookies"]);
        let hooks = registry.hooks(FLASK);
        hooks.decorator.push((routes::DECORATORS, |machine, decoration| {
            routes::decorate(machine, decoration, &ROUTER, routes::expand)
        }));
        hooks.applications.push(applications);
        hooks.initialise.push(initialise);
        hooks
            .static_method
            .push(|_, class, arguments| (arguments.name == "as_view").then(|| Atom::Class(class).into()));
    }
}

fn new_router(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let mut prefix = ["prefix", "url_prefix", "path"]
        .iter()
        .find_map(|key| arguments.named(key))
        .cloned()
        .unwrap_or_default();
    // A namespace is served under its name.
    if arguments.name == "Namespace" && prefix.is_empty() {
        prefix = arguments.at(0);
    }
    let router = machine.new_router(&ROUTER, arguments.site, "", &prefix);
    // `Api(blueprint)` serves beneath what it is given.
    if arguments.at(0).any(|atom| !atom.is_text()) {
        machine.mount(&arguments.at(0), &router, &Value::default(), false, arguments.site);
    }
    if APPLICATIONS.contains(&arguments.name.as_str()) {
        machine.publish("flask", "applications", &router);
    }
    router
}

fn applications(machine: &mut Machine<'_>) -> Vec<(Value, SlashRule)> {
    let url_map = functions::store(machine, "url_map".into(), Site::default());
    let is_strict = machine.key_of(&url_map, "strict_slashes").is_empty();
    vec![(
        machine.published("flask", "applications"),
        if is_strict { SlashRule::Adds } else { SlashRule::Lenient },
    )]
}

fn initialise(machine: &mut Machine<'_>, id: ObjectId, ty: TypeId, arguments: &Arguments) {
    if machine.extends(ty, FLASK, ROUTERS) {
        routes::inherit(machine, id, new_router, arguments);
    }
    if machine.extends(ty, FLASK, APPLICATIONS) {
        machine.publish("flask", "applications", &Atom::Object(id).into());
    }
}

fn config(machine: &mut Machine<'_>, _: ObjectId, name: Name, site: Site) -> Option<Value> {
    (name == "config" || name == "url_map").then(|| functions::store(machine, name, site))
}

/// A prefix that is given when a router is mounted replaces its own.
fn router_method(machine: &mut Machine<'_>, id: ObjectId, arguments: &Arguments) -> Option<Value> {
    let (this, site, given) = (Value::from(Atom::Object(id)), arguments.site, arguments.at(0));
    let (path, handler) = match arguments.name.as_str() {
        "add_url_rule" => (arguments.at_or(0, &["rule"]), arguments.atoms(Atom::is_code)),
        "add_resource" => (functions::any(machine, &arguments.after(1)).only(Atom::is_text), given),
        "register_blueprint" | "add_namespace" => {
            let prefix = arguments.at_or(1, &["url_prefix", "path"]);
            machine.note_mounted(&given, site);
            machine.mount(&this, &given, &prefix, !prefix.is_empty(), site);
            return Some(Value::default());
        }
        "init_app" => {
            machine.mount(&given, &this, &Value::default(), false, site);
            return Some(Value::default());
        }
        "namespace" => {
            let namespace = new_router(machine, &Arguments { name: "Namespace".into(), ..arguments.clone() });
            machine.mount(&this, &namespace, &Value::default(), false, site);
            return Some(namespace);
        }
        _ => return None,
    };
    let route = routes::route(machine, path, handler, arguments, routes::expand);
    machine.add_route(Some(id), route);
    Some(Value::default())
}

fn jsonify(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    if arguments.positional.is_empty() { machine.keyword_dictionary(arguments) } else { arguments.at(0) }
}

/// Every page also sees the session and `g`.
fn render_template(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let mut arguments = arguments.clone();
    for name in ["session", "g"].map(Name::from) {
        arguments.named.push((name, functions::store(machine, name, arguments.site), arguments.site.mark));
    }
    functions::render_page(machine, &arguments)
}
