//! One application as a caller: which endpoints it reaches, from which files, and where their replies were followed to.

use std::rc::Rc;

use api_model::{
    Name, NameMap, NameSet,
    mentions::{FileNumber, Receiver, SourceFile},
    surface::{PlaceId, is_envelope_key},
    url::Url,
    usage::{Escape, How, Usage},
};
use api_source::languages::Dialect;
use heck::ToLowerCamelCase;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    catalogue::{Catalogue, Kind, resource_of},
    vocabulary::{Words, is_compound, telling_words},
};
use crate::{links::ConsumerLinks, matching::Target, world::World};

/// A provider, and an index into its catalogue.
pub(super) type KindId = (usize, usize);
/// A provider, and an endpoint's key.
type EndpointId = (usize, Name);

pub(crate) struct Caller<'c> {
    pub(super) app: usize,
    pub(super) usage: &'c Usage,
    pub(super) links: &'c ConsumerLinks,
    /// Those of the providers that it may call.
    pub(super) catalogues: Vec<(usize, &'c Catalogue)>,
    /// The languages in which it is a provider itself. There its own classes are read as classes, and not as replies.
    serving: &'c [Name],
    pub(super) calls: FxHashMap<EndpointId, Vec<usize>>,
    /// For each, where its replies escape, with the [`contents`] of the path that does.
    escapes: FxHashMap<EndpointId, Vec<(Vec<Name>, &'c Escape)>>,
    /// The endpoints that a string fits, and the resources of the calls that fit none.
    pub(super) mentioned: FxHashSet<EndpointId>,
    pub(super) loose_words: NameSet,
    /// Whether so many of its calls were not followed that it may call anything.
    pub(super) is_obscure: bool,
    /// For each read, the calls and the paths that were followed to it.
    pub(super) traces: FxHashMap<PlaceId, Vec<(usize, &'c [Name])>>,
    pub(super) children: FxHashMap<u32, Vec<(Name, u32)>>,
    /// For each file, and for each folder, the endpoints whose calls reach it.
    reached: FxHashMap<FileNumber, FxHashSet<EndpointId>>,
    by_folder: FxHashMap<&'c str, Vec<FileNumber>>,
    /// Where it spells fields in another case than its providers do, their names on the wire.
    wire_names: NameMap<Name>,
    pub(super) memo: Memo,
}

#[derive(Default)]
pub(super) struct Memo {
    near_endpoints: FxHashMap<FileNumber, Rc<FxHashMap<EndpointId, f32>>>,
    near_kinds: FxHashMap<FileNumber, Rc<FxHashMap<KindId, f32>>>,
    pub(super) words: NameMap<Rc<Words>>,
    pub(super) reach: FxHashMap<KindId, Reach>,
    /// For each occurrence of a kind, the points that it has whatever the receiver, and its depth.
    pub(super) occurrences: FxHashMap<KindId, Rc<[(f32, usize)]>>,
    pub(super) file_words: FxHashMap<FileNumber, Rc<Words>>,
    pub(super) rankings: FxHashMap<u32, Rc<[(KindId, f32)]>>,
}

/// How a kind can get into the application.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reach {
    /// No call that sends it was seen, and nearly all were followed.
    NotCalled,
    /// Every reply that holds it was followed to its end.
    Confined,
    /// No call was seen, but many were not followed.
    Unseen,
    Mentioned,
    Escapes,
}

/// A path without its wrappers. The consumer may count one that the provider does not, or the other way round.
fn contents(path: &[Name]) -> impl Iterator<Item = Name> + '_ {
    path.iter().copied().filter(|key| !is_envelope_key(key) && *key != "value")
}

fn folder_of(file: &SourceFile) -> &'static str {
    file.path.as_str().rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// Something that was not seen turns `log_type` into `logType`, if more fields are read that way than as declared.
fn respelt_names(usage: &Usage, catalogues: &[(usize, &Catalogue)]) -> NameMap<Name> {
    let declared = NameSet::from_iter(
        catalogues.iter().flat_map(|(_, it)| it.by_field.keys().copied()).filter(|name| name.contains('_')),
    );
    let read = NameSet::from_iter(
        usage
            .mentions
            .receivers
            .iter()
            .filter(|it| {
                !it.is_quoted
                    && !it.is_on_server
                    && usage.mentions.files[it.file as usize].language == Dialect::Script.rules().name
            })
            .flat_map(|it| &it.reads)
            .map(|&(name, _)| name),
    );
    let (same, other): (Vec<Name>, Vec<Name>) = declared.into_iter().partition(|name| read.contains(name));
    let mut respelt =
        NameMap::from_iter(other.into_iter().map(|name| (Name::from(name.to_lower_camel_case()), name)));
    let is_declared = |name: &Name| catalogues.iter().any(|(_, it)| it.by_field.contains_key(name));
    respelt.retain(|own, wire| {
        read.contains(own) && !is_declared(own) && own.len() < wire.len() && is_compound(*own)
    });
    if respelt.len() > same.len() + 1 { respelt } else { NameMap::default() }
}

impl<'c> Caller<'c> {
    pub(crate) fn new(
        world: &'c World,
        app: usize,
        links: &'c ConsumerLinks,
        catalogues: Vec<(usize, &'c Catalogue)>,
    ) -> Self {
        let (usage, serving) = (&world.analyses[app].usage, world.analyses[app].outline.languages.as_slice());
        let (calls, mentioned, loose_words, traces, children, reached, by_folder, memo) = Default::default();
        let mut caller = Self {
            app,
            usage,
            links,
            wire_names: respelt_names(usage, &catalogues),
            catalogues,
            serving,
            calls,
            escapes: FxHashMap::default(),
            mentioned,
            loose_words,
            is_obscure: false,
            traces,
            children,
            reached,
            by_folder,
            memo,
        };
        let (mut followed, mut lost) = (0, 0);
        for linked in &links.calls {
            let call = &usage.calls[linked.call];
            for read in call.reads.iter().filter(|read| read.how == How::Reads) {
                caller.traces.entry(read.place).or_default().push((linked.call, &read.path));
            }
            for target in linked.targets() {
                caller.calls.entry((target.app, target.endpoint)).or_default().push(linked.call);
                let escapes = call.escapes.iter().map(|escape| (contents(&escape.path).collect(), escape));
                caller.escapes.entry((target.app, target.endpoint)).or_default().extend(escapes);
                call.reach.iter().for_each(|&file| {
                    _ = caller.reached.entry(file).or_default().insert((target.app, target.endpoint))
                });
            }
            followed += usize::from(linked.targets.is_ok());
            if linked.is_lost() && !call.is_guess {
                lost += 1;
                let resource = |url: &Name| resource_of(format!(" {}", Url::parse(url).path()).into());
                caller.loose_words.extend(call.urls.iter().flat_map(resource));
            }
        }
        for (path, target) in &links.paths {
            caller.mentioned.insert((target.app, target.endpoint));
            caller
                .reached
                .entry(usage.mentions.paths[*path].1)
                .or_default()
                .insert((target.app, target.endpoint));
        }
        caller.is_obscure = 4 * lost >= followed || !usage.limits.is_empty() || !links.adrift.is_empty();
        for &file in caller.reached.keys() {
            caller.by_folder.entry(folder_of(&usage.mentions.files[file as usize])).or_default().push(file);
        }
        for (child, receiver) in (0..).zip(&usage.mentions.receivers) {
            receiver.parent.into_iter().for_each(|(parent, key)| {
                caller
                    .children
                    .entry(parent)
                    .or_default()
                    .push((caller.wire_names.get(&key).copied().unwrap_or(key), child))
            });
        }
        caller
    }

    pub(super) fn catalogue(&self, provider: usize) -> Option<&'c Catalogue> {
        self.catalogues.iter().find(|(app, _)| *app == provider).map(|&(_, catalogue)| catalogue)
    }

    pub(super) fn on_wire(&self, name: Name) -> Name {
        self.wire_names.get(&name).copied().unwrap_or(name)
    }

    /// A field that is never read as it is spelt may be read in camel case, even if too few others are to show that.
    pub(super) fn expect_name(&mut self, name: Name) {
        let mut reads = self.usage.mentions.receivers.iter().flat_map(|receiver| &receiver.reads);
        if !self.wire_names.is_empty() || reads.all(|&(read, _)| read != name) {
            self.wire_names.insert(name.to_lower_camel_case().into(), name);
        }
    }

    /// Each with its name on the wire.
    pub(super) fn reads<'r>(&'r self, receiver: &'r Receiver) -> impl Iterator<Item = (Name, PlaceId)> + 'r {
        receiver.reads.iter().map(|&(name, place)| (self.on_wire(name), place))
    }

    pub(super) fn receiver(&self, index: u32) -> &'c Receiver {
        &self.usage.mentions.receivers[index as usize]
    }

    pub(super) fn file_of(&self, receiver: &Receiver) -> &'c SourceFile {
        &self.usage.mentions.files[receiver.file as usize]
    }

    /// Whether a receiver could hold anything from this provider.
    pub(super) fn may_receive(&self, receiver: &Receiver, provider: usize) -> bool {
        let language = self.file_of(receiver).language;
        if provider == self.app {
            return !receiver.is_on_server && !self.serving.contains(&language);
        }
        // A page that the server fills in shows what the server's code has fetched.
        let calls_in = |wanted: &dyn Fn(Name) -> bool| {
            self.links.languages.iter().any(|&(app, language)| app == provider && wanted(language))
                || self.links.adrift.iter().any(|&language| wanted(language))
        };
        if receiver.is_on_server {
            calls_in(&|other| other != language)
        } else {
            calls_in(&|other| other == language) || !self.serving.contains(&language)
        }
    }

    pub(super) fn words(&mut self, name: Name) -> Rc<Words> {
        self.memo.words.entry(name).or_insert_with(|| Rc::new(telling_words(&name))).clone()
    }

    pub(super) fn file_words(&mut self, file: FileNumber) -> Rc<Words> {
        let parts = self.usage.mentions.files[file as usize].path.as_str().rsplit('/').take(3);
        let words =
            || parts.flat_map(|part| telling_words(part.split('.').next().unwrap_or_default())).collect();
        self.memo.file_words.entry(file).or_insert_with(|| Rc::new(words())).clone()
    }

    /// The first place where this part of an endpoint's reply is lost sight of.
    pub(super) fn escape_of(&self, endpoint: EndpointId, path: &[Name]) -> Option<&'c Escape> {
        let escapes = self.escapes.get(&endpoint)?.iter();
        let holding = escapes.filter(|(lost, _)| contents(path).take(lost.len()).eq(lost.iter().copied()));
        holding.map(|&(_, escape)| escape).min_by_key(|escape| escape.reason)
    }

    pub(super) fn reach_of(&self, provider: usize, kind: &Kind) -> Reach {
        let of_occurrence =
            |(endpoint, path): &(Name, Vec<Name>)| match self.calls.contains_key(&(provider, *endpoint)) {
                true if !kind.is_served || self.escape_of((provider, *endpoint), path).is_some() => {
                    Reach::Escapes
                }
                _ if self.mentioned.contains(&(provider, *endpoint)) => Reach::Mentioned,
                _ if !self.loose_words.is_empty()
                    && resource_of(*endpoint).last().is_some_and(|word| self.loose_words.contains(word)) =>
                {
                    Reach::Mentioned
                }
                true => Reach::Confined,
                false if self.is_obscure => Reach::Unseen,
                false => Reach::NotCalled,
            };
        let reach = kind.occurrences.iter().map(of_occurrence).max().unwrap_or(Reach::Unseen);
        if kind.is_served { reach } else { reach.max(Reach::Unseen) }
    }

    /// From 0 to 1, how near a file is to the calls of each endpoint. A file that many calls reach says little.
    pub(super) fn near_endpoints(&mut self, file: FileNumber) -> Rc<FxHashMap<EndpointId, f32>> {
        let (files, reached) = (&self.usage.mentions.files, &self.reached);
        let near = self.memo.near_endpoints.entry(file).or_insert_with(|| {
            let own = &files[file as usize];
            let siblings = self
                .by_folder
                .get(folder_of(own))
                .filter(|siblings| siblings.len() <= 12)
                .into_iter()
                .flatten();
            let linked = own
                .neighbours
                .iter()
                .map(|&other| (other, if files[other as usize].neighbours.len() > 30 { 0.3 } else { 0.65 }));
            let mut near = FxHashMap::<EndpointId, f32>::default();
            for (other, closeness) in linked.chain(siblings.map(|&other| (other, 0.45))).chain([(file, 1.0)])
            {
                let Some(endpoints) = reached.get(&other) else { continue };
                let weight = closeness * (12.0 / endpoints.len() as f32).sqrt().min(1.0);
                endpoints.iter().for_each(|&endpoint| {
                    _ = near.entry(endpoint).and_modify(|held| *held = held.max(weight)).or_insert(weight)
                });
            }
            Rc::new(near)
        });
        near.clone()
    }

    pub(super) fn near_kinds(&mut self, file: FileNumber) -> Rc<FxHashMap<KindId, f32>> {
        if let Some(known) = self.memo.near_kinds.get(&file) {
            return known.clone();
        }
        let mut near = FxHashMap::<KindId, f32>::default();
        for (&(provider, endpoint), &weight) in self.near_endpoints(file).iter() {
            for &(kind, depth) in
                self.catalogue(provider).and_then(|it| it.by_endpoint.get(&endpoint)).into_iter().flatten()
            {
                let held = near.entry((provider, kind)).or_default();
                *held = held.max(at_depth(weight, depth));
            }
        }
        self.memo.near_kinds.entry(file).or_insert(Rc::new(near)).clone()
    }

    /// The kinds that a call's reply has at a path. Empty if the call or that part is not known.
    pub(super) fn kinds_at(&self, call: usize, path: &[Name]) -> Vec<KindId> {
        let of_target = |target: &Target| {
            let kinds = self.catalogue(target.app).map(|catalogue| catalogue.kinds_at(target.endpoint, path));
            Vec::from_iter(kinds.into_iter().flatten().map(|kind| (target.app, kind)))
        };
        self.links.calls[call].targets().iter().flat_map(of_target).collect()
    }

    pub(super) fn kind(&self, (provider, index): KindId) -> &'c Kind {
        &self.catalogue(provider).expect("a kind comes from one of the catalogues").kinds[index]
    }
}

/// Code near a call is less likely to read what lies deep in its reply.
pub(super) fn at_depth(weight: f32, depth: usize) -> f32 {
    weight * [1.0, 0.7, 0.45][depth.min(2)]
}
