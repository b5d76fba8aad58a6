//! Handlers that code registers on a router: FastAPI, Flask, Django and WebFlux's functions.

use api_model::{Name, url::http_method};
use api_source::summary::{Dialect, Expr, Gathers};

use super::{Handler, pydantic::has_default};
use crate::flow::{Arguments, Atom, ClassRef, Closure, Kind, Machine, OUTSIDE, Registration, Site, Value};

/// Each action of a view set, with its method, whether it is about one object, and the mixin that brings it.
const ACTIONS: &[(&str, &str, bool, &str)] = &[
    ("list", "GET", false, "List"),
    ("create", "POST", false, "Create"),
    ("retrieve", "GET", true, "Retrieve"),
    ("update", "PUT", true, "Update"),
    ("partial_update", "PATCH", true, "Update"),
    ("destroy", "DELETE", true, "Destroy"),
];

impl<'a> Machine<'a> {
    pub(crate) fn registered_handlers(&mut self) -> Vec<Handler> {
        let mut handlers = Vec::new();
        for ((site, router), route) in self.routing.routes.clone() {
            if !self.affords(1) {
                break;
            }
            let prefixes = router.map_or_else(|| vec![String::new()], |router| self.prefixes(router));
            let own = self.spellings(&route.path);
            let paths: Vec<String> = prefixes
                .iter()
                .flat_map(|prefix| own.iter().map(move |own| format!("{prefix}/{own}")))
                .collect();
            let common = Handler { methods: route.methods.clone(), paths, site, ..Handler::default() };
            for atom in route.handler.atoms() {
                match atom {
                    Atom::Function(id) => handlers.push(self.function_handler(
                        self.closures[id as usize],
                        &route,
                        common.clone(),
                    )),
                    Atom::Class(class) => handlers.extend(self.class_handlers(class, &route, &common)),
                    _ => {
                        let returns = self.call(&atom.into(), &Arguments::new(site, [Value::unknown()]));
                        handlers.push(Handler { returns, ..common.clone() });
                    }
                }
            }
        }
        handlers
    }

    fn function_handler(&mut self, closure: Closure, route: &Registration, common: Handler) -> Handler {
        let (function, scope) = (self.program.function(closure.function), self.scope_of(closure.function));
        let site = Site { file: closure.function.file, mark: function.mark };
        let mut handler = Handler { name: function.name, site, closure: Some(closure), ..common };
        if self.program.code(site.file).dialect != Dialect::Python {
            return handler;
        }
        if let Some(listed) = function.modifiers.any_annotation(&["api_view", "require_http_methods"]) {
            let listed = listed.first_or(&["http_method_names"]).map(Expr::each).unwrap_or_default();
            handler.methods = listed.into_iter().filter_map(|method| http_method(&method.text()?)).collect();
        }
        let as_type = |atom| if let Atom::Type(ty) = atom { Some(ty) } else { None };
        handler.declared = match route.options.named("response_model") {
            Some(model) => model.atoms().find_map(as_type).filter(|&ty| self.ty(ty).name != "None"),
            None => function.returns.as_ref().map(|written| self.resolve(written, scope)),
        };
        handler.is_filtered = handler.declared.is_some_and(|ty| self.ty(self.innermost(ty)).class.is_some());
        let mut keys =
            |option| route.options.named(option).map(|keys| self.elements(keys).texts().collect::<Vec<_>>());
        (handler.excluded, handler.included) =
            (keys("response_model_exclude").unwrap_or_default(), keys("response_model_include"));
        for parameter in function.parameters.iter().filter(|parameter| parameter.gathers == Gathers::One) {
            let Some(written) = &parameter.ty else { continue };
            let ty = self.resolve(written, scope);
            let marker = parameter
                .default
                .as_ref()
                .and_then(Expr::as_call)
                .or(parameter.modifiers.annotations.first());
            let has_default =
                parameter.default.as_ref().is_some_and(|default| default.as_call().is_none_or(has_default));
            let is_in_path = handler
                .paths
                .iter()
                .any(|path| api_model::url::route_path(path).contains(&format!("{{{}}}", parameter.name())));
            match marker.map(|marker| marker.name()) {
                None | Some("Body") if self.model(self.unwrapped(ty)).validates => {
                    (handler.request, handler.validates) = (Some(ty), true)
                }
                None | Some("Query")
                    if self.scalar_of(self.innermost(ty)).is_some() && !has_default && !is_in_path =>
                {
                    handler.required_query.push(
                        marker.and_then(|marker| marker.named("alias")?.text()).unwrap_or(parameter.name()),
                    );
                }
                _ => {}
            }
        }
        handler
    }

    /// A class with a method for each HTTP method, a generic view, or a view set.
    fn class_handlers(&mut self, class: ClassRef, route: &Registration, common: &Handler) -> Vec<Handler> {
        let ty = self.type_of_class(class);
        let mut routes: Vec<(Name, Vec<Name>, String)> = Vec::new();
        let detail = |is_detail| if route.is_view_set && is_detail { "/{pk}" } else { "" };
        for &(action, method, is_detail, mixin) in ACTIONS {
            let brings = |base: &Name| {
                base.contains(mixin)
                    || *base == "ModelViewSet"
                    || (*base == "ReadOnlyModelViewSet" && method == "GET")
            };
            let own: Name = if route.is_view_set { action.into() } else { method.to_lowercase().into() };
            let is_own = !self.methods_named(ty, own, None).is_empty();
            if (is_own || self.library_base(ty, brings).is_some())
                && !routes.iter().any(|(name, ..)| is_own && *name == own)
            {
                routes.push((
                    if is_own { own } else { action.into() },
                    vec![method.into()],
                    detail(is_detail).to_owned(),
                ));
            }
        }
        for (ancestor, _) in self.ancestors(ty).into_iter().filter(|_| route.is_view_set) {
            for (_, method) in self.program.methods_of(ancestor) {
                // `@alts.mapping.patch` adds a method to the route of the action `alts`.
                let mapped = method.modifiers.annotations.iter().find_map(|decorator| {
                    let Expr::Member(mapping, verb, _) = &decorator.callee else { return None };
                    let Expr::Member(action, ..) = &**mapping else { return None };
                    let (_, action) = self
                        .program
                        .methods_of(ancestor)
                        .find(|(_, other)| Some(other.name) == action.last_name())?;
                    Some((action, http_method(verb)?))
                });
                let owner = mapped.map_or(method, |(action, _)| action);
                let Some(action) = owner.modifiers.annotation("action") else { continue };
                let listed = action.named("methods").map(Expr::each).unwrap_or_default();
                let methods: Vec<Name> =
                    listed.into_iter().filter_map(|method| http_method(&method.text()?)).collect();
                let methods = mapped.map_or(methods, |(_, verb)| vec![verb]);
                let path = action.named("url_path").and_then(Expr::text).unwrap_or(owner.name);
                let prefix = detail(action.named("detail") == Some(&Expr::Boolean(true)));
                routes.push((
                    method.name,
                    if methods.is_empty() { vec!["GET".into()] } else { methods },
                    format!("{prefix}/{path}"),
                ));
            }
        }
        let handler = |(position, (name, methods, suffix)): (u32, (Name, Vec<Name>, String))| {
            let declared = self.methods_named(ty, name, None).first().copied();
            let site =
                declared.map_or(Site { file: class.file, mark: self.program.class(class).mark }, |method| {
                    Site { file: method.file, mark: self.program.function(method).mark }
                });
            // Each action has its own instance, so that what one assigns does not reach another.
            let instance_site = Site { file: class.file, mark: u32::MAX / 2 + class.index * 256 + position };
            let (view, _) = self.allocate_in(OUTSIDE, Kind::Instance, instance_site, Some(class));
            self.put(view, "action".into(), &Atom::Text(name).into(), site);
            let chosen = declared.and_then(|method| {
                self.program.function(method).modifiers.annotation("action")?.named("serializer_class")
            });
            if let Some((method, serializer)) = declared.zip(chosen) {
                let serializer = self.constant(serializer, method, None);
                self.put(view, "serializer_class".into(), &serializer, site);
            }
            let closure = declared.map(|method| self.method_closure(method, Some(Atom::Object(view))));
            let inherited = closure.is_none().then(|| {
                self.call_method(&Atom::Object(view).into(), name, &Arguments::new(instance_site, []))
            });
            let paths = common.paths.iter().map(|path| format!("{path}{suffix}")).collect();
            Handler {
                methods,
                paths,
                name,
                site,
                closure,
                returns: inherited.unwrap_or_default(),
                ..Handler::default()
            }
        };
        (0..).zip(routes).map(handler).collect()
    }
}
