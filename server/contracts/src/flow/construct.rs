//! Making instances: written constructors, generated ones, and anonymous classes.

use api_source::summary::{Dialect, Field, FunctionKind, New};

use super::{
    evaluate::Frame,
    heap::Kind,
    machine::{Closure, Machine},
    program::ClassRef,
    value::{Arguments, Atom, ObjectId, Value},
};
use crate::tables::{Function, LIBRARY, TYPES};

impl<'a> Machine<'a> {
    /// `this(...)` or `super(...)` inside a constructor.
    pub(crate) fn chain_constructor(
        &mut self,
        frame: &mut Frame<'a>,
        is_super: bool,
        arguments: &Arguments,
    ) -> Value {
        let own = self.program.class_of(frame.closure.function);
        let target = own.and_then(|own| self.class_ancestors(own).get(usize::from(is_super)).copied());
        if let Some(((class, _), id)) = target.zip(frame.this.objects().next()) {
            self.initialise(id, class, arguments);
        }
        Value::default()
    }

    pub(crate) fn new_object(&mut self, frame: &mut Frame<'a>, new: &'a New, arguments: &Arguments) -> Value {
        let ty = self.resolve(&new.ty, self.scope_of(frame.closure.function));
        let resolved = self.ty(ty).clone();
        if TYPES.tokens.contains(&resolved.name) {
            return resolved.arguments.first().map(|&argument| Atom::Type(argument)).into_iter().collect();
        }
        let is_collection = TYPES.maps.contains(&resolved.name) || TYPES.lists.contains(&resolved.name);
        let body = new.body.map(|index| ClassRef { file: arguments.site.file, index });
        let made = match (body.filter(|_| !is_collection), resolved.class) {
            (Some(anonymous), _) => Atom::Object(self.instantiate(anonymous, arguments)).into(),
            (None, Some(class)) => return self.construct(class, arguments),
            (None, None) => match self.client_named(resolved.name, arguments.site) {
                Some(client) => self.new_client(&client, resolved.name, arguments),
                None => self.library_function(resolved.name, arguments),
            },
        };
        // Its methods are callbacks: each runs later, unless something is seen calling it.
        for (method, declared) in body.into_iter().flat_map(|class| self.program.methods_of(class)) {
            let closure = Closure { function: method, scope: Some(self.current), this: made.atoms().next() };
            if declared.name.is_empty() {
                self.invoke(closure, Vec::new(), arguments.site)
            } else {
                self.closure_value(closure)
            };
        }
        made
    }

    pub(super) fn instantiate(&mut self, class: ClassRef, arguments: &Arguments) -> ObjectId {
        self.allocate_in(self.current, Kind::Instance, arguments.site, Some(class)).0
    }

    pub(crate) fn construct(&mut self, class: ClassRef, arguments: &Arguments) -> Value {
        let ty = self.type_of_class(class);
        if self.library_base(ty, |base| LIBRARY.functions.get(base) == Some(&Function::Router)).is_some() {
            return self.new_router(arguments);
        }
        if arguments.keywords.any(Atom::is_payload) && self.model(ty).validates {
            return self.validate(&arguments.keywords, ty, arguments.site);
        }
        let id = self.instantiate(class, arguments);
        if self.object(id).class != Some(class) {
            return Atom::Typed(ty).into();
        }
        self.framework_construct(id, ty, arguments);
        self.initialise(id, class, arguments);
        Atom::Object(id).into()
    }

    fn initialise(&mut self, id: ObjectId, class: ClassRef, arguments: &Arguments) {
        let (program, arity) = (self.program, arguments.positional.len());
        let is_java = program.code(class.file).dialect == Dialect::Java;
        let ancestors = self.class_ancestors(class);
        for &(ancestor, _) in &ancestors[..if is_java { 1 } else { ancestors.len() }] {
            let is_fit = |method: &api_source::summary::Function| {
                method.kind == FunctionKind::Constructor && (!is_java || method.parameters.len() == arity)
            };
            let constructors: Vec<_> =
                program.methods_of(ancestor).filter(|(_, method)| is_fit(method)).collect();
            for &(constructor, _) in &constructors {
                self.call_closure(self.method_closure(constructor, Some(Atom::Object(id))), arguments);
            }
            if !constructors.is_empty() {
                return;
            }
        }
        // A record, a dataclass, a model or Lombok generates a constructor from the fields.
        let mut fields: Vec<&Field> =
            program.class(class).fields.iter().filter(|field| !field.modifiers.has("static")).collect();
        if is_java && fields.len() != arity {
            fields.retain(|field| field.modifiers.has("final") && field.initial.is_none());
        }
        for (field, value) in fields.iter().zip(&arguments.positional) {
            self.put(id, field.name, value, arguments.site);
        }
        for (name, value, _) in &arguments.named {
            self.put(id, *name, value, arguments.site);
        }
    }
}
