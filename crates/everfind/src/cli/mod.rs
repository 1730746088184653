//! The command line: decodes the arguments, calls the library and prints the answer.
//!
//! A query's whole process takes about a millisecond, so a command sets up only what it uses.

mod args;
mod changes;
mod count;
mod daemon;
mod du;
mod examples;
mod exec;
mod filters;
mod folder_words;
mod grep;
mod index;
mod init;
mod install;
mod listing;
mod manual;
mod outcome;
mod output;
mod parse;
mod pick;
mod progress;
mod purge;
mod relative;
mod search;
mod session;
mod status;

use std::io::ErrorKind;
use std::process::ExitCode;

use serde_json::json;

use crate::compat::{es, mew};
use args::{Cli, Command};
use outcome::{CommandError, ERROR, Outcome, SUCCESS};

/// Runs the command that the process was given.
pub fn run() -> ExitCode {
    let cli = parse::arguments();
    let wants_json = cli.command.as_ref().is_some_and(Command::wants_json);
    match dispatch(cli) {
        Ok(code) => code,
        // The reader has had enough, as `head` does.
        Err(CommandError::Output(error)) if error.kind() == ErrorKind::BrokenPipe => SUCCESS,
        Err(error) => {
            if let (true, CommandError::Request(error)) = (wants_json, &error) {
                let _ = output::json(&json!({ "error": error }));
            }
            output::error(&error.to_string());
            ExitCode::from(ERROR)
        }
    }
}

fn dispatch(cli: Cli) -> Outcome {
    let Some(command) = cli.command else { return pick::run_by_default(&cli.pick) };
    match command {
        Command::Search(arguments) => search::run(&arguments),
        Command::Pick(arguments) => pick::run(&arguments),
        Command::Count(arguments) => count::run(&arguments),
        Command::Grep(arguments) => grep::run(&arguments),
        Command::Changes(arguments) => changes::run(&arguments),
        Command::Du(arguments) => du::run(&arguments),
        Command::Status { path, json } => status::run(path.as_deref(), json),
        Command::Index(command) => index::run(&command),
        Command::Daemon(command) => daemon::run(&command),
        Command::Mcp(arguments) => Ok(mew::serve(&arguments.roots, false)),
        Command::Once(arguments) => Ok(mew::run_once(&arguments.roots, false)),
        Command::Es { .. } => Ok(es::run(2)),
        Command::Install(arguments) => install::install(&arguments),
        Command::Uninstall(arguments) => install::uninstall(&arguments),
        Command::Purge { dry_run } => purge::run(dry_run),
        Command::Syntax { topic } => manual::syntax(topic.as_deref()),
        Command::Init { shell } => init::run(shell),
        Command::Completions { shell } => manual::completions(shell),
        Command::Man { folder } => manual::man_pages(&folder),
    }
}
