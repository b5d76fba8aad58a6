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
    "one_or_404",
    "earliest",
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
            let queries = arguments.at(0).only(|atom| machine.is_sequence(atom));
            instances(machine, &arguments.at(0)).with(&machine.elements(&queries)).or_unknown()
        });
        registry.function(ORM, &["get_list_or_404"], |machine, arguments| {
            query(machine, &arguments.at(0), arguments.site).or_unknown()
        });
        registry.method(ORM, &["query", "select"], start);
        registry.method(ORM, &["get", "get_one", "get_or_404"], by_key);
        registry.method(
            ORM,
            &["execute", "exec", "scalars", "scalar", "paginate", "first_or_404", "one_or_404"],
            run,
        );
        registry.method(ORM, &["relationship"], relationship);
        registry.function(ORM, &["models.ForeignKey", "models.OneToOneField"], |machine, arguments| {
            relationship(machine, &Value::default(), arguments).unwrap_or_else(Value::unknown)
        });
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

/// `session.get(Book, id)`.
fn by_key(machine: &mut Machine<'_>, session: &Value, arguments: &Arguments) -> Option<Value> {
    let is_lookup = arguments.positional.len() == 2 && !session.any(Atom::is_traced);
    Some(instances(machine, &arguments.at(0))).filter(|found| is_lookup && !found.is_empty())
}

fn run(machine: &mut Machine<'_>, _: &Value, arguments: &Arguments) -> Option<Value> {
    let query = *machine.natives(&arguments.at(0), &QUERY).first()?;
    step(machine, query, arguments)
}

fn step(machine: &mut Machine<'_>, id: ObjectId, arguments: &Arguments) -> Option<Value> {
    let this = Value::from(Atom::Object(id));
    Some(match arguments.name.as_str() {
        name if ONE.contains(&name) => machine.elements(&this),
        "annotate" => {
            let (rows, added) = (machine.elements(&this), machine.keyword_dictionary(arguments));
            machine.of_kind(&rows, Kind::Dictionary).objects().for_each(|row| machine.merge(row, &added));
            this
        }
        "get_or_create" | "update_or_create" => {
            let pair = [machine.elements(&this), Value::computed()];
            machine.sequence(Kind::Tuple, arguments.site, &pair)
        }
        "values" if !arguments.positional.is_empty() => columns(machine, arguments),
        name if NO_ROWS.contains(&name) => Value::unknown(),
        _ => this,
    })
}

/// `values("title", n=Count("loans"))` gives dictionaries. A later `annotate` adds to them.
fn columns(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let row = machine.keyword_dictionary(arguments);
    for id in row.objects() {
        for (position, key) in arguments.positional.iter().enumerate() {
            machine.put_under(id, key, &Value::unknown(), arguments.site_of(position));
        }
    }
    machine.collection(Kind::Native(&QUERY), arguments.site, &row)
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
