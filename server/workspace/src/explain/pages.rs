//! Pages as files, since editors can only be asked to show a file. They live in the cache.

use std::{
    fs, io,
    path::{Path, PathBuf},
    time::Duration,
};

use precedent_base::{short_id, words::url_path};
use precedent_explain::Page;
use precedent_project::{
    edit::{create_private, write_private},
    relative_path,
};

use crate::Context;

const PAGES: &str = "pages";
const KEPT_FOR: Duration = Duration::from_hours(7 * 24);

pub(crate) fn pages_folder(context: &Context) -> PathBuf {
    context.home.cache_folder(context.root.path()).join(PAGES)
}

/// Those of every workspace, any of which may quote the personal memory.
pub(crate) fn all_pages_folders(context: &Context) -> Vec<PathBuf> {
    let own = context.home.cache_folder(context.root.path());
    let caches = own.parent().and_then(|all| fs::read_dir(all).ok()).into_iter().flatten().flatten();
    caches.map(|cache| cache.path().join(PAGES)).collect()
}

impl Context {
    /// `name` becomes the title of the editor's tab. A link that starts at the root is made to start at the page.
    pub fn save_page(&self, name: &str, page: &Page) -> io::Result<PathBuf> {
        let name = name.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        let to_root = relative_path(&pages_folder(self).join("page"), self.root.path());
        let text = page.text.replace("](./", &format!("]({}/", url_path(to_root.as_str())));
        self.save_with(page, &format!("{name}.md"), &text)
    }

    /// Each page has a folder of its own, since an editor that has shown a file may show it again from its own copy.
    /// Its pictures go there too, since a preview loads nothing from further away.
    pub(crate) fn save_with(&self, page: &Page, name: &str, text: &str) -> io::Result<PathBuf> {
        let pages = pages_folder(self);
        remove_old(&pages);
        let file = pages.join(short_id(&[&page.text], 12)).join(name);
        create_private(&file)?;
        write_private(&file, text).map(|()| file)
    }
}

/// Failing costs only room.
fn remove_old(pages: &Path) {
    for entry in fs::read_dir(pages).into_iter().flatten().flatten() {
        let age = entry.metadata().and_then(|it| it.modified()).ok().and_then(|made| made.elapsed().ok());
        if age.is_some_and(|age| age > KEPT_FOR) {
            fs::remove_dir_all(entry.path()).ok();
        }
    }
}
