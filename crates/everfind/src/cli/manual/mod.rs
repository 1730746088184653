//! `everfind syntax`, `completions` and `man`.

mod man;
mod sections;
mod syntax;

use std::io::{self, Write};

use clap::CommandFactory;
use clap_complete::Shell;

pub use self::man::man_pages;
pub use self::syntax::syntax;
use super::args::Cli;
use super::outcome::{Outcome, SUCCESS};

pub fn completions(shell: Shell) -> Outcome {
    // The generator panics when a write fails, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "everfind", &mut script);
    io::stdout().write_all(&script)?;
    Ok(SUCCESS)
}
