//! Tags in templates, and the tables, lists and pickers of any library of components.
//!
//! Such a component is given rows. It shows each to its callbacks, and reads the keys that its options name.

use api_flow::{Arguments, Atom, Framework, Kind, Machine, Package, Registry, Value};
use api_model::usage::EscapeReason;
use api_source::{
    languages::Dialect,
    lower::{COMPONENT, ROW_PROPERTIES},
    program::Site,
};

use crate::common::components;

const ANY: Package = Package(Dialect::Script, &[]);

const COLUMN_LISTS: &[&str] = &["columns", "headers", "fields", "columnDefs"];
/// The options of a column that name the field it shows.
const COLUMN_KEYS: &[&str] =
    &["accessorKey", "accessor", "dataIndex", "field", "value", "key", "prop", "data"];
/// The same for a whole component.
const KEY_PROPERTIES: &[&str] = &[
    "prop",
    "property",
    "field",
    "dataIndex",
    "rowKey",
    "dataKey",
    "itemKey",
    "itemTitle",
    "itemText",
    "itemValue",
    "optionLabel",
    "optionValue",
    "bindLabel",
    "bindValue",
    "trackBy",
];

pub(crate) struct Widgets;

impl Framework for Widgets {
    fn register(&self, registry: &mut Registry) {
        registry.function(ANY, &[COMPONENT], component);
        registry.hooks(ANY).unknown_call.push(|machine, arguments| {
            let [options] = &arguments.positional[..] else { return None };
            show_rows(machine, options, &Value::default(), arguments.site);
            None
        });
    }
}

fn component(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let (Some(tag), properties, site) = (arguments.at(0).texts().next(), arguments.at(1), arguments.site)
    else {
        return Value::default();
    };
    let found: Value =
        machine.hooks(site.file).component.iter().map(|find| find(machine, tag, site)).collect();
    let found = found.with(&components::registered(machine, &tag));
    let spread: Value = properties.objects().map(|id| machine.spread_into(id)).collect();
    for (name, value, _) in machine.entries(&properties) {
        let value = machine.unboxed(&value);
        found.objects().for_each(|component| components::pass(machine, component, name, &value, site));
    }
    found.objects().for_each(|component| machine.merge(component, &spread.only(Atom::is_payload)));
    if found.is_empty() {
        machine.escape(&properties, site, EscapeReason::Passed(tag));
        show_rows(machine, &properties, &arguments.at(2), site);
    }
    Value::default()
}

/// `outer` is a row of the component around this one.
fn show_rows(machine: &mut Machine<'_>, options: &Value, outer: &Value, site: Site) {
    let (options, mut rows) = (machine.of_kind(options, Kind::Dictionary), Value::default());
    let entries = machine.entries(&options);
    for (_, value, _) in entries.iter().filter(|(key, ..)| ROW_PROPERTIES.contains(&key.as_str())) {
        rows.add(
            &machine.unboxed(value).only(|atom| {
                atom.is_payload() || machine.is_sequence(atom) || matches!(atom, Atom::Typed(_))
            }),
        );
    }
    let row = if rows.is_empty() { outer.without(Atom::is_unknown) } else { machine.elements(&rows) };
    if row.is_empty() {
        return;
    }
    let guessed = machine.guessed(&row);
    for (key, value, place) in entries {
        if COLUMN_LISTS.contains(&key.as_str()) {
            let columns = machine.unboxed(&value);
            machine.positions(&columns).iter().for_each(|column| show_column(machine, column, &row, site));
        } else if KEY_PROPERTIES.contains(&key.as_str()) {
            value.texts().for_each(|path| _ = machine.member_at(&row, &path, place));
        }
        if !key.starts_with("on") || key.contains("Row") || key.contains("Select") {
            machine.apply(&value, site, [&guessed]);
        }
    }
}

/// Libraries differ on whether a cell's function takes the row, a context that holds it, or the value and then the row.
fn show_column(machine: &mut Machine<'_>, column: &Value, row: &Value, site: Site) {
    let (wrapper, context) = (
        machine.allocate_for(Kind::Dictionary, site, "row".into()),
        machine.allocate_for(Kind::Dictionary, site, "cell".into()),
    );
    machine.put(wrapper, "original".into(), row, site);
    machine.put(context, "row".into(), &row.clone().with(&Atom::Object(wrapper).into()), site);
    let (entries, mut cell) = (machine.entries(column), Value::default());
    for (_, value, place) in entries.iter().filter(|(key, ..)| COLUMN_KEYS.contains(&key.as_str())) {
        value.texts().for_each(|path| _ = cell.add(&machine.member_at(row, &path, *place)));
    }
    for (key, value, _) in entries {
        let takes_two = machine
            .closures_in(&value)
            .iter()
            .any(|closure| machine.program.function(closure.function).parameters.len() > 1);
        let first = match key.as_str() {
            "render" | "formatter" | "format" if takes_two => cell.clone(),
            "render" => machine.guessed(&cell.clone().with(row)),
            "cell" | "Cell" | "renderCell" => Atom::Object(context).into(),
            _ => machine.guessed(row),
        };
        machine.apply(&value, site, [&first, row]);
    }
}
