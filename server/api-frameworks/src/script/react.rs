//! React's state, contexts and class components. An element is a call of its component.

use api_flow::{
    Arguments, Atom, Framework, Kind, Machine, Native, ObjectId, Package, Registry, TypeId, Value,
};
use api_model::Name;
use api_source::{languages::Dialect, program::Site};

use crate::common::{actions, functions};

const REACT: Package = Package(Dialect::Script, &["react", "preact"]);

static CONTEXT: Native = Native { member: context_member, ..Native::named("react context") };
static PROVIDER: Native = Native::function("react provider", provide);
static DISPATCH: Native = Native::function("react dispatch", dispatch);

pub(crate) struct React;

impl Framework for React {
    fn register(&self, registry: &mut Registry) {
        registry.global(REACT, &["React"]);
        registry.function(REACT, &["useState"], use_state);
        registry.function(REACT, &["useReducer"], use_reducer);
        registry.function(REACT, &["useRef"], functions::holder);
        registry.function(REACT, &["useMemo"], |machine, arguments| {
            machine.apply(&arguments.at(0), arguments.site, [])
        });
        registry.function(REACT, &["useEffect", "useLayoutEffect"], |machine, arguments| {
            machine.apply(&arguments.at(0), arguments.site, [])
        });
        registry.function(REACT, &["useCallback", "memo", "forwardRef"], functions::same);
        registry.function(REACT, &["createContext"], |machine, arguments| {
            machine.native(&CONTEXT, arguments.site, &[("value", &arguments.at(0))])
        });
        registry.function(REACT, &["useContext"], use_context);
        registry.method(REACT, &["setState"], set_state);
        registry.hooks(REACT).initialise.push(take_properties);
    }
}

/// The value, and a function that replaces it.
fn use_state(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let (site, initial) = (arguments.site, arguments.at(0).with(&functions::described(machine, arguments)));
    let holder = machine.collection(Kind::Holder, site, &initial);
    let held = machine.unboxed(&holder);
    let plain = held.without(Atom::is_callable);
    // A function given to the setter computes the next state from the last.
    let updated = machine.apply(&held, site, [&plain]);
    machine.set_member(&holder, "current".into(), &updated, site);
    let setter = machine.bound_method(holder, "add".into(), site);
    machine.sequence(Kind::Tuple, site, &[plain.with(&updated), setter])
}

fn use_reducer(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let dispatch = machine.native(
        &DISPATCH,
        arguments.site,
        &[("reducer", &arguments.at(0)), ("state", &arguments.at(1))],
    );
    let state = machine.hidden_in(&dispatch, &DISPATCH, "state");
    machine.sequence(Kind::Tuple, arguments.site, &[state, dispatch])
}

fn dispatch(machine: &mut Machine<'_>, id: ObjectId, arguments: &Arguments) -> Value {
    let (reducer, state) = (machine.hidden(id, "reducer"), machine.hidden(id, "state"));
    let next = actions::reduce(machine, &reducer, &state, &arguments.at(0), arguments.site);
    machine.hide(id, "state", &next);
    Value::default()
}

fn context_member(machine: &mut Machine<'_>, id: ObjectId, name: Name, site: Site) -> Option<Value> {
    (name == "Provider").then(|| machine.native(&PROVIDER, site, &[("context", &Atom::Object(id).into())]))
}

fn provide(machine: &mut Machine<'_>, id: ObjectId, arguments: &Arguments) -> Value {
    let (context, value) = (machine.hidden(id, "context"), machine.key_of(&arguments.at(0), "value"));
    context.objects().for_each(|context| machine.hide(context, "value", &value));
    Value::default()
}

fn use_context(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    machine.hidden_in(&arguments.at(0), &CONTEXT, "value").or_unknown()
}

fn take_properties(machine: &mut Machine<'_>, id: ObjectId, ty: TypeId, arguments: &Arguments) {
    if machine.extends(ty, REACT, &["*Component"]) {
        machine.put(id, "props".into(), &arguments.at(0), arguments.site);
    }
}

fn set_state(machine: &mut Machine<'_>, receiver: &Value, arguments: &Arguments) -> Option<Value> {
    let (site, given) = (arguments.site, arguments.at(0));
    let state = machine.member(receiver, "state".into(), site);
    let updated = machine.apply(&given, site, [&state]).with(&given.without(Atom::is_callable));
    machine.set_member(receiver, "state".into(), &updated, site);
    Some(Value::default())
}
