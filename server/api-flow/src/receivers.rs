//! Receivers that a call does not name, and methods that are declared outside the type of their receiver.

use api_model::Name;
use api_source::{
    program::{ClassRef, FunctionRef, Site},
    summary::{FunctionKind, Parameter},
};

use crate::{
    arguments::Arguments,
    evaluate::Frame,
    heap::{Kind, Owner, Slot},
    machine::{Closure, Machine},
    value::{Atom, Value},
};

/// A name that more of them have says too little to follow.
const MAX_CANDIDATES: usize = 4;

impl<'a> Machine<'a> {
    /// Calls lambdas in which bare names may be members of `receiver`.
    pub fn apply_within(&mut self, receiver: &Value, lambdas: &Value, site: Site) -> Value {
        let mut result = Value::default();
        for closure in self.closures_in(lambdas) {
            for this in receiver.clone().or_unknown().atoms().take(MAX_CANDIDATES) {
                result.add(&self.invoke(Closure { this: Some(this), ..closure }, Vec::new(), site));
            }
        }
        result
    }

    /// Those of the running function and of the functions around it, innermost first.
    pub(crate) fn implicit_receivers(&mut self, frame: &Frame<'a>) -> Vec<Value> {
        let mut receivers = Vec::new();
        let scopes = Vec::from_iter(self.outer_scopes(frame).map(|(id, closure)| (Some(id), closure)));
        for (scope, closure) in [(None, frame.closure)].into_iter().chain(scopes) {
            let function = self.program.function(closure.function);
            if function.kind == FunctionKind::Lambda {
                receivers.extend(closure.this.map(Value::from));
            } else if function.parameters.first().is_some_and(|first| first.name() == Parameter::RECEIVER) {
                receivers.push(match scope {
                    Some(id) => self.load(Owner::Activation(id), Slot::Key(Parameter::RECEIVER.into())),
                    None => frame.locals.get(0).clone(),
                });
            }
        }
        receivers
    }

    /// The application's class of a value, or of what it holds.
    pub fn class_of(&self, atom: Atom) -> Option<ClassRef> {
        match atom {
            Atom::Object(id) => self.object(id).class,
            Atom::Typed(ty) => self.ty(self.innermost(ty)).class,
            Atom::Body(id) => self.ty(self.type_of_payload(id)?).class,
            _ => None,
        }
    }

    pub(crate) fn has_field(&mut self, atom: Atom, name: Name) -> bool {
        self.class_of(atom).is_some_and(|class| self.field_named(class, name).is_some())
    }

    pub(crate) fn member_of_receivers(&mut self, frame: &Frame<'a>, name: Name, site: Site) -> Option<Value> {
        frame.receivers.iter().find_map(|receiver| {
            let member = |atom| match (atom, self.kind_of(atom)) {
                (Atom::Object(id), Some(Kind::Native(native))) => (native.member)(self, id, name, site),
                _ => self.has_field(atom, name).then(|| self.member(&atom.into(), name, site)),
            };
            receiver.atoms().filter_map(member).reduce(|all, next| all.with(&next))
        })
    }

    pub(crate) fn call_on_receivers(&mut self, frame: &Frame<'a>, arguments: &Arguments) -> Option<Value> {
        frame.receivers.iter().find_map(|receiver| {
            let call = |atom| {
                let own = match (atom, self.kind_of(atom), self.class_of(atom)) {
                    (Atom::Object(id), Some(Kind::Native(native)), _) => (native.method)(self, id, arguments),
                    (.., Some(class)) => {
                        let ty = self.type_of_class(class);
                        let is_declared = !self.methods_named(ty, arguments.name, None).is_empty();
                        is_declared.then(|| self.call_method(&atom.into(), arguments.name, arguments))
                    }
                    _ => None,
                };
                own.or_else(|| self.call_extension(atom, arguments))
            };
            receiver.atoms().filter_map(call).reduce(|all, next| all.with(&next))
        })
    }

    /// The extensions of this name that could be called on a value.
    pub fn extensions_for(&mut self, receiver: Atom, name: Name) -> Vec<FunctionRef> {
        let (program, own) = (self.program, self.class_of(receiver));
        let all = program.extensions(name);
        let fits = |&function: &FunctionRef| {
            let Some(written) = program.function(function).parameters.first().and_then(|it| it.ty.as_ref())
            else {
                return false;
            };
            let wanted = self.resolve(written, self.scope_of(function));
            let dialect = program.code(function.file).dialect;
            // Where types say which are meant, a value of which nothing is known is a library's.
            let is_open = !dialect.rules().packages_are_folders
                && !self.registry.methods.contains_key(&(dialect, name));
            match (self.ty(self.innermost(wanted)).class, own) {
                (Some(wanted), Some(own)) => {
                    self.class_ancestors(own).iter().any(|&(class, _)| class == wanted)
                }
                (Some(_), None) => is_open && all.len() == 1 && !receiver.is_text(),
                (None, _) => {
                    is_open || matches!(receiver, Atom::Typed(ty) if self.ty(ty).path == self.ty(wanted).path)
                }
            }
        };
        all.iter().copied().filter(fits).take(MAX_CANDIDATES).collect()
    }

    pub(crate) fn call_extension(&mut self, receiver: Atom, arguments: &Arguments) -> Option<Value> {
        let extensions = self.extensions_for(receiver, arguments.name);
        let call = |function| self.call_with_receiver(function, &receiver.into(), arguments);
        extensions.into_iter().map(call).reduce(|all, next| all.with(&next))
    }

    pub fn call_with_receiver(
        &mut self,
        extension: FunctionRef,
        receiver: &Value,
        arguments: &Arguments,
    ) -> Value {
        let mut arguments = arguments.clone();
        arguments.positional.insert(0, receiver.clone());
        self.call_closure(self.method_closure(extension, None), &arguments)
    }

    /// An extension that is named and not called: a property's value, or else the method.
    pub(crate) fn extension_member(&mut self, receiver: Atom, name: Name, site: Site) -> Option<Value> {
        let &extension = self.extensions_for(receiver, name).first()?;
        Some(if self.program.function(extension).modifiers.has("get") {
            self.call_with_receiver(extension, &receiver.into(), &Arguments::new(site, []))
        } else {
            self.bound_method(receiver.into(), name, site)
        })
    }

    /// Where nothing has a type, a method is that of the class which its receiver is named like, or of the few that have it.
    pub(crate) fn likely_methods(&self, arguments: &Arguments) -> Vec<FunctionRef> {
        let (program, receiver) = (self.program, arguments.receiver.to_lowercase());
        let is_on_server = |method: &FunctionRef| program.is_on_server(method.file);
        let mut all = Vec::from_iter(program.methods(arguments.name).iter().copied().filter(is_on_server));
        let likeness = |&method: &FunctionRef| {
            let class = program.class_of(method).map(|class| program.class(class).name.to_lowercase());
            class.filter(|class| receiver.contains(class.as_str())).map_or(0, |class| class.len())
        };
        let best = all.iter().map(likeness).max().unwrap_or(0);
        all.retain(|method| likeness(method) == best && *method != self.running());
        if all.len() < MAX_CANDIDATES { all } else { Vec::new() }
    }
}
