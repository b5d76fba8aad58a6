//! What the methods of lists, maps, streams and promises do. Each language has its own names for them.

use api_flow::{Arguments, Atom, Kind, Machine, Owner, Role, Slot, Value};
use api_model::{Name, usage::EscapeReason};

/// The receiver without its boxes. `None` for a string, whose methods are others.
fn contents(machine: &mut Machine<'_>, receiver: &Value) -> Option<Value> {
    (!is_text(receiver)).then(|| machine.unboxed(receiver))
}

pub(crate) fn is_text(value: &Value) -> bool {
    value.any(Atom::is_text) && !value.any(|atom| matches!(atom, Atom::Object(_)) || atom.is_payload())
}

pub(crate) fn get(machine: &mut Machine<'_>, receiver: &Value, arguments: &Arguments) -> Option<Value> {
    let (receiver, key, site) = (contents(machine, receiver)?, arguments.at(0), arguments.site_of(0));
    if arguments.positional.is_empty() {
        let lists = receiver.only(|atom| machine.is_sequence(atom) && arguments.name == "pop");
        return Some(if lists.is_empty() { receiver } else { machine.elements(&lists) });
    }
    if let Some(pointer) = key.texts().find(|text| arguments.name == "at" && text.starts_with('/')) {
        return Some(machine.member_at(&receiver, &pointer.replace('/', "."), site));
    }
    let (found, default) = (machine.index(&receiver, &key, site), arguments.at_or(1, &["default"]));
    let is_unset = |atom: Atom| {
        matches!(atom, Atom::Library(_)) || (arguments.name == "getProperty" && !atom.is_traced())
    };
    Some(match key.texts().next().filter(|_| found.any(is_unset)) {
        Some(key) => machine.setting(&key, &default),
        None => found.with(&default),
    })
}

pub(crate) fn put(machine: &mut Machine<'_>, receiver: &Value, arguments: &Arguments) -> Option<Value> {
    if arguments.positional.len() < 2 {
        return add(machine, receiver, arguments);
    }
    let (receiver, key) = (contents(machine, receiver)?, arguments.at(0));
    machine.set_index(&receiver, &key, &arguments.last(), arguments.site_of(0));
    Some(if arguments.name == "setdefault" {
        machine.index(&receiver, &key, arguments.site)
    } else {
        receiver
    })
}

pub(crate) fn add(machine: &mut Machine<'_>, receiver: &Value, arguments: &Arguments) -> Option<Value> {
    let inner = contents(machine, receiver)?;
    if arguments.positional.is_empty() {
        return Some(machine.elements(receiver));
    }
    // A list in a box is added to, where the box itself would be replaced.
    let lists =
        machine.of_kind(&inner, Kind::List).only(|_| matches!(arguments.name.as_str(), "push" | "unshift"));
    let targets = if lists.is_empty() { receiver.only(|atom| machine.is_sequence(atom)) } else { lists };
    targets.objects().for_each(|id| machine.store(Owner::Object(id), Slot::Any, &arguments.last()));
    if targets.is_empty() {
        machine.escape(&arguments.last(), arguments.site, EscapeReason::Stored);
    }
    Some(Value::computed())
}

pub(crate) fn merge(machine: &mut Machine<'_>, receiver: &Value, arguments: &Arguments) -> Option<Value> {
    let (inner, given) = (contents(machine, receiver)?, arguments.at(0));
    // A box is given a function of what it holds.
    if given.any(Atom::is_callable) {
        let updated = machine.apply(&given, arguments.site, [&inner]);
        return add(machine, receiver, &Arguments::new(arguments.site, [updated]));
    }
    let named =
        if arguments.named.is_empty() { Value::default() } else { machine.keyword_dictionary(arguments) };
    let (elements, merged) = (machine.elements(&given), given.with(&named));
    for id in inner.objects() {
        if machine.is_sequence(Atom::Object(id)) {
            machine.store(Owner::Object(id), Slot::Any, &elements)
        } else {
            machine.merge(id, &merged)
        }
    }
    inner.objects().next().map(|_| Value::computed())
}

pub(crate) fn element(machine: &mut Machine<'_>, receiver: &Value, arguments: &Arguments) -> Option<Value> {
    let receiver = contents(machine, receiver)?;
    let elements = machine.elements(&receiver);
    machine.call_back(arguments, &elements);
    Some(elements)
}

pub(crate) fn values(machine: &mut Machine<'_>, receiver: &Value, arguments: &Arguments) -> Option<Value> {
    let receiver = contents(machine, receiver)?;
    let values = machine.values_of(&receiver);
    Some(machine.collection(Kind::List, arguments.site, &values))
}

fn keys_of(machine: &mut Machine<'_>, receiver: &Value) -> Value {
    receiver.objects().map(|id| machine.load(Owner::Object(id), Slot::Keys)).collect::<Value>().or_unknown()
}

pub(crate) fn keys(machine: &mut Machine<'_>, receiver: &Value, arguments: &Arguments) -> Option<Value> {
    let keys = keys_of(machine, receiver);
    Some(machine.collection(Kind::List, arguments.site, &keys))
}

pub(crate) fn items(machine: &mut Machine<'_>, receiver: &Value, arguments: &Arguments) -> Option<Value> {
    let receiver = contents(machine, receiver)?;
    let pair = [keys_of(machine, &receiver), machine.values_of(&receiver)];
    let pair = machine.sequence(Kind::Tuple, arguments.site, &pair);
    Some(machine.collection(Kind::List, arguments.site, &pair))
}

/// Calls a function with each element, and gives the results.
pub(crate) fn map(machine: &mut Machine<'_>, receiver: &Value, arguments: &Arguments) -> Option<Value> {
    let receiver = contents(machine, receiver)?;
    let elements = machine.elements(&receiver);
    let mapped = machine.call_back(arguments, &elements.or_unknown());
    let is_list = |atom| {
        machine.is_sequence(atom)
            || matches!(atom, Atom::Typed(ty) if machine.ty(machine.unwrapped(ty)).role == Role::List)
    };
    Some(if receiver.any(is_list) && arguments.name != "reduce" {
        machine.collection(Kind::List, arguments.site, &mapped)
    } else {
        mapped
    })
}

/// Calls a function with the whole value, and gives the result. A second function handles failures.
pub(crate) fn then(machine: &mut Machine<'_>, receiver: &Value, arguments: &Arguments) -> Option<Value> {
    let receiver = machine.unboxed(receiver);
    let callbacks = machine.callbacks(&Arguments::new(arguments.site, [arguments.at(0)]));
    if callbacks.is_empty() && !arguments.at(0).is_empty() {
        machine.escape(&receiver, arguments.site, EscapeReason::Passed(Name::default()));
    }
    Some(if callbacks.is_empty() { receiver } else { machine.apply(&callbacks, arguments.site, [&receiver]) })
}

pub(crate) fn collect(machine: &mut Machine<'_>, receiver: &Value, arguments: &Arguments) -> Option<Value> {
    let added = arguments.at(0).only(|atom| atom.is_payload() || machine.is_sequence(atom));
    let all = contents(machine, receiver)?.with(&added);
    let elements = machine.elements(&all);
    let picked = machine.call_back(arguments, &elements).only(Atom::is_traced);
    Some(machine.collection(Kind::List, arguments.site, &elements.with(&picked)))
}

/// Gives the receiver or the argument.
pub(crate) fn fallback(machine: &mut Machine<'_>, receiver: &Value, arguments: &Arguments) -> Option<Value> {
    let supplied = machine.apply(&arguments.at(0), arguments.site, []);
    Some(machine.unboxed(receiver).with(&supplied).with(&arguments.at(0).without(Atom::is_callable)))
}

/// Puts its argument into a response.
pub(crate) fn wrap(machine: &mut Machine<'_>, receiver: &Value, arguments: &Arguments) -> Option<Value> {
    let (receiver, body) = (contents(machine, receiver)?, arguments.at(0));
    if arguments.positional.is_empty() || receiver.any(Atom::is_payload) {
        return Some(receiver);
    }
    Some(if body.any(|atom| !atom.is_unknown()) {
        body
    } else {
        machine.bind_to_type_argument(&body, arguments)
    })
}

pub(crate) fn same(machine: &mut Machine<'_>, receiver: &Value, _: &Arguments) -> Option<Value> {
    Some(machine.unboxed(receiver))
}

pub(crate) fn invoke(machine: &mut Machine<'_>, receiver: &Value, arguments: &Arguments) -> Option<Value> {
    Some(if receiver.any(Atom::is_payload) {
        receiver.clone()
    } else {
        super::functions::invoke(machine, arguments)
    })
}

pub(crate) fn new_dictionary(machine: &mut Machine<'_>, _: &Value, arguments: &Arguments) -> Option<Value> {
    Some(Atom::Object(machine.allocate(Kind::Dictionary, arguments.site)).into())
}

/// Gives something that holds no field. A URL stays what it is when it is made a string.
pub(crate) fn opaque(_: &mut Machine<'_>, receiver: &Value, arguments: &Arguments) -> Option<Value> {
    Some(if arguments.name == "toString" && is_text(receiver) { receiver.clone() } else { Value::computed() })
}
