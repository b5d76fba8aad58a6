//! Evaluates an application's summaries abstractly, to learn which URLs it calls, what it reads from
//! the answers, and what its handlers return.

mod budget;
mod calls;
mod collections;
mod construct;
mod declared_clients;
mod evaluate;
mod frameworks;
mod heap;
mod http;
mod library;
mod locals;
mod machine;
mod members;
mod names;
mod payload;
mod program;
mod routers;
mod text;
mod types;
mod uses;
mod value;
mod views;

pub(crate) use self::{
    budget::{Budget, Limits},
    heap::{Kind, Owner, Slot},
    machine::{Closure, Machine, OUTSIDE},
    program::{ClassRef, File, FunctionRef, Program, Site, Symbol},
    routers::Registration,
    types::Scope,
    value::{Arguments, Atom, ObjectId, TypeId, Value},
};
