//! The values that an enum's constants have on the wire.

use api_flow::{Machine, Model, WrittenAs, is_exact};
use api_model::{Name, Scalar};
use api_source::{
    program::{ClassRef, FunctionRef},
    summary::{Expr, Field, FunctionKind},
};

use super::{
    Side, Subject, gson,
    mapper::{self, Library},
    values,
};
use crate::common::beans::{
    Kind, Member, Notes, assigned_field,
    remarks::{self, CONVERTED},
};

/// Methods can call each other in a circle.
const MAX_CALLS: u32 = 4;

#[derive(Clone, Copy)]
struct Constant<'a> {
    class: ClassRef,
    field: &'a Field,
    ordinal: usize,
}

/// `None` for an enum that is written as an object.
pub(super) fn model<'a>(machine: &mut Machine<'a>, subject: &Subject<'_, 'a>) -> Option<Model> {
    let (class, bean, mapper) = (machine.ty(subject.ty).class?, subject.bean, subject.mapper);
    let declared = machine.program.class(class).fields.iter().filter(|field| field.ty.is_none());
    let constants =
        Vec::from_iter(declared.zip(0..).map(|(field, ordinal)| Constant { class, field, ordinal }));
    let of = |scalar, values: Option<Vec<Name>>| Model {
        values: values.unwrap_or_default(),
        ..Model::written_as(WrittenAs::Scalar(scalar))
    };
    if !remarks::named(machine, subject.ty, CONVERTED).is_empty() {
        return Some(of(Scalar::Text, Some(constants.iter().map(|it| it.field.name).collect())));
    }
    if values::is_custom(machine, subject, subject.ty, &bean.notes) {
        return Some(Model::written_as(WrittenAs::Unknown));
    }
    let (is_read, shape) = (subject.side == Side::Reading, bean.notes.word("JsonFormat", "shape"));
    let is_jackson = mapper.library != Library::Gson;
    let value = bean.members.iter().find(|member| is_jackson && member.notes.has(&["JsonValue"]));
    let is_number = shape.starts_with("NUMBER")
        || shape == "ARRAY"
        || (mapper.has(mapper::ENUMS_AS_NUMBERS) && shape != "STRING");
    let mut model = match value {
        Some(value) => match machine.scalar_of(value.ty) {
            Some(scalar) => of(scalar, constants.iter().map(|it| it.value_of(machine, value)).collect()),
            None => Model::written_as(WrittenAs::Unknown),
        },
        None if is_jackson && is_read && bean.has_delegate => Model::written_as(WrittenAs::Unknown),
        None if is_jackson && !is_read && shape == "OBJECT" => return None,
        None if is_jackson && !is_read && is_number => {
            of(Scalar::Integer, Some(constants.iter().map(|it| it.ordinal.to_string().into()).collect()))
        }
        None => {
            let names: Option<Vec<_>> = constants.iter().map(|it| it.names(machine, subject)).collect();
            of(Scalar::Text, names.map(|names| names.concat()))
        }
    };
    if is_read && mapper.has(mapper::ENUMS_IN_ANY_CASE) {
        model.values.clear();
    }
    if !is_read
        && mapper.has(mapper::NUMBERS_AS_STRINGS)
        && matches!(model.written_as, Some(WrittenAs::Scalar(_)))
    {
        model.written_as = Some(WrittenAs::Scalar(Scalar::Text));
    }
    Some(model)
}

impl<'a> Constant<'a> {
    /// The name under which it is written, or those under which it is read.
    fn names(self, machine: &mut Machine<'a>, subject: &Subject<'_, 'a>) -> Option<Vec<Name>> {
        let (notes, mapper) = (Notes::of(machine.program, &self.field.modifiers, self.class), subject.mapper);
        let (is_read, is_gson) = (subject.side == Side::Reading, mapper.library == Library::Gson);
        let given = notes
            .find(&[if is_gson { "SerializedName" } else { "JsonProperty" }])
            .filter(|it| it.value().is_some());
        let by_to_string = if is_read { mapper::ENUMS_READ_BY_TO_STRING } else { mapper::ENUMS_BY_TO_STRING };
        let name = match given {
            // Which of the two wins has changed between versions.
            Some(_) if !is_gson && mapper.has(by_to_string) && mapper.old_version.is_some() => return None,
            Some(note) => note.name(machine)?,
            None if is_gson => self.field.name,
            None if subject.bean.notes.has(&["EnumNaming"]) => return None,
            None if mapper.has(by_to_string) => self.call(machine, "toString", MAX_CALLS)?,
            None if mapper.has(mapper::ENUMS_IN_LOWER_CASE) && !is_read => {
                self.field.name.to_lowercase().into()
            }
            None => self.field.name,
        };
        let aliases = match notes.find(&["JsonAlias"]) {
            _ if !is_read => Vec::new(),
            _ if is_gson => gson::alternates(machine, &notes),
            alias => alias.map_or(Some(Vec::new()), |note| note.texts(machine, note.value()))?,
        };
        Some([vec![name], aliases].concat())
    }

    fn value_of(self, machine: &mut Machine<'a>, member: &Member<'a>) -> Option<Name> {
        match (member.kind, member.field) {
            (_, Some(field)) => self.argument_for(machine, field),
            (Kind::Getter, None) => self.call(machine, &member.name, MAX_CALLS),
            _ => None,
        }
    }

    /// What a method without parameters gives, where it is as plain as `name().toLowerCase()`.
    fn call(self, machine: &mut Machine<'a>, name: &str, depth: u32) -> Option<Name> {
        let mut methods = machine.program.methods_of(self.class).map(|(_, method)| method);
        let written = methods.find(|method| method.name == name && method.parameters.is_empty());
        let has_own_text = machine.program.class(self.class).modifiers.has_annotation("ToString");
        drop(methods);
        match (written, name) {
            (Some(method), _) => self.evaluate(machine, method.only_result()?, depth.checked_sub(1)?),
            (None, "toString") if has_own_text => None,
            (None, "name" | "toString") => Some(self.field.name),
            (None, "ordinal") => Some(self.ordinal.to_string().into()),
            (None, getter) => self.argument_for(machine, api_source::languages::property_of_getter(getter)?),
        }
    }

    fn evaluate(self, machine: &mut Machine<'a>, expression: &'a Expr, depth: u32) -> Option<Name> {
        let Expr::Call(call) = expression else { return self.argument_for(machine, expression.last_name()?) };
        match (&call.callee, call.name()) {
            (Expr::Member(text, ..), "toLowerCase") => {
                Some(self.evaluate(machine, text, depth)?.to_lowercase().into())
            }
            (Expr::Member(text, ..), "toUpperCase") => {
                Some(self.evaluate(machine, text, depth)?.to_uppercase().into())
            }
            (Expr::Member(..), "valueOf") => self.evaluate(machine, call.first_or(&[])?, depth),
            (Expr::Member(receiver, ..), _) if **receiver != Expr::This => None,
            (_, name) => self.call(machine, name, depth).filter(|_| call.arguments.is_empty()),
        }
    }

    /// What its constructor is given for a field. One that is generated takes the fields in order.
    fn argument_for(self, machine: &mut Machine<'a>, field: Name) -> Option<Name> {
        let (program, arguments) =
            (machine.program, machine.initial_expression(self.class, self.field)?.each());
        let constructor = program.methods_of(self.class).map(|(_, method)| method).find(|method| {
            method.kind == FunctionKind::Constructor && method.parameters.len() == arguments.len()
        });
        let position = match constructor {
            Some(written) => {
                written.parameters.iter().position(|it| assigned_field(written, it.name()) == Some(field))
            }
            None => {
                let is_taken =
                    |it: &&Field| it.ty.is_some() && it.initial.is_none() && !it.modifiers.has("static");
                program.class(self.class).fields.iter().filter(is_taken).position(|it| it.name == field)
            }
        };
        match *arguments.get(position?)? {
            Expr::Integer(number) => Some(number.to_string().into()),
            other => {
                let beside = FunctionRef { file: self.class.file, index: 0 };
                machine.constant(other, beside, Some(self.class)).texts().find(|text| is_exact(text))
            }
        }
    }
}
