//! Assignments to names, members and patterns.

use api_model::{Name, usage::EscapeReason};
use api_source::{
    program::{ClassRef, Site, Symbol},
    summary::{Assign, Expr, Key},
};

use crate::{
    evaluate::Frame,
    heap::{Kind, Owner, Slot},
    machine::Machine,
    members::BOX_MEMBERS,
    value::{Atom, ObjectId, Value},
};

impl<'a> Machine<'a> {
    pub(crate) fn assignment(&mut self, frame: &mut Frame<'a>, assign: &'a Assign) -> Value {
        let mut value = self.evaluate(frame, &assign.value);
        if let Some(declared) = &assign.ty {
            let name = assign.target.last_name().unwrap_or_default();
            let scope = self.scope_in(frame);
            value = self.as_declared(value, declared, scope, name);
        }
        self.bind(frame, &assign.target, &value);
        value
    }

    /// Assigns to a name, a member or a pattern.
    pub(crate) fn bind(&mut self, frame: &mut Frame<'a>, target: &'a Expr, value: &Value) {
        match target {
            Expr::Name(name, mark) => self.assign_name(frame, *name, value, frame.site(*mark)),
            Expr::Member(object, name, mark) => {
                let receiver = self.evaluate(frame, object);
                self.set_member(&receiver, *name, value, frame.site(*mark));
            }
            Expr::Index(parts, mark) => {
                let (receiver, key) = (self.evaluate(frame, &parts[0]), self.evaluate(frame, &parts[1]));
                self.set_index(&receiver, &key, value, frame.site(*mark));
            }
            Expr::Object(entries, _) => {
                for entry in entries {
                    let part = match entry.key {
                        Key::Name(name, mark) => self.member(value, name, frame.site(mark)),
                        _ => value.clone(),
                    };
                    self.bind(frame, &entry.value, &part);
                }
            }
            Expr::List(items, _) | Expr::Tuple(items, _) => {
                for (position, item) in (0..).zip(items) {
                    let part = if frame.rules.has_several_results {
                        self.result_at(value, position, self.site)
                    } else {
                        self.at_position(value, position)
                    };
                    self.bind(frame, &item.value, &part);
                }
            }
            Expr::Either(pattern_and_default) => {
                pattern_and_default.iter().take(1).for_each(|pattern| self.bind(frame, pattern, value));
            }
            _ => {}
        }
    }

    pub fn assign_name(&mut self, frame: &mut Frame<'a>, name: Name, value: &Value, site: Site) {
        if let Some(at) = self.program.local(frame.closure.function, name) {
            frame.locals.set(at, value.clone());
            if frame.function.encloses {
                self.store(Owner::Activation(self.current), Slot::Key(name), value);
            }
            return;
        }
        if frame.rules.has_implicit_this && self.outer_declaring(frame, name).is_none() {
            let holder = self.holder_of(frame, name, site);
            return holder.into_iter().for_each(|holder| self.set_member(&holder, name, value, site));
        }
        let top_level = self.program.has_variable(site.file, name).then_some(site.file);
        let module = top_level.or_else(|| self.program.scripts_declaring(name).first().copied());
        match self.outer_declaring(frame, name).or_else(|| module.map(|file| self.module_activation(file))) {
            Some(outer) => {
                self.store(Owner::Activation(outer), Slot::Key(name), value);
                self.store(Owner::Activation(outer), Slot::Late(name), value);
            }
            None if !frame.rules.shares_globals => {
                let module = self.module_activation(site.file);
                self.store(Owner::Activation(module), Slot::Key(name), value);
            }
            None => {
                let globals = self.globals();
                self.put(globals, name, value, site);
            }
        }
    }

    /// What a bare name that is assigned to is a member of.
    fn holder_of(&mut self, frame: &Frame<'a>, name: Name, site: Site) -> Option<Value> {
        let own =
            frame.receivers.iter().find(|receiver| receiver.any(|atom| self.has_field(atom, name))).cloned();
        let enclosing = self
            .enclosing_instances(frame)
            .into_iter()
            .find(|&(class, _)| self.field_named(class, name).is_some());
        own.or(enclosing.map(|(_, this)| this)).or_else(|| match self.program.symbol(site.file, name) {
            Some(Symbol::Member(class, _)) => Some(Atom::Class(class).into()),
            _ => frame.receivers.first().cloned(),
        })
    }

    pub fn set_member(&mut self, receiver: &Value, name: Name, value: &Value, site: Site) {
        self.site = site;
        if receiver.is_empty() {
            self.escape(value, site, EscapeReason::Stored);
        }
        for atom in receiver.atoms() {
            match atom {
                Atom::Object(id) if self.object(id).kind == Kind::Holder => self.fill(id, name, value, site),
                Atom::Object(_) if self.is_sequence(atom) => {}
                Atom::Object(id) | Atom::Native(id) => self.put(id, name, value, site),
                Atom::Body(payload) => self.assign_to_payload(payload, name, value),
                Atom::Typed(ty) if let Some(class) = self.ty(self.innermost(ty)).class => {
                    self.share(class, name, value, site)
                }
                Atom::Class(class) => self.share(class, name, value, site),
                _ => self.put_in_foreign(atom, Some(name), value, site),
            }
        }
    }

    /// A template assigns through a box as if it were not there.
    fn fill(&mut self, holder: ObjectId, name: Name, value: &Value, site: Site) {
        if BOX_MEMBERS.contains(&name.as_str()) {
            return self.store(Owner::Object(holder), Slot::Any, value);
        }
        let content = self.load(Owner::Object(holder), Slot::Any);
        self.set_member(&content.without(|atom| self.kind_of(atom) == Some(Kind::Holder)), name, value, site);
    }

    /// What is assigned to an instance that is known only by its class may be read from any other.
    fn share(&mut self, class: ClassRef, name: Name, value: &Value, site: Site) {
        let declared = self.program.class(class);
        if declared.is_type() && !declared.variables.is_empty() {
            return self.escape(value, site, EscapeReason::Stored);
        }
        let shared = self.shared_object(class);
        self.put(shared, name, &value.only(Atom::is_traced), site);
    }

    pub fn set_index(&mut self, receiver: &Value, key: &Value, value: &Value, site: Site) {
        self.site = site;
        for atom in receiver.atoms() {
            match atom {
                Atom::Object(id) => self.put_under(id, key, value, site),
                _ if !key.any(Atom::is_text) => self.put_in_foreign(atom, None, value, site),
                _ => key.texts().for_each(|name| self.set_member(&atom.into(), name, value, site)),
            }
        }
    }
}
