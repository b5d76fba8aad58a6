//! What the tests share: a throw-away workspace, the command line, and a small editor.

#![allow(dead_code, unreachable_pub, unused_imports, reason = "each test binary uses a part of this")]

mod editor;
mod sandbox;

pub use editor::{Editor, position_of, uri};
pub use sandbox::{Outcome, Sandbox, has_tool, repository};
