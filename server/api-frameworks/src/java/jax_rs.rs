//! JAX-RS: resources, targets, and MicroProfile's clients.

use api_flow::{AbstractCall, Client, Framework, Handler, Machine, Package, Registry, Role, Value};
use api_model::surface::Part;
use api_source::{
    languages::Dialect,
    program::{ClassRef, FunctionRef},
};

use crate::common::{
    annotated::{self, Mapped, Vocabulary},
    beans::Bean,
    functions,
    inputs::Input,
    methods,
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
const PARAMETERS: &[(&[&str], Part)] = &[
    (&["QueryParam", "RestQuery"], Part::Query),
    (&["HeaderParam"], Part::Header),
    (&["CookieParam", "RestCookie"], Part::Cookie),
    (&["FormParam", "RestForm"], Part::Body),
];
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
    let (program, mut handlers, prefix) = (machine.program, Vec::new(), application_path(machine));
    for class in program.all_classes() {
        if !is_resource(machine, class) {
            continue;
        }
        let ty = machine.type_of_class(class);
        // A resource's own fields are filled for each request too.
        let fields = Vec::from_iter(Bean::of(machine, ty).members.into_iter().map(Input::new));
        for mut mapped in WORDS.handlers(machine, class) {
            mapped.add_prefix(machine, &prefix);
            for input in mapped.parameters(machine).iter().chain(&fields) {
                bind(machine, &mut mapped, input, true);
            }
            let is_void = |ty| machine.ty(machine.unwrapped(ty)).role == Role::Empty;
            mapped.handler.status =
                mapped.handler.status.or(mapped.handler.declared.is_some_and(is_void).then_some(204));
            handlers.push(mapped.handler);
        }
    }
    handlers
}

/// With several applications, it is not known which serves a resource.
fn application_path(machine: &mut Machine<'_>) -> Value {
    let program = machine.program;
    let annotated =
        |class| Some((class, JAX_RS.annotation(&program.class(class).modifiers, &["ApplicationPath"])?));
    let [(class, annotation)] = Vec::from_iter(program.all_classes().filter_map(annotated))[..] else {
        return Value::default();
    };
    let replacing = ["quarkus.rest.path", "quarkus.resteasy.path", "spring.jersey.application-path"];
    let written = annotation.first_or(&["value"]).filter(|_| program.environment.first(&replacing).is_none());
    annotated::texts(machine, written, FunctionRef { file: class.file, index: 0 }, Some(class))
}

/// A parameter is optional unless a constraint says otherwise. The one that has no annotation is the body.
fn bind<'a>(machine: &mut Machine<'a>, mapped: &mut Mapped, input: &Input<'a>, is_outer: bool) {
    let notes = &input.member.notes;
    let named = PARAMETERS.iter().find_map(|&(names, part)| Some((notes.find(names)?, part)));
    if let Some((note, part)) = named {
        let is_required = notes.find(&["DefaultValue"]).is_none() && input.is_constrained(machine);
        mapped.take(machine, part, input, Some(note), is_required && (is_outer || !input.groups.is_empty()));
    } else if notes.has(&["BeanParam", "MultipartForm"]) && is_outer {
        for member in Bean::of(machine, input.member.ty).members {
            bind(machine, mapped, &Input { groups: input.groups.clone(), ..Input::new(member) }, false);
        }
    } else if input.is_bare
        && !mapped.handler.methods.is_empty()
        && mapped.takes_body()
        && !mapped.has_path_variable(input.member.name)
    {
        mapped.take_body(machine, input);
    }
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
