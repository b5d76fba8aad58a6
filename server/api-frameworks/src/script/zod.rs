//! zod, whose schemas refuse a reply that lacks a field they require.

use api_flow::{Arguments, Atom, Framework, Kind, Machine, Native, ObjectId, Package, Registry, Value};
use api_source::{languages::Dialect, program::Site};

const ZOD: Package = Package(Dialect::Script, &["zod"]);

/// `z` itself, and what its methods make: a schema with the `shape` of itself or its elements, which may be `optional`.
static SCHEMA: Native = Native { method, ..Native::named("zod schema") };
const MAX_DEPTH: u32 = 4;

pub(crate) struct Zod;

impl Framework for Zod {
    fn register(&self, registry: &mut Registry) {
        registry.value(ZOD, &["zod", "zod.z", "v4.z"], |machine, _, _| {
            Atom::Object(machine.singleton(Kind::Native(&SCHEMA), "")).into()
        });
    }
}

fn method(machine: &mut Machine<'_>, id: ObjectId, arguments: &Arguments) -> Option<Value> {
    let (site, this) = (arguments.site, Value::from(Atom::Object(id)));
    let (shape, given) = (machine.hidden(id, "shape"), arguments.at(0));
    Some(match arguments.name.as_str() {
        "object" | "strictObject" | "looseObject" | "extend" => {
            machine.native(&SCHEMA, site, &[("shape", &shape.with(&given))])
        }
        "array" => {
            let element = machine.hidden_in(&given, &SCHEMA, "shape");
            machine.native(&SCHEMA, site, &[("shape", &shape.with(&element))])
        }
        "optional" | "nullish" | "default" | "catch" | "any" | "unknown" => {
            machine.native(&SCHEMA, site, &[("shape", &shape), ("optional", &Value::computed())])
        }
        // What these leave of a shape is not followed.
        "partial" | "pick" | "omit" | "or" => machine.native(&SCHEMA, site, &[]),
        "parse" | "parseAsync" | "safeParse" | "safeParseAsync" => {
            require(machine, &this, &given, 0, site);
            if arguments.name.starts_with("safe") {
                machine.dictionary(site, &[("data", given)])
            } else {
                given
            }
        }
        _ => this,
    })
}

fn require(machine: &mut Machine<'_>, schema: &Value, value: &Value, depth: u32, site: Site) {
    let shape = machine.hidden_in(schema, &SCHEMA, "shape");
    for (key, field, _) in machine.entries(&shape).into_iter().filter(|_| depth < MAX_DEPTH) {
        if machine.hidden_in(&field, &SCHEMA, "optional").is_empty() {
            let inner = machine.require_key(value, key, site);
            require(machine, &field, &inner, depth + 1, site);
        }
    }
}
