//! For how many sets of arguments a function is evaluated before they are merged.

use api_model::surface::Scalar;
use api_source::summary::{FunctionKind, Type};

use crate::{
    heap::{Kind, Owner, Slot},
    machine::{ActivationId, Closure, Machine},
    text::is_url_like,
    value::{Atom, Value},
};

/// How many sets of arguments a function is evaluated for: if they hold a URL or a payload, if they are
/// objects that may come to hold one, and otherwise.
pub(crate) const MAX_CONTEXTS: u32 = 600;
const MAX_OBJECT_CONTEXTS: u32 = 32;
const MAX_PLAIN_CONTEXTS: u32 = 8;
const MAX_CHEAP_CONTEXTS: u32 = 500;
/// The same where no reply of a server's own is made of the result: if they hold a payload, and otherwise.
const MAX_UNSERVED_REPLIES: u32 = 12;
const MAX_UNSERVED_CONTEXTS: u32 = 2;

impl Machine<'_> {
    pub(crate) fn context_limit(&mut self, closure: Closure, arguments: &[Value]) -> u32 {
        let given = || arguments.iter().flat_map(Value::atoms).chain(closure.this);
        // A closure runs once for each activation of the function around it, which has a limit of its own.
        if closure.scope.is_some() && arguments.is_empty() {
            return MAX_CONTEXTS;
        }
        // In a server's scripts, only small functions such as envelopes and presenters are worth telling apart.
        let is_wrapper = self.budget.wrappers.contains(&closure.function);
        let is_cheap = || {
            self.budget.is_cheap(closure.function, self.contexts.get(&closure.function).copied().unwrap_or(0))
        };
        if self.program.is_on_server(closure.function.file) && !is_wrapper {
            let is_exchanged = |atom| matches!(self.kind_of(atom), Some(Kind::Native(it)) if it.is_exchanged);
            let is_cheap = is_cheap() && given().any(|it| !it.is_unknown());
            return match (given().any(is_exchanged), is_cheap) {
                (true, _) => MAX_CONTEXTS,
                (_, true) => MAX_CHEAP_CONTEXTS,
                _ => 1,
            };
        }
        // Each handler may be wrapped by the same middleware.
        if self.program.rules(closure.function.file).packages_are_folders
            && given().any(Atom::is_callable)
            && is_cheap()
        {
            return MAX_CHEAP_CONTEXTS;
        }
        let ignores_results = self.ignores_results_of(closure.function);
        if given().any(|atom| self.holds_contract(atom, 2)) {
            // A reply that has got into a server's shared objects would else multiply all of its code.
            let is_on_its_way = |atom| matches!(atom, Atom::Text(_) | Atom::Client(_) | Atom::Response(_));
            let is_exchanged = given().any(|atom| is_on_its_way(atom) && self.holds_contract(atom, 0));
            return if ignores_results && !is_exchanged { MAX_UNSERVED_REPLIES } else { MAX_CONTEXTS };
        }
        if self.is_client_method(closure) || self.is_made_for_a_path(closure) {
            return MAX_CONTEXTS;
        }
        if self.is_told_by_its_types(closure, arguments) {
            return 1;
        }
        let is_inherited = matches!(closure.this, Some(Atom::Object(id)) if self.is_shared_instance(id));
        if ignores_results && !is_inherited {
            return MAX_UNSERVED_CONTEXTS;
        }
        let is_object = |atom: Atom| match atom {
            Atom::Typed(ty) => self.ty(self.innermost(ty)).class.is_some(),
            atom => atom.is_traced() && !atom.is_text(),
        };
        if !given().any(is_object) {
            return MAX_PLAIN_CONTEXTS;
        }
        if self.may_fill_envelope(closure) { MAX_CONTEXTS } else { MAX_OBJECT_CONTEXTS }
    }

    /// Whether it is a method that makes requests. Each subclass or instance may give it another path.
    pub(crate) fn is_client_method(&self, closure: Closure) -> bool {
        matches!(closure.this, Some(Atom::Object(_)))
            && self.budget.wrappers.contains(&closure.function)
            && !self.program.rules(closure.function.file).enforces_types
            && !self.program.is_on_server(closure.function.file)
    }

    /// Whether it was made by a function that was given a path, as by a factory of clients.
    fn is_made_for_a_path(&self, closure: Closure) -> bool {
        let is_given_a_path = |scope: ActivationId| {
            let mut texts = self.activations[scope as usize].arguments.iter().flat_map(Value::texts);
            texts.any(|text| is_url_like(&text))
        };
        closure.scope.is_some_and(is_given_a_path)
    }

    /// Where types are enforced, other arguments seldom make a function's result any better known.
    fn is_told_by_its_types(&mut self, closure: Closure, arguments: &[Value]) -> bool {
        let function = self.program.function(closure.function);
        if !self.program.rules(closure.function.file).enforces_types || function.kind == FunctionKind::Lambda
        {
            return false;
        }
        let is_open = |atom: Atom| match atom {
            Atom::Object(id) if self.is_shared_instance(id) => {
                self.object(id).class.is_some_and(|class| self.program.class(class).name.is_empty())
            }
            Atom::Object(id) => self
                .object(id)
                .class
                .is_none_or(|class| self.holds_anything(class) || self.program.class(class).name.is_empty()),
            atom => atom.is_code() || matches!(atom, Atom::Type(_)),
        };
        let is_inherited = matches!(closure.this, Some(Atom::Object(id)) if self.is_shared_instance(id));
        if arguments.iter().flat_map(Value::atoms).chain(closure.this).any(is_open) {
            return false;
        }
        let Some(returns) = &function.returns else { return true };
        let ty = self.resolve(returns, self.scope_of(closure.function));
        let is_text = self.scalar_of(ty) == Some(Scalar::Text);
        !self.is_erased(ty)
            && !(is_text && (is_inherited || arguments.iter().any(|given| given.any(Atom::is_text))))
    }

    /// Each handler fills the same envelope with another type, and each subclass gives its base another path.
    fn may_fill_envelope(&self, closure: Closure) -> bool {
        let function = self.program.function(closure.function);
        let is_envelope = |ty: &Type| {
            self.program
                .only_class(ty.name, closure.function.file)
                .is_some_and(|class| self.holds_anything(class))
        };
        // A view with a fixed action is one handler's own.
        let is_inherited = |this: Atom| matches!(this, Atom::Object(id) if self.is_shared_instance(id) || self.object(id).fixed.is_some());
        closure.this.is_some_and(is_inherited)
            || (self.program.rules(closure.function.file).enforces_types
                && ((function.kind == FunctionKind::Constructor || function.name.starts_with("set"))
                    && self
                        .program
                        .class_of(closure.function)
                        .is_some_and(|class| self.holds_anything(class))
                    || function.returns.as_ref().is_some_and(is_envelope)))
    }

    pub(crate) fn holds_contract(&self, atom: Atom, depth: u32) -> bool {
        match atom {
            Atom::Text(text) => is_url_like(&text),
            Atom::Object(id)
                if let Kind::Native(native) = self.object(id).kind
                    && native.is_exchanged =>
            {
                true
            }
            Atom::Object(id) if depth > 0 && !self.is_shared_instance(id) => {
                let mut held =
                    [Slot::Any, Slot::Spread].into_iter().flat_map(|slot| self.peek(Owner::Object(id), slot));
                held.any(|held| self.holds_contract(held, depth - 1))
            }
            atom => atom.is_payload() || matches!(atom, Atom::Client(_)),
        }
    }
}
