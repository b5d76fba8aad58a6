//! Puts the questions: what each file's top level, each handler and each function that nothing calls does.
//!
//! Each has a bound of its own. One that meets it costs only what it did not reach.

use std::{collections::BTreeSet, rc::Rc};

use api_model::Name;
use api_source::{
    languages::Dialect,
    program::{FileId, FunctionRef, Program},
    summary::FunctionKind,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    heap::{Kind, Owner, Slot},
    machine::{ActivationId, Closure, Machine, Set},
    routing::{Answers, Handler},
    value::Value,
};

/// The functions that make and mount routers although nothing is seen to call them, each by its file and its name.
pub(crate) type SetUp = BTreeSet<(FileId, Name)>;

/// Which code is run, besides the handlers and all that they call.
#[derive(Clone, Copy)]
pub(crate) enum Extent<'e> {
    /// The top levels in a server's language, and its set-up.
    Serving(&'e SetUp),
    Files(&'e [FileId]),
    Whole,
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
    /// The handlers that are declared, once they have been sought.
    declared: Option<Vec<Handler>>,
    next_closure: usize,
    /// The current question does not ask what the server replies.
    ignores_results: bool,
    /// Handlers are being run that answer by a sink.
    pub(crate) has_sinks: bool,
}

/// How a framework calls a function.
#[derive(Clone)]
struct Offer {
    arguments: Vec<Value>,
    sink: Option<(Owner, Slot)>,
}

impl Extent<'_> {
    fn has(self, program: &Program<'_>, function: FunctionRef) -> bool {
        match self {
            Self::Serving(set_up) => set_up.contains(&(function.file, program.function(function).name)),
            Self::Files(files) => files.contains(&function.file),
            Self::Whole => true,
        }
    }
}

/// Whether a file is in a language that serves. Of scripts, only some are a server's.
pub(crate) fn serves(program: &Program<'_>, serving: &Set<Dialect>, file: FileId) -> bool {
    program.is_on_server(file)
        || (!program.rules(file).shares_globals && serving.contains(&program.code(file).dialect))
}

impl Machine<'_> {
    /// Runs the application from its entry points, then whatever those did not reach. A later call goes on from there.
    pub(crate) fn run_application(&mut self, extent: Extent<'_>) -> Vec<Handler> {
        let (program, serving) = (self.program, self.serving_dialects());
        let own_files = || (0..).zip(&program.files).filter(|(_, file)| file.is_own);
        let is_loaded = |file: FileId| {
            serves(program, &serving, file)
                || (!matches!(extent, Extent::Files(_))
                    && extent.has(program, FunctionRef { file, index: 0 }))
        };
        for (file, _) in
            own_files().filter(|&(file, _)| program.rules(file).runs_top_level && is_loaded(file))
        {
            self.begin_question(FunctionRef { file, index: 0 });
            self.module_activation(file);
        }
        self.settle();
        self.budget.begin_afresh();
        let mut handlers = self.declared_handlers();
        self.run_handlers(&mut handlers);

        self.questions.next_closure = 0;
        self.questions.ignores_results = matches!(extent, Extent::Whole);
        self.run_unreached_closures(extent);
        for class in program.all_classes().filter(|&class| {
            program.files[class.file as usize].is_own && !program.class(class).name.is_empty()
        }) {
            for (method, declared) in
                program.methods_of(class).filter(|&(method, _)| extent.has(program, method))
            {
                let is_inert = self.registry.inert_methods.contains(&declared.name);
                if declared.body.is_some() && declared.kind != FunctionKind::Constructor && !is_inert {
                    self.speculate(self.method_closure(method, None));
                }
            }
        }
        self.run_unreached_closures(extent);
        let templates =
            own_files().filter_map(|(file, held)| Some(FunctionRef { file, index: held.code.template? }));
        for function in templates.filter(|_| matches!(extent, Extent::Whole)) {
            self.speculate(Closure { function, scope: None, this: None });
        }
        self.settle();

        self.budget.begin_afresh();
        handlers.extend(self.registered_handlers());
        self.run_handlers(&mut handlers);
        self.run_unreached_closures(extent);
        self.run_handlers(&mut handlers);
        handlers
    }

    /// The languages in which some file imports a server.
    pub(crate) fn serving_dialects(&mut self) -> Rc<Set<Dialect>> {
        self.cached(|machine| {
            let mut dialects = Set::default();
            for code in machine.program.files.iter().map(|file| file.code) {
                if !dialects.contains(&code.dialect) && machine.registry.is_server_imported_by(code) {
                    dialects.insert(code.dialect);
                }
            }
            dialects
        })
    }

    fn declared_handlers(&mut self) -> Vec<Handler> {
        if self.questions.declared.is_none() {
            let dialects = Set::from_iter(self.program.files.iter().map(|file| file.code.dialect));
            let finders =
                Vec::from_iter(dialects.into_iter().flat_map(|dialect| &self.hooks_for(dialect).handlers));
            let mut found = Vec::from_iter(finders.into_iter().flat_map(|find| find(self)));
            found.retain(|handler| !self.is_served_elsewhere(handler));
            self.questions.declared = Some(found);
        }
        self.questions.declared.clone().unwrap_or_default()
    }

    fn is_served_elsewhere(&self, handler: &Handler) -> bool {
        let class = handler.closure.and_then(|closure| self.class_of(closure.this?));
        let file = &self.program.files[class.map_or(handler.site.file, |class| class.file) as usize];
        !file.is_own
            && self
                .program
                .environment
                .other_applications
                .iter()
                .any(|it| file.path.inside(it.as_str()).is_some())
    }

    /// The entry points that have changed the routing since this was last asked, and the functions around them.
    pub(crate) fn take_set_up(&mut self) -> SetUp {
        let (mut makers, mut set_up) = (std::mem::take(&mut self.routing.makers), SetUp::new());
        for next in 0.. {
            let Some(&id) = makers.get_index(next) else { break };
            let Some(root) = self.first_callers(id).last() else { continue };
            let Closure { function, scope, .. } = self.activations[root as usize].closure;
            let is_loaded =
                function.index == 0 && serves(self.program, &self.serving_dialects(), function.file);
            set_up.extend((!is_loaded).then(|| (function.file, self.program.function(function).name)));
            makers.extend(scope);
        }
        set_up
    }

    fn begin_question(&mut self, function: FunctionRef) -> bool {
        let has_credit = self.questions.asked.insert(function);
        self.budget.begin(has_credit)
    }

    /// Whether only the calls that a function leads to matter. In a browser, any object may come to hold a reply.
    pub(crate) fn ignores_results_of(&mut self, function: FunctionRef) -> bool {
        self.questions.ignores_results
            && !self.program.rules(function.file).has_structural_types
            && self.serving_dialects().contains(&self.program.code(function.file).dialect)
    }

    /// Those whose replies are known only from their values run first, and so get the contexts.
    fn run_handlers(&mut self, handlers: &mut [Handler]) {
        let before = self.questions.ignores_results;
        self.questions.has_sinks = handlers.iter().any(|handler| handler.answers != Answers::ByReturning);
        for is_typed in [false, true] {
            self.questions.ignores_results = is_typed;
            for handler in handlers.iter_mut() {
                if handler.declared.is_some_and(|ty| handler.is_filtered || !self.is_erased(ty)) == is_typed {
                    self.run_handler(handler);
                }
            }
            self.settle();
        }
        (self.questions.ignores_results, self.questions.has_sinks) = (before, false);
        handlers
            .iter_mut()
            .filter(|it| it.answers != Answers::ByReturning)
            .for_each(|it| self.gather_replies(it));
    }

    fn gather_replies(&mut self, handler: &mut Handler) {
        let Some(closure) = handler.closure else { return };
        let id = self.activate(closure, handler.arguments.clone(), handler.site);
        let is_data = |atom| !matches!(self.kind_of(atom), Some(Kind::Native(_))) && !atom.is_unknown();
        let returned = Value::from_iter(
            self.activations[id as usize]
                .result()
                .filter(|&atom| is_data(atom) && handler.answers == Answers::EitherWay),
        );
        let sent = self.replies_beneath(id);
        handler.returns = sent.map_or_else(|| returned.clone().or_unknown(), |sent| sent.with(&returned));
    }

    fn run_handler(&mut self, handler: &mut Handler) {
        if let Some(closure) = handler.closure {
            self.begin_question(closure.function);
            handler.returns = self.invoke(closure, handler.arguments.clone(), handler.site);
        }
        for &closure in &handler.also_runs {
            self.begin_question(closure.function);
            self.invoke(closure, handler.arguments.clone(), handler.site);
        }
    }

    /// In rounds, since what reads a shared cell would else run again for each function that adds to it.
    fn run_unreached_closures(&mut self, extent: Extent<'_>) {
        self.settle();
        while self.questions.next_closure < self.closures.len() {
            while let Some(&closure) = self.closures.get_index(self.questions.next_closure) {
                self.questions.next_closure += 1;
                let (program, function) = (self.program, closure.function);
                if program.files[function.file as usize].is_own
                    && program.function(function).body.is_some()
                    && extent.has(program, function)
                {
                    self.speculate(closure);
                }
            }
            self.settle();
        }
    }

    /// Runs a function that nothing has called, since a framework or another module may.
    fn speculate(&mut self, closure: Closure) {
        if !self.questions.called.contains(&(closure.function, closure.scope))
            && closure.scope.is_none_or(|scope| !self.activations[scope as usize].is_dormant)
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
        self.hold(id);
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
}
