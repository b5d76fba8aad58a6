//! Keeps dependencies in the memory, and decides which of those that are no longer seen still hold.

use std::{
    collections::{BTreeMap, btree_map::Entry},
    path::PathBuf,
};

use api_model::{Name, mentions::Origin, usage::Confidence};
use precedent_base::{Date, LineIndex, RelPath, short_id};
use precedent_memory::{Facts, Memory, NewFact, rusqlite::Connection};
use precedent_project::{Root, read_text};
use rayon::prelude::*;

use crate::{
    dependency::Dependency,
    lineage::{Absence, Fate, Lineage, Lines},
    links::{ConsumerLinks, Links},
    past::{Past, Worlds},
    pool::in_pool,
    world::World,
};

pub(crate) const KIND: &str = "dependency";
/// A generated line can hold thousands of uses, each of which would hash all of it.
const MAX_DIGESTED_LINE: usize = 2000;

#[derive(Default)]
pub(crate) struct Remembered {
    /// By key, those that hold for the saved files.
    pub(crate) all: BTreeMap<String, Dependency>,
    /// The keys of those that hold although the saved files do not show them.
    pub(crate) unseen: Vec<String>,
    /// Those whose use went away, each with the day on which a scan saw that.
    pub(crate) removed: Vec<(Dependency, Date)>,
}

/// What the memory has, by key.
#[derive(Default)]
pub(crate) struct Held {
    pub(crate) current: BTreeMap<String, Dependency>,
    /// The last value of each that has ended, and the day.
    ended: BTreeMap<String, (Dependency, Date)>,
}

/// A large system has tens of thousands, so their JSON goes straight to its type.
pub(crate) fn load(memory: &Memory) -> precedent_memory::Result<Held> {
    memory.read(|db| {
        let mut select =
            db.prepare_cached("SELECT key, data, valid_to FROM facts WHERE kind = ?1 AND NOT superseded")?;
        let (mut rows, mut held) = (select.query([KIND])?, Held::default());
        while let Some(row) = rows.next()? {
            let Ok(dependency) = serde_json::from_str(row.get_ref(1)?.as_str()?) else { continue };
            let key = row.get(0)?;
            match row.get_ref(2)?.as_str_or_null()?.and_then(|day| day.parse().ok()) {
                None => _ = held.current.insert(key, dependency),
                Some(day) if held.ended.get(&key).is_some_and(|(_, later)| *later > day) => {}
                Some(day) => _ = held.ended.insert(key, (dependency, day)),
            }
        }
        Ok(held)
    })
}

#[derive(Clone, Copy)]
pub(crate) enum Write {
    Retain,
    /// Corrects the current value.
    Amend,
    /// Takes its ending back.
    Resume,
    End(Date),
    Withdraw,
}

/// Gives the id of a fact that is retained.
pub(crate) fn store(
    db: &Connection,
    dependency: &Dependency,
    world: &World,
    write: Write,
) -> precedent_memory::rusqlite::Result<String> {
    let (consumer, provider) = (&dependency.consumer, world.app_at(&dependency.provider));
    let api = provider.map_or("", |app| &world.apps[app].name);
    let endpoint =
        provider.map(|app| world.analyses[app].surface.label_of(dependency.endpoint)).unwrap_or_default();
    let mut text = match dependency.path.as_slice() {
        [] => format!("{consumer} calls {endpoint} of {api}"),
        _ if dependency.part.is_input() => {
            format!("{consumer} sends {} to {endpoint} of {api}", dependency.dotted_path())
        }
        _ => format!("{consumer} uses {} from {endpoint} of {api}", dependency.dotted_path()),
    };
    if dependency.lineage.absence.is_some() && !matches!(write, Write::End(_)) {
        text += ", but not in the files that are checked out";
    }
    let source = dependency
        .locations()
        .next()
        .map_or("api remember".to_owned(), |at| format!("{}:{}", at.path, at.line()));
    let (key, data) = (dependency.key(), serde_json::to_value(dependency).unwrap_or_default());
    let fact =
        NewFact { kind: KIND, key: &key, text: &text, data, source: &source, valid_from: dependency.seen };
    match write {
        Write::Retain => return db.retain(fact, dependency.seen).map(|retained| retained.id),
        Write::Amend => db.amend(fact)?,
        Write::Resume => db.resume(KIND, &key).and_then(|()| db.amend(fact))?,
        Write::End(day) => _ = db.amend(fact).and_then(|()| db.end_fact(KIND, &key, day))?,
        Write::Withdraw => db.withdraw(KIND, &key)?,
    }
    Ok(String::new())
}

pub(crate) struct Observation<'o> {
    pub(crate) root: &'o Root,
    pub(crate) worlds: &'o Worlds<'o>,
    pub(crate) links: &'o Links,
    pub(crate) past: &'o Past,
    /// By provider.
    pub(crate) at_base: &'o BTreeMap<RelPath, Vec<Dependency>>,
    pub(crate) unlinked: &'o [PathBuf],
    pub(crate) today: Date,
}

impl Remembered {
    pub(crate) fn unseen(&self) -> impl Iterator<Item = &Dependency> {
        self.unseen.iter().filter_map(|key| self.all.get(key))
    }

    /// Uses that hold for this scan, and are no facts of this memory.
    pub(crate) fn add_unseen(&mut self, dependencies: impl IntoIterator<Item = Dependency>) {
        for dependency in dependencies {
            if let Entry::Vacant(free) = self.all.entry(dependency.key()) {
                self.unseen.push(free.key().clone());
                free.insert(dependency);
            }
        }
    }

    pub(crate) fn refresh(
        &mut self,
        Held { mut current, mut ended }: Held,
        seen: &Observation<'_>,
        memory: &Memory,
    ) -> precedent_memory::Result<()> {
        let (world, lines) = (seen.worlds.saved, Lines::new(seen.worlds, seen.at_base));
        let lost = LostReads::of(world, seen.links);
        let (mut shown, mut gone) = (Vec::new(), Vec::new());
        *self = Self::default();
        for (key, mut now) in live(seen.root, seen.links, &lost) {
            let held = current.remove(&key);
            let undone = ended
                .remove(&key)
                .map(|(it, _)| it)
                .filter(|it| held.is_none() && lines.predates_removal(it));
            let earlier = held.as_ref().or(undone.as_ref());
            now.provider_name =
                world.app_at(&now.provider).map(|app| world.apps[app].name.clone()).unwrap_or_default();
            now.was_committed = seen.is_committed(&now);
            now.lineage = lines.of(&now, &key, earlier.map_or_else(Lineage::default, |it| it.lineage));
            note_writing(&mut now, earlier, seen.past);
            let write = match (&held, &undone) {
                (Some(held), _) => (*held != now).then_some(Write::Amend),
                (None, Some(_)) => (!lines.is_behind(&now)).then_some(Write::Resume),
                (None, None) => Some(Write::Retain),
            };
            shown.extend(write.map(|write| (key.clone(), write)));
            self.all.insert(key, now);
        }
        let holds = |it: &Dependency| {
            (it.lineage.absence.is_none() || lines.should_have(it)) && still_holds(it, seen.worlds, &lost)
        };
        for (key, (dependency, day)) in ended.into_iter().filter(|(key, _)| !current.contains_key(key)) {
            match dependency.lineage.absence.is_some() && lines.is_behind(&dependency) && holds(&dependency) {
                true => self.keep_unseen(key, dependency, &lost),
                false => self.removed.push((dependency, day)),
            }
        }
        for (key, mut unseen) in current {
            let fate = match seen.was_unlinked(&unseen) {
                true => Fate::Ended { on: seen.today, at: None },
                false if holds(&unseen) => {
                    gone.extend(unseen.lineage.absence.take().map(|_| (unseen.clone(), Write::Amend)));
                    self.keep_unseen(key, unseen, &lost);
                    continue;
                }
                false => lines.fate(&unseen, seen.today),
            };
            let (absence, write) = match fate {
                Fate::Withdrawn => (None, Some(Write::Withdraw)),
                Fate::Absent(why) => {
                    (Some(why), (unseen.lineage.absence != Some(why)).then_some(Write::Amend))
                }
                Fate::Ended { on, at } => (Some(Absence::Removed { on, at }), Some(Write::End(on))),
            };
            unseen.lineage.absence = absence;
            gone.extend(write.map(|write| (unseen.clone(), write)));
            self.removed.extend(unseen.lineage.removed_on().map(|day| (unseen, day)));
        }
        let shown = shown.iter().map(|(key, write)| (&self.all[key], *write));
        let writes = shown.chain(gone.iter().map(|(it, write)| (it, *write)));
        let mut writes = writes.filter(|(it, _)| !lines.is_visiting(it)).peekable();
        if writes.peek().is_none() {
            return Ok(());
        }
        memory.write(|db| writes.clone().try_for_each(|(it, write)| store(db, it, world, write).map(drop)))
    }

    fn keep_unseen(&mut self, key: String, mut unseen: Dependency, lost: &LostReads) {
        if unseen.consumer_folder.is_some() && lost.count(&unseen) > unseen.lost_reads {
            unseen.sightings.iter_mut().for_each(|sighting| sighting.confidence = Confidence::Possible);
        }
        self.unseen.push(key.clone());
        self.all.insert(key, unseen);
    }
}

impl Observation<'_> {
    fn is_committed(&self, dependency: &Dependency) -> bool {
        dependency.consumer_folder.as_ref().is_some_and(|folder| {
            self.worlds.checkouts.holding(folder).is_some() && self.worlds.head.app_at(folder).is_some()
        })
    }

    fn was_unlinked(&self, dependency: &Dependency) -> bool {
        dependency.consumer_folder.iter().chain([&dependency.provider]).any(|folder| {
            self.worlds.saved.app_at(folder).is_none()
                && folder.is_outside()
                && self.unlinked.iter().any(|gone| self.root.absolute(folder).starts_with(gone))
        })
    }
}

/// Those that the code shows, each with its key and with what its files say of it.
fn live(root: &Root, links: &Links, lost: &LostReads) -> impl Iterator<Item = (String, Dependency)> {
    let of_consumer = |consumer: &ConsumerLinks| {
        let mut reader = LineReader { root, files: BTreeMap::new() };
        let inferred = consumer.dependencies.iter().filter(|it| !it.is_attested());
        Vec::from_iter(inferred.map(|it| {
            (it.key(), Dependency { lines: reader.digest(it), lost_reads: lost.count(it), ..it.clone() })
        }))
    };
    in_pool(|| links.consumers.par_iter().map(of_consumer).collect::<Vec<_>>()).into_iter().flatten()
}

/// Sets the type that a use's present lines were written for.
fn note_writing(now: &mut Dependency, earlier: Option<&Dependency>, past: &Past) {
    let Some(earlier) = earlier else { return now.written_for = served_type(now, past, true) };
    now.written_for = match earlier.earlier_writing.as_deref() {
        _ if earlier.lines == now.lines => earlier.written_for.clone(),
        Some([lines, written_for]) if *lines == now.lines => written_for.clone(),
        _ => served_type(now, past, false),
    };
    now.earlier_writing = match now.written_for == earlier.written_for {
        true => earlier.earlier_writing.clone(),
        false => Some(Box::new([earlier.lines.clone(), earlier.written_for.clone()])),
    };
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
        || world.analyses[consumer].has_failed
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
            *counts.entry((path.clone(), name)).or_default() += 1;
        };
        for (app, analysis) in world.analyses.iter().enumerate() {
            let lost = analysis
                .usage
                .mentions
                .receivers
                .iter()
                .filter(|it| matches!(it.origin, Origin::Lost(_)) && !it.is_quoted);
            lost.flat_map(|receiver| &receiver.reads).for_each(|&(name, place)| add(app, name, place));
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
            let line = lines.line(text, at.range.start.line);
            line[..line.floor_char_boundary(MAX_DIGESTED_LINE)].split_whitespace().collect::<String>()
        };
        short_id(&[&dependency.locations().map(line).collect::<String>()], 8)
    }
}
