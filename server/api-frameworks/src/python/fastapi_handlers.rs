//! What a FastAPI route and its handler's signature say of the request and the reply.

use api_flow::{Arguments, Atom, Handler, Machine, Role};
use api_source::{program::FunctionRef, summary::Expr};

use super::shared::{
    dumping::Dump,
    signature::Signature,
    written::{Called, Place, Written},
};

pub(super) fn describe(
    machine: &mut Machine<'_>,
    handler: &mut Handler,
    function: FunctionRef,
    options: &Arguments,
) {
    let route = Place { program: machine.program, function }.call_at(options.site);
    describe_response(machine, handler, function, options, route);
    // Starlette's own routes hand over the request, and nothing else.
    if options.name == "add_route" || options.name == "route" {
        return;
    }
    let router = route.and_then(Called::receiver).and_then(Written::call);
    let listed = [router, route].into_iter().filter_map(|call| call?.named("dependencies"));
    let mut signature = Signature::new(handler);
    for depends in listed.flat_map(Written::items).filter_map(Written::call) {
        signature.add_dependency(machine, depends, None);
    }
    signature.add_function(machine, function, 0);
    signature.finish();
}

fn describe_response(
    machine: &mut Machine<'_>,
    handler: &mut Handler,
    function: FunctionRef,
    options: &Arguments,
    route: Option<Called<'_>>,
) {
    if answers_itself(Place { program: machine.program, function }) {
        return;
    }
    let as_type = |atom| if let Atom::Type(ty) = atom { Some(ty) } else { None };
    let returns = machine.program.function(function).returns.as_ref();
    let declared = match options.named("response_model") {
        Some(model) => model.atoms().find_map(as_type).filter(|&ty| machine.ty(ty).role != Role::Empty),
        None => returns.map(|written| machine.resolve(written, machine.scope_of(function))),
    };
    handler.is_filtered = declared.is_some_and(|ty| machine.ty(machine.innermost(ty)).class.is_some());
    handler.declared = match route.filter(|_| handler.is_filtered) {
        Some(route) => declared.map(|ty| Dump::of(route, "response_model_", true).applied(machine, ty)),
        None => declared,
    };
}

/// Whether all that it returns is a response of its own making, which no model filters.
fn answers_itself(handler: Place<'_>) -> bool {
    let mut results = Vec::new();
    handler.walk(|it| {
        if let Expr::Return(result) = it.expr {
            results.push(it.with(result).call().and_then(|call| call.callee().library()));
        }
    });
    !results.is_empty() && results.iter().all(|class| class.is_some_and(|it| it.ends_with("JSONResponse")))
}
