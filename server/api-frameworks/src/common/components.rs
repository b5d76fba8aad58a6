//! What every framework with components shares: their names, their properties, and their options.

use api_flow::{Arguments, Atom, Kind, Machine, Native, ObjectId, Owner, Slot, Value};
use api_model::Name;
use api_source::program::{FileId, Site};
use heck::{ToKebabCase, ToLowerCamelCase};

pub(crate) fn register(machine: &mut Machine<'_>, tag: &str, component: &Value) {
    machine.publish("components", &tag.to_kebab_case(), component);
}

pub(crate) fn registered(machine: &mut Machine<'_>, tag: &str) -> Value {
    machine.published("components", &tag.to_kebab_case())
}

/// What parents pass to the component that a file is.
pub(crate) fn properties_of(machine: &mut Machine<'_>, file: FileId) -> Value {
    Atom::Object(
        machine.singleton(Kind::Dictionary, &format!("properties of {}", machine.program.path(file))),
    )
    .into()
}

/// Gives a component a property. An instance may take it in a setter, or send events to it.
pub(crate) fn pass(machine: &mut Machine<'_>, component: ObjectId, name: Name, value: &Value, site: Site) {
    if let Some(class) = machine.object(component).class {
        let (ty, this) = (machine.type_of_class(class), Atom::Object(component));
        machine.link_files(site.file, class.file);
        if let Some(event) = name.strip_prefix("on").filter(|_| value.any(Atom::is_callable)) {
            let emitter = machine.member(&this.into(), event.to_lower_camel_case().into(), site);
            let emitted = machine.unboxed(&emitter);
            machine.apply(value, site, [&emitted]);
        }
        machine.call_declared(ty, Some(this), name, &Arguments::new(site, [value.clone()]));
    }
    machine.put(component, name, value, site);
}

/// Puts what some options hold or return on the options object itself, which their functions have as `this`.
pub(crate) fn flatten(
    machine: &mut Machine<'_>,
    options: ObjectId,
    keys: &[&str],
    given: &Value,
    site: Site,
) {
    for key in keys {
        let part = machine.load(Owner::Object(options), Slot::Key((*key).into()));
        let made = machine.apply_on(options, &part.functions(), &Arguments::new(site, [given.clone()]));
        let made = made.with(&part).only(|atom| matches!(atom, Atom::Object(_)));
        machine.merge(options, &made);
    }
}

/// Runs each getter that the options have under `key`, and puts its result on them.
pub(crate) fn compute(machine: &mut Machine<'_>, options: ObjectId, key: &str, site: Site) {
    let (getters, this) =
        (machine.load(Owner::Object(options), Slot::Key(key.into())), Value::from(Atom::Object(options)));
    for (name, getter, _) in machine.entries(&getters) {
        let getter = machine.key_of(&getter, "get").with(&getter).functions();
        let value = machine.apply_on(options, &getter, &Arguments::new(site, [this.clone()]));
        machine.put(options, name, &value.or_unknown(), site);
    }
}

/// For each name in a list, or each key of an object, a function that `make` gives for the name or the value.
pub(crate) fn map_names(
    machine: &mut Machine<'_>,
    names: &Value,
    site: Site,
    mut make: impl FnMut(&mut Machine<'_>, Name, &Value, Site) -> Value,
) -> Value {
    let (mapped, objects) =
        (machine.allocate(Kind::Dictionary, site), machine.of_kind(names, Kind::Dictionary));
    let mut entries = machine.entries(&objects);
    for (path, site) in machine.listed_strings(names) {
        entries.push((path.rsplit('.').next().map_or(path, Name::from), Atom::Text(path).into(), site));
    }
    for (name, source, written_at) in entries {
        let function = make(machine, name, &source, written_at);
        machine.put(mapped, name, &function, site);
    }
    Atom::Object(mapped).into()
}

static CONSTANT: Native = Native::function("constant", |machine, id, _| machine.hidden(id, "value"));

/// A function that gives this value.
pub(crate) fn constant(machine: &mut Machine<'_>, tag: Name, value: &Value, site: Site) -> Value {
    machine.native_for(&CONSTANT, site, tag, &[("value", value)])
}
