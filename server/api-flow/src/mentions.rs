//! Joins each file's index with what flow and types say of its reads.

use api_model::{
    Name, NameMap, NameSet,
    mentions::{DeclaredType, Group, Handling, Manner, Mentions, Origin, Receiver, SourceFile, Why},
    places::Places,
    url::{Segment, Url},
    usage::HttpCall,
};
use api_source::{
    index::{self, FileIndex},
    languages::Dialect,
    program::{ClassRef, FileId, Site},
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    escapes::Sight,
    machine::{ActivationId, Machine, Map, Set},
    payload::Payload,
    registry::Role,
    routing::Handler,
    types::Resolved,
    usage::CallOf,
    value::TypeId,
};

/// How deep inside a bound type its nested classes still stand for the call.
const MAX_BOUND_DEPTH: usize = 3;
const MAX_BINDINGS: usize = 200;

/// What the solver found.
pub(crate) struct Followed<'f> {
    pub(crate) live: &'f [ActivationId],
    pub(crate) handlers: &'f [Handler],
    pub(crate) calls: &'f [HttpCall],
    pub(crate) call_of: &'f CallOf,
    /// The reads that a reply was followed to.
    pub(crate) traced: &'f FxHashSet<Site>,
}

/// What was seen of one read, over all the runs of its function.
#[derive(Clone, Copy, Default)]
struct Seen {
    lost: Option<Why>,
    typed: Option<(TypeId, Name)>,
}

struct Joiner<'j, 'a> {
    machine: &'j mut Machine<'a>,
    followed: &'j Followed<'j>,
    places: &'j mut Places,
    seen: FxHashMap<Site, Seen>,
    /// By class, or else by the name of a type whose source is not here.
    types: Map<Result<ClassRef, Name>, DeclaredType>,
    local: FxHashSet<ClassRef>,
    constants: NameMap<Option<Name>>,
    known: FxHashSet<Vec<Segment>>,
    /// The languages in which calls are made.
    calling: NameSet,
    mentions: Mentions,
}

impl<'a> Machine<'a> {
    pub(crate) fn mentions(&mut self, followed: &Followed<'_>, places: &mut Places) -> Mentions {
        let mut joiner = self.joiner(Mentions::default(), followed, places);
        joiner.add_bindings();
        joiner.add_files();
        joiner.finish()
    }

    /// Adds to what the other files mention.
    pub(crate) fn amended_mentions(
        &mut self,
        others: Mentions,
        edited: &[FileId],
        followed: &Followed<'_>,
        places: &mut Places,
    ) -> Mentions {
        let mut joiner = self.joiner(others, followed, places);
        edited.iter().for_each(|&file| joiner.add_file(file));
        joiner.finish()
    }

    fn joiner<'j>(
        &'j mut self,
        mentions: Mentions,
        followed: &'j Followed<'j>,
        places: &'j mut Places,
    ) -> Joiner<'j, 'a> {
        let mut seen = FxHashMap::<Site, Seen>::default();
        for &(site, sight) in followed.live.iter().flat_map(|&id| &self.activations[id as usize].trace.sights)
        {
            let held = seen.entry(site).or_default();
            match sight {
                Sight::Typed(ty, _) if self.ty(ty).role == Role::Any => {
                    held.lost = held.lost.or(Some(Why::Input))
                }
                Sight::Typed(ty, name) if held.typed.is_none() || self.ty(ty).class.is_some() => {
                    held.typed = Some((ty, name))
                }
                Sight::Typed(..) => {}
                Sight::Lost(why) => held.lost = held.lost.max(Some(why)),
            }
        }
        let (types, local) = Default::default();
        // A call that is relayed has another URL than the one that is written.
        let written = followed.call_of.keys().flat_map(|&request| &self.requests[request as usize].urls);
        let urls =
            NameSet::from_iter(followed.calls.iter().flat_map(|call| &call.urls).chain(written).copied());
        let (constants, known) = (index::constant_keys(self.program), known_pieces(&urls));
        let calling = followed.calls.iter().map(|call| call.language).collect();
        Joiner { constants, known, calling, machine: self, followed, places, seen, types, local, mentions }
    }

    fn each_nested_class(
        &mut self,
        ty: TypeId,
        path: &mut Vec<Name>,
        visit: &mut impl FnMut(TypeId, &[Name]),
    ) {
        let ty = self.innermost(ty);
        let model = self.model(ty);
        if self.ty(ty).class.is_some() {
            visit(ty, path);
        }
        if path.len() >= MAX_BOUND_DEPTH || !self.affords(model.properties.len()) {
            return;
        }
        for property in model.properties.iter().filter(|property| property.is_received) {
            path.push(property.received_as);
            self.each_nested_class(property.ty, path, visit);
            path.pop();
        }
    }
}

impl Joiner<'_, '_> {
    fn finish(mut self) -> Mentions {
        self.mentions.types.extend(self.types.into_values());
        self.mentions
    }

    fn declared(&mut self, ty: TypeId) -> (u32, &mut DeclaredType) {
        let Resolved { name, class, dialect, .. } = *self.machine.ty(ty);
        // An amendment keeps the types that the calls were bound to.
        if let Some(index) = self.mentions.types.iter().position(|earlier| earlier.name == name) {
            return (index as u32, &mut self.mentions.types[index]);
        }
        let entry = self.types.entry(class.ok_or(name));
        let index = (self.mentions.types.len() + entry.index()) as u32;
        let declared = entry.or_insert_with(|| {
            let machine = &mut *self.machine;
            let model = machine.model(ty);
            let received = model.properties.iter().filter(|property| property.is_received);
            let members = received
                .map(|property| {
                    (
                        machine.generated.wire_name(property.received_as),
                        machine.scalar_of(machine.unwrapped(property.ty)),
                    )
                })
                .collect();
            let is_stored = |class: ClassRef| {
                machine
                    .hooks(class.file)
                    .is_stored
                    .iter()
                    .any(|is_stored| is_stored(&machine.program.class(class).modifiers))
            };
            DeclaredType {
                name,
                members,
                bindings: Vec::new(),
                is_enforced: dialect.rules().enforces_types,
                is_local: class.is_some_and(|class| self.local.contains(&class) || is_stored(class)),
            }
        });
        (index, declared)
    }

    fn add_bindings(&mut self) {
        let mut received = Vec::new();
        for ty in self
            .followed
            .handlers
            .iter()
            .filter_map(|handler| handler.request)
            .filter(|_| !self.followed.calls.is_empty())
        {
            self.machine.each_nested_class(ty, &mut Vec::new(), &mut |ty, _| received.push(ty));
        }
        self.local.extend(received.into_iter().filter_map(|ty| self.machine.ty(ty).class));
        let enforced = (0..).zip(&self.machine.payloads).filter_map(|(id, payload)| Some((id, payload.ty?)));
        let mut bound = Set::default();
        for (id, ty) in Vec::from_iter(enforced.chain(self.machine.notes.bindings.iter().copied())) {
            let Payload { request, path, .. } = &self.machine.payloads[id as usize];
            let Some(&call) = self.followed.call_of.get(request) else { continue };
            self.machine.each_nested_class(ty, &mut path.to_vec(), &mut |ty, path| {
                _ = bound.insert((ty, call as u32, path.to_vec()))
            });
        }
        bound.sort_by_key(|(.., path)| path.len());
        let mut spellings = NameMap::<NameSet>::default();
        for ty in Set::from_iter(bound.iter().map(|&(ty, ..)| ty)) {
            for property in self.machine.model(ty).properties.iter().filter(|it| it.is_received) {
                spellings.entry(property.code_name).or_default().insert(property.received_as);
            }
        }
        spellings.retain(|member, names| names.len() == 1 && !names.contains(member));
        self.mentions.wire_names = spellings
            .into_iter()
            .flat_map(|(member, names)| names.into_iter().map(move |it| (member, it)))
            .collect();
        for (ty, call, path) in bound {
            let bindings = &mut self.declared(ty).1.bindings;
            if bindings.len() < MAX_BINDINGS {
                bindings.push((call, path));
            }
        }
    }

    fn add_files(&mut self) {
        let program = self.machine.program;
        let mut neighbours =
            Vec::from_iter((0..program.files.len() as FileId).map(|file| program.imported_files(file)));
        // A shared module counts where the application reaches it.
        let mut reached =
            Set::from_iter((0..).zip(&program.files).filter(|(_, file)| file.is_own).map(|(id, _)| id));
        // A class of the same package needs no import.
        reached.extend(
            self.followed.live.iter().map(|&id| self.machine.activations[id as usize].closure.function.file),
        );
        for next in 0.. {
            let Some(&file) = reached.get_index(next) else { break };
            reached.extend(neighbours[file as usize].iter().copied());
        }
        let imports = (0..)
            .zip(&neighbours)
            .flat_map(|(file, imported)| imported.iter().map(move |&other| (other, file)));
        let links = self.machine.notes.links.iter().flat_map(|&(one, other)| [(one, other), (other, one)]);
        for (file, other) in Vec::from_iter(imports.chain(links)) {
            neighbours[file as usize].push(other);
        }

        for ((id, file), mut neighbours) in (0..).zip(&program.files).zip(neighbours) {
            let has_grammar = file.code.dialect != Dialect::Tokens;
            neighbours.sort_unstable();
            neighbours.dedup();
            self.mentions.files.push(SourceFile {
                path: file.path.as_str().into(),
                language: program.language(id),
                has_grammar,
                is_generated: file.code.is_generated,
                neighbours,
            });
            if reached.contains(&id) {
                self.add_file(id);
            }
        }
    }

    fn add_file(&mut self, id: FileId) {
        let (code, rules) = (self.machine.program.code(id), self.machine.program.rules(id));
        let index = FileIndex::of(code);
        for &(path, mark) in &index.paths {
            let is_piece = self.known.contains(&Url::parse(&path).segments);
            let all = if is_piece { &mut self.mentions.pieces } else { &mut self.mentions.paths };
            all.push((path, id, self.machine.place(Site { file: id, mark }, self.places)));
        }
        // A language that runs in browsers is a caller until shown otherwise. In a server, any other must be seen to call.
        let may_call = (rules.shares_globals && !self.machine.program.is_on_server(id))
            || code.dialect == Dialect::Tokens
            || self.calling.contains(&self.machine.program.language(id))
            || self.followed.handlers.is_empty();
        if may_call && !code.is_generated {
            self.add_handlings(id, &index);
            self.add_receivers(id, index.receivers);
        }
    }

    fn add_handlings(&mut self, file: FileId, index: &FileIndex) {
        let (machine, places) = (&*self.machine, &mut *self.places);
        let mut place = |mark| machine.place(Site { file, mark }, places);
        for found in &index.handlings {
            let known =
                machine.notes.compared.get(&Site { file, mark: found.mark }).filter(|_| found.is_constant);
            let manners =
                known.map_or(vec![found.manner], |values| values.texts().map(Manner::Compares).collect());
            let (field, read, place) =
                (machine.generated.wire_name(found.field), found.read.map(&mut place), place(found.mark));
            self.mentions.handlings.extend(manners.into_iter().map(|manner| Handling {
                field,
                file,
                read,
                place,
                manner,
            }));
        }
        self.mentions.guarded.extend(index.guarded.iter().map(|&mark| place(mark)));
        for group in index::groups_of(machine.program.code(file)) {
            let words = group.words.into_iter().map(|(word, mark)| (word, place(mark))).collect();
            self.mentions.groups.push(Group { file, role: group.role, words });
        }
    }

    fn add_receivers(&mut self, file: FileId, receivers: Vec<index::Receiver>) {
        let mut numbers = Vec::with_capacity(receivers.len());
        for found in receivers {
            let parent = found.parent.and_then(|(parent, key)| {
                Some((*numbers.get(parent).and_then(Option::as_ref)?, self.machine.generated.wire_name(key)))
            });
            let receiver = self.receiver(file, found).map(|receiver| Receiver { parent, ..receiver });
            numbers.push(receiver.as_ref().map(|_| self.mentions.receivers.len() as u32));
            self.mentions.receivers.extend(receiver);
        }
    }

    /// `None` if nothing is read from it that could be a field.
    fn receiver(&mut self, file: FileId, found: index::Receiver) -> Option<Receiver> {
        let (code, rules) = (self.machine.program.code(file), self.machine.program.rules(file));
        let is_on_server = found
            .reads
            .first()
            .is_some_and(|(_, mark)| code.server_marks.iter().any(|marks| marks.contains(mark)));
        let (labels, written, is_quoted) = (found.labels, found.written, found.is_quoted);
        let mut receiver = Receiver { file, labels, written, is_quoted, is_on_server, ..Receiver::default() };
        for (mut name, mark) in found.reads {
            name = self.constants.get(&name).copied().flatten().unwrap_or(name);
            if let Some(&key) =
                self.mentions.wire_names.get(&name).filter(|_| rules.enforces_types && !is_quoted)
            {
                name = key;
            } else if rules.binds_in_any_case && !is_quoted {
                name = (rules.key_of_member)(&name);
            }
            let site = Site { file, mark };
            let (Seen { lost, typed }, is_traced) =
                (self.seen.get(&site).copied().unwrap_or_default(), self.followed.traced.contains(&site));
            let is_local = self.machine.notes.local_reads.contains(&site);
            let mut origin = match lost {
                Some(why) => Origin::Lost(why),
                None if is_traced => Origin::Replies,
                None if is_local && typed.is_none() => Origin::Local,
                None => Origin::Lost(Why::Unset),
            };
            if let Some((ty, member)) = typed.filter(|_| !is_quoted) {
                if self.machine.ty(ty).role == Role::Other {
                    let model = self.machine.model(ty);
                    name = model
                        .properties
                        .iter()
                        .find(|property| property.code_name == member)
                        .map_or(name, |property| property.received_as);
                    let (number, declared) = self.declared(ty);
                    if rules.enforces_types && declared.is_local {
                        origin = origin.min(Origin::Local);
                    }
                    receiver.ty = receiver.ty.or(Some(number));
                } else if rules.enforces_types && lost.is_none() && self.machine.ty(ty).role != Role::Map {
                    origin = origin.min(Origin::Local);
                }
            }
            // Only in a browser is a reply often merged, unseen, into what the code has made.
            if (rules.shares_globals && !is_on_server) || origin != Origin::Local || is_traced {
                receiver.origin = receiver.origin.max(origin);
                receiver
                    .reads
                    .push((self.machine.generated.wire_name(name), self.machine.place(site, self.places)));
            }
        }
        (!receiver.reads.is_empty()).then_some(receiver)
    }
}

/// Every run of segments in the URLs of the calls. A path that is one of them is a piece of that call.
fn known_pieces(urls: &NameSet) -> FxHashSet<Vec<Segment>> {
    let mut pieces = FxHashSet::from_iter([Vec::new()]);
    for url in urls {
        let segments = Url::parse(url).segments;
        for length in 1..=segments.len().min(12) {
            pieces.extend(segments.windows(length).map(<[_]>::to_vec));
        }
    }
    pieces
}
