//! JAX-RS: resources, targets, and MicroProfile's clients.

use api_flow::{AbstractCall, Client, Framework, Handler, Machine, Package, Registry, Role, Value};
use api_source::{
    languages::Dialect,
    program::{ClassRef, FunctionRef},
    summary::Parameter,
};

use crate::common::{
    annotated::{self, Mapped, REQUIRED, VALIDATED, Vocabulary},
    functions, methods,
};

const JAX_RS: Package = Package(
    Dialect::Java,
    &["jakarta.ws.rs", "javax.ws.rs", "org.jboss.resteasy", "org.eclipse.microprofile"],
);

const WORDS: Vocabulary = Vocabulary {
    package: JAX_RS,
    verbs: &[("GET", "GET"), ("POST", "POST"), ("PUT", "PUT"), ("PATCH", "PATCH"), ("DELETE", "DELETE")],
    paths: &["Path"],
    bodies: &[],
    query_parameters: &["QueryParam", "RestQuery"],
    query_maps: &["BeanParam"],
};
static TARGET: Client = Client::new(&["get", "post", "put", "delete", "method"], &[]);

pub(crate) struct JaxRs;

impl Framework for JaxRs {
    fn register(&self, registry: &mut Registry) {
        registry.servers.push(JAX_RS);
        registry.signs.extend(["@Path", "@RegisterRestClient"]);
        registry.client(JAX_RS, &["ClientBuilder", "WebTarget", "Client"], &TARGET);
        registry.types(JAX_RS, &["Response", "RestResponse"], Role::Response);
        registry.types(JAX_RS, &["GenericType"], Role::Token);
        registry.function(
            JAX_RS,
            &["Response.ok", "RestResponse.ok", "Entity.json", "Entity.entity"],
            functions::same,
        );
        registry.function(JAX_RS, &["Response.status", "Response.noContent"], functions::nothing);
        registry.method(JAX_RS, &["entity"], methods::wrap);
        registry.response_members(&["readEntity"], &["getStatus"]);
        let hooks = registry.hooks(JAX_RS);
        hooks.handlers.push(handlers);
        hooks.implement.push(call_client);
        hooks
            .publishes
            .push(|modifiers| modifiers.has_annotation("Outgoing") || modifiers.has_annotation("Tool"));
    }
}

fn is_resource(machine: &mut Machine<'_>, class: ClassRef) -> bool {
    WORDS.marks(machine, class, &["Path"]) && !WORDS.marks(machine, class, &["RegisterRestClient"])
}

fn handlers(machine: &mut Machine<'_>) -> Vec<Handler> {
    let (program, mut handlers) = (machine.program, Vec::new());
    for class in program.all_classes() {
        for Mapped { mut handler, method, scope } in
            if is_resource(machine, class) { WORDS.handlers(machine, class) } else { Vec::new() }
        {
            // The one parameter that has no annotation is the body.
            let is_bare = |it: &&Parameter| {
                it.modifiers
                    .annotations
                    .iter()
                    .all(|it| VALIDATED.contains(&it.name()) || REQUIRED.contains(&it.name()))
            };
            let takes_body = handler.methods.iter().any(|method| method.starts_with('P'));
            for parameter in program.function(method).parameters.iter().filter(is_bare).filter(|_| takes_body)
            {
                annotated::take_body(machine, &mut handler, parameter, scope);
            }
            handlers.push(handler);
        }
    }
    handlers
}

fn call_client(machine: &mut Machine<'_>, call: &AbstractCall<'_>) -> Option<Value> {
    let (mapping, class) = (WORDS.mapping_of(machine, call.method)?, machine.ty(call.receiver).class?);
    let (declared, beside) = (machine.program.class(class), FunctionRef { file: class.file, index: 0 });
    let marker = JAX_RS.annotation(&declared.modifiers, &["RegisterRestClient"]);
    if marker.is_none() && machine.descendants(class).into_iter().any(|other| is_resource(machine, other)) {
        return None;
    }
    let [key, address] = ["configKey", "baseUri"]
        .map(|name| annotated::texts(machine, marker.and_then(|it| it.named(name)), beside, Some(class)));
    let label = key.texts().next().unwrap_or(declared.name);
    let address = if address.is_empty() {
        machine.setting(&format!("quarkus.rest-client.{label}.url"), &Value::default())
    } else {
        address
    };
    let base = annotated::labelled(machine, &label, &address);
    Some(WORDS.request(machine, call, mapping, base))
}
