//! What a name means where it is used.

use api_model::Name;
use api_source::{
    lower::CONTEXT,
    program::{ClassRef, FileId, FunctionRef, Site, Symbol},
    summary::FunctionKind,
};

use crate::{
    evaluate::Frame,
    heap::{Kind, Owner, Slot},
    machine::{ActivationId, Closure, Machine, OUTSIDE},
    value::{Atom, ObjectId, Value},
};

impl<'a> Machine<'a> {
    pub fn closure_value(&mut self, closure: Closure) -> Value {
        Atom::Function(self.closures.insert_full(closure).0 as u32).into()
    }

    pub fn closures_in(&self, value: &Value) -> Vec<Closure> {
        let closure =
            |atom| if let Atom::Function(id) = atom { Some(self.closures[id as usize]) } else { None };
        value.atoms().filter_map(closure).collect()
    }

    /// The application's methods that references such as `handler::find` name.
    pub fn referenced_methods(&mut self, value: &Value) -> Vec<Closure> {
        let mut closures = Vec::new();
        for atom in value.atoms() {
            let Atom::Bound(id) = atom else { continue };
            let (receiver, name, _) = self.bound_methods[id as usize].clone();
            for this in receiver.atoms() {
                let class = match this {
                    Atom::Object(id) => self.object(id).class,
                    Atom::Typed(ty) => self.ty(ty).class,
                    Atom::Class(class) => Some(class),
                    _ => None,
                };
                let Some(ty) = class.map(|class| self.type_of_class(class)) else { continue };
                let extensions = self.extensions_for(this, name);
                closures.extend(extensions.into_iter().map(|method| self.method_closure(method, None)));
                let this = Some(this).filter(|this| matches!(this, Atom::Object(_)));
                let methods = self.methods_named(ty, name, None);
                closures.extend(methods.into_iter().map(|method| self.method_closure(method, this)));
            }
        }
        closures
    }

    /// Where a function's name stands.
    pub fn site_of(&self, function: FunctionRef) -> Site {
        Site { file: function.file, mark: self.program.function(function).mark }
    }

    pub fn this_of(&mut self, closure: Closure) -> Value {
        let function = self.program.function(closure.function);
        match (function.kind, closure.this, closure.scope) {
            (FunctionKind::Lambda, _, Some(scope)) => self.this_of(self.activations[scope as usize].closure),
            (FunctionKind::Plain | FunctionKind::Template, None, _) => Value::default(),
            (_, Some(Atom::Class(class)), _) => Atom::Object(self.shared_instance(class)).into(),
            (_, Some(this), _) => this.into(),
            (_, None, _) => {
                let class = self.program.class_of(closure.function);
                class.map(|class| Atom::Object(self.shared_instance(class))).into_iter().collect()
            }
        }
    }

    /// The activations around the current one, innermost first.
    pub(crate) fn outer_scopes(
        &self,
        frame: &Frame<'a>,
    ) -> impl Iterator<Item = (ActivationId, Closure)> + '_ {
        let with_closure = |id: ActivationId| (id, self.activations[id as usize].closure);
        std::iter::successors(frame.closure.scope.map(with_closure), move |(_, closure)| {
            closure.scope.map(with_closure)
        })
    }

    pub(crate) fn outer_declaring(&self, frame: &Frame<'a>, name: Name) -> Option<ActivationId> {
        let declares = |closure: &Closure| self.program.local(closure.function, name).is_some();
        self.outer_scopes(frame).find(|(_, closure)| declares(closure)).map(|(id, _)| id)
    }

    pub fn look_up(&mut self, frame: &mut Frame<'a>, name: Name, site: Site) -> Value {
        let is_own_activation = self.current != OUTSIDE && self.activation().closure == frame.closure;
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
        if let Some(value) = self
            .member_of_receivers(frame, name, site)
            .or_else(|| self.in_enclosing_classes(frame, name, site))
        {
            return value;
        }
        let is_markup = frame.function.kind == FunctionKind::Template
            || self.outer_declaring(frame, CONTEXT.into()).is_some();
        if is_markup && name != CONTEXT {
            let context = self.look_up(frame, CONTEXT.into(), site);
            let value = self.member(&context, name, site).only(|atom| !atom.is_unknown());
            if !value.is_empty() {
                return value;
            }
        }
        match self.program.symbol(site.file, name) {
            Some(symbol) => self.symbol_value(symbol, site),
            None if frame.rules.shares_globals => self.global(name, site),
            None => self.library_value(name, site),
        }
    }

    /// Without an implicit `this`, a class's members are seen only from that class's own body.
    fn in_enclosing_classes(&mut self, frame: &Frame<'a>, name: Name, site: Site) -> Option<Value> {
        let class = self.program.class_of(frame.closure.function)?;
        if !frame.rules.has_implicit_this {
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
    pub fn enclosing_instances(&mut self, frame: &Frame<'a>) -> Vec<(ClassRef, Value)> {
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

    pub fn symbol_value(&mut self, symbol: Symbol, site: Site) -> Value {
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

    pub(crate) fn default_export(&mut self, module: Name, site: Site) -> Value {
        let file =
            self.program.module_file(module).filter(|&file| self.program.rules(file).has_default_export);
        file.map(|file| self.symbol_value(Symbol::Variable(file, "default".into()), site)).unwrap_or_default()
    }

    pub fn module_activation(&mut self, file: FileId) -> ActivationId {
        let closure = Closure { function: FunctionRef { file, index: 0 }, scope: None, this: None };
        self.enter(closure, Vec::new(), Site { file, mark: 0 })
    }

    /// What a name from outside the application stands for.
    pub fn library_value(&mut self, path: Name, site: Site) -> Value {
        let dialect = self.program.code(site.file).dialect;
        let path = self.registry.globals.get(&(dialect, path)).copied().unwrap_or(path);
        match self.registry.values.get(dialect, path) {
            Some(value) => value(self, path, site),
            None => self.client_named(path, site).unwrap_or_else(|| Atom::Library(path).into()),
        }
    }

    /// The variables that every script shares.
    pub fn globals(&mut self) -> ObjectId {
        self.singleton(Kind::Store, "globals")
    }

    fn global(&mut self, name: Name, site: Site) -> Value {
        let declaring = self.program.scripts_declaring(name).iter().take(4);
        let declared: Value =
            declaring.map(|&file| self.symbol_value(Symbol::Variable(file, name), site)).collect();
        let globals = self.globals();
        let value = declared.with(&self.load(Owner::Object(globals), Slot::Key(name)));
        if value.is_empty() { self.library_value(name, site) } else { value }
    }

    pub fn takes_self(&self, function: FunctionRef) -> bool {
        let declared = self.program.function(function);
        self.program.rules(function.file).passes_self
            && matches!(declared.kind, FunctionKind::Method | FunctionKind::Constructor)
            && !declared.modifiers.has_annotation("staticmethod")
    }
}
