//! The prefixes that `addPathPrefix` puts before the routes of some controllers.

use api_flow::{Machine, Value, is_exact};
use api_model::{Name, url::HOLE};
use api_source::{
    program::{ClassRef, FunctionRef, Program},
    summary::{Call, Expr},
};

use crate::common::annotated::{self, inherited_modifiers};

pub(super) struct Prefix {
    paths: Value,
    /// The annotations and bases, and the packages, that its predicate names. With none, it is for every class.
    types: Vec<Name>,
    packages: Vec<Name>,
}

/// One whose text or predicate is not understood is left out. A call with more segments in front still finds its route.
pub(super) fn all(machine: &mut Machine<'_>) -> Vec<Prefix> {
    let (program, mut calls) = (machine.program, Vec::new());
    for (method, declared) in program.all_classes().flat_map(|class| program.methods_of(class)) {
        for body in declared.body.iter().filter(|_| declared.name.starts_with("configurePathMatch")) {
            body.walk(&mut |part| {
                calls.extend(
                    part.as_call().filter(|call| call.name() == "addPathPrefix").map(|call| (method, call)),
                );
            });
        }
    }
    // A chain is walked from its end.
    calls.sort_by_key(|&(method, call)| (method, call.mark));
    calls.into_iter().filter_map(|(method, call)| prefix(machine, method, call)).collect()
}

fn prefix<'a>(machine: &mut Machine<'a>, method: FunctionRef, call: &'a Call) -> Option<Prefix> {
    let (program, [path, predicate]) = (machine.program, &*call.arguments) else { return None };
    let paths = annotated::texts(machine, Some(&path.value), method, program.class_of(method));
    let mut prefix = Prefix { paths, types: Vec::new(), packages: Vec::new() };
    let test = match predicate.value {
        Expr::Function(index) => program.function(FunctionRef { index, ..method }).only_result()?,
        ref other => other,
    };
    let mut is_understood = !prefix.paths.is_empty() && prefix.paths.texts().all(|text| !text.contains(HOLE));
    test.walk(&mut |part| match part {
        Expr::Type(ty) => prefix.types.push(ty.simple_name().into()),
        Expr::Text(package, _) if is_exact(package) => prefix.packages.push(*package),
        // An operator may negate, or ask for either.
        Expr::Effects(_) => is_understood = false,
        Expr::Call(call) => {
            is_understood &= !["negate", "not", "or", "forBasePackageClass"].contains(&call.name())
        }
        _ => {}
    });
    let is_for_all =
        *test == Expr::Boolean(true) || test.as_call().is_some_and(|it| it.name() == "forAnyHandlerType");
    (is_understood && (is_for_all || !prefix.types.is_empty() || !prefix.packages.is_empty()))
        .then_some(prefix)
}

/// The first that is for a controller.
pub(super) fn of(machine: &mut Machine<'_>, prefixes: &[Prefix], class: ClassRef) -> Value {
    if prefixes.is_empty() {
        return Value::default();
    }
    let (program, ty): (&Program<'_>, _) = (machine.program, machine.type_of_class(class));
    let annotations = inherited_modifiers(machine, class).into_iter().flat_map(|it| &it.annotations);
    let mut names = Vec::from_iter(annotations.map(|annotation| Name::from(annotation.name())));
    names.extend(names.contains(&"RestController".into()).then(|| Name::from("Controller")));
    names.extend(machine.lineage(ty).iter().map(|&ancestor| machine.ty(ancestor).name));
    let package = program.code(class.file).package;
    let fits = |prefix: &&Prefix| {
        (prefix.types.is_empty() || prefix.types.iter().any(|name| names.contains(name)))
            && (prefix.packages.is_empty() || prefix.packages.iter().any(|it| package.contains(it.as_str())))
    };
    prefixes.iter().find(fits).map(|prefix| prefix.paths.clone()).unwrap_or_default()
}
