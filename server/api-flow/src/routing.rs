//! Handlers, and the routers on which running code registers them.

use api_model::{
    Name,
    surface::{self, Condition, LastSlash, Part, SlashRule},
    url::{before_rest, ends_in_slash, route_path, segments},
};
use api_source::program::Site;
use rustc_hash::FxHashMap;

use crate::{
    arguments::Arguments,
    heap::{Kind, Owner, Slot},
    machine::{ActivationId, Closure, Machine, Map, Set},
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
    pub slash_rule: Option<SlashRule>,
    pub conditions: Vec<Condition>,
    /// `None` if that cannot be told.
    pub is_mounted: Option<bool>,
    pub name: Name,
    pub site: Site,
    pub closure: Option<Closure>,
    /// What the framework passes to it.
    pub arguments: Vec<Value>,
    pub answers: Answers,
    /// What the handler returns, once everything has been evaluated.
    pub returns: Value,
    /// The type that its signature or its route declares.
    pub declared: Option<TypeId>,
    /// Whether the framework cuts the response down to the declared type, whatever was returned.
    pub is_filtered: bool,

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

/// How a handler gives its reply.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Answers {
    #[default]
    ByReturning,
    /// See [`Machine::reply_with`].
    BySink,
    EitherWay,
}

impl Handler {
    /// Each of its paths once, however it is spelt.
    pub(crate) fn routes(&self, context: &str) -> Map<String, surface::Routing> {
        let mut routes = Map::<String, surface::Routing>::default();
        for written in &self.paths {
            let rest = before_rest(written);
            if rest.is_some_and(|(start, _)| is_catch_all(start)) {
                continue;
            }
            let takes_rest = rest.is_some_and(|(_, is_last)| is_last);
            let has_last_segment = !takes_rest && route_path(written) != "/";
            let last_slash =
                self.slash_rule.filter(|_| has_last_segment).map(|rule| match ends_in_slash(written) {
                    Some(is_written) => LastSlash { is_written, rule },
                    None => LastSlash { is_written: false, rule: SlashRule::Lenient },
                });
            let (is_mounted, conditions) = (self.is_mounted, self.conditions.clone());
            let held = routes
                .entry(route_path(&format!("{context}/{written}")))
                .or_insert(surface::Routing { last_slash, is_mounted, takes_rest, conditions });
            if let Some(first) = held.last_slash.as_mut().filter(|first| Some(**first) != last_slash) {
                first.rule = SlashRule::Lenient;
            }
        }
        routes
    }
}

/// A route that takes all that follows `/` or `/api/v1` is a proxy or a page router, and would claim every call.
fn is_catch_all(start: &str) -> bool {
    let is_version = |word: &str| word.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok());
    segments(&route_path(start)).into_iter().flatten().all(|word| word == "api" || is_version(&word))
}

/// Later runs replace entries, since an early one may have seen a prefix only in part.
#[derive(Default)]
pub(crate) struct Routing {
    /// By the handler too, since a wrapper registers many at one place.
    routes: Map<(Site, Option<ObjectId>, Value), Route>,
    /// For each router, those that it is mounted on.
    mounts: FxHashMap<ObjectId, Map<(ObjectId, Site), Mount>>,
    /// The routers that were handed to code which is not known, and may mount them.
    handed_on: Set<ObjectId>,
    /// For each place that mounts, whether it was given something that was not followed, and so may be any router.
    is_blind: Map<Site, bool>,
    /// The activations that made or changed any of this.
    pub(crate) makers: Set<ActivationId>,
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

/// An empty piece brings no slash, so the path ends as its last piece is written.
fn joined(pieces: &[&str]) -> String {
    pieces.iter().filter(|piece| !piece.is_empty()).map(|piece| format!("/{piece}")).collect()
}

impl Machine<'_> {
    pub fn new_router(&mut self, kind: &'static Native, site: Site, tag: &str, prefix: &Value) -> Value {
        self.routing.makers.insert(self.current);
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
        self.routing.makers.insert(self.current);
        if self.routers_in(parents).is_empty() {
            self.hand_on(children);
        }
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

    /// Notes that the routers in a value or a list go where they cannot be followed.
    pub fn hand_on(&mut self, value: &Value) {
        for atom in self.members_of(value) {
            let routers = self.routers_in(&atom.into());
            self.routing.makers.extend((!routers.is_empty()).then_some(self.current));
            self.routing.handed_on.extend(routers);
        }
    }

    /// Notes what a call that mounts routers is given. If that is not known, no router is seen to be left out.
    pub fn note_mounted(&mut self, children: &Value, site: Site) {
        let members = self.members_of(children);
        let is_blind = members.is_empty() || members.iter().any(|atom| atom.is_unknown());
        self.routing.makers.insert(self.current);
        self.routing.is_blind.insert(site, is_blind);
    }

    /// Without a router, its prefix is not known.
    pub fn add_route(&mut self, router: Option<ObjectId>, route: Route) {
        let site = route.options.site;
        self.routing.makers.insert(self.current);

        if router.is_some() {
            self.routing.routes.shift_remove(&(site, None, route.handler.clone()));
        }
        self.routing.routes.insert((site, router, route.handler.clone()), route);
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
        let (mut handlers, applications) = (Vec::new(), self.applications());
        let sees_all = !applications.is_empty() && !self.routing.is_blind.values().any(|&is_blind| is_blind);
        let is_placed = |router: Option<ObjectId>| {
            router.is_some_and(|id| self.routing.mounts.contains_key(&id) || applications.contains_key(&id))
        };
        // Set-up that ran before its caller was seen has left the same routes on no router, or on a spare one.
        let mut routes = Vec::from_iter(self.routing.routes.clone());
        let rank = |router: Option<ObjectId>| (is_placed(router), router.is_some());
        let mut best = FxHashMap::<Site, _>::default();
        routes.iter().for_each(|&((site, router, _), _)| {
            _ = best.entry(site).and_modify(|held| *held = rank(router).max(*held)).or_insert(rank(router))
        });
        routes.retain(|&((site, router, _), _)| rank(router) == best[&site]);
        let mut seen = Set::default();
        for ((site, router, _), route) in routes {
            self.budget.begin(true);
            let prefixes =
                router.map_or_else(|| vec![String::new()], |router| self.prefixes(router, MAX_MOUNT_DEPTH));
            let own = self.spellings(&route.path);
            let paths = prefixes
                .iter()
                .flat_map(|prefix| own.iter().map(move |own| joined(&[prefix, own])))
                .collect();
            let above = self.routers_above(router);
            let slash_rule = above.iter().rev().find_map(|id| applications.get(id).copied());
            let is_mounted =
                slash_rule.is_some() || above.iter().any(|id| self.routing.handed_on.contains(id));
            let is_mounted = (is_mounted || (sees_all && router.is_some())).then_some(is_mounted);
            // What a router puts after each of its paths.
            let ending =
                router.and_then(|router| self.hidden(router, "ending").texts().next()).unwrap_or_default();
            let common = Handler { methods: route.methods.clone(), paths, site, ..Handler::default() };
            for atom in route.handler.atoms() {
                for mut handler in (route.expand)(self, &route, atom, common.clone()) {
                    handler.paths.iter_mut().for_each(|path| *path += &ending);
                    let is_new = seen.insert((handler.site, handler.methods.clone(), handler.paths.clone()));
                    if !is_new && handler.answers != Answers::ByReturning {
                        continue;
                    }
                    handlers.push(Handler {
                        slash_rule: handler.slash_rule.or(slash_rule),
                        is_mounted,
                        ..handler
                    });
                }
            }
            if self.budget.is_spent() {
                self.notes.limits.insert(site);
            }
        }
        handlers
    }

    fn applications(&mut self) -> Map<ObjectId, SlashRule> {
        let dialects =
            Set::from_iter(self.routing.routes.keys().map(|(site, ..)| self.program.code(site.file).dialect));
        let mut applications = Map::default();
        for dialect in dialects {
            for find in &self.hooks_for(dialect).applications {
                self.budget.begin(true);
                for (routers, rule) in find(self) {
                    applications.extend(self.routers_in(&routers).into_iter().map(|id| (id, rule)));
                }
            }
        }
        applications
    }

    /// A router, and all that it is mounted on, the nearest first.
    fn routers_above(&self, router: Option<ObjectId>) -> Set<ObjectId> {
        let mut all = Set::from_iter(router);
        for next in 0.. {
            let Some(id) = all.get_index(next) else { break };
            all.extend(
                self.routing.mounts.get(id).into_iter().flat_map(Map::keys).map(|&(parent, _)| parent),
            );
        }
        all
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
                    all.extend(own.iter().map(|own| joined(&[&outer, &middle, own])));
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
