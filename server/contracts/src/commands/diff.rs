//! `api diff`: every change between two OpenAPI documents or two revisions, with no memory.

use std::{collections::BTreeSet, fmt, path::Path, sync::Arc};

use api_documents::openapi::{Line, SpecFile, is_local_gap};
use api_model::{
    Name, NameSet,
    compare::{Change, ChangeKind, changes, member_label},
    places::{Place, Spot},
    surface::{Endpoint, Part, PlaceId, Surface},
    url::Url,
};
use precedent_base::{Date, Location, RelPath, Severity, short_id, words};
use precedent_project::Listing;
use precedent_syntax::Language;
use serde::Serialize;

use crate::{
    Contracts, Error, Settings,
    report::{self, Status, unreadable},
    world::World,
};

const MOST_ENDPOINTS_NAMED: usize = 4;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Diff {
    /// Whether some client could break.
    pub breaking: bool,
    /// The breaking ones first.
    pub changes: Vec<Difference>,
    /// What could not be compared.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Difference {
    pub id: String,
    pub rule: &'static str,
    pub breaking: bool,
    /// `UNKNOWN` where it may or may not reach a client.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<Status>,
    pub severity: Severity,
    pub message: String,
    /// Only where whole revisions are compared.
    pub api: Option<String>,
    pub field: Option<Name>,
    #[serde(rename = "in")]
    pub part: Part,
    pub endpoints: BTreeSet<Name>,
    /// The nearest place in the new version.
    #[serde(flatten)]
    pub new: Line,
    /// Where something that is gone used to stand.
    pub old: Option<Line>,
}

/// One side of a comparison.
struct Version<'v> {
    surface: &'v Surface,
    /// `None` asks for the API's main file.
    locate: &'v dyn Fn(Option<PlaceId>) -> Line,
}

impl Diff {
    /// Each name is a file, `REVISION:FILE`, or for `old` a revision of the new file.
    pub fn of_documents(old: &str, new: &str, folder: &Path, today: Date) -> Result<Self, Error> {
        let read = |name, other| SpecFile::read(name, other, folder);
        let (old, new) = crate::pool::in_pool(|| rayon::join(|| read(old, Some(new)), || read(new, None)));
        let (mut old, mut new) = (old?, new?);
        let mut moved = moved_base(&old.surface, &new.surface);
        // A prefix may only have gone from the servers into the paths, or back.
        let ([was, was_mounted], [is, is_mounted]) = (old.keys(), new.keys());
        if was_mounted.intersection(&is_mounted).count() > was.intersection(&is).count() {
            old.mount();
            new.mount();
            moved = None;
        }
        let mut diff = Self { notes: [old.notes(), new.notes()].concat(), ..Self::default() };
        // A document that names no server says nothing of its base path.
        let has_servers = !old.surface.servers.is_empty() && !new.surface.servers.is_empty();
        let (locate_old, locate_new) = (|place| old.locate(place), |place| new.locate(place));
        let (before, now) = (
            Version { surface: &old.surface, locate: &locate_old },
            Version { surface: &new.surface, locate: &locate_new },
        );
        diff.add(
            None,
            &before,
            &now,
            moved.filter(|_| has_servers).and_then(|bases| base_change(bases, &old.surface, &new.surface)),
            today,
        );
        let is_new = |cause: &String| is_local_gap(cause) && old.gaps.iter().all(|(_, known)| known != cause);
        for (place, cause) in new.gaps.iter().filter(|(_, cause)| is_new(cause)) {
            diff.add_unreadable(new.locate(Some(*place)), cause);
        }
        Ok(diff)
    }

    /// What the new version lets nobody read may hide any break.
    fn add_unreadable(&mut self, at: Line, cause: &str) {
        self.notes.retain(|note| !note.to_lowercase().ends_with(&cause.to_lowercase()));
        self.breaking = true;
        self.changes.insert(
            0,
            Difference {
                id: short_id(&[unreadable::RULE, cause], 6),
                rule: unreadable::RULE,
                breaking: true,
                status: None,
                severity: Severity::Warning,
                message: cause.to_owned(),
                api: None,
                field: None,
                part: Part::Endpoint,
                endpoints: BTreeSet::new(),
                new: at,
                old: None,
            },
        );
    }

    /// What changed where a response is not known: members and routes that are gone, and handlers whose files differ.
    fn add_unknown(&mut self, api: &str, (before, old): (&World, usize), (now, new): (&World, usize)) {
        let (was, is) = (&before.analyses[old], &now.analyses[new]);
        let unknown =
            Vec::from_iter(is.surface.endpoints.iter().filter(|endpoint| !is.surface.is_known(endpoint)));
        if Arc::ptr_eq(was, is)
            || is.outline.languages.is_empty()
            || (unknown.is_empty() && !is.surface.endpoints.is_empty())
        {
            return;
        }
        let known = NameSet::from_iter(self.changes.iter().filter_map(|change| change.field));
        let mut found = Vec::new();
        for (holder, name, mark) in
            was.outline.lost_members(&is.outline).into_iter().filter(|(_, name, _)| !known.contains(name))
        {
            let at = before.snapshot.locate(&Place { path: holder.file.clone(), spot: Spot::Mark(mark) });
            found.push((
                format!(
                    "removed {}, which a response that is not known may hold",
                    member_label(&holder.name(), &name)
                ),
                Some(name),
                at,
            ));
        }
        let meaning =
            |world: &World, path: &RelPath| world.snapshot.files.get(path).map(|file| file.used.meaning);
        let is_changed =
            |path: &&RelPath| meaning(before, path) != meaning(now, path) && Language::of(path).is_some();
        if let Some(path) = now.apps[new].sources.iter().find(is_changed).filter(|_| found.is_empty()) {
            let responses = if unknown.is_empty() {
                "its responses".to_owned()
            } else {
                words::count(unknown.len(), "response")
            };
            found.push((
                format!("the code changed, and {responses} could not be compared"),
                None,
                Location { path: path.clone(), ..Location::default() },
            ));
        }
        for (message, field, at) in found {
            let (id, api, status) =
                (short_id(&[api, &message], 6), Some(api.to_owned()), Some(Status::Unknown));
            let (rule, severity, part) = (
                if field.is_some() { "api/removed-field" } else { "api/changed-type" },
                Severity::Information,
                Part::Response,
            );
            self.changes.push(Difference {
                id,
                rule,
                breaking: false,
                status,
                severity,
                message,
                api,
                field,
                part,
                endpoints: BTreeSet::new(),
                new: at.into(),
                old: None,
            });
        }
    }

    fn add(
        &mut self,
        api: Option<&str>,
        before: &Version<'_>,
        now: &Version<'_>,
        also: Option<(Change, BTreeSet<Name>)>,
        today: Date,
    ) {
        for (change, endpoints) in also.into_iter().chain(changes(before.surface, now.surface, today)) {
            let (rule, mut message) = (change.kind.rule(), change.to_string());
            let id = short_id(&[rule, api.unwrap_or_default(), &message], 6);
            if change.kind.is_removal() && !change.is_breaking {
                message += ", which was deprecated";
            }
            self.breaking |= change.is_breaking;
            self.changes.push(Difference {
                id,
                rule,
                breaking: change.is_breaking,
                status: None,
                severity: if change.is_breaking { Severity::Warning } else { Severity::Information },
                message,
                api: api.map(str::to_owned),
                field: Some(change.name).filter(|name| !name.is_empty()),
                part: change.part,
                endpoints,
                new: (now.locate)(change.new_place),
                old: change.old_place.map(|place| (before.locate)(Some(place))),
            });
        }
        self.changes.sort_by(|a, b| {
            (!a.breaking, a.status.is_none(), &a.api, &a.new).cmp(&(
                !b.breaking,
                b.status.is_none(),
                &b.api,
                &b.new,
            ))
        });
    }
}

impl Contracts {
    /// Every API of the workspace's own repository, in code or in OpenAPI. Without `new`, the saved files.
    pub fn diff_revisions(
        &mut self,
        old: &str,
        new: Option<&str>,
        listing: &Listing,
        settings: &[(RelPath, Settings)],
        today: Date,
    ) -> Result<Diff, Error> {
        let (before, now) =
            (self.world_at(Some(old), listing, settings)?, self.world_at(new, listing, settings)?);
        if let Some((at, cause)) = crate::engine::damaged_providers(&now, &before).pop_first() {
            return Err(Error::BadInput(format!("{}: {cause}", at.place())));
        }
        let notes = [&before, &now].into_iter().flat_map(report::notes);
        let notes = notes.map(|note| {
            note.location.map(|at| format!("{}:{}: ", at.path, at.line())).unwrap_or_default() + &note.message
        });
        let mut diff =
            Diff { notes: notes.collect::<BTreeSet<_>>().into_iter().collect(), ..Diff::default() };
        let kept = before
            .apps
            .iter()
            .enumerate()
            .map(|(index, app)| (app, Some(index), now.counterpart(app, &before)));
        let added = now.apps.iter().enumerate().filter(|(_, app)| before.counterpart(app, &now).is_none());
        for (app, old, new) in kept.chain(added.map(|(index, app)| (app, None, Some(index)))) {
            let [was, is] = [(&before, old), (&now, new)]
                .map(|(world, index)| index.map(|index| world.analyses[index].clone()).unwrap_or_default());
            let locate = |world: &World, index: Option<usize>, place: Option<PlaceId>| {
                let anywhere = || Line { path: app.main_file().to_string(), line: 1 };
                index
                    .zip(place)
                    .map_or_else(anywhere, |(index, place)| world.declared_at(index, place).into())
            };
            if was.digest != is.digest && !was.has_failed && !is.has_failed {
                let before = Version { surface: &was.surface, locate: &|place| locate(&before, old, place) };
                diff.add(
                    Some(&app.name),
                    &before,
                    &Version { surface: &is.surface, locate: &|place| locate(&now, new, place) },
                    None,
                    today,
                );
            }
        }
        for (index, app) in now.apps.iter().enumerate() {
            if let Some(earlier) = before.counterpart(app, &now) {
                diff.add_unknown(&app.name, (&before, earlier), (&now, index));
            }
        }
        for (_, at, cause) in unreadable::unreadable(&now, &before) {
            diff.add_unreadable(at.into(), &cause);
        }
        diff.notes.extend(
            (!before.serves() && !now.serves()).then(|| "no API was found in either version".to_owned()),
        );
        Ok(diff)
    }
}

/// A new base path moves every endpoint at once. A new host only says where the API is deployed.
fn moved_base(before: &Surface, now: &Surface) -> Option<(String, String)> {
    let [old, new] =
        [before, now].map(|surface| Vec::from_iter(surface.servers.iter().map(|url| Url::parse(url).path())));
    let root = || "/".to_owned();
    let bases = (old.first().cloned().unwrap_or_else(root), new.first().cloned().unwrap_or_else(root));
    (bases.0 != bases.1 && !old.iter().any(|path| new.contains(path))).then_some(bases)
}

/// It leaves out the endpoints that have servers of their own.
fn base_change(
    (from, to): (String, String),
    before: &Surface,
    now: &Surface,
) -> Option<(Change, BTreeSet<Name>)> {
    let has_own = |it: &&Endpoint| it.terms.as_ref().is_some_and(|terms| terms.has_own_servers);
    let apart =
        NameSet::from_iter(before.endpoints.iter().chain(&now.endpoints).filter(has_own).map(|it| it.key));
    let moved = before.endpoints.iter().filter(|it| !apart.contains(&it.key));
    let labels = BTreeSet::from_iter(moved.map(|it| Name::from(it.label())));
    let change = Change {
        kind: ChangeKind::EndpointMoved { to },
        name: Name::default(),
        owner: format!("the base path {from}").into(),
        part: Part::Endpoint,
        is_breaking: true,
        old_place: None,
        new_place: None,
        is_other_class: false,
        lost: Vec::new(),
    };
    (!labels.is_empty()).then_some((change, labels))
}

impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for alike in
            self.changes.chunk_by(|a, b| (a.breaking, a.status, &a.api) == (b.breaking, b.status, &b.api))
        {
            let api = alike[0].api.as_ref().map(|api| format!(" in {api}")).unwrap_or_default();
            writeln!(
                f,
                "{}{api}",
                if alike[0].status.is_some() {
                    "Could not tell"
                } else if alike[0].breaking {
                    "Breaking"
                } else {
                    "Compatible"
                }
            )?;
            for change in alike {
                let Line { path, line } = change.old.as_ref().unwrap_or(&change.new);
                writeln!(f, "  {path}:{line}: {} [{}]", change.message, change.rule)?;
                let endpoints = Vec::from_iter(change.endpoints.iter().map(Name::as_str));
                if !endpoints.is_empty() && !matches!(endpoints[..], [only] if change.message.contains(only))
                {
                    writeln!(f, "      {}", words::short_list(&endpoints, MOST_ENDPOINTS_NAMED))?;
                }
            }
            writeln!(f)?;
        }
        self.notes.iter().try_for_each(|note| writeln!(f, "note: {note}"))?;
        let breaking = self.changes.iter().filter(|change| change.breaking).count();
        let unknown = self.changes.iter().filter(|change| change.status.is_some()).count();
        if unknown > 0 {
            writeln!(f, "Could not tell whether a client would see {}.", words::count(unknown, "change"))?;
        }
        match (breaking, self.changes.len() - breaking - unknown) {
            (0, 0) if unknown > 0 => Ok(()),
            (0, 0) => writeln!(f, "No change that a client could see."),
            (0, others) => {
                writeln!(f, "No breaking change, and {}.", words::count(others, "compatible change"))
            }
            (breaking, others) => writeln!(
                f,
                "{} and {}.",
                words::count(breaking, "breaking change"),
                words::count(others, "compatible change")
            ),
        }
    }
}
