//! Which activations still count. A call whose arguments have grown leads to a new one, and leaves the old one behind.

use crate::machine::{ActivationId, Closure, Machine, OUTSIDE};

impl Machine<'_> {
    /// Counts one more call of an activation. If it was dormant, so were those that only it calls.
    pub(crate) fn hold(&mut self, id: ActivationId) {
        let mut pending = smallvec::SmallVec::<[_; 8]>::from_slice(&[id]);
        while let Some(id) = pending.pop() {
            let activation = &mut self.activations[id as usize];
            activation.callers += 1;
            if std::mem::take(&mut activation.is_dormant) {
                pending.extend_from_slice(&activation.trace.callees);
                if std::mem::take(&mut activation.is_outdated) || activation.is_cut {
                    self.enqueue(id);
                }
            }
        }
    }

    /// Takes back the calls that an earlier run made.
    pub(crate) fn release(&mut self, mut callees: Vec<ActivationId>) {
        while let Some(id) = callees.pop() {
            let activation = &mut self.activations[id as usize];
            activation.callers -= 1;
            if activation.callers == 0 {
                activation.is_dormant = true;
                callees.extend(&activation.trace.callees);
            }
        }
    }

    /// An activation, the one that first called it, and so on up to an entry point.
    pub(crate) fn first_callers(&self, id: ActivationId) -> impl Iterator<Item = ActivationId> + '_ {
        let callers = std::iter::successors(Some(id), |&id| Some(self.activations[id as usize].origin.0));
        callers.take_while(|&id| id != OUTSIDE)
    }

    /// The activations that the final state still leads to, and those among them that nothing calls.
    pub(crate) fn live_activations(&self) -> (Vec<ActivationId>, Vec<ActivationId>) {
        let (mut is_live, mut roots) = (vec![false; self.activations.len()], Vec::new());
        for &root in [OUTSIDE].iter().chain(&self.questions.speculative) {
            let Closure { function, scope, .. } = self.activations[root as usize].closure;
            let is_root = !self.questions.called.contains(&(function, scope))
                && scope.is_none_or(|id| is_live[id as usize]);
            if root != OUTSIDE && !is_root {
                continue;
            }
            roots.push(root);
            let mut pending = vec![root];
            while let Some(id) = pending.pop() {
                if !std::mem::replace(&mut is_live[id as usize], true) {
                    pending.extend(&self.activations[id as usize].trace.callees);
                }
            }
        }
        (
            (0..).zip(is_live).skip(1).filter_map(|(id, is_live)| is_live.then_some(id)).collect(),
            roots.split_off(1),
        )
    }
}
