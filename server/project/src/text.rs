//! Reading a file as text, within the limits on size.

use std::{fs::File, io::Read, path::Path};

use precedent_base::Decoded;

/// The largest source or settings file that is read.
pub const MAX_FILE_BYTES: usize = 4 << 20;
/// The largest YAML, JSON or notebook file, since the OpenAPI documents of big services pass 10 MiB.
pub const MAX_DOCUMENT_BYTES: usize = 32 << 20;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unreadable {
    #[error("it is larger than the limit of {} MiB", .0 >> 20)]
    TooLarge(usize),
    #[error("it is not text: it holds NUL bytes. Save it as UTF-8")]
    Binary,
    #[error("this clone does not hold it")]
    NotFetched,
    #[error("it cannot be read: {0}")]
    Io(String),
}

pub fn read_bytes(path: &Path) -> Result<Vec<u8>, Unreadable> {
    read_up_to(path, MAX_FILE_BYTES)
}

pub fn read_up_to(path: &Path, limit: usize) -> Result<Vec<u8>, Unreadable> {
    let failure = |error: std::io::Error| Unreadable::Io(error.to_string());
    let metadata = path.metadata().map_err(failure)?;
    if !metadata.is_file() {
        return Err(Unreadable::Io("it is not a regular file".to_owned()));
    }
    if metadata.len() > limit as u64 {
        return Err(Unreadable::TooLarge(limit));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    File::open(path).and_then(|file| file.take(limit as u64 + 1).read_to_end(&mut bytes)).map_err(failure)?;
    Ok(bytes)
}

pub fn read_text(path: &Path) -> Result<Decoded, Unreadable> {
    let limit = size_limit(&path.extension().unwrap_or_default().to_string_lossy());
    decode_up_to(&read_up_to(path, limit)?, limit)
}

/// For a file with this extension.
pub fn size_limit(extension: &str) -> usize {
    if matches!(extension, "yaml" | "yml" | "json" | "ipynb") { MAX_DOCUMENT_BYTES } else { MAX_FILE_BYTES }
}

pub fn decode(bytes: &[u8]) -> Result<Decoded, Unreadable> {
    decode_up_to(bytes, MAX_FILE_BYTES)
}

pub fn decode_up_to(bytes: &[u8], limit: usize) -> Result<Decoded, Unreadable> {
    if bytes.len() > limit {
        return Err(Unreadable::TooLarge(limit));
    }
    let decoded = Decoded::of(bytes);
    if decoded.text.contains('\0') { Err(Unreadable::Binary) } else { Ok(decoded) }
}

/// The error is a bare cause, to follow "cannot read FILE".
pub fn bytes_up_to(path: &Path, limit: usize) -> std::io::Result<Vec<u8>> {
    read_up_to(path, limit).map_err(|cause| match cause {
        Unreadable::Io(cause) => std::io::Error::other(cause),
        other => std::io::Error::other(other),
    })
}

#[cfg(test)]
mod tests {
    use super::{Unreadable, decode};

    #[test]
    fn a_binary_file_is_refused() {
        assert_eq!(decode(b"PK\x00\x01"), Err(Unreadable::Binary));
    }
}
