//! Calls into libraries: what frameworks have registered, and what is assumed of all the rest.

use api_model::{Name, usage::EscapeReason};
use api_source::{
    program::{Site, Symbol},
    summary::FunctionKind,
};

use crate::{
    arguments::Arguments,
    heap::{Kind, Owner, Slot},
    machine::Machine,
    registry::Role,
    text::is_exact,
    value::{Atom, Value},
};

/// The first words of methods that put something into a container, and of those that take it out or listen for it.
#[rustfmt::skip]
const PUTTING: &[&str] = &[
    "set", "put", "push", "add", "append", "emit", "publish", "send", "dispatch", "next", "store", "save", "enqueue", "post",
    "trigger", "broadcast", "fire", "write", "offer", "update", "cache",
];
#[rustfmt::skip]
const TAKING: &[&str] = &[
    "get", "pop", "take", "poll", "on", "once", "subscribe", "listen", "receive", "recv", "read", "load", "dequeue", "peek", "watch",
];

fn first_word(name: &str) -> &str {
    name.trim_start_matches(['$', '_']).split(|c: char| !c.is_lowercase()).next().unwrap_or_default()
}

impl Machine<'_> {
    /// `None` unless a framework knows this member of a library's module or class.
    pub(crate) fn library_member_call(&mut self, path: Name, arguments: &Arguments) -> Option<Value> {
        let member = self
            .symbol_value(self.program.member_symbol(Symbol::Library(path), arguments.name), arguments.site);
        let dialect = self.program.code(arguments.site.file).dialect;
        match member.atoms().next()? {
            Atom::Client(client) => Some(self.client_step(client, arguments.name, arguments)),
            Atom::Library(path) => {
                self.registry.functions.get(dialect, path).map(|function| function(self, arguments))
            }
            atom => atom.is_code().then(|| self.call(&member, arguments)),
        }
    }

    pub fn library_function(&mut self, path: Name, arguments: &Arguments) -> Value {
        let name = path.rsplit(['.', '/']).next().map_or(path, Name::from);
        let renamed = (arguments.name != name).then(|| Arguments { name, ..arguments.clone() });
        let arguments = renamed.as_ref().unwrap_or(arguments);
        if let Some(function) =
            self.registry.functions.get(self.program.code(arguments.site.file).dialect, path)
        {
            return function(self, arguments);
        }
        let result = self.unknown_function(arguments);
        // What is made once and kept may be a container of some kind.
        let running = self.program.function(self.running());
        let is_kept = self.running().index == 0
            || matches!(running.kind, FunctionKind::Constructor | FunctionKind::Initializer);
        if is_kept && !result.any(Atom::is_traced) { Atom::Foreign(arguments.site).into() } else { result }
    }

    pub(crate) fn library_method(&mut self, receiver: &Value, arguments: &Arguments) -> Value {
        let (site, name) = (arguments.site, arguments.name);
        let methods = self
            .registry
            .methods
            .get(&(self.program.code(site.file).dialect, name))
            .map_or(&[][..], Vec::as_slice);
        let is_foreign = |atom: Atom| {
            !atom.is_traced() || matches!(self.kind_of(atom), Some(Kind::Instance | Kind::Shared))
        };
        // `Paths.get("/etc/x")` has the shape of a request, but where clients have types, none is a static method.
        let is_static =
            self.rules(site).enforces_types && receiver.any(|atom| matches!(atom, Atom::Library(_)));
        if receiver.atoms().all(is_foreign)
            && !is_static
            && let Some(response) = self.call_by_shape(arguments)
        {
            return response;
        }
        let is_unknown = |atom| self.is_untyped(atom) || matches!(atom, Atom::Foreign(_));
        if methods.is_empty() && self.program.is_on_server(site.file) && receiver.atoms().all(is_unknown) {
            let likely = self.likely_methods(arguments);
            if !likely.is_empty() {
                return likely
                    .into_iter()
                    .map(|it| self.call_closure(self.method_closure(it, None), arguments))
                    .collect();
            }
        }
        if methods.is_empty()
            && !self.rules(site).packages_are_folders
            && !receiver.is_empty()
            && receiver.atoms().all(|atom| self.is_untyped(atom))
            && let Some(method) = self.program.only_method(name, self.running())
        {
            return self.call_closure(self.method_closure(method, None), arguments);
        }
        let contained = self.use_as_container(receiver, arguments);
        let known = methods.iter().find_map(|method| method(self, receiver, arguments));
        known.unwrap_or_else(|| self.unknown_method(receiver, arguments)).with(&contained)
    }

    /// An ORM's query is a library's value too, but what it returns is often the application's own object.
    fn is_untyped(&self, atom: Atom) -> bool {
        match atom {
            Atom::Typed(ty) => self.ty(ty).role == Role::Any,
            // An imported object such as `current_user` stands in for one of the application's.
            Atom::Library(path) => {
                path.rsplit_once('.').is_some_and(|(_, name)| name.starts_with(char::is_lowercase))
            }
            atom => atom.is_unknown(),
        }
    }

    /// What goes into a cache, a queue or an event bus comes out of it, by key.
    fn use_as_container(&mut self, receiver: &Value, arguments: &Arguments) -> Value {
        let (verb, key) = (first_word(&arguments.name), arguments.at(0).texts().find(|key| is_exact(key)));
        let is_listening = arguments.name.ends_with("Listener")
            || (TAKING.contains(&verb) && arguments.all().any(|given| given.any(Atom::is_callable)));
        let is_event = key.is_some()
            && (is_listening || matches!(verb, "emit" | "trigger" | "publish" | "broadcast" | "fire"));
        // An event is found by its name, whichever object it goes through.
        let containers = match key.filter(|_| is_event) {
            Some(event) => Atom::Text(event).into(),
            None => receiver.only(|atom| matches!(atom, Atom::Foreign(_) | Atom::Library(_))),
        };
        if is_listening || TAKING.contains(&verb) {
            let taken: Value =
                containers.atoms().map(|container| self.taken_from_foreign(container, key)).collect();
            if !taken.is_empty() {
                self.call_back(arguments, &taken);
            }
            return taken;
        }
        let given = arguments.atoms(|atom| self.holds_payload(atom)).only(|_| PUTTING.contains(&verb));
        containers.atoms().for_each(|container| self.put_in_foreign(container, key, &given, arguments.site));
        Value::default()
    }

    /// Whether an atom is a reply or holds one near its top.
    pub fn holds_payload(&mut self, atom: Atom) -> bool {
        let Atom::Object(id) = atom else { return atom.is_payload() };
        let held = self.load(Owner::Object(id), Slot::Any).with(&self.load(Owner::Object(id), Slot::Spread));
        held.any(Atom::is_payload)
            || held.objects().any(|inner| {
                [Slot::Any, Slot::Spread]
                    .into_iter()
                    .any(|slot| self.peek(Owner::Object(inner), slot).any(Atom::is_payload))
            })
    }

    pub(crate) fn put_in_foreign(&mut self, container: Atom, key: Option<Name>, value: &Value, site: Site) {
        self.escape(value, site, EscapeReason::Stored);
        if matches!(container, Atom::Foreign(_) | Atom::Library(_) | Atom::Text(_)) {
            self.store(
                Owner::Foreign(container),
                key.map_or(Slot::Dynamic, Slot::Key),
                &value.only(Atom::is_traced),
            );
        }
    }

    pub(crate) fn taken_from_foreign(&mut self, container: Atom, key: Option<Name>) -> Value {
        let taken = self.load(Owner::Foreign(container), key.map_or(Slot::Dynamic, Slot::Key));
        self.guessed(&taken)
    }

    /// Filters, sorts and the like keep their receiver, and show its elements to their callbacks.
    fn unknown_method(&mut self, receiver: &Value, arguments: &Arguments) -> Value {
        let receiver = self.unboxed(receiver);
        if receiver.any(Atom::is_text)
            && !receiver.any(|atom| matches!(atom, Atom::Object(_)) || atom.is_payload())
        {
            return receiver.only(Atom::is_text);
        }
        let is_container = |atom: Atom| {
            let holds = |ty| self.ty(ty).class.is_none() && !self.ty(ty).arguments.is_empty();
            atom.is_payload() || self.is_sequence(atom) || matches!(atom, Atom::Typed(ty) if holds(ty))
        };
        let kept = receiver.only(is_container);
        if kept.is_empty() {
            let shown = receiver.only(|atom| matches!(atom, Atom::Object(_) | Atom::Typed(_)));
            if !shown.is_empty() {
                self.call_back(arguments, &shown);
            }
            return self.unknown_function(arguments);
        }
        let lost = receiver.only(Atom::is_unknown);
        let elements = self.elements(&kept).with(&lost);
        self.call_back(arguments, &elements);
        self.bind_to_type_argument(&kept, arguments).with(&lost)
    }

    /// A function of which nothing is known gives back the payloads that it is handed, as parsers, converters and
    /// copies do, and hands them to its callbacks. It may also keep them, so they escape.
    pub fn unknown_function(&mut self, arguments: &Arguments) -> Value {
        let site = arguments.site;
        arguments.all().for_each(|given| self.escape(given, site, EscapeReason::Passed(arguments.name)));
        if let Some(known) =
            self.hooks(site.file).unknown_call.iter().find_map(|recognise| recognise(self, arguments))
        {
            return known;
        }
        if let Some(response) = self.guess_request(arguments) {
            return response;
        }
        let data = arguments.atoms(|atom| atom.is_payload() || self.is_sequence(atom));
        let elements = self.elements(&data);
        let returned = if data.is_empty() { Value::default() } else { self.call_back(arguments, &elements) };
        // A handler may answer from a callback.
        if data.is_empty() && self.questions.has_sinks {
            self.call_back(arguments, &Value::unknown());
        }
        let parsed = |atom| if let Atom::Response(id) = atom { Atom::Body(id) } else { atom };
        let payloads: Value =
            self.unboxed(&data).only(|atom| self.holds_payload(atom)).atoms().map(parsed).collect();
        // Given only a function, it may be a decorator.
        let wrapped = arguments
            .at(0)
            .only(|atom| atom.is_code() && data.is_empty() && !self.rules(site).enforces_types);
        let result = payloads.with(&returned.only(Atom::is_traced));
        self.bind_to_type_argument(
            &if result.is_empty() { wrapped.with(&Value::unknown()) } else { result },
            arguments,
        )
    }

    /// The functions among the arguments, with the methods of listeners such as `{ next: ... }`.
    pub fn callbacks(&mut self, arguments: &Arguments) -> Value {
        let mut found = arguments.atoms(Atom::is_callable);
        for id in arguments.atoms(|atom| matches!(atom, Atom::Object(_))).objects() {
            match self.object(id).class {
                Some(class) if self.program.class(class).name.is_empty() => {
                    let is_listener =
                        |name: Name| !["Failure", "Error"].iter().any(|word| name.contains(word));
                    for (method, declared) in self.program.methods_of(class) {
                        if declared.kind == FunctionKind::Method && is_listener(declared.name) {
                            found.add(
                                &self.closure_value(self.method_closure(method, Some(Atom::Object(id)))),
                            );
                        }
                    }
                }
                None => _ = found.add(&self.load(Owner::Object(id), Slot::Key("next".into())).functions()),
                _ => {}
            }
        }
        found
    }

    /// Libraries differ on whether the element comes first or second, so it is given as both.
    pub fn call_back(&mut self, arguments: &Arguments, given: &Value) -> Value {
        let callbacks = self.callbacks(arguments);
        self.apply(&callbacks, arguments.site, [given, given])
    }
}
