//! axios with its interceptors, and the clients that are called like it.

use api_flow::{
    Arguments, Client, Framework, Machine, Native, ObjectId, Package, REQUEST_URL, Registry, Role, Value,
};
use api_model::Name;
use api_source::{languages::Dialect, program::Site};

const AXIOS: Package = Package(Dialect::Script, &["axios", "superagent", "@nestjs/axios", "redaxios"]);

static CLIENT: Client = Client {
    member,
    ..Client::new(
        &["", "get", "post", "put", "patch", "delete", "del", "request"],
        &["$get", "$post", "$put", "$patch", "$delete", "$request"],
    )
};
static INTERCEPTORS: Native = Native { member: stage, ..Native::named("axios interceptors") };
static ON_REQUEST: Native = Native { method: on_request, ..Native::named("axios request interceptors") };
static ON_RESPONSE: Native = Native { method: on_response, ..Native::named("axios response interceptors") };

pub(crate) struct Axios;

impl Framework for Axios {
    fn register(&self, registry: &mut Registry) {
        registry.client(
            AXIOS,
            &["axios", "AxiosInstance", "$axios", "superagent", "HttpService", "redaxios"],
            &CLIENT,
        );
        registry.types(AXIOS, &["AxiosResponse", "AxiosPromise"], Role::Response);
    }
}

fn member(machine: &mut Machine<'_>, client: &Value, name: Name, site: Site) -> Option<Value> {
    (name == "interceptors").then(|| machine.native(&INTERCEPTORS, site, &[("client", client)]))
}

fn stage(machine: &mut Machine<'_>, id: ObjectId, name: Name, site: Site) -> Option<Value> {
    let client = machine.hidden(id, "client");
    Some(machine.native(
        if name == "request" { &ON_REQUEST } else { &ON_RESPONSE },
        site,
        &[("client", &client)],
    ))
}

/// Shows the interceptor a request whose URL stands for any, and sees what it makes of that.
fn on_request(machine: &mut Machine<'_>, id: ObjectId, arguments: &Arguments) -> Option<Value> {
    let config = machine.dictionary(arguments.site, &[("url", Value::text(REQUEST_URL))]);
    let returned = machine.apply(&arguments.at(0), arguments.site, [&config]);
    let (client, urls) = (machine.hidden(id, "client"), machine.key_of(&returned.with(&config), "url"));
    machine.rewrite_urls(&client, &urls);
    Some(Value::computed())
}

fn on_response(machine: &mut Machine<'_>, id: ObjectId, arguments: &Arguments) -> Option<Value> {
    let client = machine.hidden(id, "client");
    machine.intercept_responses(&client, &arguments.at(0));
    Some(Value::computed())
}
