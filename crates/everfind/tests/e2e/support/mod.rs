//! What the tests share: a folder to search, and ways to run everfind on it.

// Each platform builds its own share of the tests, and so leaves some of this unused.
#![allow(dead_code, unused_imports)]

mod answer;
mod changes;
mod mcp;
#[cfg(unix)]
mod pane;
mod run;
mod tree;

pub use answer::Answer;
pub use changes::Changes;
pub use mcp::{Mcp, Reply};
#[cfg(unix)]
pub use pane::Pane;
pub use run::{Run, Runnable, wait_until};
pub use tree::{EVERFIND, Tree};
