//! Django REST framework's routers and view sets.

use api_flow::{
    Arguments, Atom, Framework, Handler, Machine, Native, ObjectId, Package, Registry, Resolved, Route,
    TypeId, Value,
};
use api_model::{Name, surface::Part, url::http_method};
use api_source::{
    languages::Dialect,
    program::{ClassRef, Site},
    summary::Expr,
};

use super::{rest_pagination, rest_views, shared::requests::keep_allowed};
use crate::common::{flags, functions, methods};

const DRF: Package =
    Package(Dialect::Python, &["rest_framework", "rest_framework_nested", "rest_framework_extensions"]);

const ROUTERS: &[&str] = &["DefaultRouter", "SimpleRouter"];
const VIEWS: &[&str] = &["*ViewSet", "*APIView", "*ModelMixin"];
static ROUTER: Native = Native {
    member: |_, id, name, _| (name == "urls").then(|| Atom::Object(id).into()),
    method: register_view_set,
    is_router: true,
    ..Native::named("drf router")
};
/// Each action, with its method, whether it is about one object, and the mixin that brings it.
const ACTIONS: &[(&str, &str, bool, &str)] = &[
    ("list", "GET", false, "List"),
    ("create", "POST", false, "Create"),
    ("retrieve", "GET", true, "Retrieve"),
    ("update", "PUT", true, "Update"),
    ("partial_update", "PATCH", true, "Update"),
    ("destroy", "DELETE", true, "Destroy"),
];

/// A method of the view, with its HTTP methods and what follows the route's path.
type Action = (Name, Vec<Name>, String);

pub(crate) struct RestFramework;

impl Framework for RestFramework {
    fn register(&self, registry: &mut Registry) {
        registry.servers.push(DRF);
        registry.function(DRF, ROUTERS, new_router);
        registry.function(DRF, &["Response"], functions::same);
        registry.method(DRF, &["to_representation"], methods::new_dictionary);
        registry.request_members(DRF, Part::Query, &["query_params"]);
        registry.request_members(DRF, Part::Body, &["data"]);
        rest_pagination::register(registry);
        let hooks = registry.hooks(DRF);
        hooks.initialise.push(initialise);
        hooks.member.push(|machine, id, _, name| {
            Some(machine.hidden(id, "router")).filter(|router| name == "urls" && !router.is_empty())
        });
        hooks.view.push(generic_view);
        hooks.method.push(view_method);
    }
}

fn new_router(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let router = machine.new_router(&ROUTER, arguments.site, "", &Value::default());
    let has_slash = match arguments.named("trailing_slash") {
        Some(_) => flags::written(machine, arguments.site.file, "trailing_slash"),
        // A subclass is often there to make the slash optional.
        None => ROUTERS.contains(&arguments.name.as_str()).then_some(true),
    };
    let ending = Value::text(has_slash.map_or("/?$", |has_slash| if has_slash { "/$" } else { "$" }));
    router.objects().for_each(|id| machine.hide(id, "ending", &ending));
    router
}

fn initialise(machine: &mut Machine<'_>, id: ObjectId, ty: TypeId, arguments: &Arguments) {
    if machine.extends(ty, DRF, ROUTERS) {
        crate::common::routes::inherit(machine, id, new_router, arguments);
    }
}

fn register_view_set(machine: &mut Machine<'_>, id: ObjectId, arguments: &Arguments) -> Option<Value> {
    (arguments.name == "register").then(|| {
        let (path, handler) = (arguments.at_or(0, &["prefix"]), arguments.atoms(Atom::is_code));
        machine.add_route(
            Some(id),
            Route { methods: Vec::new(), path, handler, options: arguments.clone(), expand: view_set },
        );
        Value::default()
    })
}

fn view_set(machine: &mut Machine<'_>, _: &Route, view: Atom, common: Handler) -> Vec<Handler> {
    let Atom::Class(class) = view else { return Vec::new() };
    let actions = [standard_actions(machine, class, true), extra_actions(machine, class)].concat();
    handlers(machine, class, actions, &common)
}

fn generic_view(machine: &mut Machine<'_>, class: ClassRef, common: &Handler) -> Option<Vec<Handler>> {
    let ty = machine.type_of_class(class);
    let actions = machine.extends(ty, DRF, VIEWS).then(|| standard_actions(machine, class, false))?;
    Some(handlers(machine, class, actions, common))
}

fn handlers(
    machine: &mut Machine<'_>,
    class: ClassRef,
    actions: Vec<Action>,
    common: &Handler,
) -> Vec<Handler> {
    let mut handlers =
        Vec::from_iter(actions.into_iter().map(|action| handler(machine, class, action, common)));
    keep_allowed(machine.program, class, &mut handlers);
    handlers
}

fn standard_actions(machine: &mut Machine<'_>, class: ClassRef, is_view_set: bool) -> Vec<Action> {
    let (ty, mut actions) = (machine.type_of_class(class), Vec::<Action>::new());
    for &(action, method, is_detail, mixin) in ACTIONS {
        let brings = |base: &Resolved| {
            base.name.contains(mixin)
                || base.name == "ModelViewSet"
                || (base.name == "ReadOnlyModelViewSet" && method == "GET")
        };
        let own: Name = if is_view_set { action.into() } else { method.to_lowercase().into() };
        let is_own = !machine.methods_named(ty, own, None).is_empty();
        if (is_own || machine.library_base(ty, brings).is_some())
            && !actions.iter().any(|(name, ..)| is_own && *name == own)
        {
            let suffix = if is_view_set && is_detail { "/{pk}" } else { "" };
            actions.push((if is_own { own } else { action.into() }, vec![method.into()], suffix.to_owned()));
        }
    }
    actions
}

fn extra_actions(machine: &mut Machine<'_>, class: ClassRef) -> Vec<Action> {
    let (program, mut actions) = (machine.program, Vec::new());
    for (ancestor, _) in machine.class_ancestors(class) {
        for (_, method) in program.methods_of(ancestor) {
            // `@alts.mapping.patch` adds a method to the route of the action `alts`.
            let mapped = method.modifiers.annotations.iter().find_map(|decorator| {
                let Expr::Member(mapping, verb, _) = &decorator.callee else { return None };
                let Expr::Member(action, ..) = &**mapping else { return None };
                let (_, action) =
                    program.methods_of(ancestor).find(|(_, other)| Some(other.name) == action.last_name())?;
                Some((action, http_method(verb)?))
            });
            let owner = mapped.map_or(method, |(action, _)| action);
            let Some(action) = DRF.annotation(&owner.modifiers, &["action"]) else { continue };
            let listed = action.named("methods").map(Expr::each).unwrap_or_default();
            let methods = mapped.map_or_else(
                || listed.into_iter().filter_map(|method| http_method(&method.text()?)).collect(),
                |(_, verb)| vec![verb],
            );
            let path = action.named("url_path").and_then(Expr::text).unwrap_or(owner.name);
            let prefix = if action.named("detail") == Some(&Expr::Boolean(true)) { "/{pk}" } else { "" };
            actions.push((
                method.name,
                if methods.is_empty() { vec!["GET".into()] } else { methods },
                format!("{prefix}/{path}"),
            ));
        }
    }
    actions
}

fn handler(
    machine: &mut Machine<'_>,
    class: ClassRef,
    (name, methods, suffix): Action,
    common: &Handler,
) -> Handler {
    let (ty, of_class) =
        (machine.type_of_class(class), Site { file: class.file, mark: machine.program.class(class).mark });
    let declared = machine.methods_named(ty, name, None).first().copied();
    let site = declared.map_or(of_class, |method| machine.site_of(method));
    // Each action has its own instance, so that what one assigns does not reach another.
    let view = machine.instantiate(class, of_class, name);
    machine.fix(view, "action", &Atom::Text(name).into(), site);
    let chosen = declared.and_then(|method| {
        DRF.annotation(&machine.program.function(method).modifiers, &["action"])?.named("serializer_class")
    });
    if let Some((method, serializer)) = declared.zip(chosen) {
        let serializer = machine.constant(serializer, method, None);
        machine.put(view, "serializer_class".into(), &serializer, site);
    }
    let closure = declared.map(|method| machine.method_closure(method, Some(Atom::Object(view))));
    let inherited = closure
        .is_none()
        .then(|| machine.call_method(&Atom::Object(view).into(), name, &Arguments::new(of_class, [])));
    let paths = common.paths.iter().map(|path| format!("{path}{suffix}")).collect();
    let mut handler = Handler {
        methods,
        paths,
        name,
        site,
        closure,
        returns: inherited.unwrap_or_default(),
        ..Handler::default()
    };
    rest_views::describe(machine, &mut handler, view, class);
    handler
}

/// The methods that a generic view inherits.
fn view_method(
    machine: &mut Machine<'_>,
    view: ObjectId,
    ty: TypeId,
    arguments: &Arguments,
) -> Option<Value> {
    let class = machine.ty(ty).class.filter(|_| machine.extends(ty, DRF, VIEWS))?;
    rest_views::inherited_method(machine, view, class, arguments)
}
