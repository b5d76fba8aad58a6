//! The endpoint's embedding model, as the memory's search takes it.

use std::sync::atomic::AtomicBool;

use precedent_base::short_id;
use precedent_llm::Client;
use precedent_memory::{Models, scrub};

pub(super) struct Remote<'r> {
    client: &'r Client,
    model: &'r str,
    cancelled: &'r AtomicBool,
}

impl<'r> Remote<'r> {
    /// `None` unless `llm.embeddings` is set.
    pub(super) fn of(client: &'r Client, cancelled: &'r AtomicBool) -> Option<Self> {
        Some(Self { client, model: client.endpoint().embedding_model()?, cancelled })
    }
}

impl Models for Remote<'_> {
    fn name(&self) -> String {
        short_id(&[self.client.endpoint().url(), self.model], 16)
    }

    fn embed(&self, texts: &[String]) -> Result<Vec<Vec<f32>>, String> {
        let texts = Vec::from_iter(texts.iter().map(|text| scrub(text).into_owned()));
        self.client.embed(&texts, self.cancelled).map_err(|failure| failure.to_string())
    }

    fn rerank(&self, _: &str, _: &[String]) -> Result<Option<Vec<f32>>, String> {
        Ok(None)
    }
}
