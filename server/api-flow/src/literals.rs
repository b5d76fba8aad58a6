//! Literals that name their type, and the zero values that code has a decoder fill.

use api_model::{Name, usage::EscapeReason};
use api_source::{
    program::{ClassRef, Site},
    summary::{Item, Key, New},
};

use crate::{
    arguments::Arguments,
    evaluate::Frame,
    heap::{Kind, Owner, Slot},
    machine::Machine,
    registry::Role,
    value::{Atom, TypeId, Value},
};

impl<'a> Machine<'a> {
    pub(crate) fn literal(
        &mut self,
        frame: &mut Frame<'a>,
        new: &'a New,
        entries: &'a [Item],
        given: &Arguments,
    ) -> Value {
        let (written, site) = (self.resolve(&new.ty, self.scope_of(frame.closure.function)), given.site);
        let ty = self.unwrapped(written);
        if self.ty(ty).role == Role::Map {
            let made = self.object_literal(frame, entries, new.mark);
            made.objects()
                .for_each(|id| self.store(Owner::Object(id), Slot::Declared, &Atom::Typed(ty).into()));
            return made;
        }
        let items = self.arguments(frame, entries, new.mark);
        let class = new.body.map(|index| ClassRef { file: site.file, index }).or(self.ty(ty).class);
        match class.filter(|&class| {
            !["interface", "alias"].iter().any(|it| self.program.class(class).modifiers.has(it))
        }) {
            Some(class) => self.filled_instance(class, ty, given, &items),
            None if self.ty(ty).role == Role::List => {
                let made = self.sequence(Kind::List, site, &items.positional);
                made.objects()
                    .for_each(|id| self.store(Owner::Object(id), Slot::Declared, &Atom::Typed(ty).into()));
                made
            }
            // It may be anything, so it holds whatever is decoded into it.
            None if entries.is_empty() && self.is_variable(frame, ty) => {
                self.collection(Kind::Holder, site, &Value::default())
            }
            None if entries.is_empty() && given.positional.is_empty() => {
                self.any_of_type(ty, Name::default(), site)
            }
            None => {
                let path = self.ty(ty).path;
                let is_keyed = entries.iter().any(|entry| matches!(entry.key, Key::Name(..)));
                let arguments = Arguments { named: items.named, ..given.clone() };
                let made = self.library_instance(path, path, if is_keyed { &arguments } else { given });
                if made.any(Atom::is_traced) { made } else { self.any_of_type(ty, Name::default(), site) }
            }
        }
    }

    fn is_variable(&self, frame: &Frame<'a>, ty: TypeId) -> bool {
        self.ty(ty).role == Role::Any || frame.function.variables.contains(&self.ty(ty).name)
    }

    fn filled_instance(
        &mut self,
        class: ClassRef,
        ty: TypeId,
        given: &Arguments,
        items: &Arguments,
    ) -> Value {
        let (made, site) = (self.construct(class, given), given.site);
        let fields = self.program.class(class).fields.iter().map(|field| (field.name, site.mark));
        let named = items.named.iter().map(|(name, value, mark)| ((*name, *mark), value));
        for ((name, mark), value) in fields.zip(&items.positional).chain(named) {
            self.set_member(&made, name, value, Site { mark, ..site });
        }
        // An instance does not know the arguments of its class.
        let is_applied = !self.ty(ty).arguments.is_empty() && items.named.is_empty();
        made.objects()
            .filter(|_| is_applied)
            .for_each(|id| self.store(Owner::Object(id), Slot::Declared, &Atom::Typed(ty).into()));
        made
    }

    /// The types that the variables in a value were declared with.
    pub fn declared_types(&mut self, targets: &Value) -> Vec<TypeId> {
        let declared = |atom| match atom {
            Atom::Typed(ty) => Some(ty),
            Atom::Object(id) => match self.load(Owner::Object(id), Slot::Declared).atoms().next() {
                Some(Atom::Typed(ty)) => Some(ty),
                _ => self.object(id).class.map(|class| self.type_of_class(class)),
            },
            _ => None,
        };
        targets.atoms().filter_map(declared).collect()
    }

    /// Puts the replies in `source` into what a pointer leads to, as its type binds them.
    pub fn decode_into(&mut self, targets: &Value, source: &Value, site: Site) {
        let parsed = |atom| if let Atom::Response(id) = atom { Atom::Body(id) } else { atom };
        let bodies: Value = source.only(Atom::is_payload).atoms().map(parsed).collect();
        if targets.any(|atom| !matches!(atom, Atom::Object(_))) {
            self.escape(&bodies, site, EscapeReason::Stored);
        }
        for atom in targets.atoms() {
            let types = self.declared_types(&atom.into());
            let bound = types.first().map_or(bodies.clone(), |&ty| self.bind_unbound(&bodies, ty));
            match atom {
                Atom::Object(id) if self.is_sequence(atom) => {
                    self.store(Owner::Object(id), Slot::Any, &bound)
                }
                Atom::Object(id) if self.object(id).class.is_none() && bound != bodies => {
                    self.put_under(id, &Value::computed(), &bound, site)
                }
                Atom::Object(id) => self.merge(id, &bound),
                _ => {}
            }
        }
    }

    /// One of a function's results. Anything but several of them is the first.
    pub(crate) fn result_at(&mut self, results: &Value, position: u32, site: Site) -> Value {
        let at = |atom| match atom {
            Atom::Object(_) if self.kind_of(atom) == Some(Kind::Tuple) => {
                self.at_position(&atom.into(), position)
            }
            Atom::Typed(ty) if self.ty(ty).name == api_source::summary::Type::TUPLE => {
                let own = self.ty(ty).arguments.get(position as usize).copied();
                own.map_or_else(Value::computed, |own| self.any_of_type(own, Name::default(), site))
            }
            _ if position == 0 => atom.into(),
            _ => Value::computed(),
        };
        results.atoms().map(at).collect()
    }
}
