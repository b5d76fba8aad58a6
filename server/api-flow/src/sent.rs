//! The keys that a request is seen to send.

use api_model::{
    Name,
    places::Places,
    surface::Part,
    usage::{HttpCall, Sent},
};
use api_source::{index::is_value_like, program::Site};

use crate::{
    heap::{Kind, Owner, Slot},
    machine::{Machine, Set},
    value::{Atom, TypeId, Value},
};

const MAX_DEPTH: usize = 3;
/// A call keeps this many keys.
const MAX_SENT: usize = 200;

impl Machine<'_> {
    /// Adds the keys of a value that stands at a path of the request, and those beneath them.
    pub(crate) fn add_sent(
        &mut self,
        call: &mut HttpCall,
        (part, path): (Part, &[Name]),
        value: &Value,
        places: &mut Places,
    ) {
        for (key, held, site, is_spelt) in self.entries_sent(value) {
            if call.sent.len() >= MAX_SENT || !self.affords(4) {
                return;
            }
            // A generated client spells every key, whichever its callers give.
            if self.is_generated(site) && !self.generated.is_named(key) {
                continue;
            }
            let path = [path, &[key]].concat();
            let is_whole = held.objects().next().is_some() && self.keys_of(&held).1;
            let values = held.texts().filter(|text| is_value_like(text)).collect();
            let is_spelt = is_spelt && !self.is_generated(site);
            let sent = Sent {
                part,
                path: path.clone(),
                place: self.place(site, places),
                is_spelt,
                is_whole,
                values,
            };
            if !call.sent.contains(&sent) {
                call.sent.push(sent);
                if path.len() < MAX_DEPTH {
                    self.add_sent(
                        call,
                        (part, &path),
                        &held.only(|atom| matches!(atom, Atom::Object(_))),
                        places,
                    );
                }
            }
        }
    }

    /// Each with its value, its place, and whether code gives it one.
    fn entries_sent(&mut self, value: &Value) -> Vec<(Name, Value, Site, bool)> {
        let value = self.unboxed(value);
        let value = self.flattened(&value);
        let dictionaries = self.of_kind(&value, Kind::Dictionary);
        let spelt = |(key, held, site): (Name, Value, Site)| {
            (key, held.clone(), site, !held.is_empty() && !held.any(Atom::is_payload))
        };
        let mut entries = Vec::from_iter(self.entries(&dictionaries).into_iter().map(spelt));
        for ty in Vec::from_iter(value.atoms().filter_map(|atom| self.type_sent(atom))) {
            let model = self.model(ty);
            let declared = model
                .properties
                .iter()
                .filter_map(|it| Some((it.sent_as, Value::default(), it.site?, false)));
            entries.extend(declared.filter(|_| !model.is_open));
        }
        entries
    }

    fn type_sent(&mut self, atom: Atom) -> Option<TypeId> {
        match atom {
            Atom::Object(id) => self.object(id).class.map(|class| self.type_of_class(class)),
            Atom::Typed(ty) => Some(ty),
            Atom::Body(id) => self.payloads[id as usize].ty,
            _ => None,
        }
    }

    /// The keys of what is sent, and whether those are all of them.
    pub(crate) fn keys_of(&mut self, value: &Value) -> (Vec<Name>, bool) {
        let (mut keys, mut is_whole) = (Set::default(), true);
        let value = self.unboxed(value);
        let spread: Value = value.objects().map(|id| self.spread_into(id)).collect();
        for atom in value.with(&spread).atoms() {
            let ty = match atom {
                Atom::Object(id) if self.object(id).kind == Kind::Dictionary => {
                    is_whole &= self.peek(Owner::Object(id), Slot::Dynamic).next().is_none();
                    keys.extend(self.object(id).keys.keys().copied());
                    continue;
                }
                other => self.type_sent(other),
            };
            // A description does not say which of its keys a value has, but it has no others.
            let is_described = ty.is_some_and(|ty| self.ty(ty).dialect.rules().has_structural_types);
            match ty.map(|ty| self.model(ty)).filter(|model| model.written_as.is_none()) {
                Some(_) if is_described && !keys.is_empty() => {}
                Some(model) if !model.is_open => {
                    keys.extend(model.properties.iter().flat_map(|it| [it.sent_as, it.code_name]))
                }
                _ => is_whole = false,
            }
        }
        if self.affords_copies(keys.len()) {
            (keys.into_iter().collect(), is_whole)
        } else {
            (Vec::new(), false)
        }
    }
}
