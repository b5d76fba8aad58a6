//! From evidence to a page. A model may word the middle of it, if its reply passes the guards.

mod dossier;
mod evidence;
mod guards;
pub mod markdown;
mod page;
mod prompt;

pub use dossier::{Dossier, Section, Topic};
pub use evidence::{Evidence, State};
pub use guards::Reply;
pub use page::{Authorship, Cited, Page, in_words};
