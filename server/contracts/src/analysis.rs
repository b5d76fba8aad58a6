//! Analyses one application on its own: what it serves and what it uses. No other application is looked at.

use std::sync::Arc;

use api_documents::openapi::{Gap, Loader};
use api_flow::{Basis, Earlier, Limits, Solution, amend, solve};
use api_frameworks::REGISTRY;
use api_model::{places::Places, surface::Surface, usage::Usage};
use api_source::{
    program::{File, FileId, Program},
    summary::Code,
};
use serde::{Deserialize, Serialize};

use crate::{
    apps::App,
    origin::Origin,
    outline::Outline,
    snapshot::{Snapshot, Summarized},
};

/// Past these, analysing an application on each keystroke would be felt.
const MAX_CONSUMER_WORK: u64 = 50_000;
const MAX_PROVIDER_WORK: u64 = 250_000;

/// When an edit to an application is analysed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Pace {
    #[default]
    AtOnce,
    /// On another thread, so that no keystroke waits for it.
    InBackground,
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
    /// Its calls are those of an earlier analysis.
    pub(crate) is_amended: bool,
    pub(crate) basis: Basis,
}

impl Analysis {
    /// For an edit to this file of its application, or else to a new one.
    pub(crate) fn pace(&self, file: impl FnOnce() -> Option<FileId>) -> Pace {
        let is_consumer = self.outline.languages.is_empty() && self.surface.endpoints.is_empty();
        let is_amended = || file().is_some_and(|file| self.basis.may_amend(file));
        match self.basis.work {
            MAX_CONSUMER_WORK.. if is_consumer => Pace::AfterSave,
            MAX_PROVIDER_WORK.. if self.basis.serving_work >= MAX_PROVIDER_WORK || !is_amended() => {
                Pace::InBackground
            }
            _ => Pace::AtOnce,
        }
    }
}

/// With an `origin`, only what an edit since then can have changed is worked out. `unpack` is told whether a file is its own.
pub(crate) fn analyse(
    app: &App,
    snapshot: &Snapshot,
    origin: Option<&Origin>,
    unpack: impl Fn(&Summarized, bool) -> Option<Arc<Code>>,
) -> Analysis {
    let _span = tracing::info_span!("application", name = app.name).entered();
    let unpacked = |(path, file): (_, &Arc<Summarized>)| {
        let is_own = app.sources.binary_search(path).is_ok();
        Some((path, unpack(file, is_own)?, is_own))
    };
    let codes = Vec::from_iter(app.code_files(snapshot).filter_map(unpacked));
    // The modules of a mobile application are its screens and its data, and a framework joins them unseen.
    let serves = || codes.iter().any(|(_, code, is_own)| *is_own && REGISTRY.is_server_imported_by(code));
    let is_mobile = app.shared_sources.iter().any(|path| path.extension() == "kt") && !serves();
    let files = codes.iter().map(|&(path, ref code, is_own)| File {
        path,
        code,
        is_own: is_own || (is_mobile && path.extension() == "kt"),
    });
    let mut program = Program::new(files.collect(), &app.environment);
    program.find_servers(|file| file.is_own && REGISTRY.is_served(file));

    let edited = origin.and_then(|origin| Some((&*origin.analysis, origin.edited(app, snapshot, &program)?)));
    let amended = edited.as_ref().and_then(|(Analysis { basis, usage, usage_places, .. }, edited)| {
        let earlier = Earlier { basis, usage, usage_places, edited };
        amend(&program, &REGISTRY, &app.context_path, Limits::default(), earlier)
    });
    let is_amended = amended.is_some();
    let solution =
        amended.unwrap_or_else(|| solve(&program, &REGISTRY, &app.context_path, Limits::default()));
    let outline =
        Outline::of(&program, &solution, edited.as_ref().map(|(it, edited)| (&it.outline, &edited[..])));
    let Solution { mut surface, mut surface_places, usage, usage_places, basis, .. } = solution;

    let documents =
        Vec::from_iter(app.spec_parts.iter().filter_map(|path| Some((path, snapshot.spec(path)?))));
    let mut loader = Loader::new(&documents, &mut surface, &mut surface_places);
    app.specs.iter().for_each(|spec| loader.add_document(spec, Some(&app.context_path)));
    let gaps = loader.gaps;

    let digest =
        format!("{:032x}", xxhash_rust::xxh3::xxh3_128(&postcard::to_stdvec(&surface).unwrap_or_default()));
    let (endpoints, calls) = (surface.endpoints.len(), usage.calls.len());
    tracing::info!(endpoints, calls, basis.work, basis.serving_work, is_amended, "analysed");
    Analysis {
        surface: Arc::new(surface),
        digest,
        surface_places: surface_places.finished(),
        gaps,
        usage,
        usage_places: usage_places.finished(),
        outline,
        has_failed: false,
        is_amended,
        basis,
    }
}
