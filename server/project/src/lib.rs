//! The user's folder: its root, settings files, contents, changes and git history.

mod git;
mod home;
mod root;
pub mod settings;
mod text;
mod walk;
mod watch;

pub use git::{BlobId, GitError, Repository};
pub use home::Home;
pub use root::Root;
pub use text::{Decoded, MAX_FILE_BYTES, Unreadable, decode, read_bytes, read_text};
pub use walk::{Listing, Stamp};
pub use watch::Watcher;
