//! The properties that Gson writes and reads, which are a class's fields.

use api_flow::{Machine, Model, Property, WrittenAs};
use api_model::Name;

use super::{
    Side, Subject,
    naming::{Naming, with_capital_letter},
    values,
};
use crate::common::beans::{Kind, Notes};

pub(super) fn model<'a>(machine: &mut Machine<'a>, subject: &Subject<'_, 'a>) -> Model {
    let (mapper, mut model) = (subject.mapper, Model::default());
    model.written_as =
        values::is_custom(machine, subject, subject.ty, &subject.bean.notes).then_some(WrittenAs::Unknown);
    for field in subject.bean.each(Kind::Field).filter(|field| !field.is_transient) {
        let notes = &field.notes;
        let is_exposed = |key| {
            !mapper.needs_expose || notes.find(&["Expose"]).is_some_and(|it| it.flag(key) != Some(false))
        };
        let given = notes.find(&["SerializedName"]).map(|note| note.name(machine));
        let name = given.flatten().unwrap_or_else(|| match mapper.naming {
            Naming::UpperCamel => with_capital_letter(&field.name).into(),
            naming => naming.apply(field.name),
        });
        let is_known = given.map_or(mapper.naming != Naming::Unknown, |name| name.is_some());
        model.is_open |= !is_known;
        let property = subject.property(machine, field, name, notes, Vec::new());
        model.properties.push(Property {
            is_sent: property.is_sent && is_known && is_exposed("serialize"),
            is_received: subject.side == Side::Writing || (is_known && is_exposed("deserialize")),
            aliases: alternates(machine, notes),
            ..property
        });
    }
    model
}

pub(super) fn alternates<'a>(machine: &mut Machine<'a>, notes: &Notes<'a>) -> Vec<Name> {
    notes
        .find(&["SerializedName"])
        .and_then(|note| note.texts(machine, note.call.named("alternate")))
        .unwrap_or_default()
}
