//! The list of features. Each has a field here, and a module of its own that implements [`Feature`].

use crate::{
    Feature, answers::Answers, api::Api, explain::Explainer, promises::Promises, settings::Switches,
    tutor::Tutor,
};

#[derive(Default)]
pub(crate) struct Features {
    pub(crate) api: Api,
    pub(crate) tutor: Tutor,
    pub(crate) promises: Promises,
    answers: Answers,
    explainer: Explainer,
    pub(crate) switches: Switches,
}

impl Features {
    /// Those that are not off, in the order in which their hovers and actions are shown.
    pub(crate) fn all(&mut self) -> Vec<&mut dyn Feature> {
        let all: [(Option<bool>, &mut dyn Feature); 5] = [
            (self.switches.apis, &mut self.api),
            (self.switches.tutor, &mut self.tutor),
            (self.switches.promises, &mut self.promises),
            (self.switches.answers, &mut self.answers),
            (None, &mut self.explainer),
        ];
        all.into_iter().filter(|(switch, _)| *switch != Some(false)).map(|(_, feature)| feature).collect()
    }
}
