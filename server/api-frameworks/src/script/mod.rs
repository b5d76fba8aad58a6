//! Frameworks and libraries for JavaScript and TypeScript.

pub(crate) mod angular;
pub(crate) mod angularjs;
pub(crate) mod axios;
pub(crate) mod builtins;
pub(crate) mod dev_server;
pub(crate) mod generated_clients;
pub(crate) mod jquery;
pub(crate) mod lodash;
pub(crate) mod mobx;
pub(crate) mod ngrx;
pub(crate) mod pinia;
pub(crate) mod postman;
pub(crate) mod query_hooks;
pub(crate) mod react;
pub(crate) mod react_router;
pub(crate) mod redux;
pub(crate) mod rtk_query;
pub(crate) mod rxjs;
pub(crate) mod vue;
pub(crate) mod vuex;
pub(crate) mod widgets;
pub(crate) mod zod;
pub(crate) mod zustand;
