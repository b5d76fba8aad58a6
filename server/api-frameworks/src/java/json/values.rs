//! The kind of value that a member has on the wire, which a format or a serializer can change.

use api_flow::{Machine, Role, TypeId};
use api_model::{Name, Scalar};

use super::{
    Side, Subject,
    mapper::{DATES_AS_NUMBERS, Library, NUMBERS_AS_STRINGS},
};
use crate::common::beans::{Notes, class_names};

/// As numbers, these are milliseconds.
const DATES: &[&str] = &["Date", "Timestamp"];
/// As numbers, these are decimals or lists.
const TIMES: &[&str] =
    &["LocalDate", "LocalDateTime", "LocalTime", "Instant", "ZonedDateTime", "OffsetDateTime"];
const REPLACING: &[&str] = &["using", "converter", "as", "contentUsing", "contentConverter", "contentAs"];

/// The class that writes or reads a value in the library's place.
fn serializer(
    machine: &Machine<'_>,
    subject: &Subject<'_, '_>,
    ty: TypeId,
    notes: &Notes<'_>,
) -> Option<Name> {
    let annotation = match (subject.mapper.library, subject.side) {
        (Library::Gson, _) => "JsonAdapter",
        (_, Side::Writing) => "JsonSerialize",
        (_, Side::Reading) => "JsonDeserialize",
    };
    let stated = notes.find(&[annotation]).and_then(|note| class_names(note.call.first_or(REPLACING)).pop());
    let name = machine.ty(ty).name.rsplit('.').next().unwrap_or_default();
    let registered = subject.mapper.serializers.get(&name.into()).copied();
    stated.or(registered.filter(|it| subject.side == Side::Writing || !it.ends_with("Serializer")))
}

pub(super) fn is_custom(
    machine: &Machine<'_>,
    subject: &Subject<'_, '_>,
    ty: TypeId,
    notes: &Notes<'_>,
) -> bool {
    // An interface's `as` names the class that has its properties.
    let names_own_class = subject.bean.is_interface
        && notes.all(&["JsonSerialize", "JsonDeserialize"]).any(|note| note.call.named("as").is_some());
    !names_own_class && serializer(machine, subject, ty, notes).is_some()
}

pub(super) fn on_the_wire(
    machine: &mut Machine<'_>,
    subject: &Subject<'_, '_>,
    ty: TypeId,
    notes: &Notes<'_>,
) -> TypeId {
    let (inner, is_gson) = (machine.innermost(ty), subject.mapper.library == Library::Gson);
    let [text, unknown] =
        [machine.built_in_type("", Role::Scalar(Scalar::Text), Vec::new()), machine.unknown_type()];
    let is_time = is_among(machine, inner, DATES) || is_among(machine, inner, TIMES);
    if let Some(class) = serializer(machine, subject, inner, notes) {
        let is_text = class == "ToStringSerializer";
        let is_for_whole = notes
            .all(&["JsonSerialize", "JsonDeserialize", "JsonAdapter"])
            .any(|note| note.call.first_or(&["using", "converter"]).is_some());
        // The serializers of `java.time` are named for their types, and are given a pattern.
        let is_formatter = is_time
            && class
                .strip_prefix(machine.ty(inner).name.as_str())
                .is_some_and(|it| it.ends_with("erializer"));
        let written = if is_text || is_formatter { text } else { unknown };
        return match () {
            // A consumer still reads into the class, and a class with a serializer says so itself.
            () if machine.ty(inner).class.is_some() && !is_for_whole => ty,
            () if is_for_whole => written,
            () => machine.with_innermost(ty, written),
        };
    }
    if is_gson {
        let is_unsupported = is_among(machine, inner, TIMES) || machine.ty(ty).role == Role::Optional;
        return if is_unsupported { unknown } else { ty };
    }
    if notes.has(&["JsonRawValue"]) || notes.flag("JsonIdentityReference", "alwaysAsId") == Some(true) {
        return unknown;
    }
    if machine.ty(ty).name == "[]"
        && machine.content_type(ty) == Some(inner)
        && is_among(machine, inner, &["byte", "char"])
    {
        return text;
    }
    match formatted(machine, subject, inner, notes) {
        Some(role) => {
            let written = machine.built_in_type("", role, Vec::new());
            machine.with_innermost(ty, written)
        }
        None => ty,
    }
}

fn is_among(machine: &Machine<'_>, ty: TypeId, names: &[&str]) -> bool {
    machine.ty(ty).class.is_none() && names.contains(&machine.ty(ty).name.as_str())
}

/// What `@JsonFormat` and the mapper's features make of a single value. Jackson reads both forms, whichever it writes.
fn formatted(
    machine: &Machine<'_>,
    subject: &Subject<'_, '_>,
    ty: TypeId,
    notes: &Notes<'_>,
) -> Option<Role> {
    let (mapper, shape) = (subject.mapper, notes.word("JsonFormat", "shape"));
    let is_numeric = shape.starts_with("NUMBER");
    let has_pattern = notes.find(&["JsonFormat"]).is_some_and(|note| {
        ["pattern", "locale", "timezone"].iter().any(|key| note.call.named(key).is_some())
    });
    let is_timestamp = is_numeric || (mapper.has(DATES_AS_NUMBERS) && shape != "STRING" && !has_pattern);
    let [text, integer] = [Scalar::Text, Scalar::Integer].map(Role::Scalar);
    let written = match machine.scalar_of(ty) {
        _ if subject.side == Side::Reading => return None,
        _ if is_among(machine, ty, DATES) => is_timestamp.then_some(integer),
        _ if is_among(machine, ty, TIMES) => (is_timestamp || shape == "ARRAY").then_some(Role::Any),
        Some(Scalar::Integer | Scalar::Number) if shape == "STRING" => Some(text),
        Some(Scalar::Boolean) if shape == "STRING" => Some(text),
        Some(Scalar::Boolean) => is_numeric.then_some(integer),
        // The class's own annotations may say otherwise.
        None => (!["", "ANY"].contains(&shape) && machine.ty(ty).class.is_some()).then_some(Role::Any),
        Some(_) => None,
    };
    let is_number =
        matches!(written.unwrap_or(machine.ty(ty).role), Role::Scalar(Scalar::Integer | Scalar::Number));
    if is_number && mapper.has(NUMBERS_AS_STRINGS) { Some(text) } else { written }
}
