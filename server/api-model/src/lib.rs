//! What an HTTP API serves, what its callers use, and the rules of compatibility. It knows no file format or language.

pub mod compare;
pub mod http;
pub mod mentions;
mod name;
pub mod places;
pub mod surface;
pub mod url;
pub mod usage;

pub use self::{
    name::{Name, NameMap, NameSet},
    places::Mark,
    surface::Scalar,
};
