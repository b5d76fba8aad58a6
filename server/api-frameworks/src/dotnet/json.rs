//! What a class is on the wire, by System.Text.Json or Newtonsoft.Json.

use api_flow::{
    Arguments, Atom, Framework, Machine, Model, Package, Property, Registry, Role, TypeId, Value, WrittenAs,
};
use api_model::{Name, Scalar};
use api_source::{
    languages::{Dialect, camel_case},
    program::{ClassRef, Site},
    summary::{Annotation, Code, Expr, Field, Modifiers},
};
use heck::{ToKebabCase, ToSnakeCase};

use crate::common::functions;

const JSON: Package = Package(Dialect::CSharp, &["System.Text.Json", "Newtonsoft.Json"]);

pub(crate) struct Json;

impl Framework for Json {
    fn register(&self, registry: &mut Registry) {
        registry.types(JSON, &["JsonElement", "JsonNode", "JsonObject", "JObject", "JToken"], Role::Any);
        let parsers = [
            "JsonSerializer.Deserialize",
            "JsonSerializer.DeserializeAsync",
            "JsonConvert.DeserializeObject",
            "JsonDocument.Parse",
            "JsonNode.Parse",
            "JObject.Parse",
        ];
        registry.function(JSON, &parsers, parse);
        registry.function(
            JSON,
            &["JsonSerializer.Serialize", "JsonConvert.SerializeObject"],
            functions::same,
        );
        registry.method(JSON, &["GetProperty"], crate::common::methods::get);
        registry.hooks(JSON).model.push(model);
    }
}

fn parse(_: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let body = |atom| if let Atom::Response(id) = atom { Atom::Body(id) } else { atom };
    Value::from_iter(arguments.at(0).only(Atom::is_payload).atoms().map(body)).or_unknown()
}

/// What the application sets up for its replies. ASP.NET Core's own default is camel case.
struct Options {
    naming: fn(&str) -> Name,
    is_newtonsoft: bool,
    has_named_enums: bool,
}

impl Options {
    fn of(machine: &mut Machine<'_>) -> Self {
        let mut options = Self { naming: camel_case, is_newtonsoft: false, has_named_enums: false };
        let functions = machine
            .program
            .files
            .iter()
            .filter(|file| file.code.dialect == JSON.0)
            .flat_map(|file| &file.code.functions);
        functions
            .filter_map(|function| function.body.as_ref())
            .for_each(|body| body.walk(&mut |part| options.read(part)));
        options
    }

    fn read(&mut self, expression: &Expr) {
        let is_own = |holder: &Expr| holder.last_name().is_some_and(|name| name.contains("Serializer"));
        match expression {
            Expr::Call(call) if call.name() == "AddNewtonsoftJson" => self.is_newtonsoft = true,
            Expr::Call(call)
                if let Expr::Member(list, ..) = &call.callee
                    && let Expr::Member(holder, ..) = &**list
                    && is_own(holder) =>
            {
                self.has_named_enums |= matches!(call.first_or(&[]), Some(Expr::New(new)) if new.ty.name.contains("StringEnumConverter"));
            }
            Expr::Assign(assign)
                if let Expr::Member(holder, name, _) = &assign.target
                    && is_own(holder)
                    && matches!(name.as_str(), "PropertyNamingPolicy" | "ContractResolver") =>
            {
                let mut words = String::new();
                assign.value.walk(&mut |part| {
                    words += &if let Expr::New(new) = part {
                        new.ty.name
                    } else {
                        part.last_name().unwrap_or_default()
                    }
                });
                self.naming = match words {
                    _ if words.contains("Snake") => |name| name.to_snake_case().into(),
                    _ if words.contains("Kebab") => |name| name.to_kebab_case().into(),
                    _ if words.contains("Camel") => camel_case,
                    _ => |name| name.into(),
                };
            }
            _ => {}
        }
    }
}

/// The name of the converter that an attribute gives.
fn converter(modifiers: &Modifiers) -> Option<Name> {
    let given = JSON.annotation(modifiers, &["JsonConverter"])?.first_or(&[]);
    Some(if let Some(Expr::Type(ty)) = given { ty.name } else { Name::default() })
}

fn model(machine: &mut Machine<'_>, ty: TypeId) -> Option<Model> {
    let (program, own, options) = (machine.program, machine.ty(ty).class?, machine.cached(Options::of));
    let declared = program.class(own);
    match (declared.modifiers.has("enum"), converter(&declared.modifiers)) {
        (true, None) if !options.has_named_enums => {
            return Some(Model::written_as(WrittenAs::Scalar(Scalar::Integer)));
        }
        (true, converter) if converter.is_none_or(|name| name.contains("StringEnumConverter")) => {
            let value = |it: &Field| {
                it.modifiers
                    .annotations
                    .iter()
                    .find(|it| it.name().contains("EnumMember"))
                    .and_then(|it| it.first_or(&["Value"])?.text())
                    .unwrap_or(it.name)
            };
            return Some(Model {
                values: declared.fields.iter().map(value).collect(),
                ..Model::written_as(WrittenAs::Scalar(Scalar::Text))
            });
        }
        (_, Some(_)) => return Some(Model::written_as(WrittenAs::Unknown)),
        _ => {}
    }
    if let Some(collection) = machine.library_base(ty, |base| matches!(base.role, Role::List | Role::Map)) {
        return Some(Model::written_as(WrittenAs::Type(collection)));
    }
    let is_interface =
        |name: &str| name.strip_prefix('I').is_some_and(|rest| rest.starts_with(char::is_uppercase));
    let is_open = declared.modifiers.has("abstract")
        || machine.library_base(ty, |base| !is_interface(&base.name)).is_some();
    let mut model = Model { is_open, validates: true, ..Model::default() };
    for (class, applied) in
        machine.ancestors(ty).into_iter().rev().filter(|&(it, _)| it == own || !program.class(it).is_type())
    {
        for field in &program.class(class).fields {
            let is_extra = field.modifiers.has_annotation("JsonExtensionData");
            model.is_open |= is_extra;
            // It refuses a request, and no reply.
            model.validates &= !field.modifiers.has_annotation("Required");
            if !is_extra
                && is_written(field, program.class(class).is_type(), &options)
                && !is_ignored(field, program.code(class.file), &options)
            {
                model.set(property(machine, class, applied, field, &options));
            }
        }
    }
    Some(model)
}

fn is_written(Field { modifiers, .. }: &Field, is_of_interface: bool, options: &Options) -> bool {
    let is_public =
        is_of_interface || (modifiers.has("public") && (modifiers.has("property") || options.is_newtonsoft));
    let is_asked_for = modifiers.has_annotation("JsonInclude")
        || (options.is_newtonsoft && modifiers.has_annotation("JsonProperty"));
    (is_public || is_asked_for) && !modifiers.has("static") && !modifiers.has("const")
}

/// Each serializer has a `JsonIgnore` of its own, and does not obey the other's.
fn is_ignored(field: &Field, file: &Code, options: &Options) -> bool {
    let (own, other) =
        if options.is_newtonsoft { ("Newtonsoft", "System") } else { ("System", "Newtonsoft") };
    let imports =
        |root: &str| file.imports.iter().any(|it| it.module.starts_with(root) && it.module.contains(".Json"));
    let is_obeyed = |it: &Annotation| match root_of(&it.callee) {
        Some(root) if root == own || root == other => root == own,
        _ => imports(own) || !imports(other),
    };
    let is_always = |it: &Annotation| {
        it.named("Condition").is_none_or(|when| when.last_name().is_some_and(|it| it == "Always"))
    };
    field.modifiers.annotations.iter().any(|it| it.name() == "JsonIgnore" && is_obeyed(it) && is_always(it))
}

/// The first part of a qualified name.
fn root_of(name: &Expr) -> Option<Name> {
    match name {
        Expr::Member(object, ..) => root_of(object),
        _ => name.last_name(),
    }
}

fn property(
    machine: &mut Machine<'_>,
    class: ClassRef,
    applied: TypeId,
    field: &Field,
    options: &Options,
) -> Property {
    let (modifiers, written) = (&field.modifiers, field.ty.clone().unwrap_or_default());
    let is_bytes = written.arguments.first().is_some_and(|it| it.name == "byte")
        && written.name == api_source::summary::Type::ARRAY;
    let ty = match converter(modifiers) {
        Some(_) => machine.unknown_type(),
        None if is_bytes => machine.built_in_type("", Role::Scalar(Scalar::Text), Vec::new()),
        None => machine.resolve(&written, machine.scope_inside(class, Some(applied))),
    };
    let given =
        |name| JSON.annotation(modifiers, &[name]).and_then(|it| it.first_or(&["PropertyName"])?.text());
    let (own, other) = (given("JsonPropertyName"), given("JsonProperty"));
    let implied = (options.naming)(&field.name);
    Property {
        sent_as: if options.is_newtonsoft { other } else { own }.unwrap_or(implied),
        // A consumer's library is not known, so either attribute counts.
        received_as: own.or(other).unwrap_or(implied),
        is_required: modifiers.has("required")
            || modifiers.has_annotation("JsonRequired")
            || modifiers.has_annotation("Required"),
        is_deprecated: modifiers.has_annotation("Obsolete"),
        ..Property::new(
            field.name,
            ty,
            machine.program.class(class).name,
            Some(Site { file: class.file, mark: field.mark }),
        )
    }
}
