//! Why a file cannot be read, in words that follow its name.

use precedent_base::Malformed;
use precedent_project::Unreadable;

use crate::MAX_FILE_BYTES;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("it is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20)]
    TooLarge,
    #[error("it is past the limit of {0}")]
    PastLimit(String),
    #[error("it is encrypted. Save a copy without the password")]
    Encrypted,
    #[error("it is in the old binary Office format. Save it as .xlsx or .docx")]
    OldOffice,
    #[error("it is damaged, or not what its name says: {0}")]
    Damaged(String),
    #[error("the quotation mark opened on line {0} is never closed")]
    OpenQuote(u32),
    #[error("answers cannot be written into a file of this kind")]
    ReadOnly,
    #[error(transparent)]
    Text(#[from] Unreadable),
    #[error(transparent)]
    Malformed(#[from] Malformed),
}

impl Error {
    pub(crate) fn damaged(cause: impl ToString) -> Self {
        Self::Damaged(cause.to_string())
    }
}
