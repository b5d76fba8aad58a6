//! Calls into the application's own code: dispatch, arguments and generated accessors.

use api_model::{Name, Scalar, mentions::Why, usage::EscapeReason};
use api_source::{
    languages::{accessed_names, property_of_getter},
    program::{ClassRef, FunctionRef, Site, Symbol},
    summary::{FunctionKind, Gathers, Parameter},
};

use crate::{
    arguments::Arguments,
    escapes::Sight,
    evaluate::Frame,
    heap::{Kind, Owner, Slot},
    machine::{Closure, Machine},
    native::Native,
    registry::{AbstractCall, Role},
    types::Methods,
    value::{Atom, ObjectId, TypeId, Value},
};

/// A call on an interface with more implementations than this says too little to follow.
const MAX_IMPLEMENTATIONS: usize = 8;

impl<'a> Machine<'a> {
    pub fn call(&mut self, callee: &Value, arguments: &Arguments) -> Value {
        if callee.is_empty() || self.stack > 1500 {
            return Value::default();
        }
        self.stack += 1;
        let result = callee.atoms().map(|atom| self.call_atom(atom, arguments)).collect();
        self.stack -= 1;
        result
    }

    /// Calls the functions in a value with plain arguments, as a library does.
    pub fn apply<const N: usize>(&mut self, functions: &Value, site: Site, arguments: [&Value; N]) -> Value {
        self.call(&functions.functions(), &Arguments::new(site, arguments.map(Value::clone)))
    }

    /// As [`Self::apply`], with `this` as the instance of those that take one.
    pub fn apply_on(&mut self, this: ObjectId, functions: &Value, arguments: &Arguments) -> Value {
        let call = |atom| match atom {
            Atom::Function(id)
                if let closure = self.closures[id as usize]
                    && self.program.function(closure.function).kind == FunctionKind::Plain =>
            {
                self.call_closure(Closure { this: Some(Atom::Object(this)), ..closure }, arguments)
            }
            _ => self.call(&atom.into(), arguments),
        };
        functions.atoms().map(call).collect()
    }

    fn call_atom(&mut self, callee: Atom, arguments: &Arguments) -> Value {
        if !self.affords(1) {
            return Value::unknown_as(Why::Limit);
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
            Atom::Native(id) if let Kind::Native(Native { call: Some(call), .. }) = self.object(id).kind => {
                call(self, id, arguments)
            }
            Atom::Object(id) if self.object(id).kind == Kind::Holder => {
                // A box is called to read it, and may hold a function.
                let content = self.load(Owner::Object(id), Slot::Any);
                self.call(&content.functions(), arguments).with(&content.without(Atom::is_callable))
            }
            Atom::Module(path) => {
                let exported = self.default_export(path, arguments.site);
                self.call(&exported.only(Atom::is_code), arguments)
            }
            // A signal that holds a payload is called to read it.
            Atom::Body(_) | Atom::Typed(_) if arguments.positional.is_empty() => callee.into(),
            _ => self.unknown_function(arguments),
        }
    }

    /// `here` stands where the method was named, and `given` where it is called.
    fn call_bound(&mut self, receiver: &Value, name: Name, here: &Arguments, given: &Arguments) -> Value {
        let has_overloads = self.rules(here.site).has_overloads;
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
            _ if has_overloads => self.call_method(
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

    pub fn call_closure(&mut self, closure: Closure, arguments: &Arguments) -> Value {
        let function = self.program.function(closure.function);
        if function.body.is_none() {
            return self.call_abstract(closure.function, None, arguments);
        }
        let skipped = usize::from(self.takes_self(closure.function));
        let mut values = vec![Value::default(); skipped];
        // A method that is taken from its class is given its instance first.
        let is_unbound = skipped == 1
            && closure.this.is_none()
            && arguments.positional.len() == function.parameters.len()
            && arguments.name == function.name;
        if let Some(this) = arguments.at(0).objects().next().filter(|&id| {
            is_unbound
                && self.object(id).class.is_some()
                && function.parameters.iter().all(|it| it.gathers == Gathers::One)
        }) {
            return self
                .call_closure(Closure { this: Some(Atom::Object(this)), ..closure }, &arguments.after(1));
        }
        let trailing = trailing_lambda(&function.parameters, arguments);
        let arguments = trailing.as_ref().unwrap_or(arguments);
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
        while values.last().is_some_and(|last| !last.any(|atom| !atom.is_unknown())) {
            values.pop();
        }
        self.invoke(closure, values, arguments.site)
    }

    pub fn keyword_dictionary(&mut self, arguments: &Arguments) -> Value {
        let id = self.allocate(Kind::Dictionary, arguments.site);
        for (name, value, mark) in &arguments.named {
            self.put(id, *name, value, Site { mark: *mark, ..arguments.site });
        }
        self.store(Owner::Object(id), Slot::Spread, &arguments.keywords);
        Atom::Object(id).into()
    }

    /// The nearest declarations of a method. Overloads are told apart by their number of arguments.
    pub fn methods_named(&mut self, ty: TypeId, name: Name, arity: Option<usize>) -> Methods {
        let key = (ty, name, arity.map(|arity| arity.min(255) as u8));
        if let Some(known) = self.types.methods.get(&key) {
            return known.clone();
        }
        let (program, lineage) = (self.program, self.lineage(ty));
        let declared_in = |&ancestor: &TypeId| {
            let class = self.ty(ancestor).class?;
            let arity = arity.filter(|_| program.rules(class.file).has_overloads);
            let fits = |parameters: &[Parameter]| {
                arity.is_none_or(|arity| {
                    (parameters.iter().filter(|it| it.default.is_none()).count()..=parameters.len())
                        .contains(&arity)
                        || parameters.last().is_some_and(|last| last.gathers == Gathers::Rest)
                })
            };
            let named = program.methods_of(class).filter(|(_, method)| {
                method.name == name && !method.is_extension() && fits(&method.parameters)
            });
            Some(named.map(|(method, _)| method).collect::<Methods>()).filter(|found| !found.is_empty())
        };
        let found = lineage.iter().find_map(declared_in).unwrap_or_default();
        self.types.methods.entry(key).or_insert(found).clone()
    }

    pub fn call_declared(
        &mut self,
        ty: TypeId,
        this: Option<Atom>,
        name: Name,
        arguments: &Arguments,
    ) -> Option<Value> {
        let methods = self.methods_named(ty, name, Some(arguments.count()));
        let call = |&method: &FunctionRef| match self.program.function(method).body {
            Some(_) => self.call_closure(self.method_closure(method, this), arguments),
            None => self.call_abstract(method, Some(ty), arguments),
        };
        (!methods.is_empty()).then(|| methods.iter().map(call).collect())
    }

    pub fn call_method(&mut self, receiver: &Value, name: Name, arguments: &Arguments) -> Value {
        if self.registry.inert_methods.contains(&name) {
            return Value::computed();
        }
        let renamed = (arguments.name != name).then(|| Arguments { name, ..arguments.clone() });
        let arguments = renamed.as_ref().unwrap_or(arguments);
        let (mut result, mut foreign, mut is_own) = (Value::default(), Value::default(), false);
        for atom in receiver.atoms() {
            match self.own_method(atom, arguments).or_else(|| self.call_extension(atom, arguments)) {
                Some(value) => (_, is_own) = (result.add(&value), true),
                None => _ = foreign.insert(atom),
            }
        }
        // Beside something that has the method, a value that is not known is taken to be more of the same.
        let is_explained =
            is_own && foreign.atoms().all(|atom| atom.is_unknown() || matches!(atom, Atom::Typed(_)));
        if !is_explained {
            result.add(&self.library_method(&foreign, arguments));
        } else if let Some(reply) = self.call_of_lost_client(receiver, &result, arguments) {
            return reply;
        }
        result
    }

    /// `None` where the method is a library's.
    fn own_method(&mut self, receiver: Atom, arguments: &Arguments) -> Option<Value> {
        let (site, name) = (arguments.site, arguments.name);
        match receiver {
            Atom::Client(client) => Some(self.client_step(client, name, arguments)),
            Atom::Body(payload) => self.payload_method(payload, name, arguments),
            Atom::Response(payload) => self.response_method(payload, name, arguments),
            Atom::Class(class) => self.static_method(class, name, arguments),
            Atom::Typed(ty) => self.typed_method(ty, name, arguments),
            Atom::Library(path) => self.library_member_call(path, arguments),
            Atom::Function(_) | Atom::Bound(_) if self.rules(site).has_functional_interfaces => {
                Some(self.call_atom(receiver, arguments))
            }
            Atom::Module(path) => {
                let classes = self.default_export(path, site).only(|atom| matches!(atom, Atom::Class(_)));
                if !classes.is_empty() {
                    return Some(self.call_method(&classes, name, arguments));
                }
                let function = self.member(&receiver.into(), name, site);
                Some(self.call(&function, arguments))
            }
            Atom::Object(id) | Atom::Native(id) => match (self.object(id).kind, self.object(id).class) {
                (_, Some(class)) => {
                    let ty = self.type_of_class(class);
                    self.instance_method(id, ty, name, arguments)
                }
                (Kind::Native(native), _) => {
                    (native.method)(self, id, arguments).or_else(|| self.call_stored(id, name, arguments))
                }
                (Kind::Dictionary | Kind::Store, _) => self.call_stored(id, name, arguments),
                // A box may hold an object with methods.
                (Kind::Holder, _)
                    if !self.registry.methods.contains_key(&(self.program.code(site.file).dialect, name)) =>
                {
                    let content = self
                        .load(Owner::Object(id), Slot::Any)
                        .only(|atom| matches!(atom, Atom::Object(_)) && !self.is_sequence(atom));
                    (!content.is_empty()).then(|| self.call_method(&content, name, arguments))
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// Calls a function that an object holds under a key.
    fn call_stored(&mut self, id: ObjectId, name: Name, arguments: &Arguments) -> Option<Value> {
        let mut held = Value::default();
        for holder in self.spread_into(id).objects().chain([id]) {
            held.add(&self.load(Owner::Object(holder), Slot::Key(name)));
            if let Kind::Native(native) = self.object(holder).kind {
                held.add(&(native.member)(self, holder, name, arguments.site).unwrap_or_default());
            }
        }
        if held.is_empty() && self.object(id).kind == Kind::Store {
            held = self.library_value(name, arguments.site).only(|atom| matches!(atom, Atom::Client(_)));
        }
        let is_called = |atom: Atom| {
            atom.is_code()
                || matches!(atom, Atom::Client(_) | Atom::Library(_))
                || self.kind_of(atom) == Some(Kind::Holder)
        };
        let callable = held.only(is_called);
        (!callable.is_empty()).then(|| self.apply_on(id, &callable, arguments))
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
        if self.program.rules(class.file).has_accessors {
            let accessed = self.generated_accessor(&Atom::Object(id).into(), class, name, arguments);
            return accessed.or_else(|| self.inherited_method(id, ty, arguments));
        }
        if self.field_named(class, name).is_some() {
            let held = self.instance_member(id, class, None, name, arguments.site);
            return Some(self.call(&held, arguments));
        }
        self.call_stored(id, name, arguments).or_else(|| self.inherited_method(id, ty, arguments))
    }

    /// A method of a library's base class.
    fn inherited_method(&mut self, id: ObjectId, ty: TypeId, arguments: &Arguments) -> Option<Value> {
        self.hooks_for(self.ty(ty).dialect).method.iter().find_map(|method| method(self, id, ty, arguments))
    }

    fn typed_method(&mut self, declared: TypeId, name: Name, arguments: &Arguments) -> Option<Value> {
        let ty = self.unwrapped(declared);
        let Some(class) = self.ty(ty).class else {
            self.see(arguments.site, Sight::Typed(ty, property_of_getter(&name).unwrap_or(name)));
            return None;
        };
        let (receiver, shared) = (Value::from(Atom::Typed(ty)), self.shared_instance(class));
        if !self.program.rules(class.file).has_accessors {
            return self.instance_method(shared, ty, name, arguments);
        }
        if let Some(field) = self.field_behind_getter(ty, name, arguments) {
            return Some(self.member(&receiver, field, arguments.site));
        }
        self.see_local(arguments.site);
        self.call_declared(ty, Some(Atom::Object(shared)), name, arguments)
            .or_else(|| self.generated_accessor(&receiver, class, name, arguments))
            .or_else(|| self.inherited_method(shared, ty, arguments))
    }

    /// The field, where a method does nothing but return one.
    pub fn field_behind_getter(&mut self, ty: TypeId, name: Name, arguments: &Arguments) -> Option<Name> {
        let &method =
            self.methods_named(ty, name, Some(0)).first().filter(|_| arguments.positional.is_empty())?;
        let field = self.program.function(method).returned_field()?;
        self.field_named(self.ty(ty).class?, field).map(|_| field)
    }

    /// The getters, setters and builder steps that are generated for fields.
    pub fn generated_accessor(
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
            _ if self
                .field_named(class, field)
                .is_some_and(|(_, it)| it.modifiers.has("property") && name == field) =>
            {
                let held = self.member(receiver, field, arguments.site);
                Some(self.call(&held.or_unknown(), arguments))
            }
            [value] => {
                self.set_member(receiver, field, value, arguments.site);
                Some(receiver.clone())
            }
            _ => None,
        }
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
        let (call, hooks) = (AbstractCall { method, receiver, returned, arguments }, self.hooks(method.file));
        if let Some(result) = hooks.implement.iter().find_map(|implement| implement(self, &call)) {
            return result;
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
        implemented
            .or_else(|| hooks.generate.iter().find_map(|generate| generate(self, &call)))
            .unwrap_or_else(|| {
                arguments.all().for_each(|given| {
                    self.escape(given, arguments.site, EscapeReason::Passed(function.name))
                });
                returned.map_or_else(Value::unknown, |ty| self.any_of_type(ty, function.name, arguments.site))
            })
    }

    fn static_method(&mut self, class: ClassRef, name: Name, arguments: &Arguments) -> Option<Value> {
        let ty = self.type_of_class(class);
        let program = self.program;
        let is_class_method =
            |method: &FunctionRef| program.function(*method).modifiers.has_annotation("classmethod");
        let this = self
            .methods_named(ty, name, None)
            .first()
            .filter(|method| is_class_method(method))
            .map(|_| Atom::Class(class));
        self.call_declared(ty, this, name, arguments)
            .or_else(|| {
                self.hooks(class.file).static_method.iter().find_map(|method| method(self, class, arguments))
            })
            .or_else(|| {
                let member = self.class_member(class, name, arguments.site)?;
                Some(self.call(&member, arguments))
            })
    }

    /// A call with no receiver, where the instance may be one.
    pub fn call_unqualified(&mut self, frame: &mut Frame<'a>, name: Name, arguments: &Arguments) -> Value {
        let is_local = self.program.local(frame.closure.function, name).is_some()
            || self.outer_declaring(frame, name).is_some();
        let held =
            if is_local { self.look_up(frame, name, arguments.site).functions() } else { Value::default() };
        if !held.is_empty() {
            return self.call(&held, arguments);
        }
        if let Some(result) = self.call_on_receivers(frame, arguments) {
            return result;
        }
        let enclosing = self.enclosing_instances(frame);
        for (class, this) in &enclosing {
            if let Some(nested) = self.program.nested_class(*class, name) {
                return self.construct(nested, arguments);
            }
            let ty = self.type_of_class(*class);
            let is_generated =
                accessed_names(name).into_iter().any(|field| self.field_named(*class, field).is_some());
            if is_generated || !self.methods_named(ty, name, Some(arguments.count())).is_empty() {
                return self.call_method(this, name, arguments);
            }
        }
        match self.program.symbol(arguments.site.file, name) {
            Some(Symbol::Member(class, name)) => {
                self.call_method(&Atom::Class(class).into(), name, arguments)
            }
            Some(Symbol::Class(class)) => self.construct(class, arguments),
            Some(Symbol::Library(path)) => self.library_function(path, arguments),
            _ if let Some(collection) =
                frame.receivers.first().filter(|it| it.any(|atom| self.is_collection(atom))) =>
            {
                self.call_method(&collection.clone(), name, arguments)
            }
            _ => match enclosing.first() {
                // The method is a library's, which the class extends.
                Some((class, this))
                    if this.any(|atom| self.kind_of(atom) == Some(Kind::Dictionary))
                        || self.extends_collection(*class) =>
                {
                    self.call_method(this, name, arguments)
                }
                _ => self.library_function(name, arguments),
            },
        }
    }

    fn is_collection(&self, atom: Atom) -> bool {
        self.is_sequence(atom) || self.kind_of(atom) == Some(Kind::Dictionary)
    }

    fn extends_collection(&mut self, class: ClassRef) -> bool {
        let ty = self.type_of_class(class);
        self.library_base(ty, |base| matches!(base.role, Role::Map | Role::List)).is_some()
    }

    pub(crate) fn call_inherited(&mut self, frame: &mut Frame<'a>, arguments: &Arguments) -> Value {
        let own = self.program.class_of(frame.closure.function);
        let (bases, this) = (own.map(|class| self.class_ancestors(class)), frame.this.atoms().next());
        let declared = bases
            .into_iter()
            .flatten()
            .skip(1)
            .find_map(|(_, base)| self.call_declared(base, this, arguments.name, arguments));
        let inherited = declared.or_else(|| {
            let id = frame.this.objects().next()?;
            let ty = self.type_of_class(self.object(id).class?);
            self.inherited_method(id, ty, arguments)
        });
        inherited.unwrap_or_else(|| {
            let receiver = if own.is_some_and(|class| self.extends_collection(class)) {
                frame.this.clone()
            } else {
                Value::unknown()
            };
            self.library_method(&receiver, arguments)
        })
    }
}

/// A lambda after the brackets is the last parameter, whichever are left out before it.
fn trailing_lambda(parameters: &[Parameter], arguments: &Arguments) -> Option<Arguments> {
    let (last, given) = (parameters.last()?, arguments.positional.len());
    let takes_function = |parameter: &Parameter| parameter.ty.as_ref().is_some_and(|ty| ty.name.is_empty());
    let is_early = given < parameters.len() && !takes_function(&parameters[given.checked_sub(1)?]);
    (is_early && takes_function(last) && arguments.last().any(Atom::is_callable)).then(|| {
        let mut moved = arguments.clone();
        moved.named.extend(moved.positional.pop().map(|lambda| (last.name(), lambda, arguments.site.mark)));
        moved
    })
}

/// Messages would give a function a new context at every call.
fn without_prose(atom: Atom) -> Atom {
    match atom {
        Atom::Text(text) if text.contains(' ') && !text.contains('/') => Atom::Scalar(Scalar::Text),
        atom => atom,
    }
}
