//! everfind: instant file search for AI agents and people, in Everything's query language.

mod backends;
mod child;
mod cli;
mod config;
mod daemon;
mod display;
mod file_list;
mod home;
mod hosts;
mod mcp;
mod mew_commands;
mod once;
mod place;
mod program;
mod service;
mod tools;
mod tui;

use std::process::ExitCode;

use everfind_query::escape;

fn main() -> ExitCode {
    #[cfg(windows)]
    everfind_everything::serve_sdk_if_asked();
    place::remote::run_if_child().or_else(mew_commands::run_if_named).unwrap_or_else(cli::run)
}
