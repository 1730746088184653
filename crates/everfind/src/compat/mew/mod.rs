//! Everything_Mew's contract: its variables, its guard, its reply shapes and its commands.

mod commands;
mod guard;
mod paths;
mod reply;
mod tools;
mod variables;
mod wording;
mod worker;

pub use commands::{run_if_named, run_once, serve};
