//! What a generic view of Django REST framework inherits: its actions, and the hooks that they run.

use api_flow::{Arguments, Atom, Closure, Handler, Kind, Machine, Model, ObjectId, Property, TypeId, Value};
use api_model::{Name, mentions::Why, surface::Part};
use api_source::{
    program::{ClassRef, Site},
    summary::Expr,
};

use super::{
    rest_filters, rest_pagination,
    shared::{
        types::{partial, union},
        written::Place,
    },
};

/// For each inherited method, those that it calls.
const CALLS: &[(&str, &[&str])] = &[
    ("list", &["get_queryset", "filter_queryset", "paginate_queryset", "get_serializer"]),
    ("retrieve", &["get_object", "get_serializer"]),
    ("create", &["get_serializer", "perform_create"]),
    ("update", &["get_object", "get_serializer", "perform_update"]),
    ("partial_update", &["update"]),
    ("destroy", &["get_object", "perform_destroy"]),
    ("get_object", &["get_queryset"]),
    ("get_serializer", &["get_serializer_class", "get_serializer_context"]),
];
/// What these take depends on the view that runs them. Any other hook is evaluated once for all views.
const BY_VIEW: &[&str] = &["update", "filter_queryset", "paginate_queryset"];
const STATUSES: &[(&str, u16)] = &[("create", 201), ("destroy", 204)];

/// What an inherited method does with the request.
#[derive(Default)]
struct Effects {
    runs: Vec<Closure>,
    query: Vec<Property>,
    body: Option<TypeId>,
}

impl Effects {
    fn add(&mut self, machine: &mut Machine<'_>, view: ObjectId, class: ClassRef, method: &str) {
        let (ty, site) = (machine.type_of_class(class), machine.object(view).site);
        match method {
            "paginate_queryset" => self.query.extend(rest_pagination::parameters(machine, class, site)),
            "filter_queryset" => {
                self.query.extend(rest_filters::parameters(machine, class, site));
                for backend in rest_filters::backends(machine, class).into_iter().filter_map(|it| it.own()) {
                    let backend = machine.type_of_class(backend);
                    let methods = machine.methods_named(backend, method.into(), None);
                    self.runs.extend(methods.into_iter().map(|it| machine.method_closure(it, None)));
                }
            }
            "create" | "update" => {
                let is_partial = machine
                    .key_of(&Atom::Object(view).into(), "action")
                    .texts()
                    .any(|it| it == "partial_update" || it == "patch");
                let classes = serializers(machine, view, site);
                let checked = |atom| match atom {
                    Atom::Class(class) => {
                        let ty = machine.type_of_class(class);
                        if is_partial { partial(machine, ty) } else { ty }
                    }
                    _ => machine.unknown_type(),
                };
                let all = Vec::from_iter(classes.atoms().map(checked));
                self.body = (!all.is_empty()).then(|| union(machine, all));
            }
            _ => {}
        }
        for &called in CALLS.iter().filter(|(caller, _)| *caller == method).flat_map(|(_, called)| *called) {
            match machine.methods_named(ty, called.into(), None).first() {
                Some(&own) => {
                    let this = BY_VIEW.contains(&called).then_some(Atom::Object(view));
                    self.runs.push(machine.method_closure(own, this));
                }
                None => self.add(machine, view, class, called),
            }
        }
    }
}

fn serializers(machine: &mut Machine<'_>, view: ObjectId, site: Site) -> Value {
    machine.call_method(&Atom::Object(view).into(), "get_serializer_class".into(), &Arguments::new(site, []))
}

/// Adds what the view does for an action without its code showing it.
pub(super) fn describe(machine: &mut Machine<'_>, handler: &mut Handler, view: ObjectId, class: ClassRef) {
    let (ty, program) = (machine.type_of_class(class), machine.program);
    let initial = machine.methods_named(ty, "initial".into(), None);
    handler.also_runs.extend(initial.into_iter().map(|it| machine.method_closure(it, None)));
    let Some(closure) = handler.closure else {
        let mut effects = Effects::default();
        effects.add(machine, view, class, &handler.name);
        handler.also_runs.extend(effects.runs);
        handler.inputs.extend(effects.query.into_iter().map(|property| (Part::Query, property)));
        (handler.request, handler.validates) = (effects.body, true);
        handler.status = Some(status_of(handler.name).unwrap_or(200));
        return;
    };
    Place { program, function: closure.function }.walk(|it| {
        let Some(Expr::Member(receiver, name, _)) = it.expr.as_call().map(|call| &call.callee) else {
            return;
        };
        let receiver = receiver.as_call().map_or(receiver.last_name(), |call| call.callee.last_name());
        if receiver.is_some_and(|it| it == "super" || it == "self") {
            handler.status = handler.status.or(status_of(*name));
        }
    });
}

fn status_of(action: Name) -> Option<u16> {
    STATUSES.iter().find(|(name, _)| action == *name).map(|&(_, status)| status)
}

/// A method of the library's view, which the application's code or the router calls.
pub(super) fn inherited_method(
    machine: &mut Machine<'_>,
    view: ObjectId,
    class: ClassRef,
    arguments: &Arguments,
) -> Option<Value> {
    let (this, site, name) = (Value::from(Atom::Object(view)), arguments.site, arguments.name);
    if name != "get_serializer" {
        let mut effects = Effects::default();
        effects.add(machine, view, class, &name);
        effects.runs.into_iter().for_each(|closure| _ = machine.invoke(closure, Vec::new(), site));
        effects.body.into_iter().for_each(|body| machine.note_received(Part::Body, body));
        if !effects.query.is_empty() {
            let model = Model { properties: effects.query, ..Model::default() };
            let query = machine.made_type(&name, machine.object(view).site, "", |_| model);
            machine.note_received(Part::Query, query);
        }
    }
    Some(match name.as_str() {
        "get_serializer_class" => machine.member(&this, "serializer_class".into(), site),
        "get_serializer" => {
            let classes = serializers(machine, view, site);
            machine.call(&classes, arguments)
        }
        "retrieve" | "create" | "update" | "partial_update" | "list" => {
            let classes = serializers(machine, view, site);
            let typed = |atom| match atom {
                Atom::Class(class) => Atom::Typed(machine.type_of_class(class)),
                _ => Atom::Unknown(Why::Library),
            };
            let data: Value = classes.atoms().map(typed).collect();
            if name != "list" {
                return Some(data);
            }
            let list = machine.collection(Kind::List, site, &data);
            rest_pagination::paginated(machine, class, list, site)
        }
        "get_paginated_response" => rest_pagination::paginated(machine, class, arguments.at(0), site),
        "destroy" => Value::default(),
        _ => return None,
    })
}
