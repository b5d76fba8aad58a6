//! Manifests as the workspace meets them: made from its code, linked to its APIs, and kept in its memory.

mod of_code;
mod stated;
mod stored;

pub(crate) use self::{
    of_code::calls_of,
    stated::{Origin, Stated},
    stored::{Stored, load, store},
};
