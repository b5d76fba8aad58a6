//! Handlers that answer by a call, such as `res.json(course)`, and take from a request that they are given.
//!
//! All handlers share one response object. What each sends is what the code that runs for it has put there.

use api_model::{Name, surface::Part};
use api_source::program::Site;

use crate::{
    machine::{ActivationId, Machine, Map},
    value::Value,
};

const MAX_DEPTH: u32 = 8;
const MAX_ACTIVATIONS: usize = 600;

/// What an activation's latest run did with the request and the response.
#[derive(Default)]
pub(crate) struct Answer {
    /// Empty for a reply that has no body.
    body: Option<Value>,
    pub(crate) keys: Vec<(Part, Name, Site)>,
}

impl Machine<'_> {
    pub fn reply_with(&mut self, body: &Value) {
        self.answers.entry(self.current).or_default().body.get_or_insert_default().add(body);
    }

    /// Says that the running code takes a key from a part of the request.
    pub fn note_taken(&mut self, part: Part, key: Name, site: Site) {
        self.answers.entry(self.current).or_default().keys.push((part, key, site));
    }

    /// `None` if nothing that it leads to is seen to reply.
    pub(crate) fn replies_beneath(&mut self, handler: ActivationId) -> Option<Value> {
        let (mut depths, mut bodies) = (Map::from_iter([(handler, 0)]), None::<Value>);
        for next in 0..MAX_ACTIVATIONS {
            let Some((&id, &depth)) = depths.get_index(next) else { break };
            if let Some(body) = self.answers.get(&id).and_then(|answer| answer.body.as_ref()) {
                bodies.get_or_insert_default().add(body);
            }
            let is_for_request =
                |&&callee: &&ActivationId| self.activations[callee as usize].closure.function.index != 0;
            for &callee in self.activations[id as usize].trace.callees.iter().filter(is_for_request) {
                if depth < MAX_DEPTH {
                    depths.entry(callee).or_insert(depth + 1);
                }
            }
        }
        bodies
    }
}
