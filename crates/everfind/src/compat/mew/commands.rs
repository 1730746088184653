//! Starts the tools, under Everything_Mew's contract where that is asked for: by its variables, or by
//! one of its six command names, which this binary answers to when it is linked or copied under them.

use std::env;
use std::path::PathBuf;
use std::process::ExitCode;

use everfind_core::Result;

use super::reply;
use super::tools::MewTools;
use super::variables::{self, Variables};
use super::worker::Worker;
use crate::tools::{StandardTools, Toolset, Unconfigured};
use crate::{mcp, once};

/// How the launchers in `mew/` give their name, since Windows has no way to set it.
const NAME_FLAG: &str = "--named";

/// Runs the command that this process is named for, if it is one of them and has no arguments.
pub fn run_if_named() -> Option<ExitCode> {
    let mut arguments = env::args_os();
    let program = match (arguments.next()?, arguments.next()) {
        (program, None) => PathBuf::from(program),
        (_, Some(flag)) if flag == NAME_FLAG => arguments.next()?.into(),
        _ => return None,
    };
    let name = program.file_stem()?.to_str()?.to_ascii_lowercase();
    match name.strip_prefix("everything-mew").or(name.strip_prefix("everything-mcp"))? {
        "" | "-lite" => Some(serve(&[], true)),
        "-once" => Some(run_once(&[], true)),
        _ => None,
    }
}

/// Serves the tools over MCP. `is_named` says that the command has one of Everything_Mew's names.
pub fn serve(roots: &[PathBuf], is_named: bool) -> ExitCode {
    let idle_limit = variables::seconds("EVERYTHING_MCP_IDLE_EXIT_SECONDS");
    mcp::run(toolset(roots, is_named, Worker::from_environment()), idle_limit)
}

/// Answers one call from standard input.
pub fn run_once(roots: &[PathBuf], is_named: bool) -> ExitCode {
    once::run(toolset(roots, is_named, None))
}

/// `--root` wins, then Everything_Mew's variables, then `config.toml`. Under one of its command
/// names, its contract also holds while nothing is configured.
fn toolset(roots: &[PathBuf], is_named: bool, worker: Option<Worker>) -> Result<Box<dyn Toolset>> {
    if !roots.is_empty() || !Variables::are_set() {
        // Whoever has configured nothing may be a client of either contract.
        let standard = StandardTools::new(
            roots,
            Unconfigured { error: reply::error_object, refusal: reply::error },
        )?;
        if !is_named || !standard.allows_nothing() {
            return Ok(Box::new(standard));
        }
    }
    Ok(Box::new(MewTools::new(Variables::read(), worker)?))
}
