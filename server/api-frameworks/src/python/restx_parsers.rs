//! The request parsers of Flask-RESTful and Flask-RESTX.

use api_flow::{Arguments, Atom, Machine, Model, Native, ObjectId, Property, Registry, Value};
use api_model::{surface::Part, url::http_method};

use super::{
    restx::RESTX,
    shared::{
        enums::choice_type,
        requests::located,
        written::{Called, Written, running_call},
    },
};

/// It hides the places of the calls that gave it its arguments, and the names of those that were removed.
static PARSER: Native = Native { method: parser_method, ..Native::named("request parser") };

pub(super) fn register(registry: &mut Registry) {
    registry.function(RESTX, &["RequestParser"], |machine, arguments| {
        machine.native(&PARSER, arguments.site, &[])
    });
    registry.method(RESTX, &["parser"], |machine, receiver, arguments| {
        (!machine.routers_in(receiver).is_empty()).then(|| machine.native(&PARSER, arguments.site, &[]))
    });
}

fn parser_method(machine: &mut Machine<'_>, id: ObjectId, arguments: &Arguments) -> Option<Value> {
    let here = Value::from(Atom::Foreign(arguments.site));
    match arguments.name.as_str() {
        "add_argument" => machine.hide(id, "added", &here),
        "replace_argument" => machine.hide(id, "replacing", &here),
        "remove_argument" => machine.hide(id, "removed", &arguments.at(0)),
        "copy" => {
            let held = ["added", "replacing", "removed"].map(|key| (key, machine.hidden(id, key)));
            return Some(machine.native(
                &PARSER,
                arguments.site,
                &held.each_ref().map(|(key, value)| (*key, value)),
            ));
        }
        "parse_args" => {
            parse(machine, id, arguments);
            return Some(Value::unknown());
        }
        _ => return None,
    }
    Some(Atom::Object(id).into())
}

fn parse(machine: &mut Machine<'_>, id: ObjectId, arguments: &Arguments) {
    let (program, running) = (machine.program, machine.running());
    let [added, replacing, removed] = ["added", "replacing", "removed"].map(|key| machine.hidden(id, key));
    let sites = Vec::from_iter(added.atoms().chain(replacing.atoms()));
    let name = program.function(running).name;
    // An argument with no location is sought in the body and in the query. It is demanded where it is usually sent.
    let usual = if matches!(name.as_str(), "get" | "delete") { Part::Query } else { Part::Body };
    for part in [Part::Query, Part::Body, Part::Header, Part::Cookie] {
        let ty =
            machine.made_type(&name, arguments.site, &format!("{part:?} {sites:?} {removed:?}"), |machine| {
                let mut model = Model { is_open: true, ..Model::default() };
                for &atom in &sites {
                    let Atom::Foreign(site) = atom else { continue };
                    let Some(call) = running_call(machine, site) else { continue };
                    // Each request has its own resource, so what one method adds to its parser no other sees.
                    let adder = call.place.function;
                    if adder == running || http_method(&program.function(adder).name).is_none() {
                        argument(machine, call, part, usual)
                            .into_iter()
                            .for_each(|property| model.set(property));
                    }
                }
                model.properties.retain(|property| removed.texts().all(|name| name != property.code_name));
                model
            });
        if !machine.model(ty).properties.is_empty() {
            machine.note_received(part, ty);
        }
    }
}

/// `None` unless it is sought in this part.
fn argument(machine: &mut Machine<'_>, call: Called<'_>, part: Part, usual: Part) -> Option<Property> {
    let (name, site) = call.at_or(0, "name")?.placed_text()?;
    let locations = call.named("location").map_or(Some(vec!["values".into()]), Written::texts)?;
    let parts_of = |location: &str| {
        if location == "values" { vec![Part::Query, Part::Body] } else { Vec::from_iter(located(location)) }
    };
    let parts = Vec::from_iter(locations.iter().flat_map(|location| parts_of(location)));
    if !parts.contains(&part) {
        return None;
    }
    let allowed = call
        .named("choices")
        .filter(|_| call.flag("case_sensitive") != Some(false) && call.named("action").is_none());
    let ty = allowed
        .and_then(|choices| choice_type(machine, choices, false, site))
        .unwrap_or_else(|| machine.unknown_type());
    let is_required = call.is_set("required") && (part == usual || parts.iter().all(|&other| other == part));
    let owner = call.receiver().and_then(|parser| parser.expr.last_name()).unwrap_or("parser".into());
    Some(Property { is_required, ..Property::new(name, ty, owner, Some(site)) })
}
