//! Keeps dependencies in the memory, and decides which of those that are no longer seen still hold.

use std::{collections::BTreeMap, path::PathBuf};

use precedent_base::{Date, LineIndex, RelPath, short_id};
use precedent_memory::{Facts, Memory, NewFact, rusqlite::Connection};
use precedent_project::{Root, read_text};

use crate::{
    dependency::Dependency,
    links::Links,
    past::{Past, Worlds},
    provide::accessed_names,
    summary::Name,
    usage::Confidence,
    world::World,
};

const KIND: &str = "dependency";

#[derive(Default)]
pub(crate) struct Remembered {
    /// By key, as the memory has them after the last scan.
    pub(crate) all: BTreeMap<String, Dependency>,
    /// The keys of those that hold although the saved files do not show them.
    pub(crate) unseen: Vec<String>,
}

pub(crate) fn load(memory: &Memory) -> precedent_memory::Result<BTreeMap<String, Dependency>> {
    let all = memory.read(|db| read(db, "valid_to IS NULL"))?;
    Ok(all.into_iter().map(|(key, dependency, _)| (key, dependency)).collect())
}

/// Those whose use went away, each with the day on which a scan saw that.
pub(crate) fn load_ended(memory: &Memory) -> precedent_memory::Result<Vec<(Dependency, Option<Date>)>> {
    let all = memory.read(|db| read(db, "valid_to IS NOT NULL AND NOT superseded"))?;
    Ok(all.into_iter().map(|(_, dependency, ended)| (dependency, ended)).collect())
}

/// A large system has tens of thousands, so their JSON goes straight to its type.
fn read(
    db: &Connection,
    condition: &str,
) -> precedent_memory::rusqlite::Result<Vec<(String, Dependency, Option<Date>)>> {
    let mut select = db.prepare_cached(&format!(
        "SELECT key, data, valid_to FROM facts WHERE kind = '{KIND}' AND {condition}"
    ))?;
    let (mut rows, mut all) = (select.query([])?, Vec::new());
    while let Some(row) = rows.next()? {
        if let Ok(dependency) = serde_json::from_str(row.get_ref(1)?.as_str()?) {
            all.push((
                row.get(0)?,
                dependency,
                row.get_ref(2)?.as_str_or_null()?.and_then(|day| day.parse().ok()),
            ));
        }
    }
    Ok(all)
}

/// Writes a dependency, as a new value of its fact or as a correction of the current one.
pub(crate) fn store(
    db: &Connection,
    dependency: &Dependency,
    world: &World,
    is_new: bool,
) -> precedent_memory::rusqlite::Result<String> {
    let (consumer, provider) = (&dependency.consumer, world.app_at(&dependency.provider));
    let api = provider.map_or("", |app| &world.apps[app].name);
    let endpoint =
        provider.map(|app| world.analyses[app].surface.label_of(dependency.endpoint)).unwrap_or_default();
    let text = match dependency.path.as_slice() {
        [] => format!("{consumer} calls {endpoint} of {api}"),
        _ if dependency.part.is_input() => {
            format!("{consumer} sends {} to {endpoint} of {api}", dependency.dotted_path())
        }
        _ => format!("{consumer} uses {} from {endpoint} of {api}", dependency.dotted_path()),
    };
    let source = dependency
        .locations()
        .next()
        .map_or("api remember".to_owned(), |at| format!("{}:{}", at.path, at.line()));
    let (key, data) = (dependency.key(), serde_json::to_value(dependency).unwrap_or_default());
    let fact =
        NewFact { kind: KIND, key: &key, text: &text, data, source: &source, valid_from: dependency.seen };
    if is_new {
        db.retain(fact, dependency.seen).map(|retained| retained.id)
    } else {
        db.amend(fact).map(|()| String::new())
    }
}

pub(crate) struct Observation<'o> {
    pub(crate) root: &'o Root,
    pub(crate) worlds: &'o Worlds<'o>,
    pub(crate) links: &'o Links,
    pub(crate) past: &'o Past,
    pub(crate) unlinked: &'o [PathBuf],
    pub(crate) today: Date,
}

impl Remembered {
    pub(crate) fn unseen(&self) -> impl Iterator<Item = &Dependency> {
        self.unseen.iter().filter_map(|key| self.all.get(key))
    }

    pub(crate) fn refresh(
        &mut self,
        mut held: BTreeMap<String, Dependency>,
        seen: &Observation<'_>,
        memory: &Memory,
    ) -> precedent_memory::Result<()> {
        let world = seen.worlds.saved;
        let (mut changed, mut ended, mut lines) =
            (Vec::new(), Vec::new(), LineReader { root: seen.root, files: BTreeMap::new() });
        let lost = LostReads::of(world, seen.links);
        *self = Self::default();
        for live in seen.links.dependencies().filter(|live| !live.is_attested()) {
            let (key, folder) = (live.key(), live.consumer_folder.clone().unwrap_or_default());
            let earlier = held.remove(&key);
            let mut now = Dependency {
                lines: lines.digest(live),
                lost_reads: lost.count(live),
                was_committed: seen.worlds.checkouts.holding(&folder).is_some()
                    && seen.worlds.head.app_at(&folder).is_some(),
                ..live.clone()
            };
            now.written_for = match &earlier {
                Some(earlier) if earlier.lines == now.lines => earlier.written_for.clone(),
                _ => served_type(live, seen.past, earlier.is_none()),
            };
            if earlier.as_ref() != Some(&now) {
                changed.push((key.clone(), earlier.is_none()));
            }
            self.all.insert(key, now);
        }
        for (key, mut unseen) in held {
            let was_unlinked = |folder: &RelPath| {
                world.app_at(folder).is_none()
                    && folder.is_outside()
                    && seen.unlinked.iter().any(|gone| seen.root.absolute(folder).starts_with(gone))
            };
            if unseen.consumer_folder.iter().chain([&unseen.provider]).any(was_unlinked)
                || !still_holds(&unseen, seen.worlds, &lost)
            {
                ended.push(key);
                continue;
            }
            if unseen.consumer_folder.is_some() && lost.count(&unseen) > unseen.lost_reads {
                unseen.sightings.iter_mut().for_each(|sighting| sighting.confidence = Confidence::Possible);
            }
            self.unseen.push(key.clone());
            self.all.insert(key, unseen);
        }
        if changed.is_empty() && ended.is_empty() {
            return Ok(());
        }
        memory.write(|db| {
            for (key, is_new) in &changed {
                let dependency = &self.all[key];
                store(db, dependency, world, *is_new)?;
            }
            ended.iter().try_for_each(|key| db.end_fact(KIND, key, seen.today).map(drop))
        })
    }
}

/// The type that a consumer was presumably written for: the base's if it is first met now, else today's.
pub(crate) fn served_type(dependency: &Dependency, past: &Past, is_first_met: bool) -> String {
    let mut recent: Vec<_> =
        past.apps.get(&dependency.provider).into_iter().flat_map(|past| &past.recent).collect();
    if is_first_met {
        recent.reverse();
    }
    let level = recent.into_iter().find_map(|served| {
        served.surface.top(dependency.endpoint, dependency.part)?.follow(&dependency.path)
    });
    level.map(|level| level.describe()).unwrap_or_default()
}

/// An inferred dependency ends only when its consumer parses and the read is gone.
fn still_holds(dependency: &Dependency, worlds: &Worlds<'_>, lost: &LostReads) -> bool {
    let Some(folder) = &dependency.consumer_folder else { return true };
    let world = worlds.saved;
    let Some(consumer) = world.app_at(folder) else {
        let was_renamed = world.apps.iter().any(|app| app.name == dependency.consumer);
        let has_history =
            worlds.checkouts.holding(folder).is_some_and(|checkout| checkout.repository.folder != *folder);
        let is_same_repository = |checkout: &crate::checkouts::Checkout| {
            worlds.checkouts.holding(&dependency.provider).is_some_and(|other| other.head == checkout.head)
        };
        let was_deleted = dependency.was_committed
            && has_history
            && worlds.head.app_at(folder).is_none()
            && worlds.checkouts.holding(folder).is_some_and(is_same_repository);
        let has_moved = dependency.locations().any(|at| world.snapshot.files.contains_key(&at.path));
        return !was_renamed && !was_deleted && !has_moved;
    };
    let is_unsound = |path: &RelPath| world.snapshot.files.get(path).is_some_and(|file| !file.is_sound());
    let is_provider_away = world.app_at(&dependency.provider).is_none();
    is_provider_away
        || world.analyses[consumer].is_cut_short
        || dependency.locations().any(|at| is_unsound(&at.path))
        || lost.count(dependency) > dependency.lost_reads
}

/// How often each file reads each name from something that leads to no known endpoint.
struct LostReads(BTreeMap<(RelPath, Name), usize>);

impl LostReads {
    fn of(world: &World, links: &Links) -> Self {
        let mut counts = BTreeMap::new();
        let mut add = |app: usize, name: Name, place| {
            let path = &world.analyses[app].usage_places.get(place).path;
            accessed_names(name)
                .into_iter()
                .for_each(|name| *counts.entry((path.clone(), name)).or_default() += 1);
        };
        for (app, analysis) in world.analyses.iter().enumerate() {
            analysis.usage.lost_reads.iter().flatten().for_each(|&(name, place)| add(app, name, place));
        }
        for linked in links.calls().filter(|linked| linked.targets.is_err()) {
            let reads = &world.analyses[linked.consumer].usage.calls[linked.call].reads;
            reads.iter().for_each(|read| {
                read.path.last().into_iter().for_each(|&name| add(linked.consumer, name, read.place))
            });
        }
        Self(counts)
    }

    fn count(&self, dependency: &Dependency) -> usize {
        let files: std::collections::BTreeSet<&RelPath> = dependency.locations().map(|at| &at.path).collect();
        files.into_iter().filter_map(|file| self.0.get(&(file.clone(), *dependency.path.last()?))).sum()
    }
}

struct LineReader<'r> {
    root: &'r Root,
    files: BTreeMap<RelPath, (String, LineIndex)>,
}

impl LineReader<'_> {
    fn digest(&mut self, dependency: &Dependency) -> String {
        let line = |at: &precedent_base::Location| {
            let (text, lines) = self.files.entry(at.path.clone()).or_insert_with(|| {
                let text =
                    read_text(&self.root.absolute(&at.path)).map(|decoded| decoded.text).unwrap_or_default();
                let lines = LineIndex::new(&text);
                (text, lines)
            });
            lines.line(text, at.range.start.line).split_whitespace().collect::<String>()
        };
        short_id(&[&dependency.locations().map(line).collect::<String>()], 8)
    }
}
