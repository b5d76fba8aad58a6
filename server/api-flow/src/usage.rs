//! Turns the solver's final state into the application's [`Usage`].

use api_model::{
    places::Places,
    surface::{Part, PlaceId},
    usage::{Confidence, Escape, How, HttpCall, Read, Usage},
};
use api_source::program::{FileId, Site};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    heap::{Owner, Slot},
    machine::{Activation, ActivationId, Machine, Map, OUTSIDE, Set},
    mentions::Followed,
    payload::{Payload, Use},
    routing::Handler,
    solution::Earlier,
    text::is_url_like,
    value::Value,
};

/// A call keeps this many of the files that it reaches, and of the places where its reply escapes.
const MAX_REACH: usize = 64;
const MAX_ESCAPES: usize = 24;

/// Which of the usage's calls each request is.
pub(crate) type CallOf = FxHashMap<u32, usize>;

impl Machine<'_> {
    /// With the files that some call or reply passes through.
    pub(crate) fn usage(&mut self, handlers: &[Handler], places: &mut Places) -> (Usage, FxHashSet<FileId>) {
        let (live, roots) = self.live_activations();
        let requests =
            Set::from_iter(live.iter().flat_map(|&id| self.activations[id as usize].trace.requests.clone()));
        self.forward_all(handlers, &live, &requests);
        self.use_required();
        let (mut calls, call_of) = self.calls(&requests, places);
        self.follow_relays(handlers, &mut calls, &call_of);
        let traced = self.add_reads(&mut calls, &call_of, places);
        for (request, site) in &self.notes.status_reads {
            call_of
                .get(request)
                .into_iter()
                .for_each(|&call| calls[call].status_reads.push(self.place(*site, places)));
        }
        for (payload, site, reason) in self.escaped_payloads(&live, &roots) {
            let Payload { request, path, .. } = &self.payloads[payload as usize];
            let Some(call) = call_of.get(request).map(|&call| &mut calls[call]) else { continue };
            call.reach.push(site.file);
            if call.escapes.iter().all(|known| known.path != path[..] || known.reason > reason) {
                call.escapes.push(Escape { path: path.to_vec(), place: self.place(site, places), reason });
            }
        }
        let placed = FxHashSet::from_iter(places.iter().map(|place| &place.path));
        let mut involved = FxHashSet::from_iter(calls.iter().flat_map(|call| &call.reach).copied());
        involved.extend(
            (0..).zip(&self.program.files).filter(|(_, file)| placed.contains(file.path)).map(|(id, _)| id),
        );
        let bound = self
            .payloads
            .iter()
            .filter_map(|payload| payload.ty)
            .chain(self.notes.bindings.iter().map(|&(_, ty)| ty));
        for ty in Set::from_iter(bound) {
            involved.extend(self.ancestors(self.innermost(ty)).into_iter().map(|(class, _)| class.file));
        }
        for call in &mut calls {
            call.reads
                .sort_by(|a, b| (a.place, &a.path, a.confidence).cmp(&(b.place, &b.path, b.confidence)));
            call.reads.dedup_by(|a, b| (a.place, &a.path, a.how) == (b.place, &b.path, b.how));
            call.reach = Set::from_iter(call.reach.iter().copied()).into_iter().take(MAX_REACH).collect();
            call.escapes.sort_by_key(|escape| (escape.path.len(), escape.reason));
            call.escapes.truncate(MAX_ESCAPES);
        }
        self.budget.begin_afresh();
        let mentions = self.mentions(
            &Followed { live: &live, handlers, calls: &calls, call_of: &call_of, traced: &traced },
            places,
        );
        let limits = self.notes.limits.iter().map(|&site| self.place(site, places)).collect();
        (Usage { calls, mentions, limits }, involved)
    }

    /// The earlier usage, with the edited files read anew. `None` if one of them now makes a call or reads a reply.
    pub(crate) fn amended_usage(
        &mut self,
        handlers: &[Handler],
        earlier: Earlier<'_>,
        places: &mut Places,
    ) -> Option<Usage> {
        let (live, _) = self.live_activations();
        let requests = live.iter().flat_map(|&id| &self.activations[id as usize].trace.requests);
        let (calling, reading) =
            (requests.map(|&id| self.site_of_request(id)), self.uses.keys().map(|&(_, site)| site));
        if calling.chain(reading).any(|site| earlier.edited.contains(&site.file)) {
            return None;
        }
        let paths = Vec::from_iter(earlier.edited.iter().map(|&file| self.program.path(file)));
        let is_kept = |place: &PlaceId| !paths.contains(&&earlier.usage_places.get(*place).path);
        let Usage { calls, mentions, limits } = earlier.usage;
        let mut limits = Vec::from_iter(limits.iter().copied().filter(is_kept));
        let met = self.notes.limits.iter().filter(|site| earlier.edited.contains(&site.file));
        limits.extend(met.map(|&site| self.place(site, places)));
        self.budget.begin_afresh();
        let (call_of, traced) = &Default::default();
        let followed = Followed { live: &live, handlers, calls, call_of, traced };
        let kept = mentions.without(earlier.edited, is_kept);
        Some(Usage {
            calls: calls.clone(),
            mentions: self.amended_mentions(kept, earlier.edited, &followed, places),
            limits,
        })
    }

    pub(crate) fn place(&self, site: Site, places: &mut Places) -> PlaceId {
        places.of_mark(self.program.path(site.file), site.mark)
    }

    /// Whatever is returned, published or sent leaves the application with the payloads that it holds.
    fn forward_all(&mut self, handlers: &[Handler], live: &[ActivationId], requests: &Set<u32>) {
        if requests.is_empty() {
            return;
        }
        for handler in handlers {
            if self.relayed_by(handler).is_none() {
                self.forward(&handler.returns, handler.declared);
            }
        }
        for &id in live {
            let function = self.activations[id as usize].closure.function;
            if self
                .hooks(function.file)
                .publishes
                .iter()
                .any(|publishes| publishes(&self.program.function(function).modifiers))
            {
                let published = self.result_of(id);
                self.forward(&published, None);
            }
        }
        for &request in requests {
            // Without enforced types, what is sent back is whatever came, and no field in particular.
            if !self.rules(self.site_of_request(request)).has_structural_types {
                self.forward(&self.requests[request as usize].payload.clone(), None);
            }
        }
    }

    /// Requests with the same method and URL at one place are one call.
    fn calls(&mut self, requests: &Set<u32>, places: &mut Places) -> (Vec<HttpCall>, CallOf) {
        let (mut calls, mut call_of) = (Map::<_, HttpCall>::default(), CallOf::default());
        for &id in requests {
            let (site, request) = (self.site_of_request(id), self.requests[id as usize].clone());
            let ((keys, is_whole), query) = (self.keys_of(&request.payload), self.keys_of(&request.query));
            let entry = calls.entry((request.methods.clone(), request.urls.clone(), site));
            call_of.insert(id, entry.index());
            let call = entry.or_insert_with(|| HttpCall {
                methods: request.methods,
                urls: request.urls,
                place: self.place(site, places),
                query: query.1.then_some(query.0),
                is_guess: request.is_guess,
                language: self.program.language(site.file),
                binds_in_any_case: self.rules(site).binds_in_any_case,
                reach: vec![site.file],
                ..HttpCall::default()
            });
            call.is_passed_whole |= request.is_passed_whole;
            call.headers =
                Set::from_iter(call.headers.iter().copied().chain(request.headers)).into_iter().collect();
            if is_whole && call.sends.is_none() {
                call.sends = Some(keys);
            }
            for (part, value) in [(Part::Body, &request.payload), (Part::Query, &request.query)] {
                self.add_sent(call, (part, &[]), value, places);
            }
            let maker = self.requests.get_index(id as usize).map_or(OUTSIDE, |(&(maker, _), _)| maker);
            for Activation { closure, origin: (caller, site), .. } in
                self.first_callers(maker).map(|id| &self.activations[id as usize])
            {
                call.reach.push(closure.function.file);
                let place = (*caller != OUTSIDE).then(|| self.place(*site, places));
                call.via
                    .extend(place.filter(|place| call.via.len() < MAX_REACH && !call.via.contains(place)));
            }
        }
        (calls.into_values().collect(), call_of)
    }

    /// Gives the places that a reply was followed to.
    fn add_reads(
        &mut self,
        calls: &mut [HttpCall],
        call_of: &CallOf,
        places: &mut Places,
    ) -> FxHashSet<Site> {
        let mut traced = FxHashSet::default();
        for ((id, site), Use { how, expects }) in self.uses.clone() {
            let payload = self.payloads[id as usize].clone();
            let Some(call) = call_of.get(&payload.request).map(|&call| &mut calls[call]) else { continue };
            if how == How::Reads && self.is_generated(site) {
                continue;
            }
            traced.insert(site);
            let confidence =
                if payload.is_guessed || call.is_guess { Confidence::Inferred } else { Confidence::Traced };
            let (place, is_own_key) = (self.place(site, places), self.is_assigned(&payload));
            call.reads.push(Read {
                path: payload.path.to_vec(),
                place,
                how,
                confidence,
                expects,
                is_own_key,
            });
            call.reach.push(site.file);
        }
        traced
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
                .any(|text| is_url_like(&text) && text.contains('/'));
            if !is_given_url || activation.origin.0 == OUTSIDE {
                return site;
            }
            (id, site) = activation.origin;
        }
    }

    fn is_assigned(&mut self, payload: &Payload) -> bool {
        let Some((&key, parents)) = payload.path.split_last() else { return false };
        let parent = self.payload(Payload { path: parents.into(), ..Payload::whole(payload.request) });
        self.peek(Owner::Payload(parent), Slot::Key(key)).next().is_some()
    }
}
