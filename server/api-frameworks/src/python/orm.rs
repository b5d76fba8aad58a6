//! The queries of SQLAlchemy and Django, which give instances of the class that they start from.

use api_flow::{Arguments, Atom, Framework, Kind, Machine, Native, ObjectId, Package, Registry, Role, Value};
use api_model::Name;
use api_source::{languages::Dialect, program::Site};

const ORM: Package = Package(Dialect::Python, &["sqlalchemy", "sqlmodel", "flask_sqlalchemy", "django"]);

/// It holds the instances that it would find, and each further step is the same query.
static QUERY: Native = Native { member: page, method: step, is_sequence: true, ..Native::named("orm query") };
const ONE: &[&str] = &[
    "first",
    "last",
    "one",
    "one_or_none",
    "get",
    "get_or_404",
    "first_or_404",
    "scalar",
    "scalar_one",
    "scalar_one_or_none",
    "create",
    "latest",
];
const NO_ROWS: &[&str] =
    &["count", "exists", "delete", "update", "values", "values_list", "aggregate", "with_entities"];

pub(crate) struct Orm;

impl Framework for Orm {
    fn register(&self, registry: &mut Registry) {
        registry.types(ORM, &["Mapped"], Role::Wrapper);
        registry.function(ORM, &["sqlalchemy.select", "sqlmodel.select"], |machine, arguments| {
            query(machine, &arguments.at(0), arguments.site).or_unknown()
        });
        registry.function(ORM, &["get_object_or_404"], |machine, arguments| {
            instances(machine, &arguments.at(0)).or_unknown()
        });
        registry.method(ORM, &["query"], start);
        registry.method(ORM, &["execute", "exec", "scalars", "scalar"], run);
        registry.method(ORM, &["relationship"], relationship);
        registry.function(ORM, &["relationship"], |machine, arguments| {
            relationship(machine, &Value::default(), arguments).unwrap_or_else(Value::unknown)
        });
        registry.hooks(ORM).static_member.push(|machine, class, name, site| {
            matches!(name.as_str(), "query" | "objects")
                .then(|| query(machine, &Atom::Class(class).into(), site))
        });
    }
}

fn instances(machine: &mut Machine<'_>, classes: &Value) -> Value {
    classes.classes().map(|class| Atom::Typed(machine.type_of_class(class))).collect()
}

/// Empty if it is about no class.
fn query(machine: &mut Machine<'_>, classes: &Value, site: Site) -> Value {
    let rows = instances(machine, classes);
    if rows.is_empty() { rows } else { machine.collection(Kind::Native(&QUERY), site, &rows) }
}

fn start(machine: &mut Machine<'_>, _: &Value, arguments: &Arguments) -> Option<Value> {
    Some(query(machine, &arguments.at(0), arguments.site))
        .filter(|query| !query.is_empty() && arguments.positional.len() == 1)
}

fn run(machine: &mut Machine<'_>, _: &Value, arguments: &Arguments) -> Option<Value> {
    let query = *machine.natives(&arguments.at(0), &QUERY).first()?;
    step(machine, query, arguments)
}

fn step(machine: &mut Machine<'_>, id: ObjectId, arguments: &Arguments) -> Option<Value> {
    let this = Value::from(Atom::Object(id));
    Some(match arguments.name.as_str() {
        name if ONE.contains(&name) => machine.elements(&this),
        name if NO_ROWS.contains(&name) => Value::unknown(),
        _ => this,
    })
}

/// A page of a query has the rows as its `items`, and numbers besides.
fn page(_: &mut Machine<'_>, id: ObjectId, name: Name, _: Site) -> Option<Value> {
    Some(if name == "items" { Atom::Object(id).into() } else { Value::unknown() })
}

/// It holds one or many, which only the tables tell.
fn relationship(machine: &mut Machine<'_>, _: &Value, arguments: &Arguments) -> Option<Value> {
    let named = arguments
        .at(0)
        .texts()
        .filter_map(|name| machine.program.only_class(name, arguments.site.file))
        .map(Atom::Class)
        .collect();
    Some(instances(machine, &arguments.at(0).with(&named))).filter(|related| !related.is_empty())
}
