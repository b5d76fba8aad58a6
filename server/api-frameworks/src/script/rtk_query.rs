//! RTK Query, which makes a hook of each endpoint's description.

use api_flow::{
    Arguments, Atom, Client, ClientState, Framework, Kind, Machine, Native, ObjectId, Package, Registry,
    Value,
};
use api_model::Name;
use api_source::{languages::Dialect, program::Site};

use crate::common::components;

const RTK: Package = Package(Dialect::Script, &["@reduxjs/toolkit"]);

static BASE_QUERY: Client = Client::new(&[], &[""]);
static API: Native = Native { member: api_member, method: inject, ..Native::named("rtk api") };
/// `build.query(description)` gives the description.
static BUILDER: Native =
    Native { method: |_, _, arguments| Some(arguments.at(0)), ..Native::named("rtk builder") };
static HOOK: Native = Native::function("rtk hook", use_endpoint);
static TRIGGER: Native = Native::function("rtk trigger", trigger);

pub(crate) struct RtkQuery;

impl Framework for RtkQuery {
    fn register(&self, registry: &mut Registry) {
        registry.function(RTK, &["createApi"], create_api);
        registry.function(RTK, &["fetchBaseQuery"], fetch_base_query);
        registry.signs.push("createApi");
    }
}

fn fetch_base_query(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let url = machine.key_of(&arguments.at(0), "baseUrl");
    machine.client(ClientState { url, ..ClientState::of(&BASE_QUERY) })
}

fn create_api(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    // A query function of the application's own does at least what the plain one does.
    let given = machine.key_of(&arguments.at(0), "baseQuery").only(|atom| matches!(atom, Atom::Client(_)));
    let client = if given.is_empty() { machine.client(ClientState::of(&BASE_QUERY)) } else { given };
    let api = machine.native(&API, arguments.site, &[("client", &client)]);
    api.objects().for_each(|id| add_endpoints(machine, id, arguments));
    api
}

fn add_endpoints(machine: &mut Machine<'_>, api: ObjectId, arguments: &Arguments) {
    let (describe, builder) =
        (machine.key_of(&arguments.at(0), "endpoints"), machine.native(&BUILDER, arguments.site, &[]));
    let endpoints = machine.apply(&describe, arguments.site, [&builder]);
    machine.hide(api, "endpoints", &endpoints);
}

fn inject(machine: &mut Machine<'_>, id: ObjectId, arguments: &Arguments) -> Option<Value> {
    matches!(arguments.name.as_str(), "injectEndpoints" | "enhanceEndpoints").then(|| {
        add_endpoints(machine, id, arguments);
        Atom::Object(id).into()
    })
}

/// `useGetCourseQuery`, `useLazyGetCourseQuery` or `useSaveCourseMutation`.
fn api_member(machine: &mut Machine<'_>, id: ObjectId, name: Name, site: Site) -> Option<Value> {
    let stem = name.strip_prefix("use")?.trim_start_matches("Lazy");
    let stem = stem.strip_suffix("Query").or(stem.strip_suffix("Mutation"))?;
    let (endpoints, client) = (machine.hidden(id, "endpoints"), machine.hidden(id, "client"));
    let endpoint: Value = machine
        .entries(&endpoints)
        .into_iter()
        .filter(|(key, ..)| key.eq_ignore_ascii_case(stem))
        .map(|(_, value, _)| value)
        .collect();
    let trigger = machine.native_for(&TRIGGER, site, name, &[("endpoint", &endpoint), ("client", &client)]);
    let is_lazy = name.starts_with("useLazy") || name.ends_with("Mutation");
    Some(if is_lazy { machine.native_for(&HOOK, site, name, &[("trigger", &trigger)]) } else { trigger })
}

fn use_endpoint(machine: &mut Machine<'_>, id: ObjectId, arguments: &Arguments) -> Value {
    let trigger = machine.hidden(id, "trigger");
    let data = machine.hidden_in(&trigger, &TRIGGER, "data");
    let state = machine.dictionary(arguments.site, &[("data", data)]);
    machine.sequence(Kind::Tuple, arguments.site, &[trigger, state])
}

fn trigger(machine: &mut Machine<'_>, id: ObjectId, arguments: &Arguments) -> Value {
    let (site, endpoint, client) =
        (arguments.site, machine.hidden(id, "endpoint"), machine.hidden(id, "client"));
    let [query, transform] = ["query", "transformResponse"].map(|key| machine.key_of(&endpoint, key));
    let request = machine.apply(&query, site, [&arguments.at(0)]);
    let mut data = if request.is_empty() {
        Value::unknown()
    } else {
        machine.call(&client, &Arguments::new(site, [request]))
    };
    if !transform.is_empty() {
        data = machine.apply(&transform, site, [&data]);
    }
    machine.hide(id, "data", &data);
    let unwrap = components::constant(machine, Name::default(), &data, site);
    machine.dictionary(site, &[("data", data.clone()), ("currentData", data), ("unwrap", unwrap)])
}
