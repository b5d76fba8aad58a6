//! Analyses one application on its own: what it serves and what it uses. No other application is looked at.

#[cfg(test)]
mod tests;

use std::sync::Arc;

use api_documents::openapi::{Gap, Loader};
use api_model::{places::Places, surface::Surface, usage::Usage};
use api_source::summary::{Code, Dialect, FunctionKind};
use serde::{Deserialize, Serialize};

use crate::{
    apps::App,
    flow::{Budget, Closure, File, FunctionRef, Limits, Machine, Program},
    provide::{Handler, SurfaceBuilder},
    snapshot::{Snapshot, Summarized},
};

/// Past these, analysing an application on each keystroke would be felt.
const MAX_CONSUMER_STEPS: u64 = 20_000;
const MAX_PROVIDER_STEPS: u64 = 100_000;

/// When an edit to an application is analysed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Pace {
    #[default]
    AtOnce,
    /// On another thread, when the typing pauses.
    AfterPause,
    AfterSave,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Analysis {
    pub(crate) surface: Arc<Surface>,
    /// Equal for equal surfaces, wherever their code stands.
    pub(crate) digest: String,
    pub(crate) surface_places: Places,
    pub(crate) gaps: Vec<Gap>,
    pub(crate) usage: Usage,
    pub(crate) usage_places: Places,
    /// The solver passed a limit, so calls may be missing.
    pub(crate) is_cut_short: bool,
    pub(crate) pace: Pace,
}

pub(crate) fn analyse(
    app: &App,
    snapshot: &Snapshot,
    unpack: impl Fn(&Summarized) -> Option<Arc<Code>>,
) -> Analysis {
    let listed = app
        .sources
        .iter()
        .map(|path| (path, true))
        .chain(app.shared_sources.iter().map(|path| (path, false)));
    let codes = Vec::from_iter(
        listed.filter_map(|(path, is_own)| Some((path, unpack(&snapshot.files.get(path)?.used)?, is_own))),
    );
    let files = codes.iter().map(|(path, code, is_own)| File { path, code, is_own: *is_own });
    let program = Program::new(files.collect(), &app.environment);
    let Solution { mut surface, mut surface_places, usage, usage_places, budget } =
        solve(&program, &app.context_path, Limits::default());
    let (is_cut_short, steps) = (budget.is_spent(), budget.steps());
    let documents =
        Vec::from_iter(app.spec_parts.iter().filter_map(|path| Some((path, snapshot.spec(path)?))));
    let mut loader = Loader::new(&documents, &mut surface, &mut surface_places);
    app.specs.iter().for_each(|spec| loader.add_document(spec, Some(&app.context_path)));
    let gaps = loader.gaps;

    let digest =
        format!("{:032x}", xxhash_rust::xxh3::xxh3_128(&postcard::to_stdvec(&surface).unwrap_or_default()));
    let pace = match surface.endpoints.is_empty() {
        serves_nothing if is_cut_short || (serves_nothing && steps > MAX_CONSUMER_STEPS) => Pace::AfterSave,
        _ if steps > MAX_PROVIDER_STEPS => Pace::AfterPause,
        _ => Pace::AtOnce,
    };
    Analysis {
        surface: Arc::new(surface),
        digest,
        surface_places,
        gaps,
        usage,
        usage_places,
        is_cut_short,
        pace,
    }
}

/// What the code alone says, without the OpenAPI documents.
struct Solution {
    surface: Surface,
    surface_places: Places,
    usage: Usage,
    usage_places: Places,
    budget: Budget,
}

fn solve(program: &Program<'_>, context_path: &str, limits: Limits) -> Solution {
    let mut machine = Machine::new(program, limits);
    let handlers = evaluate(&mut machine);
    let mut usage_places = Places::default();
    let usage = machine.usage(&handlers, &mut usage_places);
    let mut builder = SurfaceBuilder::new(&mut machine);
    handlers.iter().for_each(|handler| builder.add_handler(handler, context_path));
    let (surface, surface_places) = (builder.surface, builder.places);
    Solution { surface, surface_places, usage, usage_places, budget: machine.budget }
}

/// Runs the application from its entry points, then whatever those did not reach.
fn evaluate(machine: &mut Machine<'_>) -> Vec<Handler> {
    let program = machine.program;
    let own_files = || (0..).zip(&program.files).filter(|(_, file)| file.is_own);
    for (file, _) in own_files().filter(|(_, file)| file.code.dialect != Dialect::Java) {
        machine.module_activation(file);
    }
    machine.settle();
    let mut handlers = machine.annotated_handlers();
    run_handlers(machine, &mut handlers);

    let mut next_closure = 0;
    run_unreached_closures(machine, &mut next_closure);
    for class in program.all_classes().filter(|&class| program.files[class.file as usize].is_own) {
        for (method, declared) in program.methods_of(class) {
            if declared.body.is_some()
                && declared.kind != FunctionKind::Constructor
                && !program.class(class).name.is_empty()
            {
                machine.speculate(machine.method_closure(method, None));
            }
        }
    }
    run_unreached_closures(machine, &mut next_closure);
    for (file, held) in own_files() {
        if let Some(index) = held.code.template {
            machine.speculate(Closure { function: FunctionRef { file, index }, scope: None, this: None });
        }
    }

    handlers.extend(machine.registered_handlers());
    run_handlers(machine, &mut handlers);
    run_unreached_closures(machine, &mut next_closure);
    run_handlers(machine, &mut handlers);
    handlers
}

fn run_handlers(machine: &mut Machine<'_>, handlers: &mut [Handler]) {
    for handler in handlers {
        if let Some(closure) = handler.closure {
            handler.returns = machine.invoke(closure, Vec::new(), handler.site);
        }
    }
    machine.settle();
}

fn run_unreached_closures(machine: &mut Machine<'_>, next: &mut usize) {
    while let Some(&closure) = machine.closures.get_index(*next) {
        *next += 1;
        let (program, function) = (machine.program, closure.function);
        if program.files[function.file as usize].is_own && program.function(function).body.is_some() {
            machine.speculate(closure);
        }
    }
}
