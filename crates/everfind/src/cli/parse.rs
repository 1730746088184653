//! Reads the arguments, or ends the process with the help or the mistake.

use std::env;

use clap::Parser;
use clap::error::{ContextKind, ContextValue, Error, ErrorKind};
use everfind_core::escape::printable;

use super::args::Cli;

pub fn arguments() -> Cli {
    Cli::try_parse().unwrap_or_else(|error| {
        // The message quotes an argument, and a shell's wildcard can make any file's name one.
        let safe = env::args_os().map(|it| printable(it.as_encoded_bytes()).into_owned());
        with_tip_for_grep(Cli::try_parse_from(safe).err().unwrap_or(error)).exit()
    })
}

/// An unknown flag of `grep` is far more likely one of ripgrep's than a pattern.
fn with_tip_for_grep(mut error: Error) -> Error {
    if error.kind() == ErrorKind::UnknownArgument && env::args_os().nth(1) == Some("grep".into()) {
        let tips = [
            "not all of ripgrep's flags are supported",
            "for a pattern with a leading dash, use -e",
        ];
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(tips.map(Into::into).into()));
    }
    error
}
