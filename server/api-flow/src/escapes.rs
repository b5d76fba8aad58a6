//! Records where sight of a value is lost, and what each read was seen to be a read of.

use api_model::{Name, http::is_status_member, mentions::Why, usage::EscapeReason};
use api_source::{
    program::{FileId, Site},
    summary::Expr,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    heap::{Owner, Slot},
    machine::{Activation, ActivationId, Machine, Map, Set},
    payload::Payload,
    value::{Atom, PayloadId, TypeId, Value},
};

/// What a name was read from, if that was no reply and nothing local.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Sight {
    Lost(Why),
    /// All that is known is its type. The name is the member's own, whichever accessor read it.
    Typed(TypeId, Name),
}

/// What stays true whichever run found it.
#[derive(Default)]
pub(crate) struct Notes {
    /// Reads of something that the application makes itself.
    pub(crate) local_reads: FxHashSet<Site>,
    /// What was put into objects that outlive the function.
    kept: Map<Atom, Site>,
    /// Payloads with the types that code declares for them, where such types change nothing at run time.
    pub(crate) bindings: Set<(PayloadId, TypeId)>,
    /// Files that render or fill in each other.
    pub(crate) links: Set<(FileId, FileId)>,
    pub(crate) limits: Set<Site>,
    /// The strings that the constants in a comparison stand for.
    pub(crate) compared: FxHashMap<Site, Value>,
    /// Each request, with the places where the status of its response is read.
    pub(crate) status_reads: Set<(u32, Site)>,
}

fn may_hold_payload(atom: Atom) -> bool {
    atom.is_payload() || matches!(atom, Atom::Object(_))
}

impl Machine<'_> {
    /// Records that whatever replies the value holds cannot be followed past here.
    pub fn escape(&mut self, value: &Value, site: Site, reason: EscapeReason) {
        let escaping = value.atoms().filter(|&atom| may_hold_payload(atom));
        self.activation().trace.escapes.extend(escaping.map(|atom| (atom, site, reason)));
    }

    pub(crate) fn note_if_kept(&mut self, owner: Owner, value: &Value) {
        let outlives = match owner {
            Owner::Object(id) => self.object(id).scope != self.current,
            Owner::Activation(_) | Owner::Client(_) => false,
            _ => true,
        };
        for atom in value.atoms().filter(|&atom| outlives && may_hold_payload(atom)) {
            self.notes.kept.entry(atom).or_insert(self.site);
        }
    }

    pub(crate) fn note_limit_in(&mut self, id: ActivationId) {
        self.notes.limits.insert(self.site_of(self.activations[id as usize].closure.function));
    }

    pub(crate) fn see(&mut self, site: Site, sight: Sight) {
        let sights = &mut self.activation().trace.sights;
        if sights.last() != Some(&(site, sight)) {
            sights.push((site, sight));
        }
    }

    pub(crate) fn note_compared(&mut self, written: &Expr, value: &Value, site: Site) {
        let is_constant = match written {
            Expr::Either(cases) => cases.iter().any(Expr::is_constant),
            other => other.is_constant(),
        };
        if is_constant && value.any(Atom::is_text) {
            self.notes.compared.entry(site).or_default().add(&value.only(Atom::is_text));
        }
    }

    pub(crate) fn note_if_status(&mut self, response: PayloadId, member: Name, site: Site) {
        if is_status_member(&member) {
            self.notes.status_reads.insert((self.payloads[response as usize].request, site));
        }
    }

    pub(crate) fn see_local(&mut self, site: Site) {
        self.notes.local_reads.insert(site);
    }

    /// Says that one file shows or fills in another, which no import tells.
    pub fn link_files(&mut self, one: FileId, other: FileId) {
        self.notes.links.insert((one, other));
    }

    /// Each payload that escapes, with the most telling place and reason. `roots` have no known caller.
    pub(crate) fn escaped_payloads(
        &mut self,
        live: &[ActivationId],
        roots: &[ActivationId],
    ) -> Vec<(PayloadId, Site, EscapeReason)> {
        let (mut all, mut listed) = (Vec::new(), FxHashSet::default());
        for &id in live {
            let activation = &self.activations[id as usize];
            all.extend(
                activation.trace.escapes.iter().filter(|&&(atom, _, reason)| listed.insert((atom, reason))),
            );
            let site = self.site_of(activation.closure.function);
            if activation.is_cut || self.notes.limits.contains(&site) {
                let (requests, arguments) = (activation.trace.requests.clone(), activation.arguments.clone());
                let made = Vec::from_iter(
                    requests.into_iter().map(|request| Atom::Body(self.payload(Payload::whole(request)))),
                );
                all.extend(
                    arguments
                        .iter()
                        .flat_map(Value::atoms)
                        .chain(made)
                        .map(|atom| (atom, site, EscapeReason::Limit)),
                );
                self.notes.limits.insert(site);
            }
        }
        for &id in roots {
            let Activation { closure, sink: None, .. } = self.activations[id as usize] else { continue };
            all.extend(
                self.result_of(id)
                    .atoms()
                    .map(|atom| (atom, self.site_of(closure.function), EscapeReason::Returned)),
            );
        }
        all.extend(self.notes.kept.iter().map(|(&atom, &site)| (atom, site, EscapeReason::Kept)));
        // A payload that goes by itself tells more than an object that happens to hold it.
        all.sort_by_key(|&(atom, _, reason)| (!atom.is_payload(), reason));
        let (mut seen, mut escaped) = (FxHashSet::default(), Vec::new());
        for (atom, site, reason) in all {
            let mut pending = vec![atom];
            while let Some(atom) = pending.pop() {
                match atom {
                    _ if !seen.insert(atom) => {}
                    Atom::Body(payload) | Atom::Response(payload) => escaped.push((payload, site, reason)),
                    Atom::Object(id) => pending.extend(
                        [Slot::Any, Slot::Spread]
                            .into_iter()
                            .flat_map(|slot| self.peek(Owner::Object(id), slot)),
                    ),
                    _ => {}
                }
            }
        }
        escaped
    }
}
