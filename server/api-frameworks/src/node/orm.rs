//! What a query gives: Prisma's `select`, and the entities of TypeORM, Sequelize and their like.

use api_flow::{
    Arguments, Atom, Framework, Kind, Machine, Native, ObjectId, Package, Registry, TypeId, Value,
};
use api_source::{
    languages::Dialect,
    program::{ClassRef, Site},
};

const ORMS: Package = Package(
    Dialect::Script,
    &["typeorm", "sequelize", "sequelize-typescript", "objection", "@mikro-orm/core"],
);
const PRISMA: Package = Package(Dialect::Script, &["@prisma/client"]);

const FINDING_MANY: &[&str] = &["find", "findBy", "findAll", "findMany", "getMany"];
#[rustfmt::skip]
const FINDING_ONE: &[&str] = &[
    "findOne", "findOneBy", "findOneOrFail", "findOneByOrFail", "findByPk", "findUnique", "findUniqueOrThrow", "findFirst",
    "findFirstOrThrow", "getOne", "getOneOrFail", "create", "update", "upsert", "save",
];
const MAX_DEPTH: u32 = 5;

/// A repository or a query builder, with its `entity`.
static QUERY: Native = Native { method: query, ..Native::named("orm query") };

pub(crate) struct Orm;

impl Framework for Orm {
    fn register(&self, registry: &mut Registry) {
        registry.function(ORMS, &["getRepository"], repository);
        registry
            .method(ORMS, &["getRepository"], |machine, _, arguments| Some(repository(machine, arguments)));
        registry.method(ORMS, FINDING_ONE, of_typed_repository);
        registry.method(ORMS, FINDING_MANY, of_typed_repository);
        registry.method(PRISMA, FINDING_ONE, selected);
        registry.method(PRISMA, &["findMany"], selected);
        registry.hooks(ORMS).static_method.push(of_class);
    }
}

fn found(machine: &mut Machine<'_>, entity: TypeId, arguments: &Arguments) -> Option<Value> {
    let name = arguments.name.as_str();
    if name.ends_with("AndCount") {
        let rows = Atom::Typed(machine.list_type(entity)).into();
        return Some(machine.sequence(Kind::List, arguments.site, &[rows, Value::computed()]));
    }
    let ty = if FINDING_MANY.contains(&name) {
        machine.list_type(entity)
    } else {
        FINDING_ONE.contains(&name).then_some(entity)?
    };
    Some(Atom::Typed(ty).into())
}

fn repository(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let entity =
        Value::from_iter(arguments.at(0).classes().map(|class| Atom::Typed(machine.type_of_class(class))));
    machine.native(&QUERY, arguments.site, &[("entity", &entity)])
}

fn query(machine: &mut Machine<'_>, id: ObjectId, arguments: &Arguments) -> Option<Value> {
    let Some(Atom::Typed(entity)) = machine.hidden(id, "entity").atoms().next() else { return None };
    let is_step = ["create", "where", "Where", "Join", "By", "take", "skip", "limit", "offset"]
        .iter()
        .any(|it| arguments.name.contains(it));
    found(machine, entity, arguments).or_else(|| is_step.then(|| Atom::Object(id).into()))
}

fn of_typed_repository(machine: &mut Machine<'_>, receiver: &Value, arguments: &Arguments) -> Option<Value> {
    let entity = receiver.atoms().find_map(|atom| match atom {
        Atom::Typed(ty) if ORMS.holds(&machine.ty(ty).path) => machine.ty(ty).arguments.first().copied(),
        _ => None,
    });
    found(machine, entity?, arguments)
}

fn of_class(machine: &mut Machine<'_>, class: ClassRef, arguments: &Arguments) -> Option<Value> {
    let ty = machine.type_of_class(class);
    machine.program.is_on_server(class.file).then(|| found(machine, ty, arguments))?
}

/// Without a `select`, a row has whatever the database's schema says.
fn selected(machine: &mut Machine<'_>, receiver: &Value, arguments: &Arguments) -> Option<Value> {
    let is_query = machine.program.is_on_server(arguments.site.file) && !receiver.any(Atom::is_payload);
    let row = is_query.then(|| row(machine, &arguments.at(0), arguments.site, 0))??;
    Some(if arguments.name == "findMany" {
        machine.collection(Kind::List, arguments.site, &row)
    } else {
        row
    })
}

fn row(machine: &mut Machine<'_>, query: &Value, site: Site, depth: u32) -> Option<Value> {
    let selection = machine.key_of(query, "select");
    let first = selection.objects().next().filter(|_| depth < MAX_DEPTH)?;
    let id = machine.allocate_for(
        Kind::Dictionary,
        machine.object(first).site,
        format!("row {}", site.mark).into(),
    );
    for (key, inner, place) in machine.entries(&selection) {
        // Whether a relation gives one row or many is not written here.
        let value = row(machine, &inner, site, depth + 1).unwrap_or_default().with(&Value::unknown());
        machine.put(id, key, &value, place);
    }
    Some(Atom::Object(id).into())
}
