//! Finding the checkouts in a folder that the user linked.

use std::{
    fs,
    path::{Path, PathBuf},
};

use crate::{git::layout::GitFolders, read_text, walk::is_foreign};

/// Enough for `~/src/github.com/team/repository`.
const MAX_DEPTH: usize = 4;

/// The folder itself if it is a checkout or holds none, else each one beneath it.
pub fn checkouts_in(folder: &Path) -> Vec<PathBuf> {
    let (mut found, mut pending) = (Vec::new(), vec![(folder.to_owned(), 0)]);
    while let Some((next, depth)) = pending.pop() {
        let git = next.join(".git");
        // A work tree, whose `.git` is a file, is one more branch of a checkout that lies elsewhere.
        if git.exists() {
            found.extend((git.is_dir() || depth == 0).then_some(next));
        } else if depth < MAX_DEPTH {
            let entries = fs::read_dir(&next).into_iter().flatten().flatten();
            let folders = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
            pending
                .extend(folders.map(|entry| (entry.path(), depth + 1)).filter(|(path, _)| !is_foreign(path)));
        }
    }
    found.sort();
    found.extend((found.is_empty() && folder.is_dir()).then(|| folder.to_owned()));
    found
}

/// What all clones of a checkout share, such as `team/shop`. Read without running git, since there may be many.
pub fn origin_of(checkout: &Path) -> Option<String> {
    let url = remote_of(checkout)?;
    let mut parts = url.rsplit(['/', ':', '\\']);
    let (name, owner) =
        (parts.next()?, parts.next().filter(|owner| !owner.contains('@')).unwrap_or_default());
    Some(format!("{owner}/{name}").to_lowercase())
}

fn remote_of(checkout: &Path) -> Option<String> {
    let settings = read_text(&GitFolders::of(checkout).shared.join("config")).ok()?.text;
    let section =
        settings.split("[remote \"origin\"]").nth(1)?.lines().take_while(|line| !line.starts_with('['));
    let url = section.filter_map(|line| line.split_once('=')).find(|(key, _)| key.trim() == "url")?.1;
    Some(url.trim().trim_end_matches('/').trim_end_matches(".git").to_owned())
}

/// Where a code host shows a file of the commit that is checked out. It holds no user name, password or port of SSH.
pub fn web_address(file: &Path, line: u32) -> Option<String> {
    let file = dunce::canonicalize(file).ok()?;
    let top = crate::Repository::top_above(&file)?;
    let form = precedent_base::text::pattern(
        r"^(?:https?://(?:[^/]*@)?([\w.:-]+)/|ssh://(?:[^/]*@)?([\w.-]+)(?::\d+)?/|\w+@([\w.-]+):)([\w./~-]+)$",
    );
    let (remote, commit) = (remote_of(top)?, crate::Repository::at(top).head().ok()??);
    let (_, [host, project]) = form.captures(&remote)?.extract();
    let (view, anchor) = if host == "bitbucket.org" { ("src", "lines-") } else { ("blob", "L") };
    let path = precedent_base::words::url_path(crate::relative_path(top, &file).as_str());
    Some(format!("https://{host}/{project}/{view}/{commit}/{path}#{anchor}{line}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clones_share_their_origin_and_work_trees_are_passed_over() {
        let scratch = tempfile::tempdir().unwrap();
        let urls =
            [("a", "git@example.org:Team/shop.git"), ("team/b", "https://me:secret@example.org/team/shop/")];
        for (folder, url) in urls {
            let checkout = scratch.path().join(folder);
            fs::create_dir_all(checkout.join(".git")).unwrap();
            fs::write(checkout.join(".git/config"), format!("[remote \"origin\"]\n\turl = {url}\n")).unwrap();
            assert_eq!(origin_of(&checkout).as_deref(), Some("team/shop"));
        }
        fs::create_dir(scratch.path().join("branch")).unwrap();
        fs::write(scratch.path().join("branch/.git"), "gitdir: ../a/.git").unwrap();
        assert_eq!(checkouts_in(scratch.path()), ["a", "team/b"].map(|folder| scratch.path().join(folder)));
    }
}
