//! Frameworks and libraries for Java.

pub(crate) mod http_clients;
pub(crate) mod injection;
pub(crate) mod jax_rs;
pub(crate) mod jdk;
pub(crate) mod json;
pub(crate) mod json_trees;
pub(crate) mod mappers;
pub(crate) mod micronaut;
pub(crate) mod pages;
pub(crate) mod persistence;
pub(crate) mod reactive;
pub(crate) mod retrofit;
pub(crate) mod spring_clients;
mod spring_inputs;
mod spring_matching;
mod spring_prefixes;
pub(crate) mod spring_routes;
pub(crate) mod spring_web;
