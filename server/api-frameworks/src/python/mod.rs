//! Frameworks and libraries for Python.

pub(crate) mod builtins;
pub(crate) mod django;
pub(crate) mod fastapi;
mod fastapi_handlers;
pub(crate) mod flask;
pub(crate) mod http_clients;
pub(crate) mod marshmallow;
mod marshmallow_hooks;
mod marshmallow_schemas;
pub(crate) mod ninja;
pub(crate) mod orm;
pub(crate) mod pydantic;
mod pydantic_config;
mod pydantic_fields;
mod rest_fields;
mod rest_filters;
pub(crate) mod rest_framework;
mod rest_pagination;
pub(crate) mod rest_serializers;
mod rest_settings;
mod rest_views;
pub(crate) mod restx;
mod restx_parsers;
mod shared;
pub(crate) mod smorest;
