//! Evaluates an application's summaries abstractly, to learn which URLs it calls, what it reads from the replies,
//! where it loses sight of them, and what its handlers return.
//!
//! It names no language and no framework. It asks a language's description, and calls what frameworks have registered.

mod arguments;
mod assign;
mod budget;
mod calls;
mod cells;
mod construct;
mod contexts;
mod declared;
mod escapes;
mod evaluate;
mod foreign;
mod generated;
mod heap;
mod http;
mod literals;
mod liveness;
mod locals;
mod machine;
mod members;
mod mentions;
mod model;
mod names;
mod native;
mod payload;
mod questions;
mod reach;
mod receivers;
mod registry;
mod relays;
mod routing;
mod sent;
mod shapes;
mod sinks;
mod solution;
mod templates;
mod text;
mod types;
mod usage;
mod value;

pub use self::{
    arguments::Arguments,
    budget::Limits,
    heap::{Kind, Owner, Slot},
    http::{Client, ClientState, REQUEST_URL, methods_in},
    machine::{Closure, Machine},
    model::{Model, Property, WrittenAs},
    native::Native,
    registry::{AbstractCall, Builtin, Decoration, FieldRead, Framework, Method, Package, Registry, Role},
    routing::{Answers, Handler, Route},
    solution::{Basis, Earlier, Solution, amend, solve},
    text::{hinted, is_exact, is_url_like, text_atom},
    types::{Methods, Resolved, Scope},
    value::{Atom, ObjectId, TypeId, Value},
};
