//! The properties of a Pydantic model, a dataclass or a typed dictionary.

use api_flow::{Machine, Model, Property, Resolved, Role, Scope, TypeId, WrittenAs};
use api_model::Scalar;
use api_source::{
    program::{ClassRef, FunctionRef, Site},
    summary::{Expr, Field, Item, Type},
};

use super::{
    pydantic::MODELS,
    pydantic_config::Config,
    shared::{
        enums::{enum_model, is_enum},
        types::{self, apart, nullable_if, remarks, sent_as},
        written::{Called, Place, Written, decorators, lineage, own_attribute},
    },
};

/// Their annotated attributes are the fields.
const PYDANTIC_BASES: &[&str] =
    &["BaseModel", "GenericModel", "SQLModel", "Schema", "ModelSchema", "FilterSchema", "BaseSettings"];
const OTHER_BASES: &[&str] = &["TypedDict", "NamedTuple", "Struct"];
const DECORATORS: &[&str] = &["dataclass", "define", "frozen"];

struct Builder<'a> {
    config: Config<'a>,
    is_pydantic: bool,
    model: Model,
}

pub(super) fn model(machine: &mut Machine<'_>, ty: TypeId) -> Option<Model> {
    let (program, class) = (machine.program, machine.ty(ty).class?);
    if is_enum(machine, ty) {
        return Some(enum_model(machine, ty));
    }
    let (mut ancestors, order) = (machine.ancestors(ty), lineage(program, class));
    ancestors.sort_by_key(|(class, _)| std::cmp::Reverse(order.iter().position(|it| it == class)));
    let methods = Vec::from_iter(ancestors.iter().flat_map(|&(class, _)| program.methods_of(class)));
    let has_serializer =
        methods.iter().any(|(_, method)| method.modifiers.has_annotation("model_serializer"));
    let Some(config) = Config::of(machine, ty) else { return Some(Model::written_as(WrittenAs::Unknown)) };
    let mut decorators = ancestors.iter().flat_map(|&(class, _)| &program.class(class).modifiers.annotations);
    let is_pydantic =
        machine.extends(ty, MODELS, PYDANTIC_BASES) || machine.extends(ty, MODELS, &["RootModel"]);
    let is_model = is_pydantic
        || decorators.any(|decorator| MODELS.is_among(decorator, DECORATORS))
        || machine.extends(ty, MODELS, OTHER_BASES);
    let is_known = |base: &Resolved| [PYDANTIC_BASES, OTHER_BASES].concat().contains(&base.name.as_str());
    let is_open = !is_model
        || config.allows_extra()
        || machine.library_base(ty, |base| !is_known(base) && base.role != Role::Plain).is_some();
    let mut builder =
        Builder { config, is_pydantic, model: Model { is_open, validates: is_model, ..Model::default() } };
    for (at, &(class, applied)) in ancestors.iter().enumerate() {
        builder.config.inherit(machine, &ancestors[at..]);
        let scope = machine.scope_inside(class, Some(applied));
        for field in &program.class(class).fields {
            builder.add_field(machine, class, scope, field, is_model);
        }
        program.methods_of(class).for_each(|(method, _)| builder.add_computed(machine, class, scope, method));
    }
    methods.iter().for_each(|&(method, _)| builder.apply_hooks(machine, method));
    let root = machine.library_base(ty, |base| base.name == "RootModel");
    let declared = builder
        .model
        .properties
        .iter()
        .find(|it| it.code_name == if root.is_some() { "root" } else { "__root__" });
    if let Some(root) = declared.map(|it| it.ty).or(root) {
        return Some(Model::written_as(WrittenAs::Type(builder.on_wire(machine, root))));
    }
    if has_serializer {
        let (model, sent) = (builder.model, machine.unknown_type());
        let received = machine.variant(ty, "received", |_| model);
        return Some(Model::written_as(WrittenAs::Apart { sent, received }));
    }
    Some(builder.model)
}

impl<'a> Builder<'a> {
    fn add_field(
        &mut self,
        machine: &mut Machine<'a>,
        class: ClassRef,
        scope: Scope,
        field: &'a Field,
        is_model: bool,
    ) {
        let (program, Some(written)) = (machine.program, &field.ty) else { return };
        let initial = own_attribute(program, class, &field.name);
        let is_hidden =
            field.name.starts_with('_') && field.name != "__root__" && (self.is_pydantic || !is_model);
        let is_constant = self.is_pydantic && written.simple_name() == "Final" && initial.is_some();
        if is_hidden
            || is_constant
            || field.name == "model_config"
            || matches!(written.simple_name(), "ClassVar" | "KW_ONLY")
        {
            return;
        }
        let is_field = |call: &Called<'_>| matches!(call.name(), "Field" | "field" | "Relationship");
        let assigned = initial.and_then(Written::call).filter(is_field);
        let remarks = remarks(Place::module(program, class.file), written, &field.modifiers);
        let options = Vec::from_iter(remarks.into_iter().filter(is_field).chain(assigned));
        let default = assigned.map_or(initial, |call| call.at_or(0, "default"));
        let declared = machine.resolve(written, scope);
        let ty = self.on_wire(machine, declared);
        // A default is not checked against the type.
        let ty = nullable_if(machine, default.is_some_and(Written::is_none) && !holds_none(machine, ty), ty);
        let site = Site { file: class.file, mark: field.mark };
        let mut property = Property::new(field.name, ty, program.class(class).name, Some(site));
        let is_relationship = options.iter().any(|call| call.name() == "Relationship");
        let is_computed = options.iter().any(|call| call.flag("init") == Some(false));
        property.is_required = default.is_none_or(Written::is_ellipsis)
            && !options.iter().any(|call| call.has_default())
            && !(is_relationship || is_computed || may_be_left_out(machine, class, written))
            && !(self.config.is_first_version && default.is_none() && holds_none(machine, declared));
        property.is_sent = !is_relationship
            && written.simple_name() != "InitVar"
            && option(&options, "exclude").and_then(Written::flag) != Some(true);
        property.is_deprecated =
            option(&options, "deprecated").is_some_and(|it| it.flag() != Some(false) && !it.is_none());
        self.add(machine, property, &options);
    }

    fn add_computed(
        &mut self,
        machine: &mut Machine<'a>,
        class: ClassRef,
        scope: Scope,
        method: FunctionRef,
    ) {
        let Some(computed) = decorators(machine.program, method).find(|it| it.name() == "computed_field")
        else {
            return;
        };
        let (program, ty) = (machine.program, self.returned(machine, method, computed, scope));
        let site = Some(machine.site_of(method));
        let property = Property::new(program.function(method).name, ty, program.class(class).name, site);
        self.add(machine, Property { is_received: false, ..property }, &[computed]);
    }

    /// A property whose name on the wire is not known leaves the model open.
    fn add(&mut self, machine: &mut Machine<'_>, property: Property, options: &[Called<'_>]) {
        let name = property.code_name;
        match self.config.named(machine, property, &|key| option(options, key)) {
            Some(property) => self.model.set(property),
            None => {
                self.model.properties.retain(|held| held.code_name != name);
                self.model.is_open = true;
            }
        }
    }

    fn returned(
        &self,
        machine: &mut Machine<'_>,
        method: FunctionRef,
        decorator: Called<'_>,
        scope: Scope,
    ) -> TypeId {
        let ty = match decorator.named("return_type") {
            Some(written) => types::spelt(machine, written),
            None => {
                machine.resolve(&machine.program.function(method).returns.clone().unwrap_or_default(), scope)
            }
        };
        self.on_wire(machine, ty)
    }

    /// Serializers replace what is written, and validators that run first widen what is read.
    fn apply_hooks(&mut self, machine: &mut Machine<'a>, method: FunctionRef) {
        for decorator in decorators(machine.program, method) {
            let is_early = decorator.is_set("pre")
                || decorator.named("mode").and_then(Written::text).is_some_and(|mode| mode != "after");
            let (sent, received) = match decorator.name() {
                "field_serializer" => {
                    (Some(self.returned(machine, method, decorator, machine.scope_of(method))), None)
                }
                "field_validator" | "validator" if is_early => (None, Some(machine.unknown_type())),
                "model_validator" | "root_validator" if is_early => return self.loosen(machine, method),
                _ => continue,
            };
            let names = Vec::from_iter(decorator.positional().filter_map(Written::text));
            let skips_none =
                decorator.named("when_used").and_then(Written::text).is_some_and(|it| it.ends_with("none"));
            for property in &mut self.model.properties {
                if names.iter().any(|&name| name == property.code_name || name == "*") {
                    let is_nullable = skips_none && holds_none(machine, property.ty);
                    let sent = nullable_if(machine, is_nullable, sent.unwrap_or(property.ty));
                    property.ty = apart(machine, sent, received.unwrap_or(property.ty));
                }
            }
        }
    }

    /// A validator that sees the raw input can supply each key that it names, and take keys that are no field's.
    fn loosen(&mut self, machine: &mut Machine<'a>, method: FunctionRef) {
        let (program, unknown) = (machine.program, machine.unknown_type());
        let owner = program.class_of(method).map(|class| program.class(class).name).unwrap_or_default();
        Place { program, function: method }.walk(|it| {
            let key = match it.expr {
                Expr::Index(parts, _) => Some(&parts[1]),
                Expr::Call(call) if matches!(call.name(), "get" | "pop" | "setdefault") => call.first_or(&[]),
                _ => None,
            };
            let Some((key, site)) = key.and_then(|key| it.with(key).placed_text()) else { return };
            match self
                .model
                .properties
                .iter_mut()
                .find(|held| [held.code_name, held.received_as].contains(&key))
            {
                Some(held) => held.is_required = false,
                None => self
                    .model
                    .set(Property { is_sent: false, ..Property::new(key, unknown, owner, Some(site)) }),
            }
        });
    }

    /// The type, with those in it whose form is Pydantic's choice replaced by that form.
    fn on_wire(&self, machine: &mut Machine<'_>, ty: TypeId) -> TypeId {
        let (Resolved { name, class, role, arguments, .. }, unknown) =
            (machine.ty(ty).clone(), machine.unknown_type());
        let is_remarked = |machine: &Machine<'_>, endings: &[&str]| {
            let mut remarks = arguments.iter().skip(1).map(|&remark| machine.ty(remark).name);
            role == Role::Annotated && remarks.any(|name| endings.iter().any(|it| name.ends_with(it)))
        };
        if self.config.encodes(name) {
            return apart(machine, unknown, ty);
        }
        if self.is_pydantic
            && class.is_none()
            && matches!(name.as_str(), "Decimal" | "condecimal" | "timedelta")
        {
            return sent_as(
                machine,
                if self.config.is_first_version { Scalar::Number } else { Scalar::Text },
            );
        }
        if arguments.is_empty() || role == Role::Literal {
            return ty;
        }
        let mut inner = Vec::from_iter(arguments.iter().map(|&argument| self.on_wire(machine, argument)));
        let is_written = is_remarked(machine, &["PlainSerializer", "WrapSerializer"]);
        let is_read = is_remarked(machine, &["BeforeValidator", "PlainValidator", "WrapValidator"]);
        if is_written || is_read {
            let [sent, received] =
                [is_written, is_read].map(|is_own| if is_own { unknown } else { inner[0] });
            return apart(machine, sent, received);
        }
        if name.eq_ignore_ascii_case("tuple") && inner.len() > 1 && machine.ty(inner[1]).role != Role::Other {
            inner = vec![types::union(machine, inner)];
        }
        machine.with_arguments(ty, inner)
    }
}

/// SQLModel's `Field` hands `schema_extra` on to Pydantic's.
fn option<'a>(options: &[Called<'a>], key: &str) -> Option<Written<'a>> {
    options.iter().rev().find_map(|call| call.named(key).or_else(|| call.named("schema_extra")?.entry(key)))
}

fn holds_none(machine: &Machine<'_>, ty: TypeId) -> bool {
    let Resolved { role, arguments, name, .. } = machine.ty(ty);
    match role {
        Role::Optional | Role::Empty => true,
        Role::Any => name == "Any",
        Role::Union | Role::Annotated => arguments.iter().any(|&member| holds_none(machine, member)),
        _ => false,
    }
}

/// Of a typed dictionary's key.
fn may_be_left_out(machine: &Machine<'_>, class: ClassRef, written: &Type) -> bool {
    let total = Item::named(&machine.program.class(class).options, "total");
    written.simple_name() == "NotRequired"
        || (total == Some(&Expr::Boolean(false)) && written.simple_name() != "Required")
}
