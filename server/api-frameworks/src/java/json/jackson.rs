//! The properties that Jackson writes and reads, once they are linked.

use api_flow::{Machine, Model, Property, Role, TypeId, WrittenAs};
use api_model::Name;

use super::{
    Side, Subject,
    linking::Linked,
    mapper::{IN_EVERY_VIEW, Library, WRAPS_ROOT},
    values,
};
use crate::common::beans::{
    Bean, Kind, Member, Notes, class_names, is_enum,
    remarks::{self, IGNORED, INCLUDED, Remarks, VIEW},
};

/// Each adds keys that no member declares, or takes some away by rules that are not followed.
const OPENING: &[&str] = &["JsonTypeInfo", "JsonIdentityInfo", "JsonFilter", "JsonAppend"];
/// Gson's and Moshi's. Jackson does not write by them, but a consumer that has one reads by it.
const OTHER_NAMING: &[&str] = &["SerializedName", "Json"];

pub(super) fn model<'a>(machine: &mut Machine<'a>, subject: &Subject<'_, 'a>) -> Model {
    let bean = subject.bean;
    let any = if subject.side == Side::Writing { "JsonAnyGetter" } else { "JsonAnySetter" };
    let program = machine.program;
    let takes_any = machine
        .ancestors(subject.ty)
        .into_iter()
        .any(|(class, _)| program.methods_of(class).any(|(_, method)| method.modifiers.has_annotation(any)));
    let mut model = Model {
        written_as: as_a_whole(machine, subject),
        is_open: bean.notes.find(OPENING).is_some()
            || takes_any
            || bean.members.iter().any(|member| member.notes.has(&[any])),
        ..Model::default()
    };
    add_properties(machine, subject, subject.side, &mut model);
    if subject.side == Side::Writing {
        add_consumers_names(machine, subject, &mut model);
    } else if subject.has_loose_creator() {
        let is_listed =
            |parameter: &Member<'_>| model.properties.iter().any(|it| it.received_as == parameter.name);
        model.is_open |= !bean.each(Kind::Parameter).all(is_listed);
    }
    let position = |property: &Property| bean.members.iter().position(|it| Some(it.site) == property.site);
    model.properties.sort_by_key(|property| position(property).unwrap_or(usize::MAX));
    model
}

/// What a class is where it is no object of its properties.
fn as_a_whole<'a>(machine: &mut Machine<'a>, subject: &Subject<'_, 'a>) -> Option<WrittenAs> {
    let (bean, notes) = (subject.bean, &subject.bean.notes);
    let is_wrapped =
        notes.word("JsonTypeInfo", "include").starts_with("WRAPPER") || subject.mapper.has(WRAPS_ROOT);
    if is_wrapped
        || values::is_custom(machine, subject, subject.ty, notes)
        || (subject.side == Side::Reading && bean.has_delegate)
    {
        return Some(WrittenAs::Unknown);
    }
    if let Some(value) = bean.members.iter().find(|member| member.notes.has(&["JsonValue"])) {
        return Some(WrittenAs::Type(values::on_the_wire(machine, subject, value.ty, &value.notes)));
    }
    let unknown = machine.unknown_type();
    (notes.word("JsonFormat", "shape") == "ARRAY").then(|| WrittenAs::Type(machine.list_type(unknown)))
}

/// The keys that `@JsonIgnoreProperties` and `@JsonIncludeProperties` name. `None` if one of them is not known.
fn listed<'a>(machine: &mut Machine<'a>, notes: &Notes<'a>, side: Side) -> Option<Remarks> {
    let allows = if side == Side::Writing { "allowGetters" } else { "allowSetters" };
    let ignoring = notes.find(&["JsonIgnoreProperties"]).filter(|note| note.flag(allows) != Some(true));
    let mut remarks = Vec::new();
    for (key, note) in [(IGNORED, ignoring), (INCLUDED, notes.find(&["JsonIncludeProperties"]))] {
        let Some(note) = note else { continue };
        remarks.extend(note.texts(machine, note.value())?.into_iter().map(|name| (key, name)));
    }
    Some(remarks)
}

fn passes(remarks: &Remarks, name: Name) -> bool {
    !remarks.contains(&(IGNORED, name))
        && (remarks.contains(&(INCLUDED, name)) || remarks.iter().all(|(key, _)| *key != INCLUDED))
}

/// The properties of one side, each with the member through which it goes.
fn used<'s, 'a>(
    machine: &mut Machine<'a>,
    subject: &Subject<'s, 'a>,
    side: Side,
) -> Vec<(Linked<'s, 'a>, &'s Member<'a>)> {
    let (bean, (linked, ignored)) = (subject.bean, subject.link(machine, side));
    let lists =
        [listed(machine, &bean.notes, side).unwrap_or_default(), machine.ty(subject.ty).remarks.clone()];
    let views = remarks::named(machine, subject.ty, VIEW);
    let mut found = Vec::new();
    for property in linked {
        let (member, notes) = (property.members[0], &property.notes);
        let is_usable = match (side, member.kind) {
            (Side::Writing, kind) => {
                matches!(kind, Kind::Getter | Kind::Field) && !notes.has(&["JsonTypeId"])
            }
            (Side::Reading, Kind::Getter) if ignored.contains(&property.name) => false,
            // Jackson 2 fills the collection that a getter returns.
            (Side::Reading, Kind::Getter) => {
                let ty = machine.ty(member.ty);
                let is_filled = matches!(ty.role, Role::List | Role::Map) && ty.name != "[]";
                bean.is_interface || (is_filled && subject.mapper.library == Library::Jackson2)
            }
            (Side::Reading, _) => true,
        };
        let is_in_view = views.is_empty()
            || notes
                .find(&["JsonView"])
                .or(bean.notes.find(&["JsonView"]))
                .map_or(subject.mapper.has(IN_EVERY_VIEW), |note| {
                    class_names(note.value()).iter().any(|view| views.contains(view))
                });
        let is_demanded = member.kind == Kind::Parameter && !subject.has_loose_creator();
        if is_usable
            && is_in_view
            && (side == Side::Reading || notes.find(&["JsonBackReference"]).is_none())
            && lists.iter().all(|list| passes(list, property.name))
            && (is_demanded || !is_ignored_type(machine, member.ty))
        {
            found.push((property, member));
        }
    }
    found
}

fn is_ignored_type(machine: &mut Machine<'_>, ty: TypeId) -> bool {
    let program = machine.program;
    let mut ancestors = machine.ancestors(ty).into_iter();
    ancestors
        .any(|(class, _)| Notes::of(program, &program.class(class).modifiers, class).has(&["JsonIgnoreType"]))
}

fn add_properties<'a>(machine: &mut Machine<'a>, subject: &Subject<'_, 'a>, side: Side, model: &mut Model) {
    model.is_open |= listed(machine, &subject.bean.notes, side).is_none();
    for (linked, member) in used(machine, subject, side) {
        let (notes, within) = (&linked.notes, listed(machine, &linked.notes, side).unwrap_or_default());
        let mut property = subject.property(machine, member, linked.name, notes, within);
        declare_at_field(subject.bean, &linked, &mut property);
        property.is_received = side == Side::Reading;
        let is_parameter = member.kind == Kind::Parameter;
        let stated = if is_parameter && subject.has_loose_creator() { &member.notes } else { notes };
        // Only a creator can tell that a key is missing.
        property.is_required |= is_parameter && stated.flag("JsonProperty", "required") == Some(true);
        let aliases = stated.find(&["JsonAlias"]).and_then(|alias| alias.texts(machine, alias.value()));
        model.is_open |= side == Side::Reading && aliases.is_none() && notes.find(&["JsonAlias"]).is_some();
        property.aliases = aliases.unwrap_or_default();
        // An older Jackson cannot unwrap into a creator.
        if is_parameter && subject.mapper.old_version.is_some() && notes.find(&["JsonUnwrapped"]).is_some() {
            model.is_open = true;
        } else if !unwrap(machine, &property, notes, model) {
            model.is_open |= !linked.is_name_known;
            model.properties.extend(linked.is_name_known.then_some(property));
        }
    }
}

/// A property is declared at its own field. A getter that shows the field of another is a declaration itself.
fn declare_at_field(bean: &Bean<'_>, linked: &Linked<'_, '_>, property: &mut Property) {
    let own = linked.members.iter().copied().find(|member| member.kind == Kind::Field);
    let behind = || linked.members.iter().find_map(|member| bean.field_behind(member));
    let is_shown_by_another = |field: &&Member<'_>| {
        let is_its_getter =
            |it: &Member<'_>| it.name.get(3..).is_some_and(|stem| stem.eq_ignore_ascii_case(&field.name));
        bean.each(Kind::Getter)
            .filter(|it| is_its_getter(it))
            .any(|it| linked.members.iter().all(|own| own.name != it.name))
    };
    match own.or_else(|| behind().filter(|field| !is_shown_by_another(field))) {
        Some(field) => {
            (property.code_name, property.owner, property.site) = (field.name, field.owner, Some(field.site))
        }
        None => {
            let member = linked.members[0];
            let name = api_source::languages::property_of_getter(&member.name).unwrap_or(member.name);
            (property.code_name, property.owner, property.site) = (name, member.owner, Some(member.site));
        }
    }
}

/// Lifts the properties of an object under `@JsonUnwrapped`, and says whether it did.
fn unwrap<'a>(machine: &mut Machine<'a>, property: &Property, notes: &Notes<'a>, model: &mut Model) -> bool {
    let Some(note) = notes.find(&["JsonUnwrapped"]).filter(|note| note.flag("enabled") != Some(false)) else {
        return false;
    };
    let ty = machine.unwrapped(property.ty);
    if matches!(machine.ty(ty).role, Role::Scalar(_) | Role::List | Role::Map) || is_enum(machine, ty) {
        return false;
    }
    let [prefix, suffix] = ["prefix", "suffix"]
        .map(|key| note.texts(machine, note.call.named(key)).and_then(|mut it| it.pop()).unwrap_or_default());
    // Whether affixes reach through a second unwrapping depends on the order in which serializers are made.
    let is_nested = Bean::of(machine, ty).members.iter().any(|member| member.notes.has(&["JsonUnwrapped"]));
    if is_nested && !(prefix.is_empty() && suffix.is_empty()) {
        model.is_open = true;
        return true;
    }
    let (inner, lifted) = (machine.model(ty), |name: Name| Name::from(format!("{prefix}{name}{suffix}")));
    model.is_open |= inner.is_open || inner.written_as.is_some();
    model.properties.extend(inner.properties.iter().filter(|_| inner.written_as.is_none()).map(|held| {
        Property {
            sent_as: lifted(held.sent_as),
            received_as: lifted(held.received_as),
            aliases: held.aliases.iter().map(|&alias| lifted(alias)).collect(),
            ..held.clone()
        }
    }));
    true
}

/// A consumer may read a reply into the class, and with any library. So every field that is not ignored is received.
fn add_consumers_names<'a>(machine: &mut Machine<'a>, subject: &Subject<'_, 'a>, model: &mut Model) {
    let (bean, mut received) = (subject.bean, Vec::new());
    for (linked, member) in used(machine, subject, Side::Reading) {
        let mut property = subject.property(machine, member, linked.name, &linked.notes, Vec::new());
        declare_at_field(bean, &linked, &mut property);
        received.extend((!linked.notes.has(&["JsonUnwrapped"])).then_some(property));
    }
    let (naming, ignored) = (subject.naming(), subject.link(machine, Side::Reading).1);
    let list = listed(machine, &bean.notes, Side::Reading).unwrap_or_default();
    for field in bean.each(Kind::Field) {
        let given = field.notes.find(OTHER_NAMING).and_then(|note| note.name(machine));
        let name = given.unwrap_or(naming.apply(field.name));
        let is_left_out = field.notes.has(&["JsonIgnore", "JsonUnwrapped", "JsonAnySetter"])
            || ignored.contains(&field.name)
            || !passes(&list, name);
        match received.iter_mut().find(|property| property.code_name == field.name) {
            Some(property) => property.received_as = given.unwrap_or(property.received_as),
            None if is_left_out => {}
            None => received.push(subject.property(machine, field, name, &field.notes, Vec::new())),
        }
    }
    for property in received {
        let is_same = |sent: &&mut Property| sent.code_name == property.code_name && !sent.is_received;
        match model.properties.iter_mut().find(is_same) {
            Some(sent) => (sent.is_received, sent.received_as) = (true, property.received_as),
            None => model.properties.push(Property { is_sent: false, ..property }),
        }
    }
}
