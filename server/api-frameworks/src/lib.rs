//! What each framework and library does to the values that pass through it. Each is one module, which registers
//! its names with their packages and knows nothing of the others.

mod common;
mod dotnet;
mod go;
mod java;
mod kotlin;
mod node;
mod python;
mod script;

use std::sync::LazyLock;

use api_flow::{Framework, Package, Registry};
use api_source::{
    languages::Dialect,
    summary::{Class, Code},
};
use regex::Regex;

pub use self::{
    java::json::NAMING,
    script::{
        dev_server::{Proxy, proxies},
        postman::script_reads,
    },
};

/// Where two have a meaning for a name that no import explains, the earlier wins.
const FRAMEWORKS: &[&dyn Framework] = &[
    &node::orm::Orm,
    &script::builtins::Builtins,
    &script::axios::Axios,
    &script::jquery::JQuery,
    &script::lodash::Lodash,
    &script::rxjs::RxJs,
    &script::widgets::Widgets,
    &script::vue::Vue,
    &script::vuex::Vuex,
    &script::pinia::Pinia,
    &script::react::React,
    &script::react_router::ReactRouter,
    &script::redux::Redux,
    &script::rtk_query::RtkQuery,
    &script::ngrx::NgRx,
    &script::zustand::Zustand,
    &script::mobx::MobX,
    &script::query_hooks::QueryHooks,
    &script::angular::Angular,
    &script::angularjs::AngularJs,
    &script::zod::Zod,
    &script::generated_clients::GeneratedClients,
    &node::express::Express,
    &node::fastify::Fastify,
    &node::nest::Nest,
    &node::next::Next,
    &node::instances::Instances,
    &kotlin::standard::Standard,
    &kotlin::serialization::Serialization,
    &kotlin::ktor_server::KtorServer,
    &kotlin::ktor_client::KtorClient,
    &java::jdk::Jdk,
    &java::reactive::Reactive,
    &java::http_clients::HttpClients,
    &java::json_trees::JsonTrees,
    &java::spring_web::SpringWeb,
    &java::spring_clients::SpringClients,
    &java::spring_routes::SpringRoutes,
    &java::injection::Injection,
    &java::persistence::Persistence,
    &java::pages::Pages,
    &java::retrofit::Retrofit,
    &java::jax_rs::JaxRs,
    &java::micronaut::Micronaut,
    &java::mappers::Mappers,
    &java::json::Serializers,
    &python::orm::Orm,
    &python::builtins::Builtins,
    &python::http_clients::HttpClients,
    &python::fastapi::FastApi,
    &python::flask::Flask,
    &python::django::Django,
    &python::rest_framework::RestFramework,
    &python::rest_serializers::RestSerializers,
    &python::marshmallow::Marshmallow,
    &python::smorest::Smorest,
    &python::restx::Restx,
    &python::ninja::Ninja,
    &python::pydantic::Pydantic,
    &go::standard::Standard,
    &go::json::Json,
    &go::routers::Routers,
    &go::contexts::Contexts,
    &go::http_client::HttpClient,
    &dotnet::standard::Standard,
    &dotnet::json::Json,
    &dotnet::asp_net::AspNet,
    &dotnet::clients::Clients,
];

/// Imports that show traffic which is not followed.
#[rustfmt::skip]
pub const OTHER_CHANNELS: &[(&str, &[&str])] = &[
    ("GraphQL", &["graphql", "org.springframework.graphql", "strawberry", "graphene", "gql", "@apollo"]),
    ("gRPC", &["io.grpc", "io.quarkus.grpc", "grpc", "@grpc", "google.golang.org/grpc", "Grpc"]),
    ("message queues", &[
        "org.springframework.kafka", "org.springframework.amqp", "org.springframework.jms",
        "org.springframework.cloud.stream", "org.apache.kafka", "org.eclipse.microprofile.reactive.messaging",
        "kafka", "aiokafka", "confluent_kafka", "pika", "aio_pika", "kafkajs", "amqplib",
    ]),
];

/// Servers that have no module here. What they declare is compared all the same.
#[rustfmt::skip]
const OTHER_SERVERS: &[Package] = &[
    Package(Dialect::Java, &["io.javalin", "io.vertx.ext.web", "spark", "jakarta.servlet", "javax.servlet", "com.sun.net.httpserver"]),
    Package(Dialect::Python, &["tornado.web", "aiohttp.web", "falcon", "litestar", "sanic", "bottle", "pyramid", "cherrypy"]),
    Package(Dialect::Script, &["koa", "hono", "@hapi/hapi"]),
];

pub static REGISTRY: LazyLock<Registry> = LazyLock::new(all);

fn all() -> Registry {
    let mut registry = Registry::default();
    FRAMEWORKS.iter().for_each(|framework| framework.register(&mut registry));
    registry.servers.extend(OTHER_SERVERS);
    registry
}

/// A quick look for anything that could serve or call an API. An application with none is not analysed.
pub fn may_touch_http(text: &str) -> bool {
    static SIGNS: LazyLock<Regex> = LazyLock::new(|| {
        let servers =
            OTHER_SERVERS.iter().flat_map(|package| package.1).filter(|root| root.contains(['.', '@']));
        let names =
            Vec::from_iter(REGISTRY.signs.iter().chain(servers).map(|name| regex::escape(name))).join("|");
        let others = r#"(?:from|import|require\() ?["']?(?:koa|hono|falcon|litestar|sanic|bottle|pyramid|cherrypy)|(?:openapi|swagger)["']?:"#;
        let by_shape = r#"\.(?:get|post|put|patch|delete|request|route)(?:<[^(]*>)?\((?:[^)\n]*/|[ \r\n]*[{a-zA-Z_.]*(?i-u:url|path|endpoint))"#;
        let by_path = r#"["'`}]/?api/|\(["'`]/[a-z]"#;
        let no_grammar = r#"URLSession|reqwest|Net::HTTP|Faraday|Guzzle|package:(?:http|dio)"#;
        Regex::new(&format!("{names}|{others}|{by_shape}|{by_path}|{no_grammar}"))
            .expect("the pattern is valid")
    });
    SIGNS.is_match(text)
}

/// Whether a file is where a server starts, so that its module is an application whoever else depends on it.
pub fn starts_server(code: &Code) -> bool {
    const LAUNCHERS: &[&str] =
        &["SpringApplicationBuilder", "Micronaut", "Quarkus", "EngineMain", "embeddedServer"];
    let has_main = code.dialect == Dialect::CSharp
        && (code.functions[0].body.as_ref().is_some_and(|it| !it.is_inert())
            || code.functions.iter().any(|it| it.name == "Main"));
    // Kotlin's stands outside any class.
    let of_file =
        code.classes.first().filter(|class| class.name == Class::OF_FILE && code.dialect == Dialect::Java);
    let has_main = has_main
        || of_file.is_some_and(|it| it.methods.iter().any(|&it| code.functions[it as usize].name == "main"));
    // Code that only stops the application imports this too.
    let runs_spring = code.imports.iter().any(|it| it.local.is_some_and(|name| name == "SpringApplication"))
        && code.functions.iter().any(|it| it.name == "main");
    has_main
        || runs_spring
        || code.classes.iter().any(|class| class.modifiers.has_annotation("SpringBootApplication"))
        || code
            .imports
            .iter()
            .any(|import| import.local.is_some_and(|name| LAUNCHERS.contains(&name.as_str())))
}
