//! What servers share whose code registers each route, and whose handlers answer through what they are given.

use api_flow::{Answers, Arguments, Atom, Handler, Machine, Native, ObjectId, Route, Value};
use api_model::{Name, surface::Part, url::http_method};
use api_source::program::Site;

use super::routes::Expand;

/// The one object of its kind, such as the response that every handler is given.
pub(crate) fn the(machine: &mut Machine<'_>, kind: &'static Native) -> Value {
    Atom::Object(machine.singleton(api_flow::Kind::Native(kind), "")).into()
}

/// A kind of router. Its one object that [`the`] gives stands for a router whose maker is not known.
pub(crate) const fn router(
    name: &'static str,
    method: fn(&mut Machine<'_>, ObjectId, &Arguments) -> Option<Value>,
) -> Native {
    Native { method, is_router: true, is_exchanged: true, ..Native::named(name) }
}

fn known(machine: &Machine<'_>, router: ObjectId) -> Option<ObjectId> {
    Some(router).filter(|&id| machine.object(id).site != Site::default())
}

/// A router for the routes beneath a prefix. Code that makes one may run before its own router is known.
pub(crate) fn group(machine: &mut Machine<'_>, parent: ObjectId, prefix: &Value, site: Site) -> Value {
    let api_flow::Kind::Native(kind) = machine.object(parent).kind else { return Value::unknown() };
    let id = machine.native_at(kind, site, prefix.texts().next().unwrap_or_default());
    machine.hide(id, "prefix", prefix);
    let (parent, group) =
        (Value::from_iter(known(machine, parent).map(Atom::Object)), Atom::Object(id).into());
    machine.mount(&parent, &group, &Value::default(), false, site);
    group
}

/// The method is the call's own name, unless that takes any.
pub(crate) fn add(machine: &mut Machine<'_>, router: ObjectId, route: Route) {
    if route.path.any(Atom::is_text) {
        machine.add_route(known(machine, router), route);
    }
}

/// `get(path, middleware, handler)`. Its method is in the call's name, or else it takes any.
pub(crate) fn route(arguments: &Arguments, expand: Expand) -> Route {
    let methods = Vec::from_iter(http_method(arguments.name.trim_start_matches("Map")));
    Route { methods, path: arguments.at(0), handler: arguments.last(), options: arguments.clone(), expand }
}

/// The handlers that a function or a reference to a method stands for, with their paths as `/a/{name}`.
pub(crate) fn handlers(machine: &mut Machine<'_>, handler: Atom, common: Handler) -> Vec<Handler> {
    let paths = Vec::from_iter(common.paths.iter().flat_map(|path| spellings(path)));
    let mut closures = machine.closures_in(&handler.into());
    closures.extend(machine.referenced_methods(&handler.into()));
    let site = common.site;
    let make = |closure| {
        let handler = machine.handler_for(closure, Handler { paths: paths.clone(), ..common.clone() });
        // A function with no name is known by where it is registered.
        Handler { site: if handler.name.is_empty() { site } else { handler.site }, ..handler }
    };
    let found = Vec::from_iter(closures.into_iter().map(make));
    // The route is served all the same.
    if found.is_empty() && !handler.is_traced() {
        vec![Handler { paths, returns: Value::unknown(), ..common }]
    } else {
        found
    }
}

/// As [`handlers`], for those that take their request and their response by type.
pub(crate) fn sinking(machine: &mut Machine<'_>, _: &Route, handler: Atom, common: Handler) -> Vec<Handler> {
    handlers(machine, handler, Handler { answers: Answers::BySink, ..common })
}

/// A path with `:name`, `*rest`, `{rest...}` or `{name?}`. An optional variable at its end makes two.
pub(crate) fn spellings(path: &str) -> Vec<String> {
    let variable = |name: &str| {
        name.split(|c: char| !c.is_alphanumeric() && c != '_')
            .find(|it| !it.is_empty())
            .unwrap_or("rest")
            .to_owned()
    };
    let segment = |segment: &str| match segment {
        "{$}" => String::new(),
        _ if segment.starts_with('*') || segment.starts_with("{*") || segment.ends_with("...}") => {
            format!("{{*{}}}", variable(segment))
        }
        _ if segment.starts_with(':') => format!("{{{}}}", variable(segment)),
        _ => segment.replace("?}", "}"),
    };
    let spelt = |path: &str| Vec::from_iter(path.split('/').map(segment)).join("/");
    let shorter = path.rsplit_once('/').filter(|(_, last)| last.ends_with('?') || last.ends_with("?}"));
    [Some(path), shorter.map(|(start, _)| start)].into_iter().flatten().map(spelt).collect()
}

/// Sends a body, unless the call names the status of a failure.
pub(crate) fn reply(machine: &mut Machine<'_>, body: &Value, arguments: &Arguments) -> Option<Value> {
    if !arguments.has_failure {
        machine.reply_with(body);
    }
    Some(Value::default())
}

/// Takes the key that the call's first argument spells.
pub(crate) fn take(machine: &mut Machine<'_>, part: Part, arguments: &Arguments) -> Option<Value> {
    let keys: Vec<Name> = arguments.at(0).texts().filter(|key| api_flow::is_exact(key)).collect();
    keys.into_iter().for_each(|key| machine.note_taken(part, key, arguments.site_of(0)));
    Some(Value::computed())
}

/// Fills a variable from the request's body.
pub(crate) fn bind(machine: &mut Machine<'_>, part: Part, targets: &Value) -> Option<Value> {
    machine.declared_types(targets).into_iter().for_each(|ty| machine.note_received(part, ty));
    Some(Value::computed())
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_spelling_of_a_variable_is_read() {
        assert_eq!(super::spellings("/a/:id(\\d+)/*path"), ["/a/{id}/{*path}"]);
        assert_eq!(super::spellings("/a/{id:int}/{**slug}"), ["/a/{id:int}/{*slug}"]);
        assert_eq!(super::spellings("/a/:id?"), ["/a/{id}", "/a"]);
        assert_eq!(super::spellings("/a/{rest...}"), ["/a/{*rest}"]);
    }
}
