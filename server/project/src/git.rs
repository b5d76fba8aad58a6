//! Reading git history. Only plumbing commands are used, and those run no hooks or filters.

mod base;
pub(crate) mod layout;

use std::{
    fmt,
    io::{self, BufRead, BufReader, Read, Write},
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::SystemTime,
};

use jiff::Timestamp;
use precedent_base::{Date, RelPath};
use serde::{Deserialize, Serialize};
use sha1::{Digest, Sha1};

pub use self::base::{Base, Standing};
use self::layout::GitFolders;
use crate::{Listing, MAX_DOCUMENT_BYTES, Root, Unreadable};

/// Each costs two runs of git.
const RECENT_VERSIONS: usize = 5;

/// Git's name for some content. Files on disk get the same name, so what was learnt of one serves both.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct BlobId(Box<str>);

impl BlobId {
    pub fn of(bytes: &[u8]) -> Self {
        let digest =
            Sha1::new().chain_update(format!("blob {}\0", bytes.len())).chain_update(bytes).finalize();
        Self(format!("{digest:x}").into())
    }
}

impl fmt::Display for BlobId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[derive(Debug, thiserror::Error)]
pub enum GitError {
    #[error("cannot run git: {0}")]
    NotRun(#[from] io::Error),
    #[error("git could not read the repository in {folder}: {message}")]
    Failed { folder: RelPath, message: String },
    #[error("`{base}` is not a commit of the repository in `{folder}`. {}", how_to_fetch(base, *shallow))]
    MissingBase { base: String, folder: RelPath, shallow: bool },
    #[error(
        "this clone is shallow and lacks the default branch, so there is nothing to compare its APIs with. \
         Run `git fetch --unshallow origin main:refs/remotes/origin/main`, with your default branch for `main`, \
         or set `fetch-depth: 0` for actions/checkout. `--base HEAD` checks only what is not committed"
    )]
    ShallowHistory,
    #[error(
        "the default branch of the repository in `{0}` is not known, so there is nothing to compare its APIs with. \
         Name it as `base` under [api] in precedent.toml, or with `--base`. If this clone lacks it, run \
         `git fetch origin main:refs/remotes/origin/main`, with your default branch for `main`. \
         `--base HEAD` checks only what is not committed"
    )]
    NoDefaultBranch(RelPath),
    #[error(
        "the submodule `{folder}` lacks the commit that the base had there, so there is nothing to compare its APIs with. \
         Run `git -C {folder} fetch origin {commit}`"
    )]
    MissingPin { folder: RelPath, commit: String },
}

fn how_to_fetch(base: &str, is_shallow: bool) -> String {
    let is_branch = !base.contains(['~', '^', '@']) && !base.chars().all(|c| c.is_ascii_hexdigit());
    // A shallow clone follows one branch, so a plain fetch would not bring the base.
    let wanted = match base.strip_prefix("origin/") {
        _ if !is_branch => String::new(),
        Some(branch) => format!(" origin {branch}:refs/remotes/{base}"),
        None => format!(" origin {base}:{base}"),
    };
    if is_shallow {
        format!(
            "This clone is shallow: run `git fetch --unshallow{wanted}`, or set `fetch-depth: 0` for actions/checkout."
        )
    } else {
        format!("Check its spelling, or run `git fetch{wanted}`.")
    }
}

/// The part of a git checkout that lies in the workspace.
#[derive(Clone, Debug)]
pub struct Repository {
    /// Empty also when the workspace is a folder deep inside the checkout.
    pub folder: RelPath,
    directory: PathBuf,
}

impl Repository {
    /// The checkout around the root, if there is one, and each one beneath it.
    pub fn all(root: &Root, listing: &Listing) -> Vec<Self> {
        let around =
            root.path().ancestors().any(|folder| folder.join(".git").exists()).then(RelPath::default);
        let nested = listing.repositories.iter().filter(|folder| !folder.is_root()).cloned();
        around
            .into_iter()
            .chain(nested)
            .map(|folder| Self { directory: root.absolute(&folder), folder })
            .collect()
    }

    /// The name under which the user commits. The root need not be a repository.
    pub fn user_name(root: &Root) -> Option<String> {
        let anywhere = Self { folder: RelPath::default(), directory: root.path().to_owned() };
        anywhere.answer(&["config", "user.name"]).ok()?.filter(|name| !name.is_empty())
    }

    /// The top of the checkout that holds a path.
    pub fn top_above(path: &Path) -> Option<&Path> {
        path.ancestors().find(|folder| folder.join(".git").exists())
    }

    /// Differs once HEAD or the default branch of the checkout that holds a path has moved. It starts no process.
    pub fn marks_of_movement(path: &Path) -> Vec<Option<SystemTime>> {
        let Some(GitFolders { own, shared }) = Self::top_above(path).map(GitFolders::of) else {
            return Vec::new();
        };
        let of_head = ["HEAD", "logs/HEAD", "reftable"].map(|name| own.join(name));
        let of_branches =
            ["refs/heads", "refs/remotes/origin", "packed-refs", "reftable"].map(|name| shared.join(name));
        of_head
            .iter()
            .chain(&of_branches)
            .map(|path| path.metadata().and_then(|it| it.modified()).ok())
            .collect()
    }

    /// The whole checkout with this top.
    pub fn at(top: &Path) -> Self {
        Self { folder: RelPath::default(), directory: top.to_owned() }
    }

    /// The commit that a person's name for a revision means.
    pub fn resolve(&self, revision: &str) -> Result<String, GitError> {
        match self.commit(revision)? {
            Some(commit) => Ok(commit),
            None => Err(GitError::MissingBase {
                base: revision.to_owned(),
                folder: self.folder.clone(),
                shallow: self.is_shallow()?,
            }),
        }
    }

    pub fn is_shallow(&self) -> Result<bool, GitError> {
        Ok(self.answer(&["rev-parse", "--is-shallow-repository"])?.as_deref() == Some("true"))
    }

    /// Whether git's index has a file. That of a sparse checkout has those that are not on disk too.
    pub fn tracks(&self, path: &RelPath) -> Result<bool, GitError> {
        let own = format!(":(literal){}", path.inside(self.folder.as_str()).unwrap_or_default());
        Ok(self.answer(&["ls-files", "--error-unmatch", "--", &own])?.is_some())
    }

    /// One file of a commit, by its path from the top.
    pub fn file(&self, commit: &str, path: &RelPath) -> Result<Result<Vec<u8>, Unreadable>, GitError> {
        let blob = self.answer(&["rev-parse", "--verify", "--quiet", &format!("{commit}:{path}")])?;
        let contents =
            blob.map(|blob| self.read(&[&BlobId(blob.into())])).transpose()?.and_then(|mut all| all.pop());
        Ok(contents.unwrap_or_else(|| Err(Unreadable::Io("that revision has no such file".to_owned()))))
    }

    /// Whether a recent version of a file on some other local branch or in the latest stash holds this text, and none on HEAD's does.
    pub fn is_on_another_branch(&self, path: &RelPath, text: &str) -> bool {
        let Some(name) = path.inside(self.folder.as_str()) else { return false };
        let name = RelPath::new(&format!("./{name}"));
        let holds = |commit: &str| {
            let bytes = self.file(commit, &name).ok().and_then(Result::ok);
            bytes.and_then(|bytes| crate::decode(&bytes).ok()).is_some_and(|file| file.text.contains(text))
        };
        let (most, literal) = (format!("--max-count={RECENT_VERSIONS}"), format!(":(literal){name}"));
        let is_in = |revisions: &[&str]| {
            let commits = self.answer(&[&["rev-list", &most], revisions, &["--", &literal]].concat());
            commits.ok().flatten().unwrap_or_default().lines().any(holds)
        };
        // A pattern, unlike a name, may match nothing.
        is_in(&["--full-history", "--branches", "--glob=refs/stas[h]", "--not", "HEAD"]) && !is_in(&["HEAD"])
    }

    /// `None` before the first commit.
    pub fn head(&self) -> Result<Option<String>, GitError> {
        self.commit("HEAD")
    }

    pub fn committed_at(&self, commit: &str) -> Result<Option<Timestamp>, GitError> {
        let listed =
            self.answer(&["rev-list", "--max-count=1", "--timestamp", commit, "--"])?.unwrap_or_default();
        Ok(listed.split(' ').next().and_then(|seconds| Timestamp::from_second(seconds.parse().ok()?).ok()))
    }

    /// `commit` and its ancestors, each before its parents, with the day on which it was committed.
    pub fn ancestry(&self, commit: &str) -> Result<Vec<(String, Date)>, GitError> {
        let listed =
            self.answer(&["rev-list", "--date-order", "--format=%H %cs", commit, "--"])?.unwrap_or_default();
        let rows = listed.lines().filter_map(|line| line.split_once(' '));
        Ok(rows.filter_map(|(id, day)| Some((id.to_owned(), day.parse().ok()?))).collect())
    }

    /// The regular files of a commit, relative to the workspace root.
    pub fn files(&self, commit: &str) -> Result<Vec<(RelPath, BlobId)>, GitError> {
        let listed = self.answer(&["ls-tree", "-r", "-z", commit])?.unwrap_or_default();
        let entries = listed.split('\0').filter_map(|entry| {
            let (header, name) = entry.strip_prefix("100")?.split_once('\t')?;
            Some((self.folder.join(name), BlobId(header.rsplit(' ').next()?.into())))
        });
        Ok(entries.filter(|(path, _)| !Listing::skips(path)).collect())
    }

    /// The contents of each blob, in order.
    pub fn read(&self, blobs: &[&BlobId]) -> Result<Vec<Result<Vec<u8>, Unreadable>>, GitError> {
        if blobs.is_empty() {
            return Ok(Vec::new());
        }
        let mut command = self.command(&["cat-file", "--batch"]);
        let mut git = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let pipes = git.stdin.take().zip(git.stdout.take().map(BufReader::new));
        let contents =
            pipes.ok_or_else(|| io::ErrorKind::BrokenPipe.into()).and_then(|(mut input, mut output)| {
                let ask = |blob| writeln!(input, "{blob}").and_then(|()| read_blob(&mut output));
                blobs.iter().map(ask).collect::<io::Result<_>>()
            });
        git.wait()?;
        Ok(contents?)
    }

    /// Where git writes on a commit or a branch switch.
    pub fn state_folders(&self) -> Vec<PathBuf> {
        let git_folder = self.answer(&["rev-parse", "--absolute-git-dir"]).ok().flatten();
        git_folder.iter().flat_map(|folder| [PathBuf::from(folder), Path::new(folder).join("logs")]).collect()
    }

    fn commit(&self, revision: &str) -> Result<Option<String>, GitError> {
        self.answer(&[
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            &format!("{revision}^{{commit}}"),
        ])
    }

    /// `None` when git's answer is no, which it says with status 1.
    fn answer(&self, arguments: &[&str]) -> Result<Option<String>, GitError> {
        let output = self.command(arguments).stdin(Stdio::null()).output()?;
        let text = |bytes| String::from_utf8_lossy(bytes).trim_end().to_owned();
        match output.status.code() {
            Some(0) => Ok(Some(text(&output.stdout))),
            Some(1) => Ok(None),
            _ => Err(GitError::Failed { folder: self.folder.clone(), message: text(&output.stderr) }),
        }
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("git");
        command.arg("-C").arg(&self.directory).args(["-c", "core.fsmonitor=false"]).args(arguments);
        // A partial clone would otherwise fetch what it lacks, with whatever command its settings name.
        command.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "").env("GIT_OPTIONAL_LOCKS", "0");
        // Inside a hook these point at the hook's repository, not at this one.
        for name in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"] {
            command.env_remove(name);
        }
        command
    }
}

fn read_blob(output: &mut impl BufRead) -> io::Result<Result<Vec<u8>, Unreadable>> {
    let mut header = String::new();
    output.read_line(&mut header)?;
    let Some(size) = header.split_whitespace().nth(2).and_then(|size| size.parse::<usize>().ok()) else {
        return Ok(Err(Unreadable::NotFetched));
    };
    if size > MAX_DOCUMENT_BYTES {
        io::copy(&mut output.take(size as u64 + 1), &mut io::sink())?;
        return Ok(Err(Unreadable::TooLarge(MAX_DOCUMENT_BYTES)));
    }
    let mut bytes = vec![0; size + 1];
    output.read_exact(&mut bytes)?;
    bytes.pop();
    Ok(Ok(bytes))
}
