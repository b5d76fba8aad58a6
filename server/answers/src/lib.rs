//! Questionnaires answered from memory, with proof for each answer and honest gaps.
//!
//! A [`Source`] is what one file says. [`Knowledge`] holds all that is remembered, and answers each question
//! of a [`Form`]. A [`Review`] is the file in which a person checks the answers before they are written back.

mod answer;
mod ask;
pub mod desk;
mod draft;
mod english;
mod facts;
mod form;
mod guard;
mod knowledge;
mod lookup;
mod offer;
mod pipeline;
mod recall;
mod reuse;
mod review;
mod scope;
mod source;
mod store;
mod summary;
#[cfg(test)]
mod tests;
mod write_back;

pub use answer::{Answer, Evidence, Status};
pub use ask::Kind;
pub use draft::{Drafting, Reply};
pub use facts::Paper;
pub use form::{Form, FormError, Layout, Question};
pub use knowledge::{Held, KINDS, Knowledge};
pub use precedent_base::dates::DateOrder;
pub use recall::Recalled;
pub use review::{Item, REVIEW_SUFFIX, Review, Selection, State};
pub use source::{Source, SourceError};
pub use store::{Changes, EVIDENCE_KINDS, add_note, learn};
pub use summary::Summary;
pub use write_back::{Blank, WriteBack};
