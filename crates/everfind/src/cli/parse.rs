//! Reads the arguments, or ends the process with the help or the mistake.

use std::env;

use clap::Parser;
use clap::error::{ContextKind, ContextValue, ErrorKind};

use super::args::Cli;
use everfind_core::escape::printable;

pub fn arguments() -> Cli {
    Cli::try_parse().unwrap_or_else(|error| {
        // The message quotes an argument, and a shell's wildcard can make any file's name one.
        let safe = env::args_os().map(|it| printable(it.as_encoded_bytes()).into_owned());
        let mut error = Cli::try_parse_from(safe).err().unwrap_or(error);
        // Users of fd and locate start with the pattern.
        let is_first = |word: &String| env::args_os().nth(1).is_some_and(|first| first == **word);
        if error.kind() == ErrorKind::InvalidSubcommand
            && let Some(ContextValue::String(word)) = error.get(ContextKind::InvalidSubcommand)
            && is_first(word)
        {
            let tip = format!("to search for it, run: everfind search '{word}'");
            error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
        }
        error.exit()
    })
}
