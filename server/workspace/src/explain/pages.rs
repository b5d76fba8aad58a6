//! Pages as files, since editors can only be asked to show a file. They live in the cache.

use std::{fs, io, path::PathBuf};

use precedent_explain::Page;
use precedent_project::edit::create_private;

use crate::{Context, Workspace, disk::write_private};

const PAGES: &str = "pages";

pub(crate) fn pages_folder(context: &Context) -> PathBuf {
    context.home.cache_folder(context.root.path()).join(PAGES)
}

/// Those of every workspace, any of which may quote the personal memory.
pub(crate) fn all_pages_folders(context: &Context) -> Vec<PathBuf> {
    let own = context.home.cache_folder(context.root.path());
    let caches = own.parent().and_then(|all| fs::read_dir(all).ok()).into_iter().flatten().flatten();
    caches.map(|cache| cache.path().join(PAGES)).collect()
}

impl Workspace {
    /// `name` becomes the title of the editor's tab.
    pub fn save_page(&self, name: &str, page: &Page) -> io::Result<PathBuf> {
        let file =
            pages_folder(&self.context).join(name.replace(|c: char| !c.is_ascii_alphanumeric(), "-") + ".md");
        create_private(&file)?;
        write_private(&file, &page.text).map(|()| file)
    }
}
