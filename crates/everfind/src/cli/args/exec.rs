//! The flags that run a command on the matches.

use std::ffi::OsString;

use clap::{ArgAction, Args, ValueHint};

const MAX_THREADS: i64 = 256;
const OTHER_OUTPUTS: [&str; 5] = ["json", "long", "null", "format", "file_list"];

#[derive(Debug, Args)]
#[command(next_help_heading = "Running a command")]
pub struct ExecArgs {
    /// Run this for each match. It ends at `;`. {} is the path, {/} the name, {//} the folder,
    /// {.} the path and {/.} the name without the extension [default: {} at the end]
    #[arg(long, short = 'x', value_name = "COMMAND", value_hint = ValueHint::CommandName)]
    #[arg(num_args = 1.., allow_hyphen_values = true, value_terminator = ";")]
    #[arg(action = ArgAction::Set, conflicts_with_all = OTHER_OUTPUTS)]
    pub exec: Vec<OsString>,
    /// Run this once, with all matches in place of its one placeholder
    #[arg(long, short = 'X', value_name = "COMMAND", value_hint = ValueHint::CommandName)]
    #[arg(num_args = 1.., allow_hyphen_values = true, value_terminator = ";")]
    #[arg(action = ArgAction::Set, conflicts_with_all = OTHER_OUTPUTS, conflicts_with = "exec")]
    pub exec_batch: Vec<OsString>,
    /// With -x, run N commands at once, and print each one's output when it ends [default: 1]
    #[arg(long, short = 'j', value_name = "N", requires = "exec")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=MAX_THREADS))]
    pub threads: Option<u16>,
}
