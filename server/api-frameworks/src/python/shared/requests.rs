//! Which requests a view answers, and which part of one a library is handed.

use api_flow::{Handler, Machine, TypeId};
use api_model::surface::Part;
use api_source::{
    program::{ClassRef, Program},
    summary::{Expr, Key},
};

use super::written::{Written, attribute};

/// The part that an option such as `location="args"` names.
pub(crate) fn located(location: &str) -> Option<Part> {
    match location {
        "json" | "form" | "files" | "json_or_form" => Some(Part::Body),
        "args" | "query" | "querystring" => Some(Part::Query),
        "headers" => Some(Part::Header),
        "cookies" => Some(Part::Cookie),
        _ => None,
    }
}

/// The part of the request that an expression holds, and whether the code may add to it first.
pub(crate) fn part_in(written: Written<'_>) -> Option<(Part, bool)> {
    let (mut next, mut is_amended) = (written, false);
    for _ in 0..8 {
        is_amended |= is_changed(next);
        let held = next.followed();
        next = held.with(match held.expr {
            Expr::Member(owner, name, _) if is_request(owner) => {
                let part = match name.as_str() {
                    "data" | "json" | "get_json" | "form" | "POST" | "body" => Part::Body,
                    "query_params" | "GET" | "args" => Part::Query,
                    _ => return None,
                };
                return Some((part, is_amended));
            }
            Expr::Member(_, name, _) if *name == "payload" => return Some((Part::Body, is_amended)),
            Expr::Member(owner, name, _) if matches!(name.as_str(), "copy" | "dict" | "to_dict") => owner,
            Expr::Call(call) if matches!(call.name(), "dict" | "deepcopy" | "loads") => {
                call.first_or(&[]).unwrap_or(&call.callee)
            }
            Expr::Call(call) => &call.callee,
            Expr::Either(options) => options.first()?,
            Expr::Object(entries, _) => {
                is_amended = true;
                let spread = entries.iter().find(|it| it.key == Key::SpreadKeywords);
                &spread?.value
            }
            _ => return None,
        });
    }
    None
}

fn is_request(expression: &Expr) -> bool {
    expression.last_name().is_some_and(|name| name == "request")
}

/// Whether its function sets a key of something that is named as it is.
fn is_changed(written: Written<'_>) -> bool {
    let Some(name) = written.expr.last_name() else { return false };
    let mut is_changed = false;
    written.place.walk(|it| {
        let changed = match it.expr {
            Expr::Assign(assign) if let Expr::Index(parts, _) = &assign.target => &parts[0],
            Expr::Member(owner, method, _) if matches!(method.as_str(), "update" | "setdefault") => owner,
            _ => return,
        };
        is_changed |= changed.last_name() == Some(name);
    });
    is_changed
}

/// Drops the handlers of a Django view whose method its `http_method_names` leaves out.
pub(crate) fn keep_allowed<'a>(program: &'a Program<'a>, view: ClassRef, handlers: &mut Vec<Handler>) {
    let Some(allowed) = attribute(program, view, "http_method_names").and_then(Written::texts) else {
        return;
    };
    handlers.retain_mut(|handler| {
        handler.methods.retain(|method| allowed.iter().any(|name| name.eq_ignore_ascii_case(method)));
        !handler.methods.is_empty()
    });
}

/// Says that a handler checks a part of the request against a type.
pub(crate) fn receive(machine: &mut Machine<'_>, handler: &mut Handler, part: Part, ty: TypeId) {
    if part == Part::Body && handler.request.is_none() {
        (handler.request, handler.validates) = (Some(ty), true);
    } else {
        let model = machine.model(ty);
        handler
            .inputs
            .extend(model.properties.iter().filter(|it| it.is_received).map(|it| (part, it.clone())));
    }
}
