//! The properties of a marshmallow schema.

use api_flow::{Machine, Model, Package, Property, Role, TypeId, WrittenAs};
use api_model::{Name, Scalar};
use api_source::{
    languages::Dialect,
    program::{ClassRef, Site},
};

use super::{
    marshmallow_hooks,
    shared::{
        enums::{by_name, choice_type},
        types::{self, apart, list_if, map_of, nullable_if, partial, scalar, sent_as},
        written::{Called, Place, Written, lineage, meta, own_attribute},
    },
};

pub(super) const MARSHMALLOW: Package = Package(
    Dialect::Python,
    &["marshmallow", "flask_marshmallow", "marshmallow_sqlalchemy", "webargs", "apiflask"],
);

#[rustfmt::skip]
const KINDS: &[(Scalar, &[&str])] = &[
    (Scalar::Text, &[
        "String", "Str", "UUID", "Email", "Url", "URL", "Date", "DateTime", "NaiveDateTime", "AwareDateTime", "Time", "IP",
        "IPv4", "IPv6", "URLFor",
    ]),
    (Scalar::Integer, &["Integer", "Int"]),
    (Scalar::Number, &["Float", "Number"]),
    (Scalar::Boolean, &["Boolean", "Bool"]),
];
const MAX_DEPTH: u32 = 4;

/// The fields that one use of a schema keeps. A dotted name reaches into a nested schema.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Choice {
    pub(super) only: Option<Vec<Name>>,
    exclude: Vec<Name>,
    /// It keeps fewer, and which is not known.
    pub(super) is_vague: bool,
}

impl Choice {
    pub(super) fn narrowed(mut self, call: Called<'_>) -> Self {
        let [only, exclude] =
            ["only", "exclude"].map(|key| call.named(key).filter(|it| !it.is_none()).map(Written::texts));
        self.is_vague |= [&only, &exclude].contains(&&Some(None));
        self.only = match (self.only, only.flatten()) {
            (Some(outer), Some(inner)) => {
                Some(outer.into_iter().filter(|name| inner.contains(name)).collect())
            }
            (outer, inner) => outer.or(inner),
        };
        self.exclude.extend(exclude.flatten().into_iter().flatten());
        self
    }

    /// `None` if the field is left out.
    fn beneath(&self, field: Name) -> Option<Self> {
        let within = |names: &[Name]| {
            Vec::from_iter(
                names.iter().filter_map(|it| Some(Name::from(it.strip_prefix(&*field)?.strip_prefix('.')?))),
            )
        };
        let only = self.only.as_deref().map(within).filter(|inner| !inner.is_empty());
        let is_kept = only.is_some() || self.only.as_ref().is_none_or(|all| all.contains(&field));
        (is_kept && !self.exclude.contains(&field)).then(|| Self {
            only,
            exclude: within(&self.exclude),
            is_vague: false,
        })
    }

    pub(super) fn applied(&self, machine: &mut Machine<'_>, class: ClassRef) -> TypeId {
        let ty = machine.type_of_class(class);
        if *self == Self::default() {
            return ty;
        }
        machine.variant(ty, &format!("{self:?}"), |machine| schema_model(machine, class, self))
    }
}

/// Whether a dotted name is the library's, or is reached through Flask-Marshmallow's `ma`.
fn is_library(place: Place<'_>, path: Name) -> bool {
    let extension = || place.value_of(place.symbol(path.split('.').next()?)?)?.call();
    MARSHMALLOW.holds(&path) || extension().is_some_and(|made| made.name() == "Marshmallow")
}

pub(super) fn is_schema(machine: &mut Machine<'_>, class: ClassRef) -> bool {
    let (program, ty) = (machine.program, machine.type_of_class(class));
    let Some(base) = machine.library_base(ty, |base| base.name.ends_with("Schema")) else { return false };
    lineage(program, class)
        .into_iter()
        .any(|it| is_library(Place::module(program, it.file), machine.ty(base).path))
}

/// The type of a schema that is given as a class, an instance, a name or a function that makes one.
pub(super) fn schema_type<'a>(
    machine: &mut Machine<'a>,
    written: Written<'a>,
    choice: Choice,
) -> Option<TypeId> {
    let Place { program, function } = written.place;
    let made =
        |function| Some(Place { program, function }.written(program.function(function).only_result()?));
    let written = written.function().and_then(made).unwrap_or(written);
    let named = |name: Name| match name.rsplit('.').next()? {
        "self" => program.class_of(function),
        name => program.only_class(name.into(), function.file),
    };
    let call = written.call();
    let class = call.map_or(written, Called::callee).class().or_else(|| named(written.text()?));
    let class = class.filter(|&class| is_schema(machine, class))?;
    let Some(call) = call else { return Some(choice.applied(machine, class)) };
    let ty = choice.narrowed(call).applied(machine, class);
    let ty =
        if call.named("partial").is_some() && call.may_be_set("partial") { partial(machine, ty) } else { ty };
    Some(list_if(machine, call.is_set("many"), ty))
}

pub(super) fn schema_model(machine: &mut Machine<'_>, class: ClassRef, choice: &Choice) -> Model {
    let (program, ty) = (machine.program, machine.type_of_class(class));
    let listed = |key| meta(program, class, key).map(Written::items).unwrap_or_default();
    let names = |key| Vec::from_iter(listed(key).into_iter().filter_map(Written::text));
    let is_vague =
        ["fields", "additional", "exclude"].into_iter().any(|key| names(key).len() < listed(key).len());
    let has_table = machine
        .library_base(ty, |base| base.name.ends_with("ModelSchema") || base.name.ends_with("AutoSchema"));
    let is_foreign =
        machine.library_base(ty, |base| !base.name.ends_with("Schema") && base.role != Role::Plain);
    let (only, mut choice) = (names("fields"), choice.clone());
    choice.exclude.extend(names("exclude"));
    let is_open = is_vague
        || choice.is_vague
        || meta(program, class, "include").is_some()
        || (only.is_empty() && choice.only.is_none() && has_table.or(is_foreign).is_some());
    let (mut model, unknown) = (Model { is_open, ..Model::default() }, machine.unknown_type());
    let columns = meta(program, class, "model").and_then(Written::class).filter(|_| has_table.is_some());
    let mut implied = columns.map(|table| columns_of(machine, class, table)).unwrap_or_default();
    implied.extend(
        [listed("fields"), listed("additional")]
            .concat()
            .into_iter()
            .filter_map(|it| it.placed_text().map(|(name, site)| (name, class, site))),
    );
    for (name, owner, site) in implied.into_iter().filter(|&(name, ..)| choice.beneath(name).is_some()) {
        model.set(Property::new(name, unknown, program.class(owner).name, Some(site)));
    }
    for owner in lineage(program, class).into_iter().rev() {
        for field in &program.class(owner).fields {
            let (Some(inner), Some(initial)) =
                (choice.beneath(field.name), own_attribute(program, owner, &field.name))
            else {
                continue;
            };
            let site = Site { file: owner.file, mark: field.mark };
            let bare = Property::new(field.name, unknown, program.class(owner).name, Some(site));
            match initial.call() {
                Some(call) => match field_property(machine, bare, call, inner) {
                    Some(property) => model.set(property),
                    None => model.is_open = true,
                },
                None if initial.is_none() => model.properties.retain(|held| held.code_name != field.name),
                None => {}
            }
        }
    }
    model.properties.retain(|property| only.is_empty() || only.contains(&property.code_name));
    let (load_only, dump_only) = (names("load_only"), names("dump_only"));
    for property in &mut model.properties {
        property.is_sent &= !load_only.contains(&property.code_name);
        property.is_received &= !dump_only.contains(&property.code_name);
    }
    if marshmallow_hooks::apply(machine, class, &mut model) {
        return model;
    }
    let received = machine.variant(ty, &format!("received {choice:?}"), |_| model);
    Model::written_as(WrittenAs::Apart { sent: unknown, received })
}

/// The columns of an SQLAlchemy model that a schema takes by itself.
fn columns_of(machine: &Machine<'_>, schema: ClassRef, table: ClassRef) -> Vec<(Name, ClassRef, Site)> {
    let (program, mut columns) = (machine.program, Vec::new());
    let has_keys = meta(program, schema, "include_fk").and_then(Written::flag) == Some(true);
    for owner in lineage(program, table).into_iter().rev() {
        for field in program.class(owner).fields.iter().filter(|field| !field.name.starts_with('_')) {
            let call = own_attribute(program, owner, &field.name).and_then(Written::call);
            let Some(call) = call.filter(|call| matches!(call.name(), "Column" | "mapped_column")) else {
                continue;
            };
            if has_keys || !call.positional().filter_map(Written::call).any(|it| it.name() == "ForeignKey") {
                columns.push((field.name, owner, Site { file: owner.file, mark: field.mark }));
            }
        }
    }
    columns
}

fn class_of(machine: &mut Machine<'_>, field: Written<'_>) -> Option<&'static str> {
    let path = field.library_class(machine)?;
    let is_field = is_library(field.place, path) || path.contains("marshmallow") || path.ends_with("Field");
    path.as_str().rsplit('.').next().filter(|_| is_field)
}

/// `None` if the call is not known to make a field, or its key is not known.
pub(super) fn field_property<'a>(
    machine: &mut Machine<'a>,
    bare: Property,
    call: Called<'a>,
    choice: Choice,
) -> Option<Property> {
    let class = class_of(machine, call.callee())?;
    let key = |own| call.named(own).or(call.named("data_key")).map_or(Some(bare.code_name), Written::text);
    let is_computed = matches!(class, "Method" | "Function");
    let is_received = !call.is_set("dump_only") && (!is_computed || call.at_or(1, "deserialize").is_some());
    Some(Property {
        sent_as: key("dump_to")?,
        received_as: key("load_from")?,
        aliases: Vec::from_iter(call.named("load_from").map(|_| bare.code_name)),
        ty: value_type(machine, call.callee(), Some(call), choice, 0),
        is_sent: !call.is_set("load_only") && (!is_computed || call.at_or(0, "serialize").is_some()),
        is_received,
        is_required: is_received && call.is_set("required") && class != "Constant",
        ..bare
    })
}

/// A field inside another may be given as its class alone.
fn value_type<'a>(
    machine: &mut Machine<'a>,
    class: Written<'a>,
    call: Option<Called<'a>>,
    choice: Choice,
    depth: u32,
) -> TypeId {
    let unknown = machine.unknown_type();
    let Some(name) = class_of(machine, class).filter(|_| depth < MAX_DEPTH) else { return unknown };
    let (option, is_set) = (|key| call?.named(key), |key| call.is_some_and(|call| call.is_set(key)));
    let inner = |machine: &mut Machine<'a>, field: Option<Written<'a>>| match field {
        Some(field) => value_type(
            machine,
            field.call().map_or(field, Called::callee),
            field.call(),
            choice.clone(),
            depth + 1,
        ),
        None => unknown,
    };
    let ty = match (name, call) {
        ("Nested", Some(call)) => {
            let nested = call
                .at_or(0, "nested")
                .and_then(|it| schema_type(machine, it, choice.clone().narrowed(call)));
            // In marshmallow 2, one name for `only` gives that field's value.
            let nested =
                nested.filter(|_| option("only").and_then(Written::text).is_none()).unwrap_or(unknown);
            let is_many = is_set("many") && machine.ty(nested).role != Role::List;
            list_if(machine, is_many, nested)
        }
        ("Pluck", _) => list_if(machine, is_set("many"), unknown),
        ("List", Some(call)) => {
            let element = inner(machine, call.at_or(0, "cls_or_instance"));
            machine.list_type(element)
        }
        ("Dict" | "Mapping", _) => {
            let values = inner(machine, call.and_then(|call| call.at_or(1, "values")));
            map_of(machine, values)
        }
        ("Enum", Some(call)) => {
            match (call.at_or(0, "enum"), option("by_value").map_or(Some(false), Written::flag)) {
                (Some(written), Some(is_by_value)) if written.class().is_some() => {
                    let ty = types::spelt(machine, written);
                    if is_by_value { ty } else { by_name(machine, ty) }
                }
                _ => unknown,
            }
        }
        _ if is_set("as_string") => sent_as(machine, Scalar::Text),
        _ if option("format").and_then(Written::text).is_some_and(|it| it.starts_with("timestamp")) => {
            scalar(machine, Scalar::Number)
        }
        _ => {
            let kind = KINDS.iter().find(|(_, names)| names.contains(&name));
            kind.map_or(unknown, |&(kind, _)| scalar(machine, kind))
        }
    };
    // A validator limits only what is received.
    let mut validators = option("validate").into_iter().flat_map(Written::items).filter_map(Written::call);
    let one_of = validators.find(|it| it.name() == "OneOf");
    let allowed = one_of.and_then(|it| choice_type(machine, it.at_or(0, "choices")?, false, it.site()));
    let [sent, received] = [("_serialize", ty), ("_deserialize", allowed.unwrap_or(ty))]
        .map(|(method, ty)| if types::overrides(machine, class.class(), method) { unknown } else { ty });
    let ty = apart(machine, sent, received);
    let has_null_default =
        ["load_default", "missing"].into_iter().any(|key| option(key).is_some_and(Written::is_none));
    nullable_if(machine, option("allow_none").and_then(Written::flag).unwrap_or(has_null_default), ty)
}
