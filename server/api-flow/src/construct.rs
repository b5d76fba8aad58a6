//! Making instances: written constructors, generated ones, and anonymous classes.

use api_model::Name;
use api_source::{
    program::ClassRef,
    summary::{Field, Function, FunctionKind, New},
};

use crate::{
    arguments::Arguments,
    evaluate::Frame,
    machine::{Closure, Machine},
    registry::Role,
    value::{Atom, ObjectId, Value},
};

impl<'a> Machine<'a> {
    /// `this(...)` or `super(...)` inside a constructor.
    pub fn chain_constructor(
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

    pub fn new_object(&mut self, frame: &mut Frame<'a>, new: &'a New, arguments: &Arguments) -> Value {
        let ty = self.resolve(&new.ty, self.scope_of(frame.closure.function));
        let resolved = self.ty(ty).clone();
        if resolved.role == Role::Token {
            return resolved.arguments.first().map(|&argument| Atom::Type(argument)).into_iter().collect();
        }
        let arguments = &Arguments { name: resolved.name, ..arguments.clone() };
        let is_collection = matches!(resolved.role, Role::Map | Role::List);
        let body = new.body.map(|index| ClassRef { file: arguments.site.file, index });
        let made = match (body.filter(|_| !is_collection), resolved.class) {
            (Some(anonymous), _) => {
                Atom::Object(self.instantiate(anonymous, arguments.site, Name::default())).into()
            }
            (None, Some(class)) => return self.construct(class, arguments),
            (None, None) => self.library_instance(resolved.path, resolved.name, arguments),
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

    pub(crate) fn library_instance(&mut self, path: Name, name: Name, arguments: &Arguments) -> Value {
        match self.client_named(path, arguments.site) {
            Some(client) => self.new_client(&client, name, arguments),
            None => self.library_function(path, arguments),
        }
    }

    pub fn construct(&mut self, class: ClassRef, arguments: &Arguments) -> Value {
        // A conversion to another name for a type.
        if self.program.class(class).modifiers.has("alias") {
            return arguments.at(0);
        }
        let ty = self.type_of_class(class);
        let hooks = self.hooks(class.file);
        if let Some(made) = hooks.construct.iter().find_map(|construct| construct(self, ty, arguments)) {
            return made;
        }
        let id = self.instantiate(class, arguments.site, self.program.class(class).name);
        if self.object(id).class != Some(class) {
            return Atom::Typed(ty).into();
        }
        hooks.initialise.iter().for_each(|initialise| initialise(self, id, ty, arguments));
        self.initialise(id, class, arguments);
        Atom::Object(id).into()
    }

    fn initialise(&mut self, id: ObjectId, class: ClassRef, arguments: &Arguments) {
        let (program, arity) = (self.program, arguments.positional.len());
        let has_overloads = program.rules(class.file).has_overloads;
        let ancestors = self.class_ancestors(class);
        for &(ancestor, _) in &ancestors[..if has_overloads { 1 } else { ancestors.len() }] {
            let is_fit = |method: &Function| {
                method.kind == FunctionKind::Constructor
                    && (!has_overloads || method.parameters.len() == arguments.count())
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
        // With none written, it is generated from the fields.
        let mut fields: Vec<&Field> =
            program.class(class).fields.iter().filter(|field| !field.modifiers.has("static")).collect();
        if fields.iter().any(|field| field.modifiers.has("primary")) {
            fields.retain(|field| field.modifiers.has("primary"));
        } else if has_overloads && fields.len() != arity {
            fields.retain(|field| field.modifiers.has("final") && field.initial.is_none());
        }
        fields.retain(|_| !program.rules(class.file).has_structural_types);
        for (field, value) in fields.iter().zip(&arguments.positional) {
            self.put(id, field.name, value, arguments.site);
        }
        for (name, value, _) in &arguments.named {
            self.put(id, *name, value, arguments.site);
        }
    }
}
