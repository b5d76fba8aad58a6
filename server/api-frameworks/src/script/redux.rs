//! Redux with its Toolkit, its bindings for React, thunks and sagas.

use api_flow::{
    Arguments, Atom, Framework, Kind, Machine, Native, ObjectId, Owner, Package, Registry, Slot, Value,
};
use api_model::{Name, usage::EscapeReason};
use api_source::{languages::Dialect, program::Site};

use crate::common::{
    actions::{self, CREATOR, REDUCER},
    components, functions,
};

const REDUX: Package = Package(Dialect::Script, &["redux", "@reduxjs/toolkit", "react-redux", "reselect"]);
const SAGA: Package = Package(Dialect::Script, &["redux-saga"]);

static STORE: Native = Native { member: store_member, ..Native::named("redux store") };
static DISPATCH: Native =
    Native::function("redux dispatch", |machine, _, arguments| dispatch(machine, arguments));
static THUNK: Native = Native { member: thunk_member, ..Native::function("redux thunk", run_thunk) };
static BUILDER: Native = Native { method: add_case, ..Native::named("redux builder") };
static CONNECT: Native = Native::function("redux connect", connect);
static CONNECTED: Native = Native::function("redux connected", render_connected);
/// Maps of reducers can hold themselves.
const MAX_DEPTH: u32 = 4;

pub(crate) struct Redux;

impl Framework for Redux {
    fn register(&self, registry: &mut Registry) {
        registry.function(REDUX, &["configureStore", "createStore", "legacy_createStore"], create_store);
        registry.function(REDUX, &["combineReducers"], functions::same);
        registry.function(REDUX, &["createSlice"], create_slice);
        registry.function(REDUX, &["createReducer"], create_reducer);
        registry.function(REDUX, &["createAction"], |machine, arguments| {
            machine.native(&CREATOR, arguments.site, &[("type", &arguments.at(0))])
        });
        registry.function(REDUX, &["createAsyncThunk"], create_thunk);
        registry.function(REDUX, &["isFulfilled", "isAnyOf"], functions::any);
        registry.function(REDUX, &["createSelector"], actions::create_selector);
        registry.function(REDUX, &["useSelector"], |machine, arguments| {
            actions::selected(machine, &arguments.at(0), arguments.site)
        });
        registry.function(REDUX, &["useSelector.withTypes"], |_, _| {
            Atom::Library("react-redux.useSelector".into()).into()
        });
        registry.function(REDUX, &["useDispatch.withTypes"], |_, _| {
            Atom::Library("react-redux.useDispatch".into()).into()
        });
        registry.function(REDUX, &["useDispatch"], |machine, _| dispatcher(machine));
        registry.function(REDUX, &["connect"], |machine, arguments| {
            machine.native(
                &CONNECT,
                arguments.site,
                &[("state", &arguments.at(0)), ("actions", &arguments.at(1))],
            )
        });
        registry.function(SAGA, &["put"], dispatch);
        registry.function(SAGA, &["call", "fork"], functions::invoke);
        registry.function(SAGA, &["select"], |machine, arguments| {
            actions::selected(machine, &arguments.at(0), arguments.site)
        });
        // A thunk that is written by hand is known by what it takes.
        registry
            .hooks(REDUX)
            .parameter
            .push(|machine, _, parameter| (parameter.name() == "dispatch").then(|| dispatcher(machine)));
    }
}

fn dispatcher(machine: &mut Machine<'_>) -> Value {
    Atom::Native(machine.singleton(Kind::Native(&DISPATCH), "")).into()
}

fn store(machine: &mut Machine<'_>) -> Value {
    Atom::Object(machine.singleton(Kind::Native(&STORE), "")).into()
}

fn store_member(machine: &mut Machine<'_>, _: ObjectId, name: Name, site: Site) -> Option<Value> {
    let state = actions::root(machine);
    match name.as_str() {
        "dispatch" => Some(dispatcher(machine)),
        "getState" => Some(components::constant(machine, name, &state, site)),
        _ => None,
    }
}

/// The reducers that are plain functions, by the paths of their states.
fn plain_reducers(machine: &mut Machine<'_>) -> ObjectId {
    machine.singleton(Kind::Dictionary, "redux reducers")
}

fn create_store(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let reducers = if arguments.name == "configureStore" {
        machine.key_of(&arguments.at(0), "reducer")
    } else {
        arguments.at(0)
    };
    let root = actions::root(machine);
    let state = state_of(machine, &reducers, "", 0, arguments.site);
    root.objects().for_each(|id| machine.merge(id, &state));
    store(machine)
}

fn state_of(machine: &mut Machine<'_>, reducer: &Value, path: &str, depth: u32, site: Site) -> Value {
    let mut state = machine.hidden_in(reducer, &REDUCER, "state");
    let functions = reducer.only(|atom| matches!(atom, Atom::Function(_)));
    if !functions.is_empty() {
        let (all, start) =
            (plain_reducers(machine), machine.dictionary(site, &[("type", Value::text("@@init"))]));
        let initial = actions::reduce(machine, &functions, &Value::default(), &start, site);
        machine.put(all, path.into(), &functions, site);
        machine.publish("redux state", path, &initial);
        state.add(&machine.published("redux state", path));
    }
    for (key, inner, _) in machine.entries(reducer).into_iter().filter(|_| depth < MAX_DEPTH) {
        let (whole, inner) = (
            machine.allocate_for(Kind::Dictionary, site, format!("state{path}").into()),
            state_of(machine, &inner, &format!("{path}.{key}"), depth + 1, site),
        );
        machine.put(whole, key, &inner.or_unknown(), site);
        state.insert(Atom::Object(whole));
    }
    state
}

fn dispatch(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let (site, action) = (arguments.site, arguments.at(0));
    let (own, root) = (dispatcher(machine), actions::root(machine));
    let get_state = components::constant(machine, Name::default(), &root, site);
    let plain = machine.of_kind(&action, Kind::Dictionary).only(|atom| machine.holds_payload(atom));
    let reducers = Atom::Object(plain_reducers(machine)).into();
    for (path, reducer, _) in machine.entries(&reducers).into_iter().filter(|_| !plain.is_empty()) {
        let state = machine.published("redux state", &path);
        let next = actions::reduce(machine, &reducer, &state, &plain, site);
        machine.publish("redux state", &path, &next);
    }
    // Middleware may hand it on to anything.
    machine.escape(&plain, site, EscapeReason::Kept);
    machine.apply(&action, site, [&own, &get_state]).with(&action.without(Atom::is_callable))
}

fn action_of(machine: &mut Machine<'_>, creators: &Value, tag: Name, site: Site) -> Value {
    let payload = machine
        .hidden_in(creators, &CREATOR, "payload")
        .with(&machine.hidden_in(creators, &THUNK, "payload"));
    let action = machine.allocate_for(Kind::Dictionary, site, tag);
    machine.put(action, "payload".into(), &payload.or_unknown(), site);
    Atom::Object(action).into()
}

fn built_reducer(machine: &mut Machine<'_>, initial: &Value, cases: &Value, site: Site) -> Value {
    let state = machine.apply(initial, site, []).with(&initial.without(Atom::is_callable));
    let reducer = machine.native(&REDUCER, site, &[("state", &state)]);
    let builder = machine.native(&BUILDER, site, &[("reducer", &reducer)]);
    machine.apply(cases, site, [&builder]);
    reducer
}

fn create_reducer(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    built_reducer(machine, &arguments.at(0), &arguments.at(1), arguments.site)
}

fn create_slice(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let [name, initial, cases, extra] = ["name", "initialState", "reducers", "extraReducers"]
        .map(|key| machine.key_of(&arguments.at(0), key));
    let (site, reducer) = (arguments.site, built_reducer(machine, &initial, &extra, arguments.site));
    let creators = machine.allocate_for(Kind::Dictionary, site, "actions".into());
    for (key, case, _) in machine.entries(&cases) {
        let (creator, case) = (
            machine.native_for(&CREATOR, site, key, &[("type", &Value::text(&key))]),
            machine.key_of(&case, "reducer").with(&case),
        );
        let action = action_of(machine, &creator, key, site);
        actions::run_case(machine, &reducer, &case, &action, site);
        machine.put(creators, key, &creator, site);
    }
    // It is mostly mounted under its own name, wherever that is done.
    let (root, state) = (actions::root(machine), machine.hidden_in(&reducer, &REDUCER, "state"));
    name.texts().for_each(|name| machine.set_member(&root, name, &state, site));
    machine
        .dictionary(site, &[("reducer", reducer), ("actions", Atom::Object(creators).into()), ("name", name)])
}

fn add_case(machine: &mut Machine<'_>, id: ObjectId, arguments: &Arguments) -> Option<Value> {
    let (reducer, action) = (
        machine.hidden(id, "reducer"),
        action_of(machine, &arguments.at(0), Name::default(), arguments.site),
    );
    actions::run_case(machine, &reducer, &arguments.last(), &action, arguments.site);
    Some(Atom::Object(id).into())
}

fn create_thunk(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let (thunk, store) =
        (machine.native(&THUNK, arguments.site, &[("creator", &arguments.at(1))]), store(machine));
    for id in machine.natives(&thunk, &THUNK) {
        machine.offer(
            &arguments.at(1),
            &[Value::default(), store.clone()],
            Some((Owner::Object(id), Slot::Hidden("payload"))),
        );
    }
    thunk
}

fn thunk_member(_: &mut Machine<'_>, id: ObjectId, name: Name, _: Site) -> Option<Value> {
    (name == "fulfilled").then(|| Atom::Native(id).into())
}

fn run_thunk(machine: &mut Machine<'_>, id: ObjectId, arguments: &Arguments) -> Value {
    let (site, creator, store) = (arguments.site, machine.hidden(id, "creator"), store(machine));
    let result = machine.apply(&creator, site, [&arguments.at(0), &store]);
    machine.hide(id, "payload", &result);
    let unwrap = components::constant(machine, Name::default(), &result, site);
    machine.dictionary(site, &[("payload", result), ("unwrap", unwrap)])
}

/// The component gets its share of the state whether or not anything is seen rendering it.
fn connect(machine: &mut Machine<'_>, id: ObjectId, arguments: &Arguments) -> Value {
    let (site, [selector, creators]) =
        (arguments.site, ["state", "actions"].map(|name| machine.hidden(id, name)));
    let (selected, own) = (actions::selected(machine, &selector, site), dispatcher(machine));
    let bound = machine.apply(&creators, site, [&own]).with(&creators.without(Atom::is_callable));
    let given = selected.without(Atom::is_unknown).with(&bound);
    let connected = machine.native(&CONNECTED, site, &[("component", &arguments.at(0)), ("given", &given)]);
    machine.call(&connected, &Arguments::new(site, []));
    connected
}

fn render_connected(machine: &mut Machine<'_>, id: ObjectId, arguments: &Arguments) -> Value {
    let (component, given, own) =
        (machine.hidden(id, "component"), machine.hidden(id, "given"), dispatcher(machine));
    let properties = machine.dictionary(arguments.site, &[("dispatch", own)]);
    properties
        .objects()
        .for_each(|properties| machine.merge(properties, &given.clone().with(&arguments.at(0))));
    machine.call(&component.only(Atom::is_code), &Arguments::new(arguments.site, [properties]))
}
