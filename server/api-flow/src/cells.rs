//! The cells in which objects and captured variables keep their values, each with the activations that have read it.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{
    heap::{Owner, Slot},
    machine::{ActivationId, Set},
    value::Value,
};
use api_model::Name;

#[derive(Default)]
pub(crate) struct Cell {
    pub(crate) value: Value,
    readers: SmallVec<[ActivationId; 4]>,
}

impl Cell {
    pub(crate) fn read_by(&mut self, reader: ActivationId) -> Value {
        if self.readers.last() != Some(&reader) {
            // A cell that never grows would else gain a reader with every run.
            if self.readers.len() == self.readers.capacity() {
                self.readers.sort_unstable();
                self.readers.dedup();
                self.readers.reserve(self.readers.len() / 2);
            }
            self.readers.push(reader);
        }
        self.value.clone()
    }

    pub(crate) fn take_readers(&mut self) -> SmallVec<[ActivationId; 4]> {
        std::mem::take(&mut self.readers)
    }
}

type CellId = u32;

/// There are millions in a large application, so the common ones are found by small keys, or by none.
#[derive(Default)]
pub(crate) struct Cells {
    all: Vec<Cell>,
    /// For each object, the slots that nearly every read of it asks.
    of_objects: Vec<[Option<CellId>; 3]>,
    named: FxHashMap<(Holder, Name), CellId>,
    others: FxHashMap<(Holder, Slot), CellId>,
    /// Those that have no number of their own.
    rare_owners: Set<Owner>,
}

/// An [`Owner`] in a third of the room: its kind and its number.
type Holder = (u8, u32);

fn numbered(owner: Owner) -> Option<Holder> {
    match owner {
        Owner::Object(id) => Some((1, id)),
        Owner::Activation(id) => Some((2, id)),
        Owner::Payload(id) => Some((3, id)),
        Owner::Client(id) => Some((4, id)),
        Owner::Topic(_) | Owner::Foreign(_) => None,
    }
}

fn fixed_place(owner: Owner, slot: Slot) -> Option<(usize, usize)> {
    match (owner, slot) {
        (Owner::Object(id), Slot::Any) => Some((id as usize, 0)),
        (Owner::Object(id), Slot::Spread) => Some((id as usize, 1)),
        (Owner::Object(id), Slot::Dynamic) => Some((id as usize, 2)),
        _ => None,
    }
}

impl Cells {
    pub(crate) fn get(&self, owner: Owner, slot: Slot) -> Option<&Cell> {
        let holder = numbered(owner).or_else(|| Some((0, self.rare_owners.get_index_of(&owner)? as u32)))?;
        let id = match (fixed_place(owner, slot), slot) {
            (Some((object, at)), _) => self.of_objects.get(object)?[at]?,
            (_, Slot::Key(name)) => *self.named.get(&(holder, name))?,
            _ => *self.others.get(&(holder, slot))?,
        };
        Some(&self.all[id as usize])
    }

    pub(crate) fn get_or_add(&mut self, owner: Owner, slot: Slot) -> &mut Cell {
        let holder = numbered(owner).unwrap_or_else(|| (0, self.rare_owners.insert_full(owner).0 as u32));
        let next = self.all.len() as CellId;
        let id = match (fixed_place(owner, slot), slot) {
            (Some((object, at)), _) => {
                self.of_objects.resize(self.of_objects.len().max(object + 1), [None; 3]);
                *self.of_objects[object][at].get_or_insert(next)
            }
            (_, Slot::Key(name)) => *self.named.entry((holder, name)).or_insert(next),
            _ => *self.others.entry((holder, slot)).or_insert(next),
        };
        if id == next {
            self.all.push(Cell::default());
        }
        &mut self.all[id as usize]
    }
}
