//! The columns of a Django model.

use api_flow::{Machine, Role, TypeId};
use api_model::{Name, Scalar};
use api_source::program::{ClassRef, Site};

use super::{
    enums::choice_type,
    types::{list_if, scalar},
    written::{Called, Written, lineage, own_attribute},
};

/// The fields of models and of serializers, less the word `Field`.
#[rustfmt::skip]
const KINDS: &[(Scalar, &[&str])] = &[
    (Scalar::Text, &[
        "Char", "Text", "Email", "Slug", "URL", "UUID", "Date", "DateTime", "Time", "Duration", "Regex", "IPAddress",
        "GenericIPAddress", "FilePath", "File", "Image",
    ]),
    (Scalar::Integer, &[
        "Integer", "BigInteger", "SmallInteger", "PositiveInteger", "PositiveBigInteger", "PositiveSmallInteger", "Auto",
        "BigAuto", "SmallAuto",
    ]),
    (Scalar::Number, &["Float"]),
    (Scalar::Boolean, &["Boolean", "NullBoolean"]),
];
const RELATIONS: &[&str] = &["ForeignKey", "OneToOneField", "ManyToManyField"];

pub(crate) fn kind_of_field(class: &str) -> Option<Scalar> {
    let word = class.strip_suffix("Field")?;
    KINDS.iter().find(|(_, words)| words.contains(&word)).map(|&(kind, _)| kind)
}

#[derive(Clone, Copy)]
pub(crate) struct Column<'a> {
    pub(crate) name: Name,
    pub(crate) owner: ClassRef,
    pub(crate) site: Site,
    pub(crate) call: Called<'a>,
    /// The library's class that it is or extends.
    pub(crate) class: &'static str,
}

pub(crate) struct Table<'a> {
    pub(crate) class: ClassRef,
    pub(crate) columns: Vec<Column<'a>>,
    /// A library's base or field may add more.
    pub(crate) is_open: bool,
}

impl<'a> Table<'a> {
    pub(crate) fn of(machine: &mut Machine<'a>, class: ClassRef) -> Self {
        let (program, ty) = (machine.program, machine.type_of_class(class));
        let is_open =
            machine.library_base(ty, |base| base.name != "Model" && base.role != Role::Plain).is_some();
        let mut table = Self { class, columns: Vec::new(), is_open };
        for owner in lineage(program, class).into_iter().rev() {
            for field in &program.class(owner).fields {
                table.columns.retain(|column| column.name != field.name);
                let Some(call) = own_attribute(program, owner, &field.name).and_then(Written::call) else {
                    continue;
                };
                let path = call.callee().library_class(machine).unwrap_or_default();
                let class = path.as_str().rsplit('.').next().unwrap_or_default();
                if class.ends_with("Field") || class == "ForeignKey" {
                    let site = Site { file: owner.file, mark: field.mark };
                    table.columns.push(Column { name: field.name, owner, site, call, class });
                } else {
                    let is_manager =
                        call.name().to_lowercase().ends_with("manager") && !class.starts_with("Taggable");
                    table.is_open |= !is_manager && !path.starts_with("django.");
                }
            }
        }
        table
    }

    pub(crate) fn column(&self, name: &str) -> Option<Column<'a>> {
        self.columns.iter().copied().find(|column| column.name == name)
    }

    /// Without one, Django adds `id`.
    pub(crate) fn primary_key(&self) -> Option<Column<'a>> {
        self.columns.iter().copied().find(|column| column.call.is_set("primary_key"))
    }

    pub(crate) fn key_type(&self, machine: &mut Machine<'_>) -> TypeId {
        let kind = self
            .primary_key()
            .map_or((!self.is_open).then_some(Scalar::Integer), |key| kind_of_field(key.class));
        kind.map(|kind| scalar(machine, kind)).unwrap_or_else(|| machine.unknown_type())
    }
}

impl<'a> Column<'a> {
    pub(crate) fn is_relation(self) -> bool {
        RELATIONS.contains(&self.class)
    }

    pub(crate) fn is_many(self) -> bool {
        self.class == "ManyToManyField"
    }

    pub(crate) fn is_nullable(self) -> bool {
        (self.call.is_set("null") && !self.is_many()) || self.class == "NullBooleanField"
    }

    /// Whether Django or the database fills it in.
    pub(crate) fn is_automatic(self) -> bool {
        self.class.ends_with("AutoField")
            || self.class == "GeneratedField"
            || self.call.is_set("auto_now")
            || self.call.is_set("auto_now_add")
    }

    pub(crate) fn is_read_only(self) -> bool {
        self.is_automatic()
            || self.call.flag("editable").map_or(self.class == "BinaryField", |is_editable| !is_editable)
            || self.call.named("through").is_some()
    }

    /// Whether a new row can do without it. A class that is not Django's may set its own options.
    pub(crate) fn is_optional(self) -> bool {
        self.call.may_be_set("blank")
            || self.call.may_be_set("null")
            || self.is_nullable()
            || ["default", "db_default"].iter().any(|key| self.call.named(key).is_some())
            || !self.call.callee().library().is_some_and(|path| path.starts_with("django."))
    }

    /// The model that a relation leads to, from the table that has it.
    pub(crate) fn related(self, machine: &Machine<'_>, table: ClassRef) -> Option<ClassRef> {
        let target = self.call.at_or(0, "to").filter(|_| self.is_relation())?;
        match target.text() {
            Some(name) if name == "self" => Some(table),
            Some(name) => machine.program.only_class(name.rsplit('.').next()?.into(), table.file),
            None => target.class(),
        }
    }

    /// What it holds when it is not null, whatever its choices. A relation holds keys.
    pub(crate) fn plain_type(self, machine: &mut Machine<'a>, table: ClassRef) -> TypeId {
        let related = self.related(machine, table).filter(|_| self.call.named("to_field").is_none());
        let key = related.map(|class| Table::of(machine, class).key_type(machine));
        let ty = key
            .or_else(|| Some(scalar(machine, kind_of_field(self.class)?)))
            .unwrap_or_else(|| machine.unknown_type());
        list_if(machine, self.is_many() || self.class == "ArrayField", ty)
    }

    pub(crate) fn value_type(self, machine: &mut Machine<'a>, table: ClassRef) -> TypeId {
        let (blank, choices) = (self.call.may_be_set("blank"), self.call.named("choices"));
        let chosen = choices.and_then(|choices| choice_type(machine, choices, blank, self.site));
        chosen.unwrap_or_else(|| self.plain_type(machine, table))
    }
}
