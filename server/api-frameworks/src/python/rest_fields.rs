//! The fields of a Django REST framework serializer, declared or made from a model's columns.

use api_flow::{Machine, Model, Property, TypeId};
use api_model::{Name, Scalar};
use api_source::program::{ClassRef, Site};

use super::{
    rest_serializers::is_serializer,
    rest_settings::setting,
    shared::{
        enums::choice_type,
        tables::{Column, Table, kind_of_field},
        types::{self, apart, list_if, map_of, nullable_if, overrides, scalar, sent_as},
        written::{Called, Written, attribute},
    },
};

const READ_ONLY: &[&str] =
    &["ReadOnlyField", "SerializerMethodField", "StringRelatedField", "HyperlinkedIdentityField"];
/// Fields can hold fields, and a constant can hold itself.
const MAX_DEPTH: u32 = 4;

/// The serializer whose fields are being made.
pub(super) struct Fields<'a> {
    pub(super) ty: TypeId,
    pub(super) table: Option<Table<'a>>,
    pub(super) depth: u32,
    pub(super) has_links: bool,
}

fn class_of(machine: &mut Machine<'_>, call: Called<'_>) -> Option<&'static str> {
    let path = call.callee().library_class(machine)?;
    path.as_str().rsplit('.').next().filter(|class| class.ends_with("Field") || class.ends_with("Serializer"))
}

fn decimal(machine: &mut Machine<'_>, is_text: Option<bool>) -> TypeId {
    let is_text = is_text.or_else(|| setting(machine, "COERCE_DECIMAL_TO_STRING")?.flag()).unwrap_or(true);
    sent_as(machine, if is_text { Scalar::Text } else { Scalar::Number })
}

/// A file is sent as its address, or null, and is not received as JSON.
fn file(machine: &mut Machine<'_>) -> TypeId {
    let address = sent_as(machine, Scalar::Text);
    machine.nullable_type(address)
}

impl<'a> Fields<'a> {
    /// `None` if the call makes no field.
    pub(super) fn declared(
        &self,
        machine: &mut Machine<'a>,
        name: Name,
        owner: Name,
        site: Site,
        call: Called<'a>,
    ) -> Option<Property> {
        let class = class_of(machine, call)?;
        let source = call.named("source").map_or(Some(name), Written::text);
        let column = self.table.as_ref().zip(source).and_then(|(table, source)| table.column(&source));
        let ty = match class {
            "SerializerMethodField" => self.returned(machine, name, call),
            _ => self.value_type(machine, call, column, 0),
        };
        // What is null in the model is sent as null, whatever the field allows.
        let is_nullable = call.is_set("allow_null") || column.is_some_and(Column::is_nullable);
        let ty = nullable_if(machine, is_nullable && class != "SerializerMethodField", ty);
        let is_received = !call.is_set("read_only") && !READ_ONLY.contains(&class) && class != "HiddenField";
        let is_nested = call.callee().class().is_some() && class.ends_with("Serializer");
        let may_set_options = !is_nested && overrides(machine, call.callee().class(), "__init__");
        let is_optional = call.named("required").is_some_and(|it| it.flag() != Some(true))
            || call.named("default").is_some()
            || call.may_be_set("read_only")
            || may_set_options;
        Some(Property {
            is_sent: !call.is_set("write_only") && class != "HiddenField",
            is_received,
            is_required: is_received && !is_optional,
            ..Property::new(name, ty, owner, Some(site))
        })
    }

    fn value_type(
        &self,
        machine: &mut Machine<'a>,
        call: Called<'a>,
        column: Option<Column<'a>>,
        depth: u32,
    ) -> TypeId {
        let (own, unknown) = (call.callee().class(), machine.unknown_type());
        let Some(class) = class_of(machine, call).filter(|_| depth < MAX_DEPTH) else { return unknown };
        if let Some(nested) =
            own.map(|own| machine.type_of_class(own)).filter(|&ty| is_serializer(machine, ty))
        {
            return list_if(machine, call.is_set("many"), nested);
        }
        let program = machine.program;
        let option = |key| call.named(key).or_else(|| attribute(program, own?, key));
        let child = |machine: &mut Machine<'a>| {
            let Some(child) = option("child").and_then(Written::call) else { return unknown };
            let ty = self.value_type(machine, child, None, depth + 1);
            nullable_if(machine, child.is_set("allow_null"), ty)
        };
        let ty = match class {
            "ListField" | "ListSerializer" => {
                let child = child(machine);
                machine.list_type(child)
            }
            "DictField" | "HStoreField" => {
                let child = child(machine);
                map_of(machine, child)
            }
            "ChoiceField" | "MultipleChoiceField" => {
                let (choices, blank) = (call.at_or(0, "choices"), call.may_be_set("allow_blank"));
                let ty = choices.and_then(|choices| choice_type(machine, choices, blank, call.site()));
                list_if(machine, class != "ChoiceField", ty.unwrap_or(unknown))
            }
            "DecimalField" => decimal(machine, call.flag("coerce_to_string")),
            "BigIntegerField" if call.is_set("coerce_to_string") => sent_as(machine, Scalar::Text),
            "FileField" | "ImageField" => file(machine),
            "PrimaryKeyRelatedField" | "SlugRelatedField" => {
                let of_column = || column?.related(machine, self.table.as_ref()?.class);
                let related =
                    option("queryset").and_then(model_in).or_else(of_column).map(|it| Table::of(machine, it));
                match (related.filter(|_| option("pk_field").is_none()), call.at_or(0, "slug_field")) {
                    (Some(table), None) if class == "PrimaryKeyRelatedField" => table.key_type(machine),
                    (Some(table), Some(slug)) => {
                        let kind = slug.text().and_then(|slug| kind_of_field(table.column(&slug)?.class));
                        kind.map_or(unknown, |kind| scalar(machine, kind))
                    }
                    _ => unknown,
                }
            }
            "StringRelatedField" | "HyperlinkedRelatedField" | "HyperlinkedIdentityField" => {
                scalar(machine, Scalar::Text)
            }
            _ => kind_of_field(class).map_or(unknown, |kind| scalar(machine, kind)),
        };
        let [sent, received] = ["to_representation", "to_internal_value"]
            .map(|method| if overrides(machine, own, method) { unknown } else { ty });
        let ty = apart(machine, sent, received);
        list_if(machine, call.is_set("many"), ty)
    }

    /// What a `SerializerMethodField`'s method says that it returns, or else is seen to.
    fn returned(&self, machine: &mut Machine<'a>, name: Name, call: Called<'a>) -> TypeId {
        let method = call
            .at_or(0, "method_name")
            .and_then(Written::text)
            .unwrap_or_else(|| format!("get_{name}").into());
        let Some(&method) = machine.methods_named(self.ty, method, None).first() else {
            return machine.unknown_type();
        };
        if let Some(written) = &machine.program.function(method).returns {
            return machine.resolve(written, machine.scope_of(method));
        }
        let value = machine.invoke(machine.method_closure(method, None), Vec::new(), call.site());
        types::of_value(machine, &value)
    }

    /// The field that a model serializer makes for a column.
    pub(super) fn of_column(&self, machine: &mut Machine<'a>, column: Column<'a>) -> Option<Property> {
        let table = self.table.as_ref()?.class;
        let is_nested = column.is_relation() && self.depth > 0;
        let ty = match column.class {
            _ if is_nested => {
                let nested = column.related(machine, table).map(|related| self.nested(machine, related));
                let nested = nested.unwrap_or_else(|| machine.unknown_type());
                list_if(machine, column.is_many(), nested)
            }
            _ if column.is_relation() && self.has_links => {
                let link = scalar(machine, Scalar::Text);
                list_if(machine, column.is_many(), link)
            }
            "DecimalField" => decimal(machine, None),
            "FileField" | "ImageField" => file(machine),
            _ => column.value_type(machine, table),
        };
        let is_received = !column.is_read_only() && !is_nested;
        let (ty, owner) =
            (nullable_if(machine, column.is_nullable(), ty), machine.program.class(column.owner).name);
        Some(Property {
            is_received,
            is_required: is_received && !column.is_optional(),
            ..Property::new(column.name, ty, owner, Some(column.site))
        })
    }

    /// The key that Django adds, or the link that stands for it.
    pub(super) fn identity(&self, machine: &mut Machine<'a>, name: Name) -> Option<Property> {
        let table = self.table.as_ref()?;
        let ty = match name.as_str() {
            "url" => scalar(machine, Scalar::Text),
            "id" | "pk" => table.key_type(machine),
            _ => return None,
        };
        Some(Property {
            is_received: false,
            ..Property::new(name, ty, machine.program.class(table.class).name, None)
        })
    }

    /// What `"__all__"` stands for.
    pub(super) fn all_columns(&self, machine: &mut Machine<'a>) -> Vec<Property> {
        let Some(table) = &self.table else { return Vec::new() };
        let key = table.primary_key().map(|key| key.name);
        let identity = if self.has_links { Some("url") } else { key.is_none().then_some("id") };
        let mut all = Vec::from_iter(identity.and_then(|name| self.identity(machine, name.into())));
        let columns = table.columns.iter().filter(|column| !self.has_links || Some(column.name) != key);
        all.extend(columns.filter_map(|&column| self.of_column(machine, column)));
        all
    }

    /// The serializer that `depth` makes for a related model.
    fn nested(&self, machine: &mut Machine<'a>, class: ClassRef) -> TypeId {
        let (declared, depth) = (machine.program.class(class), self.depth - 1);
        let site = Site { file: class.file, mark: declared.mark };
        let fields = Fields { table: Some(Table::of(machine, class)), depth, ..*self };
        machine.made_type(&declared.name, site, &format!("{depth} {}", self.has_links), |machine| Model {
            properties: fields.all_columns(machine),
            is_open: fields.table.as_ref().is_some_and(|table| table.is_open),
            ..Model::default()
        })
    }
}

/// `Book` in `Book.objects.filter(...)`.
fn model_in(query: Written<'_>) -> Option<ClassRef> {
    let query = query.followed();
    let steps = std::iter::successors(Some(query.expr), |step| step.children().first().copied());
    steps.into_iter().find_map(|step| query.with(step).class())
}
