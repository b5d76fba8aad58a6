//! What Spring, CDI and MicroProfile inject: settings, and the clients that factory methods make.

use api_flow::{
    AbstractCall, Atom, Closure, FieldRead, Framework, Machine, Package, Registry, TypeId, Value,
};
use api_model::{Name, Scalar};
use api_source::{
    languages::Dialect,
    program::{FunctionRef, Site},
    summary::{Expr, Modifiers},
};

const CONTAINER: Package = Package(
    Dialect::Java,
    &[
        "org.springframework",
        "org.eclipse.microprofile",
        "io.smallrye",
        "io.quarkus",
        "io.micronaut",
        "jakarta.enterprise",
        "javax.enterprise",
    ],
);

pub(crate) struct Injection;

impl Framework for Injection {
    fn register(&self, registry: &mut Registry) {
        let hooks = registry.hooks(CONTAINER);
        hooks
            .parameter
            .push(|machine, function, parameter| injected_setting(machine, &parameter.modifiers, function));
        hooks.field.push(field);
        hooks.generate.push(settings_method);
        hooks.instance.push(beans);
    }
}

/// The value of `@Value("${key}")` or `@ConfigProperty(name = "key")`.
fn injected_setting<'a>(
    machine: &mut Machine<'a>,
    modifiers: &'a Modifiers,
    beside: FunctionRef,
) -> Option<Value> {
    let annotation = CONTAINER.annotation(modifiers, &["Value", "ConfigProperty"])?;
    let written =
        [annotation.first_or(&["value"]), annotation.named("name"), annotation.named("defaultValue")];
    let [text, key, default] =
        written.map(|written| written.map(|it| machine.constant(it, beside, None)).unwrap_or_default());
    Some(
        text.texts()
            .map(|text| machine.with_settings(&text))
            .chain(key.texts().map(|key| machine.setting(&key, &default)))
            .collect(),
    )
}

/// The configuration key behind a member of a settings class.
fn settings_key(machine: &Machine<'_>, ty: TypeId, name: Name) -> Option<String> {
    let annotation = CONTAINER.annotation(
        &machine.program.class(machine.ty(ty).class?).modifiers,
        &["ConfigurationProperties", "ConfigMapping"],
    )?;
    Some(format!(
        "{}.{name}",
        annotation.first_or(&["prefix", "value"]).and_then(Expr::text).unwrap_or_default()
    ))
}

fn field<'a>(machine: &mut Machine<'a>, read: &FieldRead<'a>) -> Option<Value> {
    let beside = FunctionRef { file: read.owner.file, index: read.field.initial.unwrap_or(0) };
    let injected =
        injected_setting(machine, &read.field.modifiers, beside).map(|value| value.with(&read.value));
    injected.or_else(|| {
        let key = settings_key(machine, read.ty, read.field.name)?;
        crate::common::settings::configured(machine, &key, read)
    })
}

fn settings_method(machine: &mut Machine<'_>, call: &AbstractCall<'_>) -> Option<Value> {
    let key = settings_key(machine, call.receiver, machine.program.function(call.method).name)?;
    (machine.scalar_of(call.returned?) == Some(Scalar::Text))
        .then(|| machine.setting(&key, &Value::default()))
}

/// What the factory methods of this type make: the one called `name`, or else all of them.
fn beans(machine: &mut Machine<'_>, ty: TypeId, name: Name, site: Site) -> Option<Value> {
    struct Factories(Vec<FunctionRef>);
    let program = machine.program;
    let all = machine.cached(|_| {
        let methods = program.all_classes().flat_map(|class| program.methods_of(class));
        Factories(
            methods
                .filter(|(_, it)| CONTAINER.annotation(&it.modifiers, &["Bean", "Produces"]).is_some())
                .map(|(method, _)| method)
                .collect(),
        )
    });
    let makes_it = |method: &&FunctionRef| {
        **method != machine.running()
            && program.function(**method).returns.as_ref().is_some_and(|it| it.name == machine.ty(ty).name)
    };
    let mut factories = Vec::from_iter(all.0.iter().filter(makes_it).copied());
    if factories.iter().any(|&factory| program.function(factory).name == name) {
        factories.retain(|&factory| program.function(factory).name == name);
    }
    let made: Value = factories
        .into_iter()
        .map(|function| machine.invoke(Closure { function, scope: None, this: None }, Vec::new(), site))
        .collect();
    Some(made.only(|atom| matches!(atom, Atom::Client(_)))).filter(|clients| !clients.is_empty())
}
