//! The properties of a Django REST framework serializer.

use api_flow::{
    Arguments, Atom, Framework, Machine, Model, ObjectId, Package, Property, Registry, Role, TypeId, Value,
};
use api_model::{Name, Scalar};
use api_source::{
    languages::Dialect,
    program::{ClassRef, FunctionRef, Site},
    summary::{Call, Expr, Item},
};

const DRF: Package = Package(Dialect::Python, &["rest_framework", "drf_writable_nested"]);
/// The fields of serializers and of Django's models.
const SCALARS: &[(&[&str], Scalar)] = &[
    (
        &[
            "CharField",
            "TextField",
            "EmailField",
            "SlugField",
            "URLField",
            "UUIDField",
            "DateField",
            "DateTimeField",
        ],
        Scalar::Text,
    ),
    (&["IntegerField", "BigIntegerField", "PositiveIntegerField"], Scalar::Integer),
    (&["FloatField"], Scalar::Number),
    (&["BooleanField"], Scalar::Boolean),
];

pub(crate) struct RestSerializers;

impl Framework for RestSerializers {
    fn register(&self, registry: &mut Registry) {
        let hooks = registry.hooks(DRF);
        hooks.model.push(|machine, ty| is_serializer(machine, ty).then(|| serializer_model(machine, ty)));
        hooks
            .initialise
            .push(|machine, id, _, arguments| machine.hide(id, "many", &arguments.keyword("many")));
        hooks.member.push(data);
    }
}

fn is_serializer(machine: &mut Machine<'_>, ty: TypeId) -> bool {
    machine.extends(ty, DRF, &["*Serializer"])
}

/// A serializer's `data` is its fields, or a list of them.
fn data(machine: &mut Machine<'_>, id: ObjectId, ty: TypeId, name: Name) -> Option<Value> {
    (name == "data" && is_serializer(machine, ty)).then(|| {
        Atom::Typed(if machine.hidden(id, "many").is_empty() { ty } else { machine.list_type(ty) }).into()
    })
}

fn class_in<'a>(machine: &mut Machine<'a>, expression: &'a Expr, beside: ClassRef) -> Option<ClassRef> {
    let value = machine.constant(expression, FunctionRef { file: beside.file, index: 0 }, None);
    value.atoms().find_map(|atom| if let Atom::Class(class) = atom { Some(class) } else { None })
}

/// An attribute of the nearest `Meta` class, with the class that sets it.
fn meta<'a>(
    machine: &mut Machine<'a>,
    ancestors: &[(ClassRef, TypeId)],
    name: &str,
) -> Option<(ClassRef, &'a Expr)> {
    let meta = ancestors.iter().find_map(|&(class, _)| machine.program.nested_class(class, "Meta".into()))?;
    let (owner, field) = machine.field_named(meta, name.into())?;
    Some((owner, machine.initial_expression(owner, field)?))
}

/// The strings of `("a", "b")` or `Base.Meta.fields + ("c",)`. `None` stands for a part that is not known.
fn listed_names<'a>(
    machine: &mut Machine<'a>,
    class: ClassRef,
    list: &'a Expr,
    depth: u32,
) -> Vec<Option<(Name, ClassRef, Site)>> {
    match list {
        Expr::Text(name, mark) => vec![Some((*name, class, Site { file: class.file, mark: *mark }))],
        Expr::List(..) | Expr::Tuple(..) => {
            list.each().into_iter().flat_map(|item| listed_names(machine, class, item, depth)).collect()
        }
        Expr::Join(parts, _) => {
            parts.iter().flat_map(|part| listed_names(machine, class, part, depth)).collect()
        }
        Expr::Member(owner, name, _) if depth < 8 => {
            let field = class_in(machine, owner, class).and_then(|owner| machine.field_named(owner, *name));
            let inherited =
                field.and_then(|(owner, field)| Some((owner, machine.initial_expression(owner, field)?)));
            inherited.map_or(vec![None], |(owner, list)| listed_names(machine, owner, list, depth + 1))
        }
        _ => vec![None],
    }
}

/// The class attributes that are set by a call, as fields of serializers and of models are.
fn declared_fields(machine: &mut Machine<'_>, ancestors: &[(ClassRef, TypeId)]) -> Model {
    let mut model = Model::default();
    for &(class, _) in ancestors.iter().rev() {
        let declared = machine.program.class(class);
        for field in declared.fields.iter().filter(|field| field.name != "objects") {
            if let Some(call) = machine.initial_expression(class, field).and_then(Expr::as_call) {
                let ty = field_type(machine, call, class);
                let mut property = Property::new(
                    field.name,
                    ty,
                    declared.name,
                    Some(Site { file: class.file, mark: field.mark }),
                );
                apply_options(&mut property, &call.arguments);
                model.set(property);
            }
        }
    }
    model
}

fn field_type<'a>(machine: &mut Machine<'a>, call: &'a Call, class: ClassRef) -> TypeId {
    let ty = match class_in(machine, &call.callee, class) {
        Some(nested) => Some(machine.type_of_class(nested))
            .filter(|&ty| is_serializer(machine, ty))
            .unwrap_or_else(|| machine.unknown_type()),
        None => {
            let scalar =
                SCALARS.iter().find(|(names, _)| names.contains(&call.name())).map(|&(_, scalar)| scalar);
            machine.built_in_type(call.name(), scalar.map_or(Role::Any, Role::Scalar), Vec::new())
        }
    };
    if call.named("many") == Some(&Expr::Boolean(true)) { machine.list_type(ty) } else { ty }
}

fn serializer_model(machine: &mut Machine<'_>, ty: TypeId) -> Model {
    let ancestors = machine.ancestors(ty);
    let declared = declared_fields(machine, &ancestors);
    let table = meta(machine, &ancestors, "model").and_then(|(owner, model)| class_in(machine, model, owner));
    let columns =
        table.map(|table| machine.class_ancestors(table)).map(|tables| declared_fields(machine, &tables));
    let [listed, excluded] = ["fields", "exclude"]
        .map(|key| meta(machine, &ancestors, key).map(|(owner, list)| listed_names(machine, owner, list, 0)));
    let unknown = machine.unknown_type();
    let mut model = Model::default();
    match listed.filter(|names| !matches!(names[..], [Some((name, ..))] if name == "__all__")) {
        Some(names) => {
            model.is_open = names.contains(&None);
            for (name, meta, site) in names.into_iter().flatten() {
                let sources =
                    declared.properties.iter().chain(columns.iter().flat_map(|columns| &columns.properties));
                let owner = machine.program.class(machine.program.outer_of(meta).unwrap_or(meta)).name;
                let source = sources.into_iter().find(|source| source.code_name == name).cloned();
                model.set(Property {
                    owner,
                    site: Some(site),
                    ..source.unwrap_or(Property::new(name, unknown, owner, None))
                });
            }
        }
        None => {
            model.is_open = machine.library_base(ty, |base| base.name.ends_with("ModelSerializer")).is_some();
            let id = table
                .map(|table| Property::new("id".into(), unknown, machine.program.class(table).name, None));
            let all = id
                .into_iter()
                .chain(columns.into_iter().flat_map(|columns| columns.properties))
                .chain(declared.properties);
            let is_excluded = |name| excluded.iter().flatten().flatten().any(|(other, ..)| *other == name);
            all.filter(|property| !is_excluded(property.code_name)).for_each(|property| model.set(property));
        }
    }
    if let Some((_, Expr::Object(extra, _))) = meta(machine, &ancestors, "extra_kwargs") {
        for property in &mut model.properties {
            if let Some(Expr::Object(options, _)) = Item::named(extra, &property.code_name) {
                apply_options(property, options);
            }
        }
    }
    add_representation(machine, ty, &mut model);
    model
}

/// An overridden `to_representation` adds keys, or replaces what they hold.
fn add_representation(machine: &mut Machine<'_>, ty: TypeId, model: &mut Model) {
    let arguments = Arguments::default();
    let Some(result) = machine.call_declared(ty, None, "to_representation".into(), &arguments) else {
        return;
    };
    let (owner, unknown) = (machine.ty(ty).name, machine.unknown_type());
    for id in result.objects() {
        for (key, site) in machine.object(id).keys.clone() {
            let held = machine.member(&Atom::Object(id).into(), key, site);
            let ty = held
                .atoms()
                .find_map(|atom| if let Atom::Typed(ty) = atom { Some(ty) } else { None })
                .unwrap_or(unknown);
            match model.properties.iter_mut().find(|property| property.sent_as == key) {
                Some(property) => property.ty = ty,
                None => model.properties.push(Property::new(key, ty, owner, Some(site))),
            }
        }
        model.properties.retain(|property| !machine.object(id).deleted.contains(&property.sent_as));
    }
    model.is_open |= result.any(|atom| !matches!(atom, Atom::Object(_)));
}

fn apply_options(property: &mut Property, options: &[Item]) {
    let is_set = |key| Item::named(options, key) == Some(&Expr::Boolean(true));
    property.is_sent &= !is_set("write_only");
    property.is_received &= !is_set("read_only");
    property.is_required |= is_set("required");
}
