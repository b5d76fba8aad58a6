//! Calls into the application's own code: dispatch, arguments and generated accessors.

use api_model::{Name, Scalar};
use api_source::summary::{Dialect, FunctionKind, Gathers};

use super::{
    evaluate::Frame,
    heap::{Kind, Owner, Slot},
    machine::{Closure, Machine},
    program::{ClassRef, FunctionRef, Symbol},
    value::{Arguments, Atom, ObjectId, TypeId, Value},
};
use crate::{provide::accessed_names, tables::TYPES};

/// A call on an interface with more implementations than this says too little to follow.
const MAX_IMPLEMENTATIONS: usize = 8;

impl<'a> Machine<'a> {
    pub(crate) fn call(&mut self, callee: &Value, arguments: &Arguments) -> Value {
        if callee.is_empty() || self.stack > 1500 {
            return Value::default();
        }
        self.stack += 1;
        let result = callee.atoms().map(|atom| self.call_atom(atom, arguments)).collect();
        self.stack -= 1;
        result
    }

    fn call_atom(&mut self, callee: Atom, arguments: &Arguments) -> Value {
        if !self.affords(1) {
            return Value::unknown();
        }
        match callee {
            Atom::Function(id) => self.call_closure(self.closures[id as usize], arguments),
            Atom::Bound(id) => {
                let (receiver, name, site) = self.bound_methods[id as usize].clone();
                self.call_bound(
                    &receiver,
                    name,
                    &Arguments { site, key_marks: Vec::new(), ..arguments.clone() },
                    arguments,
                )
            }
            Atom::Class(class) => self.construct(class, arguments),
            Atom::Client(client) => self.client_step(client, Name::default(), arguments),
            Atom::Library(path) => self.library_function(path, arguments),
            Atom::Object(id) if self.object(id).kind == Kind::Record => self.construct_record(id, arguments),
            Atom::Object(id) if self.object(id).kind == Kind::Holder => {
                self.load(Owner::Object(id), Slot::Any)
            }
            Atom::Module(path) => {
                let default =
                    self.program.module_file(path).map(|file| Symbol::Variable(file, "default".into()));
                let exported =
                    default.map(|symbol| self.symbol_value(symbol, arguments.site)).unwrap_or_default();
                self.call(&exported.only(Atom::is_callable), arguments)
            }
            // A signal that holds a payload is called to read it.
            Atom::Body(_) => callee.into(),
            _ => self.unknown_function(arguments),
        }
    }

    /// `here` stands where the method was named, and `given` where it is called.
    fn call_bound(&mut self, receiver: &Value, name: Name, here: &Arguments, given: &Arguments) -> Value {
        let is_java = self.program.code(here.site.file).dialect == Dialect::Java;
        let call_on = |atom| match atom {
            Atom::Text(key) => self.index(&here.at(0), &Atom::Text(key).into(), here.site),
            Atom::Class(_) | Atom::Library(_) if name == "new" => {
                self.call_atom(atom, &Arguments::new(here.site, [here.at(0)]))
            }
            Atom::Class(class)
                if self.class_member(class, name, here.site).is_none_or(|found| !self.is_static(&found)) =>
            {
                self.call_method(&here.at(0), name, &Arguments::new(here.site, []))
            }
            // A callback is handed more arguments than a method reference takes.
            _ if is_java => self.call_method(
                &atom.into(),
                name,
                &Arguments::new(here.site, here.positional.first().cloned()),
            ),
            _ => self.call_method(&atom.into(), name, given),
        };
        receiver.atoms().map(call_on).collect()
    }

    fn is_static(&self, method: &Value) -> bool {
        method.any(|atom| matches!(atom, Atom::Function(id) if self.program.function(self.closures[id as usize].function).modifiers.has("static")))
    }

    pub(crate) fn call_closure(&mut self, closure: Closure, arguments: &Arguments) -> Value {
        let function = self.program.function(closure.function);
        if function.body.is_none() {
            return self.call_abstract(closure.function, None, arguments);
        }
        let skipped = usize::from(self.takes_self(closure.function));
        let mut values = vec![Value::default(); skipped];
        for (position, parameter) in function.parameters.iter().skip(skipped).enumerate() {
            let value = match parameter.gathers {
                Gathers::Rest => {
                    self.sequence(Kind::Tuple, arguments.site, &arguments.after(position).positional)
                }
                Gathers::Keywords => {
                    let mut unclaimed = arguments.clone();
                    unclaimed
                        .named
                        .retain(|(name, ..)| function.parameters.iter().all(|p| p.name() != *name));
                    self.keyword_dictionary(&unclaimed)
                }
                Gathers::One => {
                    match arguments.positional.get(position).or_else(|| arguments.named(&parameter.name())) {
                        Some(given) => given.clone(),
                        None => self.member(&arguments.keywords, parameter.name(), arguments.site),
                    }
                }
            };
            values.push(value.atoms().map(without_prose).collect());
        }
        // Spelling "nothing is known" one way lets those calls share an activation.
        while values.last().is_some_and(|last| !last.any(|atom| atom != Atom::Unknown)) {
            values.pop();
        }
        self.invoke(closure, values, arguments.site)
    }

    pub(crate) fn keyword_dictionary(&mut self, arguments: &Arguments) -> Value {
        let id = self.allocate(Kind::Dictionary, arguments.site);
        for (name, value, mark) in &arguments.named {
            self.put(id, *name, value, super::program::Site { mark: *mark, ..arguments.site });
        }
        self.store(Owner::Object(id), Slot::Spread, &arguments.keywords);
        Atom::Object(id).into()
    }

    /// The nearest declarations of a method. Java's overloads are told apart by their number of arguments.
    pub(crate) fn methods_named(&mut self, ty: TypeId, name: Name, arity: Option<usize>) -> Vec<FunctionRef> {
        let (program, lineage) = (self.program, self.lineage(ty));
        let declared_in = |&ancestor: &TypeId| {
            let class = self.types[ancestor as usize].class?;
            let arity = arity.filter(|_| program.code(class.file).dialect == Dialect::Java);
            let fits = |parameters: &[api_source::summary::Parameter]| {
                arity.is_none_or(|arity| {
                    arity == parameters.len()
                        || parameters.last().is_some_and(|last| last.gathers == Gathers::Rest)
                })
            };
            let named = program
                .methods_of(class)
                .filter(|(_, method)| method.name == name && fits(&method.parameters));
            Some(named.map(|(method, _)| method).collect::<Vec<_>>()).filter(|found| !found.is_empty())
        };
        lineage.iter().find_map(declared_in).unwrap_or_default()
    }

    pub(crate) fn call_declared(
        &mut self,
        ty: TypeId,
        this: Option<Atom>,
        name: Name,
        arguments: &Arguments,
    ) -> Option<Value> {
        let methods = self.methods_named(ty, name, Some(arguments.positional.len()));
        let call = |&method: &FunctionRef| match self.program.function(method).body {
            Some(_) => self.call_closure(self.method_closure(method, this), arguments),
            None => self.call_abstract(method, Some(ty), arguments),
        };
        (!methods.is_empty()).then(|| methods.iter().map(call).collect())
    }

    pub(crate) fn call_method(&mut self, receiver: &Value, name: Name, arguments: &Arguments) -> Value {
        let (mut result, mut foreign) = (Value::default(), Value::default());
        for atom in receiver.atoms() {
            match self.own_method(atom, name, arguments) {
                Some(value) => result.add(&value),
                None => foreign.insert(atom),
            };
        }
        if !foreign.is_empty() || receiver.is_empty() {
            result.add(&self.library_method(&foreign, name, arguments));
        }
        result
    }

    /// `None` where the method is a library's.
    fn own_method(&mut self, receiver: Atom, name: Name, arguments: &Arguments) -> Option<Value> {
        let site = arguments.site;
        match receiver {
            Atom::Client(client) => Some(self.client_step(client, name, arguments)),
            Atom::Body(payload) => self.payload_method(payload, name, arguments),
            Atom::Response(payload) => self.response_method(payload, name, arguments),
            Atom::Class(class) => self.static_method(class, name, arguments),
            Atom::Typed(ty) => self.typed_method(ty, name, arguments),
            Atom::Library(path) => self.library_member_call(path, name, arguments),
            Atom::Type(ty) if name.starts_with("validate_") => {
                Some(self.validate(&arguments.at(0), ty, site))
            }
            Atom::Function(_) | Atom::Bound(_) if self.program.code(site.file).dialect == Dialect::Java => {
                Some(self.call_atom(receiver, arguments))
            }
            Atom::Module(_) => {
                let function = self.member(&receiver.into(), name, site);
                Some(self.call(&function, arguments))
            }
            Atom::Object(id) => match (self.object(id).kind, self.object(id).class) {
                (Kind::Router, _) => self.router_method(id, name, arguments),
                (_, Some(class)) => {
                    let ty = self.type_of_class(class);
                    self.instance_method(id, ty, name, arguments)
                }
                (Kind::Dictionary | Kind::Store, _) => self.call_stored(id, name, arguments),
                _ => None,
            },
            _ => None,
        }
    }

    /// Calls a function that an object holds under a key.
    fn call_stored(&mut self, id: ObjectId, name: Name, arguments: &Arguments) -> Option<Value> {
        let holders = Value::from(Atom::Object(id)).with(&self.spread_into(id));
        let held: Value =
            holders.objects().map(|holder| self.load(Owner::Object(holder), Slot::Key(name))).collect();
        let is_code =
            |atom| matches!(atom, Atom::Function(_) | Atom::Bound(_) | Atom::Client(_) | Atom::Class(_));
        let callable = held.only(|atom| is_code(atom) || self.kind_of(atom) == Some(Kind::Holder));
        if callable.is_empty() && self.object(id).kind == Kind::Store {
            let client = self.client_named(name, arguments.site)?;
            return Some(self.call(&client, arguments));
        }
        let call = |atom| match atom {
            Atom::Function(closure)
                if self.program.function(self.closures[closure as usize].function).kind
                    == FunctionKind::Plain =>
            {
                self.call_closure(
                    Closure { this: Some(Atom::Object(id)), ..self.closures[closure as usize] },
                    arguments,
                )
            }
            _ => self.call_atom(atom, arguments),
        };
        (!callable.is_empty()).then(|| callable.atoms().map(call).collect())
    }

    fn instance_method(
        &mut self,
        id: ObjectId,
        ty: TypeId,
        name: Name,
        arguments: &Arguments,
    ) -> Option<Value> {
        let class = self.ty(ty).class?;
        if let Some(result) = self.call_declared(ty, Some(Atom::Object(id)), name, arguments) {
            return Some(result);
        }
        if self.program.code(class.file).dialect == Dialect::Java {
            return self.generated_accessor(&Atom::Object(id).into(), class, name, arguments);
        }
        if self.field_named(class, name).is_some() {
            let held = self.instance_member(id, class, None, name, arguments.site);
            return Some(self.call(&held, arguments));
        }
        self.call_stored(id, name, arguments).or_else(|| self.framework_method(id, ty, name, arguments))
    }

    fn typed_method(&mut self, declared: TypeId, name: Name, arguments: &Arguments) -> Option<Value> {
        let ty = self.unwrapped(declared);
        let class = self.ty(ty).class?;
        let receiver = Value::from(Atom::Typed(ty));
        if self.program.code(class.file).dialect != Dialect::Java {
            let shared = self.shared_instance(class);
            return self.instance_method(shared, ty, name, arguments);
        }
        if let Some(field) = self.field_behind_getter(ty, name, arguments) {
            return Some(self.member(&receiver, field, arguments.site));
        }
        let shared = Atom::Object(self.shared_instance(class));
        self.call_declared(ty, Some(shared), name, arguments)
            .or_else(|| self.generated_accessor(&receiver, class, name, arguments))
            .or_else(|| self.repository_method(ty, name))
    }

    /// The field, where a method does nothing but return one.
    pub(crate) fn field_behind_getter(
        &mut self,
        ty: TypeId,
        name: Name,
        arguments: &Arguments,
    ) -> Option<Name> {
        let &method =
            self.methods_named(ty, name, Some(0)).first().filter(|_| arguments.positional.is_empty())?;
        let field = crate::provide::returned_field(self.program.function(method))?;
        self.field_named(self.ty(ty).class?, field).map(|_| field)
    }

    /// What Lombok or a record would generate: getters, setters and builder steps.
    pub(crate) fn generated_accessor(
        &mut self,
        receiver: &Value,
        class: ClassRef,
        name: Name,
        arguments: &Arguments,
    ) -> Option<Value> {
        let field =
            accessed_names(name).into_iter().find(|&field| self.field_named(class, field).is_some())?;
        match arguments.positional.as_slice() {
            [] => Some(self.member(receiver, field, arguments.site)),
            [value] => {
                self.set_member(receiver, field, value, arguments.site);
                Some(receiver.clone())
            }
            _ => None,
        }
    }

    fn repository_method(&mut self, ty: TypeId, name: Name) -> Option<Value> {
        let repository = self.library_base(ty, |base| TYPES.repositories.contains(base))?;
        let &entity = self.ty(repository).arguments.first()?;
        Some(match name.as_str() {
            all if all.contains("All") => Atom::Typed(self.list_type(entity)).into(),
            one if ["find", "get", "save", "insert"].iter().any(|verb| one.starts_with(verb)) => {
                Atom::Typed(entity).into()
            }
            _ => Value::unknown(),
        })
    }

    /// A method without a body: a declared HTTP client, an interface, or something generated at build time.
    fn call_abstract(
        &mut self,
        method: FunctionRef,
        receiver: Option<TypeId>,
        arguments: &Arguments,
    ) -> Value {
        let (function, Some(class)) = (self.program.function(method), self.program.class_of(method)) else {
            return Value::unknown();
        };
        let receiver = receiver.unwrap_or_else(|| self.type_of_class(class));
        let applied =
            self.ancestors(receiver).into_iter().find(|&(ancestor, _)| ancestor == class).map(|(_, ty)| ty);
        let returned =
            function.returns.as_ref().map(|written| self.resolve(written, self.scope_inside(class, applied)));
        if let Some(response) = self.call_declared_client(method, receiver, returned, arguments) {
            return response;
        }
        let mut implemented = None::<Value>;
        for descendant in
            self.descendants(self.ty(receiver).class.unwrap_or(class)).into_iter().take(MAX_IMPLEMENTATIONS)
        {
            let ty = self.type_of_class(descendant);
            for found in self.methods_named(ty, function.name, Some(arguments.positional.len())) {
                if self.program.function(found).body.is_some() {
                    let this = Atom::Object(self.shared_instance(descendant));
                    implemented
                        .get_or_insert_default()
                        .add(&self.call_closure(self.method_closure(found, Some(this)), arguments));
                }
            }
        }
        let Some(returned) = returned else { return implemented.unwrap_or_else(Value::unknown) };
        if let Some(key) = self
            .settings_key(receiver, function.name)
            .filter(|_| self.scalar_of(returned) == Some(Scalar::Text))
        {
            return self.setting(&key, &Value::default());
        }
        implemented.unwrap_or_else(|| {
            let mapped = self.map_generated(method, returned, arguments);
            mapped.with(&self.any_of_type(returned, function.name, arguments.site))
        })
    }

    fn static_method(&mut self, class: ClassRef, name: Name, arguments: &Arguments) -> Option<Value> {
        let ty = self.type_of_class(class);
        if let Some(result) = self.call_declared(ty, None, name, arguments) {
            return Some(result);
        }
        match name.as_str() {
            "builder" => Some(Atom::Object(self.instantiate(class, arguments)).into()),
            "as_view" => Some(Atom::Class(class).into()),
            "model_validate"
            | "model_validate_json"
            | "parse_obj"
            | "parse_raw"
            | "from_orm"
            | "from_dict" => Some(self.validate(&arguments.at(0), ty, arguments.site)),
            _ => {
                let member = self.class_member(class, name, arguments.site)?;
                Some(self.call(&member, arguments))
            }
        }
    }

    /// A Java call with no receiver.
    pub(crate) fn call_unqualified(
        &mut self,
        frame: &mut Frame<'a>,
        name: Name,
        arguments: &Arguments,
    ) -> Value {
        let enclosing = self.enclosing_instances(frame);
        for (class, this) in &enclosing {
            let ty = self.type_of_class(*class);
            let is_generated =
                accessed_names(name).into_iter().any(|field| self.field_named(*class, field).is_some());
            if is_generated || !self.methods_named(ty, name, Some(arguments.positional.len())).is_empty() {
                return self.call_method(this, name, arguments);
            }
        }
        match self.program.symbol(arguments.site.file, name) {
            Some(Symbol::Member(class, name)) => {
                self.call_method(&Atom::Class(class).into(), name, arguments)
            }
            Some(Symbol::Library(path)) => self.library_function(path, arguments),
            _ => match enclosing.first() {
                // Double braces: `new HashMap<>() {{ put(key, value); }}`.
                Some((_, this)) if this.any(|atom| self.kind_of(atom) == Some(Kind::Dictionary)) => {
                    self.call_method(this, name, arguments)
                }
                _ => self.library_function(name, arguments),
            },
        }
    }

    pub(crate) fn call_inherited(
        &mut self,
        frame: &mut Frame<'a>,
        name: Name,
        arguments: &Arguments,
    ) -> Value {
        let bases = self.program.class_of(frame.closure.function).map(|class| self.class_ancestors(class));
        let this = frame.this.atoms().next();
        let declared = bases
            .into_iter()
            .flatten()
            .skip(1)
            .find_map(|(_, base)| self.call_declared(base, this, name, arguments));
        let inherited = declared.or_else(|| {
            let id = frame.this.objects().next()?;
            let ty = self.type_of_class(self.object(id).class?);
            self.framework_method(id, ty, name, arguments)
        });
        inherited.unwrap_or_else(|| self.library_method(&Value::unknown(), name, arguments))
    }
}

/// Messages would give a function a new context at every call.
fn without_prose(atom: Atom) -> Atom {
    match atom {
        Atom::Text(text) if text.contains(' ') && !text.contains('/') => Atom::Scalar(Scalar::Text),
        atom => atom,
    }
}
