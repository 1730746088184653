//! The command line: decodes the arguments, calls the service and prints the answer.
//!
//! A query's whole process takes about a millisecond, so a command sets up only what it uses.

mod args;
mod count;
mod daemon;
mod examples;
mod index;
mod install;
mod listing;
mod manual;
mod narrowing;
mod output;
mod parse;
mod pick;
mod progress;
mod search;
mod session;
mod status;

use std::io::{self, ErrorKind};
use std::process::ExitCode;

use everfind_query::Error;

use crate::display::json;
use crate::service::{Answer, Failure};
use crate::{mcp, once};
use args::{Cli, Command, Question};
use session::Session;

const SUCCESS: ExitCode = ExitCode::SUCCESS;
const NOTHING_FOUND: ExitCode = ExitCode::FAILURE;
const TROUBLE: u8 = 2;

type Outcome<T = ExitCode> = Result<T, Trouble>;

/// Why a command ended early.
#[derive(Debug, thiserror::Error)]
enum Trouble {
    #[error(transparent)]
    Failed(#[from] Failure),
    #[error("cannot write the output: {0}")]
    Output(#[from] io::Error),
}

impl From<Error> for Trouble {
    fn from(error: Error) -> Trouble {
        Trouble::Failed(error.into())
    }
}

impl From<crate::install::Error> for Trouble {
    fn from(error: crate::install::Error) -> Trouble {
        Trouble::Failed(error.into())
    }
}

/// A fault that the service has no word for.
fn failed(cause: impl ToString) -> Trouble {
    Error::Failed(cause.to_string()).into()
}

/// `usual`, unless a script could take a search that was cut short for a complete one. A caller
/// who set a limit expects that, and one who reads JSON is told.
fn exit_status(answer: &Answer, question: &Question, as_json: bool, usual: ExitCode) -> ExitCode {
    let is_aware = as_json || question.wait.is_some() || question.timeout.is_some();
    if answer.is_cut_short && !is_aware { ExitCode::from(TROUBLE) } else { usual }
}

/// Runs the command that the process was given.
pub fn run() -> ExitCode {
    let cli = parse::arguments();
    let wants_json = cli.command.as_ref().is_some_and(Command::wants_json);
    match dispatch(cli) {
        Ok(code) => code,
        // The reader has had enough, as `head` does.
        Err(Trouble::Output(error)) if error.kind() == ErrorKind::BrokenPipe => SUCCESS,
        Err(trouble) => {
            if let (true, Trouble::Failed(failure)) = (wants_json, &trouble) {
                let _ = output::json(&json::failure(failure));
            }
            output::error(&trouble.to_string());
            ExitCode::from(TROUBLE)
        }
    }
}

fn dispatch(cli: Cli) -> Outcome {
    let Some(command) = cli.command else { return pick::run(&cli.place) };
    match command {
        Command::Search(arguments) => search::run(&arguments),
        Command::Count(arguments) => count::run(&arguments),
        Command::Status { path, json } => status::run(path.as_deref(), json),
        Command::Index(command) => index::run(&command),
        Command::Daemon(command) => daemon::run(&command),
        Command::Mcp(arguments) => Ok(mcp::run(arguments.roots)),
        Command::Once(arguments) => Ok(once::run(arguments.roots)),
        Command::Install(arguments) => install::install(&arguments),
        Command::Uninstall(arguments) => install::uninstall(&arguments),
        Command::Syntax { topic } => manual::syntax(topic.as_deref()),
        Command::Completions { shell } => manual::completions(shell),
        Command::Man { folder } => manual::man_pages(&folder),
    }
}
