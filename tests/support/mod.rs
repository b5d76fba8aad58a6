//! What the tests share: a throw-away workspace, the command line, and a small editor.

#![allow(dead_code, unreachable_pub, unused_imports, reason = "each test binary uses a part of this")]

mod editor;
mod sandbox;
mod tools;

pub use editor::{Editor, position_of, uri};
pub use sandbox::{Outcome, Sandbox, repository};
pub use tools::{has_tool, is_available};
