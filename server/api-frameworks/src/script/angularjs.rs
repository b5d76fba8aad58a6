//! AngularJS, which injects services by the names of parameters.

use api_flow::{
    Arguments, Atom, Client, ClientState, Closure, Framework, Kind, Machine, Native, ObjectId, Package,
    Registry, Value,
};
use api_model::{Name, url::http_method};
use api_source::{languages::Dialect, lower::CONTROLLER, program::Site};

use crate::common::{components, functions};

const ANGULAR: Package = Package(Dialect::Script, &["angular"]);

static HTTP: Client = Client::new(&["", "get", "post", "put", "patch", "delete"], &[]);
static RESOURCE: Native = Native { method: resource_action, ..Native::named("angularjs resource") };
static DEFERRED: Native = Native { member: promise, method: resolve, ..Native::named("angularjs deferred") };
const ACTIONS: &[(&str, &str)] =
    &[("get", "GET"), ("query", "GET"), ("save", "POST"), ("remove", "DELETE"), ("delete", "DELETE")];

pub(crate) struct AngularJs;

impl Framework for AngularJs {
    fn register(&self, registry: &mut Registry) {
        registry.signs.push("$resource");
        registry.client(ANGULAR, &["$http"], &HTTP);
        registry.value(ANGULAR, &["$rootScope"], functions::store);
        registry.function(ANGULAR, &["angular.extend", "angular.merge"], functions::assign);
        registry.function(ANGULAR, &["angular.copy", "$q.when", "$q.resolve", "$q.all"], functions::same);
        registry.function(ANGULAR, &["$q.defer"], |machine, arguments| {
            machine.native(&DEFERRED, arguments.site, &[])
        });
        registry.function(ANGULAR, &["$resource"], resource);
        registry.function(ANGULAR, &[CONTROLLER], |machine, arguments| {
            controller_scope(machine, &arguments.at(0))
        });
        registry.method(ANGULAR, &["controller", "factory", "service", "component", "directive"], define);
        registry
            .hooks(ANGULAR)
            .options
            .extend([("templateUrl", view as fn(&mut Machine<'_>, _, _)), ("controller", view)]);
    }
}

fn controller_scope(machine: &mut Machine<'_>, names: &Value) -> Value {
    names
        .texts()
        .map(|name| machine.published("controllers", name.split(' ').next().unwrap_or_default()))
        .collect()
}

fn define(machine: &mut Machine<'_>, _: &Value, arguments: &Arguments) -> Option<Value> {
    let (name, definition, site) = (arguments.at(0).texts().next()?, arguments.at(1), arguments.site);
    let made = run_injected(machine, &definition, site);
    match arguments.name.as_str() {
        "controller" => machine.publish("controllers", &name, &made),
        "factory" | "service" => machine.publish("services", &name, &made),
        _ => {
            let scopes: Value =
                made.with(&definition).objects().map(|options| machine.hidden(options, "scope")).collect();
            components::register(
                machine,
                &name,
                &if scopes.is_empty() { machine.of_kind(&definition, Kind::Dictionary) } else { scopes },
            );
        }
    }
    Some(Value::unknown())
}

/// Runs a function whose parameters are injected, and gives its scope with what it returns.
fn run_injected(machine: &mut Machine<'_>, definition: &Value, site: Site) -> Value {
    let (listed, mut made) = (machine.positions(definition), Value::default());
    for closure in machine.closures_in(&listed.last().cloned().unwrap_or_default().with(definition)) {
        let scope = Atom::Object(machine.allocate(Kind::Dictionary, machine.site_of(closure.function)));
        let parameters = machine.program.function(closure.function).parameters.iter().enumerate();
        let names = parameters.map(|(at, parameter)| {
            listed.get(at).and_then(|name| name.texts().next()).unwrap_or(parameter.name())
        });
        let inject = |name: Name| match name.as_str() {
            "$scope" => scope.into(),
            _ if name.starts_with('$') => machine.library_value(name, site),
            _ => machine.published("services", &name),
        };
        let injected = names.map(inject).collect();
        made.add(
            &machine.invoke(Closure { this: Some(scope), ..closure }, injected, site).with(&scope.into()),
        );
    }
    made
}

/// A template is tied to its controller in any options object.
fn view(machine: &mut Machine<'_>, id: ObjectId, site: Site) {
    let options = Value::from(Atom::Object(id));
    let [selector, controller, aliases, url, inline] =
        ["selector", "controller", "controllerAs", "templateUrl", "template"]
            .map(|key| machine.key_of(&options, key));
    let template = url.with(&inline);
    if !selector.is_empty() || template.is_empty() {
        return;
    }
    let scope = controller_scope(machine, &controller).with(&run_injected(machine, &controller, site));
    let named = machine.allocate_for(Kind::Dictionary, site, "aliases".into());
    aliases.texts().chain(["$ctrl".into()]).for_each(|alias| machine.put(named, alias, &scope, site));
    machine.hide(id, "scope", &scope);
    machine.render(&template, &scope.with(&Atom::Object(named).into()), site);
}

fn resource(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    machine.native(&RESOURCE, arguments.site, &[("url", &arguments.at(0)), ("actions", &arguments.at(2))])
}

/// An action has a method, and may have a URL of its own. It gives an object that is filled when the reply comes.
fn resource_action(machine: &mut Machine<'_>, id: ObjectId, arguments: &Arguments) -> Option<Value> {
    let (actions, usual) =
        (machine.hidden(id, "actions"), ACTIONS.iter().find(|(name, _)| arguments.name == *name));
    let action = machine.key_of(&actions, &arguments.name);
    let [method, url] = ["method", "url"].map(|key| machine.key_of(&action, key));
    if action.is_empty() && usual.is_none() {
        return None;
    }
    let method = method
        .texts()
        .find_map(|method| http_method(&method))
        .unwrap_or(usual.map_or("GET", |(_, method)| method).into());
    let url = if url.is_empty() { machine.hidden(id, "url") } else { url };
    // A last variable that is not given is left out.
    let shorter: Value = url
        .texts()
        .filter_map(|url| url.as_str().rsplit_once("/:").filter(|(_, last)| !last.contains('/')))
        .map(|(rest, _)| Value::text(rest))
        .collect();
    let url = if arguments.name == "query" && !shorter.is_empty() { shorter } else { url };
    let state = ClientState {
        url,
        method: Atom::Text(method).into(),
        payload: Value::unknown(),
        query: Value::unknown(),
        ..ClientState::default()
    };
    let reply = Value::from(Atom::Body(machine.send(state, arguments.site)));
    let on_success =
        arguments.positional.iter().find(|given| given.any(Atom::is_callable)).cloned().unwrap_or_default();
    machine.apply(&on_success, arguments.site, [&reply]);
    let filled = machine.dictionary(arguments.site, &[("$promise", reply.clone())]);
    Some(filled.with(&reply))
}

fn resolve(machine: &mut Machine<'_>, id: ObjectId, arguments: &Arguments) -> Option<Value> {
    if arguments.name == "resolve" {
        machine.hide(id, "value", &arguments.at(0));
    }
    Some(Value::default())
}

fn promise(machine: &mut Machine<'_>, id: ObjectId, name: Name, _: Site) -> Option<Value> {
    (name == "promise").then(|| machine.hidden(id, "value"))
}
