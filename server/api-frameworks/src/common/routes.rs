//! What Python's web frameworks share: routers, their decorators, and classes with a method for each verb.

use api_flow::{
    Arguments, Atom, Builtin, Closure, Decoration, Handler, Kind, Machine, Native, ObjectId, Route, TypeId,
    Value,
};
use api_model::{
    Name,
    surface::SlashRule,
    url::{HTTP_METHODS, http_method},
};

pub(crate) const DECORATORS: &[&str] = &["route", "api_route", "get", "post", "put", "patch", "delete"];

pub(crate) type Expand = fn(&mut Machine<'_>, &Route, Atom, Handler) -> Vec<Handler>;

/// The route that a call or a decorator describes. A function that names no method answers GET.
pub(crate) fn route(
    machine: &mut Machine<'_>,
    path: Value,
    handler: Value,
    options: &Arguments,
    expand: Expand,
) -> Route {
    let listed = machine.elements(&options.keyword("methods"));
    let mut methods = Vec::from_iter(
        listed.texts().filter_map(|text| http_method(&text)).chain(http_method(&options.name)),
    );
    if methods.is_empty() && handler.any(Atom::is_callable) {
        methods.push("GET".into());
    }
    Route { methods, path, handler, options: options.clone(), expand }
}

/// `@router.get(path)`, on those of the routers that are of this kind.
pub(crate) fn decorate(
    machine: &mut Machine<'_>,
    decoration: &Decoration<'_>,
    kind: &'static Native,
    expand: Expand,
) {
    let Decoration { receiver, arguments, target, .. } = decoration;
    for router in machine
        .routers_in(receiver)
        .into_iter()
        .filter(|&id| machine.object(id).kind == Kind::Native(kind))
        .collect::<Vec<_>>()
    {
        let route = route(machine, arguments.at_or(0, &["path", "rule"]), target.clone(), arguments, expand);
        machine.add_route(Some(router), route);
    }
}

/// Gives an instance of a router's subclass the router that it is.
pub(crate) fn inherit(machine: &mut Machine<'_>, id: ObjectId, make: Builtin, arguments: &Arguments) {
    let router = make(machine, arguments);
    machine.hide(id, "router", &router);
}

/// A method that such an instance inherits.
pub(crate) fn inherited_method(
    machine: &mut Machine<'_>,
    id: ObjectId,
    _: TypeId,
    arguments: &Arguments,
) -> Option<Value> {
    let routers = machine.hidden(id, "router");
    if arguments.name == "__init__" {
        let prefix = arguments.keyword("prefix").with(&arguments.keyword("url_prefix"));
        routers.objects().for_each(|router| machine.hide(router, "prefix", &prefix));
    }
    (!routers.is_empty()).then(|| machine.call_method(&routers, arguments.name, arguments))
}

/// A router that unknown code is given may be mounted there.
pub(crate) fn unknown_call(machine: &mut Machine<'_>, arguments: &Arguments) -> Option<Value> {
    arguments.all().for_each(|given| machine.hand_on(given));
    if matches!(arguments.name.as_str(), "include_router" | "register_blueprint") {
        machine.note_mounted(&arguments.at_or(0, &["router", "blueprint"]), arguments.site);
    }
    None
}

/// A function, or each method of a class that is named for a verb.
pub(crate) fn expand(
    machine: &mut Machine<'_>,
    route: &Route,
    handler: Atom,
    common: Handler,
) -> Vec<Handler> {
    let slash_rule = route.options.named("strict_slashes").map(|_| SlashRule::Lenient);
    let common = Handler { returns_status: true, slash_rule, ..common };
    let Atom::Class(class) = handler else {
        return machine
            .closures_in(&handler.into())
            .into_iter()
            .map(|closure| described(machine, closure, common.clone()))
            .collect();
    };
    let (ty, mut handlers) = (machine.type_of_class(class), Vec::new());
    for verb in HTTP_METHODS
        .map(Name::from)
        .into_iter()
        .filter(|verb| common.methods.is_empty() || common.methods.contains(verb))
    {
        let Some(&method) = machine.methods_named(ty, verb.to_lowercase().into(), None).first() else {
            continue;
        };
        let this = Atom::Object(machine.shared_instance(class));
        let closure = machine.method_closure(method, Some(this));
        handlers.push(described(machine, closure, Handler { methods: vec![verb], ..common.clone() }));
    }
    handlers
}

/// A handler, with what its decorators say.
fn described(machine: &mut Machine<'_>, closure: Closure, common: Handler) -> Handler {
    let mut handler = machine.handler_for(closure, common);
    let hooks = &machine.hooks(closure.function.file).describe;
    hooks.iter().for_each(|describe| describe(machine, &mut handler, closure.function));
    handler
}
