//! What the code that runs for a handler takes from the request and says of the reply.

use std::rc::Rc;

use api_model::{Name, http::header_key, surface::Part};
use api_source::{
    index::{Exchange, Spelling},
    program::{FunctionRef, Site},
};
use rustc_hash::FxHashMap;

use crate::{
    machine::{ActivationId, Machine, Map, Set},
    model::Property,
    routing::Handler,
    value::TypeId,
};

/// Further from a handler, code is shared by too many to say anything of one.
const MAX_DEPTH: u32 = 4;
const MAX_ACTIVATIONS: usize = 80;

#[derive(Default)]
pub(crate) struct Reach {
    pub(crate) functions: Set<FunctionRef>,
    pub(crate) received: Vec<(Part, TypeId)>,
    /// The keys that are looked up in the request, and the headers that are set on the reply.
    pub(crate) keys: Vec<(Part, Property)>,
    pub(crate) statuses: Map<u16, Site>,
}

pub(crate) type Exchanges<'a> = FxHashMap<FunctionRef, Rc<Exchange<'a>>>;

impl<'a> Machine<'a> {
    /// Says that the running code checks a part of the request against a type, as a serializer that is given it does.
    pub fn note_received(&mut self, part: Part, ty: TypeId) {
        self.activation().trace.received.push((part, ty));
    }

    pub(crate) fn reach_of(&mut self, handler: &Handler, known: &mut Exchanges<'a>) -> Reach {
        let starts = handler.closure.iter().chain(&handler.also_runs);
        let mut depths: Map<ActivationId, u32> = starts
            .map(|&closure| (self.activate(closure, handler.arguments.clone(), handler.site), 0))
            .collect();
        let (mut reach, unknown) = (Reach::default(), self.unknown_type());
        for next in 0..MAX_ACTIVATIONS {
            let Some((&id, &depth)) = depths.get_index(next) else { break };
            let activation = &self.activations[id as usize];
            let function = activation.closure.function;
            // A module's top level is run once, and not for a request.
            if function.index == 0 {
                continue;
            }
            for &callee in activation.trace.callees.iter().filter(|_| depth < MAX_DEPTH) {
                depths.entry(callee).or_insert(depth + 1);
            }
            reach.received.extend(&activation.trace.received);
            let taken = self.answers.get(&id).into_iter().flat_map(|answer| &answer.keys);
            reach.keys.extend(
                taken.map(|&(part, key, site)| (part, Property::new(key, unknown, handler.name, Some(site)))),
            );
            if reach.functions.insert(function) {
                let exchange = known
                    .entry(function)
                    .or_insert_with(|| Rc::new(Exchange::of(self.program.function(function))));
                self.add_exchange(&mut reach, &exchange.clone(), function, handler, depth == 0);
            }
        }
        if !reach.functions.is_empty() || handler.status.is_some() {
            let has_success = reach.statuses.keys().any(|&code| code < 300);
            reach.statuses.extend((!has_success).then_some((handler.status.unwrap_or(200), handler.site)));
        }
        reach
    }

    /// Only what the handler demands itself is sure to be demanded: a helper may not always be called.
    fn add_exchange(
        &mut self,
        reach: &mut Reach,
        exchange: &Exchange<'a>,
        function: FunctionRef,
        handler: &Handler,
        is_own: bool,
    ) {
        let (dialect, unknown) = (self.program.code(function.file).dialect, self.unknown_type());
        let site = |mark| Site { file: function.file, mark };
        for &(code, mark) in &exchange.statuses {
            reach.statuses.entry(code).or_insert(site(mark));
        }
        let registry = self.registry;
        let lookups = exchange.lookups.iter().filter_map(|lookup| {
            Some((
                registry.part_at(dialect, &lookup.source)?,
                lookup.key,
                lookup.mark,
                is_own && lookup.is_demanded,
            ))
        });
        let headers = exchange.headers.iter().map(|&(key, mark)| (Part::ResponseHeader, key, mark, false));
        for (part, key, mark, is_required) in lookups.chain(headers) {
            let Some(mut name) = self.spelt_key(key, function) else { continue };
            if part == Part::Header && name.starts_with("HTTP_") {
                name = header_key(&name).into();
            } else if part == Part::Header && name.contains('_') && !name.contains(char::is_lowercase) {
                // The server's own variables, such as `REMOTE_ADDR`, stand among the headers.
                continue;
            }
            reach.keys.push((
                part,
                Property { is_required, ..Property::new(name, unknown, handler.name, Some(site(mark))) },
            ));
        }
    }

    /// A library's constant for a header is named like it: `HttpHeaders.CONTENT_DISPOSITION`.
    fn spelt_key(&mut self, key: Spelling<'a>, function: FunctionRef) -> Option<Name> {
        let Spelling::Constant(constant) = key else { return key.text() };
        let value = self.constant(constant, function, self.program.class_of(function));
        let of_library = value.atoms().find_map(|atom| match atom {
            crate::Atom::Library(path) => {
                path.rsplit_once("Headers.").map(|(_, name)| header_key(name).into())
            }
            _ => None,
        });
        value.texts().find(|text| crate::is_exact(text)).or(of_library)
    }
}
