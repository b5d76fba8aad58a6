//! Handlers, and the routers on which running code registers them.

use api_model::{Name, surface::Part};
use api_source::program::Site;
use rustc_hash::FxHashMap;

use crate::{
    arguments::Arguments,
    heap::{Kind, Owner, Slot},
    machine::{Closure, Machine, Map},
    model::Property,
    native::Native,
    value::{Atom, ObjectId, TypeId, Value},
};

const MAX_MOUNT_DEPTH: u32 = 8;
const MAX_PREFIXES: usize = 16;

/// A function that answers requests.
#[derive(Clone, Default)]
pub struct Handler {
    pub methods: Vec<Name>,
    /// Without the server's context path.
    pub paths: Vec<String>,
    pub name: Name,
    pub site: Site,
    pub closure: Option<Closure>,
    /// What the handler returns, once everything has been evaluated.
    pub returns: Value,
    /// The type that its signature or its route declares.
    pub declared: Option<TypeId>,
    /// Whether the framework cuts the response down to the declared type, whatever was returned.
    pub is_filtered: bool,
    /// Keys that the route leaves out, or the only ones that it lets through.
    pub excluded: Vec<Name>,
    pub included: Option<Vec<Name>>,
    pub request: Option<TypeId>,
    /// Whether a body that lacks a required field is refused.
    pub validates: bool,
    /// Its parameters and headers, and the keys of a body that has no type of its own.
    pub inputs: Vec<(Part, Property)>,
    /// The status with which it succeeds, where that is not 200 and its code does not say.
    pub status: Option<u16>,
    /// What the framework runs for each request besides, such as a view's hooks.
    pub also_runs: Vec<Closure>,
    /// A tuple is the body with its status.
    pub returns_status: bool,
}

/// Later runs replace entries, since an early one may have seen a prefix only in part.
#[derive(Default)]
pub(crate) struct Routing {
    /// By the handler too, since a wrapper registers many at one place.
    routes: Map<(Site, Option<ObjectId>, Value), Route>,
    /// For each router, those that it is mounted on.
    mounts: FxHashMap<ObjectId, Map<(ObjectId, Site), Mount>>,
}

#[derive(Clone)]
pub struct Route {
    /// Empty where the handler decides.
    pub methods: Vec<Name>,
    pub path: Value,
    pub handler: Value,
    /// The call that registered it.
    pub options: Arguments,
    /// Gives the handlers for one of the things that `handler` may be. It is given one with the methods and paths.
    pub expand: fn(&mut Machine<'_>, &Route, Atom, Handler) -> Vec<Handler>,
}

#[derive(Clone)]
struct Mount {
    prefix: Value,
    /// It stands for the router's own prefix, and not before it.
    replaces: bool,
}

impl Machine<'_> {
    pub fn new_router(&mut self, kind: &'static Native, site: Site, tag: &str, prefix: &Value) -> Value {
        self.native_for(kind, site, tag.into(), &[("prefix", prefix)])
    }

    /// An instance of a router's subclass hides one under "router".
    pub fn routers_in(&self, value: &Value) -> Vec<ObjectId> {
        let inherited: Value =
            value.objects().flat_map(|id| self.peek(Owner::Object(id), Slot::Hidden("router"))).collect();
        inherited
            .with(value)
            .objects()
            .filter(|&id| matches!(self.object(id).kind, Kind::Native(native) if native.is_router))
            .collect()
    }

    pub fn mount(&mut self, parents: &Value, children: &Value, prefix: &Value, replaces: bool, site: Site) {
        for parent in self.routers_in(parents) {
            for child in self.routers_in(children) {
                self.routing
                    .mounts
                    .entry(child)
                    .or_default()
                    .insert((parent, site), Mount { prefix: prefix.clone(), replaces });
            }
        }
    }

    /// Without a router, its prefix is not known.
    pub fn add_route(&mut self, router: Option<ObjectId>, route: Route) {
        let site = route.options.site;
        if router.is_some() {
            self.routing.routes.shift_remove(&(site, None, route.handler.clone()));
        }
        self.routing.routes.insert((site, router, route.handler.clone()), route);
    }

    /// An input that a request must have, of which only the name is known.
    pub fn required_input(&mut self, name: Name, handler: &Handler) -> (Part, Property) {
        (
            Part::Query,
            Property { is_required: true, ..Property::new(name, self.unknown_type(), handler.name, None) },
        )
    }

    /// A handler that runs this function.
    pub fn handler_for(&self, closure: Closure, common: Handler) -> Handler {
        Handler {
            name: self.program.function(closure.function).name,
            site: self.site_of(closure.function),
            closure: Some(closure),
            ..common
        }
    }

    pub(crate) fn registered_handlers(&mut self) -> Vec<Handler> {
        let mut handlers = Vec::new();
        for ((site, router, _), route) in self.routing.routes.clone() {
            self.budget.begin(true);
            let prefixes =
                router.map_or_else(|| vec![String::new()], |router| self.prefixes(router, MAX_MOUNT_DEPTH));
            let own = self.spellings(&route.path);
            let paths = prefixes
                .iter()
                .flat_map(|prefix| own.iter().map(move |own| format!("{prefix}/{own}")))
                .collect();
            let common = Handler { methods: route.methods.clone(), paths, site, ..Handler::default() };
            handlers.extend(
                route.handler.atoms().flat_map(|atom| (route.expand)(self, &route, atom, common.clone())),
            );
            if self.budget.is_spent() {
                self.notes.limits.insert(site);
            }
        }
        handlers
    }

    /// Every prefix under which a router is served.
    fn prefixes(&mut self, router: ObjectId, depth: u32) -> Vec<String> {
        let own = self.hidden(router, "prefix");
        let has_room = depth > 0 && self.affords(8);
        let mounts = self.routing.mounts.get(&router).filter(|_| has_room).cloned().unwrap_or_default();
        if mounts.is_empty() {
            return self.spelt(&own).iter().map(Name::to_string).collect();
        }
        let mut all = Vec::new();
        for ((parent, _), Mount { prefix, replaces }) in mounts {
            let own = self.spelt(&if replaces { Value::default() } else { own.clone() });
            for outer in self.prefixes(parent, depth - 1) {
                for middle in self.spelt(&prefix) {
                    all.extend(own.iter().map(|own| format!("{outer}/{middle}/{own}")));
                }
            }
            if all.len() >= MAX_PREFIXES {
                break;
            }
        }
        all.truncate(MAX_PREFIXES);
        all
    }

    fn spelt(&self, prefix: &Value) -> Vec<Name> {
        if prefix.is_empty() {
            return vec![Name::default()];
        }
        self.spellings(&prefix.only(Atom::is_text))
    }
}
