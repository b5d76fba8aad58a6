//! What stores with actions and reducers share. An action's creator hands what it is given straight to the
//! reducers that name it, so no dispatch has to be seen.

use api_flow::{Arguments, Atom, Kind, Machine, Native, ObjectId, Value};
use api_source::program::Site;

/// Holds the `payload` of every action that it has made.
pub(crate) static CREATOR: Native = Native::function("action creator", create);
/// A reducer that a library built, with the `state` that it can reach.
pub(crate) static REDUCER: Native = Native::function("reducer", |machine, id, _| machine.hidden(id, "state"));
static SELECTOR: Native = Native::function("selector", select);

fn create(machine: &mut Machine<'_>, id: ObjectId, arguments: &Arguments) -> Value {
    machine.hide(id, "payload", &arguments.at(0));
    let kind = machine.hidden(id, "type");
    machine.dictionary(arguments.site, &[("type", kind), ("payload", arguments.at(0))])
}

/// Runs a plain reducer. It is told the action's type for certain, so that only that case runs.
pub(crate) fn reduce(
    machine: &mut Machine<'_>,
    reducer: &Value,
    state: &Value,
    action: &Value,
    site: Site,
) -> Value {
    let (kind, told) =
        (machine.key_of(action, "type"), machine.allocate_for(Kind::Dictionary, site, "action".into()));
    machine.fix(told, "type", &kind.or_unknown(), site);
    for (key, value, _) in machine.entries(action).into_iter().filter(|(key, ..)| *key != "type") {
        machine.put(told, key, &value, site);
    }
    let next = machine.apply(reducer, site, [state, &Atom::Object(told).into()]);
    absorb(machine, state, &next, site)
}

/// Puts the keys of a next state into the one that there is, or each action would make another of each that came before.
/// Gives whatever is not such an object.
pub(crate) fn absorb(machine: &mut Machine<'_>, state: &Value, next: &Value, site: Site) -> Value {
    let (state, objects) =
        (machine.of_kind(state, Kind::Dictionary), machine.of_kind(next, Kind::Dictionary));
    if state.is_empty() {
        return next.clone();
    }
    let payloads: Value =
        objects.objects().map(|id| machine.spread_into(id).only(Atom::is_payload)).collect();
    state.objects().for_each(|id| machine.merge(id, &payloads));
    for (key, value, _) in machine.entries(&objects.without(|atom| state.any(|held| held == atom))) {
        machine.set_member(&state, key, &value, site);
    }
    next.without(|atom| objects.any(|object| object == atom))
}

/// Runs one case of a built reducer, which may change its state or return another.
pub(crate) fn run_case(machine: &mut Machine<'_>, reducer: &Value, case: &Value, action: &Value, site: Site) {
    for id in machine.natives(reducer, &REDUCER) {
        let state = machine.hidden(id, "state");
        let next = machine.apply(case, site, [&state, action]);
        let rest = absorb(machine, &state, &next.only(Atom::is_traced), site);
        machine.hide(id, "state", &rest);
    }
}

/// The application's whole state.
pub(crate) fn root(machine: &mut Machine<'_>) -> Value {
    Atom::Object(machine.singleton(Kind::Dictionary, "state")).into()
}

/// Runs a selector. What it does not find may be there all the same.
pub(crate) fn selected(machine: &mut Machine<'_>, selector: &Value, site: Site) -> Value {
    let state = root(machine);
    machine.apply(selector, site, [&state]).or_unknown()
}

/// `createSelector(inputs..., combine)`.
pub(crate) fn create_selector(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let inputs = match &arguments.positional[..] {
        [listed, _] if !listed.any(Atom::is_callable) => listed.clone(),
        all => machine.sequence(Kind::Tuple, arguments.site, &all[..all.len().saturating_sub(1)]),
    };
    machine.native(&SELECTOR, arguments.site, &[("inputs", &inputs), ("combine", &arguments.last())])
}

fn select(machine: &mut Machine<'_>, id: ObjectId, arguments: &Arguments) -> Value {
    let (inputs, combine) = (machine.hidden(id, "inputs"), machine.hidden(id, "combine"));
    let values = Vec::from_iter(
        machine.positions(&inputs).iter().map(|input| machine.call(&input.functions(), arguments)),
    );
    machine.call(&combine.functions(), &Arguments::new(arguments.site, values))
}
