//! What a name means where it is used, and what a parameter holds when nobody is seen passing it.

use api_model::Name;
use api_source::{
    lower::CONTEXT,
    summary::{Dialect, FunctionKind, Modifiers, Type},
};

use super::{
    evaluate::Frame,
    heap::{Kind, Owner, Slot},
    machine::{ActivationId, Closure, Machine},
    program::{ClassRef, FileId, FunctionRef, Site, Symbol},
    types::Scope,
    value::{Atom, TypeId, Value},
};
use crate::tables::{ANNOTATIONS, LIBRARY, TYPES};

impl<'a> Machine<'a> {
    pub(crate) fn closure_value(&mut self, closure: Closure) -> Value {
        Atom::Function(self.closures.insert_full(closure).0 as u32).into()
    }

    pub(crate) fn this_of(&mut self, closure: Closure) -> Value {
        let function = self.program.function(closure.function);
        match (function.kind, closure.this, closure.scope) {
            (FunctionKind::Lambda, _, Some(scope)) => self.this_of(self.activations[scope as usize].closure),
            (FunctionKind::Plain | FunctionKind::Template, None, _) => Value::default(),
            (_, Some(this), _) => this.into(),
            (_, None, _) => {
                let class = self.program.class_of(closure.function);
                class.map(|class| Atom::Object(self.shared_instance(class))).into_iter().collect()
            }
        }
    }

    /// The activations around the current one, innermost first.
    fn outer_scopes(&self, frame: &Frame<'a>) -> impl Iterator<Item = (ActivationId, Closure)> + '_ {
        let with_closure = |id: ActivationId| (id, self.activations[id as usize].closure);
        std::iter::successors(frame.closure.scope.map(with_closure), move |(_, closure)| {
            closure.scope.map(with_closure)
        })
    }

    fn outer_declaring(&self, frame: &Frame<'a>, name: Name) -> Option<ActivationId> {
        let declares = |closure: &Closure| self.program.local(closure.function, name).is_some();
        self.outer_scopes(frame).find(|(_, closure)| declares(closure)).map(|(id, _)| id)
    }

    pub(crate) fn look_up(&mut self, frame: &mut Frame<'a>, name: Name, site: Site) -> Value {
        let is_own_activation = self.activation().closure == frame.closure;
        if let Some(at) = self.program.local(frame.closure.function, name).filter(|_| is_own_activation) {
            let value = frame.locals.get(at).clone();
            if !frame.function.encloses {
                return value;
            }
            // An empty local may be a function that is declared further down.
            let slot = if value.is_empty() { Slot::Key(name) } else { Slot::Late(name) };
            return value.with(&self.load(Owner::Activation(self.current), slot));
        }
        if let Some(outer) = self.outer_declaring(frame, name) {
            return self.load(Owner::Activation(outer), Slot::Key(name));
        }
        if let Some(value) = self.in_enclosing_classes(frame, name, site) {
            return value;
        }
        let is_markup = frame.function.kind == FunctionKind::Template
            || self.outer_declaring(frame, CONTEXT.into()).is_some();
        if is_markup && name != CONTEXT {
            let context = self.look_up(frame, CONTEXT.into(), site);
            let value = self.member(&context, name, site).only(|atom| atom != Atom::Unknown);
            if !value.is_empty() {
                return value;
            }
        }
        match self.program.symbol(site.file, name) {
            Some(symbol) => self.symbol_value(symbol, site),
            None if frame.dialect == Dialect::Script => self.script_global(name, site),
            None => self.library_value(name, site),
        }
    }

    /// Java sees the members of every class around it. Python sees a class's only from that class's body.
    fn in_enclosing_classes(&mut self, frame: &Frame<'a>, name: Name, site: Site) -> Option<Value> {
        let class = self.program.class_of(frame.closure.function)?;
        if frame.dialect != Dialect::Java {
            let is_in_body = frame.function.kind == FunctionKind::Initializer && frame.function.name != name;
            return is_in_body.then(|| self.class_member(class, name, site)).flatten();
        }
        for (class, this) in self.enclosing_instances(frame) {
            if self.field_named(class, name).is_some() {
                return Some(self.member(&this, name, site));
            }
            if let Some(nested) = self.program.nested_class(class, name) {
                return Some(Atom::Class(nested).into());
            }
        }
        None
    }

    /// Each class around the code, innermost first, with its instance.
    pub(crate) fn enclosing_instances(&mut self, frame: &Frame<'a>) -> Vec<(ClassRef, Value)> {
        let program = self.program;
        let mut classes =
            std::iter::successors(program.class_of(frame.closure.function), |&class| program.outer_of(class));
        let mut found: Vec<_> = classes.next().map(|own| (own, frame.this.clone())).into_iter().collect();
        for class in classes {
            let scope = self
                .outer_scopes(frame)
                .find(|(_, closure)| program.class_of(closure.function) == Some(class));
            let this = match scope {
                Some((_, closure)) => self.this_of(closure),
                None => Atom::Object(self.shared_instance(class)).into(),
            };
            found.push((class, this));
        }
        found
    }

    pub(crate) fn symbol_value(&mut self, symbol: Symbol, site: Site) -> Value {
        match symbol {
            Symbol::Class(class) => Atom::Class(class).into(),
            Symbol::Member(class, name) => self.class_member(class, name, site).unwrap_or_default(),
            Symbol::Module(path) => Atom::Module(path).into(),
            Symbol::Library(path) => self.library_value(path, site),
            Symbol::Variable(file, name) => {
                let module = self.module_activation(file);
                self.load(Owner::Activation(module), Slot::Key(name))
            }
        }
    }

    pub(crate) fn module_activation(&mut self, file: FileId) -> ActivationId {
        let closure = Closure { function: FunctionRef { file, index: 0 }, scope: None, this: None };
        self.enter(closure, Vec::new(), Site { file, mark: 0 })
    }

    pub(crate) fn library_value(&mut self, path: Name, site: Site) -> Value {
        if let Some(client) = self.client_named(path, site) {
            return client;
        }
        let last = path.rsplit('.').next().map_or(path, Name::from);
        let is_store = LIBRARY.stores.contains(&last) && path != "decouple.config";
        if is_store { Atom::Object(self.store_named(last)).into() } else { Atom::Library(path).into() }
    }

    fn script_global(&mut self, name: Name, site: Site) -> Value {
        let declaring = self.program.scripts_declaring(name).iter().take(4);
        let declared: Value =
            declaring.map(|&file| self.symbol_value(Symbol::Variable(file, name), site)).collect();
        let window = self.store_named("window".into());
        let value = declared.with(&self.load(Owner::Object(window), Slot::Key(name)));
        if value.is_empty() { self.library_value(name, site) } else { value }
    }

    pub(crate) fn assign_name(&mut self, frame: &mut Frame<'a>, name: Name, value: &Value, site: Site) {
        if let Some(at) = self.program.local(frame.closure.function, name) {
            frame.locals.set(at, value.clone());
            if frame.function.encloses {
                self.store(Owner::Activation(self.current), Slot::Key(name), value);
            }
            return;
        }
        if frame.dialect == Dialect::Java {
            let enclosing = self.enclosing_instances(frame);
            if let Some((_, this)) =
                enclosing.into_iter().find(|&(class, _)| self.field_named(class, name).is_some())
            {
                self.set_member(&this, name, value, site);
            }
            return;
        }
        let top_level = self.program.has_variable(site.file, name).then_some(site.file);
        let module = top_level.or_else(|| self.program.scripts_declaring(name).first().copied());
        match self.outer_declaring(frame, name).or_else(|| module.map(|file| self.module_activation(file))) {
            Some(outer) => {
                self.store(Owner::Activation(outer), Slot::Key(name), value);
                self.store(Owner::Activation(outer), Slot::Late(name), value);
            }
            None if frame.dialect == Dialect::Python => {
                let module = self.module_activation(site.file);
                self.store(Owner::Activation(module), Slot::Key(name), value);
            }
            None => {
                let window = self.store_named("window".into());
                self.put(window, name, value, site);
            }
        }
    }

    pub(crate) fn parameter_value(&mut self, frame: &mut Frame<'a>, position: usize, given: Value) -> Value {
        let (closure, parameter) = (frame.closure, &frame.function.parameters[position]);
        let site = frame.site(frame.function.mark);
        if frame.function.kind == FunctionKind::Template {
            return given.with(&self.page_context(site));
        }
        if position == 0 && self.takes_self(closure.function) {
            let class = self
                .program
                .class_of(closure.function)
                .filter(|_| frame.function.modifiers.annotation("classmethod").is_some());
            return class.map_or_else(|| frame.this.clone(), |class| Atom::Class(class).into());
        }
        let mut value = given;
        if value.is_empty() {
            value = self.injected_setting(&parameter.modifiers, closure.function);
            value.add(&parameter.default.iter().map(|default| self.evaluate(frame, default)).collect());
            if let Some(dependency) = parameter.modifiers.annotation("Depends") {
                let arguments = self.arguments(frame, &dependency.arguments, dependency.mark);
                value.add(&self.call(&arguments.at(0), &arguments.after(1)));
            }
        }
        match &parameter.ty {
            Some(declared) if !value.any(Atom::is_traced) && TYPES.view_models.contains(&declared.name) => {
                Atom::Object(self.allocate(Kind::Dictionary, site)).into()
            }
            Some(declared) => {
                self.as_declared(value, declared, self.scope_of(closure.function), parameter.name())
            }
            None => value.or_unknown(),
        }
    }

    pub(crate) fn takes_self(&self, function: FunctionRef) -> bool {
        let declared = self.program.function(function);
        self.program.code(function.file).dialect == Dialect::Python
            && matches!(declared.kind, FunctionKind::Method | FunctionKind::Constructor)
            && declared.modifiers.annotation("staticmethod").is_none()
    }

    /// The value of `@Value("${key}")` or `@ConfigProperty(name = "key")`.
    pub(crate) fn injected_setting(&mut self, modifiers: &'a Modifiers, beside: FunctionRef) -> Value {
        let Some(annotation) = modifiers.any_annotation(&ANNOTATIONS.settings) else {
            return Value::default();
        };
        let mut argument = |expression: Option<&'a _>| {
            expression.map(|e| self.constant(e, beside, None)).unwrap_or_default()
        };
        let [text, key, default] =
            [annotation.first_or(&["value"]), annotation.named("name"), annotation.named("defaultValue")]
                .map(&mut argument);
        text.texts()
            .map(|text| self.with_settings(&text))
            .chain(key.texts().map(|key| self.setting(&key, &default)))
            .collect()
    }

    /// Adds what a declared type tells about a value. `name` is the variable's, which can pick a bean.
    pub(crate) fn as_declared(&mut self, value: Value, declared: &Type, scope: Scope, name: Name) -> Value {
        let ty = self.resolve(declared, scope);
        let is_java = self.program.code(scope.file).dialect == Dialect::Java;
        if value.any(Atom::is_traced) {
            let lists: Vec<_> = value.objects().filter(|&id| self.object(id).kind == Kind::List).collect();
            lists
                .into_iter()
                .for_each(|list| self.store(Owner::Object(list), Slot::Declared, &Atom::Typed(ty).into()));
            return if is_java { self.bind_unbound(&value, ty) } else { value };
        }
        let says_more = |atom| matches!(atom, Atom::Typed(known) if self.tells_more(known, ty));
        if value.any(says_more) {
            return value.only(says_more);
        }
        self.any_of_type(ty, name, Site { file: scope.file, mark: 0 })
    }

    /// Whether `known` is more exact than a type that is raw, erased or a base class.
    fn tells_more(&self, known: TypeId, declared: TypeId) -> bool {
        let (known, declared) = (self.ty(self.innermost(known)), self.ty(self.innermost(declared)));
        known.class.is_some()
            && (declared.class.is_none() || declared.arguments.len() < known.arguments.len())
    }

    pub(crate) fn any_of_type(&mut self, ty: TypeId, name: Name, site: Site) -> Value {
        let resolved = self.ty(self.unwrapped(ty));
        let type_name = resolved.name;
        if TYPES.empty.contains(&type_name) {
            return Value::default();
        }
        match resolved.class.is_none().then(|| self.client_named(type_name, site)).flatten() {
            Some(plain) => {
                let beans = self.beans(type_name, name, site).only(|atom| matches!(atom, Atom::Client(_)));
                if beans.is_empty() { self.as_instance(&plain) } else { self.as_instance(&beans) }
            }
            None => Atom::Typed(ty).into(),
        }
    }

    /// What the `@Bean` methods of this type make: the one called `name`, or else all of them.
    fn beans(&mut self, type_name: Name, name: Name, site: Site) -> Value {
        let program = self.program;
        let asking = self.activation().closure.function;
        let mut factories: Vec<_> =
            program.factories.iter().map(|&method| (method, program.function(method))).collect();
        factories.retain(|(method, f)| {
            *method != asking && f.returns.as_ref().is_some_and(|ty| ty.name == type_name)
        });
        if factories.iter().any(|(_, factory)| factory.name == name) {
            factories.retain(|(_, factory)| factory.name == name);
        }
        let run =
            |(function, _)| self.invoke(Closure { function, scope: None, this: None }, Vec::new(), site);
        factories.into_iter().map(run).collect()
    }
}
