//! Puts the questions: what each file's top level, each handler and each function that nothing calls does.
//!
//! Each has a bound of its own. One that meets it costs only what it did not reach.

use api_model::{Name, places::Places, surface::Surface, usage::Usage};
use api_source::{
    program::{FunctionRef, Program},
    summary::FunctionKind,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    budget::Limits,
    heap::{Owner, Slot},
    machine::{ActivationId, Closure, Machine, OUTSIDE, Set},
    registry::Registry,
    routing::Handler,
    shapes::SurfaceBuilder,
    value::Value,
};

/// What an application's code says.
#[derive(Default)]
pub struct Solution {
    pub surface: Surface,
    pub surface_places: Places,
    /// For each function, the endpoints that run it.
    pub runs_for: FxHashMap<FunctionRef, Vec<Name>>,
    pub usage: Usage,
    pub usage_places: Places,
    /// The work that it took.
    pub work: u64,
}

#[derive(Default)]
pub(crate) struct Questions {
    /// Functions that the application's own code calls, each with its scope.
    pub(crate) called: FxHashSet<(FunctionRef, Option<ActivationId>)>,
    /// Functions that were run only because nothing had called them yet.
    pub(crate) speculative: Vec<ActivationId>,
    offers: FxHashMap<(FunctionRef, Option<ActivationId>), Offer>,
    /// The functions that have had their credit.
    asked: FxHashSet<FunctionRef>,
    next_closure: usize,
}

/// How a framework calls a function.
#[derive(Clone)]
struct Offer {
    arguments: Vec<Value>,
    sink: Option<(Owner, Slot)>,
}

/// `context_path` stands before every route.
pub fn solve(program: &Program<'_>, registry: &Registry, context_path: &str, limits: Limits) -> Solution {
    let mut machine = Machine::new(program, registry, limits);
    let handlers = machine.run_application();
    let mut usage_places = Places::default();
    machine.budget.begin_afresh();
    let usage = machine.usage(&handlers, &mut usage_places);
    machine.budget.begin_afresh();
    let mut builder = SurfaceBuilder::new(&mut machine);
    handlers.iter().for_each(|handler| builder.add_handler(handler, context_path));
    let (surface, surface_places, runs_for) = (builder.surface, builder.places, builder.runs_for);
    machine.budget.begin(false);
    if tracing::enabled!(tracing::Level::DEBUG) {
        for (function, work) in machine.budget.costliest(12) {
            tracing::debug!(work, file = %program.path(function.file), name = %program.function(function).name, "costly");
        }
    }
    tracing::debug!(
        work = machine.budget.total,
        activations = machine.activations.len(),
        limits = usage.limits.len(),
        "solved"
    );
    Solution { surface, surface_places, runs_for, usage, usage_places, work: machine.budget.total }
}

impl Machine<'_> {
    /// Runs the application from its entry points, then whatever those did not reach.
    fn run_application(&mut self) -> Vec<Handler> {
        let program = self.program;
        let own_files = || (0..).zip(&program.files).filter(|(_, file)| file.is_own);
        for (file, _) in own_files().filter(|(file, _)| program.rules(*file).runs_top_level) {
            self.begin_question(FunctionRef { file, index: 0 });
            self.module_activation(file);
        }
        self.settle();
        self.budget.begin_afresh();
        let dialects = Set::from_iter(program.files.iter().map(|file| file.code.dialect));
        let finders =
            Vec::from_iter(dialects.into_iter().flat_map(|dialect| &self.hooks_for(dialect).handlers));
        let mut handlers = Vec::from_iter(finders.into_iter().flat_map(|find| find(self)));
        self.run_handlers(&mut handlers);

        self.run_unreached_closures();
        for class in program.all_classes().filter(|&class| {
            program.files[class.file as usize].is_own && !program.class(class).name.is_empty()
        }) {
            for (method, declared) in program.methods_of(class) {
                let is_inert = self.registry.inert_methods.contains(&declared.name);
                if declared.body.is_some() && declared.kind != FunctionKind::Constructor && !is_inert {
                    self.speculate(self.method_closure(method, None));
                }
            }
        }
        self.run_unreached_closures();
        for (file, held) in own_files() {
            if let Some(index) = held.code.template {
                self.speculate(Closure { function: FunctionRef { file, index }, scope: None, this: None });
            }
        }

        self.settle();

        self.budget.begin_afresh();
        handlers.extend(self.registered_handlers());
        self.run_handlers(&mut handlers);
        self.run_unreached_closures();
        self.run_handlers(&mut handlers);
        handlers
    }

    fn begin_question(&mut self, function: FunctionRef) -> bool {
        let has_credit = self.questions.asked.insert(function);
        self.budget.begin(has_credit)
    }

    fn run_handlers(&mut self, handlers: &mut [Handler]) {
        for handler in handlers {
            if let Some(closure) = handler.closure {
                self.begin_question(closure.function);
                handler.returns = self.invoke(closure, Vec::new(), handler.site);
            }
            for &closure in &handler.also_runs {
                self.begin_question(closure.function);
                self.invoke(closure, Vec::new(), handler.site);
            }
        }
        self.settle();
    }

    /// In rounds, since what reads a shared cell would else run again for each function that adds to it.
    fn run_unreached_closures(&mut self) {
        self.settle();
        while self.questions.next_closure < self.closures.len() {
            while let Some(&closure) = self.closures.get_index(self.questions.next_closure) {
                self.questions.next_closure += 1;
                let (program, function) = (self.program, closure.function);
                if program.files[function.file as usize].is_own && program.function(function).body.is_some() {
                    self.speculate(closure);
                }
            }
            self.settle();
        }
    }

    /// Runs a function that nothing has called, since a framework or another module may.
    fn speculate(&mut self, closure: Closure) {
        if !self.questions.called.contains(&(closure.function, closure.scope))
            && !self.is_spare(closure.function)
            && self.begin_question(closure.function)
        {
            self.start_speculatively(closure);
        }
    }

    pub(crate) fn start_speculatively(&mut self, closure: Closure) {
        let offer = self.questions.offers.get(&(closure.function, closure.scope)).cloned();
        let Offer { arguments, sink } = offer.unwrap_or(Offer { arguments: Vec::new(), sink: None });
        let id = self.activate(closure, arguments, self.site_of(closure.function));
        self.questions.speculative.push(id);
        if let Some((owner, slot)) = sink {
            self.activations[id as usize].sink = sink;
            let result = self.result_of(id);
            self.store(owner, slot, &result);
        }
    }

    /// Says what a framework passes to these functions, and where their results go, in case no call of them is seen.
    pub fn offer(&mut self, functions: &Value, arguments: &[Value], sink: Option<(Owner, Slot)>) {
        for closure in self.closures_in(functions) {
            self.questions
                .offers
                .insert((closure.function, closure.scope), Offer { arguments: arguments.to_vec(), sink });
        }
    }

    /// The activations that the final state still leads to, and those among them that nothing calls.
    pub(crate) fn live_activations(&self) -> (Vec<ActivationId>, Vec<ActivationId>) {
        let (mut is_live, mut roots) = (vec![false; self.activations.len()], Vec::new());
        for &root in [OUTSIDE].iter().chain(&self.questions.speculative) {
            let Closure { function, scope, .. } = self.activations[root as usize].closure;
            let is_root = !self.questions.called.contains(&(function, scope))
                && scope.is_none_or(|id| is_live[id as usize]);
            if root != OUTSIDE && !is_root {
                continue;
            }
            roots.push(root);
            let mut pending = vec![root];
            while let Some(id) = pending.pop() {
                if !std::mem::replace(&mut is_live[id as usize], true) {
                    pending.extend(&self.activations[id as usize].trace.callees);
                }
            }
        }
        (
            (0..).zip(is_live).skip(1).filter_map(|(id, is_live)| is_live.then_some(id)).collect(),
            roots.split_off(1),
        )
    }
}
