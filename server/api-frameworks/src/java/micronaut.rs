//! Micronaut's controllers and clients.

use api_flow::{AbstractCall, Framework, Handler, Machine, Package, Registry, Role, Value, is_url_like};
use api_source::{languages::Dialect, program::FunctionRef};

use crate::common::{
    annotated::{self, Vocabulary},
    functions,
};

const MICRONAUT: Package = Package(Dialect::Java, &["io.micronaut"]);

const WORDS: Vocabulary = Vocabulary {
    package: MICRONAUT,
    verbs: &[("Get", "GET"), ("Post", "POST"), ("Put", "PUT"), ("Patch", "PATCH"), ("Delete", "DELETE")],
    paths: &["Controller"],
    bodies: &["Body"],
    query_parameters: &["QueryValue"],
    query_maps: &[],
};

pub(crate) struct Micronaut;

impl Framework for Micronaut {
    fn register(&self, registry: &mut Registry) {
        registry.servers.push(MICRONAUT);
        registry.signs.push("io.micronaut");
        registry.types(MICRONAUT, &["HttpResponse", "MutableHttpResponse"], Role::Response);
        registry.function(MICRONAUT, &["HttpResponse.ok", "HttpResponse.created"], functions::same);
        registry.function(
            MICRONAUT,
            &["HttpResponse.noContent", "HttpResponse.notFound"],
            functions::nothing,
        );
        registry.hooks(MICRONAUT).handlers.push(handlers);
        registry.hooks(MICRONAUT).implement.push(call_client);
    }
}

fn handlers(machine: &mut Machine<'_>) -> Vec<Handler> {
    let (program, mut handlers) = (machine.program, Vec::new());
    for class in program.all_classes() {
        if WORDS.marks(machine, class, &["Controller"]) {
            handlers.extend(WORDS.handlers(machine, class).into_iter().map(|mapped| mapped.handler));
        }
    }
    handlers
}

/// `@Client` takes a service's name or a URL.
fn call_client(machine: &mut Machine<'_>, call: &AbstractCall<'_>) -> Option<Value> {
    let class = machine.ty(call.receiver).class?;
    let marker = MICRONAUT.annotation(&machine.program.class(class).modifiers, &["Client"])?;
    let mapping = WORDS.mapping_of(machine, call.method)?;
    let given = annotated::texts(
        machine,
        marker.first_or(&["value", "id"]),
        FunctionRef { file: class.file, index: 0 },
        Some(class),
    );
    let base = given
        .texts()
        .map(
            |text| {
                if is_url_like(&text) { Value::text(&text) } else { Value::text(&format!("http://{text}")) }
            },
        )
        .collect();
    Some(WORDS.request(machine, call, mapping, base))
}
