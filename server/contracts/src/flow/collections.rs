//! What the methods of lists, maps, streams and promises do, by the behaviours in `tables/library.toml`.

use api_model::Name;
use api_source::summary::{Dialect, FunctionKind};

use super::{
    heap::{Kind, Owner, Slot},
    machine::Machine,
    value::{Arguments, Atom, Value},
};
use crate::tables::{LIBRARY, Method, TYPES};

impl Machine<'_> {
    pub(crate) fn library_method(&mut self, receiver: &Value, name: Name, arguments: &Arguments) -> Value {
        let behaviour = LIBRARY.methods.get(&name).copied();
        let is_text = |atom| matches!(atom, Atom::Text(_));
        if receiver.any(is_text) && !receiver.any(|atom| matches!(atom, Atom::Object(_)) || atom.is_payload())
        {
            return self.text_method(&receiver.only(is_text), name, arguments);
        }
        let is_foreign = |atom: Atom| {
            !atom.is_traced() || matches!(self.kind_of(atom), Some(Kind::Instance | Kind::Shared))
        };
        // `Paths.get("/etc/x")` has the shape of a request, but no Java client is a static method.
        let is_static = self.program.code(arguments.site.file).dialect == Dialect::Java
            && receiver.any(|atom| matches!(atom, Atom::Library(_)));
        if receiver.atoms().all(is_foreign)
            && !is_static
            && let Some(response) = self.call_by_shape(name, arguments)
        {
            return response;
        }
        if behaviour.is_none()
            && !receiver.is_empty()
            && receiver.atoms().all(|atom| self.is_untyped(atom))
            && let Some(method) = self.program.only_method(name, self.activation().closure.function)
        {
            return self.call_closure(self.method_closure(method, None), arguments);
        }
        let changes_receiver = matches!(behaviour, Some(Method::Add | Method::Put)) || name == "Provider";
        let receiver = &if changes_receiver { receiver.clone() } else { self.unboxed(receiver) };
        match behaviour {
            Some(behaviour) => self.known_method(behaviour, receiver, name, arguments),
            None if name == "Provider" => {
                let provided = self.member(&arguments.at(0), "value".into(), arguments.site);
                self.add_to(receiver, &provided)
            }
            None => self.unknown_method(receiver, arguments),
        }
    }

    /// An ORM's query is a library's value too, but what it returns is often the application's own object.
    fn is_untyped(&self, atom: Atom) -> bool {
        match atom {
            Atom::Typed(ty) => {
                self.ty(ty).class.is_none() && matches!(self.ty(ty).name.as_str(), "Any" | "any" | "Object")
            }
            // An imported object such as `current_user` stands in for one of the application's.
            Atom::Library(path) => {
                path.rsplit_once('.').is_some_and(|(_, name)| name.starts_with(char::is_lowercase))
            }
            atom => atom == Atom::Unknown,
        }
    }

    fn known_method(
        &mut self,
        behaviour: Method,
        receiver: &Value,
        name: Name,
        arguments: &Arguments,
    ) -> Value {
        let (site, first) = (arguments.site, arguments.at(0));
        let last = arguments.positional.last().cloned().unwrap_or_default();
        match behaviour {
            Method::Get | Method::Remove => self.get(receiver, name, arguments),
            Method::Put if arguments.positional.len() < 2 => self.add_to(receiver, &first),
            Method::Put => {
                self.set_index(receiver, &first, &last, arguments.site_of(0));
                if name == "setdefault" { self.index(receiver, &first, site) } else { receiver.clone() }
            }
            Method::Add if arguments.positional.is_empty() => self.elements(receiver),
            Method::Add => self.add_to(receiver, &last),
            Method::Merge => {
                let named = if arguments.named.is_empty() {
                    Value::default()
                } else {
                    self.keyword_dictionary(arguments)
                };
                let (elements, merged) = (self.elements(&first), first.with(&named));
                for id in receiver.objects() {
                    let is_list = self.is_sequence(Atom::Object(id));
                    let (slot, added) =
                        if is_list { (Slot::Any, &elements) } else { (Slot::Spread, &merged) };
                    self.store(Owner::Object(id), slot, added);
                }
                Value::unknown()
            }
            Method::SetState => self.set_react_state(receiver, arguments),
            Method::Element => {
                let elements = self.elements(receiver);
                self.call_back(arguments, &elements);
                elements
            }
            Method::Values => {
                let values = self.values_of(receiver);
                self.collection(Kind::List, site, &values)
            }
            Method::Keys | Method::Items => {
                let keys = receiver
                    .objects()
                    .map(|id| self.load(Owner::Object(id), Slot::Keys))
                    .collect::<Value>()
                    .or_unknown();
                let values = self.values_of(receiver);
                let item = if behaviour == Method::Keys {
                    keys
                } else {
                    self.sequence(Kind::Tuple, site, &[keys, values])
                };
                self.collection(Kind::List, site, &item)
            }
            Method::Map => {
                let elements = self.elements(receiver);
                let mapped = self.call_back(arguments, &elements);
                let is_list = receiver.any(|atom| self.is_sequence(atom) || self.is_typed_list(atom));
                if is_list && name != "reduce" { self.collection(Kind::List, site, &mapped) } else { mapped }
            }
            // A second function handles failures.
            Method::Then if first.is_empty() => receiver.clone(),
            Method::Then => self.call_back_once(&Arguments::new(site, [first]), receiver),
            Method::Pipe => arguments.positional.iter().fold(receiver.clone(), |value, operator| {
                let observers = operator.only(|atom| self.kind_of(atom) == Some(Kind::Tuple));
                let observers = self.elements(&observers);
                let given = Arguments::new(site, [value.clone()]);
                self.call(&observers.only(Atom::is_callable), &given);
                if operator.any(Atom::is_callable) {
                    self.call(&operator.only(Atom::is_callable), &given)
                } else {
                    value
                }
            }),
            Method::Collect => {
                let elements = self.elements(
                    &receiver.clone().with(&first.only(|atom| atom.is_payload() || self.is_sequence(atom))),
                );
                let picked = self.call_back(arguments, &elements).only(Atom::is_traced);
                self.collection(Kind::List, site, &elements.with(&picked))
            }
            Method::Fallback => {
                let supplied = self.call(&first.only(Atom::is_callable), &Arguments::new(site, []));
                receiver.clone().with(&supplied).with(&first.only(|atom| !atom.is_callable()))
            }
            Method::Wrap if !arguments.positional.is_empty() && !receiver.any(Atom::is_payload) => {
                if first.any(|atom| atom != Atom::Unknown) {
                    first
                } else {
                    self.bind_to_type_argument(&first, arguments)
                }
            }
            Method::Wrap | Method::Same => receiver.clone(),
            Method::Invoke if !receiver.any(Atom::is_payload) => self.invoke_argument(arguments),
            Method::Invoke => receiver.clone(),
            Method::Dictionary => {
                let id = self.allocate(Kind::Dictionary, site);
                Atom::Object(id).into()
            }
            Method::Render => self.render_call(arguments),
            Method::AngularRegister => self.angular_register(name, arguments),
            Method::Opaque => Value::unknown(),
        }
    }

    fn get(&mut self, receiver: &Value, name: Name, arguments: &Arguments) -> Value {
        let (key, site) = (arguments.at(0), arguments.site_of(0));
        if arguments.positional.is_empty() {
            let lists = receiver.only(|atom| self.is_sequence(atom) && name == "pop");
            return if lists.is_empty() { receiver.clone() } else { self.elements(&lists) };
        }
        if let Some(pointer) = key.texts().find(|text| name == "at" && text.starts_with('/')) {
            let keys = pointer.split('/').filter(|part| part.starts_with(|c: char| !c.is_ascii_digit()));
            return keys.fold(receiver.clone(), |value, key| self.index(&value, &Value::text(key), site));
        }
        let found = self.index(receiver, &key, site);
        let default = arguments.at_or(1, &["default"]);
        let is_unset =
            |atom| matches!(atom, Atom::Library(_)) || (name == "getProperty" && !atom.is_traced());
        match key.texts().next().filter(|_| found.any(is_unset)) {
            Some(key) => self.setting(&key, &default),
            None => found.with(&default),
        }
    }

    fn add_to(&mut self, receiver: &Value, added: &Value) -> Value {
        for id in receiver.objects() {
            if self.is_sequence(Atom::Object(id)) {
                self.store(Owner::Object(id), Slot::Any, added);
            }
        }
        Value::unknown()
    }

    pub(crate) fn values_of(&mut self, collection: &Value) -> Value {
        let values = |atom| match atom {
            Atom::Object(id) if !self.is_sequence(atom) => self.load(Owner::Object(id), Slot::Any),
            _ => self.elements(&atom.into()),
        };
        collection.atoms().map(values).collect()
    }

    fn is_typed_list(&self, atom: Atom) -> bool {
        matches!(atom, Atom::Typed(ty) if TYPES.lists.contains(&self.ty(self.unwrapped(ty)).name))
    }

    /// Filters, sorts and the like keep their receiver, and show its elements to their callbacks.
    fn unknown_method(&mut self, receiver: &Value, arguments: &Arguments) -> Value {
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
        let elements = self.elements(&kept);
        self.call_back(arguments, &elements);
        self.bind_to_type_argument(&kept, arguments)
    }

    /// The functions among the arguments, with the methods of listeners such as `{ next: ... }`.
    pub(crate) fn callbacks(&mut self, arguments: &Arguments) -> Value {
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
                None => {
                    _ = found
                        .add(&self.load(Owner::Object(id), Slot::Key("next".into())).only(Atom::is_callable))
                }
                _ => {}
            }
        }
        found
    }

    /// Libraries differ on whether the element comes first or second, so it is given as both.
    pub(crate) fn call_back(&mut self, arguments: &Arguments, given: &Value) -> Value {
        let callbacks = self.callbacks(arguments);
        self.call(&callbacks, &Arguments::new(arguments.site, [given.clone(), given.clone()]))
    }

    pub(crate) fn call_back_once(&mut self, arguments: &Arguments, given: &Value) -> Value {
        let callbacks = self.callbacks(arguments);
        self.call(&callbacks, &Arguments::new(arguments.site, [given.clone()]))
    }
}
