//! everfind: instant file search for AI agents and people, in Everything's query language.
//!
//! The program is thin. Each front end decodes a request, calls `everfind-core`, and renders the answer.

mod cli;
mod compat;
mod desktop;
mod install;
mod mcp;
mod once;
mod programs;
mod render;
mod setup;
mod tools;
mod tui;
mod variables;

use std::process::ExitCode;

fn main() -> ExitCode {
    everfind_core::host::run_if_child()
        .or_else(compat::mew::run_if_named)
        .or_else(compat::es::run_if_named)
        .unwrap_or_else(cli::run)
}
