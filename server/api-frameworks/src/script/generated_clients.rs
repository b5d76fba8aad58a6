//! Clients that OpenAPI Generator writes at build time, so that their source is not here. Each method is an operation.

use api_flow::{
    Arguments, Atom, ClientState, Framework, Machine, Native, ObjectId, Package, Registry, Value, hinted,
};
use api_model::url::{HOLE, OPERATION};
use api_source::languages::Dialect;

const ANY: Package = Package(Dialect::Script, &[]);

static CLIENT: Native = Native { method: operation, ..Native::named("generated client") };

pub(crate) struct GeneratedClients;

impl Framework for GeneratedClients {
    fn register(&self, registry: &mut Registry) {
        registry.signs.push("Api(");
        registry.hooks(ANY).unknown_call.push(|machine, arguments| {
            let is_client = arguments.name.starts_with(char::is_uppercase) && arguments.name.ends_with("Api");
            is_client.then(|| machine.native(&CLIENT, arguments.site, &[]))
        });
    }
}

/// The parameters come one by one or in one object, and the body is among them.
fn operation(machine: &mut Machine<'_>, _: ObjectId, arguments: &Arguments) -> Option<Value> {
    let given = arguments.atoms(|atom| !atom.is_callable());
    let held: Value = machine.entries(&given).into_iter().map(|(_, value, _)| value).collect();
    let unknown = Value::unknown();
    let state = ClientState {
        url: hinted(&format!("{OPERATION}{}", arguments.name.trim_end_matches("Raw")), &HOLE.to_string())
            .into(),
        method: unknown.clone(),
        payload: held.only(|atom| matches!(atom, Atom::Object(_))).with(&given).with(&unknown),
        query: unknown,
        ..ClientState::default()
    };
    let reply = machine.send(state, arguments.site);
    Some(Value::from_iter([Atom::Body(reply), Atom::Response(reply)]))
}
