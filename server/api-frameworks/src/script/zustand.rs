//! Zustand. A store is one object, into which everything that is set is merged.

use api_flow::{Arguments, Atom, Framework, Machine, Native, ObjectId, Package, Registry, Value};
use api_model::Name;
use api_source::{languages::Dialect, program::Site};

use crate::common::{actions, components, functions};

const ZUSTAND: Package = Package(Dialect::Script, &["zustand"]);

static HOOK: Native = Native { member, ..Native::function("zustand store", use_store) };
static SET: Native = Native::function("zustand set", set);

pub(crate) struct Zustand;

impl Framework for Zustand {
    fn register(&self, registry: &mut Registry) {
        registry.function(
            ZUSTAND,
            &["zustand", "zustand.create", "zustand.createStore", "vanilla.createStore"],
            create,
        );
        registry.function(
            ZUSTAND,
            &[
                "middleware.persist",
                "middleware.devtools",
                "middleware.subscribeWithSelector",
                "immer.immer",
                "useShallow",
            ],
            functions::same,
        );
    }
}

fn create(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    // `create<State>()(definition)`.
    if arguments.positional.is_empty() {
        return Atom::Library("zustand.create".into()).into();
    }
    let (site, state) = (arguments.site, machine.dictionary(arguments.site, &[]));
    let (set, get) = (
        machine.native(&SET, site, &[("state", &state)]),
        components::constant(machine, Name::default(), &state, site),
    );
    let initial = machine.apply(&arguments.at(0), site, [&set, &get]);
    actions::absorb(machine, &state, &initial, site);
    machine.native(&HOOK, site, &[("state", &state), ("setState", &set), ("getState", &get)])
}

fn set(machine: &mut Machine<'_>, id: ObjectId, arguments: &Arguments) -> Value {
    let (state, given) = (machine.hidden(id, "state"), arguments.at(0));
    let next = machine.apply(&given, arguments.site, [&state]).with(&given.without(Atom::is_callable));
    let rest = actions::absorb(machine, &state, &next, arguments.site);
    state.objects().for_each(|state| machine.merge(state, &rest.only(Atom::is_payload)));
    Value::default()
}

fn use_store(machine: &mut Machine<'_>, id: ObjectId, arguments: &Arguments) -> Value {
    let state = machine.hidden(id, "state");
    if arguments.positional.is_empty() {
        state
    } else {
        machine.apply(&arguments.at(0), arguments.site, [&state]).or_unknown()
    }
}

fn member(machine: &mut Machine<'_>, id: ObjectId, name: Name, _: Site) -> Option<Value> {
    let known = ["getState", "setState"].into_iter().find(|known| name == *known)?;
    Some(machine.hidden(id, known))
}
