//! The solver. A function is evaluated once for each distinct set of arguments, which keeps the callers of a
//! wrapper apart. Objects and captured variables live in cells, and whatever read a cell runs again when it grows.

use std::{cmp::Reverse, collections::BinaryHeap, rc::Rc};

use api_model::surface::Part;
use api_model::{Name, mentions::Why, usage::EscapeReason};
use api_source::{
    languages::Rules,
    program::{ClassRef, FunctionRef, Program, Site},
};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::{
    budget::{Budget, Limits},
    cells::{Cell, Cells},
    contexts::MAX_CONTEXTS,
    escapes::{Notes, Sight},
    generated::Generated,
    heap::{Birth, Object, Owner, Slot},
    http::{ClientState, Request},
    model::Model,
    payload::{Payload, Use},
    questions::Questions,
    registry::Registry,
    routing::Routing,
    sinks::Answer,
    text::is_url_like,
    types::Types,
    value::{Atom, PayloadId, TypeId, Value},
};

pub(crate) type ActivationId = u32;
pub(crate) type Set<T> = IndexSet<T, FxBuildHasher>;
pub(crate) type Map<K, V> = IndexMap<K, V, FxBuildHasher>;

/// Stands for the framework: it calls the entry points, and never runs again.
pub(crate) const OUTSIDE: ActivationId = 0;
/// Past this many expressions in progress, a call is queued instead, which bounds the stack.
const MAX_STACK: u32 = 500;
const MAX_RUNS: u8 = 40;
const MAX_CALL_DEPTH: u8 = 20;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Closure {
    pub function: FunctionRef,
    /// The activation whose variables it can see.
    pub scope: Option<ActivationId>,
    pub this: Option<Atom>,
}

#[derive(Default)]
pub(crate) struct Activation {
    pub(crate) closure: Closure,
    pub(crate) arguments: Rc<[Value]>,
    /// Who first called it, and where.
    pub(crate) origin: (ActivationId, Site),
    pub(crate) trace: Trace,
    /// Every activation has one, and here it costs far less than among the other cells.
    result: Cell,
    /// A cell that takes its result too.
    pub(crate) sink: Option<(Owner, Slot)>,
    depth: u8,
    runs: u8,
    /// Of its latest run, without those that it calls.
    cost: u32,
    /// How many calls lead to it from code that still counts.
    pub(crate) callers: u32,
    /// None does any longer, so it is not run again unless one does. It may have become outdated meanwhile.
    pub(crate) is_dormant: bool,
    pub(crate) is_outdated: bool,
    is_queued: bool,
    /// It is given a URL or a response.
    is_in_exchange: bool,
    /// Its question ran out of work before it was finished. The next to call it runs it again.
    pub(crate) is_cut: bool,
}

impl Activation {
    pub(crate) fn result(&self) -> impl Iterator<Item = Atom> + '_ {
        self.result.value.atoms()
    }
}

/// What the latest run did. Each run replaces it, so that a URL that was only half known leaves nothing behind.
#[derive(Default)]
pub(crate) struct Trace {
    pub(crate) callees: Vec<ActivationId>,
    pub(crate) requests: Vec<u32>,
    /// The types against which it checks a part of the request.
    pub(crate) received: Vec<(Part, TypeId)>,
    pub(crate) sights: Vec<(Site, Sight)>,
    pub(crate) escapes: Vec<(Atom, Site, EscapeReason)>,
}

impl Trace {
    /// A large application keeps a hundred thousand of them, and a run notes most things many times.
    fn compact(&mut self) {
        if self.escapes.len() + self.sights.len() > 8 {
            let (mut escaped, mut seen) = (FxHashSet::default(), FxHashSet::default());
            self.escapes.retain(|&(atom, _, reason)| escaped.insert((atom, reason)));
            self.sights.retain(|&sight| seen.insert(sight));
        }
        self.escapes.shrink_to_fit();
        self.sights.shrink_to_fit();
        self.callees.shrink_to_fit();
    }
}

pub struct Machine<'a> {
    pub program: &'a Program<'a>,
    pub(crate) registry: &'a Registry,
    pub(crate) current: ActivationId,
    /// The call or the assignment being evaluated.
    pub(crate) site: Site,
    pub(crate) stack: u32,
    pub(crate) budget: Budget,

    pub(crate) activations: Vec<Activation>,
    memo: FxHashMap<(Closure, Rc<[Value]>), ActivationId>,
    pub(crate) contexts: FxHashMap<FunctionRef, u32>,
    cells: Cells,
    /// The cheapest runs first, since a costly one mostly reads what many others write.
    queue: BinaryHeap<Reverse<(u32, ActivationId)>>,
    pub(crate) questions: Questions,

    pub(crate) closures: Set<Closure>,
    pub(crate) bound_methods: Set<(Value, Name, Site)>,
    pub(crate) objects: Map<Birth, Object>,
    pub(crate) class_scopes: FxHashMap<ClassRef, ActivationId>,
    pub(crate) types: Types,
    pub(crate) models: FxHashMap<TypeId, Rc<Model>>,
    pub(crate) caches: FxHashMap<std::any::TypeId, Rc<dyn std::any::Any>>,

    pub(crate) clients: Set<ClientState>,
    pub(crate) requests: Map<(ActivationId, Site), Request>,
    pub(crate) payloads: Set<Payload>,
    /// For a payload and a key, the payload beneath it.
    pub(crate) beneath: FxHashMap<(PayloadId, Name), PayloadId>,
    pub(crate) uses: Map<(PayloadId, Site), Use>,
    pub(crate) notes: Notes,
    pub(crate) routing: Routing,
    pub(crate) answers: FxHashMap<ActivationId, Answer>,
    pub(crate) generated: Generated,
}

impl<'a> Machine<'a> {
    pub(crate) fn new(program: &'a Program<'a>, registry: &'a Registry, limits: Limits) -> Self {
        let functions = program.files.iter().map(|file| file.code.functions.len()).sum();
        Self {
            program,
            registry,
            current: OUTSIDE,
            site: Site::default(),
            stack: 0,
            budget: Budget::new(limits, functions),
            activations: vec![Activation::default()],
            memo: Default::default(),
            contexts: Default::default(),
            cells: Default::default(),
            queue: Default::default(),
            questions: Default::default(),
            closures: Default::default(),
            bound_methods: Default::default(),
            objects: Default::default(),
            class_scopes: Default::default(),
            types: Default::default(),
            models: Default::default(),
            caches: Default::default(),
            clients: Default::default(),
            requests: Default::default(),
            payloads: Default::default(),
            beneath: Default::default(),
            uses: Default::default(),
            notes: Default::default(),
            routing: Default::default(),
            answers: Default::default(),
            generated: Generated::of(program),
        }
    }

    pub(crate) fn activation(&mut self) -> &mut Activation {
        &mut self.activations[self.current as usize]
    }

    /// The function being evaluated.
    pub fn running(&self) -> FunctionRef {
        self.activations[self.current as usize].closure.function
    }

    pub fn rules(&self, site: Site) -> &'static Rules {
        self.program.rules(site.file)
    }

    pub fn load(&mut self, owner: Owner, slot: Slot) -> Value {
        let value = self.cells.get_or_add(owner, slot).read_by(self.current);
        self.budget.charge(1 + value.atoms().count() / 4);
        value
    }

    /// As [`Self::load`], but nothing runs again if the cell grows.
    pub(crate) fn peek(&self, owner: Owner, slot: Slot) -> impl Iterator<Item = Atom> + '_ {
        self.cells.get(owner, slot).into_iter().flat_map(|cell| cell.value.atoms())
    }

    pub fn store(&mut self, owner: Owner, slot: Slot, value: &Value) {
        if value.is_empty() {
            return;
        }
        let cell = self.cells.get_or_add(owner, slot);
        let (has_grown, is_full) = (cell.value.add(value), cell.value.is_full());
        if has_grown {
            self.budget.charge_records(1);
            cell.take_readers().into_iter().for_each(|reader| self.enqueue(reader));
            self.note_if_kept(owner, value);
        }
        if is_full && slot != Slot::Any {
            self.escape(&value.only(Atom::is_payload), self.site, EscapeReason::Limit);
        }
    }

    pub(crate) fn enqueue(&mut self, id: ActivationId) {
        let activation = &mut self.activations[id as usize];
        if id == OUTSIDE || activation.is_queued {
            return;
        }
        if activation.is_dormant {
            activation.is_outdated = true;
        } else if activation.runs < MAX_RUNS
            && (activation.runs < 2
                || self.budget.has_share(activation.closure.function, activation.is_in_exchange))
        {
            activation.is_queued = true;
            self.queue.push(Reverse((activation.cost, id)));
        } else {
            self.note_limit_in(id);
        }
    }

    /// Calls a function from the code being evaluated. `arguments` has one value for each parameter.
    pub fn invoke(&mut self, closure: Closure, arguments: Vec<Value>, site: Site) -> Value {
        if self.running() != closure.function || self.current == OUTSIDE {
            self.questions.called.insert((closure.function, closure.scope));
        }
        let id = self.enter(closure, arguments, site);
        self.result_of(id)
    }

    /// As [`Self::invoke`], but gives the activation.
    pub(crate) fn enter(&mut self, closure: Closure, arguments: Vec<Value>, site: Site) -> ActivationId {
        let id = self.activate(closure, arguments, site);
        if self.activation().trace.callees.last() != Some(&id) {
            self.activation().trace.callees.push(id);
            if !self.activation().is_dormant {
                self.hold(id);
            }
        }
        id
    }

    pub(crate) fn result_of(&mut self, id: ActivationId) -> Value {
        self.activations[id as usize].result.read_by(self.current)
    }

    pub(crate) fn activate(&mut self, closure: Closure, arguments: Vec<Value>, site: Site) -> ActivationId {
        let mut key = (closure, Rc::<[Value]>::from(arguments));
        if let Some(&id) = self.memo.get(&key) {
            return self.resumed(id);
        }
        let limit = self.context_limit(closure, &key.1);
        let depth = self.activation().depth.saturating_add(1);
        let is_given_response = key.1.iter().any(|given| given.any(|atom| matches!(atom, Atom::Response(_))));
        self.budget.wrappers.extend(is_given_response.then_some(closure.function));
        let is_in_exchange =
            is_given_response || key.1.iter().flat_map(Value::texts).any(|text| is_url_like(&text));
        let has_share = self.budget.has_share(closure.function, is_in_exchange);
        let contexts = self.contexts.entry(closure.function).or_default();
        if *contexts > 0 && (*contexts >= limit || depth > MAX_CALL_DEPTH || !has_share) {
            key.1.iter().for_each(|argument| self.escape(argument, site, EscapeReason::Limit));
            if limit == MAX_CONTEXTS || self.is_client_method(closure) {
                self.notes.limits.insert(site);
            }
            let is_top_level =
                |scope: &ActivationId| self.activations[*scope as usize].closure.function.index == 0;
            key =
                (Closure { this: None, scope: closure.scope.filter(is_top_level), ..closure }, Rc::default());
            if let Some(&id) = self.memo.get(&key) {
                return self.resumed(id);
            }
        } else {
            *contexts += 1;
        }
        let (id, origin) = (self.activations.len() as ActivationId, (self.current, site));
        self.budget.charge_records(3);
        self.activations.push(Activation {
            closure: key.0,
            arguments: key.1.clone(),
            origin,
            depth,
            is_in_exchange,
            ..Default::default()
        });
        self.memo.insert(key, id);
        if self.stack < MAX_STACK {
            self.run(id)
        } else {
            self.enqueue(id)
        }
        id
    }

    fn resumed(&mut self, id: ActivationId) -> ActivationId {
        let activation = &self.activations[id as usize];
        if activation.is_cut
            && !activation.is_dormant
            && activation.runs < MAX_RUNS
            && self.stack < MAX_STACK
            && !self.budget.is_spent()
            && self.budget.has_share(activation.closure.function, activation.is_in_exchange)
        {
            self.run(id);
        }
        id
    }

    fn run(&mut self, id: ActivationId) {
        let (caller, site) = (std::mem::replace(&mut self.current, id), self.site);
        let activation = self.activation();
        (activation.is_queued, activation.is_cut) = (false, false);
        activation.runs += 1;
        let earlier = std::mem::take(&mut activation.trace);
        self.answers.remove(&id);
        let (function, requests) = (self.running(), self.requests.len());
        let account = self.budget.open_account(function);
        let mut result = self.evaluate_function();
        let is_cut = self.budget.is_spent();
        self.activation().cost = self.budget.close_account(account) as u32;
        self.budget.wrappers.extend((self.requests.len() > requests).then_some(function));
        if is_cut {
            // What an earlier run found still holds.
            let activation = self.activation();
            activation.is_cut = true;
            activation.trace.callees.extend(earlier.callees);
            activation.trace.requests.extend(earlier.requests);
            result = result.with(&activation.result.value).with(&Value::unknown_as(Why::Limit));
        } else {
            self.release(earlier.callees);
        }
        self.activation().trace.compact();
        if let Some((owner, slot)) = self.activation().sink {
            self.store(owner, slot, &result);
        }
        (self.current, self.site) = (caller, site);
        let cell = &mut self.activations[id as usize].result;
        if cell.value != result {
            cell.value = result;
            cell.take_readers().into_iter().for_each(|reader| self.enqueue(reader));
        }
    }

    /// Runs what is queued until nothing changes. Each is a question of its own.
    pub(crate) fn settle(&mut self) {
        while let Some(Reverse((_, id))) = self.queue.pop() {
            let activation = &mut self.activations[id as usize];
            if activation.is_dormant {
                (activation.is_queued, activation.is_outdated) = (false, true);
            } else if self.budget.begin(self.activations[id as usize].runs == 0) {
                self.run(id);
            } else {
                self.activations[id as usize].is_cut = true;
            }
        }
    }
}
