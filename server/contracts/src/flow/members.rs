//! Reading and writing members and keys.

use api_model::Name;
use api_source::summary::{Dialect, Field, FunctionKind, Type};

use super::{
    heap::{Kind, Owner, Slot},
    machine::{Closure, Machine, OUTSIDE},
    program::{ClassRef, FunctionRef, Site, Symbol},
    text::is_exact,
    value::{Atom, ObjectId, TypeId, Value},
};
use crate::tables::{ANNOTATIONS, CLIENTS, TYPES};

/// How far a member is sought through lists and spreads, which can hold themselves.
const MAX_HOPS: u32 = 3;

impl<'a> Machine<'a> {
    pub(crate) fn member(&mut self, receiver: &Value, name: Name, site: Site) -> Value {
        self.member_within(receiver, name, site, MAX_HOPS)
    }

    fn member_within(&mut self, receiver: &Value, name: Name, site: Site, hops: u32) -> Value {
        if hops < MAX_HOPS && !self.affords(receiver.atoms().count()) {
            return Value::unknown();
        }
        receiver.atoms().map(|atom| self.member_of(atom, name, site, hops)).collect()
    }

    fn member_of(&mut self, atom: Atom, name: Name, site: Site, hops: u32) -> Value {
        match atom {
            Atom::Body(payload) => self.payload_member(payload, name, site),
            Atom::Response(payload) if CLIENTS.body_members.contains(&name) => Atom::Body(payload).into(),
            Atom::Object(id) => self.object_member(id, name, site, hops),
            Atom::Typed(ty) => self.typed_member(ty, name, site),
            Atom::Class(class) => self.class_member(class, name, site).unwrap_or_else(Value::unknown),
            Atom::Client(_) => self.bound_method(atom.into(), name, site),
            Atom::Module(path) => {
                let symbol = self.program.member_symbol(Symbol::Module(path), name);
                match (symbol, self.program.module_file(path)) {
                    // CommonJS: the module is whatever it assigned to `module.exports`.
                    (Symbol::Library(_), Some(file))
                        if self.program.code(file).dialect == Dialect::Script && hops > 0 =>
                    {
                        let exported = self.symbol_value(Symbol::Variable(file, "default".into()), site);
                        self.member_within(&exported, name, site, hops - 1)
                    }
                    _ => self.symbol_value(symbol, site),
                }
            }
            Atom::Library(path) if path.matches('.').count() < 8 => {
                self.symbol_value(self.program.member_symbol(Symbol::Library(path), name), site)
            }
            _ => Value::unknown(),
        }
    }

    fn object_member(&mut self, id: ObjectId, name: Name, site: Site, hops: u32) -> Value {
        let (owner, object) = (Owner::Object(id), self.object(id));
        match (object.kind, object.class) {
            (_, Some(class)) => self.instance_member(id, class, None, name, site),
            (Kind::Holder, _) if matches!(name.as_str(), "value" | "current") => self.load(owner, Slot::Any),
            (Kind::Holder, _) if name == "Provider" => self.bound_method(Atom::Object(id).into(), name, site),
            (Kind::List | Kind::Tuple | Kind::Holder, _) if hops == 0 || name == "length" => Value::unknown(),
            (Kind::List | Kind::Tuple | Kind::Holder, _) => {
                let elements = self.load(owner, Slot::Any);
                self.member_within(&elements, name, site, hops - 1)
            }
            (Kind::Router, _) if name == "urls" => Atom::Object(id).into(),
            (Kind::Router | Kind::Store, _) => match self.load(owner, Slot::Key(name)) {
                held if held.is_empty() => self.library_value(name, site),
                held => held,
            },
            _ => {
                let own = self.load(owner, Slot::Key(name)).with(&self.load(owner, Slot::Dynamic));
                if hops == 0 {
                    return own;
                }
                // A literal's own key overrides a payload spread into it, so that field is not read.
                let spread = self.spread_into(id).only(|atom| own.is_empty() || !atom.is_payload());
                own.with(&self.member_within(&spread, name, site, 0))
            }
        }
    }

    fn typed_member(&mut self, ty: TypeId, name: Name, site: Site) -> Value {
        let ty = self.innermost(ty);
        let Some(class) = self.ty(ty).class else { return Value::unknown() };
        self.note_typed_read(ty, name, site);
        let shared = self.shared_instance(class);
        self.instance_member(shared, class, Some(ty), name, site)
    }

    /// The instance that a framework would inject, built with its constructor.
    pub(crate) fn shared_instance(&mut self, class: ClassRef) -> ObjectId {
        let (id, _) = self.shared_object(class);
        if std::mem::replace(&mut self.objects[id as usize].length, 1) == 0 {
            let asking = std::mem::replace(&mut self.current, OUTSIDE);
            for (ancestor, _) in self.class_ancestors(class) {
                let methods = self.program.methods_of(ancestor);
                let constructors: Vec<_> =
                    methods.filter(|(_, method)| method.kind == FunctionKind::Constructor).collect();
                for &(constructor, _) in &constructors {
                    let closure = self.method_closure(constructor, Some(Atom::Object(id)));
                    self.start_speculatively(closure);
                }
                if !constructors.is_empty() {
                    break;
                }
            }
            self.current = asking;
        }
        id
    }

    pub(crate) fn field_named(&mut self, class: ClassRef, name: Name) -> Option<(ClassRef, &'a Field)> {
        let ty = self.type_of_class(class);
        self.field_of_type(ty, name).map(|(class, _, field)| (class, field))
    }

    fn field_of_type(&mut self, ty: TypeId, name: Name) -> Option<(ClassRef, TypeId, &'a Field)> {
        self.lineage(ty).iter().find_map(|&ancestor| {
            let class = self.ty(ancestor).class?;
            Some((class, ancestor, self.program.class(class).fields.iter().find(|field| field.name == name)?))
        })
    }

    pub(crate) fn instance_member(
        &mut self,
        id: ObjectId,
        class: ClassRef,
        ty: Option<TypeId>,
        name: Name,
        site: Site,
    ) -> Value {
        let mut value = self.load(Owner::Object(id), Slot::Key(name));
        let ty = ty.unwrap_or_else(|| self.type_of_class(class));
        let Some((owner, applied, field)) = self.field_of_type(ty, name) else {
            return match self.undeclared_member(id, ty, name, site) {
                Some(found) if value.is_empty() => found,
                _ => value.or_unknown(),
            };
        };
        let beside = FunctionRef { file: owner.file, index: field.initial.unwrap_or(0) };
        // An attribute that a view set assigns to itself replaces the class's.
        if value.is_empty()
            || self.is_shared_instance(id)
            || self.program.code(class.file).dialect != Dialect::Python
        {
            value.add(&self.initial_value(owner, field, site));
        }
        value.add(&self.injected_setting(&field.modifiers, beside));
        if let Some(key) = self.settings_key(ty, name).filter(|_| field.ty.as_ref().is_none_or(is_text_type))
        {
            return self
                .setting(&key, &value.only(|atom| matches!(atom, Atom::Text(text) if is_exact(&text))))
                .with(&value.only(|a| matches!(a, Atom::Text(t) if !is_exact(&t))));
        }
        match &field.ty {
            Some(declared) => {
                self.as_declared(value, declared, self.scope_inside(owner, Some(applied)), name)
            }
            None => value.or_unknown(),
        }
    }

    /// A method, a property, or what a library base class offers.
    fn undeclared_member(&mut self, id: ObjectId, ty: TypeId, name: Name, site: Site) -> Option<Value> {
        let Some(&method) = self.methods_named(ty, name, None).first() else {
            return self.framework_member(id, ty, name);
        };
        let (closure, modifiers) =
            (self.method_closure(method, Some(Atom::Object(id))), &self.program.function(method).modifiers);
        let is_property =
            modifiers.has("get") || modifiers.any_annotation(&["property", "cached_property"]).is_some();
        Some(if is_property { self.invoke(closure, Vec::new(), site) } else { self.closure_value(closure) })
    }

    fn initial_value(&mut self, owner: ClassRef, field: &'a Field, site: Site) -> Value {
        let Some(index) = field.initial else { return Value::default() };
        let closure = self.method_closure(FunctionRef { file: owner.file, index }, None);
        self.invoke(closure, Vec::new(), site)
    }

    /// The configuration key behind a member of a settings class.
    pub(crate) fn settings_key(&mut self, ty: TypeId, name: Name) -> Option<String> {
        let class = self.program.class(self.ty(ty).class?);
        if let Some(annotation) = class.modifiers.any_annotation(&ANNOTATIONS.settings_classes) {
            let prefix = annotation
                .first_or(&["prefix", "value"])
                .and_then(|prefix| prefix.text())
                .unwrap_or_default();
            return Some(format!("{prefix}.{name}"));
        }
        self.library_base(ty, |base| *base == "BaseSettings").map(|_| name.to_string())
    }

    /// A static member. `None` if the class declares no such thing.
    pub(crate) fn class_member(&mut self, class: ClassRef, name: Name, site: Site) -> Option<Value> {
        let ancestors = self.class_ancestors(class);
        if let Some(nested) =
            ancestors.iter().find_map(|&(ancestor, _)| self.program.nested_class(ancestor, name))
        {
            return Some(Atom::Class(nested).into());
        }
        let ty = self.type_of_class(class);
        if self.field_named(class, name).is_some() {
            let (shared, _) = self.shared_object(class);
            let is_constant = self.program.class(class).modifiers.has("enum")
                && self.program.code(class.file).dialect == Dialect::Java;
            return Some(if is_constant {
                Atom::Typed(ty).into()
            } else {
                self.instance_member(shared, class, None, name, site)
            });
        }
        let &method = self.methods_named(ty, name, None).first()?;
        let closure = self.method_closure(method, None);
        Some(self.closure_value(closure))
    }

    pub(crate) fn method_closure(&self, method: FunctionRef, this: Option<Atom>) -> Closure {
        let class = self.program.class_of(method);
        let is_anonymous = class.is_some_and(|class| self.program.class(class).name.is_empty());
        let scope = match this {
            Some(Atom::Object(id)) if is_anonymous && !self.is_shared_instance(id) => {
                Some(self.object(id).scope)
            }
            _ => class.and_then(|class| self.class_scopes.get(&class)).copied(),
        };
        // The shared instance is the default, and naming it would only make a second activation.
        let is_default = |this: &Atom| matches!(*this, Atom::Object(id) if self.is_shared_instance(id) && self.object(id).class == class);
        Closure { function: method, scope, this: this.filter(|this| !is_default(this)) }
    }

    pub(crate) fn bound_method(&mut self, receiver: Value, name: Name, site: Site) -> Value {
        Atom::Bound(self.bound_methods.insert_full((receiver, name, site)).0 as u32).into()
    }

    pub(crate) fn index(&mut self, receiver: &Value, key: &Value, site: Site) -> Value {
        let names: Vec<Name> = key.texts().filter(|text| is_exact(text)).collect();
        let mut result = Value::default();
        for atom in receiver.atoms() {
            let atom = if let Atom::Response(payload) = atom { Atom::Body(payload) } else { atom };
            let found = match atom {
                Atom::Class(_) | Atom::Library(_) if names.is_empty() => atom.into(),
                Atom::Body(payload) if !names.is_empty() => {
                    names.iter().map(|&name| self.payload_key(payload, name, site)).collect()
                }
                Atom::Object(id) if names.is_empty() && !self.is_sequence(atom) => {
                    self.load(Owner::Object(id), Slot::Any)
                }
                Atom::Typed(ty) if TYPES.maps.contains(&self.ty(self.unwrapped(ty)).name) => {
                    self.elements(&atom.into())
                }
                _ if names.is_empty() => self.elements(&atom.into()),
                Atom::Object(id) if self.object(id).kind == Kind::Store => {
                    let held: Value =
                        names.iter().map(|&name| self.load(Owner::Object(id), Slot::Key(name))).collect();
                    if held.is_empty() {
                        names.iter().map(|&name| Atom::Library(name)).collect()
                    } else {
                        held
                    }
                }
                _ => names.iter().map(|&name| self.member_of(atom, name, site, MAX_HOPS)).collect(),
            };
            result.add(&found);
        }
        result
    }

    pub(crate) fn set_member(&mut self, receiver: &Value, name: Name, value: &Value, site: Site) {
        for atom in receiver.atoms() {
            let class = match atom {
                Atom::Object(id) if self.object(id).kind == Kind::Holder => {
                    self.store(Owner::Object(id), Slot::Any, value);
                    continue;
                }
                Atom::Object(id) => {
                    if !self.is_sequence(atom) {
                        self.put(id, name, value, site);
                    }
                    continue;
                }
                Atom::Body(payload) => {
                    self.assign_to_payload(payload, name, value);
                    continue;
                }
                Atom::Typed(ty) => self.ty(self.innermost(ty)).class,
                Atom::Class(class) => Some(class),
                _ => None,
            };
            if let Some(class) = class {
                let (shared, _) = self.shared_object(class);
                self.put(shared, name, &value.only(Atom::is_traced), site);
            }
        }
    }

    pub(crate) fn set_index(&mut self, receiver: &Value, key: &Value, value: &Value, site: Site) {
        for atom in receiver.atoms() {
            match atom {
                Atom::Object(id) => self.put_under(id, key, value, site),
                _ => key.texts().for_each(|name| self.set_member(&atom.into(), name, value, site)),
            }
        }
    }
}

fn is_text_type(ty: &Type) -> bool {
    let name = Name::from(ty.simple_name());
    TYPES.scalars.get(&name) == Some(&api_model::Scalar::Text)
        || name.ends_with("Url")
        || ty.arguments.iter().any(is_text_type)
}
