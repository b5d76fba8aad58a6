//! What a Java class is on the wire, by the rules of the library that writes and reads it.

mod enums;
mod gson;
mod jackson;
mod linking;
mod mapper;
mod naming;
mod set_up;
mod values;

use api_flow::{Framework, Machine, Model, Package, Property, Registry, Role, TypeId, WrittenAs};
use api_model::Name;
use api_source::{
    languages::Dialect,
    summary::{Expr, Type},
};

use self::mapper::{Library, Mapper};
use crate::common::beans::{
    Bean, Member, Notes, is_enum,
    remarks::{self, GROUP, RECEIVED, Remarks, VIEW},
    validation,
};

pub const NAMING: &[&str] = &["JsonProperty", "JsonGetter", "JsonbProperty"];

pub(crate) struct Serializers;

impl Framework for Serializers {
    fn register(&self, registry: &mut Registry) {
        registry.hooks(Package(Dialect::Java, &[])).model.push(model);
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Writing,
    Reading,
}

/// One use of a class.
struct Subject<'s, 'a> {
    ty: TypeId,
    bean: &'s Bean<'a>,
    mapper: &'s Mapper,
    /// A class that is not in a request is written, or else a consumer reads a reply into it.
    side: Side,
}

fn model(machine: &mut Machine<'_>, ty: TypeId) -> Option<Model> {
    machine.ty(ty).class?;
    let (mapper, bean) = (machine.cached(Mapper::of), Bean::of(machine, ty));
    let side = if remarks::named(machine, ty, RECEIVED).is_empty() { Side::Writing } else { Side::Reading };
    let subject = Subject { ty, bean: &bean, mapper: &mapper, side };
    if let Some(model) = is_enum(machine, ty).then(|| enums::model(machine, &subject)).flatten() {
        return Some(model);
    }
    let mut model = match mapper.library {
        Library::Gson => gson::model(machine, &subject),
        _ => jackson::model(machine, &subject),
    };
    if let Some(collection) = machine.library_base(ty, |base| matches!(base.role, Role::List | Role::Map)) {
        return Some(Model::written_as(model.written_as.unwrap_or(WrittenAs::Type(collection))));
    }
    require_parameters(machine, ty, &mapper, &mut model);
    let is_abstract = machine.program.class(machine.ty(ty).class?).modifiers.has("abstract");
    model.is_open |= is_abstract
        || mapper.library == Library::Other
        || machine.library_base(ty, |base| !matches!(base.role, Role::Plain | Role::Any)).is_some();
    Some(model)
}

/// Jackson's module for Kotlin refuses a missing parameter, unless it has a default, may be null or is a primitive.
/// Gson leaves it null.
fn require_parameters(machine: &mut Machine<'_>, ty: TypeId, mapper: &Mapper, model: &mut Model) {
    struct ReadsByJackson(bool);
    let program = machine.program;
    let Some(declared) =
        machine.ty(ty).class.map(|it| program.class(it)).filter(|it| it.modifiers.has("kotlin"))
    else {
        return;
    };
    let imports = || program.files.iter().flat_map(|file| &file.code.imports);
    let is_jackson = machine.cached(|_| {
        let has = |word| imports().any(|import| import.module.contains(word));
        ReadsByJackson(has("jackson") || (has("springframework") && !has("gson")))
    });
    model.validates = is_jackson.0 && mapper.library != Library::Gson;
    for field in declared
        .fields
        .iter()
        .filter(|it| model.validates && it.modifiers.has("primary") && it.initial.is_none())
    {
        let may_be_missing = |ty: &Type| {
            [Type::NULLABLE, "Int", "Long", "Double", "Float", "Boolean", "Short"].contains(&ty.name.as_str())
        };
        let own = model.properties.iter_mut().filter(|property| property.code_name == field.name);
        own.for_each(|property| property.is_required |= !field.ty.as_ref().is_none_or(may_be_missing));
    }
}

impl<'a> Subject<'_, 'a> {
    /// The property that a member stands for, with what holds in every library. `remarks` are for its value.
    fn property(
        &self,
        machine: &mut Machine<'a>,
        member: &Member<'a>,
        name: Name,
        notes: &Notes<'a>,
        mut remarks: Remarks,
    ) -> Property {
        let field = self.bean.field_behind(member);
        // A constraint holds for the field, under whatever name that is sent.
        let constraints: Notes<'a> = [notes].into_iter().chain(field.map(|it| &it.notes)).cloned().collect();
        let is_passed_on = |&(key, _): &(&str, Name)| {
            [RECEIVED, VIEW].contains(&key) || (key == GROUP && validation::cascades(&constraints))
        };
        remarks.extend(machine.ty(self.ty).remarks.iter().copied().filter(is_passed_on));
        let groups = machine.ty(self.ty).remarks.clone();
        let initial: Option<&Expr> = field.and_then(|field| field.initial);
        let ty = values::on_the_wire(machine, self, member.ty, notes);
        let is_nullable = constraints.has(&["Nullable"]) || machine.ty(member.ty).role == Role::Optional;
        let ty = if is_nullable && self.side == Side::Writing { machine.nullable_type(ty) } else { ty };
        Property {
            sent_as: name,
            received_as: name,
            ty: machine.with_remarks(ty, remarks),
            is_sent: self.side == Side::Writing,
            is_required: validation::demands(machine, &constraints, &groups, member.ty, initial),
            is_deprecated: notes.has(&["Deprecated"]) || notes.flag("Schema", "deprecated") == Some(true),
            ..field.unwrap_or(member).property()
        }
    }
}
