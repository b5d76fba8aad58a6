//! NgRx's actions, reducers and selectors. An effect hands a reply on by making an action of it.

use api_flow::{Arguments, Atom, Framework, Kind, Machine, Native, ObjectId, Package, Registry, Value};
use api_model::Name;
use api_source::languages::Dialect;

use crate::common::{
    actions::{self, CREATOR, REDUCER},
    components, functions,
};

const NGRX: Package = Package(Dialect::Script, &["@ngrx"]);

static STORE: Native = Native { method: store_method, ..Native::named("ngrx store") };
static CASE: Native = Native::named("ngrx case");

pub(crate) struct NgRx;

impl Framework for NgRx {
    fn register(&self, registry: &mut Registry) {
        registry.value(NGRX, &["store.Store"], |machine, _, _| {
            Atom::Object(machine.singleton(Kind::Native(&STORE), "")).into()
        });
        registry.function(NGRX, &["createAction"], |machine, arguments| {
            machine.native(&CREATOR, arguments.site, &[("type", &arguments.at(0))])
        });
        registry.function(NGRX, &["store.on"], on);
        registry.function(NGRX, &["store.createReducer"], create_reducer);
        registry.function(
            NGRX,
            &["StoreModule.forRoot", "StoreModule.forFeature", "provideStore", "provideState"],
            mount,
        );
        registry.function(NGRX, &["createFeatureSelector"], feature_selector);
        registry.function(NGRX, &["store.createSelector"], actions::create_selector);
        registry.function(NGRX, &["store.select"], select_operator);
        registry.function(NGRX, &["createEffect"], functions::invoke);
    }
}

fn on(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let creators = functions::any(machine, arguments);
    machine.native(&CASE, arguments.site, &[("creators", &creators), ("case", &arguments.last())])
}

fn create_reducer(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let reducer = machine.native(&REDUCER, arguments.site, &[("state", &arguments.at(0))]);
    for case in arguments.positional.iter().skip(1) {
        let [creators, case] = ["creators", "case"].map(|name| machine.hidden_in(case, &CASE, name));
        let action = machine.hidden_in(&creators, &CREATOR, "payload").or_unknown();
        actions::run_case(machine, &reducer, &case, &action, arguments.site);
    }
    reducer
}

/// Takes a key and a reducer, or an object of them.
fn mount(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let (site, root) = (arguments.site, actions::root(machine));
    let mut reducers = machine.entries(&arguments.at(0));
    reducers.extend(arguments.at(0).texts().map(|key| (key, arguments.at(1), site)));
    for (key, reducer, _) in reducers {
        let state = machine.apply(&reducer, site, []);
        machine.set_member(&root, key, &state, site);
    }
    Value::default()
}

fn feature_selector(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let root = actions::root(machine);
    let state = machine.index(&root, &arguments.at(0), arguments.site).or_unknown();
    components::constant(machine, Name::default(), &state, arguments.site)
}

fn select(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let key = arguments.at(0).only(Atom::is_text);
    let selector = if key.is_empty() { arguments.at(0) } else { feature_selector(machine, arguments) };
    actions::selected(machine, &selector, arguments.site)
}

fn select_operator(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let selected = select(machine, arguments);
    components::constant(machine, "select".into(), &selected, arguments.site)
}

fn store_method(machine: &mut Machine<'_>, _: ObjectId, arguments: &Arguments) -> Option<Value> {
    match arguments.name.as_str() {
        "select" | "selectSignal" => Some(select(machine, arguments)),
        _ => None,
    }
}
