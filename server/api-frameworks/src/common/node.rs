//! The request and the response that Node's servers give to a handler.

use api_flow::{Answers, Arguments, Atom, Handler, Kind, Machine, Native, ObjectId, Route, Value};
use api_model::{Name, surface::Part};
use api_source::program::Site;

use super::servers::{self, the};

static REQUEST: Native = Native { member: part, method: header, ..Native::named("node request") };
static QUERY: Native = Native {
    member: |machine, _, key, site| taken(machine, Part::Query, key, site),
    ..Native::named("node query")
};
static BODY: Native = Native {
    member: |machine, _, key, site| taken(machine, Part::Body, key, site),
    ..Native::named("node body")
};
static HEADERS: Native = Native {
    member: |machine, _, key, site| taken(machine, Part::Header, key, site),
    ..Native::named("node headers")
};
static RESPONSE: Native = Native { method: respond, is_exchanged: true, ..Native::named("node response") };
/// The same, once it has the status of a failure.
static FAILURE: Native =
    Native { method: |_, id, _| Some(Atom::Object(id).into()), ..Native::named("node failure") };

pub(crate) fn response(machine: &mut Machine<'_>) -> Value {
    the(machine, &RESPONSE)
}

pub(crate) fn request_and_response(machine: &mut Machine<'_>) -> Vec<Value> {
    vec![the(machine, &REQUEST), response(machine), Value::unknown()]
}

/// What stands before the handler runs too, and may put things into the request.
pub(crate) fn expand(
    machine: &mut Machine<'_>,
    route: &Route,
    handler: Atom,
    common: Handler,
) -> Vec<Handler> {
    let before = route.options.positional.iter().rev().skip(1).cloned().collect();
    let (arguments, also_runs) = (request_and_response(machine), machine.closures_in(&before));
    servers::handlers(machine, handler, Handler { answers: Answers::BySink, arguments, also_runs, ..common })
}

fn part(machine: &mut Machine<'_>, id: ObjectId, name: Name, _: Site) -> Option<Value> {
    Some(match name.as_str() {
        "query" => the(machine, &QUERY),
        "body" => the(machine, &BODY),
        "headers" => the(machine, &HEADERS),
        _ => machine.key_of(&Atom::Object(id).into(), &name).or_unknown(),
    })
}

fn header(machine: &mut Machine<'_>, _: ObjectId, arguments: &Arguments) -> Option<Value> {
    matches!(arguments.name.as_str(), "get" | "header")
        .then(|| servers::take(machine, Part::Header, arguments))?
}

fn taken(machine: &mut Machine<'_>, part: Part, key: Name, site: Site) -> Option<Value> {
    machine.note_taken(part, key, site);
    Some(Value::unknown())
}

fn respond(machine: &mut Machine<'_>, id: ObjectId, arguments: &Arguments) -> Option<Value> {
    match arguments.name.as_str() {
        "json" | "jsonp" | "send" | "end" => {
            machine.reply_with(&arguments.at(0).without(|atom| matches!(atom, Atom::Scalar(_))))
        }
        "sendStatus" | "redirect" if !arguments.has_failure => machine.reply_with(&Value::default()),
        "status" | "code" if arguments.has_failure => {
            return Some(Atom::Object(machine.singleton(Kind::Native(&FAILURE), "")).into());
        }
        _ => {}
    }
    Some(Atom::Object(id).into())
}
