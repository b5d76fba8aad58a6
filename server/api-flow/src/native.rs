//! Objects and functions that a library makes, whose behaviour a framework's module gives.

use std::rc::Rc;

use api_model::Name;
use api_source::program::Site;

use crate::{
    arguments::Arguments,
    heap::{Kind, Owner, Slot},
    machine::{Machine, OUTSIDE},
    value::{Atom, ObjectId, Value},
};

/// What one kind of such object does. Where a function gives nothing, it acts as a dictionary.
pub struct Native {
    /// Tells it from every other kind.
    pub name: &'static str,
    pub call: Option<fn(&mut Machine<'_>, ObjectId, &Arguments) -> Value>,
    pub member: fn(&mut Machine<'_>, ObjectId, Name, Site) -> Option<Value>,
    pub method: fn(&mut Machine<'_>, ObjectId, &Arguments) -> Option<Value>,
    /// A loop over it sees what it holds.
    pub is_sequence: bool,
    pub is_router: bool,
    /// Routes, requests or replies are made through it, so each function that is given one keeps its callers apart.
    pub is_exchanged: bool,
}

impl Native {
    pub const fn named(name: &'static str) -> Self {
        Self {
            name,
            call: None,
            member: |_, _, _, _| None,
            method: |_, _, _| None,
            is_sequence: false,
            is_router: false,
            is_exchanged: false,
        }
    }

    pub const fn function(
        name: &'static str,
        call: fn(&mut Machine<'_>, ObjectId, &Arguments) -> Value,
    ) -> Self {
        Self { call: Some(call), ..Self::named(name) }
    }
}

impl PartialEq for Native {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Native {}

impl std::hash::Hash for Native {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

impl Machine<'_> {
    /// Makes one, with values that only its own functions can see.
    pub fn native(&mut self, kind: &'static Native, site: Site, hidden: &[(&'static str, &Value)]) -> Value {
        self.native_for(kind, site, Name::default(), hidden)
    }

    /// As [`Self::native`], where one place makes one for each `tag`.
    pub fn native_for(
        &mut self,
        kind: &'static Native,
        site: Site,
        tag: Name,
        hidden: &[(&'static str, &Value)],
    ) -> Value {
        let id = self.allocate_for(Kind::Native(kind), site, tag);
        hidden.iter().for_each(|(name, value)| self.hide(id, name, value));
        self.value_of(id)
    }

    /// The one that this place makes for `tag`, whoever runs it.
    pub fn native_at(&mut self, kind: &'static Native, site: Site, tag: Name) -> ObjectId {
        let running = std::mem::replace(&mut self.current, OUTSIDE);
        let id = self.allocate_for(Kind::Native(kind), site, tag);
        self.current = running;
        id
    }

    pub fn value_of(&self, id: ObjectId) -> Value {
        match self.object(id).kind {
            Kind::Native(native) if native.call.is_some() => Atom::Native(id).into(),
            _ => Atom::Object(id).into(),
        }
    }

    /// Those of one kind that a value may be.
    pub fn natives(&self, value: &Value, kind: &'static Native) -> Vec<ObjectId> {
        let of_kind = |atom| match atom {
            Atom::Object(id) | Atom::Native(id) if self.object(id).kind == Kind::Native(kind) => Some(id),
            _ => None,
        };
        value.atoms().filter_map(of_kind).collect()
    }

    pub fn hide(&mut self, id: ObjectId, name: &'static str, value: &Value) {
        self.store(Owner::Object(id), Slot::Hidden(name), value);
    }

    pub fn hidden(&mut self, id: ObjectId, name: &'static str) -> Value {
        self.load(Owner::Object(id), Slot::Hidden(name))
    }

    /// What the natives of one kind in a value hide under a name.
    pub fn hidden_in(&mut self, value: &Value, kind: &'static Native, name: &'static str) -> Value {
        self.natives(value, kind).into_iter().map(|id| self.hidden(id, name)).collect()
    }

    /// Adds to what a framework keeps for the whole application, such as its components by name.
    pub fn publish(&mut self, topic: &'static str, key: &str, value: &Value) {
        self.store(Owner::Topic(topic), Slot::Key(key.into()), value);
    }

    pub fn published(&mut self, topic: &'static str, key: &str) -> Value {
        self.load(Owner::Topic(topic), Slot::Key(key.into()))
    }

    /// What a framework works out once from the program.
    pub fn cached<T: 'static>(&mut self, make: impl FnOnce(&mut Self) -> T) -> Rc<T> {
        let key = std::any::TypeId::of::<T>();
        if let Some(known) = self.caches.get(&key).and_then(|known| known.clone().downcast().ok()) {
            return known;
        }
        let made = Rc::new(make(self));
        self.caches.insert(key, made.clone());
        made
    }
}
