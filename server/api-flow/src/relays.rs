//! A front end's own server often only relays: its handler makes one call and sends the reply on as it is.
//!
//! Such a handler is no endpoint. A call of it is a call of what it relays to.

use api_model::{
    url::{Segment, Url, route_path, segments},
    usage::HttpCall,
};

use crate::{machine::Machine, routing::Handler, usage::CallOf, value::Atom};

impl Machine<'_> {
    /// The request whose whole reply a handler sends on.
    pub(crate) fn relayed_by(&self, handler: &Handler) -> Option<u32> {
        let whole = |atom| match atom {
            Atom::Body(id) | Atom::Response(id) => {
                Some(&self.payloads[id as usize]).filter(|it| it.path.is_empty())
            }
            _ => None,
        };
        let request = handler.returns.atoms().find_map(whole)?.request;
        (self.program.is_on_server(handler.site.file) && !self.requests[request as usize].is_guess)
            .then_some(request)
    }

    pub(crate) fn follow_relays(&self, handlers: &[Handler], calls: &mut [HttpCall], call_of: &CallOf) {
        let mut relays = Vec::new();
        for handler in handlers {
            let Some(&onward) = self.relayed_by(handler).and_then(|request| call_of.get(&request)) else {
                continue;
            };
            let HttpCall { urls, methods, language, .. } = &calls[onward];
            let route = |path: &String| {
                (segments(&route_path(path)), handler, (urls.clone(), methods.clone(), *language))
            };
            relays.extend(handler.paths.iter().map(route));
        }
        for call in calls.iter_mut().filter(|_| !relays.is_empty()) {
            let called = Vec::from_iter(call.urls.iter().map(|url| Url::parse(url).segments));
            let reached = relays.iter().filter(|(route, handler, (.., language))| {
                *language != call.language
                    && (handler.methods.is_empty()
                        || call.methods.iter().all(|it| handler.methods.contains(it)))
                    && called.iter().any(|path| fits(path, route))
            });
            if let Some((.., (urls, methods, _))) =
                reached.max_by_key(|(route, ..)| route.iter().flatten().count())
            {
                (call.urls, call.methods) = (urls.clone(), methods.clone());
            }
        }
    }
}

fn fits(path: &[Segment], route: &[Segment]) -> bool {
    path.len() >= route.len()
        && path.iter().rev().zip(route.iter().rev()).all(|(own, wanted)| wanted.is_none() || own == wanted)
}
