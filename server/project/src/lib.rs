//! The user's folder: its root, settings files, contents, changes and git history.

mod checkouts;
pub mod edit;
mod git;
mod home;
mod ignores;
mod root;
pub mod settings;
mod text;
mod walk;
mod watch;

pub use checkouts::{checkouts_in, origin_of, web_address};
pub use git::{Base, BlobId, GitError, Repository, Standing};
pub use home::Home;
pub use root::{Root, relative_path, resolved};
pub use text::{
    MAX_DOCUMENT_BYTES, MAX_FILE_BYTES, Unreadable, bytes_up_to, decode, decode_up_to, read_bytes, read_text,
    read_up_to, size_limit,
};
pub use walk::{Listing, Stamp};
pub use watch::Watcher;
