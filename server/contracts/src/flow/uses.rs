//! Turns the solver's final state into the application's [`Usage`].

use api_model::{
    Name,
    places::Places,
    usage::{Confidence, How, HttpCall, Read, Usage},
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    heap::{Kind, Owner, Slot},
    machine::{ActivationId, Machine, Map, OUTSIDE, Set},
    payload::{LostRead, LostSubject, Payload},
    program::{ClassRef, FileId, Site},
    text::is_path_like,
    value::{Atom, TypeId, Value},
};
use crate::{provide::Handler, tables::ANNOTATIONS};

/// How deep inside a bound type its nested classes still stand for the call.
const MAX_BOUND_DEPTH: usize = 3;

impl Machine<'_> {
    pub(crate) fn usage(&mut self, handlers: &[Handler], places: &mut Places) -> Usage {
        let live: Vec<ActivationId> =
            self.live_activations().into_iter().filter(|&id| id != OUTSIDE).collect();
        let requests: Vec<u32> =
            live.iter().flat_map(|&id| self.activations[id as usize].requests.clone()).collect();
        handlers.iter().for_each(|handler| self.forward(&handler.returns, handler.declared));
        for &id in &live {
            let function = self.program.function(self.activations[id as usize].closure.function);
            if function.modifiers.any_annotation(&ANNOTATIONS.publishers).is_some() {
                let published = self.result_of(id);
                self.forward(&published, None);
            }
        }
        for &request in &requests {
            self.forward(&self.requests[request as usize].payload.clone(), None);
        }

        let mut calls: Map<(Vec<Name>, Vec<Name>, Site), HttpCall> = Map::default();
        let mut call_of = FxHashMap::default();
        for id in requests {
            let (site, request) = (self.site_of_request(id), self.requests[id as usize].clone());
            let (sends, query) = (self.keys_of(&request.payload), self.keys_of(&request.query));
            let place = places.of_mark(self.program.path(site.file), site.mark);
            let entry = calls.entry((request.methods.clone(), request.urls.clone(), site));
            call_of.insert(id, entry.index());
            let (methods, urls) = (request.methods, request.urls);
            let call = entry.or_insert(HttpCall {
                methods,
                urls,
                place,
                reads: Vec::new(),
                sends,
                query,
                is_passed_whole: false,
            });
            call.is_passed_whole |= request.is_passed_whole;
        }
        let mut calls: Vec<HttpCall> = calls.into_values().collect();
        let mut traced = FxHashSet::default();
        for ((id, site), found) in self.uses.clone() {
            let payload = self.payloads[id as usize].clone();
            let Some(&call) = call_of.get(&payload.request) else { continue };
            traced.insert(site);
            let (place, is_own_key) =
                (places.of_mark(self.program.path(site.file), site.mark), self.is_assigned(&payload));
            let read = Read {
                path: payload.path.to_vec(),
                place,
                how: found.how,
                confidence: Confidence::Traced,
                expects: found.expects,
                is_own_key,
            };
            calls[call].reads.push(read);
        }

        let lost = live.iter().flat_map(|&id| self.activations[id as usize].lost_reads.clone());
        let lost: Vec<LostRead> = lost.filter(|read| traced.insert(read.site)).collect();
        let bindings = self.bindings(handlers, &call_of);
        let mut groups: Map<(FileId, LostSubject), Vec<(Name, u32)>> = Map::default();
        for LostRead { subject, name, site } in lost {
            let LostSubject::Typed(ty) = subject else {
                groups
                    .entry((site.file, subject))
                    .or_default()
                    .push((name, places.of_mark(self.program.path(site.file), site.mark)));
                continue;
            };
            let model = self.model(ty);
            let Some(property) =
                model.properties.iter().find(|property| property.code_name == name && property.is_received)
            else {
                continue;
            };
            let place = places.of_mark(self.program.path(site.file), site.mark);
            groups
                .entry((site.file, LostSubject::Unpacked(site.mark)))
                .or_default()
                .push((property.received_as, place));
            let bound = self.ty(ty).class.and_then(|class| bindings.get(&class));
            for (call, parents) in
                bound.filter(|bound| self.affords_copies(bound.len())).into_iter().flatten()
            {
                let path = [parents.as_slice(), &[property.received_as]].concat();
                let expects = self.scalar_of(self.unwrapped(property.ty));
                calls[*call].reads.push(Read {
                    path,
                    place,
                    how: How::Reads,
                    confidence: Confidence::Possible,
                    expects,
                    is_own_key: false,
                });
            }
        }
        for call in &mut calls {
            call.reads.sort_by(|a, b| (a.place, &a.path).cmp(&(b.place, &b.path)));
            call.reads.dedup();
        }
        Usage { calls, lost_reads: groups.into_values().collect() }
    }

    /// Where the URL is written, which for a wrapper is at its caller.
    fn site_of_request(&self, request: u32) -> Site {
        let (mut id, mut site): (ActivationId, Site) =
            self.requests.get_index(request as usize).map(|(&key, _)| key).unwrap_or_default();
        loop {
            let activation = &self.activations[id as usize];
            let is_given_url = activation
                .arguments
                .iter()
                .flat_map(Value::texts)
                .any(|text| is_path_like(&text) && text.contains('/'));
            if !is_given_url || activation.origin.0 == OUTSIDE {
                return site;
            }
            (id, site) = activation.origin;
        }
    }

    fn is_assigned(&mut self, payload: &Payload) -> bool {
        let Some((&key, parents)) = payload.path.split_last() else { return false };
        let parent = self.payload(Payload { request: payload.request, path: parents.into(), ty: None });
        !self.load(Owner::Payload(parent), Slot::Key(key)).is_empty()
    }

    /// The keys of what is sent, unless some of them are not known.
    fn keys_of(&mut self, value: &Value) -> Option<Vec<Name>> {
        if self.budget.is_spent() {
            return None;
        }
        let mut keys = Vec::new();
        for atom in value.atoms() {
            let ty = match atom {
                Atom::Object(id) if self.object(id).kind == Kind::Dictionary => {
                    let is_closed = [Slot::Spread, Slot::Dynamic]
                        .into_iter()
                        .all(|slot| self.load(Owner::Object(id), slot).is_empty());
                    keys.extend(is_closed.then_some(&self.object(id).keys)?.iter().map(|(key, _)| key));
                    continue;
                }
                Atom::Object(id) => self.object(id).class.map(|class| self.type_of_class(class))?,
                Atom::Typed(ty) => ty,
                Atom::Body(id) => self.payloads[id as usize].ty?,
                _ => return None,
            };
            let model = Some(self.model(ty)).filter(|model| !model.is_open && model.written_as.is_none())?;
            keys.extend(model.properties.iter().flat_map(|property| [property.sent_as, property.code_name]));
        }
        self.affords_copies(keys.len()).then_some(keys)
    }

    /// For each class that only ever comes from calls, the calls and the paths at which it stands.
    fn bindings(
        &mut self,
        handlers: &[Handler],
        call_of: &FxHashMap<u32, usize>,
    ) -> FxHashMap<ClassRef, Set<(usize, Vec<Name>)>> {
        let mut local = FxHashSet::default();
        let requests = handlers.iter().filter_map(|handler| handler.request);
        requests.for_each(|ty| {
            self.each_nested_class(ty, &mut Vec::new(), &mut |class, _| _ = local.insert(class))
        });
        let mut bindings = FxHashMap::<_, Set<_>>::default();
        for payload in self.payloads.clone() {
            let (Some(ty), Some(&call)) = (payload.ty, call_of.get(&payload.request)) else { continue };
            self.each_nested_class(ty, &mut payload.path.to_vec(), &mut |class, path| {
                bindings.entry(class).or_default().insert((call, path.to_vec()));
            });
        }
        let is_stored =
            |class| self.program.class(class).modifiers.any_annotation(&ANNOTATIONS.entities).is_some();
        bindings.retain(|&class, _| !local.contains(&class) && !is_stored(class));
        bindings
    }

    fn each_nested_class(
        &mut self,
        ty: TypeId,
        path: &mut Vec<Name>,
        visit: &mut impl FnMut(ClassRef, &[Name]),
    ) {
        let ty = self.innermost(ty);
        let Some(class) = self.ty(ty).class else { return };
        visit(class, path);
        let model = self.model(ty);
        if path.len() >= MAX_BOUND_DEPTH || !self.affords_copies(model.properties.len()) {
            return;
        }
        for property in model.properties.iter().filter(|property| property.is_received) {
            path.push(property.received_as);
            self.each_nested_class(property.ty, path, visit);
            path.pop();
        }
    }
}
