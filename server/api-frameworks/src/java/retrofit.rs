//! Retrofit's interfaces.

use api_flow::{AbstractCall, Framework, Machine, Package, Registry, Role, Value};
use api_source::languages::Dialect;

use crate::common::annotated::{self, Vocabulary};

const RETROFIT: Package = Package(Dialect::Java, &["retrofit2", "retrofit"]);

const WORDS: Vocabulary = Vocabulary {
    package: RETROFIT,
    verbs: &[("GET", "GET"), ("POST", "POST"), ("PUT", "PUT"), ("PATCH", "PATCH"), ("DELETE", "DELETE")],
    paths: &[],
    bodies: &["Body"],
    query_parameters: &["Query"],
    query_maps: &["QueryMap"],
};

pub(crate) struct Retrofit;

impl Framework for Retrofit {
    fn register(&self, registry: &mut Registry) {
        registry.signs.push("retrofit");
        registry.types(RETROFIT, &["Call", "Response"], Role::Response);
        registry.hooks(RETROFIT).implement.push(call_client);
    }
}

/// Its verbs have paths, which tells them from those of JAX-RS.
fn call_client(machine: &mut Machine<'_>, call: &AbstractCall<'_>) -> Option<Value> {
    let mapping = WORDS.mapping_of(machine, call.method).filter(|mapping| !mapping.paths.is_empty())?;
    let base = annotated::labelled(machine, &machine.ty(call.receiver).name, &Value::unknown());
    Some(WORDS.request(machine, call, mapping, base))
}
