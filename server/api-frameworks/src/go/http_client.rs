//! The client of net/http.

use api_flow::{
    Arguments, Atom, Client, ClientState, Framework, Machine, Package, Registry, Role, Value, methods_in,
};
use api_source::languages::Dialect;

const HTTP: Package = Package(Dialect::Go, &["net/http"]);

/// A request that is not yet sent.
static CLIENT: Client = Client::new(&[], &[]);

pub(crate) struct HttpClient;

impl Framework for HttpClient {
    fn register(&self, registry: &mut Registry) {
        registry.types(HTTP, &["Response"], Role::Response);
        registry.response_members(&["Body"], &["StatusCode", "Status", "Header"]);
        registry.function(HTTP, &["NewRequest"], request);
        registry.function(HTTP, &["NewRequestWithContext"], |machine, arguments| {
            request(machine, &arguments.after(1))
        });
        registry.function(HTTP, &["Get", "Post", "PostForm"], send);
        registry.method(HTTP, &["Get", "Post", "PostForm"], |machine, receiver, arguments| {
            let is_client = |atom| match atom {
                Atom::Typed(ty) => machine.ty(ty).path == "net/http.Client",
                _ => atom == Atom::Library("net/http.DefaultClient".into()),
            };
            receiver.any(is_client).then(|| send(machine, arguments))
        });
        // Whatever a request is handed to under this name sends it.
        registry.method(HTTP, &["Do", "RoundTrip"], |machine, _, arguments| {
            let requests = machine.client_states(&arguments.at(0));
            let responses =
                requests.into_iter().map(|request| Atom::Response(machine.send(request, arguments.site)));
            Some(responses.collect::<Value>()).filter(|responses| !responses.is_empty())
        });
    }
}

fn request(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let (method, url) = (methods_in(&arguments.at(0)).or_unknown(), arguments.at(1).or_unknown());
    machine.client(ClientState { method, url, payload: arguments.at(2), ..ClientState::of(&CLIENT) })
}

fn send(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let (method, payload) =
        if arguments.name == "Get" { ("GET", Value::default()) } else { ("POST", arguments.last()) };
    let state =
        ClientState { method: Value::text(method), url: arguments.at(0), payload, ..ClientState::default() };
    Atom::Response(machine.send(state, arguments.site)).into()
}
