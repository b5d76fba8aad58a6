//! Objects, lists and dictionaries: one for each place and activation that makes one.

use api_model::Name;
use api_source::program::{ClassRef, Site, Symbol};

use crate::{
    machine::{ActivationId, Machine, Map, OUTSIDE, Set},
    native::Native,
    text::is_exact,
    value::{Atom, ObjectId, PayloadId, Value},
};

/// An object with more strings than this is data, and no options.
const FEW_KEYS: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Owner {
    Object(ObjectId),
    Activation(ActivationId),
    /// What code has assigned to a payload's fields.
    Payload(PayloadId),
    /// What has been set up on a client after it was made.
    Client(u32),
    /// What a framework keeps for the whole application.
    Topic(&'static str),
    /// What was put into a container that has no model.
    Foreign(Atom),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Slot {
    Key(Name),
    Position(u32),
    /// Every value of a dictionary, or every element of a list.
    Any,
    /// Values stored under keys that are not known.
    Dynamic,
    /// Keys that are not strings.
    Keys,
    /// What was spread or merged into it.
    Spread,
    /// What an inner function assigned to a variable.
    Late(Name),
    /// The declared type of a collection, for when it is never seen being filled.
    Declared,
    /// What a library keeps in it, out of the application's sight.
    Hidden(&'static str),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    Dictionary,
    List,
    Tuple,
    /// A box around a value, such as a `ref` or a subject.
    Holder,
    Instance,
    /// The instance that a framework injects. It also sees what is assigned to any other instance.
    Shared,
    /// A dictionary for the whole application. What was not put into it comes from outside.
    Store,
    Native(&'static Native),
}

/// What tells one object from another: the activation and the place that make it, its kind, and a tag where one place
/// makes several. What exists once for the application has no place.
pub(crate) type Birth = (ActivationId, Option<Site>, Kind, Name);

#[derive(Clone)]
pub struct Object {
    pub kind: Kind,
    pub class: Option<ClassRef>,
    pub site: Site,
    /// The activation that made it.
    pub(crate) scope: ActivationId,
    pub keys: Map<Name, Site>,
    /// Where the strings stand that a literal has under its keys, or that a list has as its items.
    pub(crate) strings: Vec<(Name, Site)>,
    pub deleted: Vec<Name>,
    /// The keys that a literal sets after spreading something into itself.
    pub(crate) overrides: Vec<Name>,
    /// Of a literal list.
    pub(crate) length: u32,
    pub(crate) has_spread: bool,
    /// Of a shared instance: its constructor has been run.
    pub(crate) is_built: bool,
    /// A key that is known to hold nothing else, so that a comparison with it can be decided.
    pub(crate) fixed: Option<Name>,
}

impl Machine<'_> {
    pub fn object(&self, id: ObjectId) -> &Object {
        &self.objects[id as usize]
    }

    pub fn kind_of(&self, atom: Atom) -> Option<Kind> {
        if let Atom::Object(id) = atom { Some(self.object(id).kind) } else { None }
    }

    pub fn is_sequence(&self, atom: Atom) -> bool {
        match self.kind_of(atom) {
            Some(Kind::Native(native)) => native.is_sequence,
            kind => matches!(kind, Some(Kind::List | Kind::Tuple | Kind::Holder)),
        }
    }

    /// Those of a value's objects that are of this kind.
    pub fn of_kind(&self, value: &Value, kind: Kind) -> Value {
        value.only(|atom| self.kind_of(atom) == Some(kind))
    }

    pub fn is_shared_instance(&self, id: ObjectId) -> bool {
        self.object(id).kind == Kind::Shared
    }

    pub fn allocate(&mut self, kind: Kind, site: Site) -> ObjectId {
        self.allocate_for(kind, site, Name::default())
    }

    /// As [`Self::allocate`], where one place makes one for each `tag`.
    pub fn allocate_for(&mut self, kind: Kind, site: Site, tag: Name) -> ObjectId {
        self.born((self.current, Some(site), kind, tag), None)
    }

    /// The application's one object of this kind and name.
    pub fn singleton(&mut self, kind: Kind, name: &str) -> ObjectId {
        self.born((OUTSIDE, None, kind, name.into()), None)
    }

    pub fn instantiate(&mut self, class: ClassRef, site: Site, tag: Name) -> ObjectId {
        self.born((self.current, Some(site), Kind::Instance, tag), Some(class))
    }

    fn born(&mut self, birth: Birth, class: Option<ClassRef>) -> ObjectId {
        let ((scope, site, kind, _), entry) = (birth, self.objects.entry(birth));
        let id = entry.index();
        entry.or_insert_with(|| {
            self.budget.charge_records(2);
            let (keys, strings, deleted, overrides, length, has_spread, is_built, fixed) = Default::default();
            Object {
                kind,
                class,
                site: site.unwrap_or_default(),
                scope,
                keys,
                strings,
                deleted,
                overrides,
                length,
                has_spread,
                is_built,
                fixed,
            }
        });
        id as ObjectId
    }

    pub fn collection(&mut self, kind: Kind, site: Site, elements: &Value) -> Value {
        let id = self.allocate(kind, site);
        self.store(Owner::Object(id), Slot::Any, elements);
        Atom::Object(id).into()
    }

    pub fn sequence(&mut self, kind: Kind, site: Site, items: &[Value]) -> Value {
        let id = self.allocate(kind, site);
        self.objects[id as usize].length = items.len() as u32;
        for (position, item) in (0..).zip(items) {
            self.store(Owner::Object(id), Slot::Position(position), item);
            self.store(Owner::Object(id), Slot::Any, item);
        }
        Atom::Object(id).into()
    }

    pub fn dictionary(&mut self, site: Site, entries: &[(&str, Value)]) -> Value {
        let id = self.allocate(Kind::Dictionary, site);
        entries.iter().for_each(|(key, value)| self.put(id, (*key).into(), value, site));
        Atom::Object(id).into()
    }

    pub fn put(&mut self, id: ObjectId, key: Name, value: &Value, site: Site) {
        self.objects[id as usize].keys.entry(key).or_insert(site);
        self.store(Owner::Object(id), Slot::Key(key), value);
        match (self.object(id).kind, self.object(id).class) {
            (Kind::Instance, Some(class)) => {
                self.store(Owner::Object(id), Slot::Any, value);
                let shared = self.shared_object(class);
                self.put(shared, key, &value.only(Atom::is_traced), site);
            }
            (Kind::Shared, _) => {}
            _ => self.store(Owner::Object(id), Slot::Any, value),
        }
    }

    pub fn shared_object(&mut self, class: ClassRef) -> ObjectId {
        let site = Site { file: class.file, mark: self.program.class(class).mark };
        self.born((OUTSIDE, Some(site), Kind::Shared, Name::default()), Some(class))
    }

    /// Sets a key that nothing else will set. Code that runs for its other values is then passed over.
    pub fn fix(&mut self, id: ObjectId, key: &str, value: &Value, site: Site) {
        self.objects[id as usize].fixed = Some(key.into());
        self.put(id, key.into(), value, site);
    }

    pub fn merge(&mut self, id: ObjectId, sources: &Value) {
        self.store(Owner::Object(id), Slot::Spread, sources);
    }

    /// The objects of a value, with all that were spread into them.
    fn with_spreads(&mut self, value: &Value) -> Vec<ObjectId> {
        let spread: Value = value.objects().map(|id| self.spread_into(id)).collect();
        spread.with(value).objects().collect()
    }

    /// What the objects hold under a key. Unlike [`Self::member`], this is the framework's look and no read by the code.
    pub fn key_of(&mut self, objects: &Value, key: &str) -> Value {
        self.with_spreads(objects)
            .into_iter()
            .map(|id| self.load(Owner::Object(id), Slot::Key(key.into())))
            .collect()
    }

    /// Each key of the objects or the modules, with its value, and the place of that if it is a string or else its own.
    pub fn entries(&mut self, objects: &Value) -> Vec<(Name, Value, Site)> {
        let mut entries = Vec::new();
        for id in self.with_spreads(objects) {
            self.load(Owner::Object(id), Slot::Any);
            for (key, site) in self.object(id).keys.clone() {
                let string = self
                    .object(id)
                    .strings
                    .iter()
                    .take(FEW_KEYS)
                    .find(|(held, _)| *held == key)
                    .map(|&(_, site)| site);
                entries.push((key, self.load(Owner::Object(id), Slot::Key(key)), string.unwrap_or(site)));
            }
        }
        for atom in objects.atoms() {
            let Atom::Module(path) = atom else { continue };
            let Some(file) = self.program.module_file(path) else { continue };
            for &name in &self.program.code(file).functions[0].locals {
                let site = Site { file, mark: 0 };
                entries.push((name, self.symbol_value(Symbol::Variable(file, name), site), site));
            }
        }
        entries
    }

    pub fn put_under(&mut self, id: ObjectId, key: &Value, value: &Value, site: Site) {
        let names: Vec<Name> = key.texts().filter(|text| is_exact(text)).collect();
        if names.is_empty() && !self.is_sequence(Atom::Object(id)) {
            self.store(Owner::Object(id), Slot::Dynamic, &value.clone().or_unknown());
            self.store(Owner::Object(id), Slot::Keys, key);
        }
        self.store(Owner::Object(id), Slot::Any, value);
        names.into_iter().for_each(|name| self.put(id, name, value, site));
    }

    /// Everything that was spread into an object, directly or not.
    pub fn spread_into(&mut self, id: ObjectId) -> Value {
        let mut all = self.load(Owner::Object(id), Slot::Spread);
        let mut pending: Vec<ObjectId> = all.objects().collect();
        while let Some(inner) = pending.pop() {
            for atom in self.load(Owner::Object(inner), Slot::Spread).atoms() {
                if let (true, Atom::Object(deeper)) = (all.insert(atom), atom) {
                    pending.push(deeper);
                }
            }
        }
        all.only(|atom| atom != Atom::Object(id))
    }

    /// What a loop over the value sees.
    pub fn elements(&mut self, value: &Value) -> Value {
        value.atoms().map(|atom| self.elements_of(atom)).collect()
    }

    fn elements_of(&mut self, atom: Atom) -> Value {
        match atom {
            Atom::Object(id) if self.is_sequence(atom) => {
                let elements = self.load(Owner::Object(id), Slot::Any);
                if elements.any(|atom| !atom.is_unknown()) {
                    return elements;
                }
                let declared = self.load(Owner::Object(id), Slot::Declared);
                if declared.is_empty() { elements } else { self.elements(&declared) }
            }
            // Some languages loop over keys, and templates over values. A generator stands for what it yields.
            Atom::Object(id) => self.load(Owner::Object(id), Slot::Keys).with(&atom.into()),
            Atom::Typed(ty) => {
                let container = self.unwrapped(ty);
                let element = self.content_type(container).or_else(|| {
                    self.ty(container)
                        .arguments
                        .first()
                        .copied()
                        .filter(|_| self.ty(container).class.is_none())
                });
                Atom::Typed(element.unwrap_or(container)).into()
            }
            Atom::Body(_) | Atom::Response(_) | Atom::Class(_) | Atom::Function(_) | Atom::Unknown(_) => {
                atom.into()
            }
            _ => Value::unknown(),
        }
    }

    /// The values of dictionaries, and the elements of anything else.
    pub fn values_of(&mut self, collection: &Value) -> Value {
        let values = |atom| match atom {
            Atom::Object(id) if !self.is_sequence(atom) => {
                let spread = self.spread_into(id).only(Atom::is_payload);
                self.load(Owner::Object(id), Slot::Any).with(&spread)
            }
            _ => self.elements_of(atom),
        };
        collection.atoms().map(values).collect()
    }

    /// Everything that lists hold or were joined from, however many that is, with what is no list.
    pub fn members_of(&mut self, value: &Value) -> Vec<Atom> {
        let mut all = Set::from_iter(value.atoms());
        for next in 0.. {
            let Some(&atom) = all.get_index(next).filter(|_| self.affords(1)) else { break };
            if let Atom::Object(id) = atom
                && self.is_sequence(atom)
            {
                let held = [
                    self.load(Owner::Object(id), Slot::Any),
                    self.load(Owner::Object(id), Slot::Hidden("parts")),
                ];
                all.extend(self.positions(&atom.into()).iter().chain(&held).flat_map(Value::atoms));
            }
        }
        all.into_iter().filter(|&atom| !self.is_sequence(atom)).collect()
    }

    /// The strings in literal lists, each with its place.
    pub fn listed_strings(&self, lists: &Value) -> Vec<(Name, Site)> {
        let lists = lists.objects().filter(|&id| self.is_sequence(Atom::Object(id)));
        lists.flat_map(|id| self.object(id).strings.clone()).collect()
    }

    /// The items of a literal list or tuple, in order.
    pub fn positions(&mut self, value: &Value) -> Vec<Value> {
        let length = value.objects().map(|id| self.object(id).length).max().unwrap_or(0);
        if !self.affords(length as usize) {
            return Vec::new();
        }
        (0..length).map(|position| self.at_position(value, position)).collect()
    }

    pub fn at_position(&mut self, value: &Value, position: u32) -> Value {
        let at = |atom| match atom {
            Atom::Object(id) if position < self.object(id).length => {
                self.load(Owner::Object(id), Slot::Position(position))
            }
            Atom::Object(id) if !self.is_sequence(atom) => self.load(Owner::Object(id), Slot::Any),
            _ => self.elements_of(atom),
        };
        value.atoms().map(at).collect()
    }

    /// The value with each holder replaced by its content.
    pub fn unboxed(&mut self, value: &Value) -> Value {
        let unbox = |atom| {
            if self.kind_of(atom) == Some(Kind::Holder) { self.elements_of(atom) } else { atom.into() }
        };
        value.atoms().map(unbox).collect()
    }
}
