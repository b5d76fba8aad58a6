//! `HttpClient` with its extensions for JSON, and Refit's interfaces.

use api_flow::{
    AbstractCall, Arguments, Atom, Client, ClientState, Framework, Machine, Package, Registry, Role, Value,
    methods_in,
};
use api_source::languages::Dialect;

use crate::common::{
    annotated::{self, Vocabulary},
    functions,
};

const HTTP: Package = Package(Dialect::CSharp, &["System.Net.Http"]);
const REFIT: Package = Package(Dialect::CSharp, &["Refit"]);

#[rustfmt::skip]
static CLIENT: Client = Client::new(
    &["GetAsync", "PostAsync", "PutAsync", "PatchAsync", "DeleteAsync", "SendAsync", "PostAsJsonAsync", "PutAsJsonAsync", "PatchAsJsonAsync"],
    &["GetFromJsonAsync", "DeleteFromJsonAsync", "GetStringAsync", "GetStreamAsync"],
);

const WORDS: Vocabulary = Vocabulary {
    package: REFIT,
    verbs: &[("Get", "GET"), ("Post", "POST"), ("Put", "PUT"), ("Patch", "PATCH"), ("Delete", "DELETE")],
    paths: &[],
    bodies: &["Body"],
    query_parameters: &["AliasAs"],
    query_maps: &["Query"],
};

pub(crate) struct Clients;

impl Framework for Clients {
    fn register(&self, registry: &mut Registry) {
        registry.signs.push("Refit");
        registry.client(HTTP, &["HttpClient"], &CLIENT);
        registry.types(HTTP, &["HttpResponseMessage"], Role::Response);
        registry.types(REFIT, &["ApiResponse", "IApiResponse"], Role::Response);
        registry.response_members(
            &["Content"],
            &["IsSuccessStatusCode", "StatusCode", "Headers", "ReasonPhrase"],
        );
        registry.function(HTTP, &["HttpRequestMessage"], request);
        registry.function(HTTP, &["StringContent", "JsonContent.Create"], functions::same);
        registry.method(HTTP, &["CreateClient"], |machine, _, arguments| {
            let name = arguments.at(0).texts().next();
            let url =
                name.map(|name| annotated::labelled(machine, &name, &Value::unknown())).unwrap_or_default();
            Some(machine.client(ClientState { url, is_instance: true, ..ClientState::of(&CLIENT) }))
        });
        registry.method(
            HTTP,
            &["ReadFromJsonAsync", "ReadAsStringAsync", "ReadAsStreamAsync", "ReadAsAsync"],
            |_, content, _| Some(content.only(Atom::is_payload).or_unknown()),
        );
        registry.hooks(REFIT).implement.push(call_interface);
    }
}

fn request(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let (method, url) =
        (methods_in(&arguments.at_or(0, &["Method"])).or_unknown(), arguments.at_or(1, &["RequestUri"]));
    machine.client(ClientState {
        method,
        url,
        payload: arguments.keyword("Content"),
        ..ClientState::of(&CLIENT)
    })
}

fn call_interface(machine: &mut Machine<'_>, call: &AbstractCall<'_>) -> Option<Value> {
    let mapping = WORDS.mapping_of(machine, call.method)?;
    let base = annotated::labelled(machine, &machine.ty(call.receiver).name, &Value::unknown());
    Some(WORDS.request(machine, call, mapping, base))
}
