//! What declarations add to values: their types, and what a parameter holds when nobody is seen passing it.

use api_model::{Name, Scalar, mentions::Why};
use api_source::{
    languages::Rules,
    program::Site,
    summary::{FunctionKind, Type},
};

use crate::{
    arguments::Arguments,
    evaluate::Frame,
    heap::{Kind, Owner, Slot},
    http::{ClientState, methods_in},
    machine::{Machine, OUTSIDE},
    registry::Role,
    types::{Resolved, Scope},
    value::{Atom, TypeId, Value},
};

impl<'a> Machine<'a> {
    /// The scope of a running function. An instance says what the variables of a generic class stand for.
    pub(crate) fn scope_in(&mut self, frame: &Frame<'a>) -> Scope {
        let scope = self.scope_of(frame.closure.function);
        let generic = scope.class.filter(|&class| {
            frame.rules.has_structural_types && !self.program.class(class).variables.is_empty()
        });
        let own = frame.this.objects().find_map(|id| self.object(id).class);
        let Some((generic, own)) = generic.zip(own) else { return scope };
        let applied = self
            .class_ancestors(own)
            .into_iter()
            .find(|&(ancestor, _)| ancestor == generic)
            .map(|(_, ty)| ty);
        Scope { applied, ..scope }
    }

    pub(crate) fn parameter_value(&mut self, frame: &mut Frame<'a>, position: usize, given: Value) -> Value {
        let (function, parameter) = (frame.closure.function, &frame.function.parameters[position]);
        if frame.function.kind == FunctionKind::Template {
            return given.with(&self.page_context(self.site_of(function)));
        }
        if position == 0 && self.takes_self(function) {
            let class = self
                .program
                .class_of(function)
                .filter(|_| frame.function.modifiers.has_annotation("classmethod"));
            let called_on = frame.closure.this.filter(|this| matches!(this, Atom::Class(_)));
            return class
                .map_or_else(|| frame.this.clone(), |class| called_on.unwrap_or(Atom::Class(class)).into());
        }
        let mut value = given;
        // A lambda that is given nothing has no `it` of its own.
        if value.is_empty()
            && parameter.modifiers.has("implicit")
            && let Some(outer) = self.outer_declaring(frame, parameter.name())
        {
            value = self.load(Owner::Activation(outer), Slot::Key(parameter.name()));
        }
        if value.is_empty() {
            value = self
                .hooks(function.file)
                .parameter
                .iter()
                .find_map(|inject| inject(self, function, parameter))
                .unwrap_or_default();
            value.add(&parameter.default.iter().map(|default| self.evaluate(frame, default)).collect());
            // A default does not say what a caller that was not seen passes.
            if self.activation().origin.0 == OUTSIDE
                && frame.rules.has_structural_types
                && !value.any(Atom::is_text)
            {
                value.insert(Atom::Unknown(Why::Input));
            }
        }
        match &parameter.ty {
            Some(declared) => {
                let scope = self.scope_in(frame);
                self.as_declared(value, declared, scope, parameter.name())
            }
            None if value.is_empty() => Value::unknown_as(Why::Input),
            None => value,
        }
    }

    /// Adds what a declared type tells about a value. `name` is the variable's, which can pick what is injected.
    pub(crate) fn as_declared(&mut self, value: Value, declared: &Type, scope: Scope, name: Name) -> Value {
        let (ty, rules) = (self.resolve(declared, scope), self.program.rules(scope.file));
        let value = if rules.enforces_types { self.assignable(value, ty) } else { value };

        if value.any(|atom| {
            atom.is_traced() || (matches!(atom, Atom::Library(_)) && !methods_in(&atom.into()).is_empty())
        }) {
            let says_something = self.ty(ty).role != Role::Any || !rules.has_several_results;
            for list in self.of_kind(&value, Kind::List).objects().filter(|_| says_something) {
                self.store(Owner::Object(list), Slot::Declared, &Atom::Typed(ty).into());
            }
            return match rules {
                Rules { enforces_types: true, .. } => self.bind_unbound(&value, ty),
                Rules { has_structural_types: true, .. } => self.described(value, ty),
                _ => value,
            };
        }
        // A result that is known to have no body stays so, whatever hides it.
        let is_void = |atom| matches!(atom, Atom::Typed(it) if self.ty(it).role == Role::Empty);
        if !value.is_empty() && value.atoms().all(is_void) {
            return value;
        }
        let says_more = |atom| matches!(atom, Atom::Typed(known) if self.tells_more(known, ty));
        if value.any(says_more) {
            return value.only(says_more);
        }
        let typed = self.any_of_type(ty, name, Site { file: scope.file, mark: 0 });
        // A library's type says less than the library's value, and a description does not explain where a value is from.
        let is_data =
            self.ty(self.innermost(ty)).class.is_none_or(|class| self.program.class(class).is_type());
        if rules.has_structural_types && is_data && !typed.any(Atom::is_traced) {
            typed.with(&value)
        } else {
            typed
        }
    }

    /// Without the objects that a variable of this type cannot hold, since shared code mixes up those of all its callers.
    /// A text may be any object's JSON, and a conversion that has no model may leave a reply in the wrong kind of object.
    fn assignable(&mut self, value: Value, ty: TypeId) -> Value {
        let Resolved { class: declared, role, .. } = *self.ty(ty);
        // A field of a reply was used where it was read, and has no fields of its own to follow.
        let is_field = |atom| matches!(atom, Atom::Body(id) if !self.payloads[id as usize].path.is_empty());
        let value = if matches!(role, Role::Scalar(_)) { value.without(is_field) } else { value };
        if declared.is_none() && !matches!(role, Role::Scalar(scalar) if scalar != Scalar::Text) {
            return value;
        }
        value.only(|atom| {
            let Atom::Object(id) = atom else { return true };
            let fits = declared.is_some_and(|declared| match self.object(id).class {
                Some(own) => {
                    // Where packages are folders, no type says which interfaces it has.
                    let is_implied = self.program.rules(declared.file).packages_are_folders
                        && self.program.class(declared).is_type();
                    is_implied
                        || self.program.class(own).name.is_empty()
                        || self.class_ancestors(own).iter().any(|&(it, _)| it == declared)
                }
                None => !matches!(self.object(id).kind, Kind::List | Kind::Dictionary),
            });
            fits || self.holds_payload(atom)
        })
    }

    /// Notes the type of the payloads in a value. An object of that type may yet be replaced by one.
    fn described(&mut self, value: Value, ty: TypeId) -> Value {
        let inner = self.innermost(ty);
        let Some(class) = self.ty(inner).class else { return value };
        for atom in value.atoms() {
            if let Atom::Body(payload) | Atom::Response(payload) = atom {
                self.notes.bindings.insert((payload, inner));
            }
        }
        let is_literal =
            !value.any(Atom::is_payload) && value.any(|atom| self.kind_of(atom) == Some(Kind::Dictionary));
        if is_literal && self.program.class(class).is_type() {
            value.with(&Atom::Typed(ty).into())
        } else {
            value
        }
    }

    /// `get<Course>(url)` gives a course, and `ref<Course>()` holds one.
    pub(crate) fn with_type_argument(&mut self, result: Value, arguments: &Arguments) -> Value {
        let Some(ty) = arguments.ty.filter(|&ty| self.ty(self.innermost(ty)).class.is_some()) else {
            return result;
        };
        if result.any(Atom::is_payload) {
            let is_enforced = self.rules(arguments.site).enforces_types;
            return if is_enforced { self.bind_unbound(&result, ty) } else { self.described(result, ty) };
        }
        if self.rules(arguments.site).enforces_types && result.atoms().all(Atom::is_unknown) {
            return Atom::Typed(ty).into();
        }
        if result.any(Atom::is_traced) { result } else { result.with(&Atom::Typed(ty).into()) }
    }

    /// Whether `known` is more exact than a type that is raw, erased or a base class.
    fn tells_more(&self, known: TypeId, declared: TypeId) -> bool {
        let (known, declared) = (self.ty(self.innermost(known)), self.ty(self.innermost(declared)));
        known.class.is_some()
            && (declared.class.is_none() || declared.arguments.len() < known.arguments.len())
    }

    /// Any value of a type. For a client's type, that is the client which is injected under `name`.
    pub fn any_of_type(&mut self, ty: TypeId, name: Name, site: Site) -> Value {
        let inner = self.unwrapped(ty);
        let Resolved { class: None, path, role, dialect, .. } = *self.ty(inner) else {
            return Atom::Typed(ty).into();
        };
        if role == Role::Empty {
            return Value::default();
        }
        if let Some(value) = self.registry.values.get(dialect, path) {
            return value(self, path, site);
        }
        let Some(client) = self.registry.clients.get(dialect, path) else { return Atom::Typed(ty).into() };
        let injected =
            self.hooks(site.file).instance.iter().find_map(|inject| inject(self, inner, name, site));
        let clients = injected.unwrap_or_else(|| self.client(ClientState::of(client)));
        self.as_instance(&clients)
    }
}
