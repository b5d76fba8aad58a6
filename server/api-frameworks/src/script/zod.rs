//! zod and TypeBox. A schema refuses a reply that lacks a field which it requires, and a server may answer by one.

use api_flow::{Arguments, Atom, Framework, Kind, Machine, Native, ObjectId, Package, Registry, Value};
use api_source::{languages::Dialect, program::Site};

use crate::common::{json_schema::OPTIONAL, servers::the};

const ZOD: Package = Package(Dialect::Script, &["zod", "@sinclair/typebox", "typebox"]);

/// `z` itself, and what its methods make, with the keys of JSON Schema.
static SCHEMA: Native = Native { method, member, ..Native::named("zod schema") };
const KEYS: [&str; 5] = ["type", "properties", "items", "additionalProperties", OPTIONAL];
const MAX_DEPTH: u32 = 4;

pub(crate) struct Zod;

impl Framework for Zod {
    fn register(&self, registry: &mut Registry) {
        registry.value(ZOD, &["zod", "zod.z", "v4.z", "typebox.Type"], |machine, _, _| the(machine, &SCHEMA));
    }
}

fn member(machine: &mut Machine<'_>, id: ObjectId, name: api_model::Name, _: Site) -> Option<Value> {
    match name.as_str() {
        "shape" => Some(machine.key_of(&Atom::Object(id).into(), "properties")),
        "coerce" | "iso" => Some(Atom::Object(id).into()),
        _ => None,
    }
}

fn method(machine: &mut Machine<'_>, id: ObjectId, arguments: &Arguments) -> Option<Value> {
    let (site, given, name) = (arguments.site, arguments.at(0), arguments.name.to_lowercase());
    let is_root = machine.object(id).site == Site::default();
    // `z.optional(x)` and `x.optional()` say the same.
    let this = if is_root { machine.of_kind(&given, Kind::Native(&SCHEMA)) } else { Atom::Object(id).into() };
    let of_type = |name: &str| ("type", Value::text(name));
    let (kept, set) = match name.as_str() {
        "object" | "strictobject" => (false, vec![of_type("object"), ("properties", given)]),
        "looseobject" => (false, vec![("properties", given), ("additionalProperties", Value::computed())]),
        "passthrough" | "catchall" | "loose" => (true, vec![("additionalProperties", Value::computed())]),
        "extend" => (true, vec![("properties", given)]),
        "merge" => (true, vec![("properties", machine.key_of(&given, "properties"))]),
        "pick" | "omit" => (false, vec![("properties", selected(machine, &this, arguments))]),
        "array" => (false, vec![of_type("array"), ("items", this.clone())]),
        "string" | "enum" | "date" | "email" | "uuid" | "url" | "datetime" if is_root => {
            (false, vec![of_type("string")])
        }
        "number" | "integer" | "boolean" | "null" if is_root => (false, vec![of_type(&name)]),
        "optional" | "nullish" | "default" | "catch" | "any" | "unknown" => {
            (true, vec![(OPTIONAL, Value::computed())])
        }
        "parse" | "parseasync" | "safeparse" | "safeparseasync" => {
            // What one of several schemas requires may be missing.
            if this.atoms().count() == 1 {
                require(machine, &this, &given, 0, site);
            }
            return Some(if name.starts_with("safe") {
                machine.dictionary(site, &[("data", given)])
            } else {
                given
            });
        }
        "union" | "discriminatedunion" | "or" | "intersection" | "and" => {
            let members = machine.flattened(&arguments.last()).with(&this);
            return Some(machine.of_kind(&members, Kind::Native(&SCHEMA)).or_unknown());
        }
        // What these leave of a shape is not followed.
        "partial" | "transform" | "record" => (false, Vec::new()),
        _ if this.is_empty() => (false, Vec::new()),
        _ => return Some(this),
    };
    let made = machine.allocate(Kind::Native(&SCHEMA), site);
    let inherited =
        Vec::from_iter(KEYS.into_iter().filter(|_| kept).map(|key| (key, machine.key_of(&this, key))));
    inherited.into_iter().chain(set).for_each(|(key, value)| machine.put(made, key.into(), &value, site));
    Some(Atom::Object(made).into())
}

fn selected(machine: &mut Machine<'_>, schema: &Value, arguments: &Arguments) -> Value {
    let (properties, site) = (machine.key_of(schema, "properties"), arguments.site);
    let mut named = Vec::from_iter(machine.entries(&arguments.last()).into_iter().map(|(key, ..)| key));
    named.extend(machine.listed_strings(&arguments.last()).into_iter().map(|(key, _)| key));
    let kept = machine.allocate(Kind::Dictionary, site);
    for (key, value, place) in machine.entries(&properties) {
        if named.contains(&key) == arguments.name.eq_ignore_ascii_case("pick") {
            machine.put(kept, key, &value, place);
        }
    }
    Atom::Object(kept).into()
}

fn require(machine: &mut Machine<'_>, schema: &Value, value: &Value, depth: u32, site: Site) {
    let element = machine.key_of(schema, "items");
    let properties = machine.key_of(&element.with(schema), "properties");
    for (key, field, _) in machine.entries(&properties).into_iter().filter(|_| depth < MAX_DEPTH) {
        if machine.key_of(&field, OPTIONAL).is_empty() {
            let inner = machine.require_key(value, key, site);
            require(machine, &field, &inner, depth + 1, site);
        }
    }
}
