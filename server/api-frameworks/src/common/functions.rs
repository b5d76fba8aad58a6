//! What the functions of standard libraries do to values. Each language has its own names for them.

use api_flow::{Arguments, Atom, Kind, Machine, Value};
use api_model::{Name, usage::EscapeReason};
use api_source::program::Site;

/// Gives its first argument.
pub(crate) fn same(_: &mut Machine<'_>, arguments: &Arguments) -> Value {
    arguments.at_or(0, &["content", "data", "response"])
}

/// Looks at its arguments, and keeps none.
pub(crate) fn nothing(_: &mut Machine<'_>, _: &Arguments) -> Value {
    Value::default()
}

pub(crate) fn computed(_: &mut Machine<'_>, _: &Arguments) -> Value {
    Value::computed()
}

/// Gives any of its arguments.
pub(crate) fn any(_: &mut Machine<'_>, arguments: &Arguments) -> Value {
    arguments.positional.iter().cloned().collect()
}

pub(crate) fn format(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    machine.format(&arguments.at(0), &arguments.after(1))
}

pub(crate) fn join_paths(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    machine.join_paths(&arguments.positional)
}

pub(crate) fn element(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let given = any(machine, arguments).without(|atom| atom.is_callable() || matches!(atom, Atom::Scalar(_)));
    let given = machine.unboxed(&given);
    let elements = machine.elements(&given).with(&given.only(Atom::is_text));
    machine.call_back(arguments, &elements);
    elements
}

pub(crate) fn list(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let elements = element(machine, arguments);
    machine.collection(Kind::List, arguments.site, &elements)
}

/// The values of a dictionary.
pub(crate) fn values(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let given = machine.unboxed(&arguments.at(0));
    let values = machine.values_of(&given);
    machine.collection(Kind::List, arguments.site, &values)
}

/// Gives tuples that hold its arguments' elements, after a key unless it zips them.
pub(crate) fn pairs(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let mut items = Vec::from_iter(arguments.positional.iter().map(|given| machine.values_of(given)));
    if arguments.name != "zip" {
        items.insert(0, Value::computed());
    }
    let pair = machine.sequence(Kind::Tuple, arguments.site, &items);
    machine.collection(Kind::List, arguments.site, &pair)
}

pub(crate) fn tuple(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    machine.sequence(Kind::List, arguments.site, &arguments.positional)
}

/// `dict(a=1)`, `dict(other)` or `OrderedDict([("a", 1)])`.
pub(crate) fn dictionary(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let (given, made) = (arguments.at(0), machine.keyword_dictionary(arguments));
    let Some(id) = made.objects().next() else { return made };
    let lists = given.only(|atom| machine.is_sequence(atom));
    for pair in machine.elements(&lists).objects() {
        let [key, value] = [0, 1].map(|position| machine.at_position(&Atom::Object(pair).into(), position));
        machine.put_under(id, &key, &value, machine.object(pair).site);
    }
    let sources =
        given.without(|atom| machine.is_sequence(atom) || matches!(atom, Atom::Scalar(_) | Atom::Library(_)));
    machine.merge(
        id,
        &sources
            .atoms()
            .map(|atom| if let Atom::Response(id) = atom { Atom::Body(id) } else { atom })
            .collect(),
    );
    made
}

/// Takes a key, a value, a key, a value.
pub(crate) fn alternating_dictionary(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let id = machine.allocate(Kind::Dictionary, arguments.site);
    for (pair, entry) in arguments.positional.chunks_exact(2).enumerate() {
        machine.put_under(id, &entry[0], &entry[1], arguments.site_of(2 * pair));
    }
    Atom::Object(id).into()
}

/// Merges the other arguments into the first.
pub(crate) fn assign(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let (targets, sources) = (machine.unboxed(&arguments.at(0)), any(machine, &arguments.after(1)));
    let sources = machine.unboxed(&sources);
    targets.objects().for_each(|id| machine.merge(id, &sources));
    if targets.objects().next().is_none() {
        machine.escape(&sources, arguments.site, EscapeReason::Stored);
    }
    targets.with(&sources.only(Atom::is_payload))
}

/// Reads the member that a string names.
pub(crate) fn attribute(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let paths = arguments.at(1);
    let found: Value =
        paths.texts().map(|path| machine.member_at(&arguments.at(0), &path, arguments.site_of(1))).collect();
    found.with(&arguments.at(2)).or_unknown()
}

/// Makes a function that reads the member that a string names.
pub(crate) fn getter(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let keys = any(machine, arguments);
    machine.bound_method(keys, Name::default(), arguments.site_of(0))
}

pub(crate) fn setting(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let default = arguments.at_or(1, &["default"]);
    arguments.at(0).texts().map(|key| machine.setting(&key, &default)).collect::<Value>().or_unknown()
}

/// Calls a function with the arguments after it.
pub(crate) fn invoke(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    match arguments.positional.iter().position(|argument| argument.any(Atom::is_code)) {
        // A circuit breaker is given the reply, and then what to do without it.
        Some(at) => {
            let before =
                arguments.positional[..at].iter().map(|given| given.only(Atom::is_payload)).collect();
            machine.call(&arguments.at(at).only(Atom::is_code), &arguments.after(at + 1)).with(&before)
        }
        None => machine.unknown_function(arguments),
    }
}

/// Gives the functions among its arguments, for a later step to call.
pub(crate) fn callbacks(_: &mut Machine<'_>, arguments: &Arguments) -> Value {
    arguments.atoms(Atom::is_callable)
}

/// A box whose content can be replaced. A function computes the content.
pub(crate) fn holder(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let (given, site) = (arguments.at(0), arguments.site);
    let getters = machine.key_of(&given, "get").functions();
    let mut content = machine.apply(&given.functions().with(&getters), site, []);
    content.add(&given.without(|atom| atom.is_callable() || !getters.is_empty()));
    content.add(&described(machine, arguments));
    let content = machine.unboxed(&content);
    machine.collection(Kind::Holder, site, &content)
}

/// Any value of the type that is named at the call, if that is the application's.
pub(crate) fn described(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    arguments
        .ty
        .filter(|&ty| machine.ty(machine.innermost(ty)).class.is_some())
        .map(Atom::Typed)
        .into_iter()
        .collect()
}

pub(crate) fn held(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    machine.unboxed(&arguments.at(0))
}

/// A dictionary that the whole application shares, by its last name.
pub(crate) fn store(machine: &mut Machine<'_>, path: Name, _: Site) -> Value {
    Atom::Object(machine.singleton(Kind::Store, path.rsplit('.').next().unwrap_or_default())).into()
}

/// `render(name, key=value)`, `render(request, name, context)` or `View(name, key, value)`. Gives the context.
pub(crate) fn render(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let context = machine.keyword_dictionary(arguments);
    let named = ["name", "template_name"].iter().filter_map(|key| arguments.named(key));
    let mut names = arguments.positional.iter().chain(named).filter(|value| value.any(Atom::is_text));
    let template = names.next().cloned().unwrap_or_default();
    if let Some((key, value)) = names.next().zip(arguments.positional.get(2)) {
        machine.set_index(&context, key, value, arguments.site);
    }
    let given = if arguments.positional.len() > 1 { any(machine, arguments) } else { Value::default() };
    let given = machine.of_kind(&given.with(&arguments.keyword("context")), Kind::Dictionary);
    machine.render(&template, &context.clone().with(&given), arguments.site);
    context
}

/// As [`render`]. A page is no JSON, so it gives nothing.
pub(crate) fn render_page(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    render(machine, arguments);
    Value::default()
}
