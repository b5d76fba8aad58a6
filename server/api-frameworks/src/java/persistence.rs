//! JPA's entities, and the repositories and pages of Spring Data and Panache.

use api_flow::{
    Arguments, Atom, Framework, Machine, Model, ObjectId, Package, Property, Registry, Role, TypeId, Value,
};
use api_model::Scalar;
use api_source::languages::Dialect;

const DATA: Package = Package(
    Dialect::Java,
    &["org.springframework.data", "io.quarkus", "jakarta.persistence", "javax.persistence"],
);

const PAGE: &[(&str, Scalar)] = &[("totalElements", Scalar::Integer), ("totalPages", Scalar::Integer)];
const SLICE: &[(&str, Scalar)] = &[
    ("number", Scalar::Integer),
    ("size", Scalar::Integer),
    ("first", Scalar::Boolean),
    ("last", Scalar::Boolean),
    ("empty", Scalar::Boolean),
    ("numberOfElements", Scalar::Integer),
];

pub(crate) struct Persistence;

impl Framework for Persistence {
    fn register(&self, registry: &mut Registry) {
        registry.types(DATA, &["Page", "Slice"], Role::Envelope);
        let hooks = registry.hooks(DATA);
        hooks.model.push(page);
        hooks.method.push(repository_method);
        hooks
            .is_stored
            .push(|modifiers| DATA.annotation(modifiers, &["Entity", "Document", "Table"]).is_some());
    }
}

fn page(machine: &mut Machine<'_>, ty: TypeId) -> Option<Model> {
    let (name, content) = (machine.ty(ty).name, machine.ty(ty).arguments.first().copied());
    if machine.ty(ty).role != Role::Envelope {
        return None;
    }
    let unknown = machine.unknown_type();
    let mut fields = vec![("content", machine.list_type(content.unwrap_or(unknown)))];
    let scalars = PAGE.iter().filter(|_| name == "Page").chain(SLICE);
    fields.extend(
        scalars.map(|&(field, scalar)| (field, machine.built_in_type("", Role::Scalar(scalar), Vec::new()))),
    );
    fields.extend([("pageable", unknown), ("sort", unknown)]);
    let properties =
        fields.into_iter().map(|(field, ty)| Property::new(field.into(), ty, name, None)).collect();
    Some(Model { properties, is_open: true, ..Model::default() })
}

/// A repository's first type argument is what its methods return.
fn repository_method(
    machine: &mut Machine<'_>,
    _: ObjectId,
    ty: TypeId,
    arguments: &Arguments,
) -> Option<Value> {
    let repository = machine.library_base(ty, |base| DATA.names(&base.path, "*Repository"))?;
    let &entity = machine.ty(repository).arguments.first()?;
    Some(match arguments.name.as_str() {
        all if all.contains("All") => Atom::Typed(machine.list_type(entity)).into(),
        one if ["find", "get", "save", "insert"].iter().any(|verb| one.starts_with(verb)) => {
            Atom::Typed(entity).into()
        }
        _ => Value::unknown(),
    })
}
