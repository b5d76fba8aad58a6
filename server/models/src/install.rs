//! Getting the models' files, each checked against its digest before it takes its place.

use std::{
    env,
    fs::{self, File},
    io::{self, BufReader, Read, Write},
    path::{Path, PathBuf},
    sync::atomic::AtomicBool,
    time::Duration,
};

use anyhow::{Context as _, anyhow, ensure};
use precedent_web::{
    reqwest::{Url, redirect},
    root_cause,
};
use ring::digest;
use tempfile::NamedTempFile;

const HUB: &str = "https://huggingface.co";
const LONGEST_DOWNLOAD: Duration = Duration::from_secs(2 * 60 * 60);
const LONGEST_SILENCE: Duration = Duration::from_secs(120);

/// A file of a model.
pub(crate) struct Part {
    publisher: &'static str,
    model: &'static str,
    file: &'static str,
    bytes: u64,
    pub(crate) sha256: &'static str,
}

/// Both models have the same one.
pub(crate) const VOCABULARY: Part = Part {
    file: "vocab.txt",
    bytes: 231_508,
    sha256: "07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3",
    ..EMBEDDER
};
pub(crate) const EMBEDDER: Part = Part {
    publisher: "sentence-transformers",
    model: "all-MiniLM-L6-v2",
    file: "model.safetensors",
    bytes: 90_868_376,
    sha256: "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
};
pub(crate) const RERANKER: Part = Part {
    publisher: "cross-encoder",
    model: "ms-marco-MiniLM-L6-v2",
    file: "model.safetensors",
    bytes: 90_870_598,
    sha256: "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae",
};

/// In bytes, of one file.
pub struct Progress {
    pub model: &'static str,
    pub done: u64,
    pub total: u64,
}

/// Gets what `folder` lacks or has damaged: from the folder `from`, else from the hub. False if all was there.
pub fn install(folder: &Path, from: Option<&Path>, progress: &dyn Fn(Progress)) -> anyhow::Result<bool> {
    let mut is_changed = false;
    for part in [&VOCABULARY, &EMBEDDER, &RERANKER] {
        let target = part.path_in(folder);
        if copy(&target, Checked::new(part, io::sink(), progress)).is_ok() {
            continue;
        }
        let parent = folder.join(part.model);
        let mut file = fs::create_dir_all(&parent)
            .and_then(|()| NamedTempFile::new_in(&parent))
            .with_context(|| format!("cannot write in {}", parent.display()))?;
        let checked = Checked::new(part, &mut file, progress);
        match from.map(|from| part.path_in(from)) {
            Some(source) => {
                copy(&source, checked).with_context(|| format!("cannot use {}", source.display()))?
            }
            None => download(part, checked).with_context(|| format!("cannot download {}", part.model))?,
        }
        file.persist(&target).with_context(|| format!("cannot write {}", target.display()))?;
        is_changed = true;
    }
    Ok(is_changed)
}

impl Part {
    pub(crate) fn path_in(&self, folder: &Path) -> PathBuf {
        folder.join(self.model).join(self.file)
    }
}

fn copy(source: &Path, mut checked: Checked<'_, impl Write>) -> anyhow::Result<()> {
    let source = File::open(source)?.take(checked.part.bytes + 1);
    io::copy(&mut BufReader::with_capacity(1 << 20, source), &mut checked)?;
    checked.finish()
}

/// `HF_ENDPOINT` names a mirror, as it does for the hub's own clients.
fn download(part: &Part, mut checked: Checked<'_, impl Write>) -> anyhow::Result<()> {
    let hub = env::var("HF_ENDPOINT").ok().filter(|it| !it.is_empty()).unwrap_or(HUB.to_owned());
    let Part { publisher, model, file, .. } = part;
    let url = Url::parse(&format!("{}/{publisher}/{model}/resolve/main/{file}", hub.trim_end_matches('/')))
        .context("HF_ENDPOINT is no address")?;
    let host = url.host_str().unwrap_or_default().to_owned();
    let failed = |cause| anyhow!("{host}: {}. `--from` takes the models from a folder", root_cause(&cause));
    let work = async {
        // The hub sends large files from another host. The request carries no key.
        let client = precedent_web::client_for(&url, LONGEST_DOWNLOAD).redirect(redirect::Policy::limited(5));
        let mut response =
            client.read_timeout(LONGEST_SILENCE).build()?.get(url).send().await.map_err(failed)?;
        ensure!(response.status().is_success(), "{host} answered {}", response.status());
        while let Some(chunk) = response.chunk().await.map_err(failed)?.filter(|_| checked.done <= part.bytes)
        {
            checked.write_all(&chunk)?;
        }
        checked.finish()
    };
    precedent_web::block_on(&AtomicBool::new(false), work)?.context("it was cancelled")?
}

/// Passes a part's bytes on, and takes their digest.
struct Checked<'c, W> {
    part: &'c Part,
    target: W,
    digest: digest::Context,
    done: u64,
    progress: &'c dyn Fn(Progress),
}

impl<'c, W> Checked<'c, W> {
    fn new(part: &'c Part, target: W, progress: &'c dyn Fn(Progress)) -> Self {
        Self { part, target, digest: digest::Context::new(&digest::SHA256), done: 0, progress }
    }

    fn finish(self) -> anyhow::Result<()> {
        let Part { file, bytes, sha256, .. } = self.part;
        let found: String = self.digest.finish().as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
        ensure!(
            found == *sha256,
            "it is not the {file} that was published, which has {bytes} bytes and the SHA-256 {sha256}"
        );
        Ok(())
    }
}

impl<W: Write> Write for Checked<'_, W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.target.write_all(bytes)?;
        self.digest.update(bytes);
        self.done += bytes.len() as u64;
        (self.progress)(Progress { model: self.part.model, done: self.done, total: self.part.bytes });
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.target.flush()
    }
}
