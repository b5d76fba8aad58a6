//! A client for OpenAI-compatible chat APIs. It returns only replies that the caller's check accepts.

mod absence;
mod client;
mod embeddings;
mod failure;
mod fault;
mod http;
mod models;
mod reply;
mod request;
#[cfg(any(test, feature = "scripted"))]
pub mod scripted;
mod settings;
#[cfg(test)]
mod tests;

pub use absence::{ClientFor, NoLlm};
pub use client::{Client, Completion, Task};
pub use failure::Failure;
pub use models::Offered;
pub use request::{Prompt, Request};
pub use settings::{Endpoint, Provider, Role, Settings};
