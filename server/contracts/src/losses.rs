//! Finds the few revisions of a long history that could bear on what is used today, without reading the others.
//!
//! A use can be broken only by something that one revision had and the next lacked. Those losses are small,
//! and are worked out once.

use std::{collections::VecDeque, sync::Arc};

use api_documents::manifest::keys_of;
use api_model::{
    Name,
    surface::{Level, Part, Surface},
    url::{Url, segments},
};
use precedent_base::RelPath;
use precedent_memory::Result;
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::{
    cache::{Cache, Shelf},
    dependency::Dependency,
    manifest::Stated,
    matching::as_landmark,
    revisions::Served,
    world::{Edited, World},
};

/// An endpoint's key, a field's name, which is empty for the endpoint itself, and a digest of the field's path and type.
type Loss = (Name, Name, u64);

/// The words that the workspace's calls and reads hold, wherever they lead.
#[derive(Default)]
pub(crate) struct Wanted {
    segments: FxHashSet<Name>,
    names: FxHashSet<Name>,
    has_gateway: bool,
    /// The losses that no word led to when the history was last searched.
    passed_over: FxHashSet<Loss>,
}

impl Wanted {
    pub(crate) fn new<'h>(
        world: &World,
        imported: &[Stated],
        held: impl Iterator<Item = &'h Dependency>,
    ) -> Self {
        let mut wanted = Self { names: FxHashSet::from_iter([Name::default()]), ..Self::default() };
        wanted.add_apps(world, 0..world.apps.len());
        wanted.add_manifests(world.manifests.iter().chain(imported));
        for dependency in held {
            wanted.segments.extend(segments(&dependency.endpoint).into_iter().flatten());
            wanted.names.extend(&dependency.path);
        }
        wanted
    }

    /// Takes in what edits have added, to these applications or else to any. Says whether more of the history is needed now.
    pub(crate) fn widen(&mut self, world: &World, edited: Option<&[Edited]>) -> bool {
        let size = |it: &Self| (it.segments.len(), it.names.len(), it.has_gateway);
        let before = size(self);
        match edited {
            Some(edited) => self.add_apps(world, edited.iter().map(|it| it.app)),
            None => {
                self.add_apps(world, 0..world.apps.len());
                self.add_manifests(world.manifests.iter());
            }
        }
        let is_lacking = size(self) != before && self.passed_over.iter().any(|loss| self.may_use(loss));
        if is_lacking {
            self.passed_over.clear();
        }
        is_lacking
    }

    fn add_apps(&mut self, world: &World, apps: impl Iterator<Item = usize>) {
        let (paths, names) = (&mut self.segments, &mut self.names);
        for app in apps {
            let usage = &world.analyses[app].usage;
            self.has_gateway |= !world.apps[app].gateway_rules.is_empty();
            names.extend(
                usage.mentions.receivers.iter().flat_map(|receiver| &receiver.reads).map(|(name, _)| name),
            );
            paths.extend(
                usage.mentions.paths.iter().flat_map(|(path, ..)| Url::parse(path).segments).flatten(),
            );
            for call in &usage.calls {
                paths.extend(call.urls.iter().flat_map(|url| Url::parse(url).segments).flatten());
                names.extend(
                    call.reads
                        .iter()
                        .flat_map(|read| &read.path)
                        .chain(call.sends.iter().flatten())
                        .chain(call.sent.iter().flat_map(|sent| &sent.path))
                        .copied()
                        .chain(call.query_names()),
                );
            }
        }
    }

    fn add_manifests<'m>(&mut self, manifests: impl Iterator<Item = &'m Stated>) {
        for call in manifests.flat_map(|stated| &stated.manifest.calls) {
            self.segments.extend(segments(&call.request).into_iter().flatten());
            self.names.extend(call.uses.values().flatten().flat_map(|path| keys_of(path)));
        }
    }

    /// Of an application's `line` of digests, oldest first, the last to have each thing that may be used. Newest first.
    pub(crate) fn among<'l>(
        &mut self,
        folder: &RelPath,
        line: &[&'l String],
        cache: &mut Cache,
        load: &mut impl FnMut(&String) -> Result<Option<Arc<Served>>>,
    ) -> Result<Vec<&'l String>> {
        let mut known: FxHashMap<u64, Vec<Loss>> =
            cache.get(Shelf::Losses, folder.as_str()).unwrap_or_default();
        let (count, mut met, mut chosen) = (known.len(), FxHashSet::default(), Vec::new());
        for pair in line.windows(2).rev() {
            let key = xxh3_64(format!("{} {}", pair[0], pair[1]).as_bytes());
            if !known.contains_key(&key)
                && let Some((old, new)) = load(pair[0])?.zip(load(pair[1])?)
            {
                known.insert(key, losses(&old.surface, &new.surface));
            }
            let mut is_needed = false;
            for &loss in known.get(&key).into_iter().flatten().filter(|&&loss| met.insert(loss)) {
                match self.may_use(&loss) {
                    true => is_needed = true,
                    false => _ = self.passed_over.insert(loss),
                }
            }
            if is_needed {
                chosen.push(pair[0]);
            }
        }
        if known.len() > count {
            cache.put_all(Shelf::Losses, [(folder.as_str().to_owned(), &known)]);
        }
        Ok(chosen)
    }

    fn may_use(&self, (endpoint, name, _): &Loss) -> bool {
        let path = endpoint.split_once(' ').map_or("", |(_, path)| path);
        let mut fixed = segments(path).into_iter().flatten().peekable();
        let is_demand = name.starts_with(DEMAND);
        (is_demand || self.names.contains(name))
            && (self.has_gateway
                || fixed.peek().is_none()
                || fixed.any(|it| self.segments.contains(&it) || self.segments.contains(&as_landmark(it))))
    }
}

/// Marks a name that a request could once leave out.
const DEMAND: char = '\u{1}';

fn losses(old: &Surface, new: &Surface) -> Vec<Loss> {
    let (had, has) = (offers(old), offers(new));
    let lost = had.difference(&has).filter(|offer| !offer.1.starts_with(DEMAND));
    let demanded = has.difference(&had).filter(|offer| offer.1.starts_with(DEMAND));
    lost.chain(demanded).copied().collect()
}

/// Each endpoint, way of reaching it, field and demand.
fn offers(surface: &Surface) -> FxHashSet<Loss> {
    let (mut all, digest) =
        (FxHashSet::default(), |path: u64, text: &str| xxh3_64_with_seed(text.as_bytes(), path));
    for endpoint in &surface.endpoints {
        let mut offer = |name: Name, digest: u64| all.insert((endpoint.key, name, digest));
        offer(Name::default(), 0);
        offer(Name::default(), digest(0, &serde_json::json!(endpoint.routing).to_string()));
        for part in [Part::Response, Part::Body].into_iter().chain(Part::PARAMETERS) {
            let root = endpoint.root(part).map(|shape| (Name::default(), part as u64, shape));
            let (mut pending, mut first_paths) = (VecDeque::from_iter(root), FxHashMap::default());
            while let Some((holder, path, shape)) = pending.pop_front() {
                let level = Level::new(surface, vec![shape]);
                offer(holder, digest(path, &format!("is {}", level.describe())));
                // Paths may be endless, so an object's fields are listed once, and other paths refer to that.
                if let Some(first) = first_paths.get(&shape).filter(|_| !level.objects.is_empty()) {
                    offer(holder, digest(path, &format!("as {first}")));
                    continue;
                }
                first_paths.insert(shape, path);
                for field in level.fields() {
                    let path = digest(path, &field.name);
                    offer(field.name, digest(path, &format!("of {}", field.owner)));
                    if part.is_input() && field.is_required {
                        offer(format!("{DEMAND}{}", field.name).into(), path);
                    }
                    pending.push_back((field.name, path, field.shape));
                }
            }
        }
    }
    all
}
