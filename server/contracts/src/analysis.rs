//! Analyses one application on its own: what it serves and what it uses. No other application is looked at.

use std::sync::Arc;

use api_documents::openapi::{Gap, Loader};
use api_flow::{Limits, Solution, solve};
use api_frameworks::REGISTRY;
use api_model::{places::Places, surface::Surface, usage::Usage};
use api_source::{
    program::{File, Program},
    summary::Code,
};
use serde::{Deserialize, Serialize};

use crate::{
    apps::App,
    outline::Outline,
    snapshot::{Snapshot, Summarized},
};

/// Past these, analysing an application on each keystroke would be felt.
const MAX_CONSUMER_WORK: u64 = 50_000;
const MAX_PROVIDER_WORK: u64 = 250_000;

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
    /// What it declares, if it serves HTTP.
    pub(crate) outline: Outline,
    /// A fault in Precedent ended the analysis.
    pub(crate) has_failed: bool,
    pub(crate) pace: Pace,
}

pub(crate) fn analyse(
    app: &App,
    snapshot: &Snapshot,
    unpack: impl Fn(&Summarized) -> Option<Arc<Code>>,
) -> Analysis {
    let _span = tracing::info_span!("application", name = app.name).entered();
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
    let Solution { mut surface, mut surface_places, usage, usage_places, runs_for, work } =
        solve(&program, &REGISTRY, &app.context_path, Limits::default());
    let outline = Outline::of(&program, &surface, &surface_places, &runs_for);
    let documents =
        Vec::from_iter(app.spec_parts.iter().filter_map(|path| Some((path, snapshot.spec(path)?))));
    let mut loader = Loader::new(&documents, &mut surface, &mut surface_places);
    app.specs.iter().for_each(|spec| loader.add_document(spec, Some(&app.context_path)));
    let gaps = loader.gaps;

    let digest =
        format!("{:032x}", xxhash_rust::xxh3::xxh3_128(&postcard::to_stdvec(&surface).unwrap_or_default()));
    let pace = match work {
        MAX_CONSUMER_WORK.. if outline.languages.is_empty() && surface.endpoints.is_empty() => {
            Pace::AfterSave
        }
        MAX_PROVIDER_WORK.. => Pace::AfterPause,
        _ => Pace::AtOnce,
    };
    tracing::info!(endpoints = surface.endpoints.len(), calls = usage.calls.len(), work, "analysed");
    Analysis {
        surface: Arc::new(surface),
        digest,
        surface_places,
        gaps,
        usage,
        usage_places,
        outline,
        has_failed: false,
        pace,
    }
}
