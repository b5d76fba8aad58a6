//! How Jackson links fields, accessors and parameters into properties, in the order of its own steps: by the names
//! that they imply, then without the hidden and the ignored, then by the names that they are given.

use api_flow::Machine;
use api_model::{Name, Scalar};
use api_source::version::Version;
use indexmap::IndexMap;

use super::{
    Side, Subject,
    mapper::{Library, STANDARD_NAMES, Visibility},
    naming::Naming,
};
use crate::common::beans::{Kind, Member, Note, Notes, decapitalized};

const NAMED_FOR_WRITING: &[&str] = &["JsonGetter", "JsonProperty", "JsonbProperty"];
const NAMED_FOR_READING: &[&str] = &["JsonSetter", "JsonProperty", "JsonbProperty"];
/// Each of these makes a property of a member that would be hidden.
const MARKING: &[&str] =
    &["JsonView", "JsonFormat", "JsonTypeInfo", "JsonUnwrapped", "JsonBackReference", "JsonManagedReference"];
const MARKED_FOR_WRITING: &[&str] = &["JsonSerialize", "JsonRawValue"];
const MARKED_FOR_READING: &[&str] = &["JsonDeserialize", "JsonMerge"];

#[derive(Clone, Copy)]
struct Accessor<'s, 'a> {
    member: &'s Member<'a>,
    given: Option<Name>,
    /// Its property's name before any strategy.
    linked_as: Name,
    /// Its name is a constant that the source does not show.
    is_nameless: bool,
    is_marked: bool,
    is_visible: bool,
    is_ignored: bool,
}

pub(super) struct Linked<'s, 'a> {
    pub(super) name: Name,
    pub(super) is_name_known: bool,
    /// The one that Jackson would use comes first.
    pub(super) members: Vec<&'s Member<'a>>,
    pub(super) notes: Notes<'a>,
}

type Groups<'s, 'a> = IndexMap<Name, Vec<Accessor<'s, 'a>>>;

impl<'s, 'a> Subject<'s, 'a> {
    /// The properties, and the names that Jackson passes over when it reads.
    pub(super) fn link(&self, machine: &mut Machine<'a>, side: Side) -> (Vec<Linked<'s, 'a>>, Vec<Name>) {
        let (mut groups, mut ignored, visibility) = (Groups::new(), Vec::new(), self.visibility());
        for member in &self.bean.members {
            if let Some((name, accessor)) = self.accessor(machine, member, side, visibility) {
                groups.entry(name).or_default().push(accessor);
            }
        }
        if self.mapper.library == Library::Jackson3 {
            join_by_field_case(&mut groups);
        }
        groups.retain(|&name, group| prune(name, group, side, &mut ignored));
        let (naming, mut linked) = (self.naming(), Vec::new());
        let mut translated = Groups::new();
        for (name, group) in by_given_names(groups) {
            let is_given = group.iter().any(|it| it.given.is_some());
            let group = group.into_iter().map(|accessor| Accessor { linked_as: name, ..accessor });
            translated.entry(if is_given { name } else { naming.apply(name) }).or_default().extend(group);
        }
        for (name, mut group) in translated {
            sort(&mut group, side);
            let (first, is_given) = (group[0], group.iter().any(|it| it.given.is_some()));
            let is_named = is_given || (naming != Naming::Unknown && group.iter().all(|it| !it.is_nameless));
            let is_renamed =
                first.member.kind == Kind::Parameter && first.given.is_none() && first.member.name != name;
            // Annotations are merged before a strategy can give two properties one name.
            let merged = group.iter().filter(|it| it.linked_as == first.linked_as);
            linked.push(Linked {
                name,
                is_name_known: is_named && !(is_renamed && self.has_loose_creator()),
                notes: merged.map(|it| it.member.notes.clone()).collect(),
                members: group.iter().map(|it| it.member).collect(),
            });
        }
        (linked, ignored)
    }

    /// Before 2.18, or 2.15 for a record, the parameters of a constructor that is not marked go by their own names,
    /// beside or in the place of the properties that they are linked to.
    pub(super) fn has_loose_creator(&self) -> bool {
        let is_old = |version| !self.bean.is_record || version < Version(2, 15);
        !self.bean.has_marked_creator && self.mapper.old_version.is_some_and(is_old)
    }

    pub(super) fn naming(&self) -> Naming {
        let own = self.bean.notes.find(&["JsonNaming"]);
        own.map_or(self.mapper.naming, |note| note.value().map_or(Naming::Same, Naming::of))
    }

    fn visibility(&self) -> Visibility {
        let mut visibility = self.mapper.visibility;
        for (accessor, key) in [
            ("FIELD", "fieldVisibility"),
            ("GETTER", "getterVisibility"),
            ("IS_GETTER", "isGetterVisibility"),
            ("SETTER", "setterVisibility"),
        ] {
            visibility.set(accessor, self.bean.notes.word("JsonAutoDetect", key));
        }
        visibility
    }

    /// With the name that it implies. `None` for a member that is no part of a property.
    fn accessor(
        &self,
        machine: &mut Machine<'a>,
        member: &'s Member<'a>,
        side: Side,
        visibility: Visibility,
    ) -> Option<(Name, Accessor<'s, 'a>)> {
        let notes = &member.notes;
        let is_written = member.kind == Kind::Getter || (member.kind == Kind::Field && side == Side::Writing);
        let (naming, marking) = if is_written {
            (NAMED_FOR_WRITING, MARKED_FOR_WRITING)
        } else {
            (NAMED_FOR_READING, MARKED_FOR_READING)
        };
        let names = Vec::from_iter(naming.iter().filter_map(|name| notes.find(&[name])));
        let given = names.iter().find_map(|note| note.name(machine));
        let is_nameless = names.iter().any(|note| note.texts(machine, note.value()).is_none());
        let is_marked = !names.is_empty() || notes.find(MARKING).or(notes.find(marking)).is_some();
        let is_transient =
            notes.find(&["JsonIgnore"]).is_none() && notes.all(&["Transient"]).any(is_of_beans);
        let is_ignored = notes.has(&["JsonIgnore", "JsonbTransient"]) || is_transient;
        let is_fixed = self.mapper.library == Library::Jackson3 && side == Side::Reading && member.is_final;
        let is_whole = notes.has(&["JsonValue", "JsonAnyGetter", "JsonAnySetter"]);
        let is_flag = machine.scalar_of(member.ty) == Some(Scalar::Boolean);
        let implied = |verb| self.implied(member.name, verb);
        let (name, least) = match member.kind {
            _ if is_whole && member.kind != Kind::Parameter => return None,
            Kind::Field if is_fixed && !is_marked && !is_ignored => return None,
            Kind::Field => (Some(member.name), visibility.field.filter(|_| !member.is_transient)),
            Kind::Parameter => (Some(member.name), Some(member.access)),
            Kind::Getter
                if self.bean.is_record && self.bean.each(Kind::Field).any(|it| it.name == member.name) =>
            {
                (Some(member.name), visibility.getter)
            }
            Kind::Getter if member.name.starts_with("get") => (implied("get"), visibility.getter),
            Kind::Getter => (implied("is").filter(|_| is_flag), visibility.is_getter),
            Kind::Setter => (implied("set"), visibility.setter),
        };
        let is_visible = is_marked || least.is_some_and(|least| member.access >= least);
        let name = name.or(is_marked.then_some(member.name))?;
        let is_parameter = member.kind == Kind::Parameter;
        let (is_marked, is_ignored) =
            if is_parameter { (given.is_some(), false) } else { (is_marked, is_ignored) };
        Some((
            name,
            Accessor { member, given, linked_as: name, is_nameless, is_marked, is_visible, is_ignored },
        ))
    }

    /// Jackson 2 lowers every leading capital: `getURLPath` is `urlpath`.
    fn implied(&self, method: Name, verb: &str) -> Option<Name> {
        let stem = method.strip_prefix(verb).filter(|stem| !stem.is_empty())?;
        let (capitals, rest) = stem.split_at(stem.find(|c: char| !c.is_uppercase()).unwrap_or(stem.len()));
        let name = match self.mapper.library {
            Library::Jackson3 if capitals.is_empty() => return None,
            Library::Jackson2 if !self.mapper.has(STANDARD_NAMES) => capitals.to_lowercase() + rest,
            _ => decapitalized(stem),
        };
        Some(name.into())
    }
}

/// JPA's `@Transient` means nothing to Jackson.
fn is_of_beans(note: Note<'_>) -> bool {
    let package = note.call.callee.children().first().and_then(|package| package.last_name());
    note.origin == "java.beans" || package.is_some_and(|it| it == "beans")
}

/// Jackson 3 gives `getETag` to the field `eTag`, under the field's name.
fn join_by_field_case(groups: &mut Groups<'_, '_>) {
    let has = |group: &[Accessor<'_, '_>], kind| group.iter().any(|it| it.member.kind == kind);
    for name in Vec::from_iter(groups.keys().copied()) {
        let is_bare = groups.get(&name).is_some_and(|group| {
            !has(group, Kind::Getter)
                && !has(group, Kind::Setter)
                && group.iter().all(|it| it.given.is_none())
        });
        if is_bare && name.chars().take(2).any(char::is_uppercase) {
            let other = groups.iter().position(|(other, group)| {
                *other != name && other.eq_ignore_ascii_case(&name) && !has(group, Kind::Field)
            });
            let accessors = other.and_then(|at| groups.shift_remove_index(at)).unwrap_or_default().1;
            groups.entry(name).or_default().extend(accessors);
        }
    }
}

fn sort(group: &mut [Accessor<'_, '_>], side: Side) {
    let order = match side {
        Side::Writing => [Kind::Getter, Kind::Field, Kind::Parameter, Kind::Setter],
        Side::Reading => [Kind::Parameter, Kind::Setter, Kind::Field, Kind::Getter],
    };
    group.sort_by_key(|it| {
        let kind = order.iter().position(|&kind| kind == it.member.kind);
        (kind, it.given.is_none(), !it.is_visible, it.member.name.starts_with("is"))
    });
}

/// Takes out what is ignored, hidden or of the other side, and says whether the property stays.
fn prune(name: Name, group: &mut Vec<Accessor<'_, '_>>, side: Side, ignored: &mut Vec<Name>) -> bool {
    if !group.iter().any(|it| it.is_visible) {
        return false;
    }
    if group.iter().any(|it| it.is_ignored) {
        // What is marked stays, and keeps the rest of the property with it.
        let stays = group.iter().any(|it| it.is_marked && !it.is_ignored);
        group.retain(|it| stays && !it.is_ignored);
        ignored.extend(group.iter().all(|it| it.member.kind == Kind::Getter).then_some(name));
    }
    sort(group, side);
    // Only one member of each kind is asked.
    let kinds = group.chunk_by(|one, next| one.member.kind == next.member.kind);
    let mut stated = kinds.map(|kind| kind[0].member.notes.word("JsonProperty", "access"));
    let is_field_of = |it: &Accessor<'_, '_>, wanted| it.member.kind == Kind::Field && side == wanted;
    match stated.find(|access| !["", "AUTO"].contains(access)) {
        Some("READ_ONLY") => {
            ignored.extend(group.iter().filter_map(|it| it.given).chain([name]));
            group.retain(|it| it.member.kind == Kind::Getter || is_field_of(it, Side::Writing));
        }
        Some("WRITE_ONLY") => {
            group.retain(|it| it.member.kind != Kind::Getter && !is_field_of(it, Side::Writing))
        }
        Some(_) => {}
        None => {
            // A getter brings in the hidden field and setter of its name.
            let has_getter = group.iter().any(|it| it.member.kind == Kind::Getter && it.is_visible);
            group.retain(|it| it.is_visible || (has_getter && it.member.kind != Kind::Getter));
        }
    }
    !group.is_empty()
}

/// One given name renames all that is linked. Several part it.
fn by_given_names<'s, 'a>(groups: Groups<'s, 'a>) -> Groups<'s, 'a> {
    let mut renamed = Groups::new();
    for (implied, group) in groups {
        let names = Vec::from_iter(group.iter().filter_map(|it| it.given));
        let shared = names.first().copied().unwrap_or(implied);
        let is_parted = names.iter().any(|&name| name != shared);
        for accessor in group.into_iter().filter(|it| !is_parted || it.given.is_some()) {
            renamed.entry(accessor.given.unwrap_or(shared)).or_default().push(accessor);
        }
    }
    renamed
}
