//! Follows the JSON that a call returns, and records each use of its fields.

use api_model::{
    Name, Scalar,
    usage::{EscapeReason, How},
};
use api_source::{
    languages::accessed_names,
    program::{FunctionRef, Site},
};
use smallvec::SmallVec;

use crate::{
    arguments::Arguments,
    heap::{Kind, Owner, Slot},
    machine::{Machine, Set},
    members::BOX_MEMBERS,
    model::Property,
    registry::Role,
    value::{Atom, ObjectId, PayloadId, TypeId, Value},
};

/// Recursive code can walk a payload forever.
const MAX_PATH: usize = 7;
/// The paths through classes that all refer to each other multiply with every level.
const MAX_DECLARED_DEPTH: usize = 4;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Payload {
    pub request: u32,
    /// The keys from the top of the body. Lists add none.
    pub path: SmallVec<[Name; 3]>,
    /// The consumer's own type for it, without containers.
    pub ty: Option<TypeId>,
    /// It came through something that has no model, by an assumption.
    pub is_guessed: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Use {
    pub how: How,
    /// The kind of value that the consumer's type declares.
    pub expects: Option<Scalar>,
}

impl Payload {
    pub(crate) fn whole(request: u32) -> Self {
        Self { request, path: SmallVec::new(), ty: None, is_guessed: false }
    }
}

impl<'a> Machine<'a> {
    pub fn payload(&mut self, payload: Payload) -> PayloadId {
        self.payloads.insert_full(payload).0 as PayloadId
    }

    fn retyped(&mut self, id: PayloadId, ty: Option<TypeId>) -> PayloadId {
        let ty = ty
            .map(|ty| self.innermost(ty))
            .filter(|&ty| self.ty(ty).class.is_some() || self.ty(ty).role == Role::Envelope);
        self.variant_of(id, ty, self.payloads[id as usize].is_guessed)
    }

    fn variant_of(&mut self, id: PayloadId, ty: Option<TypeId>, is_guessed: bool) -> PayloadId {
        let held = &self.payloads[id as usize];
        if (held.ty, held.is_guessed) == (ty, is_guessed) {
            return id;
        }
        self.payload(Payload { ty, is_guessed, ..held.clone() })
    }

    /// The same part of the same reply, however it was reached.
    pub(crate) fn plain(&mut self, id: PayloadId) -> PayloadId {
        self.variant_of(id, None, false)
    }

    /// The value with its payloads marked as reached by an assumption.
    pub fn guessed(&mut self, value: &Value) -> Value {
        let mut guess = |id: PayloadId| self.variant_of(id, self.payloads[id as usize].ty, true);
        let guessed = value.atoms().map(|atom| match atom {
            Atom::Body(id) => Atom::Body(guess(id)),
            Atom::Response(id) => Atom::Response(guess(id)),
            other => other,
        });
        guessed.collect()
    }

    /// The consumer's own type for a payload.
    pub fn type_of_payload(&self, id: PayloadId) -> Option<TypeId> {
        self.payloads[id as usize].ty
    }

    /// Records the use of one key, and gives the payload beneath it.
    pub fn use_key(
        &mut self,
        id: PayloadId,
        key: Name,
        ty: Option<TypeId>,
        how: How,
        site: Site,
    ) -> Option<PayloadId> {
        if self.payloads[id as usize].path.len() == MAX_PATH {
            self.escape(&Atom::Body(id).into(), site, EscapeReason::Limit);
            return None;
        }
        self.budget.charge(2);
        let inner = *self.beneath.entry((id, key)).or_insert_with(|| {
            let mut inner = Payload { ty: None, ..self.payloads[id as usize].clone() };
            inner.path.push(key);
            self.payloads.insert_full(inner).0 as PayloadId
        });
        let expects = ty.and_then(|ty| self.scalar_of(self.unwrapped(ty)));
        self.uses.entry((inner, site)).or_insert(Use { how, expects });
        Some(self.retyped(inner, ty))
    }

    /// Uses a key of the payloads in a value, in a way that fails without it. Gives what lies beneath.
    pub fn require_key(&mut self, value: &Value, key: Name, site: Site) -> Value {
        let required = |atom| {
            if let Atom::Body(id) = atom { self.use_key(id, key, None, How::Requires, site) } else { None }
        };
        value.atoms().filter_map(required).map(Atom::Body).collect()
    }

    /// Takes back the read that gave this value, for code that only wants it to be absent.
    pub fn retract(&mut self, value: &Value) {
        if let Some(at) = self.uses.keys().rposition(|&(id, _)| value.any(|atom| atom == Atom::Body(id))) {
            self.uses.shift_remove_index(at);
        }
    }

    fn read(&mut self, id: PayloadId, key: Name, name: Name, ty: Option<TypeId>, site: Site) -> Value {
        let untyped = self.plain(id);
        let assigned = self.load(Owner::Payload(untyped), Slot::Key(name));
        assigned.with(&self.use_key(id, key, ty, How::Reads, site).map(Atom::Body).into_iter().collect())
    }

    pub fn payload_key(&mut self, id: PayloadId, key: Name, site: Site) -> Value {
        self.read(id, key, key, None, site)
    }

    /// A member by the name that the consumer's code has for it.
    pub fn payload_member(&mut self, id: PayloadId, name: Name, site: Site) -> Value {
        let Some(ty) = self.payloads[id as usize].ty else { return self.payload_key(id, name, site) };
        let model = self.model(ty);
        match model.properties.iter().find(|property| property.code_name == name) {
            Some(property) if property.is_received => {
                self.read(id, property.received_as, name, Some(property.ty), site)
            }
            _ => match self.computed_member(ty, name) {
                Some(computed) => {
                    self.invoke(self.method_closure(computed, Some(Atom::Body(id))), Vec::new(), site)
                }
                None => self.undeclared_key(id, ty, name, site),
            },
        }
    }

    fn computed_member(&mut self, ty: TypeId, name: Name) -> Option<FunctionRef> {
        self.methods_named(ty, name, None).first().copied().or_else(|| {
            let (owner, field) = self.field_named(self.ty(ty).class?, name)?;
            Some(FunctionRef { file: owner.file, index: field.initial? })
        })
    }

    /// A class that both sides share may have lost a member that the consumer still reads.
    fn undeclared_key(&mut self, id: PayloadId, ty: TypeId, name: Name, site: Site) -> Value {
        let (payload, model, rules) = (Atom::Body(id), self.model(ty), self.rules(site));
        if let Some(value) = self.extension_member(payload, name, site) {
            return value;
        }
        if BOX_MEMBERS.contains(&name.as_str()) || self.embeds(ty, name) {
            return payload.into();
        }
        let is_of_list = ["size", "length", "count", "indices", "lastIndex"]
            .iter()
            .any(|it| name.eq_ignore_ascii_case(it));
        if !rules.enforces_types || model.written_as.is_some() || is_of_list || self.has_field(payload, name)
        {
            return Value::unknown();
        }
        let guessed = self.variant_of(id, Some(ty), true);
        self.read(guessed, (rules.key_of_member)(&name), name, None, site)
    }

    /// Where a class cannot be made without a field, binding a reply to it uses that field.
    pub(crate) fn use_required(&mut self) {
        for id in 0..self.payloads.len() as PayloadId {
            let Payload { ty: Some(ty), is_guessed: false, .. } = self.payloads[id as usize] else {
                continue;
            };
            if self.ty(ty).dialect.rules().enforces_types && self.model(ty).validates {
                self.use_declared(id, How::Requires, &|property| property.is_required, None, &mut Vec::new());
            }
        }
    }

    pub fn assign_to_payload(&mut self, id: PayloadId, name: Name, value: &Value) {
        let owner = Owner::Payload(self.plain(id));
        self.store(owner, Slot::Key(name), &value.clone().or_unknown());
        self.store(owner, Slot::Any, &value.only(Atom::is_traced));
    }

    /// A method of the consumer's own type for the payload.
    pub fn payload_method(&mut self, id: PayloadId, name: Name, arguments: &Arguments) -> Option<Value> {
        let ty = self.payloads[id as usize].ty?;
        if name == "toString" {
            return None;
        }
        if let Some(field) = self.field_behind_getter(ty, name, arguments) {
            return Some(self.payload_member(id, field, arguments.site));
        }
        let declared = self.call_declared(ty, Some(Atom::Body(id)), name, arguments);
        declared.or_else(|| match self.ty(ty).class {
            Some(class) => self.generated_accessor(&Atom::Body(id).into(), class, name, arguments),
            None => {
                let model = self.model(ty);
                let names = accessed_names(name);
                let property =
                    model.properties.iter().find(|property| names.contains(&property.code_name))?;
                Some(self.payload_member(id, property.code_name, arguments.site))
            }
        })
    }

    pub fn response_method(&mut self, id: PayloadId, name: Name, arguments: &Arguments) -> Option<Value> {
        if self.registry.body_members.contains(&name) {
            return Some(self.bind_to_type_argument(&Atom::Body(id).into(), arguments));
        }
        self.note_if_status(id, name, arguments.site);
        // A handler for failures is given no payload, and the chain goes on.
        let is_handler = arguments.all().any(|argument| argument.any(Atom::is_callable));
        let rest = if is_handler { Atom::Response(id).into() } else { Value::computed() };
        self.registry.metadata_members.contains(&name).then_some(rest)
    }

    pub fn bind_to_type_argument(&mut self, value: &Value, arguments: &Arguments) -> Value {
        let as_type = |atom| if let Atom::Type(ty) = atom { Some(ty) } else { None };
        let Some(ty) = arguments.all().flat_map(Value::atoms).find_map(as_type) else { return value.clone() };
        // Where types are not enforced, one that is passed as a value is there to check the data.
        if !self.rules(arguments.site).enforces_types {
            return self.validate(value, ty, arguments.site);
        }
        let bound = self.rebind(value, ty, true);
        if bound.any(Atom::is_traced) { bound } else { Atom::Typed(ty).into() }
    }

    /// Gives a declared type to the payloads that have none, or only a raw one.
    pub fn bind_unbound(&mut self, value: &Value, ty: TypeId) -> Value {
        self.rebind(value, ty, false)
    }

    fn rebind(&mut self, value: &Value, ty: TypeId, replaces: bool) -> Value {
        let declared = self.ty(self.innermost(ty)).clone();
        let is_complete = |ty: &TypeId| self.ty(self.innermost(*ty)).class.is_some();
        let is_applied = !declared.arguments.is_empty() && declared.arguments.iter().all(is_complete);
        let mut bind = |id: PayloadId| match self.payloads[id as usize].ty {
            Some(held) if !(replaces || is_applied && self.ty(held).class == declared.class) => id,
            _ => self.retyped(id, Some(ty)),
        };
        let rebound = value.atoms().map(|atom| match atom {
            Atom::Body(id) => Atom::Body(bind(id)),
            Atom::Response(id) => Atom::Response(bind(id)),
            other => other,
        });
        rebound.collect()
    }

    /// Binds to a model that checks its input, so that each required field is used by the binding alone.
    pub fn validate(&mut self, value: &Value, ty: TypeId, site: Site) -> Value {
        let elements = self.flattened(value);
        let bound = self.rebind(&elements.only(Atom::is_payload), ty, true);
        for atom in bound.atoms() {
            if let Atom::Body(id) = atom {
                self.use_declared(
                    id,
                    How::Requires,
                    &|property| property.is_required,
                    Some(site),
                    &mut Vec::new(),
                );
            }
        }
        if bound.is_empty() { Atom::Typed(ty).into() } else { bound }
    }

    /// The value with the elements of its lists and what is spread into its dictionaries.
    pub fn flattened(&mut self, value: &Value) -> Value {
        let inner = |id| {
            if self.is_sequence(Atom::Object(id)) {
                self.load(Owner::Object(id), Slot::Any)
            } else {
                self.spread_into(id)
            }
        };
        value.objects().map(inner).collect::<Value>().with(value)
    }

    /// Uses the wanted fields of a payload's type and of those inside it. Without a site, each points at its declaration.
    pub fn use_declared(
        &mut self,
        id: PayloadId,
        how: How,
        wanted: &dyn Fn(&Property) -> bool,
        site: Option<Site>,
        within: &mut Vec<TypeId>,
    ) {
        let Some(ty) = self.payloads[id as usize]
            .ty
            .filter(|ty| within.len() < MAX_DECLARED_DEPTH && !within.contains(ty))
        else {
            return;
        };
        let model = self.model(ty);
        if !self.affords(model.properties.len()) {
            return;
        }
        within.push(ty);
        for property in model.properties.iter().filter(|property| property.is_received) {
            let Some(place) = site.or(property.site) else { continue };
            if wanted(property)
                && let Some(inner) = self.use_key(id, property.received_as, Some(property.ty), how, place)
            {
                self.use_declared(inner, how, wanted, site, within);
            }
        }
        within.pop();
    }

    /// Records that a value leaves the application, with every payload that it holds.
    pub fn forward(&mut self, value: &Value, declared: Option<TypeId>) {
        let typed = declared.map_or_else(|| value.clone(), |ty| self.bind_unbound(value, ty));
        let mut seen: Set<Atom> = typed.atoms().collect();
        let mut next = 0;
        while let Some(&atom) = seen.get_index(next)
            && self.affords(1)
        {
            next += 1;
            let held = match atom {
                Atom::Body(id) | Atom::Response(id) => {
                    let Payload { request, ty, ref path, .. } = self.payloads[id as usize];
                    self.requests[request as usize].is_passed_whole |= ty.is_none() && path.is_empty();
                    self.use_declared(id, How::Forwards, &|property| property.is_sent, None, &mut Vec::new());
                    let untyped = self.plain(id);
                    self.load(Owner::Payload(untyped), Slot::Any)
                }
                Atom::Object(id) => match (self.object(id).kind, self.object(id).class) {
                    (Kind::Store | Kind::Native(_), _) => continue,
                    (_, Some(class)) => {
                        let ty = self.type_of_class(class);
                        self.sent_fields(id, ty)
                    }
                    _ => self
                        .load(Owner::Object(id), Slot::Any)
                        .with(&self.load(Owner::Object(id), Slot::Spread)),
                },
                Atom::Typed(ty) => {
                    let ty = self.innermost(ty);
                    let Some(class) = self.ty(ty).class else { continue };
                    let shared = self.shared_object(class);
                    self.sent_fields(shared, ty)
                }
                _ => continue,
            };
            seen.extend(held.atoms());
        }
    }

    fn sent_fields(&mut self, object: ObjectId, ty: TypeId) -> Value {
        let model = self.model(ty);
        let held = |property: &Property| {
            let value = self.load(Owner::Object(object), Slot::Key(property.code_name));
            self.bind_unbound(&value, property.ty)
        };
        model.properties.iter().filter(|property| property.is_sent).map(held).collect()
    }
}
