//! Fastify, whose replies are cut down to their schemas.

use api_flow::{
    Answers, Arguments, Atom, Framework, Handler, Kind, Machine, Native, ObjectId, Package, Registry, Route,
    Value,
};
use api_model::{Name, surface::Part, url::http_method};
use api_source::languages::Dialect;

use crate::common::{
    functions, json_schema, node,
    servers::{self, the},
};

const FASTIFY: Package = Package(Dialect::Script, &["fastify", "fastify-plugin"]);

static ROUTER: Native = servers::router("fastify instance", method);

pub(crate) struct Fastify;

impl Framework for Fastify {
    fn register(&self, registry: &mut Registry) {
        registry.servers.push(FASTIFY);
        registry.signs.extend(["\"fastify", "'fastify"]);
        registry.function(FASTIFY, &["fastify", "fastify.Fastify"], |machine, arguments| {
            machine.new_router(&ROUTER, arguments.site, "", &Value::default())
        });
        registry.function(FASTIFY, &["fastify-plugin"], functions::same);
        registry.value(FASTIFY, &["fastify.FastifyInstance"], |machine, _, _| the(machine, &ROUTER));
    }
}

fn method(machine: &mut Machine<'_>, id: ObjectId, arguments: &Arguments) -> Option<Value> {
    let site = arguments.site;
    match arguments.name.as_str() {
        "register" => {
            let prefix = machine.key_of(&arguments.at(1), "prefix");
            let instance = servers::group(machine, id, &prefix, site);
            let plugin = arguments.at(0).only(|atom| atom.is_callable() || matches!(atom, Atom::Module(_)));
            machine.call(&plugin, &Arguments::new(site, [instance, arguments.at(1)]));
        }
        name if matches!(name, "route" | "all") || http_method(name).is_some() => {
            let (route, options) = (servers::route(arguments, expand), options(machine, arguments));
            let [method, url, handler] =
                ["method", "url", "handler"].map(|key| machine.key_of(&options, key));
            let listed = Vec::from_iter(machine.flattened(&method).texts().filter_map(|it| http_method(&it)));
            let handler =
                handler.with(&route.handler.without(|atom| machine.kind_of(atom) == Some(Kind::Dictionary)));
            let route = Route {
                methods: [route.methods, listed].concat(),
                path: route.path.with(&url),
                handler,
                ..route
            };
            servers::add(machine, id, route);
        }
        "withTypeProvider"
        | "addHook"
        | "setValidatorCompiler"
        | "setSerializerCompiler"
        | "setErrorHandler" => {}
        _ => return None,
    }
    Some(Atom::Object(id).into())
}

fn options(machine: &Machine<'_>, arguments: &Arguments) -> Value {
    arguments.atoms(|atom| machine.kind_of(atom) == Some(Kind::Dictionary))
}

fn expand(machine: &mut Machine<'_>, route: &Route, handler: Atom, common: Handler) -> Vec<Handler> {
    let schema = machine.key_of(&options(machine, &route.options), "schema");
    let [responses, body, query, id] =
        ["response", "body", "querystring", "operationId"].map(|key| machine.key_of(&schema, key));
    let (arguments, answers) = (node::request_and_response(machine), Answers::EitherWay);
    let mut handlers = servers::handlers(machine, handler, Handler { arguments, answers, ..common });
    for handler in &mut handlers {
        let name = id.texts().next().unwrap_or(handler.name);
        let is_success = |status: &Name| status.starts_with('2');
        let success = machine.entries(&responses).into_iter().find(|(status, ..)| is_success(status));
        if let Some((status, schema, _)) = success {
            let declared = json_schema::type_of(machine, &schema, name);
            handler.is_filtered = machine.ty(declared).role != api_flow::Role::Any;
            (handler.declared, handler.status) = (Some(declared), status.parse().ok());
        }
        if !body.is_empty() {
            (handler.request, handler.validates) =
                (Some(json_schema::type_of(machine, &body, format!("{name} body").into())), true);
        }
        let query = json_schema::type_of(machine, &query, name);
        handler.inputs.extend(machine.model(query).properties.iter().map(|it| (Part::Query, it.clone())));
    }
    handlers
}
