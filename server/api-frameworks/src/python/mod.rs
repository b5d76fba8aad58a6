//! Frameworks and libraries for Python.

pub(crate) mod builtins;
pub(crate) mod django;
pub(crate) mod fastapi;
pub(crate) mod flask;
pub(crate) mod http_clients;
pub(crate) mod orm;
pub(crate) mod pydantic;
pub(crate) mod rest_framework;
pub(crate) mod rest_serializers;
