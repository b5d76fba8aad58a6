//! The properties of a Java class, by the rules of Jackson, Gson and Lombok.

use api_flow::{Framework, Machine, Model, Package, Property, Registry, Resolved, Role, TypeId, WrittenAs};
use api_model::{Name, Scalar};
use api_source::{
    languages::Dialect,
    program::{ClassRef, FunctionRef, Site},
    summary::{Annotation, Class, Expr, Field, FunctionKind, Modifiers},
};
use indexmap::IndexMap;

use crate::common::annotated::REQUIRED;

/// The serializers, with what else annotates their classes.
const JSON: Package = Package(
    Dialect::Java,
    &[
        "com.fasterxml.jackson",
        "tools.jackson",
        "com.google.gson",
        "com.squareup.moshi",
        "jakarta",
        "javax",
        "lombok",
        "io.swagger",
        "org.eclipse.microprofile",
        "org.hibernate",
    ],
);
pub const NAMING: &[&str] = &["JsonProperty", "JsonGetter", "JsonbProperty"];
/// Gson's and Moshi's. Jackson does not write by them, but a consumer that has one reads by it.
const OTHER_NAMING: &[&str] = &["SerializedName", "Json"];
const IGNORING: &[&str] = &["JsonIgnore", "JsonBackReference", "JsonbTransient"];

pub(crate) struct Jackson;

impl Framework for Jackson {
    fn register(&self, registry: &mut Registry) {
        registry
            .hooks(JSON)
            .model
            .push(|machine, ty| machine.ty(ty).class.map(|_| jackson_model(machine, ty)));
    }
}

/// Jackson lowers every leading capital: `getURLPath` is `urlpath`.
fn implied_name(stem: &str) -> Name {
    let mut letters = stem.chars();
    let first = letters.next().into_iter().flat_map(char::to_lowercase);
    let capitals = letters.as_str().find(|c: char| !c.is_uppercase()).unwrap_or(letters.as_str().len());
    let (upper, rest) = letters.as_str().split_at(capitals);
    format!("{}{}{rest}", first.collect::<String>(), upper.to_lowercase()).into()
}

/// Jackson's word breaks: a run of capitals is one word, and takes the lower-case letters after it.
fn renamed(name: &str, strategy: &str) -> Name {
    let strategy = strategy.to_lowercase().replace('_', "");
    let separated = |separator: char| {
        let (mut result, mut follows_capital) = (String::new(), false);
        for letter in name.trim_start_matches('_').chars() {
            if letter.is_uppercase() && !follows_capital && !result.is_empty() && !result.ends_with(separator)
            {
                result.push(separator);
            }
            follows_capital = letter.is_uppercase();
            result.extend(letter.to_lowercase());
        }
        result
    };
    let first_end = name.chars().next().map_or(0, char::len_utf8);
    match strategy {
        s if s.contains("uppersnake") => separated('_').to_uppercase(),
        s if s.contains("snake") || s.contains("underscores") => separated('_'),
        s if s.contains("kebab") || s.contains("dashes") => separated('-'),
        s if s.contains("dot") => separated('.'),
        s if s.contains("uppercamel") => name[..first_end].to_uppercase() + &name[first_end..],
        s if s.contains("lowercase") => name.to_lowercase(),
        _ => name.to_owned(),
    }
    .into()
}

/// A field with its accessors.
struct Candidate<'a> {
    property: Property,
    modifiers: Vec<(&'a Modifiers, ClassRef)>,
}

impl<'a> Candidate<'a> {
    fn annotation(&self, names: &[&str]) -> Option<(&'a Annotation, ClassRef)> {
        self.modifiers
            .iter()
            .rev()
            .find_map(|&(modifiers, class)| Some((JSON.annotation(modifiers, names)?, class)))
    }
}

fn jackson_model(machine: &mut Machine<'_>, ty: TypeId) -> Model {
    let (program, ancestors) = (machine.program, machine.ancestors(ty));
    let classes = || ancestors.iter().map(|&(class, _)| program.class(class));
    let environment = program.environment;
    let mapper = environment.first(&[
        "spring.mvc.converters.preferred-json-mapper",
        "spring.http.converters.preferred-json-mapper",
    ]);
    let is_gson = mapper.is_some_and(|mapper| mapper == "gson");
    let on_class = |name: &str| {
        classes().find_map(|class| JSON.annotation(&class.modifiers, &[name])).filter(|_| !is_gson)
    };
    if classes().take(1).any(|class| class.modifiers.has("enum")) && on_class("JsonFormat").is_none() {
        let is_custom = ancestors.iter().any(|&(class, _)| has_json_value(machine, class));
        return Model::written_as(if is_custom {
            WrittenAs::Unknown
        } else {
            WrittenAs::Scalar(Scalar::Text)
        });
    }
    if on_class("JsonSerialize").is_some_and(|call| call.named("using").is_some())
        || ancestors.iter().any(|&(class, _)| has_json_value(machine, class))
    {
        return Model::written_as(WrittenAs::Unknown);
    }
    if let Some(collection) = machine.library_base(ty, |base| matches!(base.role, Role::List | Role::Map)) {
        return Model::written_as(WrittenAs::Type(collection));
    }
    let sees_fields = is_gson
        || on_class("JsonAutoDetect")
            .and_then(|call| call.named("fieldVisibility")?.last_name())
            .is_some_and(|v| v == "ANY");
    let strategy = match on_class("JsonNaming").and_then(|call| call.first_or(&["value"])) {
        Some(Expr::Type(strategy)) => strategy.simple_name().to_owned(),
        _ => environment
            .first(&[
                "spring.jackson.property-naming-strategy",
                "quarkus.jackson.property-naming-strategy",
                "spring.gson.field-naming-policy",
            ])
            .unwrap_or_default(),
    };
    let ignored: Vec<Name> = classes()
        .filter_map(|class| {
            JSON.annotation(&class.modifiers, &["JsonIgnoreProperties"])
                .filter(|call| !is_gson && call.named("allowGetters").is_none())
        })
        .flat_map(|call| call.first_or(&["value"]).map(Expr::each).unwrap_or_default())
        .filter_map(Expr::text)
        .collect();

    let mut candidates = IndexMap::new();
    for &(class, applied) in ancestors.iter().rev() {
        add_fields(machine, class, applied, is_gson, sees_fields, &mut candidates);
        if !is_gson {
            add_accessors(machine, class, applied, &mut candidates);
        }
    }
    let is_foreign = |base: &Resolved| !matches!(base.role, Role::Plain | Role::Any);
    let is_polymorphic =
        on_class("JsonTypeInfo").is_some() || classes().take(1).any(|class| class.modifiers.has("abstract"));
    let mut model = Model {
        is_open: is_polymorphic || machine.library_base(ty, is_foreign).is_some(),
        ..Model::default()
    };
    for (implied, candidate) in candidates {
        add_property(machine, &mut model, renamed(&implied, &strategy), &candidate, is_gson);
    }
    for property in model.properties.iter_mut().filter(|property| ignored.contains(&property.sent_as)) {
        (property.is_sent, property.is_received) = (false, false);
    }
    model
}

fn add_fields<'a>(
    machine: &mut Machine<'a>,
    class: ClassRef,
    applied: TypeId,
    is_gson: bool,
    sees_fields: bool,
    candidates: &mut IndexMap<Name, Candidate<'a>>,
) {
    let declared = machine.program.class(class);
    for field in declared
        .fields
        .iter()
        .filter(|field| !field.modifiers.has("static") && !declared.modifiers.has("interface"))
    {
        let Some(written) = &field.ty else { continue };
        let ty = machine.resolve(written, machine.scope_inside(class, Some(applied)));
        let mut property =
            Property::new(field.name, ty, declared.name, Some(Site { file: class.file, mark: field.mark }));
        let has_getter = !is_gson && has_lombok_getter(declared, field);
        let is_visible = sees_fields || field.modifiers.has("public") || declared.modifiers.has("record");
        let is_named = JSON.annotation(&field.modifiers, &["JsonProperty"]).is_some();
        property.is_sent = has_getter || ((is_visible || is_named) && !field.modifiers.has("transient"));
        let flag = field
            .name
            .strip_prefix("is")
            .filter(|rest| written.name == "boolean" && rest.starts_with(char::is_uppercase));
        let implied = if has_getter && !declared.modifiers.has("record") {
            implied_name(flag.unwrap_or(&field.name))
        } else {
            field.name
        };
        // Jackson does not link such a field to its getter, so a name given to the field is a second property.
        // Lombok copies the name to a setter, which does link them.
        let has_setter = JSON
            .annotation(&field.modifiers, &["Setter"])
            .or(JSON.annotation(&declared.modifiers, &["Setter", "Data"]))
            .is_some();
        if has_getter && is_named && implied != field.name && !has_setter {
            let getter = Property { is_received: false, code_name: implied, ..property.clone() };
            candidates.insert(implied, Candidate { property: getter, modifiers: Vec::new() });
        }
        let key = if is_named { field.name } else { implied };
        candidates.insert(key, Candidate { property, modifiers: vec![(&field.modifiers, class)] });
    }
}

fn add_accessors<'a>(
    machine: &mut Machine<'a>,
    class: ClassRef,
    applied: TypeId,
    candidates: &mut IndexMap<Name, Candidate<'a>>,
) {
    let declared = machine.program.class(class);
    for (_, method) in machine.program.methods_of(class) {
        let Some(returns) = method
            .returns
            .as_ref()
            .filter(|_| method.kind == FunctionKind::Method && !method.modifiers.has("static"))
        else {
            continue;
        };
        if let Some(set) =
            method.name.strip_prefix("set").and_then(|rest| candidates.get_mut(&implied_name(rest)))
        {
            set.modifiers.insert(0, (&method.modifiers, class));
        }
        let is_flag = matches!(returns.name.as_str(), "boolean" | "Boolean");
        let stem = method
            .name
            .strip_prefix("get")
            .or(method.name.strip_prefix("is").filter(|_| is_flag))
            .filter(|stem| !stem.is_empty());
        let is_public = method.modifiers.has("public") || declared.modifiers.has("interface");
        let is_component = declared.modifiers.has("record") && candidates.contains_key(&method.name);
        let is_annotated = JSON.annotation(&method.modifiers, NAMING).is_some();
        if !method.parameters.is_empty()
            || returns.name == "void"
            || !(is_annotated || is_component || (is_public && stem.is_some()))
        {
            continue;
        }
        let implied = stem.filter(|_| !is_component).map_or(method.name, implied_name);
        let ty = machine.resolve(returns, machine.scope_inside(class, Some(applied)));
        // A getter of another name exposes a hidden field, and a consumer's setter fills it.
        let hidden =
            method.returned_field().filter(|field| *field != implied && !candidates.contains_key(&implied));
        let hidden = hidden.filter(|field| {
            candidates
                .get(field)
                .is_some_and(|held| !held.property.is_sent && held.annotation(NAMING).is_none())
        });
        let backing = hidden.and_then(|field| candidates.shift_remove(&field)).map(|held| held.property);
        let candidate = candidates.entry(implied).or_insert_with(|| {
            let own = Property {
                is_received: declared.modifiers.has("interface"),
                ..Property::new(
                    implied,
                    ty,
                    declared.name,
                    Some(Site { file: class.file, mark: method.mark }),
                )
            };
            Candidate { property: backing.unwrap_or(own), modifiers: Vec::new() }
        });
        (candidate.property.is_sent, candidate.property.ty) = (true, ty);
        candidate.modifiers.push((&method.modifiers, class));
    }
}

fn given_name<'a>(
    machine: &mut Machine<'a>,
    (annotation, class): (&'a Annotation, ClassRef),
) -> Option<Name> {
    let given = machine.constant(
        annotation.first_or(&["value", "name"])?,
        FunctionRef { file: class.file, index: 0 },
        Some(class),
    );
    given.texts().find(|given| !given.is_empty())
}

fn add_property<'a>(
    machine: &mut Machine<'a>,
    model: &mut Model,
    name: Name,
    candidate: &Candidate<'a>,
    is_gson: bool,
) {
    let mut property = Property { sent_as: name, received_as: name, ..candidate.property.clone() };
    let other_name = candidate.annotation(OTHER_NAMING).and_then(|found| given_name(machine, found));
    property.received_as = other_name.unwrap_or(name);
    if is_gson {
        property.sent_as = property.received_as;
    } else if let Some((annotation, class)) = candidate.annotation(NAMING) {
        if let Some(given) = given_name(machine, (annotation, class)) {
            (property.sent_as, property.received_as) = (given, given);
        }
        let access = annotation.named("access").and_then(Expr::last_name).unwrap_or_default();
        property.is_sent = access != "WRITE_ONLY";
        property.is_received &= access != "READ_ONLY";
        property.is_required = annotation.named("required") == Some(&Expr::Boolean(true));
    }
    if candidate
        .annotation(IGNORING)
        .is_some_and(|(call, _)| !is_gson && call.first_or(&["value"]) != Some(&Expr::Boolean(false)))
    {
        (property.is_sent, property.is_received) = (false, false);
    }
    property.is_required |= candidate.annotation(REQUIRED).is_some();
    property.is_deprecated = candidate.annotation(&["Deprecated"]).is_some()
        || candidate
            .annotation(&["Schema"])
            .is_some_and(|(call, _)| call.named("deprecated") == Some(&Expr::Boolean(true)));
    if candidate
        .annotation(&["JsonSerialize", "JsonFormat", "JsonIdentityReference", "JsonRawValue"])
        .is_some()
        && machine.ty(machine.innermost(property.ty)).class.is_none()
    {
        property.ty = machine.unknown_type();
    }
    if candidate.annotation(&["JsonAnyGetter"]).is_some() {
        (model.is_open, property.is_sent) = (true, false);
    }
    if let Some((unwrapped, _)) = candidate.annotation(&["JsonUnwrapped"]) {
        let [prefix, suffix] =
            ["prefix", "suffix"].map(|key| unwrapped.named(key).and_then(Expr::text).unwrap_or_default());
        let inner = machine.model(property.ty);
        model.is_open |= inner.is_open || inner.written_as.is_some();
        let lifted = |held: &Property| Property {
            sent_as: format!("{prefix}{}{suffix}", held.sent_as).into(),
            ..held.clone()
        };
        model.properties.extend(inner.properties.iter().map(lifted));
        return;
    }
    model.properties.push(property);
}

fn has_json_value(machine: &Machine<'_>, class: ClassRef) -> bool {
    let fields = machine.program.class(class).fields.iter().map(|field| &field.modifiers);
    fields
        .chain(machine.program.methods_of(class).map(|(_, method)| &method.modifiers))
        .any(|held| JSON.annotation(held, &["JsonValue"]).is_some())
}

fn has_lombok_getter(class: &Class, field: &Field) -> bool {
    let is_public = |getter: &Annotation| {
        getter.first_or(&["value"]).and_then(Expr::last_name).is_none_or(|level| level == "PUBLIC")
    };
    let is_fluent = JSON
        .annotation(&class.modifiers, &["Accessors"])
        .is_some_and(|call| call.named("fluent") == Some(&Expr::Boolean(true)));
    let getter = JSON
        .annotation(&field.modifiers, &["Getter"])
        .or_else(|| JSON.annotation(&class.modifiers, &["Getter", "Data", "Value"]));
    !is_fluent && getter.is_some_and(is_public)
}
