//! Python's routers: FastAPI, Flask and Django register their routes by running code.

use api_model::{
    Name,
    url::{HOLE, http_method},
};
use api_source::summary::{Call, Dialect, Expr};

use super::{
    evaluate::Frame,
    heap::{Kind, Owner, Slot},
    machine::{Machine, Map},
    program::Site,
    text::is_path_like,
    value::{Arguments, Atom, ObjectId, Value},
};
use crate::tables::LIBRARY;

const MAX_MOUNT_DEPTH: u32 = 8;

/// Later runs replace entries, since an early one may have seen a prefix only in part.
#[derive(Default)]
pub(crate) struct Routing {
    pub(crate) routes: Map<(Site, Option<ObjectId>), Registration>,
    mounts: Map<(ObjectId, ObjectId, Site), Mount>,
}

#[derive(Clone)]
pub(crate) struct Registration {
    /// Empty where the handler decides.
    pub(crate) methods: Vec<Name>,
    pub(crate) path: Value,
    pub(crate) handler: Value,
    pub(crate) options: Arguments,
    /// A Django REST framework view set, which stands for several routes.
    pub(crate) is_view_set: bool,
}

struct Mount {
    prefix: Value,
    /// Flask's `url_prefix` replaces the blueprint's own, where FastAPI's adds to it.
    replaces: bool,
}

impl<'a> Machine<'a> {
    pub(crate) fn new_router(&mut self, arguments: &Arguments) -> Value {
        let id = self.allocate(Kind::Router, arguments.site);
        let prefix = ["prefix", "url_prefix"].iter().find_map(|key| arguments.named(key)).cloned();
        self.store(Owner::Object(id), Slot::Keys, &prefix.unwrap_or_default());
        // `Api(blueprint)` serves beneath what it is given.
        self.mount(&arguments.at(0), &Atom::Object(id).into(), Value::default(), false, arguments.site);
        Atom::Object(id).into()
    }

    fn routers_in(&self, value: &Value) -> Vec<ObjectId> {
        value.objects().filter(|&id| self.object(id).kind == Kind::Router).collect()
    }

    fn mount(&mut self, parents: &Value, children: &Value, prefix: Value, replaces: bool, site: Site) {
        for parent in self.routers_in(parents) {
            for child in self.routers_in(children) {
                self.routing.mounts.insert((child, parent, site), Mount { prefix: prefix.clone(), replaces });
            }
        }
    }

    fn register(
        &mut self,
        router: Option<ObjectId>,
        name: &str,
        path: Value,
        handler: Value,
        options: &Arguments,
    ) {
        let listed = self.elements(&options.named("methods").cloned().unwrap_or_default());
        let mut methods: Vec<Name> =
            listed.texts().filter_map(|text| http_method(&text)).chain(http_method(name)).collect();
        if methods.is_empty() && name != "path" && handler.any(Atom::is_callable) {
            methods.push("GET".into());
        }
        let registration = Registration {
            methods,
            path,
            handler,
            options: options.clone(),
            is_view_set: name == "register",
        };
        self.routing.routes.insert((options.site, router), registration);
    }

    pub(crate) fn route_decorator(&mut self, frame: &mut Frame<'a>, decorator: &'a Call, handler: &Value) {
        let Expr::Member(router, name, _) = &decorator.callee else { return };
        if frame.dialect != Dialect::Python || !LIBRARY.route_decorators.contains(name) {
            return;
        }
        let routers = self.evaluate(frame, router);
        let options = self.arguments(frame, &decorator.arguments, decorator.mark);
        let path = options.at_or(0, &["path", "rule"]);
        let routers = self.routers_in(&routers);
        self.routing.routes.shift_remove(&(options.site, None));
        // `mock.patch("a.b")` has this shape too, but not a path.
        if routers.is_empty() && path.texts().any(|path| is_path_like(&path) && path.starts_with('/')) {
            self.register(None, name, path.clone(), handler.clone(), &options);
        }
        routers
            .into_iter()
            .for_each(|router| self.register(Some(router), name, path.clone(), handler.clone(), &options));
    }

    pub(crate) fn router_method(
        &mut self,
        router: ObjectId,
        name: Name,
        arguments: &Arguments,
    ) -> Option<Value> {
        let (this, site) = (Value::from(Atom::Object(router)), arguments.site);
        let named = |key| arguments.named(key).cloned().unwrap_or_default();
        match name.as_str() {
            "include_router" => {
                self.mount(&this, &arguments.at_or(0, &["router"]), named("prefix"), false, site)
            }
            "register_blueprint" => self.mount(
                &this,
                &arguments.at(0),
                named("url_prefix"),
                arguments.named("url_prefix").is_some(),
                site,
            ),
            "mount" => {
                self.mount(&this, &arguments.at_or(1, &["app"]), arguments.at_or(0, &["path"]), false, site)
            }
            "add_api_route" | "add_route" | "add_url_rule" | "register" => {
                let handler = arguments.atoms(|atom| atom.is_callable() || matches!(atom, Atom::Class(_)));
                self.register(
                    Some(router),
                    &name,
                    arguments.at_or(0, &["path", "rule", "prefix"]),
                    handler,
                    arguments,
                );
            }
            "add_resource" => {
                let paths = arguments.after(1).positional.into_iter().collect();
                self.register(Some(router), &name, paths, arguments.at(0), arguments);
            }
            _ if self.program.code(site.file).dialect == Dialect::Java => {
                return Some(self.functional_route(router, &name, arguments));
            }
            _ => return None,
        }
        Some(Value::default())
    }

    /// WebFlux: `GET(path, handler)`, `andRoute(predicate, handler)` or `path(prefix, nested)`.
    pub(crate) fn functional_route(&mut self, router: ObjectId, step: &str, arguments: &Arguments) -> Value {
        let (this, site, first) = (Value::from(Atom::Object(router)), arguments.site, arguments.at(0));
        let predicate = first.only(|atom| self.kind_of(atom) == Some(Kind::Tuple));
        let path = self.at_position(&predicate, 1).with(&first.only(|atom| matches!(atom, Atom::Text(_))));
        let last = arguments.positional.last().cloned().unwrap_or_default();
        let verb =
            http_method(step).or_else(|| http_method(&self.at_position(&predicate, 0).texts().next()?));
        if let Some(verb) = verb {
            self.register(
                Some(router),
                &verb,
                if path.is_empty() { Value::text("") } else { path },
                last.only(Atom::is_callable),
                arguments,
            );
        } else if matches!(step, "path" | "nest" | "andNest" | "and" | "add") {
            let (builder, _) = self.allocate_in(
                self.current,
                Kind::Router,
                Site { mark: u32::MAX - site.mark, ..site },
                None,
            );
            let built = self
                .call(&last.only(Atom::is_callable), &Arguments::new(site, [Atom::Object(builder).into()]));
            self.mount(&this, &built.with(&last).with(&Atom::Object(builder).into()), path, false, site);
        }
        this
    }

    /// `path("courses/", view)` is a router with one route, or with what it includes mounted on it.
    pub(crate) fn django_path(&mut self, arguments: &Arguments) -> Value {
        let (id, target) = (self.allocate(Kind::Router, arguments.site), arguments.at_or(1, &["view"]));
        let this = Value::from(Atom::Object(id));
        self.store(Owner::Object(id), Slot::Keys, &arguments.at_or(0, &["route"]));
        self.mount(&this, &target, Value::default(), false, arguments.site);
        let handler = target.only(|atom| atom.is_callable() || matches!(atom, Atom::Class(_)));
        if !handler.is_empty() {
            self.register(Some(id), "path", Value::text(""), handler, arguments);
        }
        this
    }

    /// The routers behind `include("courses.urls")`, `include(router.urls)` or `include([...])`.
    pub(crate) fn django_include(&mut self, included: &Value, site: Site) -> Value {
        let tuples = included.only(|atom| self.kind_of(atom) == Some(Kind::Tuple));
        let included = self.at_position(&tuples, 0).with(included);
        let modules =
            included.texts().filter_map(|name| self.program.module(site.file, &name)).map(Atom::Module);
        let modules = modules.collect::<Value>().with(&included.only(|atom| matches!(atom, Atom::Module(_))));
        let patterns = self.member(&modules, "urlpatterns".into(), site).with(&included);
        self.elements(&patterns).only(|atom| self.kind_of(atom) == Some(Kind::Router))
    }

    /// Every prefix under which a router is served.
    pub(crate) fn prefixes(&mut self, router: ObjectId) -> Vec<String> {
        self.prefixes_within(router, MAX_MOUNT_DEPTH)
    }

    fn prefixes_within(&mut self, router: ObjectId, depth: u32) -> Vec<String> {
        if !self.affords(1) {
            return Vec::new();
        }
        let own = self.load(Owner::Object(router), Slot::Keys);
        let mounts = self.routing.mounts.iter().filter(|((child, ..), _)| *child == router && depth > 0);
        let mounts: Vec<_> =
            mounts.map(|(&(_, parent, _), mount)| (parent, mount.prefix.clone(), mount.replaces)).collect();
        let spelt = |machine: &Self, prefix: &Value| match prefix.is_empty() {
            true => vec![Name::default()],
            false => prefix
                .texts()
                .next()
                .map_or_else(|| vec![HOLE.to_string().into()], |_| machine.spellings(prefix)),
        };
        if mounts.is_empty() {
            return spelt(self, &own).iter().map(Name::to_string).collect();
        }
        let mut all = Vec::new();
        for (parent, prefix, replaces) in mounts {
            let own = spelt(self, &if replaces { Value::default() } else { own.clone() });
            for outer in self.prefixes_within(parent, depth - 1) {
                for middle in spelt(self, &prefix) {
                    all.extend(own.iter().map(|own| format!("{outer}/{middle}/{own}")));
                }
            }
            all.truncate(16);
        }
        all
    }
}
