//! The list of features. Each has a field here, and a module of its own that implements [`Feature`].

use crate::{Feature, answers::Answers, api::Api, explain::Explainer, promises::Promises, tutor::Tutor};

#[derive(Default)]
pub(crate) struct Features {
    pub(crate) api: Api,
    pub(crate) tutor: Tutor,
    pub(crate) promises: Promises,
    answers: Answers,
    explainer: Explainer,
}

impl Features {
    /// In the order in which their hovers and actions are shown.
    pub(crate) fn all(&mut self) -> Vec<&mut dyn Feature> {
        vec![&mut self.api, &mut self.tutor, &mut self.promises, &mut self.answers, &mut self.explainer]
    }
}
