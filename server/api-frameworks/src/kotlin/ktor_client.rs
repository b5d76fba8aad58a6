//! Ktor's client, whose requests are built in a lambda.

use api_flow::{
    Arguments, Atom, ClientState, Framework, Kind, Machine, Native, ObjectId, Package, Registry, Role, Value,
    methods_in,
};
use api_model::url::http_method;
use api_source::{languages::Dialect, program::Site};

use crate::common::servers::the;

const KTOR: Package = Package(Dialect::Java, &["io.ktor.client"]);

static INSTANCE: Native = Native { method: request, ..Native::named("ktor client") };
/// A request and its URL, with the `url`, `body` and `query` that they are given.
static BUILDER: Native = Native {
    method: build,
    member: |_, id, name, _| (name == "url" || name == "parameters").then(|| Atom::Object(id).into()),
    is_exchanged: true,
    ..Native::named("ktor request")
};

pub(crate) struct KtorClient;

impl Framework for KtorClient {
    fn register(&self, registry: &mut Registry) {
        // Java's own client has the same name, so this is known by its import alone.
        registry.value(KTOR, &["io.ktor.client.HttpClient"], |machine, _, _| the(machine, &INSTANCE));
        registry.function(KTOR, &["io.ktor.client.HttpClient"], |machine, _| the(machine, &INSTANCE));
        registry.types(KTOR, &["HttpResponse"], Role::Response);
        registry.response_members(&["bodyAsText"], &[]);
    }
}

fn request(machine: &mut Machine<'_>, id: ObjectId, arguments: &Arguments) -> Option<Value> {
    let (site, verb) = (arguments.site, http_method(&arguments.name));
    if verb.is_none() && arguments.name != "request" {
        return matches!(arguments.name.as_str(), "config").then(|| Atom::Object(id).into());
    }
    let builder = machine.allocate(Kind::Native(&BUILDER), site);
    let this = Value::from(Atom::Object(builder));
    machine.apply_within(&this, &arguments.last(), site);
    let given = arguments.at_or(0, &["urlString"]).without(Atom::is_callable);
    let built = machine.hidden(builder, "url").with(&machine.key_of(&this, "encodedPath"));
    let state = ClientState {
        url: machine.extended_url(&given, &built),
        method: verb
            .map_or_else(|| methods_in(&machine.key_of(&this, "method")), |verb| Atom::Text(verb).into()),
        payload: machine.hidden(builder, "body"),
        query: machine.hidden(builder, "query"),
        ..ClientState::default()
    };
    Some(Atom::Response(machine.send(state, site)).into())
}

fn build(machine: &mut Machine<'_>, id: ObjectId, arguments: &Arguments) -> Option<Value> {
    let site: Site = arguments.site;
    let (name, value) = match arguments.name.as_str() {
        "url" if arguments.last().any(Atom::is_callable) => {
            return Some(machine.apply_within(&Atom::Object(id).into(), &arguments.last(), site));
        }
        "url" | "path" | "appendPathSegments" => ("url", machine.join_paths(&arguments.positional)),
        "setBody" => ("body", arguments.at(0)),
        "parameter" | "append" => {
            let query = machine.allocate(Kind::Dictionary, site);
            machine.put_under(query, &arguments.at(0), &arguments.at(1), arguments.site_of(0));
            ("query", Atom::Object(query).into())
        }
        "header" | "headers" | "contentType" | "accept" | "bearerAuth" => return Some(Value::default()),
        _ => return None,
    };
    machine.hide(id, name, &value);
    Some(Value::default())
}
