//! Vuex: modules with their state, and getters, mutations and actions that are found by name.

use api_flow::{Arguments, Atom, Framework, Kind, Machine, Native, ObjectId, Package, Registry, Value};
use api_model::{Name, usage::EscapeReason};
use api_source::{languages::Dialect, program::Site};
use rustc_hash::FxHashMap;

use crate::common::components;

const VUEX: Package = Package(Dialect::Script, &["vuex", "vuex-map-fields"]);

/// A module as its actions see it. The store itself is the root's.
static CONTEXT: Native = Native { member: context_member, ..Native::named("vuex context") };
static GETTERS: Native = Native { member: getter, ..Native::named("vuex getters") };
/// `commit` or `dispatch`, and one of those with its name given.
static SEND: Native = Native::function("vuex send", send);
/// A function with the first argument that the store gives it.
static BOUND: Native = Native::function("vuex bound", call_bound);
/// Modules can hold themselves.
const MAX_DEPTH: u32 = 5;

pub(crate) struct Vuex;

impl Framework for Vuex {
    fn register(&self, registry: &mut Registry) {
        registry.global(VUEX, &["Vuex"]);
        registry.value(VUEX, &["$store"], |machine, _, _| context(machine, ""));
        registry.function(VUEX, &["createStore", "Store"], create_store);
        registry.function(VUEX, &["useStore"], |machine, _| context(machine, ""));
        registry.function(VUEX, &["mapState", "mapFields"], map_state);
        registry.function(VUEX, &["mapGetters"], map_getters);
        registry.function(VUEX, &["mapActions", "mapMutations"], map_senders);
    }
}

/// `prefix` is empty, or ends with a slash.
fn context(machine: &mut Machine<'_>, prefix: &str) -> Value {
    let id = machine.singleton(Kind::Native(&CONTEXT), prefix);
    machine.hide(id, "prefix", &Value::text(prefix));
    Atom::Object(id).into()
}

fn create_store(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let state = add_module(machine, &arguments.at(0), "", "", 0, arguments.site);
    machine.publish("vuex state", "", &state);
    context(machine, "")
}

/// Gives the module's state. `path` leads to that, and `prefix` stands before its names.
fn add_module(
    machine: &mut Machine<'_>,
    module: &Value,
    path: &str,
    prefix: &str,
    depth: u32,
    site: Site,
) -> Value {
    let parts = FxHashMap::from_iter(
        machine.entries(module).into_iter().map(|(key, value, _)| (key.as_str(), value)),
    );
    let part = |key| parts.get(key).cloned().unwrap_or_default();
    let prefix = if parts.contains_key("namespaced") && depth > 0 { path } else { prefix };
    let made = machine.apply(&part("state"), site, []).with(&part("state"));
    let mut state = machine.of_kind(&made, Kind::Dictionary);
    if state.is_empty() {
        state = Atom::Object(machine.singleton(Kind::Dictionary, &format!("vuex state {path}"))).into();
    }
    let own = machine.native_for(
        &CONTEXT,
        site,
        path.into(),
        &[("prefix", &Value::text(prefix)), ("state", &state)],
    );
    for (topic, key, first) in [
        ("vuex getter", "getters", &state),
        ("vuex commit", "mutations", &state),
        ("vuex dispatch", "actions", &own),
    ] {
        for (name, function, place) in machine.entries(&part(key)) {
            let bound = machine.native_for(
                &BOUND,
                place,
                format!("{key} {path}{name}").into(),
                &[("function", &function), ("first", first), ("context", &own)],
            );
            machine.publish(topic, &format!("{prefix}{name}"), &bound);
            machine.offer(&function, std::slice::from_ref(first), None);
        }
    }
    for (name, inner, _) in machine.entries(&part("modules")).into_iter().filter(|_| depth < MAX_DEPTH) {
        let inner_path = format!("{path}{name}/");
        let inner = add_module(machine, &inner, &inner_path, prefix, depth + 1, site);
        machine.publish("vuex state", &inner_path, &inner);
        machine.set_member(&state, name, &inner, site);
    }
    state
}

fn call_bound(machine: &mut Machine<'_>, id: ObjectId, arguments: &Arguments) -> Value {
    let (function, first) = (machine.hidden(id, "function"), machine.hidden(id, "first"));
    machine.apply(&function, arguments.site, [&first, &arguments.at(0)])
}

fn context_member(machine: &mut Machine<'_>, id: ObjectId, name: Name, site: Site) -> Option<Value> {
    let prefix = if name.starts_with("root") { Value::text("") } else { machine.hidden(id, "prefix") };
    Some(match name.as_str() {
        "state"
            if let own = machine.hidden(id, "state")
                && !own.is_empty() =>
        {
            own
        }
        "state" | "rootState" => machine.published("vuex state", "").or_unknown(),
        "getters" | "rootGetters" => machine.native_for(&GETTERS, site, name, &[("prefix", &prefix)]),
        "commit" | "dispatch" => {
            machine.native_for(&SEND, site, name, &[("prefix", &prefix), ("verb", &Value::text(&name))])
        }
        _ => return None,
    })
}

/// What is registered under a name in this module, or else at the root.
fn find(machine: &mut Machine<'_>, topic: &'static str, prefixes: &Value, names: &Value) -> Value {
    let mut found = Value::default();
    for (prefix, name) in prefixes.texts().flat_map(|prefix| names.texts().map(move |name| (prefix, name))) {
        let own = machine.published(topic, &format!("{prefix}{name}"));
        found.add(&if own.is_empty() { machine.published(topic, &name) } else { own });
    }
    found
}

fn getter(machine: &mut Machine<'_>, id: ObjectId, name: Name, site: Site) -> Option<Value> {
    let prefixes = machine.hidden(id, "prefix");
    let found = find(machine, "vuex getter", &prefixes, &Value::text(&name));
    let context = machine.hidden_in(&found, &BOUND, "context");
    let getters = machine.member(&context, "getters".into(), site);
    Some(machine.apply(&found, site, [&getters]).or_unknown())
}

fn send(machine: &mut Machine<'_>, id: ObjectId, arguments: &Arguments) -> Value {
    let (prefixes, given) = (machine.hidden(id, "prefix"), machine.hidden(id, "name"));
    let topic =
        if machine.hidden(id, "verb") == Value::text("commit") { "vuex commit" } else { "vuex dispatch" };
    let (names, payload) =
        if given.is_empty() { (arguments.at(0), arguments.at(1)) } else { (given, arguments.at(0)) };
    let found = find(machine, topic, &prefixes, &names);
    if found.is_empty() {
        machine.escape(&payload, arguments.site, EscapeReason::Stored);
    }
    machine.apply(&found, arguments.site, [&payload]).or_unknown()
}

/// The module that a helper is given first, if any.
fn namespace(arguments: &Arguments) -> String {
    arguments.at(0).texts().next().map(|name| format!("{}/", name.trim_end_matches('/'))).unwrap_or_default()
}

fn map_state(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let (site, state) = (arguments.site, machine.published("vuex state", &namespace(arguments)).or_unknown());
    components::map_names(machine, &arguments.last(), site, |machine, name, source, site| {
        let read: Value = source.texts().map(|path| machine.member_at(&state, &path, site)).collect();
        let value = read.with(&machine.apply(source, site, [&state]));
        components::constant(machine, name, &value, site)
    })
}

fn map_getters(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let site = arguments.site;
    let getters = machine.native(&GETTERS, site, &[("prefix", &Value::text(&namespace(arguments)))]);
    components::map_names(machine, &arguments.last(), site, |machine, name, source, _| {
        let value = machine.index(&getters, source, site);
        components::constant(machine, name, &value, site)
    })
}

fn map_senders(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let (prefix, verb) = (
        Value::text(&namespace(arguments)),
        Value::text(if arguments.name == "mapActions" { "dispatch" } else { "commit" }),
    );
    components::map_names(machine, &arguments.last(), arguments.site, |machine, name, source, _| {
        machine.native_for(
            &SEND,
            arguments.site,
            name,
            &[("prefix", &prefix), ("verb", &verb), ("name", source)],
        )
    })
}
