//! Embeddings of what is remembered. They are cached, so that a run sends only what is new.

use std::{collections::BTreeMap, fs, path::Path, sync::atomic::AtomicBool};

use precedent_answers::Knowledge;
use precedent_base::{short_id, text::excerpt};
use precedent_llm::{Client, Failure};
use precedent_memory::scrub;
use precedent_project::edit::create_private;

use crate::disk::write_private;

const LONGEST_TEXT: usize = 1500;

/// Empty where no embedding model is set.
#[derive(Default)]
pub(super) struct Vectors {
    entries: Vec<Vec<f32>>,
    questions: Vec<Vec<f32>>,
}

impl Vectors {
    pub(super) fn of(
        client: &Client,
        cache_file: &Path,
        knowledge: &Knowledge,
        questions: &[&str],
        cancelled: &AtomicBool,
    ) -> Result<Self, Failure> {
        let Some(model) = client.endpoint().embedding_model() else { return Ok(Self::default()) };
        let prepared = |text| excerpt(&scrub(text), LONGEST_TEXT);
        let key = |text: &String| short_id(&[client.endpoint().url(), model, text], 16);
        let texts: Vec<_> = knowledge.texts().map(prepared).collect();
        let saved = fs::read(cache_file).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let mut cache: BTreeMap<String, Vec<f32>> = saved.unwrap_or_default();
        let new: Vec<_> = texts.iter().filter(|text| !cache.contains_key(&key(text))).cloned().collect();
        cache.extend(new.iter().map(key).zip(client.embed(&new, cancelled)?));
        let entries: Vec<_> = texts.iter().map(|text| cache[&key(text)].clone()).collect();
        if !new.is_empty() && create_private(cache_file).is_ok() {
            let current: BTreeMap<_, _> = texts.iter().map(key).zip(&entries).collect();
            write_private(cache_file, &serde_json::to_string(&current).unwrap_or_default()).ok();
        }
        let questions =
            client.embed(&Vec::from_iter(questions.iter().map(|text| prepared(text))), cancelled)?;
        Ok(Self { entries, questions })
    }

    /// The cosine of one question with each entry.
    pub(super) fn similarity(&self, question: usize) -> Vec<f32> {
        let Some(question) = self.questions.get(question) else { return Vec::new() };
        self.entries.iter().map(|entry| entry.iter().zip(question).map(|(a, b)| a * b).sum()).collect()
    }
}
