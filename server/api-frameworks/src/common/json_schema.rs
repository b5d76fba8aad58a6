//! The type that a schema describes. Libraries that build schemas give theirs the keys of JSON Schema.

use api_flow::{Atom, Machine, Model, Property, Role, TypeId, Value};
use api_model::{Name, Scalar};
use api_source::program::Site;

/// Set on a schema that allows its key to be missing.
pub(crate) const OPTIONAL: &str = "optional";
const MAX_DEPTH: u32 = 8;

/// `name` is for an object that has no name of its own.
pub(crate) fn type_of(machine: &mut Machine<'_>, schema: &Value, name: Name) -> TypeId {
    type_within(machine, schema, name, 0)
}

fn type_within(machine: &mut Machine<'_>, schema: &Value, name: Name, depth: u32) -> TypeId {
    let listed = machine.key_of(schema, "anyOf").with(&machine.key_of(schema, "oneOf"));
    let members = if listed.is_empty() { schema.clone() } else { machine.elements(&listed) };
    if depth < MAX_DEPTH && (members.objects().count() > 1 || !listed.is_empty()) {
        let members = members
            .objects()
            .map(|id| type_within(machine, &Atom::Object(id).into(), name, depth + 1))
            .collect();
        return machine.built_in_type("", Role::Union, members);
    }
    let (kind, properties) = (machine.key_of(schema, "type"), machine.key_of(schema, "properties"));
    let kind = machine.flattened(&kind).texts().min_by_key(|kind| kind == "null").unwrap_or_default();
    let scalar = match kind.as_str() {
        _ if depth == MAX_DEPTH => return machine.unknown_type(),
        "null" => return machine.built_in_type("", Role::Empty, Vec::new()),
        "string" => Scalar::Text,
        "number" => Scalar::Number,
        "integer" => Scalar::Integer,
        "boolean" => Scalar::Boolean,
        "array" => {
            let items = machine.key_of(schema, "items");
            let element = type_within(machine, &items, name, depth + 1);
            return machine.list_type(element);
        }
        _ => {
            let site = properties.objects().next().map(|id| machine.object(id).site);
            let Some(site) = site else { return machine.unknown_type() };
            return machine.made_type(&name, site, "", |machine| model(machine, schema, (name, site), depth));
        }
    };
    machine.built_in_type("", Role::Scalar(scalar), Vec::new())
}

fn model(machine: &mut Machine<'_>, schema: &Value, (name, _): (Name, Site), depth: u32) -> Model {
    let [properties, required, others] =
        ["properties", "required", "additionalProperties"].map(|key| machine.key_of(schema, key));
    let spread: Value = properties.objects().map(|id| machine.spread_into(id)).collect();
    let is_open = !others.is_empty() || spread.with(&properties).any(|atom| !matches!(atom, Atom::Object(_)));
    let (mut model, listed) = (Model { is_open, ..Model::default() }, machine.elements(&required));
    for (key, inner, site) in machine.entries(&properties) {
        let is_built = inner.objects().any(|id| matches!(machine.object(id).kind, api_flow::Kind::Native(_)));
        let is_required = if is_built {
            machine.key_of(&inner, OPTIONAL).is_empty()
        } else {
            listed.texts().any(|it| it == key)
        };
        let ty = type_within(machine, &inner, key, depth + 1);
        model.set(Property { is_required, ..Property::new(key, ty, name, Some(site)) });
    }
    model
}
