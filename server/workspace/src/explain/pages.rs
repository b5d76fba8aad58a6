//! Pages as files, since editors can only be asked to show a file. They live in the cache.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use precedent_explain::Page;

use crate::{Context, Workspace};

pub(crate) fn pages_folder(context: &Context) -> PathBuf {
    context.home.cache_folder(context.root.path()).join("pages")
}

impl Workspace {
    /// `name` becomes the title of the editor's tab.
    pub fn save_page(&self, name: &str, page: &Page) -> io::Result<PathBuf> {
        let folder = pages_folder(&self.context);
        fs::create_dir_all(&folder)?;
        let file = folder.join(name.replace(|c: char| !c.is_ascii_alphanumeric(), "-") + ".md");
        write_private(&file, &page.text).map(|()| file)
    }
}

/// A new file is for its owner alone.
pub(crate) fn write_private(path: &Path, text: &str) -> io::Result<()> {
    let mut options = fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create(true).truncate(true).open(path)?.write_all(text.as_bytes())
}
