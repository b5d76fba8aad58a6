//! What the saved files were compared with, and why the comparison may have missed a break.
//!
//! A check that could not be made must not pass. Each gap names its cause and its remedy.

use std::{collections::BTreeSet, sync::Arc};

use api_source::summary::Content;
use precedent_base::{Location, RelPath};
use precedent_project::read_text;
use serde::Serialize;

use super::Contracts;
use crate::{
    apps::{App, squashed},
    checkouts::Checkout,
    report::Note,
    snapshot::FileState,
    world::World,
};

#[derive(Clone, Debug, Default)]
pub struct Completeness {
    /// One for each repository that holds an API.
    pub bases: Vec<Compared>,
    pub gaps: Vec<Note>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Compared {
    /// The repository's.
    pub folder: RelPath,
    /// Such as `origin/main`.
    pub name: String,
    /// The merge base with it.
    pub commit: String,
}

impl Completeness {
    pub(super) fn add(&mut self, location: Option<Location>, message: String) {
        let gap = Note { location, message };
        if !self.gaps.contains(&gap) {
            self.gaps.push(gap);
        }
    }

    pub(super) fn add_unfetched(&mut self, checkout: &Checkout, path: &RelPath, commit: &str) {
        self.add(None, unfetched_cause(&checkout.repository.folder, path, commit, commit == checkout.head));
    }
}

/// The workspace's own applications that serve an API, each with the files that declare it.
fn providers(world: &World) -> impl Iterator<Item = (&App, BTreeSet<&RelPath>)> {
    let all = world.apps.iter().zip(&world.analyses);
    let serving = all.filter(|(app, analysis)| app.is_own() && !analysis.surface.endpoints.is_empty());
    serving.map(|(app, analysis)| (app, analysis.surface_places.iter().map(|place| &place.path).collect()))
}

/// The files that shape an API, have changed since the base, and cannot be read.
pub(crate) fn damaged_providers(now: &World, base: &World) -> BTreeSet<(Location, String)> {
    let mut all = BTreeSet::new();
    for (app, declaring) in providers(base).chain(providers(now)) {
        for (path, file) in now.flawed.iter().filter_map(|path| now.snapshot.files.get_key_value(path)) {
            let before = base.snapshot.files.get(path);
            let Some(damage) = file.damage.as_ref().filter(|_| has_changed(file, before)) else { continue };
            if shapes_the_api(app, &declaring, path, before) {
                let (name, reason) = (&app.name, &damage.reason);
                let message = format!(
                    "this file has changed and cannot be read, so {name} was not checked: {reason}. Mend it, and check again"
                );
                all.insert((Location { path: path.clone(), range: damage.range }, message));
            }
        }
    }
    all
}

/// `commit` is that of the repository in `folder`. Git fetches what a command reads, which Precedent never lets it do.
pub(super) fn unfetched_cause(folder: &RelPath, path: &RelPath, commit: &str, is_head: bool) -> String {
    let git = if folder.is_root() { "git".to_owned() } else { format!("git -C {folder}") };
    let command =
        if is_head { "sparse-checkout disable".to_owned() } else { format!("diff --stat {commit:.12}") };
    format!(
        "this is a partial clone, and lacks {path} as of {commit:.7}. Run `{git} {command}`, which fetches it, or clone without a filter"
    )
}

impl Contracts {
    /// As of the last scan.
    pub fn completeness(&self) -> &Completeness {
        &self.completeness
    }

    /// Whether any API of the workspace differs from the base's.
    pub(super) fn serves_otherwise(&self) -> bool {
        let base = &self.committed[1];
        let differs = |app: &App| {
            let digest = |world: &World| Some(world.analyses[world.counterpart(app, base)?].digest.clone());
            digest(base) != digest(&self.saved)
        };
        providers(base).any(|(app, _)| differs(app))
    }

    /// `missing` are the linked folders that are not there.
    pub(super) fn assess_completeness(&mut self, missing: &[RelPath]) {
        let mut found = std::mem::take(&mut self.completeness);
        self.assess_history(&mut found);
        self.assess_submodules(&mut found);
        self.assess_files(&mut found);
        self.assess_consumers(missing, &mut found);
        // An editor shows these as notes. A gap in a file has its own already.
        for gap in found.gaps.iter().filter(|gap| gap.location.is_none()) {
            if !self.reporter.troubles.contains(&gap.message) {
                self.reporter.troubles.push(gap.message.clone());
            }
        }
        self.completeness = found;
    }

    fn worlds(&self) -> impl Iterator<Item = &World> {
        [&self.saved].into_iter().chain(&self.committed)
    }

    fn serves_inside(&self, folder: &RelPath) -> bool {
        self.worlds().flat_map(providers).any(|(app, _)| app.folder.inside(folder.as_str()).is_some())
    }

    /// Whether anything here serves or calls an API, so that code which is out of sight could be the other side.
    fn speaks_http(&self) -> bool {
        self.serves_inside(&RelPath::default())
            || !self.saved.manifests.is_empty()
            || self.saved.analyses.iter().any(|analysis| !analysis.usage.calls.is_empty())
            || self.remembered.unseen().next().is_some()
    }

    fn assess_history(&self, found: &mut Completeness) {
        for (_, cause) in self.checkouts.uncompared.iter().filter(|(folder, _)| self.serves_inside(folder)) {
            found.add(None, cause.clone());
        }
        for checkout in &self.checkouts.all {
            let folder = &checkout.repository.folder;
            if self.serves_inside(folder)
                && self.checkouts.uncompared.iter().all(|(other, _)| other != folder)
            {
                let (name, commit) = (checkout.branch.clone(), checkout.base.clone());
                found.bases.push(Compared { folder: folder.clone(), name, commit });
            }
            if let Some((path, commit)) = checkout.unfetched().next().filter(|_| self.speaks_http()) {
                found.add_unfetched(checkout, path, commit);
            }
        }
    }

    /// One that has not moved can only hide a consumer, and gets a note.
    fn assess_submodules(&mut self, found: &mut Completeness) {
        if !self.speaks_http() {
            return;
        }
        for Checkout { repository, base, .. } in &self.checkouts.all {
            for (folder, commit) in repository.absent_submodules().unwrap_or_default() {
                let remedy = format!("Run `git submodule update --init {folder}`");
                if repository.pin(base, &folder).ok().flatten().is_some_and(|pinned| pinned != commit) {
                    found.add(
                        None,
                        format!("the submodule {folder} has changed, and is not checked out. {remedy}"),
                    );
                } else {
                    let note = format!(
                        "the submodule {folder} is not checked out, so no consumer in it was examined. {remedy}"
                    );
                    self.reporter.troubles.push(note);
                }
            }
        }
    }

    fn assess_files(&self, found: &mut Completeness) {
        let (saved, base) = (&self.saved, &self.committed[1]);
        for (location, message) in damaged_providers(saved, base) {
            found.add(Some(location), message);
        }
        for (app, declaring) in providers(base) {
            for path in declaring.into_iter().filter(|path| self.is_emptied(path)) {
                let message = format!(
                    "this file declared part of {} and now declares nothing. Restore it, or delete it",
                    app.name
                );
                found.add(Some(Location { path: path.clone(), ..Location::default() }), message);
            }
        }
        for (app, analysis) in
            saved.apps.iter().zip(&saved.analyses).filter(|(_, analysis)| analysis.has_failed)
        {
            let is_as_before =
                base.counterpart(app, saved).is_some_and(|at| Arc::ptr_eq(&base.analyses[at], analysis));
            if !is_as_before || self.serves_otherwise() {
                let name = &app.name;
                found.add(None, format!("{name} is past the limits of an analysis. Name its generated code in .precedentignore"));
            }
        }
    }

    /// Whether a file holds nothing now, or was an OpenAPI document and is none.
    fn is_emptied(&self, path: &RelPath) -> bool {
        let [now, before] = [&self.saved, &self.committed[1]].map(|world| world.snapshot.files.get(path));
        let is_blank =
            || read_text(&self.index.root.absolute(path)).is_ok_and(|file| file.text.trim().is_empty());
        now.zip(before).is_some_and(|(now, before)| {
            now.blob != before.blob && ((is_document(before) && !is_document(now)) || is_blank())
        })
    }

    fn assess_consumers(&self, missing: &[RelPath], found: &mut Completeness) {
        let in_code = self.saved.apps.iter().flat_map(|app| &app.aliases);
        let stated =
            self.saved.manifests.iter().chain(&self.surroundings.manifests).map(|it| &it.manifest.consumer);
        let remembered = self.remembered.unseen().map(|it| &it.consumer);
        let known: BTreeSet<_> = in_code.chain(stated).chain(remembered).map(|name| squashed(name)).collect();
        let required =
            self.surroundings.settings.iter().flat_map(|(_, settings)| &settings.required_consumers);
        for name in required.filter(|name| !known.contains(&squashed(name))) {
            let remedy = "Check it out and run `precedent api link`, or add its manifest";
            found.add(None, format!("the required consumer {name} was not examined. {remedy}"));
        }
        for folder in missing.iter().filter(|_| self.serves_otherwise()) {
            let mut consumers = self.remembered.unseen().filter_map(|it| it.consumer_folder.as_ref());
            if !consumers.any(|consumer| consumer.inside(folder.as_str()).is_some()) {
                let remedy = format!("Check it out, or run `precedent api unlink {folder}`");
                found.add(
                    None,
                    format!(
                        "an API has changed, and nothing is known of the linked folder {folder}. {remedy}"
                    ),
                );
            }
        }
    }
}

fn is_document(file: &FileState) -> bool {
    matches!(file.used.summary.content, Content::Spec(_))
}

/// For a damaged file. One that is sound stands for an earlier version of itself.
fn has_changed(file: &FileState, before: Option<&FileState>) -> bool {
    file.is_sound() || before.is_none_or(|before| before.damage.is_none() || before.blob != file.blob)
}

/// Whether a file declares part of an API, or could be read at the base and may feed it. A document that is damaged
/// is a finding of its own.
fn shapes_the_api(
    app: &App,
    declaring: &BTreeSet<&RelPath>,
    path: &RelPath,
    before: Option<&FileState>,
) -> bool {
    if app.spec_parts.contains(path) && before.is_some_and(is_document) {
        return false;
    }
    let is_alike = app.holds(path) && declaring.iter().any(|other| other.extension() == path.extension());
    let is_configuration =
        path.inside(app.folder.as_str()).is_some() && path.stem().starts_with("application");
    declaring.contains(path) || ((is_alike || is_configuration) && before.is_some_and(FileState::is_sound))
}
