//! What documents say of an API and its consumers: OpenAPI, manifests, contract files and recorded traffic.

pub mod manifest;
pub mod openapi;
mod secrets;
pub mod traffic;

pub use self::secrets::looks_like_secret;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    BadInput(String),
    #[error(transparent)]
    Git(#[from] precedent_project::GitError),
}
