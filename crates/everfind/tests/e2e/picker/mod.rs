//! The picker, driven in tmux.

mod acting;
mod browsing;
mod finding;
mod history;
mod looking;
mod shell;

/// The sizes at which each job is done.
const SIZES: [(u16, u16); 2] = [(80, 24), (160, 40)];

/// A script that shows what the picker printed.
const CAPTURED: &str = r#"echo "picked $($E)""#;
