//! Solves an application whole, or again after an edit.
//!
//! What it serves comes from its handlers and its set-up alone, which is a small part of the work. So an edit that
//! stays clear of its calls to others is solved from those, and from the edited files.

use api_model::{Name, places::Places, surface::Surface, usage::Usage};
use api_source::program::{FileId, FunctionRef, Program};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::{
    budget::Limits,
    machine::Machine,
    questions::{Extent, SetUp, serves},
    registry::Registry,
    shapes::SurfaceBuilder,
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
    pub basis: Basis,
}

/// What [`amend`] needs to know of a whole solution, besides its usage.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Basis {
    set_up: SetUp,
    /// For each file, whether it is in a server's language and no call or reply passes through it.
    is_clear: Vec<bool>,
    /// The work that it took, and the part of that which an amendment repeats.
    pub work: u64,
    pub serving_work: u64,
}

impl Basis {
    pub fn may_amend(&self, file: FileId) -> bool {
        self.is_clear.get(file as usize) == Some(&true)
    }
}

/// A whole solution of a program with the same files.
#[derive(Clone, Copy)]
pub struct Earlier<'e> {
    pub basis: &'e Basis,
    pub usage: &'e Usage,
    pub usage_places: &'e Places,
    /// The files that have changed since.
    pub edited: &'e [FileId],
}

/// `context_path` stands before every route.
pub fn solve(program: &Program<'_>, registry: &Registry, context_path: &str, limits: Limits) -> Solution {
    let mut machine = Machine::new(program, registry, limits);
    let mut served = machine.serve(SetUp::new(), context_path);
    let handlers = machine.run_application(Extent::Whole);
    let (set_up, mut usage_places) = (machine.take_set_up(), Places::default());
    machine.budget.begin_afresh();
    let (usage, involved) = machine.usage(&handlers, &mut usage_places);
    let serving = machine.serving_dialects();
    let is_clear = (0..).zip(&program.files).map(|(id, file)| {
        serves(program, &serving, id) && file.code.template.is_none() && !involved.contains(&id)
    });
    let (is_clear, work) = (is_clear.collect(), machine.work());
    machine.log_costs();
    drop(machine);
    // Only the whole run shows which functions are its set-up.
    if !set_up.is_empty() {
        served = Machine::new(program, registry, limits).serve(set_up, context_path);
    }
    Solution { usage, usage_places, basis: Basis { is_clear, work, ..served.basis }, ..served }
}

/// Gives the surface that [`solve`] would, with the earlier calls. `None` if the edit may have changed those, or the set-up.
pub fn amend(
    program: &Program<'_>,
    registry: &Registry,
    context_path: &str,
    limits: Limits,
    earlier: Earlier<'_>,
) -> Option<Solution> {
    if !earlier.edited.iter().all(|&file| earlier.basis.may_amend(file)) {
        return None;
    }
    let mut machine = Machine::new(program, registry, limits);
    let served = machine.serve(earlier.basis.set_up.clone(), context_path);
    let handlers = machine.run_application(Extent::Files(earlier.edited));
    if !machine.take_set_up().is_subset(&earlier.basis.set_up) {
        return None;
    }
    let mut usage_places = earlier.usage_places.clone();
    let usage = machine.amended_usage(&handlers, earlier, &mut usage_places)?;
    machine.log_costs();
    Some(Solution { usage, usage_places, basis: earlier.basis.clone(), ..served })
}

impl Machine<'_> {
    /// A solution without its usage.
    fn serve(&mut self, set_up: SetUp, context_path: &str) -> Solution {
        let mut handlers = self.run_application(Extent::Serving(&set_up));
        handlers.retain(|handler| self.relayed_by(handler).is_none());
        self.budget.begin_afresh();
        let mut builder = SurfaceBuilder::new(self);
        handlers.iter().for_each(|handler| builder.add_handler(handler, context_path));
        let (surface, surface_places, runs_for) = (builder.surface, builder.places, builder.runs_for);
        self.routing.makers.clear();
        let basis = Basis { set_up, serving_work: self.work(), ..Basis::default() };
        Solution { surface, surface_places, runs_for, basis, ..Solution::default() }
    }

    fn work(&mut self) -> u64 {
        self.budget.begin(false);
        self.budget.total
    }

    fn log_costs(&self) {
        if tracing::enabled!(tracing::Level::DEBUG) {
            for (function, work) in self.budget.costliest(12) {
                let (file, name) = (self.program.path(function.file), self.program.function(function).name);
                tracing::debug!(work, %file, %name, "costly");
            }
        }
        let (activations, limits) = (self.activations.len(), self.notes.limits.len());
        tracing::debug!(work = self.budget.total, activations, limits, "solved");
    }
}
