//! The solver. A function is evaluated once for each distinct set of arguments, which keeps the callers of a
//! wrapper apart. Objects and captured variables live in cells, and whatever read a cell runs again when it grows.

use std::{collections::VecDeque, rc::Rc};

use api_model::Name;
use api_source::summary::{Dialect, FunctionKind};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{
    budget::{Budget, Limits},
    heap::{Object, Owner, Slot},
    http::{ClientState, Request},
    payload::{LostRead, Payload, Use},
    program::{ClassRef, FileId, FunctionRef, Program, Site},
    routers::Routing,
    text::is_path_like,
    types::Resolved,
    value::{Atom, PayloadId, TypeId, Value},
};
use crate::provide::Model;

pub(crate) type ActivationId = u32;
pub(crate) type Set<T> = IndexSet<T, FxBuildHasher>;
pub(crate) type Map<K, V> = IndexMap<K, V, FxBuildHasher>;

/// What a written name resolves to: its simple name, and its class if the application has it.
type TypeName = (Name, Option<ClassRef>);

/// Stands for the framework: it calls the entry points, and never runs again.
pub(crate) const OUTSIDE: ActivationId = 0;

/// Past this many expressions in progress, a call is queued instead, which bounds the stack.
const MAX_STACK: u32 = 500;
const MAX_RUNS: u8 = 24;
const MAX_CALL_DEPTH: u8 = 20;
/// How many sets of arguments a function is evaluated for: if they hold a URL or a payload, if they are
/// objects that may come to hold one, and otherwise.
const MAX_CONTEXTS: u32 = 600;
const MAX_OBJECT_CONTEXTS: u32 = 32;
const MAX_DULL_CONTEXTS: u32 = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Closure {
    pub(crate) function: FunctionRef,
    /// The activation whose variables it can see.
    pub(crate) scope: Option<ActivationId>,
    pub(crate) this: Option<Atom>,
}

#[derive(Default)]
pub(crate) struct Activation {
    pub(crate) closure: Closure,
    pub(crate) arguments: Rc<[Value]>,
    /// Who first called it, and where.
    pub(crate) origin: (ActivationId, Site),
    /// These three are replaced on each run, so that a URL that was only half known leaves no trace.
    pub(crate) callees: Vec<ActivationId>,
    pub(crate) requests: Vec<u32>,
    pub(crate) lost_reads: Vec<LostRead>,
    /// Every activation has one, and here it costs far less than among the other cells.
    result: Cell,
    depth: u8,
    runs: u8,
    is_queued: bool,
}

#[derive(Default)]
struct Cell {
    value: Value,
    readers: Vec<ActivationId>,
}

impl Cell {
    fn read_by(&mut self, reader: ActivationId) -> Value {
        if self.readers.last() != Some(&reader) {
            self.readers.push(reader);
        }
        self.value.clone()
    }
}

pub(crate) struct Machine<'a> {
    pub(crate) program: &'a Program<'a>,
    pub(crate) current: ActivationId,
    pub(crate) stack: u32,
    pub(crate) budget: Budget,

    pub(crate) activations: Vec<Activation>,
    memo: FxHashMap<(Closure, Rc<[Value]>), ActivationId>,
    contexts: FxHashMap<FunctionRef, u32>,
    cells: FxHashMap<(Owner, Slot), Cell>,
    queue: VecDeque<ActivationId>,
    /// Functions that the application's own code calls, each with its scope.
    called: FxHashSet<(FunctionRef, Option<ActivationId>)>,
    /// Functions that were run only because nothing had called them yet.
    speculative: Vec<ActivationId>,

    pub(crate) closures: Set<Closure>,
    pub(crate) bound_methods: Set<(Value, Name, Site)>,
    pub(crate) objects: Map<(ActivationId, Site, u8), Object>,
    pub(crate) class_scopes: FxHashMap<ClassRef, ActivationId>,

    pub(crate) types: Set<Resolved>,
    pub(crate) type_names: FxHashMap<(FileId, Option<ClassRef>, Name), TypeName>,
    pub(crate) lineages: FxHashMap<TypeId, Rc<[TypeId]>>,
    pub(crate) descendants: Option<FxHashMap<ClassRef, Vec<ClassRef>>>,
    pub(crate) models: FxHashMap<TypeId, Rc<Model>>,

    pub(crate) clients: Set<ClientState>,
    pub(crate) requests: Map<(ActivationId, Site), Request>,
    pub(crate) payloads: Set<Payload>,
    pub(crate) uses: Map<(PayloadId, Site), Use>,
    pub(crate) routing: Routing,
}

impl<'a> Machine<'a> {
    pub(crate) fn new(program: &'a Program<'a>, limits: Limits) -> Self {
        Self {
            program,
            current: OUTSIDE,
            stack: 0,
            budget: Budget::new(limits),
            activations: vec![Activation { runs: MAX_RUNS, ..Activation::default() }],
            memo: Default::default(),
            contexts: Default::default(),
            cells: Default::default(),
            queue: Default::default(),
            called: Default::default(),
            speculative: Default::default(),
            closures: Default::default(),
            bound_methods: Default::default(),
            objects: Default::default(),
            class_scopes: Default::default(),
            types: Default::default(),
            type_names: Default::default(),
            lineages: Default::default(),
            descendants: None,
            models: Default::default(),
            clients: Default::default(),
            requests: Default::default(),
            payloads: Default::default(),
            uses: Default::default(),
            routing: Default::default(),
        }
    }

    /// How many things it holds, of the kinds that can outnumber the source's own.
    pub(super) fn records(&self) -> usize {
        let of_code = self.activations.len() + self.closures.len() + self.bound_methods.len();
        let of_calls = self.clients.len() + self.requests.len() + self.payloads.len() + self.uses.len();
        self.cells.len() + self.objects.len() + self.types.len() + of_code + of_calls
    }

    pub(crate) fn activation(&mut self) -> &mut Activation {
        &mut self.activations[self.current as usize]
    }

    pub(crate) fn load(&mut self, owner: Owner, slot: Slot) -> Value {
        self.cells.entry((owner, slot)).or_default().read_by(self.current)
    }

    pub(crate) fn store(&mut self, owner: Owner, slot: Slot, value: &Value) {
        if value.is_empty() {
            return;
        }
        let cell = self.cells.entry((owner, slot)).or_default();
        if cell.value.add(value) {
            std::mem::take(&mut cell.readers).into_iter().for_each(|reader| self.enqueue(reader));
        }
    }

    fn enqueue(&mut self, id: ActivationId) {
        let activation = &mut self.activations[id as usize];
        if !activation.is_queued && activation.runs < MAX_RUNS {
            activation.is_queued = true;
            self.queue.push_back(id);
        }
    }

    /// Calls a function from the code being evaluated. `arguments` has one value for each parameter.
    pub(crate) fn invoke(&mut self, closure: Closure, arguments: Vec<Value>, site: Site) -> Value {
        if self.activation().closure.function != closure.function || self.current == OUTSIDE {
            self.called.insert((closure.function, closure.scope));
        }
        let id = self.enter(closure, arguments, site);
        self.result_of(id)
    }

    /// As [`Self::invoke`], but gives the activation.
    pub(crate) fn enter(&mut self, closure: Closure, arguments: Vec<Value>, site: Site) -> ActivationId {
        let id = self.activate(closure, arguments, site);
        if self.activation().callees.last() != Some(&id) {
            self.activation().callees.push(id);
        }
        id
    }

    pub(crate) fn result_of(&mut self, id: ActivationId) -> Value {
        self.activations[id as usize].result.read_by(self.current)
    }

    fn activate(&mut self, closure: Closure, arguments: Vec<Value>, site: Site) -> ActivationId {
        let mut key = (closure, Rc::<[Value]>::from(arguments));
        if let Some(&id) = self.memo.get(&key) {
            return id;
        }
        let limit = self.context_limit(closure, &key.1);
        let depth = self.activation().depth.saturating_add(1);
        let contexts = self.contexts.entry(closure.function).or_default();
        if *contexts > 0 && (*contexts >= limit || depth > MAX_CALL_DEPTH) {
            let is_top_level =
                |scope: &ActivationId| self.activations[*scope as usize].closure.function.index == 0;
            key =
                (Closure { this: None, scope: closure.scope.filter(is_top_level), ..closure }, Rc::default());
            if let Some(&id) = self.memo.get(&key) {
                return id;
            }
        } else {
            *contexts += 1;
        }
        let id = self.activations.len() as ActivationId;
        let origin = (self.current, site);
        self.activations.push(Activation {
            closure: key.0,
            arguments: key.1.clone(),
            origin,
            depth,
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

    fn context_limit(&self, closure: Closure, arguments: &[Value]) -> u32 {
        let given = || arguments.iter().flat_map(Value::atoms).chain(closure.this);
        let function = self.program.function(closure.function);
        // Each handler fills the same envelope with another type.
        let may_be_envelope = self.program.code(closure.function.file).dialect == Dialect::Java
            && (function.kind == FunctionKind::Constructor
                || function.name.starts_with("set")
                || function.returns.as_ref().is_some_and(|ty| {
                    self.program
                        .class_of(closure.function)
                        .is_some_and(|class| self.program.class(class).name == ty.name)
                }));
        let is_object = |atom: Atom| match atom {
            Atom::Typed(ty) => self.ty(self.innermost(ty)).class.is_some(),
            atom => atom.is_traced() && !matches!(atom, Atom::Text(_)),
        };
        match () {
            () if given().any(|atom| self.holds_contract(atom, 2)) => MAX_CONTEXTS,
            // A closure runs once for each activation of the function around it, which has a limit of its own.
            () if closure.scope.is_some() && arguments.is_empty() => MAX_CONTEXTS,
            () if given().any(is_object) => {
                if may_be_envelope {
                    MAX_CONTEXTS
                } else {
                    MAX_OBJECT_CONTEXTS
                }
            }
            () => MAX_DULL_CONTEXTS,
        }
    }

    fn holds_contract(&self, atom: Atom, depth: u32) -> bool {
        match atom {
            Atom::Text(text) => is_path_like(&text),
            Atom::Object(id) if depth > 0 && !self.is_shared_instance(id) => {
                let cells = [Slot::Any, Slot::Spread]
                    .into_iter()
                    .filter_map(|slot| self.cells.get(&(Owner::Object(id), slot)));
                cells.flat_map(|cell| cell.value.atoms()).any(|held| self.holds_contract(held, depth - 1))
            }
            atom => atom.is_payload() || matches!(atom, Atom::Client(_)),
        }
    }

    fn run(&mut self, id: ActivationId) {
        let caller = std::mem::replace(&mut self.current, id);
        let activation = self.activation();
        activation.runs += 1;
        activation.is_queued = false;
        (activation.callees, activation.requests, activation.lost_reads) = Default::default();
        let result = if self.budget.is_spent() { Value::unknown() } else { self.evaluate_function() };
        self.current = caller;
        let cell = &mut self.activations[id as usize].result;
        if cell.value != result {
            cell.value = result;
            std::mem::take(&mut cell.readers).into_iter().for_each(|reader| self.enqueue(reader));
        }
    }

    /// Runs what is queued until nothing changes.
    pub(crate) fn settle(&mut self) {
        while let Some(id) = self.queue.pop_front() {
            self.run(id);
        }
    }

    /// Runs a function that nothing has called, since a framework or another module may.
    pub(crate) fn speculate(&mut self, closure: Closure) {
        if !self.called.contains(&(closure.function, closure.scope)) {
            self.start_speculatively(closure);
            self.settle();
        }
    }

    pub(crate) fn start_speculatively(&mut self, closure: Closure) {
        let site = Site { file: closure.function.file, mark: self.program.function(closure.function).mark };
        let id = self.activate(closure, Vec::new(), site);
        self.speculative.push(id);
    }

    /// The activations that the final state still leads to.
    pub(crate) fn live_activations(&self) -> Vec<ActivationId> {
        let mut is_live = vec![false; self.activations.len()];
        for &root in [OUTSIDE].iter().chain(&self.speculative) {
            let Closure { function, scope, .. } = self.activations[root as usize].closure;
            let is_root =
                !self.called.contains(&(function, scope)) && scope.is_none_or(|id| is_live[id as usize]);
            let mut pending = if root == OUTSIDE || is_root { vec![root] } else { Vec::new() };
            while let Some(id) = pending.pop() {
                if !std::mem::replace(&mut is_live[id as usize], true) {
                    pending.extend(&self.activations[id as usize].callees);
                }
            }
        }
        (0..).zip(is_live).filter_map(|(id, is_live)| is_live.then_some(id)).collect()
    }
}
