//! How a command ends: its exit status, or its error.

use std::io;
use std::process::ExitCode;

use super::args::QueryArgs;
use crate::install;
use crate::render::json::ErrorObject;

pub const SUCCESS: ExitCode = ExitCode::SUCCESS;
pub const NOTHING_FOUND: ExitCode = ExitCode::FAILURE;
pub const ERROR: u8 = 2;

pub type Outcome<T = ExitCode> = Result<T, CommandError>;

/// Why a command ended early.
#[derive(Debug, thiserror::Error)]
pub enum CommandError {
    #[error("{}", .0.message)]
    Request(ErrorObject),
    #[error("cannot write the output: {0}")]
    Output(#[from] io::Error),
}

impl From<everfind_core::Error> for CommandError {
    fn from(error: everfind_core::Error) -> CommandError {
        CommandError::Request(error.into())
    }
}

impl From<install::Error> for CommandError {
    fn from(error: install::Error) -> CommandError {
        failed(error)
    }
}

/// An error that did not come from the library.
pub fn failed(cause: impl ToString) -> CommandError {
    CommandError::Request(ErrorObject::new("query_failed", &cause.to_string()))
}

/// `usual`, unless a script could take a search that was cut short for a complete one. A caller
/// who set a limit expects that, and one who reads JSON is told.
pub fn exit_status(
    is_cut_short: bool,
    query: &QueryArgs,
    as_json: bool,
    usual: ExitCode,
) -> ExitCode {
    let is_aware = as_json || query.wait.is_some() || query.timeout.is_some();
    if is_cut_short && !is_aware { ExitCode::from(ERROR) } else { usual }
}
