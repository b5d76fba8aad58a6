//! The properties of a Django REST framework serializer.

use api_flow::{
    Arguments, Atom, Framework, Machine, Model, ObjectId, Package, Property, Registry, Resolved, Role,
    TypeId, Value,
};
use api_model::Name;
use api_source::{
    languages::Dialect,
    program::{ClassRef, Site},
    summary::Expr,
};

use super::{
    rest_fields::Fields,
    shared::{
        requests::part_in,
        tables::Table,
        types::{self, apart, list_if, partial},
        written::{Place, Written, lineage, meta, own_attribute, running_call},
    },
};

const DRF: Package = Package(Dialect::Python, &["rest_framework", "drf_writable_nested"]);
/// The methods in which a serializer changes its fields, or fills in what was not sent.
const ADJUSTING: &[&str] = &["get_fields", "__init__", "to_internal_value", "get_extra_kwargs"];

pub(crate) struct RestSerializers;

impl Framework for RestSerializers {
    fn register(&self, registry: &mut Registry) {
        let hooks = registry.hooks(DRF);
        hooks.model.push(|machine, ty| is_serializer(machine, ty).then(|| serializer_model(machine, ty))?);
        hooks
            .initialise
            .push(|machine, id, _, arguments| machine.hide(id, "many", &arguments.keyword("many")));
        hooks.member.push(data);
        hooks.method.push(validate);
    }
}

pub(super) fn is_serializer(machine: &mut Machine<'_>, ty: TypeId) -> bool {
    machine.extends(ty, DRF, &["*Serializer"])
}

/// A serializer's `data` is its fields, or a list of them.
fn data(machine: &mut Machine<'_>, id: ObjectId, ty: TypeId, name: Name) -> Option<Value> {
    (name == "data" && is_serializer(machine, ty)).then(|| {
        let is_many = !machine.hidden(id, "many").is_empty();
        Atom::Typed(list_if(machine, is_many, ty)).into()
    })
}

/// `serializer.is_valid()` checks the part of the request that the serializer was made with.
fn validate(machine: &mut Machine<'_>, _: ObjectId, ty: TypeId, arguments: &Arguments) -> Option<Value> {
    if arguments.name != "is_valid" || !is_serializer(machine, ty) {
        return None;
    }
    let receiver = running_call(machine, arguments.site)?.receiver()?;
    // Each branch may make the serializer in its own way.
    let mut makers = Vec::from_iter(receiver.call());
    receiver.place.walk(|it| match it.expr {
        Expr::Assign(assign) if assign.target.last_name() == receiver.expr.last_name() => {
            makers.extend(it.with(&assign.value).call());
        }
        _ => {}
    });
    makers.retain(|call| call.callee().class().is_none_or(|class| Some(class) == machine.ty(ty).class));
    for call in makers {
        let Some((part, is_amended)) = call.at_or(1, "data").and_then(part_in) else { continue };
        let checked = if is_amended || call.may_be_set("partial") { partial(machine, ty) } else { ty };
        let checked = list_if(machine, call.is_set("many"), checked);
        machine.note_received(part, checked);
    }
    Some(Value::computed())
}

fn declared_fields<'a>(machine: &mut Machine<'a>, fields: &Fields<'a>, class: ClassRef) -> Model {
    let (program, mut model) = (machine.program, Model::default());
    for owner in lineage(program, class).into_iter().rev() {
        // A mixin that is no serializer declares no field.
        let ty = machine.type_of_class(owner);
        if !is_serializer(machine, ty) {
            continue;
        }
        for field in program.class(owner).fields.iter().filter(|field| field.initial.is_some()) {
            let site = Site { file: owner.file, mark: field.mark };
            let call = own_attribute(program, owner, &field.name).and_then(Written::call);
            match call
                .and_then(|call| fields.declared(machine, field.name, program.class(owner).name, site, call))
            {
                Some(property) => model.set(property),
                None => {
                    model.properties.retain(|held| held.code_name != field.name);
                    // A function of the application's may make a field.
                    model.is_open |= call.is_some_and(|call| call.callee().function().is_some());
                }
            }
        }
    }
    model
}

fn serializer_model(machine: &mut Machine<'_>, ty: TypeId) -> Option<Model> {
    let (program, class) = (machine.program, machine.ty(ty).class?);
    let has_table = machine.library_base(ty, |base| base.name.ends_with("ModelSerializer")).is_some();
    let table = meta(program, class, "model").and_then(Written::class).filter(|_| has_table);
    let fields = Fields {
        ty,
        table: table.map(|table| Table::of(machine, table)),
        depth: meta(program, class, "depth").and_then(Written::integer).unwrap_or(0).min(10),
        has_links: machine.library_base(ty, |base| base.name.starts_with("Hyperlinked")).is_some(),
    };
    let mut model = declared_fields(machine, &fields, class);
    if has_table {
        model = with_columns(machine, &fields, class, model);
    }
    let is_foreign = |base: &Resolved| !DRF.holds(&base.path) && base.role != Role::Plain;
    model.is_open |= !has_table && machine.library_base(ty, is_foreign).is_some();
    for ancestor in lineage(program, class).into_iter().rev() {
        for (function, _) in
            program.methods_of(ancestor).filter(|(_, it)| ADJUSTING.contains(&it.name.as_str()))
        {
            adjust(machine, &fields, Place { program, function }, &mut model);
        }
    }
    add_representation(machine, ty, &mut model);
    Some(model)
}

/// The fields that `Meta` chooses, of those that are declared and the table's.
fn with_columns<'a>(
    machine: &mut Machine<'a>,
    fields: &Fields<'a>,
    class: ClassRef,
    declared: Model,
) -> Model {
    let (program, unknown) = (machine.program, machine.unknown_type());
    let option = |key| meta(program, class, key);
    let is_declared = |name| declared.properties.iter().find(|it| it.code_name == name);
    let extra = |name: Name| option("extra_kwargs")?.entry(&name);
    let mut model = Model::default();
    match option("fields")
        .filter(|listed| listed.text().is_none_or(|all| all != "__all__") && !listed.is_none())
    {
        Some(listed) => {
            for item in listed.items() {
                let Some((name, site)) = item.placed_text() else {
                    model.is_open = true;
                    continue;
                };
                let lister =
                    program.class_of(item.place.function).map(|meta| program.outer_of(meta).unwrap_or(meta));
                let owner = program.class(lister.unwrap_or(class)).name;
                let source = extra(name).and_then(|it| it.entry("source")?.text()).unwrap_or(name);
                let column = fields.table.as_ref().and_then(|table| table.column(&source));
                let made = is_declared(name).cloned().or_else(|| fields.of_column(machine, column?));
                let made = made.or_else(|| fields.identity(machine, name));
                let made = made.unwrap_or(Property::new(name, unknown, owner, None));
                model.set(Property {
                    code_name: name,
                    sent_as: name,
                    received_as: name,
                    owner,
                    site: Some(site),
                    ..made
                });
            }
        }
        None => {
            let excluded =
                option("exclude").filter(|it| !it.is_none()).map_or(Some(Vec::new()), Written::texts);
            model.is_open =
                declared.is_open || excluded.is_none() || fields.table.as_ref().is_none_or(|it| it.is_open);
            let all = fields.all_columns(machine).into_iter().chain(declared.properties.iter().cloned());
            let excluded = excluded.unwrap_or_default();
            all.filter(|property| !excluded.contains(&property.code_name))
                .for_each(|property| model.set(property));
        }
    }
    // These options are not for declared fields.
    let read_only = option("read_only_fields").map_or(Some(Vec::new()), |listed| listed.texts());
    let are_known = read_only.is_some() && option("extra_kwargs").is_none_or(|all| all.entries().is_some());
    for property in model.properties.iter_mut().filter(|property| is_declared(property.code_name).is_none()) {
        let name = property.code_name;
        let given = |key| extra(name)?.entry(key);
        let flag = |key| given(key).and_then(Written::flag);
        let is_listed = read_only.as_ref().is_some_and(|all| all.contains(&name));
        property.is_sent &= flag("write_only") != Some(true);
        property.is_received =
            !is_listed && flag("read_only").map_or(property.is_received, |is_read_only| !is_read_only);
        let is_required = given("required").map_or(property.is_required, |it| it.flag() == Some(true));
        property.is_required = is_required && are_known && property.is_received && given("default").is_none();
        property.ty = types::nullable_if(machine, flag("allow_null") == Some(true), property.ty);
    }
    model
}

/// Reads what a method does to the fields. Of one that it touches in any other way, nothing is demanded.
fn adjust<'a>(machine: &mut Machine<'a>, fields: &Fields<'a>, method: Place<'a>, model: &mut Model) {
    let declared = method.program.function(method.function);
    let certain = if let Some(Expr::Effects(statements)) = &declared.body { &**statements } else { &[] };
    let is_fields = |it: &Expr| {
        it.last_name().is_some_and(|name| name == "fields")
            || (declared.name == "get_fields" && matches!(it, Expr::Name(..)))
    };
    let (owner, mut added) = (machine.ty(fields.ty).name, Vec::new());
    method.walk(|it| {
        let is_certain = certain.iter().any(|statement| std::ptr::eq(statement, it.expr));
        let removed = match it.expr {
            Expr::Delete(parts) if is_fields(&parts[0]) => Some(&parts[1]),
            Expr::Call(call)
                if let Expr::Member(held, name, _) = &call.callee
                    && is_fields(held) =>
            {
                model.is_open |= *name == "update";
                call.first_or(&[]).filter(|_| *name == "pop")
            }
            Expr::Assign(assign) => {
                match &assign.target {
                    Expr::Index(parts, _) if is_fields(&parts[0]) => {
                        let (key, call) = (it.with(&parts[1]).placed_text(), it.with(&assign.value).call());
                        let made = key.zip(call).and_then(|((name, site), call)| {
                            fields.declared(machine, name, owner, site, call)
                        });
                        model.is_open |= made.is_none();
                        added.extend(
                            made.map(|made| Property { is_required: made.is_required && is_certain, ..made }),
                        );
                    }
                    Expr::Member(field, option, _)
                        if matches!(option.as_str(), "required" | "read_only")
                            && !matches!(&**field, Expr::Index(parts, _) if parts[1].text().is_some()) =>
                    {
                        model.properties.iter_mut().for_each(|property| property.is_required = false);
                    }
                    _ => {}
                }
                None
            }
            Expr::Text(name, _) => {
                model
                    .properties
                    .iter_mut()
                    .for_each(|property| property.is_required &= property.code_name != *name);
                None
            }
            _ => None,
        };
        let removed = removed.filter(|_| is_certain).and_then(|key| it.with(key).text());
        model.properties.retain(|property| Some(property.code_name) != removed);
    });
    added.into_iter().for_each(|property| model.set(property));
}

/// An overridden `to_representation` adds keys, or replaces what they hold.
fn add_representation(machine: &mut Machine<'_>, ty: TypeId, model: &mut Model) {
    let arguments = Arguments::default();
    let Some(result) = machine.call_declared(ty, None, "to_representation".into(), &arguments) else {
        return;
    };
    let owner = machine.ty(ty).name;
    for id in result.objects() {
        for (key, site) in machine.object(id).keys.clone() {
            let held = machine.member(&Atom::Object(id).into(), key, site);
            let ty = types::of_value(machine, &held);
            match model.properties.iter_mut().find(|property| property.sent_as == key) {
                Some(property) => (property.ty, property.is_sent) = (apart(machine, ty, property.ty), true),
                None => model
                    .properties
                    .push(Property { is_received: false, ..Property::new(key, ty, owner, Some(site)) }),
            }
        }
        for property in &mut model.properties {
            property.is_sent &= !machine.object(id).deleted.contains(&property.sent_as);
        }
    }
    model.is_open |= result.any(|atom| !matches!(atom, Atom::Object(_)));
}
