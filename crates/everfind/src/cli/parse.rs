//! Reads the arguments, or ends the process with the help or the mistake.

use std::env;

use clap::Parser;

use super::args::Cli;
use everfind_core::escape::printable;

pub fn arguments() -> Cli {
    Cli::try_parse().unwrap_or_else(|error| {
        // The message quotes an argument, and a shell's wildcard can make any file's name one.
        let safe = env::args_os().map(|it| printable(it.as_encoded_bytes()).into_owned());
        Cli::try_parse_from(safe).err().unwrap_or(error).exit()
    })
}
