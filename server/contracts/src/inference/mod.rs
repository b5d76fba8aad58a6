//! Judges the reads that no reply was followed to. Each receiver is compared with every kind of object that the
//! application's providers send, and a read is suspected until something explains it away.

mod caller;
mod catalogue;
mod inquiry;
mod signs;
mod vocabulary;

pub(crate) use self::{
    caller::Caller,
    catalogue::{Catalogue, Kind},
    inquiry::{Candidate, Inquiry, Outcome},
    vocabulary::{is_compound, is_everyday},
};
