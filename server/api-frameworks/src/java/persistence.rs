//! JPA's entities, and the repositories of Spring Data and Panache.

use api_flow::{Arguments, Atom, Framework, Machine, ObjectId, Package, Registry, TypeId, Value};
use api_source::languages::Dialect;

const DATA: Package = Package(
    Dialect::Java,
    &["org.springframework.data", "io.quarkus", "jakarta.persistence", "javax.persistence"],
);

pub(crate) struct Persistence;

impl Framework for Persistence {
    fn register(&self, registry: &mut Registry) {
        let hooks = registry.hooks(DATA);
        hooks.method.push(repository_method);
        hooks
            .is_stored
            .push(|modifiers| DATA.annotation(modifiers, &["Entity", "Document", "Table"]).is_some());
    }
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
