//! Where a filled copy of a form may be written.

use std::path::{Path, PathBuf};

use anyhow::{bail, ensure};
use precedent_base::short_id;
use precedent_documents::{Format, MAX_FILE_BYTES};
use precedent_project::{BlobId, bytes_up_to, resolved};

use super::Desk;

impl Desk {
    /// Where the copy that the user named goes. Ask before the work too, so that a refusal comes at once.
    pub fn checked_copy(&self, form: &Path, out: &Path) -> anyhow::Result<PathBuf> {
        let form = resolved(form);
        ensure!(
            !resolved(out).as_os_str().eq_ignore_ascii_case(&form),
            "the original is never changed. Give the copy another name"
        );
        ensure!(
            resolved(out).parent().is_some_and(Path::is_dir),
            "the folder of {} does not exist",
            out.display()
        );
        let copy = in_format_of(&form, out)?;
        ensure!(
            self.may_replace(&form, &copy)?,
            "{} is already there, and would be lost. Give the copy another name, or delete that file",
            self.name_of(&copy)
        );
        Ok(copy)
    }

    /// Only an empty file gives way, or an earlier copy of this form that nobody has changed or learnt from.
    fn may_replace(&self, form: &Path, copy: &Path) -> anyhow::Result<bool> {
        if !copy.exists() {
            return Ok(true);
        }
        let Ok(bytes) = bytes_up_to(copy, MAX_FILE_BYTES) else { return Ok(false) };
        let is_learnt = self.knowledge()?.files().contains(&*self.name_of(copy));
        Ok(bytes.is_empty() || (self.receipt_for(form, copy, &bytes).exists() && !is_learnt))
    }

    /// A file that exists once this copy of the form has been written with these bytes.
    pub(super) fn receipt_for(&self, form: &Path, copy: &Path, bytes: &[u8]) -> PathBuf {
        let name = short_id(&[&self.name_of(form), &self.name_of(copy), &BlobId::of(bytes).to_string()], 32);
        self.cache.join("copies").join(name)
    }
}

fn in_format_of(form: &Path, out: &Path) -> anyhow::Result<PathBuf> {
    let extension = |file: &Path| file.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    match (Format::of(form), Format::of(out)) {
        (Some(Format::Pdf), Some(Format::Markdown | Format::Text)) => Ok(out.to_owned()),
        (Some(Format::Pdf), _) => Ok(out.with_extension("answers.md")),
        (Some(_), _) if extension(form) != extension(out) => {
            bail!("the copy has the form's format, so end its name in .{}", extension(form))
        }
        _ => Ok(out.to_owned()),
    }
}
