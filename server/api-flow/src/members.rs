//! Reading members and keys.

use api_model::{Name, mentions::Why};
use api_source::{
    program::{ClassRef, FunctionRef, Site, Symbol},
    summary::{Expr, Field, FunctionKind},
};

use crate::{
    escapes::Sight,
    heap::{Kind, Object, Owner, Slot},
    machine::{Closure, Machine, OUTSIDE},
    registry::{FieldRead, Role},
    text::is_exact,
    value::{Atom, ObjectId, TypeId, Value},
};

/// How far a member is sought through lists and spreads, which can hold themselves.
const MAX_HOPS: u32 = 3;
/// The members that open a box.
pub(crate) const BOX_MEMBERS: &[&str] = &["value", "current", "Value"];

impl<'a> Machine<'a> {
    pub fn member(&mut self, receiver: &Value, name: Name, site: Site) -> Value {
        self.member_within(receiver, name, site, MAX_HOPS)
    }

    /// Reads each key of `a.b.c` in turn.
    pub fn member_at(&mut self, receiver: &Value, path: &str, site: Site) -> Value {
        let keys = path.split(['.', '[', ']']).filter(|key| key.starts_with(|c: char| !c.is_ascii_digit()));
        keys.fold(receiver.clone(), |value, key| self.member(&value, key.into(), site))
    }

    fn member_within(&mut self, receiver: &Value, name: Name, site: Site, hops: u32) -> Value {
        if hops < MAX_HOPS && !self.affords(receiver.atoms().count()) {
            return Value::unknown_as(Why::Limit);
        }
        receiver.atoms().map(|atom| self.member_of(atom, name, site, hops)).collect()
    }

    fn member_of(&mut self, atom: Atom, name: Name, site: Site, hops: u32) -> Value {
        match atom {
            Atom::Body(payload) => self.payload_member(payload, name, site),
            Atom::Response(payload) if self.registry.body_members.contains(&name) => {
                Atom::Body(payload).into()
            }
            Atom::Response(payload) if self.registry.metadata_members.contains(&name) => {
                self.note_if_status(payload, name, site);
                self.local(site, Value::computed())
            }
            // Something that was not seen has unwrapped it.
            Atom::Response(payload) => self
                .guessed(&Atom::Body(payload).into())
                .atoms()
                .map(|body| self.member_of(body, name, site, hops))
                .collect(),
            Atom::Object(id) | Atom::Native(id) => self.object_member(id, name, site, hops),
            Atom::Typed(ty) => self.typed_member(ty, name, site),
            Atom::Class(class) => {
                let member = self.class_member(class, name, site).or_else(|| {
                    self.hooks(class.file)
                        .static_member
                        .iter()
                        .find_map(|member| member(self, class, name, site))
                });
                self.local(site, member.unwrap_or_else(Value::unknown))
            }
            Atom::Client(client) => self.client_member(client, name, site),
            Atom::Module(path) => {
                let member = self.module_member(path, name, site, hops);
                self.local(site, member)
            }
            Atom::Library(path) if path.matches('.').count() < 8 => {
                let is_imported = self
                    .program
                    .code(site.file)
                    .imports
                    .iter()
                    .any(|import| path.starts_with(import.module.as_str()));
                if is_imported || path.starts_with(char::is_uppercase) {
                    self.see_local(site)
                } else {
                    self.see(site, Sight::Lost(Why::Unset))
                }
                let stored =
                    if is_imported { self.taken_from_foreign(atom, Some(name)) } else { Value::default() };
                stored.with(&self.symbol_value(self.program.member_symbol(Symbol::Library(path), name), site))
            }
            Atom::Foreign(_) => {
                self.see(site, Sight::Lost(Why::Library));
                self.taken_from_foreign(atom, Some(name)).with(&Value::unknown())
            }
            Atom::Unknown(why) => {
                self.see(site, Sight::Lost(why));
                atom.into()
            }
            _ => Value::computed(),
        }
    }

    fn local(&mut self, site: Site, value: Value) -> Value {
        self.see_local(site);
        value
    }

    fn module_member(&mut self, path: Name, name: Name, site: Site, hops: u32) -> Value {
        let symbol = self.program.member_symbol(Symbol::Module(path), name);
        match (symbol, self.program.module_file(path)) {
            // The module may be whatever it exports as a whole.
            (Symbol::Library(_), Some(file)) if self.program.rules(file).has_default_export && hops > 0 => {
                let exported = self.symbol_value(Symbol::Variable(file, "default".into()), site);
                self.member_within(&exported, name, site, hops - 1)
            }
            _ => self.symbol_value(symbol, site),
        }
    }

    fn object_member(&mut self, id: ObjectId, name: Name, site: Site, hops: u32) -> Value {
        let (owner, Object { kind, class, .. }) = (Owner::Object(id), self.object(id));
        let (kind, class, is_sequence) = (*kind, *class, self.is_sequence(Atom::Object(id)));
        if let Kind::Native(native) = kind
            && let Some(member) = (native.member)(self, id, name, site)
        {
            return member;
        }
        if kind == Kind::Holder && BOX_MEMBERS.contains(&name.as_str()) {
            return self.load(owner, Slot::Any);
        }
        if is_sequence {
            if hops == 0 || name == "length" {
                return Value::computed();
            }
            let elements = self.elements(&Atom::Object(id).into());
            return self.member_within(&elements, name, site, hops - 1);
        }
        let own = match class {
            Some(class) => self.instance_member(id, class, None, name, site),
            None => self.load(owner, Slot::Key(name)).with(&self.load(owner, Slot::Dynamic)),
        };
        if kind == Kind::Store && own.is_empty() {
            return self.library_value(name, site);
        }
        self.use_copied(id, &own, site);
        if self.is_generated(self.object(id).site) {
            self.see(site, Sight::Lost(Why::Library));
        } else if self.object(id).keys.contains_key(&name)
            || class.is_some_and(|class| self.field_named(class, name).is_some())
        {
            self.see_local(site);
        }
        if hops == 0 {
            return own;
        }
        // A literal's own key overrides a payload spread into it, so that field is not read.
        let is_overridden = self.object(id).overrides.contains(&name);
        let spread =
            self.spread_into(id).without(|atom| is_overridden && (atom.is_payload() || atom.is_unknown()));
        let merged = self.member_within(
            &spread,
            name,
            site,
            u32::from(spread.any(|atom| self.is_sequence(atom))).min(hops - 1),
        );
        if class.is_some() && merged.any(Atom::is_payload) {
            own.without(Atom::is_unknown).with(&merged)
        } else {
            own.with(&merged)
        }
    }

    fn typed_member(&mut self, ty: TypeId, name: Name, site: Site) -> Value {
        if self.ty(self.unwrapped(ty)).role == Role::Other
            && self.content_type(ty).is_some()
            && self.ty(ty).dialect.rules().has_structural_types
        {
            let is_opened = BOX_MEMBERS.contains(&name.as_str())
                || (self.ty(ty).role == Role::Response && self.registry.body_members.contains(&name));
            if is_opened
                && self.model(self.innermost(ty)).properties.iter().all(|property| property.code_name != name)
            {
                return Atom::Typed(self.unwrapped(ty)).into();
            }
        }
        let is_box = matches!(self.ty(ty).role, Role::Wrapper | Role::Optional)
            && self.ty(ty).dialect.rules().enforces_types;
        if let Some(content) =
            self.content_type(ty).filter(|_| is_box && BOX_MEMBERS.contains(&name.as_str()))
            && !self.has_field(Atom::Typed(content), name)
        {
            return Atom::Typed(content).into();
        }
        let ty = self.innermost(ty);
        let Some(class) = self.ty(ty).class else {
            let mut entries = self.ty(ty).arguments.iter().filter(|_| self.ty(ty).role == Role::Record);
            let entry = entries
                .find(|&&entry| self.ty(entry).name == name)
                .and_then(|&entry| self.content_type(entry));
            self.see(site, Sight::Typed(ty, name));
            return entry.map_or_else(Value::unknown, |ty| Atom::Typed(ty).into());
        };
        self.see(site, Sight::Typed(ty, name));
        let shared = self.shared_instance(class);
        self.instance_member(shared, class, Some(ty), name, site)
    }

    /// The instance that a framework would inject, built with its constructor.
    pub fn shared_instance(&mut self, class: ClassRef) -> ObjectId {
        let id = self.shared_object(class);
        if !std::mem::replace(&mut self.objects[id as usize].is_built, true) {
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

    pub fn field_named(&mut self, class: ClassRef, name: Name) -> Option<(ClassRef, &'a Field)> {
        let ty = self.type_of_class(class);
        self.field_of_type(ty, name).map(|(class, _, field)| (class, field))
    }

    fn field_of_type(&mut self, ty: TypeId, name: Name) -> Option<(ClassRef, TypeId, &'a Field)> {
        let known = self.types.fields.get(&(ty, name)).copied();
        let (class, ancestor, at) = known.unwrap_or_else(|| {
            let found = self.ancestors(ty).into_iter().find_map(|(class, ancestor)| {
                let at = self.program.class(class).fields.iter().position(|field| field.name == name)?;
                Some((class, ancestor, at as u32))
            });
            *self.types.fields.entry((ty, name)).or_insert(found)
        })?;
        Some((class, ancestor, &self.program.class(class).fields[at as usize]))
    }

    pub fn instance_member(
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
        // What an instance assigns to itself may hide its class's attribute.
        if value.is_empty()
            || self.is_shared_instance(id)
            || !self.program.rules(class.file).has_keyword_arguments
        {
            value.add(&self.initial_value(id, owner, field, site));
        }
        let read = FieldRead { ty, owner, field, value };
        let value =
            self.hooks(owner.file).field.iter().find_map(|inject| inject(self, &read)).unwrap_or(read.value);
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
            if self.embeds(ty, name) {
                return Some(Atom::Object(id).into());
            }
            let extension = self.extension_member(Atom::Object(id), name, site);
            return extension.or_else(|| {
                self.hooks_for(self.ty(ty).dialect)
                    .member
                    .iter()
                    .find_map(|member| member(self, id, ty, name))
            });
        };
        let (closure, modifiers) =
            (self.method_closure(method, Some(Atom::Object(id))), &self.program.function(method).modifiers);
        let is_property =
            modifiers.has("get") || modifiers.annotations.iter().any(|it| it.name().ends_with("property"));
        Some(if is_property { self.invoke(closure, Vec::new(), site) } else { self.closure_value(closure) })
    }

    /// Whether a name is that of a struct whose fields this one has as its own.
    pub(crate) fn embeds(&mut self, ty: TypeId, name: Name) -> bool {
        self.ty(ty).dialect.rules().packages_are_folders
            && self.lineage(ty).iter().skip(1).any(|&base| self.ty(base).name == name)
    }

    fn initial_value(&mut self, id: ObjectId, owner: ClassRef, field: &'a Field, site: Site) -> Value {
        let Some(index) = field.initial else { return Value::default() };
        // A function in a field keeps the instance that it belongs to.
        let is_function = matches!(self.initial_expression(owner, field), Some(Expr::Function(_)))
            || field.modifiers.has("computed");
        let closure = self
            .method_closure(FunctionRef { file: owner.file, index }, is_function.then_some(Atom::Object(id)));
        self.invoke(closure, Vec::new(), site)
    }

    /// A static member. `None` if the class declares no such thing.
    pub fn class_member(&mut self, class: ClassRef, name: Name, site: Site) -> Option<Value> {
        let ancestors = self.class_ancestors(class);
        if let Some(nested) =
            ancestors.iter().find_map(|&(ancestor, _)| self.program.nested_class(ancestor, name))
        {
            return Some(Atom::Class(nested).into());
        }
        let ty = self.type_of_class(class);
        if self.field_named(class, name).is_some() {
            let shared = self.shared_object(class);
            let is_constant = self.program.class(class).modifiers.has("enum")
                && self.program.rules(class.file).enforces_types;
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

    pub fn method_closure(&self, method: FunctionRef, this: Option<Atom>) -> Closure {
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

    pub fn bound_method(&mut self, receiver: Value, name: Name, site: Site) -> Value {
        Atom::Bound(self.bound_methods.insert_full((receiver, name, site)).0 as u32).into()
    }

    pub fn index(&mut self, receiver: &Value, key: &Value, site: Site) -> Value {
        let names: Vec<Name> = key.texts().filter(|text| is_exact(text)).collect();
        let mut result = Value::default();
        for atom in receiver.atoms() {
            let atom = if let Atom::Response(payload) = atom { Atom::Body(payload) } else { atom };
            let found = match atom {
                Atom::Class(_) | Atom::Library(_) if names.is_empty() => atom.into(),
                Atom::Body(payload) if !names.is_empty() => {
                    names.iter().map(|&name| self.payload_key(payload, name, site)).collect()
                }
                Atom::Object(_) if names.is_empty() && !self.is_sequence(atom) => {
                    self.values_of(&atom.into())
                }
                Atom::Typed(ty) if self.ty(self.unwrapped(ty)).role == Role::Map => {
                    self.elements(&atom.into())
                }
                Atom::Foreign(_) if names.is_empty() => {
                    self.taken_from_foreign(atom, None).with(&Value::unknown())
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
}
