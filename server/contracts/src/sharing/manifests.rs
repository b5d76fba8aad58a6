//! Writing manifests into files: `api export` and `api remember --share`.

use std::{
    fmt,
    path::{Path, PathBuf},
};

use anyhow::{Context as _, anyhow, ensure};
use precedent_base::words::count;
use precedent_project::{Root, edit::write_whole, read_text};
use serde::Serialize;

use crate::{Manifest, Remembered};

#[derive(Serialize)]
pub struct Exported {
    files: Vec<Written>,
}

#[derive(Serialize)]
struct Written {
    app: String,
    path: PathBuf,
    calls: usize,
    changed: bool,
}

/// Gives whether the file changed. One that is not this consumer's manifest is never overwritten.
fn write(manifest: &Manifest, file: &Path) -> anyhow::Result<bool> {
    let attempt = || {
        let mut new = Some(manifest.clone());
        if file.exists() {
            let held = Manifest::parse(&read_text(file)?.intact()?)
                .map_err(|(line, cause)| anyhow!("line {line}: {cause}"))?;
            ensure!(held.file_name() == manifest.file_name(), "it is the manifest of {}", held.consumer);
            new = manifest.written_over(&held);
        }
        new.iter().try_for_each(|new| write_whole(file, &new.text()))?;
        Ok(new.is_some())
    };
    attempt().with_context(|| format!("cannot write {}", file.display()))
}

/// `out` is a folder, or the file itself for one application.
pub fn export(manifests: Vec<Manifest>, out: &Path) -> anyhow::Result<Exported> {
    let is_file = out.extension().is_some_and(|it| it == "json");
    ensure!(
        !is_file || manifests.len() == 1,
        "several applications here call APIs. Name one, or give a folder to --out"
    );
    let is_found = !is_file || out.to_string_lossy().ends_with(Manifest::FILE_ENDING);
    ensure!(is_found, "a manifest is found by its name, which must end in {}", Manifest::FILE_ENDING);
    let export = |manifest: Manifest| {
        let path: PathBuf = if is_file { out.to_owned() } else { out.join(manifest.file_name()) };
        let path = path.strip_prefix(".").unwrap_or(&path).to_owned();
        Ok(Written {
            changed: write(&manifest, &path)?,
            calls: manifest.call_count(),
            app: manifest.consumer,
            path,
        })
    };
    Ok(Exported { files: manifests.into_iter().map(export).collect::<anyhow::Result<_>>()? })
}

pub fn share(root: &Root, remembered: &mut Remembered) -> anyhow::Result<()> {
    let (path, manifest) = remembered
        .manifest
        .take()
        .context("it was remembered, but can be shared only from the API's own checkout")?;
    write(&manifest, &root.file_to_write(&path)?).context("it was remembered, but not shared")?;
    remembered.shared_in = Some(path);
    Ok(())
}

impl fmt::Display for Exported {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Written { app, path, calls, changed } in &self.files {
            let verb = if *changed { "Wrote" } else { "Unchanged:" };
            writeln!(f, "{verb} {} ({app}, {})", path.display(), count(*calls, "call"))?;
        }
        writeln!(
            f,
            "Commit it in the provider's repository, outside any hidden folder, and Precedent finds it there."
        )
    }
}
