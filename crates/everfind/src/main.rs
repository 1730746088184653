//! everfind: instant file search for AI agents and people, in Everything's query language.

mod backends;
mod child;
mod cli;
mod config;
mod display;
mod file_list;
mod home;
mod install;
mod mcp;
mod mew_commands;
mod once;
mod place;
mod service;
mod tools;
mod tui;

use std::process::ExitCode;

use everfind_query::escape;

fn main() -> ExitCode {
    everfind_daemon::ignore_file_size_signal();
    #[cfg(windows)]
    everfind_everything::serve_sdk_if_asked();
    place::remote::run_if_child().or_else(mew_commands::run_if_named).unwrap_or_else(cli::run)
}
