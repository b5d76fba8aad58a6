//! Objects, lists and dictionaries: one for each place and activation that makes one.

use api_model::Name;

use super::{
    machine::{ActivationId, Machine, OUTSIDE},
    program::{ClassRef, FileId, Site},
    text::is_exact,
    value::{Atom, ObjectId, PayloadId, Value},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Owner {
    Object(ObjectId),
    Activation(ActivationId),
    /// What code has assigned to a payload's fields.
    Payload(PayloadId),
    /// The view objects that a script has made for its page.
    Page(FileId),
    /// Things registered under a name, such as controllers, components and shared stores.
    Registry,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Slot {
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
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Dictionary,
    List,
    Tuple,
    /// A box around a value, such as a `ref` or a subject.
    Holder,
    Instance,
    /// The instance that a framework injects. It also sees what is assigned to any other instance.
    Shared,
    /// A dictionary that a library keeps for the whole application.
    Store,
    Router,
    /// A class that is made from a list of names.
    Record,
}

#[derive(Clone, Debug)]
pub(crate) struct Object {
    pub(crate) kind: Kind,
    pub(crate) class: Option<ClassRef>,
    pub(crate) site: Site,
    /// The activation that made it.
    pub(crate) scope: ActivationId,
    pub(crate) keys: Vec<(Name, Site)>,
    pub(crate) deleted: Vec<Name>,
    pub(crate) length: u32,
}

impl Machine<'_> {
    pub(crate) fn object(&self, id: ObjectId) -> &Object {
        &self.objects[id as usize]
    }

    pub(crate) fn kind_of(&self, atom: Atom) -> Option<Kind> {
        if let Atom::Object(id) = atom { Some(self.object(id).kind) } else { None }
    }

    pub(crate) fn is_sequence(&self, atom: Atom) -> bool {
        matches!(self.kind_of(atom), Some(Kind::List | Kind::Tuple | Kind::Holder))
    }

    pub(crate) fn is_shared_instance(&self, id: ObjectId) -> bool {
        self.object(id).kind == Kind::Shared
    }

    pub(crate) fn allocate(&mut self, kind: Kind, site: Site) -> ObjectId {
        self.allocate_in(self.current, kind, site, None).0
    }

    /// Also says whether the object is new.
    pub(crate) fn allocate_in(
        &mut self,
        scope: ActivationId,
        kind: Kind,
        site: Site,
        class: Option<ClassRef>,
    ) -> (ObjectId, bool) {
        let count = self.objects.len();
        let entry = self.objects.entry((scope, site, kind as u8));
        let id = entry.index();
        entry.or_insert(Object {
            kind,
            class,
            site,
            scope,
            keys: Vec::new(),
            deleted: Vec::new(),
            length: 0,
        });
        (id as ObjectId, id == count)
    }

    /// The one store of this name.
    pub(crate) fn store_named(&mut self, name: Name) -> ObjectId {
        if let Some(known) = self.load(Owner::Registry, Slot::Late(name)).objects().next() {
            return known;
        }
        let site = Site { file: 0, mark: u32::MAX - self.objects.len() as u32 };
        let (id, _) = self.allocate_in(OUTSIDE, Kind::Store, site, None);
        self.store(Owner::Registry, Slot::Late(name), &Atom::Object(id).into());
        id
    }

    pub(crate) fn collection(&mut self, kind: Kind, site: Site, elements: &Value) -> Value {
        let id = self.allocate(kind, site);
        self.store(Owner::Object(id), Slot::Any, elements);
        Atom::Object(id).into()
    }

    pub(crate) fn sequence(&mut self, kind: Kind, site: Site, items: &[Value]) -> Value {
        let id = self.allocate(kind, site);
        self.objects[id as usize].length = items.len() as u32;
        for (position, item) in (0..).zip(items) {
            self.store(Owner::Object(id), Slot::Position(position), item);
            self.store(Owner::Object(id), Slot::Any, item);
        }
        Atom::Object(id).into()
    }

    pub(crate) fn dictionary(&mut self, site: Site, entries: &[(&str, Value)]) -> Value {
        let id = self.allocate(Kind::Dictionary, site);
        entries.iter().for_each(|(key, value)| self.put(id, (*key).into(), value, site));
        Atom::Object(id).into()
    }

    pub(crate) fn put(&mut self, id: ObjectId, key: Name, value: &Value, site: Site) {
        let object = &mut self.objects[id as usize];
        if !object.keys.iter().any(|(held, _)| *held == key) {
            object.keys.push((key, site));
        }
        self.store(Owner::Object(id), Slot::Key(key), value);
        match (self.object(id).kind, self.object(id).class) {
            (Kind::Instance, Some(class)) => {
                self.store(Owner::Object(id), Slot::Any, value);
                let shared = self.shared_object(class).0;
                self.put(shared, key, &value.only(Atom::is_traced), site);
            }
            (Kind::Shared, _) => {}
            _ => self.store(Owner::Object(id), Slot::Any, value),
        }
    }

    pub(crate) fn shared_object(&mut self, class: ClassRef) -> (ObjectId, bool) {
        let site = Site { file: class.file, mark: self.program.class(class).mark };
        self.allocate_in(OUTSIDE, Kind::Shared, site, Some(class))
    }

    pub(crate) fn put_under(&mut self, id: ObjectId, key: &Value, value: &Value, site: Site) {
        let names: Vec<Name> = key.texts().filter(|text| is_exact(text)).collect();
        if names.is_empty() && !self.is_sequence(Atom::Object(id)) {
            self.store(Owner::Object(id), Slot::Dynamic, &value.clone().or_unknown());
            self.store(Owner::Object(id), Slot::Keys, key);
        }
        self.store(Owner::Object(id), Slot::Any, value);
        names.into_iter().for_each(|name| self.put(id, name, value, site));
    }

    /// Everything that was spread into an object, directly or not.
    pub(crate) fn spread_into(&mut self, id: ObjectId) -> Value {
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
    pub(crate) fn elements(&mut self, value: &Value) -> Value {
        value.atoms().map(|atom| self.elements_of(atom)).collect()
    }

    fn elements_of(&mut self, atom: Atom) -> Value {
        match atom {
            Atom::Object(id) if self.is_sequence(atom) => {
                let elements = self.load(Owner::Object(id), Slot::Any);
                if elements.any(|atom| atom != Atom::Unknown) {
                    return elements;
                }
                let declared = self.load(Owner::Object(id), Slot::Declared);
                if declared.is_empty() { elements } else { self.elements(&declared) }
            }
            // Python loops over keys, and templates over values. A generator stands for what it yields.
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
            Atom::Body(_) | Atom::Response(_) | Atom::Class(_) | Atom::Function(_) => atom.into(),
            _ => Value::unknown(),
        }
    }

    /// The items of a literal list or tuple, in order.
    pub(crate) fn positions(&mut self, value: &Value) -> Vec<Value> {
        let length = value.objects().map(|id| self.object(id).length).max().unwrap_or(0);
        if !self.affords(length as usize) {
            return Vec::new();
        }
        (0..length).map(|position| self.at_position(value, position)).collect()
    }

    pub(crate) fn at_position(&mut self, value: &Value, position: u32) -> Value {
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
    pub(crate) fn unboxed(&mut self, value: &Value) -> Value {
        let unbox = |atom| {
            if self.kind_of(atom) == Some(Kind::Holder) { self.elements_of(atom) } else { atom.into() }
        };
        value.atoms().map(unbox).collect()
    }
}
