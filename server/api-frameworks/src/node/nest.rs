//! NestJS's controllers.

use api_flow::{Answers, Framework, Handler, Machine, Package, Property, Registry, Value};
use api_model::surface::Part;
use api_source::{
    languages::Dialect,
    program::{ClassRef, FunctionRef},
    summary::{Call, Expr, Item, Parameter},
};

use crate::common::{
    annotated::{self, Mapped, Vocabulary},
    node, servers,
};

const NEST: Package = Package(Dialect::Script, &["@nestjs/common", "@nestjs/core"]);

const WORDS: Vocabulary = Vocabulary {
    package: NEST,
    verbs: &[("Get", "GET"), ("Post", "POST"), ("Put", "PUT"), ("Patch", "PATCH"), ("Delete", "DELETE")],
    paths: &["All"],
    bodies: &[],
    query_parameters: &[],
    query_maps: &[],
};

pub(crate) struct Nest;

impl Framework for Nest {
    fn register(&self, registry: &mut Registry) {
        registry.servers.push(NEST);
        registry.signs.push("@nestjs/");
        let hooks = registry.hooks(NEST);
        hooks.handlers.push(handlers);
        hooks
            .parameter
            .push(|machine, _, parameter| takes_response(parameter).then(|| node::response(machine)));
    }
}

fn takes_response(parameter: &Parameter) -> bool {
    NEST.annotation(&parameter.modifiers, &["Res", "Response"]).is_some()
}

fn handlers(machine: &mut Machine<'_>) -> Vec<Handler> {
    let (program, mut handlers) = (machine.program, Vec::new());
    let marked =
        |class: ClassRef| Some((class, NEST.annotation(&program.class(class).modifiers, &["Controller"])?));
    let controllers = Vec::from_iter(
        program.all_classes().filter(|class| program.is_on_server(class.file)).filter_map(marked),
    );
    let set_up = if controllers.is_empty() { Vec::new() } else { set_up(machine) };
    let setting = |name: &str| set_up.iter().find(|(_, call)| call.name() == name).copied();
    for (class, controller) in controllers {
        let beside = FunctionRef { file: class.file, index: 0 };
        let own = texts(machine, Some((beside, controller)), "path");
        let mut version = option(machine, Some((beside, controller)), "version");
        if version.is_empty() {
            version = option(machine, setting("enableVersioning"), "defaultVersion");
        }

        let global = texts(machine, setting("setGlobalPrefix"), "");
        for mut mapped in WORDS.handlers(machine, class) {
            let stated = NEST.annotation(&program.function(mapped.method).modifiers, &["Version"]);
            let numbers = if stated.is_some() {
                texts(machine, stated.map(|it| (beside, &it.call)), "")
            } else {
                version.clone()
            };
            let is_number = |text: &api_model::Name| text.starts_with(|c: char| c.is_ascii_digit());
            let version =
                numbers.texts().filter(is_number).map(|number| Value::text(&format!("v{number}"))).collect();
            [&own, &version, &global].into_iter().for_each(|prefix| mapped.add_prefix(machine, prefix));
            bind(machine, &mut mapped);
            let paths = mapped.handler.paths.iter().flat_map(|path| servers::spellings(path)).collect();
            handlers.push(Handler { paths, ..mapped.handler });
        }
    }
    handlers
}

/// The calls that put something before every route.
fn set_up<'a>(machine: &Machine<'a>) -> Vec<(FunctionRef, &'a Call)> {
    let mut found = Vec::new();
    for (file, held) in
        (0..).zip(&machine.program.files).filter(|&(file, _)| machine.program.is_on_server(file))
    {
        for body in held.code.functions.iter().filter_map(|function| function.body.as_ref()) {
            body.walk(&mut |part| {
                let call = part
                    .as_call()
                    .filter(|call| matches!(call.name(), "setGlobalPrefix" | "enableVersioning"));
                found.extend(call.map(|call| (FunctionRef { file, index: 0 }, call)));
            });
        }
    }
    found
}

/// A call's first argument, or this key of it.
fn texts<'a>(machine: &mut Machine<'a>, call: Option<(FunctionRef, &'a Call)>, key: &str) -> Value {
    match call.and_then(|(beside, call)| Some((beside, call.first_or(&[])?))) {
        Some((_, Expr::Object(..))) | None => option(machine, call, key),
        Some((beside, written)) => annotated::texts(machine, Some(written), beside, None),
    }
}

fn option<'a>(machine: &mut Machine<'a>, call: Option<(FunctionRef, &'a Call)>, key: &str) -> Value {
    let Some((beside, Some(Expr::Object(options, _)))) =
        call.map(|(beside, call)| (beside, call.first_or(&[])))
    else {
        return Value::default();
    };
    annotated::texts(machine, Item::named(options, key), beside, None)
}

fn bind(machine: &mut Machine<'_>, Mapped { handler, method, scope }: &mut Mapped) {
    // A declared type is only a promise: what is returned is sent as it is.
    handler.answers = Answers::EitherWay;
    handler.status = handler.status.or(handler.methods.contains(&"POST".into()).then_some(201));
    for parameter in &machine.program.function(*method).parameters {
        let parts = [("Body", Part::Body), ("Query", Part::Query), ("Headers", Part::Header)];
        let marked = parts
            .into_iter()
            .find_map(|(name, part)| Some((NEST.annotation(&parameter.modifiers, &[name])?, part)));
        let Some((mark, part)) = marked else { continue };
        let ty = machine.resolve(&parameter.ty.clone().unwrap_or_default(), *scope);
        match (mark.first_or(&[]), part) {
            (Some(&Expr::Text(key, mark)), _) => {
                let site = api_source::program::Site { file: method.file, mark };
                handler
                    .inputs
                    .push((part, Property::new(key, machine.unknown_type(), handler.name, Some(site))));
            }
            (_, Part::Body) => (handler.request, handler.validates) = (Some(ty), true),
            _ => handler.inputs.extend(machine.model(ty).properties.iter().map(|it| (part, it.clone()))),
        }
    }
}
