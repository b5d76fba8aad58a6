//! Two small language models that run in the process: one embeds a text, and one reads a question with a passage.

mod bert;
mod install;
mod wordpiece;

use std::{
    cell::OnceCell,
    fs,
    path::{Path, PathBuf},
};

use anyhow::Context as _;
use precedent_memory::Models;

pub use self::install::{Progress, install};
use self::{
    bert::{Embedder, Reranker},
    install::{EMBEDDER, RERANKER, VOCABULARY},
    wordpiece::Vocabulary,
};

/// Each model is read when it is first needed, and is held until this is dropped.
pub struct Local {
    folder: PathBuf,
    vocabulary: OnceCell<Vocabulary>,
    embedder: OnceCell<Embedder>,
    reranker: OnceCell<Reranker>,
}

impl Local {
    /// `None` until [`install`] has filled the folder.
    pub fn installed_in(folder: &Path) -> Option<Self> {
        [VOCABULARY, EMBEDDER, RERANKER].iter().all(|part| part.path_in(folder).is_file()).then(|| Self {
            folder: folder.to_owned(),
            vocabulary: OnceCell::new(),
            embedder: OnceCell::new(),
            reranker: OnceCell::new(),
        })
    }

    fn vocabulary(&self) -> anyhow::Result<&Vocabulary> {
        loaded(&self.vocabulary, &VOCABULARY.path_in(&self.folder), |file| {
            Vocabulary::new(&fs::read_to_string(file)?)
        })
    }
}

fn loaded<'c, T>(
    cell: &'c OnceCell<T>,
    file: &Path,
    load: impl FnOnce(&Path) -> anyhow::Result<T>,
) -> anyhow::Result<&'c T> {
    if let Some(value) = cell.get() {
        return Ok(value);
    }
    let value = load(file)
        .with_context(|| format!("cannot read {}, which `precedent answers models` mends", file.display()))?;
    Ok(cell.get_or_init(|| value))
}

impl Models for Local {
    fn name(&self) -> String {
        EMBEDDER.sha256.to_owned()
    }

    fn embed(&self, texts: &[String]) -> Result<Vec<Vec<f32>>, String> {
        let embed = || {
            let embedder = loaded(&self.embedder, &EMBEDDER.path_in(&self.folder), Embedder::load)?;
            let vocabulary = self.vocabulary()?;
            anyhow::Ok(embedder.embed(&Vec::from_iter(texts.iter().map(|text| vocabulary.encode(&[text]))))?)
        };
        embed().map_err(|cause| format!("{cause:#}"))
    }

    fn rerank(&self, question: &str, passages: &[String]) -> Result<Option<Vec<f32>>, String> {
        let rerank = || {
            let reranker = loaded(&self.reranker, &RERANKER.path_in(&self.folder), Reranker::load)?;
            let vocabulary = self.vocabulary()?;
            let pairs =
                Vec::from_iter(passages.iter().map(|passage| vocabulary.encode(&[question, passage])));
            anyhow::Ok(reranker.score(&pairs)?)
        };
        rerank().map(Some).map_err(|cause| format!("{cause:#}"))
    }
}
